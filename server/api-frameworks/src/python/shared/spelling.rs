//! The conversions between spellings that Pydantic offers.

/// As Python's `title()`, which Pydantic uses, this starts a word after a digit too.
pub(crate) fn to_pascal(name: &str) -> String {
    let letters = Vec::from_iter(name.chars());
    let mut pascal = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let before = at.checked_sub(1).map_or('_', |at| letters[at]);
        let joins_words =
            before.is_ascii_alphanumeric() && letters.get(at + 1).is_some_and(char::is_ascii_alphanumeric);
        if letter != '_' || !joins_words {
            pascal.push(if before.is_alphabetic() {
                letter.to_ascii_lowercase()
            } else {
                letter.to_ascii_uppercase()
            });
        }
    }
    pascal
}

pub(crate) fn to_camel(name: &str) -> String {
    let starts_word = |pair: &[u8]| pair[0].is_ascii_digit() && pair[1].is_ascii_lowercase();
    if name.starts_with(char::is_lowercase)
        && !name.contains('_')
        && !name.as_bytes().windows(2).any(starts_word)
    {
        return name.to_owned();
    }
    let mut camel = to_pascal(name);
    let first = camel.len() - camel.trim_start_matches('_').len();
    camel.get_mut(first..=first).into_iter().for_each(str::make_ascii_lowercase);
    camel
}

/// A word starts at a capital, and at a digit after a small letter.
pub(crate) fn to_snake(name: &str) -> String {
    let letters = Vec::from_iter(name.chars());
    let mut snake = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let before = at.checked_sub(1).map_or('_', |at| letters[at]);
        let ends_capitals =
            before.is_uppercase() && letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        if (before.is_lowercase() && letter.is_ascii_digit())
            || (letter.is_uppercase() && (before.is_lowercase() || before.is_ascii_digit() || ends_capitals))
        {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
