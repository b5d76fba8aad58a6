//! Contracts, as a feature of the workspace.

mod navigation;
mod sharing;

use std::{
    collections::BTreeSet,
    mem,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
};

use anyhow::{Context as _, ensure};
use precedent_base::{AgendaItem, Finding, Location, Position, Range, RelPath};
use precedent_contracts::{self as contracts, Contracts};
pub use precedent_contracts::{
    Analysis, ApiList, Compared, Completion, Consumers, Diff, Error, History, Imported, ListFilter, Map,
    Reasoning, Remembered, Rename, Status, Symbol,
};
use precedent_project::Listing;
use precedent_syntax::Document;

pub use self::{navigation::RENAME_COMMAND, sharing::WAIVE_COMMAND};
use crate::{
    Action, Command, Context, Feature, File, Lens, Note, Offer, Report, Workspace, promises::Promised,
};

#[derive(Default)]
pub(crate) struct Api {
    /// `None` before the first scan ends, during any other, and after a fault until the next.
    contracts: Option<Contracts>,
    /// The buffers whose present text `contracts` has not been given.
    changed: BTreeSet<RelPath>,
    /// Those whose present text it has been given, but `report` does not reflect.
    unreported: BTreeSet<RelPath>,
    /// Stands in while a scan has `contracts`.
    report: Report,
    pub(crate) promised: Vec<Promised>,
}

/// The analyser on its way through a scan, or through edits that are too costly for a keystroke.
pub struct Lent {
    pub(crate) contracts: Contracts,
    buffers: Vec<(RelPath, Option<Document>)>,
}

impl Lent {
    /// Ends with the results up to date, so that the thread that answers keystrokes need not compute them.
    pub(crate) fn scan(&mut self, scan: contracts::Scan<'_>) -> Result<(), Error> {
        let outcome = self.contracts.scan(scan);
        self.catch_up();
        outcome
    }

    pub fn catch_up(&mut self) {
        for (path, document) in self.buffers.drain(..) {
            self.contracts.set_buffer(&path, document.as_ref());
        }
        self.contracts.catch_up();
    }

    pub(crate) fn linked_folders(&self) -> BTreeSet<RelPath> {
        self.contracts.linked_folders()
    }
}

impl Api {
    pub(crate) fn lend(&mut self, context: &Context) -> Lent {
        let contracts = self.contracts.take().unwrap_or_else(|| {
            self.changed.extend(context.buffers.keys().cloned());
            Contracts::new(context.root.clone(), context.home.cache_folder(context.root.path()))
        });
        self.unreported.extend(self.changed.iter().cloned());
        let changed = mem::take(&mut self.changed).into_iter();
        Lent {
            contracts,
            buffers: changed.map(|path| (path.clone(), buffer(context, &path).cloned())).collect(),
        }
    }

    pub(crate) fn take_back(&mut self, lent: Lent) {
        self.contracts = Some(lent.contracts);
    }

    /// Asks the analyser, with every buffer up to date. A fault may leave it inconsistent, so it is then dropped.
    pub(crate) fn ask<T>(
        &mut self,
        context: &Context,
        question: impl FnOnce(&mut Contracts, &mut Report) -> T,
    ) -> Option<T> {
        let contracts = self.contracts.as_mut()?;
        for path in mem::take(&mut self.changed) {
            contracts.set_buffer(&path, buffer(context, &path));
        }
        let answer = catch_unwind(AssertUnwindSafe(|| question(contracts, &mut self.report)));
        if answer.is_err() {
            let note = Note::general(
                "APIs are not checked until the next save, after a fault in Precedent. Please report it",
            );
            (self.contracts, self.report) = (None, Report { notes: vec![note], ..Report::default() });
        }
        answer.ok()
    }
}

fn buffer<'c>(context: &'c Context, path: &RelPath) -> Option<&'c Document> {
    let file = context.buffer(path).filter(|file| !file.is_untitled && file.unreadable().is_none());
    file.map(|file| &file.document)
}

impl Feature for Api {
    fn buffer_changed(&mut self, _: &Context, path: &RelPath) {
        self.changed.insert(path.clone());
    }

