//! Splitting text into words, numbers and marks. "2026-10-02" and "5:30pm" stay whole.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use crate::text::pattern;

pub(super) struct Token {
    /// In lower case.
    pub(super) text: String,
    pub(super) span: Range<usize>,
    pub(super) is_capital: bool,
}

pub(super) fn of(text: &str) -> Vec<Token> {
    let (mut tokens, mut characters) = (Vec::new(), text.char_indices().peekable());
    while let Some((start, first)) = characters.next() {
        if first.is_whitespace() {
            continue;
        }
        let (mut end, mut last) = (start + first.len_utf8(), first);
        while let Some((at, next)) = characters.next_if(|&(at, next)| {
            let joins_digits = "-/.:".contains(next)
                && last.is_ascii_digit()
                && text[at + 1..].starts_with(|after: char| after.is_ascii_digit());
            first.is_alphanumeric() && (next.is_alphanumeric() || joins_digits)
        }) {
            (end, last) = (at + next.len_utf8(), next);
        }
        let text = match first {
            '’' => "'".to_owned(),
            '–' | '—' => "-".to_owned(),
            _ => text[start..end].to_lowercase(),
        };
        tokens.push(Token { text, span: start..end, is_capital: first.is_uppercase() });
    }
    tokens
}

/// As [`of`], with what print runs together taken apart: "31MAR2026" and "01/04/2025-31/03/2026".
pub(super) fn of_print(text: &str) -> Vec<Token> {
    static SEAM: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"([0-9]{1,2}[/.][0-9]{1,2}[/.][0-9]{2,4})-|[0-9][0-9/.:-]*"));
    let spaced =
        |found: &regex::Captures<'_>| format!(" {} ", found.get(1).unwrap_or(found.get_match()).as_str());
    let mut tokens = of(&SEAM.replace_all(text, spaced));
    tokens.retain(|token| !["st", "nd", "rd", "th"].contains(&&*token.text));
    tokens
}

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const NUMBERS: [&str; 14] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen",
];

/// Every phrase has one of these, a number, a weekday or a month.
const SIGNS: [&str; 24] = [
    "today",
    "tonight",
    "tomorrow",
    "tmrw",
    "tmr",
    "overnight",
    "yesterday",
    "morning",
    "afternoon",
    "evening",
    "night",
    "fortnight",
    "weekend",
    "quarter",
    "year",
    "business",
    "play",
    "cob",
    "noon",
    "midday",
    "midnight",
    "lunchtime",
    "eob",
    "eod",
];

impl Token {
    pub(super) fn may_end_date(&self) -> bool {
        matches!(
            self.text.trim_end_matches('s'),
            "hour" | "day" | "week" | "month" | "eow" | "eom" | "eoq" | "eoy"
        ) || SIGNS.contains(&&*self.text)
            || self.text.contains(|c: char| c.is_ascii_digit())
            || self.month().is_some()
            || self.weekday().is_some()
    }

    pub(super) fn month(&self) -> Option<i8> {
        month_named(&self.text)
    }

    pub(super) fn weekday(&self) -> Option<i64> {
        weekday_named(&self.text)
    }

    /// "2" or "2nd", and whether it has the ending. Of "5-7", the later.
    pub(super) fn day(&self) -> Option<(i8, bool)> {
        let bare = ["st", "nd", "rd", "th"].iter().find_map(|ending| self.text.strip_suffix(ending));
        let day = later_end(bare.unwrap_or(&self.text)).filter(|day| (1..=31).contains(day))?;
        Some((day as i8, bare.is_some()))
    }

    pub(super) fn number(&self) -> Option<i64> {
        let spelled = NUMBERS.iter().position(|name| *name == self.text).map(|index| index as i64 + 1);
        spelled.or_else(|| later_end(&self.text))
    }
}

/// From 1, for a month's name or its short form, in lower case.
pub fn month_named(word: &str) -> Option<i8> {
    let is_it = |name: &&str| *name == word || name[..3] == *word;
    MONTHS.iter().position(is_it).or((word == "sept").then_some(8)).map(|index| index as i8 + 1)
}

/// From 0 for Monday, for a weekday's name or its short form, in lower case.
pub fn weekday_named(word: &str) -> Option<i64> {
    let is_short = word.len() == 3 || ["tues", "weds", "thur", "thurs"].contains(&word);
    let is_it = |name: &&str| *name == word || is_short && word.starts_with(&name[..3]);
    WEEKDAYS.iter().position(is_it).map(|index| index as i64)
}

fn later_end(digits: &str) -> Option<i64> {
    let (first, last) = digits.split_once('-').unwrap_or((digits, digits));
    let (first, last): (i64, i64) = (first.parse().ok()?, last.parse().ok()?);
    (first <= last && last < 1000).then_some(last)
}
