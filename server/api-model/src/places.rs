//! Where the parts of a surface or a usage stand. They are kept apart, so that moving code changes neither.

use indexmap::IndexSet;
use precedent_base::{Range, RelPath, Span};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use crate::surface::PlaceId;

/// An index into a file's table of spans.
pub type Mark = u32;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    pub path: RelPath,
    pub spot: Spot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Spot {
    /// Follows its code through edits that change no meaning.
    Mark(Mark),
    Span(Span),
    /// In a linked checkout, with its id there, since two places can share a range.
    Fixed(PlaceId, Range),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Packed", into = "Packed")]
pub struct Places {
    all: Vec<Place>,
    /// Of those that were added since [`Places::finished`].
    ids: FxHashMap<Place, PlaceId>,
}

impl Places {
    pub fn of_mark(&mut self, path: &RelPath, mark: Mark) -> PlaceId {
        self.add(Place { path: path.clone(), spot: Spot::Mark(mark) })
    }

    pub fn of_span(&mut self, path: &RelPath, span: Span) -> PlaceId {
        self.add(Place { path: path.clone(), spot: Spot::Span(span) })
    }

    fn add(&mut self, place: Place) -> PlaceId {
        *self.ids.entry(place).or_insert_with_key(|place| {
            self.all.push(place.clone());
            self.all.len() as PlaceId - 1
        })
    }

    /// Without what only adding needs, which is most of its size.
    pub fn finished(mut self) -> Self {
        self.all.shrink_to_fit();
        Self { ids: FxHashMap::default(), ..self }
    }

    pub fn get(&self, id: PlaceId) -> &Place {
        &self.all[id as usize]
    }

    /// In the order of their ids.
    pub fn iter(&self) -> std::slice::Iter<'_, Place> {
        self.all.iter()
    }
}

impl FromIterator<Place> for Places {
    fn from_iter<I: IntoIterator<Item = Place>>(places: I) -> Self {
        Self { all: places.into_iter().collect(), ..Self::default() }
    }
}

/// Each path once, since a file has hundreds of places.
#[derive(Serialize, Deserialize)]
struct Packed(Vec<RelPath>, Vec<(usize, Spot)>);

impl From<Places> for Packed {
    fn from(places: Places) -> Self {
        let mut paths = IndexSet::<RelPath, FxBuildHasher>::default();
        let spots =
            places.all.into_iter().map(|place| (paths.insert_full(place.path).0, place.spot)).collect();
        Self(paths.into_iter().collect(), spots)
    }
}

impl From<Packed> for Places {
    fn from(Packed(paths, spots): Packed) -> Self {
        let place =
            |(path, spot)| Place { path: paths.get::<usize>(path).cloned().unwrap_or_default(), spot };
        spots.into_iter().map(place).collect()
    }
}
