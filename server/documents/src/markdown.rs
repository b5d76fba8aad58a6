//! Markdown, and plain text read as Markdown.

mod escape;
mod front_matter;
mod html;
mod patch;

use std::{mem, ops::Range};

use precedent_base::LineIndex;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

pub use self::escape::{escaped, unescaped};
pub(crate) use self::patch::write;
use crate::{
    Block, Cell, Format, Role, Row, Table, Text,
    lines::{squeezed, starts_anew},
};

/// The level of a line that is only bold or in capitals.
pub(crate) const INFORMAL_HEADING: u8 = 7;
const BULLETS: [char; 6] = ['-', '*', '+', '•', '◦', '–'];

struct Reader<'a> {
    source: &'a str,
    lines: LineIndex,
    blocks: Vec<Block>,
    /// The lines of the block that is being read, each with its place.
    pending: Vec<(String, Range<usize>)>,
    has_line_ended: bool,
    heading: Option<u8>,
    list_depth: u8,
    number: String,
    table: Option<Table>,
}

pub(crate) fn read(source: &str, format: Format) -> Vec<Block> {
    let mut reader = Reader {
        source,
        lines: LineIndex::new(source),
        blocks: Vec::new(),
        pending: Vec::new(),
        has_line_ended: false,
        heading: None,
        list_depth: 0,
        number: String::new(),
        table: None,
    };
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let body = reader.front_matter();
    // Inside a picture, struck-out text or fenced code, none of which states anything.
    let mut muted = 0_u32;
    for (event, span) in Parser::new_ext(&source[body..], options).into_offset_iter() {
        let span = body + span.start..body + span.end;
        match event {
            Event::Start(Tag::Image { .. } | Tag::Strikethrough) => muted += 1,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) if format == Format::Markdown => {
                muted += 1
            }
            Event::End(TagEnd::Image | TagEnd::Strikethrough | TagEnd::CodeBlock) if muted > 0 => muted -= 1,
            _ if muted > 0 => {}
            event => reader.take(event, span),
        }
    }
    reader.flush();
    reader.blocks
}

impl Reader<'_> {
    fn take(&mut self, event: Event<'_>, span: Range<usize>) {
        match event {
            Event::Text(text) | Event::Code(text) => {
                self.push(&text, span);
                self.has_line_ended = text.ends_with('\n');
            }
            Event::SoftBreak | Event::HardBreak => self.has_line_ended = true,
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.push(" ", span),
            Event::InlineHtml(tag) if html::is_placeholder(&tag) => self.push(&tag, span),
            Event::Start(Tag::HtmlBlock) => {
                self.flush();
                self.html(span);
            }
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. }) => {
                self.push("", span.start..span.start);
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => self.push("", span),
            Event::End(TagEnd::TableCell) => self.end_cell(),
            Event::Start(tag) => {
                self.flush();
                self.start(&tag, span);
            }
            Event::End(tag) => {
                self.flush();
                match tag {
                    TagEnd::Heading(_) => self.heading = None,
                    TagEnd::List(_) => self.list_depth = self.list_depth.saturating_sub(1),
                    TagEnd::Table => self.blocks.extend(self.table.take().map(Block::Table)),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn start(&mut self, tag: &Tag<'_>, span: Range<usize>) {
        match tag {
            Tag::Heading { level, .. } => self.heading = Some(*level as u8),
            Tag::List(_) => self.list_depth = self.list_depth.saturating_add(1),
            Tag::Item => {
                let marker = self.source[span].split_whitespace().next().unwrap_or_default();
                self.number = if marker.ends_with(['.', ')']) { format!("{marker} ") } else { String::new() };
            }
            Tag::Table(_) => self.table = Some(Table::default()),
            Tag::TableHead | Tag::TableRow => {
                let row = Row { line: self.line(span.start), cells: Vec::new(), span: self.trimmed(span) };
                self.table.iter_mut().for_each(|table| table.rows.push(row.clone()));
            }
            _ => {}
        }
    }

    fn push(&mut self, text: &str, span: Range<usize>) {
        match self.pending.last_mut().filter(|_| !self.has_line_ended) {
            Some((line, place)) => {
                line.push_str(text);
                place.end = place.end.max(span.end);
            }
            None => self.pending.push((mem::take(&mut self.number) + text, span)),
        }
        self.has_line_ended = false;
    }

    fn end_cell(&mut self) {
        let text: String = self.pending.drain(..).map(|(text, _)| text).collect();
        if let Some(row) = self.table.as_mut().and_then(|table| table.rows.last_mut()) {
            row.cells.push(Cell { text: squeezed(&text), ..Cell::default() });
        }
    }

    fn flush(&mut self) {
        let mut texts = Vec::<Text>::new();
        for (line, span) in mem::take(&mut self.pending) {
            let (line, span) = (squeezed(&line), self.trimmed(span));
            let role = self.role(&line, &self.source[span.clone()]);
            let bare = line.strip_prefix(BULLETS).and_then(|rest| rest.strip_prefix(' ')).unwrap_or(&line);
            let continues = |last: &&mut Text| {
                last.role == role && bare.len() == line.len() && !starts_anew(&last.text, &line)
            };
            match texts.last_mut().filter(continues) {
                Some(last) => {
                    last.text.extend([" ", &line]);
                    last.span.end = span.end;
                }
                None if line.is_empty() => {}
                None => texts.push(Text { role, text: bare.to_owned(), line: self.line(span.start), span }),
            }
        }
        self.blocks.extend(texts.into_iter().map(Block::Text));
    }

    fn role(&self, text: &str, raw: &str) -> Role {
        let is_bold = raw.starts_with("**") && raw.ends_with("**") && raw.matches("**").count() == 2;
        let is_capitals = text.len() > 5 && text.chars().all(|it| it.is_uppercase() || " &".contains(it));
        match (self.heading, self.list_depth.checked_sub(1)) {
            (Some(level), _) => Role::Heading(level),
            (None, Some(depth)) => Role::Item(depth),
            _ if text.starts_with(BULLETS) && text.chars().nth(1) == Some(' ') => Role::Item(0),
            _ if (is_bold || is_capitals) && !text.contains(':') => Role::Heading(INFORMAL_HEADING),
            _ => Role::Paragraph,
        }
    }

    fn trimmed(&self, span: Range<usize>) -> Range<usize> {
        span.start..span.start + self.source[span].trim_end().len()
    }

    fn line(&self, offset: usize) -> u32 {
        self.lines.position(offset as u32).line + 1
    }
}
