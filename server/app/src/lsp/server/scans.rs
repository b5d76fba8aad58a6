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

use super::state::{FolderId, Server};
use crate::lsp::{
    editor::Progress,
    inbox::Inbox,
    schedule::{LONGEST_DELAY, Last, Needs, Pending, SETTLE},
};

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

impl Server {
    /// Does `work` now, or as soon as the folder's index is as fresh as it needs.
    pub(crate) fn when(&mut self, id: FolderId, needs: Needs, work: impl FnOnce(&mut Self) + Send + 'static) {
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

    pub(crate) fn start_due_scans(&mut self) {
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
    pub(crate) fn start_catching_up(&mut self) {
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
    inbox: &Inbox<Server>,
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
