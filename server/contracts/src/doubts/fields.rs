//! Whether anything that was not understood may read a field.

use std::collections::BTreeSet;

use api_model::{
    Name, NameSet,
    usage::{Confidence, How},
};
use precedent_base::words;

use super::{Doubt, Inquiries};
use crate::inference::{Caller, Candidate, Inquiry, Kind, Outcome};

/// A field, with the kinds of object that have it. Each has its index in the catalogue, if it is there.
pub(crate) struct Subject {
    pub(crate) provider: usize,
    pub(crate) name: Name,
    pub(crate) kinds: Vec<(Option<usize>, Kind)>,
}

impl Inquiries<'_> {
    /// With `endpoints`, only as those send it.
    pub(crate) fn served_subject(
        &self,
        provider: usize,
        name: Name,
        owner: Name,
        endpoints: Option<&NameSet>,
    ) -> Subject {
        let all = self.links.catalogue(provider, &self.versions).kinds.iter().enumerate();
        let having = all.filter(|(_, kind)| {
            kind.is_served && kind.fields.get(&name).is_some_and(|field| field.owner == owner)
        });
        let mut kinds = Vec::from_iter(having.map(|(index, kind)| (Some(index), kind.clone())));
        for (_, kind) in &mut kinds {
            kind.occurrences.retain(|(endpoint, _)| endpoints.is_none_or(|only| only.contains(endpoint)));
        }
        kinds.retain(|(_, kind)| !kind.occurrences.is_empty());
        Subject { provider, name, kinds }
    }

    pub(crate) fn inquire(&self, subject: &Subject) -> Inquiry {
        let mut inquiry = Inquiry::default();
        for consumer in self.possible_callers(subject.provider) {
            let links = &self.links.consumers[consumer];
            let providers = BTreeSet::from_iter(links.providers.iter().copied().chain([subject.provider]));
            let catalogues = providers
                .into_iter()
                .map(|provider| (provider, self.links.catalogue(provider, &self.versions)))
                .collect();
            Caller::new(self.world, consumer, links, catalogues).inquire(
                subject.provider,
                subject.name,
                &subject.kinds,
                &mut inquiry,
            );
        }
        inquiry.candidates.sort_by_key(|candidate| (candidate.outcome, candidate.consumer, candidate.place));
        inquiry
    }

    /// Whether no read of the name was cleared by likeness alone, which is too little to advise a removal.
    pub(crate) fn is_plainly_unread(&self, subject: &Subject) -> bool {
        let is_plain =
            |it: &Candidate| matches!(it.outcome, Outcome::OtherReply | Outcome::OutOfReach | Outcome::Local);
        self.inquire(subject).candidates.iter().all(is_plain)
    }

    pub(crate) fn doubt_of_field(&self, subject: &Subject) -> Option<Doubt> {
        let Inquiry { mut candidates, calls } = self.inquire(subject);
        candidates.retain(|candidate| matches!(candidate.outcome, Outcome::Used(_) | Outcome::Doubted(_)));
        let first = candidates.first()?;
        let confidence_of = |candidate: &Candidate| {
            if let Outcome::Used(confidence) = candidate.outcome { confidence } else { Confidence::Possible }
        };
        let is_use = confidence_of(first) < Confidence::Possible;
        let mut spots = Vec::from_iter(candidates.iter().map(|it| {
            (it.consumer, it.place, How::Reads, if is_use { confidence_of(it) } else { Confidence::Possible })
        }));
        let files =
            BTreeSet::from_iter(candidates.iter().map(|it| self.world.used_at(it.consumer, it.place).path));
        let (name, files) = (subject.name, words::count(files.len(), "file"));
        let escapes = calls
            .iter()
            .filter(|(consumer, ..)| *consumer == first.consumer)
            .filter_map(|(_, endpoint, _, escape)| Some((*endpoint, escape.as_ref()?)));
        let reason =
            match escapes.min_by_key(|(endpoint, escape)| (escape.reason, !endpoint.starts_with("GET"))) {
                _ if subject.kinds.iter().all(|(_, kind)| !kind.is_served) => {
                    format!("it may be part of a response that is not known, and {name} is read in {files}")
                }
                _ if !self.world.has_grammar_at(first.consumer, first.place) => {
                    format!("its language has no grammar here, and {name} occurs in {files}")
                }
                Some((endpoint, escape)) => {
                    spots.push((first.consumer, escape.place, How::Loses, Confidence::Possible));
                    let label = self.versions[subject.provider][0].label_of(endpoint);
                    format!(
                        "the reply of {label} {} at {}, and {name} is read in {files}",
                        escape.reason,
                        self.shown(first.consumer, escape.place)
                    )
                }
                None => format!("some of its calls could not be followed, and {name} is read in {files}"),
            };
        Some(Doubt { is_use, reason, dependencies: self.dependencies(subject.provider, &[name], spots) })
    }
}
