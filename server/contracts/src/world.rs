//! A snapshot with its applications, each analysed.

use std::{
    collections::{BTreeMap, BTreeSet, hash_map::Entry},
    hash::{BuildHasher, Hash, Hasher},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, PoisonError},
};

use api_documents::manifest::Manifest;
use api_model::{NameSet, surface::PlaceId};
use api_source::{
    lower::FileKind,
    summary::{Code, Content},
};
use precedent_base::{Location, RelPath};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{
    analysis::{Analysis, analyse},
    apps::{App, Surroundings, find_apps},
    cache::{Cache, Shelf},
    manifest::{Origin, Stated},
    origin,
    pool::in_pool,
    snapshot::{FileState, Snapshot, Summarized},
};

#[derive(Clone, Default)]
pub(crate) struct World {
    pub(crate) snapshot: Snapshot,
    pub(crate) apps: Arc<[App]>,
    by_folder: Arc<FxHashMap<RelPath, usize>>,
    /// One for each application.
    pub(crate) analyses: Vec<Arc<Analysis>>,
    /// Those among the files.
    pub(crate) manifests: Arc<[Stated]>,
    /// The files that may deserve a note.
    pub(crate) flawed: BTreeSet<RelPath>,
}

/// An application that holds an edited file.
pub(crate) struct Edited {
    pub(crate) app: usize,
    pub(crate) serves_otherwise: bool,
    /// The names of the fields that some type of its surface has gained.
    pub(crate) new_fields: NameSet,
}

/// Analyses by the meaning of their inputs, so that an unchanged summary causes no cross-file work.
#[derive(Default)]
pub(crate) struct Analyser {
    known: FxHashMap<u64, Arc<Analysis>>,
    /// The code of the applications that were edited last, by its meaning.
    unpacked: FxHashMap<u64, Arc<Code>>,
    /// That of the modules which several applications share, while those are analysed.
    shared: Mutex<FxHashMap<u64, Arc<Code>>>,
    /// By the folder of each application that serves.
    origins: FxHashMap<RelPath, origin::Origin>,
    /// Applications that were consumers once. They are analysed even if they show no sign of HTTP now.
    pub(crate) known_consumers: BTreeSet<RelPath>,
}

impl Analyser {
    /// Analyses of unsaved text are not worth a place in the `cache`.
    pub(crate) fn world(
        &mut self,
        snapshot: Snapshot,
        surroundings: &Surroundings,
        cache: Option<&mut Cache>,
    ) -> World {
        let mut apps = find_apps(&snapshot, surroundings);
        let mut analyses = vec![Arc::default(); apps.len()];
        let linked = || surroundings.neighbours.iter();
        let names = Vec::from_iter(apps.iter().chain(linked().map(|it| &it.app)).map(|app| app.name.clone()));
        for neighbour in linked() {
            let mut app = neighbour.app.clone();
            if let Some(checkout) =
                app.checkout.as_ref().filter(|_| names.iter().filter(|name| **name == app.name).count() > 1)
            {
                app.name = format!("{} ({})", app.name, checkout.name());
                app.aliases.push(app.name.clone());
            }
            apps.push(app);
            analyses.push(neighbour.analysis.clone());
        }
        let stated = |(path, file): (&RelPath, &FileState)| {
            let Content::Manifest(text, tree) = &file.used.summary.content else { return None };
            Some(Stated {
                manifest: Manifest::parse(text).ok()?,
                origin: Origin::File(path.clone(), tree.clone()),
            })
        };
        let manifests = snapshot.files.iter().filter_map(stated).collect();
        let flawed = snapshot
            .files
            .iter()
            .filter(|(_, file)| file.is_flawed())
            .map(|(path, _)| path.clone())
            .collect();
        let by_folder =
            Arc::new(apps.iter().enumerate().map(|(index, app)| (app.folder.clone(), index)).collect());
        let own = Vec::from_iter((0..apps.len()).filter(|&app| apps[app].is_own()));
        let mut world = World { snapshot, analyses, apps: apps.into(), by_folder, manifests, flawed };
        self.refresh(&mut world, &own, cache);
        world
    }

