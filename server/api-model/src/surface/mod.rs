//! What an application serves: its endpoints, and the graph of shapes that they send and take.
//!
//! Memories hold this as JSON, so a new key needs a default and an old one keeps its meaning.

mod level;
mod routing;
mod terms;

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::{LazyLock, OnceLock},
};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::Name;
use crate::NameSet;

pub use self::{
    level::{Form, Level},
    routing::{Condition, LastSlash, Routing, SlashRule},
    terms::{Bound, Credential, Limits, Media, Reply, Retirement, Security, Style, Terms},
};

pub type ShapeId = u32;
/// An index into a table of places that is kept apart, so that moving code changes no surface.
pub type PlaceId = u32;

pub const ANY_METHOD: &str = "ANY";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Surface {
    pub endpoints: Vec<Endpoint>,
    pub shapes: Vec<Shape>,
    /// For the shapes of which a document says more than their type.
    #[serde(default)]
    pub limits: BTreeMap<ShapeId, Limits>,
    /// The base URLs that its documents name.
    #[serde(default)]
    pub servers: Vec<Name>,
    /// The places of the fields that some response holds, once they have been asked for.
    #[serde(skip)]
    returned: OnceLock<BTreeSet<PlaceId>>,
}

/// Where in an exchange a field travels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    #[default]
    Response,
    ResponseHeader,
    Body,
    Query,
    Path,
    Header,
    Cookie,
    /// Not a field: the endpoint as a whole.
    Endpoint,
}

impl Part {
    pub const PARAMETERS: [Self; 4] = [Self::Path, Self::Query, Self::Header, Self::Cookie];

    pub fn is_input(self) -> bool {
        self == Self::Body || Self::PARAMETERS.contains(&self)
    }

    /// Whether its values travel as text, whatever type they are given.
    pub fn is_text(self) -> bool {
        self == Self::ResponseHeader || Self::PARAMETERS.contains(&self)
    }

