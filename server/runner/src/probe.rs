//! A run's temporary folder, and the files through which the probe inside the program answers.
//!
//! Files work on every system, where signals do not. The probes' sources are in `probes/`.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use tempfile::TempDir;

use crate::{java::Debugger, observed::Observed};

const ANSWER_TIME: Duration = Duration::from_millis(2500);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StackFrame {
    /// A path for Python, a bare file name for Java.
    pub file: String,
    /// For Java, with its package and class.
    pub function: String,
    pub line: u32,
}

pub(crate) struct Probe {
    folder: TempDir,
    /// Java's variables can be read only from outside.
    pub debugger: Option<Debugger>,
}

impl Probe {
    pub(crate) fn new() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("precedent-run-").tempdir()?;
        let probe = Self { folder, debugger: None };
        fs::create_dir(probe.scratch())?;
        Ok(probe)
    }

    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// For the program's own temporary files.
    pub(crate) fn scratch(&self) -> PathBuf {
        self.folder().join("tmp")
    }

    /// Asks the running program where it is. Empty if it does not answer in time.
    pub(crate) fn stack(&self, mut is_running: impl FnMut() -> bool) -> Vec<StackFrame> {
        let deadline = Instant::now() + ANSWER_TIME;
        if fs::write(self.folder().join("where"), "").is_ok() {
            while !self.folder().join("stack").exists() && Instant::now() < deadline && is_running() {
                std::thread::sleep(Duration::from_millis(10));
            }
        }
        if let Some(debugger) = &self.debugger {
            debugger.sample_passes();
        }
        let frame = |row: &str| {
            let mut cells = row.splitn(3, '\t');
            let line = cells.next()?.parse().ok()?;
            Some(StackFrame { line, function: cells.next()?.into(), file: cells.next()?.into() })
        };
        let rows = fs::read_to_string(self.folder().join("stack")).unwrap_or_default();
        rows.lines().rev().filter_map(frame).collect()
    }

    /// Whether the program has loaded a library for windows, and so may run for as long as it likes.
    pub(crate) fn has_window(&self) -> bool {
        self.folder().join("window").exists()
    }

    /// Each process of the run leaves notes of its own.
    pub(crate) fn observed(&self) -> Observed {
        let mut observed = self.debugger.as_ref().map(Debugger::observed).unwrap_or_default();
        for file in fs::read_dir(self.folder()).into_iter().flatten().flatten().map(|entry| entry.path()) {
            if file.extension() == Some("json".as_ref())
                && let Ok(notes) = serde_json::from_slice(&fs::read(file).unwrap_or_default())
            {
                observed.extend(notes);
            }
        }
        observed
    }
}
