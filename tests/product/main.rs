//! Tests of the built program, through its command line and its protocol.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

#[path = "../support/mod.rs"]
mod support;

mod answers;
mod api;
mod brief;
mod campus;
mod command_line;
mod faults;
mod oracle;
mod promises;
mod protocol;
mod recall;
mod references;
mod safety;
mod stories;
mod tutor;
