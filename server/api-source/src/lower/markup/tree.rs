//! Parses HTML into elements, with each island of the template language where it stands.

use std::{ops::Range, sync::LazyLock};

use html5gum::{
    Span, Tokenizer,
    emitters::callback::{CallbackEmitter, CallbackEvent},
};
use precedent_syntax::Language;

use super::islands::{Island, Kind};
use crate::lower::file_kind::is_dense;

/// A longer script with such long lines is a library or data that a tool put into the page.
const LONGEST_DENSE_SCRIPT: usize = 50_000;

/// Deeper elements count as their parent's, which keeps the recursion over them shallow.
const MAX_DEPTH: usize = 150;
const VOID: &[&str] =
    &["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];
/// One of these ends where the next begins.
const SELF_ENDING: &[&str] = &["li", "p", "td", "th", "tr", "option", "dt", "dd"];
/// A browser reads what is inside these as text, but a template's compiler does not.
static TEXT_TAG: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
    let pattern = r#"(?i-u)</?(?:textarea|title|plaintext|iframe|xmp|noembed|noframe|noscript)|<script[^>]*template[^>]*>"#;
    regex::bytes::Regex::new(pattern).expect("the pattern is valid")
});

pub(super) enum Node {
    Element(Element),
    Island(Island),
}

#[derive(Default)]
pub(super) struct Element {
    pub(super) tag: Range<usize>,
    pub(super) attributes: Vec<Attribute>,
    pub(super) children: Vec<Node>,
}

pub(super) struct Attribute {
    pub(super) name: Range<usize>,
    pub(super) value: Range<usize>,
    pub(super) islands: Vec<Island>,
}

impl Element {
    pub(super) fn value_of(&self, text: &str, name: &str) -> Option<Range<usize>> {
        self.attributes
            .iter()
            .find(|attribute| text[attribute.name.clone()] == *name)
            .map(|it| it.value.clone())
    }
}

/// The text with its islands blanked out, byte for byte.
fn masked(text: &str, range: Range<usize>, islands: &[Island]) -> Vec<u8> {
    let mut bytes = text.as_bytes()[range.clone()].to_vec();
    for island in islands.iter().filter(|island| island.whole.len() > 1) {
        let filler = if matches!(island.kind, Kind::Value | Kind::Expression) { b'_' } else { b' ' };
        bytes[island.whole.start - range.start..island.whole.end - range.start].fill(filler);
    }
    for found in Vec::from_iter(TEXT_TAG.find_iter(&bytes).map(|found| found.start())) {
        let second_letter = found + 2 + usize::from(bytes[found + 1] == b'/');
        bytes[second_letter] = b'_';
    }
    // The tokenizer joins a carriage return with its line feed.
    bytes
        .iter_mut()
        .filter(|byte| matches!(**byte, b'\r' | b'&' | 0))
        .for_each(|byte| *byte = if *byte == b'\r' { b' ' } else { b'_' });
    bytes
}

struct TreeBuilder<'b> {
    text: &'b str,
    islands: std::iter::Peekable<std::slice::Iter<'b, Island>>,
    /// The root, and the elements that have not ended.
    open: Vec<Element>,
    /// The element whose start tag is being read.
    starting: Option<Element>,
    scripts: &'b mut Vec<(Range<usize>, Language)>,
}

pub(super) fn parse(
    text: &str,
    range: Range<usize>,
    islands: &[Island],
    scripts: &mut Vec<(Range<usize>, Language)>,
) -> Vec<Node> {
    let mut tree = TreeBuilder {
        text,
        islands: islands.iter().peekable(),
        open: vec![Element::default()],
        starting: None,
        scripts,
    };
    let bytes = masked(text, range.clone(), islands);
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, span: Span<usize>| -> Option<()> {
        let at = |offset: usize| text.floor_char_boundary((range.start + offset).min(range.end));
        tree.take(event, at(span.start.min(span.end))..at(span.end));
        None
    });
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(bytes.as_slice(), emitter).for_each(drop);
    tree.add_islands(range.end);
    tree.close_to(1);
    tree.open.swap_remove(0).children
}

