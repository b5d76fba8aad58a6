//! Expected findings, and comparing them with what `check` and the editor show.

use std::{collections::BTreeSet, fmt};

use serde_json::Value;

use crate::{script::Step, support::Editor};

const SEVERITIES: [&str; 4] = ["error", "warning", "information", "hint"];

#[derive(Default)]
pub(crate) struct Expected {
    source: String,
    /// `path:line`, or only the path.
    place: String,
    severity: Option<String>,
    rule: Option<String>,
    message: String,
    evidence: Option<BTreeSet<String>>,
    marks: Option<BTreeSet<String>>,
    details: Vec<(String, String)>,
}

/// A finding, from either front end.
pub(crate) struct Found {
    id: String,
    place: String,
    severity: String,
    rule: String,
    message: String,
    evidence: BTreeSet<String>,
    /// Only `check` gives this.
    json: Option<Value>,
}

impl Expected {
    /// Takes the `expect` steps at the start of `steps`, with the lines that refine them.
    pub(crate) fn take_all(steps: &mut &[Step]) -> Vec<Self> {
        let mut all = Vec::<Self>::new();
        while let Some((step, rest)) = steps.split_first() {
            let places = |words: &[&str]| Some(words.iter().map(|&word| word.to_owned()).collect());
            match (step.words().as_slice(), all.last_mut()) {
                (["expect", "nothing"], _) => {}
                (["expect", place, words @ ..], _) => all.push(Self::new(step, place, words)),
                (["evidence", words @ ..], Some(last)) => last.evidence = places(words),
                (["marks", words @ ..], Some(last)) => last.marks = places(words),
                (["json", pointer, value], Some(last)) => {
                    last.details.push(((*pointer).to_owned(), (*value).to_owned()))
                }
                _ => break,
            }
            *steps = rest;
        }
        all
    }

    fn new(step: &Step, place: &str, words: &[&str]) -> Self {
        let (source, message) = (step.source.clone(), step.message.clone());
        let mut expected = Self { source, place: place.to_owned(), message, ..Self::default() };
        for &word in words {
            let slot = if SEVERITIES.contains(&word) { &mut expected.severity } else { &mut expected.rule };
            assert!(
                slot.replace(word.to_owned()).is_none(),
                "{}\nput a colon before the message",
                step.source
            );
        }
        expected
    }

    pub(crate) fn path(&self) -> &str {
        self.place.rsplit_once(':').map_or(&self.place, |(path, _)| path)
    }

    fn matches(&self, found: &Found) -> bool {
        is_place(&self.place, &found.place)
            && self.severity.as_ref().is_none_or(|severity| *severity == found.severity)
            && self.rule.as_ref().is_none_or(|rule| ends_with_parts(&found.rule, rule))
            && found.message.contains(&self.message)
            && self.evidence.as_ref().is_none_or(|evidence| are_places(evidence, &found.evidence))
            && found
                .json
                .as_ref()
                .is_none_or(|json| self.details.iter().all(|(pointer, value)| holds(json, pointer, value)))
    }
}

impl Found {
    pub(crate) fn in_json(json: &Value) -> Self {
        let place = |at: &Value| format!("{}:{}", text(&at["path"]), at["line"]);
        Self {
            id: text(&json["id"]),
            place: place(json),
            severity: text(&json["severity"]),
            rule: text(&json["rule"]),
            message: text(&json["message"]),
            evidence: json["related"].as_array().unwrap().iter().map(place).collect(),
            json: Some(json.clone()),
        }
    }

    pub(crate) fn in_editor(editor: &Editor, path: &str, diagnostic: &Value) -> Self {
        let related = diagnostic["relatedInformation"].as_array().unwrap();
        Self {
            id: text(&diagnostic["data"]["id"]),
            place: format!("{path}:{}", diagnostic["range"]["start"]["line"].as_u64().unwrap() + 1),
            severity: SEVERITIES[diagnostic["severity"].as_u64().unwrap() as usize - 1].to_owned(),
            rule: text(&diagnostic["code"]),
            message: text(&diagnostic["message"]),
            evidence: related.iter().map(|related| editor.place(&related["location"])).collect(),
            json: None,
        }
    }
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "> expect {} {} {}: {}", self.place, self.severity, self.rule, self.message)?;
        if !self.evidence.is_empty() {
            writeln!(f, ">   evidence {}", Vec::from_iter(self.evidence.iter().cloned()).join(" "))?;
        }
        Ok(())
    }
}

/// Fails on a missing finding and on an unexpected one, and prints what was found as steps to paste.
pub(crate) fn compare(front_end: &str, expected: &[Expected], found: &[Found]) {
    let (mut left, mut faults, mut ids) = (Vec::from_iter(found), String::new(), Vec::new());
    for wanted in expected {
        match left.iter().position(|found| wanted.matches(found)) {
            Some(index) => ids.push((wanted, &left.remove(index).id)),
            None => {
                faults += &format!("missing: {}\n", wanted.source);
                for json in found.iter().filter_map(|found| found.json.as_ref()) {
                    faults.extend(
                        wanted
                            .details
                            .iter()
                            .map(|(pointer, _)| format!("  {pointer} is {}\n", at(json, pointer))),
                    );
                }
            }
        }
    }
    // An editor's further diagnostics with a finding's id are its marks.
    for (wanted, id) in ids.into_iter().filter(|_| found.iter().all(|found| found.json.is_none())) {
        let marks: BTreeSet<_> =
            left.extract_if(.., |found| found.id == *id).map(|mark| mark.place.clone()).collect();
        if wanted.marks.as_ref().is_some_and(|wanted| !are_places(wanted, &marks)) {
            faults += &format!("the marks are {marks:?}: {}\n", wanted.source);
        }
    }
    faults.extend(left.iter().map(|found| format!("unexpected: {} {}\n", found.place, found.rule)));
    let shown: String = found.iter().map(ToString::to_string).collect();
    assert!(
        faults.is_empty(),
        "{faults}{front_end} shows:\n{}",
        if shown.is_empty() { "> expect nothing" } else { &shown }
    );
}

/// Whether the JSON at `pointer` is `wanted`. A string need only contain it.
pub(crate) fn holds(json: &Value, pointer: &str, wanted: &str) -> bool {
    match at(json, pointer) {
        Value::String(text) => text.contains(wanted),
        value => serde_json::from_str::<Value>(wanted).is_ok_and(|wanted| wanted == *value),
    }
}

pub(crate) fn are_places(wanted: &BTreeSet<String>, found: &BTreeSet<String>) -> bool {
    wanted.iter().all(|wanted| found.iter().any(|found| is_place(wanted, found)))
        && found.iter().all(|found| wanted.iter().any(|wanted| is_place(wanted, found)))
}

/// Leading folders may be left out, and so may a rule's feature.
pub(crate) fn ends_with_parts(whole: &str, end: &str) -> bool {
    whole.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with('/'))
}

fn is_place(wanted: &str, found: &str) -> bool {
    ends_with_parts(found, wanted)
        || found.rsplit_once(':').is_some_and(|(path, _)| ends_with_parts(path, wanted))
}

fn at<'j>(json: &'j Value, pointer: &str) -> &'j Value {
    json.pointer(pointer).unwrap_or(&Value::Null)
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}
