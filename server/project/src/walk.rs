//! Listing the files of a workspace.

use std::{
    collections::{BTreeMap, VecDeque},
    fs::{self, Metadata},
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use precedent_base::RelPath;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Repository, Root, git::layout::GitFolders, ignores::Ignores, settings::PROJECT_FILE};

/// Installed or cached code, which people sometimes commit.
const FOREIGN_FOLDERS: &[&str] = &["node_modules", "bower_components", "site-packages", "__pycache__"];

/// Marks a Python environment.
const ENVIRONMENT_FILE: &str = "pyvenv.cfg";

/// Folders are read on all cores this many at a time, which bounds the work that is done past the limit.
const BATCH: usize = 128;

/// Changes whenever a file is written, without reading it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub bytes: u64,
    modified_nanos: u64,
    /// Tools can restore the time of modification, but not this one.
    changed_nanos: i64,
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        #[cfg(unix)]
        let changed_nanos = std::os::unix::fs::MetadataExt::ctime_nsec(metadata);
        #[cfg(not(unix))]
        let changed_nanos = 0;
        Self {
            bytes: metadata.len(),
            modified_nanos: modified.unwrap_or_default().as_nanos() as u64,
            changed_nanos,
        }
    }
}

/// What is on disk. Ignore files are obeyed, links are not followed, and nested repositories are included,
/// each in one of its work trees.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub files: BTreeMap<RelPath, Stamp>,
    pub folders: Vec<RelPath>,
    /// The folders that are the top of a git checkout.
    pub repositories: Vec<RelPath>,
    /// The folders that have no settings file, not even an ignored one.
    pub without_settings: Vec<RelPath>,
    /// The workspace holds more than [`Listing::MAX_ENTRIES`], and the rest were left out.
    pub truncated: bool,
}

impl Listing {
    pub const MAX_ENTRIES: usize = 300_000;

    /// Folders nearer to the root come first.
    pub fn of(root: &Root) -> Self {
        let mut listing = Self::default();
        let mut pending = VecDeque::from([(RelPath::default(), Ignores::above(root.path()))]);
        let mut met =
            Vec::from_iter(Repository::top_above(root.path()).map(|top| GitFolders::of(top).shared));
        while !pending.is_empty() {
            let batch = Vec::from_iter(pending.drain(..pending.len().min(BATCH)));
            let read = batch.into_par_iter().filter_map(|(folder, outer)| Contents::of(root, folder, &outer));
            for contents in read.collect::<Vec<_>>() {
                let Contents { folder, ignores, mut files, folders, is_repository, has_settings } = contents;
                if is_repository && !folder.is_root() && is_second_work_tree(root, &folder, &mut met) {
                    continue;
                }
                listing.repositories.extend(is_repository.then(|| folder.clone()));
                listing.without_settings.extend((!has_settings).then(|| folder.clone()));
                listing.folders.push(folder);
                let room = Self::MAX_ENTRIES
                    .saturating_sub(listing.files.len() + listing.folders.len() + pending.len());
                listing.truncated = files.len() + folders.len() > room;
                files.truncate(room);
                listing.files.extend(files);
                if listing.truncated {
                    return listing;
                }
                pending.extend(folders.into_iter().map(|inner| (inner, ignores.clone())));
            }
        }
        listing
    }

    /// Whether the walk passes over this path for its name alone. Git's listings need the same rule.
    pub fn skips(path: &RelPath) -> bool {
        is_unprintable(path.as_str()) || path.as_str().split('/').rev().skip(1).any(is_foreign_name)
    }
}

/// A second copy of an application would make every call to it ambiguous. `met` holds the repositories listed so far.
fn is_second_work_tree(root: &Root, folder: &RelPath, met: &mut Vec<PathBuf>) -> bool {
    let git = GitFolders::of(&root.absolute(folder));
    let has_first_inside = git.shared.ends_with(".git") && git.shared.starts_with(root.path());
    let is_second = git.is_added() && (has_first_inside || met.contains(&git.shared));
    met.push(git.shared);
    is_second
}

