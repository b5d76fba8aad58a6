//! What is remembered about a student: attempts, the mistakes that they add up to, and hints asked for.
//!
//! All of it is kept as facts, so the memory's search, export and `forget` work on it unchanged.

mod lesson;
mod logbook;
mod record;
mod resolve;
mod successor;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    time::SystemTime,
};

use precedent_base::{Date, RelPath, dates::days_between};
use precedent_memory::scrub;
use precedent_syntax::{Document, Language};
use serde::{Deserialize, Serialize};

pub use self::{
    lesson::Lesson,
    logbook::Logbook,
    record::{Occasion, Recorded},
    resolve::Success,
};
use crate::{Outcome, Rule, Rung, analysis::Echo, rules::shortened};

/// A failure keeps the tutor awake for this long.
const AWAKE_DAYS: i64 = 60;
/// The days in which a failure's weight halves, while it is open and once it is resolved.
const HALF_LIFE: [f64; 2] = [30.0, 15.0];
/// A mistake with less weight than this has faded.
const FADED: f64 = 0.25;
const RECALLED: usize = 3;
/// The source of attempts that the server picked up by itself. They do not keep it awake.
pub(crate) const PICKED_UP: &str = "test report";

/// One failure of one version of the student's code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    /// The fact's id.
    #[serde(skip)]
    pub id: String,
    #[serde(skip)]
    key: String,
    /// Which of the logbook's memories holds it; 0 is this workspace's.
    #[serde(skip)]
    memory: usize,
    pub date: Date,
    /// Counts up through everything in the history, to order the events of one day.
    order: u64,
    pub language: Language,
    pub workspace: PathBuf,
    pub exercise: String,
    /// `None` if the code was in no file of the workspace.
    pub path: Option<RelPath>,
    /// From 1.
    pub line: Option<u32>,
    /// In a notebook, `line` counts through all cells. This is the cell's number, and the line within it.
    #[serde(default)]
    pub cell: Option<(u32, u32)>,
    /// Empty outside functions.
    pub function: String,
    pub excerpt: String,
    pub outcome: Outcome,
    pub exception: String,
    pub message: String,
    /// `None` when the cause is not known.
    pub kind: Option<String>,
    variant: String,
    shape: Option<String>,
    /// A clause that starts in lower case: the cause, or else what the error means.
    pub cause: String,
    /// What the run showed, as sentences.
    #[serde(default)]
    pub observations: Vec<String>,
    /// The first and last rungs of its hint, for when the next one is asked for.
    #[serde(default)]
    question: String,
    #[serde(default)]
    step: String,
    pub hint: String,
    pub rung: Rung,
    /// How often this same code was run and failed.
    pub runs: u32,
    /// The `order` of the last of those runs.
    #[serde(default)]
    last_run: u64,
    /// What was run: a file, a command, or where a trace came from.
    pub source: String,
    test: Option<String>,
    /// The id that a finding at this place has.
    pub(crate) subject: String,
    file_digest: String,
    /// Of the statements that bear on a crash. While it is the same, nothing has been fixed.
    #[serde(default)]
    slice_digest: String,
    /// When the failing file was last saved. A program from before that is no later practice.
    #[serde(default)]
    saved_at: Option<SystemTime>,
    /// The lines around the failure, against which a later fix is found.
    code: String,
    pub resolution: Option<Resolution>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resolution {
    pub date: Date,
    order: u64,
    /// The line with which the student fixed it.
    pub fix: Option<String>,
    /// The other program in which they got the construct right, if that is how it was resolved.
    pub practised_in: Option<RelPath>,
}

