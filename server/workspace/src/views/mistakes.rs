//! The mistakes view: a student's kinds of mistake by state, each with its attempts.

use precedent_base::{RelPath, words::count};
use precedent_tutor::{KindProgress, RULE_PREFIX, State};
use serde_json::json;

use super::{Row, line_in, memory::fact_command};
use crate::{Command, Context, Workspace, explain::EXPLAIN_COMMAND};

pub(super) fn rows(workspace: &Workspace) -> anyhow::Result<Vec<Row>> {
    let progress = workspace.progress()?;
    let groups = progress.mistakes.chunk_by(|a, b| group(a) == group(b)).map(|mistakes| {
        let (label, icon) = group(&mistakes[0]);
        Row {
            label: label.to_owned(),
            description: mistakes.len().to_string(),
            icon,
            expanded: !mistakes[0].faded,
            children: mistakes.iter().map(|mistake| mistake_row(&workspace.context, mistake)).collect(),
            ..Row::default()
        }
    });
    let unexplained = (progress.unexplained > 0).then(|| Row {
        label: "Cause not known".to_owned(),
        description: count(progress.unexplained, "failure"),
        tooltip: "The Memory view lists these failures.".to_owned(),
        icon: "question",
        ..Row::default()
    });
    Ok(groups.chain(unexplained).collect())
}

fn group(mistake: &KindProgress) -> (&'static str, &'static str) {
    match mistake.state {
        _ if mistake.faded => ("Faded", "history"),
        State::Relapsed => ("Relapsed", "warning"),
        State::Active => ("Active", "target"),
        State::Resolved => ("Resolved", "pass"),
    }
}

fn mistake_row(context: &Context, mistake: &KindProgress) -> Row {
    let attempts = mistake.attempts.iter().map(|attempt| {
        let name = attempt.path.as_ref().map_or(attempt.exercise.as_str(), RelPath::name);
        let is_here = attempt.workspace.is_none();
        let elsewhere = attempt.workspace.as_ref().map(|folder| format!("\n\nIn {}", folder.display()));
        Row {
            label: match (attempt.cell, attempt.line) {
                (Some(cell), _) => format!("{name}, cell {cell}"),
                (None, Some(line)) => format!("{name}:{line}"),
                (None, None) => name.to_owned(),
            },
            description: format!("{}  {}", attempt.date, attempt.excerpt),
            tooltip: format!("{}\n\n{}{}", attempt.excerpt, attempt.hint, elsewhere.unwrap_or_default()),
            icon: "arrow-small-right",
            location: attempt
                .path
                .clone()
                .and_then(|path| line_in(context, attempt.workspace.as_deref(), path, attempt.line)),
            elsewhere: attempt.workspace.clone(),
            details: is_here.then(|| fact_command(&attempt.id)),
            fact: is_here.then(|| attempt.id.clone()),
            ..Row::default()
        }
    });
    let (children, rule) = (Vec::from_iter(attempts), format!("{RULE_PREFIX}{}", mistake.kind));
    let muted = if mistake.muted { ", muted" } else { "" };
    Row {
        label: mistake.title.to_owned(),
        description: format!("{}{muted}", count(mistake.failures, "failure")),
        tooltip: format!("{}\n{rule}, last on {}", mistake.title, mistake.last),
        icon: "lightbulb",
        location: children.first().and_then(|latest| latest.location.clone()),
        elsewhere: children.first().and_then(|latest| latest.elsewhere.clone()),
        details: Some(Command {
            title: "Explain".to_owned(),
            name: EXPLAIN_COMMAND,
            arguments: json!({ "id": rule }),
        }),
        expanded: mistake.state != State::Resolved && children.len() <= 3,
        children,
        ..Row::default()
    }
}
