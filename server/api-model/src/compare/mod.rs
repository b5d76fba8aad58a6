//! The compatibility rules: what changed between two surfaces, for code and OpenAPI alike.
//!
//! One rule decides most cases: a response may allow fewer values than before, and a request more.

mod change;
mod endpoints;
mod fields;
mod handlers;
mod limits;
mod on_path;
mod requests;
mod routes;
mod unchanged;
mod values;
mod walk;

use precedent_base::Date;

use crate::{
    Name,
    surface::{Endpoint, Part, PlaceId, ShapeId, Surface},
};

pub use self::{
    change::{Aspect, Change, ChangeKind, member_label},
    endpoints::current_key,
    on_path::{changes_on_path, new_demands},
    routes::{Met, changes_for_call},
    unchanged::Unchanged,
    values::accepts,
    walk::changes,
};

#[derive(Clone, Copy)]
struct Comparer<'s> {
    before: &'s Surface,
    now: &'s Surface,
    today: Date,
    /// Both sides come from OpenAPI, so what one leaves out is absent, and not merely unseen.
    is_stated: bool,
    /// Any caller may get any form of the reply, since no condition chooses among handlers.
    has_any_form: bool,
}

impl<'s> Comparer<'s> {
    fn of(before: &'s Surface, now: &'s Surface, [old, new]: [&Endpoint; 2], today: Date) -> Self {
        let is_stated = old.is_from_spec && new.is_from_spec;
        Self {
            before,
            now,
            today,
            is_stated,
            has_any_form: !is_stated && before.endpoints_at(old.key).nth(1).is_none(),
        }
    }
}

/// What a value belongs to, and so what a change to it is reported as.
#[derive(Clone, Copy)]
struct Subject {
    name: Name,
    owner: Name,
    part: Part,
    /// In the newer surface.
    place: PlaceId,
}

/// Two sets of shapes whose fields are to be compared.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Pair {
    old: Vec<ShapeId>,
    new: Vec<ShapeId>,
    part: Part,
}

/// What one step of a comparison found.
#[derive(Default)]
struct Found {
    changes: Vec<Change>,
    /// The objects further in, each with the place of what holds it now.
    inner: Vec<(Pair, PlaceId)>,
}

/// How the set of allowed values moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shift {
    Narrower,
    Wider,
    Both,
}

impl Shift {
    fn breaks(self, part: Part) -> bool {
        match self {
            Self::Narrower => part.is_input(),
            Self::Wider => !part.is_input(),
            Self::Both => true,
        }
    }
}

impl Subject {
    fn change(self, kind: ChangeKind, is_breaking: bool) -> Change {
        let Self { name, owner, part, place } = self;
        Change {
            kind,
            name,
            owner,
            part,
            is_breaking,
            old_place: None,
            new_place: Some(place),
            is_other_class: false,
            lost: Vec::new(),
        }
    }

    fn altered(self, aspect: Aspect, text: impl Into<String>, is_breaking: bool) -> Change {
        self.change(ChangeKind::Altered { aspect, text: text.into() }, is_breaking)
    }

    fn shifted(self, aspect: Aspect, text: impl Into<String>, shift: Shift) -> Change {
        self.altered(aspect, text, shift.breaks(self.part))
    }
}
