//! The state behind every API feature, and the order in which it is brought up to date.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::{Arc, LazyLock},
};

use precedent_base::{Date, Fix, RelPath};
use precedent_memory::Memory;
use precedent_project::{BlobId, GitError, Listing, Repository, Root};
use precedent_syntax::Document;
use rustc_hash::FxHashMap;

use crate::{
    Error, Linked, Note, Report, Settings,
    apps::Surroundings,
    buffers::Buffers,
    cache::Cache,
    checkouts::{Checkouts, Point},
    commands::{Recorded, SyncState, load_analyses},
    dependency::Dependency,
    fixes,
    impact::{Comparison, Impact},
    index::Index,
    links::{Links, link},
    lower::FileKind,
    manifest,
    neighbours::Neighbours,
    past::{Past, Worlds},
    remembered::{self, Observation, Remembered},
    report,
    revisions::Served,
    texts::Texts,
    waivers::Waivers,
    world::{Analyser, World},
};

/// Lowering and evaluating both recurse, within limits that a default stack does not hold.
const STACK_BYTES: usize = 64 << 20;

pub(crate) fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<Option<rayon::ThreadPool>> =
        LazyLock::new(|| rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok());
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

pub struct Scan<'a> {
    pub listing: &'a Listing,
    /// Each settings file's folder with its `[api]` table, outermost first.
    pub settings: &'a [(RelPath, Settings)],
    pub base: Option<&'a str>,
    pub memory: &'a Memory,
    pub today: Date,
    pub linked: &'a [Linked],
    /// Folders that were linked once. What was learnt from them ends.
    pub unlinked: &'a [PathBuf],
    /// Called with the number of files read so far, and the number to read.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

pub struct Contracts {
    index: Index,
    analyser: Analyser,
    pub(crate) surroundings: Surroundings,
    neighbours: Neighbours,
    sync_state: Option<SyncState>,
    pub(crate) today: Date,
    pub(crate) checkouts: Checkouts,
    buffers: Buffers,
    earlier_texts: FxHashMap<BlobId, Option<Arc<str>>>,

    /// The files as they are saved, and with the buffers laid over them.
    saved: World,
    pub(crate) now: World,
    /// HEAD and the base. Holding them keeps their summaries and analyses from being released.
    pub(crate) committed: [World; 2],
    pub(crate) past: Past,
    base_dependencies: Vec<Dependency>,
    pub(crate) remembered: Remembered,
    pub(crate) analyses: BTreeMap<String, Recorded>,
    troubles: Vec<String>,

    pub(crate) is_stale: bool,
    pub(crate) links: Links,
    impacts: Vec<Impact>,
    report: Report,
}

impl Contracts {
    pub fn new(root: Root, cache_folder: PathBuf) -> Self {
        Self {
            index: Index::new(root, Cache::new(cache_folder)),
            analyser: Analyser::default(),
            surroundings: Surroundings::default(),
            neighbours: Neighbours::default(),
            sync_state: None,
            today: Date::default(),
            checkouts: Checkouts::default(),
            buffers: Buffers::default(),
            earlier_texts: FxHashMap::default(),
            saved: World::default(),
            now: World::default(),
            committed: Default::default(),
            past: Past::default(),
            base_dependencies: Vec::new(),
            remembered: Remembered::default(),
            analyses: BTreeMap::new(),
            troubles: Vec::new(),
            is_stale: false,
            links: Links::default(),
            impacts: Vec::new(),
            report: Report::default(),
        }
    }

    /// Whether a file of this name and place is analysed.
    pub fn reads(path: &RelPath) -> bool {
        !matches!(FileKind::of(path), None | Some(FileKind::OtherLanguage(_))) && !Listing::skips(path)
    }

