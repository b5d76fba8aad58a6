//! Other people's text in a Markdown page: shown as it is, and still readable where the source is shown.

use precedent_base::{text::printable_line, words::markdown_code};

/// One line in which only `code spans` keep their meaning. It holds no link, image, HTML or emphasis.
pub fn prose(text: &str) -> String {
    let line = printable_line(text).replace(is_invisible, "");
    let parts: Vec<&str> = line.split('`').collect();
    // Code must come in closed, non-empty pairs; otherwise every backtick is text.
    let inner_parts_are_filled = parts.iter().rev().skip(1).rev().skip(1).all(|part| !part.trim().is_empty());
    let shown = if parts.len() % 2 == 1 && inner_parts_are_filled {
        let show =
            |(index, part): (usize, &&str)| if index % 2 == 1 { markdown_code(part) } else { escaped(part) };
        parts.iter().enumerate().map(show).collect()
    } else {
        escaped(&line)
    };
    without_block_marker(shown)
}

/// A fenced block that `code` cannot close.
pub fn code_block(language: &str, code: &str) -> String {
    let longest = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    let code = code.replace(|c: char| is_invisible(c) || c.is_control() && !matches!(c, '\n' | '\t'), "");
    format!("{fence}{language}\n{}\n{fence}", code.trim_end())
}

pub fn bullets(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}

/// Characters that hide or reorder the text around them.
pub(crate) fn is_invisible(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

fn escaped(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let is_between = |test: fn(char) -> bool| before.ends_with(test) && after.starts_with(test);
        let has_meaning = match character {
            '\\' | '`' | '~' | '$' => true,
            '_' => !is_between(char::is_alphanumeric),
            '*' => !is_between(char::is_whitespace),
            '<' | '&' => !after.starts_with(' ') && !after.starts_with("= "),
            ']' => after.starts_with(['(', ':']),
            // Viewers turn bare addresses into links.
            ':' => after.starts_with("//") || before.ends_with("mailto"),
            '.' => before.as_bytes().last_chunk::<3>().is_some_and(|end| end.eq_ignore_ascii_case(b"www")),
            '@' => is_between(char::is_alphanumeric),
            _ => false,
        };
        if has_meaning {
            shown.push('\\');
        }
        shown.push(character);
    }
    shown
}

/// At the start of a line these would begin a heading, a quote, a list, a rule or a link's definition.
fn without_block_marker(mut line: String) -> String {
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let markers: &[char] = if digits > 0 { &['.', ')'] } else { &['#', '>', '-', '+', '=', '[', '|'] };
    if line[digits..].starts_with(markers) {
        line.insert(digits, '\\');
    }
    line
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::{code_block, prose};

    #[test]
    fn ordinary_text_is_left_alone() {
        let text = "NO_KNOWN_IMPACT: `a_b<c>` reads items[i] when n < 2 * k & more (see Course.java:4)!";
        assert_eq!(prose(text), text);
    }

    #[test]
    fn bare_addresses_do_not_become_links() {
        assert_eq!(prose("http://a.test WWW.a.test a@b.test"), r"http\://a.test WWW\.a.test a\@b.test");
    }

    #[test]
    fn no_mixture_of_markup_is_more_than_text() {
        let pieces = [
            "![a](b)",
            "[a](command:x)",
            "[",
            "]",
            "(x)",
            ": x",
            "<",
            "img>",
            "<b>",
            "`",
            "``",
            "\\",
            "*",
            "_",
            "a",
            " ",
            "\n\n",
            "# ",
            "1. ",
            "---",
            "&lt;",
            "~~",
            "> ",
            "<=a@b.c>",
        ];
        let count = pieces.len();
        for number in 0..count.pow(4) {
            let text: String = (0..4).map(|place| pieces[number / count.pow(place) % count]).collect();
            let mut shown = String::new();
            for event in Parser::new_ext(&prose(&text), Options::ENABLE_STRIKETHROUGH) {
                match event {
                    Event::Text(part) | Event::Code(part) => shown += &part,
                    Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
                    other => panic!("{text:?} gives {other:?}"),
                }
            }
            let visible = |text: &str| text.replace(['`', ' ', '\n'], "");
            assert_eq!(visible(&shown), visible(&text));
        }
    }

    #[test]
    fn code_cannot_close_its_block() {
        assert_eq!(code_block("python", "a\n```\n<b>\u{1b}"), "````python\na\n```\n<b>\n````");
    }
}
