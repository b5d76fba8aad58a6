//! Where the parts of a surface or a usage stand. They are kept apart, so that moving code changes neither.

use indexmap::IndexSet;
use precedent_base::{Range, RelPath, Span};
use rustc_hash::FxBuildHasher;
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
pub struct Places(pub IndexSet<Place, FxBuildHasher>);

impl Places {
    pub fn of_mark(&mut self, path: &RelPath, mark: Mark) -> PlaceId {
        self.0.insert_full(Place { path: path.clone(), spot: Spot::Mark(mark) }).0 as PlaceId
    }

    pub fn of_span(&mut self, path: &RelPath, span: Span) -> PlaceId {
        self.0.insert_full(Place { path: path.clone(), spot: Spot::Span(span) }).0 as PlaceId
    }

    pub fn get(&self, id: PlaceId) -> &Place {
        &self.0[id as usize]
    }
}

/// Each path once, since a file has hundreds of places.
#[derive(Serialize, Deserialize)]
struct Packed(Vec<RelPath>, Vec<(usize, Spot)>);

impl From<Places> for Packed {
    fn from(places: Places) -> Self {
        let mut paths = IndexSet::<RelPath, FxBuildHasher>::default();
        let spots = places.0.into_iter().map(|place| (paths.insert_full(place.path).0, place.spot)).collect();
        Self(paths.into_iter().collect(), spots)
    }
}

impl From<Packed> for Places {
    fn from(Packed(paths, spots): Packed) -> Self {
        Self(
            spots
                .into_iter()
                .map(|(path, spot)| Place { path: paths.get(path).cloned().unwrap_or_default(), spot })
                .collect(),
        )
    }
}
