//! `precedent memory`: looking into the memory, and moving it.

use std::{path::PathBuf, process::ExitCode, thread, time::Duration};

use precedent_base::{Date, words::terminal_text};
use precedent_workspace::{Options, Workspace, inspect::Selection};

use super::{Invocation, invocation::date, output};

const FOLLOW_INTERVAL: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Work on your personal memory: calendars, interests, reactions and questions
    #[arg(long, global = true)]
    personal: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List what is remembered, newest first
    List {
        #[command(flatten)]
        filters: Filters,
        /// Show at most this many
        #[arg(long, value_name = "N", default_value_t = 50)]
        limit: usize,
        /// Pass over this many first
        #[arg(long, value_name = "N", default_value_t = 0)]
        offset: usize,
    },
    /// Find memories by their words, best first
    Search {
        #[arg(required = true, value_name = "TEXT")]
        words: Vec<String>,
        #[command(flatten)]
        filters: Filters,
        /// Show at most this many
        #[arg(long, value_name = "N", default_value_t = 10)]
        limit: usize,
        /// Show no more than fits in about this many tokens
        #[arg(long, value_name = "N")]
        tokens: Option<usize>,
    },
    /// Show one memory with its source and its timeline
    Show {
        /// Its id, or the start of it
        id: String,
    },
    /// Erase memories for good, with their history and the explanations written from them
    Forget {
        /// The whole id of each
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Show what was retained and recalled, and for what
    Log {
        /// Start with this many of the latest entries
        #[arg(long, value_name = "N", default_value_t = 50)]
        limit: u32,
        /// Keep printing new entries; as JSON, one object a line
        #[arg(long, short)]
        follow: bool,
    },
    /// Write the whole memory as JSON
    Export {
        /// Write to this file instead of standard output
        #[arg(long, short, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Add another memory to this one
    Import {
        /// An export, a memory's file, or the folder where this workspace used to be
        #[arg(value_name = "PATH")]
        source: PathBuf,
    },
    /// Print where the memory is kept
    Path {
        /// List every workspace's memory
        #[arg(long)]
        all: bool,
    },
}

#[derive(clap::Args)]
pub(super) struct Filters {
    /// Only memories of this kind, such as dependency; may be repeated
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    kind: Vec<String>,
    /// Only what became true on or after this date
    #[arg(long, value_name = "DATE", value_parser = date)]
    since: Option<Date>,
    /// Only what became true on or before this date
    #[arg(long, value_name = "DATE", value_parser = date)]
    until: Option<Date>,
    /// Also what is no longer true
    #[arg(long)]
    past: bool,
}

impl Filters {
    pub(super) fn selection(self) -> Selection {
        let Self { kind: kinds, since, until, past } = self;
        Selection { kinds, since, until, past, ..Selection::default() }
    }
}

pub(super) fn run(cli: &Invocation, Arguments { command, personal }: Arguments) -> anyhow::Result<ExitCode> {
    // No setting bears on these, so a wrong one must not keep users from their memory.
    let mut workspace = cli.open(cli.folder(), Options::default())?;
    if personal {
        workspace.turn_to_personal_memory();
    }
    match command {
        Command::List { filters, limit, offset } => cli.print(&workspace.list_memories(&Selection {
            limit: Some(limit),
            offset,
            ..filters.selection()
        })?),
        Command::Search { words, filters, limit, tokens } => {
            let selection = Selection { limit: Some(limit), tokens, ..filters.selection() };
            cli.print(&workspace.search_memories(&words.join(" "), &selection)?)
        }
        Command::Show { id } => cli.print(&workspace.show_memory(&id)?),
        Command::Forget { ids } => cli.print(&workspace.start_forgetting(&ids)?.run()?),
        Command::Log { limit, follow: false } => cli.print(&workspace.memory_log(0, limit)?),
        Command::Log { limit, follow: true } => follow(cli, &workspace, limit),
        Command::Export { out: Some(file) } => cli.print(&workspace.export_memory(&cli.folder().join(file))?),
        Command::Export { out: None } => {
            output::exact(&workspace.context.memory.export()?).map(|_| ExitCode::SUCCESS)
        }
        Command::Import { source } => cli.print(&workspace.import_memory(&cli.located(&source))?),
        Command::Path { all } => cli.print(&workspace.memory_whereabouts(all)),
    }
}

/// Ends when the reader has gone.
fn follow(cli: &Invocation, workspace: &Workspace, limit: u32) -> anyhow::Result<ExitCode> {
    let mut entries = workspace.memory_log(0, limit.max(1))?.entries;
    let mut last = entries.last().map_or(0, |entry| entry.number);
    entries.truncate(limit as usize);
    loop {
        for entry in entries {
            let line = if cli.is_json() {
                serde_json::to_string(&entry)? + "\n"
            } else {
                terminal_text(&entry.to_string())
            };
            if !output::exact(&line)? {
                return Ok(ExitCode::SUCCESS);
            }
            last = entry.number;
        }
        thread::sleep(FOLLOW_INTERVAL);
        entries = workspace.memory_log(last, u32::MAX)?.entries;
    }
}
