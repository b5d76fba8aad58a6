//! Reading failures out of what interpreters, compilers and test tools print.

mod java;
pub(crate) mod javac;
mod junit;
mod pytest;
mod python;

use std::sync::LazyLock;

use precedent_syntax::Language;
use regex::Regex;
use serde::{Deserialize, Serialize};

/// Failures past this many in one report are left unread.
const MOST_FAILURES: usize = 200;
const WINDOW_CLOSED: &str = "The window was closed while the program was still using it";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Pass,
    Exception,
    WrongAnswer,
    CompileError,
    Timeout,
    /// Stopped by Ctrl-C, with no sign of a mistake.
    Interrupted,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// As the tool gave it, with `/`. For Java, the package's folders and the file's name.
    pub path: String,
    /// From 1.
    pub line: u32,
    pub function: String,
    /// The line's text at the time, if the trace shows it.
    pub source: Option<String>,
}

impl Frame {
    pub fn new(path: &str, line: u32, function: &str) -> Self {
        Self { path: path.replace('\\', "/"), line, function: function.to_owned(), source: None }
    }

    /// `method` is qualified by its package and class.
    pub fn in_java(method: &str, file: &str, line: u32) -> Self {
        let mut parts: Vec<_> = method.split('.').collect();
        let simple = parts.split_off(parts.len().saturating_sub(2)).join(".");
        parts.push(file);
        Self::new(&parts.join("/"), line, &simple)
    }

