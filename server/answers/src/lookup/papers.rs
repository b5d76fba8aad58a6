//! Answering about documents: those on file, those that have lapsed, and those that were never held.

use std::collections::BTreeSet;

use precedent_base::{text::excerpt, words::list};

use super::names::{FORM, owner};
use crate::{
    Kind, Knowledge, Paper, Status,
    answer::Proposal,
    ask::{ASIDE, Ask},
    english::{
        claims::assertions,
        pattern, periods, polarity,
        terms::{Words, has, telling},
    },
    knowledge::Content,
};

/// What a question may add and still ask for the same document.
static HOLDING: Words = Words::new(
    "carry obtained achieved documented available card letter under file active date expiry issued",
);
/// Words for what only a document can prove.
pub(crate) static CREDENTIAL: Words = Words::new("certificate licence permit insurance");
impl Knowledge {
    /// `None` if the question names no document that is known.
    pub(super) fn on_file(&self, ask: &Ask) -> Option<Proposal> {
        let wanted = HOLDING.taken_from(&ASIDE.taken_from(&ask.subject));
        let mut places = self.papers_named_by(&ask.terms);
        let is_covered =
            |places: &[usize], term: &String| places.iter().any(|at| self.named(*at).1.all.contains(term));
        // Of three completion certificates, the question may name one.
        if let Some(&one) = places.iter().find(|at| wanted.iter().all(|it| is_covered(&[**at], it))) {
            let further = &wanted - &self.named(one).1.core;
            places.retain(|at| further.iter().all(|it| is_covered(&[*at], it)));
        }
        let is_dated =
            |at: &usize| periods::split(&self.named(*at).0.name).0.iter().any(|it| ask.periods.contains(it));
        if places.iter().any(is_dated) {
            places.retain(is_dated);
        }
        let is_count =
            |term: &String| term.parse::<usize>().is_ok_and(|count| count > 1 && count <= places.len());
        let is_at_least = |term: &String| ["least", "minimum"].contains(&term.as_str());
        let unmet: Vec<_> = wanted
            .iter()
            .filter(|it| !is_covered(&places, it) && !is_count(it) && !is_at_least(it))
            .collect();
        let is_about_documents =
            ask.wants_attachment || CREDENTIAL.any_of(&ask.terms) || !ask.standards.is_empty();
        if places.is_empty() || (!unmet.is_empty() && !is_about_documents) {
            return None;
        }
        let papers = places.iter().map(|at| self.named(*at).0);
        let (held, lacking): (Vec<_>, Vec<_>) = papers.partition(|paper| paper.is_valid(self.today));
        let unknown = ask.standards.iter().filter(|it| self.certificates(it).is_empty());
        let missing: Vec<_> =
            lacking.iter().map(|paper| paper.name.clone()).chain(unknown.cloned()).collect();
        let standing =
            lacking.iter().map(|paper| paper.standing(self.today) + ".").collect::<Vec<_>>().join(" ");
        if held.is_empty() {
            let is_plain = ask.asks_if_held()
                || (ask.kind == Kind::YesNo && unmet.is_empty() && !has(&ask.terms, "expiry"));
            let gap = Proposal::new(Status::Gap, if is_plain { "No" } else { "" }, standing, places);
            return (unmet.is_empty() || is_plain || ask.kind != Kind::YesNo)
                .then_some(Proposal { missing, ..gap });
        }
        let wants_expiry = has(&ask.terms, "expiry") || has(&ask.terms, "date");
        let doubt = if !missing.is_empty() {
            Some(format!("Not on file: {}.", list(&missing)))
        } else if !unmet.is_empty()
            || !self.has_years(ask, &held)
            || (ask.kind == Kind::YesNo && has(&(&ask.terms - &ask.follow_up), "expiry"))
        {
            Some("The question asks more than the document's name shows.".to_owned())
        } else if ask
            .greatest_age
            .is_some_and(|months| held.iter().any(|it| !it.is_newer_than(months, self.today)))
        {
            Some("The document is not known to be as recent as is asked.".to_owned())
        } else if ask.literal.contains("number") && held.iter().any(|paper| paper.number.is_empty()) {
            Some("The document is on file, but its number is not known.".to_owned())
        } else if wants_expiry
            && (held.iter().any(|paper| paper.expires.is_none()) || has(&ask.terms, "issued"))
        {
            Some("The document is on file, but not the date that is asked for.".to_owned())
        } else if ask.kind == Kind::Field
            && !is_about_documents
            && !ask.literal.contains("number")
            && !wants_expiry
            && !self.is_named_in_full(ask, &places)
        {
            return None;
        } else {
            held.iter()
                .find(|paper| !paper.doubt.is_empty())
                .map(|paper| format!("{}: {}.", paper.name, paper.doubt))
        };
        let citations = held.iter().map(|paper| paper.citation()).collect::<Vec<_>>().join("; ");
        let text = match (ask.kind, ask.wants_attachment) {
            (Kind::Field, _)
                if ask.literal.contains("number") && held.len() == 1 && doubt.is_none() && !wants_expiry =>
            {
                held[0].number.clone()
            }
            (Kind::YesNo, true) if doubt.is_none() => format!("Yes. Attached: {citations}."),
            (Kind::YesNo, false) if doubt.is_none() => format!("Yes. On file: {citations}."),
            (_, true) => format!("Attached: {citations}."),
            (_, false) => format!("On file: {citations}."),
        };
        let reason = if held.iter().any(|it| it.is_unread) {
            "On file, though its contents are unread."
        } else {
            "On file."
        };
        Some(Proposal { missing, ..Proposal::new(Status::Filled, text, reason, places) }.doubting(doubt))
    }

