//! What must hold when things go wrong. `docs/safety.md` states the promises that these tests keep.

mod agreement;
mod project;

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::support::Sandbox;

fn memory_file(sandbox: &Sandbox) -> PathBuf {
    sandbox.json(&["memory", "path"])["path"].as_str().unwrap().into()
}

/// Every file and folder beneath `folder`, following no link.
fn entries_in(folder: &Path) -> Vec<PathBuf> {
    let with_inner = |entry: fs::DirEntry| {
        let inner = if entry.file_type().unwrap().is_dir() { entries_in(&entry.path()) } else { Vec::new() };
        [vec![entry.path()], inner].concat()
    };
    fs::read_dir(folder).unwrap().map(Result::unwrap).flat_map(with_inner).collect()
}