    /// Reads what changed on disk, in git and in the memory, and remembers it. Only a missing explicit base
    /// is an error: other trouble with git or the memory becomes a note, and the rest keeps working.
    pub fn scan(&mut self, scan: Scan<'_>) -> Result<(), Error> {
        let Scan { listing, settings, base, memory, today, linked, unlinked, progress } = scan;
        self.surround(listing, settings);
        let far = |checkout: &Linked| {
            let urls = |(_, settings): &(RelPath, Settings)| {
                (checkout.folder.clone(), Settings { urls: settings.urls.clone(), ..Settings::default() })
            };
            Vec::from_iter(checkout.settings.iter().map(urls))
        };
        self.surroundings.settings.extend(linked.iter().flat_map(far));
        self.surroundings.neighbours = in_pool(|| self.neighbours.refresh(linked));
        (self.today, self.troubles) = (today, Vec::new());
        let held = remembered::load(memory);
        let stated = manifest::load(memory).map(|manifests| self.surroundings.manifests = manifests);
        let synced = SyncState::load(memory).map(|state| self.sync_state = state);
        let held_now = || held.iter().flatten().map(|(_, dependency)| dependency);
        self.analyser.known_consumers = held_now().filter_map(|it| it.consumer_folder.clone()).collect();
        in_pool(|| self.read_files(listing, base, progress))?;

        let [head, base] = &self.committed;
        let (checkouts, neighbours) = (&self.checkouts, &*self.surroundings.neighbours);
        let worlds = Worlds { saved: &self.saved, head, base, checkouts, neighbours };
        let mut used: BTreeSet<RelPath> = held_now().map(|it| it.provider.clone()).collect();
        let mut recorded = self.past.refresh(&worlds, &used, memory, today);
        let links = link(&self.saved, &self.past, &self.surroundings, today);
        let newly_used = links
            .dependencies
            .iter()
            .filter(|it| it.provider.is_outside() && used.insert(it.provider.clone()));
        if newly_used.count() > 0 {
            recorded = self.past.refresh(&worlds, &used, memory, today);
        }
        let is_base_saved = base.analyses.len() == self.saved.analyses.len()
            && base
                .analyses
                .iter()
                .zip(&self.saved.analyses)
                .all(|(a, b)| Arc::ptr_eq(a, b) || a.digest.is_empty() && b.digest.is_empty());
        self.base_dependencies = if is_base_saved {
            links.dependencies.clone()
        } else {
            link(base, &Past::default(), &self.surroundings, today).dependencies
        };
        let seen = Observation {
            root: &self.index.root,
            worlds: &worlds,
            links: &links,
            past: &self.past,
            unlinked,
            today,
        };
        let kept = held.and_then(|held| self.remembered.refresh(held, &seen, memory));
        let recalled = load_analyses(memory).map(|analyses| self.analyses = analyses);
        self.troubles.extend(
            recorded
                .and(kept)
                .and(recalled)
                .and(stated)
                .and(synced)
                .err()
                .map(|trouble| format!("API history is not being remembered: {trouble}")),
        );

        self.earlier_texts.clear();
        let mut texts = Texts {
            index: &mut self.index,
            checkouts: &self.checkouts,
            buffers: &self.buffers,
            known: &mut self.earlier_texts,
        };
        self.past
            .apps
            .values()
            .filter(|past| past.recent.len() == 1)
            .for_each(|unversioned| texts.keep(&unversioned.recent[0]));
        self.now = self.saved.clone();
        self.analyser.release_unused();
        self.index.release_unused();
        self.buffers.mark_all_pending();
        self.is_stale = true;
        Ok(())
    }

    fn surround(&mut self, listing: &Listing, settings: &[(RelPath, Settings)]) {
        let root_name = self.index.root.path().file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (repositories, settings) = (listing.repositories.clone(), settings.to_vec());
        self.surroundings = Surroundings { root_name, repositories, settings, ..Surroundings::default() };
    }

    /// A checkout as it is saved, at its HEAD and at its base, without its memory.
    pub(crate) fn read_alone(checkout: &Linked) -> Result<(World, [World; 2]), Error> {
        let mut alone = Self::new(checkout.root.clone(), checkout.cache_folder.clone());
        alone.surround(&checkout.listing, &checkout.settings);
        alone.read_files(&checkout.listing, None, &|_, _| {})?;
        Ok((alone.saved, alone.committed))
    }

