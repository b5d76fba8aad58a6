//! The state that one thread owns.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::Arc,
    time::{Instant, SystemTime},
};

use precedent_base::Date;
use precedent_project::Home;
use precedent_workspace::{Options, Presence, Workspace, brief::Briefing};

use crate::lsp::{
    call::Job,
    editor::Editor,
    inbox::{Inbox, Work},
    notifications::{Status, Summary},
    places::Places,
    published::Published,
    schedule::Scans,
};

pub(crate) struct Server {
    pub(crate) editor: Editor,
    pub(super) inbox: Inbox<Server>,
    pub(super) home: Home,
    pub(super) options: Options,
    /// Where untitled buffers belong when no folder is open.
    pub(super) start_folder: PathBuf,
    /// The folders that the editor has open, as it spells them.
    pub(super) editor_folders: Vec<PathBuf>,
    pub(crate) folders: BTreeMap<FolderId, Folder>,
    pub(super) next_folder: FolderId,
    pub(super) jobs: Vec<Job>,
    pub(super) status: Option<Status>,
    pub(super) briefings: Briefings,
    /// Whether the editor allows running the workspace's code.
    pub(super) is_trusted: bool,
    pub(super) editor_process: Option<u32>,
    pub(super) settings_written: Option<SystemTime>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FolderId(pub(super) u32);

pub(crate) struct Folder {
    pub(super) workspace: Workspace,
    pub(super) places: Places,
    pub(crate) scans: Scans<Work<Server>>,
    pub(super) published: Published,
    /// As of the last scan.
    pub(super) presence: Presence,
    /// What was published may no longer hold.
    pub(super) is_stale: bool,
}

impl Folder {
    pub(crate) fn watches(&self) -> bool {
        self.workspace.context.user.watch != Some(false)
    }
}

#[derive(Default)]
pub(super) struct Briefings {
    /// Whether the editor shows [`Nudge`] itself.
    pub(super) takes_nudges: bool,
    pub(super) last: Option<LastBrief>,
    pub(super) sent: Option<Summary>,
    /// The day of the latest brief.
    pub(super) day: Option<Date>,
    pub(super) is_running: bool,
    /// Another was asked for while one was being made.
    pub(super) is_pending: bool,
}

pub(super) struct LastBrief {
    pub(super) inputs: Arc<Vec<Briefing>>,
    pub(super) started: Instant,
    pub(super) personal_version: Option<i64>,
}
