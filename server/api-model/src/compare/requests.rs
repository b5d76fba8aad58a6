//! What two documents ask of a request beyond its fields: credentials, styles and servers.

use precedent_base::words::list;

use super::{Aspect, Change, ChangeKind, Subject};
use crate::{
    surface::{Credential, Endpoint, Part, Security, Style, Terms},
    url::mounted,
};

pub(super) fn request_terms(old: &Endpoint, new: &Endpoint, [was, is]: [&Terms; 2]) -> Vec<Change> {
    let whole = Subject::of_endpoint(old, Part::Endpoint, new.place);
    let secured =
        was.security.as_ref().zip(is.security.as_ref()).and_then(|(was, is)| security(whole, was, is));
    server(whole, new, was, is).into_iter().chain(secured).chain(restyled(was, is)).collect()
}

pub(super) fn restyled<'t>(was: &'t Terms, is: &'t Terms) -> impl Iterator<Item = Change> + 't {
    was.styles.iter().filter_map(|was| is.styles.iter().find_map(|is| style(was, is)))
}

/// Where neither has servers of its own, a new base path is one move of the whole document.
fn server(whole: Subject, new: &Endpoint, was: &Terms, is: &Terms) -> Option<Change> {
    let (from, to) = (was.bases.first()?, is.bases.first()?);
    let has_moved =
        (was.has_own_servers || is.has_own_servers) && was.bases.iter().all(|it| !is.bases.contains(it));
    let label = |base: &str| format!("{} {}", new.method, mounted(base, &new.path));
    let moved = Subject { owner: label(from).into(), ..whole };
    has_moved.then(|| moved.change(ChangeKind::EndpointMoved { to: label(to) }, true))
}

/// `None` unless they are one parameter, written in two ways. One that holds another type is reported as that.
fn style(was: &Style, is: &Style) -> Option<Change> {
    let is_same =
        was.part == is.part && was.position == is.position && (is.position.is_some() || was.name == is.name);
    (is_same && was.holds == is.holds && was.example != is.example).then(|| {
        let [from, to] = [was, is].map(|it| it.example.replace("{}", &it.name));
        let subject = Subject { name: was.name, owner: was.owner, part: was.part, place: is.place };
        subject.altered(Aspect::Style, format!("is now written as {to} instead of {from}"), true)
    })
}

/// It breaks if a client that met one of the old requirements meets none of the new.
fn security(whole: Subject, was: &Security, is: &Security) -> Option<Change> {
    let owner = if was.is_inherited && is.is_inherited { "the API".into() } else { whole.owner };
    let subject = Subject { owner, place: is.place, ..whole };
    let first_unmet = |held: &'_ Security, needed: &Security| {
        held.choices.iter().find(|held| !needed.choices.iter().any(|needed| meets(held, needed))).cloned()
    };
    let Some(refused) = first_unmet(was, is) else {
        let text = match first_unmet(is, was)? {
            open if open.is_empty() => "no longer needs credentials".to_owned(),
            accepted => format!("now also accepts {}", describe(&accepted)),
        };
        return Some(subject.altered(Aspect::Security, text, false));
    };
    let needed = Vec::from_iter(is.choices.iter().map(|needed| describe(needed))).join(", or ");
    let lost_grant = refused.iter().find_map(|held| {
        let namesakes = Vec::from_iter(is.choices.iter().flatten().filter(|it| it.kind == held.kind));
        let is_lost = |grant: &&_| !namesakes.is_empty() && namesakes.iter().all(|it| !offers(it, grant));
        held.grants.iter().find(is_lost)
    });
    let text = match lost_grant {
        Some(grant) => format!("no longer takes tokens from {grant}"),
        None if refused.is_empty() => format!("now needs {needed}"),
        None => format!("now needs {needed}, where {} was enough", describe(&refused)),
    };
    Some(subject.altered(Aspect::Security, text, true))
}

fn meets(held: &[Credential], needed: &[Credential]) -> bool {
    let serves = |held: &Credential, needed: &Credential| {
        let is_unsaid = |one: &Credential, other: &Credential| {
            one.kind == Credential::ANY_AUTHORIZATION && other.is_in_authorization()
        };
        (held.kind == needed.kind || is_unsaid(held, needed) || is_unsaid(needed, held))
            && needed.scopes.iter().all(|scope| held.scopes.contains(scope))
            && held.grants.iter().all(|grant| offers(needed, grant))
    };
    needed.iter().all(|needed| held.iter().any(|held| serves(held, needed)))
}

/// A scheme that names no flow does not say where its tokens come from.
fn offers(credential: &Credential, grant: &crate::Name) -> bool {
    credential.grants.is_empty() || credential.grants.contains(grant)
}

fn describe(credentials: &[Credential]) -> String {
    let one = |it: &Credential| match it.scopes.len() {
        0 => it.kind.to_string(),
        1 => format!("{} with the scope {}", it.kind, it.scopes[0]),
        _ => format!("{} with the scopes {}", it.kind, list(&it.scopes)),
    };
    list(&Vec::from_iter(credentials.iter().map(one)))
}
