//! The floor under every verdict. A change that no known use meets is cleared only if each occurrence of its name is explained.

mod declarations;
mod endpoints;
mod fields;

use std::collections::{BTreeMap, BTreeSet};

use api_model::{
    Name, NameSet,
    compare::{Change, ChangeKind},
    surface::{Part, PlaceId, Shape},
    url::endpoint_key,
    usage::{Confidence, How},
};
use precedent_base::Date;

use crate::{
    dependency::{Dependency, Sighting},
    impact::{Impact, Verdict},
    links::{Links, Versions},
    world::World,
};

pub(crate) use self::fields::Subject;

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

impl Doubt {
    fn apply(self, impact: &mut Impact) {
        impact.verdict = if self.is_use { Verdict::Breaks } else { Verdict::Unknown };
        (impact.doubt, impact.dependencies) = (self.reason, self.dependencies);
    }
}

impl Inquiries<'_> {
    /// Doubts what would be cleared in `impacts`, and adds the changes that no surface shows.
    pub(crate) fn add_doubts(&self, provider: usize, impacts: &mut Vec<Impact>) {
        let _span = tracing::info_span!("doubts", api = self.world.apps[provider].name).entered();
        for impact in impacts.iter_mut().filter(|impact| impact.verdict == Verdict::NoKnownImpact) {
            if let Some(doubt) = self.doubt_of(provider, &impact.change, &impact.endpoints) {
                doubt.apply(impact);
            }
        }
        impacts.iter_mut().for_each(|impact| self.weaken_if_sent_elsewhere(impact));
        let unseen = self.unseen_changes(provider, impacts);
        impacts.extend(unseen);
    }

    /// Signs tell which type is read far better than which endpoint it came from.
    fn weaken_if_sent_elsewhere(&self, impact: &mut Impact) {
        let (Change { name, owner, kind: ChangeKind::Removed, part: Part::Response, .. }, Verdict::Breaks) =
            (&impact.change, impact.verdict)
        else {
            return;
        };
        let has_it = |shape: &Shape| matches!(shape, Shape::Object(object) if object.fields.iter().any(|field| (field.name, field.owner) == (*name, *owner)));
        let now = self.versions[impact.provider][0];
        if !now.shapes.iter().any(has_it) {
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

    fn doubt_of(&self, provider: usize, change: &Change, labels: &BTreeSet<String>) -> Option<Doubt> {
        let keys = NameSet::from_iter(
            labels
                .iter()
                .filter_map(|label| label.split_once(' '))
                .map(|(method, path)| endpoint_key(method, path)),
        );
        match (&change.kind, change.part) {
            (ChangeKind::EndpointRemoved | ChangeKind::EndpointMoved { .. }, _) => {
                keys.iter().find_map(|&key| self.doubt_of_endpoint(provider, key))
            }
            (ChangeKind::NowRequired, _) => self.doubt_of_demand(provider, change, &keys),
            (_, Part::Response) if !change.name.is_empty() => {
                let subject = self.served_subject(provider, change.name, change.owner, Some(&keys));
                self.doubt_of_field(&subject).map(|doubt| Doubt { is_use: false, ..doubt })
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
