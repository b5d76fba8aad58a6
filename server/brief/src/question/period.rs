//! The days that a question asks about.

use std::ops::Range;

use precedent_base::{
    Date,
    dates::{self, plus_days},
};

/// How far ahead a question with no end looks.
pub(super) const YEAR: i64 = 366;

pub(super) struct Period {
    /// Both are included.
    pub(super) from: Date,
    pub(super) to: Date,
    /// The words that name it.
    pub(super) span: Range<usize>,
}

impl Period {
    /// "Tomorrow" is that day, "by Friday" all days until then, and "after Friday" all days from Saturday.
    pub(super) fn in_question(question: &str, today: Date) -> Option<Self> {
        let mut phrases = dates::find(question, today).into_iter();
        let (first, second) = (phrases.next()?, phrases.next());
        let ((start, end), mut span) = (first.period, first.span.clone());
        let (before, words) = (question[..span.start].trim_end(), question[span.clone()].to_lowercase());
        let uses = |choices: &[&str]| words.split_whitespace().any(|word| choices.contains(&word));
        let opens = |lead: &str| words.starts_with(lead) && !uses(&["to", "through", "-"]);
        let is_between =
            before.get(before.len().saturating_sub(7)..).is_some_and(|it| it.eq_ignore_ascii_case("between"));
        let is_joined =
            |it: &dates::Phrase| ["", "and", "but"].contains(&question[span.end..it.span.start].trim());
        let from_start = if opens("after") { plus_days(end, 1) } else { start };
        let (from, to) = match second.filter(is_joined) {
            Some(second) if second.period.1 >= from_start => {
                span = if is_between { before.len() - 7 } else { span.start }..second.span.end;
                (from_start, second.period.1)
            }
            _ if opens("after") || opens("from") || opens("starting") => {
                (from_start, plus_days(from_start.max(today), YEAR))
            }
            _ if opens("since") => (start.min(today), today),
            _ if uses(&[
                "by",
                "before",
                "until",
                "till",
                "within",
                "days",
                "weeks",
                "months",
                "fortnight",
            ]) =>
            {
                (if first.date < today { Date::MIN } else { today }, first.date)
            }
            _ => (start, end),
        };
        Some(Self { from, to, span })
    }
}
