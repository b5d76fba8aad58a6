//! Forgetting a memory, and saying where it could come back from.

use std::{collections::BTreeSet, fmt, fs, io::ErrorKind, path::PathBuf};

use anyhow::ensure;
use precedent_base::{
    RelPath,
    words::{count, short_list},
};
use precedent_memory::{Memory, browse};
use serde::Serialize;

use super::{Row, find};
use crate::{Workspace, explain::pages_folder};

/// Anything shorter is a name, which unrelated memories share.
const SHORTEST_QUOTE: usize = 16;

#[derive(Serialize)]
pub struct Forgotten {
    id: String,
    text: String,
    /// The ids of the facts that were written from it, and went with it.
    derived: Vec<String>,
    /// Files in the workspace from which it was learnt.
    still_stated_in: Vec<RelPath>,
    /// The ids of other memories that quote the same code.
    also_quoted_in: BTreeSet<String>,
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
    memory: Memory,
    pages: PathBuf,
    result: Forgotten,
}

impl Workspace {
    pub fn start_forgetting(&self, id: &str) -> anyhow::Result<Forgetting> {
        let (context, fact) = (&self.context, find(&self.context, id)?);
        ensure!(
            id.trim().len() == fact.id.len(),
            "forgetting cannot be undone, so give the whole id. {} is: {}",
            fact.id,
            fact.text
        );
        let still_stated_in =
            Vec::from_iter(Row::new(context, &fact).path.filter(|_| fact.valid_to.is_none()));
        let result = Forgotten {
            id: fact.id,
            text: fact.text,
            derived: Vec::new(),
            still_stated_in,
            also_quoted_in: BTreeSet::new(),
            unwiped: Vec::new(),
        };
        Ok(Forgetting { memory: Memory::at(context.memory.path()), pages: pages_folder(context), result })
    }
}

impl Forgetting {
    pub fn run(self) -> anyhow::Result<Forgotten> {
        let mut erased = self.memory.forget(&self.result.id)?;
        // Saved pages quote memories, and are cheap to write again.
        match fs::remove_dir_all(&self.pages) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => {
                erased.unwiped.push((self.pages, cause.to_string()))
            }
            _ => {}
        }
        let unwiped = erased.unwiped.into_iter().map(|(file, cause)| Unwiped { file, cause }).collect();
        let code = self.result.text.split('`').skip(1).step_by(2).filter(|code| code.len() >= SHORTEST_QUOTE);
        let mut also_quoted_in = BTreeSet::new();
        for code in code {
            also_quoted_in.extend(self.memory.read(|db| browse::quoting(db, code))?);
        }
        Ok(Forgotten { derived: erased.derived, also_quoted_in, unwiped, ..self.result })
    }
}

impl fmt::Display for Forgotten {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Forgot {}: {}", self.id, self.text)?;
        if !self.derived.is_empty() {
            writeln!(f, "Also forgot {} written from it.", count(self.derived.len(), "fact"))?;
        }
        for path in &self.still_stated_in {
            writeln!(f, "It came from {path}. While that file still says so, it can be learnt again.")?;
        }
        if !self.also_quoted_in.is_empty() {
            let ids = short_list(&Vec::from_iter(&self.also_quoted_in), 10);
            writeln!(f, "Other memories quote the same code: {ids}.")?;
        }
        for Unwiped { file, cause } in &self.unwiped {
            writeln!(f, "A copy may remain in {}: {cause}", file.display())?;
        }
        Ok(())
    }
}
