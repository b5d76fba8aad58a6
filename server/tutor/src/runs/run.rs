//! Running a program or a test command, in three steps so that the slow one can have a thread of its own.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    sync::LazyLock,
    time::{Duration, SystemTime},
};

use anyhow::{Context as _, bail, ensure};
use precedent_base::{RelPath, text::pattern};
use precedent_project::{Listing, read_text};
use precedent_runner::{Ending, Input, Limit, Obstacle, Options, Run, run_command, run_file, run_notebook};
use precedent_syntax::Language;
use regex::Regex;
use serde::Deserialize;

use super::{Study, Verdict, record::Recording, reports::written_since};
use crate::{Failure, Frame, Outcome, Report, Success, notebook};

/// The `[run]` section of the user's settings. A project cannot lift a limit.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunSettings {
    /// The limits to lift in every run, as `--allow` does in one.
    pub allow: Vec<Limit>,
}

#[derive(Clone, Debug)]
pub enum Program {
    /// An absolute path.
    File(PathBuf),
    Command(OsString),
}

#[derive(Clone, Debug)]
pub struct RunRequest {
    pub program: Program,
    pub arguments: Vec<OsString>,
    /// The working folder.
    pub folder: PathBuf,
    pub input: Option<PathBuf>,
    pub expect: Option<PathBuf>,
    pub is_recorded: bool,
    pub allow: Vec<Limit>,
    pub time_limit: Option<Duration>,
    /// Whether the program's output is passed on as it comes.
    pub echo: bool,
    pub is_at_terminal: bool,
}

pub struct Plan {
    request: RunRequest,
    path: Option<RelPath>,
    /// Of a notebook, each with its number.
    cells: Option<Vec<(u32, String)>>,
    expected: Option<String>,
    options: Options,
    started: SystemTime,
}

impl Plan {
    /// For a run that has no terminal or input to inherit, and ends when `cancel` is set.
    pub fn detach(&mut self, cancel: std::sync::Arc<std::sync::atomic::AtomicBool>) {
        self.options.cancel = Some(cancel);
        if let Input::Inherited = self.options.input {
            self.options.input = Input::Text(String::new());
        }
    }

    pub fn execute(&self) -> anyhow::Result<Run> {
        Ok(match &self.request.program {
            Program::File(file) => match &self.cells {
                Some(cells) => run_notebook(file, cells, &self.options)?,
                None => run_file(file, &self.request.arguments, &self.options)?,
            },
            Program::Command(program) => run_command(program, &self.request.arguments, &self.options)?,
        })
    }

    fn source(&self) -> String {
        let program = match (&self.path, &self.request.program) {
            (Some(path), _) => return path.to_string(),
            (None, Program::Command(program)) => program.clone(),
            (None, Program::File(file)) => file.into(),
        };
        [program]
            .iter()
            .chain(&self.request.arguments)
            .map(|word| word.to_string_lossy())
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn language(&self) -> Language {
        self.path.as_ref().and_then(Language::of).unwrap_or(Language::Python)
    }
}

impl Study<'_> {
    pub fn plan_run(&self, request: RunRequest) -> anyhow::Result<Plan> {
        let root = self.root;
        let path = match &request.program {
            Program::File(file) => root.relative(file),
            Program::Command(_) => None,
        };
        let policy = path.as_ref().map(|path| (self.policy_of)(path));
        let read = |given: &Option<PathBuf>, set: Option<&RelPath>| {
            let from_settings = set.filter(|_| given.is_none()).map(|path| root.absolute(path));
            if let Some(file) = from_settings.as_ref().filter(|file| root.relative(file).is_none()) {
                bail!("{} leads outside the workspace, so precedent.toml cannot name it", file.display());
            }
            let text = |file: &PathBuf| {
                // A lost character would make a right program's answer wrong.
                let read = || anyhow::Ok(read_text(file)?.intact()?);
                read().with_context(|| format!("cannot use {}", file.display()))
            };
            Ok(given
                .as_ref()
                .or(from_settings.as_ref())
                .map(text)
                .transpose()?
                .map(|text| text.replace("\r\n", "\n")))
        };
        let input = read(&request.input, policy.as_ref().and_then(|policy| policy.input.as_ref()))?;
        // The exercise's expected output goes with the exercise's input, not with another.
        let set_expect =
            policy.as_ref().and_then(|policy| policy.expect.as_ref()).filter(|_| request.input.is_none());
        let expected = read(&request.expect, set_expect)?;
        let mut cells = None;
        if let Some(path) = path.as_ref().filter(|path| notebook::is_notebook(path)) {
            let document = self.read(path).with_context(|| format!("cannot run {path}"))?;
            ensure!(document.language().is_some(), "cannot run {path}: its kernel is not Python");
            cells = Some(notebook::code(&document));
        }
        let options = Options {
            notes_writes: expected.is_some(),
            workspace: root.path().to_owned(),
            folder: request.folder.clone(),
            attended: request.is_at_terminal && input.is_none(),
            input: input.map_or(Input::Inherited, Input::Text),
            echo: request.echo,
            time_limit: request.time_limit,
            lifted: [&request.allow[..], &self.run.allow].concat(),
            cancel: None,
        };
        Ok(Plan { request, path, cells, expected, options, started: SystemTime::now() })
    }