impl Attempt {
    pub fn rule(&self) -> Option<&'static Rule> {
        Rule::find(self.language, self.kind.as_ref()?)
    }

    pub fn is_local(&self) -> bool {
        self.memory == 0
    }

    /// Such as "failed with IndexError".
    pub fn result(&self) -> String {
        match self.outcome {
            Outcome::WrongAnswer => "gave a wrong answer".to_owned(),
            Outcome::Timeout => "never finished".to_owned(),
            _ if self.exception.is_empty() => "did not compile".to_owned(),
            _ => format!("failed with {}", self.exception),
        }
    }

    /// Whether the code that failed has never been seen to pass, even if the mistake was resolved elsewhere.
    pub(crate) fn is_unfixed(&self) -> bool {
        self.resolution.as_ref().is_none_or(|resolved| resolved.practised_in.is_some())
    }

    /// The question or the step, as it was worded for this failure.
    pub(crate) fn advice(&self, rung: Rung) -> Option<&str> {
        let advice = match rung {
            Rung::Question => &self.question,
            Rung::Step => &self.step,
            Rung::Concept | Rung::Precedent => return None,
        };
        Some(advice.as_str()).filter(|advice| !advice.is_empty())
    }

    /// The failing line, as it was stored.
    fn failing_line(&self) -> Option<&str> {
        self.code.lines().nth(self.line?.saturating_sub(1).min(record::NEARBY_LINES) as usize)
    }

    /// Where the failing line is now, from 0, if it still stands.
    pub fn line_in(&self, document: &Document) -> Option<u32> {
        let (old, was) = (self.failing_line().filter(|line| !line.is_empty())?, self.line? - 1);
        let is_same = |&line: &u32| {
            let text = document.line(line).trim_start();
            text.chars().next() == old.chars().next() && scrub(&shortened(text, 160)) == old
        };
        (0..document.lines().count()).filter(is_same).min_by_key(|line| line.abs_diff(was))
    }

    /// Such as "lab.py:4" or "lab.ipynb, cell 2, line 1".
    pub fn place(&self) -> Option<String> {
        let path = self.path.as_ref()?;
        Some(match (self.cell, self.line) {
            (Some((cell, line)), _) => format!("{path}, cell {cell}, line {line}"),
            (None, Some(line)) => format!("{path}:{line}"),
            (None, None) => path.to_string(),
        })
    }

    pub(crate) fn has_shape(&self) -> bool {
        self.shape.is_some()
    }

    fn weight(&self, today: Date) -> f64 {
        0.5_f64.powf(
            days_between(self.date, today).max(0) as f64 / HALF_LIFE[usize::from(self.resolution.is_some())],
        )
    }

    fn echo(&self) -> Option<Echo> {
        Some(Echo { shape: u64::from_str_radix(self.shape.as_ref()?, 16).ok()?, rule: self.rule()? })
    }
}

/// A hint that the student asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Request {
    language: Language,
    kind: String,
    rung: Rung,
    hint: String,
    order: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Relapsed,
    Active,
    Resolved,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Relapsed => "relapsed",
            Self::Active => "active",
            Self::Resolved => "resolved",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    /// Oldest first.
    pub attempts: Vec<Attempt>,
    requests: Vec<Request>,
    muted: BTreeSet<String>,
    /// The ids of findings that the student said are not the mistake.
    dismissed: BTreeSet<String>,
}

impl History {
    pub fn is_awake(&self, today: Date) -> bool {
        self.attempts.iter().any(|attempt| {
            attempt.is_local()
                && attempt.source != PICKED_UP
                && days_between(attempt.date, today) <= AWAKE_DAYS
        })
    }

    pub fn is_muted(&self, rule: &Rule) -> bool {
        self.muted.contains(rule.kind)
    }

    pub(crate) fn is_dismissed(&self, id: &str) -> bool {
        self.dismissed.contains(id)
    }

    /// The first failure of this workspace's last failed run.
    pub fn last_failure(&self) -> Option<&Attempt> {
        let own = self.attempts.iter().filter(|attempt| attempt.is_local());
        own.max_by_key(|it| {
            (if it.last_run > 0 { it.last_run } else { it.order }, std::cmp::Reverse(it.order))
        })
    }

