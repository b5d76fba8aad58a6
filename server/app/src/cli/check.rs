//! `precedent check`: every finding in the workspace, for a terminal or for CI.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::Context as _;
use precedent_base::{
    Finding, Location, Position, RelPath, Severity, Units,
    words::{count, list, terminal_text},
};
use precedent_workspace::{Context, Note, Options, Report, api::Compared};
use serde_json::{Map, Value, json};

use super::{Invocation, excerpt, invocation::scan, output};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Report only what stands in these files and folders, or has evidence there
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Compare APIs with this git revision [default: the merge base with the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Show the tutor's hints: auto (after a recorded failure), always or off [default: as the settings say]
    #[arg(long, value_name = "WHEN")]
    hints: Option<precedent_workspace::tutor::Hints>,
    /// Exit with status 1 on a finding of this level or above
    #[arg(long, value_name = "LEVEL", value_enum, default_value_t = FailOn::Warning)]
    fail_on: FailOn,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum FailOn {
    Hint,
    #[value(alias = "info")]
    Information,
    Warning,
    Error,
    Never,
}

impl FailOn {
    pub(super) fn is_met_by(self, severity: Severity) -> bool {
        match self {
            Self::Hint => true,
            Self::Information => severity >= Severity::Information,
            Self::Warning => severity >= Severity::Warning,
            Self::Error => severity >= Severity::Error,
            Self::Never => false,
        }
    }
}

pub(super) fn run(cli: &Invocation, arguments: Arguments) -> anyhow::Result<ExitCode> {
    crate::heap::grow_in_large_steps();
    let named = arguments.paths.iter().map(|typed| {
        let path = std::path::absolute(cli.folder().join(typed));
        path.and_then(|path| path.metadata().map(|_| path))
            .with_context(|| format!("cannot check {}", typed.display()))
    });
    let named = named.collect::<anyhow::Result<Vec<_>>>()?;
    let options = Options { base: arguments.base, ..Options::default() };
    let mut workspace = cli.open(cli.folder(), options.clone())?;
    if let Some(first) = named.first().filter(|path| workspace.context.root.relative(path).is_none()) {
        let folder = first.parent().filter(|_| first.is_file()).unwrap_or(first);
        workspace = cli.open(folder, options)?;
    }
    let paths =
        named.iter().map(|path| inside(&workspace.context, path)).collect::<anyhow::Result<Vec<_>>>()?;

    workspace.force_hints(arguments.hints);
    scan(&mut workspace)?;
    let (mut report, consumers) = (workspace.check(&paths), workspace.known_consumers());
    let (bases, gaps) = workspace.completeness(&paths);
    report.coverage.extend(bases.iter().map(compared));
    let causes = Vec::from_iter(gaps.iter().map(ToString::to_string)).join("\n");
    let error = (!gaps.is_empty()).then(|| format!("the check is incomplete: {causes}"));
    if cli.is_json() {
        let mut object = report_json(&workspace.context, &report, &consumers);
        object["bases"] = json!(bases);
        object["unchecked"] = notes_json(&workspace.context, &gaps);
        if let Some(error) = &error {
            object["error"] = json!(error);
        }
        output::json(&object)?;
    } else {
        report.notes.retain(|note| !gaps.contains(note));
        if cli.is_for_code_host() {
            let remarks = report.notes.iter().map(ToString::to_string).chain(report.coverage.iter().cloned());
            let findings = &report_json(&workspace.context, &report, &consumers)["findings"];
            cli.annotate(findings, (remarks.collect(), error.clone()), workspace.context.root.path())?;
        } else {
            output::styled(&report_text(&workspace.context, &report, error.is_none()))?;
        }
        if let Some(error) = &error {
            output::aside(&format!("{}: {}\n", output::ERROR, terminal_text(error)));
        }
    }
    let fails = report
        .findings
        .iter()
        .any(|finding| !finding.is_advisory && arguments.fail_on.is_met_by(finding.severity));
    workspace.leave();
    Ok(ExitCode::from(if error.is_some() { 2 } else { u8::from(fails) }))
}

fn compared(Compared { folder, name, commit }: &Compared) -> String {
    let subject = if folder.is_root() { String::new() } else { format!(" {folder}") };
    format!("Compared{subject} with {name}, as of {commit:.7}.")
}

fn inside(context: &Context, path: &Path) -> anyhow::Result<RelPath> {
    context.root.relative(path).with_context(|| {
        let root = context.root.path().display();
        format!("{} is outside the workspace {root}. Check one workspace at a time", path.display())
    })
}

fn report_text(context: &Context, report: &Report, is_complete: bool) -> String {
    let mut text: String =
        report.findings.iter().map(|finding| excerpt::render(context, finding) + "\n\n").collect();
    for note in &report.notes {
        text += &format!("{}: {}\n", output::NOTE, terminal_text(&note.to_string()));
    }
    let nouns = [
        (Severity::Error, "error"),
        (Severity::Warning, "warning"),
        (Severity::Information, "information finding"),
        (Severity::Hint, "hint"),
    ];
    let totals = nouns.into_iter().filter_map(|(severity, noun)| {
        let total = report.findings.iter().filter(|finding| finding.severity == severity).count();
        (total > 0).then(|| count(total, noun))
    });
    let totals: Vec<_> = totals.collect();
    let verdict = match (totals.is_empty(), is_complete) {
        (true, true) => "No findings.".to_owned(),
        (true, false) => "Found nothing in what could be checked.".to_owned(),
        (false, _) => format!("Found {}.", list(&totals)),
    };
    let sentences: Vec<_> = [verdict].into_iter().chain(report.coverage.iter().cloned()).collect();
    text + &terminal_text(&sentences.join(" ")) + "\n"
}

fn notes_json(context: &Context, notes: &[Note]) -> Value {
    let note = |note: &Note| {
        let mut keys = note.location.as_ref().map(|at| location_json(context, at)).unwrap_or_default();
        keys.insert("message".to_owned(), json!(note.message));
        Value::Object(keys)
    };
    notes.iter().map(note).collect()
}

fn report_json(context: &Context, report: &Report, consumers: &[String]) -> Value {
    json!({
        "findings": Vec::from_iter(report.findings.iter().map(|finding| finding_json(context, finding))),
        "notes": notes_json(context, &report.notes),
        "coverage": report.coverage.join(" "),
        "consumers_examined": consumers.len(),
        "consumers": consumers,
    })
}

fn finding_json(context: &Context, finding: &Finding) -> Map<String, Value> {
    let related = finding.related.iter().map(|related| {
        let mut keys = location_json(context, &related.location);
        keys.insert("message".to_owned(), json!(related.message));
        Value::Object(keys)
    });
    let mut keys = object([
        ("id", json!(finding.id)),
        ("rule", json!(finding.rule)),
        ("severity", json!(finding.severity)),
    ]);
    keys.extend(location_json(context, &finding.location));
    keys.extend(object([
        ("message", json!(finding.message)),
        ("help", json!(finding.help)),
        ("related", related.collect()),
    ]));
    keys.extend(finding.deleted.iter().map(|line| ("deleted".to_owned(), json!(line))));
    keys.extend(finding.details.clone());
    keys
}

/// Lines and columns count from 1, and columns count characters. In a notebook, lines count within a `cell`.
fn location_json(context: &Context, location: &Location) -> Map<String, Value> {
    let column = |at: Position| {
        let counted = context
            .with_document(&location.path, |text| Units::Characters.column(text.line(at.line), at.column));
        json!(counted.unwrap_or(at.column) + 1)
    };
    let cell = context.cell_at(location);
    let above = cell.map_or(0, |cell| cell.first_line);
    let mut keys = object([
        ("path", json!(location.path)),
        ("line", json!(location.line() - above)),
        ("column", column(location.range.start)),
        ("end_line", json!(location.range.end.line + 1 - above)),
        ("end_column", column(location.range.end)),
    ]);
    keys.extend(cell.map(|cell| ("cell".to_owned(), json!(cell.number))));
    keys
}

fn object<const N: usize>(pairs: [(&str, Value); N]) -> Map<String, Value> {
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}
