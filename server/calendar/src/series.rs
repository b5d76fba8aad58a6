//! All that a calendar says under one `UID`, and the occurrences that follow from it.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{
    SignedDuration, Span,
    civil::{Date, DateTime},
    tz::TimeZone,
};
use serde::{Deserialize, Serialize};

use crate::{
    When,
    rule::{Frequency, Rule},
    values::Written,
    zone::Zone,
};

/// More than any two zones differ by.
const ZONE_MARGIN: SignedDuration = SignedDuration::from_hours(27);
/// The Chatham Islands in summer. A zone further east has its midnight with Hawaii's.
const FURTHEST_EAST: SignedDuration = SignedDuration::from_mins(13 * 60 + 45);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    #[default]
    Open,
    Done,
    Cancelled,
}

/// An event or a task, at its first time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub summary: String,
    pub start: When,
    /// Exclusive for an event. For a task, when it is due.
    pub end: When,
    #[serde(default, skip_serializing_if = "is_default")]
    pub place: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub link: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub organizer: String,
    /// The start of the description.
    #[serde(default, skip_serializing_if = "is_default")]
    pub about: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub categories: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_task: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_deadline: bool,
    /// It is marked as taking none of the user's time.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_free: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub state: State,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Series {
    pub uid: String,
    /// `None` if the file holds only changed instances, as for a guest of single meetings.
    pub(crate) main: Option<Entry>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) repeat: Option<Repeat>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) changes: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Repeat {
    pub(crate) first: DateTime,
    pub(crate) zone: Zone,
    pub(crate) rules: Vec<Rule>,
    pub(crate) excluding_rules: Vec<Rule>,
    /// Each start with its own end, if it has one.
    pub(crate) added: Vec<(When, Option<When>)>,
    pub(crate) removed: BTreeSet<When>,
}

/// An instance that was moved, altered or cancelled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Change {
    pub(crate) of: When,
    /// It also applies to every later instance.
    pub(crate) is_onward: bool,
    pub(crate) entry: Entry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence<'a> {
    pub entry: &'a Entry,
    pub start: When,
    pub end: When,
    /// Where the rule put it, which stays the same when it is moved. `None` if it does not repeat.
    pub instance: Option<When>,
}

#[derive(Debug, Default)]
pub struct Occurrences<'a> {
    pub found: Vec<Occurrence<'a>>,
    /// The rule repeats too often, so some are missing.
    pub is_cut: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Entry {
    /// A deadline that is known only by its title and time.
    pub fn deadline(summary: &str, due: When) -> Self {
        Self { summary: summary.to_owned(), is_task: true, is_deadline: true, ..Self::bare(due) }
    }

    /// When it is due, if it is taken for a deadline.
    pub fn due(&self) -> When {
        due_between(self.start, self.end, self.is_task)
    }

    pub(crate) fn bare(start: When) -> Self {
        Self {
            summary: String::new(),
            start,
            end: start,
            place: String::new(),
            link: String::new(),
            organizer: String::new(),
            about: String::new(),
            categories: Vec::new(),
            is_task: false,
            is_deadline: false,
            is_free: false,
            state: State::Open,
        }
    }

    fn at(&self, start: When, instance: Option<When>) -> Occurrence<'_> {
        Occurrence { entry: self, start, end: start.shifted(self.end.since(self.start)), instance }
    }
}

/// A window for handing in is due at its end. A short event is the slot that calendars give anything typed in.
fn due_between(start: When, end: When, is_task: bool) -> When {
    const LONGEST_SLOT: jiff::SignedDuration = jiff::SignedDuration::from_hours(2);
    match end {
        _ if is_task => end,
        _ if end.since(start) <= LONGEST_SLOT => start,
        When::Day(after) => When::Day(after.yesterday().unwrap_or(after)),
        _ => end,
    }
}

impl Occurrence<'_> {
    pub fn due(&self) -> Option<When> {
        self.entry.is_deadline.then(|| due_between(self.start, self.end, self.entry.is_task))
    }

    fn touches(&self, from: DateTime, to: DateTime, viewer: &TimeZone) -> bool {
        let (start, end) = (self.start.local(viewer), self.end.local(viewer));
        start < to && (end > from || (end == from && (start == end || self.entry.is_task)))
    }
}

impl Series {
    pub fn single(uid: String, entry: Entry) -> Self {
        Self { uid, main: Some(entry), repeat: None, changes: Vec::new() }
    }

    /// What stands for the whole series.
    pub fn entry(&self) -> Option<&Entry> {
        self.entries().next()
    }

    pub fn repeats(&self) -> bool {
        self.repeat.is_some()
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.main.iter().chain(self.changes.iter().map(|change| &change.entry))
    }

    /// Days between which all its occurrences lie, in any zone.
    pub fn bounds(&self) -> (Date, Date) {
        let mut times: Vec<_> = self.entries().flat_map(|entry| [entry.start, entry.end]).collect();
        if let Some(repeat) = &self.repeat {
            let ends = repeat.rules.iter().map(|rule| match (rule.until, rule.count) {
                (Some(until), _) => until.datetime(),
                (None, count) => {
                    count.and_then(|count| last_of(rule, repeat.first, count)).unwrap_or(DateTime::MAX)
                }
            });
            let added = repeat.added.iter().flat_map(|&(start, end)| [start].into_iter().chain(end));
            let last = ends.map(When::Floating).chain(added);
            times.extend(last.flat_map(|last| [last, last.shifted(self.reach())]));
        }
        let all = || times.iter().map(|time| time.local(&TimeZone::UTC));
        let (first, last) = (all().min().unwrap_or_default(), all().max().unwrap_or_default());
        (first.saturating_sub(ZONE_MARGIN).date(), last.saturating_add(ZONE_MARGIN).date())
    }

