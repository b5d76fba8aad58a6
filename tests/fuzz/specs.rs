//! YAML and JSON, and the OpenAPI documents that are written in them.

use std::fs;

use precedent_contracts::Diff;
use precedent_formats::{Node, SyntaxError, parse_json, parse_yaml};

use crate::{
    TODAY, assert_lies_in,
    campaign::{Target, seeds_in},
    code::{contract_scenarios, files_of},
    novelty::{note, observe},
};

const WORDS: &str = "&a |*a|<<: *a\n|? |- |: |>-\n|!!str |\n---\n|%YAML 1.2\n|\\ud800|\\x|/*|//|null|true|[]|{}|~1|%7B|$ref|allOf\
    |oneOf|anyOf|not|items|properties|required|enum|const|nullable|object|array|integer|'#'|'#/components/schemas/Course'|2XX";

fn assert_spans(text: &str, node: &Node) {
    assert_lies_in(text, node.span.bytes());
    node.items().iter().for_each(|item| assert_spans(text, item));
    for entry in node.entries() {
        assert_lies_in(text, entry.key_span.bytes());
        assert_spans(text, &entry.node);
    }
}

#[test]
fn yaml_and_json() {
    fn parse(bytes: &[u8]) -> bool {
        let text = String::from_utf8_lossy(bytes);
        let results = [parse_yaml(&text), parse_json(&text).map(Vec::from_iter)];
        for result in observe(&results) {
            match result {
                Ok(nodes) => nodes.iter().for_each(|node| assert_spans(&text, node)),
                Err(SyntaxError { offset, .. }) => assert_lies_in(&text, 0..*offset as usize),
            }
        }
        results.iter().any(Result::is_ok)
    }
    Target { name: "yaml-and-json", seeds: seeds_in("seeds/specs"), words: WORDS, runs: 300, parse }.run();
}

#[test]
fn openapi() {
    fn parse(bytes: &[u8]) -> bool {
        let folder = tempfile::tempdir().unwrap();
        let (name, original) = match bytes.first() {
            Some(b'{') => ("new.json", include_str!("seeds/specs/swagger.json")),
            _ => ("new.yaml", include_str!("seeds/specs/openapi.yaml")),
        };
        fs::write(folder.path().join(name), bytes).unwrap();
        fs::write(folder.path().join("old.yaml"), original).unwrap();
        let diff = |old, new| Diff::of_documents(old, new, folder.path(), TODAY);
        let Ok(unchanged) = diff(name, name) else { return false };
        assert!(unchanged.changes.is_empty(), "it differs from itself: {:?}", unchanged.changes);
        for (old, new) in [("old.yaml", name), (name, "old.yaml")] {
            diff(old, new).unwrap().changes.iter().for_each(|change| note(observe(change).rule));
        }
        true
    }
    let (mut seeds, scenarios) = (seeds_in("seeds/specs"), contract_scenarios());
    let files = scenarios.iter().flat_map(|scenario| files_of(scenario));
    seeds.extend(files.filter(|(_, text)| text.starts_with("openapi:")).map(|(_, text)| text.into()));
    Target { name: "openapi", seeds, words: WORDS, runs: 100, parse }.run();
}
