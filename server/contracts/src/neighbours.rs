//! Linked checkouts. Each is analysed by itself and the result kept in its own cache, so that every workspace
//! which links it shares the work.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use api_model::{
    places::{Place, Places, Spot},
    usage::Usage,
};
use api_source::lower::FileKind;
use precedent_base::{Location, RelPath};
use precedent_project::{Listing, Repository, Root};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Contracts, Settings,
    analysis::Analysis,
    apps::{App, GatewayRule},
    cache::{Cache, Shelf},
    revisions::Served,
};

/// Another checkout that the user linked.
pub struct Linked {
    /// The way there from this workspace's root, such as `../e-learning`.
    pub folder: RelPath,
    pub root: Root,
    pub listing: Listing,
    pub settings: Vec<(RelPath, Settings)>,
    pub cache_folder: PathBuf,
}

/// An application of a linked checkout, with paths that lead there from this workspace.
#[derive(Clone, Debug)]
pub(crate) struct Neighbour {
    pub(crate) app: App,
    pub(crate) analysis: Arc<Analysis>,
    /// What it serves at its HEAD and at its base.
    pub(crate) committed: Vec<Arc<Served>>,
    /// With what it used at its base, where that differs: a branch that drops a read is not deployed yet.
    pub(crate) at_base: Option<Arc<Analysis>>,
}

/// The same, as its own checkout sees it.
#[derive(Serialize, Deserialize)]
struct Digest {
    folder: RelPath,
    name: String,
    aliases: Vec<String>,
    ports: Vec<u16>,
    gateway_rules: Vec<GatewayRule>,
    /// Saved, then committed, each with its digest.
    served: Vec<(String, Arc<Served>)>,
    /// Saved, and then at the base if that differs, each with its places.
    usages: Vec<(Usage, Vec<Location>)>,
    has_failed: bool,
}

/// By checkout, with the state of the files from which they were made.
#[derive(Default)]
pub(crate) struct Neighbours(BTreeMap<RelPath, (u64, Vec<Neighbour>)>);

impl Neighbours {
    pub(crate) fn refresh(&mut self, linked: &[Linked]) -> Vec<Neighbour> {
        let read = |checkout: &Linked| {
            let state = checkout.state();
            let held = self.0.get(&checkout.folder).filter(|(held, _)| *held == state).cloned();
            let fresh = || {
                (
                    state,
                    checkout
                        .digests(state)
                        .into_iter()
                        .map(|digest| digest.seen_from(&checkout.folder))
                        .collect(),
                )
            };
            (checkout.folder.clone(), held.unwrap_or_else(fresh))
        };
        self.0 = linked.par_iter().map(read).collect();
        self.0.values().flat_map(|(_, apps)| apps.iter().cloned()).collect()
    }
}

impl Linked {
    fn state(&self) -> u64 {
        let moved = Repository::marks_of_movement(self.root.path());
        let files =
            Vec::from_iter(self.listing.files.iter().filter(|(path, _)| FileKind::of(path).is_some()));
        xxhash_rust::xxh3::xxh3_64(
            &postcard::to_stdvec(&(files, moved, format!("{:?}", self.settings))).unwrap_or_default(),
        )
    }

    fn digests(&self, state: u64) -> Vec<Digest> {
        let mut cache = Cache::new(self.cache_folder.clone());
        let held = cache.get::<(u64, Vec<Digest>)>(Shelf::Digests, "").filter(|(held, _)| *held == state);
        let fresh = || {
            let entry = (state, self.analyse());
            cache.put_all(Shelf::Digests, [(String::new(), &entry)]);
            entry
        };
        held.unwrap_or_else(fresh).1
    }

    fn analyse(&self) -> Vec<Digest> {
        let Ok((saved, committed)) = Contracts::read_alone(self) else { return Vec::new() };
        let digest = |(index, (app, analysis)): (usize, (&App, &Arc<Analysis>))| {
            let earlier =
                committed.iter().filter_map(|world| Some(Served::of(world, world.counterpart(app, &saved)?)));
            let mut served = Vec::from_iter(
                [Served::of(&saved, index)].into_iter().chain(earlier).map(|it| (it.digest.clone(), it)),
            );
            served.dedup_by(|a, b| a.0 == b.0);
            let base = &committed[1];
            let at_base = base
                .counterpart(app, &saved)
                .map(|found| (base, &base.analyses[found]))
                .filter(|(_, it)| !Arc::ptr_eq(it, analysis));
            let usages = [(&saved, analysis)].into_iter().chain(at_base).map(|(world, it)| {
                (it.usage.clone(), it.usage_places.iter().map(|place| world.snapshot.locate(place)).collect())
            });
            Digest {
                folder: app.folder.clone(),
                name: app.name.clone(),
                aliases: app.aliases.clone(),
                ports: app.ports.clone(),
                gateway_rules: app.gateway_rules.clone(),
                served,
                usages: usages.collect(),
                has_failed: analysis.has_failed,
            }
        };
        saved.apps.iter().zip(&saved.analyses).enumerate().map(digest).collect()
    }
}

impl Digest {
    fn seen_from(self, checkout: &RelPath) -> Neighbour {
        let far = |path: &RelPath| {
            if path.is_root() { checkout.clone() } else { RelPath::new(&format!("{checkout}/{path}")) }
        };
        let places = |locations: &[Location]| {
            let place =
                |(id, at): (u32, &Location)| Place { path: far(&at.path), spot: Spot::Fixed(id, at.range) };
            Places::from_iter((0..).zip(locations).map(place))
        };
        let mut served = self.served.into_iter();
        let (digest, saved) = served.next().unwrap_or_default();
        let earlier = |(digest, served): (String, Arc<Served>)| {
            let locations =
                served.locations.iter().map(|at| Location { path: far(&at.path), range: at.range }).collect();
            Arc::new(Served { digest, surface: served.surface.clone(), locations, ..Served::default() })
        };
        let mut analyses = self.usages.into_iter().map(|(usage, locations)| {
            Arc::new(Analysis {
                surface: saved.surface.clone(),
                digest: digest.clone(),
                surface_places: places(&saved.locations),
                usage,
                usage_places: places(&locations),
                has_failed: self.has_failed,
                ..Analysis::default()
            })
        });
        let (name, aliases, ports, gateway_rules) = (self.name, self.aliases, self.ports, self.gateway_rules);
        Neighbour {
            app: App {
                folder: far(&self.folder),
                name,
                aliases,
                ports,
                gateway_rules,
                checkout: Some(checkout.clone()),
                ..App::default()
            },
            analysis: analyses.next().unwrap_or_default(),
            at_base: analyses.next(),
            committed: served.map(earlier).collect(),
        }
    }
}
