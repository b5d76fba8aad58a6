//! `precedent completions`: a script that lets a shell complete commands and options.

use std::process::ExitCode;

use clap::CommandFactory;
use serde_json::json;

use super::{Invocation, output, start::Cli};

#[derive(clap::Args)]
pub(super) struct Arguments {
    shell: clap_complete::Shell,
}

pub(super) fn run(cli: &Invocation, arguments: Arguments) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "precedent", &mut script);
    let script = String::from_utf8(script)?;
    if cli.is_json() { output::json(&json!({ "script": script })) } else { output::styled(&script) }?;
    Ok(ExitCode::SUCCESS)
}
