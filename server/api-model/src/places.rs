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

#[derive(Debug, Default, Serialize, Deserialize)]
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