    fn report(&mut self, context: &Context) -> Option<&Report> {
        let promised = self.promised.clone();
        let unanalysed = self.ask(context, |contracts, kept| {
            let contracts::Report { findings, marks, notes, coverage, .. } = contracts.report_at_keystroke();
            if (findings, marks) != (&kept.findings, &kept.marks) || !promised.is_empty() {
                (kept.findings, kept.marks) = (findings.clone(), marks.clone());
                kept.findings
                    .iter_mut()
                    .chain(&mut kept.marks)
                    .for_each(|it| Promised::annotate(&promised, it));
            }
            kept.notes.clone_from(notes);
            kept.coverage = Vec::from_iter((!coverage.is_empty()).then(|| coverage.clone()));
            contracts.unanalysed_buffers()
        });
        if let Some(unanalysed) = unanalysed {
            self.unreported = unanalysed;
        }
        Some(&self.report)
    }

    fn agenda(&mut self, context: &Context) -> Vec<AgendaItem> {
        self.report(context).iter().flat_map(|it| &it.findings).filter_map(crate::brief::open_break).collect()
    }

    fn hover(&mut self, context: &Context, file: &File, position: Position) -> Option<(Range, String)> {
        let address = |at: &Location| navigation::file_address(context, at);
        let hover = self
            .ask(context, |contracts, _| contracts.hover(&file.path, &file.document, position, &address))??;
        Some((hover.range, hover.markdown + &Promised::hover(&self.promised, &hover.fields)))
    }

    fn lenses(&mut self, context: &Context, file: &File) -> Vec<Lens> {
        let lenses = self.ask(context, |contracts, _| contracts.lenses(&file.path)).unwrap_or_default();
        let convert =
            |contracts::Lens { range, title, locations }| Lens::Locations { range, title, locations };
        lenses.into_iter().map(convert).collect()
    }

    fn references(&mut self, context: &Context, file: &File, position: Position) -> Vec<Location> {
        self.ask(context, |contracts, _| contracts.references(&file.path, &file.document, position))
            .unwrap_or_default()
    }

    fn offers(&mut self, context: &Context, file: &File, range: Range) -> Vec<Offer> {
        let field = self.ask(context, |contracts, _| contracts.field_at(&file.path, range.start)).flatten();
        let offer = |(api, field): (String, String)| {
            let title = format!("Rename {field} on the wire…");
            let arguments = serde_json::json!({ "api": api, "field": field });
            Offer { command: Command { title, name: RENAME_COMMAND, arguments }, is_about_line: false }
        };
        Vec::from_iter(field.map(offer))
    }

    /// A consumer's mark offers the fixes of its finding, which stands in another file.
    fn actions(&mut self, context: &Context, _: &File, finding: &Finding) -> Vec<Action> {
        let fixes = self.ask(context, |contracts, kept| {
            let path = &kept.findings.iter().find(|own| own.id == finding.id)?.location.path;
            context.with_document(path, |document| contracts.fixes(&finding.id, document))
        });
        let can_waive =
            self.ask(context, |contracts, _| contracts.report().can_waive(&finding.id)) == Some(true);
        let waive = Command {
            title: "Waive this, with a reason…".to_owned(),
            name: WAIVE_COMMAND,
            arguments: serde_json::json!({ "id": finding.id }),
        };
        fixes
            .flatten()
            .into_iter()
            .flatten()
            .map(Action::Fix)
            .chain(can_waive.then_some(Action::Command(waive)))
            .collect()
    }
}

/// These need a scan to have ended.
impl Workspace {
    pub fn list_apis(&mut self, filter: &ListFilter) -> anyhow::Result<ApiList> {
        self.with_contracts(|contracts, _| contracts.list(filter))
    }

    pub fn consumers(&mut self, api: Option<&str>, field: Option<&str>) -> anyhow::Result<Consumers> {
        self.with_contracts(|contracts, _| contracts.consumers(api, field))
    }

    pub fn why(&mut self, api: &str, field: &str) -> anyhow::Result<Reasoning> {
        self.with_contracts(|contracts, _| contracts.why(api, field))
    }

    pub fn api_history(&mut self, api: Option<&str>, field: Option<&str>) -> anyhow::Result<History> {
        self.with_contracts(|contracts, _| contracts.history(api, field))
    }

    pub fn remember_dependency(&mut self, app: &str, api: &str, field: &str) -> anyhow::Result<Remembered> {
        self.with_contracts(|contracts, context| {
            contracts.remember(app, api, field, &context.memory, context.today())
        })
    }

