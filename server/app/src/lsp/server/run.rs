//! The loop that applies events to the state.

use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
    time::{Duration, Instant, SystemTime},
};

use crossbeam_channel::{Receiver, RecvTimeoutError};
use precedent_base::Date;
use precedent_project::Home;
use precedent_workspace::Options;
use serde_json::Value;
use tower_lsp_server::ls_types::*;

use super::{
    capabilities::capabilities,
    state::{Briefings, FolderId, Server},
};
use crate::lsp::{
    editor::{Abilities, Editor},
    inbox::{Event, Inbox},
    uri,
};

/// How often the server looks for what sends no event: the memory, the user's settings and its editor's end.
const TICK: Duration = Duration::from_secs(1);

impl Server {
    pub(crate) fn new(
        editor: Editor,
        inbox: Inbox<Server>,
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

    pub(crate) fn run(mut self, events: &Receiver<Event<Server>>) {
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
    pub(crate) fn guarded(&mut self, work: impl FnOnce(&mut Self)) {
        if catch_unwind(AssertUnwindSafe(|| work(self))).is_err() {
            let message = "Precedent met a fault of its own and carried on. Please report it with this log.";
            self.editor.log(MessageType::ERROR, message.to_owned());
        }
    }

    pub(crate) fn initialize(&mut self, params: InitializeParams) -> InitializeResult {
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

    pub(crate) fn initialized(&mut self) {
        self.editor.log(MessageType::INFO, format!("Precedent {}", env!("CARGO_PKG_VERSION")));
        self.arrange_folders();
    }

    pub(crate) fn configure(&mut self, settings: &Value) {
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
