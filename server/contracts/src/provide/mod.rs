//! The provider's side: which endpoints an application has, and what their responses hold.

mod annotated;
mod jackson;
mod model;

mod pydantic;
mod registered;
mod serializers;
mod shapes;

pub(crate) use self::{
    jackson::{NAMING, accessed_names, returned_field},
    model::{Model, Property},
    shapes::SurfaceBuilder,
};
use api_model::Name;

use crate::flow::{Closure, Site, TypeId, Value};

/// A function that answers requests.
#[derive(Clone, Default)]
pub(crate) struct Handler {
    pub(crate) methods: Vec<Name>,
    /// Without the server's context path.
    pub(crate) paths: Vec<String>,
    pub(crate) name: Name,
    pub(crate) site: Site,
    pub(crate) closure: Option<Closure>,
    /// What the handler returns, once everything has been evaluated.
    pub(crate) returns: Value,
    /// The type that its signature or its route declares.
    pub(crate) declared: Option<TypeId>,
    /// Whether the framework cuts the response down to the declared type, whatever was returned.
    pub(crate) is_filtered: bool,
    /// Keys that the route leaves out, or the only ones that it lets through.
    pub(crate) excluded: Vec<Name>,
    pub(crate) included: Option<Vec<Name>>,
    pub(crate) request: Option<TypeId>,
    /// Whether a body that lacks a required field is refused.
    pub(crate) validates: bool,
    pub(crate) required_query: Vec<Name>,
}
