//! What the dates in a document are for. Reading them is `base`'s work.

use precedent_base::{
    Date,
    dates::{Printed, plus_days},
};

use super::pattern;

/// The date after words such as "valid until".
pub(crate) fn expiry(text: &str) -> Option<Printed> {
    let cue = pattern!(
        r"(?i)\b(?:expir(?:es?|ed|y|ation|ing)|valid (?:until|till|through|thru|to|up ?to)|renewal (?:date|due)",
        r"|(valid from|validity|policy period|period of (?:insurance|cover)))\b(.{0,60})",
    );
    cue.captures_iter(text).find_map(|found| {
        let mut dates = Printed::all(&found[2]);
        // Elsewhere 2027-06 could be a financial year.
        let month = pattern!(r"^\W*([0-9]{4})-([0-9]{2})\b").captures(&found[2]).filter(|_| dates.is_empty());
        dates.extend(
            month.and_then(|it| format!("{}-{}-01", &it[1], &it[2]).parse().ok()).map(Printed::Month),
        );
        let is_range =
            found.get(1).is_some_and(|cue| dates.len() > 1 || !cue.as_str().eq_ignore_ascii_case("validity"));
        dates.get(usize::from(is_range)).copied()
    })
}

pub(crate) fn year(text: &str) -> Option<i16> {
    pattern!(r"\b(?:18|19|20)[0-9]{2}\b").find(text)?.as_str().parse().ok()
}

/// A spreadsheet's count of days, which is what a date becomes when it loses its format.
pub(crate) fn serial(text: &str) -> Option<Printed> {
    const THIS_CENTURY: std::ops::Range<i64> = 36_526..73_051;
    let days = text.trim_end_matches(".0").parse().ok().filter(|days| THIS_CENTURY.contains(days))?;
    Some(Printed::Day(plus_days(Date::constant(1899, 12, 30), days)))
}
