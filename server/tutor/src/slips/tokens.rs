//! A tokenizer that is just exact enough for slips, in Python and Java.

use precedent_base::Span;
use precedent_syntax::{Document, Language};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// A name, keyword or number.
    Word,
    Text,
    /// A string that its line or file ends inside.
    Unclosed,
    Sign,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'t> {
    pub class: Class,
    pub text: &'t str,
    pub start: u32,
    /// The lines, from 0, on which it starts and ends.
    pub line: u32,
    pub last_line: u32,
}

impl Token<'_> {
    pub(super) fn span(self) -> Span {
        Span { start: self.start, end: self.start + self.text.len() as u32 }
    }

    pub(super) fn to(self, last: Self) -> Span {
        Span { start: self.start, end: last.span().end }
    }

    /// How it changes the depth of brackets.
    pub(super) fn nesting(self) -> i32 {
        match self.text.as_bytes() {
            b"(" | b"[" | b"{" => 1,
            b")" | b"]" | b"}" => -1,
            _ => 0,
        }
    }
}

pub(super) fn split(document: &Document, language: Language) -> Vec<Token<'_>> {
    split_part(document, language, (0..document.text().len()).into()).unwrap_or_default()
}

/// `None` if a token runs past the part's end.
pub(super) fn split_part(document: &Document, language: Language, part: Span) -> Option<Vec<Token<'_>>> {
    let text = &**document.text();
    let (bytes, is_java) = (text.as_bytes(), language == Language::Java);
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
    let until = |from: usize, end: &str| text[from..].find(end).map_or(text.len(), |at| from + at);
    let mut tokens = Vec::with_capacity(part.bytes().len() / 4);
    let (mut at, mut line) = (part.start as usize, document.lines().position(part.start).line);
    while let Some(&byte) = bytes[..part.end as usize].get(at) {
        let (class, end) = match (byte, bytes.get(at + 1)) {
            (b'\n' | b' ' | b'\t' | b'\r' | b'\x0c', _) => {
                line += u32::from(byte == b'\n');
                at += 1;
                continue;
            }
            (b'#', _) if !is_java => (None, until(at, "\n")),
            (b'/', Some(b'/')) if is_java => (None, until(at, "\n")),
            (b'/', Some(b'*')) if is_java => (None, (until(at + 2, "*/") + 2).min(text.len())),
            (b'"' | b'\'', _) => {
                let is_formatted = !is_java
                    && tokens.last().is_some_and(|prefix: &Token<'_>| {
                        prefix.span().end as usize == at
                            && ["f", "rf", "fr", "t"]
                                .iter()
                                .any(|known| prefix.text.eq_ignore_ascii_case(known))
                    });
                string_end(bytes, at, is_formatted)
            }
            _ if is_word(&byte) => {
                (Some(Class::Word), at + bytes[at..].iter().take_while(|byte| is_word(byte)).count())
            }
            (b'=', Some(b'=' | b'<' | b'>'))
            | (
                b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'%' | b':' | b'&' | b'|' | b'^',
                Some(b'='),
            )
            | (b'-', Some(b'>')) => (Some(Class::Sign), at + 2),
            (b'&' | b'|' | b'+' | b'-', Some(&next)) if next == byte => (Some(Class::Sign), at + 2),
            _ => (Some(Class::Sign), at + 1),
        };
        let first_line = line;
        if !matches!(class, Some(Class::Word | Class::Sign)) {
            line += bytes[at..end].iter().filter(|&&byte| byte == b'\n').count() as u32;
        }
        tokens.extend(class.map(|class| Token {
            class,
            text: &text[at..end],
            start: at as u32,
            line: first_line,
            last_line: line,
        }));
        at = end;
    }
    (at == part.end as usize).then_some(tokens)
}

fn string_end(bytes: &[u8], start: usize, is_formatted: bool) -> (Option<Class>, usize) {
    let triple = [bytes[start]; 3];
    let quote = &triple[..if bytes[start..].starts_with(&triple) { 3 } else { 1 }];
    let (mut at, mut fields) = (start + quote.len(), 0_u32);
    let mut plain_end = None;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' => at += if bytes[at + 1..].starts_with(b"\r\n") { 2 } else { 1 },
            b'{' if is_formatted && fields == 0 && bytes.get(at + 1) == Some(&b'{') => at += 1,
            b'{' if is_formatted && quote.len() == 1 => fields += 1,
            b'}' => fields = fields.saturating_sub(1),
            // Since Python 3.12, a field may hold the string's own quote, and line breaks.
            b'\n' if quote.len() == 1 && (fields == 0 || plain_end.is_some()) => break,
            _ if byte == quote[0] && bytes[at..].starts_with(quote) => match fields {
                0 => return (Some(Class::Text), at + quote.len()),
                _ => plain_end = plain_end.or(Some(at + 1)),
            },
            _ => {}
        }
        at += 1;
    }
    plain_end.map_or((Some(Class::Unclosed), at.min(bytes.len())), |end| (Some(Class::Text), end))
}
