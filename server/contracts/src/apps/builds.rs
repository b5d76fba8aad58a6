//! Gives each application the versions of its dependencies, from its own build and those that it inherits from.

use api_source::{
    environment::Variables,
    lower::{is_build_file, is_lock_file},
    summary::Config,
};
use precedent_base::RelPath;
use rustc_hash::FxHashMap;

use super::App;
use crate::snapshot::Snapshot;

pub(super) fn add_versions(apps: &mut [App], snapshot: &Snapshot) {
    let mut by_folder = FxHashMap::<&str, Vec<(&RelPath, &Config)>>::default();
    let mut by_name = FxHashMap::<&str, &str>::default();
    for (path, file) in &snapshot.files {
        let Some(config) = file.used.summary.config() else { continue };
        if is_build_file(path) || !config.versions.is_empty() || path.name() == "gradle.properties" {
            // A version catalog is kept one folder down.
            let folder = path.folders().find(|folder| folder.rsplit('/').next() != Some("gradle"));
            let folder = folder.unwrap_or_default();
            by_folder.entry(folder).or_default().push((path, config));
            by_name.extend(config.names.iter().map(|name| (name.as_str(), folder)));
        }
    }
    by_folder.values_mut().for_each(|files| files.sort_by_key(|&(path, _)| (!is_lock_file(path), path)));
    for app in apps {
        let mut versions = Variables::default();
        let mut folders = Vec::from_iter([app.folder.as_str()].into_iter().chain(app.folder.folders()));
        for next in 0.. {
            let Some(&folder) = folders.get(next) else { break };
            for (_, config) in by_folder.get(folder).into_iter().flatten() {
                config.versions.iter().chain(&config.entries).for_each(|(name, it)| versions.add(name, it));
                for &parent in config.parents.iter().filter_map(|name| by_name.get(name.as_str())) {
                    if !folders.contains(&parent) {
                        folders.insert(next + 1, parent);
                    }
                }
            }
        }
        app.environment.versions = versions;
    }
}
