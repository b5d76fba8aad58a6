//! Calendars in the memory: one fact for each, and one for each of its series.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::PathBuf,
};

use jiff::{SignedDuration, Timestamp};
use precedent_base::{
    Date,
    dates::short,
    short_id,
    words::{count, list},
};
use precedent_calendar::{Problem, Series};
use precedent_memory::{
    Facts, NewFact,
    rusqlite::{self, Connection},
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    Error, Person, Result, Said,
    person::{Held, all_held, held, typed_text},
};

pub(crate) const CALENDAR: &str = "calendar";
pub(crate) const EVENT: &str = "event";
const FRESH_FOR: SignedDuration = SignedDuration::from_hours(6);
const MOST_PROBLEMS_SHOWN: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    File(PathBuf),
    /// A digest of the address, which is kept in the user's settings and never here.
    Feed(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Calendar {
    pub name: String,
    /// Its events are suggestions, not commitments.
    pub optional: bool,
    pub origin: Origin,
    /// When it was last read.
    pub updated: Date,
    /// When that was last tried.
    checked: Timestamp,
    /// Why the last try failed.
    pub failure: Option<String>,
    /// How many of its events could not be read.
    #[serde(default)]
    pub(crate) unread: usize,
    /// The feed's `ETag` when it was last read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub etag: Option<String>,
}

/// The data of an event or a typed deadline.
#[derive(Serialize, Deserialize)]
pub(crate) struct Stored {
    /// A query skips the series outside its days by these.
    first: Date,
    last: Date,
    pub(crate) series: Series,
    /// An event is forgotten with its calendar.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) derived_from: Vec<String>,
}

impl Stored {
    pub(crate) fn new(series: Series, calendar: Option<&str>) -> Self {
        let (first, last) = series.bounds();
        Self { first, last, series, derived_from: Vec::from_iter(calendar.map(str::to_owned)) }
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Added {
    pub name: String,
    pub optional: bool,
    /// It was there before.
    pub updated: bool,
    /// Series count once.
    pub events: usize,
    pub deadlines: usize,
    pub new: usize,
    pub changed: usize,
    pub removed: usize,
    /// Tasks without a date, which were left out.
    pub undated: usize,
    pub cut_short: bool,
    pub problems: Vec<Problem>,
}

impl Calendar {
    pub(crate) fn key(&self) -> String {
        key_of(&self.name)
    }

    /// Why something of it may be missing or stale.
    pub(crate) fn caveat(&self, today: Date) -> Option<String> {
        let name = &self.name;
        match &self.failure {
            Some(cause) => Some(format!("{name} is as it was on {}: {cause}.", short(self.updated, today))),
            None => (self.unread > 0).then(|| {
                let events = count(self.unread, "event");
                format!("{name} has {events} that could not be read. `precedent calendar update` says why.")
            }),
        }
    }

    fn text(&self) -> String {
        let optional = if self.optional { "an optional" } else { "a" };
        format!("{} is {optional} calendar, read from {}", self.name, self.origin)
    }

    fn amend(&self, db: &Connection) -> rusqlite::Result<()> {
        let (key, text, data) = (&self.key(), &self.text(), json!(self));
        db.amend(NewFact {
            kind: CALENDAR,
            key,
            text,
            data,
            source: "calendar add",
            valid_from: self.updated,
        })
    }
}

fn key_of(name: &str) -> String {
    short_id(&[&name.trim().to_lowercase()], 12)
}

impl Person<'_> {
    pub fn calendars(&self) -> Result<Vec<Calendar>> {
        let mut all: Vec<Calendar> =
            self.memory.read(|db| all_held(db, CALENDAR))?.into_iter().map(|held| held.data).collect();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(all)
    }

    pub fn calendar_named(&self, name: &str) -> Result<Calendar> {
        let all = self.calendars()?;
        all.iter().find(|calendar| calendar.key() == key_of(name)).cloned().ok_or_else(|| {
            let names: Vec<_> = all.iter().map(|calendar| &calendar.name).collect();
            let known = if names.is_empty() { "none".to_owned() } else { list(&names) };
            Error::Input(format!("no calendar is named `{name}`. You have {known}"))
        })
    }

    /// Adds a calendar, or updates the one that it is a newer copy of. `fallback` names one that has no name.
    pub fn add_calendar(
        &self,
        read: precedent_calendar::Calendar,
        origin: Origin,
        (name, fallback): (Option<&str>, &str),
        optional: Option<bool>,
    ) -> Result<Added> {
        let name = name.map(|name| typed_text("a calendar's name", name, 80)).transpose()?;
        let all = self.calendars()?;
        self.note_first_use()?;
        Ok(self.memory.write(|db| {
            let earlier = match &name {
                Some(name) => all.iter().find(|calendar| calendar.key() == key_of(name)),
                None => earlier_copy(db, &all, &origin, &read)?,
            };
            let own = || unused_name(if read.name.is_empty() { fallback } else { &read.name }, &all);
            let calendar = Calendar {
                name: earlier.map(|it| it.name.clone()).or(name).unwrap_or_else(own),
                optional: optional.or(earlier.map(|it| it.optional)).unwrap_or(false),
                origin,
                updated: self.today(),
                checked: self.moment.instant(),
                failure: None,
                unread: read.problems.iter().filter(|problem| !problem.kept).count(),
                etag: None,
            };
            // Under a new name, the same source would show everything twice.
            for renamed in all.iter().filter(|it| it.origin == calendar.origin && it.key() != calendar.key())
            {
                self.end_calendar(db, renamed)?;
            }
            let id = match db.current_fact(CALENDAR, &calendar.key())? {
                Some(fact) => calendar.amend(db).map(|()| fact.id)?,
                None => {
                    self.retain(
                        db,
                        (CALENDAR, &calendar.key()),
                        (&calendar.text(), "calendar add"),
                        &calendar,
                    )?
                    .id
                }
            };
            Ok(Added { updated: earlier.is_some(), ..self.replace_events(db, &calendar, &id, read)? })
        })?)
    }

    fn replace_events(
        &self,
        db: &Connection,
        calendar: &Calendar,
        id: &str,
        read: precedent_calendar::Calendar,
    ) -> rusqlite::Result<Added> {
        let key = |uid: &str| format!("{}/{}", calendar.key(), short_id(&[uid], 16));
        let mut before: BTreeMap<_, _> =
            events_of(db, calendar)?.into_iter().map(|it| (it.key.clone(), it)).collect();
        let (name, optional, undated) = (calendar.name.clone(), calendar.optional, read.undated);
        let mut added = Added { name, optional, undated, cut_short: read.is_cut, ..Added::default() };
        let mut altered = Vec::new();
        for series in read.series {
            added.events += 1;
            added.deadlines += usize::from(series.entry().is_some_and(|entry| entry.is_deadline));
            let key = key(&series.uid);
            let old = before.remove(&key);
            if old.as_ref().is_none_or(|old| old.data.series != series) {
                let (text, stored) = (self.sentence(&series), Stored::new(series, Some(id)));
                let is_new = self.retain(db, (EVENT, &key), (&text, &calendar.name), &stored)?.is_new;
                added.new += usize::from(old.is_none());
                altered.extend(old.filter(|_| is_new).map(|old| old.id));
            }
        }
        added.changed = altered.len();
        // What could not be read this time has not been cancelled.
        let broken: BTreeSet<_> = read.problems.iter().map(|problem| key(&problem.uid)).collect();
        let gone: Vec<_> =
            before.into_values().filter(|it| !read.is_cut && !broken.contains(&it.key)).collect();
        self.withdraw_offers(db, &altered)?;
        Ok(Added { removed: self.end_events(db, gone)?, problems: read.problems, ..added })
    }

    fn end_events(&self, db: &Connection, events: Vec<Held<Stored>>) -> rusqlite::Result<usize> {
        for event in &events {
            db.end_fact(EVENT, &event.key, self.today())?;
        }
        let ids: Vec<_> = events.into_iter().map(|event| event.id).collect();
        self.withdraw_offers(db, &ids).map(|()| ids.len())
    }

    pub(crate) fn sentence(&self, series: &Series) -> String {
        let Some(entry) = series.entry() else { return String::new() };
        let (verb, when) = match (series.repeats(), entry.is_deadline) {
            (true, _) => ("repeats from", entry.start),
            (false, true) => ("due", entry.due()),
            (false, false) => ("on", entry.start),
        };
        let mut parts = vec![entry.summary.clone(), format!("{verb} {}", self.moment.dated(when))];
        parts.extend([entry.place.clone(), entry.categories.join(", ")]);
        parts.extend((entry.state == precedent_calendar::State::Cancelled).then(|| "cancelled".to_owned()));
        parts.retain(|part| !part.is_empty());
        parts.join(", ")
    }

    /// What the user did about its events is kept.
    pub fn remove_calendar(&self, name: &str) -> Result<Said> {
        let calendar = self.calendar_named(name)?;
        let events = self.memory.write(|db| self.end_calendar(db, &calendar))?;
        Ok(format!("Removed {} and its {}.", calendar.name, count(events, "event")).into())
    }

    fn end_calendar(&self, db: &Connection, calendar: &Calendar) -> rusqlite::Result<usize> {
        db.end_fact(CALENDAR, &calendar.key(), self.today())?;
        self.end_events(db, events_of(db, calendar)?)
    }

    /// The calendars that are due to be read again. Each is marked as tried, so no other window reads it too.
    pub fn claim_stale_calendars(&self) -> Result<Vec<Calendar>> {
        let now = self.moment.instant();
        let stale = |db: &Connection| {
            let all = all_held::<Calendar>(db, CALENDAR)?.into_iter().map(|held| held.data);
            Ok(Vec::from_iter(all.filter(|it| now.duration_since(it.checked).abs() >= FRESH_FOR)))
        };
        if self.memory.read(stale)?.is_empty() {
            return Ok(Vec::new());
        }
        Ok(self.memory.write(|db| {
            let claimed = stale(db)?;
            claimed.iter().try_for_each(|it| Calendar { checked: now, ..it.clone() }.amend(db))?;
            Ok(claimed)
        })?)
    }

    /// Records that the events held are those of this version of the feed, as of now.
    pub fn note_etag(&self, name: &str, etag: String) -> Result<()> {
        let (updated, checked) = (self.today(), self.moment.instant());
        let current =
            Calendar { updated, checked, failure: None, etag: Some(etag), ..self.calendar_named(name)? };
        Ok(self.memory.write(|db| current.amend(db))?)
    }

    pub fn note_failure(&self, calendar: &Calendar, cause: &str) -> Result<()> {
        let failed =
            Calendar { checked: self.moment.instant(), failure: Some(cause.to_owned()), ..calendar.clone() };
        Ok(self.memory.write(|db| failed.amend(db))?)
    }
}

fn events_of(db: &Connection, calendar: &Calendar) -> rusqlite::Result<Vec<Held<Stored>>> {
    held(db, EVENT, "key > ?1 AND key < ?1 || '~'", [calendar.key()])
}

/// A second download has another file name, and a renewed feed another address. Their events give them away.
fn earlier_copy<'a>(
    db: &Connection,
    all: &'a [Calendar],
    origin: &Origin,
    read: &precedent_calendar::Calendar,
) -> rusqlite::Result<Option<&'a Calendar>> {
    let identity = |series: &Series| (series.uid.clone(), series.entry().map(|entry| entry.summary.clone()));
    let own: BTreeSet<_> = read.series.iter().map(identity).collect();
    if let Some(same) = all.iter().find(|calendar| calendar.origin == *origin) {
        return Ok(Some(same));
    }
    for calendar in all {
        let events = events_of(db, calendar)?;
        let shared = events.iter().filter(|event| own.contains(&identity(&event.data.series))).count();
        let has_its_name = key_of(&read.name) == calendar.key();
        if shared * 2 > events.len().max(own.len()) || (has_its_name && shared * 2 >= events.len().max(1)) {
            return Ok(Some(calendar));
        }
    }
    Ok(None)
}

