//! The signs that a receiver is an object of some kind. Each is worth points, for or against.

use std::rc::Rc;

use api_model::{
    Name,
    mentions::{DeclaredType, Origin, Receiver, Why},
    surface::is_envelope_key,
    url::Url,
};

use rustc_hash::FxHashMap;

use super::{
    caller::{Caller, KindId, Reach, at_depth},
    catalogue::{Kind, resource_of},
    vocabulary::{Words, depth_of, is_built_in, is_everyday, likeness},
};

use crate::matching::Miss;

/// From this many points a receiver is taken to be of a kind, unless another has more.
pub(super) const SURE: f32 = 5.0;
pub(super) const LIKELY: f32 = 3.5;
const MOST_FOR_FIELDS: f32 = 9.0;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Signs {
    /// The names that are read from it and that the kind has, and those that it lacks.
    fields: f32,
    strangers: f32,
    /// What it is called, and what its file is called.
    name: f32,
    file: f32,
    /// Its file is near a call that gives the kind.
    near: f32,
    declared: f32,
    /// What it is read from holds the kind under its key, and what is read from its members fits theirs.
    nesting: f32,
    /// Whether the kind can get into the application at all.
    reach: f32,
    origin: f32,
}

impl Signs {
    pub(super) fn total(&self) -> f32 {
        self.fields
            + self.strangers
            + self.name
            + self.file
            + self.near
            + self.declared
            + self.nesting
            + self.reach
            + self.origin
    }

    pub(super) fn is_named_alike(&self) -> bool {
        self.name >= 1.5
    }

    /// Whether the receiver's type is seen to be given the kind, or several telling names fit and none is strange.
    pub(super) fn suit_the_kind(&self) -> bool {
        self.origin >= 0.0
            && ((self.declared > 0.0 && self.total() >= SURE)
                || (self.fields >= LIKELY && self.strangers >= 0.0))
    }

    /// Those that count, in words.
    pub(crate) fn in_words(&self) -> (Vec<&'static str>, Vec<&'static str>) {
        let all = [
            (self.fields - 2.5, "the names that are read fit", ""),
            (self.strangers, "", "it is read for names that the type lacks"),
            (self.name, "it is named like the type", ""),
            (self.file, "its file is named like the type", ""),
            (self.near, "it is near a call", ""),
            (self.declared, "its declared type fits", "its declared type is another"),
            (self.nesting, "it stands where the type does", "it stands where another type does"),
            (self.reach, "", "no reply with the type was seen to get here"),
            (self.origin, "", "the application makes it itself"),
        ];
        let supporting = all
            .iter()
            .filter(|(points, words, _)| *points >= 0.5 && !words.is_empty())
            .map(|&(_, words, _)| words);
        let opposing = all
            .iter()
            .filter(|(points, _, words)| *points <= -1.0 && !words.is_empty())
            .map(|&(.., words)| words);
        (supporting.collect(), opposing.collect())
    }
}

/// What is known of a receiver, whichever kind it is compared with.
pub(super) struct Profile<'p> {
    receiver: &'p Receiver,
    /// Each once.
    pub(super) names: Vec<Name>,
    labels: Vec<Rc<Words>>,
    file_words: Rc<Words>,
    near: Rc<FxHashMap<KindId, f32>>,
    /// The kinds that its declared type is bound to, and those that its parent holds under its key.
    bound: Vec<KindId>,
    expected: Vec<KindId>,
    /// A call was followed to it, but to no known shape.
    is_from_unknown_reply: bool,
    /// Every call that was followed to it goes to somebody else's host.
    is_from_outside: bool,
    members: Vec<(Name, &'p Receiver)>,
}

