//! Plain types that every part of Precedent shares. Nothing here does I/O or reads the clock.

mod agenda;
pub mod dates;
mod encoding;
mod finding;
mod lines;
mod note;
mod path;
mod rule;
mod span;
pub mod text;
pub mod words;

pub use agenda::{AgendaItem, AgendaKind};
pub use encoding::{Decoded, Malformed};
pub use finding::{Edit, Finding, Fix, Related, Severity, Tag, short_id};
pub use jiff::civil::Date;
pub use lines::{LineIndex, Units};
pub use note::Note;
pub use path::RelPath;
pub use rule::RulePage;
pub use span::{Location, Position, Range, Span, TextChange};
