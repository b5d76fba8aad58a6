//! `precedent answers`: learning, filling a form, and reviewing it in a terminal.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    process::ExitCode,
    sync::atomic::AtomicBool,
};

use anyhow::{bail, ensure};
use precedent_base::words::terminal_text;
use precedent_project::Home;
use precedent_workspace::answers::{
    DateOrder, Layout, PDF_COMMAND, Progress, Reviewing, Selection, State, Step, install_models, pdf_pages,
};
use serde_json::json;

use super::{
    Invocation,
    output::{self, show_progress},
};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Remember a profile, policies, certificates, an inventory or earlier forms
    Learn {
        /// Markdown, text, CSV, XLSX, DOCX, PDF or saved mail, or a folder of them
        #[arg(value_name = "FILE", required = true)]
        paths: Vec<PathBuf>,
        /// How to read a date such as 03/04/2026
        #[arg(long, value_parser = ["dmy", "mdy"])]
        dates: Option<String>,
        /// Save the proposed inventory as a new CSV file, to correct and learn in turn
        #[arg(long, value_name = "FILE")]
        inventory: Option<PathBuf>,
    },
    /// Answer a form's questions, and write a review file beside it
    Fill {
        form: PathBuf,
        #[command(flatten)]
        copy: Copy,
        /// Call no LLM, even if one is set up
        #[arg(long)]
        no_llm: bool,
        #[command(flatten)]
        layout: LayoutArguments,
    },
    /// Approve and correct the answers in a review file. At a terminal, with no option, it asks about each
    Review(ReviewArguments),
    /// Download two small models (182 MB) from huggingface.co, which find evidence by its meaning on this machine
    Models {
        /// Take them from a folder that holds all-MiniLM-L6-v2 and ms-marco-MiniLM-L6-v2 instead
        #[arg(long, value_name = "FOLDER")]
        from: Option<PathBuf>,
    },
    /// Remember a wish that enters every later draft, such as "always lead with the largest project"
    Note { text: String },
    #[command(name = PDF_COMMAND, hide = true)]
    PdfPages { file: PathBuf },
}

#[derive(clap::Args)]
pub(super) struct Copy {
    /// Write the answers into a copy of the form. For a PDF, into a Markdown file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also write the answers that are not approved, each marked as a draft
    #[arg(long, requires = "out")]
    drafts: bool,
}

#[derive(clap::Args)]
pub(super) struct ReviewArguments {
    file: PathBuf,
    /// Approve all that is filled, and all that you have typed into the file
    #[arg(long)]
    approve_all: bool,
    /// Approve these questions' answers, whatever their status
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    approve: Vec<String>,
    /// Give a question another answer
    #[arg(long, num_args = 2, value_names = ["ID", "ANSWER"], allow_hyphen_values = true, action = clap::ArgAction::Set)]
    edit: Vec<String>,
    /// Why it was edited
    #[arg(long, requires = "edit")]
    reason: Option<String>,
    /// Ask about each answer, even if the input is no terminal
    #[arg(long, short)]
    interactive: bool,
    #[command(flatten)]
    copy: Copy,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Where the guess is wrong (a COLUMN is a letter, a number or a header)")]
pub(super) struct LayoutArguments {
    /// Read only this sheet, even if it is hidden. It may be repeated
    #[arg(long, value_name = "NAME")]
    sheet: Vec<String>,
    /// The row that heads the columns
    #[arg(long, value_name = "ROW")]
    header_row: Option<u32>,
    /// The questions' numbers
    #[arg(long, value_name = "COLUMN")]
    id_column: Option<String>,
    /// The questions
    #[arg(long, value_name = "COLUMN")]
    question_column: Option<String>,
    /// The answers
    #[arg(long, value_name = "COLUMN")]
    answer_column: Option<String>,
    /// What follows a dropdown's word
    #[arg(long, value_name = "COLUMN")]
    detail_column: Option<String>,
    /// Also answer the questions that the form already answers
    #[arg(long)]
    overwrite: bool,
}

impl From<LayoutArguments> for Layout {
    fn from(it: LayoutArguments) -> Self {
        let LayoutArguments {
            sheet,
            header_row,
            id_column,
            question_column,
            answer_column,
            detail_column,
            overwrite,
        } = it;
        Self {
            sheets: sheet,
            header_row,
            id_column,
            question_column,
            answer_column,
            detail_column,
            overwrite,
        }
    }
}

pub(super) fn run(cli: &Invocation, command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Learn { paths, dates, inventory } => learn(cli, &paths, dates.as_deref(), inventory),
        Command::Fill { form, copy, no_llm, layout } => fill(cli, &form, copy, layout.into(), !no_llm),
        Command::Review(arguments) => review(cli, arguments),
        Command::Models { from } => models(cli, from),
        Command::Note { text } => {
            let id = cli.workspace()?.desk().add_note(&text)?;
            let text = format!("Noted. `precedent memory forget {id}` takes it back.\n");
            cli.print_either(&json!({ "id": id }), &text)
        }
        Command::PdfPages { file } => {
            limit_memory();
            output::exact(&pdf_pages(&file)).map(|_| ExitCode::SUCCESS)
        }
    }
}

