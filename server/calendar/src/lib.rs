//! iCalendar (RFC 5545) as Canvas, Moodle, Google and Outlook write it: bytes to series, and series to occurrences.

mod deadline;
mod expand;
mod lines;
mod read;
mod reader;
mod rule;
mod series;
mod values;
mod when;
mod zone;

pub use read::{Calendar, Error, MAX_BYTES, Problem, read};
pub use series::{Entry, Occurrence, Occurrences, Series, State};
pub use when::When;
