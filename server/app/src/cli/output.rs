//! Writing to the terminal. Colour is dropped where it cannot be shown, and a closed pipe is no error.

use std::io::{self, Write};

use anyhow::Context;
use serde::Serialize;

pub(super) const ERROR: &str = "\x1b[1;91merror\x1b[0m";
pub(super) const NOTE: &str = "\x1b[1;92mnote\x1b[0m";

/// `text` may hold colour codes, so what it quotes must have passed through `terminal_text`.
pub(super) fn styled(text: &str) -> anyhow::Result<()> {
    write(anstream::stdout().lock(), text)
}

pub(super) fn json(value: &impl Serialize) -> anyhow::Result<()> {
    write(io::stdout().lock(), &(serde_json::to_string_pretty(value)? + "\n"))
}

/// As [`styled`], to standard error.
pub(super) fn aside(text: &str) {
    write(anstream::stderr().lock(), text).ok();
}

fn write(mut stream: impl Write, text: &str) -> anyhow::Result<()> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the output"),
    }
}
