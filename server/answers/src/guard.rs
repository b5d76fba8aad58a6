//! Checks in code on what an answer claims, whoever wrote it.

use std::collections::BTreeSet;

use precedent_base::dates::Printed;
use precedent_base::words::list;

use crate::{
    Kind, Knowledge, Status,
    answer::Proposal,
    ask::Ask,
    english::{
        claims::{assertions, claimed_standards, is_denial, numbers, quantities, standards},
        pattern, polarity, sentences,
        terms::{Terms, telling},
    },
    lookup::papers::CREDENTIAL,
};

/// The shares, by rarity, of the question's and of the draft's terms that the cited evidence must hold.
const LEAST_RELEVANCE: f32 = 0.6;
const LEAST_SUPPORT: f32 = 0.75;

impl Knowledge {
    fn holds_standard(&self, standard: &str) -> bool {
        self.certificates(standard)
            .iter()
            .any(|(_, paper)| paper.is_valid(self.today) && paper.doubt.is_empty())
    }

    /// Only a document proves a certification, so a "Yes" that names none is doubted as if it did.
    pub(crate) fn unproved_standard(&self, ask: &Ask, answer: &str) -> Option<String> {
        let is_denied = polarity(answer).map_or_else(|| is_denial(answer), |(is_so, _)| !is_so);
        let unproved =
            Vec::from_iter(ask.standards.iter().filter(|it| !is_denied && !self.holds_standard(it)));
        (!unproved.is_empty()).then(|| format!("No certificate for {} is on file.", list(&unproved)))
    }

