//! What the user did about a line of the brief.

use std::collections::HashMap;

use precedent_base::Date;
use precedent_memory::Facts;
use serde::{Deserialize, Serialize};

use crate::{
    Person, Result,
    person::{Held, all_held},
};

pub(crate) const REACTION: &str = "reaction";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reaction {
    Accept,
    Attend,
    Dismiss,
    Done,
}

impl Reaction {
    pub(crate) fn past_tense(self) -> &'static str {
        match self {
            Self::Accept => "accepted",
            Self::Attend => "attended",
            Self::Dismiss => "dismissed",
            Self::Done => "done",
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Reacted {
    pub(crate) reaction: Reaction,
    pub(crate) on: Date,
    pub(crate) likeness: Option<String>,
    pub(crate) derived_from: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Reactions {
    pub(crate) by_key: HashMap<String, Held<Reacted>>,
    /// The key of the reaction to an event of each likeness.
    pub(crate) by_likeness: HashMap<String, String>,
}

impl Reactions {
    pub(crate) fn to(&self, key: &str) -> Option<Reaction> {
        self.by_key.get(key).map(|held| held.data.reaction)
    }
}

impl Person<'_> {
    pub(crate) fn reactions(&self) -> Result<Reactions> {
        let all: Vec<Held<Reacted>> = self.memory.read(|db| all_held(db, REACTION))?;
        let by_likeness =
            all.iter().filter_map(|it| Some((it.data.likeness.clone()?, it.key.clone()))).collect();
        Ok(Reactions { by_likeness, by_key: all.into_iter().map(|held| (held.key.clone(), held)).collect() })
    }

    pub(crate) fn reaction_to(&self, key: &str) -> Result<Option<Reaction>> {
        let fact = self.memory.read(|db| db.current_fact(REACTION, key))?;
        Ok(fact.and_then(|fact| fact.data_as::<Reacted>()).map(|reacted| reacted.reaction))
    }
}