    pub fn conclude_run(&self, plan: &Plan, mut run: Run) -> Verdict {
        let source = plan.source();
        // A Java frame names its file by the package, which starts somewhere above the program.
        let above = match &plan.request.program {
            Program::File(file) if plan.language() == Language::Java => {
                file.ancestors().skip(1).take(8).collect()
            }
            _ => Vec::new(),
        };
        let folders: Vec<&Path> = above.into_iter().chain([&*plan.request.folder]).collect();
        let mut recording = Recording::new(self, &folders, Some(&source));
        recording.is_kept = plan.request.is_recorded;
        recording.observed = std::mem::take(&mut run.observed);
        match (run.ending, run.obstacle()) {
            (_, Some(obstacle)) => {
                recording.verdict.outcome = Outcome::Exception;
                recording.verdict.notes.push(obstacle_note(obstacle, &run));
            }
            (Ending::Exited(status), None) => self.judge(plan, &run, status, &mut recording),
            (ending, None) => stopped(plan, &run, ending, &mut recording),
        }
        Verdict {
            status: Some(run.status()),
            stdout: run.stdout,
            stderr: run.stderr,
            protections: run.protections,
            ..recording.verdict
        }
    }

    fn judge(&self, plan: &Plan, run: &Run, status: i32, recording: &mut Recording<'_>) {
        let root = self.root;
        let mut report = match plan.request.program {
            // A report has the messages and frames that Gradle's and Maven's consoles leave out.
            Program::Command(_) => written_since(root, &Listing::of(root), plan.started)
                .map(|(report, _)| report)
                .filter(|report| !report.failures.is_empty() || status == 0)
                .unwrap_or_else(|| Report::of_output(&format!("{}\n{}", run.stdout, run.stderr))),
            Program::File(_) => Report::of_output(&run.stderr),
        };
        // A trace that the program printed and survived is a failure too, unless one that ended it follows.
        let is_one_of_several =
            report.failures.iter().any(|it| it.test.is_some() || it.outcome == Outcome::CompileError)
                || ["Exception Group", "Exception in thread"].iter().any(|sign| run.stderr.contains(sign));
        if status != 0 && !is_one_of_several {
            report.failures.drain(..report.failures.len().saturating_sub(1));
        }
        // Passing tests may show the traces of the errors that they provoke.
        let is_suite = is_passed_suite(&run.stdout) || is_passed_suite(&run.stderr);
        let has_tests = report.failures.iter().any(|it| it.test.is_some()) || (is_suite && status == 0);
        report.failures.retain(|failure| {
            failure.test.is_some() || failure.outcome == Outcome::CompileError || !has_tests
        });
        let is_unchecked_file = plan.expected.is_none() && matches!(plan.request.program, Program::File(_));
        if report.failures.is_empty() && !is_suite && is_unchecked_file {
            report.failures = Report::of_output(&run.stdout).failures;
        }
        // A library may log a trace of its own and carry on.
        report.failures.retain(|it| {
            status != 0 || it.test.is_some() || it.frames.iter().any(|frame| !frame.is_library())
        });
        if let Some(expected) = plan.expected.as_ref().filter(|_| report.failures.is_empty()) {
            let file = plan.path.as_ref().map(|path| root.absolute(path)).unwrap_or_default();
            report.failures.extend(Failure::of_output(
                plan.language(),
                &file.to_string_lossy(),
                &run.stdout,
                expected,
            ));
        }
        recording.add_report(&report);
        if report.failures.is_empty() && status == 0 {
            let (file, source) = (plan.path.clone(), plan.source());
            recording.pass(&Success {
                file,
                source,
                is_checked: plan.expected.is_some(),
                is_suite,
                ..Success::default()
            });
        } else if report.failures.is_empty() {
            recording.verdict.outcome = Outcome::Exception;
            recording
                .verdict
                .notes
                .push(format!("It ended with status {status} and no trace, so nothing was recorded."));
        }
    }
}

