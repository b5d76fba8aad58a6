//! A run's temporary folder, and the files through which the probe inside the program answers.
//!
//! Files work on every system, where signals do not. The probes' sources are in `probes/`.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use tempfile::TempDir;

const ANSWER_TIME: Duration = Duration::from_millis(1500);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StackFrame {
    /// A path for Python, a bare file name for Java.
    pub file: String,
    /// For Java, with its package and class.
    pub function: String,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Length(i64),
    Number(i64),
}

pub(crate) struct Probe(TempDir);

impl Probe {
    pub(crate) fn new() -> io::Result<Self> {
        let probe = Self(tempfile::Builder::new().prefix("precedent-run-").tempdir()?);
        fs::create_dir(probe.scratch())?;
        Ok(probe)
    }

    pub(crate) fn folder(&self) -> &Path {
        self.0.path()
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
        let mut frames = self.rows("stack", |line, function, file| {
            Some(StackFrame { file: file.into(), function: function.into(), line: line.parse().ok()? })
        });
        frames.reverse();
        frames
    }

    pub(crate) fn values(&self) -> Vec<(String, Measure)> {
        self.rows("values", |name, what, amount| {
            let measure = if what == "length" { Measure::Length } else { Measure::Number };
            Some((name.to_owned(), measure(amount.parse().ok()?)))
        })
    }

    fn rows<T>(&self, name: &str, read: impl Fn(&str, &str, &str) -> Option<T>) -> Vec<T> {
        let text = fs::read_to_string(self.folder().join(name)).unwrap_or_default();
        let row = |line: &str| {
            let mut cells = line.splitn(3, '\t');
            read(cells.next()?, cells.next()?, cells.next()?)
        };
        text.lines().filter_map(row).collect()
    }
}
