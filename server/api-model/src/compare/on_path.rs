//! The changes that lie in the way of one use.

use precedent_base::Date;

use super::{
    Aspect, Change, ChangeKind, Comparer, Found, Subject,
    endpoints::{current, disappearance},
    requests::restyled,
    values::inferred_type_change,
};
use crate::{
    Name,
    surface::{Endpoint, Level, Part, ShapeId, Surface},
};

/// What `before` offered at a path and `now` does not offer alike. A removal counts even after its sunset:
/// a date does not stop a known consumer from failing.
pub fn changes_on_path(
    before: &Surface,
    now: &Surface,
    (endpoint, part, path): (Name, Part, &[Name]),
    today: Date,
) -> Vec<Change> {
    let Some(old) = before.endpoints_at(endpoint).next() else { return Vec::new() };
    let Some(older) = before.top(old.key, part).filter(|top| top.follow(path).is_some()) else {
        return Vec::new();
    };
    let Some(new) = current(now, old) else { return vec![disappearance(before, now, old, today)] };
    let comparer = Comparer::of(before, now, [old, new], today);
    if path.is_empty() {
        let mut changes = if comparer.is_stated { comparer.endpoint(old, new).changes } else { Vec::new() };
        changes.retain(|it| {
            it.is_breaking
                && matches!(
                    it.kind,
                    ChangeKind::Altered { aspect: Aspect::Status | Aspect::MediaType | Aspect::Security, .. }
                )
        });
        return changes;
    }
    let mut changes = along(comparer, [old, new], (older, now.roots(new.key, part)), part, path);
    if let Some((was, is)) = old.terms.as_deref().zip(new.terms.as_deref()) {
        changes.extend(restyled(was, is).filter(|it| (it.part, it.name) == (part, path[0])));
    }
    changes
}

/// Follows a path from the top of what was offered, and from the shapes that stand there now.
pub(super) fn along<'s>(
    comparer: Comparer<'s>,
    [old, new]: [&Endpoint; 2],
    (mut older, roots): (Level<'s>, Vec<ShapeId>),
    part: Part,
    path: &[Name],
) -> Vec<Change> {
    let mut holder = new.place;
    if roots.is_empty() && !comparer.is_stated && !part.is_text() {
        return Vec::new();
    }
    let mut newer = Level::new(comparer.now, roots);
    if let Some(kind) =
        inferred_type_change(&older, &newer, part).filter(|_| older.forms.is_disjoint(&newer.forms))
    {
        return vec![Subject::of_endpoint(old, part, holder).change(kind, true)];
    }
    let (mut found, mut part) = (Found::default(), part);
    for &key in path {
        comparer.field([&older, &newer], key, part, holder, &mut found);
        // Whom a lost value hurts is told by who names it.
        found.changes.retain(|change| hurts_a_user(change) && (comparer.is_stated || change.lost.is_empty()));
        holder = newer.field(key).map_or(holder, |field| field.place);
        let is_retyped = found.changes.iter().any(|it| matches!(it.kind, ChangeKind::Retyped { .. }));
        let Some(beneath) = older.beneath(key).zip(newer.beneath(key)).filter(|_| !is_retyped) else { break };
        ((older, newer), part) = (beneath, part.beneath());
    }
    found.changes
}

/// Whoever sends a field already meets a new demand for it.
fn hurts_a_user(change: &Change) -> bool {
    match change.kind {
        ChangeKind::NowRequired | ChangeKind::Altered { aspect: Aspect::Default, .. } => false,
        _ => change.is_breaking || change.kind.is_removal(),
    }
}

/// The top-level request fields and query parameters that an endpoint demands now and did not before.
pub fn new_demands(before: &Surface, now: &Surface, key: Name, today: Date) -> Vec<Change> {
    let (Some(old), Some(new)) = (before.endpoints_at(key).next(), now.endpoints_at(key).next()) else {
        return Vec::new();
    };
    let comparer = Comparer::of(before, now, [old, new], today);
    let pairs = [Part::Query, Part::Body].into_iter().filter_map(|part| comparer.inputs(old, new, part));
    let changes = pairs.flat_map(|pair| comparer.fields(&pair, new.place).changes);
    changes.filter(|change| change.kind == ChangeKind::NowRequired).collect()
}
