//! The one way from a question to its answer: look up, reuse, recall, guard.

use precedent_base::{Malformed, text::excerpt};
use precedent_memory::SECRET_MARK;

use crate::{
    Answer, Kind, Knowledge, Question, Status,
    answer::Proposal,
    ask::Ask,
    english::{claims::numbers, polarity},
    write_back::choice_for,
};

const MOST_UNCITED: usize = 4;
/// How much of a question the profile must cover for it to cast doubt on an earlier form.
const CONTRADICTING_COVERAGE: f32 = 0.8;

impl Knowledge {
    /// With no model. `form` names the form's file.
    pub fn answer(&self, question: &Question, form: &str) -> Answer {
        let ask = self.names.ask(&question.text, &question.context);
        let found = self.look_up(&ask);
        let settled =
            self.reviewed(&ask, form, found.as_ref()).or_else(|| match (found, self.submitted(&ask)) {
                (Some(found), Some(sent)) => Some(self.either(found, sent)),
                (None, Some(sent)) => self.unless_outdated(&ask, sent),
                (found, None) => found,
            });
        let is_open = settled.is_none();
        Answer { is_open, ..self.concluded(question, &ask, settled.unwrap_or_else(|| self.offer(&ask))) }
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

    /// `None` where the profile speaks of the same thing and the earlier answer is stale or has other figures.
    fn unless_outdated(&self, ask: &Ask, sent: Proposal) -> Option<Proposal> {
        let hits = self.recall(ask, &[]);
        let stated = hits.iter().filter(|hit| hit.coverage >= CONTRADICTING_COVERAGE);
        let stated: Vec<_> =
            stated.filter_map(|hit| Some((hit.at, self.entries[hit.at].statement()?.words()))).collect();
        let (said, known) =
            (numbers(&sent.text), numbers(&Vec::from_iter(stated.iter().map(|(_, it)| &**it)).join("\n")));
        let has_other_figures = !known.is_empty() && !said.is_subset(&known);
        let says_yes = polarity(&sent.text).is_some_and(|(is_so, _)| is_so);
        let is_denied =
            says_yes && stated.first().is_some_and(|(_, it)| crate::english::claims::is_denial(it));
        if sent.status == Status::Review && !stated.is_empty() && ask.kind != Kind::YesNo {
            return None;
        }
        let recalled = sent.recalled.iter().copied().chain(stated.iter().map(|(at, _)| *at)).collect();
        let doubt = stated.first().filter(|_| has_other_figures || is_denied);
        let doubt = doubt.map(|(at, _)| format!("{} may say otherwise now.", self.entries[*at].fact.source));
        Some(Proposal { recalled, ..sent }.doubting(doubt))
    }

    pub(crate) fn concluded(&self, question: &Question, ask: &Ask, proposal: Proposal) -> Answer {
        let fits = question.choices.is_empty() || choice_for(&proposal.text, &question.choices).is_some();
        let misfit =
            (!fits).then(|| format!("The form takes only: {}.", excerpt(&question.choices.join(", "), 200)));
        let garbled = Malformed::first_in(&proposal.text)
            .map(|_| "A character could not be read. Save its source as UTF-8, and learn it again.");
        let withheld =
            proposal.text.contains(SECRET_MARK).then_some("It held a secret, which was not stored.");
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
