//! Decides which changes break which dependencies.

use std::collections::{BTreeMap, BTreeSet};

use api_documents::manifest::Always;
use api_model::{
    Name,
    compare::{Change, ChangeKind, Unchanged, accepts, changes, changes_on_path, current_key, new_demands},
    surface::{Form, Surface},
    usage::Confidence,
};
use indexmap::IndexMap;
use precedent_base::{Date, Location, RelPath};
use precedent_project::BlobId;

use crate::{
    dependency::{Dependency, Sighting},
    doubts::Inquiries,
    links::{Links, Versions},
    past::Past,
    remembered::Remembered,
    revisions::Served,
    waivers::Waivable,
    world::World,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Breaks,
    /// The last use went away with the change, but what is deployed may still have it.
    DeployConsumerFirst,
    /// The same, but the consumer has taken up the new form, so neither side can go first.
    DeployTogether,
    /// Something that was not understood may use it.
    Unknown,
    NoKnownImpact,
}

/// One change to one application, with everything that it touches.
#[derive(Clone, Debug)]
pub(crate) struct Impact {
    pub(crate) provider: usize,
    pub(crate) change: Change,
    pub(crate) verdict: Verdict,
    /// The revision that the change's old place refers to.
    pub(crate) before: String,
    pub(crate) endpoints: BTreeSet<String>,
    pub(crate) dependencies: Vec<Dependency>,
    /// Why it could not be told, as the end of a sentence.
    pub(crate) doubt: String,
    /// Where something stood that is in no surface, with the content of its file then.
    pub(crate) origin: Option<(Location, Option<BlobId>)>,
    /// Where such a thing stands now.
    pub(crate) edited: Option<Location>,
}

pub(crate) struct Comparison<'c> {
    pub(crate) world: &'c World,
    pub(crate) base: &'c World,
    pub(crate) past: &'c Past,
    pub(crate) links: &'c Links,
    pub(crate) remembered: &'c Remembered,
    /// What the consumers used at the base, by provider.
    pub(crate) base_dependencies: &'c BTreeMap<RelPath, Vec<Dependency>>,
    pub(crate) today: Date,
}

