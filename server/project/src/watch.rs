//! Noticing changes on disk, since some editors report none.

use std::{collections::BTreeSet, path::PathBuf};

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

/// Only says that something changed. The caller lists the files again, so a lost event loses nothing.
pub struct Watcher {
    inner: RecommendedWatcher,
    watched: BTreeSet<PathBuf>,
}

impl Watcher {
    pub fn new(on_change: impl Fn() + Send + 'static) -> notify::Result<Self> {
        let inner = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            // Our own reading must not look like a change.
            if !event.is_ok_and(|event| matches!(event.kind, EventKind::Access(_))) {
                on_change();
            }
        })?;
        Ok(Self { inner, watched: BTreeSet::new() })
    }

    /// Watches exactly these folders, and says whether any of them is new.
    ///
    /// Linux needs a watch for each folder, and a recursive one would spend them on ignored folders.
    /// Elsewhere one recursive watch is cheaper, and on Windows it leaves subfolders free to be renamed.
    pub fn watch(&mut self, mut folders: BTreeSet<PathBuf>) -> notify::Result<bool> {
        let mode =
            if cfg!(target_os = "linux") { RecursiveMode::NonRecursive } else { RecursiveMode::Recursive };
        if mode == RecursiveMode::Recursive {
            let all = folders.clone();
            folders.retain(|folder| !folder.ancestors().skip(1).any(|parent| all.contains(parent)));
        }
        // A folder that was deleted and made again has lost its watch.
        let alive: BTreeSet<PathBuf> =
            self.inner.watched_paths()?.into_iter().map(|watched| watched.path).collect();
        for gone in alive.difference(&folders) {
            self.inner.unwatch(gone).ok();
        }
        for folder in folders.difference(&alive) {
            match self.inner.watch(folder, mode) {
                Err(error) if folder.exists() => return Err(error),
                _ => {}
            }
        }
        let has_new = !folders.is_subset(&self.watched);
        self.watched = folders;
        Ok(has_new)
    }
}
