//! Answers that are looked up, with no model: fields, figures by year and documents.

mod fields;
mod figures;
pub(crate) mod names;
pub(crate) mod papers;

use crate::{
    Kind, Knowledge, Status,
    answer::Proposal,
    ask::Ask,
    english::{claims::is_denial, pattern, periods, terms::words},
    facts::Voice,
    knowledge::Entry,
};

impl Knowledge {
    /// `None` unless something that is remembered is about just what is asked.
    pub(crate) fn look_up(&self, ask: &Ask) -> Option<Proposal> {
        match self.as_one(ask) {
            Some(found) if found.status == Status::Filled => Some(found),
            found => self.with_attachment(ask).or(found).or_else(|| self.phone_for_mobile(ask)),
        }
    }

    /// "Turnover for three years, with audited accounts" asks for figures and for a document.
    fn with_attachment(&self, ask: &Ask) -> Option<Proposal> {
        let joint =
            pattern!(r"(?i)[,.]? \(?(?:(?:along )?with|supported by|(?:and |please )?(?:attach|enclose)) ");
        let joint = joint.find(&ask.text).filter(|_| ask.kind != Kind::YesNo)?;
        let value = Ask::new(&ask.text[..joint.start()], &ask.context);
        let paper = Ask::new(&format!("Attach {}", &ask.text[joint.end()..]), "");
        // Documents that go by year must be those of the figures' years.
        let is_yearly =
            |at: &usize| self.entries[*at].paper().is_some_and(|it| !periods::split(&it.name).0.is_empty());
        let mut filed = self.on_file(&paper)?;
        if filed.cited.iter().any(is_yearly) {
            filed = self.on_file(&Ask { window: value.window, periods: value.periods.clone(), ..paper })?;
        }
        let stated =
            self.as_one(&value).filter(|it| it.status != Status::Gap && value.kind != Kind::Document)?;
        let both = Proposal {
            text: format!("{}\n{}", stated.text, filed.text).trim_end().to_owned(),
            cited: [stated.cited, filed.cited].concat(),
            missing: filed.missing,
            ..stated
        };
        Some(both.doubting((filed.status != Status::Filled).then_some(filed.reason)))
    }

    fn phone_for_mobile(&self, ask: &Ask) -> Option<Proposal> {
        let mobile = pattern!(r"(?i)\b(?:mobile|cell)(?: ?phone)?\b");
        let phone = mobile
            .is_match(&ask.text)
            .then(|| Ask::new(&mobile.replace(&ask.text, "phone"), &ask.context))?;
        Some(self.fields(&phone)?.doubting(Some("It is not known to be a mobile number.")))
    }

    fn as_one(&self, ask: &Ask) -> Option<Proposal> {
        let stated = || {
            let stated =
                self.years_in_business(ask).or_else(|| self.figures(ask)).or_else(|| self.fields(ask));
            let stated = stated.or_else(|| self.section(ask))?;
            let (misshapen, unproved) =
                (ask.misshapen(&stated.text), self.unproved_standard(ask, &stated.text));
            Some(self.with_claims_checked(stated.doubting(misshapen).doubting(unproved)))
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
        let denies = is_denial(&stated.text);
        filed.recalled.extend(&stated.cited);
        filed.doubting(denies.then_some("The document is on file, but the profile says otherwise."))
    }

    /// Of several entries about one thing, the newest that is in scope, and a doubt if another says otherwise.
    fn newest(&self, ask: &Ask, places: &[usize]) -> Option<(usize, Option<String>)> {
        let doubt_of = |at: usize| self.out_of_scope(&self.entries[at], &ask.terms);
        let in_scope = Vec::from_iter(places.iter().copied().filter(|at| doubt_of(*at).is_none()));
        let places = if in_scope.is_empty() { places } else { &in_scope };
        let value = |at: usize| self.entries[at].statement().map(|it| words(&it.value));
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
        let doubt = doubt_of(newest).or(doubt);
        let is_mail = first.statement().is_some_and(|it| it.voice == Voice::Mail);
        Some((
            newest,
            doubt.or(is_mail.then(|| "It comes from a message, which may be about someone else.".to_owned())),
        ))
    }
}
