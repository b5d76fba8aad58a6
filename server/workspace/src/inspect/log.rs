//! The memory's log, with each id's text beside it.

use std::fmt;

use precedent_memory::log;
use serde::Serialize;

use crate::Workspace;

#[derive(Serialize)]
pub struct Log {
    /// Oldest first.
    pub entries: Vec<Entry>,
}

#[derive(Serialize)]
pub struct Entry {
    /// Pass the last one as `after` to get only what is new.
    pub number: i64,
    at: String,
    action: String,
    purpose: String,
    memories: Vec<Named>,
}

#[derive(Serialize)]
pub(super) struct Named {
    pub(super) id: String,
    /// As it was at the time.
    pub(super) text: String,
}

impl Workspace {
    pub fn memory_log(&self, after: i64, limit: u32) -> anyhow::Result<Log> {
        let entry = |log::Entry { row, at, action, purpose, facts }| {
            let memories = facts.into_iter().map(|(id, text)| Named { id, text }).collect();
            Entry { number: row, at, action, purpose, memories }
        };
        let entries =
            self.context.memory.read(|db| log::entries(db, after, limit))?.into_iter().map(entry).collect();
        Ok(Log { entries })
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let local = |at: jiff::Timestamp| {
            at.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%F %T").to_string()
        };
        let link = if self.action == "retained" {
            "from "
        } else if self.action == "recalled" {
            "for "
        } else {
            ""
        };
        writeln!(
            f,
            "{}  {} {link}{}",
            self.at.parse().map_or(self.at.clone(), local),
            self.action,
            self.purpose
        )?;
        for Named { id, text } in &self.memories {
            writeln!(f, "    {id}  {}", text.lines().next().unwrap_or_default())?;
        }
        Ok(())
    }
}

impl fmt::Display for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.entries.is_empty() {
            return f.write_str("Nothing has been retained or recalled here yet.");
        }
        self.entries.iter().try_for_each(|entry| entry.fmt(f))
    }
}
