//! The compatibility rules: what changed between two surfaces, for code and OpenAPI alike.

use std::collections::BTreeSet;

use crate::{
    summary::{Name, Scalar},
    surface::{ANY_METHOD, Endpoint, Field, Form, Level, PlaceId, Surface},
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ChangeKind {
    Added,
    Removed,
    Renamed { to: Name },
    Retyped { from: String, to: String },
    EndpointAdded,
    EndpointRemoved,
    EndpointMoved { to: String },
    NowRequired { is_parameter: bool },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Change {
    pub(crate) kind: ChangeKind,
    /// The field or parameter. Empty for a change to an endpoint or to its whole response.
    pub(crate) name: Name,
    /// What declared the field, or else the endpoint's label.
    pub(crate) owner: Name,
    /// Where it stood in the older surface.
    pub(crate) old_place: Option<PlaceId>,
    /// The nearest thing to it in the newer one.
    pub(crate) new_place: Option<PlaceId>,
    /// The response is built from another class now, so the old declaration may be untouched.
    pub(crate) is_other_class: bool,
}

impl ChangeKind {
    pub(crate) fn can_break(&self) -> bool {
        !matches!(self, Self::Added | Self::EndpointAdded)
    }

    pub(crate) fn rule(&self) -> &'static str {
        match self {
            Self::Removed | Self::Added => "api/removed-field",
            Self::Renamed { .. } => "api/renamed-field",
            Self::Retyped { .. } => "api/changed-type",
            Self::EndpointRemoved | Self::EndpointAdded => "api/removed-endpoint",
            Self::EndpointMoved { .. } => "api/moved-endpoint",
            Self::NowRequired { .. } => "api/required-input",
        }
    }
}

impl Change {
    fn of_endpoint(
        kind: ChangeKind,
        endpoint: &Endpoint,
        old_place: Option<PlaceId>,
        new_place: Option<PlaceId>,
    ) -> Self {
        Self {
            kind,
            name: Name::default(),
            owner: endpoint.label().into(),
            old_place,
            new_place,
            is_other_class: false,
        }
    }

    fn of_field(
        kind: ChangeKind,
        field: &Field,
        old_place: Option<PlaceId>,
        new_place: Option<PlaceId>,
    ) -> Self {
        Self { kind, name: field.name, owner: field.owner, old_place, new_place, is_other_class: false }
    }
}

/// The key under which `now` serves what was served under `key`. A route for any method serves each one.
pub(crate) fn current_key(now: &Surface, key: Name) -> Option<Name> {
    let (method, path) = key.split_once(' ')?;
    let same_path =
        |endpoint: &&Endpoint| endpoint.key.split_once(' ').is_some_and(|(_, other)| other == path);
    let wider = || {
        now.endpoints
            .iter()
            .filter(same_path)
            .find(|endpoint| endpoint.method == ANY_METHOD || method == ANY_METHOD)
    };
    now.endpoints_at(key).next().or_else(wider).map(|endpoint| endpoint.key)
}

/// Whether a consumer written for `old` can take `new`.
pub(crate) fn accepts(old: Form, new: Form) -> bool {
    old == new
        || (old.lists == new.lists
            && old.scalar == Some(Scalar::Number)
            && new.scalar == Some(Scalar::Integer))
}

fn type_change(before: &Level<'_>, now: &Level<'_>) -> Option<ChangeKind> {
    let is_new = |&new: &Form| !before.forms.iter().any(|&old| accepts(old, new));
    // Where a form is only added, a branch may merely have become visible.
    let is_replaced =
        if before.has_unknown || now.has_unknown { false } else { now.forms.iter().any(is_new) };
    (is_replaced && !before.forms.is_empty())
        .then(|| ChangeKind::Retyped { from: before.describe(), to: now.describe() })
}

/// What happened to one key of a level. `holder` is the place of whatever holds the level now.
fn field_change(before: &Level<'_>, now: &Level<'_>, key: Name, holder: PlaceId) -> Option<Change> {
    let old = before.field(key)?;
    if let Some(new) = now.field(key) {
        let kind = type_change(&before.beneath(key)?, &now.beneath(key)?)?;
        return Some(Change::of_field(kind, old, None, Some(new.place)));
    }
    if is_out_of_sight(before, now, old) {
        return None;
    }
    if let Some(new) = successor(before, now, old) {
        return Some(Change::of_field(
            ChangeKind::Renamed { to: new.name },
            old,
            Some(old.place),
            Some(new.place),
        ));
    }
    let same_class = now.objects.iter().find(|(_, new)| {
        before.objects.iter().any(|(_, held)| held.name == new.name && held.fields.contains(old))
    });
    let place = same_class.map_or(holder, |(_, object)| object.place);
    Some(Change {
        is_other_class: same_class.is_none(),
        ..Change::of_field(ChangeKind::Removed, old, Some(old.place), Some(place))
    })
}

/// Losing sight of a shape is not a removal. Where both sides are open, the object that held the field
/// must still be seen.
fn is_out_of_sight(before: &Level<'_>, now: &Level<'_>, old: &Field) -> bool {
    let Some((_, holder)) = before.objects.iter().find(|(_, object)| object.fields.contains(old)) else {
        return true;
    };
    let namesakes =
        |level: &Level<'_>| level.objects.iter().filter(|(_, object)| object.name == holder.name).count();
    let shares_field =
        !now.has_unknown && holder.fields.iter().any(|sibling| now.field(sibling.name).is_some());
    let is_newly_open = !before.is_open() || (now.has_unknown && !before.has_unknown);
    now.is_open() && (is_newly_open || (namesakes(now) < namesakes(before) && !shares_field))
}

/// The new field that took an old one's place: the same member under a new wire name, or one of the same
/// type between the same neighbours.
fn successor<'s>(before: &Level<'_>, now: &Level<'s>, old: &Field) -> Option<&'s Field> {
    let position = |level: &Level<'_>, other: &Level<'_>, name: Name| {
        level
            .fields()
            .take_while(|field| field.name != name)
            .filter(|field| other.field(field.name).is_some())
            .count()
    };
    let forms = |level: &Level<'_>, name| level.beneath(name).map(|inner| inner.forms);
    let gone_here = before.fields().filter(|field| {
        now.field(field.name).is_none()
            && position(before, now, field.name) == position(before, now, old.name)
    });
    let is_alone = gone_here.map(|field| field.name).collect::<BTreeSet<_>>().len() == 1;
    let mut added = now.fields().filter(|field| before.field(field.name).is_none());
    added.find(|new| {
        let took_its_place = is_alone
            && new.owner == old.owner
            && position(now, before, new.name) == position(before, now, old.name);
        new.code_name == old.code_name || (took_its_place && forms(now, new.name) == forms(before, old.name))
    })
}

fn endpoint_change(before: &Surface, now: &Surface, old: &Endpoint) -> Change {
    let mut added = now.endpoints.iter().filter(|new| before.endpoints_at(new.key).next().is_none());
    let same_handler = added.find(|new| {
        new.handler == old.handler
            && !old.handler.is_empty()
            && (new.method == old.method || new.path == old.path)
    });
    match same_handler {
        Some(new) => {
            Change::of_endpoint(ChangeKind::EndpointMoved { to: new.label() }, old, None, Some(new.place))
        }
        None => Change::of_endpoint(ChangeKind::EndpointRemoved, old, Some(old.place), None),
    }
}

/// The first thing on a path that `before` served and `now` does not serve alike.
pub(crate) fn change_on_path(before: &Surface, now: &Surface, key: Name, path: &[Name]) -> Option<Change> {
    let old = before.endpoints_at(key).next()?;
    let mut older = before.response(key)?;
    older.clone().follow(path)?;
    let Some(key) = current_key(now, key) else { return Some(endpoint_change(before, now, old)) };
    let (mut newer, mut holder) = (now.response(key)?, now.endpoints_at(key).next()?.place);
    if let Some(kind) = response_change(&older, &newer).filter(|_| !path.is_empty()) {
        return Some(Change::of_endpoint(kind, old, None, Some(holder)));
    }
    for &key in path {
        if let Some(change) = field_change(&older, &newer, key, holder) {
            return Some(change);
        }
        holder = newer.field(key).map_or(holder, |field| field.place);
        (older, newer) = (older.beneath(key)?, newer.beneath(key)?);
    }
    None
}

/// A handler may add an error body of another form, so the old form must be gone.
fn response_change(before: &Level<'_>, now: &Level<'_>) -> Option<ChangeKind> {
    type_change(before, now).filter(|_| before.forms.is_disjoint(&now.forms))
}

/// The request fields and query parameters that an endpoint demands now and did not before.
pub(crate) fn new_demands(before: &Surface, now: &Surface, key: Name) -> Vec<Change> {
    let (Some(old), Some(new)) = (before.endpoints_at(key).next(), now.endpoints_at(key).next()) else {
        return Vec::new();
    };
    let parameter = |&name: &Name| Change {
        name,
        ..Change::of_endpoint(ChangeKind::NowRequired { is_parameter: true }, new, None, Some(new.place))
    };
    let is_alone = now.endpoints_at(key).count() == 1;
    let mut demands: Vec<Change> = new
        .required_query
        .iter()
        .filter(|name| is_alone && !old.required_query.contains(name))
        .map(parameter)
        .collect();
    let (older, newer) = (
        Level::new(before, old.request.into_iter().collect()),
        Level::new(now, new.request.into_iter().collect()),
    );
    let is_new = |field: &&Field| {
        field.is_required && !older.has_unknown && older.field(field.name).is_none_or(|old| !old.is_required)
    };
    demands.extend(newer.fields().filter(is_new).map(|field| {
        Change::of_field(ChangeKind::NowRequired { is_parameter: false }, field, None, Some(field.place))
    }));
    demands
}

/// Every change, each once, with the labels of the endpoints that it touches.
pub(crate) fn changes(before: &Surface, now: &Surface) -> Vec<(Change, BTreeSet<String>)> {
    let mut all: Vec<(Change, BTreeSet<String>)> = Vec::new();
    for old in &before.endpoints {
        let mut found = new_demands(before, now, old.key);
        match current_key(now, old.key).and_then(|key| {
            Some((before.response(old.key)?, now.response(key)?, now.endpoints_at(key).next()?))
        }) {
            None => found.push(endpoint_change(before, now, old)),
            Some((older, newer, new)) => match response_change(&older, &newer) {
                Some(kind) => found.push(Change::of_endpoint(kind, old, None, Some(new.place))),
                None => compare_levels(older, newer, new.place, &mut found),
            },
        }
        for change in found {
            match all.iter_mut().find(|(held, _)| {
                (&held.kind, held.name, held.owner) == (&change.kind, change.name, change.owner)
            }) {
                Some((_, labels)) => _ = labels.insert(old.label()),
                None => all.push((change, [old.label()].into())),
            }
        }
    }
    let is_destination = |new: &Endpoint| {
        all.iter().any(|(change, _)| change.kind == ChangeKind::EndpointMoved { to: new.label() })
    };
    let added = now
        .endpoints
        .iter()
        .filter(|new| before.endpoints_at(new.key).next().is_none() && !is_destination(new));
    let added: Vec<_> = added
        .map(|new| {
            (Change::of_endpoint(ChangeKind::EndpointAdded, new, None, Some(new.place)), [new.label()].into())
        })
        .collect();
    all.extend(added);
    all
}

/// Each pair of levels is compared once, so cycles end.
fn compare_levels(before: Level<'_>, now: Level<'_>, holder: PlaceId, found: &mut Vec<Change>) {
    let (mut pending, mut seen) = (vec![(before, now, holder)], BTreeSet::new());
    while let Some((before, now, holder)) = pending.pop() {
        let ids = |level: &Level<'_>| level.objects.iter().map(|(id, _)| *id).collect::<Vec<_>>();
        if before.objects.is_empty() || !seen.insert((ids(&before), ids(&now))) {
            continue;
        }
        let mut renamed = Vec::new();
        for old in before.fields() {
            match (field_change(&before, &now, old.name, holder), now.field(old.name)) {
                (Some(change), _) => {
                    renamed.extend(if let ChangeKind::Renamed { to } = change.kind {
                        Some(to)
                    } else {
                        None
                    });
                    found.push(change);
                }
                (None, Some(new)) => pending.extend(
                    before.beneath(old.name).zip(now.beneath(old.name)).map(|(b, n)| (b, n, new.place)),
                ),
                (None, None) => {}
            }
        }
        let added =
            now.fields().filter(|new| before.field(new.name).is_none() && !renamed.contains(&new.name));
        found.extend(added.map(|new| Change::of_field(ChangeKind::Added, new, None, Some(new.place))));
    }
}
