//! Erasing a fact from every table, the search index, the vectors, the file's free space and the backups.
//!
//! A feature's own row belongs to a fact when one of its columns holds the fact's id.

use std::{
    fs,
    path::{Path, PathBuf},
};

use rusqlite::{Connection, OpenFlags};
use rustc_hash::FxHashSet;

use crate::{
    Error, Memory, Result, log,
    schema::{self, Table, quoted},
};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Forgotten {
    /// The facts that were written from it, and went with it.
    pub derived: Vec<String>,
    /// Files that may still hold its bytes, each with the reason.
    pub unwiped: Vec<(PathBuf, String)>,
}

impl Memory {
    /// Erases every value that the facts with these ids have had. It cannot be undone.
    pub fn forget(&self, ids: &[&str]) -> Result<Forgotten> {
        let derived = self.write(|db| {
            // Logged first, so that the log's last row stays and its numbers never go back.
            log::add(db, "forgot", "on request", &[])?;
            erase(db, ids)
        })?;
        let mut outcomes = vec![(self.path().to_owned(), self.outside_transaction(wipe_free_space))];
        outcomes.push((self.vectors_file(), self.forget_vectors()));
        for backup in self.backups() {
            outcomes.push((backup.clone(), erase_in_backup(&backup, ids)));
        }
        let failed = outcomes.into_iter().filter_map(|(path, done)| Some((path, done.err()?.to_string())));
        Ok(Forgotten { derived, unwiped: failed.collect() })
    }

    /// The copies that were made before migrations.
    pub fn backups(&self) -> Vec<PathBuf> {
        let files = self.path().parent().and_then(|folder| fs::read_dir(folder).ok());
        let paths = files.into_iter().flatten().flatten().map(|entry| entry.path());
        let is_ours = |path: &PathBuf| path.with_extension("").file_stem() == self.path().file_stem();
        paths.filter(|path| path.extension().is_some_and(|end| end == "backup") && is_ours(path)).collect()
    }
}

fn erase_in_backup(path: &Path, ids: &[&str]) -> Result<()> {
    let run = || {
        let mut db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        let transaction = db.transaction()?;
        erase(&transaction, ids)?;
        transaction.commit()?;
        wipe_free_space(&db)
    };
    run().map_err(|cause| Error::sqlite(path, cause))
}

/// Returns the ids of the derived facts.
fn erase(db: &Connection, named: &[&str]) -> rusqlite::Result<Vec<String>> {
    let mut ids: Vec<String> = db
        .prepare(
            "WITH RECURSIVE links (source, derived) AS MATERIALIZED (
                 SELECT CAST(value AS TEXT), facts.id FROM facts, json_each(data, '$.derived_from')
                 WHERE instr(data, 'derived_from')
             ), gone (id) AS (
                 SELECT value FROM json_each(?1) UNION SELECT derived FROM gone JOIN links ON source = gone.id
             ) SELECT id FROM gone",
        )?
        .query_map([serde_json::json!(named).to_string()], |row| row.get(0))?
        .collect::<rusqlite::Result<_>>()?;
    db.pragma_update(None, "defer_foreign_keys", true)?;
    for table in schema::tables(db)? {
        let mut delete = db.prepare(&format!("DELETE FROM {} WHERE rowid = ?1", quoted(&table.name)))?;
        rows_about(db, &table, &ids)?.into_iter().try_for_each(|row| delete.execute([row]).map(drop))?;
    }
    delete_orphans(db)?;
    if db.table_exists(None::<&str>, "search")? {
        // Until its segments are merged, the index keeps a deleted row's words.
        db.execute("INSERT INTO search (search) VALUES ('optimize')", [])?;
    }
    ids.retain(|gone| !named.contains(&gone.as_str()));
    Ok(ids)
}

/// One pass over the table, however many ids there are: a calendar takes thousands of events with it.
fn rows_about(db: &Connection, table: &Table, ids: &[String]) -> rusqlite::Result<Vec<i64>> {
    let lengths: FxHashSet<_> = ids.iter().map(String::len).filter(|&length| length > 0).collect();
    let ids: FxHashSet<_> = ids.iter().map(String::as_bytes).collect();
    let holds_one =
        |cell: &[u8]| lengths.iter().any(|&length| cell.windows(length).any(|it| ids.contains(it)));
    let columns = table.columns.iter().filter(|&column| table.name != "facts" || column == "id");
    let columns: Vec<_> = columns.map(|column| quoted(column)).collect();
    let mut all =
        db.prepare(&format!("SELECT rowid, {} FROM {}", columns.join(", "), quoted(&table.name)))?;
    let (mut rows, mut found) = (all.query([])?, Vec::new());
    while let Some(row) = rows.next()? {
        let mut cells = (1..=columns.len()).filter_map(|index| row.get_ref(index).ok()?.as_bytes().ok());
        if cells.any(holds_one) {
            found.push(row.get(0)?);
        }
    }
    Ok(found)
}

fn delete_orphans(db: &Connection) -> rusqlite::Result<()> {
    loop {
        let orphans: Vec<(String, i64)> = db
            .prepare("SELECT \"table\", rowid FROM pragma_foreign_key_check")?
            .query_map([], |row| row.try_into())?
            .collect::<rusqlite::Result<_>>()?;
        if orphans.is_empty() {
            return Ok(());
        }
        for (table, row) in orphans {
            db.execute(&format!("DELETE FROM {} WHERE rowid = ?1", quoted(&table)), [row])?;
        }
    }
}

/// Deleted rows stay in free pages and in the write-ahead log until both are rewritten.
pub(crate) fn wipe_free_space(db: &Connection) -> rusqlite::Result<()> {
    db.execute_batch("VACUUM")?;
    if db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
        let busy = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_BUSY);
        return Err(rusqlite::Error::SqliteFailure(busy, Some("another program is reading it".into())));
    }
    Ok(())
}
