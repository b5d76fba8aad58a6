//! Joins every application's calls with the endpoints that they reach.

use std::sync::Arc;

use indexmap::IndexMap;
use precedent_base::Date;
use rustc_hash::FxHashSet;

use crate::{
    analysis::Analysis,
    apps::{App, Surroundings},
    dependency::{Dependency, Sighting},
    manifest::Always,
    matching::{Directory, Miss, Target},
    past::Past,
    resemblance::Resemblance,
    summary::Name,
    surface::{Part, Surface},
    usage::{Confidence, How, HttpCall, Read},
    world::World,
};

#[derive(Default)]
pub(crate) struct Links {
    /// Only fields that are served, or once were.
    pub(crate) dependencies: Vec<Dependency>,
    pub(crate) calls: Vec<LinkedCall>,
    /// Each call that a manifest states, with what it always sends.
    pub(crate) stated_inputs: Vec<(Dependency, Always)>,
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
pub(crate) fn surfaces_of<'w>(world: &'w World, past: &'w Past) -> Vec<Vec<&'w Surface>> {
    let versions = |(app, analysis): (&App, &'w Arc<Analysis>)| {
        let earlier =
            past.versions(&app.folder).into_iter().filter(|(served, _)| served.digest != analysis.digest);
        [&*analysis.surface].into_iter().chain(earlier.map(|(served, _)| &*served.surface)).collect()
    };
    world.apps.iter().zip(&world.analyses).map(versions).collect()
}

pub(crate) fn link(world: &World, past: &Past, surroundings: &Surroundings, today: Date) -> Links {
    let surfaces = surfaces_of(world, past);
    let directory = Directory::new(&world.apps, &surfaces, surroundings);
    let mut links = Links::default();
    for (consumer, (app, analysis)) in world.apps.iter().zip(&world.analyses).enumerate() {
        let mut uses = Uses { world, surfaces: &surfaces, consumer, found: IndexMap::new() };
        let first_call = links.calls.len();
        for (index, call) in analysis.usage.calls.iter().enumerate() {
            let mut targets = directory.resolve(consumer, call);
            // What linked checkouts ask of each other is their own business.
            targets
                .iter_mut()
                .for_each(|all| all.retain(|target| app.is_own() || world.apps[target.app].is_own()));
            targets.iter().flatten().for_each(|target| uses.add_call(call, target));
            links.calls.push(LinkedCall { consumer, call: index, targets });
        }
        uses.add_lost_reads(&links.calls[first_call..]);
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
    }
    for stated in world.manifests.iter().chain(&surroundings.manifests) {
        stated.link(world, &directory, &surfaces, today, &mut links);
    }
    links
}

/// What one application uses.
struct Uses<'w> {
    world: &'w World,
    surfaces: &'w [Vec<&'w Surface>],
    consumer: usize,
    found: IndexMap<FieldKey, Vec<Sighting>>,
}

impl Uses<'_> {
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
