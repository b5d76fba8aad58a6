//! Whether a consumer sends a key that its provider no longer reads.

use api_model::{
    Name, NameSet,
    compare::{Change, ChangeKind},
    mentions::{FileNumber, Grouping},
    surface::{Field, Part, PlaceId, Surface},
    usage::{Confidence, How, HttpCall},
};
use api_source::index::WordRole;

use super::{
    Doubt, Edit, Inquiries, Trace,
    calls::{Caller, Nearness, company},
};
use crate::{
    analysis::Analysis,
    inference::{is_compound, is_everyday},
};

/// A query parameter, or a key of a body or a form.
pub(crate) struct Input {
    provider: usize,
    name: Name,
    /// The name that it has now.
    successor: Option<Name>,
    /// What was taken with it.
    siblings: NameSet,
    /// Empty if those that took it are not known.
    endpoints: NameSet,
    /// The keys that were followed to a call have already been compared with it.
    is_in_surface: bool,
}

/// Where else the provider still has an input's name. A consumer may write it for that.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Elsewhere {
    Nowhere,
    Declared,
    Returned,
}

impl Elsewhere {
    fn of(now: &Analysis, name: Name) -> Self {
        let is_declared = now.surface.fields().any(|field| field.name == name)
            || now.outline.has_word(&[WordRole::Lookup], name)
            || now.outline.holders.iter().any(|it| it.path.is_empty() && it.has(name));
        let mut is_returned = false;
        for endpoint in now.surface.endpoints.iter().filter(|_| is_declared) {
            now.surface
                .each_field(endpoint.key, Part::Response, |_, field| is_returned |= field.name == name);
        }
        match (is_declared, is_returned) {
            (false, _) => Self::Nowhere,
            (true, false) => Self::Declared,
            (true, true) => Self::Returned,
        }
    }
}

/// The path at which an endpoint takes a declared field.
pub(super) fn path_to(
    surface: &Surface,
    key: Name,
    part: Part,
    (name, owner): (Name, Name),
) -> Option<Vec<Name>> {
    let mut found = None;
    surface.each_field(key, part, |path, field| {
        if field.answers_to(name) && field.owner == owner && found.is_none() {
            found = Some(path.to_vec());
        }
    });
    found
}

pub(super) fn siblings_in(surface: &Surface, (name, owner): (Name, Name)) -> NameSet {
    let holders = surface
        .objects()
        .filter(|object| object.fields.iter().any(|field| field.answers_to(name) && field.owner == owner));
    holders.flat_map(|object| &object.fields).map(|field| field.name).collect()
}

impl Input {
    /// `None` if none of the endpoints took it.
    pub(super) fn of(
        provider: usize,
        before: &Surface,
        change: &Change,
        endpoints: &NameSet,
    ) -> Option<Self> {
        let field = (change.name, change.owner);
        let takes = |key: &Name| {
            [Part::Body, Part::Query].iter().any(|&part| path_to(before, *key, part, field).is_some())
        };
        let endpoints = NameSet::from_iter(endpoints.iter().copied().filter(takes));
        let successor = if let ChangeKind::Renamed { to } = change.kind { Some(to) } else { None };
        let siblings = siblings_in(before, field);
        (!endpoints.is_empty()).then_some(Self {
            provider,
            name: change.name,
            successor,
            siblings,
            endpoints,
            is_in_surface: true,
        })
    }

    /// One that is still taken.
    pub(crate) fn proposed(provider: usize, surface: &Surface, field: &Field, endpoints: NameSet) -> Self {
        Self {
            endpoints,
            ..Self::unseen(provider, field.name, siblings_in(surface, (field.name, field.owner)), &[])
        }
    }

    pub(super) fn unseen(provider: usize, name: Name, siblings: NameSet, endpoints: &[Name]) -> Self {
        Self {
            provider,
            name,
            successor: None,
            siblings,
            endpoints: endpoints.iter().copied().collect(),
            is_in_surface: false,
        }
    }
}

impl Edit<'_> {
    pub(super) fn has_gained(&self, roles: &[WordRole], word: Name) -> bool {
        let is_it = |role, gained: Name| {
            gained == word || (role == WordRole::Header && gained.eq_ignore_ascii_case(&word))
        };
        self.gained
            .iter()
            .any(|&(wording, gained, _)| roles.contains(&wording.role) && is_it(wording.role, gained))
    }

    fn has_lost_lookup(&self, key: Name) -> bool {
        self.lost.iter().any(|(wording, word, _)| wording.role == WordRole::Lookup && *word == key)
    }

    /// Whether what a handler has lost is now in other code, which may well run for it.
    pub(super) fn has_moved(&self, change: &Change) -> bool {
        let is_lost = matches!(change.kind, ChangeKind::Removed | ChangeKind::Renamed { .. });

        let is_member =
            || self.now.outline.count_members(change.name) > self.before.outline.count_members(change.name);
        match change.part {
            Part::Header | Part::ResponseHeader => {
                is_lost && self.has_gained(&[WordRole::Header, WordRole::Lookup], change.name)
            }
            Part::Query => {
                is_lost && (self.has_gained(&[WordRole::Lookup, WordRole::Value], change.name) || is_member())
            }
            // A key that is now one of a list may be looked up in a loop.
            Part::Body => {
                is_lost
                    && self.has_gained(&[WordRole::Lookup, WordRole::Value], change.name)
                    && self.has_lost_lookup(change.name)
            }
            Part::Endpoint => {
                !change.lost.is_empty()
                    && change.lost.iter().all(|&code| self.has_gained(&[WordRole::Status], code))
            }
            _ => false,
        }
    }
}

