//! Forgetting a memory, and saying where it could come back from.

use std::{collections::BTreeSet, fmt, fs, io::ErrorKind, path::PathBuf};

use anyhow::ensure;
use precedent_base::{
    RelPath,
    words::{count, short_list},
};
use precedent_brief::Feeds;
use precedent_memory::{Fact, Forgotten as Erased, Memory, browse};
use serde::Serialize;

use super::{Row, find, log::Named};
use crate::{
    Workspace,
    explain::{all_pages_folders, pages_folder},
};

/// Anything shorter is a name, which unrelated memories share.
const SHORTEST_QUOTE: usize = 16;

#[derive(Serialize)]
pub struct Forgotten {
    forgotten: Vec<Named>,
    /// The ids of the facts that were written from it, and went with it.
    derived: Vec<String>,
    /// Files in the workspace from which it was learnt.
    still_stated_in: BTreeSet<RelPath>,
    /// Calendars whose next update brings it back.
    still_in_calendars: BTreeSet<String>,
    /// The ids of other memories that quote the same code, or name the same consumer and field.
    also_mentioned_in: BTreeSet<String>,
    /// Precedent's own files that could not be cleaned.
    unwiped: Vec<Unwiped>,
}

#[derive(Serialize)]
struct Unwiped {
    file: PathBuf,
    cause: String,
}

/// The erasing itself, as a value that can move to another thread.
pub struct Forgetting {
    /// Both, since what was asked in a workspace is kept in the personal one. Each with whether it holds a named fact.
    memories: Vec<(Memory, bool)>,
    feeds: Feeds,
    pages: Vec<PathBuf>,
    facts: Vec<Fact>,
    sources: BTreeSet<RelPath>,
}

impl Workspace {
    /// If any id is wrong, nothing is forgotten.
    pub fn start_forgetting(&self, ids: &[String]) -> anyhow::Result<Forgetting> {
        let (context, mut facts, mut holders) = (&self.context, Vec::new(), Vec::new());
        for id in ids {
            let (fact, memory) = find(context, id)?;
            holders.push(memory.path());
            let is_whole = id.trim().len() == fact.id.len();
            ensure!(
                is_whole,
                "forgetting cannot be undone, so give the whole id. {} is: {}",
                fact.id,
                fact.text
            );
            if !facts.contains(&fact) {
                facts.push(fact);
            }
        }
        let current = facts.iter().filter(|fact| fact.valid_to.is_none());
        let sources = current.filter_map(|fact| Row::new(context, fact).path).collect();
        Ok(Forgetting {
            memories: context
                .memories()
                .map(Memory::path)
                .filter(|path| path.exists())
                .map(|path| (Memory::at(path), holders.contains(&path)))
                .collect(),
            feeds: Feeds::of(&context.home),
            pages: if holders.contains(&context.personal.path()) {
                all_pages_folders(context)
            } else {
                vec![pages_folder(context)]
            },
            facts,
            sources,
        })
    }
}

impl Forgetting {
    pub fn run(self) -> anyhow::Result<Forgotten> {
        for calendar in self.facts.iter().filter(|fact| fact.kind == "calendar") {
            self.feeds.remove(calendar.data["name"].as_str().unwrap_or_default())?;
        }
        let (ids, mut erased) = (Vec::from_iter(self.facts.iter().map(|fact| &*fact.id)), Erased::default());
        for (memory, holds_one) in &self.memories {
            let Erased { derived, unwiped } = match memory.forget(&ids) {
                Err(cause) if !holds_one => Erased {
                    derived: Vec::new(),
                    unwiped: vec![(memory.path().to_owned(), cause.to_string())],
                },
                erased => erased?,
            };
            erased.derived.extend(derived);
            erased.unwiped.extend(unwiped);
        }
        // Saved pages quote memories, and are cheap to write again.
        for pages in self.pages {
            match fs::remove_dir_all(&pages) {
                Err(cause) if cause.kind() != ErrorKind::NotFound => {
                    erased.unwiped.push((pages, cause.to_string()))
                }
                _ => {}
            }
        }
        let events = self.facts.iter().filter(|fact| fact.kind == "event" && fact.valid_to.is_none());
        let still_in_calendars = events.map(|fact| fact.source.clone()).collect();
        let mut also_mentioned_in = BTreeSet::new();
        for parts in self.facts.iter().flat_map(telling_parts) {
            for (memory, _) in &self.memories {
                also_mentioned_in.extend(memory.read(|db| browse::quoting(db, &parts)).unwrap_or_default());
            }
        }
        Ok(Forgotten {
            forgotten: self.facts.into_iter().map(|Fact { id, text, .. }| Named { id, text }).collect(),
            derived: erased.derived,
            still_stated_in: self.sources,
            still_in_calendars,
            also_mentioned_in,
            unwiped: erased.unwiped.into_iter().map(|(file, cause)| Unwiped { file, cause }).collect(),
        })
    }
}

/// Sets of texts that, found together, tell much of what a fact did: its code, or its consumer and field.
fn telling_parts(fact: &Fact) -> Vec<Vec<&str>> {
    let code = fact.text.split('`').skip(1).step_by(2).filter(|code| code.len() >= SHORTEST_QUOTE);
    let field = fact.data["path"].as_array().and_then(|path| path.last()?.as_str());
    let dependency = fact.data["consumer"].as_str().zip(field).map(|(consumer, field)| vec![consumer, field]);
    code.map(|code| vec![code]).chain(dependency).collect()
}

impl Forgotten {
    /// A line for each file that could not be cleaned.
    pub(crate) fn remains(&self) -> String {
        let line =
            |Unwiped { file, cause }: &Unwiped| format!("A copy may remain in {}: {cause}\n", file.display());
        self.unwiped.iter().map(line).collect()
    }
}

impl fmt::Display for Forgotten {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Named { id, text } in &self.forgotten {
            writeln!(f, "Forgot {id}: {text}")?;
        }
        if !self.derived.is_empty() {
            writeln!(f, "Also forgot {} written from it.", count(self.derived.len(), "fact"))?;
        }
        for path in &self.still_stated_in {
            writeln!(f, "It came from {path}. While that file still says so, it can be learnt again.")?;
        }
        for name in &self.still_in_calendars {
            writeln!(
                f,
                "It came from the calendar {name}. While that still lists it, an update brings it back."
            )?;
        }
        if !self.also_mentioned_in.is_empty() {
            let ids = short_list(&Vec::from_iter(&self.also_mentioned_in), 10);
            writeln!(f, "Other memories say part of the same, and were kept: {ids}.")?;
        }
        f.write_str(&self.remains())
    }
}
