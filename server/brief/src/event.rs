//! One occurrence of an event or a deadline.

use jiff::civil::DateTime;
use precedent_base::short_id;
use precedent_calendar::{Entry, State, When};

use crate::{
    reactions::{Reaction, Reactions},
    titles::is_called_off,
};

pub(crate) const DEADLINE: &str = "deadline";

pub(crate) const TYPED: &str = "typed in";

#[derive(Clone, Debug)]
pub(crate) struct Event {
    /// It survives a move and an update of the calendar.
    pub(crate) key: String,
    /// The id of its series' fact.
    pub(crate) fact: String,
    pub(crate) calendar: String,
    pub(crate) is_optional: bool,
    /// With the times of this occurrence.
    pub(crate) entry: Entry,
    pub(crate) start: DateTime,
    pub(crate) end: DateTime,
    pub(crate) due: Option<When>,
    /// It happens once, and neither its words nor the user say whether it is a deadline.
    pub(crate) may_be_deadline: bool,
    pub(crate) reaction: Option<Reaction>,
}

impl Event {
    /// Knows it again in a feed that makes up new `UID`s at each export.
    pub(crate) fn likeness(&self) -> String {
        short_id(
            &[
                &self.calendar,
                &self.entry.summary,
                &self.entry.categories.concat(),
                &self.entry.start.to_string(),
            ],
            16,
        )
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.entry.state == State::Done
            || is_called_off(&self.entry.summary)
            || matches!(self.reaction, Some(Reaction::Done | Reaction::Dismiss))
    }

    /// An optional calendar's event is the user's own only once it is accepted.
    pub(crate) fn is_own(&self) -> bool {
        !self.is_optional || matches!(self.reaction, Some(Reaction::Accept | Reaction::Attend))
    }

    /// Whether it takes up some hours of the user's day.
    pub(crate) fn is_commitment(&self) -> bool {
        let is_timed = !self.entry.start.is_day() && !self.entry.is_deadline && !self.entry.is_task;
        is_timed && self.is_own() && !self.is_closed() && (self.is_optional || !self.entry.is_free)
    }

    pub(crate) fn overlaps(&self, start: DateTime, end: DateTime) -> bool {
        self.start < end && start < self.end
    }

    /// A deadline's title loses the words that the brief adds itself, and gains its course.
    pub(crate) fn title(&self) -> String {
        let summary = &self.entry.summary;
        let bracketed = summary.strip_suffix(']').and_then(|rest| rest.rsplit_once(" ["));
        if self.due.is_none() {
            return bracketed.map_or(summary.clone(), |(title, course)| format!("{title} ({course})"));
        }
        let (title, course) =
            bracketed.unwrap_or((summary, self.entry.categories.first().map_or("", |it| it)));
        let title = [" is due", " - Due", " due", " Due"]
            .iter()
            .find_map(|end| title.strip_suffix(end))
            .unwrap_or(title);
        if title.contains(course) { title.to_owned() } else { format!("{title} ({course})") }
    }

    pub(crate) fn place(&self) -> Option<&str> {
        [&self.entry.place, &self.entry.link].into_iter().find(|it| !it.is_empty()).map(String::as_str)
    }
}

pub(crate) fn occurrence_key(fact_key: &str, instance: Option<When>) -> String {
    short_id(&[fact_key, &instance.map(String::from).unwrap_or_default()], 16)
}

/// What users type. Keys are longer, so that years of reactions never meet another event's by chance.
pub(crate) fn shown_id(key: &str) -> String {
    key.chars().take(6).collect()
}

impl Reactions {
    pub(crate) fn to_event(&self, event: &Event) -> Option<Reaction> {
        self.to(&self.key_for(event))
    }

    pub(crate) fn key_for(&self, event: &Event) -> String {
        let twin =
            || self.by_likeness.get(&event.likeness()).filter(|_| !self.by_key.contains_key(&event.key));
        twin().unwrap_or(&event.key).clone()
    }
}
