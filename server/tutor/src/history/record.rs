//! Turning failures into attempts, each with the next hint for its mistake.

use std::path::Path;

use precedent_base::{RelPath, short_id};
use precedent_memory::Result;
use precedent_runner::observed::Observed;
use serde::Serialize;

use super::{Attempt, History, Logbook, Mistake, PICKED_UP, State, successor::slice_digest};
use crate::{
    Failure, Outcome, Rung, Sources,
    diagnose::{Cause, Diagnosis, Place, diagnose, meaning},
    notebook,
    reader::subject_id,
    rules::shortened,
    wording,
};

/// How many lines on each side of a failure are kept, to find the fix by.
pub(super) const NEARBY_LINES: u32 = 12;

/// The circumstances of a run or a report.
pub struct Occasion<'a> {
    pub workspace: &'a Path,
    pub sources: &'a dyn Sources,
    /// What was run, or where the trace came from. `None` for a report that the server picked up.
    pub source: Option<&'a str>,
    pub observed: &'a Observed,
    /// The exercise that a file belongs to, and how far its hints may go.
    pub exercise_of: &'a dyn Fn(Option<&RelPath>) -> (String, Rung),
}

/// What a student is told about one failure.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Recorded {
    pub outcome: Outcome,
    pub exception: Option<String>,
    pub message: String,
    pub kind: Option<String>,
    pub path: Option<RelPath>,
    /// In a notebook, `line` counts within this cell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<u32>,
    pub line: Option<u32>,
    /// Such as "lab.py:4".
    #[serde(skip)]
    pub place: Option<String>,
    pub function: Option<String>,
    pub excerpt: String,
    /// Earlier failures of this kind.
    pub repeats: usize,
    pub state: Option<State>,
    /// What the run showed, as sentences.
    pub observations: Vec<String>,
    pub hint: String,
    /// False when this same code had already failed in this way.
    pub is_new: bool,
}