    /// Replaces or removes some files, and analyses again only the applications that hold them.
    /// `None` if the applications themselves may have changed.
    pub(crate) fn update(
        &mut self,
        world: &mut World,
        changed: Vec<(RelPath, Option<FileState>)>,
        surroundings: &Surroundings,
    ) -> Option<Vec<Edited>> {
        let (mut is_layout_changed, mut holders, mut stale) = (false, BTreeSet::new(), BTreeSet::new());
        for (path, state) in changed {
            if state.as_ref().is_some_and(FileState::is_flawed) {
                world.flawed.insert(path.clone())
            } else {
                world.flawed.remove(&path)
            };
            let new = state.as_ref().map(|state| state.used.clone());
            let old = match state {
                Some(state) => world.snapshot.files.insert(path.clone(), state),
                None => world.snapshot.files.remove(&path),
            };
            let Some((old, new)) = old.as_ref().map(|old| &old.used).zip(new.as_ref()) else {
                is_layout_changed |= old.is_some() || new.is_some();
                continue;
            };
            is_layout_changed |= old.traits != new.traits;
            let holding = (0..world.apps.len()).filter(|&app| world.apps[app].holds(&path));
            holders.extend(holding.clone());
            stale.extend(
                holding.filter(|_| (old.meaning, old.may_touch_http) != (new.meaning, new.may_touch_http)),
            );
        }
        let before = Vec::from_iter(holders.into_iter().map(|app| (app, world.analyses[app].clone())));
        if is_layout_changed {
            *world = self.world(std::mem::take(&mut world.snapshot), surroundings, None);
        } else {
            // A file that has only been opened is likely to be edited next.
            let is_wanted = |(app, analysis): &&(usize, Arc<Analysis>)| {
                stale.contains(app) || !analysis.outline.languages.is_empty()
            };
            self.unpack(world, &Vec::from_iter(before.iter().filter(is_wanted).map(|&(app, _)| app)));
            self.refresh(world, &Vec::from_iter(stale), None);
        }
        let edited = |(app, old): (usize, Arc<Analysis>)| {
            let new = &world.analyses[app];
            let serves_otherwise = new.digest != old.digest;
            let new_fields =
                if serves_otherwise { new.surface.fields_beyond(&old.surface) } else { NameSet::default() };
            Edited { app, serves_otherwise, new_fields }
        };
        let edited = (!is_layout_changed).then(|| before.into_iter().map(edited).collect());
        self.release_unused();
        edited
    }

    pub(crate) fn release_unused(&mut self) {
        self.known.retain(|_, analysis| Arc::strong_count(analysis) > 1);
        self.shared = Mutex::default();
    }

    fn unpack(&mut self, world: &World, apps: &[usize]) {
        let mut unpacked = FxHashMap::default();
        for (_, file) in apps.iter().flat_map(|&app| world.apps[app].code_files(&world.snapshot)) {
            if let Entry::Vacant(free) = unpacked.entry(file.meaning)
                && let Some(code) = self.code_of(file, false)
            {
                free.insert(code);
            }
        }
        if !apps.is_empty() {
            self.unpacked = unpacked;
        }
    }

    fn code_of(&self, file: &Summarized, is_shared: bool) -> Option<Arc<Code>> {
        let shared = || self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        let known = self.unpacked.get(&file.meaning).cloned();
        known.or_else(|| shared().get(&file.meaning).cloned()).or_else(|| {
            let code = Arc::new(file.unpack()?);
            if is_shared {
                shared().insert(file.meaning, code.clone());
            }
            Some(code)
        })
    }

    fn refresh(&mut self, world: &mut World, stale: &[usize], mut cache: Option<&mut Cache>) {
        let keys = Vec::from_iter(stale.iter().map(|&app| self.key_of(&world.apps[app], &world.snapshot)));
        let unknown: BTreeMap<u64, usize> = keys
            .iter()
            .zip(stale)
            .filter_map(|(key, &app)| Some((key.filter(|key| !self.known.contains_key(key))?, app)))
            .collect();
        let names = Vec::from_iter(unknown.keys().map(u64::to_string));
        let stored = cache
            .as_mut()
            .map_or_else(|| vec![None; names.len()], |cache| cache.get_all(Shelf::Analyses, &names));
        let mut jobs = Vec::from_iter(unknown.into_iter().zip(stored));
        // The largest starts first, so that it does not run alone at the end.
        jobs.sort_by_key(|((_, app), _)| std::cmp::Reverse(world.apps[*app].sources.len()));
        let run = |((key, app), stored): ((u64, usize), Option<Vec<u8>>)| {
            let recalled: Option<Analysis> = stored.and_then(|bytes| postcard::from_bytes(&bytes).ok());
            // A bug in the analyser costs one application.
            let (app, origin) = (&world.apps[app], self.origins.get(&world.apps[app].folder));
            let work = AssertUnwindSafe(|| {
                analyse(app, &world.snapshot, origin, |file, is_own| self.code_of(file, !is_own))
            });
            let fresh = || {
                catch_unwind(work).unwrap_or_else(|_| Analysis { has_failed: true, ..Analysis::default() })
            };
            (key, recalled.is_none(), Arc::new(recalled.unwrap_or_else(fresh)))
        };
        let done: Vec<_> = if jobs.len() > 1 {
            in_pool(|| jobs.into_iter().par_bridge().map(run).collect())
        } else {
            jobs.into_iter().map(run).collect()
        };
        let made = || {
            done.iter()
                .filter(|(_, is_new, analysis)| *is_new && !analysis.is_amended)
                .map(|(key, _, analysis)| (key.to_string(), &**analysis))
        };
        if let Some(cache) = cache.filter(|_| made().next().is_some()) {
            cache.put_all(Shelf::Analyses, made());
            cache.trim(Shelf::Analyses, 3 * world.apps.len() + 50);
        }
        self.known.extend(done.into_iter().map(|(key, _, analysis)| (key, analysis)));
        for (&app, key) in stale.iter().zip(keys) {
            let analysis = key.map(|key| self.known[&key].clone()).unwrap_or_default();
            if !analysis.is_amended && !analysis.outline.languages.is_empty() {
                let origin = origin::Origin::new(&world.apps[app], &world.snapshot, analysis.clone());
                self.origins.insert(world.apps[app].folder.clone(), origin);
            }
            world.analyses[app] = analysis;
        }
    }

