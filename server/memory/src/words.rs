//! The words by which a fact is found.

use heck::ToSnakeCase;
use precedent_base::words::stem;

/// Words that a question is built from and that say nothing of its subject.
const STOP_WORDS: &str = "a about all am an and any anybody anyone anything are as at be been but by can could \
    did do does for from had has have how i if in into is it its know made make me my of on or our s should so t tell than \
    that the their them there these they this those to us was we were what when where which who whom whose \
    why will with would you your";

/// Longer queries are cut, which bounds the time that one search takes.
const MOST_TERMS: usize = 32;

/// Each word as written and, for an identifier, its parts: `getTitle` gives `gettitle`, `get` and `title`.
fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in text.split(|character: char| !character.is_alphanumeric() && !is_accent(character)) {
        if run.contains(is_unspaced) {
            let spaced = run.chars().flat_map(|c| if is_unspaced(c) { vec![' ', c, ' '] } else { vec![c] });
            words.extend(spaced.collect::<String>().split_whitespace().map(str::to_lowercase));
        } else if !run.is_empty() {
            words.push(run.to_lowercase());
            if run.chars().skip(1).any(char::is_uppercase) && run.contains(char::is_lowercase) {
                words.extend(run.to_snake_case().split('_').map(str::to_owned));
            }
        }
    }
    words
}

pub(crate) fn stems(text: &str) -> Vec<String> {
    words(text).iter().map(|word| stem(word)).collect()
}

/// The distinct words of a query. Stop words count only when there is nothing else.
pub fn search_terms(query: &str) -> Vec<String> {
    let (mut terms, stops): (Vec<_>, Vec<_>) =
        words(query).into_iter().partition(|word| !STOP_WORDS.split_whitespace().any(|stop| stop == word));
    if terms.is_empty() {
        terms = stops;
    }
    let mut seen = std::collections::HashSet::new();
    terms.into_iter().filter(|term| seen.insert(stem(term))).take(MOST_TERMS).collect()
}

fn is_accent(character: char) -> bool {
    matches!(character, '\u{300}'..='\u{36f}')
}

/// Chinese and Japanese put no spaces between words, so each character stands alone.
fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}
