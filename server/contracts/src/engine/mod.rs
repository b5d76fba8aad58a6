//! The state behind every API feature, and how it follows an editor's buffers.

mod completeness;
mod elsewhere;
mod scan;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
};

use api_source::lower::FileKind;
use precedent_base::{Date, Fix, RelPath};
use precedent_memory::Memory;
use precedent_project::{BlobId, Listing, Root};
use precedent_syntax::Document;
use rustc_hash::FxHashMap;

pub(crate) use self::completeness::damaged_providers;
use crate::{
    Report,
    analysis::Pace,
    apps::Surroundings,
    buffers::{Buffers, Effort},
    cache::Cache,
    checkouts::Checkouts,
    commands::{Recorded, Unjoined},
    dependency::Dependency,
    doubts::Inquiries,
    fixes,
    impact::Comparison,
    index::Index,
    links::{Links, Touched, Versions},
    losses::Wanted,
    neighbours::Neighbours,
    past::Past,
    remembered::Remembered,
    report::Reporter,
    texts::Texts,
    world::{Analyser, World},
};

pub use self::{
    completeness::{Compared, Completeness},
    scan::Scan,
};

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
    pub(crate) unjoined: Vec<Unjoined>,
    completeness: Completeness,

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
            unjoined: Vec::new(),
            completeness: Completeness::default(),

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
        matches!(FileKind::of(path), Some(FileKind::Source(language)) if !api_source::lower::is_bundled(language, text))
    }

    /// Lays an editor's text over the saved file. `None` takes it away again.
    pub fn set_buffer(&mut self, path: &RelPath, document: Option<&Document>) {
        if Self::reads(path) {
            self.buffers.set(path, document);
        }
    }

    /// Brings the results up to date, which costs nothing if nothing has changed.
    pub fn report(&mut self) -> &Report {
        self.take_edits(Effort::Question)
    }

    /// As [`Contracts::report`], without even moving the places in the files of a large application.
    pub fn report_at_keystroke(&mut self) -> &Report {
        self.take_edits(Effort::Keystroke)
    }

    /// As [`Contracts::report`], also for the edits that are too costly to follow on each keystroke.
    pub fn catch_up(&mut self) -> &Report {
        self.take_edits(Effort::CatchUp)
    }

    /// Whether there are such edits.
    pub fn has_fallen_behind(&self) -> bool {
        self.buffers.waiting.values().any(|&pace| pace == Pace::InBackground)
    }

    /// The buffers whose findings are those of an earlier text.
    pub fn unanalysed_buffers(&self) -> BTreeSet<RelPath> {
        self.buffers.waiting.keys().cloned().collect()
    }

    fn take_edits(&mut self, effort: Effort) -> &Report {
        let has_findings = |path: &RelPath| {
            let Report { findings, marks, .. } = &self.reporter.report;
            findings.iter().chain(marks).any(|it| it.location.path == *path)
        };
        let changes =
            self.buffers.take_changes(&self.saved, &self.now, &self.index.root, effort, has_findings);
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
            base: &self.committed[1],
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
        let old_text = texts.earlier(before, &finding.location.path);
        let (app, owner, endpoints) = (impact.provider, impact.change.owner, &impact.endpoints);
        let provider =
            fixes::Provider { world: &self.now, app, owner, endpoints, read: &|path| texts.current(path) };
        fixes::for_impact(&provider, impact, before, old_text.as_deref(), &finding.location, document)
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
        let declaring = analyses.flat_map(|analysis| analysis.surface_places.iter().map(|place| &place.path));
        let files = dependencies().flat_map(Dependency::locations).map(|at| &at.path).chain(declaring);
        files.filter(|path| path.is_outside()).map(RelPath::parent).collect()
    }

    pub(crate) fn inquiries(&self) -> Inquiries<'_> {
        Inquiries {
            world: &self.now,
            base: &self.committed[1],
            links: &self.links,
            versions: Versions::new(&self.now, &self.past),
            today: self.today,
        }
    }

    /// Those that the code shows now, and those that are only remembered.
    pub(crate) fn dependencies_on<'c>(&'c self, provider: &'c RelPath) -> Vec<&'c Dependency> {
        let linked =
            self.now.app_at(provider).into_iter().flat_map(|app| self.links.dependencies_on(app, provider));
        linked.chain(self.remembered.unseen().filter(|dependency| dependency.provider == *provider)).collect()
    }
}
