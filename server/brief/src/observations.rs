//! Suggestions that were made, and what became of each.

use std::collections::HashMap;

use jiff::SignedDuration;
use precedent_base::Date;
use precedent_memory::{Facts, rusqlite};
use serde::{Deserialize, Serialize};

use crate::{
    Person, Reaction, Result,
    event::Event,
    person::{Held, held},
    reactions::{REACTION, Reactions},
    topics::{Reading, key_of},
};

pub(crate) const SUGGESTION: &str = "suggestion";
const LONG: SignedDuration = SignedDuration::from_hours(3);

/// What a suggestion was like.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub(crate) title: String,
    pub(crate) category: String,
    pub(crate) topics: Vec<String>,
    pub(crate) is_morning: bool,
    pub(crate) is_long: bool,
    /// After this day it can no longer be taken up.
    pub(crate) day: Date,
    pub(crate) derived_from: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Made {
    #[serde(flatten)]
    offer: Offer,
    /// Whether the user saw it in a brief, rather than finding it in a calendar.
    was_shown: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Attended,
    Accepted,
    Dismissed,
    Ignored,
}

#[derive(Clone, Debug)]
pub(crate) struct Observation {
    pub(crate) offer: Offer,
    /// Of its category, and of each of its topics.
    pub(crate) category_key: String,
    pub(crate) topic_keys: Vec<String>,
    pub(crate) outcome: Outcome,
    /// In days.
    pub(crate) age: i64,
    /// The ids of the suggestion's fact and of the reaction's.
    pub(crate) facts: (String, Option<String>),
}

impl Offer {
    pub(crate) fn of(event: &Event, reading: &Reading) -> Self {
        Self {
            title: event.title(),
            category: reading.category.clone(),
            topics: reading.topics.iter().map(|topic| topic.name.clone()).collect(),
            is_morning: !event.entry.start.is_day() && event.start.hour() < 12,
            is_long: event.end.duration_since(event.start) >= LONG,
            day: event.start.date(),
            derived_from: vec![event.fact.clone()],
        }
    }
}

impl Observation {
    pub(crate) fn was_taken(&self) -> bool {
        matches!(self.outcome, Outcome::Attended | Outcome::Accepted)
    }
}

impl Person<'_> {
    pub(crate) fn note_offer(
        &self,
        db: &rusqlite::Connection,
        key: &str,
        offer: &Offer,
        is_shown: bool,
    ) -> rusqlite::Result<()> {
        let earlier = db.current_fact(SUGGESTION, key)?.and_then(|fact| fact.data_as::<Made>());
        let made =
            Made { offer: offer.clone(), was_shown: is_shown || earlier.is_some_and(|it| it.was_shown) };
        let text = format!("Suggested {} for {} ({})", offer.title, offer.day, offer.topics.join(", "));
        self.retain(db, (SUGGESTION, key), (&text, "the brief"), &made).map(drop)
    }

    /// What was moved or called off after it was shown has not been ignored. `events` are ids of facts.
    pub(crate) fn withdraw_offers(
        &self,
        db: &rusqlite::Connection,
        events: &[String],
    ) -> rusqlite::Result<()> {
        for made in held::<Made>(db, SUGGESTION, "data ->> 'day' >= ?1", [self.today().to_string()])? {
            let is_affected = made.data.offer.derived_from.iter().any(|event| events.contains(event));
            if is_affected && db.current_fact(REACTION, &made.key)?.is_none() {
                db.end_fact(SUGGESTION, &made.key, self.today())?;
            }
        }
        Ok(())
    }

    /// Whether showing this would be news to the memory.
    pub(crate) fn is_unshown(&self, key: &str, offer: &Offer) -> Result<bool> {
        let made =
            self.memory.read(|db| db.current_fact(SUGGESTION, key))?.and_then(|it| it.data_as::<Made>());
        Ok(!made.is_some_and(|made| made.was_shown && made.offer.day == offer.day))
    }

    /// A suggestion counts once the user has reacted, or once it was shown and its day has gone by.
    pub(crate) fn observations(&self, since: Date, reactions: &Reactions) -> Result<Vec<Observation>> {
        let made: Vec<Held<Made>> =
            self.memory.read(|db| held(db, SUGGESTION, "data ->> 'day' >= ?1", [since.to_string()]))?;
        let mut keys: HashMap<String, String> = HashMap::new();
        let mut key = |name: &String| keys.entry(name.clone()).or_insert_with(|| key_of(name)).clone();
        let observe = |Held { id, key: own, data: Made { offer, was_shown } }| {
            let reacted = reactions.by_key.get(&own);
            let outcome = match reacted.map(|held| held.data.reaction) {
                Some(Reaction::Attend | Reaction::Done) => Outcome::Attended,
                Some(Reaction::Accept) => Outcome::Accepted,
                Some(Reaction::Dismiss) => Outcome::Dismissed,
                None if was_shown && offer.day < self.today() => Outcome::Ignored,
                None => return None,
            };
            let age = -self.moment.days_until(reacted.map_or(offer.day, |held| held.data.on.min(offer.day)));
            let (category_key, topic_keys) =
                (key(&offer.category), offer.topics.iter().map(&mut key).collect());
            let facts = (id, reacted.map(|held| held.id.clone()));
            (age >= 0).then_some(Observation { offer, category_key, topic_keys, outcome, age, facts })
        };
        Ok(made.into_iter().filter_map(observe).collect())
    }
}
