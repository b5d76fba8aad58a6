//! Unsaved buffers. They are checked, never remembered.

use std::{collections::BTreeMap, sync::Arc};

use precedent_base::{RelPath, TextChange};
use precedent_project::{MAX_FILE_BYTES, Root, Unreadable, read_text};
use precedent_syntax::{Document, Language};

use crate::{
    index::summarize_document,
    lower::may_touch_http,
    snapshot::{FileState, Summarized},
    summary::Summary,
    world::World,
};

struct Buffer {
    document: Document,
    state: Option<FileState>,
    /// The last text that parsed, and its summary.
    sound: Option<(Arc<str>, Arc<Summarized>)>,
}

#[derive(Default)]
pub(crate) struct Buffers {
    open: BTreeMap<RelPath, Buffer>,
    /// The paths whose state the current world does not have yet.
    pending: Vec<RelPath>,
}

impl Buffers {
    pub(crate) fn set(&mut self, path: &RelPath, document: Option<&Document>) {
        let earlier = self.open.remove(path);
        if let Some(document) = document {
            let is_as_named = document.language() == Language::of(path);
            let document = if is_as_named {
                document.clone()
            } else {
                Document::new(Language::of(path), document.text())
            };
            self.open.insert(
                path.clone(),
                Buffer { document, state: None, sound: earlier.and_then(|earlier| earlier.sound) },
            );
        }
        if !self.pending.contains(path) {
            self.pending.push(path.clone());
        }
    }

    /// After a scan, every buffer must be laid over the new state of the disk.
    pub(crate) fn mark_all_pending(&mut self) {
        self.pending = self.open.keys().cloned().collect();
    }

    pub(crate) fn text(&self, path: &RelPath) -> Option<Arc<str>> {
        self.open.get(path).map(|buffer| buffer.document.text().clone())
    }

    /// The files whose state differs from what `now` holds. `None` removes a file.
    pub(crate) fn take_changes(
        &mut self,
        saved: &World,
        now: &World,
        root: &Root,
    ) -> Vec<(RelPath, Option<FileState>)> {
        let mut changes = Vec::new();
        for path in std::mem::take(&mut self.pending) {
            let on_disk = saved.snapshot.files.get(&path);
            let Some(buffer) = self.open.get_mut(&path) else {
                changes.push((path, on_disk.cloned()));
                continue;
            };
            // A file that is on disk but was not listed is ignored.
            let is_ignored = on_disk.is_none() && root.absolute(&path).exists();
            let is_analysed = |(app, analysis): (&crate::apps::App, &Arc<crate::analysis::Analysis>)| {
                !analysis.digest.is_empty() && path.inside(app.folder.as_str()).is_some() | app.holds(&path)
            };
            let is_code = Language::of(&path).is_some();
            if !is_ignored
                && (!is_code
                    || now.apps.iter().zip(&now.analyses).any(is_analysed)
                    || may_touch_http(buffer.document.text()))
            {
                let state = buffer.state.clone().unwrap_or_else(|| buffer.summarize(&path, on_disk, root));
                changes.push((path, Some(buffer.state.insert(state).clone())));
            }
        }
        changes
    }
}

impl Buffer {
    fn summarize(&mut self, path: &RelPath, on_disk: Option<&FileState>, root: &Root) -> FileState {
        let text = self.document.text();
        let is_huge = text.len() > MAX_FILE_BYTES;
        let summary = if is_huge {
            Summary::unreadable(Unreadable::TooLarge.to_string())
        } else {
            summarize_document(path, &self.document)
        };
        let state = FileState::new(None, Summarized::new(summary, if is_huge { "" } else { text }));
        if state.is_sound() {
            self.sound = Some((text.clone(), state.used.clone()));
            return state;
        }
        if let Some(saved) = on_disk.filter(|saved| self.sound.is_none() && saved.damage.is_none()) {
            self.sound =
                read_text(&root.absolute(path)).ok().map(|decoded| (decoded.text.into(), saved.used.clone()));
        }
        let Some((sound_text, sound)) = &self.sound else { return state.or_earlier(on_disk) };
        if sound.summary.marks.is_empty() {
            return FileState { used: sound.clone(), ..state };
        }
        // The last shape that parsed stays, and its places follow the typing.
        let change = TextChange::between(sound_text, text);
        let marks = sound.summary.marks.iter().map(|&span| change.moved(span)).collect();
        let summary = Summary { marks, lines: self.document.lines().clone(), ..sound.summary.clone() };
        FileState { used: Arc::new(Summarized { summary, ..**sound }), ..state }
    }
}
