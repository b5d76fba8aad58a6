//! `precedent profile`: what the user says of themselves, and correcting what was inferred.

use std::process::ExitCode;

use precedent_base::Date;
use precedent_workspace::brief::Stance;

use super::{Invocation, invocation::date};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// With none, your profile is shown
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// State interests, such as music "machine learning"
    Interest(Names),
    /// State clubs that you belong to
    Club(Names),
    /// Never suggest a topic, mornings or "long events"
    Avoid(Names),
    /// Overrule an inference that you avoid something or are losing interest in it
    Allow(Names),
    /// Take back something that you stated
    Remove(Names),
    /// Erase all that was observed or stated about a topic, mornings or "long events"
    Forget(Names),
    /// Set the day from which the 30 days of fresher mode count
    Joined {
        #[arg(value_parser = date)]
        date: Date,
    },
}

#[derive(clap::Args)]
struct Names {
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
}

pub(super) fn run(cli: &Invocation, arguments: Arguments) -> anyhow::Result<ExitCode> {
    let workspace = cli.workspace()?;
    let person = workspace.context.person();
    cli.print(&match arguments.command {
        None => return cli.print(&person.profile()?),
        Some(Command::Interest(it)) => person.state(Stance::Interest, &it.names)?,
        Some(Command::Club(it)) => person.state(Stance::Club, &it.names)?,
        Some(Command::Avoid(it)) => person.state(Stance::Avoid, &it.names)?,
        Some(Command::Allow(it)) => person.state(Stance::Allow, &it.names)?,
        Some(Command::Remove(it)) => person.unstate(&it.names)?,
        Some(Command::Forget(it)) => workspace.forget_subjects(&it.names)?,
        Some(Command::Joined { date }) => person.set_joined(date)?,
    })
}
