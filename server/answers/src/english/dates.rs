//! Dates as documents print them, always with a year. Those that are said, such as "by Friday", are `base`'s.

use precedent_base::{Date, dates::plus_days};
use serde::Deserialize;

use super::pattern;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const MONTH: &str = r"(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";

/// How to read 03/04/2026.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum DateOrder {
    #[serde(rename = "dmy")]
    DayFirst,
    #[serde(rename = "mdy")]
    MonthFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reading {
    Day(Date),
    /// Its first day.
    Month(Date),
    Either {
        day_first: Date,
        month_first: Date,
    },
}

impl Reading {
    pub(crate) fn earliest(self) -> Date {
        match self {
            Self::Day(date) | Self::Month(date) => date,
            Self::Either { day_first, month_first } => day_first.min(month_first),
        }
    }

    /// As an expiry: "valid until May 2026" holds through May.
    pub(crate) fn last_day(self, order: Option<DateOrder>) -> Option<Date> {
        Some(match self {
            Self::Day(date) => date,
            Self::Month(date) => date.last_of_month(),
            Self::Either { day_first, .. } if order? == DateOrder::DayFirst => day_first,
            Self::Either { month_first, .. } => month_first,
        })
    }
}

const NUMERIC: &str = r"\b([0-9]{1,2})([/.-])([0-9]{1,2})[/.-]([0-9]{4}|[0-9]{2})\b";

fn date(year: &str, month: &str, day: &str) -> Option<Date> {
    let named = MONTHS.iter().position(|name| month.to_lowercase().starts_with(name));
    let month = named.map(|index| index as i8 + 1).or_else(|| month.parse().ok())?;
    let year = year.parse::<i16>().ok()? + if year.len() == 2 { 2000 } else { 0 };
    Date::new(year, month, day.parse().ok()?).ok()
}

/// The dates in a text, in order.
pub(crate) fn all(text: &str) -> Vec<Reading> {
    let any = pattern!(
        r"(?i)\b([0-9]{4})[/.-]([0-9]{1,2})[/.-]([0-9]{1,2})|",
        NUMERIC,
        r"|\b([0-9]{1,2})(?:st|nd|rd|th)?[ -]*(?:of )?",
        MONTH,
        r"[ .,-]*([0-9]{4}|[0-9]{2})\b|\b",
        MONTH,
        r"\.?[ -]+(?:([0-9]{1,2})(?:st|nd|rd|th)?,? +)?([0-9]{4})\b",
    );
    let read = |found: regex::Captures<'_>| {
        let part = |group| found.get(group).map(|it| it.as_str());
        if let Some(year) = part(1) {
            return date(year, &found[2], &found[3]).map(Reading::Day);
        } else if let Some(day) = part(8) {
            return date(&found[10], &found[9], day).map(Reading::Day);
        } else if let Some(month) = part(11) {
            let first = date(&found[13], month, part(12).unwrap_or("1"));
            return first.map(if part(12).is_some() { Reading::Day } else { Reading::Month });
        }
        // Nobody who writes dots puts the month first.
        let month_first = date(&found[7], &found[4], &found[6]).filter(|_| &found[5] != ".");
        match (date(&found[7], &found[6], &found[4]), month_first) {
            (Some(day_first), Some(month_first)) if day_first != month_first => {
                Some(Reading::Either { day_first, month_first })
            }
            (one, other) => one.or(other).map(Reading::Day),
        }
    };
    any.captures_iter(text).filter_map(read).collect()
}

pub(crate) fn first(text: &str) -> Option<Reading> {
    all(text).into_iter().next()
}

/// The order that a date such as 31/03/2026 gives away, if all such agree.
pub(crate) fn order_of<'a>(texts: impl Iterator<Item = &'a str>) -> Option<DateOrder> {
    let is_day = |number: &str| number.parse::<u8>().is_ok_and(|number| number > 12);
    let mut orders = texts.filter_map(|text| pattern!(NUMERIC).captures(text)).filter_map(|found| {
        let day_first = is_day(&found[1]).then_some(DateOrder::DayFirst);
        day_first.or(is_day(&found[3]).then_some(DateOrder::MonthFirst))
    });
    orders.next().filter(|first| orders.all(|other| other == *first))
}

/// The date after words such as "valid until".
pub(crate) fn expiry(text: &str) -> Option<Reading> {
    let cue = pattern!(
        r"(?i)\b(?:expir(?:es?|ed|y|ation|ing)|valid (?:until|till|through|thru|to|up ?to)|renewal (?:date|due)",
        r"|(valid from|validity|policy period|period of (?:insurance|cover)))\b(.{0,60})",
    );
    cue.captures_iter(text).find_map(|found| {
        let mut dates = all(&found[2]);
        // Elsewhere 2027-06 could be a financial year.
        let month = pattern!(r"^\W*([0-9]{4})-([0-9]{2})\b").captures(&found[2]).filter(|_| dates.is_empty());
        dates.extend(month.and_then(|it| date(&it[1], &it[2], "1")).map(Reading::Month));
        let is_range =
            found.get(1).is_some_and(|cue| dates.len() > 1 || !cue.as_str().eq_ignore_ascii_case("validity"));
        dates.get(usize::from(is_range)).copied()
    })
}

pub(crate) fn year(text: &str) -> Option<i16> {
    pattern!(r"\b(?:18|19|20)[0-9]{2}\b").find(text)?.as_str().parse().ok()
}

/// A spreadsheet's count of days, which is what a date becomes when it loses its format.
pub(crate) fn serial(text: &str) -> Option<Reading> {
    const THIS_CENTURY: std::ops::Range<i64> = 36_526..73_051;
    let days = text.trim_end_matches(".0").parse().ok().filter(|days| THIS_CENTURY.contains(days))?;
    Some(Reading::Day(plus_days(Date::constant(1899, 12, 30), days)))
}