impl Inquiries<'_> {
    pub(crate) fn doubt_of_input(&self, input: &Input) -> Option<Doubt> {
        let elsewhere = Elsewhere::of(&self.world.analyses[input.provider], input.name);
        let mut spots = Vec::new();
        for caller in self.callers(input.provider, &input.endpoints) {
            let seen = |&(call, _, confidence): &(&HttpCall, Name, Confidence)| {
                let sent =
                    call.sent.iter().find(|sent| sent.is_spelt && sent.path.last() == Some(&input.name));
                let place = sent.map(|sent| sent.place).or_else(|| call.place_of_key(&[input.name]))?;
                Some((caller.app, place, How::Sends, confidence))
            };
            spots.extend(caller.calls.iter().filter(|_| !input.is_in_surface).filter_map(seen));
            spots.extend(self.unfollowed_keys(input, &caller, elsewhere));
        }
        let name = input.name;
        self.doubt_from(input.provider, &[name], spots, |at| {
            format!("not all that is sent is known, and {name} is written at {at}")
        })
    }

    /// The places where the name is written and was not followed to any call.
    fn unfollowed_keys(&self, input: &Input, caller: &Caller<'_>, elsewhere: Elsewhere) -> Vec<Trace> {
        let is_followed = |place| {
            caller
                .usage
                .calls
                .iter()
                .any(|call| call.sent.iter().any(|sent| sent.place == place && sent.is_spelt))
        };
        // An object that was followed to one call may be copied into another.
        let is_unique = elsewhere == Elsewhere::Nowhere && is_compound(input.name);
        let keys = caller
            .writing(Grouping::Keys, input.name)
            .filter(|(group, _)| group.words.iter().all(|&(word, _)| Some(word) != input.successor));
        let keys =
            keys.map(|(group, place)| (group.file, place, Some(company(group, input.name, &input.siblings))));
        // A form's control is named by a string, or bound to a member.
        let others = caller.naming(input.name).map(|(file, place, _)| (file, place, None));
        let judge =
            |(file, place, company)| {
                let confidence = self.confidence_of_key(input, caller, (file, place), company, elsewhere)?;
                (self.is_calling(input.provider, caller, file) && (is_unique || !is_followed(place)))
                    .then_some((caller.app, place, How::Sends, confidence))
            };
        keys.chain(others).filter_map(judge).collect()
    }

    /// `company` counts the input's siblings among the keys that are written with it, if it is written as a key.
    fn confidence_of_key(
        &self,
        input: &Input,
        caller: &Caller<'_>,
        (file, place): (FileNumber, PlaceId),
        company: Option<usize>,
        elsewhere: Elsewhere,
    ) -> Option<Confidence> {
        let (is_telling, is_rare) = (!is_everyday(input.name), is_compound(input.name));
        let is_gone = elsewhere == Elsewhere::Nowhere;
        let nearest = |is_known: bool| {
            let calls = caller.calls.iter().filter(|(call, ..)| call.is_wholly_known() == is_known);
            calls.map(|&(call, ..)| self.nearness(caller, call, file, place)).max()
        };
        let (near, near_known) = (nearest(false), nearest(true));
        let is_beside_known = near_known == Some(Nearness::Beside);
        let Some(company) = company else {
            return (near >= Some(Nearness::Reached) && is_telling).then_some(Confidence::Possible);
        };
        match near {
            Some(Nearness::Beside) if is_telling || company > 0 => Some(Confidence::Inferred),
            Some(Nearness::Reached | Nearness::Neighbour) if company > usize::from(!is_rare) => {
                Some(Confidence::Inferred)
            }
            Some(Nearness::Reached) if is_rare => Some(Confidence::Inferred),
            // What is known of a call does not show what is added to its URL in place.
            _ if is_rare && (is_beside_known || (near_known == Some(Nearness::Reached) && is_gone)) => {
                Some(Confidence::Inferred)
            }
            _ if (caller.is_obscure || near.is_some())
                && elsewhere != Elsewhere::Returned
                && is_telling
                && company > if is_rare { 1 } else { 2 } =>
            {
                Some(Confidence::Inferred)
            }
            // With no other use in the provider, a rare key can hardly be meant for anything else.
            _ if (caller.is_obscure || near.is_some())
                && is_rare
                && !input.endpoints.is_empty()
                && is_gone =>
            {
                Some(Confidence::Inferred)
            }
            Some(Nearness::Beside | Nearness::Reached) => Some(Confidence::Possible),
            Some(Nearness::Neighbour) if is_telling || company > 0 => Some(Confidence::Possible),
            _ if is_telling && (is_beside_known || ((caller.is_obscure || near.is_some()) && is_gone)) => {
                Some(Confidence::Possible)
            }
            _ if (caller.is_obscure || near.is_some()) && (is_rare || company > usize::from(!is_telling)) => {
                Some(Confidence::Possible)
            }
            _ => None,
        }
    }
}
