//! Putting what notes say onto the timelines of the promises that it is about.

mod marks;
mod reports;

use precedent_base::{Date, dates::days_between};
use rustc_hash::FxHashSet;

use super::Ledger;
use crate::{
    Claim, Event, Kind, Origin, Promise, Reading, State,
    english::{
        gist::{Fit, Gist, name_other_things},
        sentence,
    },
    promise::Attribution,
};

/// For this long after the user closed a promise, the same words are that promise again and not a new one.
const CORRECTION_HOLDS_DAYS: i64 = 30;

/// After this long without a word of it, "the PR" is more likely another one.
const IN_MIND_DAYS: i64 = 45;

impl Promise {
    fn is_about_another(&self, claim: &Claim) -> bool {
        let mut linking = self.statements().filter(|it| it.quote.contains("://")).peekable();
        linking.peek().is_some() && linking.all(|it| name_other_things(&it.quote, &claim.event.quote))
    }

    fn is_in_mind(&self, on: Date) -> bool {
        let days = self
            .events
            .iter()
            .filter(|it| it.on <= on && it.kind != Kind::Hinted)
            .flat_map(|it| [Some(it.on), it.due.as_ref().map(|due| due.date)]);
        days.flatten().max().is_none_or(|last| days_between(last, on) <= IN_MIND_DAYS)
    }
}

impl Ledger {
    /// Gives the ids of the promises that the notes speak of, in order. With `are_watched`, each reading is the
    /// latest version of a file that is being edited, so a promise whose line was deleted is withdrawn.
    pub fn hear(&mut self, readings: &[&Reading], are_watched: bool) -> Vec<String> {
        for name in readings.iter().flat_map(|reading| reading.cast.present.names()) {
            self.people.add(&name);
        }
        let mut claims: Vec<_> = readings
            .iter()
            .flat_map(|reading| reading.claims.iter().map(move |claim| (claim, *reading)))
            .collect();
        claims.sort_by_key(|(claim, _)| claim.event.on);
        let mut touched = Vec::new();
        for (claim, reading) in claims {
            if claim.event.is_statement() {
                touched.push(self.hear_statement(claim, reading, are_watched));
            } else if claim.is_item {
                touched.extend(self.hear_mark(claim, reading));
            } else {
                touched.extend(self.hear_report(claim, &reading.occasion.with));
            }
        }
        for (id, claim) in readings.iter().flat_map(|reading| &reading.fulfilled) {
            let Some(index) = self.promises.iter().position(|promise| promise.id == *id) else { continue };
            // Where the rules have judged the sentence, their judgement stands.
            if !self.quoting(&claim.event.quote).any(|(holder, _)| holder == index) {
                self.add(index, claim.event.clone());
            }
            touched.push(index);
        }
        let mut seen = FxHashSet::default();
        touched.retain(|&index| seen.insert(index));
        for reading in readings {
            self.withdraw(reading, |index| are_watched || seen.contains(&index));
        }
        touched.into_iter().map(|index| self.promises[index].id.clone()).collect()
    }

