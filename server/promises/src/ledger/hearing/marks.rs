//! Action items that a list gives again, as they were or with a mark such as "[DONE]".

use crate::{
    Claim, Event, Kind, Ledger, Promise, Reading,
    english::gist::{Gist, repeats},
};

const FEWEST_SHARED: usize = 2;

impl Promise {
    /// Each wording that it has had.
    fn tasks(&self) -> impl Iterator<Item = &str> {
        self.statements().filter_map(|event| Some(event.terms.as_ref()?.task.as_str()))
    }
}

impl Ledger {
    /// The promise that an item repeats word for word: an open one before a closed one, and then the latest.
    pub(super) fn listed_before(&self, claim: &Claim) -> Option<usize> {
        // Comparing words is slow, and most tasks differ from the start.
        let opens_alike = |task: &str| {
            task.get(..3).zip(claim.terms.task.get(..3)).is_none_or(|(a, b)| a.eq_ignore_ascii_case(b))
        };
        let is_worded_so = |promise: &Promise| {
            promise.made_on().is_some_and(|made| made <= claim.event.on)
                && promise.tasks().any(|earlier| opens_alike(earlier) && repeats(&claim.terms.task, earlier))
                && self.may_be_same_person(&promise.terms.recipient, &claim.terms.recipient)
                && !promise.is_about_another(claim)
        };
        let alike =
            Vec::from_iter((0..self.promises.len()).filter(|&index| is_worded_so(&self.promises[index])));
        let owner = |index: usize| &self.promises[index].terms.owner;
        let owned =
            alike.iter().copied().filter(|&index| self.is_same_person(owner(index), &claim.terms.owner));
        let only = alike
            .first()
            .copied()
            .filter(|&index| alike.len() == 1 && self.may_be_same_person(owner(index), &claim.terms.owner));
        owned.max_by_key(|&index| !self.promises[index].state.is_closed()).or(only)
    }

    /// The open promise that a carried-over item words anew: the one of its owner's that shares most with it.
    pub(super) fn reworded(&self, claim: &Claim, reading: &Reading) -> Option<usize> {
        let shared = |promise: &Promise| {
            let is_earlier = promise.statements().next_back().is_some_and(|last| last.on < claim.event.on);
            let is_theirs = self.may_be_same_person(&promise.terms.owner, &claim.terms.owner);
            let is_candidate = claim.is_carried && is_earlier && is_theirs && !promise.state.is_closed();
            let is_other = || {
                claim.gist.has_other_numbers(&promise.gist)
                    || promise.is_about_another(claim) && claim.gist.is_generic()
            };
            let is_listed_too = || {
                let mut items =
                    reading.claims.iter().filter(|it| it.is_item && it.event.on == claim.event.on);
                items.any(|item| promise.tasks().any(|task| repeats(&item.terms.task, task)))
            };
            let gists = promise.tasks().filter(|_| is_candidate).map(|task| Gist::of(task, None));
            let most = gists.map(|gist| claim.gist.stems_shared_with(&gist)).max().unwrap_or(0);
            if most >= FEWEST_SHARED && !is_other() && !is_listed_too() { most } else { 0 }
        };
        let counts = Vec::from_iter(self.promises.iter().map(shared));
        let most = counts.iter().copied().max().filter(|&most| most >= FEWEST_SHARED)?;
        let mut best = (0..counts.len()).filter(|&index| counts[index] == most);
        best.next().filter(|_| best.next().is_none())
    }

    /// An item that is already marked when it is first seen was still promised, and is remembered as kept.
    pub(super) fn hear_mark(&mut self, claim: &Claim, reading: &Reading) -> Vec<usize> {
        let event = Event { due: None, ..claim.event.clone() };
        let heard = self.quoting(&event.quote).find(|&(index, at)| {
            let promise = &self.promises[index];
            !promise.events[at].is_statement()
                && self.may_be_same_person(&promise.terms.owner, &claim.terms.owner)
        });
        let listed = self.listed_before(claim);
        if let Some((index, _)) = heard.filter(|_| listed.is_none()) {
            return vec![index];
        }
        let Some(index) = listed else {
            let reported = self.hear_report(claim, &reading.occasion.with);
            if let Some(index) = self.reworded(claim, reading).filter(|_| reported.is_empty()) {
                // Other words could be another item's, so only nearly the same ones close it.
                let is_sure =
                    self.promises[index].tasks().any(|task| claim.gist.says_all_of(&Gist::of(task, None)));
                self.add_once(
                    index,
                    Event { kind: if is_sure { event.kind } else { Kind::Hinted }, ..event },
                );
                return vec![index];
            }
            if !reported.is_empty() || claim.terms.owner.is_none() || claim.is_marker {
                return reported;
            }
            let promised =
                Event { kind: Kind::Promised, terms: Some(claim.terms.clone()), ..claim.event.clone() };
            return vec![self.begin(vec![promised, event])];
        };
        self.add_once(index, event);
        vec![index]
    }

    fn add_once(&mut self, index: usize, event: Event) {
        let promise = &self.promises[index];
        let is_heard = promise.events.iter().any(|it| it.kind == event.kind && it.quote == event.quote);
        if !is_heard && (!promise.state.is_closed() || promise.is_corrected()) {
            self.add(index, event);
        }
    }
}
