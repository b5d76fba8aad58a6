//! Reading a text that is piped in or pasted.

use std::io::{self, IsTerminal, Read};

use anyhow::Context as _;
use precedent_project::{MAX_FILE_BYTES, decode};

use super::output;

/// All of standard input. At a terminal it first asks for `what`.
pub(super) fn pasted(what: &str) -> anyhow::Result<String> {
    if io::stdin().is_terminal() {
        let end = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
        output::aside(&format!("Paste {what}, then press {end} on an empty line.\n"));
    }
    let mut bytes = Vec::new();
    io::stdin().take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).context("cannot read the input")?;
    Ok(decode(&bytes).context("cannot use the input")?.text)
}
