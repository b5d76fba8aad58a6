//! One thing that is known, with where and when it was seen.

use precedent_base::{Date, text::truncated};
use precedent_memory::{Fact, scrub};
use serde::Serialize;

/// Longer texts are cut, so that no one memory can fill a prompt.
const MOST_CHARACTERS: usize = 900;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Evidence {
    /// The memory's id. `None` for what was read from the workspace just now.
    pub id: Option<String>,
    pub kind: String,
    pub text: String,
    pub source: String,
    pub date: Option<Date>,
    pub state: State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Current,
    /// It stopped being true.
    Ended,
    /// A newer value replaced it.
    Superseded,
    /// It happened, and has since been put right.
    Resolved,
    /// A record of how things stood on its day, which nothing keeps up to date.
    Historical,
}

impl State {
    pub fn of(fact: &Fact) -> Self {
        match (fact.valid_to, fact.superseded) {
            (None, _) => Self::Current,
            (Some(_), false) => Self::Ended,
            (Some(_), true) => Self::Superseded,
        }
    }

    /// Words that keep a past fact from being read as a current one.
    pub fn warning(self) -> Option<&'static str> {
        match self {
            Self::Current => None,
            Self::Ended => Some("no longer true"),
            Self::Superseded => Some("superseded"),
            Self::Resolved => Some("resolved"),
            Self::Historical => Some("as of its date"),
        }
    }
}

impl Evidence {
    pub fn observed(kind: &str, text: &str, source: &str) -> Self {
        let (kind, text, source) = (kind.to_owned(), bounded(text), bounded(source));
        Self { id: None, kind, text, source, date: None, state: State::Current }
    }

    pub fn remembered(fact: &Fact) -> Self {
        // The record of a mistake stays true after the mistake is mended.
        let is_resolved = fact.data["state"] == "resolved" || !fact.data["resolution"].is_null();
        Self {
            id: Some(fact.id.clone()),
            date: Some(fact.valid_from),
            state: match State::of(fact) {
                State::Current if is_resolved => State::Resolved,
                State::Current if fact.kind == "analysis" => State::Historical,
                state => state,
            },
            ..Self::observed(&fact.kind, &fact.text, &fact.source)
        }
    }
}

/// Scrubbed first: half of a secret would match no pattern.
pub(crate) fn bounded(text: &str) -> String {
    truncated(&scrub(text), MOST_CHARACTERS)
}