type Impacts = IndexMap<(&'static str, Name, Name, bool), Impact>;

impl Impact {
    pub(crate) fn new(provider: usize, change: Change, verdict: Verdict, before: &str) -> Self {
        let (endpoints, dependencies, doubt, origin, edited) = Default::default();
        Self {
            provider,
            change,
            verdict,
            before: before.to_owned(),
            endpoints,
            dependencies,
            doubt,
            origin,
            edited,
        }
    }

    pub(crate) fn waivable(&self) -> Waivable {
        let bare_field = if self.change.name.is_empty() { self.change.owner } else { self.change.name };
        Waivable {
            rule: self.change.kind.rule(),
            field: self.change.subject(),
            bare_field: bare_field.to_string(),
        }
    }
}

impl Comparison<'_> {
    pub(crate) fn impacts(&self, provider: usize) -> Vec<Impact> {
        let (analysis, mut versions) =
            (&self.world.analyses[provider], self.past.versions(&self.world.apps[provider].folder));
        versions.retain(|(served, _)| served.digest != analysis.digest);
        if analysis.has_failed {
            return Vec::new();
        }
        let mut all = if versions.is_empty() {
            Vec::new()
        } else {
            Vec::from_iter(self.impacts_on(provider, &versions).into_values())
        };
        if self.world.apps[provider].is_own() {
            self.inquiries().add_doubts(provider, &mut all);
        }
        all.retain(|impact| self.is_trustworthy(impact, &versions));
        all
    }

    pub(crate) fn inquiries(&self) -> Inquiries<'_> {
        Inquiries {
            world: self.world,
            base: self.base,
            links: self.links,
            versions: Versions::new(self.world, self.past),
            today: self.today,
        }
    }

    fn impacts_on(&self, provider: usize, versions: &[(&Served, bool)]) -> Impacts {
        let (folder, now) = (&self.world.apps[provider].folder, &*self.world.analyses[provider].surface);
        let mut impacts = Impacts::new();
        let mut add = |verdict,
                       change: Change,
                       before: &Served,
                       labels: BTreeSet<String>,
                       dependency: Option<Dependency>| {
            let key = (change.kind.rule(), change.name, change.owner, change.lost.is_empty());
            let impact =
                impacts.entry(key).or_insert_with(|| Impact::new(provider, change, verdict, &before.digest));
            if impact.verdict == verdict {
                impact.endpoints.extend(labels);
                impact.dependencies.extend(dependency);
            }
        };
        let label = |before: &Served, key| BTreeSet::from([before.surface.label_of(key)]);

        let unchanged = Vec::from_iter(versions.iter().map(|(it, _)| Unchanged::between(&it.surface, now)));
        let may_break = |used: &&Dependency| unchanged.iter().any(|since| !since.has(used.endpoint));
        let unseen = self.remembered.unseen().filter(|dependency| dependency.provider == *folder);
        for dependency in self.links.dependencies_on(provider, folder).chain(unseen).filter(may_break) {
            for (change, before, broken) in self.breaks_of(dependency, versions, now) {
                add(Verdict::Breaks, change, before, label(before, dependency.endpoint), Some(broken));
            }
        }
        for (change, before, broken) in self.rerouted(provider, versions, now) {
            add(Verdict::Breaks, change, before, label(before, broken.endpoint), Some(broken));
        }
        let Some(base) = self.past.apps.get(folder).and_then(|past| past.recent.last()) else {
            return impacts;
        };
        for (change, dependency) in self.unmet_demands(provider, versions, now) {
            add(Verdict::Breaks, change, base, label(base, dependency.endpoint), Some(dependency));
        }
        let at_base = || self.base_dependencies.get(folder).into_iter().flatten().filter(may_break);
        for called in at_base() {
            let is_gone = current_key(now, called.endpoint).is_none();
            if let Some(left) = is_gone.then(|| self.left_behind(provider, called)).flatten() {
                for (change, before, broken) in self.breaks_of(&left, &[(base, true)], now) {
                    add(Verdict::Breaks, change, before, label(before, called.endpoint), Some(broken));
                }
            }
        }
        // The changes of a linked checkout that no application here meets are its own business.
        if !self.world.apps[provider].is_own() {
            return impacts;
        }
        let is_deployed_apart = |used: &&Dependency| used.consumer_folder.as_ref() != Some(folder);
        for dependency in at_base().filter(is_deployed_apart) {
            for (change, before, broken) in self.breaks_of(dependency, &[(base, true)], now) {
                let has_followed = |to: Name| {
                    let mut uses = self.links.dependencies_on(provider, folder);
                    uses.any(|it| it.consumer == dependency.consumer && it.path.last() == Some(&to))
                };
                let verdict = match change.kind {
                    ChangeKind::Renamed { to } if has_followed(to) => Verdict::DeployTogether,
                    ChangeKind::EndpointMoved { .. } => Verdict::DeployTogether,
                    _ => Verdict::DeployConsumerFirst,
                };
                add(verdict, change, before, label(before, dependency.endpoint), Some(broken));
            }
        }
        for (change, labels) in changes(&base.surface, now, self.today)
            .into_iter()
            .filter(|(change, _)| change.is_breaking || !change.lost.is_empty())
        {
            add(Verdict::NoKnownImpact, change, base, labels.iter().map(Name::to_string).collect(), None);
        }
        impacts
    }

    /// The changes that break a dependency, the revision before them, and the uses that each affects.
    fn breaks_of<'v>(
        &self,
        dependency: &Dependency,
        versions: &[(&'v Served, bool)],
        now: &Surface,
    ) -> Vec<(Change, &'v Served, Dependency)> {
        let since = |&(before, is_recent): &(&'v Served, bool)| {
            let used = (dependency.endpoint, dependency.part, dependency.path.as_slice());
            let changes = changes_on_path(&before.surface, now, used, self.today).into_iter();
            Vec::from_iter(changes.filter_map(|change| {
                let broken = self.uses_hurt(dependency, &change, is_recent, now)?;
                Some((change, before, broken))
            }))
        };
        versions.iter().map(since).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// A field that is still there may have been met in its new form, so only a recent change to it counts.
    pub(crate) fn uses_hurt(
        &self,
        dependency: &Dependency,
        change: &Change,
        is_recent: bool,
        now: &Surface,
    ) -> Option<Dependency> {
        let mut broken = dependency.clone();
        // What lies on the way to a field is only assumed, where the read was not followed there.
        if !change.name.is_empty() && dependency.path.last().is_some_and(|last| *last != change.name) {
            broken
                .sightings
                .retain(|sighting| sighting.confidence < Confidence::Inferred || sighting.location.is_none());
        }
        match &change.kind {
            ChangeKind::EndpointRemoved | ChangeKind::EndpointMoved { .. }
                if !dependency.shows_the_call() =>
            {
                return None;
            }
            ChangeKind::Retyped { from, .. } if dependency.path.last() == Some(&change.name) => {
                let was_written_for_it =
                    self.remembered.all.get(&dependency.key()).is_some_and(|held| held.written_for == *from);
                let forms = now
                    .top(current_key(now, dependency.endpoint)?, dependency.part)?
                    .follow(&dependency.path)?
                    .forms;
                let copes = |sighting: &Sighting| {
                    sighting.expects.is_some_and(|scalar| {
                        forms.iter().all(|&form| accepts(Form { lists: 0, scalar: Some(scalar) }, form))
                    })
                };
                broken.sightings.retain(|sighting| (is_recent || was_written_for_it) && !copes(sighting));
            }
            ChangeKind::Retyped { .. } | ChangeKind::Altered { .. } if !is_recent => return None,
            _ => {}
        }
        (!broken.sightings.is_empty()).then_some(broken)
    }

    /// Newly required inputs, each with a call that is seen not to send it.
    fn unmet_demands(
        &self,
        provider: usize,
        versions: &[(&Served, bool)],
        now: &Surface,
    ) -> Vec<(Change, Dependency)> {
        let (folder, mut unmet) = (&self.world.apps[provider].folder, Vec::new());
        let demands = |endpoint| {
            versions.iter().flat_map(move |&(before, is_recent)| {
                // Another release may have known fewer inputs, so its surface does not show that one was absent.
                let is_whole = is_recent || !before.is_of_another_release();
                let is_shown =
                    move |change: &Change| is_whole || before.surface.top(endpoint, change.part).is_some();
                new_demands(&before.surface, now, endpoint, self.today).into_iter().filter(is_shown)
            })
        };
        for linked in self.links.callers_of(provider).flat_map(|caller| &caller.calls) {
            let call = &self.world.analyses[linked.consumer].usage.calls[linked.call];
            for target in linked.targets().iter().filter(|target| target.app == provider) {
                let is_omitted = |change: &Change| {
                    let aliases = now
                        .fields_at(target.endpoint, change.part, &[change.name])
                        .into_iter()
                        .flat_map(|field| &field.aliases);
                    aliases.chain([&change.name]).all(|name| Always::of(call).omits(change.part, name))
                };
                for change in demands(target.endpoint).filter(is_omitted) {
                    let is_this_call = |held: &&Dependency| {
                        held.path.is_empty() && held.endpoint == target.endpoint && held.provider == *folder
                    };
                    let Some(mut dependency) =
                        self.links.consumers[linked.consumer].dependencies.iter().find(is_this_call).cloned()
                    else {
                        continue;
                    };
                    let location = self.world.used_at(linked.consumer, call.place);
                    dependency.sightings.retain(|sighting| sighting.location.as_ref() == Some(&location));
                    unmet.push((change, dependency));
                }
            }
        }
        for (call, always) in self
            .links
            .callers_of(provider)
            .flat_map(|caller| &caller.stated_inputs)
            .filter(|(call, _)| call.provider == *folder)
        {
            let omitted = demands(call.endpoint).filter(|change| always.omits(change.part, &change.name));
            unmet.extend(omitted.map(|change| (change, call.clone())));
        }
        unmet
    }

    /// A file that cannot be read, and has no earlier version that could, says nothing about what it declared.
    fn is_trustworthy(&self, impact: &Impact, versions: &[(&Served, bool)]) -> bool {
        let before = versions.iter().find(|(served, _)| served.digest == impact.before);
        let old = before
            .zip(impact.change.old_place)
            .and_then(|((served, _), place)| served.locations.get(place as usize));
        // What an earlier release made of a file that has not changed since is no change.
        let is_misread = |(served, is_recent): &(&Served, bool), at: &Location| {
            let blob = self.world.snapshot.files.get(&at.path).and_then(|file| file.blob.as_ref());
            !is_recent
                && served.is_of_another_release()
                && blob.is_some()
                && served.blobs.get(&at.path) == blob
        };
        if before.zip(old).is_some_and(|(before, at)| is_misread(before, at)) {
            return false;
        }
        let new = impact
            .change
            .new_place
            .map(|place| &self.world.analyses[impact.provider].surface_places.get(place).path);
        old.map(|at| &at.path)
            .into_iter()
            .chain(new)
            .chain(impact.origin.as_ref().map(|(at, _)| &at.path))
            .chain(impact.edited.as_ref().map(|at| &at.path))
            .all(|path| self.world.snapshot.files.get(path).is_none_or(|file| file.is_sound()))
    }
}
