//! `precedent calendar`: files and feeds, and deadlines that are typed in.

use std::{
    io::{self, BufRead, Read},
    process::ExitCode,
    sync::atomic::AtomicBool,
};

use anyhow::{bail, ensure};
use precedent_base::{Date, words::terminal_text};
use precedent_workspace::brief::{Fetching, Reaction};

use super::{BAD_INPUT, Invocation, brief, invocation::date, output};

const LONGEST_INPUT: u64 = 1 << 16;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// With none, your calendars are listed
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Add iCalendar files or feeds, or update them
    Add {
        /// With -, a feed's address is read from standard input, and so stays out of your shell's history
        #[arg(required = true, value_name = "FILE|URL")]
        sources: Vec<String>,
        /// Call it this, in place of the name that it gives itself
        #[arg(long)]
        name: Option<String>,
        /// Its events are suggestions, not commitments
        #[arg(long, conflicts_with = "required")]
        optional: bool,
        /// Make an optional calendar your own again
        #[arg(long)]
        required: bool,
    },
    /// List events and deadlines
    List {
        /// The first day; today unless given
        #[arg(long, value_name = "DATE", value_parser = date)]
        from: Option<Date>,
        /// The day after the last; two weeks on unless given
        #[arg(long, value_name = "DATE", value_parser = date)]
        to: Option<Date>,
    },
    /// Type a deadline in, such as "Essay by Friday 5pm"
    Deadline {
        #[arg(required = true, value_name = "TEXT")]
        words: Vec<String>,
        /// When it is due, if the text does not say
        #[arg(long, value_name = "WHEN")]
        due: Option<String>,
    },
    /// Say that an event is a deadline, or that all of a calendar's are
    Mark {
        /// An event's id, as `calendar list` prints it, or a calendar's name
        #[arg(value_name = "ID|NAME")]
        what: String,
        /// The event is none, or the calendar's events are judged by their words again
        #[arg(long)]
        not: bool,
    },
    /// Mark a deadline as done
    Done(brief::Lines),
    /// Read calendars again now; all of them unless some are named
    Update {
        #[arg(value_name = "NAME")]
        names: Vec<String>,
    },
    /// Remove a calendar and its feed's address
    Remove { name: String },
}

pub(super) fn run(cli: &Invocation, arguments: Arguments) -> anyhow::Result<ExitCode> {
    let workspace = cli.workspace()?;
    let Some(command) = arguments.command else { return cli.print(&workspace.subscriptions().list()?) };
    match command {
        Command::Add { sources, name, optional, required } => {
            let sources = sources.into_iter().map(|it| if it == "-" { address_from_input() } else { Ok(it) });
            let (sources, optional) =
                (sources.collect::<Result<Vec<_>, _>>()?, (optional || required).then_some(optional));
            fetch(cli, workspace.subscriptions().start_adding(&sources, cli.folder(), name, optional)?)
        }
        Command::List { from, to } => cli.print(&workspace.context.person().list(from, to)?),
        Command::Deadline { words, due } => {
            cli.print(&workspace.context.person().add_deadline(&words.join(" "), due.as_deref())?)
        }
        Command::Mark { what, not } => cli.print(&workspace.context.person().mark(&what, !not)?),
        Command::Done(lines) => brief::react(cli, lines, Some(Reaction::Done)),
        Command::Update { names } => fetch(cli, workspace.subscriptions().start_updating(&names)?),
        Command::Remove { name } => cli.print(&workspace.subscriptions().remove(&name)?),
    }
}

fn fetch(cli: &Invocation, fetching: Fetching) -> anyhow::Result<ExitCode> {
    let updates = fetching.run(&AtomicBool::new(false));
    if updates.calendars.is_empty() && !updates.failures.is_empty() {
        bail!("{}", updates.failures.join("\n"));
    }
    cli.print(&updates)?;
    for failure in &updates.failures {
        output::aside(&format!("{}: {}\n", output::ERROR, terminal_text(failure)));
    }
    Ok(if updates.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(BAD_INPUT) })
}

fn address_from_input() -> anyhow::Result<String> {
    let mut line = String::new();
    io::stdin().lock().take(LONGEST_INPUT).read_line(&mut line)?;
    ensure!(
        line.contains("://"),
        "standard input must hold a feed's address. Give a calendar's file by its path"
    );
    Ok(line.trim().to_owned())
}