impl TreeBuilder<'_> {
    fn take(&mut self, event: CallbackEvent<'_>, span: Range<usize>) {
        let text = self.text;
        let sized = |start: usize, length: usize| {
            text.floor_char_boundary(start)..text.floor_char_boundary(start + length)
        };
        match event {
            CallbackEvent::OpenStartTag { name } => {
                self.add_islands(span.start);
                self.starting =
                    Some(Element { tag: sized(span.start + 1, name.len()), ..Element::default() });
            }
            CallbackEvent::AttributeName { name } => {
                if let Some(element) = &mut self.starting {
                    let name = sized(span.start, name.len());
                    element.attributes.push(Attribute {
                        value: name.end..name.end,
                        name,
                        islands: Vec::new(),
                    });
                }
            }
            CallbackEvent::AttributeValue { value } => {
                self.add_islands(span.start);
                if let Some(attribute) =
                    self.starting.as_mut().and_then(|element| element.attributes.last_mut())
                {
                    attribute.value = sized(span.start, value.len());
                    while let Some(island) =
                        self.islands.next_if(|island| island.whole.start < attribute.value.end)
                    {
                        attribute.islands.extend((island.kind != Kind::BlockEnd).then(|| island.clone()));
                    }
                }
            }
            CallbackEvent::CloseStartTag { self_closing } => self.start(self_closing),
            CallbackEvent::EndTag { name } => {
                self.add_islands(span.start);
                let ended = &text[sized(span.start + 2, name.len())];
                let is_ended = |element: &Element| text[element.tag.clone()].eq_ignore_ascii_case(ended);
                if let Some(depth) = self.open.iter().rposition(is_ended).filter(|&depth| depth > 0) {
                    self.close_to(depth);
                }
            }
            CallbackEvent::String { .. } => self.raw_text(span),
            CallbackEvent::Comment { .. } => {
                self.add_islands(span.start);
                while self.islands.next_if(|island| island.whole.start < span.end).is_some() {}
            }
            _ => {}
        }
    }

    fn start(&mut self, is_closed: bool) {
        let Some(element) = self.starting.take() else { return };
        let tag = &self.text[element.tag.clone()];
        let depth = self.open.len();
        if SELF_ENDING.contains(&tag)
            && self.open.last().is_some_and(|last| self.text[last.tag.clone()] == *tag)
        {
            self.close_to(depth - 1);
        }
        self.open.push(element);
        if is_closed || VOID.contains(&tag) || depth > MAX_DEPTH {
            self.close_to(self.open.len() - 1);
        }
    }

    /// Of the islands in a script or a style, only a server's count.
    fn raw_text(&mut self, span: Range<usize>) {
        let (text, Some(element)) = (self.text, self.open.last_mut()) else { return };
        let given = |name| element.value_of(text, name).map_or("", |value| &text[value]);
        let (tag, kind, language) = (&text[element.tag.clone()], given("type"), given("lang"));
        if !matches!(tag, "script" | "style") || kind.contains("template") {
            return;
        }
        let is_pasted = span.len() > LONGEST_DENSE_SCRIPT && is_dense(&text[span.clone()]);
        if tag == "script" && !kind.contains("json") && !is_pasted {
            let language = match language {
                "ts" => Language::TypeScript,
                "tsx" => Language::Tsx,
                _ => Language::JavaScript,
            };
            self.scripts.push((span.clone(), language));
        }
        while let Some(island) = self.islands.next_if(|island| island.whole.start < span.end) {
            let is_inlined = island.kind == Kind::Expression && text[..island.whole.start].ends_with('[');
            if is_inlined || matches!(island.kind, Kind::Value | Kind::Statement) {
                element.children.push(Node::Island(island.clone()));
            }
        }
    }

    fn add_islands(&mut self, before: usize) {
        while let Some(island) = self.islands.next_if(|island| island.whole.start < before) {
            self.open
                .last_mut()
                .into_iter()
                .for_each(|parent| parent.children.push(Node::Island(island.clone())));
        }
    }

    fn close_to(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(element) = self.open.pop()
        {
            if let Some(parent) = self.open.last_mut() {
                parent.children.push(Node::Element(element));
            }
        }
    }
}