fn unused_name(wanted: &str, all: &[Calendar]) -> String {
    let wanted = precedent_memory::scrub(wanted);
    let mut names = [wanted.to_string()].into_iter().chain((2..).map(|number| format!("{wanted} {number}")));
    names.find(|name| all.iter().all(|calendar| calendar.key() != key_of(name))).unwrap_or_default()
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Feed(_) => f.write_str("a feed"),
        }
    }
}

impl fmt::Display for Added {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, new, changed, removed, .. } = self;
        let verb = if self.updated { "Updated" } else { "Added" };
        let optional = if self.optional { " (optional)" } else { "" };
        write!(f, "{verb} {name}{optional}: {}", count(self.events, "event"))?;
        if self.deadlines > 0 && !self.optional {
            write!(f, ", including {}", count(self.deadlines, "deadline"))?;
        }
        match (self.updated, new + changed + removed) {
            (false, _) => writeln!(f, ".")?,
            (true, 0) => writeln!(f, ". Nothing changed.")?,
            (true, _) => writeln!(f, ". {new} new, {changed} changed, {removed} gone.")?,
        }
        if self.undated > 0 {
            writeln!(f, "  Left out {} with no date.", count(self.undated, "task"))?;
        }
        if self.cut_short {
            writeln!(f, "  It ends before END:VCALENDAR, so events may be missing. None was removed.")?;
        }
        for problem in self.problems.iter().take(MOST_PROBLEMS_SHOWN) {
            writeln!(f, "  {problem}")?;
        }
        if let Some(more @ 1..) = self.problems.len().checked_sub(MOST_PROBLEMS_SHOWN) {
            writeln!(f, "  and {more} more, which --format json lists")?;
        }
        Ok(())
    }
}
