//! Two endpoints: their routes, parameters, status codes, media types and headers.

use std::collections::BTreeMap;

use precedent_base::{Date, words};

use super::{Aspect, Change, ChangeKind, Comparer, Found, Pair, Shift, Subject, requests::request_terms};
use crate::{
    Name, Scalar,
    surface::{ANY_METHOD, Endpoint, Media, Part, Reply, Shape, ShapeId, Surface, Terms},
};

/// The key under which `now` serves what was served under `key`. A route for any method serves each one.
pub fn current_key(now: &Surface, key: Name) -> Option<Name> {
    let (method, path) = key.split_once(' ')?;
    let same_path =
        |endpoint: &&Endpoint| endpoint.key.split_once(' ').is_some_and(|(_, other)| other == path);
    let wider = || {
        now.endpoints
            .iter()
            .filter(same_path)
            .find(|endpoint| endpoint.method == ANY_METHOD || method == ANY_METHOD)
    };
    now.endpoints_at(key).next().or_else(wider).map(|endpoint| endpoint.key)
}

pub(super) fn current<'s>(now: &'s Surface, old: &Endpoint) -> Option<&'s Endpoint> {
    now.endpoints_at(current_key(now, old.key)?).find(|new| !is_left_out(old, new))
}

/// Its router was part of the application, and is no longer.
fn is_left_out(old: &Endpoint, new: &Endpoint) -> bool {
    old.routing.is_mounted == Some(true) && new.routing.is_mounted == Some(false)
}

impl Subject {
    pub(super) fn of_endpoint(endpoint: &Endpoint, part: Part, place: u32) -> Self {
        Self { name: Name::default(), owner: endpoint.label().into(), part, place }
    }
}

/// What became of an endpoint that is no longer served.
pub(super) fn disappearance(before: &Surface, now: &Surface, old: &Endpoint, today: Date) -> Change {
    let is_breaking = old.terms.as_ref().is_none_or(|terms| !terms.retirement.allows_removal(today, true));
    let mut same_handler = now.endpoints.iter().filter(|new| {
        new.handler == old.handler
            && !old.handler.is_empty()
            && !is_left_out(old, new)
            && (new.method == old.method || new.path == old.path)
    });
    match same_handler.find(|new| before.endpoints_at(new.key).next().is_none()) {
        Some(new) => Subject::of_endpoint(old, Part::Endpoint, new.place)
            .change(ChangeKind::EndpointMoved { to: new.label() }, is_breaking),
        None => Change {
            old_place: Some(old.place),
            new_place: None,
            ..Subject::of_endpoint(old, Part::Endpoint, 0).change(ChangeKind::EndpointRemoved, is_breaking)
        },
    }
}

