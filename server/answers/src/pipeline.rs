//! The one way from a question to its answer: look up, reuse, recall, guard.

use precedent_base::{Malformed, text::excerpt};
use precedent_memory::SECRET_MARK;

use crate::{
    Answer, Kind, Knowledge, Question, Recalled, Status,
    answer::Proposal,
    ask::Ask,
    english::{
        claims::{is_denial, is_qualification, numbers},
        polarity,
        terms::telling,
    },
    write_back::choice_for,
};

const MOST_UNCITED: usize = 4;

impl Knowledge {
    /// With no model. `form` names the form's file.
    pub fn answer(&self, question: &Question, form: &str, recalled: &Recalled) -> Answer {
        let ask = self.names.ask(&question.text, &question.context);
        let found = self.look_up(&ask);
        let reviewed = self.reviewed(&ask, form, found.as_ref());
        let reviewed = reviewed.map(|approved| self.unless_contradicted(&ask, approved, recalled));
        let settled = reviewed.or_else(|| match (found, self.submitted(&ask)) {
            (Some(found), Some(sent)) => Some(self.either(found, sent)),
            (None, Some(sent)) => {
                let is_stale = sent.status == Status::Review && ask.kind != Kind::YesNo;
                let is_replaced = is_stale && self.statements_on(recalled).next().is_some();
                (!is_replaced).then(|| self.unless_contradicted(&ask, sent, recalled))
            }
            (found, None) => found,
        });
        let is_open = settled.is_none();
        Answer {
            is_open,
            ..self.concluded(question, &ask, settled.unwrap_or_else(|| self.offer(&ask, recalled)))
        }
    }

    /// What is on file now outranks a form that was sent once, which can only settle a doubt by agreeing.
    fn either(&self, mut found: Proposal, sent: Proposal) -> Proposal {
        let agrees = found.recalled.is_empty() && found.missing.is_empty() && sent.text.contains(&found.text);
        if found.status == Status::Review && sent.status == Status::Filled && agrees {
            return Proposal { cited: [sent.cited.clone(), found.cited].concat(), ..sent };
        }
        found.recalled.extend(sent.cited);
        found
    }

    /// The statements that speak of the very thing that is asked.
    fn statements_on<'k>(&'k self, recalled: &'k Recalled) -> impl Iterator<Item = usize> + 'k {
        let close = recalled.0.iter().filter(|hit| hit.is_close());
        close.map(|hit| hit.at).filter(|at| self.entries[*at].statement().is_some())
    }

    /// An earlier answer needs review if a statement disagrees, or if a newer one does not plainly agree.
    fn unless_contradicted(&self, ask: &Ask, mut given: Proposal, recalled: &Recalled) -> Proposal {
        let earlier = &self.entries[given.cited[0]];
        let is_approved = earlier.earlier().is_some_and(|(it, _)| it.approval.is_some());
        let is_newer = |at: usize| {
            let entry = &self.entries[at];
            let is_dated_later = entry.statement().is_some_and(|it| it.stated > Some(earlier.date()));
            is_dated_later || entry.fact.learnt > earlier.fact.learnt && entry.date() > earlier.date()
        };
        // A reviewer has seen all that was known then.
        let stated = self.statements_on(recalled).filter(|at| !given.cited.contains(at));
        let stated = Vec::from_iter(stated.filter(|at| !is_approved || is_newer(*at)));
        let known = numbers(&Vec::from_iter(stated.iter().map(|at| self.quote(*at))).join("\n"));
        let has_other_figures = !known.is_empty() && !numbers(&given.text).is_subset(&known);
        let disagrees = |at: &usize| {
            let quote = self.quote(*at);
            let sentence = self.best_first(ask, &quote).0;
            match polarity(&given.text) {
                Some((true, _)) => is_denial(sentence) || is_newer(*at) && is_qualification(sentence),
                Some((false, _)) => !is_denial(sentence),
                None => is_newer(*at) && !telling(&given.text).is_subset(&self.entries[*at].body),
            }
        };
        let newer = stated.iter().filter(|at| is_newer(**at));
        let rival = stated.first().into_iter().chain(newer).find(|at| has_other_figures || disagrees(at));
        let doubt = rival.map(|at| format!("{} may say otherwise now.", self.entries[*at].fact.source));
        given.recalled.splice(0..0, rival.copied());
        given.recalled.extend(&stated);
        given.doubting(doubt)
    }

    pub(crate) fn concluded(&self, question: &Question, ask: &Ask, proposal: Proposal) -> Answer {
        let garbled = Malformed::first_in(&proposal.text)
            .map(|_| "A character could not be read. Save its source as UTF-8, and learn it again.");
        let withheld =
            proposal.text.contains(SECRET_MARK).then_some("It held a secret, which was not stored.");
        let misfit = match choice_for(&proposal.text, &question.choices) {
            _ if question.choices.is_empty() => None,
            None => Some(format!("The form takes only: {}.", excerpt(&question.choices.join(", "), 200))),
            Some((_, rest)) => question
                .would_cut(rest)
                .then(|| "It is qualified, and the form has room only for a choice.".to_owned()),
        };
        let Proposal { text, status, reason, cited, recalled, reused_from, missing } =
            proposal.doubting(garbled).doubting(withheld).doubting(misfit);
        let mut places = Vec::new();
        for at in cited.iter().chain(&recalled) {
            if !places.contains(at) && places.len() < cited.len() + MOST_UNCITED {
                places.push(*at);
            }
        }
        let papers = cited.iter().filter_map(|at| self.entries[*at].paper());
        Answer {
            id: question.id.clone(),
            question: question.text.clone(),
            kind: ask.kind,
            answer: text,
            status,
            reason,
            reused_from,
            model: None,
            evidence: places.iter().map(|at| self.evidence(*at, cited.contains(at))).collect(),
            missing,
            expiring: papers
                .filter(|it| it.expires_soon(self.today))
                .map(|it| it.standing(self.today))
                .collect(),
            is_open: false,
        }
    }
}