    pub fn analyze_change(&mut self, change: &str) -> anyhow::Result<Analysis> {
        self.with_contracts(|contracts, context| contracts.analyze(change, &context.memory, context.today()))
    }

    /// `progress` is told a file, the bytes read of it, and its size.
    pub fn import_usage(
        &mut self,
        files: &[PathBuf],
        app: Option<&str>,
        api: Option<&str>,
        progress: &dyn Fn(&Path, u64, u64),
    ) -> anyhow::Result<Imported> {
        self.with_contracts(|contracts, context| {
            contracts.import(&contracts::Import {
                files,
                app,
                api,
                memory: &context.memory,
                today: context.today(),
                progress,
            })
        })
    }

    /// Needs no scan, and leaves the memory alone. Without `new`, the files as they are saved.
    pub fn diff_revisions(&self, old: &str, new: Option<&str>) -> anyhow::Result<Diff> {
        let Context { root, home, .. } = &self.context;
        let (listing, mut files) = (Listing::of(root), self.context.project_files.borrow().clone());
        files.reload(root, &listing);
        let mut contracts = Contracts::new(root.clone(), home.cache_folder(root.path()));
        Ok(contracts.diff_revisions(old, new, &listing, &files.api_settings(), self.context.today())?)
    }

    /// The analyser, if edits to a large application wait for [`Lent::catch_up`] on another thread.
    pub fn start_catching_up(&mut self) -> Option<Lent> {
        let api = &mut self.features.api;
        let contracts = api.contracts.as_ref().filter(|it| it.has_fallen_behind())?;
        api.unreported.extend(contracts.unanalysed_buffers());
        Some(api.lend(&self.context))
    }

    pub fn finish_catching_up(&mut self, lent: Lent) {
        self.features.api.take_back(lent);
    }

    /// The buffers with findings about an API that are of an earlier text, and so must not be shown anew.
    pub fn outdated_buffers(&mut self) -> BTreeSet<RelPath> {
        let api = &mut self.features.api;
        api.report(&self.context);
        let paths = api.report.findings.iter().chain(&api.report.marks).map(|it| &it.location.path);
        paths.filter(|&path| api.changed.contains(path) || api.unreported.contains(path)).cloned().collect()
    }

    /// Those that use an API of this workspace.
    pub fn known_consumers(&mut self) -> Vec<String> {
        self.features
            .api
            .ask(&self.context, |contracts, _| contracts.report().consumers.clone())
            .unwrap_or_default()
    }

    /// What the APIs were compared with, and why the check was made only in part. With `paths`, as in [`Workspace::check`].
    pub fn completeness(&mut self, paths: &[RelPath]) -> (Vec<Compared>, Vec<Note>) {
        let found = self.features.api.ask(&self.context, |contracts, _| contracts.completeness().clone());
        let Some(contracts::Completeness { bases, gaps }) = found else {
            return (Vec::new(), self.features.api.report.notes.clone());
        };
        let is_wanted = |at: &Location| {
            paths.is_empty() || paths.iter().any(|named| at.path.inside(named.as_str()).is_some())
        };
        let gaps = gaps.into_iter().filter(|gap| gap.location.as_ref().is_none_or(is_wanted));

        (bases, gaps.chain(crate::scan::truncation(&self.context.listing)).collect())
    }

    /// As [`Workspace::check`], for APIs alone.
    pub fn api_report(&mut self) -> Report {
        self.features.api.report(&self.context).cloned().unwrap_or_default()
    }

    /// Why API results may be missing or stale.
    pub fn api_notes(&mut self) -> Vec<Note> {
        let own: Vec<_> = self.own_notes().collect();
        [own, self.features.api.report(&self.context).map(|report| report.notes.clone()).unwrap_or_default()]
            .concat()
    }

    pub(crate) fn with_contracts<T>(
        &mut self,
        question: impl FnOnce(&mut Contracts, &Context) -> Result<T, Error>,
    ) -> anyhow::Result<T> {
        ensure!(
            !self.is_lone(),
            "APIs are read only in a folder that is open, and this file was opened by itself"
        );
        ensure!(self.features.switches.apis != Some(false), "APIs are turned off in the settings");
        let answer = self.features.api.ask(&self.context, |contracts, _| question(contracts, &self.context));
        Ok(answer.context("the APIs could not be read, after a fault in Precedent. Please report it")??)
    }
}
