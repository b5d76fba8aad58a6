//! All that is known about one finding or question, decided before any model is asked.

use precedent_base::short_id;
use precedent_llm::Task as _;
use precedent_memory::estimate_tokens;

use crate::Evidence;

/// The most evidence that a prompt holds, however long the history is.
const EVIDENCE_TOKENS: usize = 1200;
const MOST_EVIDENCE: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Topic {
    Contract {
        /// As the analyser spells it.
        status: String,
        consumers: Vec<String>,
    },
    Mistake {
        /// Those that the student has seen already, and must not get again.
        hints: Vec<String>,
    },
    Question,
    /// A finding of any other kind.
    Other,
}

/// A part of the page, written from the evidence alone. Bodies are Markdown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Section {
    Fixed {
        heading: &'static str,
        body: String,
    },
    /// A model's explanation takes the place of `body`.
    Why {
        heading: &'static str,
        body: String,
    },
    /// A model's steps follow `body`.
    Next {
        heading: &'static str,
        body: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dossier {
    pub topic: Topic,
    /// The finding's message, or the question.
    pub title: String,
    pub sections: Vec<Section>,
    /// Names that mean something in this workspace. A reply may use one only if the evidence does.
    pub known_names: Vec<String>,
    evidence: Vec<Evidence>,
    /// How much of the evidence goes to the model.
    pub(crate) sent: usize,
}

impl Dossier {
    pub fn new(topic: Topic, title: &str) -> Self {
        let title = crate::evidence::bounded(title);
        Self { topic, title, sections: Vec::new(), known_names: Vec::new(), evidence: Vec::new(), sent: 0 }
    }

    /// Add the most important first. What does not fit the budget is left out.
    pub fn add(&mut self, evidence: Evidence) {
        let cost = |piece: &Evidence| estimate_tokens(&piece.text) + estimate_tokens(&piece.source);
        let fits = self.evidence.iter().chain([&evidence]).map(cost).sum::<usize>() <= EVIDENCE_TOKENS;
        let has_room = self.evidence.is_empty() || fits && self.evidence.len() < MOST_EVIDENCE;
        if has_room && !self.evidence.contains(&evidence) {
            self.evidence.push(evidence);
            self.sent = self.evidence.len();
        }
    }

    pub fn evidence(&self) -> &[Evidence] {
        &self.evidence
    }

    pub fn memory_ids(&self) -> Vec<&str> {
        self.evidence.iter().filter_map(|evidence| evidence.id.as_deref()).collect()
    }

    /// Changes when the evidence or the instructions do.
    pub fn digest(&self) -> String {
        let prompt = Self { sent: self.evidence.len(), ..self.clone() }.prompt();
        short_id(&[&prompt.instructions, &prompt.data], 32)
    }
}
