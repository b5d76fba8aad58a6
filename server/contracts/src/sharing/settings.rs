//! The `[api]` table of the user's `config.toml`: what reaches outside a workspace, and so no repository may set.

use std::path::{Path, PathBuf};

use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UserApi {
    /// Groups of checkouts that see each other. `precedent api link` writes them.
    pub(crate) link: Vec<LinkGroup>,
    /// Where `precedent api sync` pushes and pulls manifests.
    pub(crate) sync: SyncSettings,
}

/// Every checkout in these folders sees the others.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LinkGroup {
    /// Checkouts, or folders that hold them. `~` is your home folder.
    pub(crate) folders: Vec<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SyncSettings {
    /// The address of a Hindsight server. `PRECEDENT_SYNC_URL` overrides it.
    pub(crate) url: Option<String>,
    /// The bank on that server. `PRECEDENT_SYNC_BANK` overrides it. Default: `precedent`.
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
    precedent_project::resolved(in_home.as_deref().unwrap_or(folder))
}
