//! Makes snapshots of the disk and of commits, summarising only content that has not been seen before.

use std::{
    collections::BTreeMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use api_source::{
    lower::{FileKind, size_limit_of, summarize},
    summary::Summary,
};
use precedent_base::RelPath;
use precedent_project::{BlobId, GitError, Listing, Repository, Root, Unreadable, decode_up_to, read_up_to};
use precedent_syntax::{Document, Language};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{
    cache::{Cache, Seen, Shelf, summary_key},
    position::Committed,
    snapshot::{FileState, Snapshot, Summarized},
};

/// Files are taken this many at a time, which bounds the memory that their bytes hold.
const BATCH: usize = 512;

pub(crate) type Progress<'p> = &'p (dyn Fn(usize, usize) + Sync);

pub(crate) struct Index {
    pub(crate) root: Root,
    pub(crate) cache: Cache,
    seen: Option<BTreeMap<RelPath, Seen>>,
    summaries: Summaries,
}

/// By [`summary_key`].
type Summaries = FxHashMap<String, Arc<Summarized>>;

fn known_state(summaries: &Summaries, path: &RelPath, blob: Option<&BlobId>) -> Option<FileState> {
    Some(FileState::new(blob.cloned(), summaries.get(&summary_key(path, blob?))?.clone()))
}

fn is_opened(path: &RelPath) -> bool {
    FileKind::of(path).is_some()
}

/// A bug in lowering costs one file.
pub(crate) fn summarize_document(path: &RelPath, document: &Document) -> Summary {
    let lowered = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| summarize(path, document)));
    lowered.unwrap_or_else(|_| Summary::unreadable("Precedent failed on it, which is a bug".to_owned()))
}

fn summarize_bytes(path: &RelPath, bytes: &Result<Vec<u8>, Unreadable>) -> Arc<Summarized> {
    match bytes.as_deref().map_err(Clone::clone).and_then(|bytes| decode_up_to(bytes, size_limit_of(path))) {
        Ok(decoded) => {
            let summary = summarize_document(path, &Document::new(Language::of(path), &decoded.text));
            Summarized::new(
                Summary { malformed_line: decoded.malformed.map(|it| it.line), ..summary },
                &decoded.text,
            )
        }
        Err(cause) => Summarized::new(Summary::unreadable(cause.to_string()), ""),
    }
}

impl Index {
    pub(crate) fn new(root: Root, cache: Cache) -> Self {
        Self { root, cache, seen: None, summaries: FxHashMap::default() }
    }

