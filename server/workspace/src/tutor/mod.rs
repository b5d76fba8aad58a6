//! The tutor in a workspace: hints while typing, runs, recorded traces and progress.

mod agenda;
mod files;
mod hints;
mod policy;
mod record;
mod reports;
mod run;

use precedent_memory::Memory;
pub use precedent_runner::Limit;
use precedent_tutor::Notebook;
pub use precedent_tutor::{
    Attempt, ClassReport, Export, Hint, Hints, KindProgress, Outcome, Progress, Recorded, Rule, State,
};

pub(crate) use self::{hints::Tutor, policy::Policy};
pub use self::{
    hints::{DISMISS_COMMAND, MUTE_COMMAND, NEXT_HINT_COMMAND, RUN_COMMAND},
    record::Verdict,
    run::{Plan, Program, RunRequest, RunSettings},
};
use crate::{Context, Workspace};

/// A learner's history is read from this many other workspaces, the most recently used.
const MOST_OTHER_WORKSPACES: usize = 40;

impl Workspace {
    pub fn progress(&self) -> anyhow::Result<Progress> {
        let history = with_notebook(&self.context, |notebook| notebook.history())?;
        Ok(Progress::of(&history, self.context.today()))
    }

    /// Gives the rule's kind, and whether anything changed.
    pub fn set_muted(&self, rule: &str, is_muted: bool) -> anyhow::Result<(&'static str, bool)> {
        let kind = Rule::kind_named(rule).map_err(anyhow::Error::msg)?;
        Ok((kind, with_notebook(&self.context, |notebook| notebook.set_muted(kind, is_muted))?))
    }
}

fn with_notebook<T>(context: &Context, work: impl FnOnce(&Notebook<'_>) -> T) -> T {
    let others = if context.user.learner { other_memories(context) } else { Vec::new() };
    work(&Notebook::new(&context.memory, &others, context.today()))
}

fn other_memories(context: &Context) -> Vec<Memory> {
    let files = context.memory_files().into_iter().filter(|file| file != context.memory.path());
    files.take(MOST_OTHER_WORKSPACES).map(Memory::at).collect()
}
