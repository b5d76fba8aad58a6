//! What must hold when things go wrong. `docs/safety.md` states the promises that these tests keep.

mod agreement;
mod bad_memories;
mod branches;
mod durability;
mod everything;
mod formats;
#[cfg(unix)]
mod hostile;
#[cfg(unix)]
mod limits;
mod project;
mod stale;
mod transport;

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use precedent_memory::rusqlite::Connection;
use serde_json::{Value, json};

use crate::{
    recall::assert_holds,
    support::{Editor, Outcome, Sandbox},
};

const COURSE: &str = "course-api/src/main/java/edu/campus/courses/Course.java";
const FIELD: &str = "        String description,\n";
const WARNING: &str = "E-Learning App depends on description";

/// The example, committed.
fn campus() -> Sandbox {
    let sandbox = Sandbox::with_copy_of("examples/campus");
    sandbox.commit();
    sandbox
}

fn replace_in(sandbox: &Sandbox, path: &str, old: &str, new: &str) {
    assert_holds(&sandbox.read(path), &[old]);
    sandbox.write(path, sandbox.read(path).replace(old, new));
}

fn memory_file(sandbox: &Sandbox) -> PathBuf {
    sandbox.json(&["memory", "path"])["path"].as_str().unwrap().into()
}

fn personal_file(sandbox: &Sandbox) -> PathBuf {
    sandbox.home.join("personal/memory.db")
}

/// What a command that must succeed prints.
#[track_caller]
fn succeed(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let outcome = sandbox.run(arguments);
    assert_eq!(outcome.status, 0, "{arguments:?}: {outcome:#?}");
    outcome.stdout
}

fn all_said(outcome: &Outcome) -> String {
    format!("{}{}", outcome.stdout, outcome.stderr)
}

/// Read with SQLite alone, so that Precedent cannot vouch for itself.
fn column(file: &Path, query: &str) -> Vec<String> {
    let db = Connection::open(file).unwrap();
    let mut rows = db.prepare(query).unwrap();
    rows.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[track_caller]
fn assert_sound(file: &Path) {
    assert_eq!(column(file, "PRAGMA integrity_check"), ["ok"]);
    let unpaired = "SELECT text FROM facts WHERE row NOT IN (SELECT rowid FROM search)
                    UNION ALL SELECT 'row ' || rowid FROM search WHERE rowid NOT IN (SELECT row FROM facts)";
    assert_eq!(column(file, unpaired), [""; 0], "the facts and their search index differ");
}

/// Every file and folder beneath `folder`, following no link.
fn entries_in(folder: &Path) -> Vec<PathBuf> {
    let with_inner = |entry: fs::DirEntry| {
        let inner = if entry.file_type().unwrap().is_dir() { entries_in(&entry.path()) } else { Vec::new() };
        [vec![entry.path()], inner].concat()
    };
    fs::read_dir(folder).unwrap().map(Result::unwrap).flat_map(with_inner).collect()
}

/// A launcher that runs `script` in a shell, where `"$@"` is the command.
#[cfg(unix)]
fn shell(script: &str) -> Vec<String> {
    ["sh", "-c", script, "sh"].map(str::to_owned).to_vec()
}

/// A memory in the first format, with this many facts.
fn write_first_format(file: &Path, facts: usize) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    let schema = include_str!("../../../server/memory/migrations/001_facts.sql");
    let rows = format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {facts})
         INSERT INTO facts (id, kind, key, text, data, source, learnt, valid_from)
         SELECT printf('%012x', n), 'note', n, 'Old fact ' || n, '{{}}', 'typed', '2025-01-01', '2025-01-01' FROM numbers"
    );
    let all = format!("BEGIN; {schema}; {rows}; PRAGMA user_version = 1; COMMIT");
    Connection::open(file).unwrap().execute_batch(&all).unwrap();
}