    /// Brings in from the cache whichever of these summaries it has.
    fn recall<'b>(&mut self, wanted: impl Iterator<Item = (&'b RelPath, &'b BlobId)>) {
        let keys: Vec<String> = wanted
            .map(|(path, blob)| summary_key(path, blob))
            .filter(|key| !self.summaries.contains_key(key))
            .collect();
        let cache = Mutex::new(&mut self.cache);
        // One thread reads its batch while the others decode theirs.
        let read = |batch: &[String]| {
            let stored =
                cache.lock().map(|mut cache| cache.get_all(Shelf::Summaries, batch)).unwrap_or_default();
            let decoded = |(key, bytes): (&String, Option<Vec<u8>>)| {
                Some((key.clone(), Arc::new(postcard::from_bytes(&bytes?).ok()?)))
            };
            Vec::from_iter(batch.iter().zip(stored).filter_map(decoded))
        };
        self.summaries.par_extend(keys.par_chunks(BATCH / 8).flat_map_iter(read));
    }

    fn keep(&mut self, made: Vec<(String, Arc<Summarized>)>) {
        self.cache.put_all(Shelf::Summaries, made.iter().map(|(key, summary)| (key.clone(), &**summary)));
        self.summaries.extend(made);
    }

    fn state(&self, path: &RelPath, blob: Option<&BlobId>) -> Option<FileState> {
        known_state(&self.summaries, path, blob)
    }

    pub(crate) fn disk(&mut self, listing: &Listing, progress: Progress<'_>) -> Snapshot {
        let mut seen = self.seen.take().or_else(|| self.cache.get(Shelf::Files, "")).unwrap_or_default();
        let count = seen.len();
        seen.retain(|path, _| listing.files.contains_key(path));
        self.recall(
            seen.iter().flat_map(|(path, held)| {
                held.blob.iter().chain(&held.sound_blob).map(move |blob| (path, blob))
            }),
        );

        let is_known = |path: &RelPath, stamp| {
            seen.get(path)
                .is_some_and(|held| held.stamp == stamp && self.state(path, held.blob.as_ref()).is_some())
        };
        let changed: Vec<_> = listing
            .files
            .iter()
            .filter(|&(path, &stamp)| !is_known(path, stamp) && is_opened(path))
            .collect();
        let done = AtomicUsize::new(0);
        let read = |&(path, _): &(&RelPath, _)| {
            let bytes = read_up_to(&self.root.absolute(path), size_limit_of(path));
            let blob = bytes.as_deref().ok().map(BlobId::of);
            let state = known_state(&self.summaries, path, blob.as_ref())
                .unwrap_or_else(|| FileState::new(blob, summarize_bytes(path, &bytes)));
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, changed.len());
            state
        };
        let fresh: BTreeMap<&RelPath, FileState> =
            changed.par_iter().map(|file| (file.0, read(file))).collect();
        let made = fresh
            .iter()
            .filter_map(|(path, state)| Some((summary_key(path, state.blob.as_ref()?), state.used.clone())));
        self.keep(made.filter(|(key, _)| !self.summaries.contains_key(key)).collect());

        let mut snapshot = Snapshot::default();
        let mut has_changed = seen.len() != count;
        for (path, &stamp) in listing.files.iter().filter(|(path, _)| FileKind::of(path).is_some()) {
            let held = seen.get(path);
            let sound = held.and_then(|held| self.state(path, held.sound_blob.as_ref()));
            let Some(state) = fresh.get(path).cloned().or_else(|| self.state(path, held?.blob.as_ref()))
            else {
                snapshot.files.insert(path.clone(), FileState::default());
                continue;
            };
            let (blob, state) = (state.blob.clone(), state.or_earlier(sound.as_ref()));
            let now = Seen { stamp, blob, sound_blob: state.blob.clone().filter(|_| state.is_sound()) };
            has_changed |= seen.insert(path.clone(), now.clone()) != Some(now);
            snapshot.files.insert(path.clone(), state);
        }
        if has_changed {
            self.cache.put_all(Shelf::Files, [(String::new(), &seen)]);
            self.cache.trim(Shelf::Summaries, 4 * seen.len() + 2000);
        }
        self.seen = Some(seen);
        snapshot
    }

    /// The files of one commit that the walk would list if they were on disk.
    pub(crate) fn commit(
        &mut self,
        repository: &Repository,
        mut files: Committed,
        listing: &Listing,
    ) -> Result<Snapshot, GitError> {
        // A file that is tracked but ignored would otherwise look deleted.
        let is_ignored =
            |path: &RelPath| !listing.files.contains_key(path) && self.root.absolute(path).exists();
        files.retain(|(path, _)| !is_ignored(path));
        self.recall(files.iter().filter(|(path, _)| is_opened(path)).map(|(path, blob)| (path, blob)));
        let unseen: Vec<_> = files
            .iter()
            .filter(|(path, blob)| self.state(path, Some(blob)).is_none() && is_opened(path))
            .collect();
        let mut unreadable = FxHashMap::default();
        for batch in unseen.chunks(BATCH) {
            let contents = repository.read(&batch.iter().map(|(_, blob)| blob).collect::<Vec<_>>())?;
            let made = batch.par_iter().zip(&contents).map(|((path, blob), bytes)| {
                (bytes.is_ok(), (summary_key(path, blob), summarize_bytes(path, bytes)))
            });
            let (read, missing): (Vec<_>, Vec<_>) = made.partition(|(is_read, _)| *is_read);
            unreadable.extend(missing.into_iter().map(|(_, entry)| entry));
            self.keep(read.into_iter().map(|(_, entry)| entry).collect());
        }
        let state = |(path, blob): (RelPath, BlobId)| {
            let missing = || {
                unreadable
                    .get(&summary_key(&path, &blob))
                    .map(|summary| FileState::new(None, summary.clone()))
            };
            let state = self.state(&path, Some(&blob)).or_else(missing).unwrap_or_default();
            (path, state)
        };
        Ok(Snapshot { files: files.into_iter().map(state).collect() })
    }

    /// Lets go of the summaries that no snapshot holds.
    pub(crate) fn release_unused(&mut self) {
        self.summaries
            .retain(|_, summary| Arc::strong_count(summary) > 1 || summary.summary.damage.is_some());
    }
}
