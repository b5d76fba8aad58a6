//! Questionnaires in a workspace.

mod editor;

use std::path::Path;

pub use precedent_answers::{
    DateOrder, Item, Layout, Selection, State, Summary,
    desk::{Desk, Filled, Filling, Learnt, PDF_COMMAND, Reviewing, Standing, Step, Written, pdf_pages},
};
pub use precedent_models::{Progress, install as install_models};

pub(crate) use self::editor::Answers;
pub use self::editor::{APPROVE_COMMAND, FILL_COMMAND, WRITE_COMMAND};
use crate::{Workspace, llm};

impl Workspace {
    pub fn desk(&self) -> Desk {
        Desk::new(&self.context.root, &self.context.home, self.context.today())
    }

    pub fn start_filling(&self, form: &Path, layout: Layout, may_use_llm: bool) -> anyhow::Result<Filling> {
        let client_for = |paths: &[_]| llm::client(&self.context, paths);
        self.desk().start_filling(form, layout, may_use_llm.then_some(&client_for))
    }
}
