//! Calendar and financial years: 2024, 2024-25, FY24.

use precedent_base::{Date, text::one_line};
use serde::{Deserialize, Serialize};

use super::{pattern, terms::words};

/// The same however it is spelt. A calendar year starts and ends in one year.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Period {
    pub(crate) end: i16,
    start: i16,
}

impl Period {
    /// A financial year may end in any month of its last year.
    pub(crate) fn may_be_over(self, on: Date) -> bool {
        self.start < on.year() || self.end == on.year() && (on.month(), on.day()) == (12, 31)
    }
}

impl std::fmt::Display for Period {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.start == self.end {
            true => write!(f, "{}", self.end),
            false => write!(f, "{}-{:02}", self.start, self.end % 100),
        }
    }
}

/// The periods that a text names, and the text without them.
pub(crate) fn split(text: &str) -> (Vec<Period>, String) {
    let period = pattern!(
        r"(?i)(?:\b(?:f\.?y\.?|(?:financial |fiscal |calendar )?year)\s*|\b)((?:19|20)[0-9]{2})(?:\s?[-/–]\s?([0-9]{4}|[0-9]{2}))?\b([-/.,][0-9])?",
        r"|\bfy\s?'?([0-9]{2})(?:[-/–]([0-9]{2}))?\b",
    );
    let mut periods = Vec::new();
    let rest = period.replace_all(text, |found: &regex::Captures<'_>| {
        let year = |group| found.get(group).and_then(|it| it.as_str().parse::<i16>().ok());
        let start = year(1).or(year(4).map(|short| 2000 + short)).unwrap_or_default();
        let end = year(2).or(year(5));
        // Part of a date, a sum of money or a standard's edition.
        let before = text[..found.get_match().start()].trim_end_matches(' ');
        let is_other =
            found.get(3).is_some() || pattern!(r"(?:[$€£₹]|[0-9][:/.-]|\bRs\.?)$").is_match(before);
        if is_other || end.is_some_and(|end| end % 100 != (start + 1) % 100) {
            return found[0].to_owned();
        }
        periods.push(Period { start, end: start + i16::from(end.is_some()) });
        " ".to_owned()
    });
    let rest = one_line(&pattern!(r"\(\s*\)").replace_all(&rest, ""));
    (periods, rest.trim_matches([' ', ',', ':', '-', '–']).to_owned())
}

/// The period that a text is, with at most a remark in brackets, which is returned with it.
pub(crate) fn whole(text: &str) -> Option<(Period, String)> {
    match split(text) {
        (periods, rest) if periods.len() == 1 && (rest.is_empty() || rest.starts_with('(')) => {
            Some((periods[0], rest))
        }
        _ => None,
    }
}

/// How many years "the last three financial years" asks for, and the text without that.
pub(crate) fn window(text: &str) -> (Option<usize>, String) {
    let phrase = pattern!(
        r"(?i)\b(?:each of )?(?:the )?(?:last|past|previous|preceding|latest|most recent)\s+(?:(\w+)\s+(?:\([0-9]+\)\s+)?)??",
        r"(?:(?:completed|financial|fiscal|calendar)\s+)*(?:year|fy|yr)(s)?\b",
    );
    let count = phrase.captures(text).and_then(|found| match found.get(1) {
        Some(number) => words(number.as_str()).first()?.parse().ok(),
        None => found.get(2).is_none().then_some(1),
    });
    (count, if count.is_some() { phrase.replace(text, " ").into_owned() } else { text.to_owned() })
}

/// The months of "not older than one year", and the text without that.
pub(crate) fn greatest_age(text: &str) -> (Option<i64>, String) {
    let phrase = pattern!(
        r"(?i)\b(?:not? (?:older|more) than|less than|(?:issued|dated) (?:with)?in the (?:last|past))",
        r" (\w+) (year|month)s?(?: old)?\b",
    );
    let months = phrase.captures(text).and_then(|found| {
        let number = if &found[1] == "a" { 1 } else { words(&found[1]).first()?.parse::<u8>().ok()? };
        Some(i64::from(number) * if found[2].eq_ignore_ascii_case("year") { 12 } else { 1 })
    });
    (months, if months.is_some() { phrase.replace(text, " ").into_owned() } else { text.to_owned() })
}
