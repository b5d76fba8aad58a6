//! The editor's commands for APIs.

use serde::Deserialize;

use super::{
    command::{Call, Reply, with_message},
    recall,
};

pub(super) fn analyze(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        change: String,
    }
    let analysis = call.workspace.analyze_change(&call.arguments::<Arguments>()?.change)?;
    recall::write(call, call.workspace.draft_analysis(&analysis)?, "Analyzing", "analysis".to_owned())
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
