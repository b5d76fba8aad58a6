//! `precedent api diff`: two documents or two revisions, compared with no memory.

use std::{path::Path, process::ExitCode};

use precedent_base::words::short_list;
use precedent_workspace::api::Diff;
use serde_json::json;

use crate::cli::{Invocation, check::FailOn};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// An OpenAPI file, REVISION:FILE, or a git revision
    old: String,
    /// The same, or . for the files as they are saved. Two revisions compare every API in the workspace
    #[arg(default_value = ".")]
    new: String,
    /// A breaking change is a warning, and any other is information
    #[arg(long, value_name = "LEVEL", value_enum, default_value_t = FailOn::Warning)]
    fail_on: FailOn,
}

pub(super) fn run(cli: &Invocation, Arguments { old, new, fail_on }: Arguments) -> anyhow::Result<ExitCode> {
    let is_document = |name: &str| {
        name.contains(':')
            || cli.folder().join(name).is_file()
            || [".yaml", ".yml", ".json"].iter().any(|end| name.ends_with(end))
    };
    let (diff, folder) = if is_document(&old) || is_document(&new) {
        let new = if new == "." { old.split_once(':').map(|(_, file)| file) } else { Some(&*new) };
        let new =
            new.ok_or_else(|| anyhow::anyhow!("name the new document too: precedent api diff OLD NEW"))?;
        (Diff::of_documents(&old, new, cli.folder(), cli.date())?, cli.folder().to_owned())
    } else {
        let workspace = cli.workspace()?;
        (
            workspace.diff_revisions(&old, Some(&*new).filter(|new| *new != "."))?,
            workspace.context.root.path().to_owned(),
        )
    };
    if cli.is_for_code_host() {
        annotate(cli, &diff, &folder)?;
    } else {
        cli.print(&diff)?;
    }
    Ok(ExitCode::from(u8::from(diff.changes.iter().any(|change| fail_on.is_met_by(change.severity)))))
}

fn annotate(cli: &Invocation, diff: &Diff, folder: &Path) -> anyhow::Result<()> {
    let mut changes = json!(diff.changes);
    for (index, change) in diff.changes.iter().enumerate() {
        let endpoints = Vec::from_iter(change.endpoints.iter().map(|label| label.as_str()));
        changes[index]["help"] = json!(format!("It concerns {}.", short_list(&endpoints, 6)));
    }
    cli.annotate(&changes, (diff.notes.clone(), None), folder)
}
