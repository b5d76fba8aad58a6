//! A snapshot with its applications, each analysed.

use std::{
    collections::BTreeSet,
    hash::{Hash, Hasher},
    sync::Arc,
};

use precedent_base::{Location, RelPath};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{
    analysis::{Analysis, analyse},
    apps::{App, Surroundings, find_apps},
    lower::FileKind,
    manifest::{Manifest, Origin, Stated},
    snapshot::{FileState, Snapshot},
    summary::Content,
    surface::PlaceId,
};

#[derive(Clone, Default)]
pub(crate) struct World {
    pub(crate) snapshot: Snapshot,
    pub(crate) apps: Arc<[App]>,
    /// One for each application.
    pub(crate) analyses: Vec<Arc<Analysis>>,
    /// Those among the files.
    pub(crate) manifests: Arc<[Stated]>,
}

/// Analyses by the meaning of their inputs, so that an unchanged summary causes no cross-file work.
#[derive(Default)]
pub(crate) struct Analyser {
    known: FxHashMap<u64, Arc<Analysis>>,
    /// Applications that were consumers once. They are analysed even if they show no sign of HTTP now.
    pub(crate) known_consumers: BTreeSet<RelPath>,
}

impl Analyser {
    pub(crate) fn world(&mut self, snapshot: Snapshot, surroundings: &Surroundings) -> World {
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
        let mut world = World { snapshot, analyses, apps: apps.into(), manifests };
        self.refresh(&mut world, App::is_own);
        world
    }

    /// Replaces or removes some files, and analyses again only the applications that hold them.
    pub(crate) fn update(
        &mut self,
        world: &mut World,
        changed: Vec<(RelPath, Option<FileState>)>,
        surroundings: &Surroundings,
    ) {
        let (mut is_layout_changed, mut meaningful) = (false, Vec::new());
        for (path, state) in changed {
            let meaning = |state: &FileState| (state.used.meaning, state.used.may_touch_http);
            let new = state.as_ref().map(meaning);
            let old = match state {
                Some(state) => world.snapshot.files.insert(path.clone(), state),
                None => world.snapshot.files.remove(&path),
            };
            if old.as_ref().map(meaning) != new {
                is_layout_changed |=
                    old.is_none() || new.is_none() || !FileKind::of(&path).is_some_and(FileKind::is_code);
                meaningful.push(path);
            }
        }
        if is_layout_changed {
            *world = self.world(std::mem::take(&mut world.snapshot), surroundings);
        } else if !meaningful.is_empty() {
            self.refresh(world, |app| meaningful.iter().any(|path| app.holds(path)));
        }
        self.release_unused();
    }

    pub(crate) fn release_unused(&mut self) {
        self.known.retain(|_, analysis| Arc::strong_count(analysis) > 1);
    }

    fn refresh(&mut self, world: &mut World, is_stale: impl Fn(&App) -> bool + Sync) {
        let analyse_one = |(index, app): (usize, &App)| {
            let key = self.key_of(app, &world.snapshot)?;
            let analysis = self.known.get(&key).cloned().unwrap_or_else(|| {
                // A bug in the analyser costs one application.
                let run = std::panic::AssertUnwindSafe(|| analyse(app, &world.snapshot));
                Arc::new(
                    std::panic::catch_unwind(run)
                        .unwrap_or_else(|_| Analysis { is_cut_short: true, ..Analysis::default() }),
                )
            });
            Some((index, key, analysis))
        };
        let stale: Vec<_> = world.apps.iter().enumerate().filter(|(_, app)| is_stale(app)).collect();
        let done: Vec<_> = stale.par_iter().copied().filter_map(analyse_one).collect();
        stale.iter().for_each(|&(index, _)| world.analyses[index] = Arc::default());
        for (index, key, analysis) in done {
            world.analyses[index] = analysis.clone();
            self.known.insert(key, analysis);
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
        (app.sources.len(), &app.specs, &app.environment, &app.context_path).hash(&mut hasher);
        matters.then(|| hasher.finish())
    }
}

impl App {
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

    pub(crate) fn app_at(&self, folder: &RelPath) -> Option<usize> {
        self.apps.iter().position(|app| app.folder == *folder)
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

    pub(crate) fn used_at(&self, app: usize, place: PlaceId) -> Location {
        self.snapshot.locate(self.analyses[app].usage_places.get(place))
    }
}
