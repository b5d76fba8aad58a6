//! `precedent brief`: what needs the user today, and what they do about it.

use std::{process::ExitCode, sync::atomic::AtomicBool};

use precedent_workspace::{
    Workspace,
    brief::{Friendly, Reaction},
};
use serde_json::json;

use super::{Invocation, invocation::scan, output};

#[derive(Default, clap::Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Also show what was inferred about you, and what each filter removed
    #[arg(long)]
    why: bool,
    /// Show everything that is near, not only the seven most urgent
    #[arg(long)]
    all: bool,
    /// Have the LLM say it in a friendly voice
    #[arg(long)]
    friendly: bool,
    /// Print the request that --friendly would send, and send nothing
    #[arg(long)]
    show_prompt: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Say that you mean to take a suggestion up
    Accept(Lines),
    /// Say that you went
    Attend(Lines),
    /// Hide a line; for a suggestion, this also says that it was not for you
    Dismiss(Lines),
    /// Mark a deadline or a promise as done
    Done(Lines),
    /// Take any of these back
    Undo(Lines),
}

#[derive(clap::Args)]
pub(super) struct Lines {
    /// As `brief` and `calendar list` print it
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
}

pub(super) fn run(cli: &Invocation, mut arguments: Arguments) -> anyhow::Result<ExitCode> {
    let (lines, reaction) = match arguments.command.take() {
        Some(Command::Accept(lines)) => (lines, Some(Reaction::Accept)),
        Some(Command::Attend(lines)) => (lines, Some(Reaction::Attend)),
        Some(Command::Dismiss(lines)) => (lines, Some(Reaction::Dismiss)),
        Some(Command::Done(lines)) => (lines, Some(Reaction::Done)),
        Some(Command::Undo(lines)) => (lines, None),
        None => return show(cli, &mut prepared(cli)?, &arguments),
    };
    react(cli, lines, reaction)
}

/// A workspace that has been scanned, with calendars that are fresh.
pub(super) fn prepared(cli: &Invocation) -> anyhow::Result<Workspace> {
    let mut workspace = scanned(cli)?;
    if let Some(fetching) = workspace.start_refreshing() {
        fetching.run(&AtomicBool::new(false));
        workspace.refresh();
    }
    Ok(workspace)
}

/// People ask for their brief in a new terminal, and their home folder is no project to walk.
fn scanned(cli: &Invocation) -> anyhow::Result<Workspace> {
    let mut workspace = cli.workspace()?;
    let root = workspace.context.root.path();
    let home = std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
    if root.parent().is_some() && home.as_deref() != Some(root) {
        scan(&mut workspace)?;
    }
    Ok(workspace)
}

pub(super) fn show(
    cli: &Invocation,
    workspace: &mut Workspace,
    arguments: &Arguments,
) -> anyhow::Result<ExitCode> {
    if arguments.show_prompt {
        let brief = workspace.peek_brief()?;
        return cli.print(&workspace.start_voicing(&brief).preview());
    }
    let mut brief = workspace.show_brief(arguments.all)?;
    let mut friendly = Friendly::default();
    if arguments.friendly {
        friendly = workspace.start_voicing(&brief).run(&AtomicBool::new(false), &output::progress);
        workspace.finish_voicing(&friendly, &mut brief);
    }
    let text = if arguments.why { format!("{brief}\n{}", brief.why) } else { brief.to_string() };
    if !cli.is_json() {
        return cli.print(&text);
    }
    let mut object = json!(brief);
    object["text"] = json!(text);
    object["evidence"] = json!(brief.page(false).evidence);
    object["model"] = json!(friendly.model);
    if arguments.why {
        object["why"] = json!(brief.why);
    }
    output::json(&object).map(|()| ExitCode::SUCCESS)
}

pub(super) fn react(cli: &Invocation, lines: Lines, reaction: Option<Reaction>) -> anyhow::Result<ExitCode> {
    let (mut workspace, mut messages) = (scanned(cli)?, Vec::new());
    for id in &lines.ids {
        let said = workspace.react(id, reaction)?;
        if !cli.is_json() {
            cli.print(&said)?;
        }
        messages.push(said.message);
    }
    if cli.is_json() {
        output::json(&json!({"message": messages.join("\n"), "ids": lines.ids}))?;
    }
    Ok(ExitCode::SUCCESS)
}
