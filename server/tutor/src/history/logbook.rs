//! Reading the history from facts, and writing it back.

use std::collections::BTreeSet;

use precedent_base::{Date, words::count};
use precedent_memory::{Facts, Memory, NewFact, Result, rusqlite};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Attempt, History, Mistake, Request, State};
use crate::{Hint, Rule, wording};

const ATTEMPT: &str = "attempt";
const MISTAKE: &str = "mistake";
const HINT: &str = "hint";
const MUTE: &str = "muted-rule";
const DISMISSAL: &str = "dismissed-hint";

/// The data of a `mistake` fact. It vouches for its attempts, so forgetting it takes them out of the history.
#[derive(Serialize, Deserialize)]
struct Summary {
    state: State,
    attempts: Vec<String>,
}

/// The memories in which a student's history is kept.
pub struct Logbook<'m> {
    memories: Vec<&'m Memory>,
    pub(super) today: Date,
}

impl<'m> Logbook<'m> {
    /// `others` are those of a learner's other workspaces. New attempts go into `own`.
    pub fn new(own: &'m Memory, others: impl IntoIterator<Item = &'m Memory>, today: Date) -> Self {
        Self { memories: [own].into_iter().chain(others).collect(), today }
    }

    pub fn history(&self) -> Result<History> {
        let mut history = self.memories[0].read(|db| read(db, 0))?;
        for (number, memory) in self.memories.iter().enumerate().skip(1) {
            // Trouble with another workspace's memory is reported there.
            let Ok(other) = memory.read(|db| read(db, number)) else { continue };
            history.attempts.extend(other.attempts);
            history.requests.extend(other.requests);
            history.muted.extend(other.muted);
        }
        history.attempts.sort_by_key(|attempt| (attempt.date, attempt.order));
        Ok(history)
    }

    /// Moves a hint's mistake one rung up.
    pub fn climb(&self, hint: &Hint) -> Result<()> {
        let history = self.history()?;
        let (rule, (rung, text)) = (hint.rule, hint.next.clone());
        let request = Request {
            language: rule.language,
            kind: rule.kind.to_owned(),
            rung,
            hint: text,
            order: history.next_order(),
        };
        let quoted = hint.recalled.iter().map(|attempt| attempt.id.clone()).collect();
        self.keep_request(&request, hint.finding.location.path.as_str(), quoted)
    }

    /// A hint can quote the student's earlier code, and must go when one of the attempts `quoted` is forgotten.
    pub(super) fn keep_request(&self, request: &Request, place: &str, quoted: Vec<String>) -> Result<()> {
        let Request { language, kind, hint, order, .. } = request;
        let subject = if kind.is_empty() { "a failure" } else { kind };
        let mut data = json!(request);
        if !quoted.is_empty() {
            data["derived_from"] = json!(quoted);
        }
        let key = format!("{language:?}/{kind}/{order}").to_lowercase();
        self.retain(
            HINT,
            &key,
            &format!("A further hint was asked for on {subject} in {place}: {hint}"),
            data,
        )
    }

    /// Remembers that a hint is wrong. A failure that was put down to it no longer counts as that mistake.
    pub fn dismiss(&self, hint: &Hint) -> Result<()> {
        let (id, path) = (&hint.finding.id, &hint.finding.location.path);
        let text = format!("In {path}, `{}` is not the mistake {}", hint.excerpt, hint.rule.kind);
        self.retain(DISMISSAL, id, &text, json!({}))
    }

    /// False if it was so already.
    pub fn set_muted(&self, kind: &str, is_muted: bool) -> Result<bool> {
        if self.history()?.muted.contains(kind) == is_muted {
            return Ok(false);
        }
        if is_muted {
            self.retain(MUTE, kind, &format!("The tutor's rule {kind} is muted"), json!({}))?;
        }
        for memory in self.memories.iter().filter(|_| !is_muted) {
            if memory.read(|db| db.current_fact(MUTE, kind)).is_ok_and(|held| held.is_some()) {
                memory.write(|db| db.end_fact(MUTE, kind, self.today))?;
            }
        }
        Ok(true)
    }

    fn retain(&self, kind: &str, key: &str, text: &str, data: serde_json::Value) -> Result<()> {
        let fact = NewFact { kind, key, text, data, source: "the student", valid_from: self.today };
        self.memories[0].write(|db| db.retain(fact, self.today)).map(drop)
    }

