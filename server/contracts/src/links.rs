//! Joins every application's calls with the endpoints that they reach.

use std::{collections::BTreeSet, ops::Index, sync::OnceLock};

use api_documents::manifest::Always;
use api_model::{
    Name,
    surface::{Part, Surface},
    url::Url,
    usage::{Confidence, How, HttpCall, Read},
};
use indexmap::IndexMap;
use precedent_base::{Date, RelPath};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::{
    apps::Surroundings,
    dependency::{Dependency, Sighting},
    matching::{Directory, Miss, Target},
    past::Past,
    resemblance::Resemblance,
    world::{Edited, World},
};

#[derive(Default)]
pub(crate) struct Links {
    directory: Directory,
    /// One for each application, and then one for each manifest.
    pub(crate) consumers: Vec<ConsumerLinks>,
}

#[derive(Default)]
pub(crate) struct ConsumerLinks {
    pub(crate) calls: Vec<LinkedCall>,
    /// Only fields that are served, or once were.
    pub(crate) dependencies: Vec<Dependency>,
    /// Each call that a manifest states, with what it always sends.
    pub(crate) stated_inputs: Vec<(Dependency, Always)>,
    pub(crate) providers: BTreeSet<usize>,
    /// The fixed segments of its calls' paths.
    pub(crate) segments: FxHashSet<Name>,
}

/// The applications whose findings an edit may have changed.
#[derive(Default)]
pub(crate) struct Touched {
    pub(crate) providers: BTreeSet<usize>,
    pub(crate) consumers: BTreeSet<usize>,
}

pub(crate) struct LinkedCall {
    pub(crate) consumer: usize,
    /// An index into the consumer's calls.
    pub(crate) call: usize,
    pub(crate) targets: Result<Vec<Target>, Miss>,
}

impl LinkedCall {
    pub(crate) fn targets(&self) -> &[Target] {
        self.targets.as_deref().unwrap_or_default()
    }
}

/// A provider, an endpoint, and a path in one part of the exchange.
pub(crate) type FieldKey = (usize, Name, Part, Vec<Name>);

/// For each application, what it serves now and then what it served before.
pub(crate) struct Versions<'w> {
    world: &'w World,
    past: &'w Past,
    known: Vec<OnceLock<Vec<&'w Surface>>>,
}

impl<'w> Versions<'w> {
    pub(crate) fn new(world: &'w World, past: &'w Past) -> Self {
        Self { world, past, known: vec![OnceLock::new(); world.apps.len()] }
    }
}

impl<'w> Index<usize> for Versions<'w> {
    type Output = [&'w Surface];

    fn index(&self, app: usize) -> &Self::Output {
        self.known[app].get_or_init(|| {
            let (analysis, mut earlier) =
                (&self.world.analyses[app], self.past.versions(&self.world.apps[app].folder));
            earlier.retain(|(served, _)| served.digest != analysis.digest);
            [&*analysis.surface]
                .into_iter()
                .chain(earlier.into_iter().map(|(served, _)| &*served.surface))
                .collect()
        })
    }
}

impl Links {
    pub(crate) fn new(world: &World, past: &Past, surroundings: &Surroundings, today: Date) -> Self {
        let surfaces = Versions::new(world, past);
        let mut links =
            Self { directory: Directory::new(&world.apps, &surfaces, surroundings), consumers: Vec::new() };
        let all = 0..world.apps.len() + world.manifests.len() + surroundings.manifests.len();
        let link = |consumer| links.of(consumer, &surfaces, surroundings, today);
        links.consumers = crate::pool::in_pool(|| all.into_par_iter().map(link).collect());
        links
    }

    /// Links again only the edited applications, and those whose calls reach them or now could.
    pub(crate) fn update(
        &mut self,
        edited: &[Edited],
        surfaces: &Versions<'_>,
        surroundings: &Surroundings,
        today: Date,
    ) -> Touched {
        let (mut touched, mut stale) = (Touched::default(), BTreeSet::new());
        for &Edited { app, serves_otherwise } in edited {
            let landmarks = if serves_otherwise {
                self.directory.update(app, &surfaces[app])
            } else {
                Some(FxHashSet::default())
            };
            for (consumer, held) in self.consumers.iter().enumerate() {
                let is_caller = held.providers.contains(&app);
                let may_call =
                    landmarks.as_ref().is_none_or(|all| all.iter().any(|it| held.segments.contains(it)));
                stale.extend(
                    (consumer == app || may_call || (is_caller && serves_otherwise)).then_some(consumer),
                );
                touched.consumers.extend(is_caller.then_some(consumer));
            }
            touched.providers.insert(app);
        }
        for consumer in stale {
            let fresh = self.of(consumer, surfaces, surroundings, today);
            touched.providers.extend(fresh.providers.union(&self.consumers[consumer].providers));
            touched.consumers.insert(consumer);
            self.consumers[consumer] = fresh;
        }
        touched
    }

