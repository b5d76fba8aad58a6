//! Forgetting, checked against the bytes on disk.

use std::fs;

use serde_json::json;

use super::Scratch;
use crate::{Memory, log};

const DAY: &str = "2026-05-01";

fn files_holding(memory: &Scratch, word: &str) -> usize {
    let files =
        fs::read_dir(memory.folder.path()).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap());
    files.filter(|bytes| bytes.windows(word.len()).any(|window| window == word.as_bytes())).count()
}

#[test]
fn nothing_of_a_forgotten_fact_stays_on_disk() {
    let memory = Scratch::new();
    let kept = memory.note("other", "an ordinary note", DAY);
    memory.note("subject", "first zqxjkvw", DAY);
    let id = memory.note("subject", "second zqxjkvw", DAY);
    let page = memory.keep("explanation", "e", "on zqxjkvw", DAY, json!({"derived_from": [id]}));
    let summary = memory.keep("summary", "s", "of zqxjkvw", DAY, json!({"derived_from": [kept, page]}));
    memory.keep("note", "neighbour", "a neighbour", DAY, json!({"near": id}));
    memory.write(|db| log::recalled(db, "ask about zqxjkvw", &[&kept, &id])).unwrap();
    memory.sql(&format!(
        "CREATE TABLE later (row INTEGER PRIMARY KEY, fact TEXT, excerpt TEXT);
         CREATE TABLE later_parts (later INTEGER REFERENCES later, part TEXT);
         INSERT INTO later VALUES (1, '{id}', 'zqxjkvw'), (2, '{kept}', 'stays');
         INSERT INTO later_parts VALUES (1, 'zqxjkvw'), (2, 'stays');"
    ));
    let backup = memory.path().with_extension("format-3.backup");
    memory.read(|db| db.backup(rusqlite::MAIN_DB, &backup, None::<fn(_)>)).unwrap();
    let editor = Memory::at(memory.path());
    editor.outside_version().unwrap();
    assert!(files_holding(&memory, "qxjkvw") >= 2);

    let forgotten = memory.forget(&[&id]).unwrap();
    assert_eq!((forgotten.derived, forgotten.unwiped), (vec![page, summary], vec![]));
    assert_eq!(files_holding(&memory, "qxjkvw"), 0);
    assert_eq!(memory.column("SELECT key FROM facts ORDER BY row"), ["other", "neighbour"]);
    assert_eq!(memory.column("SELECT part FROM later_parts"), ["stays"]);
    assert_eq!(memory.find("ordinary zqxjkvw"), ["an ordinary note"]);
}

#[test]
fn a_second_forgetting_is_as_thorough_as_the_first() {
    let memory = Scratch::new();
    let ids = ["zqxjkvw", "wvkjxqz"].map(|word| (word, memory.note(word, word, DAY)));
    memory.note("other", "stays", DAY);
    for (word, id) in ids {
        memory.forget(&[&id]).unwrap();
        assert_eq!(files_holding(&memory, &word[1..]), 0);
    }
}

#[test]
fn a_backup_that_cannot_be_cleaned_is_named() {
    let memory = Scratch::new();
    let id = memory.note("a", "text", DAY);
    let backup = memory.file("memory.format-1.backup", "not a database, but long enough to have a header");
    assert_eq!(memory.forget(&[&id]).unwrap().unwiped[0].0, backup);
}