impl Logbook<'_> {
    /// Diagnoses failures and remembers them. What they mean is given even if the memory fails.
    pub fn record(&self, failures: &[Failure], occasion: &Occasion<'_>) -> (Vec<Recorded>, Result<()>) {
        let (mut history, read) = match self.history() {
            Ok(history) => (history, Ok(())),
            Err(error) => (History::default(), Err(error)),
        };
        let (told, changed, recalled) = self.add(&mut history, failures, occasion);
        (told, read.and_then(|()| self.save(&mut history, &changed, &recalled)))
    }

    /// Diagnoses failures as for a first-time student, and touches no memory.
    pub fn preview(&self, failures: &[Failure], occasion: &Occasion<'_>) -> Vec<Recorded> {
        self.add(&mut History::default(), failures, occasion).0
    }

    fn add(
        &self,
        history: &mut History,
        failures: &[Failure],
        occasion: &Occasion<'_>,
    ) -> (Vec<Recorded>, Vec<usize>, Vec<String>) {
        let (mut told, mut changed, mut recalled_ids): (Vec<Recorded>, Vec<usize>, _) =
            (Vec::new(), Vec::new(), Vec::new());
        let earlier = history.clone();
        let run = history.next_order();
        for diagnosis in diagnose(failures, occasion.observed, occasion.sources) {
            let failure = diagnosis.failure;
            let (mut attempt, highest) = self.attempt(&diagnosis, occasion);
            attempt.last_run = run;
            if history.is_dismissed(&attempt.subject) {
                (attempt.kind, attempt.cause, attempt.shape) = (None, meaning(failure), None);
            }
            // After a compiler's first error, most of the others follow from it.
            let is_knock_on = failure.outcome == Outcome::CompileError
                && !told.is_empty()
                && diagnosis.cause.as_ref().is_none_or(|cause| cause.is_implied);
            let same = history.attempts.iter().position(|earlier| attempt.repeats(earlier));
            if is_knock_on || same.is_some_and(|at| changed.contains(&at)) {
                continue;
            }
            let mut mistake = attempt.rule().map(|rule| earlier.mistake(rule));
            let at = if attempt.outcome == Outcome::Interrupted {
                told.push(Recorded {
                    hint: wording::sentence(&attempt.cause),
                    is_new: false,
                    ..summary(&attempt)
                });
                continue;
            } else if let Some(at) = same {
                let known = &mut history.attempts[at];
                mistake
                    .iter_mut()
                    .for_each(|mistake| mistake.attempts.retain(|other| other.key != known.key));
                known.resolution.take_if(|_| occasion.source.is_some());
                (known.last_run, known.cause) = (run, attempt.cause.clone());
                known.observations.clone_from(&attempt.observations);
                known.question.clone_from(&attempt.question);
                // The server may have picked up this very run's report a moment ago.
                match occasion.source.filter(|_| known.source == PICKED_UP) {
                    Some(source) => {
                        (known.source, attempt.hint) = (source.to_owned(), known.hint.clone());
                        if let Some((mistake, cause)) = mistake.as_ref().zip(diagnosis.cause.as_ref()) {
                            attempt.rung = known.rung;
                            let recalled = mistake.recall(&attempt.exercise, self.today);
                            self.advise(&mut attempt, mistake, cause, &recalled);
                        }
                    }
                    None => {
                        known.runs += 1;
                        attempt.hint = wording::rerun(known);
                    }
                }
                changed.extend(occasion.source.map(|_| at));
                at
            } else {
                let stored = match mistake.as_ref().zip(diagnosis.cause.as_ref()) {
                    Some((mistake, cause)) => {
                        let recalled = mistake.recall(&attempt.exercise, self.today);
                        let last = history.mistake(mistake.rule).rung();
                        attempt.rung =
                            last.map_or(Rung::Question, |last| last.next(highest, !recalled.is_empty()));
                        let advice = self.advise(&mut attempt, mistake, cause, &recalled);
                        recalled_ids.extend(recalled.iter().map(|attempt| attempt.id.clone()));
                        wording::for_the_record(&attempt, &advice)
                    }
                    None => {
                        let tries = history
                            .attempts
                            .iter()
                            .filter(|other| other.kind.is_none() && other.exercise == attempt.exercise);
                        attempt.hint = wording::without_cause(&attempt, tries.count());
                        attempt.hint.clone()
                    }
                };
                attempt.order = history.next_order();
                attempt.key = format!(
                    "{}/{}",
                    attempt.date,
                    short_id(&[&attempt.subject, &attempt.file_digest, &attempt.order.to_string()], 12)
                );
                changed.push(history.attempts.len());
                history.attempts.push(Attempt { hint: stored, ..attempt.clone() });
                history.attempts.len() - 1
            };
            told.push(Recorded {
                repeats: mistake.as_ref().map_or(0, |mistake| mistake.attempts.len()),
                state: history.attempts[at].rule().map(|rule| history.mistake(rule).state()),
                is_new: same.is_none(),
                ..summary(&attempt)
            });
        }
        (told, changed, recalled_ids)
    }

    /// Words the attempt's hint at its rung, and gives the part of it that is advice.
    fn advise(
        &self,
        attempt: &mut Attempt,
        mistake: &Mistake<'_>,
        cause: &Cause,
        recalled: &[&Attempt],
    ) -> String {
        let advice =
            wording::advice(attempt.rung, cause.rule, cause.variant, &cause.words, recalled, self.today);
        attempt.hint = wording::after_run(attempt, mistake, recalled, &advice);
        advice
    }

    fn attempt(&self, diagnosis: &Diagnosis<'_>, occasion: &Occasion<'_>) -> (Attempt, Rung) {
        let failure = diagnosis.failure;
        let (place, cause) = (diagnosis.place.as_ref(), diagnosis.cause.as_ref());
        let exact = place.filter(|place| !place.is_whole_file && !place.is_stale);
        let frame = failure.frames.iter().rfind(|frame| !frame.is_library());
        let path = place.map(|place| place.source.path.clone());
        let function = exact.and_then(Place::function).map_or("", |function| function.field_text("name"));
        let excerpt = exact.map(Place::text).or_else(|| frame?.source.as_deref()).unwrap_or_default();
        let kind = cause.map(|cause| cause.rule.kind);
        let (exercise, highest) = (occasion.exercise_of)(path.as_ref());
        let whole = place.map_or_else(
            || format!("{excerpt}{}", failure.message),
            |place| place.source.document.text().to_string(),
        );
        let attempt = Attempt {
            id: String::new(),
            key: String::new(),
            memory: 0,
            date: self.today,
            order: 0,
            language: failure.language,
            workspace: occasion.workspace.to_string_lossy().into_owned().into(),
            exercise,
            line: exact
                .map(|place| place.line + 1)
                .or(frame.map(|frame| frame.line).filter(|&line| line > 0)),
            cell: exact.and_then(|place| {
                let cell = notebook::cell_at(&place.source.document, place.line)?;
                Some((cell.number, place.line - cell.first_line + 1))
            }),
            function: function.to_owned(),
            excerpt: shortened(excerpt, 160),
            // Ctrl-C in a loop that can never end is that mistake; anywhere else it is none.
            outcome: match (failure.outcome, cause) {
                (Outcome::Interrupted, Some(cause)) if !cause.rule.is_personal(cause.variant) => {
                    Outcome::Timeout
                }
                (outcome, _) => outcome,
            },
            exception: failure.exception.clone(),
            message: shortened(failure.message.lines().next().unwrap_or_default(), 300),
            kind: kind.map(str::to_owned),
            variant: cause.map_or("", |cause| cause.variant).to_owned(),
            shape: cause.and_then(|cause| cause.shape).map(|shape| format!("{shape:016x}")),
            cause: cause
                .map_or_else(|| meaning(failure), |cause| cause.rule.cause(cause.variant, &cause.words)),
            observations: diagnosis.observations.clone(),
            question: cause.map(|it| it.rule.question(it.variant, &it.words)).unwrap_or_default(),
            step: cause.map(|it| it.rule.step(it.variant, &it.words)).unwrap_or_default(),
            hint: String::new(),
            rung: Rung::Question,
            runs: 1,
            last_run: 0,
            source: occasion.source.unwrap_or(PICKED_UP).to_owned(),
            test: failure.test.as_ref().map(|test| test.name.clone()),
            subject: subject_id(kind.unwrap_or_default(), &path.clone().unwrap_or_default(), excerpt),
            file_digest: digest(&whole),
            slice_digest: exact.and_then(Place::node).map(slice_digest).unwrap_or_default(),
            saved_at: path.as_ref().and_then(|path| occasion.sources.saved_at(path)),
            code: exact.map(nearby).unwrap_or_default(),
            resolution: None,
            path,
        };
        (attempt, highest)
    }
}

