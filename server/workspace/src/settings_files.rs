//! Loading settings. A file that turns wrong keeps its last good values, so a typo changes no result.

use std::{
    collections::{BTreeMap, HashSet},
    env,
    path::Path,
    sync::Arc,
};

use precedent_base::{Range, RelPath};
use precedent_project::{
    Listing, Root, read_text,
    settings::{self, PROJECT_FILE, SettingsError},
};
use serde::Deserialize;
use serde_json::Value;

use crate::{ProjectSettings, UserSettings};

/// The `precedent.toml` of each folder that has been asked about.
#[derive(Clone, Default)]
pub(crate) struct ProjectFiles {
    loaded: BTreeMap<RelPath, Loaded>,
    /// The folders in which the last scan saw none, so that the disk is not asked about each again.
    bare: Arc<HashSet<RelPath>>,
}

#[derive(Clone, Default)]
struct Loaded {
    settings: Option<Arc<ProjectSettings>>,
    error: Option<SettingsError>,
}

impl ProjectFiles {
    pub(crate) fn along(&mut self, root: &Root, path: &RelPath) -> Vec<(RelPath, Arc<ProjectSettings>)> {
        let mut found = Vec::new();
        for folder in path.folders() {
            if !self.bare.contains(folder) && !self.loaded.contains_key(folder) {
                self.load(root, folder.into());
            }
            if let Some((folder, Loaded { settings: Some(settings), .. })) = self.loaded.get_key_value(folder)
            {
                found.push((folder.clone(), settings.clone()));
            }
        }
        found.reverse();
        found
    }

    /// Reads the known files again, and those that `listing` adds.
    pub(crate) fn reload(&mut self, root: &Root, listing: &Listing) {
        self.loaded.retain(|_, loaded| loaded.settings.is_some() || loaded.error.is_some());
        self.bare = Arc::new(listing.without_settings.iter().cloned().collect());
        let listed = listing.files.keys().filter(|path| path.name() == PROJECT_FILE).map(RelPath::parent);
        for folder in listed.chain([RelPath::default()]) {
            self.loaded.entry(folder).or_default();
        }
        for folder in self.loaded.keys().cloned().collect::<Vec<_>>() {
            self.load(root, folder);
        }
    }

    /// Each file with its folder, outermost first.
    pub(crate) fn all(&self) -> impl Iterator<Item = (&RelPath, &ProjectSettings)> {
        self.loaded.iter().filter_map(|(folder, loaded)| Some((folder, loaded.settings.as_deref()?)))
    }

    pub(crate) fn api_settings(&self) -> Vec<(RelPath, precedent_contracts::Settings)> {
        self.all().map(|(folder, file)| (folder.clone(), file.api.clone())).collect()
    }

    pub(crate) fn errors(&self) -> impl Iterator<Item = &SettingsError> {
        self.loaded.values().filter_map(|loaded| loaded.error.as_ref())
    }

    fn load(&mut self, root: &Root, folder: RelPath) {
        let path = folder.join(PROJECT_FILE);
        let (file, loaded) = (root.absolute(&path), self.loaded.entry(folder).or_default());
        // A link could make an error message quote a file from outside the workspace.
        if !file.exists() || root.relative(&file).is_none() {
            *loaded = Loaded::default();
            return;
        }
        let text = read_text(&file).map_err(|cause| whole_file_error(path.as_str(), cause.to_string()));
        match text.and_then(|decoded| settings::parse(path.as_str(), &decoded.text)) {
            Ok(settings) => *loaded = Loaded { settings: Some(Arc::new(settings)), error: None },
            Err(error) => loaded.error = Some(error),
        }
    }
}

/// All that an editor may set. Some editors take their settings from the repository, so none of it is dangerous.
#[derive(Deserialize)]
struct EditorSettings {
    learner: Option<bool>,
    notify: Option<bool>,
    watch: Option<bool>,
    enabled: Option<bool>,
    lenses: Option<bool>,
    #[serde(default)]
    features: crate::settings::Switches,
}

pub(crate) fn load_user(file: &Path, from_editor: &Value) -> Result<UserSettings, SettingsError> {
    let mut user: UserSettings = settings::load(file)?;
    // This is how a plugin passes its setting on to a command that it starts.
    if let Some(learner) = env::var("PRECEDENT_LEARNER").ok().and_then(|value| value.parse().ok()) {
        user.learner = learner;
    }
    if from_editor.is_object() {
        let editor: EditorSettings = serde_path_to_error::deserialize(from_editor).map_err(|error| {
            let message = format!("wrong setting `{}`: {}", error.path(), error.inner());
            whole_file_error("the editor's settings", message)
        })?;
        (user.learner, user.watch) = (editor.learner.unwrap_or(user.learner), editor.watch.or(user.watch));
        (user.enabled, user.lenses) = (editor.enabled.or(user.enabled), editor.lenses.or(user.lenses));
        user.features = editor.features.or(user.features);
        user.brief.notify = editor.notify.unwrap_or(user.brief.notify);
    }
    Ok(user)
}

fn whole_file_error(file: &str, message: String) -> SettingsError {
    SettingsError { file: file.to_owned(), range: Range::default(), message }
}
