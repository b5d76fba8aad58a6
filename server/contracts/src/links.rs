//! Joins every application's calls with the endpoints that they reach.

use indexmap::IndexMap;
use precedent_base::Date;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    apps::Surroundings,
    dependency::{Dependency, Sighting},
    matching::{Directory, Miss, Target},
    past::Past,
    summary::Name,
    surface::Surface,
    usage::{Confidence, How},
    world::World,
};

#[derive(Default)]
pub(crate) struct Links {
    /// Only fields that are served, or once were.
    pub(crate) dependencies: Vec<Dependency>,
    pub(crate) calls: Vec<LinkedCall>,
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

/// A provider, an endpoint and a path in its response.
type FieldKey = (usize, Name, Vec<Name>);
type Found = IndexMap<FieldKey, Vec<Sighting>>;

pub(crate) fn link(world: &World, past: &Past, surroundings: &Surroundings, today: Date) -> Links {
    let versions = |(app, analysis): (&crate::apps::App, &'_ std::sync::Arc<crate::analysis::Analysis>)| {
        let earlier =
            past.versions(&app.folder).into_iter().filter(|(served, _)| served.digest != analysis.digest);
        [analysis.surface.clone()]
            .into_iter()
            .chain(earlier.map(|(served, _)| served.surface.clone()))
            .collect::<Vec<_>>()
    };
    let owned: Vec<_> = world.apps.iter().zip(&world.analyses).map(versions).collect();
    let surfaces: Vec<Vec<&Surface>> =
        owned.iter().map(|versions| versions.iter().map(|surface| &**surface).collect()).collect();
    let directory = Directory::new(&world.apps, &surfaces, surroundings);
    let mut links = Links::default();
    for (consumer, analysis) in world.analyses.iter().enumerate() {
        let mut found = Found::new();
        let see = |found: &mut Found,
                   target: &Target,
                   path: &[Name],
                   place,
                   how,
                   confidence: Confidence,
                   expects| {
            let confidence = if target.is_sure { confidence } else { Confidence::Possible };
            let sighting =
                Sighting { confidence, how, location: Some(world.used_at(consumer, place)), expects };
            found.entry((target.app, target.endpoint, path.to_vec())).or_default().push(sighting);
        };
        let first_call = links.calls.len();
        for (index, call) in analysis.usage.calls.iter().enumerate() {
            let linked = LinkedCall { consumer, call: index, targets: directory.resolve(consumer, call) };
            for target in linked.targets() {
                see(&mut found, target, &[], call.place, How::Calls, Confidence::Traced, None);
                let responses: Vec<_> = surfaces[target.app]
                    .iter()
                    .filter_map(|surface| surface.response(target.endpoint))
                    .collect();
                for read in &call.reads {
                    let Some((&last, parents)) = read.path.split_last() else { continue };
                    if responses.iter().any(|top| {
                        top.clone().follow(parents).is_some_and(|parent| parent.field(last).is_some())
                    }) {
                        see(
                            &mut found,
                            target,
                            &read.path,
                            read.place,
                            read.how,
                            read.confidence,
                            read.expects,
                        );
                    }
                }
            }
            links.calls.push(linked);
        }
        if analysis.usage.lost_reads.iter().any(|group| group.len() > 1) {
            let traced: FxHashSet<_> = found.keys().cloned().collect();
            let called =
                Resemblance::new(links.calls[first_call..].iter().flat_map(LinkedCall::targets), &surfaces);
            for group in &analysis.usage.lost_reads {
                for object in called.closest(group.iter().map(|(name, _)| *name).collect(), &traced) {
                    for &(name, place) in group.iter().filter(|(name, _)| object.names.contains(name)) {
                        see(
                            &mut found,
                            &object.target,
                            &[object.path.as_slice(), &[name]].concat(),
                            place,
                            How::Reads,
                            Confidence::Possible,
                            None,
                        );
                    }
                }
            }
        }
        let app = &world.apps[consumer];
        links.dependencies.extend(found.into_iter().map(|((provider, endpoint, path), mut sightings)| {
            sightings.sort();
            sightings.dedup();
            Dependency {
                sightings,
                ..Dependency::new(
                    &world.apps[provider].folder,
                    endpoint,
                    &path,
                    &app.name,
                    Some(&app.folder),
                    today,
                )
            }
        }));
    }
    links
}

/// Recognises a value whose trail was lost by the set of names that are read from it.
struct Resemblance {
    objects: Vec<CalledObject>,
    by_name: FxHashMap<Name, Vec<usize>>,
}

struct CalledObject {
    target: Target,
    path: Vec<Name>,
    names: FxHashSet<Name>,
}

impl Resemblance {
    /// Names that half of all objects have, in APIs and outside them.
    const COMMON: &[&str] = &[
        "id",
        "name",
        "type",
        "value",
        "status",
        "data",
        "message",
        "title",
        "description",
        "url",
        "code",
        "error",
        "length",
        "size",
        "key",
        "label",
        "text",
    ];

    fn new<'t>(targets: impl Iterator<Item = &'t Target>, surfaces: &[Vec<&Surface>]) -> Self {
        let mut objects: IndexMap<FieldKey, CalledObject> = IndexMap::new();
        let mut seen = FxHashSet::default();
        for target in targets.filter(|target| seen.insert((target.app, target.endpoint))) {
            for surface in &surfaces[target.app] {
                surface.each_field(target.endpoint, |path, field| {
                    let path = path[..path.len() - 1].to_vec();
                    let key = (target.app, target.endpoint, path.clone());
                    objects
                        .entry(key)
                        .or_insert_with(|| CalledObject {
                            target: *target,
                            path,
                            names: FxHashSet::default(),
                        })
                        .names
                        .insert(field.name);
                });
            }
        }
        let mut by_name = FxHashMap::<Name, Vec<usize>>::default();
        for (index, object) in objects.values().enumerate() {
            object.names.iter().for_each(|&name| by_name.entry(name).or_default().push(index));
        }
        Self { objects: objects.into_values().collect(), by_name }
    }

    /// The objects that have the most of these names, if they have nearly all and those are telling.
    /// Among equals, those from which such names are also traced come first.
    fn closest(&self, names: FxHashSet<Name>, traced: &FxHashSet<FieldKey>) -> Vec<&CalledObject> {
        let telling = names.iter().filter(|name| !Self::COMMON.contains(&name.as_str()));
        let mut votes = std::collections::BTreeMap::<usize, usize>::new();
        telling
            .filter_map(|name| self.by_name.get(name))
            .flatten()
            .for_each(|&object| *votes.entry(object).or_default() += 1);
        let shared = |object: usize| self.objects[object].names.intersection(&names).count();
        votes.retain(|&object, telling| {
            *telling + shared(object) >= 4 && 4 * shared(object) >= 3 * names.len()
        });
        let rank = |index: usize| {
            let CalledObject { target, path, .. } = &self.objects[index];
            let is_traced = |&name: &Name| {
                traced.contains(&(target.app, target.endpoint, [path.as_slice(), &[name]].concat()))
            };
            (shared(index), names.iter().any(is_traced))
        };
        let best = votes.keys().map(|&object| rank(object)).max();
        votes
            .into_keys()
            .filter(|&object| Some(rank(object)) == best)
            .map(|object| &self.objects[object])
            .collect()
    }
}
