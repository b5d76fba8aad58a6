//! The tables of a memory as SQLite describes them, so that a feature's new table needs no code here.

use rusqlite::{Connection, Result};

pub(crate) struct Table {
    pub(crate) name: String,
    pub(crate) columns: Vec<String>,
    /// The column that only numbers the rows, if there is one.
    pub(crate) row_number: Option<usize>,
    /// Columns that refer to a table, and that table's name.
    pub(crate) references: Vec<(usize, String)>,
}

/// Each table comes after those that it refers to. Search indexes are left out.
pub(crate) fn tables(db: &Connection) -> Result<Vec<Table>> {
    let sql = "SELECT name FROM pragma_table_list
               WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name";
    let names: Vec<String> = db.prepare(sql)?.query_map([], |row| row.get(0))?.collect::<Result<_>>()?;
    let mut waiting: Vec<Table> = names.into_iter().map(|name| describe(db, name)).collect::<Result<_>>()?;
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let is_ready = |table: &Table| {
            let waits_for =
                |parent: &String| *parent != table.name && waiting.iter().any(|t| t.name == *parent);
            !table.references.iter().any(|(_, parent)| waits_for(parent))
        };
        ordered.push(waiting.remove(waiting.iter().position(is_ready).unwrap_or(0)));
    }
    Ok(ordered)
}

fn describe(db: &Connection, name: String) -> Result<Table> {
    let described: Vec<(String, String, u32)> = db
        .prepare("SELECT name, upper(type), pk FROM pragma_table_info(?1)")?
        .query_map([&name], |row| row.try_into())?
        .collect::<Result<_>>()?;
    let has_one_key = described.iter().all(|(_, _, key)| *key <= 1);
    let row_number =
        described.iter().position(|(_, kind, key)| has_one_key && *key == 1 && kind == "INTEGER");
    let references = db
        .prepare(
            "SELECT c.cid, k.\"table\" FROM pragma_foreign_key_list(?1) k
             JOIN pragma_table_info(?1) c ON c.name = k.\"from\"",
        )?
        .query_map([&name], |row| Ok((row.get::<_, u32>(0)? as usize, row.get(1)?)))?
        .collect::<Result<_>>()?;
    Ok(Table {
        name,
        columns: described.into_iter().map(|column| column.0).collect(),
        row_number,
        references,
    })
}

pub(crate) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
