//! iCalendar (RFC 5545) as Canvas, Moodle, Google and Outlook write it: bytes to series, and series to occurrences.
//!
//! It is our own, since `calcard` lists a moved instance twice and lets one endless rule use up every series' limit.

mod deadline;
mod events;
mod expand;
mod lines;
mod read;
mod rule;
mod series;
mod values;
mod when;
mod zone;

pub use read::{Calendar, Error, MAX_BYTES, Problem, read};
pub use series::{Entry, Occurrence, Occurrences, Series, State};
pub use when::When;
