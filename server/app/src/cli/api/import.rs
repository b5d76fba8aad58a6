//! `precedent api import`: contract files and recorded traffic.

use std::{
    cell::Cell,
    path::{Path, PathBuf},
    process::ExitCode,
    time::{Duration, Instant},
};

use precedent_workspace::Workspace;

use crate::cli::{Invocation, output};

const PAUSE: Duration = Duration::from_millis(200);
/// A file this small is read before anyone could wonder.
const QUIET_BYTES: u64 = 8 << 20;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Pact, Postman, HAR, OTLP JSON or access logs, gzipped or not. - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The consumer that made these requests [default: as the files say]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    app: Option<String>,
    /// The API that they call [default: found by their paths]
    #[arg(long, value_name = "NAME")]
    api: Option<String>,
}

pub(super) fn run(
    cli: &Invocation,
    workspace: &mut Workspace,
    arguments: Arguments,
) -> anyhow::Result<ExitCode> {
    let located = |file: PathBuf| if file == Path::new("-") { file } else { cli.located(&file) };
    let files = Vec::from_iter(arguments.files.into_iter().map(located));
    let shown: Cell<Option<Instant>> = Cell::new(None);
    let progress = |file: &Path, done: u64, size: u64| {
        if done > QUIET_BYTES && shown.get().is_none_or(|last| last.elapsed() > PAUSE) {
            shown.set(Some(Instant::now()));
            let whole = if size == 0 { String::new() } else { format!(" of {}", size >> 20) };
            output::show_progress(&format!("Reading {}: {}{whole} MiB", file.display(), done >> 20));
        }
    };
    let imported =
        workspace.import_usage(&files, arguments.app.as_deref(), arguments.api.as_deref(), &progress);
    output::show_progress("");
    cli.print(&imported?)
}
