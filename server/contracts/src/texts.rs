//! The text of a file, now or at an earlier revision.

use std::sync::Arc;

use precedent_base::RelPath;
use precedent_project::{BlobId, MAX_DOCUMENT_BYTES, decode_up_to, read_text, read_up_to};
use rustc_hash::FxHashMap;

use crate::{buffers::Buffers, cache::Shelf, checkouts::Checkouts, index::Index, revisions::Served};

pub(crate) struct Texts<'t> {
    pub(crate) index: &'t mut Index,
    pub(crate) checkouts: &'t Checkouts,
    pub(crate) buffers: &'t Buffers,
    /// Saves asking git on every keystroke.
    pub(crate) known: &'t mut FxHashMap<BlobId, Option<Arc<str>>>,
}

impl Texts<'_> {
    pub(crate) fn current(&self, path: &RelPath) -> Option<Arc<str>> {
        self.buffers.text(path).or_else(|| Some(read_text(&self.index.root.absolute(path)).ok()?.text.into()))
    }

    pub(crate) fn earlier(&mut self, served: &Served, path: &RelPath) -> Option<Arc<str>> {
        self.with_content(served.blobs.get(path)?, path)
    }

    pub(crate) fn with_content(&mut self, blob: &BlobId, path: &RelPath) -> Option<Arc<str>> {
        if !self.known.contains_key(blob) {
            let committed = || self.checkouts.holding(path)?.repository.read(&[blob]).ok()?.pop()?.ok();
            let text = self
                .on_disk(path, blob)
                .or_else(|| Some(decode_up_to(&committed()?, MAX_DOCUMENT_BYTES).ok()?.text));
            let text = text.or_else(|| self.index.cache.get(Shelf::Texts, &blob.to_string()));
            self.known.insert(blob.clone(), text.map(Arc::from));
        }
        self.known.get(blob)?.clone()
    }

    fn on_disk(&self, path: &RelPath, blob: &BlobId) -> Option<String> {
        let bytes = read_up_to(&self.index.root.absolute(path), MAX_DOCUMENT_BYTES)
            .ok()
            .filter(|bytes| BlobId::of(bytes) == *blob)?;
        Some(decode_up_to(&bytes, MAX_DOCUMENT_BYTES).ok()?.text)
    }

    /// Keeps the files that declare a surface's fields, for an application whose saves are its only history.
    pub(crate) fn keep(&mut self, served: &Served) {
        let keys: Vec<String> = served.blobs.values().map(BlobId::to_string).collect();
        let held = self.index.cache.get_all(Shelf::Texts, &keys);
        let missing = served.blobs.iter().zip(keys).zip(held).filter(|(_, held)| held.is_none());
        let read = |(((path, blob), key), _)| {
            Some((key, precedent_memory::scrub(&self.on_disk(path, blob)?).into_owned()))
        };
        let texts: Vec<(String, String)> = missing.filter_map(read).collect();
        self.index.cache.put_all(Shelf::Texts, texts.iter().map(|(key, text)| (key.clone(), text)));
    }
}
