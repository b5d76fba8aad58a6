//! HTML inside Markdown, as exported policies have for their tables. Each row or paragraph is one text.

use std::{ops::Range, sync::LazyLock};

use precedent_base::text::pattern;
use regex::Regex;

use super::Reader;
use crate::{Block, Role, Text, lines::squeezed};

/// What states nothing, and the tags that end a text.
static BREAK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?is)<!--.*?(?:-->|\z)|<(?:script|style|pre)\b.*?(?:</(?:script|style|pre)>|\z)|</(?:tr|p|li|div|h[1-6]|summary)>",
    )
});
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"</?[A-Za-z][^<>]*>"));

/// "<Company Name>" in a template is text, though Markdown takes it for a tag.
pub(super) fn is_placeholder(tag: &str) -> bool {
    static WORDS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^<(?:[A-Z][A-Za-z_ ]{5,}|(?:company|insert|name|date|your)[a-z_ ]*)>$"));
    WORDS.is_match(tag)
}

impl Reader<'_> {
    pub(super) fn html(&mut self, block: Range<usize>) {
        let (source, mut start) = (self.source, block.start);
        let breaks = BREAK
            .find_iter(&source[block.clone()])
            .map(|it| block.start + it.start()..block.start + it.end());
        for end in breaks.chain(std::iter::once(block.end..block.end)) {
            let plain = |cell: &str| {
                let kept = |tag: &regex::Captures<'_>| {
                    if is_placeholder(&tag[0]) { tag[0].to_owned() } else { " ".to_owned() }
                };
                squeezed(&html_escape::decode_html_entities(&TAG.replace_all(cell, kept)))
            };
            let piece = &source[start..end.start];
            let text = Vec::from_iter(piece.split("</td>").map(plain).filter(|it| !it.is_empty())).join(": ");
            if !text.is_empty() {
                let span = self.trimmed(end.start - piece.trim_start().len()..end.start);
                self.blocks.push(Block::Text(Text {
                    role: Role::Paragraph,
                    text,
                    line: self.line(span.start),
                    span,
                }));
            }
            start = end.end;
        }
    }
}
