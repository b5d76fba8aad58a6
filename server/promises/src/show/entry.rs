//! One promise with its timeline, as commands print it.

use std::fmt;

use precedent_base::{
    Date, RelPath, dates,
    words::{markdown_code, markdown_text},
};
use serde::Serialize;

use super::Viewer;
use crate::{Event, Kind, Origin, Promise, State};

#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    pub id: String,
    pub owner: Option<String>,
    pub recipient: Option<String>,
    pub task: String,
    pub due: Option<Date>,
    /// What an ambiguous date could mean instead.
    pub due_alternative: Option<Date>,
    pub state: State,
    pub overdue: bool,
    pub quote: String,
    pub source: String,
    pub path: Option<RelPath>,
    pub line: Option<u32>,
    pub promised: Option<Date>,
    /// What closed it, or hints that it is done.
    pub evidence: Option<Step>,
    /// What has been said against the user's correction.
    pub dispute: Option<Step>,
    pub timeline: Vec<Step>,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
}

/// What a command did to a promise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    New,
    Updated,
    Unchanged,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    pub date: Date,
    pub event: Kind,
    pub by: Origin,
    /// Empty for what the user did.
    pub quote: String,
    pub source: String,
    pub path: Option<RelPath>,
    pub line: Option<u32>,
    pub due: Option<Date>,
}

impl Step {
    pub(super) fn of(event: &Event) -> Self {
        Self {
            date: event.on,
            event: event.kind,
            by: event.origin,
            quote: event.quote.clone(),
            source: event.place(),
            path: event.source.path().cloned(),
            line: event.line,
            due: event.due.as_ref().map(|due| due.date),
        }
    }

    /// "Promised for 2026-10-02".
    pub fn label(&self) -> String {
        let label = match (self.event, self.by) {
            (Kind::Done, Origin::User) => "Marked done by you",
            (Kind::Cancelled, Origin::User) => "Cancelled by you",
            (Kind::NotDone, Origin::User) => "Reopened by you",
            (Kind::Confirmed, _) => "Confirmed by you",
            (Kind::Edited, _) => "Corrected by you",
            (Kind::Promised, _) => "Promised",
            (Kind::Doubted, _) => "Perhaps promised",
            (Kind::Moved, _) => "Put off",
            (Kind::Done, _) => "Done",
            (Kind::Hinted, _) => "Possibly done",
            (Kind::NotDone, _) => "Not done yet",
            (Kind::Cancelled, _) => "Cancelled",
        };
        self.due.map_or(label.to_owned(), |due| format!("{label}, due {due}"))
    }

    /// Only what somebody wrote or said gets quotation marks.
    pub fn words(&self) -> String {
        let is_ours = self.by == Origin::Analyser || (self.by, self.event) == (Origin::Marker, Kind::Hinted);
        if is_ours { self.quote.clone() } else { format!("\"{}\"", self.quote) }
    }

    pub(super) fn markdown(&self) -> String {
        let said = format!(": {} {}", markdown_text(&self.words()), markdown_code(&self.source));
        format!("{} {}{}", self.date, self.label(), if self.by == Origin::User { "" } else { &said })
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.date, self.label())?;
        if self.by == Origin::User { Ok(()) } else { write!(f, ": {} ({})", self.words(), self.source) }
    }
}

impl Viewer<'_> {
    pub fn entry(self, promise: &Promise) -> Entry {
        let (latest, due) = (promise.statements().next_back(), promise.due.as_ref());
        let is_owed = matches!(promise.state, State::Open | State::PossiblyDone);
        Entry {
            id: promise.id.clone(),
            owner: self.owner(promise),
            recipient: promise.terms.recipient.as_deref().map(|name| self.ledger.people.resolve(name)),
            task: promise.task().to_owned(),
            due: due.map(|due| due.date),
            due_alternative: due.and_then(|due| due.alternative),
            state: promise.state,
            overdue: is_owed && due.is_some_and(|due| dates::days_between(due.date, self.today) > 0),
            quote: latest.map(|event| event.quote.clone()).unwrap_or_default(),
            source: latest.map(Event::place).unwrap_or_default(),
            path: latest.and_then(|event| event.source.path().cloned()),
            line: latest.and_then(|event| event.line),
            promised: promise.made_on(),
            evidence: promise.evidence().map(Step::of),
            dispute: promise.dispute().map(Step::of),
            timeline: promise.events.iter().map(Step::of).collect(),
            message: self.sentence(promise),
            change: None,
        }
    }
}

impl Entry {
    /// The heading under which it is listed, and that heading's rank.
    pub fn group(&self) -> (u8, &'static str) {
        match self.state {
            _ if self.dispute.is_some() => (3, "Said otherwise since you corrected it"),
            State::Open if self.overdue => (0, "Overdue"),
            State::Open => (1, "Open"),
            State::PossiblyDone => (2, "Possibly done"),
            State::Unconfirmed => (4, "Unconfirmed"),
            State::Done => (5, "Done"),
            State::Cancelled => (6, "Cancelled"),
        }
    }

    /// Its latest statement, and what settled it.
    pub fn key_steps(&self) -> impl Iterator<Item = &Step> {
        let latest = self.timeline.iter().rfind(|step| matches!(step.event, Kind::Promised | Kind::Doubted));
        let moved =
            self.timeline.iter().rfind(|step| step.due.is_some()).filter(|step| Some(*step) != latest);
        latest.into_iter().chain(moved).chain(&self.evidence).chain(&self.dispute)
    }

    pub fn markdown(&self) -> String {
        let steps: String = self.timeline.iter().map(|step| format!("\n- {}", step.markdown())).collect();
        format!(
            "**{}** · {} · {}\n{steps}",
            markdown_text(&self.message),
            self.state,
            markdown_code(&self.id)
        )
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", self.message)?;
        let keys = [
            ("id", Some(&self.id)),
            ("state", Some(&self.state.to_string())),
            ("owner", self.owner.as_ref()),
            ("recipient", self.recipient.as_ref()),
        ]
        .map(|(key, value)| (key, value.cloned()));
        keys.iter().try_for_each(|(key, value)| {
            writeln!(f, "{key:10} {}", value.as_deref().unwrap_or("not known"))
        })?;
        self.timeline.iter().try_for_each(|step| write!(f, "\n{step}"))
    }
}
