//! A reply to a student may quote their code, but may not write any, or repeat a hint that failed.

use std::sync::LazyLock;

use precedent_base::text::pattern;
use regex::Regex;

use super::quoted;

/// Code in backticks, then calls, indexes and operations that stand bare in a sentence.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x) `[^`]+`
        | \b\w+\([^()]*(?:\([^()]*\)[^()]*)*\) (?:\ ?[-+*]\ ?\d+)?
        | \b\w+\[[^\]]+\]
        | \b\w+\ ?(?:[=!<>+*/-]=|//|[=<>])\ ?[\w\[("'-]+
        | \b\w+\ [-+*]\ \d+"#,
    )
});

/// A name, a number or a call with nothing filled in says what to think about, not what to write.
static MENTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:-?[\w.]+(?:\(\))?|\w+\(\d+\)|\w+\(s\)|\[\])$"));

pub(super) fn check(text: &str, evidence: &str, hints: &[String]) -> Result<(), String> {
    if text.contains("```") {
        return Err("it holds a block of code, and a student must find the fix alone".into());
    }
    let squeezed = |text: &str| text.replace(|c: char| c.is_whitespace() || c == '`', "");
    let known = squeezed(evidence);
    for code in CODE.find_iter(text).map(|found| found.as_str()) {
        let plain = squeezed(code);
        if !MENTION.is_match(code.trim_matches('`')) && !known.contains(&plain) {
            return Err(format!("it writes code that is not in the student's own program: {}", quoted(code)));
        }
    }
    let said = squeezed(text).to_lowercase();
    match hints.iter().find(|hint| !hint.is_empty() && said.contains(&squeezed(hint).to_lowercase())) {
        Some(hint) => Err(format!("it repeats a hint that did not help: {}", quoted(hint))),
        None => Ok(()),
    }
}
