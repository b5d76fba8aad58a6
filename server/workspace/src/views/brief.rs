//! The brief's view: what is urgent, then plans, suggestions and the tip.

use precedent_base::AgendaKind;
use precedent_brief::{Item, Suggestion};
use serde_json::json;

use super::{Row, memory::fact_command};
use crate::{
    Command, Workspace,
    brief::{BRIEF_COMMAND, REACT_COMMAND},
    explain::EXPLAIN_COMMAND,
};

pub(super) fn rows(workspace: &mut Workspace) -> anyhow::Result<Vec<Row>> {
    let brief = workspace.show_brief(false)?;
    if brief.is_empty() && brief.notes.is_empty() && workspace.context.person().calendars()?.is_empty() {
        return Ok(Vec::new());
    }
    let page =
        |title: &str, arguments| Some(Command { title: title.to_owned(), name: BRIEF_COMMAND, arguments });
    let text = |label: String, icon| Row { tooltip: label.clone(), label, icon, ..Row::default() };
    let group = |label: &str, icon, children: Vec<Row>| {
        let details = page("Why these?", json!({"why": true}));
        (!children.is_empty()).then(|| Row {
            expanded: true,
            details,
            children,
            ..text(label.to_owned(), icon)
        })
    };
    let mut rows = vec![text(brief.opening.clone(), if brief.cascade { "warning" } else { "calendar" })];
    rows.extend(brief.items.iter().map(item_row));
    rows.extend((brief.more > 0).then(|| Row {
        details: page("Show all", json!({"all": true})),
        ..text(format!("and {} more", brief.more), "ellipsis")
    }));
    rows.extend(group(
        "Planned",
        "checklist",
        brief.plans.iter().map(|it| offer_row(it, &["attend", "dismiss"])).collect(),
    ));
    let suggestions = brief.suggestions.iter().map(|it| offer_row(it, &["accept", "attend", "dismiss"]));
    rows.extend(group("Suggestions", "sparkle", suggestions.collect()));
    rows.extend(brief.tip.map(|tip| text(format!("Tip: {tip}"), "lightbulb")));
    rows.extend(brief.notes.into_iter().map(|note| text(note, "info")));
    Ok(rows)
}

fn item_row(item: &Item) -> Row {
    let explain =
        || Command { title: "Explain".to_owned(), name: EXPLAIN_COMMAND, arguments: json!({"id": item.id}) };
    let is_closable = matches!(item.kind, AgendaKind::Deadline | AgendaKind::Promise);
    Row {
        label: item.title.clone(),
        description: Vec::from_iter([&*item.when, &item.source].into_iter().filter(|it| !it.is_empty()))
            .join(" · "),
        tooltip: format!("{}\n\nFrom {}", item.text, item.source),
        icon: match item.kind {
            AgendaKind::Deadline => "clock",
            AgendaKind::Promise => "comment-discussion",
            AgendaKind::ApiBreak => "warning",
            AgendaKind::Document => "file",
            AgendaKind::Relapse | AgendaKind::Practice => "mortar-board",
        },
        location: item.location.clone(),
        details: item.fact.as_deref().map(fact_command).or((item.kind == AgendaKind::ApiBreak).then(explain)),
        actions: reactions(&item.id, if is_closable { &["done", "dismiss"] } else { &["dismiss"] }),
        ..Row::default()
    }
}

fn offer_row(suggestion: &Suggestion, offered: &[&str]) -> Row {
    let place = suggestion.place.as_ref().map(|place| format!(", {place}")).unwrap_or_default();
    Row {
        label: suggestion.title.clone(),
        description: format!("{}{place} · {}", suggestion.when, suggestion.why),
        tooltip: format!("{}\n\n{}.\nFrom {}", suggestion.text, suggestion.why, suggestion.source),
        icon: "star-empty",
        location: suggestion.location.clone(),
        actions: reactions(&suggestion.id, offered),
        ..Row::default()
    }
}

fn reactions(id: &str, names: &[&str]) -> Vec<Command> {
    let command = |name: &&str| Command {
        title: (*name).to_owned(),
        name: REACT_COMMAND,
        arguments: json!({"id": id, "reaction": name}),
    };
    names.iter().map(command).collect()
}