    /// The root's own repository at a revision, or else as it is saved.
    pub(crate) fn world_at(
        &mut self,
        revision: Option<&str>,
        listing: &Listing,
        settings: &[(RelPath, Settings)],
    ) -> Result<World, Error> {
        self.surround(listing, settings);
        let repository =
            Repository::all(&self.index.root, listing).into_iter().find(|it| it.folder.is_root());
        let missing = || {
            Error::BadInput(format!(
                "`{}` is no file, and there is no git repository here",
                revision.unwrap_or(".")
            ))
        };
        let repository = repository.ok_or_else(missing)?;
        in_pool(|| {
            let mut snapshot = match revision {
                Some(name) => self.index.commit(&repository, &repository.resolve(name)?, listing)?,
                None => self.index.disk(listing, &|_, _| {}),
            };
            let nested = || listing.repositories.iter().filter(|folder| !folder.is_root());
            snapshot.files.retain(|path, _| nested().all(|folder| path.inside(folder.as_str()).is_none()));
            Ok(self.analyser.world(snapshot, &self.surroundings))
        })
    }

    /// Why no pass can be given, in a shallow clone that serves an API and has no base.
    pub fn missing_base(&self) -> Option<GitError> {
        (self.checkouts.lacks_base && (self.saved.serves() || self.committed[0].serves()))
            .then_some(GitError::ShallowHistory)
    }

    fn read_files(
        &mut self,
        listing: &Listing,
        base: Option<&str>,
        progress: crate::index::Progress<'_>,
    ) -> Result<(), Error> {
        let mut disk = self.index.disk(listing, progress);
        let troubles = self.checkouts.refresh(&mut self.index, listing, base)?;
        let committed = [Point::Head, Point::Base].map(|point| self.checkouts.snapshot(point, &disk));
        for (path, file) in disk.files.iter_mut().filter(|(_, file)| !file.is_sound()) {
            *file = file.clone().or_earlier(committed[0].files.get(path));
        }
        self.saved = self.analyser.world(disk, &self.surroundings);
        self.committed = committed.map(|snapshot| self.analyser.world(snapshot, &self.surroundings));
        if self.saved.serves() {
            self.troubles.extend(troubles.iter().map(ToString::to_string));
        }
        Ok(())
    }

    /// Lays an editor's text over the saved file. `None` takes it away again.
    pub fn set_buffer(&mut self, path: &RelPath, document: Option<&Document>) {
        if Self::reads(path) {
            self.buffers.set(path, document);
        }
    }

    /// Brings the results up to date, which costs nothing if nothing has changed.
    pub fn report(&mut self) -> &Report {
        let changes = self.buffers.take_changes(&self.saved, &self.now, &self.index.root);
        if !changes.is_empty() {
            in_pool(|| self.analyser.update(&mut self.now, changes, &self.surroundings));
            self.is_stale = true;
        }
        if std::mem::take(&mut self.is_stale) {
            self.write_report();
        }
        &self.report
    }

