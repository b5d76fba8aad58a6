//! `precedent api`: the APIs of a workspace, who uses them, and what a change would break.

mod diff;
mod import;

use std::{path::PathBuf, process::ExitCode};

use precedent_base::{
    Date,
    words::{count, terminal_text},
};
use precedent_workspace::{Note, Options, api::ListFilter};

use super::{
    Invocation,
    check::FailOn,
    explain,
    invocation::{date, require_good_settings, scan},
    output,
};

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
        /// The API's name or folder [default: all]
        api: Option<String>,
        /// Only the endpoints and fields whose names hold these words
        #[arg(long = "match", value_name = "TEXT")]
        matching: Option<String>,
        /// Only what this application uses
        #[arg(long, value_name = "APP")]
        used_by: Option<String>,
        /// Only the endpoints
        #[arg(long, conflicts_with = "fields")]
        endpoints: bool,
        /// Only the fields
        #[arg(long)]
        fields: bool,
        /// Only what could be removed with no known impact
        #[arg(long, conflicts_with = "used_by")]
        unused: bool,
        /// List each place where the trail ended, and what would mend it
        #[arg(long, conflicts_with_all = ["api", "matching", "used_by", "endpoints", "fields", "unused"])]
        unresolved: bool,
    },
    /// Draw the applications and who uses whom, as Mermaid
    Map {
        /// Write Graphviz's DOT instead
        #[arg(long)]
        dot: bool,
    },
    /// Give a field another name on the wire, in its API and its traced uses, and print the diff
    Rename {
        /// The API's name or folder
        api: String,
        /// The field, such as description or Course.description
        field: String,
        /// Its new name
        new: String,
        /// Change the files
        #[arg(long)]
        write: bool,
    },
    /// Show who uses an API or one of its fields, and where
    Consumers(Subject),
    /// Show why a field counts as used or unused: its callers, each read of its name, and what decided it
    Why {
        /// The API's name or folder
        api: String,
        /// The field, such as description or Course.description
        field: String,
    },
    /// Say who a change would break, before anyone makes it
    Analyze {
        /// Such as "remove description from Course API"
        #[arg(required = true, value_name = "CHANGE")]
        words: Vec<String>,
        /// Also say why it breaks and how to migrate, in an LLM's words if one is set up
        #[arg(long)]
        explain: bool,
        /// Exit with status 1 if `check` would report the change at this level or above, or if it names nothing here
        #[arg(long, value_name = "LEVEL", value_enum, default_value_t = FailOn::Never)]
        fail_on: FailOn,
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
        /// Also write it into a manifest, to commit beside the API
        #[arg(long)]
        share: bool,
    },
    /// Show how an API or one of its fields has changed
    History(Subject),
    /// Compare two OpenAPI documents, or two revisions
    Diff(diff::Arguments),
    /// Learn who uses what from contract files and recorded traffic
    Import(import::Arguments),
    /// Read another checkout, or all in a folder, and let them read this one. With no folder, list the links
    Link {
        #[arg(value_name = "DIR")]
        folders: Vec<PathBuf>,
    },
    /// Stop reading a linked folder, and end what was learnt from it
    Unlink {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Write what an application uses as a manifest, for its providers to commit
    Export {
        /// The application's name or folder [default: each that calls an API]
        app: Option<String>,
        /// A folder, a file that ends in .precedent.json, or - for standard output
        #[arg(long, short, value_name = "PATH", default_value = ".")]
        out: PathBuf,
    },
    /// Push and pull manifests through your organisation's Hindsight server
    Sync {
        /// Push nothing
        #[arg(long)]
        pull: bool,
    },
    /// Accept a break for the consumers that it has now
    Waive {
        /// The finding's id, which `check` shows
        id: String,
        /// Why it is acceptable
        #[arg(long, value_name = "TEXT")]
        reason: String,
        /// The last day on which the waiver applies
        #[arg(long, value_name = "DATE", value_parser = date, alias = "until")]
        expires: Option<Date>,
        /// Only for this consumer. May be repeated
        #[arg(long, value_name = "NAME")]
        consumer: Vec<String>,
    },
}

