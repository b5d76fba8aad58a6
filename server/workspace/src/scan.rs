//! Reading the disk, git and the memory. A scan is a value, so the server can run it on another thread.

use std::{path::PathBuf, sync::Arc};

use precedent_base::Date;
use precedent_contracts::sharing::{LinkPlan, unlinked};
use precedent_memory::Memory;
use precedent_project::{Home, Listing, Repository, Root};
use precedent_promises::{Errand, Sweep, Swept};

use crate::{
    Context, Note, Workspace,
    api::Lent,
    promises::{self, Promised},
    settings_files::ProjectFiles,
};

/// The state that a scan takes with it.
pub(crate) struct Index {
    /// A connection of its own, to which every other one's writes are news.
    memory: Memory,
    memory_version: Option<i64>,
    promises: Sweep,
}

impl Index {
    pub(crate) fn new(context: &Context) -> Self {
        Self { memory: Memory::at(context.memory.path()), memory_version: None, promises: Sweep::default() }
    }
}

pub struct Scan {
    root: Root,
    home: Home,
    links: LinkPlan,
    base: Option<String>,
    today: Date,
    index: Index,
    /// False for a lone file, whose empty listing would read as the removal of everything.
    is_walked: bool,
    /// `None` then, and while contracts are off.
    api: Option<Lent>,
    promises: Errand,
    project_files: ProjectFiles,
}

pub struct Scanned {
    scan: Scan,
    listing: Listing,
    promises: Swept,
    notes: Vec<Note>,
    outcome: anyhow::Result<()>,
}

impl Scan {
    /// `progress` is told how many files are done, and of how many.
    pub fn run(mut self, progress: &(dyn Fn(usize, usize) + Sync)) -> Scanned {
        self.index.memory_version = self.index.memory.outside_version().ok().flatten();
        let listing = match self.is_walked {
            true => rayon::join(|| Listing::of(&self.root), || self.promises.me(&self.root)).0,
            false => Listing::default(),
        };
        self.project_files.reload(&self.root, &listing);
        let settings = self.project_files.api_settings();
        let (linked, notes) = self.links.read(&self.root, &self.home, |root, listing| {
            let mut files = ProjectFiles::default();
            files.reload(root, listing);
            files.api_settings()
        });
        let (base, memory, today) = (self.base.as_deref(), &self.index.memory, self.today);
        let others =
            self.root.in_other_work_trees().into_iter().map(|root| Memory::at(self.home.memory_file(&root)));
        let scan = precedent_contracts::Scan {
            listing: &listing,
            settings: &settings,
            base,
            memory,
            today,
            linked: &linked,
            unlinked: &unlinked(&self.home),
            missing: &self.links.missing(&self.root),
            other_memories: &Vec::from_iter(others),
            progress,
        };
        if !self.is_walked {
            return Scanned { scan: self, listing, notes, promises: Swept::default(), outcome: Ok(()) };
        }
        let (errand, sweep, files) = (&self.promises, &mut self.index.promises, (&self.root, &listing));
        let (ledger, mut read) = (errand.ledger(&self.root, memory), None);
        let outcome = rayon::in_place_scope(|beside| {
            beside.spawn(|_| {
                let (folders, reads_todos) =
                    promises::wanted(&errand.user, &self.root, &mut self.project_files);
                read = Some(sweep.read(errand, files, (&folders, reads_todos), ledger, today));
            });
            self.api.as_mut().map_or(Ok(()), |api| api.scan(scan))
        });
        let contracts = self.api.as_ref().map(|api| &api.contracts);
        let uses = contracts.filter(|_| outcome.is_ok()).map(Promised::uses).unwrap_or_default();
        let seen = (uses, contracts.is_some_and(|it| it.is_visiting_the_past()));
        let promises = read.map(|read| sweep.remember(errand, read, files, (memory, today), seen));
        let outcome = outcome.map_err(Into::into);
        Scanned { scan: self, listing, notes, promises: promises.unwrap_or_default(), outcome }
    }
}

pub(crate) fn truncation(listing: &Listing) -> Option<Note> {
    let (most, remedy) = (Listing::MAX_ENTRIES, "Name what can be left out in .precedentignore");
    listing
        .truncated
        .then(|| Note::general(format!("only the first {most} files and folders were looked at. {remedy}")))
}

impl Scanned {
    pub fn folders(&self) -> impl Iterator<Item = PathBuf> {
        let linked = self.scan.api.iter().flat_map(Lent::linked_folders);
        self.listing.folders.iter().cloned().chain(linked).map(|folder| self.scan.root.absolute(&folder))
    }

    /// Where git writes on a commit or a branch switch. Asks git.
    pub fn git_folders(&self) -> Vec<PathBuf> {
        if !self.scan.is_walked {
            return Vec::new();
        }
        Repository::all(&self.scan.root, &self.listing).iter().flat_map(Repository::state_folders).collect()
    }
}

impl Workspace {
    /// Until [`Workspace::finish_scan`], cross-file results stay as they were and the rest keeps working.
    pub fn start_scan(&mut self) -> Scan {
        let is_walked = !self.options.lone && self.is_enabled();
        Scan {
            is_walked,
            root: self.context.root.clone(),
            home: self.context.home.clone(),
            links: if is_walked { self.link_plan() } else { LinkPlan::default() },
            base: self.options.base.clone(),
            today: self.context.today(),
            api: (is_walked && self.features.switches.apis != Some(false))
                .then(|| self.features.api.lend(&self.context)),
            index: self.index.take().unwrap_or_else(|| Index::new(&self.context)),
            promises: self.features.promises.errand(&self.context),
            project_files: self.context.project_files.borrow().clone(),
        }
    }

    pub fn finish_scan(&mut self, scanned: Scanned) -> anyhow::Result<()> {
        let Scanned { scan, listing, notes, promises, outcome } = scanned;
        self.features.promises.swept = promises;
        self.index = Some(scan.index);
        if let Some(lent) = scan.api {
            self.features.api.take_back(lent);
        }
        self.scan_notes = Vec::from_iter(truncation(&listing));
        self.scan_notes.extend(notes);
        self.context.project_files.replace(scan.project_files);
        self.context.listing = Arc::new(listing);
        self.refresh();
        outcome
    }

    /// Whether a scan would find the files and the memory as the last one did. Git and linked checkouts are not asked.
    pub fn is_as_scanned(&self) -> bool {
        !self.memory_changed() && Listing::of(&self.context.root) == *self.context.listing
    }

    /// Whether anything but the last scan has written to the memory since that scan began.
    pub fn memory_changed(&self) -> bool {
        self.index.as_ref().is_some_and(|index| {
            index.memory.outside_version().is_ok_and(|version| version != index.memory_version)
        })
    }
}
