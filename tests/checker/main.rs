//! Runs each file under `tests/scenarios/` as a test. tests/checker/README.md describes the format.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod expected;
mod player;
mod script;
#[path = "../support/mod.rs"]
mod support;

use std::{
    fs,
    panic::{self, AssertUnwindSafe},
    path::{Path, PathBuf},
    process::ExitCode,
};

use libtest_mimic::{Arguments, Failed, Trial};
use player::Player;

fn main() -> ExitCode {
    let top = support::repository().join("tests/scenarios");
    let trials = scenarios(&top).into_iter().map(|file| {
        let name = file.strip_prefix(&top).unwrap().with_extension("").to_string_lossy().replace('\\', "/");
        Trial::test(name, move || play(&file))
    });
    // A failure is reported with its step, which says more than the checker's own line would.
    panic::set_hook(Box::new(|_| {}));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

/// A name that starts with `_` is only for `include`.
fn scenarios(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(scenarios(&path));
        } else if !path.file_name().unwrap().to_string_lossy().starts_with(['_', '.']) {
            files.push(path);
        }
    }
    files.sort();
    files
}

fn play(file: &Path) -> Result<(), Failed> {
    let steps = script::read(file)?;
    let mut player = Player::new();
    panic::catch_unwind(AssertUnwindSafe(|| player.play(&steps))).map_err(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("{}\n{}", player.step, message.unwrap_or_default()).into()
    })
}
