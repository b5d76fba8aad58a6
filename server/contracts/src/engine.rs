//! The state behind every API feature, and the order in which it is brought up to date.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
};

use precedent_base::{Date, Fix, RelPath};
use precedent_memory::Memory;
use precedent_project::{BlobId, GitError, Listing, Repository, Root};
use precedent_syntax::Document;
use rustc_hash::FxHashMap;

use crate::{
    Error, Linked, Report, Settings,
    analysis::{Analysis, Pace},
    apps::{App, Surroundings},
    buffers::Buffers,
    cache::Cache,
    checkouts::{Checkout, Checkouts, Point, Survey},
    commands::{Recorded, SyncState, load_analyses},
    dependency::Dependency,
    fixes,
    impact::Comparison,
    index::Index,
    links::{Links, Touched, Versions},
    losses::Wanted,
    lower::FileKind,
    manifest,
    neighbours::{Neighbour, Neighbours},
    past::{Past, Worlds},
    pool::{beside_pool, in_pool},
    position::committed,
    remembered::{self, Observation, Remembered},
    report::Reporter,
    snapshot::Snapshot,
    texts::Texts,
    world::{Analyser, World},
};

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
    /// For a command that needs more of the history than a scan reads.
    memory_file: PathBuf,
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
    /// What decided which of the older revisions `past` holds. `None` if there are none.
    wanted: Option<Wanted>,
    /// By provider.
    base_dependencies: BTreeMap<RelPath, Vec<Dependency>>,
    pub(crate) remembered: Remembered,
    pub(crate) analyses: BTreeMap<String, Recorded>,

    pub(crate) is_stale: bool,
    pub(crate) links: Links,
    reporter: Reporter,
}

impl Contracts {
    pub fn new(root: Root, cache_folder: PathBuf) -> Self {
        Self {
            index: Index::new(root, Cache::new(cache_folder)),
            analyser: Analyser::default(),
            surroundings: Surroundings::default(),
            neighbours: Neighbours::default(),
            memory_file: PathBuf::new(),
            today: Date::default(),
            checkouts: Checkouts::default(),
            buffers: Buffers::default(),
            earlier_texts: FxHashMap::default(),
            saved: World::default(),
            now: World::default(),
            committed: Default::default(),
            past: Past::default(),
            wanted: None,
            base_dependencies: BTreeMap::new(),
            remembered: Remembered::default(),
            analyses: BTreeMap::new(),

            is_stale: false,
            links: Links::default(),
            reporter: Reporter::default(),
        }
    }

    /// Whether a file of this name and place is analysed.
    pub fn reads(path: &RelPath) -> bool {
        !matches!(FileKind::of(path), None | Some(FileKind::OtherLanguage(_))) && !Listing::skips(path)
    }

