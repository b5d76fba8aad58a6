//! Each served field with the endpoints that return it and the dependencies on it.

use std::collections::{BTreeMap, BTreeSet};

use api_model::{
    Name,
    compare::member_label,
    surface::{Field, Level, Part, PlaceId, Surface},
};
use indexmap::IndexMap;

use crate::dependency::{Dependency, Evidence};

/// One declaration. Inheritance and nesting can put it on many endpoints.
pub(crate) struct Declared<'s> {
    pub(crate) field: &'s Field,
    pub(crate) ty: String,
    /// Each endpoint's key, with the shortest path to the field there.
    pub(crate) paths: BTreeMap<Name, Vec<Name>>,
    pub(crate) endpoints: BTreeSet<String>,
    pub(crate) dependencies: Vec<&'s Dependency>,
}

impl Declared<'_> {
    pub(crate) fn evidence(&self) -> Vec<Evidence> {
        Evidence::of(self.dependencies.iter().copied())
    }

    /// `Course.description`.
    pub(crate) fn qualified_name(&self) -> String {
        member_label(&self.field.owner, &self.field.name)
    }
}

/// `dependencies` are those on this surface's application.
pub(crate) fn declared_fields<'s>(
    surface: &'s Surface,
    dependencies: &[&'s Dependency],
) -> Vec<Declared<'s>> {
    let mut all: IndexMap<(PlaceId, Name), Declared<'s>> = IndexMap::new();
    for endpoint in &surface.endpoints {
        surface.each_field(endpoint.key, Part::Response, |path, field| {
            let declared = all.entry((field.place, field.name)).or_insert_with(|| {
                let ty = Level::new(surface, vec![field.shape]).describe();
                Declared {
                    field,
                    ty,
                    paths: BTreeMap::new(),
                    endpoints: BTreeSet::new(),
                    dependencies: Vec::new(),
                }
            });
            declared.paths.entry(endpoint.key).or_insert_with(|| path.to_vec());
            declared.endpoints.insert(endpoint.label());
        });
    }
    for &dependency in dependencies.iter().filter(|dependency| dependency.part == Part::Response) {
        for field in surface.fields_at(dependency.endpoint, Part::Response, &dependency.path) {
            all.entry((field.place, field.name))
                .and_modify(|declared| declared.dependencies.push(dependency));
        }
    }
    all.into_values().collect()
}

pub(crate) fn callers<'d>(dependencies: &[&'d Dependency], endpoint: Name) -> Vec<&'d Dependency> {
    let is_call = |dependency: &&Dependency| dependency.endpoint == endpoint && dependency.shows_the_call();
    dependencies.iter().copied().filter(is_call).collect()
}
