//! The arithmetic behind the phrases, and the conventions that it follows.

use jiff::Span;

use super::{days_between, plus_days};
use crate::Date;

pub(super) const FRIDAY: i64 = 4;
/// A day and month at most this far back are a date that was missed, not next year's.
const RECENT_DAYS: i64 = 45;

/// The days that a phrase names.
#[derive(Clone, Copy)]
pub(super) struct When {
    pub(super) date: Date,
    pub(super) period: (Date, Date),
    pub(super) alternative: Option<Date>,
    pub(super) is_absolute: bool,
}

impl When {
    pub(super) fn day(date: Date) -> Self {
        Self { date, period: (date, date), alternative: None, is_absolute: false }
    }

    pub(super) fn between(first: Date, last: Date) -> Self {
        Self { period: (first, last), ..Self::day(last) }
    }

    pub(super) fn week(of: Date) -> Self {
        Self { period: (in_week(of, 0), in_week(of, 6)), ..Self::day(in_week(of, FRIDAY)) }
    }

    pub(super) fn month(of: Date) -> Self {
        Self::between(of.first_of_month(), of.last_of_month())
    }

    pub(super) fn quarter(of: Date) -> Self {
        let first = plus_months(of.first_of_month(), -i64::from((of.month() - 1) % 3));
        Self::between(first, plus_months(first, 2).last_of_month())
    }

    pub(super) fn or(self, alternative: Date) -> Self {
        Self { alternative: Some(alternative).filter(|&other| other != self.date), ..self }
    }

    /// The early, middle or late part of a period, for `third` 0, 1 or 2.
    pub(super) fn part(self, third: i64) -> Self {
        let (first, length) = (self.period.0, days_between(self.period.0, self.date));
        let days = [length / 3, (length - 1) / 2 + i64::from(length < 7), length][third as usize];
        Self { date: plus_days(first, days.clamp(0, length)), ..self }
    }
}

pub(super) fn plus_months(date: Date, months: i64) -> Date {
    date.saturating_add(Span::new().months(months))
}

pub(super) fn plus_working_days(date: Date, days: i64) -> Date {
    let later = (1..days * 2 + 3).map(|step| plus_days(date, step)).filter(|&day| weekday(day) <= FRIDAY);
    later.take(days as usize).last().unwrap_or(date)
}

/// From 0 for Monday.
pub(super) fn weekday(date: Date) -> i64 {
    date.weekday().to_monday_zero_offset().into()
}

pub(super) fn in_week(of: Date, day: i64) -> Date {
    plus_days(of, day - weekday(of))
}

/// The first such weekday on or after `from`.
pub(super) fn coming(from: Date, day: i64) -> Date {
    plus_days(from, (day - weekday(from)).rem_euclid(7))
}

pub(super) fn on_day(from: Date, year: Option<i16>, month: i8, day: i8) -> Option<When> {
    let date = match year {
        Some(year) => Date::new(year, month, day).ok()?,
        None => (from.year() - 1..=from.year() + 1)
            .filter_map(|year| Date::new(year, month, day).ok())
            .find(|&date| days_between(date, from) <= RECENT_DAYS)?,
    };
    Some(When { is_absolute: year.is_some(), ..When::day(date) })
}

/// Print reaches back to a company's founding, and may give only two digits.
pub(super) fn year_of(digits: &str, is_printed: bool) -> Option<i16> {
    let year = digits.parse::<u16>().ok()?.try_into().ok()?;
    match (digits.len(), is_printed) {
        (2, true) => Some(2000 + year),
        (_, true) => (1800..2200).contains(&year).then_some(year),
        (_, false) => (1970..2200).contains(&year).then_some(year),
    }
}

/// "2026-10-02", "2.10.2026", "10/2": read with the day first, and with the month first.
pub(super) fn numeric_readings(text: &str, from: Date, is_printed: bool) -> Option<[Option<When>; 2]> {
    let text = text.split('t').next()?;
    let mark = text.chars().find(|mark| "-/.".contains(*mark))?;
    let parts: Vec<&str> = text.split(mark).collect();
    let year = |digits: &str| year_of(digits, is_printed || mark == '/' && digits.len() == 2);
    let (first, second, year) = match parts[..] {
        [first, month, day] if first.len() == 4 => {
            return Some([on_day(from, Some(year(first)?), month.parse().ok()?, day.parse().ok()?), None]);
        }
        [first, second, last] => (first, second, Some(year(last)?)),
        [first, second] if mark == '/' => (first, second, None),
        _ => return None,
    };
    let (first, second) = (first.parse().ok()?, second.parse().ok()?);
    let (day_first, month_first) = (on_day(from, year, second, first), on_day(from, year, first, second));
    // Whoever writes dots puts the day first, if that can be.
    Some([day_first, month_first.filter(|_| mark != '.' || day_first.is_none())])
}

/// Where day and month could swap, the date sooner after `from` wins.
pub(super) fn numeric(text: &str, from: Date) -> Option<When> {
    let [day_first, month_first] = numeric_readings(text, from, false)?;
    let Some((one, other)) = month_first.zip(day_first) else { return day_first.or(month_first) };
    let distance = |when: When| (when.date < from, days_between(from, when.date).abs());
    Some(if distance(one) <= distance(other) { one.or(other.date) } else { other.or(one.date) })
}
