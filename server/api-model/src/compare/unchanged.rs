//! Tells which endpoints an edit left alone, far more cheaply than comparing them.

use rustc_hash::FxHashMap;

use crate::{
    Name, NameMap,
    surface::{Endpoint, Field, Limits, Shape, ShapeId, Surface},
};

/// For each endpoint that code declares alike in both, the pairs of shapes at its top.
pub struct Unchanged {
    tops: NameMap<Vec<usize>>,
    /// For each pair of shapes, whether they or any beneath them differ.
    differs: Vec<bool>,
}

type Pairs = indexmap::IndexSet<(ShapeId, ShapeId), rustc_hash::FxBuildHasher>;

impl Unchanged {
    pub fn between(before: &Surface, now: &Surface) -> Self {
        let (mut pairs, mut tops, newer) = (Pairs::default(), NameMap::default(), by_key(now));
        for (key, old) in by_key(before) {
            let Some(new) = newer.get(&key).filter(|new| new.len() == old.len()) else { continue };
            if old.iter().zip(new).all(|(old, new)| is_declared_alike(old, new)) {
                let roots = old.iter().copied().flat_map(roots).zip(new.iter().copied().flat_map(roots));
                tops.insert(key, roots.map(|pair| pairs.insert_full(pair).0).collect());
            }
        }
        let (mut holders, mut pending) = (FxHashMap::<usize, Vec<usize>>::default(), Vec::new());
        for next in 0.. {
            let Some(&(old, new)) = pairs.get_index(next) else { break };
            let is_limited_alike =
                Limits { place: now.limits(new).place, ..before.limits(old).clone() } == *now.limits(new);
            match beneath(before.shape(old), now.shape(new)).filter(|_| is_limited_alike) {
                Some(inner) => {
                    for pair in inner {
                        holders.entry(pairs.insert_full(pair).0).or_default().push(next);
                    }
                }
                None => pending.push(next),
            }
        }
        let mut differs = vec![false; pairs.len()];
        while let Some(pair) = pending.pop() {
            differs[pair] = true;
            pending.extend(holders.remove(&pair).unwrap_or_default());
        }
        Self { tops, differs }
    }

    pub fn has(&self, endpoint: Name) -> bool {
        self.tops.get(&endpoint).is_some_and(|tops| tops.iter().all(|&pair| !self.differs[pair]))
    }
}

fn by_key(surface: &Surface) -> NameMap<Vec<&Endpoint>> {
    let mut all = NameMap::<Vec<_>>::default();
    surface.endpoints.iter().for_each(|endpoint| all.entry(endpoint.key).or_default().push(endpoint));
    all
}

fn roots(endpoint: &Endpoint) -> impl Iterator<Item = ShapeId> {
    let parameters = endpoint.parameters.iter().map(|&(_, shape)| shape);
    [endpoint.response].into_iter().chain(endpoint.request).chain(parameters)
}

/// A document's terms hold shapes and dates of their own, so its endpoints are always compared.
fn is_declared_alike(old: &Endpoint, new: &Endpoint) -> bool {
    old.terms.is_none()
        && new.terms.is_none()
        && (old.path, old.handler, &old.routing) == (new.path, new.handler, &new.routing)
        && old.request.is_some() == new.request.is_some()
        && old.parameters.iter().map(|it| it.0).eq(new.parameters.iter().map(|it| it.0))
        && old.statuses.iter().map(|it| it.0).eq(new.statuses.iter().map(|it| it.0))
}

/// The pairs directly beneath two shapes. `None` if they differ themselves.
fn beneath(old: &Shape, new: &Shape) -> Option<Vec<(ShapeId, ShapeId)>> {
    match (old, new) {
        (Shape::List(old), Shape::List(new)) | (Shape::Map(old), Shape::Map(new)) => Some(vec![(*old, *new)]),
        (Shape::Union(old), Shape::Union(new)) if old.len() == new.len() => {
            Some(old.iter().copied().zip(new.iter().copied()).collect())
        }
        (Shape::Object(old), Shape::Object(new))
            if (old.name, old.is_open, old.fields.len()) == (new.name, new.is_open, new.fields.len()) =>
        {
            let pair = |(old, new): (&Field, &Field)| {
                let is_alike = Field { shape: new.shape, place: new.place, ..old.clone() } == *new;
                is_alike.then_some((old.shape, new.shape))
            };
            old.fields.iter().zip(&new.fields).map(pair).collect()
        }
        _ => (old == new).then(Vec::new),
    }
}
