//! Answers that are looked up, with no model: fields, figures by year and documents.

mod fields;
mod figures;
pub(crate) mod papers;

use crate::{Kind, Knowledge, Status, answer::Proposal, ask::Ask, english::terms::Terms, knowledge::Entry};

impl Knowledge {
    /// `None` unless something that is remembered is about just what is asked.
    pub(crate) fn look_up(&self, ask: &Ask) -> Option<Proposal> {
        let stated = || {
            let stated =
                self.years_in_business(ask).or_else(|| self.figures(ask)).or_else(|| self.fields(ask));
            stated.or_else(|| self.section(ask)).map(|proposal| self.with_claims_checked(proposal))
        };
        if ask.kind == Kind::Text {
            return stated();
        }
        let (filed, stated) = (self.on_file(ask), stated());
        let is =
            |proposal: &Option<Proposal>, status| proposal.as_ref().is_some_and(|it| it.status == status);
        let prefers_document = matches!(ask.kind, Kind::Document | Kind::YesNo);
        if is(&filed, Status::Gap) || (is(&filed, Status::Filled) && prefers_document) {
            return filed.map(|filed| self.beside(filed, stated));
        }
        match ask.kind {
            Kind::Document => filed.or_else(|| self.not_on_file(ask)),
            _ if is(&stated, Status::Filled) => stated,
            _ if is(&filed, Status::Filled) && stated.is_none() => filed,
            _ => stated.or(filed).or_else(|| self.not_on_file(ask)),
        }
    }

    /// A document's answer, with what the profile says of the same thing.
    fn beside(&self, mut filed: Proposal, stated: Option<Proposal>) -> Proposal {
        let Some(stated) = stated else { return filed };
        let denies = crate::english::claims::is_denial(&stated.text);
        filed.recalled.extend(&stated.cited);
        filed.doubting(denies.then_some("The document is on file, but the profile says otherwise."))
    }

    /// Of several entries about one thing, the newest, and a doubt if another of its day says otherwise.
    fn newest(&self, places: &[usize]) -> Option<(usize, Option<String>)> {
        let value =
            |at: usize| self.entries[at].statement().map(|it| crate::english::terms::words(&it.value));
        let newest = *places.iter().rev().max_by_key(|at| self.entries[**at].date())?;
        let first = &self.entries[newest];
        // The day that a file was learnt says nothing of whether it is newer than one learnt with it.
        let is_dated = |entry: &Entry| entry.statement().is_some_and(|it| it.stated.is_some());
        let is_older = |other: &Entry| {
            other.file() != first.file()
                && other.date() < first.date()
                && ((is_dated(first) && is_dated(other)) || other.fact.learnt < first.fact.learnt)
        };
        let rival = places.iter().find(|at| value(**at) != value(newest) && !is_older(&self.entries[**at]));
        let doubt =
            rival.map(|at| format!("{} and {} disagree.", first.fact.source, self.entries[*at].fact.source));
        let is_mail = first.statement().is_some_and(|it| it.voice == crate::facts::Voice::Mail);
        Some((
            newest,
            doubt.or(is_mail.then(|| "It comes from a message, which may be about someone else.".to_owned())),
        ))
    }
}

/// Whether a statement's headings say that it is about someone whom the question does not name.
fn is_about_others(entry: &Entry, asked: &Terms) -> bool {
    let Some(statement) = entry.statement() else { return false };
    statement
        .headings
        .iter()
        .chain([&statement.title])
        .map(|heading| crate::english::terms::telling(heading))
        .any(|heading| {
            !heading.is_empty() && crate::ask::OTHERS.all_of(&heading) && heading.is_disjoint(asked)
        })
}
