//! The tutor in a workspace: hints while typing, runs, recorded traces and progress.

mod agenda;
mod hints;
mod lesson;

use precedent_base::RelPath;
use precedent_memory::Memory;
pub use precedent_runner::Limit;
pub use precedent_tutor::{
    Attempt, ClassReport, Export, Hint, Hints, KindProgress, Lesson, Outcome, Progress, Recorded, Rule,
    State, notebook,
    runs::{Captured, Plan, Program, RunRequest, RunSettings, Verdict},
};
use precedent_tutor::{Logbook, Policy, runs::Study};

pub(crate) use self::hints::Tutor;
pub use self::hints::{DISMISS_COMMAND, MUTE_COMMAND, NEXT_HINT_COMMAND, RUN_COMMAND};
use crate::{Context, Workspace};

/// A learner's history is read from this many other workspaces, the most recently used.
const MOST_OTHER_WORKSPACES: usize = 40;

impl Workspace {
    pub fn with_study<T>(&self, work: impl FnOnce(&Study<'_>) -> T) -> T {
        with_study(&self.context, work)
    }

    /// Records a failure, or resolves what a pass shows to be fixed. `place` is the working folder, or the notebook.
    pub fn record_captured(&mut self, captured: &Captured, place: &RelPath) -> anyhow::Result<Verdict> {
        let verdict = self.with_study(|study| study.record_captured(captured, place))?;
        self.features.tutor.marks_last_failure |= !verdict.mistakes.is_empty();
        Ok(verdict)
    }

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

pub(crate) fn policy_of(context: &Context, path: &RelPath) -> Policy {
    let (files, user) = (context.project_settings(path), &context.user);
    let hints = user.tutor.hints.or(user.learner.then_some(Hints::Always));
    Policy::of(path, files.iter().map(|(folder, file)| (folder, &file.tutor)), hints)
}

fn with_study<T>(context: &Context, work: impl FnOnce(&Study<'_>) -> T) -> T {
    with_logbook(context, |logbook| {
        work(&Study {
            root: &context.root,
            logbook,
            run: &context.user.run,
            policy_of: &|path| policy_of(context, path),
            as_shown: &|path| context.with_document(path, Clone::clone),
        })
    })
}

fn with_logbook<T>(context: &Context, work: impl FnOnce(&Logbook<'_>) -> T) -> T {
    let others = if context.user.learner { other_memories(context) } else { Vec::new() };
    work(&Logbook::new(&context.memory, &others, context.today()))
}

fn other_memories(context: &Context) -> Vec<Memory> {
    let files = context.memory_files().into_iter().filter(|file| file != context.memory.path());
    files.take(MOST_OTHER_WORKSPACES).map(Memory::at).collect()
}
