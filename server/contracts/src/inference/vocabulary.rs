//! The words in names: which of them tell what a value is, and which every program uses.

use std::sync::LazyLock;

use api_model::{Name, NameSet, surface::is_envelope_key};

use crate::apps::words_of;

/// Half of all objects have these, in APIs and outside them.
#[rustfmt::skip]
const EVERYDAY: &[&str] = &[
    "id", "name", "type", "value", "status", "data", "message", "title", "description", "url", "code", "error", "size", "key",
    "label", "text", "items", "total", "count", "path", "content", "result", "results", "state", "page", "index", "date", "msg",
    "options", "params", "config", "color", "icon", "detail", "success", "width", "height", "body", "target", "default", "list",
];
/// Lists, strings and boxes have these, so reading one says nothing against a kind that lacks it.
const BUILT_IN: &[&str] = &["length", "value", "current", "size", "original", "raw", "loading"];
/// They say how a value is held, fetched or shaped, and not what it is.
#[rustfmt::skip]
const FILLER: &[&str] = &[
    "dto", "vo", "vm", "po", "bo", "do", "read", "response", "resp", "res", "serializer", "serialize", "serialized", "schema", "model",
    "entity", "out", "output", "nested", "public", "base", "basic", "minimal", "simple", "full", "detail", "detailed", "info", "view", "list",
    "data", "item", "row", "record", "result", "value", "object", "obj", "json", "dict", "get", "fetch", "load", "use", "find",
    "set", "to", "as", "by", "of", "for", "with", "from", "all", "new", "old", "current", "selected", "active", "my", "the", "ref",
    "state", "store", "props", "prop", "form", "api", "service", "resource", "async", "sorted", "filtered", "local", "editing",
    "component", "page", "src", "app", "index", "id", "then", "computed", "query", "payload", "sys", "temp", "tmp", "update", "create",
];
/// Fillers that are a thing's own name where nothing else is left.
const ALSO_THINGS: &[&str] = &[
    "query",
    "page",
    "form",
    "view",
    "model",
    "schema",
    "record",
    "service",
    "resource",
    "app",
    "component",
    "entity",
    "store",
    "index",
];

pub(super) type Words = Vec<Name>;

fn names(words: &[&str]) -> NameSet {
    words.iter().map(|&word| word.into()).collect()
}

pub(crate) fn is_everyday(name: Name) -> bool {
    static ALL: LazyLock<NameSet> = LazyLock::new(|| names(EVERYDAY));
    ALL.contains(&name)
}

pub(super) fn is_built_in(name: Name) -> bool {
    static ALL: LazyLock<NameSet> = LazyLock::new(|| names(BUILT_IN));
    ALL.contains(&name) || name.starts_with(['$', '_'])
}

/// Such a name is seldom chosen twice by chance.
pub(crate) fn is_compound(name: Name) -> bool {
    name.contains(|c: char| c == '_' || c.is_uppercase())
}

/// How far inside a reply something stands, envelopes aside.
pub(super) fn depth_of(path: &[Name]) -> usize {
    path.iter().filter(|key| !is_envelope_key(key)).count()
}

fn singular(word: &str) -> Name {
    let stem = match word.strip_suffix("ies") {
        Some(rest) => return format!("{rest}y").into(),
        None if word.ends_with("ss") || word.ends_with("us") => word,
        None => ["sses", "ches", "xes", "uses"]
            .iter()
            .find(|end| word.ends_with(**end))
            .map_or(word.trim_end_matches('s'), |_| &word[..word.len() - 2]),
    };
    stem.into()
}

/// The words of a name that tell what it is about, each in the singular.
pub(super) fn telling_words(name: &str) -> Words {
    let is_word =
        |word: &Name| word.len() > 1 && !word.trim_start_matches('v').chars().all(|c| c.is_ascii_digit());
    let all = Vec::from_iter(words_of(name).iter().map(|word| singular(word)).filter(is_word));
    static FILLERS: LazyLock<NameSet> = LazyLock::new(|| {
        FILLER
            .iter()
            .flat_map(|word| [word, word.strip_suffix('s').unwrap_or(word)])
            .map(Name::from)
            .collect()
    });
    let telling = Vec::from_iter(all.iter().copied().filter(|word| !FILLERS.contains(word)));
    if telling.is_empty() {
        all.into_iter().filter(|word| ALSO_THINGS.contains(&word.as_str())).take(1).collect()
    } else {
        telling
    }
}

/// From 0 to 1: how well what code calls a value fits a name of a kind. The last word is the thing itself.
pub(super) fn likeness(label: &[Name], name: &[Name]) -> f32 {
    let Some((said, meant)) = label.last().zip(name.last()) else { return 0.0 };
    if label == name {
        1.0
    } else if label.ends_with(name) {
        0.8
    } else if name.ends_with(label) {
        0.65
    } else if said == meant || label.starts_with(name) {
        0.35
    } else if label.iter().any(|word| name.contains(word)) {
        0.2
    } else {
        0.0
    }
}
