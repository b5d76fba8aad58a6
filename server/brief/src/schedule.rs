//! The occurrences of all calendars between two days, with what the user did about each.

use std::{collections::BTreeMap, fmt};

use precedent_base::{Date, dates::plus_days};
use precedent_calendar::{Entry, State, When};
use serde::Serialize;

use crate::{
    Error, Moment, Person, Reaction, Result,
    calendars::{EVENT, Stored},
    event::{DEADLINE, Event, TYPED, occurrence_key, shown_id},
    person::held,
    reactions::Reactions,
    titles::is_exam,
};

const USUAL_DAYS: i64 = 14;
const MOST_OCCURRENCES: usize = 100_000;

#[derive(Default)]
pub(crate) struct Schedule {
    /// By their start.
    pub(crate) events: Vec<Event>,
    pub(crate) notes: Vec<String>,
}

impl Person<'_> {
    /// `to` is not included.
    pub(crate) fn schedule(&self, from: Date, to: Date, reactions: &Reactions) -> Result<Schedule> {
        let calendars: BTreeMap<_, _> = self.calendars()?.into_iter().map(|it| (it.key(), it)).collect();
        let mut stored = self.memory.read(|db| {
            let (near, days) =
                ("data ->> 'last' >= ?1 AND data ->> 'first' < ?2", [from, to].map(|it| it.to_string()));
            let mut all = held::<Stored>(db, EVENT, near, days.clone())?;
            all.extend(held(db, DEADLINE, near, days)?);
            Ok(all)
        })?;
        let (zone, mut schedule) = (&self.moment.zone, Schedule::default());
        let marks = self.marks()?;
        // A feed full of endless rules must not crowd out a deadline.
        stored.sort_by_key(|fact| fact.data.series.repeats());
        for fact in &stored {
            if schedule.events.len() > MOST_OCCURRENCES {
                schedule.notes.push(format!(
                    "Some repeating events were left out after {MOST_OCCURRENCES} occurrences."
                ));
                break;
            }
            let calendar = fact.key.split_once('/').and_then(|(calendar, _)| calendars.get(calendar));
            let occurrences = fact.data.series.between(from, to, zone);
            if let Some(entry) = fact.data.series.entry().filter(|_| occurrences.is_cut) {
                schedule.notes.push(format!("\"{}\" repeats too often to be listed in full.", entry.summary));
            }
            let is_all_due = fact.data.derived_from.iter().any(|calendar| marks.get(calendar) == Some(&true));
            let mark = marks.get(&fact.id).copied().or(is_all_due.then_some(true));
            for occurrence in occurrences.found {
                let is_own_exam = mark != Some(false)
                    && calendar.is_some_and(|it| !it.optional)
                    && is_exam(&occurrence.entry.summary);
                let is_deadline = mark.filter(|_| !is_own_exam).unwrap_or(occurrence.entry.is_deadline);
                let entry = Entry {
                    start: occurrence.start,
                    end: occurrence.end,
                    is_deadline,
                    ..occurrence.entry.clone()
                };
                let due = is_deadline.then(|| entry.due()).or(is_own_exam.then_some(occurrence.start));
                let mut event = Event {
                    key: occurrence_key(&fact.key, occurrence.instance),
                    fact: fact.id.clone(),
                    calendar: calendar.map_or(TYPED, |it| &it.name).to_owned(),
                    is_optional: calendar.is_some_and(|it| it.optional),
                    entry,
                    start: occurrence.start.local(zone),
                    end: occurrence.end.local(zone),
                    due,
                    may_be_deadline: due.is_none() && mark.is_none() && !fact.data.series.repeats(),
                    reaction: None,
                };
                event.reaction = reactions.to_event(&event);
                schedule.events.push(event);
            }
        }
        schedule
            .events
            .sort_by(|a, b| (a.start, &a.entry.summary, &a.key).cmp(&(b.start, &b.entry.summary, &b.key)));
        Ok(schedule)
    }

    pub fn list(&self, from: Option<Date>, to: Option<Date>) -> Result<Listing> {
        let from = from.unwrap_or(self.today());
        let to = to.unwrap_or(plus_days(from, USUAL_DAYS));
        if to <= from {
            return Err(Error::Input(format!("--to is not included, so it must be after {from}")));
        }
        let Schedule { events, notes } = self.schedule(from, to, &self.reactions()?)?;
        Ok(Listing { events: events.iter().map(|event| Listed::of(event, &self.moment)).collect(), notes })
    }
}

/// Two calendars often carry the same event. The copy that was acted on stands for both, else the user's own.
pub(crate) fn without_copies(mut events: Vec<Event>) -> Vec<Event> {
    events.sort_by_key(|event| (event.start, event.reaction.is_none(), event.is_optional));
    let mut first_seen_in = BTreeMap::new();
    events.retain(|event| {
        *first_seen_in.entry((event.start, event.title())).or_insert_with(|| event.calendar.clone())
            == event.calendar
    });
    events
}

#[derive(Debug, Serialize)]
pub struct Listing {
    events: Vec<Listed>,
    notes: Vec<String>,
}

#[derive(Debug, Serialize)]
struct Listed {
    id: String,
    summary: String,
    /// In UTC, or a date.
    start: When,
    end: When,
    deadline: bool,
    due: Option<When>,
    done: bool,
    reaction: Option<Reaction>,
    calendar: String,
    optional: bool,
    place: Option<String>,
    categories: Vec<String>,
    #[serde(skip)]
    line: String,
}

impl Listed {
    fn of(event: &Event, moment: &Moment) -> Self {
        let in_utc = |when: When| if when.is_day() { when } else { When::At(when.instant(&moment.zone)) };
        let (entry, id) = (&event.entry, shown_id(&event.key));
        let done = entry.state == State::Done || event.reaction == Some(Reaction::Done);
        let state = if done { Some("done") } else { event.reaction.map(Reaction::past_tense) };
        let place = (!entry.place.is_empty()).then_some(&*entry.place);
        let tags = [event.due.map(|_| "deadline"), state, place, Some(&event.calendar)];
        let (shown, tags) =
            (event.due.unwrap_or(entry.start), Vec::from_iter(tags.into_iter().flatten()).join(", "));
        let weekday = shown.local(&moment.zone).strftime("%a");
        Self {
            line: format!("{id}  {weekday} {:16}  {}  [{tags}]", moment.dated(shown), event.title()),
            id,
            summary: entry.summary.clone(),
            start: in_utc(entry.start),
            end: in_utc(entry.end),
            deadline: event.due.is_some(),
            due: event.due.map(in_utc),
            done,
            reaction: event.reaction,
            calendar: event.calendar.clone(),
            optional: event.is_optional,
            place: event.place().map(str::to_owned),
            categories: entry.categories.clone(),
        }
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.events.is_empty() {
            writeln!(f, "Nothing is in your calendars on those days.")?;
        }
        self.events
            .iter()
            .map(|event| &event.line)
            .chain(&self.notes)
            .try_for_each(|line| writeln!(f, "{line}"))
    }
}