impl<'c> Caller<'c> {
    pub(super) fn profile(&mut self, index: u32) -> Profile<'c> {
        let receiver = self.receiver(index);
        let mut names = Vec::from_iter(self.reads(receiver).map(|(name, _)| name));
        names.sort();
        names.dedup();
        let mut labels = Vec::from_iter(receiver.labels.iter().map(|&label| self.words(label)));
        // What is inside an envelope is known by the name of the whole.
        if let Some((parent, _)) = receiver.parent.filter(|(_, key)| is_envelope_key(key)) {
            labels.extend(self.receiver(parent).labels.iter().map(|&label| self.words(label)));
        }
        let mut is_from_unknown_reply = false;
        for (call, path) in Vec::from_iter(
            receiver.reads.iter().filter_map(|(_, place)| self.traces.get(place)).flatten().copied().take(8),
        ) {
            if self.kinds_at(call, &path[..path.len() - 1]).is_empty() && !self.usage.calls[call].is_guess {
                is_from_unknown_reply = true;
                let key = path[..path.len() - 1]
                    .iter()
                    .rfind(|key| !is_envelope_key(key))
                    .map(|&key| self.words(key));
                let url = self.usage.calls[call]
                    .urls
                    .first()
                    .map(|url| Rc::new(resource_of(format!(" {}", Url::parse(url).path()).into())));
                labels.extend(key.or(url));
            }
        }
        labels.retain(|words| !words.is_empty());
        let mut traces = receiver.reads.iter().filter_map(|(_, place)| self.traces.get(place)).flatten();
        let is_from_outside = receiver.origin == Origin::Replies
            && is_from_unknown_reply
            && traces.all(|&(call, _)| matches!(self.links.calls[call].targets, Err(Miss::OutsideHost(_))));
        let bindings = receiver.ty.iter().flat_map(|&ty| &self.usage.mentions.types[ty as usize].bindings);
        let bound = bindings.flat_map(|(call, path)| self.kinds_at(*call as usize, path)).collect();
        let expected = receiver
            .parent
            .map(|(parent, key)| self.kinds_under(parent, self.on_wire(key)))
            .unwrap_or_default();
        let members = self
            .children
            .get(&index)
            .into_iter()
            .flatten()
            .map(|&(key, child)| (key, self.receiver(child)))
            .collect();
        let file_words = self.file_words(receiver.file);
        Profile {
            receiver,
            names,
            labels,
            file_words,
            near: self.near_kinds(receiver.file),
            bound,
            expected,
            is_from_unknown_reply,
            is_from_outside,
            members,
        }
    }

    fn kinds_under(&mut self, parent: u32, key: Name) -> Vec<KindId> {
        let ranking = self.ranking(parent);
        let best = ranking.first().map_or(0.0, |&(_, points)| points);
        let likely = ranking.iter().filter(|&&(_, points)| points >= LIKELY && points >= best - 1.0);
        let inner = |&((provider, index), _): &(KindId, f32)| {
            let held = self.kind((provider, index)).fields.get(&key);
            held.into_iter().flat_map(move |field| field.inner.iter().map(move |&inner| (provider, inner)))
        };
        likely.flat_map(inner).collect()
    }

    /// The kinds that a receiver could be, the likeliest first.
    pub(super) fn ranking(&mut self, index: u32) -> Rc<[(KindId, f32)]> {
        if let Some(known) = self.memo.rankings.get(&index) {
            return known.clone();
        }
        let (profile, mut ranking) = (self.profile(index), Vec::new());
        for (provider, catalogue) in self
            .catalogues
            .clone()
            .into_iter()
            .filter(|&(provider, _)| self.may_receive(profile.receiver, provider))
            .collect::<Vec<_>>()
        {
            let having = |telling: bool| {
                profile
                    .names
                    .iter()
                    .filter(move |&&name| is_everyday(name) != telling)
                    .filter_map(|name| catalogue.by_field.get(name))
                    .flatten()
                    .copied()
            };
            let mut candidates = Vec::from_iter(having(true));
            if candidates.is_empty() {
                candidates.extend(having(false));
            }
            candidates.sort_unstable();
            candidates.dedup();
            ranking.extend(
                candidates
                    .into_iter()
                    .map(|kind| ((provider, kind), self.signs(&profile, (provider, kind)).total())),
            );
        }
        ranking.retain(|&(_, points)| points > 0.0);
        ranking.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        self.memo.rankings.entry(index).or_insert(ranking.into()).clone()
    }

    fn signs(&mut self, profile: &Profile<'_>, id: KindId) -> Signs {
        let kind = self.kind(id);
        let reach = self.memo.reach.get(&id).copied();
        let reach = reach.unwrap_or_else(|| {
            let found = self.reach_of(id.0, kind);
            *self.memo.reach.entry(id).or_insert(found)
        });
        let near = profile.near.get(&id).copied().unwrap_or_default();
        self.weigh(profile, id.0, kind, Some(id.1), reach, near)
    }

    /// As for a kind of the catalogue, but for one that may have been cut down to some endpoints, or be in none.
    pub(super) fn signs_for(
        &mut self,
        profile: &Profile<'_>,
        provider: usize,
        kind: &Kind,
        index: Option<usize>,
    ) -> Signs {
        let near = self.near_endpoints(profile.receiver.file);
        let at = |(endpoint, path): &(Name, Vec<Name>)| {
            at_depth(near.get(&(provider, *endpoint)).copied().unwrap_or_default(), depth_of(path))
        };
        let near = kind.occurrences.iter().map(at).fold(0.0, f32::max);
        self.weigh(profile, provider, kind, index, self.reach_of(provider, kind), near)
    }

    fn weigh(
        &mut self,
        profile: &Profile<'_>,
        provider: usize,
        kind: &Kind,
        index: Option<usize>,
        reach: Reach,
        near: f32,
    ) -> Signs {
        let (Some(catalogue), receiver) = (self.catalogue(provider), profile.receiver) else {
            return Signs::default();
        };
        let mut signs = Signs { near: 2.0 * near, ..Signs::default() };
        let mut unknown_names = 0.0;
        for &name in &profile.names {
            if kind.fields.contains_key(&name) {
                signs.fields += catalogue.weight_of(name);
            } else if !is_built_in(name) && !receiver.written.contains(&name) {
                match catalogue.by_field.contains_key(&name) {
                    true => signs.strangers -= if is_everyday(name) { 1.0 } else { 1.8 },
                    false => unknown_names += 0.6,
                }
            }
        }
        signs.strangers =
            (signs.strangers - f32::min(unknown_names, 2.4)) * if kind.is_open { 0.6 } else { 1.0 };
        // Strings that are used alike may still be about many things.
        if receiver.is_quoted {
            let share = profile.names.iter().filter(|name| kind.fields.contains_key(name)).count() as f32
                / profile.names.len() as f32;
            (signs.fields, signs.strangers) =
                (signs.fields * (0.4 + 0.5 * share), (signs.strangers / 4.0).max(-2.0));
        }
        // Past this, more names tell only by how few strangers come with them.
        signs.fields = signs.fields.min(MOST_FOR_FIELDS + (signs.fields - MOST_FOR_FIELDS).max(0.0) / 4.0);

        let fit = |label: &[Name]| {
            kind.names.iter().map(|(name, weight)| weight * likeness(label, name)).fold(0.0, f32::max)
        };
        signs.name = 3.0 * profile.labels.iter().map(|label| fit(label)).fold(0.0, f32::max);
        let in_file = |(name, weight): &(Words, f32)| {
            weight * name.iter().filter(|word| profile.file_words.contains(word)).count() as f32
                / name.len() as f32
        };
        signs.file = kind.names.iter().take(3).map(in_file).fold(0.0, f32::max)
            * if signs.name > 1.5 { 0.7 } else { 1.4 };

        let is_among = |kinds: &[KindId]| index.is_some_and(|index| kinds.contains(&(provider, index)));
        if let Some(ty) = receiver.ty.map(|ty| &self.usage.mentions.types[ty as usize]) {
            let name = fit(&self.words(ty.name));
            signs.declared = if is_among(&profile.bound) {
                5.0
            } else {
                self.resemblance(ty, kind, name) - if profile.bound.is_empty() { 0.0 } else { 3.0 }
            };
            // Where types are enforced, a reply is of the type that its call names and of no other.
            if ty.is_enforced && !is_among(&profile.bound) && !ty.members.is_empty() && kind.is_served {
                signs.declared -= if reach == Reach::Mentioned && ty.bindings.is_empty() { 0.0 } else { 7.0 };
            }
        }
        if !profile.expected.is_empty() && kind.is_served {
            signs.nesting = if is_among(&profile.expected) { 3.0 } else { -1.5 };
        }
        let inner_fit = |&(key, child): &(Name, &Receiver)| {
            let inner = kind.fields.get(&key).map_or(&[][..], |field| &field.inner);
            let is_held =
                |name: &Name| inner.iter().any(|&inner| catalogue.kinds[inner].fields.contains_key(name));
            self.reads(child)
                .map(|(name, _)| name)
                .filter(is_held)
                .map(|name| catalogue.weight_of(name))
                .fold(0.0, f32::max)
        };
        signs.nesting += profile.members.iter().map(inner_fit).sum::<f32>().min(2.5);

        signs.reach = match reach {
            _ if profile.is_from_unknown_reply && reach < Reach::Mentioned => -0.5,
            Reach::Escapes => 0.0,
            Reach::Mentioned => -0.5,
            Reach::Unseen => -1.5,
            Reach::Confined if matches!(receiver.origin, Origin::Lost(_)) => -3.5,
            Reach::Confined | Reach::NotCalled => -5.0,
        } - if kind.is_served || kind.is_for_replies || profile.is_from_unknown_reply {
            0.0
        } else {
            1.0
        };
        // Its own call is known, so that others are near says nothing.
        let is_from_elsewhere =
            profile.is_from_unknown_reply && receiver.origin == Origin::Replies && kind.is_served;
        if is_from_elsewhere && signs.name < 1.0 {
            signs.near = 0.0;
        }
        signs.origin = match receiver.origin {
            Origin::Local => -3.0,
            _ if profile.is_from_outside => -4.0,
            Origin::Lost(Why::Computed) => -0.5,
            _ if profile.is_from_unknown_reply && signs.name >= 1.0 => 1.0,
            _ if is_from_elsewhere => -1.0,
            _ => 0.0,
        };
        signs
    }

    /// How like a kind a consumer's type is, by its members and by how well its name fits.
    fn resemblance(&self, ty: &DeclaredType, kind: &Kind, name: f32) -> f32 {
        let shared =
            ty.members.iter().filter(|(member, _)| kind.fields.contains_key(&self.on_wire(*member))).count()
                as f32;
        let by_members = match shared / ty.members.len() as f32 {
            _ if ty.members.len() < 3 => 0.0,
            0.75.. => 2.0 + shared / kind.fields.len() as f32,
            0.5.. => 0.5,
            _ => -2.0,
        };
        by_members + 2.0 * name
    }
}
