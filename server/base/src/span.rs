//! Places in text. Everything counts bytes from 0; front ends convert at the edge.

use std::ops;

use serde::{Deserialize, Serialize};

use crate::RelPath;

/// Byte offsets into a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn bytes(self) -> ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }
}

impl From<ops::Range<usize>> for Span {
    fn from(bytes: ops::Range<usize>) -> Self {
        Self { start: bytes.start as u32, end: bytes.end as u32 }
    }
}

/// A line and a byte offset within it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

impl Range {
    /// Includes the end, where a cursor rests after typing a name.
    pub fn touches(self, position: Position) -> bool {
        self.start <= position && position <= self.end
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Location {
    pub path: RelPath,
    pub range: Range,
}

impl Location {
    /// The start of a line, counted from 1.
    pub fn at_line(path: RelPath, line: u32) -> Self {
        let start = Position { line: line.saturating_sub(1), column: 0 };
        Self { path, range: Range { start, end: start } }
    }

    /// Such as "src/main.py:12".
    pub fn place(&self) -> String {
        format!("{}:{}", self.path, self.line())
    }

    /// The first line as people count it, from 1.
    pub fn line(&self) -> u32 {
        self.range.start.line + 1
    }
}

/// The one stretch that differs between two versions of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextChange {
    pub old: Span,
    pub new_end: u32,
}

/// Texts are compared on each keystroke, and whole blocks compare far faster than bytes.
const BLOCK: usize = 256;

fn matching<T: PartialEq>(a: impl Iterator<Item = T>, b: impl Iterator<Item = T>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

impl TextChange {
    pub fn between(old: &str, new: &str) -> Self {
        let (a, b) = (old.as_bytes(), new.as_bytes());
        let mut start = matching(a.chunks_exact(BLOCK), b.chunks_exact(BLOCK)) * BLOCK;
        start += matching(a[start..].iter(), b[start..].iter());
        while !old.is_char_boundary(start) {
            start -= 1;
        }
        let (a, b) = (&a[start..], &b[start..]);
        let mut tail = matching(a.rchunks_exact(BLOCK), b.rchunks_exact(BLOCK)) * BLOCK;
        tail += matching(a.iter().rev().skip(tail), b.iter().rev().skip(tail));
        while !old.is_char_boundary(old.len() - tail) {
            tail -= 1;
        }
        Self { old: (start..old.len() - tail).into(), new_end: (new.len() - tail) as u32 }
    }

    /// Where a span of the old text lies in the new one.
    pub fn moved(self, span: Span) -> Span {
        let shift = |offset: u32| offset - self.old.end + self.new_end;
        let start = if span.start >= self.old.end { shift(span.start) } else { span.start.min(self.new_end) };
        let follows = span.end >= self.old.end && span.end > self.old.start;
        let end = if follows { shift(span.end) } else { span.end.min(self.new_end) };
        Span { start, end: end.max(start) }
    }
}

#[cfg(test)]
mod tests {
    use super::{Span, TextChange};

    #[test]
    fn a_change_never_splits_a_character() {
        let change = TextChange::between("aéb", "aèb");
        assert_eq!((change.old, change.new_end), (Span::from(1..3), 3));
    }

    #[test]
    fn a_change_is_found_anywhere_in_a_long_text() {
        let old = "a".repeat(700);
        for at in [0, 255, 256, 444, 699] {
            let change = TextChange::between(&old, &format!("{}bb{}", &old[..at], &old[at + 1..]));
            assert_eq!((change.old, change.new_end), (Span::from(at..at + 1), at as u32 + 2));
        }
    }

    #[test]
    fn spans_follow_their_text() {
        let change = TextChange::between("one two", "one, and two");
        assert_eq!(change.moved((0..3).into()), Span::from(0..3));
        assert_eq!(change.moved((4..7).into()), Span::from(9..12));
    }
}
