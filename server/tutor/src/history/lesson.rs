//! The last failure, told again on request, with its next hint.

use precedent_memory::Result;
use serde::Serialize;

use super::{Attempt, History, Logbook, Request};
use crate::{Rung, wording};

#[derive(Clone, Debug, Serialize)]
pub struct Lesson {
    /// Such as "Today, `xs[3]` in lab.py failed with IndexError."
    pub failure: String,
    pub place: Option<String>,
    pub observations: Vec<String>,
    pub cause: String,
    pub hint: String,
    pub kind: Option<String>,
    pub is_resolved: bool,
}

impl Logbook<'_> {
    /// With `climbs`, the hint is one rung up, unless the failure is resolved. `highest` gives an attempt's limit.
    pub fn lesson(&self, climbs: bool, highest: impl Fn(&Attempt) -> Rung) -> Result<Option<Lesson>> {
        let history = self.history()?;
        let Some(attempt) = history.last_failure() else { return Ok(None) };
        let climbs = climbs && attempt.resolution.is_none();
        let (rung, hint, quoted) = self.advice(&history, attempt, climbs, highest(attempt));
        if climbs {
            let kind = attempt.kind.clone().unwrap_or_default();
            let request = Request {
                language: attempt.language,
                kind,
                rung,
                hint: hint.clone(),
                order: history.next_order(),
            };
            self.keep_request(&request, &attempt.exercise, quoted)?;
        }
        Ok(Some(Lesson {
            failure: wording::precedent(attempt, self.today),
            place: attempt.place(),
            observations: attempt.observations.clone(),
            cause: wording::sentence(&attempt.cause),
            hint,
            kind: attempt.kind.clone(),
            is_resolved: attempt.resolution.is_some(),
        }))
    }

    /// A rung, its advice, and the ids of the attempts whose code that can quote.
    fn advice(
        &self,
        history: &History,
        attempt: &Attempt,
        climbs: bool,
        highest: Rung,
    ) -> (Rung, String, Vec<String>) {
        let Some(rule) = attempt.rule() else {
            let asked =
                history.requests.iter().filter(|it| it.kind.is_empty() && it.order > attempt.order).count();
            return (
                Rung::Question,
                wording::general_advice(attempt, asked + usize::from(climbs)).to_owned(),
                Vec::new(),
            );
        };
        let mistake = history.mistake(rule);
        let mut others = mistake.recall(&attempt.exercise, self.today);
        others.retain(|other| other.key != attempt.key);
        let rung = mistake.rung().unwrap_or_default().min(highest);
        let rung = if climbs { rung.next(highest, !others.is_empty()) } else { rung };
        let general = || wording::advice(rung, rule, &attempt.variant, &Vec::new(), &others, self.today);
        let advice = attempt.advice(rung).map_or_else(general, str::to_owned);
        (rung, advice, others.iter().chain([&attempt]).map(|it| it.id.clone()).collect())
    }
}
