//! The floor under every verdict. A change that no known use meets is cleared only if each occurrence of its name is explained.

mod calls;
mod declarations;
mod demands;
mod endpoints;
mod fields;
mod handling;
mod headers;
mod inputs;
mod rewritten;
mod statuses;
mod values;
mod words;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use api_model::{
    Mark, Name, NameSet,
    compare::{Aspect, Change, ChangeKind},
    places::{Place, Spot},
    surface::{Part, PlaceId},
    url::endpoint_key,
    usage::{Confidence, How},
};
use precedent_base::{Date, Location, RelPath};
use precedent_project::BlobId;

use crate::{
    analysis::Analysis,
    dependency::{Dependency, Sighting},
    impact::{Impact, Verdict},
    links::{Links, Versions},
    outline::Wording,
    world::World,
};

pub(crate) use self::{demands::Demand, fields::Subject, inputs::Input, values::LostValue};

/// Asks the consumers' indexes about one thing at a time.
pub(crate) struct Inquiries<'i> {
    pub(crate) world: &'i World,
    pub(crate) base: &'i World,
    pub(crate) links: &'i Links,
    pub(crate) versions: Versions<'i>,
    pub(crate) today: Date,
}

/// Why a change cannot be cleared.
pub(crate) struct Doubt {
    /// Whether the signs are strong enough to call it a use.
    pub(crate) is_use: bool,
    /// The end of a sentence.
    pub(crate) reason: String,
    pub(crate) dependencies: Vec<Dependency>,
}

/// A place in a consumer.
type Trace = (usize, PlaceId, How, Confidence);

