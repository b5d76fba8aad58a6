//! Decides which changes break which dependencies.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use crate::{
    compare::{Change, ChangeKind, accepts, change_on_path, changes, current_key, new_demands},
    dependency::{Dependency, Sighting},
    links::Links,
    past::Past,
    remembered::Remembered,
    revisions::Served,
    summary::Name,
    surface::{Form, Surface},
    url::Url,
    usage::HttpCall,
    world::World,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Breaks,
    /// The last use went away with the change, but what is deployed may still have it.
    DeployConsumerFirst,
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
}

pub(crate) struct Comparison<'c> {
    pub(crate) world: &'c World,
    pub(crate) past: &'c Past,
    pub(crate) links: &'c Links,
    pub(crate) remembered: &'c Remembered,
    /// What the consumers used at the base.
    pub(crate) base_dependencies: &'c [Dependency],
}

type Impacts = IndexMap<(&'static str, Name, Name), Impact>;

impl Comparison<'_> {
    pub(crate) fn impacts(&self) -> Vec<Impact> {
        let mut all = Vec::new();
        for (provider, app) in self.world.apps.iter().enumerate() {
            let analysis = &self.world.analyses[provider];
            let mut versions = self.past.versions(&app.folder);
            versions.retain(|(served, _)| served.digest != analysis.digest);
            if !versions.is_empty() && !analysis.is_cut_short {
                all.extend(
                    self.impacts_on(provider, &versions)
                        .into_values()
                        .filter(|impact| self.is_trustworthy(impact, &versions)),
                );
            }
        }
        all
    }

    fn impacts_on(&self, provider: usize, versions: &[(&Served, bool)]) -> Impacts {
        let (folder, now) = (&self.world.apps[provider].folder, &*self.world.analyses[provider].surface);
        let mut impacts = Impacts::new();
        let mut add = |verdict,
                       change: Change,
                       before: &Served,
                       labels: BTreeSet<String>,
                       dependency: Option<Dependency>| {
            let key = (change.kind.rule(), change.name, change.owner);
            let before = before.digest.clone();
            let impact = impacts.entry(key).or_insert(Impact {
                provider,
                change,
                verdict,
                before,
                endpoints: BTreeSet::new(),
                dependencies: Vec::new(),
            });
            if impact.verdict == verdict {
                impact.endpoints.extend(labels);
                impact.dependencies.extend(dependency);
            }
        };
        let label = |before: &Served, key| BTreeSet::from([before.surface.label_of(key)]);

        let unseen = self.remembered.unseen();
        for dependency in
            self.links.dependencies.iter().chain(unseen).filter(|dependency| dependency.provider == *folder)
        {
            if let Some((change, before, broken)) = self.break_of(dependency, versions, now) {
                add(Verdict::Breaks, change, before, label(before, dependency.endpoint), Some(broken));
            }
        }
        let Some(base) = self.past.apps.get(folder).and_then(|past| past.recent.last()) else {
            return impacts;
        };
        for (change, dependency) in self.unmet_demands(provider, versions, now) {
            add(Verdict::Breaks, change, base, label(base, dependency.endpoint), Some(dependency));
        }
        let is_deployed_apart =
            |used: &&Dependency| used.provider == *folder && used.consumer_folder.as_ref() != Some(folder);
        for dependency in self.base_dependencies.iter().filter(is_deployed_apart) {
            if let Some((change, before, broken)) = self.break_of(dependency, &[(base, true)], now) {
                add(
                    Verdict::DeployConsumerFirst,
                    change,
                    before,
                    label(before, dependency.endpoint),
                    Some(broken),
                );
            }
        }
        for (change, labels) in
            changes(&base.surface, now).into_iter().filter(|(change, _)| change.kind.can_break())
        {
            add(Verdict::NoKnownImpact, change, base, labels, None);
        }
        impacts
    }

    /// The change that breaks a dependency, the revision before it, and the uses that it affects.
    fn break_of<'v>(
        &self,
        dependency: &Dependency,
        versions: &[(&'v Served, bool)],
        now: &Surface,
    ) -> Option<(Change, &'v Served, Dependency)> {
        versions.iter().find_map(|&(before, is_recent)| {
            let change = change_on_path(&before.surface, now, dependency.endpoint, &dependency.path)?;
            let mut broken = dependency.clone();
            match &change.kind {
                // The call is the evidence for an endpoint, not each read of its answer.
                ChangeKind::EndpointRemoved | ChangeKind::EndpointMoved { .. }
                    if !dependency.path.is_empty() && dependency.consumer_folder.is_some() =>
                {
                    return None;
                }
                ChangeKind::Retyped { from, .. } if dependency.path.last() == Some(&change.name) => {
                    let was_written_for_it = self
                        .remembered
                        .all
                        .get(&dependency.key())
                        .is_some_and(|held| held.written_for == *from);
                    let forms =
                        now.response(current_key(now, dependency.endpoint)?)?.follow(&dependency.path)?.forms;
                    let copes = |sighting: &Sighting| {
                        sighting.expects.is_some_and(|scalar| {
                            forms.iter().all(|&form| accepts(Form { lists: 0, scalar: Some(scalar) }, form))
                        })
                    };
                    broken.sightings.retain(|sighting| (is_recent || was_written_for_it) && !copes(sighting));
                }
                ChangeKind::Retyped { .. } if !is_recent => return None,
                _ => {}
            }
            (!broken.sightings.is_empty()).then_some((change, before, broken))
        })
    }

    /// Newly required inputs, each with a call that is seen not to send it.
    fn unmet_demands(
        &self,
        provider: usize,
        versions: &[(&Served, bool)],
        now: &Surface,
    ) -> Vec<(Change, Dependency)> {
        let mut unmet = Vec::new();
        for linked in &self.links.calls {
            let (call, consumer) = (
                &self.world.analyses[linked.consumer].usage.calls[linked.call],
                &self.world.apps[linked.consumer],
            );
            for target in linked.targets().iter().filter(|target| target.app == provider) {
                let demands = versions
                    .iter()
                    .flat_map(|(before, _)| new_demands(&before.surface, now, target.endpoint));
                for change in demands.filter(|change| omits(call, change)) {
                    let is_this_call = |held: &&Dependency| {
                        held.path.is_empty()
                            && held.endpoint == target.endpoint
                            && held.consumer_folder.as_ref() == Some(&consumer.folder)
                            && held.provider == self.world.apps[provider].folder
                    };
                    let Some(mut dependency) = self.links.dependencies.iter().find(is_this_call).cloned()
                    else {
                        continue;
                    };
                    let location = self.world.used_at(linked.consumer, call.place);
                    dependency.sightings.retain(|sighting| sighting.location.as_ref() == Some(&location));
                    unmet.push((change, dependency));
                }
            }
        }
        unmet
    }

    /// A file that cannot be read, and has no earlier version that could, says nothing about what it declared.
    fn is_trustworthy(&self, impact: &Impact, versions: &[(&Served, bool)]) -> bool {
        let before = versions.iter().find(|(served, _)| served.digest == impact.before);
        let old = before
            .zip(impact.change.old_place)
            .and_then(|((served, _), place)| served.locations.get(place as usize));
        let new = impact
            .change
            .new_place
            .map(|place| &self.world.analyses[impact.provider].surface_places.get(place).path);
        old.map(|at| &at.path)
            .into_iter()
            .chain(new)
            .all(|path| self.world.snapshot.files.get(path).is_none_or(|file| file.is_sound()))
    }
}

fn omits(call: &HttpCall, demand: &Change) -> bool {
    let lacks = |names: &Option<Vec<Name>>| names.as_ref().is_some_and(|names| !names.contains(&demand.name));
    match demand.kind {
        ChangeKind::NowRequired { is_parameter: true } => {
            // A form body carries parameters too, and jQuery puts its `data` in the query.
            let is_in_body = call.sends.as_ref().is_none_or(|names| names.contains(&demand.name));
            lacks(&call.query) && !is_in_body && call.urls.iter().all(|url| lacks(&Url::parse(url).query))
        }
        _ => lacks(&call.sends) && call.sends.as_ref().is_some_and(|names| !names.is_empty()),
    }
}
