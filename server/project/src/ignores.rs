//! Ignore files. They are read here, and not by the library, which would follow a link and read without end.

use std::{path::Path, sync::Arc};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::read_text;

/// A rule in an earlier one of these wins over any in a later one, however near.
const FILES: [&str; 4] = [".precedentignore", ".ignore", ".gitignore", ".git/info/exclude"];

/// The rules that apply in a folder: by the order of [`FILES`], and then nearest first.
#[derive(Clone)]
pub(crate) struct Ignores(Arc<[(usize, Arc<Gitignore>)]>);

impl Ignores {
    /// Git's global rules, and those above the root if it lies inside a repository.
    pub(crate) fn above(root: &Path) -> Self {
        let global = Self([(FILES.len(), GitignoreBuilder::new(root).build_global().0.into())].into());
        let top = root.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
        let folders = Vec::from_iter(root.ancestors().skip(1).take(top));
        folders.into_iter().rfold(global, |outer, folder| outer.within(folder, |_| true))
    }

    /// With the rules that `folder` adds. `holds` says whether it has an entry of some name.
    pub(crate) fn within(&self, folder: &Path, holds: impl Fn(&str) -> bool) -> Self {
        let present = FILES.iter().enumerate().filter(|(_, name)| name.split('/').next().is_some_and(&holds));
        let mut all: Vec<_> =
            present.filter_map(|(rank, name)| Some((rank, read(folder, name)?.into()))).collect();
        if all.is_empty() {
            return self.clone();
        }
        all.extend(self.0.iter().cloned());
        all.sort_by_key(|(rank, _)| *rank);
        Self(all.into())
    }

    pub(crate) fn hide(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.0.iter().map(|(_, rules)| rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

/// As in git, a link is not followed.
fn read(folder: &Path, name: &str) -> Option<Gitignore> {
    let file = Some(folder.join(name)).filter(|file| !file.is_symlink())?;
    let mut rules = GitignoreBuilder::new(folder);
    for line in read_text(&file).ok()?.text.lines() {
        rules.add_line(None, line).ok();
    }
    rules.build().ok()
}
