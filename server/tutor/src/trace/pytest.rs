//! pytest's reports, in each of its traceback styles.

use std::sync::LazyLock;

use precedent_syntax::Language;
use regex::Regex;

use super::{Failure, Frame, MOST_FAILURES, TestName, pattern, python};

static PART: LazyLock<Regex> = pattern!(r"^=+ (.+) =+$");
static CASE: LazyLock<Regex> = pattern!(r"^_+ ([^_ ].*|_[^ ].*) _+$");
static PLACE: LazyLock<Regex> =
    pattern!(r"^(?<path>[^ >].*?\.pyw?):(?<line>[0-9]+):(?: in (?<function>[^ ]+)| (?<error>.*))?$");
static SUMMARY: LazyLock<Regex> = pattern!(
    r"^(?:FAILED|ERROR) (?<owner>[^\[]+\.py(?:::[^\[: ]+)*)::(?<name>[^\[: ]+)(?:\[.*\])?(?: - (?<error>.*))?$"
);

/// `None` if this is not pytest's output.
pub(super) fn read(lines: &[&str]) -> Option<Vec<Failure>> {
    let (mut part, mut is_pytest) = ("", false);
    let (mut cases, mut brief, mut summaries): (Vec<(&str, Vec<&str>)>, _, _) =
        (Vec::new(), Vec::new(), Vec::new());
    for line in lines.iter().map(|line| line.trim_end()) {
        if let Some(title) = PART.captures(line).and_then(|found| found.get(1)) {
            part = title.as_str();
            is_pytest |= matches!(part, "FAILURES" | "ERRORS" | "short test summary info");
        } else if part == "short test summary info" {
            summaries.extend(SUMMARY.captures(line));
        } else if !matches!(part, "FAILURES" | "ERRORS") {
        } else if let Some(title) = CASE.captures(line).and_then(|found| found.get(1)) {
            cases.push((title.as_str(), Vec::new()));
        } else if let Some((_, body)) = cases.last_mut() {
            body.push(line);
        } else {
            // With --tb=line, each failure is one line.
            brief.extend(
                PLACE
                    .captures(line)
                    .and_then(|found| Some(from_error(found.name("error")?.as_str(), vec![place(line)?]))),
            );
        }
    }
    let named = |summary: &regex::Captures<'_>| TestName::new(&summary["owner"], &summary["name"]);
    let mut failures = Vec::new();
    summaries.truncate(MOST_FAILURES);
    for (title, body) in cases.into_iter().take(MOST_FAILURES) {
        let own = body
            .iter()
            .position(|line| line.starts_with('-') && line.contains(" Captured "))
            .unwrap_or(body.len());
        let name = TestName::new("", title).name;
        let name = name.rsplit('.').next().unwrap_or_default();
        let test = summaries.iter().map(named).find(|test| test.name == name);
        let test = test.or_else(|| (!title.starts_with("ERROR ")).then(|| TestName::new("", name)));
        failures.extend(read_case(&body[..own]).map(|failure| Failure { test, ..failure }));
    }
    if failures.is_empty() {
        let mut brief = brief.into_iter();
        for summary in &summaries {
            let told = summary.name("error").map_or("Failed", |error| error.as_str());
            let failure = brief.next().unwrap_or_else(|| from_error(told, Vec::new()));
            failures.push(Failure { test: Some(named(summary)), ..failure });
        }
        failures.extend(brief);
    }
    is_pytest.then_some(failures)
}

/// One test's failure, as the console and a JUnit report both give it.
pub(super) fn read_case(body: &[&str]) -> Option<Failure> {
    let is_error = |line: &&str| *line == "E" || line.starts_with("E  ");
    let Some(last) = body.iter().rposition(is_error) else { return python::read(body).pop() };
    let first = body[..last].iter().rposition(|line| !is_error(line)).map_or(0, |before| before + 1);
    let error: Vec<_> = body[first..=last].iter().map(|line| &line[1..]).collect();
    let mut frames: Vec<Frame> = Vec::new();
    let mut pointed = None;
    for line in body.iter().map(|line| line.trim_end()) {
        if line.starts_with("During handling") || line.starts_with("The above exception") {
            frames.clear();
        } else if let Some(source) = line.strip_prefix("> ") {
            pointed = Some(source.trim().to_owned());
        } else if let Some(frame) = place(line).filter(|_| !is_error(&line)) {
            frames.push(Frame { source: pointed.take(), ..frame });
        }
    }
    // A file that cannot be imported has its syntax error behind the `E`.
    match python::read(&error).pop().filter(|_| error[0].trim_start().starts_with("File ")) {
        Some(syntax) => Some(syntax),
        None => {
            Some(from_error(&error.iter().map(|line| line.trim()).collect::<Vec<_>>().join("\n"), frames))
        }
    }
}

fn place(line: &str) -> Option<Frame> {
    let found = PLACE.captures(line)?;
    Some(Frame::new(
        &found["path"],
        found["line"].parse().ok()?,
        found.name("function").map_or("", |name| name.as_str()),
    ))
}

fn from_error(error: &str, frames: Vec<Frame>) -> Failure {
    let (exception, message) = match error.split_once(':') {
        _ if error.starts_with("assert ") => ("AssertionError", error),
        Some(parts) => parts,
        None => (error.lines().next().unwrap_or_default(), ""),
    };
    Failure::raised(Language::Python, exception, message, frames)
}