    /// Whether a file that is read is also parsed, as a bundled script is not.
    pub fn parses(path: &RelPath, text: &str) -> bool {
        matches!(FileKind::of(path), Some(FileKind::Source(language)) if !crate::lower::is_bundled(language, text))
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
        (self.today, self.memory_file, self.reporter) =
            (today, memory.path().to_owned(), Reporter::default());
        let (files, held) =
            beside_pool(|| self.read_files(listing, base, progress), || remembered::load(memory));
        let stated = manifest::load(memory).map(|manifests| self.surroundings.manifests = manifests);
        let synced =
            SyncState::load(memory).map(|state| self.reporter.pulled = state.and_then(|it| it.age(today)));
        let held_now = || held.iter().flat_map(|held| held.current.values());
        self.analyser.known_consumers = held_now().filter_map(|it| it.consumer_folder.clone()).collect();
        in_pool(|| self.analyse_files(files, listing, base))?;
        // All of this is made anew below, and in a large workspace two of each would be felt.
        (self.links, self.base_dependencies, self.remembered, self.now) = Default::default();

        let [head, base] = &self.committed;
        let (checkouts, neighbours) = (&self.checkouts, &*self.surroundings.neighbours);
        let worlds = Worlds { saved: &self.saved, head, base, checkouts, neighbours };
        let mut used: BTreeSet<RelPath> = held_now().map(|it| it.provider.clone()).collect();
        let mut look_back = |used: &BTreeSet<RelPath>| {
            let mut recorded = self.past.refresh(&worlds, used, memory, today);
            self.wanted = self
                .past
                .has_older()
                .then(|| Wanted::new(&self.saved, &self.surroundings.manifests, held_now()));
            if let Some(wanted) = &mut self.wanted {
                recorded = recorded.and(self.past.recall(Some((wanted, &mut self.index.cache)), memory));
            }
            (recorded, Links::new(&self.saved, &self.past, &self.surroundings, today))
        };
        let (mut recorded, mut links) = look_back(&used);
        if links
            .dependencies()
            .filter(|it| it.provider.is_outside() && used.insert(it.provider.clone()))
            .count()
            > 0
        {
            (recorded, links) = look_back(&used);
        }
        let is_same = |(a, b): (&Arc<Analysis>, &Arc<Analysis>)| {
            Arc::ptr_eq(a, b) || a.digest.is_empty() && b.digest.is_empty()
        };
        let is_base_saved = base.analyses.len() == self.saved.analyses.len()
            && base.analyses.iter().zip(&self.saved.analyses).all(is_same)
            && base.manifests.iter().map(|it| &it.manifest).eq(self
                .saved
                .manifests
                .iter()
                .map(|it| &it.manifest));
        let at_base = (!is_base_saved).then(|| Links::new(base, &Past::default(), &self.surroundings, today));

        for dependency in at_base.as_ref().unwrap_or(&links).dependencies() {
            self.base_dependencies.entry(dependency.provider.clone()).or_default().push(dependency.clone());
        }
        let seen = Observation {
            root: &self.index.root,
            worlds: &worlds,
            links: &links,
            past: &self.past,
            at_base: &self.base_dependencies,
            unlinked,
            today,
        };
        let kept = held.and_then(|held| self.remembered.refresh(held, &seen, memory));
        let recalled = load_analyses(memory).map(|analyses| self.analyses = analyses);
        self.reporter.troubles.extend(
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
        self.checkouts.keep_ancestry(&mut self.index.cache);
        self.buffers.mark_all_pending();
        self.links = links;
        self.write_report(None);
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
        let files = alone.read_files(&checkout.listing, None, &|_, _| {});
        alone.analyse_files(files, &checkout.listing, None)?;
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
                Some(name) => {
                    let files = committed(&repository, &repository.resolve(name)?, &mut self.index.cache)?;
                    self.index.commit(&repository, files, listing)?
                }
                None => self.index.disk(listing, &|_, _| {}),
            };
            let nested = || listing.repositories.iter().filter(|folder| !folder.is_root());
            snapshot.files.retain(|path, _| nested().all(|folder| path.inside(folder.as_str()).is_none()));
            Ok(self.analyser.world(snapshot, &self.surroundings, Some(&mut self.index.cache)))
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
    ) -> (Snapshot, Survey) {
        let (root, mut cache) = (self.index.root.clone(), self.index.cache.twin());
        rayon::join(
            || self.index.disk(listing, progress),
            || self.checkouts.survey(&root, listing, base, &mut cache),
        )
    }

