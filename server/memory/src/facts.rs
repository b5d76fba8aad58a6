//! Facts and their timelines. A new value supersedes the old one without erasing it.

use precedent_base::{Date, short_id};
use precedent_secrets::{scrub, scrub_json};
use rusqlite::{Connection, OptionalExtension, Result, Row, params, types::Type};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{log, search};

#[derive(Clone, Debug, PartialEq)]
pub struct Fact {
    pub id: String,
    pub kind: String,
    pub key: String,
    pub text: String,
    pub data: Value,
    pub source: String,
    pub learnt: Date,
    pub valid_from: Date,
    pub valid_to: Option<Date>,
    /// Whether a newer value ended it, rather than it ceasing to be true.
    pub superseded: bool,
}

impl Fact {
    /// `None` if the data has another form than `T`.
    pub fn data_as<T: DeserializeOwned>(&self) -> Option<T> {
        T::deserialize(&self.data).ok()
    }

    /// Whether it was written from other facts. Its data lists their ids as `derived_from`, and it is
    /// forgotten with any of them.
    pub fn is_derived(&self) -> bool {
        self.data.get("derived_from").is_some()
    }
}

#[derive(Clone, Debug)]
pub struct NewFact<'a> {
    pub kind: &'a str,
    /// What the fact is about, unique within its kind. Keys are not scrubbed: build them from names.
    pub key: &'a str,
    pub text: &'a str,
    pub data: Value,
    pub source: &'a str,
    pub valid_from: Date,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Retained {
    pub id: String,
    /// False if the memory already held exactly this.
    pub is_new: bool,
}

