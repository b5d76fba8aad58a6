//! Reads properties, env, YAML and nginx files into flat entries, and recognises OpenAPI documents.

use api_documents::manifest::{Manifest, is_manifest};
use precedent_base::{LineIndex, RelPath, Span};
use precedent_formats::{Entry, Node, SyntaxError, Value, parse_json, parse_yaml};

use super::{Fault, file_kind::is_compiler_settings, versions};
use crate::summary::{Config, Content};

const MAX_ENTRIES: usize = 20_000;
/// Each entry repeats the keys above it.
const MAX_KEY: usize = 1000;
const MAX_VALUE: usize = 300;
#[rustfmt::skip]
const SPEC_WORDS: &[&str] = &[
    "\"paths\"", "\"$ref\"", "\"properties\"", "\"type\"", "\"responses\"", "\"schema\"", "\"enum\"", "Of\"", "\"in\"",
];
const SECRET_WORDS: &[&str] = &["password", "passwd", "secret", "token", "key", "credentials"];

pub(super) fn read(path: &RelPath, text: &str) -> Result<Content, Fault> {
    let of_versions = |versions| Ok(Content::Config(Config { versions, ..Config::default() }));
    let mut entries = match path.extension() {
        "toml" if versions::is_catalog(path) => return of_versions(versions::catalog(text)),
        "lock" if versions::is_lock_file(path) => return of_versions(versions::lock_file(text)),
        "json" if is_manifest(path) => return manifest(text),
        "json" if is_compiler_settings(path) => compiler_entries(text),
        "json" if !SPEC_WORDS.iter().any(|word| text.contains(word)) => return Ok(Content::Nothing),
        "json" => {
            return Ok(parse_json(text)
                .map_err(syntax_fault)?
                .filter(is_spec)
                .map_or(Content::Nothing, Content::Spec));
        }
        "yml" | "yaml" => match parse_yaml(text) {
            Ok(mut documents) if documents.first().is_some_and(is_spec) => {
                return Ok(Content::Spec(documents.swap_remove(0)));
            }
            Ok(documents) => yaml_entries(&documents),
            // Helm charts and filtered resources become YAML only when they are built.
            Err(_) if text.contains("{{") && !text.contains("openapi:") => Vec::new(),
            Err(_) if text.contains(": @") => {
                yaml_entries(&parse_yaml(&text.replace(": @", ": _")).map_err(syntax_fault)?)
            }
            Err(error) => return Err(syntax_fault(error)),
        },
        "conf" => nginx_entries(text),
        _ => text.lines().filter_map(assignment).collect(),
    };
    entries.retain(|(key, value)| value.len() <= MAX_VALUE && !is_secret(key));
    entries.truncate(MAX_ENTRIES);
    for (_, value) in entries.iter_mut().filter(|(_, value)| value.contains(['@', '?'])) {
        *value = precedent_memory::scrub(value).into_owned();
    }
    Ok(Content::Config(Config { entries, ..Config::default() }))
}

/// Where imports lead, as `compiler.baseUrl` and `compiler.paths.PATTERN`. A broken file only costs those.
fn compiler_entries(text: &str) -> Vec<(String, String)> {
    let settings = parse_json(text).ok().flatten();
    let Some(options) = settings.as_ref().and_then(|settings| settings.get("compilerOptions")) else {
        return Vec::new();
    };
    let mut entries = Vec::from_iter(
        options.text_of("baseUrl").map(|base| ("compiler.baseUrl".to_owned(), base.to_owned())),
    );
    for entry in options.entries_of("paths") {
        let targets = entry.node.items().iter().filter_map(Node::text);
        entries.extend(targets.map(|target| (format!("compiler.paths.{}", entry.key), target.to_owned())));
    }
    entries
}

fn manifest(text: &str) -> Result<Content, Fault> {
    Manifest::parse(text).map_err(|(line, cause)| {
        (LineIndex::new(text).line_span(text, line.saturating_sub(1) as u32), cause)
    })?;
    Ok(parse_json(text)
        .map_err(syntax_fault)?
        .map_or(Content::Nothing, |tree| Content::Manifest(text.to_owned(), tree)))
}

pub(super) fn syntax_fault(error: SyntaxError) -> Fault {
    (Span { start: error.offset, end: error.offset }, format!("it cannot be parsed: {error}"))
}

