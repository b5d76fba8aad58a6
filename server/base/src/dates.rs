//! Dates in English: finding "by Friday" in a sentence or "31-Mar-26" on a certificate, and writing "2 Oct".
//!
//! A phrase counts from the day on which it was said, since notes are often read days later.
//! The grammar is our own: crates such as `interim` take one whole phrase, find none in a sentence, and lack "by Friday".

mod calendar;
mod grammar;
mod printed;
#[cfg(test)]
mod tests;
mod tokens;

use std::ops::Range;

use jiff::SignedDuration;

pub use self::{
    printed::{DateOrder, Printed},
    tokens::{month_named, weekday_named},
};
use crate::{Date, words::count};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrase {
    /// In bytes, with the preposition.
    pub span: Range<usize>,
    /// As a deadline: a week's Friday, a month's last day, a range's later end.
    pub date: Date,
    /// The first and last of the days that it names. A week runs from Monday to Sunday.
    pub period: (Date, Date),
    /// What it could mean instead, as with "next Friday" or "3/4".
    pub alternative: Option<Date>,
    pub role: Role,
    /// It names its year, so it means the same on whatever day it is read.
    pub is_absolute: bool,
}

/// What the words around a date make of it, the firmest deadline first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// "by Friday", "due 2 Oct".
    Deadline,
    /// "on Friday", "tomorrow".
    Plain,
    /// "Friday's numbers", "since Monday", "last week".
    Mention,
}

/// Every date in `text`, in order.
pub fn find(text: &str, said_on: Date) -> Vec<Phrase> {
    grammar::phrases(&tokens::of(text), said_on, false)
}

/// A quick test: where it is false, neither [`find`] nor [`parse`] has a date in any part of `text`.
pub fn may_be_in(text: &str) -> bool {
    tokens::of(text).iter().any(tokens::Token::may_end_date)
}

/// The date that the whole of `text` is, as typed after a flag or a label.
pub fn parse(text: &str, said_on: Date) -> Option<Phrase> {
    let is_blank = |rest: &str| !rest.contains(char::is_alphanumeric);
    let first = grammar::phrases(&tokens::of(text), said_on, true).into_iter().next();
    first.filter(|phrase| is_blank(&text[..phrase.span.start]) && is_blank(&text[phrase.span.end..]))
}

/// "2 Oct", with the year if it is not that of `today`.
pub fn short(date: Date, today: Date) -> String {
    date.strftime(if date.year() == today.year() { "%-d %b" } else { "%-d %b %Y" }).to_string()
}

/// It stops at the ends of the calendar.
pub fn plus_days(date: Date, days: i64) -> Date {
    date.saturating_add(SignedDuration::from_hours(24 * days))
}

/// Negative if `to` is the earlier.
pub fn days_between(from: Date, to: Date) -> i64 {
    from.duration_until(to).as_hours() / 24
}

/// "due today", "due in 3 days", "1 day overdue".
pub fn countdown(due: Date, today: Date) -> String {
    match days_between(today, due) {
        0 => "due today".to_owned(),
        1 => "due tomorrow".to_owned(),
        days @ 2.. => format!("due in {days} days"),
        days => format!("{} overdue", count(days.unsigned_abs() as usize, "day")),
    }
}