    /// The documents that a text claims, and that are known not to be held.
    fn lapsed_in(&self, text: &str) -> Vec<usize> {
        let of_standards = claimed_standards(text).into_iter().filter(|it| !self.holds_standard(it));
        let certificates = of_standards.flat_map(|it| self.certificates(&it)).map(|(at, _)| at);
        let named = assertions(text)
            .map(telling)
            .filter(|terms| CREDENTIAL.any_of(terms))
            .flat_map(|it| self.papers_named_by(&it));
        let is_lapsed =
            |at: &usize| self.entries[*at].paper().is_some_and(|paper| !paper.is_valid(self.today));
        certificates.chain(named).filter(is_lapsed).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Blocks an answer that claims a lapsed document, and doubts one that claims a standard with none on file.
    pub(crate) fn with_claims_checked(&self, proposal: Proposal) -> Proposal {
        let lapsed = self.lapsed_in(&proposal.text);
        if let Some(paper) = lapsed.first().and_then(|at| self.entries[*at].paper()) {
            let blocked =
                blocked(proposal, &format!("it claims a document, but {}", paper.standing(self.today)));
            return Proposal { cited: lapsed, missing: vec![paper.name.clone()], ..blocked };
        }
        let unproved: Vec<_> =
            claimed_standards(&proposal.text).into_iter().filter(|it| !self.holds_standard(it)).collect();
        proposal.doubting(
            (!unproved.is_empty())
                .then(|| format!("It names {}, with no certificate on file.", list(&unproved))),
        )
    }

    /// A model's draft, with the status that its evidence earns it.
    pub(crate) fn guarded(&self, ask: &Ask, draft: Proposal) -> Proposal {
        // An uncited draft may still use what it was shown.
        let shown = if draft.cited.is_empty() { &draft.recalled } else { &draft.cited };
        let texts: Vec<_> = shown.iter().map(|at| self.proof(*at)).collect();
        if let Some(claim) = self.unproved_claim(ask, &draft.text, &texts.join("\n")) {
            return blocked(draft, &format!("the evidence does not hold {claim}"));
        }
        let cited = || draft.cited.iter().map(|at| &self.entries[*at]);
        let is_cited = |term: &str| f32::from(cited().any(|entry| entry.holds(term)));
        let said = polarity(&draft.text).map_or(&*draft.text, |(_, rest)| rest);
        let is_weak = self.share(&ask.subject, is_cited) < LEAST_RELEVANCE
            || (!telling(said).is_empty() && self.share(&telling(said), is_cited) < LEAST_SUPPORT)
            || !ask
                .terms
                .iter()
                .filter(|it| crate::english::terms::is_number(it) || *it == "not")
                .all(|it| is_cited(it) > 0.0);
        let stale = cited().find_map(|entry| self.misfit(ask, entry.earlier()?.0, false));
        let is_contrary = is_contrary(ask, &draft.text, &texts);
        let doubted = cited().find_map(|entry| self.doubt_about_passage(entry, &ask.terms));
        let is_uncited = draft.cited.is_empty();
        self.with_claims_checked(draft)
            .doubting(is_uncited.then_some("The draft cites no evidence."))
            .doubting(is_weak.then_some("The cited evidence bears out only part of the draft."))
            .doubting(is_contrary.then_some("The draft and its evidence may disagree on yes or no."))
            .doubting(stale)
            .doubting(doubted)
    }

    /// What an entry proves. An earlier question proves nothing, unless its answer was yes.
    fn proof(&self, at: usize) -> String {
        match self.entries[at].earlier() {
            Some((earlier, _)) if polarity(&earlier.answer).is_some_and(|(is_so, _)| is_so) => {
                format!("{} {}", earlier.question.replace('?', ":"), earlier.answer)
            }
            Some((earlier, _)) => earlier.answer.clone(),
            None => self.evidence(at, true).text,
        }
    }

    /// A certification, a licence or a figure that the draft asserts and `proof` does not.
    fn unproved_claim(&self, ask: &Ask, draft: &str, proof: &str) -> Option<String> {
        let says_yes = ask.kind == Kind::YesNo && polarity(draft).is_some_and(|(is_so, _)| is_so);
        let mut claimed = claimed_standards(draft);
        claimed.extend(ask.standards.iter().filter(|_| says_yes).cloned());
        let stated = claimed_standards(proof);
        if let Some(standard) = claimed.iter().find(|it| !stated.contains(*it) && !self.holds_standard(it)) {
            return Some(standard.clone());
        }
        let proved: Terms = assertions(proof).flat_map(telling).collect();
        let credential = pattern!(
            r"(?i)((?:[\w-]+ ){0,2})\b(certifi(?:ed|cates?|cations?)|accredit\w+|licen[cs]e[ds]?|permits?|insur(?:ed|ance))\b"
        );
        let claims =
            assertions(draft).chain(says_yes.then_some(&*ask.text)).flat_map(|it| credential.find_iter(it));
        let is_proved = |claim: &str| {
            let verbs = telling("carry obtained achieved fully yes");
            !standards(claim).is_empty() || (&telling(claim) - &verbs).is_subset(&proved)
        };
        if let Some(claim) = claims.map(|it| it.as_str()).find(|claim| !is_proved(claim)) {
            return Some(format!("\"{}\"", claim.trim()));
        }
        // "2 November 2026" is proved by "2026-11-02", and a standard's number has been judged above.
        let days = |text| {
            Printed::all(text)
                .into_iter()
                .map(Printed::earliest)
                .map(|day| day.to_string())
                .collect::<Vec<_>>()
        };
        let named = standards(draft).into_iter().chain(days(proof)).collect::<Vec<_>>().join(" ");
        let known = &numbers(proof) | &numbers(&named);
        let asked = numbers(&ask.text);
        let is_known =
            |number: &String| known.contains(number) || (asked.contains(number) && is_denial(draft));
        let figure = numbers(draft).into_iter().find(|number| !is_known(number));
        let quantity =
            || quantities(draft).into_iter().find(|it| !quantities(proof).contains(it) && !is_denial(draft));
        figure.or_else(quantity).map(|figure| format!("the figure {figure}"))
    }
}

/// Whether the draft denies where the nearest sentence of its evidence asserts, or the reverse.
fn is_contrary(ask: &Ask, draft: &str, evidence: &[String]) -> bool {
    let sentences = evidence.iter().flat_map(|text| sentences(text));
    let nearest = sentences.max_by_key(|sentence| telling(sentence).intersection(&ask.terms).count());
    let denies = polarity(draft).map_or_else(|| is_denial(draft), |(is_so, _)| !is_so);
    nearest.is_some_and(|sentence| is_denial(sentence) != denies)
}

fn blocked(proposal: Proposal, cause: &str) -> Proposal {
    let recalled = [proposal.cited, proposal.recalled].concat();
    Proposal {
        recalled,
        ..Proposal::new(Status::Gap, "", format!("An answer was blocked: {cause}."), Vec::new())
    }
}
