//! A student with a folder and a memory of their own.

#![allow(dead_code, unreachable_pub, reason = "each test binary uses a part of this")]

#[path = "../../../../tests/support/tools.rs"]
pub mod tools;

use std::{fs, path::Path};

use precedent_base::{Date, RelPath};
use precedent_memory::Memory;
use precedent_runner::observed::Observed;
use precedent_syntax::{Document, Language};
use precedent_tutor::{
    Failure, Hint, History, Logbook, Occasion, Reader, Recorded, Rung, Sources, Success, View,
};
use tempfile::TempDir;

pub struct Student {
    pub folder: TempDir,
    pub memory: Memory,
    pub today: Date,
}

struct Files<'a>(&'a Path, Vec<RelPath>);

impl Sources for Files<'_> {
    fn locate(&self, path: &str) -> Option<RelPath> {
        self.1.iter().find(|file| self.0.join(file.as_str()) == self.0.join(path)).cloned()
    }

    fn files(&self) -> &[RelPath] {
        &self.1
    }

    fn read_elsewhere(&self, _: &Path, _: &RelPath) -> Option<Document> {
        None
    }

    fn saved_at(&self, path: &RelPath) -> Option<std::time::SystemTime> {
        self.0.join(path.as_str()).metadata().ok()?.modified().ok()
    }

    fn read(&self, path: &RelPath) -> Option<Document> {
        Some(Document::new(Language::of(path), &fs::read_to_string(self.0.join(path.as_str())).ok()?))
    }
}

impl Student {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            memory: Memory::at(folder.path().join(".memory.db")),
            folder,
            today: "2026-03-03".parse().unwrap(),
        }
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn logbook(&self) -> Logbook<'_> {
        Logbook::new(&self.memory, [], self.today)
    }

    pub fn history(&self) -> History {
        self.logbook().history().unwrap()
    }

    pub fn record(&self, failures: &[Failure], observed: &Observed) -> Vec<Recorded> {
        let occasion = Occasion {
            workspace: self.folder.path(),
            sources: &self.files(),
            source: Some("test"),
            observed,
            exercise_of: &|path| (path.map(ToString::to_string).unwrap_or_default(), Rung::Step),
        };
        let (told, saved) = self.logbook().record(failures, &occasion);
        saved.map(|()| told).unwrap()
    }

    /// The kinds that a passing run of this file resolves.
    pub fn pass(&self, path: &str) -> Vec<&'static str> {
        let success = Success { file: Some(path.into()), source: path.to_owned(), ..Success::default() };
        self.logbook().resolve(&success, &self.files()).unwrap().iter().map(|rule| rule.kind).collect()
    }

    pub fn read(&self, path: &str, text: &str) -> Vec<Hint> {
        let (path, history) = (RelPath::new(path), self.history());
        Reader::default().hints(&View {
            path: &path,
            document: &Document::new(Language::of(&path), text),
            typing_at: None,
            history: &history,
            today: self.today,
            exercise: path.as_str(),
            highest: Rung::Step,
            muted: &[],
            line_now: &|_| None,
        })
    }

    /// The kind and line of each hint.
    pub fn hints(&self, path: &str, text: &str) -> Vec<(&'static str, u32)> {
        self.read(path, text).iter().map(|hint| (hint.rule.kind, hint.finding.location.line())).collect()
    }

    fn files(&self) -> Files<'_> {
        let (mut files, mut pending) = (Vec::new(), vec![RelPath::default()]);
        while let Some(folder) = pending.pop() {
            for entry in fs::read_dir(self.folder.path().join(folder.as_str())).unwrap().flatten() {
                let path = folder.join(entry.file_name().to_str().unwrap());
                if entry.path().is_dir() { pending.push(path) } else { files.push(path) }
            }
        }
        Files(self.folder.path(), files)
    }
}
