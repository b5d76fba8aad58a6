//! Joining another memory to this one, table by table.
//!
//! The incoming rows are laid down first and this memory's own rows after them, so that what happened here
//! stays the latest and wins wherever a table allows only one row. Rows that both hold are kept once.

use std::{
    collections::{HashMap, VecDeque},
    hash::Hash,
};

use rusqlite::{Connection, Result, params_from_iter, types::Value as Cell};
use xxhash_rust::xxh3::xxh3_128;

use crate::{
    export::rows,
    log,
    schema::{self, Table, quoted},
    search,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Imported {
    /// Values of facts, past and current, that were new here.
    pub added: u32,
    pub already_held: u32,
}

/// How the own rows of each table were renumbered.
type Renumbered = HashMap<String, HashMap<i64, i64>>;

pub(crate) fn merge(db: &Connection, incoming: &Connection) -> Result<Imported> {
    let count = |db: &Connection| db.query_row("SELECT count(*) FROM facts", [], |row| row.get::<_, u32>(0));
    let (before, tables) = (count(db)?, schema::tables(db)?);
    let own: Vec<_> = tables.iter().map(|table| rows(db, table)).collect::<Result<_>>()?;
    db.pragma_update(None, "defer_foreign_keys", true)?;
    db.execute("INSERT INTO search (search) VALUES ('delete-all')", [])?;
    for table in tables.iter().rev() {
        db.execute(&format!("DELETE FROM {}", quoted(&table.name)), [])?;
    }
    let mut renumbered = Renumbered::new();
    for (table, own) in tables.iter().zip(own) {
        merge_table(db, table, rows(incoming, table)?, own, &mut renumbered)?;
    }
    search::rebuild(db)?;
    let added = count(db)?.saturating_sub(before);
    log::add(db, "imported", &precedent_base::words::count(added as usize, "fact"), &[])?;
    Ok(Imported { added, already_held: count(incoming)?.saturating_sub(added) })
}

fn merge_table(
    db: &Connection,
    table: &Table,
    incoming: Vec<Vec<Cell>>,
    own: Vec<Vec<Cell>>,
    renumbered: &mut Renumbered,
) -> Result<()> {
    let columns: Vec<_> = table.columns.iter().map(|column| quoted(column)).collect();
    let updates: Vec<_> = (columns.iter().enumerate())
        .filter(|&(index, _)| Some(index) != table.row_number)
        .map(|(_, column)| format!("{column} = excluded.{column}"))
        .collect();
    let mut insert = db.prepare(&format!(
        "INSERT INTO {} ({}) VALUES ({}) ON CONFLICT DO UPDATE SET {} RETURNING {}",
        quoted(&table.name),
        columns.join(", "),
        vec!["?"; columns.len()].join(", "),
        updates.join(", "),
        table.row_number.map_or("0", |index| &columns[index]),
    ))?;
    let mut insert = |row: &[Cell]| insert.query_row(params_from_iter(row), |stored| stored.get::<_, i64>(0));

    let mut twins: HashMap<_, VecDeque<i64>> = HashMap::new();
    for row in incoming {
        twins.entry(identity(table, &row)).or_default().push_back(insert(&row)?);
    }
    for mut row in own {
        for (column, parent) in &table.references {
            if let Cell::Integer(number) = &mut row[*column] {
                *number = *renumbered.get(parent).and_then(|moved| moved.get(number)).unwrap_or(number);
            }
        }
        let old_number = table.row_number.map(|index| std::mem::replace(&mut row[index], Cell::Null));
        let twin = twins.get_mut(&identity(table, &row)).and_then(VecDeque::pop_front);
        if table.name == "facts" {
            settle_fact(db, table, &mut row, twin)?;
        }
        let number = twin.map_or_else(|| insert(&row), Ok)?;
        if let Some(Cell::Integer(old)) = old_number {
            renumbered.entry(table.name.clone()).or_default().insert(old, number);
        }
    }
    Ok(())
}

/// What makes two rows the same. A fact's value is the same one whether or not it has ended since.
fn identity(table: &Table, row: &[Cell]) -> impl Hash + Eq + use<> {
    let counts = |index: usize| {
        let is_state = table.name == "facts" && matches!(&*table.columns[index], "valid_to" | "superseded");
        Some(index) != table.row_number && !is_state
    };
    let cells: Vec<_> = row.iter().enumerate().filter(|&(index, _)| counts(index)).collect();
    xxh3_128(format!("{cells:?}").as_bytes())
}

/// Keeps one current value for each fact: the one that became true later, and on the same day our own.
fn settle_fact(db: &Connection, table: &Table, own: &mut [Cell], twin: Option<i64>) -> Result<()> {
    let [id, from, to, superseded] = ["id", "valid_from", "valid_to", "superseded"]
        .map(|name| table.columns.iter().position(|column| column == name).expect("facts has this column"));
    if let Some(twin) = twin {
        db.prepare_cached(
            "UPDATE facts SET valid_to = ?2, superseded = ?3 WHERE row = ?1 AND valid_to IS NULL",
        )?
        .execute((twin, &own[to], &own[superseded]))?;
        return Ok(());
    }
    db.prepare_cached(
        "UPDATE facts SET valid_to = ?2, superseded = 1
         WHERE id = ?1 AND valid_to IS NULL AND (valid_from < ?2 OR valid_from = ?2 AND ?3 IS NULL)",
    )?
    .execute((&own[id], &own[from], &own[to]))?;
    if own[to] == Cell::Null {
        let mut later =
            db.prepare_cached("SELECT max(valid_from) FROM facts WHERE id = ?1 AND valid_to IS NULL")?;
        own[to] = later.query_row([&own[id]], |row| row.get(0))?;
        own[superseded] = Cell::Integer((own[to] != Cell::Null).into());
    }
    Ok(())
}
