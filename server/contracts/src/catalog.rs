//! Each served field with the endpoints that return it and the dependencies on it.

use std::collections::{BTreeMap, BTreeSet};

use api_model::{
    Name, NameSet,
    compare::member_label,
    surface::{Field, Level, Part, PlaceId, Surface},
    usage::How,
};
use indexmap::IndexMap;

use crate::{
    Contracts,
    dependency::{Dependency, Evidence},
};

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

/// The fields that pass a test. `dependencies` are those on this surface's application.
pub(crate) fn declared_fields<'s>(
    surface: &'s Surface,
    dependencies: &[&'s Dependency],
    is_wanted: impl Fn(&Field) -> bool,
) -> Vec<Declared<'s>> {
    let mut all: IndexMap<(PlaceId, Name), Declared<'s>> = IndexMap::new();
    let holders = surface.shapes_holding(&is_wanted);
    let leads_there = |field: &Field| holders.contains(&field.shape) || is_wanted(field);
    for endpoint in &surface.endpoints {
        let label = endpoint.label();
        surface.each_field_where(endpoint.key, Part::Response, leads_there, |path, field| {
            if !is_wanted(field) {
                return;
            }
            let declared = all.entry((field.place, field.name)).or_insert_with(|| Declared {
                field,
                ty: Level::new(surface, [field.shape]).describe(),
                paths: BTreeMap::new(),
                endpoints: BTreeSet::new(),
                dependencies: Vec::new(),
            });
            declared.paths.entry(endpoint.key).or_insert_with(|| path.to_vec());
            declared.endpoints.insert(label.clone());
        });
    }
    let names = NameSet::from_iter(
        all.values().flat_map(|it| it.field.aliases.iter().copied().chain([it.field.name])),
    );
    for &dependency in
        dependencies.iter().filter(|it| it.path.last().is_some_and(|last| names.contains(last)))
    {
        for field in returned_fields(surface, dependency) {
            all.entry((field.place, field.name))
                .and_modify(|declared| declared.dependencies.push(dependency));
        }
    }
    all.into_values().collect()
}

/// The declarations that a dependency on a response rests on.
pub(crate) fn returned_fields<'s>(surface: &'s Surface, dependency: &Dependency) -> Vec<&'s Field> {
    match dependency.part {
        Part::Response => surface.fields_at(dependency.endpoint, Part::Response, &dependency.path),
        _ => Vec::new(),
    }
}

pub(crate) fn callers<'d>(dependencies: &[&'d Dependency], endpoint: Name) -> Vec<&'d Dependency> {
    let is_call = |dependency: &&Dependency| dependency.endpoint == endpoint && dependency.shows_the_call();
    dependencies.iter().copied().filter(is_call).collect()
}

impl Contracts {
    /// A served field's uses. If it has none that is known, why that cannot be trusted, with the reads in doubt.
    pub(crate) fn uses_or_doubt(
        &self,
        app: usize,
        declared: &Declared<'_>,
    ) -> (Vec<Evidence>, Option<String>) {
        if !declared.dependencies.is_empty() {
            return (declared.evidence(), None);
        }
        self.reads_in_doubt(app, declared.field)
    }

    /// The reads that may be of a served field, and why that could not be told.
    pub(crate) fn reads_in_doubt(&self, app: usize, field: &Field) -> (Vec<Evidence>, Option<String>) {
        let inquiries = self.inquiries();
        let subject = inquiries.served_subject(app, field.name, field.owner, None);
        let Some(doubt) = inquiries.doubt_of_field(&subject) else { return (Vec::new(), None) };
        let mut reads = Evidence::of(&doubt.dependencies);
        reads.retain(|entry| entry.how != How::Loses);
        (reads, Some(doubt.reason))
    }
}
