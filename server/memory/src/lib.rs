//! The memory: one SQLite file per workspace, holding facts and their timelines.
//!
//! A feature may add tables. They are exported, imported and forgotten with no code here, provided that a row
//! about a fact holds the fact's id, and that a column holding another row's number is declared `REFERENCES`.
//! Facts are scrubbed of secrets here; text for another table passes through [`scrub_document`] first.

pub mod browse;
mod connection;
mod error;
mod export;
mod facts;
mod file;
mod forget;
mod import;
mod journal;
pub mod log;
mod meaning;
mod merge;
mod migrations;
mod schema;
mod scrubbing;
mod search;
#[cfg(test)]
mod tests;
mod words;

pub use connection::Memory;
pub use error::{Error, Result};
pub use facts::{Fact, Facts, NewFact, Retained};
pub use forget::Forgotten;
pub use journal::{Journal, is_on_network_drive};
pub use meaning::{BEARING_RELEVANCE, Meaning, Models};
pub use merge::Imported;
pub use precedent_base::text::estimate_tokens;
pub use precedent_secrets::{MARK as SECRET_MARK, scrub, scrub_document};
pub use rusqlite;
pub use search::{Filter, Hit, Query, search, unknown_words};
pub use words::search_terms;
