//! Keeping sources, approvals and standing notes in the memory.

use std::collections::BTreeMap;

use precedent_base::{Date, short_id, text::one_line};
use precedent_memory::{Facts, Memory, NewFact, Result, rusqlite::Connection, scrub};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{Source, facts::Earlier};

pub(crate) const STATEMENT: &str = "statement";
pub(crate) const DOCUMENT: &str = "document";
pub(crate) const ANSWER: &str = "answer";
pub(crate) const NOTE: &str = "standing-note";
/// The kinds of fact that an answer can rest on.
pub const EVIDENCE_KINDS: [&str; 3] = [STATEMENT, DOCUMENT, ANSWER];

/// The source of what a reviewer said. A file's keys start with its name and `#`.
const REVIEWER: &str = "#";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Changes {
    pub added: usize,
    pub changed: usize,
    pub removed: usize,
}

struct Entry {
    kind: &'static str,
    /// What it is about, so that a new value joins the old one's timeline.
    subject: String,
    text: String,
    data: Value,
    line: u32,
    date: Option<Date>,
}

fn entries(source: &Source) -> Vec<Entry> {
    let statements = source.statements.iter().map(|(line, it)| {
        let is_passage = it.label.is_empty() && it.period.is_none();
        let own = if is_passage { it.value.clone() } else { format!("{} {:?}", it.label, it.period) };
        let subject = format!("{} {own}", it.headings.join(" "));
        Entry { kind: STATEMENT, subject, text: it.sentence(), data: json!(it), line: *line, date: it.stated }
    });
    let papers = source.papers.iter().map(|(line, it)| Entry {
        kind: DOCUMENT,
        subject: it.name.clone(),
        text: it.sentence(),
        data: json!(it),
        line: *line,
        date: None,
    });
    let answers = source.answers.iter().map(|(line, it)| {
        let subject = format!("{} {}", it.context, it.question);
        Entry { kind: ANSWER, subject, text: it.sentence(), data: json!(it), line: *line, date: it.date }
    });
    statements.chain(papers).chain(answers).collect()
}

/// Replaces what each source said before, all at once. Files that are `gone` no longer say anything.
pub fn learn(memory: &Memory, sources: &[Source], gone: &[String], today: Date) -> Result<Changes> {
    let emptied: Vec<_> =
        gone.iter().map(|name| Source { name: name.clone(), ..Source::default() }).collect();
    memory.write(|db| {
        let mut changes = Changes::default();
        sources.iter().chain(&emptied).try_for_each(|source| replace(db, source, today, &mut changes))?;
        Ok(changes)
    })
}

fn replace(
    db: &Connection,
    source: &Source,
    today: Date,
    changes: &mut Changes,
) -> precedent_memory::rusqlite::Result<()> {
    let (prefix, mut held, mut uses) = (format!("{}#", source.name), BTreeMap::new(), BTreeMap::new());
    for kind in EVIDENCE_KINDS {
        let own =
            db.current_facts(kind, &prefix)?.into_iter().filter(|fact| file_of(&fact.key) == source.name);
        held.extend(own.map(|fact| ((kind, fact.key.clone()), fact)));
    }
    for Entry { kind, subject, text, data, line, date } in entries(source) {
        let subject = subject.to_lowercase();
        let count: &mut u32 = uses.entry((kind, subject.clone())).or_default();
        *count += 1;
        let key = format!("{prefix}{}", short_id(&[&subject, &count.to_string()], 12));
        let place = if line > 0 { format!("{}:{line}", source.name) } else { source.name.clone() };
        let old = held.remove(&(kind, key.clone()));
        // A source that changed without changing its date changed today.
        let date =
            date.filter(|date| *date <= today && old.as_ref().is_none_or(|old| old.valid_from < *date));
        let fact =
            NewFact { kind, key: &key, text: &text, data, source: &place, valid_from: date.unwrap_or(today) };
        match old {
            Some(old) if old.text != scrub(&text) => changes.changed += 1,
            Some(old) if old.data == fact.data && old.source == place => continue,
            Some(_) => {
                db.amend(fact)?;
                continue;
            }
            None => changes.added += 1,
        }
        db.retain(fact, today)?;
    }
    changes.removed += held.len();
    held.into_keys().try_for_each(|(kind, key)| db.end_fact(kind, &key, today).map(drop))
}

/// Empty for what a reviewer said.
pub(crate) fn file_of(key: &str) -> &str {
    key.rsplit_once('#').map_or("", |(file, _)| file)
}

fn digest(parts: &[&str]) -> String {
    short_id(&[&one_line(&parts.join(" | ")).to_lowercase()], 12)
}

pub(crate) fn approval_key(question: &str, context: &str) -> String {
    format!("{REVIEWER}{}", digest(&[question, context]))
}

pub(crate) fn approve(memory: &Memory, answers: &[(String, Earlier)], today: Date) -> Result<()> {
    if answers.is_empty() {
        return Ok(());
    }
    memory.write(|db| {
        answers.iter().try_for_each(|(source, it)| {
            let (key, text) = (&approval_key(&it.question, &it.context), &it.sentence());
            db.retain(NewFact { kind: ANSWER, key, text, data: json!(it), source, valid_from: today }, today)
                .map(drop)
        })
    })
}

pub(crate) fn withdraw(memory: &Memory, keys: &[String], today: Date) -> Result<()> {
    if keys.is_empty() {
        return Ok(());
    }
    memory.write(|db| keys.iter().try_for_each(|key| db.end_fact(ANSWER, key, today).map(drop)))
}

/// Remembers a note that enters every later draft, and gives its id.
pub fn add_note(memory: &Memory, text: &str, source: &str, today: Date) -> Result<String> {
    let (key, text) = (&digest(&[text]), &one_line(text));
    let fact = NewFact { kind: NOTE, key, text, data: json!({}), source, valid_from: today };
    memory.write(|db| db.retain(fact, today)).map(|retained| retained.id)
}
