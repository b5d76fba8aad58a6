//! CPython's tracebacks, as also printed by unittest, faulthandler and IPython.

use std::sync::LazyLock;

use precedent_syntax::Language;
use regex::Regex;

use super::{Failure, Frame, Outcome, TestName, pattern};

static FRAME: LazyLock<Regex> =
    pattern!(r#"^File "(?<path>.+)", line (?<line>[0-9]+)(?:,? in (?<function>.+))?$"#);
static NOTEBOOK_FRAME: LazyLock<Regex> = pattern!(
    r"^(?:File (?<path>[^\x22].*):(?<line>[0-9]+)(?:, in (?<function>[^(]+).*)?|(?<cell>Cell In ?\[[0-9 ]*\]), line (?<at>[0-9]+).*)$"
);
static EXCEPTION: LazyLock<Regex> = pattern!(r"^(?<name>[A-Za-z_][A-Za-z0-9_.<>]*)(?::(?<message>.*))?$");
static TEST: LazyLock<Regex> = pattern!(r"^(?:ERROR|FAIL): (?<name>[^ ]+) \((?<owner>[^)]+)\)");

/// What a trace has to do with the one before it.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    None,
    /// `raise ... from`: the earlier one is the root cause.
    Wraps,
    /// It was raised while the earlier one was being handled, and is what ended the program.
    Replaces,
}

pub(super) fn read(lines: &[&str]) -> Vec<Failure> {
    let mut failures: Vec<Failure> = Vec::new();
    let (mut frames, mut test, mut link): (Vec<Frame>, _, _) = (Vec::new(), None, Link::None);
    // A pasted trace may be indented as a whole. Its exception stands to the left of its frames.
    let (mut frame_indent, mut is_dump) = (0, false);
    let mut group: Option<Failure> = None;
    for raw in lines {
        if failures.len() > super::MOST_FAILURES {
            break;
        }
        let in_group = raw.trim_start().strip_prefix("| ");
        let line = in_group.unwrap_or(raw);
        let (text, indent) = (line.trim(), line.len() - line.trim_start().len());
        if is_dump && !frames.is_empty() && !FRAME.is_match(text) {
            failures.push(timeout(std::mem::take(&mut frames)));
            is_dump = false;
        }
        if text.contains("Traceback (most recent call last)") {
            frames.clear();
        } else if text.ends_with("(most recent call first):") {
            is_dump = !failures.iter().any(|failure| failure.outcome == Outcome::Timeout);
        } else if text.starts_with("The above exception was the direct cause") {
            link = Link::Wraps;
        } else if text.starts_with("During handling of the above exception") {
            link = Link::Replaces;
        } else if let Some(found) = TEST.captures(text) {
            test = Some(TestName::new(&found["owner"], &found["name"]));
        } else if let Some(frame) = frame(text) {
            frames.push(frame);
            frame_indent = indent;
        } else if let Some(found) = EXCEPTION.captures(text).filter(|found| {
            let name = &found["name"];
            let looks_raised =
                ["Error", "Exception", "Interrupt"].iter().any(|ending| name.ends_with(ending));
            let has_source = frames.last().is_some_and(|frame| frame.source.is_some());
            (!frames.is_empty()
                && (indent < frame_indent
                    || (indent == frame_indent
                        && (looks_raised || has_source && name.contains(char::is_uppercase)))))
                || (frames.is_empty() && in_group.is_some() && looks_raised)
        }) {
            let message = found.name("message").map_or("", |message| message.as_str());
            let mut failure =
                Failure::raised(Language::Python, &found["name"], message, std::mem::take(&mut frames));
            failure.test = test.clone();
            if failure.exception.ends_with("ExceptionGroup") {
                group = Some(failure);
                continue;
            }
            if let Some(group) = group.as_ref().filter(|_| failure.frames.is_empty()) {
                failure.frames = group.frames.clone();
            }
            let is_theirs = |earlier: &Failure| earlier.frames.iter().any(|frame| !frame.is_library());
            match std::mem::replace(&mut link, Link::None) {
                Link::Wraps if failures.last().is_some_and(is_theirs) => continue,
                Link::None => {}
                _ => drop(failures.pop()),
            }
            failures.push(failure);
        } else if let Some(last) = frames.last_mut().filter(|_| !text.is_empty()) {
            let pointed =
                text.strip_prefix('-').and_then(|rest| rest.split_once(&format!("> {} ", last.line)));
            if pointed.is_some()
                || (last.source.is_none()
                    && !text.starts_with(|c: char| c.is_ascii_digit() || "^~[".contains(c)))
            {
                last.source = Some(pointed.map_or(text, |(_, code)| code).trim().to_owned());
            }
        }
    }
    if is_dump && !frames.is_empty() {
        failures.push(timeout(frames));
    }
    failures
}

fn frame(text: &str) -> Option<Frame> {
    let found = FRAME.captures(text).or_else(|| NOTEBOOK_FRAME.captures(text))?;
    let either = |one, other| found.name(one).or(found.name(other)).map_or("", |part| part.as_str());
    Some(Frame::new(
        either("path", "cell"),
        either("line", "at").parse().ok()?,
        either("function", "function"),
    ))
}

fn timeout(mut frames: Vec<Frame>) -> Failure {
    frames.reverse();
    Failure::new(Language::Python, Outcome::Timeout, String::new(), frames)
}
