//! Discriminators: which schemas may stand for a parent, and the values that select each.

use api_model::Name;
use rustc_hash::FxHashMap;

use super::{Loader, references::At};

/// For each schema, by its address, the named schemas that take it in through `allOf`.
pub(super) type Heirs<'a> = FxHashMap<usize, Vec<(At<'a>, Name)>>;

/// The property that tells one alternative from the others, and what it holds for this one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Tag {
    pub(super) property: Name,
    pub(super) values: Vec<Name>,
}

impl<'a> Loader<'a, '_> {
    /// The schemas that inherit from this one, at any depth.
    pub(super) fn heirs_of(&mut self, parent: At<'a>, discriminator: At<'a>) -> Vec<(At<'a>, Name)> {
        let mapped = Vec::from_iter(self.mapping(discriminator).iter().map(|&(_, at, name)| (at, name)));
        let known = self.heirs.get_or_insert_with(|| {
            let mut heirs = Heirs::default();
            for (at, name) in self.documents.named_schemas() {
                for base in self.documents.bases_of(at) {
                    heirs.entry(base).or_default().push((at, name));
                }
            }
            heirs
        });
        // A mapping can name a schema in a file of its own, which no list of components holds.
        let inherits = |&(at, _): &(At<'a>, Name)| self.documents.bases_of(at).contains(&parent.address());
        let mut found = known.get(&parent.address()).cloned().unwrap_or_default();
        for heir in mapped.into_iter().filter(inherits) {
            if found.iter().all(|(at, _)| at.address() != heir.0.address()) {
                found.push(heir);
            }
        }
        found
    }

    /// It has no values for a schema without a name, which none can select.
    pub(super) fn tag(&mut self, discriminator: At<'a>, member: Option<(At<'a>, Name)>) -> Tag {
        // In 2.0 a discriminator is only the property's name.
        let property = discriminator
            .node
            .text()
            .or(discriminator.node.text_of("propertyName"))
            .unwrap_or_default()
            .into();
        let Some((member, name)) = member else { return Tag { property, values: Vec::new() } };
        let mapped = self.mapping(discriminator).iter().filter(|(_, at, _)| at.address() == member.address());
        let mut values = Vec::from_iter(mapped.map(|&(value, ..)| value));
        values.extend(
            values.is_empty().then(|| member.node.text_of("x-discriminator-value").map_or(name, Name::from)),
        );
        values.sort();
        Tag { property, values }
    }

    /// Each value, with the schema that it selects and that schema's name.
    fn mapping(&mut self, discriminator: At<'a>) -> &[(Name, At<'a>, Name)] {
        let target = |(value, written): (&str, At<'a>)| {
            let reference = written.node.text()?;
            let by_name = || self.documents.lookup(written, &format!("#/components/schemas/{reference}"));
            let (at, name) = self.documents.lookup(written, reference).or_else(|_| by_name()).ok()?;
            Some((Name::from(value), self.documents.end_of(at), name))
        };
        self.mappings
            .entry(discriminator.address())
            .or_insert_with(|| discriminator.entries_of("mapping").filter_map(target).collect())
    }
}
