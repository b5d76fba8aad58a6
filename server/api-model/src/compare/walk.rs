//! Every change between two surfaces. Each pair of objects is compared once, so cycles end and cost nothing.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use precedent_base::Date;
use rustc_hash::FxHashMap;

use super::{
    Change, ChangeKind, Comparer, Found, Pair, Subject, Unchanged,
    endpoints::{current, disappearance},
};
use crate::{
    Name, NameSet,
    surface::{Part, PlaceId, Surface},
};

/// A compared pair: what it showed, and the pairs beneath it.
#[derive(Default)]
struct Node {
    changes: Vec<usize>,
    inner: Vec<usize>,
    /// The last endpoint that reached it, counted from 1.
    reached_by: usize,
}

struct Tally {
    change: Change,
    endpoints: Vec<Name>,
}

#[derive(Default)]
struct Walk {
    nodes: Vec<Node>,
    known: FxHashMap<(Pair, bool), usize>,
    /// By what changed and whether that breaks here: a schema can serve requests and responses.
    tallies: IndexMap<(ChangeKind, String, bool), Tally>,
}

/// Each change once, with the labels of the endpoints that it touches. Where it breaks some, only those.
pub fn changes(before: &Surface, now: &Surface, today: Date) -> Vec<(Change, BTreeSet<Name>)> {
    let (mut walk, unchanged) = (Walk::default(), Unchanged::between(before, now));
    for (number, old) in (1..).zip(&before.endpoints).filter(|(_, old)| !unchanged.has(old.key)) {
        let top = match current(now, old) {
            Some(new) => {
                let comparer = Comparer::of(before, now, [old, new], today);
                walk.explore(comparer, comparer.endpoint(old, new))
            }
            None => walk.leaf(disappearance(before, now, old, today)),
        };
        walk.attribute(top, number, old.label().into());
    }
    let destinations: BTreeSet<String> = walk
        .tallies
        .keys()
        .filter_map(
            |(kind, ..)| if let ChangeKind::EndpointMoved { to } = kind { Some(to.clone()) } else { None },
        )
        .collect();
    let earlier = NameSet::from_iter(before.endpoints.iter().map(|old| old.key));
    for new in now.endpoints.iter().filter(|new| !earlier.contains(&new.key)) {
        if !destinations.contains(&new.label()) && new.routing.is_mounted != Some(false) {
            let top = walk.leaf(
                Subject::of_endpoint(new, Part::Endpoint, new.place).change(ChangeKind::EndpointAdded, false),
            );
            walk.attribute(top, 1, new.label().into());
        }
    }
    let is_outweighed = |(kind, subject, is_breaking): &(ChangeKind, String, bool)| {
        !is_breaking && walk.tallies.contains_key(&(kind.clone(), subject.clone(), true))
    };
    let kept = walk.tallies.iter().filter(|(key, _)| !is_outweighed(key));
    kept.map(|(_, tally)| (tally.change.clone(), tally.endpoints.iter().copied().collect())).collect()
}

impl Walk {
    fn tally(&mut self, change: Change) -> usize {
        let entry = self.tallies.entry((change.kind.clone(), change.subject(), change.is_breaking));
        let index = entry.index();
        let tally = entry.or_insert_with(|| Tally { change: change.clone(), endpoints: Vec::new() });
        // Of a field that is both sent and returned, the loss from the response is the one to tell.
        if tally.change.part.is_input() && !change.part.is_input() {
            tally.change = change;
        }
        index
    }

    fn leaf(&mut self, change: Change) -> usize {
        let changes = vec![self.tally(change)];
        self.nodes.push(Node { changes, ..Node::default() });
        self.nodes.len() - 1
    }

    /// Compares whatever lies beneath an endpoint and is new, and gives the endpoint's node.
    fn explore(&mut self, comparer: Comparer<'_>, found: Found) -> usize {
        let top = self.nodes.len();
        self.nodes.push(Node::default());
        let mut pending = Vec::new();
        self.fill(top, found, comparer.is_stated, &mut pending);
        while let Some((node, pair, holder)) = pending.pop() {
            self.fill(node, comparer.fields(&pair, holder), comparer.is_stated, &mut pending);
        }
        top
    }

    fn fill(
        &mut self,
        node: usize,
        found: Found,
        is_stated: bool,
        pending: &mut Vec<(usize, Pair, PlaceId)>,
    ) {
        self.nodes[node].changes = found.changes.into_iter().map(|change| self.tally(change)).collect();
        for (pair, holder) in found.inner {
            let inner = *self.known.entry((pair, is_stated)).or_insert_with_key(|(pair, _)| {
                pending.push((self.nodes.len(), pair.clone(), holder));
                self.nodes.push(Node::default());
                self.nodes.len() - 1
            });
            self.nodes[node].inner.push(inner);
        }
    }

    fn attribute(&mut self, top: usize, number: usize, label: Name) {
        let mut pending = vec![top];
        while let Some(node) = pending.pop() {
            let node = &mut self.nodes[node];
            if std::mem::replace(&mut node.reached_by, number) != number {
                pending.extend(&node.inner);
                for &change in &node.changes {
                    let endpoints = &mut self.tallies[change].endpoints;
                    endpoints.extend((endpoints.last() != Some(&label)).then_some(label));
                }
            }
        }
    }
}
