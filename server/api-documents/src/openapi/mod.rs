//! Loads OpenAPI 2.0 to 3.2 into a surface. Slightly invalid documents load too.

mod files;
mod keywords;
mod operations;
mod parameters;
mod references;
mod schemas;
mod security;
mod subtypes;

use api_model::{
    Name,
    places::Places,
    surface::{PlaceId, ShapeId, Surface},
};
use precedent_base::RelPath;
use precedent_formats::Node;
use rustc_hash::FxHashMap;

use self::{
    references::{At, Documents},
    schemas::SchemaKey,
};

pub use self::{
    files::{Line, SpecFile},
    keywords::canonical,
    references::{is_local_gap, referenced_files},
};

/// Choices inside choices multiply. GitHub's and Stripe's documents need under a tenth of this.
const MAX_SHAPES: usize = 1_000_000;

/// Something in a document that could not be read, so that nothing behind it is compared.
pub type Gap = (PlaceId, String);

pub struct Loader<'a, 's> {
    documents: Documents<'a>,
    surface: &'s mut Surface,
    places: &'s mut Places,
    built: FxHashMap<SchemaKey, ShapeId>,
    /// Shapes that have an id and no content yet. Building them in turn keeps the stack flat.
    unbuilt: Vec<schemas::Unbuilt<'a>>,
    /// How many schemas have been merged into a shape beside its first. Each costs as much as a shape.
    merged: usize,
    /// Found when the first discriminator is met.
    heirs: Option<subtypes::Heirs<'a>>,
    /// By the discriminator's address.
    mappings: FxHashMap<usize, Vec<(Name, At<'a>, Name)>>,
    pub gaps: Vec<Gap>,
}

impl<'a, 's> Loader<'a, 's> {
    pub fn new(
        documents: &'a [(&'a RelPath, &'a Node)],
        surface: &'s mut Surface,
        places: &'s mut Places,
    ) -> Self {
        let (built, unbuilt, heirs, mappings, gaps) = Default::default();
        Self {
            documents: Documents::new(documents),
            surface,
            places,
            built,
            unbuilt,
            merged: 0,
            heirs,
            mappings,
            gaps,
        }
    }

    fn place(&mut self, at: At<'_>) -> PlaceId {
        self.places.of_span(at.path, at.label)
    }

    fn gap(&mut self, at: At<'_>, cause: String) {
        if self.gaps.iter().all(|(_, known)| *known != cause) {
            let place = self.place(at);
            self.gaps.push((place, cause));
        }
    }
}

/// Whether a document describes an API, as opposed to a part of one.
pub fn is_api(document: &Node) -> bool {
    let has_version = ["openapi", "swagger"].iter().any(|key| document.text_of(key).is_some());
    let has_route = document.entries_of("paths").iter().any(|route| route.key.starts_with('/'));
    has_route || (has_version && document.get("paths").is_some())
}
