//! Pairing each failure of a report with what was seen of it inside the program.

use std::sync::LazyLock;

use precedent_base::text::pattern;
use precedent_runner::observed::{Case, Crash, Observed, Value};
use regex::Regex;

use super::values::call_text;
use crate::{Failure, Outcome};

pub(super) struct Trial<'f> {
    pub failure: &'f Failure,
    pub case: Option<&'f Case>,
    pub crash: Option<&'f Crash>,
    pub comparison: Option<Comparison>,
}

/// The two sides of a failed check. A side that is known only from a message has no name and no type.
pub(super) struct Comparison {
    pub call: Option<String>,
    /// `actual` is what `call` gave back.
    pub is_result: bool,
    pub actual: Value,
    pub expected: Value,
}

impl Trial<'_> {
    pub(super) fn error(&self) -> String {
        match &self.comparison {
            Some(comparison) => format!("WrongAnswer: got {}", comparison.actual.text),
            None => self.failure.error(),
        }
    }

    /// The length of its call, else of its expected answer.
    fn size(&self) -> Option<(usize, usize)> {
        let Comparison { call, expected, .. } = self.comparison.as_ref()?;
        let amount = expected.text.parse::<f64>().map_or(0, |number| number.abs() as usize);
        Some((call.as_ref().map_or(0, String::len) + expected.text.len(), amount))
    }
}

/// In the report's order, except that wrong answers with known values go from the smallest up.
pub(super) fn of<'f>(failures: &'f [Failure], observed: &'f Observed) -> Vec<Trial<'f>> {
    let name = |failure: &'f Failure| failure.test.as_ref().map_or("", |test| test.name.as_str());
    let mut trials = Vec::new();
    for (at, failure) in failures.iter().enumerate() {
        // A test with parameters fails several times under one name.
        let nth = failures[..at].iter().filter(|other| name(other) == name(failure)).count();
        let is_its_test = |test: &str| test.split('[').next() == Some(name(failure));
        let case = observed.cases.iter().filter(|case| !case.passed && is_its_test(&case.test)).nth(nth);
        let frame = failure.frames.iter().rfind(|frame| !frame.is_library());
        let is_here = |crash: &&Crash| {
            let file = crash.at.file.rsplit(['/', '\\']).next();
            frame.is_some_and(|frame| frame.line == crash.at.line && frame.path.rsplit('/').next() == file)
        };
        let mut crashes = observed.crashes.iter().filter(|crash| is_its_test(&crash.test));
        // Of several failures at one line of a program, only the last has left its values.
        let crash = match failure.test {
            Some(_) => crashes.nth(nth).filter(is_here),
            None => crashes
                .rfind(is_here)
                .filter(|_| failures[at + 1..].iter().all(|it| it.frames != failure.frames)),
        };
        let comparison = (failure.outcome == Outcome::WrongAnswer).then(|| compare(failure, case)).flatten();
        trials.push(Trial { failure, case, crash, comparison });
    }
    trials.sort_by_key(Trial::size);
    trials
}

fn compare(failure: &Failure, case: Option<&Case>) -> Option<Comparison> {
    static JUNIT: LazyLock<Regex> = LazyLock::new(|| pattern("expected: ?<(.*)> but was: ?<(.*)>"));
    static SIDES: LazyLock<Regex> =
        LazyLock::new(|| pattern("^(?:assert (.+) (?:==|is) (.+)|(?:[A-Z][a-z]+ differ: )?(.+) != (.+))"));
    static WHERE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^\+ +where (.+?) = ([A-Za-z_][A-Za-z0-9_.]*\(.*\))$"));
    let told = |text: &str| Value { text: text.to_owned(), ..Value::default() };
    let call = case.and_then(|case| case.call.as_ref()).map(call_text);
    let (actual, expected) = case.map_or((None, None), |case| (case.actual.clone(), case.expected.clone()));
    if let (Some(actual), Some(expected)) = (actual, expected.clone()) {
        return Some(Comparison { call, is_result: case?.is_result, actual, expected });
    }
    if let Some(found) = JUNIT.captures(&failure.message) {
        return Some(Comparison {
            call,
            is_result: false,
            actual: told(&found[2]),
            expected: told(&found[1]),
        });
    }
    let found = SIDES.captures(&failure.message)?;
    let [_, left, right] = Vec::from_iter(found.iter().flatten().map(|side| side.as_str()))[..] else {
        return None;
    };
    // Python's tools put the sides in no fixed order.
    let source = WHERE.captures(&failure.message);
    let (actual, expected) = match (&source, expected) {
        (_, Some(expected)) if expected.text == left => (right, expected),
        (_, Some(expected)) if expected.text == right => (left, expected),
        (Some(source), _) if source[1] == *left => (left, told(right)),
        (Some(source), _) if source[1] == *right => (right, told(left)),
        _ => return None,
    };
    let source = source.filter(|source| source[1] == *actual).map(|source| source[2].to_owned());
    Some(Comparison { is_result: source.is_some(), call: source.or(call), actual: told(actual), expected })
}
