//! What to know before meeting someone: what each side owes, what is late and what was kept.

use std::fmt;

use precedent_base::words::{markdown_text, near_misses, short_list};
use serde::Serialize;

use super::{Entry, Filter, Viewer, list::write_entry};
use crate::{Error, State};

const MOST_KEPT: usize = 10;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Briefing {
    pub person: String,
    /// What they have promised and not yet done, late or not.
    pub owes: Vec<Entry>,
    /// What has been promised to them.
    pub owed: Vec<Entry>,
    /// Those of both lists that are overdue.
    pub late: Vec<Entry>,
    /// The latest first.
    pub kept: Vec<Entry>,
    pub unconfirmed: Vec<Entry>,
    /// If nothing is known of them, names that the user may have meant.
    pub candidates: Vec<String>,
}

impl Viewer<'_> {
    pub fn briefing(self, name: &str) -> Result<Briefing, Error> {
        let mut briefing = Briefing { person: self.person(name)?, ..Briefing::default() };
        let is_them = |name: &Option<String>| {
            name.as_ref().is_some_and(|it| self.ledger.people.are_one(it, &briefing.person))
        };
        let mut entries = self.list(&Filter { all: true, ..Filter::default() })?.promises;
        entries.retain(|entry| is_them(&entry.owner) || is_them(&entry.recipient));
        let pending = entries.iter().filter(|entry| matches!(entry.state, State::Open | State::PossiblyDone));
        let (owes, owed) = pending.clone().cloned().partition(|entry| is_them(&entry.owner));
        (briefing.owes, briefing.owed) = (owes, owed);
        briefing.late = pending.filter(|entry| entry.overdue).cloned().collect();
        let in_state = |state| Vec::from_iter(entries.iter().filter(|entry| entry.state == state).cloned());
        (briefing.kept, briefing.unconfirmed) = (in_state(State::Done), in_state(State::Unconfirmed));
        briefing.kept.sort_by_key(|entry| std::cmp::Reverse(entry.evidence.as_ref().map(|step| step.date)));
        briefing.kept.truncate(MOST_KEPT);
        if entries.is_empty() {
            let names = self.people();
            let is_near =
                |known: &&String| !near_misses(name, known.split(' ').chain([known.as_str()])).is_empty();
            briefing.candidates =
                names.iter().filter(is_near).filter(|known| **known != briefing.person).cloned().collect();
        }
        Ok(briefing)
    }

    /// Everyone who owes or is owed something.
    pub fn people(self) -> Vec<String> {
        let names = self
            .ledger
            .promises()
            .flat_map(|promise| promise.terms.owner.iter().chain(&promise.terms.recipient));
        let names: std::collections::BTreeSet<_> =
            names.map(|name| self.ledger.people.resolve(name)).collect();
        names.into_iter().collect()
    }
}

impl Briefing {
    /// A late promise is shown once, under "Late".
    fn sections(&self) -> Vec<(String, Vec<&Entry>)> {
        let in_time = |entry: &&Entry| !entry.overdue;
        let sections = [
            ("Late".to_owned(), self.late.iter().collect()),
            (format!("{} owes", self.person), self.owes.iter().filter(in_time).collect()),
            (format!("Owed to {}", self.person), self.owed.iter().filter(in_time).collect()),
            ("Kept".to_owned(), self.kept.iter().collect()),
            ("Unconfirmed".to_owned(), self.unconfirmed.iter().collect::<Vec<_>>()),
        ];
        sections.into_iter().filter(|(_, entries)| !entries.is_empty()).collect()
    }

    pub fn summary(&self) -> String {
        let Self { person, owes, owed, late, kept, candidates, .. } = self;
        match (self.sections().is_empty(), candidates.is_empty()) {
            (true, true) => format!("No promise to or from {person} is known."),
            (true, false) => format!(
                "No promise to or from {person} is known. Did you mean {}?",
                short_list(candidates, 3)
            ),
            _ => format!(
                "{person} owes {} and is owed {}. {} late, {} kept.",
                owes.len(),
                owed.len(),
                late.len(),
                kept.len()
            ),
        }
    }

    pub fn markdown(&self) -> String {
        let mut page = format!(
            "# Before meeting {}\n\n{}\n",
            markdown_text(&self.person),
            markdown_text(&self.summary())
        );
        for (heading, entries) in self.sections() {
            page += &format!("\n## {}\n\n", markdown_text(&heading));
            for entry in entries {
                page += &format!("- {}\n", markdown_text(&entry.message));
                page.extend(entry.key_steps().map(|step| format!("  - {}\n", step.markdown())));
            }
        }
        page
    }
}

impl fmt::Display for Briefing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.summary())?;
        self.sections().into_iter().try_for_each(|(heading, entries)| {
            writeln!(f, "\n{heading}")?;
            entries.into_iter().try_for_each(|entry| write_entry(f, entry))
        })
    }
}
