//! `precedent explain` and `precedent ask`: a page on a finding, a rule or a question.

use std::{process::ExitCode, sync::atomic::AtomicBool};

use anyhow::bail;
use precedent_base::words::short_list;
use precedent_workspace::{
    Options, Workspace,
    api::Analysis,
    brief::Asked,
    explain::{Draft, Page, nearest_rule, rule_page},
    tutor::Hints,
};
use serde_json::json;

use super::{Invocation, brief, invocation::scan, memory::Filters, output};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A finding's id, as `check` prints it, or a rule's name
    id: String,
    /// The revision that `check` compared with, if one was given
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The hints that `check` was told to show, if it was
    #[arg(long, value_name = "WHEN")]
    hints: Option<Hints>,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(clap::Args)]
pub(super) struct Question {
    /// Such as "who uses the course title?" or "what is due this week?"
    #[arg(value_name = "QUESTION")]
    words: Vec<String>,
    #[command(flatten)]
    filters: Filters,
    /// Print the request that would go to the LLM, and send nothing
    #[arg(long)]
    show_prompt: bool,
}

#[derive(clap::Args)]
pub(super) struct ModelOptions {
    /// Print the request that would go to the LLM, and send nothing
    #[arg(long)]
    pub(super) show_prompt: bool,
    /// Ask the LLM again, even if its explanation is remembered
    #[arg(long)]
    pub(super) fresh: bool,
}

pub(super) fn run(cli: &Invocation, arguments: Arguments) -> anyhow::Result<ExitCode> {
    let id = arguments.id.trim().to_lowercase();
    if let Some(page) = rule_page(&id) {
        return cli.print(&page);
    }
    let mut workspace = cli.open(cli.folder(), Options { base: arguments.base, ..Options::default() })?;
    workspace.force_hints(arguments.hints);
    scan(&mut workspace)?;
    let findings = workspace.check(&[]).findings;
    let Some(finding) = findings.iter().find(|finding| finding.id == id) else {
        if let Some(rule) = nearest_rule(&id) {
            bail!("there is no rule `{id}`. Did you mean `{rule}`?");
        }
        let ids: Vec<_> = findings.iter().map(|it| format!("{} ({})", it.id, it.rule)).collect();
        let reported = if ids.is_empty() { "nothing".to_owned() } else { short_list(&ids, 5) };
        bail!(
            "`{id}` is no rule's name and no finding's id. `precedent check` reports {reported} here. \
             If you gave it --base or --hints, give them again"
        );
    };
    let draft = workspace.draft_explanation(finding);
    if arguments.model.show_prompt {
        return cli.print(&draft.preview());
    }
    cli.print(&write(&workspace, draft, arguments.model.fresh))
}

/// The JSON is the analysis's own, with the page under `page`.
pub(super) fn analysis(
    cli: &Invocation,
    workspace: &Workspace,
    analysis: &Analysis,
    model: &ModelOptions,
) -> anyhow::Result<ExitCode> {
    let draft = workspace.draft_analysis(analysis)?;
    if model.show_prompt {
        return cli.print(&draft.preview());
    }
    let page = write(workspace, draft, model.fresh);
    if !cli.is_json() {
        return cli.print(&page);
    }
    let mut object = json!(analysis);
    object["page"] = json!(page);
    output::json(&object).map(|()| ExitCode::SUCCESS)
}

pub(super) fn ask(cli: &Invocation, question: Question) -> anyhow::Result<ExitCode> {
    let (mut workspace, words) = (brief::prepared(cli)?, question.words.join(" "));
    let selection = question.filters.selection();
    if let Some(page) = workspace.ask_tutor(&words)? {
        return cli.print(&page);
    }
    match workspace.ask_brief(&words, &selection)? {
        Asked::Brief => return brief::show(cli, &mut workspace, &brief::Arguments::default()),
        Asked::Answered(page) => return cli.print(&page),
        Asked::Other => {}
    }
    let draft = workspace.draft_answer(&words, &selection)?;
    if question.show_prompt {
        cli.print(&draft.preview())
    } else {
        cli.print(&write(&workspace, draft, false))
    }
}

/// Ctrl-C ends the process, so nothing here needs to cancel.
fn write(workspace: &Workspace, draft: Draft, fresh: bool) -> Page {
    let draft = if fresh { draft.afresh() } else { draft };
    workspace.finish_page(draft.write(&AtomicBool::new(false), &output::progress))
}
