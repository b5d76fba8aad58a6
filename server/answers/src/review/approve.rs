//! Remembering what a reviewer decides.

use precedent_memory::{Memory, Result};

use super::{Item, Review, State};
use crate::{
    Knowledge, Status,
    facts::{Approval, Earlier},
    store,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection<'a> {
    /// All that is filled, and all that the reviewer has typed.
    All,
    /// What the reviewer has typed into gaps.
    TypedGaps,
    /// The standing notes alone. The two above take them too.
    Notes,
    /// These items, whatever their status.
    Only(&'a [String]),
}

impl Review {
    /// Gives the ids of the items that were approved. `source` names this file. `knowledge` is stale afterwards.
    pub fn approve(
        &self,
        selection: Selection<'_>,
        knowledge: &Knowledge,
        memory: &Memory,
        source: &str,
    ) -> Result<Vec<String>> {
        let is_selected = |item: &&Item| match (selection, item.state(knowledge)) {
            (_, State::Approved | State::Outdated) | (Selection::Notes, _) => false,
            (Selection::All, state) => matches!(state, State::Filled | State::Edited),
            (Selection::TypedGaps, state) => state == State::Edited && item.status == Status::Gap,
            (Selection::Only(ids), _) => ids.contains(&item.id) && !item.answer.is_empty(),
        };
        let items: Vec<_> = self.items.iter().filter(is_selected).collect();
        let approvals = knowledge.entries.iter().filter_map(|entry| entry.earlier()?.0.approval.as_ref());
        let order = approvals.map(|approval| approval.order).max().unwrap_or(0) + 1;
        let answers: Vec<_> =
            items.iter().map(|item| (source.to_owned(), item.approved(knowledge, order))).collect();
        store::approve(memory, &answers, knowledge.today)?;
        if selection == Selection::TypedGaps {
            store::withdraw(memory, &self.emptied_gaps(knowledge, source), knowledge.today)?;
        }
        if !matches!(selection, Selection::Only(_)) {
            self.remember_notes(knowledge, memory, source)?;
        }
        Ok(items.into_iter().map(|item| item.id.clone()).collect())
    }

    pub fn new_notes<'a>(
        &'a self,
        knowledge: &'a Knowledge,
    ) -> impl Iterator<Item = &'a (std::ops::Range<usize>, String)> {
        self.notes
            .iter()
            .filter(|(_, note)| !knowledge.notes.iter().any(|known| *known == precedent_memory::scrub(note)))
    }

    fn remember_notes(&self, knowledge: &Knowledge, memory: &Memory, source: &str) -> Result<()> {
        self.new_notes(knowledge)
            .try_for_each(|(_, note)| store::add_note(memory, note, source, knowledge.today).map(drop))
    }

    /// The keys of answers that were typed into this file's gaps and have been deleted from it.
    fn emptied_gaps(&self, knowledge: &Knowledge, source: &str) -> Vec<String> {
        let is_typed_elsewhere =
            |item: &Item| self.items.iter().any(|it| it.question == item.question && !it.answer.is_empty());
        let emptied = self
            .items
            .iter()
            .filter(|it| it.status == Status::Gap && it.answer.is_empty() && !is_typed_elsewhere(it));
        let earlier =
            emptied.filter_map(|item| Some((item, knowledge.approved(&item.question, &item.stamp.about)?)));
        let own = earlier.filter(|(item, (entry, it))| {
            entry.fact.source == source
                && it
                    .approval
                    .as_ref()
                    .is_some_and(|it| it.basis == knowledge.basis(&item.ask(knowledge), &it.evidence))
        });
        own.map(|(_, (entry, _))| entry.fact.key.clone()).collect()
    }
}

impl Item {
    fn approved(&self, knowledge: &Knowledge, order: u32) -> Earlier {
        let own = knowledge.approved(&self.question, &self.stamp.about).map(|(entry, _)| &entry.fact.id);
        let cited = self.cited();
        let known = cited.iter().filter_map(|id| knowledge.find(id).map(|at| &knowledge.entries[at]));
        // Approving a reviewer's own words again leaves them a reviewer's own words.
        let repeated = known
            .clone()
            .find_map(|entry| entry.earlier()?.0.approval.as_ref())
            .filter(|_| !self.is_edited());
        let is_edited = self.is_edited() || repeated.is_some_and(|approval| approval.is_edited);
        let evidence: Vec<_> =
            known.map(|entry| entry.fact.id.clone()).filter(|id| Some(id) != own).collect();
        let reason = repeated
            .filter(|_| self.edit_reason.is_empty())
            .map_or(&self.edit_reason, |it| &it.reason)
            .clone();
        Earlier {
            question: self.question.clone(),
            context: self.stamp.about.clone(),
            answer: self.answer.clone(),
            date: Some(knowledge.today),
            client: String::new(),
            derived_from: if self.is_edited() { Vec::new() } else { evidence.clone() },
            approval: Some(Approval {
                form: self.form.clone(),
                is_edited,
                reason,
                basis: knowledge.basis(&self.ask(knowledge), &evidence),
                evidence,
                order,
            }),
        }
    }
}