/// An application as the base has it, and as it is now.
struct Edit<'e> {
    provider: usize,
    before: &'e Analysis,
    now: &'e Analysis,
    /// The words that a function or a class had and no longer has, and the other way round.
    lost: Vec<(&'e Wording, Name, Mark)>,
    gained: Vec<(&'e Wording, Name, Mark)>,
}

fn keys_of(labels: &BTreeSet<String>) -> NameSet {
    labels
        .iter()
        .filter_map(|label| label.split_once(' '))
        .map(|(method, path)| endpoint_key(method, path))
        .collect()
}

fn unseen_change(kind: ChangeKind, name: Name, owner: Name, part: Part) -> Change {
    let (old_place, new_place, is_other_class, lost) = Default::default();
    Change { kind, name, owner, part, is_breaking: true, old_place, new_place, is_other_class, lost }
}

impl Doubt {
    fn surer(one: Option<Self>, other: Option<Self>) -> Option<Self> {
        [one, other].into_iter().flatten().min_by_key(|doubt| !doubt.is_use)
    }

    fn made_sure(mut self) -> Self {
        let sightings = self.dependencies.iter_mut().flat_map(|used| &mut used.sightings);
        sightings.for_each(|sighting| sighting.confidence = sighting.confidence.min(Confidence::Inferred));
        Self { is_use: true, ..self }
    }

    fn made_unsure(mut self) -> Self {
        let sightings = self.dependencies.iter_mut().flat_map(|used| &mut used.sightings);
        sightings.for_each(|sighting| sighting.confidence = Confidence::Possible);
        Self { is_use: false, ..self }
    }

    fn into_impact(self, provider: usize, change: Change) -> Impact {
        let mut impact = Impact::new(provider, change, Verdict::Unknown, "");
        self.apply(&mut impact);
        impact
    }

    fn apply(self, impact: &mut Impact) {
        impact.verdict = if self.is_use { Verdict::Breaks } else { Verdict::Unknown };
        (impact.doubt, impact.dependencies) = (self.reason, self.dependencies);
    }
}

impl Inquiries<'_> {
    /// Doubts what would be cleared in `impacts`, and adds the changes that no surface shows.
    pub(crate) fn add_doubts(&self, provider: usize, impacts: &mut Vec<Impact>) {
        let _span = tracing::info_span!("doubts", api = self.world.apps[provider].name).entered();
        let Some(edit) = self.edit_of(provider) else {
            return impacts.iter_mut().for_each(|impact| self.judge(provider, None, impact));
        };
        impacts.retain(|impact| !edit.has_moved(&impact.change));
        impacts.iter_mut().for_each(|impact| self.judge(provider, Some(&edit), impact));
        // Nobody is promised a failure, so one that is gone is no news unless somebody waits for it.
        impacts.retain(|impact| {
            impact.verdict != Verdict::NoKnownImpact || !statuses::are_failures(&impact.change)
        });
        impacts.extend(self.unseen_changes(&edit, impacts));
        impacts.extend(self.rewritten_members(&edit, impacts));
        impacts.extend(self.changed_words(&edit, impacts));
    }

    /// `None` if the application is as the base has it, or new.
    fn edit_of(&self, provider: usize) -> Option<Edit<'_>> {
        let earlier = self.base.counterpart(&self.world.apps[provider], self.world)?;
        let (before, now) = (&self.base.analyses[earlier], &self.world.analyses[provider]);
        (!Arc::ptr_eq(before, now)).then(|| Edit {
            provider,
            before,
            now,
            lost: before.outline.words_beyond(&now.outline),
            gained: now.outline.words_beyond(&before.outline),
        })
    }

    fn judge(&self, provider: usize, edit: Option<&Edit<'_>>, impact: &mut Impact) {
        match (&impact.change.kind, impact.verdict) {
            (_, Verdict::DeployConsumerFirst | Verdict::DeployTogether) => {}
            (ChangeKind::Altered { aspect: Aspect::Nullability, .. }, _)
                if impact.change.part == Part::Response =>
            {
                self.judge_null(impact)
            }
            (ChangeKind::Altered { aspect: Aspect::Values, .. }, _) if !impact.change.lost.is_empty() => {
                self.judge_values(edit, impact)
            }
            (_, Verdict::NoKnownImpact) => {
                self.doubt_of(provider, edit, impact).into_iter().for_each(|doubt| doubt.apply(impact))
            }
            _ => {}
        }
        self.weaken_if_sent_elsewhere(impact);
    }

    /// A doubt whose surest trace decides whether it is a use.
    fn doubt_from(
        &self,
        provider: usize,
        path: &[Name],
        spots: Vec<Trace>,
        reason: impl FnOnce(String) -> String,
    ) -> Option<Doubt> {
        let &(consumer, place, _, confidence) = spots.iter().min_by_key(|(.., confidence)| *confidence)?;
        let reason = reason(self.shown(consumer, place));
        Some(Doubt {
            is_use: confidence < Confidence::Possible,
            reason,
            dependencies: self.dependencies(provider, path, spots),
        })
    }

    /// An impact that no surface shows, at a place in the base.
    fn unseen_impact(
        &self,
        provider: usize,
        change: Change,
        (file, mark): (&RelPath, Mark),
        doubt: Doubt,
    ) -> Impact {
        Impact { origin: Some(self.origin_at(file, mark)), ..doubt.into_impact(provider, change) }
    }

    /// The same, at a place in today's code.
    fn edited_impact(
        &self,
        provider: usize,
        change: Change,
        (file, mark): (&RelPath, Mark),
        doubt: Doubt,
    ) -> Impact {
        let edited = self.world.snapshot.locate(&Place { path: file.clone(), spot: Spot::Mark(mark) });
        Impact { edited: Some(edited), ..doubt.into_impact(provider, change) }
    }

    fn origin_at(&self, file: &RelPath, mark: Mark) -> (Location, Option<BlobId>) {
        let location = self.base.snapshot.locate(&Place { path: file.clone(), spot: Spot::Mark(mark) });
        (location, self.base.snapshot.files.get(file).and_then(|file| file.blob.clone()))
    }

    /// Signs tell which type is read far better than which endpoint it came from.
    fn weaken_if_sent_elsewhere(&self, impact: &mut Impact) {
        let (Change { name, owner, kind: ChangeKind::Removed, part: Part::Response, .. }, Verdict::Breaks) =
            (&impact.change, impact.verdict)
        else {
            return;
        };
        let now = self.versions[impact.provider][0];
        if !now.fields().any(|field| (field.name, field.owner) == (*name, *owner)) {
            return;
        }
        let subject = self.served_subject(impact.provider, *name, *owner, None);
        let mut occurrences = subject.kinds.iter().flat_map(|(_, kind)| &kind.occurrences);
        if occurrences.any(|(endpoint, path)| {
            !now.fields_at(*endpoint, Part::Response, &[path.as_slice(), &[*name]].concat()).is_empty()
        }) {
            let sightings = impact.dependencies.iter_mut().flat_map(|used| &mut used.sightings);
            sightings
                .filter(|it| it.confidence == Confidence::Inferred)
                .for_each(|it| it.confidence = Confidence::Possible);
        }
    }

    fn doubt_of(&self, provider: usize, edit: Option<&Edit<'_>>, impact: &Impact) -> Option<Doubt> {
        let (change, keys) = (&impact.change, keys_of(&impact.endpoints));
        let as_input = || self.doubt_of_input(&Input::of(provider, &edit?.before.surface, change, &keys)?);
        match (&change.kind, change.part) {
            (ChangeKind::EndpointRemoved | ChangeKind::EndpointMoved { .. }, _) => {
                keys.iter().find_map(|&key| self.doubt_of_endpoint(provider, key))
            }
            (ChangeKind::NowRequired, _) => {
                self.doubt_of_demand(&Demand::of(provider, self.versions[provider][0], change, &keys))
            }
            (ChangeKind::Altered { aspect: Aspect::Status, .. }, _) => {
                self.doubt_of_statuses(provider, &change.lost, &keys)
            }
            (ChangeKind::Removed | ChangeKind::Renamed { .. }, Part::Header | Part::ResponseHeader) => {
                self.doubt_of_header(provider, change.name, Some(change.part), &keys)
            }
            (ChangeKind::Removed | ChangeKind::Renamed { .. }, part) if part.is_input() => as_input(),
            (ChangeKind::Retyped { .. }, Part::Response) if change.name.is_empty() => {
                self.doubt_of_body(provider, &edit?.before.surface, &keys)
            }
            (_, Part::Response) if !change.name.is_empty() => {
                let subject = self.served_subject(provider, change.name, change.owner, Some(&keys));
                let is_lost = matches!(change.kind, ChangeKind::Removed | ChangeKind::Renamed { .. });
                let read = self.doubt_of_field(&subject).map(|doubt| Doubt { is_use: false, ..doubt });
                // A form often starts with every key of what it edits, so a key that is never read says little.
                read.or_else(|| is_lost.then(as_input)?.filter(|sent| sent.is_use).map(Doubt::made_unsure))
            }
            _ => None,
        }
    }

    /// One dependency for each consumer, to carry the evidence.
    fn dependencies(
        &self,
        provider: usize,
        path: &[Name],
        spots: impl IntoIterator<Item = Trace>,
    ) -> Vec<Dependency> {
        let mut all = BTreeMap::<usize, Dependency>::new();
        for (consumer, place, how, confidence) in spots {
            let (app, location) = (&self.world.apps[consumer], Some(self.world.used_at(consumer, place)));
            let new = || {
                Dependency::new(
                    &self.world.apps[provider].folder,
                    Name::default(),
                    path,
                    &app.name,
                    Some(&app.folder),
                    self.today,
                )
            };
            all.entry(consumer).or_insert_with(new).sightings.push(Sighting {
                confidence,
                how,
                location,
                expects: None,
                attested: None,
            });
        }
        all.into_values().collect()
    }

    /// The applications that call a provider, or whose calls were not followed well enough to say.
    fn possible_callers(&self, provider: usize) -> impl Iterator<Item = usize> + '_ {
        let is_unread = self.versions[provider].iter().all(|surface| surface.endpoints.is_empty());
        (0..self.world.apps.len()).filter(move |&app| {
            let (links, usage) = (&self.links.consumers[app], &self.world.analyses[app].usage);
            let is_adrift =
                links.calls.iter().any(|linked| linked.is_lost() && !usage.calls[linked.call].is_guess);
            // A client that is generated at build time leaves no call to be seen.
            let is_silent = links.providers.is_empty()
                && !usage.mentions.receivers.is_empty()
                && self.world.analyses[app].outline.languages.is_empty();
            links.providers.contains(&provider)
                || (!links.adrift.is_empty() && app != provider)
                || (is_adrift && (is_unread || links.providers.is_empty()))
                || (is_silent && self.world.apps[app].is_own())
        })
    }

    /// `slice.js:14`.
    fn shown(&self, consumer: usize, place: PlaceId) -> String {
        let at = self.world.used_at(consumer, place);
        format!("{}:{}", at.path.name(), at.line())
    }
}