impl Comparer<'_> {
    pub(super) fn endpoint(self, old: &Endpoint, new: &Endpoint) -> Found {
        let mut found = Found::default();
        if let Some(terms) = old.terms.as_deref().zip(new.terms.as_deref()) {
            self.terms(old, new, terms.into(), &mut found);
        } else {
            self.route(old, new.key, &mut found);
            found.changes.extend(self.lost_statuses(old, new));
            found.inner.extend(self.inputs(old, new, Part::ResponseHeader).map(|pair| (pair, new.place)));
            found.inner.extend(
                self.inputs(old, new, Part::Body)
                    .filter(|_| new.request.is_some())
                    .map(|pair| (pair, new.place)),
            );
        }
        let parameters = Part::PARAMETERS.into_iter().filter_map(|part| self.inputs(old, new, part));
        found.inner.extend(parameters.map(|pair| (pair, new.place)));
        found
    }

    /// For code, which shows its statuses one by one.
    fn lost_statuses(self, old: &Endpoint, new: &Endpoint) -> Option<Change> {
        let [was, is] = [(self.before, old), (self.now, new)].map(|(surface, it)| {
            BTreeMap::from_iter(surface.endpoints_at(it.key).flat_map(|it| it.statuses.iter().copied()))
        });
        let lost = Vec::from_iter(
            was.keys().filter(|code| !is.contains_key(code)).map(|code| Name::from(code.to_string())),
        );
        let place =
            is.iter().find(|(code, _)| !was.contains_key(code)).map_or(new.place, |(_, &place)| place);
        let text = format!("no longer answers {}", words::list(&lost));
        let change = Subject::of_endpoint(old, Part::Endpoint, place).altered(Aspect::Status, text, true);
        (!lost.is_empty() && !is.is_empty()).then_some(Change { lost, ..change })
    }

    /// `None` where several handlers share the endpoint, since a parameter may only choose between them.
    pub(super) fn inputs(self, old: &Endpoint, new: &Endpoint, part: Part) -> Option<Pair> {
        let is_alone = |surface: &Surface, it: &Endpoint| surface.endpoints_at(it.key).nth(1).is_none();
        let pair = Pair { old: Vec::from_iter(old.root(part)), new: Vec::from_iter(new.root(part)), part };
        ((!pair.old.is_empty() || !pair.new.is_empty())
            && is_alone(self.before, old)
            && is_alone(self.now, new))
        .then_some(pair)
    }

    fn terms(self, old: &Endpoint, new: &Endpoint, [was, is]: [&Terms; 2], found: &mut Found) {
        let whole = Subject::of_endpoint(old, Part::Endpoint, new.place);
        found.changes.extend(whole.retirement(&was.retirement, &is.retirement));
        found.changes.extend(request_terms(old, new, [was, is]));
        for reply in &was.replies {
            let Some(now) = is
                .replies
                .iter()
                .find(|now| now.status == reply.status)
                .or_else(|| is.replies.iter().find(|now| is_same_class(reply, now)))
            else {
                let text = format!("no longer answers {}", reply.status);
                let is_success = reply.status.starts_with('2');
                let lost = Vec::from_iter((!is_success).then_some(reply.status));
                found.changes.push(Change { lost, ..whole.altered(Aspect::Status, text, is_success) });
                continue;
            };
            self.media(
                Subject { part: Part::Response, place: now.place, ..whole },
                &reply.bodies,
                &now.bodies,
                found,
            );
            let headers = Pair {
                old: Vec::from_iter(reply.headers),
                new: Vec::from_iter(now.headers),
                part: Part::ResponseHeader,
            };
            found.inner.extend(reply.headers.or(now.headers).map(|_| (headers, now.place)));
        }
        for reply in is.replies.iter().filter(|now| was.replies.iter().all(|old| old.status != now.status)) {
            let subject = Subject { place: reply.place, ..whole };
            found.changes.push(subject.altered(
                Aspect::Status,
                format!("may now answer {}", reply.status),
                false,
            ));
        }

        let body =
            Subject { part: Part::Body, place: is.bodies.first().map_or(new.place, |it| it.place), ..whole };
        if is.is_body_required && !was.is_body_required {
            found.changes.push(body.change(ChangeKind::NowRequired, true));
        }
        match (was.bodies.is_empty(), is.bodies.is_empty()) {
            (false, true) => found.changes.push(body.change(ChangeKind::Removed, true)),
            (true, false) if !is.is_body_required => {
                found.changes.push(body.change(ChangeKind::Added, false))
            }
            (false, false) => self.media(body, &was.bodies, &is.bodies, found),
            _ => {}
        }
    }

    /// Outside JSON, `type: string` is how a document leaves a body's structure unsaid.
    fn body(self, subject: Subject, was: &Media, is: &Media, found: &mut Found) {
        let is_opaque = |surface: &Surface, media: &Media| {
            !media.name.contains("json")
                && *surface.shape(media.shape) == Shape::Scalar(Scalar::Text)
                && surface.limits(media.shape).allows_everything()
        };
        let is_structured = |surface: &Surface, media: &Media| {
            matches!(surface.shape(media.shape), Shape::Object(_) | Shape::List(_))
        };
        let (from, to, shift) = match () {
            () if is_opaque(self.before, was) && is_structured(self.now, is) => {
                ("any text", "a structure", Shift::Narrower)
            }
            () if is_structured(self.before, was) && is_opaque(self.now, is) => {
                ("a structure", "any text", Shift::Wider)
            }
            () => return self.value(subject, &[was.shape], &[is.shape], found),
        };
        let kind = ChangeKind::Retyped { from: from.to_owned(), to: to.to_owned() };
        found.changes.push(subject.change(kind, shift.breaks(subject.part)));
    }

    fn media(self, subject: Subject, old: &[Media], new: &[Media], found: &mut Found) {
        let stands_for = |was: &Media, is: &Media| {
            if subject.part.is_input() {
                media_covers(&is.name, &was.name)
            } else {
                media_covers(&was.name, &is.name)
            }
        };
        let mut compared: Vec<[ShapeId; 2]> = Vec::new();
        for was in old {
            match new
                .iter()
                .find(|is| is.name == was.name)
                .or_else(|| new.iter().find(|is| stands_for(was, is)))
            {
                Some(is) if compared.contains(&[was.shape, is.shape]) => {}
                Some(is) => {
                    compared.push([was.shape, is.shape]);
                    self.body(Subject { place: is.place, ..subject }, was, is, found);
                }
                None => found.changes.push(subject.altered(
                    Aspect::MediaType,
                    format!("may no longer be {}", was.name),
                    true,
                )),
            }
        }
        for is in new.iter().filter(|is| old.iter().all(|was| was.name != is.name)) {
            let subject = Subject { place: is.place, ..subject };
            found.changes.push(subject.altered(Aspect::MediaType, format!("may now be {}", is.name), false));
        }
    }
}

/// `2XX` stands for `200`, and the other way round.
fn is_same_class(old: &Reply, new: &Reply) -> bool {
    old.status.get(..1) == new.status.get(..1) && [old, new].iter().any(|reply| reply.status.ends_with("XX"))
}

/// `*/*` covers `text/plain`, and `application/json` covers `application/problem+json`.
fn media_covers(wide: &str, narrow: &str) -> bool {
    let Some(((kind, format), (other_kind, other_format))) = wide.split_once('/').zip(narrow.split_once('/'))
    else {
        return false;
    };
    kind == "*"
        || (kind == other_kind
            && (format == "*" || other_format.rsplit('+').next() == format.rsplit("*+").next()))
}
