//! The personal memory at one moment, and the small ways in which every part reads and writes it.

use std::fmt;

use precedent_base::{Date, text::printable_line};
use precedent_memory::{
    Facts, Memory, NewFact, Retained,
    rusqlite::{self, Connection, Params},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

use crate::Moment;

/// The `[brief]` table of the user's settings.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Whether an editor may show one notification a day. In VS Code, `precedent.notify` overrides it.
    /// Default: `true`.
    pub notify: bool,
    /// With `false`, calendars are read only by `calendar add` and `calendar update`. Default: `true`.
    pub refresh: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { notify: true, refresh: true }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Memory(#[from] precedent_memory::Error),
    #[error("{0}")]
    Input(String),
}

pub type Result<T> = std::result::Result<T, Error>;

/// What a command did, in a sentence.
#[derive(Debug, Serialize)]
pub struct Said {
    pub message: String,
    /// Of the line that it concerns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
}

impl From<String> for Said {
    fn from(message: String) -> Self {
        Self { message, id: None }
    }
}

impl fmt::Display for Said {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

pub struct Person<'a> {
    pub memory: &'a Memory,
    pub moment: Moment,
}

/// A fact's data, with what identifies the fact.
#[derive(Clone, Debug)]
pub(crate) struct Held<T> {
    pub(crate) id: String,
    pub(crate) key: String,
    pub(crate) data: T,
}

impl Person<'_> {
    pub(crate) fn today(&self) -> Date {
        self.moment.today()
    }

    pub(crate) fn retain(
        &self,
        db: &Connection,
        (kind, key): (&str, &str),
        (text, source): (&str, &str),
        data: &impl Serialize,
    ) -> rusqlite::Result<Retained> {
        let valid_from = self.today();
        db.retain(NewFact { kind, key, text, data: json!(data), source, valid_from }, valid_from)
    }
}

/// The current facts of a kind that meet an SQL condition. Data of another form is passed over.
pub(crate) fn held<T: DeserializeOwned>(
    db: &Connection,
    kind: &str,
    condition: &str,
    values: impl Params,
) -> rusqlite::Result<Vec<Held<T>>> {
    let sql =
        format!("SELECT id, key, data FROM facts WHERE kind = '{kind}' AND valid_to IS NULL AND {condition}");
    let mut statement = db.prepare_cached(&sql)?;
    let rows = statement.query_map(values, |row| {
        let (id, key) = (row.get(0)?, row.get(1)?);
        Ok(serde_json::from_str(row.get_ref(2)?.as_str()?).ok().map(|data| Held { id, key, data }))
    })?;
    rows.filter_map(rusqlite::Result::transpose).collect()
}

pub(crate) fn all_held<T: DeserializeOwned>(db: &Connection, kind: &str) -> rusqlite::Result<Vec<Held<T>>> {
    held(db, kind, "true ORDER BY key", [])
}

pub(crate) fn has_any(db: &Connection, kind: &str) -> rusqlite::Result<bool> {
    db.prepare_cached("SELECT 1 FROM facts WHERE kind = ?1")?.exists([kind])
}

/// What the user typed, on one line.
pub(crate) fn typed_text(what: &str, text: &str, most: usize) -> Result<String> {
    let line = printable_line(text);
    if !line.contains(char::is_alphanumeric) {
        return Err(Error::Input(format!("{what} needs at least one letter or digit")));
    }
    if line.chars().count() > most {
        return Err(Error::Input(format!("{what} has at most {most} characters")));
    }
    // It goes into a fact's key, which the memory does not scrub.
    Ok(precedent_memory::scrub(&line).into_owned())
}