    /// `None` for an application with no sign of HTTP.
    fn key_of(&self, app: &App, snapshot: &Snapshot) -> Option<u64> {
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        let mut matters = !app.specs.is_empty() || self.known_consumers.contains(&app.folder);
        for path in [&app.sources, &app.shared_sources, &app.spec_parts].into_iter().flatten() {
            let file = &snapshot.files.get(path)?.used;
            matters |= file.may_touch_http;
            (path, file.meaning).hash(&mut hasher);
        }
        (app.settings_digest(), &app.specs).hash(&mut hasher);
        matters.then(|| hasher.finish())
    }
}

impl App {
    /// In the order of their numbers in its program.
    pub(crate) fn code_files<'a>(
        &'a self,
        snapshot: &'a Snapshot,
    ) -> impl Iterator<Item = (&'a RelPath, &'a Arc<Summarized>)> {
        let listed = self.sources.iter().chain(&self.shared_sources);
        listed
            .filter_map(|path| Some((path, &snapshot.files.get(path)?.used)))
            .filter(|(_, file)| file.has_code())
    }

    /// Of all that its code is solved with, besides the files.
    pub(crate) fn settings_digest(&self) -> u64 {
        FxBuildHasher.hash_one((self.sources.len(), &self.environment, &self.context_path))
    }

    pub(crate) fn holds(&self, path: &RelPath) -> bool {
        self.sources.binary_search(path).is_ok()
            || self.shared_sources.contains(path)
            || self.spec_parts.contains(path)
    }
}

impl World {
    /// Whether the workspace itself has an API.
    pub(crate) fn serves(&self) -> bool {
        self.apps
            .iter()
            .zip(&self.analyses)
            .any(|(app, analysis)| app.is_own() && !analysis.surface.endpoints.is_empty())
    }

    /// Whether linking both would give the same.
    pub(crate) fn has_the_uses_of(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&Arc<Analysis>, &Arc<Analysis>)| {
            Arc::ptr_eq(a, b) || a.digest.is_empty() && b.digest.is_empty()
        };
        self.analyses.len() == other.analyses.len()
            && self.analyses.iter().zip(&other.analyses).all(is_same)
            && self.manifests.iter().map(|it| &it.manifest).eq(other.manifests.iter().map(|it| &it.manifest))
    }

    pub(crate) fn app_at(&self, folder: &RelPath) -> Option<usize> {
        self.by_folder.get(folder).copied()
    }

    /// The same application in another world, even if its folder was renamed.
    pub(crate) fn counterpart(&self, app: &App, its_world: &World) -> Option<usize> {
        let was_renamed = |other: &App| {
            other.name == app.name
                && other.checkout == app.checkout
                && its_world.app_at(&other.folder).is_none()
        };
        self.app_at(&app.folder).or_else(|| self.apps.iter().position(was_renamed))
    }

    pub(crate) fn declared_at(&self, app: usize, place: PlaceId) -> Location {
        self.snapshot.locate(self.analyses[app].surface_places.get(place))
    }

    pub(crate) fn has_grammar_at(&self, app: usize, place: PlaceId) -> bool {
        !matches!(
            FileKind::of(&self.analyses[app].usage_places.get(place).path),
            Some(FileKind::OtherLanguage(_))
        )
    }

    pub(crate) fn used_at(&self, app: usize, place: PlaceId) -> Location {
        self.snapshot.locate(self.analyses[app].usage_places.get(place))
    }
}
