//! Reading and patching Office XML, whose prefixes differ from one program to the next.

use std::ops::Range;

use roxmltree::{Document, Node, ParsingOptions};

use crate::{Error, splice::Edit};

/// The parser recurses.
const MOST_DEPTH: usize = 200;
const MOST_NODES: u32 = 4_000_000;

pub(crate) fn parse(text: &str) -> Result<Document<'_>, Error> {
    if is_too_deep(text) {
        return Err(Error::PastLimit(format!("{MOST_DEPTH} levels of XML")));
    }
    let options = ParsingOptions { nodes_limit: MOST_NODES, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|cause| match cause {
        roxmltree::Error::NodesLimitReached => {
            Error::PastLimit(format!("{MOST_NODES} XML nodes in one part"))
        }
        other => Error::damaged(other),
    })
}

fn is_too_deep(mut text: &str) -> bool {
    let mut depth = 0_usize;
    while let Some((_, tag)) = text.split_once('<') {
        let skipped = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")];
        if let Some((_, close)) = skipped.iter().find(|(open, _)| tag.starts_with(open)) {
            text = tag.split_once(close).map_or("", |(_, rest)| rest);
            continue;
        }
        let (inside, rest) = tag.split_at(tag_length(tag));
        if inside.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !inside.ends_with('/') {
            depth += 1;
        }
        if depth > MOST_DEPTH {
            return true;
        }
        text = rest;
    }
    false
}

/// Up to the `>` that closes the tag.
fn tag_length(tag: &str) -> usize {
    let mut quote = None;
    let closes = |byte: u8| {
        match quote {
            Some(open) if open == byte => quote = None,
            None if matches!(byte, b'"' | b'\'') => quote = Some(byte),
            _ => {}
        }
        quote.is_none() && byte == b'>'
    };
    tag.bytes().position(closes).unwrap_or(tag.len())
}

pub(crate) fn is(node: Node<'_, '_>, name: &str) -> bool {
    node.tag_name().name() == name
}

pub(crate) fn children<'a, 'i>(node: Node<'a, 'i>, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(move |child| is(*child, name))
}

pub(crate) fn child<'a, 'i>(node: Node<'a, 'i>, name: &'static str) -> Option<Node<'a, 'i>> {
    children(node, name).next()
}

pub(crate) fn all<'a, 'i>(node: Node<'a, 'i>, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.descendants().filter(move |descendant| is(*descendant, name))
}

pub(crate) fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == name).map(|attribute| attribute.value())
}

pub(crate) fn source<'i>(node: Node<'_, 'i>) -> &'i str {
    &node.document().input_text()[node.range()]
}

/// With its colon, or empty.
pub(crate) fn prefix<'i>(node: Node<'_, 'i>) -> &'i str {
    let name = source(node)[1..].split([' ', '\t', '\r', '\n', '/', '>']).next().unwrap_or_default();
    &name[..name.find(':').map_or(0, |at| at + 1)]
}

pub(crate) fn start_of(range: &Range<usize>) -> Range<usize> {
    range.start..range.start
}

pub(crate) fn after(node: Node<'_, '_>, content: String) -> Edit {
    (node.range().end..node.range().end, content)
}

/// Adds `content` at the end of an element, which may be written as empty.
pub(crate) fn append(node: Node<'_, '_>, content: &str) -> Edit {
    let (text, end) = (source(node), node.range().end);
    if text.ends_with("/>") {
        return (end - 2..end, format!(">{content}</{}{}>", prefix(node), node.tag_name().name()));
    }
    let at = node.range().start + text.rfind('<').unwrap_or(0);
    (at..at, content.to_owned())
}

/// Characters that XML cannot hold are dropped.
pub(crate) fn escaped(text: &str) -> String {
    let is_allowed = |it: &char| !matches!(it, '\0'..='\x08' | '\x0b'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    let text: String = text.chars().filter(is_allowed).collect();
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
