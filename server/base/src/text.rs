//! Putting text on one line, and cutting it to a length.

use regex::Regex;

/// With one space between words, and none around them.
pub fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// As [`one_line`], where a control character also ends a word.
pub fn printable_line(text: &str) -> String {
    one_line(&text.replace(char::is_control, " "))
}

/// The first `most` characters, and "…" if there were more.
pub fn truncated(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// On one line, and cut at a word if it is longer than `most` bytes.
pub fn excerpt(text: &str, most: usize) -> String {
    let line = one_line(text);
    if line.len() <= most {
        return line;
    }
    let cut = &line[..line.floor_char_boundary(most)];
    format!("{}…", cut.rsplit_once(' ').map_or(cut, |(whole, _)| whole))
}

/// An estimate of a model's tokens that needs no tokenizer: about 3.5 ASCII characters a token, and one for any other.
pub fn estimate_tokens(text: &str) -> usize {
    text.chars().map(|character| if character.is_ascii() { 2 } else { 7 }).sum::<usize>().div_ceil(7)
}

/// For a pattern that is written in the program, and never for a user's.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_has_single_spaces() {
        assert_eq!(one_line(" a\r\n\u{a0}b\t"), "a b");
        assert_eq!(printable_line("a\u{1b}\0 b"), "a b");
    }

    #[test]
    fn a_cut_never_splits_a_character() {
        assert_eq!([truncated("thé", 3), truncated("thés", 3)], ["thé", "thé…"]);
        assert_eq!([excerpt("un thé", 7), excerpt("un thé", 6), excerpt("thé", 3)], ["un thé", "un…", "th…"]);
    }
}
