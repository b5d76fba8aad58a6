//! Requests that go elsewhere though their path is still served: by a last slash, or by a handler's conditions.

use precedent_base::Date;

use super::{
    Change, ChangeKind, Comparer, Found, Subject, endpoints::current_key, handlers::Request, on_path::along,
};
use crate::{
    Name,
    surface::{Endpoint, Level, Part, ShapeId, Surface},
    url::ends_in_slash,
    usage::HttpCall,
};

/// A change that one call meets.
pub struct Met {
    pub change: Change,
    /// The path in the response that it touches. Empty for the call as a whole.
    pub path: Vec<Name>,
    /// False where the call could also be one that the change spares.
    pub is_sure: bool,
}

/// What a call meets that its endpoint as a whole does not show.
pub fn changes_for_call(
    before: &Surface,
    now: &Surface,
    key: Name,
    call: &HttpCall,
    today: Date,
) -> Vec<Met> {
    let Some(current) = current_key(now, key) else { return Vec::new() };
    let (olds, news) = (Vec::from_iter(before.endpoints_at(key)), Vec::from_iter(now.endpoints_at(current)));
    let mut met = Vec::from_iter(slash_of_call(&olds, &news, call));
    if olds.iter().chain(&news).all(|it| it.routing.conditions.is_empty()) {
        return met;
    }
    let request = Request::of(call);
    let reached = request.choose(olds.iter().copied());
    for &old in &reached {
        let is_sure = reached.len() == 1;
        let candidates = request.reaching(old).choose(news.iter().copied());
        let Some(new) = likeliest(old, &candidates) else {
            met.push(Met { change: displacement(old, &news), path: Vec::new(), is_sure });
            continue;
        };
        let is_sure = is_sure && (candidates.len() == 1 || new.routing.conditions == old.routing.conditions);
        let comparer = Comparer::of(before, now, [old, new], today);
        let (older, roots) = (Level::new(before, responses(before, old)), responses(now, new));
        for read in
            call.reads.iter().filter(|read| !read.path.is_empty() && older.follow(&read.path).is_some())
        {
            let changes =
                along(comparer, [old, new], (older.clone(), roots.clone()), Part::Response, &read.path);
            met.extend(changes.into_iter().map(|change| Met { change, path: read.path.clone(), is_sure }));
        }
    }
    met
}

impl Comparer<'_> {
    /// Compares a handler's response with that of the one which its requests reach now, under `key`.
    pub(super) fn route(self, old: &Endpoint, key: Name, found: &mut Found) {
        let news = Vec::from_iter(self.now.endpoints_at(key));
        // A spelling that was only tolerated is reported where a call is seen to use it.
        let written = old.routing.last_slash.map(|slash| slash.is_written);
        found.changes.extend(written.and_then(|has_slash| lost_slash(&[old], &news, has_slash, &old.method)));
        match likeliest(old, &Request::least_for(old).choose(news.iter().copied())) {
            Some(new) => {
                let subject = Subject::of_endpoint(old, Part::Response, new.place);
                self.value(subject, &responses(self.before, old), &responses(self.now, new), found);
            }
            None => found.changes.push(displacement(old, &news)),
        }
    }
}

fn likeliest<'s>(old: &Endpoint, candidates: &[&'s Endpoint]) -> Option<&'s Endpoint> {
    candidates
        .iter()
        .find(|new| new.routing.conditions == old.routing.conditions)
        .or(candidates.first())
        .copied()
}

/// Of a handler, and of those that no condition tells from it.
fn responses(surface: &Surface, handler: &Endpoint) -> Vec<ShapeId> {
    let alike =
        surface.endpoints_at(handler.key).filter(|it| it.routing.conditions == handler.routing.conditions);
    alike.map(|it| it.response).collect()
}

fn displacement(old: &Endpoint, news: &[&Endpoint]) -> Change {
    let label = |it: &Endpoint| {
        it.routing.conditions.iter().fold(it.label(), |label, condition| format!("{label} {condition}"))
    };
    let kept = news.iter().find(|new| new.handler == old.handler);
    let place = kept.or(news.first()).map_or(0, |new| new.place);
    let subject = Subject { owner: label(old).into(), ..Subject::of_endpoint(old, Part::Endpoint, place) };
    match kept {
        Some(new) => subject.change(ChangeKind::EndpointMoved { to: label(new) }, true),
        None => Change { old_place: Some(old.place), ..subject.change(ChangeKind::EndpointRemoved, true) },
    }
}

/// A call whose end is not known is taken to spell the route as it was written.
fn slash_of_call(olds: &[&Endpoint], news: &[&Endpoint], call: &HttpCall) -> Option<Met> {
    let mut endings = call.urls.iter().map(|url| ends_in_slash(url));
    let known = endings.next()?.filter(|&first| endings.all(|other| other == Some(first)));
    let old = olds.first()?;
    let has_slash = known.unwrap_or(old.routing.last_slash?.is_written);
    let method = call.methods.first().copied().unwrap_or(old.method);
    let change = lost_slash(olds, news, has_slash, &method)?;
    Some(Met { change, path: Vec::new(), is_sure: known.is_some() })
}

/// If one spelling of a path was served and is now refused.
fn lost_slash(olds: &[&Endpoint], news: &[&Endpoint], has_slash: bool, method: &str) -> Option<Change> {
    let takes = |it: &Endpoint| it.routing.last_slash.map(|slash| slash.takes(has_slash, method));
    let old = olds.iter().find(|it| takes(it) == Some(true))?;
    let new = news.first().filter(|_| news.iter().all(|it| takes(it) == Some(false)))?;
    let spelt = |it: &Endpoint, has_slash: bool| it.label() + if has_slash { "/" } else { "" };
    let subject = Subject {
        owner: spelt(old, has_slash).into(),
        ..Subject::of_endpoint(old, Part::Endpoint, new.place)
    };
    Some(subject.change(ChangeKind::EndpointMoved { to: spelt(new, !has_slash) }, true))
}
