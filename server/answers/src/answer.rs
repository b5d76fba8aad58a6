//! An answer, and the evidence behind it.

use precedent_base::Date;
use serde::{Deserialize, Serialize};

use crate::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Filled,
    Review,
    Gap,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Answer {
    pub id: String,
    pub question: String,
    pub kind: Kind,
    pub answer: String,
    pub status: Status,
    /// Why it has this status, as a sentence.
    pub reason: String,
    pub reused_from: Option<String>,
    /// The model that drafted it.
    pub model: Option<String>,
    pub evidence: Vec<Evidence>,
    /// The documents that it asks for and that are not held.
    pub missing: Vec<String>,
    /// A sentence on each of its documents that is about to expire.
    pub expiring: Vec<String>,
    /// No look-up or earlier answer settles it, so a model may draft it.
    #[serde(skip)]
    pub is_open: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evidence {
    /// The id of its fact.
    pub id: String,
    pub text: String,
    pub source: String,
    pub date: Date,
    /// The answer rests on it. The rest was recalled too.
    pub cited: bool,
}

/// What one step of the pipeline makes of a question. Evidence is given by its place in the knowledge.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Proposal {
    pub(crate) text: String,
    pub(crate) status: Status,
    pub(crate) reason: String,
    pub(crate) cited: Vec<usize>,
    pub(crate) recalled: Vec<usize>,
    pub(crate) reused_from: Option<String>,
    pub(crate) missing: Vec<String>,
}

impl Proposal {
    pub(crate) fn new(
        status: Status,
        text: impl Into<String>,
        reason: impl Into<String>,
        cited: Vec<usize>,
    ) -> Self {
        let (text, reason) = (text.into(), reason.into());
        Self { text, status, reason, cited, recalled: Vec::new(), reused_from: None, missing: Vec::new() }
    }

    /// With a `doubt`, what was filled needs review.
    pub(crate) fn doubting(self, doubt: Option<impl Into<String>>) -> Self {
        match doubt.filter(|_| self.status == Status::Filled) {
            Some(doubt) => Self { status: Status::Review, reason: doubt.into(), ..self },
            None => self,
        }
    }
}
