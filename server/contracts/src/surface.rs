//! What an application serves: its endpoints, and the graph of shapes that they send and take.
//!
//! Memories hold this as JSON, so a new key needs a default and an old one keeps its meaning.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::summary::{Name, Scalar};

pub(crate) type ShapeId = u32;
/// An index into a table of places that is kept apart, so that moving code changes no surface.
pub(crate) type PlaceId = u32;

pub(crate) const ANY_METHOD: &str = "ANY";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Surface {
    pub(crate) endpoints: Vec<Endpoint>,
    pub(crate) shapes: Vec<Shape>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Endpoint {
    pub(crate) method: Name,
    /// With every prefix, and variables written `{name}`.
    pub(crate) path: Name,
    /// The method and the path without its variables' names: what identifies the endpoint.
    pub(crate) key: Name,
    /// How many leading segments come from the server's settings, which a caller's base URL may hold.
    pub(crate) context_segments: usize,
    pub(crate) handler: Name,
    pub(crate) response: ShapeId,
    pub(crate) request: Option<ShapeId>,
    pub(crate) required_query: Vec<Name>,
    pub(crate) is_from_spec: bool,
    pub(crate) place: PlaceId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Shape {
    Unknown,
    Scalar(Scalar),
    List(ShapeId),
    /// An object whose keys are data.
    Map(ShapeId),
    Object(Object),
    /// With no members, there is no value at all.
    Union(Vec<ShapeId>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Object {
    pub(crate) name: Name,
    pub(crate) fields: Vec<Field>,
    /// It may have fields that the source does not show.
    pub(crate) is_open: bool,
    pub(crate) place: PlaceId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Field {
    /// The name on the wire.
    pub(crate) name: Name,
    pub(crate) code_name: Name,
    /// The class, schema or function that declares it.
    pub(crate) owner: Name,
    pub(crate) shape: ShapeId,
    pub(crate) is_required: bool,
    pub(crate) is_deprecated: bool,
    pub(crate) place: PlaceId,
}

impl Endpoint {
    pub(crate) fn label(&self) -> String {
        format!("{} {}", self.method, self.path)
    }
}

impl Surface {
    pub(crate) fn add(&mut self, shape: Shape) -> ShapeId {
        self.shapes.push(shape);
        self.shapes.len() as ShapeId - 1
    }

    fn shape(&self, id: ShapeId) -> &Shape {
        self.shapes.get(id as usize).unwrap_or(&Shape::Unknown)
    }

    /// Several handlers can share an endpoint, each for another media type or parameter.
    pub(crate) fn endpoints_at(&self, key: Name) -> impl Iterator<Item = &Endpoint> {
        self.endpoints.iter().filter(move |endpoint| endpoint.key == key)
    }

    /// With its variables' names, if the endpoint is here to give them.
    pub(crate) fn label_of(&self, key: Name) -> String {
        self.endpoints_at(key).next().map_or_else(|| key.to_string(), Endpoint::label)
    }

    /// `None` if there is no such endpoint.
    pub(crate) fn response(&self, key: Name) -> Option<Level<'_>> {
        let shapes: Vec<ShapeId> = self.endpoints_at(key).map(|endpoint| endpoint.response).collect();
        (!shapes.is_empty()).then(|| Level::new(self, shapes))
    }

    /// The declarations behind the last key of a path.
    pub(crate) fn fields_at(&self, key: Name, path: &[Name]) -> Vec<&Field> {
        let Some((&last, parents)) = path.split_last() else { return Vec::new() };
        let parent = self.response(key).and_then(|top| top.follow(parents));
        parent.map(|parent| parent.fields_named(last).collect()).unwrap_or_default()
    }

    /// Visits each field of an endpoint's response once, by its shortest path.
    pub(crate) fn each_field<'s>(&'s self, key: Name, mut visit: impl FnMut(&[Name], &'s Field)) {
        let mut pending: std::collections::VecDeque<_> =
            self.response(key).map(|top| (Vec::new(), top)).into_iter().collect();
        let mut seen = BTreeSet::new();
        while let Some((path, level)) = pending.pop_front() {
            for &(id, object) in &level.objects {
                for field in object.fields.iter().filter(|field| seen.insert((id, field.name))) {
                    let path = [path.as_slice(), &[field.name]].concat();
                    visit(&path, field);
                    pending.push_back((path, Level::new(self, vec![field.shape])));
                }
            }
        }
    }
}

/// One kind of JSON value, inside so many lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Form {
    pub(crate) lists: u8,
    /// `None` for an object.
    pub(crate) scalar: Option<Scalar>,
}

/// Everything that can stand at one path. Lists are looked through, as consumers' reads are.
#[derive(Clone, Debug)]
pub(crate) struct Level<'s> {
    surface: &'s Surface,
    pub(crate) objects: Vec<(ShapeId, &'s Object)>,
    map_values: Vec<ShapeId>,
    pub(crate) forms: BTreeSet<Form>,
    /// Some alternative is not known at all.
    pub(crate) has_unknown: bool,
}

impl<'s> Level<'s> {
    pub(crate) fn new(surface: &'s Surface, shapes: Vec<ShapeId>) -> Self {
        let mut level = Self {
            surface,
            objects: Vec::new(),
            map_values: Vec::new(),
            forms: BTreeSet::new(),
            has_unknown: false,
        };
        let mut pending: Vec<_> = shapes.into_iter().rev().map(|shape| (shape, Some(0u8))).collect();
        let mut seen = Vec::new();
        while let Some((id, lists)) = pending.pop() {
            if seen.contains(&id) {
                continue;
            }
            seen.push(id);
            let mut found = |scalar| level.forms.extend(lists.map(|lists| Form { lists, scalar }));
            match surface.shape(id) {
                Shape::Unknown => level.has_unknown = true,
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

    pub(crate) fn fields(&self) -> impl Iterator<Item = &'s Field> + '_ {
        self.objects.iter().flat_map(|(_, object)| &object.fields)
    }

    pub(crate) fn fields_named(&self, name: Name) -> impl Iterator<Item = &'s Field> + '_ {
        self.fields().filter(move |field| field.name == name)
    }

    pub(crate) fn field(&self, name: Name) -> Option<&'s Field> {
        self.fields_named(name).next()
    }

    /// Whether a key that is not listed could still be there.
    pub(crate) fn is_open(&self) -> bool {
        self.has_unknown
            || !self.map_values.is_empty()
            || self.objects.iter().any(|(_, object)| object.is_open)
    }

    /// `None` if nothing says that the key is there.
    pub(crate) fn beneath(&self, key: Name) -> Option<Self> {
        let mut shapes: Vec<ShapeId> = self.fields_named(key).map(|field| field.shape).collect();
        if shapes.is_empty() {
            shapes.clone_from(&self.map_values);
        }
        (!shapes.is_empty()).then(|| Self::new(self.surface, shapes))
    }

    pub(crate) fn follow(self, path: &[Name]) -> Option<Self> {
        path.iter().try_fold(self, |level, &key| level.beneath(key))
    }

    /// Such as "a list of objects". Empty if nothing is known.
    pub(crate) fn describe(&self) -> String {
        let one = |form: &Form| {
            let (single, plural) = match form.scalar {
                None => ("an object", "objects"),
                Some(Scalar::Text) => ("a string", "strings"),
                Some(Scalar::Integer) => ("an integer", "integers"),
                Some(Scalar::Number) => ("a number", "numbers"),
                Some(Scalar::Boolean) => ("a boolean", "booleans"),
            };
            match form.lists {
                0 => single.to_owned(),
                lists => format!("a list of {}{plural}", "lists of ".repeat(usize::from(lists) - 1)),
            }
        };
        self.forms.iter().map(one).collect::<Vec<_>>().join(" or ")
    }
}
