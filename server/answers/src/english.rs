//! Reading English by rule: the terms of a text, and the dates, periods, figures and standards in it.

pub(crate) mod claims;
pub(crate) mod dates;
pub(crate) mod headings;
pub(crate) mod periods;
pub(crate) mod terms;

/// A regular expression that is compiled once, where it is first used.
macro_rules! pattern {
    ($($source:expr),+ $(,)?) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| precedent_base::text::pattern(&[$($source),+].concat()));
        &*PATTERN
    }};
}
pub(crate) use pattern;

const ABBREVIATIONS: [&str; 20] = [
    "rs", "no", "nos", "mr", "mrs", "ms", "dr", "e.g", "i.e", "ltd", "pvt", "inc", "co", "st", "sq", "ft",
    "approx", "incl", "reg", "vs",
];

/// Each with its closing mark.
pub(crate) fn sentences(text: &str) -> Vec<&str> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for end in pattern!(r"[.?!]\s+|\n").find_iter(text) {
        let before = &text[start..end.start()];
        let word = before.rsplit([' ', '(']).next().unwrap_or_default().to_lowercase();
        let is_short_form =
            ABBREVIATIONS.contains(&&*word) || (word.len() == 1 && word.contains(char::is_alphabetic));
        let goes_on = is_short_form || text[end.end()..].starts_with(char::is_lowercase);
        if !(end.as_str().starts_with('.') && goes_on) {
            sentences.push(text[start..end.end()].trim());
            start = end.end();
        }
    }
    sentences.push(text[start..].trim());
    sentences.retain(|sentence| !sentence.is_empty());
    sentences
}

/// Whether an answer opens with a yes or a no, and what follows that.
pub(crate) fn polarity(answer: &str) -> Option<(bool, &str)> {
    let opening =
        pattern!(r"(?i)^(?:(yes|y|true)|no|n|false|none|nil|never)(?:\s*$|\s*[.,;:!]\s*|\s+[-–—]\s+|\s+\()");
    if pattern!(r"^(?:Never \w|None \w|Not (?:held|registered|certified)\b)").is_match(answer) {
        return Some((false, answer));
    }
    let found = opening.captures(answer)?;
    let rest = &answer[found.get_match().end() - usize::from(found[0].ends_with('('))..];
    // "No. 12, High Street" is an address.
    (!(found[0].to_lowercase().starts_with("no.") && rest.starts_with(|it: char| it.is_ascii_digit())))
        .then(|| (found.get(1).is_some(), rest))
}
