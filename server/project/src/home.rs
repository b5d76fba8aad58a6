//! Where Precedent keeps its own files: never in the user's project.

use std::{
    env, io,
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;
use precedent_base::short_id;

#[derive(Clone, Debug)]
pub struct Home {
    config: PathBuf,
    data: PathBuf,
    cache: PathBuf,
}

impl Home {
    /// `$PRECEDENT_HOME`, else the system's usual folders.
    pub fn from_environment() -> io::Result<Self> {
        if let Some(folder) = env::var_os("PRECEDENT_HOME").filter(|folder| !folder.is_empty()) {
            return Ok(Self::at(&std::path::absolute(folder)?));
        }
        let system = etcetera::choose_base_strategy().map_err(|_| {
            io::Error::other("there is no home folder to keep the memory in; set PRECEDENT_HOME")
        })?;
        let [config, data, cache] = [system.config_dir(), system.data_dir(), system.cache_dir()]
            .map(|folder| folder.join("precedent"));
        Ok(Self { config, data, cache })
    }

    pub fn at(folder: &Path) -> Self {
        Self { config: folder.to_owned(), data: folder.to_owned(), cache: folder.join("cache") }
    }

    pub fn settings_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    /// The addresses of the user's calendar feeds.
    pub fn feeds_file(&self) -> PathBuf {
        self.config.join("feeds.toml")
    }

    /// What belongs to the user and to no workspace.
    pub fn personal_memory_file(&self) -> PathBuf {
        self.data.join("personal").join("memory.db")
    }

    pub fn unlinked_file(&self) -> PathBuf {
        self.data.join("unlinked.json")
    }

    /// The folder that holds every workspace's memory.
    pub fn memories(&self) -> PathBuf {
        self.data.join("workspaces")
    }

    pub fn memory_file(&self, root: &Path) -> PathBuf {
        self.memories().join(workspace_name(root)).join("memory.db")
    }

    pub fn models_folder(&self) -> PathBuf {
        self.data.join("models")
    }

    /// For what can be rebuilt from the workspace and its memory.
    pub fn cache_folder(&self, root: &Path) -> PathBuf {
        self.cache.join("workspaces").join(workspace_name(root))
    }
}

/// Readable for people, and unique by its hash.
fn workspace_name(root: &Path) -> String {
    let name = root.file_name().unwrap_or_default().to_string_lossy();
    let plain: String =
        name.chars().filter(|c| c.is_ascii_alphanumeric() || "-_".contains(*c)).take(40).collect();
    format!("{plain}-{}", short_id(&[&root.to_string_lossy()], 16))
}
