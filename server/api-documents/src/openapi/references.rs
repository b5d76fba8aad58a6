//! Follows `$ref` within and between documents. Remote references are never fetched.

use api_model::Name;
use precedent_base::{RelPath, Span};
use precedent_formats::{Entry, Node};
use rustc_hash::FxHashMap;

use super::Loader;

const MAX_HOPS: usize = 64;
const REMOTE: &str = "remote references are not fetched";

/// Whether a gap is a fault of the document, which a remote reference is not.
pub fn is_local_gap(cause: &str) -> bool {
    !cause.ends_with(REMOTE)
}

/// A value in a document.
#[derive(Clone, Copy)]
pub(super) struct At<'a> {
    pub(super) path: &'a RelPath,
    pub(super) node: &'a Node,
    /// Its key, or where it starts if it has none.
    pub(super) label: Span,
}

impl<'a> At<'a> {
    pub(super) fn top(path: &'a RelPath, node: &'a Node) -> Self {
        Self { path, node, label: Span { end: node.span.start, ..node.span } }
    }

    pub(super) fn entry(self, entry: &'a Entry) -> Self {
        Self { node: &entry.node, label: entry.key_span, ..self }
    }

    pub(super) fn get(self, key: &str) -> Option<Self> {
        self.node.entries().iter().rfind(|entry| &*entry.key == key).map(|entry| self.entry(entry))
    }

    /// Of duplicate keys, the last one counts.
    pub(super) fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        let last: indexmap::IndexMap<&str, &Entry> =
            self.node.entries().iter().map(|entry| (&*entry.key, entry)).collect();
        last.into_iter().map(move |(key, entry)| (key, self.entry(entry)))
    }

    pub(super) fn entries_of(self, key: &str) -> impl Iterator<Item = (&'a str, Self)> + use<'a> {
        self.get(key).into_iter().flat_map(Self::entries)
    }

    pub(super) fn items_of(self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.node.items_of(key).iter().map(move |node| Self::top(self.path, node))
    }

    pub(super) fn is(self, flag: &str) -> bool {
        self.node.text_of(flag).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// The same for every alias of one YAML anchor.
    pub(super) fn address(self) -> usize {
        self.node
            .entries()
            .first()
            .map_or(std::ptr::from_ref(self.node).addr(), |first| std::ptr::from_ref(first).addr())
    }
}

type Target<'a> = Result<(At<'a>, Name), &'static str>;

pub(super) struct Documents<'a> {
    all: &'a [(&'a RelPath, &'a Node)],
    targets: FxHashMap<(&'a RelPath, &'a str), Target<'a>>,
}

impl<'a> Documents<'a> {
    pub(super) fn new(all: &'a [(&'a RelPath, &'a Node)]) -> Self {
        Self { all, targets: FxHashMap::default() }
    }

    pub(super) fn top(&self, wanted: &RelPath) -> Option<At<'a>> {
        self.all.iter().find(|(path, _)| *path == wanted).map(|&(path, node)| At::top(path, node))
    }

    fn find(&self, from: &RelPath, reference: &str) -> Target<'a> {
        let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let path = if file.is_empty() { from.clone() } else { file_at(from, file).ok_or(REMOTE)? };
        let top = self.top(&path).ok_or("that file is missing or cannot be read")?;
        let pointer = percent_decoded(pointer);
        let keys = Vec::from_iter(
            pointer
                .split('/')
                .filter(|key| !key.is_empty())
                .map(|key| key.replace("~1", "/").replace("~0", "~")),
        );
        let step = |at: At<'a>, key: &String| {
            at.get(key).or_else(|| Some(At::top(at.path, at.node.items().get(key.parse::<usize>().ok()?)?)))
        };
        let found = keys.iter().try_fold(top, step).ok_or("nothing has that name")?;
        Ok((found, keys.last().map_or(path.stem(), String::as_str).into()))
    }
}

impl<'a> Loader<'a, '_> {
    /// One step. `Some(None)` for a reference that leads nowhere, which is noted.
    pub(super) fn target(&mut self, at: At<'a>) -> Option<Option<(At<'a>, Name)>> {
        let written = at.get("$ref")?;
        let reference = written.node.text()?;
        let key = (at.path, reference);
        let target = self
            .documents
            .targets
            .get(&key)
            .copied()
            .unwrap_or_else(|| self.documents.find(at.path, reference));
        self.documents.targets.insert(key, target);
        Some(
            target
                .inspect_err(|cause| {
                    self.gap(written, format!("what {reference} refers to is not compared: {cause}"))
                })
                .ok(),
        )
    }

    /// The end of a chain of references, with the last name on the way.
    pub(super) fn resolve(&mut self, mut at: At<'a>) -> Option<(At<'a>, Option<Name>)> {
        let mut name = None;
        for _ in 0..MAX_HOPS {
            let Some(target) = self.target(at) else { return Some((at, name)) };
            (at, name) = target.map(|(at, name)| (at, Some(name)))?;
        }
        self.gap(at, "this reference leads back to itself".to_owned());
        None
    }
}

fn percent_decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn file_at(from: &RelPath, file: &str) -> Option<RelPath> {
    let is_remote = file.contains(':') || file.starts_with("//");
    (!is_remote).then(|| from.parent().join(&percent_decoded(file).replace('\\', "/")))
}

/// The other local files that a document refers to.
pub fn referenced_files(path: &RelPath, document: &Node) -> Vec<RelPath> {
    let (mut pending, mut files) = (vec![document], std::collections::BTreeSet::new());
    while let Some(node) = pending.pop() {
        files.extend(
            node.text_of("$ref")
                .and_then(|reference| reference.split('#').next())
                .filter(|file| !file.is_empty()),
        );
        pending.extend(node.items().iter().chain(node.entries().iter().map(|entry| &entry.node)));
    }
    files.into_iter().filter_map(|file| file_at(path, file)).collect()
}
