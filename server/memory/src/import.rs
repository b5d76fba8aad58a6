//! Reading an export, or another memory's file, into a checked copy in the current format.

use std::{fs::File, io::Read, path::Path};

use precedent_base::{Decoded, Malformed};
use rusqlite::{Connection, OpenFlags, params_from_iter};
use serde_json::Value;

use crate::{
    Error, Memory, Result,
    export::{Export, from_json, rows, to_json},
    facts::{SELECT, fact_id, read_fact},
    merge::{Imported, merge},
    migrations::{FORMAT, apply_up_to, format_of},
    schema::{self, quoted},
    scrubbing::scrub_tables,
};

const MAX_IMPORT_BYTES: u64 = 512 << 20;
const SQLITE_HEADER: &[u8] = b"SQLite format 3\0";

/// The reason why a file cannot be imported.
type Checked<T> = std::result::Result<T, Box<dyn std::error::Error>>;

impl Memory {
    /// Adds what `file` holds to this memory, or changes nothing. Importing twice adds nothing more.
    pub fn import(&self, file: &Path) -> Result<Imported> {
        let incoming = read(file)
            .and_then(load)
            .map_err(|cause| Error::Import { path: file.to_owned(), cause: cause.to_string() })?;
        self.write(|db| merge(db, &incoming))
    }
}

fn read(path: &Path) -> Checked<Export> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    if file.metadata()?.len() <= MAX_IMPORT_BYTES {
        (&file).take(MAX_IMPORT_BYTES + 1).read_to_end(&mut bytes)?;
    }
    if file.metadata()?.len().max(bytes.len() as u64) > MAX_IMPORT_BYTES {
        return Err(format!("it is larger than the limit of {} MiB", MAX_IMPORT_BYTES >> 20).into());
    }
    if bytes.starts_with(SQLITE_HEADER) {
        return read_database(path);
    }
    // PowerShell saves redirected output as UTF-16, with a byte order mark.
    let text = Decoded::of(&bytes).intact().map_err(|Malformed { line }| {
        format!("it is neither a memory nor text in UTF-8 (line {line}). Export it again with `--out FILE`")
    })?;
    serde_json::from_str(&text).map_err(|cause| match cause.is_eof() {
        true => "it is empty or cut short".into(),
        false => format!("it is not what `precedent memory export` writes: {cause}").into(),
    })
}

/// Only the rows are taken, so a stranger's triggers and views never run.
fn read_database(path: &Path) -> Checked<Export> {
    let mut db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let db = db.transaction()?;
    let mut export = Export { precedent_memory: format_of(&db)?, tables: Default::default() };
    for table in schema::tables(&db)? {
        let object = |row: Vec<_>| table.columns.iter().cloned().zip(row.into_iter().map(to_json)).collect();
        let objects = rows(&db, &table)?.into_iter().map(object).collect();
        export.tables.insert(table.name, objects);
    }
    Ok(export)
}

fn load(mut export: Export) -> Checked<Connection> {
    match export.precedent_memory {
        0 => return Err("it is not a Precedent memory".into()),
        found if found > FORMAT => {
            return Err(format!(
                "a newer Precedent wrote it (format {found}; this one reads up to {FORMAT})"
            )
            .into());
        }
        _ => {}
    }
    let mut db = Connection::open_in_memory()?;
    apply_up_to(&mut db, export.precedent_memory)?;
    let transaction = db.transaction()?;
    transaction.pragma_update(None, "defer_foreign_keys", true)?;
    for table in schema::tables(&transaction)? {
        for (index, row) in export.tables.remove(&table.name).into_iter().flatten().enumerate() {
            insert(&transaction, &table.name, row)
                .map_err(|cause| format!("row {} of `{}` is wrong: {cause}", index + 1, table.name))?;
        }
    }
    if let Some(name) = export.tables.keys().next() {
        return Err(format!("its format has no table `{name}`").into());
    }
    // An export can be edited by hand, so one in the present format needs this too.
    scrub_tables(&transaction)?;
    transaction.commit()?;
    apply_up_to(&mut db, FORMAT)?;
    Ok(db)
}

fn insert(db: &Connection, table: &str, row: serde_json::Map<String, Value>) -> Checked<()> {
    if let Some(Value::String(data)) = row.get("data").filter(|_| table == "facts") {
        serde_json::from_str::<Value>(data).map_err(|_| "its data is not JSON")?;
    }
    let columns: Vec<_> = row.keys().map(|column| quoted(column)).collect();
    let cells: Option<Vec<_>> = row.into_values().map(from_json).collect();
    let marks = vec!["?"; columns.len()].join(", ");
    db.prepare_cached(&format!("INSERT INTO {} ({}) VALUES ({marks})", quoted(table), columns.join(", ")))?
        .execute(params_from_iter(cells.ok_or("a value is not text, a number or null")?))?;
    if table == "facts" {
        let mut stored = db.prepare_cached(&format!("{SELECT} WHERE row = ?1"))?;
        let fact = stored.query_row([db.last_insert_rowid()], read_fact).map_err(|cause| match cause {
            rusqlite::Error::FromSqlConversionFailure(_, _, cause) => format!("a date is not valid: {cause}"),
            other => other.to_string(),
        })?;
        if fact.id != fact_id(&fact.kind, &fact.key) {
            return Err("its id is not that of its kind and key".into());
        }
    }
    Ok(())
}
