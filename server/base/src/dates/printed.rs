//! Dates as documents print them, always with a year.

use serde::Deserialize;

use super::{grammar, tokens};
use crate::Date;

/// How to read 03/04/2026.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum DateOrder {
    #[serde(rename = "dmy")]
    DayFirst,
    #[serde(rename = "mdy")]
    MonthFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Printed {
    Day(Date),
    /// Its first day.
    Month(Date),
    Either {
        day_first: Date,
        month_first: Date,
    },
}

impl Printed {
    /// Every one in `text`, in order. Each end of a range is its own.
    pub fn all(text: &str) -> Vec<Self> {
        grammar::printed(&tokens::of_print(text))
    }

    pub fn first(text: &str) -> Option<Self> {
        Self::all(text).into_iter().next()
    }

    pub fn earliest(self) -> Date {
        match self {
            Self::Day(date) | Self::Month(date) => date,
            Self::Either { day_first, month_first } => day_first.min(month_first),
        }
    }

    /// As an expiry: "valid until May 2026" holds through May.
    pub fn last_day(self, order: Option<DateOrder>) -> Option<Date> {
        Some(match self {
            Self::Day(date) => date,
            Self::Month(date) => date.last_of_month(),
            Self::Either { day_first, .. } if order? == DateOrder::DayFirst => day_first,
            Self::Either { month_first, .. } => month_first,
        })
    }
}

impl DateOrder {
    /// The order that a date such as 31/03/2026 gives away, if all such agree.
    pub fn among<'a>(texts: impl Iterator<Item = &'a str>) -> Option<Self> {
        let of_token = |token: tokens::Token| {
            let Printed::Day(date) = *grammar::printed(std::slice::from_ref(&token)).first()? else {
                return None;
            };
            let first: i8 = token.text.split(['-', '/', '.']).next()?.parse().ok()?;
            (date.day() > 12).then_some(if first == date.day() { Self::DayFirst } else { Self::MonthFirst })
        };
        let mut orders = texts.flat_map(tokens::of_print).filter_map(of_token);
        orders.next().filter(|first| orders.all(|other| other == *first))
    }
}
