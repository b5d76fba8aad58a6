//! The summaries of a workspace at one moment: on disk, in the editor or at a commit.

use std::{collections::BTreeMap, sync::Arc};

use precedent_base::{Location, RelPath};
use precedent_formats::Node;
use precedent_project::BlobId;
use serde::{Deserialize, Serialize};

use crate::{
    analysis::{Place, Spot},
    lower,
    summary::{Content, Damage, Summary},
};

/// A summary with the facts about it that are asked for most.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Summarized {
    pub(crate) summary: Summary,
    /// Equal for summaries that differ only in their positions.
    pub(crate) meaning: u64,
    pub(crate) may_touch_http: bool,
}

impl Summarized {
    pub(crate) fn new(summary: Summary, text: &str) -> Arc<Self> {
        let meaning = xxhash_rust::xxh3::xxh3_64(&postcard::to_stdvec(&summary.content).unwrap_or_default());
        Arc::new(Self { summary, meaning, may_touch_http: lower::may_touch_http(text) })
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct FileState {
    /// The content that `used` was made from. `None` for an unsaved buffer.
    pub(crate) blob: Option<BlobId>,
    /// While the file is broken, this is the last version of it that was not.
    pub(crate) used: Arc<Summarized>,
    pub(crate) damage: Option<Damage>,
}

impl FileState {
    pub(crate) fn new(blob: Option<BlobId>, used: Arc<Summarized>) -> Self {
        Self { blob, damage: used.summary.damage.clone(), used }
    }

    /// Whether what is used comes from a version that parsed.
    pub(crate) fn is_sound(&self) -> bool {
        self.used.summary.damage.is_none()
    }

    pub(crate) fn or_earlier(self, earlier: Option<&FileState>) -> Self {
        match earlier.filter(|earlier| !self.is_sound() && earlier.is_sound()) {
            Some(earlier) => Self { damage: self.damage, ..earlier.clone() },
            None => self,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Snapshot {
    pub(crate) files: BTreeMap<RelPath, FileState>,
}

impl Snapshot {
    pub(crate) fn summary(&self, path: &RelPath) -> Option<&Summary> {
        self.files.get(path).map(|file| &file.used.summary)
    }

    pub(crate) fn spec(&self, path: &RelPath) -> Option<&Node> {
        if let Content::Spec(node) = &self.summary(path)?.content { Some(node) } else { None }
    }

    pub(crate) fn locate(&self, place: &Place) -> Location {
        let range = match place.spot {
            Spot::Mark(mark) => self.summary(&place.path).map(|summary| summary.range(mark)),
            Spot::Span(span) => self.summary(&place.path).map(|summary| summary.lines.range(span)),
            Spot::Fixed(_, range) => Some(range),
        };
        Location { path: place.path.clone(), range: range.unwrap_or_default() }
    }
}
