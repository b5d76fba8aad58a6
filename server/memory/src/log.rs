//! A bounded record of what was retained and recalled, and for what.

use rusqlite::{Connection, OptionalExtension, Result};

use crate::scrub;

/// Older entries are dropped.
pub const MOST_ENTRIES: i64 = 10_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub row: i64,
    /// In UTC, as RFC 3339.
    pub at: String,
    /// `retained`, `ended`, `recalled`, `forgot` or `imported`.
    pub action: String,
    /// For a retained fact, its source.
    pub purpose: String,
    /// Each id with the text that it had then, which is empty for a fact of another workspace.
    pub facts: Vec<(String, String)>,
}

/// Notes that facts were used, for a purpose such as "hint for lab2.py".
pub fn recalled(db: &Connection, purpose: &str, ids: &[impl AsRef<str>]) -> Result<()> {
    add(db, "recalled", purpose, &ids.iter().map(AsRef::as_ref).collect::<Vec<_>>())
}

pub(crate) fn add(db: &Connection, action: &str, purpose: &str, ids: &[&str]) -> Result<()> {
    let mut latest = db.prepare_cached("SELECT ?1 || '.' || count(*) FROM facts WHERE id = ?1")?;
    let values =
        ids.iter().map(|id| latest.query_row([id], |row| row.get(0))).collect::<Result<Vec<String>>>()?;
    let purpose: String = scrub(purpose).chars().take(300).collect();
    db.prepare_cached("INSERT INTO log (action, purpose, facts) VALUES (?1, ?2, ?3)")?.execute([
        action,
        &purpose,
        &values.join(" "),
    ])?;
    db.prepare_cached("DELETE FROM log WHERE row <= ?1")?.execute([db.last_insert_rowid() - MOST_ENTRIES])?;
    Ok(())
}

/// Blanks the entry about a fact's last value. Its row stays, since those who follow the log count on its numbers.
pub(crate) fn take_back(db: &Connection, action: &str, id: &str) -> Result<()> {
    db.prepare_cached(
        "UPDATE log SET action = '', purpose = '', facts = ''
         WHERE action = ?1 AND facts = (SELECT ?2 || '.' || count(*) FROM facts WHERE id = ?2)",
    )?
    .execute([action, id])
    .map(drop)
}

/// The last `limit` entries after row `after`, oldest first.
pub fn entries(db: &Connection, after: i64, limit: u32) -> Result<Vec<Entry>> {
    let last = "SELECT row, at, action, purpose, facts FROM log WHERE row > ?1 AND action <> '' ORDER BY row DESC LIMIT ?2";
    db.prepare_cached(&format!("SELECT * FROM ({last}) ORDER BY row"))?
        .query_map((after, limit), |row| {
            let facts = row
                .get::<_, String>(4)?
                .split_whitespace()
                .map(|value| named(db, value))
                .collect::<Result<_>>()?;
            Ok(Entry { row: row.get(0)?, at: row.get(1)?, action: row.get(2)?, purpose: row.get(3)?, facts })
        })?
        .collect()
}

fn named(db: &Connection, value: &str) -> Result<(String, String)> {
    let (id, number) = value.split_once('.').unwrap_or((value, ""));
    let text = db
        .prepare_cached("SELECT text FROM facts WHERE id = ?1 ORDER BY row LIMIT 1 OFFSET ?2 - 1")?
        .query_row((id, number.parse().unwrap_or(1)), |row| row.get(0))
        .optional()?;
    Ok((id.to_owned(), text.unwrap_or_default()))
}
