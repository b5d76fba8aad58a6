//! When a workspace is scanned, and the work that waits for that.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use precedent_project::Watcher;
use tower_lsp_server::ls_types::MessageType;

use super::editor::Editor;

/// Changes count as settled after this much quiet.
pub(super) const SETTLE: Duration = Duration::from_millis(150);

/// A scan is put off no longer than this by a stream of changes, or by git's lock.
pub(super) const LONGEST_DELAY: Duration = Duration::from_secs(5);

pub(super) struct Scans<Work> {
    pub(super) pending: Option<Pending>,
    pub(super) is_running: bool,
    pub(super) last: Option<Last>,
    /// Away while a scan runs.
    pub(super) watcher: Option<Watcher>,
    pub(super) after_running: Vec<Work>,
    pub(super) after_pending: Vec<Work>,
}

#[derive(Clone, Copy)]
pub(super) struct Pending {
    pub(super) since: Instant,
    pub(super) due: Instant,
}

pub(super) struct Last {
    pub(super) ended: Instant,
    pub(super) took: Duration,
    pub(super) git_folders: Vec<PathBuf>,
    pub(super) is_watching: bool,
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

impl<Work> Scans<Work> {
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

    pub(super) fn start(&mut self, work: impl FnOnce() + Send + 'static, editor: &Editor) {
        match crate::spawn("scan", work) {
            Ok(_) => self.is_running = true,
            Err(error) => editor.log(MessageType::ERROR, format!("cannot start a scan: {error}")),
        }
    }

    /// Files are in no consistent state while git checks out.
    pub(super) fn git_is_busy(&self) -> bool {
        self.last.iter().flat_map(|last| &last.git_folders).any(|folder| folder.join("index.lock").exists())
    }
}
