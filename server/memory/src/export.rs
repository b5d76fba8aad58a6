//! A whole memory as one JSON object, with a line for each row of each table.

use std::{collections::BTreeMap, fmt::Write};

use rusqlite::{Connection, types::Value as Cell};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{
    Memory, Result,
    migrations::FORMAT,
    schema::{self, Table, quoted},
};

#[derive(Deserialize)]
pub(crate) struct Export {
    /// The format of the memory that it came from.
    pub(crate) precedent_memory: u32,
    pub(crate) tables: BTreeMap<String, Vec<Map<String, Value>>>,
}

impl Memory {
    pub fn export(&self) -> Result<String> {
        let tables = self.read(|db| {
            schema::tables(db)?
                .iter()
                .map(|table| table_text(db, table))
                .collect::<rusqlite::Result<Vec<_>>>()
        })?;
        Ok(format!("{{\"precedent_memory\": {FORMAT}, \"tables\": {{\n{}\n}}}}\n", tables.join(",\n")))
    }
}

fn table_text(db: &Connection, table: &Table) -> rusqlite::Result<String> {
    let mut text = format!("{}: [", json!(table.name));
    for (index, row) in rows(db, table)?.into_iter().enumerate() {
        let object: Map<_, _> = table.columns.iter().cloned().zip(row.into_iter().map(to_json)).collect();
        let _ = write!(text, "{}\n{}", if index == 0 { "" } else { "," }, Value::Object(object));
    }
    Ok(text + "]")
}

/// In the table's own order.
pub(crate) fn rows(db: &Connection, table: &Table) -> rusqlite::Result<Vec<Vec<Cell>>> {
    let columns: Vec<_> = table.columns.iter().map(|column| quoted(column)).collect();
    db.prepare(&format!("SELECT {} FROM {} NOT INDEXED", columns.join(", "), quoted(&table.name)))?
        .query_map([], |row| (0..columns.len()).map(|column| row.get(column)).collect())?
        .collect()
}

pub(crate) fn to_json(cell: Cell) -> Value {
    match cell {
        Cell::Null => Value::Null,
        Cell::Integer(number) => number.into(),
        Cell::Real(number) => number.into(),
        Cell::Text(text) => text.into(),
        Cell::Blob(bytes) => json!({"hex": hex::encode(bytes)}),
    }
}

/// `None` for a value that no export holds.
pub(crate) fn from_json(value: Value) -> Option<Cell> {
    match value {
        Value::Null => Some(Cell::Null),
        Value::Number(number) => number.as_i64().map(Cell::Integer).or(number.as_f64().map(Cell::Real)),
        Value::String(text) => Some(Cell::Text(text)),
        other => hex::decode(other["hex"].as_str()?).ok().map(Cell::Blob),
    }
}
