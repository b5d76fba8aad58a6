//! A point in a calendar: a whole day, a time on the reader's own clock, or an instant.

use std::{fmt, str::FromStr};

use jiff::{
    SignedDuration, Timestamp,
    civil::{Date, DateTime},
    tz::{Offset, TimeZone},
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum When {
    Day(Date),
    Floating(DateTime),
    At(Timestamp),
}

impl When {
    /// What a clock in `zone` shows. A day starts at midnight.
    pub fn local(self, zone: &TimeZone) -> DateTime {
        match self {
            Self::Day(date) => date.into(),
            Self::Floating(at) => at,
            Self::At(instant) => zone.to_datetime(instant),
        }
    }

    pub fn instant(self, zone: &TimeZone) -> Timestamp {
        match self {
            Self::At(instant) => instant,
            _ => instant_of(self.local(zone), |at| zone.to_timestamp(at)),
        }
    }

    pub fn is_day(self) -> bool {
        matches!(self, Self::Day(_))
    }

    pub(crate) fn utc(at: DateTime) -> Self {
        Self::At(instant_of(at, |at| Offset::UTC.to_timestamp(at)))
    }

    pub(crate) fn shifted(self, by: SignedDuration) -> Self {
        match self {
            Self::Day(date) => Self::Day(date.saturating_add(by)),
            Self::Floating(at) => Self::Floating(at.saturating_add(by)),
            Self::At(_) => Self::utc(self.local(&TimeZone::UTC).saturating_add(by)),
        }
    }

    pub(crate) fn since(self, earlier: Self) -> SignedDuration {
        self.local(&TimeZone::UTC).duration_since(earlier.local(&TimeZone::UTC))
    }
}

/// Exports write "never" as the last day of 9999, which lies just past the last instant.
pub(crate) fn instant_of(
    at: DateTime,
    convert: impl Fn(DateTime) -> Result<Timestamp, jiff::Error>,
) -> Timestamp {
    convert(at).unwrap_or(if at.year() < 0 { Timestamp::MIN } else { Timestamp::MAX })
}

impl fmt::Display for When {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Day(date) => date.fmt(f),
            Self::Floating(at) => at.fmt(f),
            Self::At(instant) => instant.fmt(f),
        }
    }
}

impl FromStr for When {
    type Err = jiff::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (text.contains('T'), text.ends_with('Z')) {
            (false, _) => text.parse().map(Self::Day),
            (true, false) => text.parse().map(Self::Floating),
            (true, true) => text.parse().map(Self::At),
        }
    }
}

impl From<When> for String {
    fn from(when: When) -> Self {
        when.to_string()
    }
}

impl TryFrom<String> for When {
    type Error = jiff::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
