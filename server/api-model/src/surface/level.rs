//! A view of everything that can stand at one path of a body.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Field, Limits, Object, Shape, ShapeId, Surface};
use crate::{Name, Scalar};

/// One kind of JSON value, inside so many lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Form {
    pub lists: u8,
    /// `None` for an object.
    pub scalar: Option<Scalar>,
}

impl Form {
    pub const OBJECT: Self = Self { lists: 0, scalar: None };
    /// Its elements may be anything.
    pub const LIST: Self = Self { lists: 1, scalar: None };
    pub const TEXT: Self = Self::of(Scalar::Text);
    pub const NUMBER: Self = Self::of(Scalar::Number);

    pub const fn of(scalar: Scalar) -> Self {
        Self { lists: 0, scalar: Some(scalar) }
    }

    /// Without what a list holds, or whether a number is whole.
    pub fn roughly(self) -> Self {
        match self {
            Self { lists: 1.., .. } => Self::LIST,
            Self { scalar: Some(Scalar::Integer), .. } => Self::NUMBER,
            other => other,
        }
    }

    /// Such as "a list of objects".
    pub fn describe(self) -> String {
        let (single, plural) = match self.scalar {
            None => ("an object", "objects"),
            Some(Scalar::Text) => ("a string", "strings"),
            Some(Scalar::Integer) => ("an integer", "integers"),
            Some(Scalar::Number) => ("a number", "numbers"),
            Some(Scalar::Boolean) => ("a boolean", "booleans"),
        };
        match self.lists {
            0 => single.to_owned(),
            lists => format!("a list of {}{plural}", "lists of ".repeat(usize::from(lists) - 1)),
        }
    }
}

/// Everything that can stand at one path. Lists are looked through, as consumers' reads are.
#[derive(Clone, Debug)]
pub struct Level<'s> {
    surface: &'s Surface,
    pub objects: Vec<(ShapeId, &'s Object)>,
    map_values: Vec<ShapeId>,
    pub forms: BTreeSet<Form>,
    /// Some alternative is not known at all.
    pub has_unknown: bool,
    pub is_nullable: bool,
    /// Of the alternatives that allow only some values.
    pub enums: Vec<&'s Limits>,
}

impl<'s> Level<'s> {
    pub fn new(
        surface: &'s Surface,
        shapes: impl IntoIterator<Item = ShapeId, IntoIter: DoubleEndedIterator>,
    ) -> Self {
        let mut level = Self {
            surface,
            objects: Vec::new(),
            map_values: Vec::new(),
            forms: BTreeSet::new(),
            has_unknown: false,
            is_nullable: false,
            enums: Vec::new(),
        };
        let mut pending: SmallVec<[_; 8]> =
            shapes.into_iter().rev().map(|shape| (shape, Some(0u8))).collect();
        let mut seen = SmallVec::<[_; 8]>::new();
        while let Some((id, lists)) = pending.pop() {
            if seen.contains(&id) {
                continue;
            }
            seen.push(id);
            level.enums.extend(surface.limits.get(&id).filter(|limits| limits.values.is_some()));
            let mut found = |scalar| level.forms.extend(lists.map(|lists| Form { lists, scalar }));
            match surface.shape(id) {
                Shape::Unknown | Shape::Any => level.has_unknown = true,
                Shape::Null => level.is_nullable |= lists == Some(0),
                Shape::Scalar(scalar) => found(Some(*scalar)),
                Shape::List(element) => pending.push((*element, lists.map(|lists| lists.saturating_add(1)))),
                Shape::Union(members) => pending.extend(members.iter().rev().map(|&member| (member, lists))),
                Shape::Object(object) => {
                    found(None);
                    level.objects.push((id, object));
                }
                // A key that is computed adds nothing to a consumer's path, so the values show here too.
                Shape::Map(values) => {
                    found(None);
                    level.map_values.push(*values);
                    pending.push((*values, None));
                }
            }
        }
        level
    }

    pub fn fields(&self) -> impl Iterator<Item = &'s Field> + '_ {
        self.objects.iter().flat_map(|(_, object)| &object.fields)
    }

    pub fn fields_named(&self, name: Name) -> impl Iterator<Item = &'s Field> + '_ {
        self.fields().filter(move |field| field.answers_to(name))
    }

    pub fn field(&self, name: Name) -> Option<&'s Field> {
        self.fields_named(name).next()
    }

    pub fn has_map(&self) -> bool {
        !self.map_values.is_empty()
    }

    /// Whether every object here must have this key.
    pub fn requires(&self, name: Name) -> bool {
        let has_it =
            |object: &Object| object.fields.iter().any(|field| field.answers_to(name) && field.is_required);
        !self.objects.is_empty() && self.objects.iter().all(|(_, object)| has_it(object))
    }

    /// Whether a key that is not listed could still be there.
    pub fn is_open(&self) -> bool {
        self.has_unknown
            || !self.map_values.is_empty()
            || self.objects.iter().any(|(_, object)| object.is_open)
    }

    /// `None` if nothing says that the key is there.
    pub fn beneath(&self, key: Name) -> Option<Self> {
        let mut shapes: SmallVec<[ShapeId; 4]> = self.fields_named(key).map(|field| field.shape).collect();
        if shapes.is_empty() {
            shapes.extend_from_slice(&self.map_values);
        }
        (!shapes.is_empty()).then(|| Self::new(self.surface, shapes))
    }

    pub fn follow(&self, path: &[Name]) -> Option<Self> {
        let Some((&first, rest)) = path.split_first() else { return Some(self.clone()) };
        rest.iter().try_fold(self.beneath(first)?, |level, &key| level.beneath(key))
    }

    /// Empty if nothing is known.
    pub fn describe(&self) -> String {
        self.forms.iter().map(|form| form.describe()).collect::<Vec<_>>().join(" or ")
    }
}
