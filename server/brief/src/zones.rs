//! Time zones as people type them after a time.

use jiff::tz::{Offset, TimeZone};

/// A summer or a winter name stands for its region's clock, since people write "EST" all year.
const REGIONS: [(&str, &str); 10] = [
    ("ET EST EDT EASTERN", "America/New_York"),
    ("CT CDT CENTRAL", "America/Chicago"),
    ("MT MST MDT MOUNTAIN", "America/Denver"),
    ("PT PST PDT PACIFIC", "America/Los_Angeles"),
    ("BST UK", "Europe/London"),
    ("CET CEST", "Europe/Paris"),
    ("EET EEST", "Europe/Athens"),
    ("JST", "Asia/Tokyo"),
    ("SGT", "Asia/Singapore"),
    ("AEST AEDT", "Australia/Sydney"),
];

/// "UTC", "GMT+2", "AoE", "EST" or "Europe/Paris". Not "CST" or "IST", each of which is several.
pub(crate) fn named(word: &str) -> Option<TimeZone> {
    let upper = word.to_uppercase();
    if let Some((_, region)) = REGIONS.iter().find(|(names, _)| names.split(' ').any(|name| name == upper)) {
        return TimeZone::get(region).ok();
    }
    let offset = match upper.strip_prefix("UTC").or_else(|| upper.strip_prefix("GMT")) {
        Some("") => return Some(TimeZone::UTC),
        Some(offset) => offset,
        None if upper == "AOE" => "-12",
        None if word.contains('/') => return TimeZone::get(word).ok(),
        None => &upper,
    };
    let (sign, digits) = offset.split_at_checked(1).filter(|(sign, _)| ["+", "-"].contains(sign))?;
    let (hours, minutes) = digits
        .split_once(':')
        .or(digits.split_at_checked(2).filter(|_| digits.len() == 4))
        .unwrap_or((digits, "0"));
    let seconds = i32::from(hours.parse::<u8>().ok()?) * 3600 + i32::from(minutes.parse::<u8>().ok()?) * 60;
    Offset::from_seconds(if sign == "-" { -seconds } else { seconds }).ok().map(TimeZone::fixed)
}

/// Whether a word after a time is written as zones are: "IST", "NZDT", or "Tokyo" before "time".
pub(crate) fn looks_like_one(word: &str, next: Option<&str>) -> bool {
    let is_short = (2..=5).contains(&word.len())
        && word.bytes().all(|it| it.is_ascii_uppercase())
        && word.ends_with('T');
    is_short || word == "MSK" || next == Some("time") && !["local", "my"].contains(&word)
}