    fn of(
        &self,
        consumer: usize,
        surfaces: &Versions<'_>,
        surroundings: &Surroundings,
        today: Date,
    ) -> ConsumerLinks {
        let (world, mut links) = (surfaces.world, ConsumerLinks::default());
        let Some((app, analysis)) = world.apps.get(consumer).zip(world.analyses.get(consumer)) else {
            let stated =
                world.manifests.iter().chain(&surroundings.manifests).nth(consumer - world.apps.len());
            return stated.map_or(links, |stated| stated.link(world, &self.directory, surfaces, today));
        };
        let mut uses = Uses { world, surfaces, consumer, found: IndexMap::new() };
        for (index, call) in analysis.usage.calls.iter().enumerate() {
            let urls = Vec::from_iter(call.urls.iter().map(|url| Url::parse(url)));
            let mut targets = self.directory.resolve(consumer, &urls, &call.methods);
            // What linked checkouts ask of each other is their own business.
            targets
                .iter_mut()
                .for_each(|all| all.retain(|target| app.is_own() || world.apps[target.app].is_own()));
            targets.iter().flatten().for_each(|target| uses.add_call(call, target));
            links.segments.extend(urls.iter().flat_map(|url| url.segments.iter().flatten()));
            links.providers.extend(targets.iter().flatten().map(|target| target.app));
            links.calls.push(LinkedCall { consumer, call: index, targets });
        }
        uses.add_lost_reads(&links.calls);
        links.dependencies.extend(uses.found.into_iter().map(
            |((provider, endpoint, part, path), mut sightings)| {
                sightings.sort();
                sightings.dedup();
                let provider = &world.apps[provider].folder;
                Dependency {
                    part,
                    sightings,
                    ..Dependency::new(provider, endpoint, &path, &app.name, Some(&app.folder), today)
                }
            },
        ));
        links
    }

    pub(crate) fn calls(&self) -> impl Iterator<Item = &LinkedCall> + Clone {
        self.consumers.iter().flat_map(|consumer| &consumer.calls)
    }

    pub(crate) fn dependencies(&self) -> impl Iterator<Item = &Dependency> {
        self.consumers.iter().flat_map(|consumer| &consumer.dependencies)
    }

    pub(crate) fn callers_of(&self, provider: usize) -> impl Iterator<Item = &ConsumerLinks> {
        self.consumers.iter().filter(move |consumer| consumer.providers.contains(&provider))
    }

    pub(crate) fn dependencies_on<'l>(
        &'l self,
        provider: usize,
        folder: &'l RelPath,
    ) -> impl Iterator<Item = &'l Dependency> {
        self.callers_of(provider).flat_map(|it| &it.dependencies).filter(move |it| it.provider == *folder)
    }
}

/// What one application uses.
struct Uses<'u, 'w> {
    world: &'w World,
    surfaces: &'u Versions<'w>,
    consumer: usize,
    found: IndexMap<FieldKey, Vec<Sighting>>,
}

impl Uses<'_, '_> {
    fn see(&mut self, target: &Target, part: Part, read: &Read) {
        let confidence = if target.is_sure { read.confidence } else { Confidence::Possible };
        let location = Some(self.world.used_at(self.consumer, read.place));
        let sighting =
            Sighting { confidence, how: read.how, location, expects: read.expects, attested: None };
        self.found.entry((target.app, target.endpoint, part, read.path.clone())).or_default().push(sighting);
    }

    fn add_call(&mut self, call: &HttpCall, target: &Target) {
        let versions = &self.surfaces[target.app];
        self.see(target, Part::Response, &Read::new(Vec::new(), call.place, How::Calls, Confidence::Traced));
        let responses =
            Vec::from_iter(versions.iter().filter_map(|surface| surface.response(target.endpoint)));
        for read in &call.reads {
            let Some((&last, parents)) = read.path.split_last() else { continue };
            if responses
                .iter()
                .any(|top| top.clone().follow(parents).is_some_and(|parent| parent.field(last).is_some()))
            {
                self.see(target, Part::Response, read);
            }
        }
        let in_body = call.sends.iter().flatten().map(|&name| (Part::Body, name));
        for (part, name) in in_body.chain(call.query_names().map(|name| (Part::Query, name))) {
            if versions.iter().any(|surface| surface.takes_only(target.endpoint, part, &[name])) {
                self.see(target, part, &Read::new(vec![name], call.place, How::Sends, Confidence::Traced));
            }
        }
    }

    fn add_lost_reads(&mut self, calls: &[LinkedCall]) {
        let lost = &self.world.analyses[self.consumer].usage.lost_reads;
        if self.found.is_empty() || lost.iter().all(|group| group.len() < 2) {
            return;
        }
        let traced: FxHashSet<_> = self.found.keys().cloned().collect();
        let called = Resemblance::new(calls.iter().flat_map(LinkedCall::targets), self.surfaces);
        for group in lost {
            for object in called.closest(group.iter().map(|(name, _)| *name).collect(), &traced) {
                for &(name, place) in group.iter().filter(|(name, _)| object.names.contains(name)) {
                    let path = [object.path.as_slice(), &[name]].concat();
                    self.see(
                        &object.target,
                        Part::Response,
                        &Read::new(path, place, How::Reads, Confidence::Possible),
                    );
                }
            }
        }
    }
}
