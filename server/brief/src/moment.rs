//! The user's clock, and times in words.

use jiff::{
    Timestamp,
    civil::{Date, DateTime},
    tz::TimeZone,
};
use precedent_base::dates::{days_between, plus_days, short};
use precedent_calendar::When;

#[derive(Clone, Debug)]
pub struct Moment {
    /// On the wall clock of `zone`.
    pub now: DateTime,
    pub zone: TimeZone,
}

impl Moment {
    /// Now. A date that is given stands for the start of that day.
    pub fn at(fixed_today: Option<Date>) -> Self {
        let now = jiff::ZonedDateTime::now();
        Self { now: fixed_today.map_or(now.datetime(), Into::into), zone: now.time_zone().clone() }
    }

    pub fn today(&self) -> Date {
        self.now.date()
    }

    pub(crate) fn instant(&self) -> Timestamp {
        When::Floating(self.now).instant(&self.zone)
    }

    pub(crate) fn in_days(&self, days: i64) -> Date {
        plus_days(self.today(), days)
    }

    pub(crate) fn days_until(&self, date: Date) -> i64 {
        days_between(self.today(), date)
    }

    /// One of `choices`, and another on the next day.
    pub(crate) fn pick<'a, T>(&self, choices: &'a [T]) -> Option<&'a T> {
        choices.get(days_between(Date::MIN, self.today()) as usize % choices.len().max(1))
    }

    /// "today", "tomorrow", "Friday 6 Mar".
    pub(crate) fn day(&self, date: Date) -> String {
        match self.days_until(date) {
            0 => "today".to_owned(),
            1 => "tomorrow".to_owned(),
            _ => format!("{} {}", date.strftime("%A"), short(date, self.today())),
        }
    }

    /// As [`Moment::day`], with the time if there is one.
    pub(crate) fn time(&self, when: When) -> String {
        let at = when.local(&self.zone);
        if when.is_day() {
            self.day(at.date())
        } else {
            format!("{} at {}", self.day(at.date()), at.strftime("%H:%M"))
        }
    }

    /// For a fact's text, which must stay true on later days.
    pub(crate) fn dated(&self, when: When) -> String {
        when.local(&self.zone).strftime(if when.is_day() { "%F" } else { "%F %H:%M" }).to_string()
    }

    /// Something due on a day is due at its end.
    pub(crate) fn last_moment(&self, due: When) -> DateTime {
        let at = due.local(&self.zone);
        if due.is_day() { at.end_of_day() } else { at }
    }
}
