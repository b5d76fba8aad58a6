//! All the promises of a workspace. Each is one fact in the memory, whose data is its events.

mod code;
mod corrections;
mod hearing;
mod importing;
mod tracking;

use std::cell::Cell;

use precedent_base::{Date, short_id};
use precedent_memory::{
    Facts, Memory, NewFact,
    rusqlite::{self, Connection},
};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use self::{
    code::{FieldUse, Uses},
    corrections::Correction,
};
use crate::{Event, Origin, Promise, Source, Viewer, people::People};

const KIND: &str = "promise";
/// As many digits of an id as `memory show` asks for.
const SHORTEST_ID: usize = 4;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no promise has the id `{0}`. `precedent promises list --all` gives the ids")]
    NoSuchId(String),
    #[error("`{0}` could be the id of several promises. Give more of it")]
    ShortId(String),
    #[error("`{name}` could be {}. Give the full name", .candidates.join(" or "))]
    WhichPerson { name: String, candidates: Vec<String> },
    #[error("`{0}` is not a name. Give the person's own")]
    NotAName(String),
    #[error(transparent)]
    Memory(#[from] precedent_memory::Error),
}

#[derive(Serialize, Deserialize)]
struct Stored {
    events: Vec<Event>,
}

#[derive(Clone, Default)]
pub struct Ledger {
    pub(crate) promises: Vec<Promise>,
    pub(crate) people: People,
    /// The user, if known.
    pub(crate) me: Option<String>,
    /// The promises that have had an event with this quote.
    by_quote: FxHashMap<String, Vec<usize>>,
    /// For each set of words from which keys were made, how many of its keys are known to be taken.
    twins: FxHashMap<String, usize>,
}

impl Ledger {
    /// One with no promises.
    pub fn of_user(me: Option<&str>) -> Self {
        let mut ledger = Self { me: me.and_then(crate::people::real), ..Self::default() };
        me.into_iter().for_each(|name| ledger.people.add(name));
        ledger
    }

    pub fn load(memory: &Memory, me: Option<&str>) -> Result<Self, Error> {
        Ok(memory.read(|db| Self::from_db(db, me).map(Some))?.unwrap_or_else(|| Self::of_user(me)))
    }

    /// Applies `change` and stores the result, all or nothing. If it changes nothing, nothing is written, not
    /// even an empty memory. It runs again under the lock if another process has written meanwhile.
    pub fn update<T>(
        memory: &Memory,
        me: Option<&str>,
        today: Date,
        change: impl Fn(&mut Self) -> T,
    ) -> Result<(Self, T), Error> {
        let applied = |before: &Self| {
            let mut after = before.clone();
            let result = change(&mut after);
            (after, result)
        };
        let before = Self::load(memory, me)?;
        let (after, result) = applied(&before);
        if after.changes_since(&before).next().is_none() {
            return Ok((after, result));
        }
        let ahead = Cell::new(Some((after, result)));
        Ok(memory.write(|db| {
            let latest = Self::from_db(db, me)?;
            let (after, result) =
                ahead.take().filter(|_| latest.is_same_as(&before)).unwrap_or_else(|| applied(&latest));
            after.changes_since(&latest).try_for_each(|(old, new)| after.store(db, old, new, today))?;
            Ok((after, result))
        })?)
    }

    pub fn promises(&self) -> impl Iterator<Item = &Promise> {
        self.promises.iter().filter(|promise| promise.made_on().is_some())
    }

    /// Whether an event on some timeline has these words.
    pub fn has_heard(&self, claim: &crate::Claim) -> bool {
        self.quoting(&claim.event.quote).next().is_some()
    }

    /// The start of an id will do.
    pub fn find(&self, id: &str) -> Result<&Promise, Error> {
        let typed = id.trim().to_lowercase();
        let mut found = self.promises().filter(|promise| promise.id.starts_with(&typed));
        match (found.next(), found.next()) {
            (None, _) => Err(Error::NoSuchId(id.to_owned())),
            (Some(only), None) if typed.len() >= SHORTEST_ID => Ok(only),
            _ => Err(Error::ShortId(id.to_owned())),
        }
    }

    fn from_db(db: &Connection, me: Option<&str>) -> rusqlite::Result<Self> {
        let mut ledger = Self::of_user(me);
        for fact in db.current_facts(KIND, "")? {
            if let Some(Stored { events }) = fact.data_as() {
                ledger.push(Promise::new(fact.id, fact.key, events));
            }
        }
        Ok(ledger)
    }

    fn push(&mut self, promise: Promise) -> usize {
        self.promises.push(promise);
        let index = self.promises.len() - 1;
        self.changed(index);
        index
    }

    /// Call it after changing a promise's events.
    fn changed(&mut self, index: usize) {
        self.promises[index].settle();
        let events = std::mem::take(&mut self.promises[index].events);
        events.iter().for_each(|event| self.register(index, event));
        self.promises[index].events = events;
    }