impl Arguments {
    pub(super) fn is_diff(&self) -> bool {
        matches!(self.command, Command::Diff(_))
    }
}

#[derive(clap::Args)]
struct Subject {
    /// The API's name or folder [default: all]
    api: Option<String>,
    /// One of its fields
    field: Option<String>,
}

pub(super) fn run(cli: &Invocation, arguments: Arguments) -> anyhow::Result<ExitCode> {
    if let Command::Diff(arguments) = arguments.command {
        return diff::run(cli, arguments);
    }
    let mut workspace = cli.open(cli.folder(), Options { base: arguments.base, ..Options::default() })?;
    require_good_settings(&workspace)?;
    let located =
        |folder: &PathBuf| if folder.starts_with("~") { folder.clone() } else { cli.folder().join(folder) };
    match &arguments.command {
        Command::Link { folders } => {
            folders.iter().try_for_each(|folder| workspace.link(&located(folder)))?
        }
        Command::Unlink { folder } => workspace.unlink(&located(folder))?,
        _ => {}
    }
    scan(&mut workspace)?;
    print_notes(&workspace.api_notes());
    match arguments.command {
        Command::List { api, matching, used_by, endpoints, fields, unused, unresolved } => {
            let filter = ListFilter {
                api,
                matching,
                used_by,
                without_fields: endpoints,
                without_endpoints: fields,
                unused,
                unresolved,
            };
            cli.print(&workspace.list_apis(&filter)?)
        }
        Command::Map { dot: true } if !cli.is_json() => {
            output::exact(&workspace.map()?.dot()).map(|_| ExitCode::SUCCESS)
        }
        Command::Map { .. } => cli.print(&workspace.map()?),
        Command::Rename { api, field, new, write } => {
            let mut rename = workspace.rename_on_wire(&api, &field, &new)?;
            if write {
                workspace.write_rename(&mut rename)?;
            }
            cli.print(&rename)
        }
        Command::Consumers(it) => cli.print(&workspace.consumers(it.api.as_deref(), it.field.as_deref())?),
        Command::Why { api, field } => cli.print(&workspace.why(&api, &field)?),
        Command::Analyze { words, explain, fail_on, model } => {
            let analysis = workspace.analyze_change(&words.join(" "))?;
            let is_explained = explain || model.show_prompt || model.fresh;
            let status = if is_explained {
                explain::analysis(cli, &workspace, &analysis, &model)?
            } else {
                cli.print(&analysis)?
            };
            Ok(if fail_on.is_met_by(analysis.severity()) { ExitCode::FAILURE } else { status })
        }
        Command::Remember { app, api, field, share } => {
            let mut remembered = workspace.remember_dependency(&app, &api, &field)?;
            if share {
                workspace.share(&mut remembered)?;
            }
            cli.print(&remembered)
        }
        Command::Diff(arguments) => diff::run(cli, arguments),
        Command::Import(arguments) => import::run(cli, &mut workspace, arguments),
        Command::Link { .. } | Command::Unlink { .. } => cli.print(&workspace.links()),
        Command::Export { app, out } if out.as_os_str() == "-" => {
            match workspace.manifests(app.as_deref())?.as_slice() {
                [only] => output::exact(&only.text()).map(|_| ExitCode::SUCCESS),
                _ => anyhow::bail!("several applications here call APIs. Name one"),
            }
        }
        Command::Export { app, out } => {
            cli.print(&workspace.export_manifests(app.as_deref(), &located(&out))?)
        }
        Command::Sync { pull } => cli.print(&workspace.sync(!pull)?),
        Command::Waive { id, reason, expires, consumer } => {
            cli.print(&workspace.waive(&id, &consumer, &reason, expires)?)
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
