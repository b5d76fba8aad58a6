//! A student's progress.

use std::{fmt, path::PathBuf};

use precedent_base::{Date, RelPath, dates::days_between};
use serde::Serialize;

use crate::{Attempt, History, Outcome, State};

const WEEKS: usize = 8;

#[derive(Clone, Debug, Serialize)]
pub struct Progress {
    /// Relapsed first, then active, then resolved; within each, the latest first.
    pub mistakes: Vec<KindProgress>,
    /// Failures whose cause is not known.
    pub unexplained: usize,
    /// All failures in each of the last eight weeks, oldest first.
    pub weeks: [usize; WEEKS],
}

#[derive(Clone, Debug, Serialize)]
pub struct KindProgress {
    pub kind: &'static str,
    pub language: String,
    pub title: &'static str,
    pub state: State,
    pub faded: bool,
    pub muted: bool,
    pub failures: usize,
    pub last: Date,
    pub weeks: [usize; WEEKS],
    /// The latest first.
    pub attempts: Vec<AttemptRow>,
}

#[derive(Clone, Debug, Serialize)]
pub struct AttemptRow {
    pub id: String,
    pub date: Date,
    pub exercise: String,
    /// `None` for this workspace.
    pub workspace: Option<PathBuf>,
    pub path: Option<RelPath>,
    /// In a notebook, `line` counts within this cell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<u32>,
    pub line: Option<u32>,
    pub function: String,
    pub excerpt: String,
    pub outcome: Outcome,
    pub hint: String,
    pub resolved: Option<Date>,
}

impl Progress {
    pub fn of(history: &History, today: Date) -> Self {
        let mut mistakes = Vec::new();
        for mistake in history.mistakes() {
            mistakes.push(KindProgress {
                kind: mistake.rule.kind,
                language: mistake.rule.language_name(),
                title: mistake.rule.title(),
                state: mistake.state(),
                faded: mistake.is_faded(today),
                muted: history.is_muted(mistake.rule),
                failures: mistake.attempts.len(),
                last: mistake.attempts.last().map_or(today, |attempt| attempt.date),
                weeks: by_week(mistake.attempts.iter().copied(), today),
                attempts: mistake.attempts.iter().rev().map(|attempt| row(attempt)).collect(),
            });
        }
        mistakes.sort_by_key(|mistake| (mistake.faded, mistake.state, std::cmp::Reverse(mistake.last)));
        let unexplained = history.attempts.iter().filter(|attempt| attempt.kind.is_none()).count();
        Self { mistakes, unexplained, weeks: by_week(history.attempts.iter(), today) }
    }
}

fn row(attempt: &Attempt) -> AttemptRow {
    let Attempt {
        id,
        date,
        exercise,
        workspace,
        path,
        line,
        function,
        excerpt,
        outcome,
        hint,
        resolution,
        ..
    } = attempt.clone();
    let (workspace, resolved) =
        ((!attempt.is_local()).then_some(workspace), resolution.map(|resolved| resolved.date));
    let (cell, line) = attempt.cell.map_or((None, line), |(cell, line)| (Some(cell), Some(line)));
    AttemptRow { id, date, exercise, workspace, path, cell, line, function, excerpt, outcome, hint, resolved }
}

fn by_week<'a>(attempts: impl Iterator<Item = &'a Attempt>, today: Date) -> [usize; WEEKS] {
    let mut weeks = [0; WEEKS];
    for ago in attempts
        .map(|attempt| days_between(attempt.date, today).max(0) as usize / 7)
        .filter(|&ago| ago < WEEKS)
    {
        weeks[WEEKS - 1 - ago] += 1;
    }
    weeks
}

fn chart(weeks: [usize; WEEKS], tallest: usize) -> String {
    let bar = |failures: usize| {
        ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][(failures * 8).div_ceil(tallest.max(4))]
    };
    weeks.map(bar).into_iter().collect()
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.mistakes.is_empty() && self.unexplained == 0 {
            return f.write_str("No failures are recorded yet. Run a program with `precedent run FILE`.");
        }
        let tallest = self.weeks.into_iter().max().unwrap_or_default();
        let width = self.mistakes.iter().map(|mistake| mistake.kind.len()).max().unwrap_or_default().max(15);
        writeln!(f, "{:width$}  Language  State     Failures  {WEEKS} weeks   Last", "Mistake")?;
        for mistake in &self.mistakes {
            let KindProgress { kind, language, failures, last, .. } = mistake;
            let state = if mistake.faded { "faded" } else { mistake.state.name() };
            let (bars, muted) = (chart(mistake.weeks, tallest), if mistake.muted { "  muted" } else { "" });
            writeln!(f, "{kind:width$}  {language:8}  {state:8}  {failures:8}  {bars}  {last}{muted}")?;
        }
        if self.unexplained > 0 {
            writeln!(f, "{:width$}  {:28}", "cause not known", self.unexplained)?;
        }
        let total = self.unexplained + self.mistakes.iter().map(|mistake| mistake.failures).sum::<usize>();
        writeln!(f, "{:width$}  {total:28}  {}", "all", chart(self.weeks, tallest))
    }
}
