//! The one ordered list of migrations. A released entry never changes; add to the end.

use std::path::Path;

use rusqlite::{Connection, TransactionBehavior};

use crate::{Error, Result};

const MIGRATIONS: &[&str] =
    &[include_str!("../migrations/001_facts.sql"), include_str!("../migrations/002_api_revisions.sql")];

pub(crate) fn migrate(connection: &mut Connection, path: &Path) -> Result<()> {
    let sqlite = |cause| Error::sqlite(path, cause);
    let known = MIGRATIONS.len() as u32;
    let found = format_of(connection).map_err(sqlite)?;
    if found > known {
        return Err(Error::NewerFormat { path: path.to_owned(), found, known });
    }
    if found == known {
        return Ok(());
    }
    if found > 0 {
        let backup = path.with_extension(format!("format-{found}.backup"));
        crate::connection::create_private(&backup)?;
        connection.backup(rusqlite::MAIN_DB, &backup, None::<fn(_)>).map_err(sqlite)?;
    }
    apply_pending(connection).map_err(sqlite)
}

fn format_of(connection: &Connection) -> rusqlite::Result<u32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

fn apply_pending(connection: &mut Connection) -> rusqlite::Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Read again under the lock: another process may have migrated meanwhile.
    for (done, migration) in MIGRATIONS.iter().enumerate().skip(format_of(&transaction)? as usize) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", done as u32 + 1)?;
    }
    transaction.commit()
}
