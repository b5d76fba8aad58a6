//! Finding the cause of a failure, by joining its error with the syntax tree at the student's own frame.

mod answers;
mod follow;
mod matching;
mod meanings;
mod place;
mod runaway;
mod sizes;
mod spectrum;
mod trials;
mod values;

use std::{path::Path, time::SystemTime};

use precedent_base::RelPath;
use precedent_runner::observed::Observed;
use precedent_syntax::Document;

pub(crate) use self::{
    follow::linked_files,
    meanings::meaning,
    place::{Place, Source},
};
use self::{place::Atlas, trials::Trial};
use crate::{
    Failure, Outcome,
    analysis::{Hit, shapes},
    rules::{Rule, Words},
};

/// The student's files, as they are on disk.
pub trait Sources {
    /// The file at exactly this path, which is absolute or from the folder of the run.
    fn locate(&self, path: &str) -> Option<RelPath>;

    /// Every Python and Java file. Asked for only when a path is not enough.
    fn files(&self) -> &[RelPath];

    fn read(&self, path: &RelPath) -> Option<Document>;

    /// A file of one of the learner's other workspaces.
    fn read_elsewhere(&self, workspace: &Path, path: &RelPath) -> Option<Document>;

    fn saved_at(&self, path: &RelPath) -> Option<SystemTime>;

    /// The notebook and the number of the cell that an IPython trace came from, if that is known.
    fn failed_cell(&self) -> Option<(&RelPath, u32)> {
        None
    }
}

pub(crate) struct Cause {
    pub rule: &'static Rule,
    pub variant: &'static str,
    pub words: Words,
    /// Only the error speaks for it. Nothing in the code does.
    pub is_implied: bool,
    /// For a cause that no query sees: the form of the failing statement.
    pub shape: Option<u64>,
}

impl Cause {
    fn of(hit: &Hit) -> Self {
        Self {
            rule: hit.rule,
            variant: hit.variant,
            words: hit.words.clone(),
            is_implied: false,
            shape: None,
        }
    }

    fn named(place: &Place, kind: &str, variant: &'static str, words: &[(&str, &str)]) -> Option<Self> {
        let rule = Rule::find(place.source.document.language()?, kind)?;
        let words = words.iter().map(|&(name, word)| (name.to_owned(), word.to_owned())).collect();
        Some(Self { rule, variant, words, is_implied: false, shape: None })
    }
}

pub(crate) struct Diagnosis<'f> {
    pub failure: &'f Failure,
    /// `None` if the failing code is in no file here.
    pub place: Option<Place>,
    pub cause: Option<Cause>,
    /// What the run showed, as sentences.
    pub observations: Vec<String>,
}

/// A cause, and where it is.
type Found = (Place, Cause);

/// One failure, with all that is known of its run.
struct Inquiry<'a, 'f> {
    trial: &'a Trial<'f>,
    /// Every failure of the run.
    trials: &'a [Trial<'f>],
    observed: &'a Observed,
    atlas: &'a Atlas<'a>,
    /// The one line that the rules' patterns are matched against.
    error: String,
}

/// Of wrong answers the smallest comes first. A failure in which the student's code had no part is left out.
pub(crate) fn diagnose<'f>(
    failures: &'f [Failure],
    observed: &'f Observed,
    sources: &dyn Sources,
) -> Vec<Diagnosis<'f>> {
    let (trials, atlas) = (trials::of(failures, observed), Atlas::new(sources));
    let inquire =
        |trial| Inquiry { trial, trials: &trials, observed, atlas: &atlas, error: trial.error() }.diagnose();
    trials.iter().filter_map(inquire).collect()
}

