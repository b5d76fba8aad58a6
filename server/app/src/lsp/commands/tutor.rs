//! The tutor's editor commands.

use anyhow::ensure;
use precedent_base::RelPath;
use precedent_workspace::tutor::{Captured, Outcome, Program, RunRequest, Verdict};
use serde::Deserialize;
use serde_json::{Value, json};

use super::pages;
use crate::lsp::call::{Call, Reply};

pub(super) fn next_hint(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    let (path, id) = (call.file()?, call.id()?);
    let page = call.workspace.next_hint(&path, &id)?;
    pages::show(call, &page, "hint")?;
    Ok(Reply::Changed(json!({ "hint": page.summary })))
}

pub(super) fn dismiss(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    let (path, id) = (call.file()?, call.id()?);
    call.workspace.dismiss_hint(&path, &id).map(|()| Reply::Changed(Value::Null))
}

pub(super) fn mute(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        rule: String,
        muted: Option<bool>,
    }
    let Arguments { rule, muted } = call.arguments()?;
    call.workspace.set_muted(&rule, muted.unwrap_or(true)).map(|_| Reply::Changed(Value::Null))
}

pub(super) fn progress(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    Ok(Reply::Done(json!(call.workspace.progress()?)))
}

/// Takes what a terminal, a debugger or a cell showed. The `uri` is the folder in which it ran, or the notebook.
pub(super) fn record(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    let captured: Captured = call.arguments()?;
    ensure!(captured.text.len() <= precedent_project::MAX_FILE_BYTES, "the text is too long to be a trace");
    let verdict = call.workspace.record_captured(&captured, &call.path.cloned().unwrap_or_default())?;
    // A failure with a line is marked there.
    if let Some(told) = verdict.mistakes.first().filter(|told| told.path.is_none() || told.line.is_none()) {
        call.tell(&told.hint);
    }
    for kind in &verdict.resolved {
        call.tell(&format!("Resolved: this run no longer makes the mistake {kind}."));
    }
    let has_changed = !verdict.mistakes.is_empty() || !verdict.resolved.is_empty();
    Ok(if has_changed { Reply::Changed(json!(verdict)) } else { Reply::Done(json!(verdict)) })
}

/// For editors whose plugin does not run the lens in a terminal. The program gets no typed input.
pub(super) fn run(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    ensure!(call.is_trusted, "Precedent runs nothing in a workspace that is not trusted");
    let (path, context) = (call.file()?, &call.workspace.context);
    let is_saved = context.read(&path).is_ok() && !call.has_unsaved_edits(&path);
    ensure!(is_saved, "save {} before running it", path.name());
    let mut plan = call.workspace.with_study(|study| {
        study.plan_run(RunRequest {
            program: Program::File(context.root.absolute(&path)),
            arguments: Vec::new(),
            folder: context.root.path().to_owned(),
            input: None,
            expect: None,
            is_recorded: true,
            allow: Vec::new(),
            time_limit: None,
            echo: false,
            is_at_terminal: false,
        })
    })?;
    Ok(Reply::slow(
        format!("Running {}", path.name()),
        |task| {
            plan.detach(task.cancelled.clone());
            Ok((plan.execute()?, plan))
        },
        move |call, (run, plan)| {
            let verdict = call.workspace.with_study(|study| study.conclude_run(&plan, run));
            call.tell(&summary(&path, &verdict));
            Ok(Reply::Changed(json!(verdict)))
        },
    ))
}

fn summary(path: &RelPath, verdict: &Verdict) -> String {
    let mut parts = Vec::new();
    if verdict.outcome == Outcome::Pass {
        let output = verdict.stdout.trim();
        let tail = &output[output.ceil_char_boundary(output.len().saturating_sub(300))..];
        parts.push(format!("{} ran without a failure.", path.name()));
        parts.extend(verdict.resolved.iter().map(|kind| format!("Resolved: {kind}.")));
        parts.extend((!tail.is_empty()).then(|| format!("Output: {tail}")));
    }
    if let Some(told) = verdict.mistakes.first() {
        parts.extend(told.place.iter().map(|place| format!("{place}:")));
        parts.extend(told.observations.iter().chain([&told.hint]).cloned());
    }
    parts.extend(verdict.notes.iter().chain(&verdict.warnings).cloned());
    parts.join(" ")
}