/// Whether this is what a test tool prints when all is well.
pub(super) fn is_passed_suite(output: &str) -> bool {
    static SIGN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)[0-9] passed.* in [0-9]|^OK(?: \(.*)?\r?$|Tests run: [0-9]"));
    SIGN.is_match(output)
}

fn stopped(plan: &Plan, run: &Run, ending: Ending, recording: &mut Recording<'_>) {
    let frames = run.stack.iter().map(|frame| match plan.language() {
        Language::Java => Frame::in_java(&frame.function, &frame.file, frame.line),
        _ => Frame::new(&frame.file, frame.line, &frame.function),
    });
    let mut failure = Failure::new(plan.language(), Outcome::Timeout, String::new(), frames.collect());
    if failure.is_in_window() {
        recording.verdict.outcome = Outcome::Interrupted;
        let note =
            "Its window was still open when it was stopped. That is no mistake, so it is not recorded.";
        return recording.verdict.notes.push(note.to_owned());
    }
    let is_loop = |recording: &mut Recording<'_>, failure: &Failure| {
        recording.diagnose(std::slice::from_ref(failure), false).iter().any(|told| told.kind.is_some())
    };
    // Much output or memory, or a game that goes on, is a mistake only when an endless loop is behind it.
    if ending == Ending::Interrupted
        || ((ending != Ending::Stopped(Limit::Time) || run.has_window) && !is_loop(recording, &failure))
    {
        failure.outcome = Outcome::Interrupted;
    }
    recording.verdict.outcome = failure.outcome;
    if !failure.frames.is_empty() {
        recording.fail(&[failure]);
    }
    if let Ending::Stopped(limit) = ending {
        recording.verdict.outcome = Outcome::Timeout;
        let (text, name) = (protection(run, limit), limit.name());
        recording
            .verdict
            .notes
            .push(format!("It was stopped at the limit of {text}. If it needs more, add `--allow {name}`."));
    }
}

fn protection(run: &Run, limit: Limit) -> &str {
    run.protections
        .iter()
        .find(|applied| applied.limit == limit)
        .map_or(limit.name(), |applied| &applied.text)
}

fn obstacle_note(obstacle: Obstacle, run: &Run) -> String {
    match obstacle {
        Obstacle::NoInput => {
            "It asked for input and had none, so this is not recorded as a mistake. Run it in a terminal, or add `--input FILE`.".to_owned()
        }
        Obstacle::Limit(limit) => format!(
            "It seems to have met a limit of the run ({}), so this is not recorded as a mistake. Add `--allow {}` to lift it.",
            protection(run, limit),
            limit.name()
        ),
    }
}