impl<'f> Inquiry<'_, 'f> {
    fn diagnose(&self) -> Option<Diagnosis<'f>> {
        let (failure, sources) = (self.trial.failure, self.atlas.sources);
        let mut places = self.atlas.of_frames(failure);
        if let Some(test) = failure.test.as_ref().filter(|_| places.is_empty()) {
            places.extend(follow::test_function(test, failure.language, sources));
        }
        let Some(innermost) = places.first() else {
            let is_theirs = failure.test.is_some() || failure.frames.iter().any(|frame| !frame.is_library());
            let cause = self.match_quoted_line().or_else(|| self.implied());
            let observations = self.describe_answer(None);
            return is_theirs.then_some(Diagnosis { failure, place: None, cause, observations });
        };
        let (place, cause, observations) = match failure.outcome {
            Outcome::WrongAnswer => self.wrong_answer(innermost),
            Outcome::Timeout | Outcome::Interrupted => self.stopped(&places),
            _ => self.crash(&places),
        };
        Some(Diagnosis { failure, place: Some(place), cause, observations })
    }

    fn crash(&self, places: &[Place]) -> (Place, Option<Cause>, Vec<String>) {
        let (failure, place) = (self.trial.failure, &places[0]);
        let crash = self.trial.crash.filter(|_| !place.is_stale);
        let values = crash.map_or(&[][..], |crash| &crash.values);
        // A program that runs out of stack may just then be in a helper of the code at fault.
        if matches!(failure.exception.as_str(), "RecursionError" | "StackOverflowError") {
            let in_code = places.iter().take(6).find_map(|place| self.nearest_match(place, false));
            let in_code =
                in_code.filter(|(_, cause)| !crash.is_some_and(|it| runaway::is_only_deep(it, cause)));
            let found = in_code.or_else(|| runaway::recursion(crash?, places));
            let (place, cause) = found.map_or((place.clone(), None), |(place, cause)| (place, Some(cause)));
            return (place, cause, crash.map(runaway::describe_calls).unwrap_or_default());
        }
        let mut observations = crash.map(|crash| values::describe(crash, place)).unwrap_or_default();
        let sizes = sizes::cause(failure, values, place);
        let found = self.shadowed_module(place).or_else(|| self.root_match(place));
        let found = found.or_else(|| self.nearest_match(place, false)).or_else(|| self.refused_line(place));
        if let Some((at, mut cause)) = found {
            cause.words.extend(sizes.filter(|_| at.is_at(place)).into_iter().flat_map(|sizes| sizes.words));
            if let Some(first) = observations.first_mut().filter(|_| !at.is_at(place)) {
                *first =
                    format!("It failed at {} of {}. {first}", place.line_name(), place.source.path.name());
            }
            return (at, Some(cause), observations);
        }
        let mut cause = sizes.or_else(|| self.implied());
        let is_own_doing = failure.outcome == Outcome::Exception && !place.is_stale;
        if let Some(cause) = cause.as_mut().filter(|it| is_own_doing && !it.rule.is_circumstantial()) {
            cause.shape = shapes(&place.source.document, |head| head == place.statement).pop();
        }
        // Some tools trim a crash's frames. The function under test is then a better place than the test.
        let is_trimmed = cause.is_none() && place.is_in_test();
        let tested = if is_trimmed { follow::callees(place, self.atlas.sources) } else { Vec::new() };
        (tested.first().unwrap_or(place).clone(), cause, observations)
    }

    fn stopped(&self, places: &[Place]) -> (Place, Option<Cause>, Vec<String>) {
        let sampled = runaway::Loop::sampled(self.observed, self.atlas);
        let observations = sampled.as_ref().map(runaway::Loop::describe).unwrap_or_default();
        let in_code = places.iter().take(6).find_map(|place| self.nearest_match(place, false));
        if let Some((place, cause)) = in_code.or_else(|| sampled.as_ref()?.repeats_itself()) {
            return (place, Some(cause), observations);
        }
        let place = sampled.map(|it| it.place).or_else(|| places.iter().find_map(Place::enclosing_while));
        (place.unwrap_or_else(|| places[0].clone()), None, observations)
    }

    fn wrong_answer(&self, check: &Place) -> (Place, Option<Cause>, Vec<String>) {
        let mut observations = self.describe_answer(Some(check));
        let printer = self.printer();
        if let Some(printer) = &printer {
            observations.push(format!("That was printed by {}.", spectrum::cite(printer, check)));
        }
        let found = (self.shown_by_values(check))
            .or_else(|| self.root_match(check))
            .or_else(|| self.nearest_match(check, false))
            .or_else(|| self.boundary())
            .or_else(|| self.nearest_match(check, true));
        if let Some((place, cause)) = found {
            return (place, Some(cause), observations);
        }
        let suspects = self.suspects();
        observations.extend(self.describe_suspects(&suspects));
        let place = suspects.into_iter().next().or(printer);
        let place = place.or_else(|| follow::callees(check, self.atlas.sources).into_iter().next());
        (place.unwrap_or_else(|| check.clone()), None, observations)
    }

    /// The statement that wrote the first wrong character of the output.
    fn printer(&self) -> Option<Place> {
        let (difference, writes) = (self.trial.failure.difference?, &self.observed.writes);
        let write = writes.iter().rfind(|write| (write.line, write.column) <= difference)?;
        self.atlas.of_point(&write.at).filter(|_| write.line + 1 >= difference.0 || writes.len() < 5000)
    }

    fn implied(&self) -> Option<Cause> {
        Rule::of(self.trial.failure.language).find_map(|rule| {
            let (variant, words) = rule.implied_by(&self.error)?;
            Some(Cause { rule, variant, words, is_implied: true, shape: None })
        })
    }
}
