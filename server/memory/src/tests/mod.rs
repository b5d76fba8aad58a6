//! Tests that use a whole memory file.

mod forget;
mod search;
mod transfer;

use std::{ops::Deref, path::PathBuf};

use serde_json::{Value, json};

use crate::{Facts, Filter, Memory, NewFact, Query};

struct Scratch {
    memory: Memory,
    folder: tempfile::TempDir,
}

impl Deref for Scratch {
    type Target = Memory;

    fn deref(&self) -> &Memory {
        &self.memory
    }
}

impl Scratch {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { memory: Memory::at(folder.path().join("memory.db")), folder }
    }

    fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        path
    }

    fn note(&self, key: &str, text: &str, day: &str) -> String {
        self.keep("note", key, text, day, json!({}))
    }

    fn keep(&self, kind: &str, key: &str, text: &str, day: &str, data: Value) -> String {
        let valid_from = day.parse().unwrap();
        let fact = NewFact { kind, key, text, data, source: "test", valid_from };
        self.write(|db| db.retain(fact, valid_from)).unwrap().id
    }

    fn end(&self, key: &str, day: &str) {
        assert!(self.write(|db| db.end_fact("note", key, day.parse().unwrap())).unwrap());
    }

    fn sql(&self, statements: &str) {
        self.write(|db| db.execute_batch(statements)).unwrap();
    }

    fn column(&self, query: &str) -> Vec<String> {
        self.read(|db| db.prepare(query)?.query_map([], |row| row.get(0))?.collect()).unwrap()
    }

    fn find_with(&self, query: &Query<'_>) -> Vec<String> {
        self.read(|db| crate::search(db, query)).unwrap().into_iter().map(|hit| hit.fact.text).collect()
    }

    fn find(&self, text: &str) -> Vec<String> {
        self.find_with(&query(text, Filter::default()))
    }
}

fn query(text: &str, filter: Filter) -> Query<'_> {
    Query { text, filter, limit: 10, tokens: None, today: "2026-06-01".parse().unwrap() }
}