    pub fn is_library(&self) -> bool {
        let path = self.path.to_ascii_lowercase();
        let is_windows_install = path.contains("/python3") && path.contains("/lib/");
        let is_compiled = path.ends_with(".pyx") || path.ends_with(".pxi");
        is_windows_install
            || is_compiled
            || ["site-packages/", "dist-packages/", "/lib/python", "<frozen", "/precedent-run-"]
                .iter()
                .any(|part| path.contains(part))
            || [
                "java/",
                "javax/",
                "jdk/",
                "sun/",
                "junit/",
                "org/junit/",
                "org/opentest4j/",
                "org/gradle/",
                "org/apache/maven/",
            ]
            .iter()
            .any(|package| path.starts_with(package) && path.ends_with(".java"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestName {
    /// The module, class or file, in dotted form.
    pub owner: String,
    pub name: String,
}

impl TestName {
    fn new(owner: &str, name: &str) -> Self {
        let owner =
            owner.replace(".py::", ".").replace(".py", "").replace("::", ".").replace(['/', '\\'], ".");
        Self { owner, name: name.split(['[', '(']).next().unwrap_or(name).trim().to_owned() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub language: Language,
    pub outcome: Outcome,
    /// Without its package. Empty for a compiler's error, a wrong output and a time-out.
    pub exception: String,
    pub message: String,
    /// Outermost first.
    pub frames: Vec<Frame>,
    pub test: Option<TestName>,
    /// Of a wrong output: the line and column, from 0, at which it first differs.
    pub difference: Option<(usize, usize)>,
}

impl Failure {
    pub fn new(language: Language, outcome: Outcome, message: String, frames: Vec<Frame>) -> Self {
        Self { language, outcome, exception: String::new(), message, frames, test: None, difference: None }
    }

    fn raised(language: Language, exception: &str, message: &str, frames: Vec<Frame>) -> Self {
        let exception = exception.rsplit(['.', '$']).next().unwrap_or(exception);
        let outcome = match exception {
            "SyntaxError" | "IndentationError" | "TabError" => Outcome::CompileError,
            "AssertionError"
            | "AssertionFailedError"
            | "ComparisonFailure"
            | "ArrayComparisonFailure"
            | "Failed" => Outcome::WrongAnswer,
            "TestTimedOutException" => Outcome::Timeout,
            "KeyboardInterrupt" => Outcome::Interrupted,
            _ => Outcome::Exception,
        };
        Self {
            exception: exception.to_owned(),
            ..Self::new(language, outcome, message.trim().to_owned(), frames)
        }
    }

    /// A program's output that differs from the expected one, apart from white space at the ends of lines.
    pub fn of_output(language: Language, path: &str, output: &str, expected: &str) -> Option<Self> {
        let lines = |text: &str| -> Vec<String> {
            text.trim_end().lines().map(|line| line.trim_end().to_owned()).collect()
        };
        let (output, expected) = (lines(output), lines(expected));
        let at = (0..output.len().max(expected.len())).find(|&at| output.get(at) != expected.get(at))?;
        let shown = |line: Option<&String>| match line {
            Some(line) if line.is_empty() => "an empty line".to_owned(),
            Some(line) => precedent_base::words::markdown_code(&precedent_base::text::truncated(
                &precedent_memory::scrub(line),
                120,
            )),
            None => "nothing".to_owned(),
        };
        let message = format!(
            "line {} of the output should be {}, but it is {}",
            at + 1,
            shown(expected.get(at)),
            shown(output.get(at))
        );
        let same = |(own, wanted): (&String, &String)| {
            own.chars().zip(wanted.chars()).take_while(|(a, b)| a == b).count()
        };
        let difference =
            output.get(at).map(|own| (at, expected.get(at).map_or(0, |wanted| same((own, wanted)))));
        Some(Self {
            difference,
            ..Self::new(language, Outcome::WrongAnswer, message, vec![Frame::new(path, 0, "")])
        })
    }

    /// What happened, if this only shows that a window was closed or could not be opened.
    pub fn window_event(&self) -> Option<&'static str> {
        let says = |signs: &[&str]| signs.iter().any(|sign| self.message.contains(sign));
        match self.exception.as_str() {
            "TclError" if says(&["no display name", "connect to display"]) => {
                Some("There is no screen to open a window on")
            }
            "TclError" if says(&["invalid command name \".", "application has been destroyed"]) => {
                Some(WINDOW_CLOSED)
            }
            "Terminator" => Some(WINDOW_CLOSED),
            _ => None,
        }
    }

    /// Whether the program stood in a window's own code, drawing or waiting for events.
    pub fn is_in_window(&self) -> bool {
        let mut inner = self.frames.iter().rev().take_while(|frame| frame.is_library());
        inner.any(|frame| frame.path.contains("/tkinter/") || frame.path.ends_with("/turtle.py"))
    }

    /// The one line that the rules' patterns are matched against.
    pub(crate) fn error(&self) -> String {
        let name = match self.outcome {
            Outcome::WrongAnswer => "WrongAnswer",
            Outcome::Timeout | Outcome::Interrupted => "Timeout",
            _ if self.exception.is_empty() => "CompileError",
            _ => &self.exception,
        };
        let message: String = self.message.replace('\n', " ").chars().take(600).collect();
        let thrower = self.frames.last().filter(|frame| frame.is_library());
        format!(
            "{name}: {message}{}",
            thrower.map_or(String::new(), |frame| format!(" [in {}]", frame.function))
        )
    }
}

/// What a piece of output or a test report holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    pub failures: Vec<Failure>,
    /// The tests that a JUnit report lists as passed.
    pub passed: Vec<TestName>,
}

#[derive(Debug, thiserror::Error)]
#[error("this JUnit report is not well-formed XML: {0}")]
pub struct BadReport(#[from] roxmltree::Error);

impl Report {
    /// Reads JUnit XML, or else anything that a terminal showed.
    pub fn read(text: &str) -> Result<Self, BadReport> {
        let text = text.trim_start_matches('\u{feff}');
        let mut report = if text.trim_start().starts_with('<') && text.contains("<testsuite") {
            junit::read(text.trim_start())?
        } else {
            Self::of_output(text)
        };
        report.failures.truncate(MOST_FAILURES);
        Ok(report)
    }

    pub fn of_output(text: &str) -> Self {
        let text = plain(text);
        let lines: Vec<_> = text.lines().collect();
        let mut failures = pytest::read(&lines).unwrap_or_else(|| python::read(&lines));
        failures.extend(java::read(&lines));
        failures.truncate(MOST_FAILURES);
        Self { failures, passed: Vec::new() }
    }
}

/// Without colours, links and other terminal commands, and with plain line ends and spaces.
fn plain(text: &str) -> String {
    static COMMAND: LazyLock<Regex> =
        pattern!(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[(=>][0-9A-Z]?");
    COMMAND
        .replace_all(text, "")
        .replace("\r\r\n", "\n")
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\u{a0}', " ")
}

macro_rules! pattern {
    ($source:expr) => {
        LazyLock::new(|| precedent_base::text::pattern($source))
    };
}
use pattern;
