//! Following TODO comments and Markdown tasks as they move, change and go.

use precedent_base::{Date, RelPath, dates::days_between};
use rustc_hash::FxHashSet;

use super::Ledger;
use crate::{Claim, Event, Kind, Origin, Promise, State, english::gist::Fit};

/// A marker that has gone is asked about for this long, and then dropped.
const ASKED_FOR_DAYS: i64 = 30;
const GONE: &str = "Its line was deleted";

impl Promise {
    /// The number of the event that holds its marker's present text.
    fn marker(&self) -> Option<usize> {
        self.events.iter().rposition(|event| event.origin == Origin::Marker && event.is_statement())
    }

    /// The number of the event in which its marker had this text, if only the marker has restated it since.
    fn earlier_marker(&self, quote: &str) -> Option<usize> {
        let statements = self.events.iter().enumerate().rev().filter(|(_, event)| event.is_statement());
        let mut markers = statements.take_while(|(_, event)| event.origin == Origin::Marker);
        markers.find(|(_, event)| event.quote == quote).map(|(at, _)| at)
    }

    /// Whether all that speaks for its being done is that its marker has gone.
    pub fn has_lost_its_marker(&self) -> bool {
        self.state == State::PossiblyDone
            && self.evidence().is_some_and(|event| event.origin == Origin::Marker)
    }
}

impl Ledger {
    /// `markers` are all that the workspace has. `was_deleted` is asked about the file and quote of any other,
    /// which may only be out of sight.
    pub fn track(&mut self, markers: &[&Claim], was_deleted: impl Fn(&RelPath, &str) -> bool, today: Date) {
        let (mut taken, mut left) = (FxHashSet::default(), markers.to_vec());
        // The surest matches go first, so that one of two like comments cannot take the other's promise.
        let rules = [Self::in_place, Self::moved, Self::edited, Self::promised_elsewhere];
        for rule in rules {
            left.retain(|claim| {
                let Some(index) = rule(self, claim, &taken) else { return true };
                taken.insert(index);
                self.follow(index, claim, today);
                false
            });
        }
        for claim in left {
            let index = self.begin(vec![statement(claim)]);
            taken.insert(index);
            self.follow(index, claim, today);
        }
        for index in (0..self.promises.len()).filter(|index| !taken.contains(index)) {
            let promise = &self.promises[index];
            let Some(marker) = promise.marker().map(|at| promise.events[at].clone()) else { continue };
            let gone_since = promise.events.iter().find(|event| event.quote == GONE).map(|event| event.on);
            let is_only_a_marker = promise.events.iter().all(|event| event.origin == Origin::Marker);
            match gone_since {
                _ if promise.state.is_closed()
                    || !marker.source.path().is_some_and(|path| was_deleted(path, &marker.quote)) => {}
                None => self.add(
                    index,
                    Event::new(
                        today.max(marker.on),
                        Kind::Hinted,
                        Origin::Marker,
                        GONE.to_owned(),
                        marker.source,
                    ),
                ),
                Some(on) if is_only_a_marker && days_between(on, today) > ASKED_FOR_DAYS => {
                    self.promises[index].events.clear()
                }
                Some(_) => {}
            }
        }
    }

    /// The events with its quote, of the promises that are still free.
    fn with_same_quote(
        &self,
        claim: &Claim,
        taken: &FxHashSet<usize>,
    ) -> impl Iterator<Item = (usize, &Event)> {
        let held = self.quoting(&claim.event.quote).filter(|(index, _)| !taken.contains(index));
        held.map(|(index, at)| (index, &self.promises[index].events[at]))
    }

    fn in_place(&self, claim: &Claim, taken: &FxHashSet<usize>) -> Option<usize> {
        let is_here = |event: &Event| event.source == claim.event.source && self.says_the_same(event, claim);
        let here = self.with_same_quote(claim, taken).filter(|(_, event)| is_here(event));
        here.min_by_key(|(_, event)| event.line).map(|(index, _)| index)
    }

