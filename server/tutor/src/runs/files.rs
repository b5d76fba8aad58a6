//! The student's files on disk, as a trace names them.

use std::{
    cell::OnceCell,
    path::{Path, PathBuf},
    time::SystemTime,
};

use precedent_base::RelPath;
use precedent_project::{Listing, read_text};
use precedent_syntax::{Document, Language};

use super::Study;
use crate::{Sources, notebook};

pub(super) struct Files<'c> {
    study: &'c Study<'c>,
    /// Where a relative path may start, likeliest first.
    folders: Vec<PathBuf>,
    all: OnceCell<Vec<RelPath>>,
    /// The notebook and cell that failed in an editor, which runs its cells whether or not they are saved.
    pub cell: Option<(RelPath, u32)>,
}

pub fn is_taught(language: Option<Language>) -> bool {
    matches!(language, Some(Language::Python | Language::Java))
}

impl<'c> Files<'c> {
    pub(super) fn new(study: &'c Study<'c>, folders: &[&Path]) -> Self {
        let absolute = folders.iter().filter_map(|folder| std::path::absolute(folder).ok());
        Self { study, folders: absolute.collect(), all: OnceCell::new(), cell: None }
    }
}

impl Sources for Files<'_> {
    fn locate(&self, path: &str) -> Option<RelPath> {
        // Looking at a UNC path would contact the machine that it names.
        let is_remote =
            path.starts_with("//") && !self.study.root.path().to_string_lossy().starts_with(r"\\");
        if let Some((notebook, _)) = self.cell.as_ref().filter(|(notebook, _)| notebook.as_str() == path) {
            return Some(notebook.clone());
        }
        let mut candidates = self.folders.iter().filter(|_| !is_remote).map(|folder| folder.join(path));
        candidates.find_map(|file| self.study.root.relative(&file).filter(|_| file.is_file()))
    }

    fn files(&self) -> &[RelPath] {
        self.all.get_or_init(|| {
            let files = Listing::of(self.study.root).files.into_keys();
            files.filter(|path| is_taught(Language::of(path))).collect()
        })
    }

    fn read_elsewhere(&self, workspace: &Path, path: &RelPath) -> Option<Document> {
        let decoded = read_text(&workspace.join(path.as_str())).ok()?;
        notebook::document_of(path, &decoded.text).ok()
    }

    fn failed_cell(&self) -> Option<(&RelPath, u32)> {
        self.cell.as_ref().map(|(path, number)| (path, *number))
    }

    fn saved_at(&self, path: &RelPath) -> Option<SystemTime> {
        self.study.root.absolute(path).metadata().ok()?.modified().ok()
    }

    fn read(&self, path: &RelPath) -> Option<Document> {
        if self.cell.as_ref().is_some_and(|(notebook, _)| notebook == path) {
            return (self.study.as_shown)(path);
        }
        // A link must not lead out of the workspace.
        self.study.root.relative(&self.study.root.absolute(path))?;
        self.study.read(path).ok().filter(|document| is_taught(document.language()))
    }
}