/// A small PDF can unpack to any size.
fn limit_memory() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, setrlimit};
        const MOST_BYTES: Option<u64> = Some(1 << 30);
        setrlimit(Resource::Data, Rlimit { current: MOST_BYTES, maximum: MOST_BYTES }).ok();
    }
}

fn models(cli: &Invocation, from: Option<PathBuf>) -> anyhow::Result<ExitCode> {
    const BAR_WIDTH: usize = 30;
    let (folder, from) =
        (Home::from_environment()?.models_folder(), from.map(|from| cli.folder().join(from)));
    let installed = install_models(&folder, from.as_deref(), &|Progress { model, done, total }| {
        let bar = "#".repeat((BAR_WIDTH as u64 * done / total) as usize);
        show_progress(&format!(
            "[{bar:BAR_WIDTH$}] {} of {} MB  {model}",
            done / 1_000_000,
            total / 1_000_000
        ));
    });
    show_progress("");
    let is_changed = installed?;
    let text = format!(
        "The models are {} in {}, and their digests are right. `answers learn` and `answers fill` use them.\n",
        if is_changed { "now" } else { "already" },
        folder.display()
    );
    cli.print_either(&json!({ "folder": folder, "changed": is_changed }), &text)
}

fn learn(
    cli: &Invocation,
    paths: &[PathBuf],
    dates: Option<&str>,
    inventory: Option<PathBuf>,
) -> anyhow::Result<ExitCode> {
    let paths: Vec<_> = paths.iter().map(|path| cli.folder().join(path)).collect();
    let order = dates.map(|order| if order == "dmy" { DateOrder::DayFirst } else { DateOrder::MonthFirst });
    let inventory = inventory.map(|file| cli.folder().join(file));
    if let Some(file) = &inventory {
        ensure!(!file.exists(), "{} is already there. Give the inventory a new name", file.display());
    }
    let learnt = cli.workspace()?.desk().learn(&paths, order, &AtomicBool::new(false), &show_progress);
    show_progress("");
    let learnt = learnt?;
    inventory.map(|file| learnt.save_inventory(&file)).transpose()?;
    cli.print(&learnt)
}

fn fill(
    cli: &Invocation,
    form: &Path,
    copy: Copy,
    layout: Layout,
    may_use_llm: bool,
) -> anyhow::Result<ExitCode> {
    let (workspace, form, out) =
        (cli.workspace()?, cli.folder().join(form), copy.out.map(|out| cli.folder().join(out)));
    out.as_ref().map(|out| workspace.desk().checked_copy(&form, out)).transpose()?;
    let progress = |step: Step<'_>| match step {
        Step::Embedding { done, total } => {
            show_progress(&format!("Embedding passage {} of {total}", done + 1))
        }
        Step::LookingUp { done, total } => show_progress(&format!("Looking up {} of {total}", done + 1)),
        Step::Summary(summary) if !cli.is_json() => {
            show_progress("");
            output::styled(&format!("{}\n", terminal_text(&summary.to_string()))).ok();
        }
        Step::Summary(_) => {}
        Step::Drafting { done, total, message } => {
            show_progress(&format!("Drafting {} of {total}: {message}", done + 1))
        }
    };
    let filled = workspace.start_filling(&form, layout, may_use_llm)?.run(&AtomicBool::new(false), &progress);
    show_progress("");
    let mut filled = filled?;
    if let Some(out) = out {
        filled.out =
            Some(workspace.desk().review(&filled.review_path, None)?.write(Some(&out), copy.drafts)?);
    }
    cli.print(&filled)
}

