//! Mistakes for the brief: a relapse is urgent, and an active one is something to practise.

use precedent_base::{AgendaItem, AgendaKind, RelPath, short_id};
use precedent_tutor::{Hints, History, KindProgress, Progress, State};

use super::policy_of;
use crate::{Context, views::line_in};

pub(super) fn of(context: &Context, history: &History) -> Vec<AgendaItem> {
    let mistakes = Progress::of(history, context.today()).mistakes;
    mistakes.iter().filter(|it| !it.faded && !it.muted).filter_map(|it| item(context, it)).collect()
}

fn item(context: &Context, mistake: &KindProgress) -> Option<AgendaItem> {
    let latest = mistake.attempts.first()?;
    let here = latest.path.clone().filter(|_| latest.workspace.is_none());
    let policy = policy_of(context, here.as_ref().unwrap_or(&RelPath::default()));
    let is_muted = policy.muted.iter().any(|rule| rule.rsplit('/').next() == Some(mistake.kind));
    // Each relapse has an id of its own, so that dismissing one does not hide the next.
    let (kind, text, subject) = match mistake.state {
        _ if policy.hints == Hints::Off || is_muted => return None,
        State::Relapsed => {
            (AgendaKind::Relapse, format!("A mistake is back: {}", mistake.title), &*latest.id)
        }
        State::Active => (AgendaKind::Practice, mistake.title.to_owned(), mistake.kind),
        State::Resolved => return None,
    };
    let file = latest.path.as_ref().map_or(&*latest.exercise, RelPath::as_str);
    let folder = latest.workspace.as_ref().map(|folder| format!("{}/", folder.display())).unwrap_or_default();
    let line = latest.line.map(|line| format!(":{line}")).unwrap_or_default();
    Some(AgendaItem {
        kind,
        id: short_id(&[&mistake.language, subject], 6),
        text,
        due: None,
        source: format!("{folder}{file}{line}"),
        location: here.and_then(|path| line_in(context, None, path, latest.line)),
    })
}
