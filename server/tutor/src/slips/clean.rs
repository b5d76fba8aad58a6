//! Looking for slips only where a Python file differs from its last version that had none.

use std::sync::Arc;

use precedent_base::TextChange;
use precedent_syntax::{Document, Language};

use super::{
    Slips,
    python::{self, Indentation},
    tokens::{self, Token},
    unmatched,
};
use crate::analysis::Hit;

const BYTES_BETWEEN_STOPS: u32 = 256;
/// Edits that lie further apart than this are a reason to start from a newer version.
const WIDEST_WINDOW: u32 = 8192;

/// A text in which no check finds anything, not even those that are run only on broken files.
#[derive(Debug)]
pub(super) struct Clean {
    text: Arc<str>,
    stops: Vec<Stop>,
}

/// The start of a logical line, from which a scan can begin or at which it can end.
#[derive(Debug)]
struct Stop {
    offset: u32,
    indentation: Indentation,
}

impl Clean {
    /// `None` if the text is not clean.
    pub(super) fn of(document: &Document, tokens: &[Token<'_>]) -> Option<Self> {
        let mut slips = Slips::new(document, Language::Python);
        let mut indentation = Indentation::default();
        let mut stops = vec![Stop { offset: 0, indentation: indentation.clone() }];
        let mut next_stop = BYTES_BETWEEN_STOPS;
        slips.check_pairs(tokens);
        for line in python::logical_lines(tokens) {
            if line[0].start >= next_stop {
                let offset = document.lines().line_span(document.text(), line[0].line).start;
                stops.push(Stop { offset, indentation: indentation.clone() });
                next_stop = line[0].start + BYTES_BETWEEN_STOPS;
            }
            indentation.scan_line(&mut slips, line, true);
        }
        indentation.end(&mut slips);
        slips.hits.is_empty().then(|| Self { text: document.text().clone(), stops })
    }

    /// What a scan of the whole document would find. `None` if the change may reach beyond its surroundings.
    pub(super) fn scan_change(&self, document: &Document, is_broken: bool) -> Option<Vec<Hit>> {
        let text = document.text();
        let change = TextChange::between(&self.text, text);
        let first = &self.stops[self.stops.partition_point(|stop| stop.offset <= change.old.start) - 1];
        // The second, so that some unchanged lines bring the indentation back to what it was.
        let last = self.stops.get(self.stops.partition_point(|stop| stop.offset <= change.old.end) + 1);
        let end = last.map_or(text.len() as u32, |stop| stop.offset - change.old.end + change.new_end);
        if end - first.offset > WIDEST_WINDOW {
            return None;
        }
        let tokens =
            tokens::split_part(document, Language::Python, (first.offset as usize..end as usize).into())?;
        let open = unmatched(document, &tokens);
        // Which brace is blamed depends on all the others.
        if open.is_some_and(|(token, ..)| !is_broken || token.text == "{") {
            return None;
        }
        let mut slips = Slips::new(document, Language::Python);
        let sound = if is_broken { slips.check_pairs(&tokens) } else { tokens.len() };
        let mut indentation = first.indentation.clone();
        for line in python::logical_lines(&tokens[..sound]) {
            indentation.scan_line(&mut slips, line, is_broken);
        }
        let Some(last) = last.filter(|_| sound == tokens.len()) else {
            indentation.end(&mut slips);
            return Some(slips.hits);
        };
        let is_continued = tokens.last().is_some_and(|token| token.text == "\\");
        (!is_continued && indentation.goes_on_as(&last.indentation)).then_some(slips.hits)
    }
}

#[cfg(test)]
mod tests {
    use precedent_syntax::{Document, Language};

    use crate::{analysis::Hit, slips::Scanner};

    const FUNCTION: &str = "class Shelf:\n    def count(self, books):\n        '''How many.\n\n  Or none.'''\n        total = {\n            1: (2,\n   3)}  # one\n        for book in books:\n            if book \\\n  and total:\n                total += f'{book}'\n        return total\n\n";
    const KEYS: &[&str] = &[
        "(", ")", "[", "]", "{", "}", "'", "'''", "f'{", "\\", "\\\n", "\n", " ", "\t", "    ", ":", "#",
        "“", "if x", "if x:\n", "else if", "&&", "2x", "x", "",
    ];

    fn told(hits: Vec<Hit>) -> Vec<String> {
        let tell = |hit: Hit| format!("{} {} {:?} {:?}", hit.rule.kind, hit.variant, hit.span, hit.hold);
        hits.into_iter().map(tell).collect()
    }

    #[test]
    fn a_scan_of_the_change_equals_one_of_the_whole() {
        let text = FUNCTION.repeat(7);
        let clean = Document::new(Some(Language::Python), &text);
        let mut scanner = Scanner::default();
        assert!(scanner.scan(&clean).is_empty() && scanner.scan(&clean).is_empty());
        let (known, mut random) = (scanner.clean.unwrap(), fastrand::Rng::with_seed(1));
        let mut answered = 0;
        for _ in 0..2000 {
            let (mut edited, mut at) = (text.clone(), random.usize(..=text.len()));
            for _ in 0..random.usize(1..4) {
                let end = (at + random.usize(..3) * random.usize(..6)).min(edited.len());
                let key = KEYS[random.usize(..KEYS.len())];
                edited.replace_range(at..end, key);
                at = (at + key.len() + random.usize(..30)).min(edited.len());
            }
            let document = clean.with_text(&edited);
            let is_broken = document.tree().unwrap().root_node().has_error();
            if let Some(hits) = known.scan_change(&document, is_broken) {
                assert_eq!(told(hits), told(Scanner::default().scan(&document)), "{edited}");
                answered += 1;
            }
        }
        assert!(answered > 1400, "only {answered} changes were scanned by themselves");
    }
}
