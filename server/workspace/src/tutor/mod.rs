//! The tutor in a workspace: hints while typing, runs, recorded traces and progress.

mod agenda;
mod capture;
mod files;
mod hints;
mod lesson;
mod policy;
mod record;
mod reports;
mod run;

use precedent_memory::Memory;
pub use precedent_runner::Limit;
use precedent_tutor::Logbook;
pub use precedent_tutor::{
    Attempt, ClassReport, Export, Hint, Hints, KindProgress, Lesson, Outcome, Progress, Recorded, Rule,
    State, notebook,
};

pub use self::{
    capture::Captured,
    hints::{DISMISS_COMMAND, MUTE_COMMAND, NEXT_HINT_COMMAND, RUN_COMMAND},
    record::Verdict,
    run::{Plan, Program, RunRequest, RunSettings},
};
pub(crate) use self::{hints::Tutor, policy::Policy};
use crate::{Context, Workspace};

/// A learner's history is read from this many other workspaces, the most recently used.
const MOST_OTHER_WORKSPACES: usize = 40;

impl Workspace {
    pub fn progress(&self) -> anyhow::Result<Progress> {
        let history = with_logbook(&self.context, |logbook| logbook.history())?;
        Ok(Progress::of(&history, self.context.today()))
    }

    pub fn export_progress(&self) -> anyhow::Result<Export> {
        let history = with_logbook(&self.context, |logbook| logbook.history())?;
        Ok(Export::of(&history, self.context.today()))
    }

    /// Gives the rule's kind, and whether anything changed.
    pub fn set_muted(&self, rule: &str, is_muted: bool) -> anyhow::Result<(&'static str, bool)> {
        let kind = Rule::kind_named(rule).map_err(anyhow::Error::msg)?;
        Ok((kind, with_logbook(&self.context, |logbook| logbook.set_muted(kind, is_muted))?))
    }
}

fn with_logbook<T>(context: &Context, work: impl FnOnce(&Logbook<'_>) -> T) -> T {
    let others = if context.user.learner { other_memories(context) } else { Vec::new() };
    work(&Logbook::new(&context.memory, &others, context.today()))
}

fn other_memories(context: &Context) -> Vec<Memory> {
    let files = context.memory_files().into_iter().filter(|file| file != context.memory.path());
    files.take(MOST_OTHER_WORKSPACES).map(Memory::at).collect()
}
