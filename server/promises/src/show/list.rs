//! `promises list`, and what `add` and the corrections print.

use std::fmt;

use precedent_base::Date;
use serde::Serialize;

use super::{Change, Entry, Viewer};
use crate::{Error, Ledger, Promise, State, people};

#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Also those that are done or cancelled.
    pub all: bool,
    pub states: Vec<State>,
    /// A name, or "me".
    pub owner: Option<String>,
    pub recipient: Option<String>,
    pub overdue: bool,
    pub due_by: Option<Date>,
    /// Words that the task, a name or the source must hold.
    pub text: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Listed {
    pub promises: Vec<Entry>,
    /// What the user should know of the result.
    pub notes: Vec<String>,
    /// What to say if there are none.
    #[serde(skip)]
    pub if_empty: &'static str,
}

impl Viewer<'_> {
    /// The most pressing first.
    pub fn list(self, filter: &Filter) -> Result<Listed, Error> {
        let is_mine = filter.owner.as_deref().is_some_and(people::is_oneself);
        let owner = filter.owner.as_deref().filter(|_| !is_mine).map(|name| self.person(name)).transpose()?;
        let recipient = filter.recipient.as_deref().map(|name| self.person(name)).transpose()?;
        let is_theirs = |promise: &&Promise| {
            let is =
                |wanted: &Option<String>, held| wanted.is_none() || self.ledger.is_same_person(wanted, held);
            is(&owner, &promise.terms.owner)
                && is(&recipient, &promise.terms.recipient)
                && (!is_mine || self.is_mine(promise))
        };
        let words = filter.text.as_deref().unwrap_or_default().to_lowercase();
        let is_wanted = |entry: &Entry| {
            let parts = [&entry.task, &entry.source].into_iter().chain(&entry.owner).chain(&entry.recipient);
            let text = Vec::from_iter(parts.map(|part| part.to_lowercase())).join(" ");
            let is_pending = !entry.state.is_closed() || entry.dispute.is_some();
            (if filter.states.is_empty() {
                filter.all || is_pending
            } else {
                filter.states.contains(&entry.state)
            }) && (entry.overdue || !filter.overdue)
                && filter.due_by.is_none_or(|last| entry.due.is_some_and(|due| due <= last))
                && words.split_whitespace().all(|word| text.contains(word))
        };
        let mut promises: Vec<_> =
            self.ledger.promises().filter(is_theirs).map(|it| self.entry(it)).filter(is_wanted).collect();
        promises.sort_by_cached_key(|it| {
            (it.group(), it.due.unwrap_or(Date::MAX), it.promised, it.path.clone(), it.line)
        });
        let if_empty = match self.ledger.promises().next() {
            Some(_) => "No promises match. `precedent promises list --all` shows every one.",
            None => "No promises yet. `precedent promises add NOTES.md` reads a meeting's notes.",
        };
        Ok(Listed { promises, notes: Vec::new(), if_empty })
    }

    /// The promises with these ids, each with how it differs from `before`.
    pub fn changes(self, ids: &[String], before: &Ledger) -> Listed {
        let entry = |promise: &Promise| {
            let change = match before.find(&promise.id) {
                Ok(old)
                    if old.events.len() == promise.events.len()
                        && (old.state, &old.due, &old.terms)
                            == (promise.state, &promise.due, &promise.terms) =>
                {
                    Change::Unchanged
                }
                Ok(_) => Change::Updated,
                Err(_) => Change::New,
            };
            Entry { change: Some(change), ..self.entry(promise) }
        };
        let promises = ids.iter().filter_map(|id| self.ledger.find(id).ok()).map(entry).collect();
        Listed {
            promises,
            notes: Vec::new(),
            if_empty: "No promises were found, and nothing was said of earlier ones.",
        }
    }

    /// The one person whom a typed name means.
    pub(super) fn person(self, name: &str) -> Result<String, Error> {
        let people = &self.ledger.people;
        let name = if people::is_oneself(name) { self.ledger.me.clone() } else { people::real(name) }
            .ok_or_else(|| Error::NotAName(name.to_owned()))?;
        match people.candidates(&name) {
            candidates if candidates.len() > 1 => Err(Error::WhichPerson {
                candidates: candidates.into_iter().map(str::to_owned).collect(),
                name,
            }),
            _ => Ok(people.resolve(&name)),
        }
    }
}

pub(super) fn write_entry(f: &mut fmt::Formatter<'_>, entry: &Entry) -> fmt::Result {
    let change = match entry.change {
        Some(Change::New) => " [new]",
        Some(Change::Updated) => " [updated]",
        Some(Change::Unchanged) => " [already known]",
        None => "",
    };
    let is_named = |name: &&String| entry.task.contains(name.split(' ').next().unwrap_or(name));
    let recipient =
        entry.recipient.as_ref().filter(|name| !is_named(name)).map(|name| format!(" (owed to {name})"));
    writeln!(f, "  {}  {}{}{change}", entry.id, entry.message, recipient.unwrap_or_default())?;
    entry.key_steps().try_for_each(|step| writeln!(f, "{:16}{step}", ""))
}

impl fmt::Display for Listed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut entries: Vec<_> = self.promises.iter().collect();
        entries.sort_by_key(|entry| entry.group());
        for group in entries.chunk_by(|a, b| a.group() == b.group()) {
            let hint = match group[0].state {
                _ if group[0].dispute.is_some() => ": `promises done ID` or `promises reopen ID` settles it",
                State::PossiblyDone => ": is it? Answer with `promises done ID` or `promises confirm ID`",
                State::Unconfirmed => ": `promises confirm ID` keeps one, `promises cancel ID` drops it",
                _ => "",
            };
            writeln!(f, "{}{hint}", group[0].group().1)?;
            group.iter().try_for_each(|entry| write_entry(f, entry))?;
            writeln!(f)?;
        }
        if entries.is_empty() {
            writeln!(f, "{}", self.if_empty)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "Note: {note}."))
    }
}
