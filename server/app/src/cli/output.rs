//! Writing to the terminal. Colour is dropped where it cannot be shown, and a closed pipe is no error.

use std::io::{self, IsTerminal, Write};

use anyhow::Context;
use precedent_base::words::terminal_text;
use serde::Serialize;

pub(super) const ERROR: &str = "\x1b[1;91merror\x1b[0m";
pub(super) const NOTE: &str = "\x1b[1;92mnote\x1b[0m";

/// `text` may hold colour codes, so what it quotes must have passed through `terminal_text`.
pub(super) fn styled(text: &str) -> anyhow::Result<()> {
    write(anstream::stdout().lock(), text).map(drop)
}

/// Writes `text` untouched. False if the reader has gone.
pub(super) fn exact(text: &str) -> anyhow::Result<bool> {
    write(io::stdout().lock(), text)
}

pub(super) fn json(value: &impl Serialize) -> anyhow::Result<()> {
    exact(&(serde_json::to_string_pretty(value)? + "\n")).map(drop)
}

/// As [`styled`], to standard error.
pub(super) fn aside(text: &str) {
    write(anstream::stderr().lock(), text).ok();
}

/// Names a slow step, for whoever is watching a terminal.
pub(super) fn progress(step: &str) {
    if io::stderr().is_terminal() {
        aside(&format!("{}...\n", terminal_text(step)));
    }
}

/// One line that each call replaces, at a terminal. An empty message clears it.
pub(super) fn show_progress(message: &str) {
    if io::stderr().is_terminal() {
        eprint!("\r\x1b[K{}", terminal_text(message).chars().take(78).collect::<String>());
    }
}

fn write(mut stream: impl Write, text: &str) -> anyhow::Result<bool> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true).context("cannot write the output"),
    }
}
