//! The tutor's editor commands.

use std::path::Path;

use anyhow::ensure;
use precedent_base::RelPath;
use precedent_workspace::tutor::{Outcome, Program, RunRequest, Verdict};
use serde::Deserialize;
use serde_json::{Value, json};

use super::command::{Call, Reply};

pub(super) fn next_hint(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    let (path, id) = (call.file()?, call.id()?);
    let hint = call.workspace.next_hint(&path, &id)?;
    call.tell(&hint);
    Ok(Reply::Changed(json!({ "hint": hint })))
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

/// Takes what a terminal or a debugger showed. The `uri` is the folder in which it ran.
pub(super) fn record(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        text: String,
    }
    let Arguments { text } = call.arguments()?;
    ensure!(text.len() <= precedent_project::MAX_FILE_BYTES, "the text is too long to be a trace");
    let place = call.workspace.context.root.absolute(&call.path.cloned().unwrap_or_default());
    let folder = place.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new(""));
    let verdict = call.workspace.record(&text, folder, "the editor's terminal or debugger")?;
    let has_changed = !verdict.mistakes.is_empty() || !verdict.resolved.is_empty();
    Ok(if has_changed { Reply::Changed(json!(verdict)) } else { Reply::Done(json!(verdict)) })
}

/// For editors whose plugin does not run the lens in a terminal. The program gets no typed input.
pub(super) fn run(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    ensure!(call.is_trusted, "Precedent runs nothing in a workspace that is not trusted");
    let (path, context) = (call.file()?, &call.workspace.context);
    let is_saved = context.read(&path).is_ok() && !call.has_unsaved_edits(&path);
    ensure!(is_saved, "save {} before running it", path.name());
    let mut plan = call.workspace.plan_run(RunRequest {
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
    })?;
    Ok(Reply::slow(
        format!("Running {}", path.name()),
        |task| {
            plan.detach(task.cancelled.clone());
            Ok((plan.execute()?, plan))
        },
        move |call, (run, plan)| {
            let verdict = call.workspace.conclude_run(&plan, run);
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
    parts.extend(verdict.mistakes.first().map(|told| match told.path.as_ref().zip(told.line) {
        Some((path, line)) => format!("{path}:{line}: {}", told.hint),
        None => told.hint.clone(),
    }));
    parts.extend(verdict.notes.iter().chain(&verdict.warnings).cloned());
    parts.join(" ")
}
