//! Postman collections. Only the test scripts show what is read: a saved response shows what was sent.

use std::sync::LazyLock;

use precedent_formats::Node;
use regex::{Captures, Regex};

use super::{
    Client, Exchange, ScriptReader, Sink,
    exchange::{KeyPath, paths_in_text},
    input::Document,
};

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{([^{}]*)\}\}").expect("the pattern is valid"));

pub(super) fn read(document: &Document, scripts: ScriptReader, sink: &mut dyn Sink) -> Result<(), String> {
    // Postman's own API wraps the collection.
    let collection = document.top.get("collection").unwrap_or(&document.top);
    if collection.get("item").is_none() {
        return Err(
            "it is not a collection of version 2.0 or 2.1. Export it from Postman as Collection v2.1"
                .to_owned(),
        );
    }
    let name =
        collection.get("info").and_then(|info| info.text_of("name")).filter(|name| !name.trim().is_empty());
    let client = Client::named(name.unwrap_or("A Postman collection"));
    let mut pending = vec![(collection, Vec::new())];
    while let Some((item, mut reads)) = pending.pop() {
        // A folder's tests run after each request in it.
        reads.extend(tested(item, scripts));
        pending.extend(item.items_of("item").iter().rev().map(|inner| (inner, reads.clone())));
        match item.get("request").map(|request| exchange(request, collection)) {
            Some(Some(exchange)) => sink.add(client.clone(), &Exchange { reads, ..exchange }, None),
            Some(None) => sink.bad(document.line_of(item), "the request has no URL"),
            None => {}
        }
    }
    Ok(())
}

fn enabled<'n>(holder: &'n Node, key: &str) -> impl Iterator<Item = &'n Node> + use<'n> {
    holder.items_of(key).iter().filter(|entry| entry.text_of("disabled") != Some("true"))
}

/// A list of pieces, or one text.
fn joined(node: &Node, separator: &str) -> String {
    Vec::from_iter(node.items().iter().chain([node]).filter_map(Node::text)).join(separator)
}

fn tested(item: &Node, scripts: ScriptReader) -> Vec<KeyPath> {
    let tests = enabled(item, "event").filter(|event| event.text_of("listen") == Some("test"));
    tests
        .filter_map(|event| event.get("script")?.get("exec"))
        .flat_map(|lines| scripts(&joined(lines, "\n")))
        .collect()
}

fn exchange(request: &Node, collection: &Node) -> Option<Exchange> {
    let url = request.get("url").unwrap_or(request);
    let assembled = || {
        Some(format!(
            "{}/{}",
            url.get("host").map(|it| joined(it, ".")).unwrap_or_default(),
            joined(url.get("path")?, "/")
        ))
    };
    let mut written = url
        .text()
        .or(url.text_of("raw"))
        .map(str::to_owned)
        .or_else(assembled)
        .filter(|url| !url.trim().is_empty())?;
    if url.get("query").is_some() {
        let pairs = enabled(url, "query").filter_map(|it| {
            Some(format!("{}={}", it.text_of("key")?, it.text_of("value").unwrap_or_default()))
        });
        written = format!("{}?{}", written.split('?').next()?, Vec::from_iter(pairs).join("&"));
    }
    Some(Exchange {
        sends: request.get("body").and_then(body),
        headers: enabled(request, "header")
            .filter_map(|header| Some(header.text_of("key")?.to_owned()))
            .collect(),
        ..Exchange::new(request.text_of("method").unwrap_or("GET"), &address(written.trim(), collection))
    })
}

/// A base URL that an environment supplies is left out. Any other variable is an id.
fn address(written: &str, collection: &Node) -> String {
    let mut base = String::new();
    let mut rest = written;
    if let Some(first) = VARIABLE.captures(written).filter(|_| written.starts_with("{{")) {
        let value = collection.items_of("variable").iter().find(|it| it.text_of("key") == Some(&first[1]));
        base = value
            .and_then(|it| it.text_of("value"))
            .filter(|it| !it.contains("{{"))
            .unwrap_or_default()
            .to_owned();
        rest = &written[first[0].len()..];
    }
    let url = base + &VARIABLE.replace_all(rest, |_: &Captures<'_>| "{}");
    let url = url.trim_start_matches(':').trim_start_matches("//");
    let has_host =
        |first: &str| first.contains(['.', ':']) || first == "localhost" || first.starts_with("{}");
    if !url.contains("://") && url.split(['/', '?']).next().is_some_and(has_host) {
        format!("http://{url}")
    } else {
        url.to_owned()
    }
}

fn body(body: &Node) -> Option<Vec<KeyPath>> {
    match body.text_of("mode")? {
        // A variable may stand where JSON wants a value.
        "raw" => paths_in_text(&VARIABLE.replace_all(body.text_of("raw")?, "0")),
        mode @ ("urlencoded" | "formdata") => {
            Some(enabled(body, mode).filter_map(|it| Some(vec![it.text_of("key")?.to_owned()])).collect())
        }
        _ => None,
    }
}