    /// With no attempts, if the student has never made it.
    pub fn mistake(&self, rule: &'static Rule) -> Mistake<'_> {
        let is_it = |language, kind: Option<&str>| language == rule.language && kind == Some(rule.kind);
        Mistake {
            rule,
            attempts: self
                .attempts
                .iter()
                .filter(|attempt| is_it(attempt.language, attempt.kind.as_deref()))
                .collect(),
            requests: self
                .requests
                .iter()
                .filter(|request| is_it(request.language, Some(&request.kind)))
                .collect(),
        }
    }

    /// Those that the student has made.
    pub fn mistakes(&self) -> Vec<Mistake<'_>> {
        let made: BTreeMap<_, _> = self
            .attempts
            .iter()
            .filter_map(Attempt::rule)
            .map(|rule| ((rule.kind, rule.language as u8), rule))
            .collect();
        made.into_values().map(|rule| self.mistake(rule)).collect()
    }

    /// The forms of statement that failed, for the mistakes that have not faded.
    pub(crate) fn echoes(&self, today: Date) -> Vec<Echo> {
        let live =
            self.attempts.iter().filter(|attempt| attempt.shape.is_some() && attempt.weight(today) >= FADED);
        live.filter_map(Attempt::echo).collect()
    }

    fn next_order(&self) -> u64 {
        let of_attempts = self
            .attempts
            .iter()
            .map(|it| it.resolution.as_ref().map_or(it.order, |resolved| resolved.order).max(it.last_run));
        of_attempts.chain(self.requests.iter().map(|request| request.order)).max().map_or(1, |last| last + 1)
    }
}

/// One kind of mistake, and the student's history with it.
#[derive(Clone, Debug)]
pub struct Mistake<'h> {
    pub rule: &'static Rule,
    /// Oldest first.
    pub attempts: Vec<&'h Attempt>,
    requests: Vec<&'h Request>,
}

impl<'h> Mistake<'h> {
    pub fn state(&self) -> State {
        let Some(open) = self.attempts.iter().rfind(|attempt| attempt.resolution.is_none()) else {
            return State::Resolved;
        };
        let mut resolutions = self.attempts.iter().filter_map(|attempt| attempt.resolution.as_ref());
        let was_resolved =
            resolutions.any(|resolved| (resolved.date, resolved.order) < (open.date, open.order));
        if was_resolved { State::Relapsed } else { State::Active }
    }

    pub(crate) fn is_faded(&self, today: Date) -> bool {
        self.attempts.iter().map(|attempt| attempt.weight(today)).sum::<f64>() < FADED
    }

    /// The three most relevant attempts: recent ones, those of this exercise, and those that show a fix.
    pub fn recall(&self, exercise: &str, today: Date) -> Vec<&'h Attempt> {
        let relevance = |attempt: &Attempt| {
            let recency = 0.5_f64.powf(days_between(attempt.date, today).max(0) as f64 / HALF_LIFE[0]);
            let is_same_exercise = attempt.is_local() && attempt.exercise == exercise;
            let shows_fix = attempt.resolution.as_ref().is_some_and(|resolved| resolved.fix.is_some());
            recency * if is_same_exercise { 2.0 } else { 1.0 } * if shows_fix { 1.25 } else { 1.0 }
        };
        let mut recalled: Vec<_> = self.attempts.iter().rev().copied().collect();
        recalled.sort_by(|a, b| relevance(b).total_cmp(&relevance(a)));
        recalled.truncate(RECALLED);
        recalled
    }

    /// Every hint given after a failure or on request, oldest first.
    pub fn hints_given(&self) -> Vec<&'h str> {
        self.steps().into_iter().map(|(_, _, hint)| hint).collect()
    }

    /// The rung of the last hint given.
    pub(crate) fn rung(&self) -> Option<Rung> {
        self.steps().last().map(|&(_, rung, _)| rung)
    }

    /// Whether a run has failed in just this way, which is what lets a personal rule speak.
    pub(crate) fn has_failed_as(&self, variant: &str) -> bool {
        self.attempts
            .iter()
            .any(|attempt| attempt.variant == variant || self.rule.includes(&attempt.variant, variant))
    }

    fn steps(&self) -> Vec<(u64, Rung, &'h str)> {
        let of_attempts =
            self.attempts.iter().map(|attempt| (attempt.order, attempt.rung, attempt.hint.as_str()));
        let mut steps: Vec<_> = of_attempts
            .chain(self.requests.iter().map(|request| (request.order, request.rung, request.hint.as_str())))
            .collect();
        steps.sort();
        steps
    }
}
