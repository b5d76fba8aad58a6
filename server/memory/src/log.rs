//! A bounded record of what was retained and recalled, and for what.

use rusqlite::{Connection, Result};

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
    pub facts: Vec<String>,
}

/// Notes that facts were used, for a purpose such as "hint for lab2.py".
pub fn recalled(db: &Connection, purpose: &str, ids: &[impl AsRef<str>]) -> Result<()> {
    add(db, "recalled", purpose, &ids.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(" "))
}

pub(crate) fn add(db: &Connection, action: &str, purpose: &str, ids: &str) -> Result<()> {
    let purpose: String = scrub(purpose).chars().take(300).collect();
    db.prepare_cached("INSERT INTO log (action, purpose, facts) VALUES (?1, ?2, ?3)")?
        .execute([action, &purpose, ids])?;
    db.prepare_cached("DELETE FROM log WHERE row <= ?1")?.execute([db.last_insert_rowid() - MOST_ENTRIES])?;
    Ok(())
}

/// The last `limit` entries after row `after`, oldest first.
pub fn entries(db: &Connection, after: i64, limit: u32) -> Result<Vec<Entry>> {
    let last = "SELECT row, at, action, purpose, facts FROM log WHERE row > ?1 ORDER BY row DESC LIMIT ?2";
    db.prepare_cached(&format!("SELECT * FROM ({last}) ORDER BY row"))?
        .query_map((after, limit), |row| {
            let facts = row.get::<_, String>(4)?.split_whitespace().map(str::to_owned).collect();
            Ok(Entry { row: row.get(0)?, at: row.get(1)?, action: row.get(2)?, purpose: row.get(3)?, facts })
        })?
        .collect()
}
