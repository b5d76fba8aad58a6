//! Reading the command line, and turning a failure into a message and an exit status.

use std::{env, process::ExitCode};

use anyhow::anyhow;
use clap::{CommandFactory, Parser};
use precedent_base::words::terminal_text;
use precedent_workspace::{api, promises};
use serde_json::json;

use super::{Command, Invocation, output, run};

/// The exit status for bad usage or input.
pub(crate) const BAD_INPUT: u8 = 2;

/// A language server that remembers who depends on your API and which mistakes you made before
#[derive(Parser)]
#[command(name = "precedent", bin_name = "precedent", version)]
pub(super) struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    invocation: Invocation,
}

pub(crate) fn main() -> ExitCode {
    let words = run::set_program_arguments_apart(env::args_os().collect(), Cli::command);
    let Cli { command, invocation } = match Cli::try_parse_from(words) {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && asks_for_json() => {
            let text = error.render().to_string();
            return fail(&anyhow!("{}", text.trim().trim_start_matches("error: ")), true);
        }
        Err(error) => error.exit(),
    };
    command.run(&invocation).unwrap_or_else(|error| fail(&error, invocation.is_json()))
}

fn fail(error: &anyhow::Error, as_json: bool) -> ExitCode {
    let message = &format!("{error:#}");
    if as_json {
        let mut object = json!({ "error": message });
        if let Some(api::Error::NotFound { candidates, .. }) = error.downcast_ref() {
            object["candidates"] = json!(candidates);
        }
        if let Some(promises::Error::WhichPerson { candidates, .. }) = error.downcast_ref() {
            object["candidates"] = json!(candidates);
        }
        output::json(&object).ok();
    }
    output::aside(&format!("{}: {}\n", output::ERROR, terminal_text(message)));
    ExitCode::from(BAD_INPUT)
}

/// For a command line that could not be parsed.
fn asks_for_json() -> bool {
    let words: Vec<_> = env::args_os().take_while(|word| word != "--").collect();
    words.iter().any(|word| word == "--format=json")
        || words.windows(2).any(|pair| pair == ["--format", "json"])
}
