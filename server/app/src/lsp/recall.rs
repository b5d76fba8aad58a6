//! The editor's commands for explanations, questions, the memory and the doctor.

use precedent_base::RelPath;
use precedent_workspace::{
    brief::Asked,
    explain::{Draft, Page, rule_page},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp_server::ls_types::{ShowDocumentParams, Uri};

use super::command::{Call, Reply, with_message};

#[derive(Default, Deserialize)]
#[serde(default)]
struct PageOptions {
    /// With `false`, the caller shows the page itself.
    show: Option<bool>,
    fresh: bool,
    show_prompt: bool,
}

#[derive(Deserialize)]
pub(super) struct Id {
    pub(super) id: String,
}

pub(super) fn explain(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    let Id { id } = call.arguments()?;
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
        |task| Ok(draft.write(&task.cancelled, &|step| task.progress.report(step.to_owned(), None))),
        move |call, written| show(call, &call.workspace.finish_page(written), &name),
    ))
}

pub(super) fn show(call: &Call<'_>, page: &Page, name: &str) -> anyhow::Result<Reply> {
    let file = call.workspace.save_page(name, page).ok();
    let uri = file.as_ref().and_then(Uri::from_file_path);
    if call.arguments::<PageOptions>()?.show != Some(false) {
        let place = file.map(|file| format!(" The whole page is in {}", file.display()));
        let message = page.summary.clone() + &place.unwrap_or_default();
        match uri.clone() {
            Some(uri) => {
                let params =
                    ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: None };
                call.editor.show_document(params, message);
            }
            None => call.editor.show_message(tower_lsp_server::ls_types::MessageType::INFO, message),
        }
    }
    let mut result = json!(page);
    result["uri"] = json!(uri);
    Ok(Reply::Done(result))
}

pub(super) fn list(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    Ok(with_uris(call, &call.workspace.list_memories(&call.arguments()?)?))
}

pub(super) fn search(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        text: String,
    }
    Ok(with_uris(
        call,
        &call.workspace.search_memories(&call.arguments::<Arguments>()?.text, &call.arguments()?)?,
    ))
}

pub(super) fn show_memory(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    Ok(with_uris(call, &call.workspace.show_memory(&call.arguments::<Id>()?.id)?))
}

pub(super) fn forget(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    // Rewriting a large memory takes a second or so, which keystrokes must not wait for.
    let forgetting = call.workspace.start_forgetting(&[call.arguments::<Id>()?.id])?;
    Ok(Reply::slow(
        "Forgetting",
        |_| forgetting.run(),
        |_, forgotten| Ok(Reply::Changed(with_message(&forgotten))),
    ))
}

pub(super) fn log(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        after: Option<i64>,
        limit: Option<u32>,
    }
    let Arguments { after, limit } = call.arguments()?;
    Ok(Reply::Done(json!(call.workspace.memory_log(after.unwrap_or(0), limit.unwrap_or(50))?)))
}

pub(super) fn doctor(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    let examination = call.workspace.start_examination();
    Ok(Reply::slow(
        "Checking the set-up",
        |task| Ok(examination.run(&task.cancelled)),
        |_, diagnosis| Ok(Reply::Done(json!(diagnosis))),
    ))
}

/// Gives each memory that has a `path` the editor's `uri` for it.
fn with_uris(call: &Call<'_>, result: &impl Serialize) -> Reply {
    let add = |memory: &mut Value| {
        if let Some(path) = memory["path"].as_str().map(RelPath::new) {
            memory["uri"] = json!(call.places.uri(&call.workspace.context, &path));
        }
    };
    let mut result = json!(result);
    add(&mut result);
    for key in ["memories", "timeline"] {
        result.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().for_each(add);
    }
    Reply::Done(result)
}
