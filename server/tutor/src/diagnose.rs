//! Finding the cause of a failure, by joining its error with the syntax tree at the student's own frame.

mod follow;
mod meanings;
mod place;
mod sizes;

use std::{collections::BTreeMap, time::SystemTime};

use precedent_base::{RelPath, Span};
use precedent_syntax::Document;

pub(crate) use self::{
    follow::linked_files,
    meanings::meaning,
    place::{Place, Source},
};
use crate::{
    Failure, Outcome,
    analysis::{ECHO, Hit, shapes},
    rules::{Reach, Rule, Words},
};

/// The student's files, as they are on disk.
pub trait Sources {
    /// The file at exactly this path, which is absolute or from the folder of the run.
    fn locate(&self, path: &str) -> Option<RelPath>;

    /// Every Python and Java file. Asked for only when a path is not enough.
    fn files(&self) -> &[RelPath];

    fn read(&self, path: &RelPath) -> Option<Document>;

    fn saved_at(&self, path: &RelPath) -> Option<SystemTime>;
}

/// What some variables held in the frame that raised.
#[derive(Clone, Debug, Default)]
pub struct Values {
    pub lengths: BTreeMap<String, i64>,
    pub numbers: BTreeMap<String, i64>,
}

pub(crate) struct Cause {
    pub rule: &'static Rule,
    pub variant: &'static str,
    pub words: Words,
    /// For a cause that no query sees: the form of the failing statement.
    pub shape: Option<u64>,
}

pub(crate) struct Diagnosis {
    /// `None` if the failing code is in no file here, as a notebook's cell is not.
    pub place: Option<Place>,
    pub cause: Option<Cause>,
}

/// `None` if the student's code had no part in the failure.
pub(crate) fn diagnose(failure: &Failure, values: &Values, sources: &dyn Sources) -> Option<Diagnosis> {
    let error = failure.error();
    let mut places = place::of_frames(failure, sources);
    if places.is_empty() {
        places.extend(
            failure.test.as_ref().and_then(|test| follow::test_function(test, failure.language, sources)),
        );
    }
    let Some(innermost) = places.first() else {
        let is_theirs = failure.test.is_some() || failure.frames.iter().any(|frame| !frame.is_library());
        return is_theirs.then(|| Diagnosis { place: None, cause: implied(failure, &error) });
    };
    // A program that is stopped, or runs out of stack, may just then be in a helper of the code at fault.
    let is_anywhere =
        ["Timeout", "RecursionError", "StackOverflowError"].iter().any(|name| error.starts_with(name));
    for place in places.iter().take(if is_anywhere { 6 } else { 1 }).filter(|place| !place.is_stale) {
        if let Some(found) = matched(failure, &error, place, sources) {
            return Some(found);
        }
    }
    let mut place = innermost.clone();
    let mut cause = sizes::cause(failure, values, &place).or_else(|| implied(failure, &error));
    if let Some(cause) = cause.as_mut().filter(|_| failure.outcome == Outcome::Exception && !place.is_stale) {
        cause.shape = shapes(&place.source.document, |head| head == place.statement).pop();
    } else if matches!(failure.outcome, Outcome::Timeout | Outcome::Interrupted) {
        place = places.iter().find_map(Place::enclosing_while).unwrap_or(place);
    } else if failure.outcome == Outcome::WrongAnswer || place.is_in_test() {
        // With no cause, the function under test is still a better place than the assertion.
        place = follow::callees(&place, sources).into_iter().next().unwrap_or(place);
    }
    Some(Diagnosis { place: Some(place), cause })
}

fn implied(failure: &Failure, error: &str) -> Option<Cause> {
    Rule::of(failure.language)
        .find_map(|rule| Some(Cause { rule, variant: ECHO, words: rule.implied_by(error)?, shape: None }))
}

/// The nearest hit that accounts for the error.
fn matched(failure: &Failure, error: &str, place: &Place, sources: &dyn Sources) -> Option<Diagnosis> {
    // An assertion has no frame in the code that it tests, and some tools trim those of a crash.
    let is_followed = failure.outcome == Outcome::WrongAnswer
        || (failure.outcome == Outcome::Exception && place.is_in_test());
    let mut regions = vec![(place.clone(), None)];
    if failure.outcome != Outcome::CompileError {
        regions
            .extend(follow::callees(place, sources).into_iter().map(|callee| (callee, Some(Reach::Callee))));
    }
    let mut best: Option<(_, &Place, &Hit)> = None;
    for (order, (region, fixed)) in regions.iter().enumerate() {
        for hit in region.source.hits() {
            let reach = distance(failure, region, hit);
            let reach = match fixed {
                Some(_) if reach > Reach::Function => continue,
                fixed => fixed.unwrap_or(reach),
            };
            let is_in_reach = reach <= hit.rule.reach() || (is_followed && reach <= Reach::Callee);
            let agrees = |told: Words| {
                told.iter().all(|(name, word)| name != "name" || hit.word(name).is_none_or(|own| own == word))
            };
            let rank = (reach, hit.is_personal(), order, hit.span.start.abs_diff(region.line_span().start));
            if is_in_reach
                && best.is_none_or(|(known, ..)| rank < known)
                && hit.rule.explains(error).is_some_and(agrees)
            {
                best = Some((rank, region, hit));
            }
        }
    }
    let (_, region, hit) = best?;
    let cause = Cause { rule: hit.rule, variant: hit.variant, words: hit.words.clone(), shape: None };
    Some(Diagnosis { place: Some(region.source.place_of(hit)), cause: Some(cause) })
}

fn distance(failure: &Failure, place: &Place, hit: &Hit) -> Reach {
    let overlaps = |a: Span, b: Span| a.start <= b.end && b.start <= a.end;
    let is_stopped = matches!(failure.outcome, Outcome::Timeout | Outcome::Interrupted);
    let is_around =
        || place.source.place_of(hit).node().is_some_and(|repeat| overlaps(repeat.span(), place.line_span()));
    if place.is_whole_file {
        Reach::Function
    } else if overlaps(hit.statement, place.line_span()) || (is_stopped && is_around()) {
        Reach::Statement
    } else if place.function_span().map_or(hit.function.is_empty(), |function| function.contains(hit.span)) {
        Reach::Function
    } else {
        Reach::File
    }
}
