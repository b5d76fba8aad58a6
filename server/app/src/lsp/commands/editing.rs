//! Commands that stand in for what a plain editor cannot do by itself.

use serde::Deserialize;
use serde_json::Value;
use tower_lsp_server::ls_types::*;

use crate::lsp::{
    call::{Call, Reply},
    uri,
};

pub(super) fn apply_edit(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        edit: WorkspaceEdit,
    }
    call.editor.apply_edit(call.arguments::<Arguments>()?.edit);
    Ok(Reply::Done(Value::Null))
}

/// For editors with no plugin to list the places: goes to the first.
pub(super) fn show_locations(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        locations: Vec<Location>,
    }
    if let Some(Location { uri, range }) = call.arguments::<Arguments>()?.locations.into_iter().next() {
        let fallback = format!("{}:{}", uri::key(&uri), range.start.line + 1);
        let params =
            ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: Some(range) };
        call.editor.show_document(params, fallback);
    }
    Ok(Reply::Done(Value::Null))
}

/// The scan that this command waits for is all of its work.
pub(super) fn refreshed(_: &mut Call<'_>) -> anyhow::Result<Reply> {
    Ok(Reply::Done(Value::Null))
}
