//! The editor's commands for APIs.

use anyhow::Context as _;
use serde::Deserialize;

use super::{
    command::{Call, Reply, with_message},
    pages,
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