    fn moved(&self, claim: &Claim, taken: &FxHashSet<usize>) -> Option<usize> {
        self.with_same_quote(claim, taken)
            .find(|(_, event)| self.says_the_same(event, claim))
            .map(|(index, _)| index)
    }

    /// With a new date or owner, or in other words on the same line.
    fn edited(&self, claim: &Claim, taken: &FxHashSet<usize>) -> Option<usize> {
        let likeness = |(index, promise): (usize, &Promise)| {
            let marker = &promise.events[promise.marker().filter(|_| !taken.contains(&index))?];
            let is_here = marker.source == claim.event.source;
            let shared = claim.gist.stems().filter(|word| promise.gist.stems().any(|it| it == *word)).count();
            let is_typed_on = claim.terms.task.starts_with(promise.task())
                || marker.quote.len() < 30 && marker.on == claim.event.on;
            let is_reworded = is_here
                && marker.line == claim.event.line
                && (is_typed_on || 2 * shared > claim.gist.stems().count());
            let is_same_task = claim.terms.task == promise.task();
            let is_same_owner = self.is_same_person(&claim.terms.owner, &promise.terms.owner);
            let is_alike = is_here && claim.gist.restates(&promise.gist) != Fit::None;
            let is_over = promise.state.is_closed() && marker.due != claim.event.due;
            (!is_over
                && (is_same_task && (is_here || is_same_owner) || is_alike && is_same_owner || is_reworded))
                .then_some(((is_same_task, is_here), index))
        };
        self.promises.iter().enumerate().filter_map(likeness).max().map(|(_, index)| index)
    }

    /// A comment can write down what was promised in a meeting.
    fn promised_elsewhere(&self, claim: &Claim, taken: &FxHashSet<usize>) -> Option<usize> {
        self.restated(claim)
            .filter(|index| !taken.contains(index) && self.promises[*index].marker().is_none())
    }

    fn follow(&mut self, index: usize, claim: &Claim, today: Date) {
        let promise = &mut self.promises[index];
        let latest = promise.marker().or_else(|| {
            promise.events.iter().position(|it| it.quote == claim.event.quote && it.is_statement())
        });
        let day = promise.events.iter().filter(|it| it.is_statement()).map(|it| it.on).fold(today, Date::max);
        let stated = Claim { event: statement(claim), ..claim.clone() };
        match latest {
            Some(at) if promise.events[at].quote == claim.event.quote => self.reread(index, at, &stated),
            // The text is as it was before, which a branch switch does too. So it was never changed.
            Some(_) if let Some(at) = promise.earlier_marker(&claim.event.quote) => {
                let later = promise.events.split_off(at + 1);
                promise.events.extend(later.into_iter().filter(|event| !event.is_statement()));
                self.changed(index);
                self.reread(index, at, &stated);
            }
            Some(at)
                if promise.events[at].due.as_ref().map(|it| &it.words)
                    == claim.event.due.as_ref().map(|it| &it.words) =>
            {
                let held = &mut promise.events[at];
                *held = Event { on: held.on, due: held.due.take(), ..stated.event };
                self.changed(index);
            }
            Some(_) => self.add(index, Event { on: day, ..stated.event }),
            None => self.add(index, stated.event),
        }
        let promise = &mut self.promises[index];
        let is_tick = |event: &Event| event.origin == Origin::Marker && !event.is_statement();
        let tick = (!claim.event.is_statement()).then(|| {
            let on = promise
                .events
                .iter()
                .find(|it| is_tick(it) && it.kind == claim.event.kind)
                .map_or(day, |it| it.on);
            Event { on, due: None, ..claim.event.clone() }
        });
        if !promise.events.iter().filter(|event| is_tick(event)).eq(&tick) {
            promise.events.retain(|event| !is_tick(event));
            promise.events.extend(tick);
            self.changed(index);
        }
    }
}

/// A ticked task also states the promise that it fulfils.
fn statement(claim: &Claim) -> Event {
    let kind = if claim.event.is_statement() { claim.event.kind } else { Kind::Promised };
    Event { kind, terms: Some(claim.terms.clone()), ..claim.event.clone() }
}
