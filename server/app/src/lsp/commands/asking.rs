//! Explanations and answers.

use precedent_workspace::{brief::Asked, explain::rule_page};
use serde::Deserialize;

use super::pages::{show, write};
use crate::lsp::call::{Call, Reply};

pub(super) fn explain(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    let id = call.id()?;
    if let Some(page) = rule_page(&id) {
        return show(call, &page, &id);
    }
    let finding = call.workspace.shown_finding(&id)?;
    let draft = call.workspace.draft_explanation(&finding);
    write(call, draft, "Explaining", format!("{}-{id}", finding.rule.rsplit('/').next().unwrap_or_default()))
}

pub(super) fn ask(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        #[serde(default)]
        question: String,
    }
    let (Arguments { question }, selection) = (call.arguments()?, call.arguments()?);
    if let Some(page) = call.workspace.ask_tutor(&question)? {
        return show(call, &page, "answer");
    }
    match call.workspace.ask_brief(&question, &selection)? {
        Asked::Brief => return super::brief::page(call),
        Asked::Answered(page) => return show(call, &page, "answer"),
        Asked::Other => {}
    }
    let draft = call.workspace.draft_answer(&question, &selection)?;
    write(call, draft, "Answering", "answer".to_owned())
}
