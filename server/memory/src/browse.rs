//! Looking through facts without knowing their keys.

use std::collections::BTreeMap;

use rusqlite::{Connection, Result};

use crate::{
    Fact, Filter,
    facts::{SELECT, read_fact},
};

#[derive(Debug, Default)]
pub struct Listed {
    /// Newest first.
    pub facts: Vec<Fact>,
    /// How many of each kind pass the filter, listed or not.
    pub kinds: BTreeMap<String, u32>,
}

pub fn list(db: &Connection, filter: &Filter, limit: usize, offset: usize) -> Result<Listed> {
    let (condition, [limit, offset]) = (filter.sql(), [limit, offset].map(|n| n.min(i32::MAX as usize)));
    let page = format!(
        "{SELECT} WHERE {condition} ORDER BY valid_from DESC, row DESC LIMIT {limit} OFFSET {offset}"
    );
    let totals = format!("SELECT kind, count(*) FROM facts WHERE {condition} GROUP BY kind");
    let facts = db.prepare(&page)?.query_map(filter.values(), read_fact)?.collect::<Result<_>>()?;
    let kinds =
        db.prepare(&totals)?.query_map(filter.values(), |row| row.try_into())?.collect::<Result<_>>()?;
    Ok(Listed { facts, kinds })
}

/// The ids of the facts whose text or data holds each of `parts`, character for character.
pub fn quoting(db: &Connection, parts: &[&str]) -> Result<Vec<String>> {
    let holds = |n| format!("(instr(text, ?{n}) OR instr(data, trim(json_quote(?{n}), '\"')))");
    let all: Vec<_> = (1..=parts.len()).map(holds).collect();
    db.prepare(&format!("SELECT DISTINCT id FROM facts WHERE {}", all.join(" AND ")))?
        .query_map(rusqlite::params_from_iter(parts), |row| row.get(0))?
        .collect()
}

/// Every kind that the memory has held.
pub fn kinds(db: &Connection) -> Result<Vec<String>> {
    db.prepare("SELECT DISTINCT kind FROM facts")?.query_map([], |row| row.get(0))?.collect()
}

/// The latest value of each fact whose id starts with `prefix`, up to `limit` of them.
pub fn by_id(db: &Connection, prefix: &str, limit: u32) -> Result<Vec<Fact>> {
    let latest = "SELECT coalesce(max(row) FILTER (WHERE valid_to IS NULL), max(row)) FROM facts
                  WHERE id >= ?1 AND id < ?1 || '~' GROUP BY id LIMIT ?2";
    db.prepare_cached(&format!("{SELECT} WHERE row IN ({latest}) ORDER BY id"))?
        .query_map((prefix, limit), read_fact)?
        .collect()
}