    fn write_report(&mut self) {
        let (world, past) = (&self.now, &self.past);
        self.links = link(world, past, &self.surroundings, self.today);
        self.impacts = Comparison {
            world,
            past,
            links: &self.links,
            remembered: &self.remembered,
            base_dependencies: &self.base_dependencies,
            today: self.today,
        }
        .impacts();
        let mut waivers =
            Waivers::new(self.surroundings.settings.iter().flat_map(|(_, it)| &it.waive), self.today);
        self.impacts.retain_mut(|impact| waivers.leaves(impact, &world.apps[impact.provider]));
        let known = self
            .links
            .dependencies
            .iter()
            .chain(self.remembered.unseen())
            .filter(|it| !it.provider.is_outside());
        let consumers =
            Vec::from_iter(known.map(|it| &it.consumer).collect::<BTreeSet<_>>().into_iter().cloned());
        let pulled = self.sync_state.as_ref().and_then(|state| state.age(self.today));
        let coverage = report::coverage(world, &self.links, &consumers, pulled);
        self.report = Report { coverage, consumers, notes: report::notes(world), ..Report::default() };
        self.report
            .notes
            .extend(self.troubles.iter().map(|message| Note { location: None, message: message.clone() }));
        let mut texts = Texts {
            index: &mut self.index,
            checkouts: &self.checkouts,
            buffers: &self.buffers,
            known: &mut self.earlier_texts,
        };
        for impact in &self.impacts {
            let location = report::place_of(impact, revision_before(impact, world, past), world, &mut texts);
            let api = &world.apps[impact.provider];
            report::add_impact(&mut self.report, impact, api, location, waivers.expiry(impact, api));
        }
        report::add_vanished(
            &mut self.report,
            world,
            &self.committed,
            &self.base_dependencies,
            &self.links,
            &mut waivers,
        );
        if waivers.used() > 0 {
            self.report.coverage +=
                &format!(" {} applied.", precedent_base::words::count(waivers.used(), "waiver"));
        }
        report::add_misreads(&mut self.report, world, past, &self.links);
        self.report.findings.sort_by(|a, b| a.location.cmp(&b.location));
    }

    /// `document` is the file in which the finding stands.
    pub fn fixes(&mut self, finding_id: &str, document: &Document) -> Vec<Fix> {
        let Some(finding) = self.report().findings.iter().find(|finding| finding.id == finding_id).cloned()
        else {
            return Vec::new();
        };
        let detail = |key: &str| finding.details.get(key)?.as_str();
        if let Some((wrong, right)) = detail("field").zip(detail("suggestion")) {
            return fixes::for_misspelling(&finding.location, wrong, right, document).into_iter().collect();
        }
        let impact = self
            .impacts
            .iter()
            .find(|impact| report::finding_id(impact, &self.now.apps[impact.provider]) == finding_id);
        let Some((impact, before)) = impact
            .filter(|impact| self.now.apps[impact.provider].is_own())
            .and_then(|impact| Some((impact, revision_before(impact, &self.now, &self.past)?)))
        else {
            return Vec::new();
        };
        let mut texts = Texts {
            index: &mut self.index,
            checkouts: &self.checkouts,
            buffers: &self.buffers,
            known: &mut self.earlier_texts,
        };
        fixes::for_impact(
            impact,
            before,
            texts.earlier(before, &finding.location.path).as_deref(),
            &finding.location,
            document,
        )
    }

    /// The folders of linked checkouts in which a change could alter a finding here.
    pub fn linked_folders(&self) -> BTreeSet<RelPath> {
        let dependencies = || self.links.dependencies.iter();
        let providers = dependencies()
            .filter(|it| it.provider.is_outside())
            .map(|it| &it.provider)
            .collect::<BTreeSet<_>>();
        let analyses =
            providers.into_iter().filter_map(|folder| Some(&self.now.analyses[self.now.app_at(folder)?]));
        let declaring =
            analyses.flat_map(|analysis| analysis.surface_places.0.iter().map(|place| &place.path));
        let files = dependencies().flat_map(Dependency::locations).map(|at| &at.path).chain(declaring);
        files.filter(|path| path.is_outside()).map(RelPath::parent).collect()
    }

    /// Those that the code shows now, and those that are only remembered.
    pub(crate) fn dependencies_on(&self, provider: &RelPath) -> Vec<&Dependency> {
        self.links
            .dependencies
            .iter()
            .chain(self.remembered.unseen())
            .filter(|dependency| dependency.provider == *provider)
            .collect()
    }
}

fn revision_before<'p>(impact: &Impact, world: &World, past: &'p Past) -> Option<&'p Served> {
    past.versions(&world.apps[impact.provider].folder)
        .into_iter()
        .map(|(served, _)| served)
        .find(|served| served.digest == impact.before)
}
