//! How a page is written, and reaches the editor.

use precedent_workspace::explain::{Draft, Page};
use serde::Deserialize;
use serde_json::json;
use tower_lsp_server::ls_types::ShowDocumentParams;

use crate::lsp::{
    call::{Call, Reply},
    uri,
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct PageOptions {
    /// With `false`, the caller shows the page itself.
    show: Option<bool>,
    fresh: bool,
    show_prompt: bool,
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
    let uri = file.as_ref().and_then(uri::of_file);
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
