//! Bringing the state up to date with the disk, git and the memory, in that order.

use std::{collections::BTreeSet, path::PathBuf};

use precedent_base::{Date, RelPath};
use precedent_memory::Memory;
use precedent_project::{Listing, Repository};

use super::{Completeness, Contracts, completeness::unfetched_cause};
use crate::{
    Error, Linked, Settings,
    apps::{App, Surroundings},
    checkouts::{Checkout, Point, Survey, unfetched},
    commands::{SyncState, load_analyses},
    links::Links,
    losses::Wanted,
    manifest,
    neighbours::Neighbour,
    past::Worlds,
    pool::{beside_pool, in_pool},
    position::committed,
    remembered::{self, Observation},
    report::Reporter,
    snapshot::Snapshot,
    texts::Texts,
    world::World,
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
    /// Linked folders that are missing.
    pub missing: &'a [RelPath],
    /// Those of the repository's other work trees, whose declared and imported consumers count here too.
    pub other_memories: &'a [Memory],
    /// Called with the number of files read so far, and the number to read.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

impl Contracts {
    /// Reads what changed on disk, in git and in the memory, and remembers it. Only a missing explicit base
    /// is an error: other trouble with git or the memory becomes a note, and the rest keeps working.
    pub fn scan(&mut self, scan: Scan<'_>) -> Result<(), Error> {
        let Scan {
            listing,
            settings,
            base,
            memory,
            today,
            linked,
            unlinked,
            missing,
            other_memories,
            progress,
        } = scan;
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
        let elsewhere = self.recall_other_work_trees(other_memories);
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
        for dependency in links.dependencies_at(base, &self.saved, &self.surroundings, today) {
            self.base_dependencies.entry(dependency.provider.clone()).or_default().push(dependency);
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

        self.remembered.add_unseen(elsewhere);
        self.completeness = Completeness::default();
        in_pool(|| self.add_later_uses(listing));
        self.assess_completeness(missing);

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
        self.join_declarations(memory);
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

    /// The root's own repository and its submodules at a revision, or else as they are saved.
    pub(crate) fn world_at(
        &mut self,
        revision: Option<&str>,
        listing: &Listing,
        settings: &[(RelPath, Settings)],
    ) -> Result<World, Error> {
        self.surround(listing, settings);
        let (mut own, nested): (Vec<_>, Vec<_>) =
            Repository::all(&self.index.root, listing).into_iter().partition(|it| it.folder.is_root());
        let missing = || {
            Error::BadInput(format!(
                "`{}` is no file, and there is no git repository here",
                revision.unwrap_or(".")
            ))
        };
        let repository = own.pop().ok_or_else(missing)?;
        let commit = repository.resolve(revision.unwrap_or("HEAD"))?;
        in_pool(|| {
            let mut snapshot = match revision {
                Some(_) => self.files_at(&repository, &commit, listing)?,
                None => self.index.disk(listing, &|_, _| {}),
            };
            for inner in &nested {
                match (repository.pin(&commit, &inner.folder)?, revision) {
                    (Some(pin), Some(_)) => {
                        snapshot.files.extend(self.files_at(inner, &inner.resolve(&pin)?, listing)?.files)
                    }
                    (Some(_), None) => {}
                    (None, _) => {
                        snapshot.files.retain(|path, _| path.inside(inner.folder.as_str()).is_none())
                    }
                }
            }
            Ok(self.analyser.world(snapshot, &self.surroundings, Some(&mut self.index.cache)))
        })
    }

    fn files_at(
        &mut self,
        repository: &Repository,
        commit: &str,
        listing: &Listing,
    ) -> Result<Snapshot, Error> {
        let listed = committed(repository, commit, &mut self.index.cache)?;
        let snapshot = self.index.commit(repository, listed, listing)?;
        if let Some(path) = unfetched(&snapshot).next() {
            return Err(Error::BadInput(unfetched_cause(&repository.folder, path, commit, false)));
        }
        Ok(snapshot)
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
            || self.checkouts.survey(&root, listing, (base, &self.surroundings.settings), &mut cache),
        )
    }

    fn analyse_files(
        &mut self,
        (mut disk, survey): (Snapshot, Survey),
        listing: &Listing,
        base: Option<&str>,
    ) -> Result<(), Error> {
        let troubles = self.checkouts.refresh(survey, &mut self.index, listing, base)?;
        self.checkouts.fill_sparse(&mut disk);
        let committed = [Point::Head, Point::Base].map(|point| self.checkouts.snapshot(point, &disk));
        for (path, file) in disk.files.iter_mut().filter(|(_, file)| !file.is_sound()) {
            *file = file.clone().or_earlier(committed[0].files.get(path));
        }
        // The oldest first, so that an edit's analysis can start from that of what it edits.
        let [head, base] = committed;
        let mut base = self.analyser.world(base, &self.surroundings, Some(&mut self.index.cache));
        let mut world = |snapshot: Snapshot, other: &World| match snapshot.is_same_as(&other.snapshot) {
            true => other.clone(),
            false => self.analyser.world(snapshot, &self.surroundings, Some(&mut self.index.cache)),
        };
        let head = world(head, &base);
        self.saved = world(disk, &head);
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
}
