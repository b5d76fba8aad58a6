//! Joining the promises that two memories learnt from the same line.

use rustc_hash::FxHashSet;

use super::Ledger;
use crate::Event;

impl Ledger {
    /// Call it after an import, with the ledger as it was before. A line with no date is known by the day on which it
    /// was first read, so two memories hold it under two ids. The earlier stays, with all that was said of either.
    pub fn join_imported(&mut self, before: &Self) {
        let own_keys: FxHashSet<_> = before.promises.iter().map(|promise| &promise.key).collect();
        let (mut own, mut imported): (Vec<usize>, Vec<usize>) =
            (0..self.promises.len()).partition(|&index| own_keys.contains(&self.promises[index].key));
        // Like comments in one file pair off in the order of their lines.
        for indexes in [&mut own, &mut imported] {
            indexes
                .sort_by_key(|&index| self.promises[index].statements().next_back().map(|event| event.line));
        }
        for index in own {
            let Some(at) = imported.iter().position(|&other| self.share_a_line(index, other)) else {
                continue;
            };
            let mut pair = [index, imported.remove(at)];
            pair.sort_by_key(|&index| self.promises[index].made_on());
            self.absorb(pair[0], pair[1]);
        }
    }

    fn share_a_line(&self, one: usize, other: usize) -> bool {
        let mut statements = self.promises[one].statements();
        statements.any(|event| self.promises[other].statements().any(|held| is_reread(event, held)))
    }

    fn absorb(&mut self, kept: usize, twin: usize) {
        for event in std::mem::take(&mut self.promises[twin].events) {
            if !self.promises[kept].events.iter().any(|held| *held == event || is_reread(&event, held)) {
                self.add(kept, event);
            }
        }
        self.changed(twin);
    }
}

fn is_reread(event: &Event, held: &Event) -> bool {
    event.is_day_assumed
        && held.is_day_assumed
        && (event.kind, &event.quote, &event.source) == (held.kind, &held.quote, &held.source)
}
