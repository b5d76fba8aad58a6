//! Questionnaires in a workspace: learning from files, filling a form, reviewing it and writing it back.

mod copies;
mod editor;
mod embeddings;
mod files;
mod fill;
mod hover;
mod learn;
mod review;
pub(crate) mod rules;

use std::path::{Path, PathBuf};

use precedent_answers::Knowledge;
pub use precedent_answers::{DateOrder, Item, Layout, Selection, State, Summary};
use precedent_base::Date;
use precedent_memory::Memory;
pub use precedent_models::{Progress, install as install_models};
use precedent_project::Root;

pub(crate) use self::editor::Answers;
pub use self::{
    editor::{APPROVE_COMMAND, FILL_COMMAND, WRITE_COMMAND},
    files::{PDF_COMMAND, pdf_pages},
    fill::{Filled, Step},
    learn::Learnt,
    review::{Reviewing, Standing, Written},
};
use crate::{Workspace, disk::resolved};

/// All that the work needs of a workspace, as a value that can move to another thread.
pub struct Desk {
    root: Root,
    memory: Memory,
    today: Date,
    cache: PathBuf,
    models: PathBuf,
}

impl Workspace {
    pub fn desk(&self) -> Desk {
        Desk::of(&self.context)
    }
}

impl Desk {
    fn of(context: &crate::Context) -> Self {
        let memory = Memory::at(context.memory.path()).belonging_to(context.root.path());
        Self {
            root: context.root.clone(),
            memory,
            today: context.today(),
            cache: context.home.cache_folder(context.root.path()),
            models: context.home.models_folder(),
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
        Ok(precedent_answers::add_note(&self.memory, text, "answers note", self.today)?)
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
