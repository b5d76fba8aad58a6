//! From one calendar's components to series. A broken event is reported, and the rest are kept.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use precedent_base::short_id;

use crate::{
    Calendar, Entry, Problem, Series, State, When,
    deadline::is_deadline,
    lines::{Component, Property},
    rule::Rule,
    series::{Change, Repeat},
    values::{Written, duration, line, list},
    zone::{Zone, Zones},
};

const MOST_RULES: usize = 8;
const MOST_CATEGORIES: usize = 8;
const LONGEST_TEXT: usize = 200;
const LONGEST_LINK: usize = 500;
const DAY: SignedDuration = SignedDuration::from_hours(24);

pub(crate) struct Reader<'a> {
    calendar: &'a Component,
    zones: Zones<'a>,
    /// For times that name none.
    home_zone: Zone,
    found: &'a mut Calendar,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(calendar: &'a Component, found: &'a mut Calendar) -> Self {
        let mut zones = Zones::of(calendar);
        let home_zone = zones.get(calendar.value("X-WR-TIMEZONE")).unwrap_or(Zone::Floating);
        Self { calendar, zones, home_zone, found }
    }

    pub(crate) fn read_all(&mut self) {
        let calendar = self.calendar;
        if let Some(name) = calendar.first("X-WR-CALNAME").or(calendar.first("NAME")) {
            self.found.name = line(&name.value, 60);
        }
        self.found.is_cut |= !calendar.is_closed;
        let mut by_uid: BTreeMap<String, Vec<&Component>> = BTreeMap::new();
        for part in calendar.children.iter().filter(|child| ["VEVENT", "VTODO"].contains(&&*child.name)) {
            let is_last = calendar.children.last().is_some_and(|last| last.line == part.line);
            if is_last && !part.is_closed && !calendar.is_closed {
                self.report(part, "the file ends in the middle of it", false);
            } else if part.name == "VTODO" && start_of(part).is_none() {
                self.found.undated += 1;
            } else {
                by_uid.entry(uid_of(part)).or_default().push(part);
            }
        }
        for (uid, mut parts) in by_uid {
            parts.sort_by_key(|part| std::cmp::Reverse(sequence_of(part)));
            let series = self.series(uid, &parts);
            self.found.series.extend(series.entry().is_some().then_some(series));
        }
    }

    /// Of two versions of the same thing, the earlier in `parts` wins.
    fn series(&mut self, uid: String, parts: &[&Component]) -> Series {
        let mut series = Series { uid, main: None, repeat: None, changes: Vec::new() };
        let (changes, mains): (Vec<&Component>, Vec<_>) =
            parts.iter().partition(|part| part.first("RECURRENCE-ID").is_some());
        let (mut zone, mut sequence) = (None, 0);
        for part in mains {
            match (self.main(part), &series.main) {
                (Ok((entry, repeat, own)), None) => {
                    (series.main, series.repeat) = (Some(entry), repeat);
                    (zone, sequence) = (Some(own), sequence_of(part));
                }
                (Ok((entry, ..)), Some(kept))
                    if entry.start != kept.start && sequence_of(part) == sequence =>
                {
                    self.report(part, "an earlier event has the same UID", false);
                }
                (Ok(_), Some(_)) => {}
                (Err(cause), _) => self.report(part, &cause, false),
            }
        }
        let mut by_instance = BTreeMap::new();
        for part in changes {
            match self.change(part, zone.as_ref(), series.main.as_ref()) {
                // A copy of the whole series from before it was cut short.
                Ok(change)
                    if part.first("RRULE").is_some()
                        && sequence_of(part) < sequence
                        && !series.gives(change.of) => {}
                Ok(change) => drop(by_instance.entry(change.of).or_insert(change)),
                Err(cause) => self.report(part, &cause, false),
            }
        }
        series.changes = by_instance.into_values().collect();
        series
    }

    fn main(&mut self, part: &Component) -> Result<(Entry, Option<Repeat>, Zone), String> {
        let start = start_of(part).ok_or("it has no DTSTART")?;
        let (first, zone) = self.time(part, start, &start.value, None)?;
        let entry = self.entry(part, start)?;
        let rules = |name| part.all(name).map(|rule| rule.value.parse()).collect::<Result<Vec<_>, _>>();
        let (rules, excluding_rules): (Vec<Rule>, _) = (rules("RRULE")?, rules("EXRULE")?);
        if rules.len() + excluding_rules.len() > MOST_RULES {
            return Err(format!("it has more than {MOST_RULES} rules"));
        }
        let (mut added, mut removed) = (Vec::new(), std::collections::BTreeSet::new());
        for property in part.all("RDATE") {
            for text in list(&property.value) {
                added.push(self.period(part, property, text, (first, &zone))?);
            }
        }
        for property in part.all("EXDATE") {
            for text in list(&property.value) {
                removed.insert(self.instance(part, property, text, &zone)?);
            }
        }
        let repeats = !(rules.is_empty() && added.is_empty() && removed.is_empty());
        let repeat =
            Repeat { first: first.datetime(), zone: zone.clone(), rules, excluding_rules, added, removed };
        Ok((entry, repeats.then_some(repeat), zone))
    }

    fn change(
        &mut self,
        part: &Component,
        zone: Option<&Zone>,
        main: Option<&Entry>,
    ) -> Result<Change, String> {
        let id = part.first("RECURRENCE-ID").ok_or("it has no RECURRENCE-ID")?;
        let of = match zone {
            Some(zone) => self.instance(part, id, &id.value, zone)?,
            None => self.when(part, id, None)?,
        };
        let mut entry = self.entry(part, start_of(part).unwrap_or(id))?;
        if let Some(main) = main.filter(|_| part.first("SUMMARY").is_none()) {
            entry = Entry { start: entry.start, end: entry.end, state: entry.state, ..main.clone() };
        }
        let is_onward =
            id.parameter("RANGE").is_some_and(|range| range.eq_ignore_ascii_case("THISANDFUTURE"));
        Ok(Change { of, is_onward, entry })
    }

    fn entry(&mut self, part: &Component, start: &Property) -> Result<Entry, String> {
        let is_task = part.name == "VTODO";
        let (start, end) = self.span(part, start)?;
        let text = |name| line(part.value(name), LONGEST_TEXT);
        let categories = part.all("CATEGORIES").flat_map(|property| list(&property.value));
        let is_done = part.is("STATUS", "COMPLETED") || part.first("COMPLETED").is_some();
        let mut entry = Entry {
            summary: summary_of(part),
            end,
            place: text("LOCATION"),
            link: Some(part.value("URL"))
                .filter(|url| url.len() <= LONGEST_LINK)
                .map_or(String::new(), |url| line(url, LONGEST_LINK)),
            organizer: line(part.first("ORGANIZER").and_then(|it| it.parameter("CN")).unwrap_or(""), 60),
            about: text("DESCRIPTION"),
            categories: categories.take(MOST_CATEGORIES).map(|name| line(name, 60)).collect(),
            is_task,
            is_free: part.is("TRANSP", "TRANSPARENT"),
            state: if part.is("STATUS", "CANCELLED") || self.calendar.is("METHOD", "CANCEL") {
                State::Cancelled
            } else if is_task && (is_done || part.is("PERCENT-COMPLETE", "100")) {
                State::Done
            } else {
                State::Open
            },
            ..Entry::bare(start)
        };
        entry.is_deadline = if is_task {
            part.first("DUE").or(part.first("DURATION")).is_some()
        } else {
            is_deadline(&entry, part.value("UID"), self.calendar.value("PRODID"))
        };
        Ok(entry)
    }

    fn span(&mut self, part: &Component, start: &Property) -> Result<(When, When), String> {
        let (written, zone) = self.time(part, start, &start.value, None)?;
        let (start, is_task) = (zone.clock()(written.datetime()), part.name == "VTODO");
        let end = match (part.first(if is_task { "DUE" } else { "DTEND" }), part.first("DURATION")) {
            (Some(end), _) => self.when(part, end, Some(&zone)),
            (None, Some(length)) => duration(&length.value).map(|length| start.shifted(length)),
            (None, None) => Ok(start),
        };
        let end = match end {
            Err(cause) if !is_task => {
                self.report(part, &format!("its end is not known: {cause}"), true);
                start
            }
            end => end?,
        };
        Ok(match (end.since(start), is_task) {
            (length, true) if length.is_negative() => (end, end),
            (length, false) if start.is_day() && length < DAY => (start, start.shifted(DAY)),
            (length, false) if length.is_negative() => {
                self.report(part, "it ends before it starts", true);
                (start, start)
            }
            _ => (start, end),
        })
    }

    /// A time that names no zone takes that of the event's start, where one is given.
    fn time(
        &mut self,
        part: &Component,
        property: &Property,
        text: &str,
        usual: Option<&Zone>,
    ) -> Result<(Written, Zone), String> {
        let written = Written::parse(text).map_err(|cause| format!("{} {cause}", property.name))?;
        let usual = usual.filter(|&zone| *zone != Zone::Days).unwrap_or(&self.home_zone).clone();
        let is_all_day = part.is("X-MICROSOFT-CDO-ALLDAYEVENT", "TRUE") && property.name.starts_with("DT");
        let zone = match (written, property.parameter("TZID").filter(|id| !id.is_empty())) {
            (Written::Day(_), _) => Zone::Days,
            (Written::Local(at), _) if is_all_day && at == at.start_of_day() => Zone::Days,
            (Written::Utc(_), _) => Zone::Named("UTC".to_owned()),
            (Written::Local(_), None) => usual,
            (Written::Local(_), Some(id)) => self.zones.get(id).unwrap_or_else(|| {
                let cause =
                    format!("the time zone `{}` is not known, so its time may be wrong", line(id, 60));
                self.report(part, &cause, true);
                usual
            }),
        };
        Ok((written, zone))
    }

    fn when(&mut self, part: &Component, property: &Property, usual: Option<&Zone>) -> Result<When, String> {
        let (written, zone) = self.time(part, property, &property.value, usual)?;
        Ok(zone.clock()(written.datetime()))
    }

    /// Names an instance in the same form as the series' own, however it was written.
    fn instance(
        &mut self,
        part: &Component,
        property: &Property,
        text: &str,
        series: &Zone,
    ) -> Result<When, String> {
        let (written, zone) = self.time(part, property, text, Some(series))?;
        Ok(match (series, written) {
            (_, Written::Day(day)) => When::Day(day),
            // The owner's midnight, written in UTC.
            (Zone::Days, Written::Utc(at)) => When::Day(at.saturating_add(DAY / 2).date()),
            (Zone::Days | Zone::Floating, _) => series.clock()(written.datetime()),
            _ => zone.clock()(written.datetime()),
        })
    }

    fn period(
        &mut self,
        part: &Component,
        property: &Property,
        text: &str,
        (first, zone): (Written, &Zone),
    ) -> Result<(When, Option<When>), String> {
        let (start, end) = text.split_once('/').map_or((text, None), |(start, end)| (start, Some(end)));
        let start = match self.instance(part, property, start, zone)? {
            When::Day(day) => zone.clock()(day.to_datetime(first.datetime().time())),
            timed => timed,
        };
        let end = end.map(|end| {
            duration(end)
                .map(|length| start.shifted(length))
                .or_else(|_| self.instance(part, property, end, zone))
        });
        Ok((start, end.transpose()?))
    }

    fn report(&mut self, part: &Component, cause: &str, kept: bool) {
        let (summary, cause, uid) = (summary_of(part), cause.to_owned(), uid_of(part));
        self.found.problems.push(Problem { line: part.line, summary, cause, kept, uid });
    }
}

fn sequence_of(part: &Component) -> i64 {
    part.value("SEQUENCE").parse().unwrap_or(0)
}

fn start_of(part: &Component) -> Option<&Property> {
    part.first("DTSTART").or_else(|| part.first("DUE"))
}

pub(crate) fn summary_of(part: &Component) -> String {
    Some(line(part.value("SUMMARY"), LONGEST_TEXT))
        .filter(|it| !it.is_empty())
        .unwrap_or("(no title)".to_owned())
}

/// An event without a `UID` is known by what it says.
fn uid_of(part: &Component) -> String {
    match part.value("UID") {
        "" => short_id(
            &["SUMMARY", "DTSTART", "DUE", "DTEND", "LOCATION", "RRULE"].map(|it| part.value(it)),
            16,
        ),
        long if long.len() > LONGEST_TEXT => short_id(&[long], 32),
        uid => uid.to_owned(),
    }
}
