//! Files that the user names, and Precedent's own.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::anyhow;
use precedent_project::{Unreadable, read_up_to};

/// As a root is spelt, with links resolved as far as the path still exists.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let found = path.ancestors().find_map(|part| {
        let mut whole = dunce::canonicalize(part).ok()?;
        whole.extend(path.strip_prefix(part).ok()?);
        Some(whole)
    });
    found.unwrap_or(path)
}

/// The error is a bare cause, to follow "cannot read FILE".
pub(crate) fn bytes_up_to(path: &Path, limit: usize) -> anyhow::Result<Vec<u8>> {
    read_up_to(path, limit).map_err(|cause| match cause {
        Unreadable::Io(cause) => anyhow!(cause),
        other => other.into(),
    })
}

/// A new file is for its owner alone.
pub(crate) fn write_private(path: &Path, text: &str) -> io::Result<()> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(true).open(path)?.write_all(text.as_bytes())
}
