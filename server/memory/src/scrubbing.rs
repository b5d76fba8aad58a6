//! Removing the secrets that an earlier release stored, or that an import brings.

use std::{borrow::Cow, path::Path};

use precedent_secrets::{scrub, scrub_document};
use rusqlite::{Connection, OpenFlags, Result};

use crate::{
    facts::fact_id,
    forget::wipe_free_space,
    schema::{self, quoted},
    search,
};

/// Every text in every table, in a memory of any format. The search index is left to the caller.
pub(crate) fn scrub_tables(db: &Connection) -> Result<()> {
    scrub_keys(db)?;
    for table in schema::tables(db)? {
        let name = quoted(&table.name);
        for column in table.columns.iter().map(|column| quoted(column)) {
            let mut select =
                db.prepare(&format!("SELECT rowid, {column} FROM {name} WHERE typeof({column}) = 'text'"))?;
            let (mut rows, mut changes) = (select.query([])?, Vec::<(i64, String)>::new());
            while let Some(row) = rows.next()? {
                if let Cow::Owned(scrubbed) = scrub_document(&row.get::<_, String>(1)?) {
                    changes.push((row.get(0)?, scrubbed));
                }
            }
            for change in changes {
                db.execute(&format!("UPDATE {name} SET {column} = ?2 WHERE rowid = ?1"), change)?;
            }
        }
    }
    Ok(())
}

/// A fact's id comes from its key, so the two change together. Keys that differed only in a secret get a number.
fn scrub_keys(db: &Connection) -> Result<()> {
    let keys: Vec<(String, String)> = db
        .prepare("SELECT DISTINCT kind, key FROM facts")?
        .query_map([], |row| row.try_into())?
        .collect::<Result<_>>()?;
    for (kind, old) in keys {
        let Cow::Owned(scrubbed) = scrub(&old) else { continue };
        let (mut key, mut number) = (scrubbed.clone(), 1);
        while db.prepare_cached("SELECT 1 FROM facts WHERE id = ?1")?.exists([fact_id(&kind, &key)])? {
            number += 1;
            key = format!("{scrubbed} {number}");
        }
        db.execute(
            "UPDATE facts SET key = ?3, id = ?4 WHERE kind = ?1 AND key = ?2",
            (&kind, &old, &key, fact_id(&kind, &key)),
        )?;
    }
    Ok(())
}

/// The backup keeps its format.
pub(crate) fn scrub_backup(path: &Path) -> Result<()> {
    let mut db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    let transaction = db.transaction()?;
    scrub_tables(&transaction)?;
    if transaction.table_exists(None::<&str>, "search")? {
        search::rebuild(&transaction)?;
    }
    transaction.commit()?;
    wipe_free_space(&db)
}
