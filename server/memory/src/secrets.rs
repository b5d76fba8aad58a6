//! Removes secrets from text before it is stored or sent.

use std::{borrow::Cow, env, ops::RangeInclusive, sync::LazyLock};

use regex::{Captures, Regex};
use serde_json::Value;

/// Where a pattern has a group, only the group is the secret.
const PATTERNS: &[&str] = &[
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|\z)",
    r"(?-u:\b)(?:sk-|gsk_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k_live_|hf_|AIza)[A-Za-z0-9_-]{20,}",
    r"(?-u:\b)(?:AKIA|ASIA)[A-Z0-9]{16}",
    r"eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]+",
    r"(?i-u:bearer) ([A-Za-z0-9._~+/=-]{20,})",
    r"://[^/ \n:@]+:([^/ \n@]+)@",
    r#"(?i-u:password|passwd|secret|token|api[_-]?key)[A-Za-z_]*["']? *[:=] *["']([^"' \n]{6,})["']"#,
    r#"[?&](?i-u:[a-z_]*(?:token|key|secret|password))=([A-Za-z0-9%._~+/-]{6,})"#,
];

/// Placeholders such as "ollama" are no secrets, and a longer value is no key.
const KEY_LENGTHS: RangeInclusive<usize> = 12..=1024;

/// Also matches the keys in this process's environment, whatever they look like.
static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    let keys = env::vars_os().filter(|(name, _)| name.as_encoded_bytes().ends_with(b"_API_KEY"));
    let keys = keys.map(|(_, key)| key.to_string_lossy().trim().to_owned());
    let own = keys.filter(|key| KEY_LENGTHS.contains(&key.len())).map(|key| regex::escape(&key));
    let all: Vec<_> = own.chain(PATTERNS.iter().map(|&pattern| pattern.to_owned())).collect();
    Regex::new(&all.join("|")).expect("the secret patterns are valid")
});

pub fn scrub(text: &str) -> Cow<'_, str> {
    SECRET.replace_all(text, |found: &Captures<'_>| {
        let whole = found.get_match();
        let secret = found.iter().flatten().last().unwrap_or(whole);
        format!("{}[secret]{}", &text[whole.start()..secret.start()], &text[secret.end()..whole.end()])
    })
}

pub(crate) fn scrub_json(value: &mut Value) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(scrubbed) = scrub(text) {
                *text = scrubbed;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(scrub_json),
        Value::Object(entries) => entries.values_mut().for_each(scrub_json),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::scrub;

    #[test]
    fn the_secret_goes_and_its_context_stays() {
        let filler = "a1".repeat(12);
        for (text, expected) in [
            (format!("key gsk_{filler} set"), "key [secret] set"),
            (format!("Authorization: Bearer {filler}"), "Authorization: Bearer [secret]"),
            (format!("postgres://app:{filler}@db/app"), "postgres://app:[secret]@db/app"),
            (format!("API_KEY = \"{filler}\""), "API_KEY = \"[secret]\""),
            (format!("/feed?authtoken={filler}&a=1"), "/feed?authtoken=[secret]&a=1"),
            ("token = body[\"token\"]".to_owned(), "token = body[\"token\"]"),
        ] {
            assert_eq!(scrub(&text), expected);
        }
    }
}
