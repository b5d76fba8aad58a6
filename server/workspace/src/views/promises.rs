//! The promises view: by state, the most pressing first, each with its timeline.

use precedent_base::dates;
use precedent_promises::{Entry, Filter, State, Step};
use serde_json::json;

use super::{Row, line_in};
use crate::{
    Command, Context, Workspace,
    promises::{MARK_COMMAND, PAGE_COMMAND, marks},
};

/// Of each group.
const MOST_ROWS: usize = 200;

pub(super) fn rows(workspace: &Workspace) -> anyhow::Result<Vec<Row>> {
    let entries = workspace.list_promises(&Filter { all: true, ..Filter::default() })?.promises;
    let group = |entries: &[Entry]| {
        let (first, is_closed) = (&entries[0], entries[0].state.is_closed() && entries[0].dispute.is_none());
        let mut shown: Vec<_> = entries.iter().collect();
        if is_closed {
            shown.sort_by_key(|entry| std::cmp::Reverse(entry.evidence.as_ref().map(|step| step.date)));
        }
        Row {
            label: first.group().1.to_owned(),
            description: if entries.len() > MOST_ROWS {
                format!("{MOST_ROWS} of {}", entries.len())
            } else {
                entries.len().to_string()
            },
            icon: icon(first),
            expanded: !is_closed,
            children: shown
                .into_iter()
                .take(MOST_ROWS)
                .map(|entry| promise_row(&workspace.context, entry))
                .collect(),
            ..Row::default()
        }
    };
    Ok(entries.chunk_by(|a, b| a.group() == b.group()).map(group).collect())
}

fn icon(entry: &Entry) -> &'static str {
    match entry.state {
        _ if entry.dispute.is_some() => "question",
        State::Open if entry.overdue => "warning",
        State::Open => "circle-large-outline",
        State::PossiblyDone | State::Unconfirmed => "question",
        State::Done => "pass",
        State::Cancelled => "circle-slash",
    }
}

fn promise_row(context: &Context, entry: &Entry) -> Row {
    let place = |step: &Step| line_in(context, None, step.path.clone()?, step.line);
    let step_row = |step: &Step| Row {
        label: step.label(),
        description: format!("{}  {}", step.date, step.quote).trim_end().to_owned(),
        tooltip: step.to_string(),
        icon: "arrow-small-right",
        location: place(step),
        ..Row::default()
    };
    let due = entry.due.map(|due| {
        dates::short(due, context.today()) + if entry.due_alternative.is_some() { "?" } else { "" }
    });
    let action = |&(word, _, mark): &(&str, &str, &str)| Command {
        title: word.to_owned(),
        name: MARK_COMMAND,
        arguments: json!({ "id": entry.id, "mark": mark }),
    };
    Row {
        label: entry.task.clone(),
        description: Vec::from_iter(entry.owner.clone().into_iter().chain(due)).join(" · "),
        tooltip: entry.key_steps().fold(entry.message.clone(), |text, step| format!("{text}\n\n{step}")),
        icon: icon(entry),
        location: entry.path.clone().and_then(|path| line_in(context, None, path, entry.line)),
        details: Some(Command {
            title: "Show the Timeline".to_owned(),
            name: PAGE_COMMAND,
            arguments: json!({ "id": entry.id }),
        }),
        actions: marks(entry).iter().map(action).collect(),
        fact: Some(entry.id.clone()),
        children: entry.timeline.iter().map(step_row).collect(),
        ..Row::default()
    }
}
