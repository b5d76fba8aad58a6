//! WordPiece, the tokenizer of uncased BERT models.

use anyhow::Context as _;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

/// Of one text. Two of them stay within the 512 positions that the models have.
const MOST_TOKENS: usize = 254;
const LONGEST_WORD: usize = 100;

pub(crate) struct Vocabulary {
    ids: FxHashMap<String, u32>,
    start: u32,
    separator: u32,
    unknown: u32,
}

/// One input of a model.
pub(crate) struct Sequence {
    pub(crate) tokens: Vec<u32>,
    /// For each token, which of the texts it is from.
    pub(crate) segments: Vec<u32>,
}

impl Vocabulary {
    /// `lines` has a piece on each line.
    pub(crate) fn new(lines: &str) -> anyhow::Result<Self> {
        let ids = FxHashMap::from_iter(lines.lines().map(str::to_owned).zip(0..));
        let id = |piece: &str| ids.get(piece).copied().with_context(|| format!("it has no {piece}"));
        Ok(Self { start: id("[CLS]")?, separator: id("[SEP]")?, unknown: id("[UNK]")?, ids })
    }

    pub(crate) fn encode(&self, texts: &[&str]) -> Sequence {
        let (mut tokens, mut segments) = (vec![self.start], Vec::new());
        for (segment, text) in (0..).zip(texts) {
            let words = spaced(text);
            let pieces =
                words.split_whitespace().flat_map(|word| self.pieces(word).unwrap_or(vec![self.unknown]));
            tokens.extend(pieces.take(MOST_TOKENS).chain([self.separator]));
            segments.resize(tokens.len(), segment);
        }
        Sequence { tokens, segments }
    }

    /// The longest piece that fits, again and again.
    fn pieces(&self, word: &str) -> Option<Vec<u32>> {
        if word.chars().count() > LONGEST_WORD {
            return None;
        }
        let (mut pieces, mut rest) = (Vec::new(), word);
        while !rest.is_empty() {
            let mark = if pieces.is_empty() { "" } else { "##" };
            let mut ends = rest.char_indices().rev().map(|(at, c)| at + c.len_utf8());
            let (id, end) =
                ends.find_map(|end| Some((*self.ids.get(&[mark, &rest[..end]].concat())?, end)))?;
            pieces.push(id);
            rest = &rest[end..];
        }
        Some(pieces)
    }
}

/// In lower case, without accents, and with spaces around what is a word by itself.
fn spaced(text: &str) -> String {
    let mut spaced = String::new();
    for c in text.nfd().flat_map(char::to_lowercase) {
        let group = c.general_category_group();
        let is_ideograph = matches!(c, '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{2fa1f}');
        let is_unseen =
            group == GeneralCategoryGroup::Other || c.general_category() == GeneralCategory::NonspacingMark;
        if c.is_ascii_punctuation() || group == GeneralCategoryGroup::Punctuation || is_ideograph {
            spaced.extend([' ', c, ' ']);
        } else if c.is_whitespace() || !is_unseen {
            spaced.push(c);
        }
    }
    spaced
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_become_the_longest_pieces() {
        let vocabulary = Vocabulary::new("[UNK]\n[CLS]\n[SEP]\nback\nbackup\n##s\ncafe\n?\n’\ns").unwrap();
        let pair = vocabulary.encode(&["Back\u{ad}ups?", "Café’s\tbackx"]);
        assert_eq!(pair.tokens, [1, 4, 5, 7, 2, 6, 8, 9, 0, 2]);
        assert_eq!(pair.segments, [0, 0, 0, 0, 0, 1, 1, 1, 1, 1]);
        let long = "back ".repeat(1000);
        assert!(vocabulary.encode(&[&long, &long]).tokens.len() <= 512);
    }
}