/// Operations on facts, inside [`crate::Memory::read`] or [`crate::Memory::write`].
pub trait Facts {
    /// Stores a fact, scrubbed of secrets. Repeating it adds nothing; a different value supersedes.
    fn retain(&self, fact: NewFact<'_>, today: Date) -> Result<Retained>;

    /// Corrects the current value in place, for details such as a line number that are not history.
    fn amend(&self, fact: NewFact<'_>) -> Result<()>;

    /// Records that a fact stopped being true. False if it did not hold.
    fn end_fact(&self, kind: &str, key: &str, today: Date) -> Result<bool>;

    /// Takes back the current value and its entry in the log, for what a checkout showed only for a while.
    /// The value that it superseded holds again.
    fn withdraw(&self, kind: &str, key: &str) -> Result<()>;

    /// Takes back a fact's ending in the same way.
    fn resume(&self, kind: &str, key: &str) -> Result<()>;

    fn current_fact(&self, kind: &str, key: &str) -> Result<Option<Fact>>;

    /// The facts of a kind that hold now and whose keys start with `prefix`, in key order.
    fn current_facts(&self, kind: &str, prefix: &str) -> Result<Vec<Fact>>;

    /// Every value that a fact has had, oldest first.
    fn timeline(&self, kind: &str, key: &str) -> Result<Vec<Fact>>;
}

pub(crate) const SELECT: &str =
    "SELECT id, kind, key, text, data, source, learnt, valid_from, valid_to, superseded FROM facts";

impl Facts for Connection {
    fn retain(&self, mut fact: NewFact<'_>, today: Date) -> Result<Retained> {
        let id = fact_id(fact.kind, fact.key);
        let (text, source) = (scrub(fact.text), scrub(fact.source));
        scrub_json(&mut fact.data);
        if let Some(held) = self.current_fact(fact.kind, fact.key)? {
            if held.text == text && held.data == fact.data {
                return Ok(Retained { id, is_new: false });
            }
            close(self, fact.kind, fact.key, fact.valid_from, true)?;
        }
        let (learnt, from) = (today.to_string(), fact.valid_from.to_string());
        self.prepare_cached(
            "INSERT INTO facts (id, kind, key, text, data, source, learnt, valid_from)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
        )?
        .execute(params![
            id,
            fact.kind,
            fact.key,
            text,
            fact.data.to_string(),
            source,
            learnt,
            from
        ])?;
        search::index(self, self.last_insert_rowid(), [fact.kind, &text, &source])?;
        log::add(self, "retained", &source, &[&id])?;
        Ok(Retained { id, is_new: true })
    }

    fn amend(&self, mut fact: NewFact<'_>) -> Result<()> {
        scrub_json(&mut fact.data);
        let (text, source) = (scrub(fact.text), scrub(fact.source));
        let amended = self
            .prepare_cached(
                "UPDATE facts SET text = ?3, data = ?4, source = ?5
                 WHERE kind = ?1 AND key = ?2 AND valid_to IS NULL RETURNING row",
            )?
            .query_row(params![fact.kind, fact.key, text, fact.data.to_string(), source], |row| row.get(0))
            .optional()?;
        amended.map_or(Ok(()), |row| search::index(self, row, [fact.kind, &text, &source]))
    }

    fn end_fact(&self, kind: &str, key: &str, today: Date) -> Result<bool> {
        let held = close(self, kind, key, today, false)?;
        if held {
            log::add(self, "ended", "no longer true", &[&fact_id(kind, key)])?;
        }
        Ok(held)
    }

    fn withdraw(&self, kind: &str, key: &str) -> Result<()> {
        if self.current_fact(kind, key)?.is_none() {
            return Ok(());
        }
        log::take_back(self, "retained", &fact_id(kind, key))?;
        self.prepare_cached("DELETE FROM facts WHERE kind = ?1 AND key = ?2 AND valid_to IS NULL")?
            .execute([kind, key])?;
        reopen(self, kind, key, true).map(drop)
    }

    fn resume(&self, kind: &str, key: &str) -> Result<()> {
        if self.current_fact(kind, key)?.is_none() && reopen(self, kind, key, false)? {
            log::take_back(self, "ended", &fact_id(kind, key))?;
        }
        Ok(())
    }

    fn current_fact(&self, kind: &str, key: &str) -> Result<Option<Fact>> {
        self.prepare_cached(&format!("{SELECT} WHERE kind = ?1 AND key = ?2 AND valid_to IS NULL"))?
            .query_row([kind, key], read_fact)
            .optional()
    }

    fn current_facts(&self, kind: &str, prefix: &str) -> Result<Vec<Fact>> {
        let sql =
            format!("{SELECT} WHERE kind = ?1 AND key >= ?2 AND key < ?3 AND valid_to IS NULL ORDER BY key");
        let past_prefix = format!("{prefix}{}", char::MAX);
        self.prepare_cached(&sql)?.query_map([kind, prefix, &past_prefix], read_fact)?.collect()
    }

    fn timeline(&self, kind: &str, key: &str) -> Result<Vec<Fact>> {
        let sql = format!("{SELECT} WHERE id = ?1 AND kind = ?2 AND key = ?3 ORDER BY valid_to IS NULL, row");
        self.prepare_cached(&sql)?.query_map([&fact_id(kind, key), kind, key], read_fact)?.collect()
    }
}

pub(crate) fn fact_id(kind: &str, key: &str) -> String {
    short_id(&[kind, key], 12)
}

fn close(db: &Connection, kind: &str, key: &str, date: Date, superseded: bool) -> Result<bool> {
    db.prepare_cached(
        "UPDATE facts SET valid_to = ?3, superseded = ?4 WHERE kind = ?1 AND key = ?2 AND valid_to IS NULL",
    )?
    .execute(params![kind, key, date.to_string(), superseded])
    .map(|rows| rows > 0)
}

/// Undoes [`close`] for the last value, if it was closed in that way.
fn reopen(db: &Connection, kind: &str, key: &str, superseded: bool) -> Result<bool> {
    db.prepare_cached(
        "UPDATE facts SET valid_to = NULL, superseded = 0
         WHERE row = (SELECT max(row) FROM facts WHERE id = ?1) AND superseded = ?2",
    )?
    .execute(params![fact_id(kind, key), superseded])
    .map(|rows| rows > 0)
}

pub(crate) fn read_fact(row: &Row<'_>) -> Result<Fact> {
    let has_ended = row.get_ref(8)?.data_type() != Type::Null;
    Ok(Fact {
        id: row.get(0)?,
        kind: row.get(1)?,
        key: row.get(2)?,
        text: row.get(3)?,
        data: parsed(row, 4)?,
        source: row.get(5)?,
        learnt: parsed(row, 6)?,
        valid_from: parsed(row, 7)?,
        valid_to: has_ended.then(|| parsed(row, 8)).transpose()?,
        superseded: row.get(9)?,
    })
}

fn parsed<T>(row: &Row<'_>, column: usize) -> Result<T>
where
    T: std::str::FromStr<Err: std::error::Error + Send + Sync + 'static>,
{
    let text: String = row.get(column)?;
    text.parse()
        .map_err(|cause| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, Box::new(cause)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Date, Facts, NewFact, log};
    use crate::Memory;

    fn owner<'a>(text: &'a str, day: &str) -> (NewFact<'a>, Date) {
        let date = day.parse().unwrap();
        (
            NewFact {
                kind: "owner",
                key: "api",
                text,
                data: json!([text]),
                source: "test",
                valid_from: date,
            },
            date,
        )
    }

    #[test]
    fn a_new_value_supersedes_and_a_repeat_adds_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let memory = Memory::at(folder.path().join("memory.db"));
        let retain = |(fact, today)| memory.write(|db| db.retain(fact, today)).unwrap().is_new;
        assert!(retain(owner("Ada", "2026-01-01")));
        assert!(!retain(owner("Ada", "2026-01-02")));
        assert!(retain(owner("Bo", "2026-02-01")));
        let timeline = memory.read(|db| db.timeline("owner", "api")).unwrap();
        let rows: Vec<_> =
            timeline.iter().map(|fact| (&*fact.text, fact.valid_to, fact.superseded)).collect();
        assert_eq!(rows, [("Ada", "2026-02-01".parse().ok(), true), ("Bo", None, false)]);
    }

    #[test]
    fn what_is_taken_back_leaves_no_trace() {
        let folder = tempfile::tempdir().unwrap();
        let memory = Memory::at(folder.path().join("memory.db"));
        let told = || memory.read(|db| Ok((db.timeline("owner", "api")?, log::entries(db, 0, 9)?))).unwrap();
        let ((first, start), (second, today)) = (owner("Ada", "2026-01-01"), owner("Bo", "2026-02-01"));
        memory.write(|db| db.retain(first, start)).unwrap();
        let before = told();
        memory.write(|db| db.retain(second, today).and_then(|_| db.withdraw("owner", "api"))).unwrap();
        assert_eq!(told(), before);
        memory
            .write(|db| db.end_fact("owner", "api", today).and_then(|_| db.resume("owner", "api")))
            .unwrap();
        assert_eq!(told(), before);
    }

    #[test]
    fn secrets_are_not_stored() {
        let folder = tempfile::tempdir().unwrap();
        let memory = Memory::at(folder.path().join("memory.db"));
        let (fact, today) = owner("password = 'hunter2hunter2'", "2026-01-01");
        memory.write(|db| db.retain(fact, today)).unwrap();
        let stored = memory.read(|db| db.current_facts("owner", "a")).unwrap();
        assert_eq!(stored[0].data, json!(["password = '[secret]'"]));
    }
}
