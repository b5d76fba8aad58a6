//! The program's values in words: scrubbed first, and then cut short.

use precedent_base::{
    text::truncated,
    words::{count, list, markdown_code},
};
use precedent_memory::scrub;
use precedent_runner::observed::{Call, Crash, Value};

use super::Place;

const MOST_VALUES: usize = 6;
const LONGEST: usize = 80;

/// A value's text. Its name can be what marks it as a secret, and then marks any text in it.
pub(super) fn text_of(value: &Value) -> String {
    let name = value.name.trim_end_matches([']', '\'', '"']);
    let assignment = format!("{name} = \"x7Kq2mZp9w\"");
    if value.text.contains(['"', '\'']) && scrub(&assignment) != assignment {
        return "[secret]".to_owned();
    }
    truncated(&scrub(&value.text), LONGEST)
}

pub(super) fn code(text: &str) -> String {
    markdown_code(&truncated(&scrub(text), 2 * LONGEST))
}

pub(super) fn call_text(call: &Call) -> String {
    format!("{}({})", call.function, Vec::from_iter(call.arguments.iter().map(text_of)).join(", "))
}

pub(super) fn number(value: &Value) -> Option<i64> {
    value.text.parse().ok()
}

/// Such as "`i` is 4" or "`temps` has 2 items (`[12, 15]`)".
fn clause(value: &Value) -> String {
    let (name, text) = (code(&value.name), text_of(value));
    match (value.type_name.as_str(), value.length) {
        ("str" | "String", Some(0)) => format!("{name} is the empty text"),
        ("str" | "String", _) => format!("{name} is the text {}", markdown_code(&text)),
        (kind, Some(0)) => format!("{name} is an empty {kind}"),
        (_, Some(length)) if text.starts_with('<') => {
            format!("{name} has {}", count(length as usize, "item"))
        }
        (_, Some(length)) => {
            format!("{name} has {} ({})", count(length as usize, "item"), markdown_code(&text))
        }
        _ if text.parse::<f64>().is_ok() => format!("{name} is {text}"),
        _ => format!("{name} is {}", markdown_code(&text)),
    }
}

/// The values on a statement, in the order in which it names them.
pub(super) fn describe(crash: &Crash, place: &Place) -> Vec<String> {
    let nodes = Vec::from_iter(place.node().into_iter().flat_map(crate::analysis::head_of));
    let position = |value: &Value| nodes.iter().position(|node| node.text() == value.name);
    let mut used = Vec::from_iter(crash.values.iter().filter_map(|value| Some((position(value)?, value))));
    used.sort_by_key(|&(position, _)| position);
    let clauses = Vec::from_iter(used.iter().take(MOST_VALUES).map(|(_, value)| clause(value)));
    let mut sentences = Vec::new();
    if !clauses.is_empty() {
        sentences.push(format!("Just then, {}.", list(&clauses)));
    }
    if !crash.similar_files.is_empty() {
        let files = Vec::from_iter(crash.similar_files.iter().take(3).map(|name| code(name)));
        sentences.push(format!("That folder does have {}.", list(&files)));
    }
    sentences
}
