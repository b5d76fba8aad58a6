//! The day of a meeting, as its title or its file's name gives it.

use std::sync::LazyLock;

use precedent_base::{
    Date,
    dates::{self, Role},
    text::pattern,
};
use regex::Regex;

use super::Stated;

/// "2026_09_29", "2026/09/29", and the "GMT20260929-140000" of a recording.
static DIGITS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:^|[^0-9])(20[0-9]{2})[-_./\\ ]?([01][0-9])[-_./\\ ]?([0-3][0-9])(?:[^0-9]|$)")
});

/// A date without a year is the last such day, or one in the coming week.
pub(super) fn in_title(title: &str, today: Date) -> Option<Stated> {
    let is_written = |date: &dates::Phrase| {
        date.role != Role::Deadline
            && date.period.0 == date.date
            && title[date.span.clone()].contains(|c: char| c.is_ascii_digit())
    };
    let mut found = dates::find(title, today).into_iter().filter(is_written).chain(
        dates::parse(title.rsplit(' ').next()?, today)
            .filter(|it| it.period.0 == it.date && title.contains('/')),
    );
    let phrase = found.next()?;
    let is_to_come = |date: Date| dates::days_between(today, date) > 7;
    let settled = |date: Date| {
        let year_before = Date::new(date.year() - 1, date.month(), date.day()).ok();
        year_before.filter(|_| !phrase.is_absolute && is_to_come(date)).unwrap_or(date)
    };
    let mut readings: Vec<_> = [phrase.date].into_iter().chain(phrase.alternative).map(settled).collect();
    readings.sort_by_key(|&date| (is_to_come(date), dates::days_between(date, today).abs()));
    let alternative = readings.get(1).copied().filter(|&other| !is_to_come(other));
    let stated = Stated { date: readings[0], alternative, has_year: phrase.is_absolute };
    // "Summit 2025, Mar 25".
    let years = title.split(|c: char| !c.is_alphanumeric()).filter_map(|word| word.parse::<i16>().ok());
    let year = years.into_iter().find(|year| !stated.has_year && (2000..=today.year()).contains(year));
    Some(year.map_or(stated, |year| in_year(stated, year)))
}

pub(super) fn in_year(stated: Stated, year: i16) -> Stated {
    let moved = |date: Date| Date::new(year, date.month(), date.day()).unwrap_or(date);
    Stated { date: moved(stated.date), alternative: stated.alternative.map(moved), has_year: true }
}

pub(super) fn in_name(path: &str, today: Date) -> Option<Stated> {
    let in_digits = |text: &str| {
        let found = DIGITS.captures(text)?;
        let date = Date::new(found[1].parse().ok()?, found[2].parse().ok()?, found[3].parse().ok()?).ok()?;
        Some(Stated { date, alternative: None, has_year: true })
    };
    let name = path.rsplit(['/', '\\']).next()?;
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem).replace('_', " ");
    in_digits(name).or_else(|| in_title(&stem, today)).or_else(|| in_digits(path))
}
