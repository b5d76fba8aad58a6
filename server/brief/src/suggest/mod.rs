//! Suggestions: what is on offer, scored, then filtered.

mod filters;
mod score;

use std::collections::BTreeSet;

use jiff::{SignedDuration, civil::DateTime};
use precedent_base::{AgendaItem, AgendaKind, Date, Location, dates::plus_days, short_id};
use precedent_calendar::When;
use serde::Serialize;

pub(crate) use self::filters::Step;
use crate::{
    Agenda, Moment, Reaction,
    event::{Event, shown_id},
    habits::Habits,
    items::Pressure,
    observations::{Observation, Offer, Outcome},
    reactions::Reactions,
    stated::Stated,
    topics::{Reading, Topic},
};

const DAYS_AHEAD: i64 = 7;
pub(crate) const FRESHER_DAYS_AHEAD: i64 = 14;
pub(crate) const PRACTICE: &str = "practice";
const PRACTICE_LENGTH: SignedDuration = SignedDuration::from_mins(30);
/// The first and last hours at which practice may start.
const PRACTICE_HOURS: (i8, i8) = (16, 21);

#[derive(Clone, Debug, Serialize)]
pub struct Suggestion {
    pub id: String,
    /// The title, the time and the place.
    pub text: String,
    pub title: String,
    pub when: String,
    pub start: When,
    pub place: Option<String>,
    pub category: String,
    pub source: String,
    pub score: f64,
    pub why: String,
    #[serde(skip)]
    pub location: Option<Location>,
    #[serde(skip)]
    pub(crate) key: String,
    #[serde(skip)]
    pub(crate) offer: Offer,
    #[serde(skip)]
    day: Date,
    #[serde(skip)]
    topics: Vec<Topic>,
    /// How many of the user's interests it touches.
    #[serde(skip)]
    interests: usize,
}

/// All that a choice of suggestions depends on.
pub(crate) struct Situation<'a> {
    pub(crate) moment: &'a Moment,
    pub(crate) events: &'a [Event],
    pub(crate) agenda: &'a Agenda,
    pub(crate) reactions: &'a Reactions,
    pub(crate) observations: &'a [Observation],
    pub(crate) stated: &'a Stated,
    pub(crate) habits: &'a Habits,
    pub(crate) pressure: Pressure,
    pub(crate) is_fresher: bool,
}

#[derive(Default)]
pub(crate) struct Choice {
    pub(crate) shown: Vec<Suggestion>,
    /// Good enough, but the list was full.
    pub(crate) spare: Vec<Suggestion>,
    pub(crate) steps: Vec<Step>,
    pub(crate) considered: usize,
}

