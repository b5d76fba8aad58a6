//! Paths inside a workspace.

use std::{borrow::Borrow, fmt, sync::Arc};

use serde::{Deserialize, Serialize};

/// A path relative to the workspace root, with `/` on every system. The root itself is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RelPath(Arc<str>);

impl RelPath {
    pub fn new(path: &str) -> Self {
        Self(path.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it leads out of the root, into a linked checkout. On another drive such a path is absolute.
    pub fn is_outside(&self) -> bool {
        self.0
            .split('/')
            .next()
            .is_some_and(|first| first == ".." || (cfg!(windows) && first.len() == 2 && first.ends_with(':')))
    }

    pub fn name(&self) -> &str {
        last(b'/', &self.0).map_or(&self.0, |at| &self.0[at + 1..])
    }

    pub fn extension(&self) -> &str {
        let name = self.name();
        last(b'.', name).map_or("", |at| &name[at + 1..])
    }

    /// The file's name without its extension.
    pub fn stem(&self) -> &str {
        let name = self.name();
        last(b'.', name).map_or(name, |at| &name[..at])
    }

    pub fn parent(&self) -> Self {
        Self::new(self.folders().next().unwrap_or_default())
    }

    /// The folders that hold this path, nearest first and ending with the root.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.0.rmatch_indices('/').map(|(at, _)| &self.0[..at]).chain([""])
    }

    /// Appends `relative`, resolving `.` and `..`. The result never leaves the root.
    pub fn join(&self, relative: &str) -> Self {
        let mut parts: Vec<&str> = Vec::new();
        for part in self.0.split('/').chain(relative.split('/')) {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop()),
                _ => parts.push(part),
            }
        }
        Self::new(&parts.join("/"))
    }

    /// The rest of this path, if it is `folder` or lies beneath it.
    pub fn inside(&self, folder: &str) -> Option<&str> {
        let rest = self.0.strip_prefix(folder).filter(|_| !folder.is_empty() || !self.is_outside())?;
        if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    }
}

/// In so short a text, this is several times faster than `rfind`.
fn last(byte: u8, text: &str) -> Option<usize> {
    text.bytes().rposition(|it| it == byte)
}

impl From<&str> for RelPath {
    fn from(path: &str) -> Self {
        Self::new(path)
    }
}

impl Borrow<str> for RelPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_root() { "." } else { &self.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::RelPath;

    #[test]
    fn a_longer_name_is_not_inside_a_folder() {
        let path = RelPath::new("api-v2/main.py");
        assert_eq!(path.inside("api"), None);
        assert_eq!(path.inside("api-v2"), Some("main.py"));
        assert_eq!(path.inside(""), Some("api-v2/main.py"));
        assert_eq!(RelPath::new("../shop/main.py").inside(""), None);
    }

    #[test]
    fn joining_cannot_leave_the_root() {
        assert_eq!(RelPath::new("a/b").join("../c/./d").as_str(), "a/c/d");
        assert_eq!(RelPath::new("a").join("../../../etc").as_str(), "etc");
    }
}
