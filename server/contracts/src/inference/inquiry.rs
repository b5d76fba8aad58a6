//! What becomes of each read: of all of them for the map, or of those of one name for a question.

use std::rc::Rc;

use api_model::{
    Name, NameSet,
    mentions::{Origin, Receiver, Why},
    surface::PlaceId,
    usage::{Confidence, Escape, How, Read},
};

use rustc_hash::FxHashMap;

use super::{
    caller::{Caller, KindId, Reach, at_depth},
    catalogue::Kind,
    signs::{LIKELY, SURE, Signs},
    vocabulary::{depth_of, is_everyday},
};
use crate::{apps::squashed, matching::Target};

/// A kind within this many points of the best is as good, and one this far behind is explained away by it.
const TIE: f32 = 1.0;
const LEAD: f32 = 2.0;
/// With fewer points, nothing but a name speaks for a read, and something against it.
const FAINT: f32 = 1.0;
/// A read is put down to this many of the endpoints that send its kind.
const MAX_ENDPOINTS: usize = 3;

/// All that is known of who reads one field.
#[derive(Default)]
pub(crate) struct Inquiry {
    pub(crate) candidates: Vec<Candidate>,
    /// For each consumer, the endpoints that it calls and that send the field, with where their replies escape.
    pub(crate) calls: Vec<(usize, Name, PlaceId, Option<Escape>)>,
}

/// A read of the field's name.
pub(crate) struct Candidate {
    pub(crate) consumer: usize,
    pub(crate) place: PlaceId,
    pub(crate) outcome: Outcome,
    pub(crate) signs: Signs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    Used(Confidence),
    /// Nothing explains it, and too little speaks for it.
    Doubted(Why),
    /// It was followed from another reply, or from another part of this one.
    OtherReply,
    /// This other kind fits it better.
    OtherKind(Name),
    /// No reply with the field escapes, and none reaches it.
    OutOfReach,
    Local,
    Unlike,
}

