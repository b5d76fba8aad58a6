//! What is said where results are missing or stale.

use std::fmt;

use crate::{Location, Malformed, Position, Range, RelPath};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    pub location: Option<Location>,
    pub message: String,
}

impl Note {
    pub fn general(message: impl fmt::Display) -> Self {
        Self { location: None, message: message.to_string() }
    }

    pub fn malformed(path: &RelPath, malformed: Malformed) -> Self {
        let start = Position { line: malformed.line - 1, ..Position::default() };
        let location = Location { path: path.clone(), range: Range { start, end: start } };
        Self { location: Some(location), message: malformed.to_string() }
    }

    pub fn skipped(path: &RelPath, cause: impl fmt::Display) -> Self {
        let location = Location { path: path.clone(), range: Range::default() };
        Self { location: Some(location), message: format!("this file was not checked: {cause}") }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{}: ", location.place())?;
        }
        f.write_str(&self.message)
    }
}
