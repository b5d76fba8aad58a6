//! The state that one thread owns, and the loop that applies events to it.

use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
    time::{Duration, Instant, SystemTime},
};

use crossbeam_channel::{Receiver, RecvTimeoutError};
use precedent_base::{Date, Units};
use precedent_project::Home;
use precedent_workspace::Options;
use serde_json::Value;
use tower_lsp_server::ls_types::*;

use super::{
    briefing::Briefings,
    command::Job,
    commands,
    editor::{Abilities, Editor},
    folder::{Folder, FolderId},
    inbox::{Event, Inbox},
    publish::Status,
    uri,
};

/// How often the server looks for what sends no event: the memory, the user's settings and its editor's end.
const TICK: Duration = Duration::from_secs(1);

pub(super) struct Server {
    pub(super) editor: Editor,
    pub(super) inbox: Inbox,
    pub(super) home: Home,
    pub(super) options: Options,
    /// Where untitled buffers belong when no folder is open.
    pub(super) start_folder: PathBuf,
    /// The folders that the editor has open, as it spells them.
    pub(super) editor_folders: Vec<PathBuf>,
    pub(super) folders: BTreeMap<FolderId, Folder>,
    pub(super) next_folder: FolderId,
    pub(super) jobs: Vec<Job>,
    pub(super) status: Option<Status>,
    pub(super) briefings: Briefings,
    /// Whether the editor allows running the workspace's code.
    pub(super) is_trusted: bool,
    editor_process: Option<u32>,
    settings_written: Option<SystemTime>,
}

impl Server {
    pub(super) fn new(
        editor: Editor,
        inbox: Inbox,
        home: Home,
        start_folder: PathBuf,
        today: Option<Date>,
    ) -> Self {
        Self {
            editor,
            inbox,
            settings_written: settings_written(&home),
            home,
            options: Options { today, in_editor: true, ..Options::default() },
            start_folder,
            editor_folders: Vec::new(),
            folders: BTreeMap::new(),
            next_folder: FolderId::default(),
            jobs: Vec::new(),
            status: None,
            briefings: Briefings::default(),
            is_trusted: true,
            editor_process: None,
        }
    }

    pub(super) fn run(mut self, events: &Receiver<Event>) {
        let mut next_tick = Instant::now() + TICK;
        loop {
            if events.is_empty() {
                self.guarded(Self::publish);
            }
            if Instant::now() >= next_tick {
                self.guarded(Self::tick);
                next_tick = Instant::now() + TICK;
            }
            self.guarded(Self::start_due_scans);
            self.guarded(Self::start_catching_up);
            let due = self.folders.values().filter_map(|folder| folder.scans.due());
            match events.recv_deadline(due.fold(next_tick, Instant::min)) {
                Ok(Event::Edit(work)) => self.guarded(work),
                Ok(Event::Other(work)) => {
                    self.guarded(Self::publish);
                    self.guarded(work);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Ok(Event::Leave) | Err(RecvTimeoutError::Disconnected) => return self.stop_jobs(),
            }
        }
    }

    /// A fault costs the one request that met it.
    pub(super) fn guarded(&mut self, work: impl FnOnce(&mut Self)) {
        if catch_unwind(AssertUnwindSafe(|| work(self))).is_err() {
            let message = "Precedent met a fault of its own and carried on. Please report it with this log.";
            self.editor.log(MessageType::ERROR, message.to_owned());
        }
    }

    pub(super) fn initialize(&mut self, params: InitializeParams) -> InitializeResult {
        self.editor.abilities = Abilities::of(&params.capabilities);
        // An editor outside our container has an id that means nothing here.
        self.editor_process = params.process_id.filter(|&id| is_running(id));
        let options = params.initialization_options.unwrap_or_default();
        self.is_trusted = options["trusted"] != false;
        self.briefings.takes_nudges = options["nudges"] == true;
        self.options.editor_settings = options["settings"].clone();
        #[expect(deprecated, reason = "older editors send only the root")]
        let uris = match params.workspace_folders.filter(|folders| !folders.is_empty()) {
            Some(folders) => folders.into_iter().map(|folder| folder.uri).collect(),
            None => Vec::from_iter(params.root_uri.or_else(|| uri::of_file(params.root_path?))),
        };
        self.editor_folders = uris.iter().filter_map(uri::file_path).collect();
        InitializeResult {
            capabilities: capabilities(self.editor.abilities.units),
            server_info: Some(ServerInfo {
                name: "precedent".to_owned(),
                version: Some(env!("CARGO_PKG_VERSION").to_owned()),
            }),
            ..InitializeResult::default()
        }
    }

    pub(super) fn initialized(&mut self) {
        self.editor.log(MessageType::INFO, format!("Precedent {}", env!("CARGO_PKG_VERSION")));
        self.arrange_folders();
    }

    pub(super) fn configure(&mut self, settings: &Value) {
        if settings.is_null() || *settings == self.options.editor_settings {
            return;
        }
        self.options.editor_settings = settings.clone();
        for folder in self.folders.values_mut() {
            folder.workspace.set_editor_settings(settings.clone());
            folder.is_stale = true;
            folder.scans.request();
        }
    }

    fn tick(&mut self) {
        if self.editor_process.is_some_and(|id| !is_running(id)) {
            self.inbox.send(Event::Leave);
        }
        self.watch_brief();
        let written = settings_written(&self.home);
        let settings_changed = std::mem::replace(&mut self.settings_written, written) != written;
        for folder in self.folders.values_mut().filter(|folder| folder.watches()) {
            if settings_changed || folder.scans.is_overdue() || folder.workspace.memory_changed() {
                folder.scans.request();
            }
        }
    }
}

/// Formatting and renaming are left to the language's own server.
fn capabilities(units: Units) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..TextDocumentSyncOptions::default()
    };
    let actions = CodeActionOptions {
        code_action_kinds: Some(vec![
            CodeActionKind::QUICKFIX,
            CodeActionKind::REFACTOR,
            CodeActionKind::SOURCE,
        ]),
        ..Default::default()
    };
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    ServerCapabilities {
        position_encoding: Some(if units == Units::Utf8 {
            PositionEncodingKind::UTF8
        } else {
            PositionEncodingKind::UTF16
        }),
        text_document_sync: Some(sync.into()),
        notebook_document_sync: Some(OneOf::Left(super::notebooks::capability())),
        hover_provider: Some(true.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        definition_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(["/", ".", "\"", "'"].map(str::to_owned).into()),
            ..CompletionOptions::default()
        }),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
        code_action_provider: Some(actions.into()),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: commands::ALL.iter().map(|command| command.name.to_owned()).collect(),
            work_done_progress_options: WorkDoneProgressOptions { work_done_progress: Some(true) },
        }),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            ..Default::default()
        }),
        ..ServerCapabilities::default()
    }
}

fn settings_written(home: &Home) -> Option<SystemTime> {
    home.settings_file().metadata().and_then(|file| file.modified()).ok()
}

#[cfg(unix)]
fn is_running(process: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    let id = i32::try_from(process).ok().and_then(Pid::from_raw);
    id.is_some_and(|id| test_kill_process(id) != Err(rustix::io::Errno::SRCH))
}

/// Elsewhere the end of standard input is the only sign that the editor has gone.
#[cfg(not(unix))]
fn is_running(_process: u32) -> bool {
    true
}
