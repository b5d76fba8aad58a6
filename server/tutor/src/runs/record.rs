//! Remembering failures and successes, and what the student is told of them.

use std::path::Path;

use precedent_base::RelPath;
use precedent_runner::{Protection, observed::Observed};
use serde::Serialize;

use super::{Study, files::Files};
use crate::{Failure, Occasion, Outcome, Recorded, Report, Success};

/// The result of a run or of a recorded trace.
#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    pub outcome: Outcome,
    /// The program's exit status. Not for a recorded trace.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub mistakes: Vec<Recorded>,
    /// The kinds of mistake that this resolved.
    pub resolved: Vec<&'static str>,
    pub protections: Vec<Protection>,
    /// What got in the way, or why nothing was recorded.
    pub notes: Vec<String>,
    /// Trouble with the memory.
    pub warnings: Vec<String>,
}

pub(super) struct Recording<'c> {
    study: &'c Study<'c>,
    pub files: Files<'c>,
    source: Option<&'c str>,
    pub observed: Observed,
    /// With `false`, the memory is neither read nor written.
    pub is_kept: bool,
    pub verdict: Verdict,
}

impl<'c> Recording<'c> {
    pub(super) fn new(study: &'c Study<'c>, folders: &[&Path], source: Option<&'c str>) -> Self {
        let verdict = Verdict {
            outcome: Outcome::Pass,
            status: None,
            stdout: String::new(),
            stderr: String::new(),
            mistakes: Vec::new(),
            resolved: Vec::new(),
            protections: Vec::new(),
            notes: Vec::new(),
            warnings: Vec::new(),
        };
        Self {
            study,
            files: Files::new(study, folders),
            source,
            observed: Observed::default(),
            is_kept: true,
            verdict,
        }
    }

    pub(super) fn report(mut self, report: &Report) -> Verdict {
        self.add_report(report);
        self.verdict
    }

    pub(super) fn add_report(&mut self, report: &Report) {
        if !report.passed.is_empty() {
            self.pass(&Success { tests: report.passed.clone(), is_checked: true, ..Success::default() });
        }
        self.fail(&report.failures);
    }

    pub(super) fn fail(&mut self, failures: &[Failure]) {
        if let Some(event) = failures.iter().find_map(Failure::window_event) {
            self.verdict.outcome = Outcome::Interrupted;
            self.verdict.notes.push(format!("{event}. That is no mistake, so it is not recorded."));
        }
        let failures = Vec::from_iter(failures.iter().filter(|it| it.window_event().is_none()).cloned());
        let Some(first) = failures.first() else { return };
        self.verdict.mistakes = self.diagnose(&failures, self.is_kept);
        self.verdict.outcome = self.verdict.mistakes.first().map_or(first.outcome, |told| told.outcome);
        if self.verdict.mistakes.is_empty() && first.outcome != Outcome::Interrupted {
            self.verdict.notes.push(
                "This failure does not pass through your own code, so nothing was recorded.".to_owned(),
            );
        }
    }

    pub(super) fn diagnose(&mut self, failures: &[Failure], is_kept: bool) -> Vec<Recorded> {
        let study = self.study;
        let exercise_of = |path: Option<&RelPath>| {
            let policy = (study.policy_of)(&path.cloned().unwrap_or_default());
            (policy.exercise, policy.highest)
        };
        let occasion = Occasion {
            workspace: study.root.path(),
            sources: &self.files,
            source: self.source,
            observed: &self.observed,
            exercise_of: &exercise_of,
        };
        let (told, saved) = if is_kept {
            study.logbook.record(failures, &occasion)
        } else {
            (study.logbook.preview(failures, &occasion), Ok(()))
        };
        self.verdict
            .warnings
            .extend(saved.err().map(|error| format!("this failure was not remembered: {error}")));
        told
    }

    pub(super) fn pass(&mut self, success: &Success) {
        match self.is_kept.then(|| self.study.logbook.resolve(success, &self.files)) {
            Some(Ok(rules)) => self.verdict.resolved.extend(rules.iter().map(|rule| rule.kind)),
            Some(Err(error)) => self.verdict.warnings.push(error.to_string()),
            None => {}
        }
    }
}

impl Study<'_> {
    /// Records the failures in a trace, a test tool's output or a JUnit report. Its paths start at `folder`.
    pub fn record(&self, text: &str, folder: &Path, source: &str) -> anyhow::Result<Verdict> {
        let report = Report::read(text)?;
        let mut verdict = Recording::new(self, &[folder, self.root.path()], Some(source)).report(&report);
        if report.failures.is_empty() {
            let note = "No failure was found in this text, so nothing was recorded. \
                It should hold a Python or Java trace, the output of a test run, or a JUnit report.";
            verdict.notes.push(note.to_owned());
        }
        Ok(verdict)
    }
}
