//! A recurrence rule, as `RRULE` states it.

use std::{ops::RangeInclusive, str::FromStr};

use jiff::civil::Weekday;
use serde::{Deserialize, Serialize};

use crate::values::{Written, line};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Frequency {
    Secondly,
    Minutely,
    Hourly,
    Daily,
    Weekly,
    Monthly,
    Yearly,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Rule {
    text: String,
    pub(crate) frequency: Frequency,
    pub(crate) interval: i64,
    pub(crate) count: Option<i64>,
    pub(crate) until: Option<Written>,
    pub(crate) week_start: Weekday,
    pub(crate) months: Vec<i64>,
    pub(crate) weeks: Vec<i64>,
    pub(crate) year_days: Vec<i64>,
    pub(crate) month_days: Vec<i64>,
    /// Each with its position in the month or year, or 0 for every one.
    pub(crate) weekdays: Vec<(i64, Weekday)>,
    pub(crate) hours: Vec<i64>,
    pub(crate) minutes: Vec<i64>,
    pub(crate) seconds: Vec<i64>,
    pub(crate) positions: Vec<i64>,
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.to_ascii_uppercase().replace(' ', "");
        let part = |name: &str| {
            let mut values = text.split(';').filter_map(|part| part.strip_prefix(name)?.strip_prefix('='));
            values.find(|value| !value.is_empty())
        };
        let wrong = |name: &str| {
            format!("its rule has the wrong value `{name}={}`", line(part(name).unwrap_or_default(), 40))
        };
        let items = |name: &str| part(name).unwrap_or_default().split(',').filter(|item| !item.is_empty());
        let numbers = |name: &str, range: RangeInclusive<i64>| {
            let number = |item: &str| item.parse().ok().filter(|number| range.contains(number));
            let mut all: Vec<i64> =
                items(name).map(number).collect::<Option<_>>().ok_or_else(|| wrong(name))?;
            all.sort_unstable();
            all.dedup();
            Ok::<_, String>(all)
        };
        let frequency = match part("FREQ").ok_or("its rule has no FREQ")? {
            "SECONDLY" => Frequency::Secondly,
            "MINUTELY" => Frequency::Minutely,
            "HOURLY" => Frequency::Hourly,
            "DAILY" => Frequency::Daily,
            "WEEKLY" => Frequency::Weekly,
            "MONTHLY" => Frequency::Monthly,
            "YEARLY" => Frequency::Yearly,
            _ => return Err(wrong("FREQ")),
        };
        if let Some(scale) = part("RSCALE").filter(|&scale| scale != "GREGORIAN") {
            return Err(format!("it repeats by the {} calendar, which is not read", line(scale, 40)));
        }
        let mut weekdays: Vec<_> =
            items("BYDAY").map(numbered_weekday).collect::<Option<_>>().ok_or_else(|| wrong("BYDAY"))?;
        weekdays.sort_by_key(|&(position, day)| (position, day.to_monday_zero_offset()));
        weekdays.dedup();
        Ok(Self {
            frequency,
            interval: numbers("INTERVAL", 0..=i32::MAX.into())?.first().map_or(1, |&every| every.max(1)),
            // Some programs write 0 or -1 for "no end".
            count: numbers("COUNT", -1..=i64::MAX)?.first().copied().filter(|&count| count > 0),
            until: part("UNTIL").map(Written::parse).transpose().map_err(|_| wrong("UNTIL"))?,
            week_start: part("WKST").map_or(Some(Weekday::Monday), weekday).ok_or_else(|| wrong("WKST"))?,
            months: numbers("BYMONTH", 1..=12)?,
            weeks: numbers("BYWEEKNO", -53..=53)?,
            year_days: numbers("BYYEARDAY", -366..=366)?,
            month_days: numbers("BYMONTHDAY", -31..=31)?,
            weekdays,
            hours: numbers("BYHOUR", 0..=23)?,
            minutes: numbers("BYMINUTE", 0..=59)?,
            seconds: numbers("BYSECOND", 0..=59)?,
            positions: numbers("BYSETPOS", -366..=366)?,
            text,
        })
    }
}

fn numbered_weekday(text: &str) -> Option<(i64, Weekday)> {
    let (position, day) = text.split_at_checked(text.len().checked_sub(2)?)?;
    let position = if position.is_empty() { 0 } else { position.parse().ok()? };
    Some((position, weekday(day)?)).filter(|_| (-53..=53).contains(&position))
}

fn weekday(text: &str) -> Option<Weekday> {
    let index = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"].iter().position(|&name| name == text)?;
    Weekday::from_monday_zero_offset(index as i8).ok()
}

impl From<Rule> for String {
    fn from(rule: Rule) -> Self {
        rule.text
    }
}

impl TryFrom<String> for Rule {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
