//! The review file: each question with its answer as plain text, for a person to check and edit.
//!
//! The file says what was proposed and holds the edits. Only the memory says what is approved.

mod approve;
mod text;

use std::ops::Range;

use precedent_base::{short_id, text::one_line};
use serde::{Deserialize, Serialize};

pub use self::approve::Selection;
use crate::{Knowledge, Layout, Question, Status, ask::Ask, facts::Earlier};

pub const REVIEW_SUFFIX: &str = ".review.md";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Review {
    /// The form's file, which lies beside this one.
    pub form: String,
    pub layout: Layout,
    /// The standing notes that the file lists, each with its place.
    pub notes: Vec<(Range<usize>, String)>,
    pub items: Vec<Item>,
    pub title: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub id: String,
    pub question: String,
    /// As the file has it now.
    pub answer: String,
    /// What the reviewer wrote after "Reason:".
    pub edit_reason: String,
    pub status: Status,
    /// Why it was given that status.
    pub reason: String,
    /// The ids of its evidence, each with whether it is cited.
    pub evidence: Vec<(String, bool)>,
    pub heading: Range<usize>,
    /// All between the heading and the status.
    pub body: Range<usize>,
    pub span: Range<usize>,
    form: String,
    stamp: Stamp,
}

/// The comment on an item's status line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Stamp {
    id: String,
    /// Digests of the answer as it was proposed, and of the facts behind it.
    draft: String,
    basis: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    about: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    model: bool,
}

/// Where an item stands now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Approved,
    /// The reviewer has typed an answer that is not yet remembered.
    Edited,
    Filled,
    Review,
    Gap,
    /// The facts have changed since it was proposed.
    Outdated,
}

fn digest(answer: &str) -> String {
    short_id(&[&one_line(answer)], 8)
}

impl Review {
    /// The answers that only the file holds, each with its place among a form's questions, if it still has one.
    pub fn unremembered_edits(
        &self,
        questions: &[&Question],
        knowledge: &Knowledge,
    ) -> Vec<(&Item, Option<usize>)> {
        let texts = Vec::from_iter(questions.iter().map(|question| one_line(&question.text)));
        let home = |item: &Item| {
            let alike = Vec::from_iter((0..texts.len()).filter(|&at| texts[at] == item.question));
            // A form may have been numbered anew.
            let is_alone = || {
                alike.len() == 1 && self.items.iter().filter(|it| it.question == item.question).count() == 1
            };
            alike.iter().copied().find(|&at| {
                questions[at].id == item.id || (questions[at].context == item.stamp.about && is_alone())
            })
        };
        let is_unremembered =
            |it: &&Item| it.is_edited() && !matches!(it.state(knowledge), State::Approved | State::Outdated);
        self.items.iter().filter(is_unremembered).map(|item| (item, home(item))).collect()
    }
}

impl Item {
    pub fn is_edited(&self) -> bool {
        digest(&self.answer) != self.stamp.draft
    }

    pub(crate) fn is_by_model(&self) -> bool {
        self.stamp.model && !self.is_edited()
    }

    pub fn cited(&self) -> Vec<String> {
        self.evidence.iter().filter(|(_, is_cited)| *is_cited).map(|(id, _)| id.clone()).collect()
    }

    pub(crate) fn ask(&self, knowledge: &Knowledge) -> Ask {
        knowledge.names.ask(&self.question, &self.stamp.about)
    }

    /// All that its [`State`] depends on besides the memory, so that a state can be kept while it is the same.
    pub fn fingerprint(&self) -> String {
        let Stamp { draft, basis, about, .. } = &self.stamp;
        let parts =
            [&self.question, &self.answer, &self.edit_reason, draft, basis, about, &self.cited().concat()];
        format!("{:?} {}", self.status, short_id(&parts.map(String::as_str), 16))
    }

    pub fn state(&self, knowledge: &Knowledge) -> State {
        let ask = self.ask(knowledge);
        let said = digest(&precedent_memory::scrub(&self.answer));
        let approved = knowledge
            .approved(&self.question, &self.stamp.about)
            .filter(|(_, it)| digest(&it.answer) == said);
        let is_current = |earlier: &Earlier| {
            earlier.approval.as_ref().is_some_and(|it| {
                it.basis == knowledge.basis(&ask, &it.evidence)
                    && (self.edit_reason.is_empty() || self.edit_reason == it.reason)
                    && knowledge.misfit(&ask, earlier, it.form == self.form).is_none()
            })
        };
        // A new edit may have been made with the new facts in mind. One that was approved before them was not.
        let can_be_outdated = !self.is_edited() || approved.is_some();
        match self.status {
            _ if self.answer.is_empty() => State::Gap,
            _ if approved.is_some_and(|(_, earlier)| is_current(earlier)) => State::Approved,
            _ if can_be_outdated && self.stamp.basis != knowledge.basis(&ask, &self.cited()) => {
                State::Outdated
            }
            _ if self.is_edited() => State::Edited,
            Status::Filled => State::Filled,
            Status::Review => State::Review,
            Status::Gap => State::Gap,
        }
    }
}
