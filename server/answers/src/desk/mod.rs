//! The work on files: learning from them, filling a form, reviewing it and writing it back.

mod copies;
mod embeddings;
mod files;
mod fill;
pub mod hover;
mod learn;
mod review;
pub mod rules;

use std::path::{Path, PathBuf};

use precedent_base::Date;
use precedent_memory::Memory;
use precedent_project::{Home, Root, resolved};

pub use self::{
    files::{PDF_COMMAND, pdf_pages},
    fill::{Filled, Filling, Step},
    learn::Learnt,
    review::{Reviewing, Standing, Written, tally},
};
use crate::Knowledge;

/// All that the work needs of a workspace, as a value that can move to another thread.
pub struct Desk {
    root: Root,
    memory: Memory,
    today: Date,
    cache: PathBuf,
    models: PathBuf,
}

impl Desk {
    pub fn new(root: &Root, home: &Home, today: Date) -> Self {
        let memory = Memory::at(home.memory_file(root.path())).belonging_to(root.path());
        Self {
            root: root.clone(),
            memory,
            today,
            cache: home.cache_folder(root.path()),
            models: home.models_folder(),
        }
    }

    fn knowledge(&self) -> anyhow::Result<Knowledge> {
        Ok(Knowledge::load(&self.memory, self.today)?)
    }

    /// Remembers a note that enters every later draft, and gives its id.
    pub fn add_note(&self, text: &str) -> anyhow::Result<String> {
        const LONGEST_NOTE: usize = 500;
        anyhow::ensure!(!text.trim().is_empty(), "the note is empty");
        anyhow::ensure!(
            text.chars().count() <= LONGEST_NOTE,
            "a note may have at most {LONGEST_NOTE} characters"
        );
        Ok(crate::add_note(&self.memory, text, "answers note", self.today)?)
    }

    /// A file that exists once the user has named this form, which lies outside the workspace.
    fn permit_for(&self, form: &Path) -> Option<PathBuf> {
        let name = precedent_base::short_id(&[&form.to_string_lossy()], 16);
        self.root.relative(form).is_none().then(|| self.cache.join("forms").join(name))
    }

    /// A file as the memory and the user are told of it: from the root if it is inside, else in full.
    fn name_of(&self, file: &Path) -> String {
        let file = resolved(file);
        self.root.relative(&file).map_or_else(|| file.display().to_string(), |path| path.to_string())
    }
}