    /// Notes an event's quote and the people whom it names.
    fn register(&mut self, index: usize, event: &Event) {
        let holders = self.by_quote.entry(event.quote.clone()).or_default();
        if !holders.contains(&index) {
            holders.push(index);
        }
        // A doubtful line must not vouch for its own subject when it is read again.
        let terms = event.terms.iter().filter(|_| event.kind != crate::Kind::Doubted);
        terms
            .flat_map(|terms| terms.owner.iter().chain(&terms.recipient))
            .for_each(|name| self.people.add(name));
    }

    fn begin(&mut self, events: Vec<Event>) -> usize {
        let first = &events[0];
        let terms = first.terms.clone().unwrap_or_default();
        let subject = [&first.quote, &first.on.to_string(), &terms.task, &terms.owner.unwrap_or_default()]
            .map(String::clone)
            .join("\n");
        let twin = self.twins.entry(subject.clone()).or_default();
        let key = loop {
            let key = short_id(&[&subject, &twin.to_string()], 16);
            *twin += 1;
            if self.promises.iter().all(|promise| promise.key != key) {
                break key;
            }
        };
        self.push(Promise::new(short_id(&[KIND, &key], 12), key, events))
    }

    fn add(&mut self, index: usize, event: Event) {
        self.register(index, &event);
        self.promises[index].add(event);
    }

    /// Each event with this quote, as the number of its promise and its own.
    pub(crate) fn quoting(&self, quote: &str) -> impl Iterator<Item = (usize, usize)> {
        self.by_quote.get(quote).into_iter().flatten().flat_map(move |&index| {
            let events = self.promises[index].events.iter().enumerate();
            events.filter(move |(_, event)| event.quote == quote).map(move |(at, _)| (index, at))
        })
    }

    /// Undated words keep the day on which they were first read, so that "by Friday" does not drift.
    pub(crate) fn day_of(&self, quote: &str, source: &Source) -> Option<Date> {
        let events = self.quoting(quote).map(|(index, at)| &self.promises[index].events[at]);
        events.filter(|event| event.is_day_assumed || event.source == *source).map(|event| event.on).max()
    }

    fn is_same_as(&self, other: &Self) -> bool {
        let is_same =
            |(own, others): (&Promise, &Promise)| own.key == others.key && own.events == others.events;
        self.promises.len() == other.promises.len() && self.promises.iter().zip(&other.promises).all(is_same)
    }

    /// Promises are only ever appended, so their numbers agree.
    fn changes_since<'l>(
        &'l self,
        before: &'l Self,
    ) -> impl Iterator<Item = (Option<&'l Promise>, &'l Promise)> {
        let pairs = self.promises.iter().enumerate().map(|(index, new)| (before.promises.get(index), new));
        pairs.filter(|(old, new)| old.is_none_or(|old| old.events != new.events))
    }

    fn store(
        &self,
        db: &Connection,
        old: Option<&Promise>,
        new: &Promise,
        today: Date,
    ) -> rusqlite::Result<()> {
        let (Some(first), Some(last)) = (new.statements().next_back(), new.events.last()) else {
            return db.end_fact(KIND, &new.key, today).map(drop);
        };
        let viewer = Viewer { ledger: self, today };
        let (text, source) = (viewer.fact_text(new), first.place());
        let valid_from =
            old.and_then(|old| old.events.last()).map_or(last.on, |earlier| earlier.on.max(last.on));
        let data = json!(Stored { events: new.events.clone() });
        let fact = NewFact { kind: KIND, key: &new.key, text: &text, data, source: &source, valid_from };
        // A line that only moved is not history.
        if old.is_some_and(|old| old.events.len() == new.events.len() && viewer.fact_text(old) == text) {
            return db.amend(fact);
        }
        match old.map(|old| values_undone(db, old, new)).transpose()?.flatten() {
            Some(count) => {
                (0..count).try_for_each(|_| db.withdraw(KIND, &new.key)).and_then(|()| db.amend(fact))
            }
            None => db.retain(fact, today).map(drop),
        }
    }
}

/// If the files have gone back to what they said in an earlier value, as after a branch switch or a stash, how many
/// values came since. Those are no history.
fn values_undone(db: &Connection, old: &Promise, new: &Promise) -> rusqlite::Result<Option<usize>> {
    let is_said = |event: &&Event| !matches!(event.origin, Origin::Marker | Origin::Analyser);
    if !old.events.iter().filter(is_said).eq(new.events.iter().filter(is_said)) {
        return Ok(None);
    }
    let unplaced =
        |events: &[Event]| Vec::from_iter(events.iter().map(|it| Event { line: None, ..it.clone() }));
    let timeline = db.timeline(KIND, &new.key)?;
    let mut unbroken = timeline.iter().rev().take_while(|value| value.valid_to.is_none() || value.superseded);
    let is_same = |held: Stored| unplaced(&held.events) == unplaced(&new.events);
    Ok(unbroken.position(|value| value.data_as().is_some_and(is_same)).filter(|&count| count > 0))
}