    /// How far from the time that its rule gives an occurrence can lie.
    fn reach(&self) -> SignedDuration {
        let longest = self.entries().map(|entry| entry.end.since(entry.start)).max();
        let onward = self.changes.iter().filter(|change| change.is_onward);
        let furthest = onward.map(|change| change.entry.start.since(change.of).abs()).max();
        longest.unwrap_or_default() + furthest.unwrap_or_default()
    }

    /// Those that touch the viewer's days from `from` up to, and not including, `to`. None is cancelled.
    pub fn between(&self, from: Date, to: Date, viewer: &TimeZone) -> Occurrences<'_> {
        let (from, to, mut all) = (DateTime::from(from), DateTime::from(to), Occurrences::default());
        let changed: BTreeSet<_> = self.changes.iter().map(|change| change.of).collect();
        match (&self.main, &self.repeat) {
            (Some(main), _) if main.state == State::Cancelled => return all,
            (Some(main), Some(repeat)) => {
                let margin = ZONE_MARGIN + self.reach();
                let instances;
                (instances, all.is_cut) =
                    repeat.instances(from.saturating_sub(margin), to.saturating_add(margin), viewer);
                for (start, Instance { day, end }) in instances {
                    if ![start, When::Day(day)]
                        .iter()
                        .any(|it| repeat.removed.contains(it) || changed.contains(it))
                    {
                        let occurrence = self.instance(main, start);
                        all.found.push(Occurrence { end: end.unwrap_or(occurrence.end), ..occurrence });
                    }
                }
            }
            (Some(main), None) if !changed.contains(&main.start) => {
                all.found.push(Occurrence { entry: main, start: main.start, end: main.end, instance: None });
            }
            _ => {}
        }
        let is_removed = |of: &When| self.repeat.as_ref().is_some_and(|repeat| repeat.removed.contains(of));
        for Change { of, entry, .. } in self.changes.iter().filter(|change| !is_removed(&change.of)) {
            all.found.push(Occurrence { entry, start: entry.start, end: entry.end, instance: Some(*of) });
        }
        all.found.retain(|it| it.entry.state != State::Cancelled && it.touches(from, to, viewer));
        all
    }

    pub(crate) fn gives(&self, instance: When) -> bool {
        let (day, utc) = (instance.local(&TimeZone::UTC).date(), &TimeZone::UTC);
        let found = self.between(day, day.saturating_add(Span::new().days(1)), utc).found;
        found.iter().any(|occurrence| occurrence.instance.unwrap_or(occurrence.start) == instance)
    }

    fn instance<'a>(&'a self, main: &'a Entry, start: When) -> Occurrence<'a> {
        let earlier = self.changes.iter().filter(|change| change.is_onward && change.of < start);
        match earlier.max_by_key(|change| change.of) {
            Some(Change { of, entry, .. }) => entry.at(start.shifted(entry.start.since(*of)), Some(start)),
            None => main.at(start, Some(start)),
        }
    }
}

struct Instance {
    /// On the series' own clock.
    day: Date,
    end: Option<When>,
}

impl Repeat {
    fn instances(&self, from: DateTime, to: DateTime, viewer: &TimeZone) -> (BTreeMap<When, Instance>, bool) {
        let (clock, mut is_cut) = (self.zone.clock(), false);
        let mut times_of = |rule: &Rule| {
            let last = rule.until.map_or(to, |until| to.min(until.datetime().saturating_add(ZONE_MARGIN)));
            let mut expansion = rule.between(self.first, from, last);
            is_cut |= expansion.is_cut;
            expansion.times.retain(|&at| !has_ended(rule, at, &clock));
            expansion.times
        };
        let mut times: Vec<_> = self.rules.iter().flat_map(&mut times_of).collect();
        let excluded: BTreeSet<_> = self.excluding_rules.iter().flat_map(&mut times_of).collect();
        if self.rules.is_empty() || !self.rules.iter().all(|rule| has_ended(rule, self.first, &clock)) {
            times.push(self.first);
        }
        let ruled = times.into_iter().filter(|at| !excluded.contains(at));
        let ruled = ruled.map(|at| (clock(at), Instance { day: at.date(), end: None }));
        let added =
            self.added.iter().map(|&(start, end)| (start, Instance { day: start.local(viewer).date(), end }));
        (ruled.chain(added).collect(), is_cut)
    }
}

/// `None` unless it is quickly found.
fn last_of(rule: &Rule, first: DateTime, count: i64) -> Option<DateTime> {
    let horizon = first.saturating_add(Span::new().years(10));
    let mut times =
        (rule.frequency >= Frequency::Daily).then(|| rule.between(first, first, horizon).times)?;
    (times.len() as i64 == count).then(|| times.pop())?
}

fn has_ended(rule: &Rule, at: DateTime, clock: &impl Fn(DateTime) -> When) -> bool {
    match rule.until {
        None => false,
        Some(Written::Day(last)) => at.date() > last,
        Some(Written::Local(last)) => at > last,
        Some(Written::Utc(last)) if at < last.saturating_sub(Span::new().days(2)) => false,
        Some(Written::Utc(last)) => match clock(at) {
            When::Day(day) => day > last_day(last),
            when => when.local(&TimeZone::UTC) > last,
        },
    }
}

/// The last day of an all-day series whose end is given in UTC. Outlook writes its owner's midnight at the start of
/// that day, which east of Greenwich falls on the day before. Other programs write the day's last second.
fn last_day(until: DateTime) -> Date {
    let is_midnight_somewhere = until.second() == 0 && until.minute() % 15 == 0;
    if is_midnight_somewhere { until.saturating_add(FURTHEST_EAST).date() } else { until.date() }
}