    /// The fields inside a parameter's or a header's value follow the rules of a body.
    pub fn beneath(self) -> Self {
        if self.is_input() { Self::Body } else { Self::Response }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Response => "response",
            Self::ResponseHeader => "response header",
            Self::Body => "request body",
            Self::Query => "query parameter",
            Self::Path => "path parameter",
            Self::Header => "header",
            Self::Cookie => "cookie",
            Self::Endpoint => "endpoint",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Endpoint {
    pub method: Name,
    /// With every prefix, and variables written `{name}`.
    pub path: Name,
    /// The method and the path without its variables' names: what identifies the endpoint.
    pub key: Name,
    /// How many leading segments come from the server's settings, which a caller's base URL may hold.
    pub context_segments: usize,
    pub handler: Name,
    /// The body of a successful answer.
    pub response: ShapeId,
    pub request: Option<ShapeId>,
    /// For each kind of parameter that it takes, and for the headers that it sets, an object with a field for each.
    #[serde(default)]
    pub parameters: Vec<(Part, ShapeId)>,
    /// Those that its code is seen to answer with. A document's are among its terms.
    #[serde(default)]
    pub statuses: Vec<(u16, PlaceId)>,
    #[serde(default)]
    pub terms: Option<Box<Terms>>,
    #[serde(default)]
    pub routing: Routing,
    pub is_from_spec: bool,
    pub place: PlaceId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scalar {
    Text,
    Integer,
    Number,
    Boolean,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Unknown,
    /// Stated to be anything at all.
    Any,
    Null,
    Scalar(Scalar),
    List(ShapeId),
    /// An object whose keys are data.
    Map(ShapeId),
    Object(Object),
    /// With no members, there is no value at all.
    Union(Vec<ShapeId>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    pub name: Name,
    pub fields: Vec<Field>,
    /// It may have fields that the source does not show.
    pub is_open: bool,
    pub place: PlaceId,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Field {
    /// The name on the wire.
    pub name: Name,
    pub code_name: Name,
    /// The class, schema or function that declares it.
    pub owner: Name,
    pub shape: ShapeId,
    pub is_required: bool,
    /// Other names under which a request may send it.
    #[serde(default)]
    pub aliases: Vec<Name>,
    #[serde(default)]
    pub retirement: Retirement,
    pub place: PlaceId,
}

/// Whether a key only leads to what a reply is about.
pub fn is_envelope_key(key: &str) -> bool {
    matches!(
        key,
        "data"
            | "items"
            | "results"
            | "result"
            | "content"
            | "rows"
            | "list"
            | "records"
            | "payload"
            | "body"
    )
}

impl Field {
    #[inline]
    pub fn answers_to(&self, name: Name) -> bool {
        self.name == name || (!self.aliases.is_empty() && self.aliases.contains(&name))
    }
}

impl Endpoint {
    pub fn label(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    pub fn root(&self, part: Part) -> Option<ShapeId> {
        match part {
            Part::Response => Some(self.response),
            Part::Body => self.request,
            _ => self.parameters.iter().find(|(held, _)| *held == part).map(|&(_, shape)| shape),
        }
    }
}

impl Surface {
    pub fn add(&mut self, shape: Shape) -> ShapeId {
        self.shapes.push(shape);
        self.shapes.len() as ShapeId - 1
    }

    pub fn shape(&self, id: ShapeId) -> &Shape {
        self.shapes.get(id as usize).unwrap_or(&Shape::Unknown)
    }

    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.shapes
            .iter()
            .filter_map(|shape| if let Shape::Object(object) = shape { Some(object) } else { None })
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.objects().flat_map(|object| &object.fields)
    }

    /// The names of the fields that an object of some name has here, and not in `other`.
    pub fn fields_beyond(&self, other: &Self) -> NameSet {
        let keys =
            |object: &'_ Object| Vec::from_iter(object.fields.iter().map(|field| (object.name, field.name)));
        let known = FxHashSet::from_iter(other.objects().flat_map(keys));
        self.objects().flat_map(keys).filter(|key| !known.contains(key)).map(|(_, name)| name).collect()
    }

    pub fn limits(&self, id: ShapeId) -> &Limits {
        static NONE: LazyLock<Limits> = LazyLock::new(Limits::default);
        self.limits.get(&id).unwrap_or(&NONE)
    }

    /// Several handlers can share an endpoint, each for another media type or parameter.
    pub fn endpoints_at(&self, key: Name) -> impl Iterator<Item = &Endpoint> {
        self.endpoints.iter().filter(move |endpoint| endpoint.key == key)
    }

    pub fn has_the_routes_of(&self, other: &Self) -> bool {
        let route = |it: &'_ Endpoint| (it.key, it.routing.clone());
        self.endpoints.iter().map(route).eq(other.endpoints.iter().map(route))
    }

    /// With its variables' names, if the endpoint is here to give them.
    pub fn label_of(&self, key: Name) -> String {
        self.endpoints_at(key).next().map_or_else(|| key.to_string(), Endpoint::label)
    }

    pub fn roots(&self, key: Name, part: Part) -> Vec<ShapeId> {
        self.endpoints_at(key).filter_map(|endpoint| endpoint.root(part)).collect()
    }

    /// `None` if there is no such endpoint, or it has no such part.
    pub fn top(&self, key: Name, part: Part) -> Option<Level<'_>> {
        Some(self.roots(key, part)).filter(|shapes| !shapes.is_empty()).map(|shapes| Level::new(self, shapes))
    }

    pub fn response(&self, key: Name) -> Option<Level<'_>> {
        self.top(key, Part::Response)
    }

    /// Whether an endpoint's reply is known as far as the objects that it is about, inside any envelope.
    pub fn is_known(&self, endpoint: &Endpoint) -> bool {
        let is_blank = |level: &Level<'_>| (level.has_unknown || level.has_map()) && level.objects.is_empty();
        let top = Level::new(self, vec![endpoint.response]);
        let mut contents = top.fields().filter(|field| is_envelope_key(&field.name));
        !is_blank(&top)
            && !contents.any(|field| top.beneath(field.name).is_some_and(|inner| is_blank(&inner)))
    }

    /// The declarations behind the last key of a path.
    pub fn fields_at(&self, key: Name, part: Part, path: &[Name]) -> Vec<&Field> {
        let Some((&last, parents)) = path.split_last() else { return Vec::new() };
        let parent = self.top(key, part).and_then(|top| top.follow(parents));
        parent.map(|parent| parent.fields_named(last).collect()).unwrap_or_default()
    }

    /// Whether a request takes this field and no response shares its declaration. Code often sends back a whole
    /// object that it was given, which is no use of each field in it.
    pub fn takes_only(&self, key: Name, part: Part, path: &[Name]) -> bool {
        let returned = || {
            let (mut places, mut seen) = (BTreeSet::new(), BTreeSet::new());
            let mut pending = Vec::from_iter(self.endpoints.iter().map(|endpoint| endpoint.response));
            while let Some(shape) = pending.pop() {
                for (_, object) in
                    Level::new(self, vec![shape]).objects.into_iter().filter(|(id, _)| seen.insert(*id))
                {
                    places.extend(object.fields.iter().map(|field| field.place));
                    pending.extend(object.fields.iter().map(|field| field.shape));
                }
            }
            places
        };
        self.fields_at(key, part, path)
            .iter()
            .any(|field| !self.returned.get_or_init(returned).contains(&field.place))
    }

    /// The fields of an endpoint that allow only some values.
    pub fn enum_fields(&self, key: Name) -> Vec<(&Field, &Limits)> {
        let mut found = Vec::new();
        for part in [Part::Response, Part::Body, Part::Query] {
            self.each_field(key, part, |_, field| {
                found.extend(
                    Level::new(self, vec![field.shape]).enums.into_iter().map(|limits| (field, limits)),
                )
            });
        }
        found
    }

    /// Visits each field in one part of an endpoint once, by its shortest path.
    pub fn each_field<'s>(&'s self, key: Name, part: Part, visit: impl FnMut(&[Name], &'s Field)) {
        self.each_field_where(key, part, |_| true, visit)
    }

    /// The same, but a field that fails the test is left out with all that is beneath it.
    pub fn each_field_where<'s>(
        &'s self,
        key: Name,
        part: Part,
        test: impl Fn(&Field) -> bool,
        mut visit: impl FnMut(&[Name], &'s Field),
    ) {
        let mut pending = VecDeque::from_iter(self.top(key, part).map(|top| (Vec::new(), top)));
        let mut seen = FxHashSet::default();
        while let Some((path, level)) = pending.pop_front() {
            for &(id, object) in &level.objects {
                for field in object.fields.iter().filter(|field| test(field) && seen.insert((id, field.name)))
                {
                    let path = [path.as_slice(), &[field.name]].concat();
                    visit(&path, field);
                    pending.push_back((path, Level::new(self, [field.shape])));
                }
            }
        }
    }

    /// The shapes that hold such a field, at any depth.
    pub fn shapes_holding(&self, is_wanted: impl Fn(&Field) -> bool) -> FxHashSet<ShapeId> {
        let (mut holders, mut pending) = (FxHashMap::<ShapeId, Vec<ShapeId>>::default(), Vec::new());
        for (id, shape) in (0..).zip(&self.shapes) {
            let mut hold = |inner: ShapeId| holders.entry(inner).or_default().push(id);
            match shape {
                Shape::List(inner) | Shape::Map(inner) => hold(*inner),
                Shape::Union(members) => members.iter().copied().for_each(hold),
                Shape::Object(object) => {
                    object.fields.iter().for_each(|field| hold(field.shape));
                    pending.extend(object.fields.iter().any(&is_wanted).then_some(id));
                }
                Shape::Unknown | Shape::Any | Shape::Null | Shape::Scalar(_) => {}
            }
        }
        let mut found = FxHashSet::default();
        while let Some(id) = pending.pop() {
            found.insert(id);
            pending.extend(holders.remove(&id).unwrap_or_default());
        }
        found
    }
}
