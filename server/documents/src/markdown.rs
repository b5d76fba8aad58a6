//! Markdown, and plain text read as Markdown.

use std::{collections::BTreeMap, mem, ops::Range};

use precedent_base::LineIndex;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::{
    Block, Cell, Document, Format, Role, Row, Slot, Table, Text,
    lines::{squeezed, starts_anew, without_rule},
    splice,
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
    // Inside a picture, struck-out text or fenced code, none of which states anything.
    let mut muted = 0_u32;
    for (event, span) in Parser::new_ext(source, options).into_offset_iter() {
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

pub(crate) fn write(document: &Document, source: &str, texts: &[(Slot, String)]) -> String {
    let (newline, mut edits, mut rows) = (splice::line_ending(source), Vec::new(), BTreeMap::new());
    for (slot, new) in texts {
        let new = if document.format == Format::Text { new.clone() } else { escaped(new) };
        match *slot {
            Slot::Cell { block, row, column } => {
                let Some((_, Row { span, .. })) = document.row_at(block, row) else { continue };
                let cells =
                    rows.entry((span.start, span.end)).or_insert_with(|| cells(&source[span.clone()]));
                cells.resize(cells.len().max(column + 1), " ".to_owned());
                cells[column] = format!(" {} ", new.replace('|', "\\|").replace('\n', "<br>"));
            }
            Slot::End { block } => {
                let Some(Text { span, .. }) = document.text_at(block) else { continue };
                let end = span.start + without_rule(&source[span.clone()]).len();
                edits.push((end..span.end, format!(" {}", squeezed(&new))));
            }
            Slot::Below { block } => {
                let Some(text) = document.text_at(block) else { continue };
                let end = block_end(source, text);
                edits.push((end..end, below(source, text, &new).replace('\n', newline)));
            }
        }
    }
    edits
        .extend(rows.into_iter().map(|((start, end), cells)| (start..end, format!("|{}|", cells.join("|")))));
    splice::apply(source, edits)
}

/// The end of a block's last line, or of the rule under a heading.
fn block_end(source: &str, text: &Text) -> usize {
    let line_end = |from: usize| source[from..].find(['\r', '\n']).map_or(source.len(), |at| from + at);
    let end = line_end(text.span.end);
    let next = source[end..].find('\n').map_or(source.len(), |at| end + at + 1);
    let is_underlined = matches!(text.role, Role::Heading(_))
        && (source[next..].starts_with("==") || source[next..].starts_with("--"));
    if is_underlined { line_end(next) } else { end }
}

fn below(source: &str, text: &Text, answer: &str) -> String {
    if !matches!(text.role, Role::Item(_)) {
        let rest = source[block_end(source, text)..].lines().nth(1);
        let gap = if rest.is_some_and(|line| !line.trim().is_empty()) { "\n" } else { "" };
        return format!("\n\nAnswer: {answer}{gap}");
    }
    let line_start = source[..text.span.start].rfind('\n').map_or(0, |at| at + 1);
    let indent = source[line_start..text.span.start].replace(|it| !matches!(it, '\t' | '>'), " ");
    format!("\n{indent}- Answer: {}", answer.replace('\n', &format!("\n{indent}  ")))
}

/// A table row's cells as they are written.
fn cells(row: &str) -> Vec<String> {
    let mut cells = Vec::<String>::new();
    for piece in row.trim_start().strip_prefix('|').unwrap_or(row).split('|') {
        match cells.last_mut().filter(|last| last.ends_with('\\')) {
            Some(last) => last.extend(["|", piece]),
            None => cells.push(piece.to_owned()),
        }
    }
    cells.pop_if(|last| last.is_empty());
    cells
}

/// Text that Markdown shows as it is, with no more backslashes than that takes.
pub fn escaped(text: &str) -> String {
    let line = |line: &str| {
        let mut escaped = String::new();
        let line = line.trim();
        for (at, character) in line.char_indices() {
            let opens_block = at == 0 && ("#>=~".contains(character) || line.starts_with("--"));
            let opens_emphasis = character == '_' && !line[..at].ends_with(char::is_alphanumeric);
            if "\\`*<[".contains(character) || opens_block || opens_emphasis {
                escaped.push('\\');
            }
            escaped.push(if character.is_control() { ' ' } else { character });
        }
        escaped
    };
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// The reverse of [`escaped`].
pub fn unescaped(text: &str) -> String {
    let (mut plain, mut characters) = (String::new(), text.chars().peekable());
    while let Some(character) = characters.next() {
        let escaped = characters.next_if(|next| character == '\\' && next.is_ascii_punctuation());
        plain.push(escaped.unwrap_or(character));
    }
    plain
}