    /// Writes the attempts at these positions of `history`, and the state of their mistakes.
    pub(super) fn save(&self, history: &mut History, changed: &[usize], recalled: &[String]) -> Result<()> {
        for number in changed.iter().map(|&at| history.attempts[at].memory).collect::<BTreeSet<_>>() {
            self.memories[number].write(|db| {
                let mut rules: Vec<&'static Rule> = Vec::new();
                for attempt in changed
                    .iter()
                    .filter_map(|&at| history.attempts.get(at))
                    .filter(|attempt| attempt.memory == number)
                {
                    let text = wording::attempt_sentence(attempt);
                    let (key, source) = (&attempt.key, &attempt.source);
                    let fact = NewFact {
                        kind: ATTEMPT,
                        key,
                        text: &text,
                        data: json!(attempt),
                        source,
                        valid_from: self.today,
                    };
                    // One more run of the same code is no new chapter in the attempt's timeline.
                    let was_open =
                        db.current_fact(ATTEMPT, key)?.is_some_and(|held| held.data["resolution"].is_null());
                    if was_open && attempt.resolution.is_none() {
                        db.amend(fact)?;
                    } else {
                        db.retain(fact, self.today)?;
                    }
                    rules.extend(attempt.rule());
                }
                if number == 0 && !recalled.is_empty() {
                    precedent_memory::log::recalled(db, "a hint after a failed run", recalled)?;
                }
                rules.into_iter().try_for_each(|rule| self.summarise(db, &history.mistake(rule), number))
            })?;
        }
        Ok(())
    }

    fn summarise(
        &self,
        db: &rusqlite::Connection,
        mistake: &Mistake<'_>,
        memory: usize,
    ) -> rusqlite::Result<()> {
        let (rule, key) = (mistake.rule, key_of(mistake.rule));
        let own: Vec<_> = mistake.attempts.iter().filter(|attempt| attempt.memory == memory).collect();
        let mut attempts: BTreeSet<_> = own.iter().map(|attempt| attempt.key.clone()).collect();
        // Another process may have added one since the history was read.
        let held = db.current_fact(MISTAKE, &key)?.and_then(|fact| fact.data_as::<Summary>());
        attempts.extend(held.into_iter().flat_map(|summary| summary.attempts));
        let (state, title) = (mistake.state(), rule.title());
        let last = own.last().map_or(self.today, |attempt| attempt.date);
        let text = format!(
            "The {:?} mistake {} ({title}) is {}: {}, the last on {last}",
            rule.language,
            rule.kind,
            state.name(),
            count(own.len(), "failure")
        );
        let data = json!(Summary { state, attempts: attempts.into_iter().collect() });
        let fact =
            NewFact { kind: MISTAKE, key: &key, text: &text, data, source: "tutor", valid_from: self.today };
        db.retain(fact, self.today).map(drop)
    }
}

fn key_of(rule: &Rule) -> String {
    format!("{}/{}", rule.language_name(), rule.kind)
}

fn read(db: &rusqlite::Connection, memory: usize) -> rusqlite::Result<History> {
    let keys = |kind| {
        Ok::<BTreeSet<_>, rusqlite::Error>(
            db.current_facts(kind, "")?.into_iter().map(|fact| fact.key).collect(),
        )
    };
    let (muted, dismissed) = (keys(MUTE)?, keys(DISMISSAL)?);
    let summaries = db.current_facts(MISTAKE, "")?;
    let vouched: BTreeSet<_> = summaries
        .iter()
        .filter_map(|fact| fact.data_as::<Summary>())
        .flat_map(|summary| summary.attempts)
        .collect();
    let mut attempts = Vec::new();
    for fact in db.current_facts(ATTEMPT, "")? {
        let Some(mut attempt) = fact.data_as::<Attempt>() else { continue };
        if attempt.kind.is_none() || vouched.contains(&fact.key) {
            attempt.kind.take_if(|_| dismissed.contains(&attempt.subject));
            attempts.push(Attempt { id: fact.id, key: fact.key, memory, ..attempt });
        }
    }
    let requests = db.current_facts(HINT, "")?.iter().filter_map(|fact| fact.data_as()).collect();
    Ok(History { attempts, requests, muted, dismissed })
}
