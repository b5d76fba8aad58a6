//! Pages: explanations and answers, and how any page reaches the editor.

use precedent_workspace::{
    brief::Asked,
    explain::{Draft, Page, rule_page},
};
use serde::Deserialize;
use serde_json::json;
use tower_lsp_server::ls_types::ShowDocumentParams;

use super::command::{Call, Reply};

#[derive(Default, Deserialize)]
#[serde(default)]
struct PageOptions {
    /// With `false`, the caller shows the page itself.
    show: Option<bool>,
    fresh: bool,
    show_prompt: bool,
}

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

pub(super) fn write(call: &Call<'_>, draft: Draft, title: &str, name: String) -> anyhow::Result<Reply> {
    let options: PageOptions = call.arguments()?;
    if options.show_prompt {
        return Ok(Reply::Done(json!(draft.preview())));
    }
    let draft = if options.fresh { draft.afresh() } else { draft };
    Ok(Reply::slow(
        title,
        |task| Ok(draft.write(&task.cancelled, &|step| task.report(step))),
        move |call, written| show(call, &call.workspace.finish_page(written), &name),
    ))
}

pub(super) fn show(call: &Call<'_>, page: &Page, name: &str) -> anyhow::Result<Reply> {
    let file = call.workspace.context.save_page(name, page).ok();
    let uri = file.as_ref().and_then(super::uri::of_file);
    if call.arguments::<PageOptions>()?.show != Some(false) {
        let place = file.map(|file| format!(" The whole page is in {}", file.display()));
        let message = page.summary.clone() + &place.unwrap_or_default();
        match uri.clone() {
            Some(uri) => {
                let params =
                    ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: None };
                call.editor.show_document(params, message);
            }
            None => call.tell(&message),
        }
    }
    let mut result = json!(page);
    result["uri"] = json!(uri);
    Ok(Reply::Done(result))
}
