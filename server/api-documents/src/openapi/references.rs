//! Follows `$ref` within and between documents. Remote references are never fetched.

use std::cell::OnceCell;

use api_model::Name;
use precedent_base::{RelPath, Span};
use precedent_formats::{Entry, Node};
use rustc_hash::FxHashMap;

use super::Loader;

const MAX_HOPS: usize = 64;
const ANCHORS: &[&str] = &["$anchor", "$dynamicAnchor"];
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
    /// The schemas that have an `$id` or an anchor, found when a reference first leads nowhere without them.
    identified: OnceCell<Vec<At<'a>>>,
}

impl<'a> Documents<'a> {
    pub(super) fn new(all: &'a [(&'a RelPath, &'a Node)]) -> Self {
        Self { all, targets: FxHashMap::default(), identified: OnceCell::new() }
    }

    pub(super) fn top(&self, wanted: &RelPath) -> Option<At<'a>> {
        self.all.iter().find(|(path, _)| *path == wanted).map(|&(path, node)| At::top(path, node))
    }

    fn find(&self, from: &RelPath, reference: &str) -> Target<'a> {
        let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let path = if file.is_empty() { from.clone() } else { file_at(from, file).ok_or(REMOTE)? };
        let top = self.top(&path).ok_or("that file is missing or cannot be read")?;
        follow(top, pointer, path.stem()).ok_or("nothing has that name")
    }

    /// What a reference leads to from where it is written.
    pub(super) fn lookup(&self, from: At<'a>, reference: &str) -> Target<'a> {
        self.find(from.path, reference).or_else(|cause| self.identified_by(from, reference).ok_or(cause))
    }

    /// By JSON Schema's own names, as in 3.1: an `$id` stands for a file, and an `$anchor` for a pointer.
    fn identified_by(&self, from: At<'a>, reference: &str) -> Option<(At<'a>, Name)> {
        let all = self.identified.get_or_init(|| {
            self.all.iter().flat_map(|&(path, node)| identified(At::top(path, node))).collect()
        });
        let (id, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let holds = |outer: At<'_>, inner: At<'_>| {
            outer.path == inner.path
                && outer.node.span.start <= inner.node.span.start
                && inner.node.span.end <= outer.node.span.end
        };
        let relative = format!("/{}", id.trim_start_matches(['.', '/']));
        let is_meant = |at: &&At<'a>| match at.node.text_of("$id") {
            Some(_) if id.is_empty() => holds(**at, from),
            Some(own) => own == id || (!id.contains(':') && own.ends_with(&relative)),
            None => false,
        };
        let resource = all.iter().filter(is_meant).max_by_key(|at| at.node.span.start).copied();
        let resource = resource
            .or_else(|| self.top(&if id.is_empty() { from.path.clone() } else { file_at(from.path, id)? }))?;
        if fragment.is_empty() || fragment.starts_with('/') {
            return follow(resource, fragment, id.rsplit(['/', ':']).next()?.trim_end_matches(".json"));
        }
        let is_anchor = |at: &&At<'a>| ANCHORS.iter().any(|key| at.node.text_of(key) == Some(fragment));
        all.iter().filter(is_anchor).find(|at| holds(resource, **at)).map(|&at| (at, fragment.into()))
    }

    /// The end of a chain of references, or as far as it leads.
    pub(super) fn end_of(&self, start: At<'a>) -> At<'a> {
        let next = |at: &At<'a>| Some(self.lookup(*at, at.node.text_of("$ref")?).ok()?.0);
        std::iter::successors(Some(start), next).take(MAX_HOPS).last().unwrap_or(start)
    }

    /// Those that the documents list as their components.
    pub(super) fn named_schemas(&self) -> impl Iterator<Item = (At<'a>, Name)> + '_ {
        let tops = self.all.iter().map(|&(path, node)| At::top(path, node));
        let tables = tops.filter_map(|top| {
            top.get("components").and_then(|it| it.get("schemas")).or(top.get("definitions"))
        });
        tables.flat_map(At::entries).map(|(name, at)| (self.end_of(at), name.into()))
    }

    /// The addresses of the schemas that one takes in through `allOf`, at any depth.
    pub(super) fn bases_of(&self, schema: At<'a>) -> Vec<usize> {
        let (mut pending, mut bases) = (vec![schema], Vec::new());
        while let Some(at) = pending.pop().filter(|_| bases.len() < MAX_HOPS) {
            for base in at.items_of("allOf").map(|it| self.end_of(it)) {
                if base.address() != schema.address() && !bases.contains(&base.address()) {
                    bases.push(base.address());
                    pending.push(base);
                }
            }
        }
        bases
    }
}

/// What a JSON pointer leads to, and its last key or else `name`.
fn follow<'a>(top: At<'a>, pointer: &str, name: &str) -> Option<(At<'a>, Name)> {
    let pointer = percent_decoded(pointer);
    let keys = Vec::from_iter(
        pointer.split('/').filter(|key| !key.is_empty()).map(|key| key.replace("~1", "/").replace("~0", "~")),
    );
    let step = |at: At<'a>, key: &String| {
        at.get(key).or_else(|| Some(At::top(at.path, at.node.items().get(key.parse::<usize>().ok()?)?)))
    };
    Some((keys.iter().try_fold(top, step)?, keys.last().map_or(name, String::as_str).into()))
}

fn identified(top: At<'_>) -> Vec<At<'_>> {
    let (mut pending, mut found) = (vec![top], Vec::new());
    while let Some(at) = pending.pop() {
        found.extend(ANCHORS.iter().chain(&["$id"]).any(|key| at.node.text_of(key).is_some()).then_some(at));
        pending.extend(at.node.entries().iter().map(|entry| at.entry(entry)));
        pending.extend(at.node.items().iter().map(|node| At::top(at.path, node)));
    }
    found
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
                .or_else(|cause| self.documents.identified_by(written, reference).ok_or(cause))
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
        let mapped = node.get("discriminator").into_iter().flat_map(|it| it.entries_of("mapping"));
        let targets = mapped.filter_map(|entry| entry.node.text()?.split('#').next());
        files.extend(targets.filter(|file| [".yaml", ".yml", ".json"].iter().any(|end| file.ends_with(end))));
        pending.extend(node.items().iter().chain(node.entries().iter().map(|entry| &entry.node)));
    }
    files.into_iter().filter_map(|file| file_at(path, file)).collect()
}