    /// "Cancelled cheque" names a document, and "PAN" does not name the PAN card.
    fn is_named_in_full(&self, ask: &Ask, places: &[usize]) -> bool {
        places.iter().all(|at| {
            self.named(*at).1.all.iter().all(|it| ask.terms.contains(it) || !(FORM.has(it) || ASIDE.has(it)))
        })
    }

    /// Whether the documents' names or notes show the years that are asked for.
    fn has_years(&self, ask: &Ask, papers: &[&Paper]) -> bool {
        let texts: Vec<_> = papers.iter().map(|paper| format!("{}; {}", paper.name, paper.notes)).collect();
        let mut named: BTreeSet<_> =
            texts.iter().flat_map(|text| periods::split(text).0).map(|period| period.end).collect();
        if texts.iter().any(|text| pattern!(r"[0-9] (?:to|through) ").is_match(text)) {
            named.extend(named.first().copied().unwrap_or(0)..named.last().copied().unwrap_or(0));
        }
        let recent = |years: usize| {
            named.iter().filter(|end| i64::from(self.today.year() - **end) <= years as i64 + 1).count()
        };
        let is_said = |years| texts.iter().any(|text| periods::window(text).0 >= Some(years));
        // An edition that is years old is not the latest.
        let in_names =
            papers.iter().flat_map(|paper| periods::split(&paper.name).0).map(|period| period.end).max();
        let is_dated = papers.iter().all(|paper| paper.expires.is_none())
            && in_names.is_some_and(|year| year < self.today.year() - 2);
        (!is_dated || !ask.periods.is_empty())
            && ask.periods.iter().all(|period| {
                named.contains(&period.end) || texts.iter().any(|it| it.contains(&format!(":{period}")))
            })
            && ask.window.is_none_or(|years| recent(years) >= years || is_said(years))
    }

    /// For a certificate, a licence or an attachment of which nothing is on file.
    pub(super) fn not_on_file(&self, ask: &Ask) -> Option<Proposal> {
        let wanted = HOLDING.taken_from(&ASIDE.taken_from(&ask.subject));
        let is_credential = ask.asks_if_held()
            && (!ask.standards.is_empty() || (CREDENTIAL.any_of(&ask.terms) && wanted.len() < 5));
        let is_label =
            ask.kind == Kind::Field && !ask.standards.is_empty() && wanted.len() <= 2 * ask.standards.len();
        if self.is_empty() || wanted.is_empty() || !(ask.kind == Kind::Document || is_credential || is_label)
        {
            return None;
        }
        let name = if ask.standards.is_empty() {
            requested(&ask.text)
        } else {
            list(&Vec::from_iter(&ask.standards))
        };
        let (mut near, mut claims) = (Vec::new(), Vec::new());
        for (at, entry) in self.with_any(&wanted) {
            let shared = wanted.iter().filter(|term| entry.holds(term)).count();
            let asserts = |text: &str| assertions(text).any(|it| wanted.is_subset(&telling(it)));
            match &entry.content {
                Content::Paper(paper, name)
                    if paper.is_valid(self.today)
                        && name.standards.is_superset(&ask.standards)
                        && (ask.standards.is_empty() || owner(&paper.name).is_empty()) =>
                {
                    near.extend(
                        (2 * shared > wanted.len()
                            || (ask.standards.is_empty() && 2 * shared == wanted.len()))
                        .then_some(at),
                    );
                }
                Content::Statement(statement) if asserts(&statement.words()) => claims.push(at),
                Content::Earlier(earlier, _)
                    if shared == wanted.len() && polarity(&earlier.answer).is_some_and(|it| it.0) =>
                {
                    claims.push(at)
                }
                _ => {}
            }
        }
        let near = self.in_force(near);
        if !near.is_empty() {
            let citations =
                near.iter().take(4).map(|at| self.named(*at).0.citation()).collect::<Vec<_>>().join("; ");
            return Some(Proposal::new(
                Status::Review,
                format!("On file: {citations}."),
                "No document has quite that name.",
                near,
            ));
        }
        let reason = match claims.first() {
            Some(at) => {
                format!("{} mentions it, but no such document is on file.", self.entries[*at].fact.source)
            }
            None => "No such document is on file.".to_owned(),
        };
        let is_stated = claims.iter().any(|at| self.entries[*at].statement().is_some());
        let gap = Proposal::new(
            Status::Gap,
            if is_credential && !is_stated { "No" } else { "" },
            reason,
            Vec::new(),
        );
        Some(Proposal { missing: vec![name], recalled: claims, ..gap })
    }
}

/// "Please attach a copy of your trade licence." gives "trade licence".
fn requested(question: &str) -> String {
    let opening = pattern!(
        r"(?i)^(?:(?:please|kindly|attach|enclose|upload|submit|provide|share|send|furnish|do|does|you|have|hold|carry|are",
        r"|a|an|the|your|valid|current|cop(?:y|ies) of)\s+)*",
    );
    let first = crate::english::sentences(question).into_iter().next().unwrap_or(question);
    excerpt(opening.replace(first, "").trim_end_matches(['.', '?', ':']), 80)
}