    fn hear_statement(&mut self, claim: &Claim, reading: &Reading, is_watched: bool) -> usize {
        let is_reread = |&(index, at): &(usize, usize)| {
            let held = &self.promises[index].events[at];
            let is_redated = held.source == claim.event.source
                && (held.is_day_assumed || is_watched || claim.event.on < held.on)
                && reading.sentences.iter().all(|said| said.on != held.on);
            (held.on == claim.event.on || is_redated || held.origin == Origin::Marker)
                && self.says_the_same(held, claim)
        };
        let reread = self.quoting(&claim.event.quote).find(is_reread);
        if let Some((index, at)) = reread {
            self.reread(index, at, claim);
            return index;
        }
        // Minutes often carry a list of actions over from the last ones, finished or not. An "I will" is said anew.
        let is_carried_over = |&(index, at): &(usize, usize)| {
            let promise = &self.promises[index];
            claim.relative_date.is_none()
                && !claim.gist.is_vague()
                && promise.state.is_closed()
                && self.says_the_same(&promise.events[at], claim)
                && sentence::words(&claim.event.quote).0.first().is_none_or(|first| first != "i")
        };
        if let Some((index, _)) = self.quoting(&claim.event.quote).find(is_carried_over) {
            return index;
        }
        let listed = self.listed_before(claim).filter(|_| claim.is_item && !claim.is_marker);
        let (over, open) = match listed {
            Some(index) if self.promises[index].state.is_closed() => (listed, None),
            _ => (None, listed),
        };
        if let Some(index) =
            over.filter(|index| claim.relative_date.is_none() && !self.promises[*index].is_corrected())
        {
            return index;
        }
        match open.or_else(|| self.restated(claim)).or_else(|| self.reworded(claim, reading)) {
            Some(index) => {
                self.add(index, claim.event.clone());
                index
            }
            None => self.begin(vec![claim.event.clone()]),
        }
    }

    /// Given the same quote. One sentence can hold several promises, and several people can say it.
    pub(super) fn says_the_same(&self, held: &Event, claim: &Claim) -> bool {
        held.terms.as_ref().filter(|_| held.is_statement()).is_some_and(|terms| {
            let gist = || Gist::of(&terms.task, terms.recipient.as_deref());
            let is_reworded = held.origin == Origin::Model
                && claim.event.origin == Origin::Model
                && claim.gist.stems().any(|word| gist().stems().any(|it| it == word));
            let are_writers = [terms, &claim.terms].iter().all(|it| it.attribution == Attribution::Writer);
            (are_writers || self.is_same_person(&terms.owner, &claim.terms.owner))
                && (terms.task == claim.terms.task
                    || is_reworded
                    || claim.gist.restates(&gist()) != Fit::None)
        })
    }

    /// The same words again. What the user gave with them the first time is kept.
    pub(super) fn reread(&mut self, index: usize, at: usize, claim: &Claim) {
        let held = &self.promises[index].events[at];
        let (mut event, mut terms) = (claim.event.clone(), claim.terms.clone());
        if let Some(earlier) = held.terms.as_ref() {
            if claim.is_owner_assumed && earlier.owner.is_some() {
                terms.owner.clone_from(&earlier.owner);
            }
            if terms.recipient.is_none() || held.origin == Origin::Model {
                (terms.recipient, terms.task) = (earlier.recipient.clone(), earlier.task.clone());
            }
        }
        if event.is_day_assumed
            || held.origin == Origin::Marker && !held.is_day_assumed && event.origin == Origin::Marker
        {
            (event.on, event.due, event.is_day_assumed) = (held.on, held.due.clone(), held.is_day_assumed);
        }
        if held.source.path().is_some() && event.source.path().is_none() {
            (event.source, event.line) = (held.source.clone(), held.line);
        }
        event.kind =
            if held.kind == Kind::Promised || !event.is_statement() { held.kind } else { event.kind };
        event.origin = if held.origin == Origin::Marker { held.origin } else { event.origin };
        event.terms = Some(terms);
        if event != *held {
            self.promises[index].events[at] = event;
            self.changed(index);
        }
    }

