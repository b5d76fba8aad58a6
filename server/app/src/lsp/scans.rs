//! When to scan a workspace or to analyse its costly edits, and running each on a thread of its own.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
    sync::atomic::{AtomicU32, Ordering},
    time::{Duration, Instant},
};

use precedent_project::Watcher;
use precedent_workspace::{Scanned, api::Lent};
use tower_lsp_server::ls_types::MessageType;

use super::{
    editor::{Editor, Progress},
    folder::FolderId,
    inbox::{Inbox, Work},
    server::Server,
};

/// Changes count as settled after this much quiet.
const SETTLE: Duration = Duration::from_millis(150);
/// A scan is put off no longer than this by a stream of changes, or by git's lock.
const LONGEST_DELAY: Duration = Duration::from_secs(5);

pub(super) struct Scans {
    pending: Option<Pending>,
    is_running: bool,
    last: Option<Last>,
    /// Away while a scan runs.
    watcher: Option<Watcher>,
    after_running: Vec<Work>,
    after_pending: Vec<Work>,
}

#[derive(Clone, Copy)]
struct Pending {
    since: Instant,
    due: Instant,
}

struct Last {
    ended: Instant,
    took: Duration,
    git_folders: Vec<PathBuf>,
    is_watching: bool,
}

/// What comes back from a scan's thread.
struct Outcome {
    /// `None` after a panic.
    scanned: Option<Scanned>,
    watcher: Option<Watcher>,
    /// Whether there are new folders, in which a change could have been missed before they were watched.
    watched: Result<bool, String>,
    git_folders: Vec<PathBuf>,
    took: Duration,
    progress: Option<Progress>,
}

/// How fresh the index must be for some work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Needs {
    Nothing,
    /// Waits out a rescan, which is short, but not the first scan.
    IndexIfBuilt,
    Index,
    Rescan,
}

impl Scans {
    pub(super) fn new() -> Self {
        let now = Instant::now();
        Self {
            pending: Some(Pending { since: now, due: now }),
            is_running: false,
            last: None,
            watcher: None,
            after_running: Vec::new(),
            after_pending: Vec::new(),
        }
    }

    /// Asks for a scan once changes have settled.
    pub(super) fn request(&mut self) {
        let now = Instant::now();
        let since = self.pending.map_or(now, |pending| pending.since);
        if self.after_pending.is_empty() {
            self.pending = Some(Pending { since, due: (now + SETTLE).min(since + LONGEST_DELAY) });
        }
    }

    pub(super) fn due(&self) -> Option<Instant> {
        self.pending.filter(|_| !self.is_running).map(|pending| pending.due)
    }

    pub(super) fn is_first(&self) -> bool {
        self.last.is_none()
    }

    pub(super) fn is_watching(&self) -> bool {
        self.last.as_ref().is_none_or(|last| last.is_watching)
    }

    /// A watcher can fail, and on a network drive it does so silently. The wait keeps an idle server cheap.
    pub(super) fn is_overdue(&self) -> bool {
        self.last.as_ref().filter(|_| !self.is_running && self.pending.is_none()).is_some_and(|last| {
            let (least, times) = if last.is_watching { (60, 2000) } else { (3, 50) };
            last.ended.elapsed() > Duration::from_secs(least).max(last.took * times)
        })
    }

    fn start(&mut self, work: impl FnOnce() + Send + 'static, editor: &Editor) {
        match crate::spawn("scan", work) {
            Ok(_) => self.is_running = true,
            Err(error) => editor.log(MessageType::ERROR, format!("cannot start a scan: {error}")),
        }
    }

    /// Files are in no consistent state while git checks out.
    fn git_is_busy(&self) -> bool {
        self.last.iter().flat_map(|last| &last.git_folders).any(|folder| folder.join("index.lock").exists())
    }
}

impl Server {
    /// Does `work` now, or as soon as the folder's index is as fresh as it needs.
    pub(super) fn when(&mut self, id: FolderId, needs: Needs, work: impl FnOnce(&mut Self) + Send + 'static) {
        let Some(scans) = self.folders.get_mut(&id).map(|folder| &mut folder.scans) else { return };
        let waits = needs == Needs::Index || (needs == Needs::IndexIfBuilt && !scans.is_first());
        if waits && scans.is_running {
            scans.after_running.push(Box::new(work));
        } else if needs == Needs::Rescan || (waits && scans.is_first()) {
            scans.pending = Some(Pending { since: Instant::now(), due: Instant::now() });
            scans.after_pending.push(Box::new(work));
        } else {
            work(self);
        }
    }

