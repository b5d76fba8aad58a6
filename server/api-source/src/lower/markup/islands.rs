//! Finds the pieces of a template language in a page. They are no HTML, so its parser must not see them.

use std::ops::Range;

use super::Syntax;

/// An opening that is not closed within this many bytes is text.
const MAX_LENGTH: usize = 4000;
const BLOCK_WORDS: &[&str] =
    &["for", "if", "else if", "else", "switch", "case", "let", "empty", "default", "defer", "placeholder"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// `{{ value }}`, or Svelte's `{value}`.
    Value,
    /// `${value}`, which is only text inside a script.
    Expression,
    /// `{% for ... %}`.
    Statement,
    /// Angular's `@for (...) {` or Svelte's `{#each ...}`.
    Block,
    /// What ends one of those.
    BlockEnd,
    Comment,
}

#[derive(Clone, Debug)]
pub(super) struct Island {
    pub(super) kind: Kind,
    pub(super) whole: Range<usize>,
    /// Without its delimiters.
    pub(super) inside: Range<usize>,
}

pub(super) fn find(text: &str, range: Range<usize>, syntax: Syntax) -> Vec<Island> {
    let (text, mut at, mut islands) = (&text[..range.end], range.start, Vec::new());
    while let Some(found) = text[at..].find(['{', '}', '$', '@', '<']) {
        at += found;
        let rest = &text[at..text.floor_char_boundary(at + MAX_LENGTH)];
        // A component's script and style have braces of their own.
        if let Some(tag) =
            ["<script", "<style"].iter().find(|tag| syntax != Syntax::Page && rest.starts_with(**tag))
        {
            at = text[at..].find(&format!("</{}", &tag[1..])).map_or(text.len(), |length| at + length);
            continue;
        }
        match island(rest, syntax).filter(|(_, _, length, _)| !rest[..*length].contains("</script")) {
            Some((kind, opening, length, closing)) => {
                islands.push(Island {
                    kind,
                    whole: at..at + length,
                    inside: at + opening..at + length - closing,
                });
                at += length;
            }
            None => at += 1,
        }
    }
    islands
}

/// The island that `rest` starts with: its kind, and the lengths of its opening, of it all and of its closing.
fn island(rest: &str, syntax: Syntax) -> Option<(Kind, usize, usize, usize)> {
    let between = |kind, opening: &str, closing: &str| {
        let length = rest.strip_prefix(opening)?.find(closing)?;
        Some((kind, opening.len(), opening.len() + length + closing.len(), closing.len()))
    };
    if syntax == Syntax::Svelte {
        let length = balanced(rest, '{', '}')?;
        return Some(match rest.as_bytes()[1] {
            b'#' | b':' | b'@' => (Kind::Block, 1, length, 1),
            b'/' => (Kind::BlockEnd, 1, length, 1),
            _ => (Kind::Value, 1, length, 1),
        });
    }
    let of_server = || {
        between(Kind::Statement, "{%", "%}")
            .or_else(|| between(Kind::Comment, "{#", "#}"))
            .or_else(|| between(Kind::Comment, "<%", "%>"))
    };
    let expression =
        || between(Kind::Expression, "${", "}").filter(|(_, _, length, _)| !rest[2..*length].contains('{'));
    between(Kind::Value, "{{", "}}")
        .or_else(|| of_server().or_else(expression).filter(|_| syntax == Syntax::Page))
        .or_else(|| angular_block(rest))
        .or(rest.starts_with('}').then_some((Kind::BlockEnd, 0, 1, 1)))
}

fn angular_block(rest: &str) -> Option<(Kind, usize, usize, usize)> {
    let word = BLOCK_WORDS
        .iter()
        .find(|word| rest.strip_prefix('@').is_some_and(|after| after.starts_with(**word)))?;
    if *word == "let" {
        return rest.starts_with("@let ").then_some((Kind::Block, 1, rest.find(';')? + 1, 1));
    }
    let after = rest[1 + word.len()..].trim_start();
    let body = after[balanced(after, '(', ')').unwrap_or(0)..].trim_start();
    body.starts_with('{').then_some((Kind::Block, 1, rest.len() - body.len() + 1, 1))
}

/// The length of the brackets that `text` starts with.
fn balanced(text: &str, open: char, close: char) -> Option<usize> {
    text.strip_prefix(open)?;
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    });
    Some(end? + 1)
}
