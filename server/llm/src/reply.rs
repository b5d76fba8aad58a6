//! Finding the JSON object in a completion, past reasoning text and code fences.

use serde_json::Value;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Unusable {
    Cut,
    Other(&'static str),
}

/// The text that the model wrote. Reasoning that comes in a field of its own is never read.
pub(crate) fn content(completion: &Value) -> Result<String, Unusable> {
    let choice = &completion["choices"][0];
    let message = &choice["message"];
    if message["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty())
        || choice["finish_reason"] == "content_filter"
    {
        return Err(Unusable::Other("the model declined to answer"));
    }
    if choice["finish_reason"] == "length" {
        return Err(Unusable::Cut);
    }
    let text: String = match &message["content"] {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    };
    if text.trim().is_empty() { Err(Unusable::Other("it is empty")) } else { Ok(text) }
}

/// Whether the model spent tokens on reasoning, which some servers show and others only count or hide.
pub(crate) fn shows_reasoning(completion: &Value) -> bool {
    let message = &completion["choices"][0]["message"];
    let text = |key: &str| message[key].as_str().unwrap_or_default();
    let counted = completion["usage"]["completion_tokens_details"]["reasoning_tokens"].as_u64();
    counted.is_some_and(|tokens| tokens > 0)
        || !(text("reasoning").is_empty() && text("reasoning_content").is_empty())
        || text("content").is_empty()
        || text("content").contains("think>")
}

/// The first object outside any `<think>` block. Tags inside its strings are text.
pub(crate) fn json_object(text: &str) -> Option<Value> {
    const OPEN: &str = "<think>";
    const CLOSE: &str = "</think>";
    let (mut rest, mut found) = (text, None);
    while let Some(at) = rest.find(['<', '{']) {
        rest = &rest[at..];
        if rest.starts_with(OPEN) {
            rest = rest.split_once(CLOSE).map_or("", |(_, after)| after);
        } else if let Some(after) = rest.strip_prefix(CLOSE) {
            // The chat template opened the block, so everything up to here was a draft.
            (rest, found) = (after, None);
        } else {
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
            match values.next() {
                Some(Ok(object)) => {
                    found.get_or_insert(object);
                    rest = &rest[values.byte_offset()..];
                }
                Some(Err(error)) if error.is_eof() => break,
                _ => rest = &rest[1..],
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::json_object;

    #[test]
    fn reasoning_and_fences_are_passed_over() {
        for text in [
            r#"{"a": 1}"#,
            r#"<think>maybe {"a": 2}</think> {"a": 1}"#,
            r#"maybe {"a": 2} or { </think>{"a": 1}"#,
            "Here it is:\n```json\n{\"a\": 1}\n```",
            r#"{"a": 1}<think>or {"a": 2}"#,
        ] {
            assert_eq!(json_object(text), Some(json!({"a": 1})), "{text}");
        }
    }

    #[test]
    fn a_draft_or_a_fragment_is_no_answer() {
        for text in [r#"<think>maybe {"a": 2}"#, r#"{"a": {"b": 1}, "c": "#, "plain words"] {
            assert_eq!(json_object(text), None, "{text}");
        }
    }

    #[test]
    fn tags_inside_strings_are_text() {
        let object = json!({"a": "x </think> y <think> z"});
        assert_eq!(json_object(&object.to_string()), Some(object));
    }
}
