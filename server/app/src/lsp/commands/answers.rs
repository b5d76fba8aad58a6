//! The editor's commands for questionnaires.

use std::path::PathBuf;

use anyhow::ensure;
use precedent_workspace::answers::{DateOrder, Layout, Reviewing, Selection, Step};
use serde::Deserialize;
use serde_json::json;
use tower_lsp_server::ls_types::{MessageType, ShowDocumentParams};

use crate::lsp::{
    call::{Call, Reply, with_message},
    uri,
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    /// In place of the `uri`, which then only picks the workspace.
    paths: Vec<PathBuf>,
    dates: Option<DateOrder>,
    layout: Option<Layout>,
    id: Option<String>,
    reason: Option<String>,
    all: bool,
    notes: bool,
    out: Option<PathBuf>,
    drafts: bool,
    text: String,
}

fn files(call: &Call<'_>) -> anyhow::Result<Vec<PathBuf>> {
    let (paths, root) = (call.arguments::<Arguments>()?.paths, &call.workspace.context.root);
    if paths.is_empty() {
        return Ok(vec![root.absolute(&call.file()?)]);
    }
    Ok(paths.iter().map(|path| root.path().join(path)).collect())
}

fn reviewing(call: &Call<'_>) -> anyhow::Result<Reviewing> {
    let (context, file) = (&call.workspace.context, &files(call)?[0]);
    let buffer = context.root.relative(file).and_then(|path| context.buffer(&path));
    call.workspace.desk().review(file, buffer.map(|buffer| &**buffer.document.text()))
}

pub(super) fn learn(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    let (desk, paths, order) = (call.workspace.desk(), files(call)?, call.arguments::<Arguments>()?.dates);
    Ok(Reply::slow(
        "Learning",
        move |task| desk.learn(&paths, order, &task.cancelled, &|step| task.report(step)),
        |call, learnt| {
            call.tell(&learnt.headline());
            call.editor.log(MessageType::INFO, learnt.to_string());
            Ok(Reply::Changed(with_message(&learnt)))
        },
    ))
}

/// Given a review file, it fills that file's form again.
pub(super) fn fill(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    let layout = call.arguments::<Arguments>()?.layout;
    let (form, layout) = match reviewing(call) {
        Ok(reviewing) => (reviewing.form()?, layout.unwrap_or_else(|| reviewing.layout().clone())),
        Err(_) => (files(call)?.remove(0), layout.unwrap_or_default()),
    };
    let (filling, context) = (call.workspace.start_filling(&form, layout, true)?, &call.workspace.context);
    if let Some(review) = context.root.relative(&filling.review_file()?.0) {
        ensure!(
            !call.has_unsaved_edits(&review),
            "save {} first, so that your edits are kept",
            review.name()
        );
    }
    Ok(Reply::slow(
        "Filling the form",
        |task| {
            filling.run(&task.cancelled, &|step| match step {
                Step::Embedding { done, total } => {
                    task.report(&format!("Embedding passage {} of {total}", done + 1))
                }
                Step::LookingUp { done, total } => {
                    task.report(&format!("Looking up {} of {total}", done + 1))
                }
                Step::Summary(summary) => task.report(&summary.to_string().trim_end().replace('\n', " ")),
                Step::Drafting { done, total, message } => {
                    task.progress.report(
                        format!("{} of {total}: {message}", done + 1),
                        Some((100 * done / total) as u32),
                    );
                }
            })
        },
        |call, filled| {
            call.tell(&format!("{}{}", filled.summary, filled.headline()));
            let (mut result, uri) = (with_message(&filled), uri::of_file(&filled.review_path));
            result["uri"] = json!(uri);
            if let Some(uri) = uri {
                // With a selection, a plugin opens the text itself and no rendered page.
                let selection = Some(Default::default());
                let params = ShowDocumentParams { uri, external: None, take_focus: Some(true), selection };
                call.editor.show_document(params, format!("Review the answers in {}.", filled.review_file));
            }
            Ok(Reply::Changed(result))
        },
    ))
}

pub(super) fn approve(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    let (Arguments { id, reason, all, notes, .. }, mut reviewing) = (call.arguments()?, reviewing(call)?);
    match id {
        Some(id) => {
            reason
                .filter(|it| !it.is_empty())
                .map(|reason| reviewing.give_reason(&id, &reason))
                .transpose()?;
            reviewing.approve(Selection::Only(&[id]))?;
        }
        None => {
            ensure!(all || notes, "this command needs `id`, `all` or `notes`");
            reviewing.approve(if all { Selection::All } else { Selection::Notes })?;
        }
    }
    let standing = reviewing.standing();
    if all {
        call.tell(&standing.headline());
    }
    Ok(Reply::Changed(with_message(&standing)))
}

pub(super) fn write(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    let (Arguments { out, drafts, .. }, reviewing) = (call.arguments()?, reviewing(call)?);
    let out = out.map(|out| call.workspace.context.root.path().join(out));
    Ok(Reply::slow(
        "Writing the answers",
        move |_| reviewing.write(out.as_deref(), drafts),
        |call, written| {
            call.tell(&written.to_string());
            Ok(Reply::Done(with_message(&written)))
        },
    ))
}

pub(super) fn note(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    let id = call.workspace.desk().add_note(&call.arguments::<Arguments>()?.text)?;
    Ok(Reply::Changed(json!({ "id": id })))
}
