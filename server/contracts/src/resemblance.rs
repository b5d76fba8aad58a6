//! Recognises a value whose trail was lost by the set of names that are read from it.

use api_model::{Name, surface::Part};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    links::{FieldKey, Versions},
    matching::Target,
};

pub(crate) struct Resemblance {
    objects: Vec<CalledObject>,
    by_name: FxHashMap<Name, Vec<usize>>,
}

pub(crate) struct CalledObject {
    pub(crate) target: Target,
    pub(crate) path: Vec<Name>,
    pub(crate) names: FxHashSet<Name>,
}

impl Resemblance {
    /// Names that half of all objects have, in APIs and outside them.
    const COMMON: &[&str] = &[
        "id",
        "name",
        "type",
        "value",
        "status",
        "data",
        "message",
        "title",
        "description",
        "url",
        "code",
        "error",
        "length",
        "size",
        "key",
        "label",
        "text",
    ];

    pub(crate) fn new<'t>(targets: impl Iterator<Item = &'t Target>, surfaces: &Versions<'_>) -> Self {
        let mut objects: IndexMap<FieldKey, CalledObject> = IndexMap::new();
        let mut seen = FxHashSet::default();
        for target in targets.filter(|target| seen.insert((target.app, target.endpoint))) {
            for surface in &surfaces[target.app] {
                surface.each_field(target.endpoint, |path, field| {
                    let path = path[..path.len() - 1].to_vec();
                    let key = (target.app, target.endpoint, Part::Response, path.clone());
                    objects
                        .entry(key)
                        .or_insert_with(|| CalledObject {
                            target: *target,
                            path,
                            names: FxHashSet::default(),
                        })
                        .names
                        .insert(field.name);
                });
            }
        }
        let mut by_name = FxHashMap::<Name, Vec<usize>>::default();
        for (index, object) in objects.values().enumerate() {
            object.names.iter().for_each(|&name| by_name.entry(name).or_default().push(index));
        }
        Self { objects: objects.into_values().collect(), by_name }
    }

    /// The objects that have the most of these names, if they have nearly all and those are telling.
    /// Among equals, those from which such names are also traced come first.
    pub(crate) fn closest(&self, names: FxHashSet<Name>, traced: &FxHashSet<FieldKey>) -> Vec<&CalledObject> {
        let telling = names.iter().filter(|name| !Self::COMMON.contains(&name.as_str()));
        let mut votes = std::collections::BTreeMap::<usize, usize>::new();
        telling
            .filter_map(|name| self.by_name.get(name))
            .flatten()
            .for_each(|&object| *votes.entry(object).or_default() += 1);
        let shared = |object: usize| self.objects[object].names.intersection(&names).count();
        votes.retain(|&object, telling| {
            *telling + shared(object) >= 4 && 4 * shared(object) >= 3 * names.len()
        });
        let rank = |index: usize| {
            let CalledObject { target, path, .. } = &self.objects[index];
            let is_traced = |&name: &Name| {
                traced.contains(&(
                    target.app,
                    target.endpoint,
                    Part::Response,
                    [path.as_slice(), &[name]].concat(),
                ))
            };
            (shared(index), names.iter().any(is_traced))
        };
        let best = votes.keys().map(|&object| rank(object)).max();
        votes
            .into_keys()
            .filter(|&object| Some(rank(object)) == best)
            .map(|object| &self.objects[object])
            .collect()
    }
}
