//! Small pieces of English, and text made safe to show.

use rust_stemmers::{Algorithm, Stemmer};

/// "a", "a and b", "a, b and c".
pub fn list(items: &[impl AsRef<str>]) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// As [`list`], but past `most` items it counts the rest: "a, b and 3 more".
pub fn short_list(items: &[impl AsRef<str>], most: usize) -> String {
    if items.len() <= most {
        return list(items);
    }
    let named: Vec<&str> = items[..most - 1].iter().map(AsRef::as_ref).collect();
    format!("{} and {} more", named.join(", "), items.len() - named.len())
}

/// "1 field", "2 fields". Only for nouns that take a plain s.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// With its first letter as a capital.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The same for "sends" and "sending". `word` is in lower case. Stems are stored, so they must never change.
pub fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// The candidates that `typed` could be a misspelling of, nearest first.
pub fn near_misses<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let typed = typed.to_lowercase();
    let allowed = (typed.chars().count() / 3).max(1);
    let mut near: Vec<_> = candidates
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(&typed, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .collect();
    near.sort_unstable();
    near.dedup();
    near.into_iter().map(|(_, candidate)| candidate).collect()
}

/// Text that Markdown shows as it is: no links, images, HTML or emphasis.
pub fn markdown_text(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if "\\`*_[]<>!|#&~".contains(character) {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}

/// A path as a link's target has it.
pub fn url_path(path: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    percent_encoding::utf8_percent_encode(path, RESERVED).to_string()
}

/// A Markdown code span that `text` cannot break out of.
pub fn markdown_code(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// Text that cannot send commands to a terminal.
pub fn terminal_text(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_read_as_english() {
        assert_eq!(list(&["a"]), "a");
        assert_eq!(list(&["a", "b", "c"]), "a, b and c");
        assert_eq!(short_list(&["a", "b", "c", "d"], 3), "a, b and 2 more");
    }

    #[test]
    fn only_near_names_are_suggested() {
        assert_eq!(near_misses("descripton", ["title", "description"]), ["description"]);
    }

    #[test]
    fn names_stay_text() {
        assert_eq!(markdown_text("![x](command:y)"), "\\!\\[x\\](command:y)");
        assert_eq!(markdown_code("a`b"), "`` a`b ``");
        assert_eq!(terminal_text("\u{1b}[2J"), "\u{fffd}[2J");
    }
}