impl Situation<'_> {
    pub(crate) fn choose(&self) -> Choice {
        let (mut list, clashes) = self.on_offer();
        list.extend(self.practice(None));
        let considered = list.len() + clashes.changes.len();
        list.iter_mut().for_each(|suggestion| self.score(suggestion));
        let mut steps = vec![clashes];
        steps.extend(self.filter(&mut list));
        let before = list.clone();
        steps.push(self.keep_short(&mut list));
        let spare = before.into_iter().filter(|it| list.iter().all(|shown| shown.key != it.key)).collect();
        Choice { shown: list, spare, steps, considered }
    }

    /// What was accepted and is still to come.
    pub(crate) fn plans(&self) -> Vec<Suggestion> {
        let is_near = |event: &&Event| {
            event.end >= self.moment.now && event.start.date() <= self.moment.in_days(DAYS_AHEAD)
        };
        let is_planned = |event: &Event| match event.reaction {
            Some(Reaction::Attend) => event.start.date() > self.moment.today(),
            reaction => reaction == Some(Reaction::Accept),
        };
        let accepted = self.events.iter().filter(|it| it.due.is_none() && !it.is_closed() && is_planned(it));
        let mut plans: Vec<_> = accepted.filter(is_near).map(|event| self.of_event(event)).collect();
        plans.extend(self.practice(Some(Reaction::Accept)));
        plans.iter_mut().for_each(|plan| plan.why = "You accepted it".to_owned());
        plans
    }

    /// The next occurrence of each optional series, unless the user is busy then.
    fn on_offer(&self) -> (Vec<Suggestion>, Step) {
        let last = self.moment.in_days(if self.is_fresher { FRESHER_DAYS_AHEAD } else { DAYS_AHEAD });
        let (mut seen, mut list, mut clashes) = (BTreeSet::new(), Vec::new(), Step::named("clash"));
        for event in self.events.iter().filter(|event| event.is_optional && event.start.date() <= last) {
            let event = &self.as_of_today(event);
            let is_ahead = self.moment.last_moment(event.entry.start) >= self.moment.now;
            let is_next = is_ahead && seen.insert((event.calendar.clone(), event.entry.summary.clone()));
            if !is_next || event.reaction.is_some() || event.is_closed() || self.was_just_dismissed(event) {
                continue;
            }
            let suggestion = self.of_event(event);
            match self.commitment_during(event.start, event.end).filter(|_| !event.entry.start.is_day()) {
                Some(other) => clashes.note(&suggestion, format!("it clashes with {}", other.title())),
                None => list.push(suggestion),
            }
        }
        (list, clashes)
    }

    /// An exhibition that has opened is still on offer.
    fn as_of_today(&self, event: &Event) -> Event {
        let (mut event, today) = (event.clone(), self.moment.today());
        if event.entry.start.is_day() && event.start.date() < today {
            (event.entry.start, event.start) = (When::Day(today), today.into());
        }
        event
    }

    /// A series that came back the next day would make dismissing it seem to do nothing.
    fn was_just_dismissed(&self, event: &Event) -> bool {
        let title = event.title();
        self.observations
            .iter()
            .any(|it| it.outcome == Outcome::Dismissed && it.age < DAYS_AHEAD && it.offer.title == title)
    }

    fn commitment_during(&self, start: DateTime, end: DateTime) -> Option<&Event> {
        self.events.iter().find(|event| event.overlaps(start, end) && event.is_commitment())
    }

    fn of_event(&self, event: &Event) -> Suggestion {
        let reading = Reading::of(event, self.stated);
        let offer = Offer::of(event, &reading);
        let place = event.place().map(str::to_owned);
        let source = event.calendar.clone();
        Suggestion {
            source,
            topics: reading.topics,
            ..self.suggestion(event.key.clone(), offer, event.entry.start, place)
        }
    }

    fn suggestion(&self, key: String, offer: Offer, start: When, place: Option<String>) -> Suggestion {
        let (when, zone) = (self.moment.time(start), &self.moment.zone);
        Suggestion {
            id: shown_id(&key),
            text: format!("{}: {when}, {}", offer.title, place.as_deref().unwrap_or("no place given")),
            title: offer.title.clone(),
            when,
            start: if start.is_day() { start } else { When::At(start.instant(zone)) },
            place,
            category: offer.category.clone(),
            source: String::new(),
            score: 0.0,
            why: String::new(),
            location: None,
            key,
            offer,
            day: start.local(zone).date(),
            topics: Vec::new(),
            interests: 0,
        }
    }

    /// Each active mistake gets a free half hour of its own.
    fn practice(&self, reaction: Option<Reaction>) -> Vec<Suggestion> {
        let mistakes = self.agenda.items.iter().filter(|item| item.kind == AgendaKind::Practice);
        let suggest = |(item, start): (&AgendaItem, DateTime)| {
            let (key, offer) = practice_offer(self.agenda, item, self.moment);
            let titled = Offer { title: format!("Practise: {}", item.text), ..offer.clone() };
            let suggestion = self.suggestion(key, titled, When::Floating(start), Some(item.source.clone()));
            let (source, location) = ("the tutor".to_owned(), item.location.clone());
            Suggestion { offer, source, location, topics: vec![Topic::named(PRACTICE)], ..suggestion }
        };
        let mut all: Vec<_> = mistakes.zip(self.free_half_hours()).map(suggest).collect();
        all.retain(|suggestion| self.reactions.to(&suggestion.key) == reaction);
        all
    }

    fn free_half_hours(&self) -> impl Iterator<Item = DateTime> {
        let days = (0..DAYS_AHEAD).map(|ahead| self.moment.in_days(ahead));
        let hours =
            days.flat_map(|day| (PRACTICE_HOURS.0..=PRACTICE_HOURS.1).map(move |hour| day.at(hour, 0, 0, 0)));
        hours.filter(|&start| {
            start >= self.moment.now
                && self.commitment_during(start, start.saturating_add(PRACTICE_LENGTH)).is_none()
        })
    }
}

/// Practice on one mistake is one suggestion a week. Its title quotes nothing from the workspace.
pub(crate) fn practice_offer(agenda: &Agenda, item: &AgendaItem, moment: &Moment) -> (String, Offer) {
    let day = plus_days(moment.today(), 6 - i64::from(moment.today().weekday().to_monday_zero_offset()));
    let offer = Offer {
        title: "practice on a mistake".to_owned(),
        category: PRACTICE.to_owned(),
        topics: vec![PRACTICE.to_owned()],
        is_morning: false,
        is_long: false,
        day,
        derived_from: Vec::new(),
    };
    (short_id(&[&agenda.key_of(item), &day.to_string()], 16), offer)
}
