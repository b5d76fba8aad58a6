//! The `[api]` table of the user's `config.toml`: what reaches outside a workspace, and so no repository may set.

use std::path::{Path, PathBuf};

use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UserApi {
    pub(crate) link: Vec<LinkGroup>,
    pub(crate) sync: SyncSettings,
}

/// Every checkout in these folders sees the others.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LinkGroup {
    pub(crate) folders: Vec<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SyncSettings {
    pub(crate) url: Option<String>,
    pub(crate) bank: Option<String>,
}

impl LinkGroup {
    pub(crate) fn resolved(&self) -> Vec<PathBuf> {
        self.folders.iter().map(|folder| resolved(folder)).collect()
    }
}

/// With `~` and links resolved, as far as the folder exists.
pub(crate) fn resolved(folder: &Path) -> PathBuf {
    let in_home = folder.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    let folder = in_home.unwrap_or_else(|| folder.to_owned());
    let existing = folder
        .ancestors()
        .find_map(|part| Some(dunce::canonicalize(part).ok()?.join(folder.strip_prefix(part).ok()?)));
    existing.map_or(folder, |path| path.components().collect())
}
