//! The memory: one SQLite file per workspace, holding facts and their timelines.

mod connection;
mod error;
mod facts;
mod migrations;
mod secrets;

pub use connection::Memory;
pub use error::{Error, Result};
pub use facts::{Fact, Facts, NewFact, Retained};
pub use rusqlite;
pub use secrets::scrub;
