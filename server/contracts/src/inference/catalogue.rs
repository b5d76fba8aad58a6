//! The kinds of object that a provider sends or sent, and those that it only declares.

use std::collections::VecDeque;

use api_model::{
    Name, NameMap, NameSet,
    surface::{Level, Object, ShapeId, Surface},
    url::segments,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::vocabulary::{Words, depth_of, is_compound, is_everyday, likeness, telling_words};
use crate::outline::{Holder, Outline};

#[derive(Clone, Debug, Default)]
pub(crate) struct Kind {
    pub(crate) name: Name,
    /// What code may call one, each with how much that counts: its type, the key that it stands under, its resource.
    pub(super) names: Vec<(Words, f32)>,
    pub(crate) fields: NameMap<Member>,
    pub(super) is_open: bool,
    /// Each endpoint that sends one, with the shortest path to it there.
    pub(crate) occurrences: Vec<(Name, Vec<Name>)>,
    /// False if no route was followed to it. Its occurrences are then the endpoints that are named like it.
    pub(crate) is_served: bool,
    /// Its name says that it is made to be sent.
    pub(super) is_for_replies: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Member {
    pub(crate) owner: Name,
    /// The kinds that it holds.
    pub(super) inner: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Catalogue {
    pub(crate) kinds: Vec<Kind>,
    pub(super) by_field: NameMap<Vec<usize>>,
    /// The kinds in each endpoint's reply, each with its depth.
    pub(super) by_endpoint: NameMap<Vec<(usize, usize)>>,
    /// The kinds at the top of each reply.
    tops: NameMap<Vec<usize>>,
    /// See [`Self::weight_of`].
    weights: NameMap<f32>,
    /// The endpoints whose replies are not wholly known, with the words of their resources and their handlers' names.
    unknown: Vec<(Name, Words, Name)>,
}

impl Kind {
    fn named(name: Name) -> Self {
        let is_input =
            ["Input", "Create", "Edit", "Update", "Request"].iter().any(|word| name.contains(word));
        let is_reply =
            ["Schema", "Serializer", "Response", "Out", "VO", "Vo"].iter().any(|end| name.ends_with(end));
        Self { name, is_for_replies: is_reply && !is_input, ..Self::default() }
    }

    /// Such as a course and its summary.
    pub(super) fn is_variant_of(&self, other: &Self) -> bool {
        self.names
            .first()
            .zip(other.names.first())
            .is_none_or(|((own, _), (other, _))| likeness(own, other) > 0.6)
    }

    fn add_name(&mut self, name: &str, weight: f32) {
        self.add_words(telling_words(name), weight);
    }

    fn add_words(&mut self, words: Words, weight: f32) {
        let has_room = self.names.len() < 24;
        match self.names.iter_mut().find(|(held, _)| *held == words) {
            Some((_, held)) => *held = held.max(weight),
            None if !words.is_empty() && has_room => self.names.push((words, weight)),
            None => {}
        }
    }
}

/// The last fixed segment of an endpoint's path that tells anything.
pub(super) fn resource_of(endpoint: Name) -> Words {
    let path = endpoint.split_once(' ').map_or("", |(_, path)| path);
    segments(path)
        .into_iter()
        .rev()
        .flatten()
        .map(|segment| telling_words(&segment))
        .find(|words| !words.is_empty())
        .unwrap_or_default()
}

impl Catalogue {
    /// `versions` are what it serves now, and then what it served before.
    pub(crate) fn new(versions: &[&Surface], outline: &Outline) -> Self {
        let (mut catalogue, mut known) = (Self::default(), FxHashMap::default());
        versions.iter().for_each(|surface| catalogue.add_surface(surface, &mut known));
        // A class that no route was followed to can be sent only where something is not known.
        if !catalogue.unknown.is_empty() || catalogue.kinds.is_empty() {
            let served = NameSet::from_iter(
                catalogue
                    .kinds
                    .iter()
                    .flat_map(|kind| kind.fields.values().map(|field| field.owner).chain([kind.name])),
            );
            let is_loose = |holder: &&Holder| {
                holder.members.len() > 2
                    && !holder.is_filling
                    && !served.contains(&holder.class)
                    && holder.path.first().is_none_or(|function| !served.contains(function))
            };
            let loose = Vec::from_iter(
                outline.holders.iter().filter(is_loose).map(|holder| catalogue.kind_of(&[holder])),
            );
            catalogue.kinds.extend(loose);
        }
        let mut heads = NameMap::<NameSet>::default();
        for (index, kind) in catalogue.kinds.iter().enumerate() {
            let head = kind.names.first().and_then(|(words, _)| words.last()).copied().unwrap_or(kind.name);
            for &name in kind.fields.keys() {
                catalogue.by_field.entry(name).or_default().push(index);
                heads.entry(name).or_default().insert(head);
            }
            for (endpoint, path) in &kind.occurrences {
                catalogue.by_endpoint.entry(*endpoint).or_default().push((index, depth_of(path)));
            }
        }
        catalogue.weights =
            heads.into_iter().map(|(name, heads)| (name, weight(name, heads.len()))).collect();
        catalogue
    }

    /// Objects with the same name and fields are one kind, in whichever version.
    fn add_surface(&mut self, surface: &Surface, known: &mut FxHashMap<(Name, Vec<Name>), usize>) {
        let mut kind_of = FxHashMap::<ShapeId, usize>::default();
        let mut intern = |kinds: &mut Vec<Kind>, &(id, object): &(ShapeId, &Object)| {
            *kind_of.entry(id).or_insert_with(|| {
                *known
                    .entry((object.name, object.fields.iter().map(|field| field.name).collect()))
                    .or_insert_with(|| {
                        let fields = object
                            .fields
                            .iter()
                            .map(|field| (field.name, Member { owner: field.owner, inner: Vec::new() }))
                            .collect();
                        let mut kind = Kind {
                            fields,
                            is_open: object.is_open,
                            is_served: true,
                            ..Kind::named(object.name)
                        };
                        kind.add_name(&object.name, 1.0);
                        kinds.push(kind);
                        kinds.len() - 1
                    })
            })
        };
        let mut inner_levels = FxHashMap::<ShapeId, Vec<(Name, Level<'_>)>>::default();
        for endpoint in &surface.endpoints {
            let (top, resource) = (Level::new(surface, vec![endpoint.response]), resource_of(endpoint.key));
            let tops = Vec::from_iter(top.objects.iter().map(|object| intern(&mut self.kinds, object)));
            self.tops.entry(endpoint.key).or_default().extend(tops);
            if !surface.is_known(endpoint) && self.unknown.iter().all(|(key, ..)| *key != endpoint.key) {
                self.unknown.push((endpoint.key, resource.clone(), endpoint.handler));
            }
            let (mut pending, mut seen) = (
                VecDeque::from_iter(top.objects.into_iter().map(|object| (Vec::new(), object))),
                FxHashSet::default(),
            );
            while let Some((path, (id, object))) = pending.pop_front() {
                let index = intern(&mut self.kinds, &(id, object));
                self.add_occurrence(index, endpoint.key, &path, &resource);
                if !seen.insert(id) {
                    continue;
                }
                let levels = inner_levels.entry(id).or_insert_with(|| {
                    let levels = object
                        .fields
                        .iter()
                        .map(|field| (field.name, Level::new(surface, vec![field.shape])));
                    levels.filter(|(_, level)| !level.objects.is_empty()).collect()
                });
                for (key, object) in levels
                    .iter()
                    .flat_map(|(key, level)| level.objects.iter().map(move |object| (*key, object)))
                {
                    let inner = intern(&mut self.kinds, object);
                    let held = &mut self.kinds[index].fields.entry(key).or_default().inner;
                    if !held.contains(&inner) {
                        held.push(inner);
                        self.kinds[inner].add_name(&key, 0.9);
                    }
                    pending.push_back(([path.as_slice(), &[key]].concat(), *object));
                }
            }
        }
    }

    fn add_occurrence(&mut self, kind: usize, endpoint: Name, path: &[Name], resource: &[Name]) {
        let kind = &mut self.kinds[kind];
        if kind.occurrences.iter().rev().all(|(held, _)| *held != endpoint) {
            kind.occurrences.push((endpoint, path.to_vec()));
            if depth_of(path) == 0 {
                kind.add_words(resource.to_vec(), 0.7);
            }
        }
    }

    /// What a holder would be if it were sent. Those after the first are its bases.
    pub(crate) fn kind_of(&self, holders: &[&Holder]) -> Kind {
        let holder = holders[0];
        let mut kind = Kind { is_open: true, ..Kind::named(holder.name()) };
        kind.fields = holders
            .iter()
            .flat_map(|it| &it.members)
            .map(|&(name, _)| (name, Member { owner: kind.name, inner: Vec::new() }))
            .collect();
        holder.path.iter().skip(1).last().into_iter().for_each(|key| kind.add_name(key, 1.0));
        let is_nested = holder.path.len() > 1;
        kind.add_name(&holder.class, if is_nested { 0.8 } else { 1.0 });
        holder
            .path
            .first()
            .into_iter()
            .for_each(|name| kind.add_name(name, if is_nested { 0.5 } else { 1.0 }));
        if kind.names.is_empty() {
            kind.add_name(holder.file.stem(), 0.7);
        }
        let is_alike = |resource: &Words| kind.names.iter().any(|(name, _)| likeness(resource, name) > 0.5);
        let alike = self.unknown.iter().filter(|(_, resource, handler)| {
            is_alike(resource) || (holder.class.is_empty() && holder.path.first() == Some(handler))
        });
        kind.occurrences = alike.map(|&(endpoint, ..)| (endpoint, Vec::new())).collect();
        kind
    }

    /// The kinds at a path of an endpoint's reply. Empty if that part is not known.
    pub(super) fn kinds_at(&self, endpoint: Name, path: &[Name]) -> Vec<usize> {
        path.iter().fold(self.tops.get(&endpoint).cloned().unwrap_or_default(), |kinds, &key| {
            self.beneath(&kinds, key)
        })
    }

    pub(super) fn beneath(&self, kinds: &[usize], key: Name) -> Vec<usize> {
        let mut inner = Vec::from_iter(
            kinds
                .iter()
                .filter_map(|&kind| self.kinds[kind].fields.get(&key))
                .flat_map(|field| &field.inner)
                .copied(),
        );
        inner.sort_unstable();
        inner.dedup();
        inner
    }

    /// How much a read of this name says for a kind that has it.
    pub(super) fn weight_of(&self, name: Name) -> f32 {
        self.weights.get(&name).copied().unwrap_or_else(|| weight(name, 1))
    }
}

/// `concepts` is how many unrelated kinds have a field of this name.
fn weight(name: Name, concepts: usize) -> f32 {
    let rarity = match concepts {
        1 if is_compound(name) && name.len() > 9 => 2.5,
        2 if is_compound(name) && name.len() > 9 => 1.7,
        1 => 1.5,
        2..=3 => 1.0,
        4..=8 => 0.4,
        _ => 0.0,
    };
    if is_everyday(name) { 0.3 + rarity / 3.0 } else { rarity + if is_compound(name) { 1.5 } else { 1.0 } }
}
