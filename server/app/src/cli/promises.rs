//! `precedent promises`: adding notes, listing, correcting, and the briefing before a meeting.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    sync::atomic::AtomicBool,
};

use anyhow::{Context as _, ensure};
use precedent_base::Date;
use precedent_project::read_text;
use precedent_workspace::{
    Workspace,
    promises::{Correction, Filter, Meeting, Source, State},
};
use serde_json::json;

use super::{
    Invocation, input,
    invocation::{date, scan},
    output,
};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Read a meeting's notes or transcript: Markdown, plain text or WebVTT
    Add(Add),
    /// List the promises that are not closed, the most pressing first
    List(List),
    /// Show a promise with its timeline
    Show { id: String },
    /// Before a meeting: what each side owes, what is late and what was kept
    Brief {
        #[arg(required = true, value_name = "PERSON")]
        words: Vec<String>,
    },
    /// Close a promise as kept
    Done(Ids),
    /// Open a promise again
    Reopen(Ids),
    /// Say that a doubtful line is a promise, or that a possibly done one is still open
    Confirm(Ids),
    /// Close a promise that is no longer wanted, or never was one
    Cancel(Ids),
    /// Give a promise another owner or date
    #[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
    Edit {
        id: String,
        #[arg(long, value_name = "NAME", group = "change")]
        owner: Option<String>,
        /// Such as 2026-10-02 or "Friday"
        #[arg(long, value_name = "DATE", group = "change")]
        due: Option<String>,
    },
}

#[derive(clap::Args)]
pub(super) struct Ids {
    /// As `promises list` prints it. The first four characters will do
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
}

#[derive(clap::Args)]
pub(super) struct Add {
    /// With none or -, standard input is read
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Who "I" is where no speaker is named [default: the git user]
    #[arg(long, value_name = "NAME")]
    me: Option<String>,
    /// Whom the meeting was with
    #[arg(long, value_name = "NAME")]
    with: Option<String>,
    /// The day of the meeting [default: from the front matter, the title or the file's name, else today]
    #[arg(long, value_name = "DATE", value_parser = date)]
    date: Option<Date>,
    /// Use the rules alone, even if an LLM is set up
    #[arg(long)]
    no_llm: bool,
    /// Print the first request that would go to the LLM, and send and store nothing
    #[arg(long, conflicts_with = "no_llm")]
    show_prompt: bool,
}

#[derive(clap::Args)]
pub(super) struct List {
    /// Words that the task, a name or the source must hold
    #[arg(value_name = "WORD")]
    words: Vec<String>,
    /// Also those that are done or cancelled
    #[arg(long)]
    all: bool,
    /// Only these: open, unconfirmed, possibly_done, done or cancelled
    #[arg(long, value_name = "STATE", value_delimiter = ',', value_parser = state)]
    state: Vec<State>,
    /// Only what this person owes; "me" is you
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    /// Only what is owed to this person
    #[arg(long, alias = "recipient", value_name = "NAME")]
    to: Option<String>,
    /// Only those that are late
    #[arg(long)]
    overdue: bool,
    /// Only those due on or before a date, such as 2026-10-02 or "this week"
    #[arg(long, value_name = "DATE")]
    due: Option<String>,
}

pub(super) fn run(cli: &Invocation, command: Command) -> anyhow::Result<ExitCode> {
    let mut workspace = cli.workspace()?;
    if !matches!(command, Command::Add(_)) {
        scan(&mut workspace)?;
    }
    let correct = |ids: &[String], correction| cli.print(&workspace.correct_promises(ids, &correction)?);
    let typed = |words: Option<String>| words.map(|words| workspace.typed_date(&words)).transpose();
    match command {
        Command::Add(arguments) => add(cli, &mut workspace, arguments),
        Command::List(List { words, all, state, owner, to, overdue, due }) => {
            let (due_by, text) = (typed(due)?.map(|due| due.date), Some(words.join(" ")));
            cli.print(&workspace.list_promises(&Filter {
                all,
                states: state,
                owner,
                recipient: to,
                overdue,
                due_by,
                text,
            })?)
        }
        Command::Show { id } => cli.print(&workspace.show_promise(&id)?),
        Command::Brief { words } => cli.print(&workspace.brief_on(&words.join(" "))?),
        Command::Done(Ids { ids }) => correct(&ids, Correction::Done),
        Command::Reopen(Ids { ids }) => correct(&ids, Correction::Reopen),
        Command::Confirm(Ids { ids }) => correct(&ids, Correction::Confirm),
        Command::Cancel(Ids { ids }) => correct(&ids, Correction::Cancel),
        Command::Edit { id, owner, due } => correct(&[id], Correction::Edit { owner, due: typed(due)? }),
    }
}

fn add(cli: &Invocation, workspace: &mut Workspace, arguments: Add) -> anyhow::Result<ExitCode> {
    let Add { mut files, me, with, date, no_llm, show_prompt } = arguments;
    files.extend(files.is_empty().then(|| "-".into()));
    let texts = files.iter().map(|file| read(cli, workspace, file)).collect::<anyhow::Result<Vec<_>>>()?;
    let adding = workspace.start_adding_notes(&texts, &Meeting { me, with, date, llm: Some(!no_llm) })?;
    if show_prompt {
        ensure!(!adding.preview().is_empty(), "no LLM would read these notes. `precedent doctor` says why");
        return output::json(&json!({ "requests": adding.preview() })).map(|()| ExitCode::SUCCESS);
    }
    let adding = adding.consult(&AtomicBool::new(false), &output::progress)?;
    scan(workspace)?;
    cli.print(&workspace.finish_adding_notes(adding)?)
}

fn read(cli: &Invocation, workspace: &Workspace, typed: &Path) -> anyhow::Result<(Source, String)> {
    if typed == Path::new("-") {
        return Ok((Source::Elsewhere("standard input".to_owned()), input::pasted("the notes")?));
    }
    let file = std::path::absolute(cli.folder().join(typed))?;
    ensure!(
        !file.extension().is_some_and(|it| it.eq_ignore_ascii_case("docx") || it.eq_ignore_ascii_case("doc")),
        "cannot use {}: Word files are not read. Download the transcript as .vtt, or save it as plain text",
        typed.display()
    );
    ensure!(
        !file.is_dir(),
        "{} is a folder. Name its files, or list it under `promises.notes` in the settings to have them read as they are saved",
        typed.display()
    );
    let is_sentence = !file.exists() && typed.to_string_lossy().split_whitespace().count() > 2;
    ensure!(
        !is_sentence,
        "no file is called `{0}`. To add those words, pipe them in: echo {0:?} | precedent promises add",
        typed.to_string_lossy()
    );
    let text = read_text(&file).with_context(|| format!("cannot use {}", typed.display()))?.text;
    let elsewhere =
        || Source::Elsewhere(dunce::canonicalize(&file).unwrap_or(file.clone()).display().to_string());
    Ok((workspace.context.root.relative(&file).map_or_else(elsewhere, Source::File), text))
}

fn state(text: &str) -> Result<State, String> {
    serde_json::from_value(json!(text.replace('-', "_")))
        .map_err(|_| "choose from open, unconfirmed, possibly_done, done and cancelled".to_owned())
}
