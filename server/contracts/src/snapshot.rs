//! The summaries of a workspace at one moment: on disk, in the editor or at a commit.

use std::{collections::BTreeMap, sync::Arc};

use api_frameworks::may_touch_http;
use api_model::places::{Place, Spot};
use api_source::summary::{Code, Content, Damage, Summary};
use precedent_base::{LineIndex, Location, RelPath, Span};
use precedent_formats::Node;
use precedent_project::BlobId;
use serde::{Deserialize, Serialize};

use crate::apps::Traits;

/// A summary as it is kept, with the facts about it that are asked for most.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Summarized {
    /// Without its code.
    pub(crate) summary: Summary,
    /// Only an analysis needs the code, and packed it takes a tenth of the room.
    #[serde(with = "serde_bytes")]
    packed_code: Vec<u8>,
    /// Equal for summaries that differ only in their positions.
    pub(crate) meaning: u64,
    pub(crate) may_touch_http: bool,
    pub(crate) traits: Traits,
}

impl Summarized {
    pub(crate) fn new(mut summary: Summary, text: &str) -> Arc<Self> {
        let packed = postcard::to_stdvec(&summary.content).unwrap_or_default();
        let meaning = xxhash_rust::xxh3::xxh3_64(&packed);
        let traits = Traits::of(&summary.content, meaning);
        let code = summary.code().is_some().then(|| summary.content = Content::Packed);
        summary.marks.shrink_to_fit();
        let packed_code = code.map(|()| packed.as_slice().to_vec()).unwrap_or_default();
        Arc::new(Self { summary, packed_code, meaning, may_touch_http: may_touch_http(text), traits })
    }

    pub(crate) fn has_code(&self) -> bool {
        !self.packed_code.is_empty()
    }

    pub(crate) fn unpack(&self) -> Option<Code> {
        if let Ok(Content::Code(code)) = postcard::from_bytes(&self.packed_code) { Some(code) } else { None }
    }

    pub(crate) fn with_places(&self, marks: Vec<Span>, lines: LineIndex) -> Arc<Self> {
        let mut moved = self.clone();
        (moved.summary.marks, moved.summary.lines) = (marks, lines);
        Arc::new(moved)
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

    pub(crate) fn is_flawed(&self) -> bool {
        self.damage.is_some() || self.used.summary.malformed_line.is_some()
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

    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        let is_same = |((a, x), (b, y)): ((&RelPath, &FileState), (&RelPath, &FileState))| {
            a == b && x.blob == y.blob && x.damage == y.damage && x.used.meaning == y.used.meaning
        };
        self.files.len() == other.files.len() && self.files.iter().zip(&other.files).all(is_same)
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
