//! Joins every application's calls with the endpoints that they reach.

use std::{
    collections::BTreeSet,
    ops::Index,
    sync::{Arc, OnceLock},
};

use api_documents::manifest::Always;
use api_model::{
    Name,
    surface::{Level, Part, PlaceId, Surface},
    url::{OPERATION, Url},
    usage::{Confidence, How, HttpCall, Read},
};
use indexmap::IndexMap;
use precedent_base::{Date, RelPath};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::{
    apps::Surroundings,
    dependency::{Dependency, Sighting},
    inference::{Caller, Catalogue},
    matching::{Directory, Miss, Target, as_landmark},
    past::Past,
    world::{Edited, World},
};

#[derive(Default)]
pub(crate) struct Links {
    directory: Directory,
    /// For each application, made when it is first asked for.
    catalogues: Vec<OnceLock<Catalogue>>,
    /// One for each application, and then one for each manifest.
    pub(crate) consumers: Vec<ConsumerLinks>,
}

#[derive(Default)]
pub(crate) struct ConsumerLinks {
    pub(crate) calls: Vec<LinkedCall>,
    /// The strings that fit a route and are no part of a call, as indexes into the consumer's paths.
    pub(crate) paths: Vec<(usize, Target)>,
    /// Each provider, with each language in which it is called.
    pub(crate) languages: BTreeSet<(usize, Name)>,
    /// The languages in which it makes calls whose paths are not known at all. Those may go to any provider.
    pub(crate) adrift: BTreeSet<Name>,
    has_receivers: bool,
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
    /// Whether it leads nowhere that is known, here or outside.
    pub(crate) fn is_lost(&self) -> bool {
        !matches!(self.targets, Ok(_) | Err(Miss::OutsideHost(_)))
    }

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

    /// The endpoints that a document gives this `operationId`. Where there is none, the client is somebody else's.
    fn operations_named(&self, name: &str) -> Result<Vec<Target>, Miss> {
        let of_app = |app: usize| {
            let mut endpoints = self[app].iter().flat_map(|surface| &surface.endpoints);
            endpoints.find(|it| it.is_from_spec && it.handler == name).map(|it| Target::sure(app, it.key))
        };
        let mut found = Vec::from_iter((0..self.known.len()).filter_map(of_app));
        let is_sure = found.iter().all(|target| target.endpoint == found[0].endpoint);
        found.iter_mut().for_each(|target| target.is_sure = is_sure);
        if found.is_empty() {
            Err(Miss::OutsideHost(format!("the client that has {name}")))
        } else {
            Ok(found)
        }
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
        Self::of_some(world, past, surroundings, today, |_| true)
    }

    /// What the consumers used at the base. One that has not changed since used what it uses now.
    pub(crate) fn dependencies_at(
        &self,
        base: &World,
        now: &World,
        surroundings: &Surroundings,
        today: Date,
    ) -> Vec<Dependency> {
        let is_unchanged = |app: usize| {
            let twin = now
                .apps
                .get(app)
                .filter(|twin| (&twin.folder, &twin.name) == (&base.apps[app].folder, &base.apps[app].name));
            twin.is_some() && Arc::ptr_eq(&base.analyses[app], &now.analyses[app])
        };
        if base.has_the_uses_of(now) {
            return self.dependencies().cloned().collect();
        }
        let is_as_routed = base.analyses.len() == now.analyses.len()
            && base
                .analyses
                .iter()
                .zip(&now.analyses)
                .all(|(old, new)| old.surface.has_the_routes_of(&new.surface));
        let is_kept = |consumer: usize| is_as_routed && consumer < base.apps.len() && is_unchanged(consumer);
        let changed =
            Self::of_some(base, &Past::default(), surroundings, today, |consumer| !is_kept(consumer));
        let of_consumer = |(consumer, own): (usize, ConsumerLinks)| {
            if is_kept(consumer) { self.consumers[consumer].dependencies.clone() } else { own.dependencies }
        };
        changed.consumers.into_iter().enumerate().flat_map(of_consumer).collect()
    }