    pub(super) fn start_due_scans(&mut self) {
        let now = Instant::now();
        for (&id, folder) in &mut self.folders {
            let (watches, is_lone) = (folder.watches(), folder.workspace.is_lone());
            let scans = &mut folder.scans;
            let Some(pending) = scans.pending.take_if(|pending| !scans.is_running && pending.due <= now)
            else {
                continue;
            };
            if now < pending.since + LONGEST_DELAY && scans.git_is_busy() {
                scans.pending = Some(Pending { due: now + SETTLE, ..pending });
                continue;
            }
            let also_watched = watches.then(|| folder.workspace.folders_to_watch());
            let (scan, inbox, mut watcher) =
                (folder.workspace.start_scan(), self.inbox.clone(), scans.watcher.take());
            let progress =
                (scans.is_first() && !is_lone).then(|| self.editor.progress(None, "Indexing", false));
            let work = move || {
                let shown = AtomicU32::new(0);
                let report = |done: usize, total: usize| {
                    let percent = (100 * done / total.max(1)) as u32;
                    if let Some(progress) =
                        progress.as_ref().filter(|_| shown.fetch_max(percent, Ordering::Relaxed) < percent)
                    {
                        progress.report(format!("{done} of {total} files"), Some(percent));
                    }
                };
                let scanned = catch_unwind(AssertUnwindSafe(|| scan.run(&report))).ok();
                let took = now.elapsed();
                let git_folders = scanned.as_ref().map(Scanned::git_folders).unwrap_or_default();
                let watched = match scanned.as_ref().zip(also_watched) {
                    Some((scanned, also)) => {
                        let folders = scanned.folders().chain(git_folders.clone()).chain(also);
                        watch(&mut watcher, folders.collect(), id, &inbox)
                    }
                    None => Ok(false),
                };
                let watcher = watcher.filter(|_| watches);
                let outcome = Outcome { scanned, watcher, watched, git_folders, took, progress };
                inbox.post(move |server| server.finish_scan(id, outcome));
                crate::heap::trim();
            };
            scans.start(work, &self.editor);
            scans.after_running.append(&mut scans.after_pending);
        }
    }

    /// A scan that is due goes first, since it catches up too.
    pub(super) fn start_catching_up(&mut self) {
        for (&id, folder) in self.folders.iter_mut().filter(|(_, folder)| !folder.scans.is_running) {
            let Some(mut lent) = folder.workspace.start_catching_up() else { continue };
            let inbox = self.inbox.clone();
            let work = move || {
                let lent = catch_unwind(AssertUnwindSafe(|| lent.catch_up())).is_ok().then_some(lent);
                inbox.post(move |server| server.finish_catching_up(id, lent));
                crate::heap::trim();
            };
            folder.scans.start(work, &self.editor);
        }
    }

    /// `None` after a panic, from which a scan recovers.
    fn finish_catching_up(&mut self, id: FolderId, lent: Option<Lent>) {
        let Some(folder) = self.folders.get_mut(&id) else { return };
        match lent {
            Some(lent) => folder.workspace.finish_catching_up(lent),
            None => folder.scans.request(),
        }
        self.resume(id, None);
    }

    /// Shows what another thread has found, and does the work that waited for it.
    fn resume(&mut self, id: FolderId, progress: Option<Progress>) {
        let Some(folder) = self.folders.get_mut(&id) else { return };
        (folder.scans.is_running, folder.is_stale) = (false, true);
        let waiting = std::mem::take(&mut folder.scans.after_running);
        self.guarded(Self::publish);
        self.announce_change();
        drop(progress);
        for work in waiting {
            self.guarded(work);
        }
    }

    fn finish_scan(&mut self, id: FolderId, outcome: Outcome) {
        let Outcome { scanned, watcher, watched, git_folders, took, progress } = outcome;
        let Some(folder) = self.folders.get_mut(&id) else { return };
        let scans = &mut folder.scans;
        if let Some(cause) = watched.as_ref().err().filter(|_| scans.is_watching()) {
            let message =
                format!("cannot watch for changes, so files are looked at every few seconds: {cause}");
            self.editor.log(MessageType::WARNING, message);
        }
        scans.last = Some(Last { ended: Instant::now(), took, git_folders, is_watching: watched.is_ok() });
        scans.watcher = watcher;
        if watched == Ok(true) {
            scans.request();
        }
        let finished = scanned.map(|scanned| folder.workspace.finish_scan(scanned));
        folder.presence = folder.workspace.presence();
        match finished {
            Some(Ok(())) => {}
            Some(Err(error)) => self.editor.show_message(MessageType::WARNING, format!("{error:#}")),
            None => self
                .editor
                .log(MessageType::ERROR, "A scan met a fault in Precedent. Please report it.".to_owned()),
        }
        self.resume(id, progress);
        self.update_brief(false);
    }
}

fn watch(
    watcher: &mut Option<Watcher>,
    folders: std::collections::BTreeSet<PathBuf>,
    id: FolderId,
    inbox: &Inbox,
) -> Result<bool, String> {
    let watcher = match watcher {
        Some(watcher) => watcher,
        None if folders.is_empty() => return Ok(false),
        None => {
            let inbox = inbox.clone();
            let changed = move || {
                inbox.post(move |server| {
                    server.folders.get_mut(&id).into_iter().for_each(|it| it.scans.request())
                });
            };
            watcher.insert(Watcher::new(changed).map_err(|error| error.to_string())?)
        }
    };
    watcher.watch(folders).map_err(|error| error.to_string())
}
