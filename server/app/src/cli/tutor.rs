//! `precedent tutor`: recording a trace, progress, muting, and an instructor's totals.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context as _, anyhow, bail, ensure};
use precedent_base::words::terminal_text;
use precedent_project::{edit::write_whole, read_text};
use precedent_workspace::tutor::{ClassReport, Export, Rule, Verdict};
use serde_json::json;

use super::{
    Invocation, input, output,
    run::{describe, is_program},
};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Record the failure in a trace, a test tool's output or a JUnit report
    Record {
        /// With none or -, standard input is read
        file: Option<PathBuf>,
        /// Print nothing when the text holds no failure
        #[arg(long, short)]
        quiet: bool,
    },
    /// Give the next hint on the last failure
    Hint,
    /// Show each kind of mistake, its state and its last eight weeks
    Progress {
        /// Print counts by kind, exercise and week as JSON, with no code, for an instructor
        #[arg(long)]
        export: bool,
    },
    /// Add up the exports of a class
    Report {
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        /// Also write the report to this file, as one page with charts
        #[arg(long, value_name = "FILE")]
        html: Option<PathBuf>,
    },
    /// Stop showing a rule's hints
    Mute { rule: String },
    /// Show a muted rule's hints again
    Unmute { rule: String },
    /// List the kinds of mistake that the tutor knows
    Rules,
}

pub(super) fn run(cli: &Invocation, command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Record { file, quiet } => {
            record(cli, file.as_deref().filter(|file| *file != Path::new("-")), quiet)
        }
        Command::Hint => hint(cli),
        Command::Progress { export: false } => cli.print(&cli.workspace()?.progress()?),
        Command::Progress { export: true } => {
            output::json(&cli.workspace()?.export_progress()?).map(|()| ExitCode::SUCCESS)
        }
        Command::Report { mut files, html } => {
            // Globs that overlap name one student's file twice.
            let mut seen = BTreeSet::new();
            files.retain(|file| {
                dunce::canonicalize(cli.folder().join(file)).map_or(true, |real| seen.insert(real))
            });
            let read = |file: &PathBuf| {
                let text = read_text(&cli.folder().join(file)).map_err(|cause| cause.to_string());
                text.and_then(|decoded| Export::parse(&decoded.text))
                    .map_err(|cause| anyhow!("cannot use {}: {cause}", file.display()))
            };
            let report = ClassReport::of(&files.iter().map(read).collect::<anyhow::Result<Vec<_>>>()?);
            if let Some(page) = html {
                let is_page =
                    page.extension().is_some_and(|it| it.eq_ignore_ascii_case("html") || it == "htm");
                ensure!(
                    is_page,
                    "cannot write {}: the name after --html has to end in .html",
                    page.display()
                );
                write_whole(&cli.folder().join(&page), &report.html())
                    .with_context(|| format!("cannot write {}", page.display()))?;
            }
            cli.print(&report)
        }
        Command::Mute { rule } => set_muted(cli, &rule, true),
        Command::Unmute { rule } => set_muted(cli, &rule, false),
        Command::Rules => {
            let row = |rule: &Rule| json!({ "rule": rule.name(), "language": rule.language_name(), "title": rule.title() });
            let line =
                |rule: &Rule| format!("{:7} {:36} {}\n", rule.language_name(), rule.name(), rule.title());
            cli.print_either(
                &json!({ "rules": Vec::from_iter(Rule::all().iter().map(row)) }),
                &String::from_iter(Rule::all().iter().map(line)),
            )
        }
    }
}

fn record(cli: &Invocation, file: Option<&Path>, quiet: bool) -> anyhow::Result<ExitCode> {
    let workspace = cli.workspace()?;
    let text = match file {
        Some(file) if is_program(file) => {
            bail!(
                "{0} is a program, not what one printed. `precedent run {0}` records its failure",
                file.display()
            )
        }
        Some(file) => {
            read_text(&cli.located(file)).with_context(|| format!("cannot use {}", file.display()))?.text
        }
        None => input::pasted("the error")?,
    };
    if let Some(malformed) = precedent_base::Malformed::first_in(&text) {
        let name = file.map_or("the input".into(), |file| file.to_string_lossy());
        output::aside(&format!(
            "{}: {}: {malformed}\n",
            output::NOTE,
            precedent_base::words::terminal_text(&name)
        ));
    }
    let verdict = workspace.with_study(|study| study.record(&text, cli.folder(), "a recorded trace"))?;
    let is_silent = quiet && verdict.mistakes.is_empty();
    if !verdict.warnings.is_empty() && !cli.is_json() {
        output::styled(&describe(&Verdict { warnings: Vec::new(), ..verdict.clone() }))?;
        bail!("{}", verdict.warnings.join("\n"));
    }
    let status =
        if verdict.warnings.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(super::BAD_INPUT) };
    cli.print_either(&json!(verdict), &if is_silent { String::new() } else { describe(&verdict) })
        .map(|_| status)
}

fn hint(cli: &Invocation) -> anyhow::Result<ExitCode> {
    let lesson = cli.workspace()?.lesson(true)?;
    let lesson =
        lesson.context("no failure is recorded here yet. Run a program with `precedent run FILE`")?;
    let text = match lesson.is_resolved {
        true => format!("{} Nothing has failed since.\n", lesson.failure),
        false => format!("{} {}\n\n{}\n", lesson.failure, lesson.cause, lesson.hint),
    };
    cli.print_either(&json!(lesson), &terminal_text(&text))
}

fn set_muted(cli: &Invocation, rule: &str, is_muted: bool) -> anyhow::Result<ExitCode> {
    let (kind, has_changed) = cli.workspace()?.set_muted(rule, is_muted)?;
    let text = match (is_muted, has_changed) {
        (true, true) => format!("tutor/{kind} is muted. `precedent tutor unmute {kind}` brings it back.\n"),
        (true, false) => format!("tutor/{kind} was muted already.\n"),
        (false, true) => format!("tutor/{kind} is shown again.\n"),
        (false, false) => format!("tutor/{kind} was not muted.\n"),
    };
    cli.print_either(&json!({ "rule": format!("tutor/{kind}"), "muted": is_muted }), &text)
}
