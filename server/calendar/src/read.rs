//! Reading a whole file, and what can be wrong with one.

use std::fmt;

use precedent_base::Decoded;
use serde::Serialize;

use crate::{
    Series,
    events::{Reader, summary_of},
    lines::{calendars, decoded},
};

pub const MAX_BYTES: usize = 32 << 20;
const MOST_ENTRIES: usize = 50_000;

#[derive(Debug, Default)]
pub struct Calendar {
    /// As the file names itself. It may be empty.
    pub name: String,
    pub series: Vec<Series>,
    pub problems: Vec<Problem>,
    /// How many tasks have no date, and so were left out.
    pub undated: usize,
    /// The text ends before its `END:VCALENDAR`, so events may be missing.
    pub is_cut: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub line: u32,
    pub summary: String,
    pub cause: String,
    /// Whether the event was kept all the same.
    pub kept: bool,
    #[serde(skip)]
    pub uid: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("it is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("it has more than the limit of {MOST_ENTRIES} events")]
    TooMany,
    #[error("line {line} nests deeper than the limit of {most}")]
    TooDeep { line: u32, most: usize },
    #[error("it is empty")]
    Empty,
    #[error("it is a zip archive. Unpack it, and add the .ics files inside")]
    Archive,
    #[error("it is a web page, not a calendar. Look for the link named iCal, Calendar Feed or Export")]
    WebPage,
    #[error("it is not an iCalendar file: it has no BEGIN:VCALENDAR")]
    NotACalendar,
}

pub fn read(bytes: &[u8]) -> Result<Calendar, Error> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::TooLarge);
    }
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(Error::Archive);
    }
    let Decoded { text, malformed } = decoded(bytes);
    let components = calendars(&text)?;
    if components.is_empty() {
        return Err(match text.trim_start().bytes().next() {
            None => Error::Empty,
            Some(b'<') => Error::WebPage,
            Some(_) => Error::NotACalendar,
        });
    }
    if components.iter().map(|calendar| calendar.children.len()).sum::<usize>() > MOST_ENTRIES {
        return Err(Error::TooMany);
    }
    let mut found = Calendar::default();
    for calendar in &components {
        Reader::new(calendar, &mut found).read_all();
    }
    if let Some(malformed) = malformed {
        let mut parts = components.iter().flat_map(|calendar| &calendar.children);
        let summary = parts.rfind(|part| part.line <= malformed.line).map_or(found.name.clone(), summary_of);
        let (line, cause) = (malformed.line, malformed.to_string());
        found.problems.push(Problem { line, summary, cause, kept: true, uid: String::new() });
    }
    // Files that were joined end to end can each hold the same series.
    found.series.reverse();
    found.series.sort_by(|a, b| a.uid.cmp(&b.uid));
    found.series.dedup_by(|a, b| a.uid == b.uid);
    found.problems.sort_by_key(|problem| problem.line);
    found.problems.dedup();
    Ok(found)
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = if self.kept { "was kept, but" } else { "was left out:" };
        write!(f, "line {}: \"{}\" {outcome} {}", self.line, self.summary, self.cause)
    }
}
