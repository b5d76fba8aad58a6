//! One root, with its settings, its memory and the state of every feature.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
    sync::Arc,
};

use precedent_base::{Date, Finding, RelPath};
use precedent_memory::Memory;
use precedent_project::{Home, Root, settings::SettingsError};
use serde_json::Value;

use crate::{
    Context, File, Note, UserSettings, features::Features, scan::Index, settings::Switches,
    settings_files::load_user,
};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Replaces the system's date.
    pub today: Option<Date>,
    /// The revision that APIs are compared with.
    pub base: Option<String>,
    /// The root only holds a file that was opened by itself, so it is never walked.
    pub lone: bool,
    /// It serves an editor, where the user may turn features off.
    pub in_editor: bool,
    /// User settings from the editor, which win over the file's.
    pub editor_settings: Value,
    /// The roots of the editor's other folders.
    pub other_folders: Vec<PathBuf>,
}

pub struct Workspace {
    pub context: Context,
    pub(crate) features: Features,
    pub(crate) options: Options,
    /// `None` while a scan has it.
    pub(crate) index: Option<Index>,
    /// Of each buffer, until it or anything else changes.
    pub(crate) file_findings: BTreeMap<RelPath, Result<Vec<Finding>, Note>>,
    pub(crate) scan_notes: Vec<Note>,
    user_settings_error: Option<SettingsError>,
}

impl Workspace {
    /// Reads the user's and the root's settings, and nothing else. See [`Workspace::settings_errors`].
    pub fn open(root: Root, home: Home, options: Options) -> Self {
        let context = Context {
            memory: Memory::at(home.memory_file(root.path())).belonging_to(root.path()),
            personal: Memory::at(home.personal_memory_file()),
            root,
            home,
            user: UserSettings::default(),
            listing: Arc::default(),
            fixed_today: options.today,
            project_files: RefCell::default(),
            buffers: BTreeMap::new(),
            quoted: RefCell::default(),
        };
        context.project_settings(&RelPath::default());
        let mut workspace = Self {
            index: Some(Index::new(&context)),
            context,
            features: Features::default(),
            options,
            file_findings: BTreeMap::new(),
            scan_notes: Vec::new(),
            user_settings_error: None,
        };
        workspace.load_user_settings();
        workspace
    }

    /// For a process that is about to end. Freeing a large index piece by piece would only keep it waiting.
    pub fn leave(mut self) {
        std::mem::forget(std::mem::take(&mut self.features.api));
    }

    pub fn is_enabled(&self) -> bool {
        !self.options.in_editor || self.context.user.enabled != Some(false)
    }

    pub fn is_lone(&self) -> bool {
        self.options.lone
    }

    pub fn set_editor_settings(&mut self, settings: Value) {
        self.options.editor_settings = settings;
        self.refresh();
    }

    /// Tells the features that the disk, the settings or the memory may have changed. Every scan ends so.
    pub fn refresh(&mut self) {
        self.load_user_settings();
        self.context.quoted.take();
        self.file_findings.clear();
        for feature in self.features.all() {
            feature.refresh(&self.context);
        }
        self.features.api.promised = self.features.promises.about_fields(&self.context);
    }

    /// What is wrong in the settings files that have been read so far.
    pub fn settings_errors(&self) -> Vec<SettingsError> {
        self.user_settings_error.iter().chain(self.context.project_files.borrow().errors()).cloned().collect()
    }

    /// Those that features want watched beyond the listing's.
    pub fn folders_to_watch(&mut self) -> Vec<PathBuf> {
        self.features.all().into_iter().flat_map(|feature| feature.folders_to_watch(&self.context)).collect()
    }

    pub(crate) fn own_notes(&self) -> impl Iterator<Item = Note> {
        let settings = self.user_settings_error.iter().map(Note::general);
        settings.chain(self.scan_notes.iter().cloned())
    }

    fn load_user_settings(&mut self) {
        let loaded = load_user(&self.context.home.settings_file(), &self.options.editor_settings);
        self.user_settings_error = loaded.map(|settings| self.context.user = settings).err();
        if self.options.in_editor {
            self.features.switches =
                if self.is_enabled() { self.context.user.features } else { Switches::OFF };
        }
        if self.features.switches.apis == Some(false) {
            self.features.api = Default::default();
        }
    }
}

/// A fault in a feature costs this file's results and no more.
pub(crate) fn findings_of(
    features: &mut Features,
    context: &Context,
    file: &File,
) -> Result<Vec<Finding>, Note> {
    if let Some(cause) = file.unreadable() {
        return Err(Note::skipped(&file.path, cause));
    }
    let ask = || features.all().into_iter().flat_map(|feature| feature.findings(context, file)).collect();
    catch_unwind(AssertUnwindSafe(ask))
        .map_err(|_| Note::skipped(&file.path, "it met a fault in Precedent. Please report it"))
}