fn is_secret(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    SECRET_WORDS.iter().any(|word| key.ends_with(word))
}

/// An OpenAPI document, or any piece that one may be split into.
fn is_spec(document: &Node) -> bool {
    const TYPES: &[&str] = &["object", "array", "string", "integer", "number", "boolean"];
    let has_any = |node: &Node, keys: &[&str]| keys.iter().any(|key| node.get(key).is_some());
    let is_piece = |node: &Node| {
        has_any(node, &["properties", "allOf", "oneOf", "anyOf", "responses", "$ref", "schema", "enum"])
            || node.entries_of("content").iter().any(|media| media.key.contains('/'))
            || node.text_of("type").is_some_and(|ty| TYPES.contains(&ty))
            || node.text_of("in").is_some()
    };
    let holds_pieces = |node: &Node| node.entries().iter().any(|entry| is_piece(&entry.node));
    let is_route = |entry: &Entry| entry.key.starts_with('/') && holds_pieces(&entry.node);
    let is_other_format = has_any(document, &["spring", "apiVersion", "quarkus", "server"]);
    ["openapi", "swagger"].iter().any(|key| document.text_of(key).is_some())
        || api_documents::openapi::is_api(document)
        || has_any(document, &["components", "definitions"])
        || (!is_other_format
            && (is_piece(document)
                || holds_pieces(document)
                || document.entries().iter().any(is_route)
                || ["schemas", "parameters", "paths"]
                    .iter()
                    .any(|key| document.get(key).is_some_and(holds_pieces))
                || matches!(document.entries(), [only] if &*only.key == "description")))
}

fn assignment(line: &str) -> Option<(String, String)> {
    let line = line.trim().trim_start_matches("export ");
    let (key, value) = line.split_once(['=', ':']).filter(|_| !line.starts_with(['#', '!']))?;
    // Quarkus puts a profile before the key: `%dev.quarkus.http.port`.
    let key = key.strip_prefix('%').and_then(|key| key.split_once('.')).map_or(key, |(_, key)| key);
    Some((key.trim().to_owned(), value.trim().trim_matches(['"', '\'']).replace("\\:", ":")))
}

fn yaml_entries(documents: &[Node]) -> Vec<(String, String)> {
    let mut entries = Vec::new();
    for document in documents {
        // Of a Kubernetes manifest, only the environment that it gives to programs matters.
        let is_manifest = document.get("apiVersion").is_some();
        let start = entries.len();
        flatten(document, String::new(), &mut entries);
        if is_manifest {
            let variables = entries.split_off(start).into_iter();
            entries.extend(variables.filter(|(key, _)| key.starts_with("data.") || key.contains(".env.")));
        }
    }
    entries
}

fn flatten(node: &Node, key: String, entries: &mut Vec<(String, String)>) {
    if entries.len() > MAX_ENTRIES || key.len() > MAX_KEY {
        return;
    }
    match &node.value {
        Value::Scalar(value) => entries.push((key, value.to_string())),
        Value::Map(map) => {
            for entry in map.iter() {
                let inner =
                    if key.is_empty() { entry.key.to_string() } else { format!("{key}.{}", entry.key) };
                flatten(&entry.node, inner, entries);
            }
        }
        Value::List(items) => {
            let holds_variables = key.ends_with(".env") || key.ends_with(".environment");
            for (index, item) in items.iter().enumerate() {
                let pair = || item.text_of("name").zip(item.text_of("value"));
                match item
                    .text()
                    .and_then(|text| text.split_once('='))
                    .or_else(pair)
                    .filter(|_| holds_variables)
                {
                    Some((name, value)) => entries.push((format!("{key}.{name}"), value.to_owned())),
                    None => flatten(item, format!("{key}[{index}]"), entries),
                }
            }
        }
    }
}

/// Each proxied location, as `nginx.location./api/ = http://courses/`.
fn nginx_entries(text: &str) -> Vec<(String, String)> {
    let mut location = "";
    let mut entries = Vec::new();
    for statement in
        text.lines().filter_map(|line| line.split('#').next()).flat_map(|line| line.split([';', '{']))
    {
        match statement.split_whitespace().collect::<Vec<_>>()[..] {
            ["location", .., path] => location = path,
            ["proxy_pass", target] if location.starts_with('/') => {
                entries.push((format!("nginx.location.{location}"), target.to_owned()));
            }
            _ => {}
        }
    }
    entries
}
