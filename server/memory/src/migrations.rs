//! The one ordered list of migrations. A released entry never changes; add to the end.

use std::path::Path;

use precedent_project::edit::create_private;
use rusqlite::{Connection, TransactionBehavior};

use crate::{
    Error, Memory, Result,
    forget::wipe_free_space,
    scrubbing::{scrub_backup, scrub_tables},
};

const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/001_facts.sql"),
    include_str!("../migrations/002_api_revisions.sql"),
    include_str!("../migrations/003_recall.sql"),
    include_str!("../migrations/004_events.sql"),
    include_str!("../migrations/005_secrets.sql"),
];

pub(crate) const FORMAT: u32 = MIGRATIONS.len() as u32;

/// Changes nothing unless the backup was made.
pub(crate) fn migrate(connection: &mut Connection, path: &Path) -> Result<()> {
    let sqlite = |cause| Error::sqlite(path, cause);
    let found = require_known_format(connection, path)?;
    if found == FORMAT {
        return Ok(());
    }
    if found > 0 {
        let backup = path.with_extension(format!("format-{found}.backup"));
        create_private(&backup).map_err(|cause| Error::io(&backup, cause))?;
        connection.backup(rusqlite::MAIN_DB, &backup, None::<fn(_)>).map_err(sqlite)?;
        scrub_backup(&backup).map_err(|cause| Error::sqlite(&backup, cause))?;
        // An earlier backup that is damaged must not lock the user out of a sound memory.
        for earlier in Memory::at(path).backups().iter().filter(|&earlier| *earlier != backup) {
            scrub_backup(earlier).ok();
        }
    }
    apply_up_to(connection, FORMAT).map_err(sqlite)?;
    if found > 0 {
        // Another program's reading only delays this until the next checkpoint.
        wipe_free_space(connection).ok();
    }
    Ok(())
}

pub(crate) fn require_known_format(connection: &Connection, path: &Path) -> Result<u32> {
    match format_of(connection).map_err(|cause| Error::sqlite(path, cause))? {
        found if found > FORMAT => Err(Error::NewerFormat { path: path.to_owned(), found, known: FORMAT }),
        found => Ok(found),
    }
}

pub(crate) fn format_of(connection: &Connection) -> rusqlite::Result<u32> {
    connection.query_row("PRAGMA user_version", [], |row| row.get(0))
}

pub(crate) fn apply_up_to(connection: &mut Connection, format: u32) -> rusqlite::Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Read again under the lock: another process may have migrated meanwhile.
    let found = format_of(&transaction)?;
    for (done, migration) in MIGRATIONS.iter().enumerate().take(format as usize).skip(found as usize) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", done as u32 + 1)?;
    }
    if found < format && format == FORMAT {
        scrub_tables(&transaction)?;
        crate::search::rebuild(&transaction)?;
    }
    transaction.commit()
}