/// What is listed of one folder.
struct Contents {
    folder: RelPath,
    ignores: Ignores,
    files: Vec<(RelPath, Stamp)>,
    folders: Vec<RelPath>,
    is_repository: bool,
    has_settings: bool,
}

impl Contents {
    /// `None` for a Python environment.
    fn of(root: &Root, folder: RelPath, outer: &Ignores) -> Option<Self> {
        let absolute = root.absolute(&folder);
        let entries = fs::read_dir(&absolute).into_iter().flatten().flatten().take(Listing::MAX_ENTRIES);
        let entries: BTreeMap<_, _> =
            entries.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry))).collect();
        if entries.contains_key(ENVIRONMENT_FILE) && !folder.is_root() {
            return None;
        }
        let ignores = outer.within(&absolute, |name| entries.contains_key(name));
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        for (name, entry) in &entries {
            let Ok(kind) = entry.file_type() else { continue };
            if is_unprintable(name)
                || (kind.is_dir() && is_foreign_name(name))
                || ignores.hide(&entry.path(), kind.is_dir())
            {
                continue;
            }
            if kind.is_dir() {
                folders.push(folder.join(name));
            } else if kind.is_file() {
                files.extend(entry.metadata().ok().map(|it| (folder.join(name), Stamp::of(&it))));
            }
        }
        let has_settings = entries.keys().any(|name| name.eq_ignore_ascii_case(PROJECT_FILE));
        Some(Self {
            folder,
            ignores,
            files,
            folders,
            is_repository: entries.contains_key(".git"),
            has_settings,
        })
    }
}

pub(crate) fn is_foreign(folder: &Path) -> bool {
    is_foreign_name(&folder.file_name().unwrap_or_default().to_string_lossy())
        || folder.join(ENVIRONMENT_FILE).exists()
}

/// A line break in a name could forge a line of output, which CI may take for a command.
fn is_unprintable(name: &str) -> bool {
    name.contains(char::is_control)
}

fn is_foreign_name(name: &str) -> bool {
    name.starts_with('.') || FOREIGN_FOLDERS.contains(&name)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::{Listing, Root};
    use crate::Home;

    #[test]
    fn nearer_rules_and_precedents_own_win() {
        let scratch = tempfile::tempdir().unwrap();
        let files = [
            (".git/info/exclude", "local.py"),
            (".gitignore", "\u{feff}*.log\r\n/app/top.py\r\ngenerated.py"),
            ("app/.precedentignore", "!generated.py"),
            ("app/inner/.gitignore", "!kept.log\ngenerated.py"),
        ];
        let sources = ["a.log", "top.py", "local.py", "inner/kept.log", "inner/top.py", "inner/generated.py"];
        let sources = sources.map(|name| format!("app/{name}"));
        for (file, text) in files.into_iter().chain(sources.iter().map(|file| (file.as_str(), ""))) {
            let path = scratch.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let listing = Listing::of(&Root::at(&scratch.path().join("app")).unwrap());
        let files = listing.files.keys().map(|path| path.as_str()).filter(|path| !path.ends_with("ignore"));
        assert_eq!(Vec::from_iter(files), ["inner/generated.py", "inner/kept.log", "inner/top.py"]);
    }

    #[test]
    fn ignored_and_installed_files_are_left_out() {
        let scratch = tempfile::tempdir().unwrap();
        for file in
            ["app.py", ".env", "out/a.py", "env/pyvenv.cfg", "node_modules/a.js", "lib/.git/HEAD", "lib/b.py"]
        {
            let path = scratch.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        fs::write(scratch.path().join(".gitignore"), "out/").unwrap();
        let listing = Listing::of(&Root::find(scratch.path(), &Home::at(scratch.path())).unwrap());
        let files: Vec<_> = listing.files.keys().map(|path| path.as_str()).collect();
        assert_eq!(files, [".env", ".gitignore", "app.py", "lib/b.py"]);
        assert_eq!(listing.repositories, ["lib".into()]);
    }
}