impl Caller<'_> {
    /// The kinds that a read was followed from, and that have its name or cannot have it.
    fn traced_kinds(&self, name: Name, place: PlaceId) -> impl Iterator<Item = KindId> + '_ {
        let traces = self.traces.get(&place).into_iter().flatten();
        let kinds = traces.flat_map(|&(call, path)| self.kinds_at(call, &path[..path.len() - 1]));
        kinds.filter(move |&id| self.kind(id).fields.contains_key(&name))
    }

    fn is_explained(&self, name: Name, place: PlaceId) -> bool {
        self.traced_kinds(name, place).next().is_some()
    }

    /// How sure it is that a read is of this kind, given the best of those that have its name.
    fn confidence(&self, kind: &Kind, points: f32, rival: Option<(KindId, f32)>) -> Option<Confidence> {
        let (is_alike, best) =
            rival.map_or((true, 0.0), |(id, best)| (self.kind(id).is_variant_of(kind), best));
        match points {
            SURE.. if points >= best - if is_alike { TIE } else { 0.05 } => Some(Confidence::Inferred),
            LIKELY.. if points >= best - TIE => Some(Confidence::Possible),
            _ => None,
        }
    }

    /// The reads that flow did not explain and that types or signs put down to a field.
    pub(crate) fn inferred_reads(&mut self) -> Vec<(Target, Read)> {
        let mut found = Vec::new();
        for (index, receiver) in (0..).zip(&self.usage.mentions.receivers) {
            let is_open = |&(name, place): &(Name, PlaceId)| {
                self.catalogues.iter().any(|(_, it)| it.by_field.contains_key(&name))
                    && !self.is_explained(name, place)
            };
            let open = Vec::from_iter(self.reads(receiver).filter(is_open));
            if open.is_empty() || !self.file_of(receiver).has_grammar {
                continue;
            }
            let (ranking, mut sources) = (self.ranking(index), FxHashMap::default());
            for &(name, place) in &open {
                let having = Vec::from_iter(
                    ranking.iter().copied().filter(|&(id, _)| self.kind(id).fields.contains_key(&name)),
                );
                for &(id, points) in &having {
                    let kind = self.kind(id);
                    let Some(mut confidence) = self.confidence(kind, points, Some(having[0])) else { break };
                    // Strings that are used alike may be about many kinds, but a variable is of one.
                    if !receiver.is_quoted && ranking[0].1 - points >= LEAD {
                        confidence = Confidence::Possible;
                    }
                    let mut members =
                        receiver.ty.iter().flat_map(|&ty| &self.usage.mentions.types[ty as usize].members);
                    let expects = members.find(|(member, _)| *member == name).and_then(|&(_, scalar)| scalar);
                    let occurrences = sources.entry(id).or_insert_with(|| {
                        if kind.is_served { self.likeliest_occurrences(receiver, id) } else { Vec::new() }
                    });
                    for (endpoint, parents) in occurrences {
                        let read =
                            Read::new([parents.as_slice(), &[name]].concat(), place, How::Reads, confidence);
                        found.push((Target::sure(id.0, *endpoint), Read { expects, ..read }));
                    }
                }
            }
        }
        found
    }

    /// Of the endpoints that send a kind, those that a receiver most likely has it from.
    fn likeliest_occurrences(&mut self, receiver: &Receiver, id: KindId) -> Vec<(Name, Vec<Name>)> {
        let (near, kind) = (self.near_endpoints(receiver.file), self.kind(id));
        let bindings = receiver.ty.iter().flat_map(|&ty| &self.usage.mentions.types[ty as usize].bindings);
        let bound = NameSet::from_iter(
            bindings
                .flat_map(|(call, _)| self.links.calls[*call as usize].targets())
                .map(|target| target.endpoint),
        );
        let standing = self.standing_of_occurrences(id);
        let rank = |(endpoint, path): &(Name, Vec<Name>), (points, depth): (f32, usize)| {
            let is_under_key = receiver.parent.is_some_and(|(_, key)| path.last() == Some(&key));
            let nearness = at_depth(near.get(&(id.0, *endpoint)).copied().unwrap_or_default(), depth);
            points + 4.0 * f32::from(bound.contains(endpoint)) + f32::from(is_under_key) + 2.0 * nearness
        };
        let mut ranked = Vec::from_iter(
            kind.occurrences.iter().zip(&*standing).map(|(it, &standing)| (rank(it, standing), it)),
        );
        let best = ranked.iter().map(|&(points, _)| points).fold(f32::MIN, f32::max);
        ranked.retain(|&(points, _)| points > best - 0.5);
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.into_iter().take(MAX_ENDPOINTS).map(|(_, occurrence)| occurrence.clone()).collect()
    }

    fn standing_of_occurrences(&mut self, id: KindId) -> Rc<[(f32, usize)]> {
        if let Some(known) = self.memo.occurrences.get(&id) {
            return known.clone();
        }
        let standing = |(endpoint, path): &(Name, Vec<Name>)| {
            let (escapes, is_get) =
                (self.escape_of((id.0, *endpoint), path).is_some(), endpoint.starts_with("GET"));
            (2.0 * f32::from(escapes) + 0.2 * f32::from(is_get) - 0.1 * path.len() as f32, depth_of(path))
        };
        let all = self.kind(id).occurrences.iter().map(standing).collect();
        self.memo.occurrences.entry(id).or_insert(all).clone()
    }

    /// Judges every read of `name`. `subjects` are the kinds that have the field, each with its index if it has one.
    pub(crate) fn inquire(
        &mut self,
        provider: usize,
        name: Name,
        subjects: &[(Option<usize>, Kind)],
        inquiry: &mut Inquiry,
    ) {
        for (endpoint, path) in subjects.iter().flat_map(|(_, kind)| &kind.occurrences) {
            if let Some(&call) = self.calls.get(&(provider, *endpoint)).and_then(|calls| calls.first()) {
                inquiry.calls.push((
                    self.app,
                    *endpoint,
                    self.usage.calls[call].place,
                    self.escape_of((provider, *endpoint), path).cloned(),
                ));
            }
        }
        self.expect_name(name);
        let plain = squashed(&name);
        for (index, receiver) in (0..).zip(&self.usage.mentions.receivers) {
            // Each language has its own case for the same name.
            let has_grammar = self.file_of(receiver).has_grammar;
            let is_same = |other: Name| {
                other == name
                    || (!has_grammar && other.len().abs_diff(name.len()) < 5 && squashed(&other) == plain)
            };
            let places = Vec::from_iter(
                self.reads(receiver).filter(|&(other, _)| is_same(other)).map(|(_, place)| place),
            );
            if places.is_empty() || !self.may_receive(receiver, provider) {
                continue;
            }
            let (judged, signs) = self.judge(index, provider, name, subjects);
            for place in places {
                let outcome = self.outcome_of_trace(provider, name, place, subjects).unwrap_or(judged);
                // What else reaches a place that was only partly followed is still in doubt.
                let outcome = match (outcome, receiver.origin) {
                    (Outcome::OtherReply, Origin::Lost(why))
                        if (matches!(judged, Outcome::Used(_))
                            || (matches!(judged, Outcome::Doubted(_)) && self.is_blurred(place)))
                            && !self.is_same_kind(name, place, subjects) =>
                    {
                        Outcome::Doubted(why)
                    }
                    // A component that shows many replies may also be given one that was lost on its way.
                    (Outcome::OtherReply, _)
                        if self.is_blurred(place)
                            && signs.suit_the_kind()
                            && subjects
                                .iter()
                                .any(|(_, kind)| self.reach_of(provider, kind) == Reach::Escapes)
                            && !self.is_same_kind(name, place, subjects) =>
                    {
                        Outcome::Doubted(Why::Unset)
                    }
                    _ => outcome,
                };
                inquiry.candidates.push(Candidate { consumer: self.app, place, outcome, signs });
            }
        }
    }

    /// Whether so many replies were followed to a read that none of them explains it.
    fn is_blurred(&self, place: PlaceId) -> bool {
        self.traces.get(&place).is_some_and(|traces| traces.len() > 3)
    }

    fn is_same_kind(&self, name: Name, place: PlaceId, subjects: &[(Option<usize>, Kind)]) -> bool {
        let declared = |kind: &Kind| (kind.name, kind.fields.get(&name).map(|field| field.owner));
        self.traced_kinds(name, place)
            .any(|id| subjects.iter().any(|(_, kind)| declared(kind) == declared(self.kind(id))))
    }

    fn outcome_of_trace(
        &self,
        provider: usize,
        name: Name,
        place: PlaceId,
        subjects: &[(Option<usize>, Kind)],
    ) -> Option<Outcome> {
        let is_subject = |&(call, path): &(usize, &[Name])| {
            let (kinds, targets) =
                (self.kinds_at(call, &path[..path.len() - 1]), self.links.calls[call].targets());
            let is_sent = |kind: &Kind| {
                kind.occurrences.iter().any(|(endpoint, _)| {
                    targets.iter().any(|target| (target.app, target.endpoint) == (provider, *endpoint))
                })
            };
            subjects.iter().any(|(index, kind)| {
                index.is_some_and(|index| kinds.contains(&(provider, index))) && is_sent(kind)
            })
        };
        if self.traces.get(&place)?.iter().any(is_subject) {
            return Some(Outcome::Used(Confidence::Traced));
        }
        self.is_explained(name, place).then_some(Outcome::OtherReply)
    }

    fn judge(
        &mut self,
        index: u32,
        provider: usize,
        name: Name,
        subjects: &[(Option<usize>, Kind)],
    ) -> (Outcome, Signs) {
        let (profile, ranking, receiver) = (self.profile(index), self.ranking(index), self.receiver(index));
        if !self.file_of(receiver).has_grammar {
            let reach = subjects.iter().map(|(_, kind)| self.reach_of(provider, kind)).max();
            return (
                if reach >= Some(Reach::Mentioned) || !is_everyday(name) {
                    Outcome::Doubted(Why::Library)
                } else {
                    Outcome::OutOfReach
                },
                Signs::default(),
            );
        }
        let weighed =
            subjects.iter().map(|(index, kind)| (kind, self.signs_for(&profile, provider, kind, *index)));
        let Some((kind, signs)) = weighed.max_by(|a, b| a.1.total().total_cmp(&b.1.total())) else {
            return (Outcome::Unlike, Signs::default());
        };
        let reach = subjects.iter().map(|(_, kind)| self.reach_of(provider, kind)).max();
        // Another provider's copy of the type explains a read only if this one's is known not to get here.
        let is_rival = |&&(id, _): &&(KindId, f32)| {
            (id.0 != provider && reach <= Some(Reach::Confined))
                || subjects.iter().all(|(_, kind)| kind.name != self.kind(id).name)
        };
        let may_have_it = |&&(id, _): &&(KindId, f32)| {
            self.kind(id).fields.contains_key(&name) || (is_everyday(name) && !receiver.is_quoted)
        };
        let found = ranking.iter().filter(may_have_it).find(is_rival).copied();
        let (rival, best) = found.map_or((Name::default(), 0.0), |(id, points)| (self.kind(id).name, points));
        let is_named_for_rival = found.is_some_and(|(id, _)| {
            self.signs_for(&profile, id.0, self.kind(id), Some(id.1)).is_named_alike()
        });
        let outcome = match (self.confidence(kind, signs.total(), found), receiver.origin) {
            (Some(confidence), _) => Outcome::Used(confidence),
            // Code that suits several kinds may be given any of them.
            (_, origin)
                if signs.suit_the_kind()
                    && reach == Some(Reach::Escapes)
                    && !is_everyday(name)
                    && (signs.is_named_alike() || !is_named_for_rival) =>
            {
                Outcome::Doubted(if let Origin::Lost(why) = origin { why } else { Why::Unset })
            }
            // What is not known to be sent does not explain away a value that is named like the subject.
            _ if best >= LIKELY
                && best - signs.total() >= LEAD
                && (found.is_some_and(|(id, _)| self.kind(id).is_served)
                    || !signs.is_named_alike()
                    || signs.total() < FAINT) =>
            {
                Outcome::OtherKind(rival)
            }
            (_, Origin::Lost(why)) if signs.total() >= FAINT => Outcome::Doubted(why),
            _ if signs.total() >= FAINT => Outcome::Doubted(Why::Unset),
            _ if reach <= Some(Reach::Confined) => Outcome::OutOfReach,
            (_, Origin::Local) => Outcome::Local,
            _ => Outcome::Unlike,
        };
        tracing::trace!(file = %self.file_of(receiver).path, labels = ?receiver.labels, names = ?profile.names, ?signs, points = signs.total(), %rival, best, ?outcome);
        (outcome, signs)
    }
}
