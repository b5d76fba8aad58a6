//! Telling a wrapped line from one that starts something new.

use std::sync::LazyLock;

use precedent_base::text::{one_line, pattern};
use regex::Regex;

const SHORTEST_WRAPPED: usize = 50;

/// A label and its colon, or a number such as `3.`, `2.1` or `b)`.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    let label = r"[^\s:a-z.,][^:.,?]{0,48}\.?:(?:\s|$)";
    let number = r"(?:Q?[0-9]{1,3}(?:\.[0-9]+)*[.)]|\(?[a-z]\))\s|[0-9]{1,2}(?:\.[0-9]{1,2})+\s+[A-Z]";
    pattern(&format!("^(?:{label}|{number})"))
});

pub(crate) fn starts_anew(previous: &str, next: &str) -> bool {
    let follows_up = ["If ", "Please "].iter().any(|word| next.starts_with(word));
    // A line that was wrapped is long, so a short "Label: value" has ended.
    let is_field = previous.len() < SHORTEST_WRAPPED && previous.contains(": ") && !previous.ends_with(',');
    let has_ended =
        previous.trim_end().ends_with(['?', '_']) || (is_field && next.starts_with(char::is_uppercase));
    OPENING.is_match(next) || (has_ended && !follows_up && !next.starts_with(char::is_lowercase))
}

/// On one line. Word processors put zero-width spaces between words too.
pub(crate) fn squeezed(text: &str) -> String {
    one_line(&text.replace('\u{200b}', " "))
}

/// Without the underscores or dots that are drawn to write on.
pub(crate) fn without_rule(text: &str) -> &str {
    let bare = text.trim_end_matches(['_', '\\', '.', '…', ' ', '\t']);
    if text[bare.len()..].trim().len() > 2 { bare } else { text.trim_end() }
}
