//! What is urgent, and how urgent.

use precedent_base::{AgendaItem, AgendaKind, Date, Location, dates::countdown, short_id, words::count};
use precedent_calendar::When;
use serde::Serialize;

use crate::{
    Moment,
    event::{Event, shown_id},
    reactions::Reactions,
};

/// Deadlines and promises are shown from this many days ahead.
pub(crate) const WEEK: i64 = 7;
/// Renewing a document takes longer.
const DOCUMENT_DAYS: i64 = 30;
const CASCADE: usize = 3;

/// What the features of one workspace have open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Agenda {
    /// Tells this workspace's items from another's of the same id.
    pub workspace: String,
    pub items: Vec<AgendaItem>,
}

impl Agenda {
    /// A dismissed item comes back if its date changes.
    pub(crate) fn key_of(&self, item: &AgendaItem) -> String {
        short_id(&[&self.workspace, &item.id, &item.due.map(|due| due.to_string()).unwrap_or_default()], 16)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Item {
    pub id: String,
    pub kind: AgendaKind,
    /// The title and when it is due.
    pub text: String,
    pub title: String,
    /// Empty if its kind has no date.
    pub when: String,
    pub due: Option<Date>,
    pub source: String,
    /// Whether it is worth a notification.
    pub urgent: bool,
    #[serde(skip)]
    pub location: Option<Location>,
    /// The id of its fact, if that is in the personal memory.
    #[serde(skip)]
    pub fact: Option<String>,
    /// Until it is due, with the hours as a fraction.
    #[serde(skip)]
    days: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Pressure {
    Low,
    Medium,
    High,
}

impl Item {
    fn of_deadline(event: &Event, due: When, moment: &Moment) -> Self {
        let (at, title) = (moment.last_moment(due), event.title());
        // An exam takes place, and is not handed in.
        let when = format!("{}{}", if event.entry.is_deadline { "due " } else { "" }, moment.time(due));
        Self {
            id: shown_id(&event.key),
            kind: AgendaKind::Deadline,
            text: format!("{title}: {when}"),
            title,
            when,
            due: Some(at.date()),
            source: event.calendar.clone(),
            urgent: moment.days_until(at.date()) <= 1,
            location: None,
            fact: Some(event.fact.clone()),
            days: at.duration_since(moment.today().into()).as_secs_f64() / 86_401.0,
        }
    }

    fn of_agenda(item: &AgendaItem, moment: &Moment) -> Self {
        let days = item.due.map_or(0, |due| moment.days_until(due));
        let when = match (item.kind, item.due) {
            (AgendaKind::Promise, None) => "no date".to_owned(),
            (_, None) => String::new(),
            (AgendaKind::Document, _) if days < 0 => format!("expired {} ago", count(-days as usize, "day")),
            (AgendaKind::Document, Some(due)) => format!("expires {}", moment.day(due)),
            (_, Some(due)) if days < 0 => countdown(due, moment.today()),
            (_, Some(due)) => format!("due {}", moment.day(due)),
        };
        let AgendaItem { kind, id, text: title, due, source, location } = item.clone();
        // What has been overdue for a week is no news, though it stays in the brief.
        let urgent = match kind {
            AgendaKind::Deadline | AgendaKind::Promise => due.is_some() && (-WEEK..=1).contains(&days),
            AgendaKind::Document => (-WEEK..=WEEK).contains(&days),
            AgendaKind::ApiBreak => true,
            AgendaKind::Relapse | AgendaKind::Practice => false,
        };
        let text = if when.is_empty() { title.clone() } else { format!("{title}: {when}") };
        Self {
            id,
            kind,
            text,
            title,
            when,
            due,
            source,
            urgent,
            location,
            fact: None,
            days: days as f64 + 0.99999,
        }
    }

    fn is_near(&self) -> bool {
        let horizon = if self.kind == AgendaKind::Document { DOCUMENT_DAYS } else { WEEK };
        let needs_date = !matches!(self.kind, AgendaKind::ApiBreak | AgendaKind::Relapse);
        let is_undated_promise = self.kind == AgendaKind::Promise && self.due.is_none();
        !needs_date || is_undated_promise || (self.due.is_some() && self.days < (horizon + 1) as f64)
    }

    fn urgency(&self) -> f64 {
        let late = (-self.days).max(0.0).ceil();
        match self.kind {
            AgendaKind::Deadline => 110.0 - 10.0 * self.days,
            AgendaKind::Promise if self.due.is_none() => 10.0,
            // An old one must not keep this week's work off the top for ever.
            AgendaKind::Promise if late > 0.0 => 95.0 - late.min(30.0),
            AgendaKind::Promise => 102.0 - 10.0 * self.days,
            AgendaKind::ApiBreak => 85.0,
            AgendaKind::Document if late > 0.0 => 75.0 - late.min(30.0),
            AgendaKind::Document => 76.0 - 2.0 * self.days,
            AgendaKind::Relapse | AgendaKind::Practice => 55.0,
        }
    }
}

/// All that is neither past, done nor dismissed, however far off.
pub(crate) fn open(events: &[Event], agenda: &Agenda, reactions: &Reactions, moment: &Moment) -> Vec<Item> {
    let deadlines = events.iter().filter(|event| event.is_own() && !event.is_closed()).filter_map(|event| {
        let due = event.due.filter(|&due| moment.last_moment(due) >= moment.now)?;
        (event.reaction != Some(crate::Reaction::Attend)).then(|| Item::of_deadline(event, due, moment))
    });
    let others = agenda.items.iter().filter(|item| item.kind != AgendaKind::Practice);
    let others = others.filter(|item| reactions.to(&agenda.key_of(item)).is_none());
    deadlines.chain(others.map(|item| Item::of_agenda(item, moment))).collect()
}

/// Keeps what is near, most urgent first. A cascade of deadlines leads.
pub(crate) fn ranked(mut items: Vec<Item>) -> (Vec<Item>, Pressure) {
    items.retain(Item::is_near);
    let deadlines: Vec<_> = items.iter().filter(|item| item.kind == AgendaKind::Deadline).collect();
    let pressure = match deadlines[..] {
        _ if deadlines.len() >= CASCADE => Pressure::High,
        [_, _] => Pressure::Medium,
        [only] if only.days < 3.0 => Pressure::Medium,
        _ => Pressure::Low,
    };
    let follows = |item: &Item| !(pressure == Pressure::High && item.kind == AgendaKind::Deadline);
    items.sort_by(|a, b| follows(a).cmp(&follows(b)).then(b.urgency().total_cmp(&a.urgency())));
    (items, pressure)
}

pub(crate) fn soonest_first(items: &mut [Item]) {
    items.sort_by(|a, b| a.days.total_cmp(&b.days));
}
