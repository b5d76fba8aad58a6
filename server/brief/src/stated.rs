//! What the user has said of their own interests.

use serde::{Deserialize, Serialize};

use crate::person::Held;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stance {
    Interest,
    Club,
    /// Never suggest it.
    Avoid,
    /// Never infer that it is avoided or fading.
    Allow,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Statement {
    pub(crate) name: String,
    pub(crate) stance: Stance,
}

#[derive(Debug, Default)]
pub(crate) struct Stated {
    pub(crate) interests: Vec<Held<Statement>>,
    pub(crate) corrections: Vec<Held<Statement>>,
}

impl Stated {
    pub(crate) fn all(&self) -> impl Iterator<Item = &Statement> {
        self.interests.iter().chain(&self.corrections).map(|held| &held.data)
    }

    pub(crate) fn interest(&self, key: &str) -> Option<&Statement> {
        self.interests.iter().find(|held| held.key == key).map(|held| &held.data)
    }

    pub(crate) fn correction(&self, key: &str) -> Option<&Statement> {
        self.corrections.iter().find(|held| held.key == key).map(|held| &held.data)
    }

    pub(crate) fn is(&self, key: &str, stance: Stance) -> bool {
        self.correction(key).is_some_and(|said| said.stance == stance)
    }
}
