//! The editor's commands for APIs.

use anyhow::Context as _;
use serde::Deserialize;

use super::pages;
use crate::lsp::{
    call::{Call, Reply, with_message},
    convert::workspace_edit,
};

pub(super) fn analyze(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        change: String,
    }
    let analysis = call.workspace.analyze_change(&call.arguments::<Arguments>()?.change)?;
    pages::write(call, call.workspace.draft_analysis(&analysis)?, "Analyzing", "analysis".to_owned())
}

pub(super) fn remember(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        app: String,
        api: String,
        field: String,
    }
    let Arguments { app, api, field } = call.arguments()?;
    Ok(Reply::Changed(with_message(&call.workspace.remember_dependency(&app, &api, &field)?)))
}

pub(super) fn waive(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        id: String,
        reason: Option<String>,
        expires: Option<String>,
    }
    let Arguments { id, reason, expires } = call.arguments()?;
    // The protocol has no way to ask for a text, so a plugin adds it.
    let reason = reason.with_context(|| {
        format!("a waiver needs a reason. Run: precedent api waive {id} --reason \"...\"")
    })?;
    let expires = expires.map(|words| call.workspace.typed_date(&words)).transpose()?.map(|due| due.date);
    Ok(Reply::Changed(with_message(&call.workspace.waive(&id, &[], &reason, expires)?)))
}

pub(super) fn rename(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        api: String,
        field: String,
        to: Option<String>,
    }
    let Arguments { api, field, to } = call.arguments()?;
    let to = to.with_context(|| {
        format!("a rename needs the new name. Run: precedent api rename {api:?} {field} NAME")
    })?;
    let mut rename = call.workspace.rename_on_wire(&api, &field, to.trim())?;
    let edit = workspace_edit(call.editor, &call.workspace.context, call.places, &rename.fixes);
    call.editor.apply_edit(edit.context("a file that it changes could not be read")?);
    rename.written = true;
    let mut result = serde_json::json!(rename);
    result["message"] = rename.summary().into();
    Ok(Reply::Done(result))
}

pub(super) fn map(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    let page = call.workspace.map_page()?;
    pages::show(call, &page, "map")
}