    /// The promise that a statement makes again.
    pub(super) fn restated(&self, claim: &Claim) -> Option<usize> {
        let fit = |promise: &Promise| {
            let is_over = promise.closed_on().is_some_and(|closed| {
                days_between(closed, claim.event.on)
                    > if promise.is_corrected() { CORRECTION_HOLDS_DAYS } else { 0 }
            });
            let is_pronoun = claim.gist.is_vague() && claim.terms.task.split(' ').any(|word| word == "it");
            let fit = match claim.gist.restates(&promise.gist) {
                // "I'll send it on Monday", with one thing to send.
                Fit::None
                    if is_pronoun
                        && claim.gist.shares_verb(&promise.gist)
                        && promise.state == State::Open =>
                {
                    Fit::Loose
                }
                Fit::Exact
                    if claim.gist.is_vague()
                        && (claim.terms.recipient.is_none() || claim.gist.is_finishing()) =>
                {
                    Fit::None
                }
                fit => fit,
            };
            if fit == Fit::None
                || is_over
                || (fit < Fit::Exact || claim.gist.is_generic()) && !promise.is_in_mind(claim.event.on)
                || promise.made_on().is_none()
                || promise.is_about_another(claim)
            {
                return Fit::None;
            }
            let (held, new) = (&promise.terms, &claim.terms);
            let is_unowned =
                [held, new].iter().any(|it| it.attribution == Attribution::Nobody) && fit == Fit::Exact;
            let is_rewritten = [held, new].iter().all(|it| it.attribution == Attribution::Writer)
                && claim.is_owner_assumed
                && promise.statements().any(|it| it.source == claim.event.source);
            let is_same_owner = self.is_same_person(&held.owner, &new.owner)
                && (held.attribution != Attribution::Anonymous || fit == Fit::Exact);
            // A list may hold "send the invoice" for this week and again for the next.
            let is_listed_apart = claim.is_marker
                && promise
                    .statements()
                    .any(|it| it.origin == Origin::Marker && it.source == claim.event.source);
            if (is_same_owner || is_unowned || is_rewritten)
                && self.may_be_same_person(&held.recipient, &new.recipient)
                && !is_listed_apart
            {
                fit
            } else {
                Fit::None
            }
        };
        let (best, holders) = self.best(fit);
        holders.last().copied().filter(|_| holders.len() == 1 || best == Fit::Exact)
    }

    /// The best fit, and the promises that have it.
    fn best(&self, fit: impl Fn(&Promise) -> Fit) -> (Fit, Vec<usize>) {
        let fits: Vec<_> = self.promises.iter().map(fit).collect();
        let best = fits.iter().copied().max().unwrap_or(Fit::None);
        (best, (0..fits.len()).filter(|&index| fits[index] == best && best != Fit::None).collect())
    }

    /// Drops the events whose words are no longer in their meeting's notes.
    fn withdraw(&mut self, reading: &Reading, may_lose_statement: impl Fn(usize) -> bool) {
        let quotes: FxHashSet<_> = reading.sentences.iter().map(|said| &said.quote).collect();
        let days: FxHashSet<_> = reading.sentences.iter().map(|said| said.on).collect();
        let (source, today) = (&reading.occasion.source, reading.occasion.today);
        let is_gone = |event: &Event| {
            // An undated file may be a scratch pad, in which yesterday's meeting is rightly overwritten.
            let is_same_meeting =
                if event.is_day_assumed { event.on == today } else { days.contains(&event.on) };
            matches!(event.origin, Origin::Notes | Origin::Model)
                && event.source == *source
                && is_same_meeting
                && !quotes.contains(&event.quote)
        };
        for index in (0..self.promises.len()).filter(|_| source.path().is_some()) {
            let promise = &mut self.promises[index];
            let is_last = promise.statements().all(is_gone);
            let is_kept = !may_lose_statement(index)
                || is_last
                    && (promise.events.iter().any(|it| it.source != *source)
                        || !promise.events.iter().all(is_gone));
            let before = promise.events.len();
            promise.events.retain(|event| {
                !is_gone(event) || is_kept && event.is_statement() || !may_lose_statement(index)
            });
            if promise.events.len() != before {
                self.changed(index);
            }
        }
    }

    pub(crate) fn is_same_person(&self, a: &Option<String>, b: &Option<String>) -> bool {
        a.as_ref().zip(b.as_ref()).map_or(a == b, |(a, b)| self.people.are_one(a, b))
    }

    fn may_be_same_person(&self, a: &Option<String>, b: &Option<String>) -> bool {
        a.is_none() || b.is_none() || self.is_same_person(a, b)
    }
}