fn review(cli: &Invocation, arguments: ReviewArguments) -> anyhow::Result<ExitCode> {
    let ReviewArguments { file, approve_all, approve, edit, reason, interactive, copy } = arguments;
    let (path, out) = (cli.folder().join(&file), copy.out.map(|out| cli.folder().join(out)));
    let beside = file.with_extension("review.md");
    let workspace = cli.workspace()?;
    let mut reviewing = match workspace.desk().review(&path, None) {
        Err(_) if cli.located(&beside).is_file() => {
            bail!("{} is the form. Its review is {}", file.display(), beside.display())
        }
        reviewing => reviewing?,
    };
    // A copy that cannot be written must not leave the approvals made.
    if let Some(out) = &out {
        workspace.desk().checked_copy(&reviewing.form()?, out)?;
    }
    if let [id, answer] = &edit[..] {
        reviewing.edit(id, answer, reason.as_deref().unwrap_or_default())?;
    }
    if !approve.is_empty() {
        reviewing.approve(Selection::Only(&approve))?;
    }
    if approve_all {
        reviewing.approve(Selection::All)?;
    }
    let is_told = approve_all || !approve.is_empty() || !edit.is_empty() || out.is_some() || cli.is_json();
    if interactive || (!is_told && io::stdin().is_terminal()) {
        converse(&mut reviewing)?;
    }
    let mut standing = reviewing.standing();
    standing.out = out.map(|out| reviewing.write(Some(&out), copy.drafts)).transpose()?;
    cli.print(&standing)
}

/// `None` at the end of the input.
fn prompt(text: &str) -> anyhow::Result<Option<String>> {
    output::aside(text);
    let mut line = String::new();
    Ok((io::stdin().read_line(&mut line)? > 0).then(|| line.trim().to_owned()))
}

/// Each decision is remembered at once, so leaving early loses nothing.
fn converse(reviewing: &mut Reviewing) -> anyhow::Result<()> {
    for index in 0..reviewing.items().len() {
        let item = reviewing.items()[index].clone();
        let state = reviewing.state(&item);
        if state == State::Approved {
            continue;
        }
        let evidence: String = reviewing.evidence(&item).iter().map(|line| format!("  {line}\n")).collect();
        let answer = if item.answer.is_empty() { "(no answer)" } else { &item.answer };
        output::aside(&terminal_text(&format!(
            "\n{}. {} [{state:?}]\n\n{answer}\n\n{evidence}",
            item.id, item.question
        )));
        let can_approve = !item.answer.is_empty() && state != State::Outdated;
        let options = format!(
            "{}[e]dit, [s]kip, approve all that is [f]illed, [q]uit: ",
            if can_approve { "[a]pprove, " } else { "" }
        );
        loop {
            match prompt(&options)?.map(|it| it.to_lowercase()).as_deref() {
                Some("a") if can_approve => {
                    reviewing.approve(Selection::Only(std::slice::from_ref(&item.id)))?
                }
                Some("e") => {
                    let Some(answer) = prompt("Answer: ")?.filter(|answer| !answer.is_empty()) else {
                        continue;
                    };
                    reviewing.edit(&item.id, &answer, &prompt("Reason, if any: ")?.unwrap_or_default())?;
                }
                Some("f") => {
                    reviewing.approve(Selection::All)?;
                    if reviewing.state(&item) != State::Approved {
                        continue;
                    }
                }
                Some("s" | "") => {}
                Some("q") | None => return Ok(()),
                Some(_) => continue,
            }
            break;
        }
    }
    Ok(())
}