    fn analyse_files(
        &mut self,
        (mut disk, survey): (Snapshot, Survey),
        listing: &Listing,
        base: Option<&str>,
    ) -> Result<(), Error> {
        let troubles = self.checkouts.refresh(survey, &mut self.index, listing, base)?;
        let committed = [Point::Head, Point::Base].map(|point| self.checkouts.snapshot(point, &disk));
        for (path, file) in disk.files.iter_mut().filter(|(_, file)| !file.is_sound()) {
            *file = file.clone().or_earlier(committed[0].files.get(path));
        }
        self.saved = self.analyser.world(disk, &self.surroundings, Some(&mut self.index.cache));
        let mut world = |snapshot: Snapshot, other: &World| match snapshot.is_same_as(&other.snapshot) {
            true => other.clone(),
            false => self.analyser.world(snapshot, &self.surroundings, Some(&mut self.index.cache)),
        };
        let [head, base] = committed;
        let head = world(head, &self.saved);
        let mut base = world(base, &head);
        for Neighbour { app, at_base, .. } in &self.surroundings.neighbours {
            base.app_at(&app.folder)
                .zip(at_base.clone())
                .into_iter()
                .for_each(|(index, it)| base.analyses[index] = it);
        }
        let is_removed = |app: &&App| {
            let is_untracked =
                |checkout: &Checkout| checkout.repository.tracks(&app.main_file()).is_ok_and(|is| !is);
            self.saved.counterpart(app, &head).is_none()
                && self.checkouts.holding(&app.folder).is_some_and(is_untracked)
        };
        self.reporter.vanished.removed =
            head.apps.iter().filter(is_removed).map(|app| app.folder.clone()).collect();
        self.committed = [head, base];
        if self.saved.serves() {
            self.reporter.troubles.extend(troubles.iter().map(ToString::to_string));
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
        self.take_edits(Pace::AtOnce)
    }

    /// As [`Contracts::report`], also for the edits that are too costly to follow on each keystroke.
    pub fn catch_up(&mut self) -> &Report {
        self.take_edits(Pace::AfterPause)
    }

    /// Whether such an edit has come since this was last asked.
    pub fn has_fallen_behind(&mut self) -> bool {
        std::mem::take(&mut self.buffers.has_deferred)
    }

    fn take_edits(&mut self, pace: Pace) -> &Report {
        let changes = self.buffers.take_changes(&self.saved, &self.now, &self.index.root, pace);
        let has_changes = !changes.is_empty();
        let edited = if has_changes {
            self.analyser.update(&mut self.now, changes, &self.surroundings)
        } else {
            Some(Vec::new())
        };
        if let Some(wanted) = self.wanted.as_mut().filter(|_| has_changes)
            && wanted.widen(&self.now, edited.as_deref())
        {
            // Trouble with the memory was noted by the scan.
            self.past.recall(Some((wanted, &mut self.index.cache)), &Memory::at(&self.memory_file)).ok();
            self.is_stale = true;
        }
        match edited.filter(|_| !std::mem::take(&mut self.is_stale)) {
            Some(_) if !has_changes => {}
            Some(edited) => {
                let touched = self.links.update(
                    &edited,
                    &Versions::new(&self.now, &self.past),
                    &self.surroundings,
                    self.today,
                );
                self.write_report(Some(touched));
            }
            None => {
                self.links = Links::new(&self.now, &self.past, &self.surroundings, self.today);
                self.write_report(None);
            }
        }
        &self.reporter.report
    }

    fn write_report(&mut self, touched: Option<Touched>) {
        let seen = Comparison {
            world: &self.now,
            past: &self.past,
            links: &self.links,
            remembered: &self.remembered,
            base_dependencies: &self.base_dependencies,
            today: self.today,
        };
        let mut texts = Texts {
            index: &mut self.index,
            checkouts: &self.checkouts,
            buffers: &self.buffers,
            known: &mut self.earlier_texts,
        };
        self.reporter.update(&seen, touched, &self.committed, &self.surroundings, &mut texts);
    }

    /// For a command that may name anything that was ever served. Trouble with the memory was noted by the scan.
    pub(crate) fn recall_whole_history(&mut self) -> &Report {
        self.past.recall(None, &Memory::at(&self.memory_file)).ok();
        self.report()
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
            .reporter
            .impact_of(finding_id, &self.now)
            .map(|impact| (impact, &self.now.apps[impact.provider]));
        let Some((impact, before)) = impact
            .filter(|(_, api)| api.is_own())
            .and_then(|(impact, api)| Some((impact, self.past.served(&api.folder, &impact.before)?)))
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
        let dependencies = || self.links.dependencies();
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
    pub(crate) fn dependencies_on<'c>(&'c self, provider: &'c RelPath) -> Vec<&'c Dependency> {
        let linked =
            self.now.app_at(provider).into_iter().flat_map(|app| self.links.dependencies_on(app, provider));
        linked.chain(self.remembered.unseen().filter(|dependency| dependency.provider == *provider)).collect()
    }
}
