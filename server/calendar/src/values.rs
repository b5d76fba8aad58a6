//! The values of properties: text, dates and durations.

use jiff::{
    SignedDuration, Span,
    civil::{Date, DateTime, Time},
};
use precedent_base::text::{printable_line, truncated};

/// A date as it stands in the file, before its zone is looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Written {
    Day(Date),
    Local(DateTime),
    Utc(DateTime),
}

impl Written {
    /// The value's form decides, since exports get `VALUE=DATE` wrong in both directions.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let plain = text.trim().to_ascii_uppercase().replace(['-', ':'], "");
        let (date, time) = plain.split_once('T').unwrap_or((plain.trim_end_matches('Z'), ""));
        let (clock, is_utc) = time.strip_suffix('Z').map_or((time, false), |clock| (clock, true));
        let parsed = || {
            let date = Date::strptime("%Y%m%d", date).ok().filter(|_| date.len() == 8)?;
            let time = match clock.split('.').next()? {
                "" => return Some(Self::Day(date)),
                "240000" => return Some(Self::timed(date.tomorrow().ok()?.into(), is_utc)),
                short if short.len() == 4 => Time::strptime("%H%M", short),
                full => Time::strptime("%H%M%S", full),
            };
            Some(Self::timed(date.to_datetime(time.ok()?), is_utc))
        };
        parsed().ok_or_else(|| format!("`{}` is not a date", line(text, 40)))
    }

    fn timed(at: DateTime, is_utc: bool) -> Self {
        if is_utc { Self::Utc(at) } else { Self::Local(at) }
    }

    pub(crate) fn datetime(self) -> DateTime {
        match self {
            Self::Day(date) => date.into(),
            Self::Local(at) | Self::Utc(at) => at,
        }
    }
}

/// Days and weeks are counted as 24 hours each.
pub(crate) fn duration(text: &str) -> Result<SignedDuration, String> {
    let span = text.trim().trim_end_matches(['T', 't']).parse::<Span>();
    span.and_then(|span| span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()))
        .map_err(|_| format!("`{}` is not a duration", line(text, 40)))
}

/// The parts between unescaped commas, still escaped.
pub(crate) fn list(text: &str) -> impl Iterator<Item = &str> {
    let mut is_escaped = false;
    text.split(move |character| {
        let was_escaped = std::mem::take(&mut is_escaped);
        is_escaped = character == '\\' && !was_escaped;
        character == ',' && !was_escaped
    })
    .filter(|part| !part.trim().is_empty())
}

/// Text without its escapes, on one line of at most `most` characters.
pub(crate) fn line(text: &str, most: usize) -> String {
    let (mut plain, mut characters) = (String::new(), text.chars().take(most * 4));
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next() {
                Some('n' | 'N') => plain.push(' '),
                Some(escaped @ ('\\' | ',' | ';' | ':' | '"')) => plain.push(escaped),
                other => plain.extend(['\\'].into_iter().chain(other)),
            },
            _ => plain.push(character),
        }
    }
    // Moodle writes titles as HTML.
    truncated(&printable_line(&html_escape::decode_html_entities(&plain)), most)
}
