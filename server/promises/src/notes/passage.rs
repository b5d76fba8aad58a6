//! Text without its markup, which remembers where in the file each part stood.

use std::{ops::Range, sync::LazyLock};

use precedent_base::{Span, text::pattern};
use regex::Regex;

/// An opener that is never closed is followed to the end of the text for each later mark, so long lines are read in parts.
const LONGEST_PART_BYTES: usize = 4096;

/// A group is what stays. What is struck through goes whole.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let source = concat!(
        r"(`[^`]*`)|~~[^~]+~~|\*+|\[\[([^\]]+)\]\]|!?\[([^\]]*)\]\([^)]*\)|\\([[:punct:]])|&#?[a-z0-9]+;",
        r"|</?(?:v|c|b|i|u|br|em|strong|span|lang|mark|s|del|strike)(?:[\s./][^>]*)?>|<[0-9:.]+>|[\u{feff}\u{200b}]|\x1b\[[0-9;]*m",
    );
    pattern(source)
});

#[derive(Clone, Debug, Default)]
pub(crate) struct Passage {
    pub(crate) text: String,
    /// Offsets in `text`, each with its offset in the file.
    anchors: Vec<(usize, usize)>,
}

impl Passage {
    pub(crate) fn of(line: &str, offset: usize) -> Self {
        let (mut passage, mut start) = (Self::default(), 0);
        while start < line.len() {
            let part = first_part(&line[start..]);
            passage.push_without_markup(part, offset + start);
            start += part.len();
        }
        passage
    }

    /// A task that is struck out whole keeps its words, since that says that it is done.
    pub(crate) fn of_task(line: &str, offset: usize) -> Self {
        if super::status::is_struck(line.trim()) {
            Self::of(&line.replace("~~", "**"), offset)
        } else {
            Self::of(line, offset)
        }
    }

    fn push_without_markup(&mut self, part: &str, offset: usize) {
        let mut end = 0;
        for found in MARKUP.captures_iter(part) {
            let whole = found.get_match();
            self.push(&part[end..whole.start()], offset + end);
            match found.iter().skip(1).flatten().next() {
                Some(kept) => self.push(kept.as_str(), offset + kept.start()),
                None => self.push(entity(whole.as_str()), offset + whole.start()),
            }
            end = whole.end();
        }
        self.push(&part[end..], offset + end);
    }

    fn push(&mut self, piece: &str, offset: usize) {
        if !piece.is_empty() {
            self.anchors.push((self.text.len(), offset));
            self.text += piece;
        }
    }

    /// `glue` stands in no file.
    pub(crate) fn append(&mut self, glue: &str, other: &Self) {
        self.text += glue;
        self.anchors.extend(other.anchors.iter().map(|&(at, offset)| (at + self.text.len(), offset)));
        self.text += &other.text;
    }

    pub(crate) fn after(&self, start: usize) -> Self {
        let later =
            self.anchors.iter().filter(|(at, _)| *at > start).map(|&(at, offset)| (at - start, offset));
        let anchors = [(0, self.offset(start))].into_iter().chain(later).collect();
        Self { text: self.text[start..].to_owned(), anchors }
    }

    pub(crate) fn truncate(&mut self, end: usize) {
        self.text.truncate(end);
    }

    /// Where a range of the text stands in `file`.
    pub(crate) fn span(&self, range: Range<usize>, file: &str) -> Span {
        let (first, last) = (self.offset(range.start), self.offset(range.end.saturating_sub(1)));
        (file.floor_char_boundary(first.min(last))..file.ceil_char_boundary(first.max(last) + 1)).into()
    }

    fn offset(&self, at: usize) -> usize {
        let anchor = self.anchors[..self.anchors.partition_point(|(start, _)| *start <= at)].last();
        anchor.or(self.anchors.first()).map_or(0, |(start, offset)| offset + at.saturating_sub(*start))
    }
}

/// It ends with a sentence, where there is one.
fn first_part(line: &str) -> &str {
    let part = &line[..line.floor_char_boundary(LONGEST_PART_BYTES)];
    part.rfind(". ").filter(|_| part.len() < line.len()).map_or(part, |end| &part[..end + 2])
}

fn entity(markup: &str) -> &'static str {
    match markup {
        "&amp;" => "&",
        "&lt;" => "<",
        "&gt;" => ">",
        "&quot;" => "\"",
        "&#39;" | "&#x27;" | "&apos;" | "&rsquo;" | "&#8217;" => "'",
        _ if markup.starts_with('&') || markup.starts_with("<br") => " ",
        _ => "",
    }
}