impl Attempt {
    /// Ten tests that fail for one reason are one mistake, and so is one slip made twice in a function.
    fn repeats(&self, earlier: &Self) -> bool {
        earlier.is_local()
            && earlier.is_unfixed()
            && earlier.language == self.language
            && (&earlier.path, &earlier.function, &earlier.kind, &earlier.file_digest)
                == (&self.path, &self.function, &self.kind, &self.file_digest)
            && (earlier.kind.is_some() || earlier.exception == self.exception)
    }
}

fn summary(attempt: &Attempt) -> Recorded {
    let unless_empty = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
    let is_mistake = attempt.outcome != Outcome::Interrupted;
    Recorded {
        outcome: attempt.outcome,
        exception: unless_empty(&attempt.exception),
        message: attempt.message.clone(),
        kind: attempt.kind.clone().filter(|_| is_mistake),
        path: attempt.path.clone(),
        cell: attempt.cell.map(|(number, _)| number),
        line: attempt.cell.map(|(_, line)| line).or(attempt.line),
        place: attempt.place(),
        observations: attempt.observations.clone(),
        function: unless_empty(&attempt.function),
        excerpt: attempt.excerpt.clone(),
        repeats: 0,
        state: None,
        hint: attempt.hint.clone(),
        is_new: true,
    }
}

/// Blank lines, comment lines and line endings do not make code a new attempt.
pub(super) fn digest(text: &str) -> String {
    let is_code = |line: &&str| {
        !line.is_empty() && !line.trim_start().starts_with('#') && !line.trim_start().starts_with("//")
    };
    short_id(&text.lines().map(str::trim_end).filter(is_code).collect::<Vec<_>>(), 16)
}

fn nearby(place: &Place) -> String {
    let lines = place.line.saturating_sub(NEARBY_LINES)..=place.line + NEARBY_LINES;
    lines.map(|line| shortened(place.source.document.line(line), 160)).collect::<Vec<_>>().join("\n")
}
