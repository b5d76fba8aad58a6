//! How a checkout is laid out: its work trees, its submodules, and the files that it leaves off the disk.

use std::{
    fs,
    path::{Path, PathBuf},
};

use precedent_base::RelPath;

use super::{GitError, Repository};
use crate::read_text;

/// Found without running git. In a work tree or a submodule, files name them.
pub(crate) struct GitFolders {
    pub(crate) own: PathBuf,
    /// What all the work trees of a repository have in common.
    pub(crate) shared: PathBuf,
}

impl GitFolders {
    pub(crate) fn of(top: &Path) -> Self {
        let own = named_in(top, ".git").unwrap_or_else(|| top.join(".git"));
        Self { shared: named_in(&own, "commondir").unwrap_or_else(|| own.clone()), own }
    }

    /// Whether `git worktree add` made it.
    pub(crate) fn is_added(&self) -> bool {
        self.own != self.shared
    }

    /// The top of every work tree of the repository.
    pub(crate) fn work_trees(&self) -> Vec<PathBuf> {
        let added = fs::read_dir(self.shared.join("worktrees")).into_iter().flatten().flatten();
        let gits = added.filter_map(|entry| named_in(&entry.path(), "gitdir")).chain([self.shared.clone()]);
        gits.filter(|git| git.ends_with(".git")).filter_map(|git| Some(git.parent()?.to_owned())).collect()
    }
}

fn named_in(folder: &Path, file: &str) -> Option<PathBuf> {
    let text = read_text(&folder.join(file)).ok()?.text;
    dunce::canonicalize(folder.join(text.trim_start_matches("gitdir:").trim())).ok()
}

impl Repository {
    /// The files that a sparse checkout leaves off the disk.
    pub fn sparse_files(&self) -> Result<Vec<RelPath>, GitError> {
        let own = Self::top_above(&self.directory).map(|top| GitFolders::of(top).own);
        if !own.is_some_and(|own| own.join("info/sparse-checkout").exists()) {
            return Ok(Vec::new());
        }
        let listed = self.answer(&["ls-files", "-t", "-z"])?.unwrap_or_default();
        Ok(listed.split('\0').filter_map(|entry| Some(self.folder.join(entry.strip_prefix("S ")?))).collect())
    }

    /// The submodules that are not checked out, each with the commit that git's index has for it.
    pub fn absent_submodules(&self) -> Result<Vec<(RelPath, String)>, GitError> {
        if !Self::top_above(&self.directory).is_some_and(|top| top.join(".gitmodules").exists()) {
            return Ok(Vec::new());
        }
        let listed = self.answer(&["ls-files", "--stage", "-z"])?.unwrap_or_default();
        let absent = |entry: &str| {
            let (header, name) = entry.strip_prefix("160000 ")?.split_once('\t')?;
            let commit = header.split(' ').next()?.to_owned();
            (!self.directory.join(name).join(".git").exists()).then(|| (self.folder.join(name), commit))
        };
        Ok(listed.split('\0').filter_map(absent).collect())
    }

    /// The commit at which one of this repository's commits has a submodule.
    pub fn pin(&self, commit: &str, submodule: &RelPath) -> Result<Option<String>, GitError> {
        let path = format!(":(literal){}", submodule.inside(self.folder.as_str()).unwrap_or_default());
        let listed = self.answer(&["ls-tree", commit, "--", &path])?.unwrap_or_default();
        Ok(listed.strip_prefix("160000 commit ").and_then(|rest| Some(rest.split_once('\t')?.0.to_owned())))
    }
}
