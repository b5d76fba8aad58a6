//! Finding the promises that a report bears on, and how surely.

use crate::{Claim, Event, Kind, Ledger, Promise, english::gist::Fit, promise::Attribution};

/// A hint that fits more promises than this says nothing of any.
const MOST_HINTED: usize = 3;

impl Ledger {
    /// `with` is the other side of the meeting.
    pub(super) fn hear_report(&mut self, claim: &Claim, with: &Option<String>) -> Vec<usize> {
        let fit = |promise: &Promise| {
            let fit = claim.gist.fit(&promise.gist);
            if fit == Fit::None || promise.is_about_another(claim) {
                return Fit::None;
            }
            let is_in_time = promise.statements().next().is_some_and(|first| {
                let is_above = first.on == claim.event.on
                    && first.source == claim.event.source
                    && first.line > claim.event.line;
                first.on <= claim.done_by && !is_above && first.quote != claim.event.quote
            });
            let is_over = claim.event.kind != Kind::NotDone
                && promise.closed_on().is_some_and(|on| on < claim.event.on);
            if !is_in_time || is_over {
                return Fit::None;
            }
            let is_remote =
                (fit < Fit::Exact || claim.gist.is_generic()) && !promise.is_in_mind(claim.event.on);
            // Each reason for doubt costs a step, and two leave nothing worth asking about.
            let is_for_another = claim.terms.recipient.is_none()
                && !self.may_be_same_person(with, &promise.terms.recipient)
                && !self.is_same_person(with, &promise.terms.owner);
            let doubts = [is_for_another, fit == Fit::Loose, is_remote, claim.event.kind == Kind::Hinted];
            match (self.bearing(claim, promise), doubts.into_iter().filter(|&it| it).count()) {
                (Fit::Exact, 0) => fit,
                (Fit::Exact, 1) | (Fit::Loose, 0) => Fit::Loose,
                _ => Fit::None,
            }
        };
        let (best, mut holders) = self.best(fit);
        let is_certain = best > Fit::Loose && holders.len() == 1;
        let kind = match claim.event.kind {
            _ if holders.len() > MOST_HINTED => return Vec::new(),
            Kind::Done | Kind::Hinted if !is_certain => Kind::Hinted,
            Kind::NotDone if holders.iter().any(|&index| !self.promises[index].state.is_closed()) => {
                holders.retain(|&index| !self.promises[index].state.is_closed());
                Kind::NotDone
            }
            kind if is_certain => kind,
            _ => return Vec::new(),
        };
        for &index in &holders {
            let event = Event {
                kind,
                due: claim.event.due.clone().filter(|_| kind == Kind::Moved),
                ..claim.event.clone()
            };
            let is_it = |held: &Event| {
                held.quote == event.quote
                    && !held.is_statement()
                    && (held.on == event.on || held.is_day_assumed && held.source == event.source)
            };
            match self.promises[index].events.iter().position(is_it) {
                Some(at) => {
                    let held = &mut self.promises[index].events[at];

                    // Reading one sentence can give a hint about the whole and a "done" about a part.
                    let kind = if kind == claim.event.kind { kind } else { held.kind };
                    let moved =
                        Event { on: event.on, line: event.line, source: event.source, kind, ..held.clone() };
                    if moved != *held {
                        *held = moved;
                        self.promises[index].settle();
                    }
                }
                None => self.add(index, event),
            }
        }
        holders
    }

    /// The most that a report can say of a promise, given who did what, and for whom.
    fn bearing(&self, claim: &Claim, promise: &Promise) -> Fit {
        let (said, held, kind) = (&claim.terms, &promise.terms, claim.event.kind);
        let is_unnamed = claim.gist.is_vague() && (said.recipient.is_none() || held.recipient.is_none());
        let is_same_work = claim.gist.shares_verb(&promise.gist) || claim.gist.is_finishing();
        if !is_same_work || is_unnamed || !self.may_be_same_person(&said.recipient, &held.recipient) {
            return Fit::None;
        }
        let is_anonymous = [said, held].iter().any(|terms| terms.attribution == Attribution::Anonymous);
        let is_owner = !is_anonymous
            && (self.is_same_person(&said.owner, &held.owner)
                || [said, held].iter().any(|terms| terms.attribution == Attribution::Nobody));
        let is_recipient = said.owner.is_some() && self.is_same_person(&said.owner, &held.recipient);
        let names_doer = claim.event.quote.split(' ').any(|word| ["I", "I'm", "I’m"].contains(&word));
        match kind {
            Kind::Done if is_owner && claim.gist.achieves(&promise.gist) => Fit::Exact,
            Kind::Done => Fit::Loose,
            Kind::Hinted if is_owner || !names_doer || is_recipient => Fit::Exact,
            Kind::Hinted => Fit::Loose,
            _ if is_owner || is_recipient && !names_doer => Fit::Exact,
            Kind::NotDone | Kind::Moved if !names_doer => Fit::Exact,
            _ => Fit::None,
        }
    }
}
