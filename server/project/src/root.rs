//! Finding the root of a workspace.

use std::{
    env, io,
    path::{Component, Path, PathBuf},
};

use precedent_base::RelPath;

use crate::{Home, Repository, git::layout::GitFolders, settings};

/// A workspace's folder, with links resolved so that every spelling of it shares one memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root(PathBuf);

impl Root {
    /// The nearest folder whose settings say `root = true`, else the git top level, else the nearest
    /// folder that has a memory, else `folder` itself. The search stops below the home folder.
    pub fn find(folder: &Path, home: &Home) -> io::Result<Self> {
        let folder = dunce::canonicalize(folder)?;
        if !folder.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        let user_home = env::home_dir().and_then(|path| dunce::canonicalize(path).ok());
        let candidates =
            || folder.ancestors().take_while(|&candidate| Some(candidate) != user_home.as_deref());
        let root = candidates()
            .find(|candidate| settings::declares_root(candidate) || candidate.join(".git").exists())
            .or_else(|| candidates().find(|candidate| home.memory_file(candidate).exists()));
        Ok(Self(root.unwrap_or(&folder).to_owned()))
    }

    /// For a folder that is known to be a root, such as a linked checkout.
    pub fn at(folder: &Path) -> io::Result<Self> {
        dunce::canonicalize(folder).map(Self)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The same folder in each other work tree of its repository.
    pub fn in_other_work_trees(&self) -> Vec<PathBuf> {
        let Some(top) = Repository::top_above(&self.0) else { return Vec::new() };
        let same = |other: PathBuf| dunce::canonicalize(other.join(self.0.strip_prefix(top).ok()?)).ok();
        GitFolders::of(top).work_trees().into_iter().filter(|other| other != top).filter_map(same).collect()
    }

    pub fn absolute(&self, path: &RelPath) -> PathBuf {
        let mut absolute = self.0.clone();
        if cfg!(windows) && Path::new(path.as_str()).is_absolute() {
            return path.as_str().into();
        }
        for part in path.as_str().split('/').filter(|part| !part.is_empty()) {
            if part == ".." { _ = absolute.pop() } else { absolute.push(part) }
        }
        absolute
    }

    /// A repository could hold a link that leads the writing elsewhere.
    pub fn file_to_write(&self, path: &RelPath) -> std::io::Result<PathBuf> {
        let file = self.absolute(path);
        match self.relative(&file) {
            Some(_) => Ok(file),
            None => Err(std::io::Error::other(format!(
                "{path} is a link out of the workspace, so it was not written"
            ))),
        }
    }

    /// Where an absolute path lies in the workspace, through whichever links. It need not exist yet.
    pub fn relative(&self, path: &Path) -> Option<RelPath> {
        let (existing, resolved) =
            path.ancestors().find_map(|part| Some((part, dunce::canonicalize(part).ok()?)))?;
        self.strip(&resolved.join(path.strip_prefix(existing).ok()?))
    }

    pub(crate) fn strip(&self, path: &Path) -> Option<RelPath> {
        let parts = path.strip_prefix(&self.0).ok()?.components().map(|part| match part {
            Component::Normal(name) => name.to_str(),
            _ => None,
        });
        Some(RelPath::new(&parts.collect::<Option<Vec<_>>>()?.join("/")))
    }
}

/// The way from a folder to a path, both absolute. On another drive there is none, so the path stays whole.
pub fn relative_path(from: &Path, to: &Path) -> RelPath {
    let way = pathdiff::diff_paths(to, from).filter(|_| from.components().next() == to.components().next());
    RelPath::new(&way.as_deref().unwrap_or(to).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

/// As a root is spelt, with links resolved as far as the path still exists.
pub fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let found = path.ancestors().find_map(|part| {
        let mut whole = dunce::canonicalize(part).ok()?;
        whole.extend(path.strip_prefix(part).ok()?);
        Some(whole)
    });
    found.unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::{Home, Root};

    #[test]
    fn settings_beat_git_and_git_beats_a_memory() {
        let scratch = tempfile::tempdir().unwrap();
        let top = dunce::canonicalize(scratch.path()).unwrap();
        let (home, inner) = (Home::at(&top.join("home")), top.join("a/b/c"));
        fs::create_dir_all(&inner).unwrap();
        let root = || Root::find(&inner, &home).unwrap().path().to_owned();
        assert_eq!(root(), inner);

        fs::create_dir_all(home.memory_file(&top.join("a/b"))).unwrap();
        assert_eq!(root(), top.join("a/b"));
        fs::create_dir(top.join(".git")).unwrap();
        assert_eq!(root(), top);
        fs::write(top.join("a/precedent.toml"), "root = true").unwrap();
        assert_eq!(root(), top.join("a"));
    }
}
