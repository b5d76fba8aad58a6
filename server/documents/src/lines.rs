//! Telling a wrapped line from one that starts something new.

use std::sync::LazyLock;

use regex::Regex;

const SHORTEST_WRAPPED: usize = 50;

/// A label and its colon, or a number such as `3.`, `2.1` or `b)`.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    let label = r"[^\s:a-z.,][^:.,?]{0,48}\.?:(?:\s|$)";
    let number = r"(?:Q?[0-9]{1,3}(?:\.[0-9]+)*[.)]|\(?[a-z]\))\s|[0-9]{1,2}(?:\.[0-9]{1,2})+\s+[A-Z]";
    Regex::new(&format!("^(?:{label}|{number})")).expect("the pattern is valid")
});

pub(crate) fn starts_anew(previous: &str, next: &str) -> bool {
    let follows_up = ["If ", "Please "].iter().any(|word| next.starts_with(word));
    // A line that was wrapped is long, so a short "Label: value" has ended.
    let is_field = previous.len() < SHORTEST_WRAPPED && previous.contains(": ") && !previous.ends_with(',');
    let has_ended =
        previous.trim_end().ends_with(['?', '_']) || (is_field && next.starts_with(char::is_uppercase));
    OPENING.is_match(next) || (has_ended && !follows_up && !next.starts_with(char::is_lowercase))
}

/// With one space between words, and none around them.
pub(crate) fn squeezed(text: &str) -> String {
    let words = text.split(|character: char| character.is_whitespace() || character == '\u{200b}');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Without the underscores or dots that are drawn to write on.
pub(crate) fn without_rule(text: &str) -> &str {
    let bare = text.trim_end_matches(['_', '\\', '.', '…', ' ', '\t']);
    if text[bare.len()..].trim().len() > 2 { bare } else { text.trim_end() }
}
