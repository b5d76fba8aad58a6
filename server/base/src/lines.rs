//! Conversions between byte offsets, lines and the columns that editors count.

use serde::{Deserialize, Serialize};

use crate::{Position, Range, Span};

/// Where each line starts. As in LSP, a line ends at `\n`, `\r\n` or a lone `\r`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineIndex {
    starts: Vec<u32>,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
        Self { starts: [0].into_iter().chain(ends.map(|at| at as u32 + 1)).collect() }
    }

    pub fn count(&self) -> u32 {
        self.starts.len() as u32
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        Position { line: line as u32, column: offset - self.starts[line] }
    }

    pub fn range(&self, span: Span) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    /// A line without its ending. Past the last line it is empty, at the end of the text.
    pub fn line_span(&self, text: &str, line: u32) -> Span {
        let start_of = |line: usize| self.starts.get(line).map_or(text.len(), |&start| start as usize);
        let start = start_of(line as usize);
        let content = text[start..start_of(line as usize + 1)].trim_end_matches(['\n', '\r']);
        (start..start + content.len()).into()
    }

    pub fn line<'t>(&self, text: &'t str, line: u32) -> &'t str {
        &text[self.line_span(text, line).bytes()]
    }

    /// Clamps to the line and to a character boundary, since positions can outlive their text.
    pub fn offset(&self, text: &str, position: Position) -> u32 {
        let line = self.line_span(text, position.line);
        line.start + text[line.bytes()].floor_char_boundary(position.column as usize) as u32
    }

    pub fn span(&self, text: &str, range: Range) -> Span {
        let start = self.offset(text, range.start);
        Span { start, end: self.offset(text, range.end).max(start) }
    }
}

impl Default for LineIndex {
    fn default() -> Self {
        Self::new("")
    }
}

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Units {
    Utf8,
    Utf16,
    Characters,
}

impl Units {
    fn width(self, character: char) -> u32 {
        match self {
            Self::Utf8 => character.len_utf8() as u32,
            Self::Utf16 => character.len_utf16() as u32,
            Self::Characters => 1,
        }
    }

    /// The column, in these units, of a byte offset within `line`.
    pub fn column(self, line: &str, bytes: u32) -> u32 {
        line[..line.floor_char_boundary(bytes as usize)].chars().map(|c| self.width(c)).sum()
    }

    /// The byte offset within `line` of a column in these units.
    pub fn bytes(self, line: &str, column: u32) -> u32 {
        let mut passed = 0;
        let found = line.char_indices().find(|&(_, character)| {
            passed += self.width(character);
            passed > column
        });
        found.map_or(line.len(), |(at, _)| at) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::{LineIndex, Position, Units};

    #[test]
    fn every_line_ending_counts_once() {
        let text = "a\r\nb\rc\nd";
        let lines = LineIndex::new(text);
        assert_eq!((0..5).map(|n| lines.line(text, n)).collect::<Vec<_>>(), ["a", "b", "c", "d", ""]);
    }

    #[test]
    fn positions_past_the_end_are_clamped() {
        let text = "é\r\nb";
        let lines = LineIndex::new(text);
        assert_eq!(lines.offset(text, Position { line: 0, column: 9 }), 2);
        assert_eq!(lines.offset(text, Position { line: 0, column: 1 }), 0);
        assert_eq!(lines.offset(text, Position { line: 7, column: 0 }), 5);
    }

    #[test]
    fn an_emoji_is_two_utf16_units() {
        assert_eq!(Units::Utf16.column("🎓x", 4), 2);
        assert_eq!(Units::Utf16.bytes("🎓x", 2), 4);
        assert_eq!(Units::Characters.column("🎓x", 4), 1);
    }
}