    fn of_some(
        world: &World,
        past: &Past,
        surroundings: &Surroundings,
        today: Date,
        is_wanted: impl Fn(usize) -> bool + Sync,
    ) -> Self {
        let surfaces = Versions::new(world, past);
        let mut links = Self {
            directory: Directory::new(&world.apps, &surfaces, surroundings),
            consumers: Vec::new(),
            catalogues: world.apps.iter().map(|_| OnceLock::new()).collect(),
        };
        let all = 0..world.apps.len() + world.manifests.len() + surroundings.manifests.len();
        let link = |consumer| {
            if is_wanted(consumer) {
                links.of(consumer, &surfaces, surroundings, today)
            } else {
                ConsumerLinks::default()
            }
        };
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
        for &Edited { app, serves_otherwise, ref new_fields } in edited {
            // Its callers are linked with what it served before too, so only a new field can add to their uses.
            let may_use_more = |consumer: usize| {
                let usage = surfaces.world.analyses.get(consumer).map(|analysis| &analysis.usage);
                serves_otherwise && usage.is_none_or(|usage| usage.names_any(new_fields))
            };
            self.catalogues[app].take();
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
                    (consumer == app || may_call || (is_caller && may_use_more(consumer)))
                        .then_some(consumer),
                );
                touched.consumers.extend(is_caller.then_some(consumer));
            }
            touched.providers.insert(app);
        }
        for consumer in stale {
            let fresh = self.of(consumer, surfaces, surroundings, today);
            // One whose calls are not all placed is asked about every provider's changes.
            let is_unplaced = |links: &ConsumerLinks| {
                links.has_receivers
                    && (links.providers.is_empty() || links.calls.iter().any(LinkedCall::is_lost))
            };
            if is_unplaced(&fresh) || is_unplaced(&self.consumers[consumer]) {
                touched.providers.extend(0..self.catalogues.len());
            }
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
        // What linked checkouts ask of each other is their own business.
        let matters = |target: &Target| app.is_own() || world.apps[target.app].is_own();
        // A provider's own code names its routes for many reasons.
        let is_own_route = |target: &Target, language: Name| {
            target.app == consumer && analysis.outline.languages.contains(&language)
        };
        for (index, call) in analysis.usage.calls.iter().enumerate() {
            let urls = Vec::from_iter(call.urls.iter().map(|url| Url::parse(url)));
            let operation =
                urls.iter().flat_map(|url| &url.hints).find_map(|hint| hint.strip_prefix(OPERATION));
            let mut targets = match operation {
                Some(name) => surfaces.operations_named(name),
                None => self.directory.resolve(consumer, &urls, &call.methods),
            };
            let is_mistaken =
                targets.iter().flatten().any(|it| !it.is_exact && is_own_route(it, call.language));
            if let Ok(found) = &mut targets {
                found.retain(|target| {
                    // A server's call that fits only the end of one of its own routes goes to somebody else.
                    matters(target)
                        && (target.is_exact || !is_own_route(target, call.language))
                        && (!call.is_guess
                            || (!is_own_route(target, call.language) && uses.bears_out(call, target)))
                });
            }
            let targets = targets.and_then(|found| {
                if found.is_empty() && (call.is_guess || is_mistaken) {
                    Err(Miss::NotServed)
                } else {
                    Ok(found)
                }
            });

            targets.iter().flatten().for_each(|target| uses.add_call(call, target));
            links
                .segments
                .extend(urls.iter().flat_map(|url| url.segments.iter().flatten().copied().map(as_landmark)));
            links.languages.extend(targets.iter().flatten().map(|target| (target.app, call.language)));
            links.adrift.extend(matches!(targets, Err(Miss::UnknownUrl)).then_some(call.language));
            links.calls.push(LinkedCall { consumer, call: index, targets });
        }
        let mentions = &analysis.usage.mentions;
        links.has_receivers = !mentions.receivers.is_empty() || !links.calls.is_empty();
        for (index, &(path, file, place)) in mentions.paths.iter().enumerate() {
            let (url, file) = (Url::parse_loosely(&path), &mentions.files[file as usize]);
            let targets =
                self.directory.resolve(consumer, std::slice::from_ref(&url), &[]).unwrap_or_default();
            // A path from the root with one word in it is more often a page's.
            let is_telling =
                |target: &Target| target.literals > 1 || (target.literals == 1 && !path.starts_with('/'));
            for target in targets.into_iter().filter(|target| {
                matters(target) && is_telling(target) && !is_own_route(target, file.language)
            }) {
                if target.literals > if target.is_exact { 1 } else { 2 }
                    && file.has_grammar
                    && !file.is_generated
                {
                    uses.add_path(&target, place);
                }
                links.segments.extend(url.segments.iter().flatten().copied().map(as_landmark));
                links.languages.insert((target.app, file.language));
                links.paths.push((index, target));
            }
        }
        links.providers.extend(links.languages.iter().map(|&(provider, _)| provider));
        let catalogues = Vec::from_iter(
            links.providers.iter().map(|&provider| (provider, self.catalogue(provider, surfaces))),
        );
        if !catalogues.is_empty() {
            for (target, read) in Caller::new(world, consumer, &links, catalogues).inferred_reads() {
                uses.see(&target, Part::Response, &read);
            }
        }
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

    /// Where a URL would lead, whatever its method.
    pub(crate) fn resolve(&self, caller: usize, url: Url) -> Vec<Target> {
        self.directory.resolve(caller, &[url], &[]).unwrap_or_default()
    }

    pub(crate) fn catalogue(&self, provider: usize, surfaces: &Versions<'_>) -> &Catalogue {
        self.catalogues[provider]
            .get_or_init(|| Catalogue::new(&surfaces[provider], &surfaces.world.analyses[provider].outline))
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

/// The path, if it leads to a field. A box or a wrapper that was not seen being opened is left out.
fn served_path(level: &Level<'_>, path: &[Name]) -> Option<Vec<Name>> {
    let (&key, rest) = path.split_first()?;
    if rest.is_empty() {
        return level.field(key).map(|_| vec![key]);
    }
    match level.beneath(key) {
        Some(inner) => served_path(&inner, rest).map(|rest| [&[key], &rest[..]].concat()),
        None if matches!(key.as_str(), "value" | "data") && !level.has_unknown => served_path(level, rest),
        None => None,
    }
}

/// Each key in the case that the provider gives it.
fn as_served(level: &Level<'_>, path: &[Name]) -> Vec<Name> {
    let Some((first, rest)) = path.split_first() else { return Vec::new() };
    let key = level
        .fields()
        .map(|field| field.name)
        .find(|name| name.eq_ignore_ascii_case(first))
        .unwrap_or(*first);
    [vec![key], level.beneath(key).map_or(rest.to_vec(), |inner| as_served(&inner, rest))].concat()
}

impl<'w> Uses<'_, 'w> {
    fn see(&mut self, target: &Target, part: Part, read: &Read) {
        let confidence = if target.is_sure { read.confidence } else { Confidence::Possible };
        let location = Some(self.world.used_at(self.consumer, read.place));
        let sighting =
            Sighting { confidence, how: read.how, location, expects: read.expects, attested: None };
        self.found.entry((target.app, target.endpoint, part, read.path.clone())).or_default().push(sighting);
    }

    /// Whether a path that was given to something unknown is shown to be a call, by its fit or by what is read.
    fn bears_out(&self, call: &HttpCall, target: &Target) -> bool {
        target.literals > 1 || (target.literals == 1 && self.served_reads(target, call).next().is_some())
    }

    /// A path that only stands in the code does not say its method.
    fn add_path(&mut self, target: &Target, place: PlaceId) {
        let path_of = |key: Name| key.as_str().split_once(' ').map(|(_, path)| path);
        let endpoints = self.surfaces[target.app].iter().flat_map(|surface| &surface.endpoints);
        let is_only = endpoints
            .filter(|it| path_of(it.key) == path_of(target.endpoint))
            .all(|it| it.key == target.endpoint);
        self.see(
            target,
            Part::Response,
            &Read::new(
                Vec::new(),
                place,
                How::Calls,
                if is_only { Confidence::Inferred } else { Confidence::Possible },
            ),
        );
    }

    /// The reads whose fields some version of the response has.
    fn served_reads<'c>(
        &self,
        target: &Target,
        call: &'c HttpCall,
    ) -> impl Iterator<Item = Read> + use<'c, 'w> {
        let tops =
            Vec::from_iter(self.surfaces[target.app].iter().filter_map(|it| it.response(target.endpoint)));
        call.reads.iter().filter_map(move |read| {
            let respelt =
                |top| served_path(top, &as_served(top, &read.path)).filter(|_| call.binds_in_any_case);
            let path = tops.iter().find_map(|top| served_path(top, &read.path).or_else(|| respelt(top)))?;
            let is_exact = path.len() == read.path.len();
            let confidence =
                if is_exact { read.confidence } else { read.confidence.max(Confidence::Inferred) };
            Some(Read { path, confidence, ..*read })
        })
    }

    fn add_call(&mut self, call: &HttpCall, target: &Target) {
        let confidence = if call.is_guess { Confidence::Inferred } else { Confidence::Traced };
        self.see(target, Part::Response, &Read::new(Vec::new(), call.place, How::Calls, confidence));
        self.served_reads(target, call).for_each(|read| self.see(target, Part::Response, &read));
        let in_urls = call.query_names().map(|name| (Part::Query, vec![name], call.place, true));
        let in_urls = in_urls.filter(|(_, path, ..)| call.sent.iter().all(|sent| sent.path != *path));
        let listed = call.sent.iter().map(|sent| {
            (sent.part, sent.path.clone(), if sent.is_spelt { sent.place } else { call.place }, sent.is_spelt)
        });
        for (part, path, place, is_spelt) in in_urls.chain(listed) {
            let takes = |part, surface: &&Surface| {
                if is_spelt {
                    !surface.fields_at(target.endpoint, part, &path).is_empty()
                } else {
                    surface.takes_only(target.endpoint, part, &path)
                }
            };
            // A form's fields are parameters to many servers, and some clients put their data in the query.
            let mut parts = [part].into_iter().chain((part == Part::Body).then_some(Part::Query));
            if let Some(part) =
                parts.find(|&part| self.surfaces[target.app].iter().any(|surface| takes(part, surface)))
            {
                self.see(target, part, &Read::new(path, place, How::Sends, confidence));
            }
        }
    }
}
