//! `precedent api`: the APIs of a workspace, who uses them, and what a change would break.

use std::process::ExitCode;

use precedent_base::words::{count, terminal_text};
use precedent_workspace::{Note, Options};

use super::{Invocation, explain, invocation::scan, output};

/// More notes than this are counted. `check` prints them all.
const MOST_NOTES: usize = 5;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Compare APIs with this git revision [default: the merge base with the default branch]
    #[arg(long, global = true, value_name = "REV")]
    base: Option<String>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the APIs, with their endpoints and fields
    List {
        /// List the calls and responses that could not be followed, and why
        #[arg(long)]
        unresolved: bool,
    },
    /// Show who uses an API or one of its fields, and where
    Consumers(Subject),
    /// Say who a change would break, before anyone makes it
    Analyze {
        /// Such as "remove description from Course API"
        #[arg(required = true, value_name = "CHANGE")]
        words: Vec<String>,
        /// Also say why it breaks and how to migrate, in an LLM's words if one is set up
        #[arg(long)]
        explain: bool,
        #[command(flatten)]
        model: explain::ModelOptions,
    },
    /// Record that an application whose code is elsewhere uses a field
    Remember {
        /// The application that uses the field
        #[arg(long, value_name = "NAME")]
        app: String,
        /// The API that returns it
        #[arg(long, value_name = "NAME")]
        api: String,
        /// The field, such as description or Course.description
        #[arg(long, value_name = "NAME")]
        field: String,
    },
    /// Show how an API or one of its fields has changed
    History(Subject),
}

#[derive(clap::Args)]
struct Subject {
    /// The API's name or folder [default: all]
    api: Option<String>,
    /// One of its fields
    field: Option<String>,
}

pub(super) fn run(cli: &Invocation, arguments: Arguments) -> anyhow::Result<ExitCode> {
    let mut workspace = cli.open(cli.folder(), Options { base: arguments.base, ..Options::default() })?;
    scan(&mut workspace)?;
    print_notes(&workspace.api_notes());
    match arguments.command {
        Command::List { unresolved } => cli.print(&workspace.list_apis(unresolved)?),
        Command::Consumers(it) => cli.print(&workspace.consumers(it.api.as_deref(), it.field.as_deref())?),
        Command::Analyze { words, explain, model } if explain || model.show_prompt || model.fresh => {
            let analysis = workspace.analyze_change(&words.join(" "))?;
            explain::analysis(cli, &workspace, &analysis, &model)
        }
        Command::Analyze { words, .. } => cli.print(&workspace.analyze_change(&words.join(" "))?),
        Command::Remember { app, api, field } => {
            cli.print(&workspace.remember_dependency(&app, &api, &field)?)
        }
        Command::History(it) => cli.print(&workspace.api_history(it.api.as_deref(), it.field.as_deref())?),
    }
}

fn print_notes(notes: &[Note]) {
    let rest = notes.len().saturating_sub(MOST_NOTES);
    let more = (rest > 0).then(|| format!("`precedent check` prints {}", count(rest, "more note")));
    for note in notes.iter().take(MOST_NOTES).map(ToString::to_string).chain(more) {
        output::aside(&format!("{}: {}\n", output::NOTE, terminal_text(&note)));
    }
}
