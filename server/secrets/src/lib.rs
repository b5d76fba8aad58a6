//! Removes passwords, keys and tokens from text before it is stored or sent.
//!
//! A secret is known by its [shape](shapes), or by the [name](named) that it is given. Scanners' rule sets, such as
//! gitleaks', ask for a random-looking value, and so pass the passwords that people choose.

mod named;
mod shapes;
#[cfg(test)]
mod tests;
mod value;

use std::{borrow::Cow, collections::HashSet, ops::Range};

use serde::de::IgnoredAny;
use serde_json::{Map, Value};

/// Stands where a secret was.
pub const MARK: &str = "[secret]";

/// The keys of an object that hold a label, and those that hold what was said under it.
const LABELS: [&str; 3] = ["label", "question", "headings"];
const LABELLED: [&str; 2] = ["value", "answer"];

/// Borrowed if the text holds no secret.
pub fn scrub(text: &str) -> Cow<'_, str> {
    scrub_from(text, 0)
}

/// Scrubs every string. True if any held a secret.
pub fn scrub_json(value: &mut Value) -> bool {
    match value {
        Value::String(text) => replace(text, ""),
        Value::Array(items) => items.iter_mut().fold(false, |found, item| scrub_json(item) | found),
        Value::Object(entries) => {
            let found = scrub_labelled(entries);
            entries.values_mut().fold(found, |found, entry| scrub_json(entry) | found)
        }
        _ => false,
    }
}

/// For text that may be a JSON document, whose escapes would hide a secret and must stay whole.
pub fn scrub_document(text: &str) -> Cow<'_, str> {
    if is_clean_json(text) {
        return text.into();
    }
    let Ok(mut json @ (Value::Array(_) | Value::Object(_))) = serde_json::from_str(text) else {
        return scrub(text);
    };
    if scrub_json(&mut json) { json.to_string().into() } else { text.into() }
}

/// Whether it is JSON with no escape, no label and no secret. A large document's tree would take ten times its room.
fn is_clean_json(text: &str) -> bool {
    if text.contains('\\')
        || !text.starts_with(['{', '['])
        || serde_json::from_str::<IgnoredAny>(text).is_err()
    {
        return false;
    }
    let (mut pieces, mut seen) = (text.split('"').skip(1), HashSet::new());
    while let (Some(string), Some(after)) = (pieces.next(), pieces.next()) {
        let is_label = after.trim_start().starts_with(':') && LABELS.contains(&string);
        if is_label || (seen.insert(string) && matches!(scrub(string), Cow::Owned(_))) {
            return false;
        }
    }
    true
}

/// A value that is kept apart from its label, such as "Admin password", is read as if it followed it.
fn scrub_labelled(entries: &mut Map<String, Value>) -> bool {
    let label = LABELS.iter().find_map(|&key| {
        let held = entries.get(key)?;
        let text = held.as_array().map_or(Some(held), |all| all.last())?.as_str()?;
        (!text.is_empty()).then(|| format!("{text}: "))
    });
    let (Some(label), mut found) = (label, false) else { return false };
    for key in LABELLED {
        if let Some(Value::String(text)) = entries.get_mut(key) {
            found |= replace(text, &label);
        }
    }
    found
}

fn replace(text: &mut String, label: &str) -> bool {
    let whole = if label.is_empty() { Cow::from(&*text) } else { format!("{label}{text}").into() };
    let Cow::Owned(scrubbed) = scrub_from(&whole, label.len()) else { return false };
    *text = scrubbed;
    true
}

/// The text from `start` on. What comes before is only context.
fn scrub_from(text: &str, start: usize) -> Cow<'_, str> {
    // Most strings of a fact are one short word, which can be no key and no name with its value.
    if text.len() < *shapes::KEY_LENGTHS.start()
        && text.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
    {
        return text[start..].into();
    }
    let mut secrets: Vec<Range<usize>> = shapes::find(text).chain(named::find(text)).collect();
    secrets.retain(|secret| secret.start >= start && &text[secret.clone()] != MARK);
    if secrets.is_empty() {
        return text[start..].into();
    }
    secrets.sort_by_key(|secret| secret.start);
    let (mut scrubbed, mut done) = (String::new(), start);
    for secret in secrets {
        if secret.start >= done {
            scrubbed.extend([&text[done..secret.start], MARK]);
        }
        done = done.max(secret.end);
    }
    (scrubbed + &text[done..]).into()
}
