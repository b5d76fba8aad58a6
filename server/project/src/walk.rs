//! Listing the files of a workspace.

use std::{collections::BTreeMap, fs::Metadata, path::Path, time::UNIX_EPOCH};

use ignore::WalkBuilder;
use precedent_base::RelPath;
use serde::{Deserialize, Serialize};

use crate::Root;

/// Installed or cached code, which people sometimes commit.
const FOREIGN_FOLDERS: &[&str] = &["node_modules", "bower_components", "site-packages", "__pycache__"];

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

/// What is on disk. Ignore files are obeyed, links are not followed, and nested repositories are included.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub files: BTreeMap<RelPath, Stamp>,
    pub folders: Vec<RelPath>,
    /// The folders that are the top of a git checkout.
    pub repositories: Vec<RelPath>,
    /// The workspace holds more than [`Listing::MAX_ENTRIES`], and the rest were left out.
    pub truncated: bool,
}

impl Listing {
    pub const MAX_ENTRIES: usize = 300_000;

    pub fn of(root: &Root) -> Self {
        let mut listing = Self::default();
        let walk = WalkBuilder::new(root.path())
            .hidden(false)
            .require_git(false)
            // Ignore files above the root count only inside its repository.
            .parents(
                !root.path().join(".git").exists()
                    && root.path().ancestors().any(|f| f.join(".git").exists()),
            )
            .add_custom_ignore_filename(".precedentignore")
            .sort_by_file_name(Ord::cmp)
            .filter_entry(|entry| {
                let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
                entry.depth() == 0 || !is_folder || !is_foreign(entry.path())
            })
            .build();
        for (count, entry) in walk.flatten().enumerate() {
            if count == Self::MAX_ENTRIES {
                listing.truncated = true;
                break;
            }
            let (Some(path), Ok(metadata)) = (root.strip(entry.path()), entry.metadata()) else { continue };
            if metadata.is_dir() {
                if entry.path().join(".git").exists() {
                    listing.repositories.push(path.clone());
                }
                listing.folders.push(path);
            } else if metadata.is_file() {
                listing.files.insert(path, Stamp::of(&metadata));
            }
        }
        listing
    }

    /// Whether the walk passes over this path for its name alone. Git's listings need the same rule.
    pub fn skips(path: &RelPath) -> bool {
        path.as_str().split('/').rev().skip(1).any(is_foreign_name)
    }
}

pub(crate) fn is_foreign(folder: &Path) -> bool {
    is_foreign_name(&folder.file_name().unwrap_or_default().to_string_lossy())
        || folder.join("pyvenv.cfg").exists()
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
