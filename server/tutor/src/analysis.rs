//! Finding every rule's matches in a file. After an edit, only the definitions that changed are queried again.

mod file;
mod outline;
mod query;
mod scope;
mod shape;
mod slice;
mod units;

use std::sync::Arc;

use precedent_base::Span;
use precedent_syntax::{Document, Language};
use rustc_hash::FxHashMap;

use self::units::Part;
pub(crate) use self::{
    file::{file_hits, is_library_module},
    outline::{Definition, Fact, Outline, Signature},
    query::{Site, uses_construct},
    scope::{Binding, Bound, Scope},
    shape::{Echo, shapes},
    slice::{feeders, head_of, names_in, statements_in, written_by},
    units::Unit,
};
use crate::{
    notebook,
    rules::{Rule, Words},
    slips::Scanner,
};

/// The variant of a hit that repeats the form of a statement that once failed.
pub(crate) const ECHO: &str = "echo";

const MOST_HIDDEN: usize = 2000;

/// A place that has the shape of a mistake.
#[derive(Clone, Debug)]
pub(crate) struct Hit {
    pub rule: &'static Rule,
    /// Which form of the mistake; empty for the usual one.
    pub variant: &'static str,
    pub span: Span,
    /// The statement around it, without nested statements.
    pub statement: Span,
    /// While the student edits within this, the code is unfinished and the hint waits.
    pub hold: Option<Span>,
    /// Empty outside functions.
    pub function: String,
    pub words: Words,
}

impl Hit {
    pub(crate) fn is_personal(&self) -> bool {
        self.variant == ECHO || self.rule.is_personal(self.variant)
    }

    pub(crate) fn word(&self, name: &str) -> Option<&str> {
        self.words.iter().find(|(known, _)| known == name).map(|(_, word)| word.as_str())
    }
}

/// What is known of one unit's text, wherever in the file it moves.
#[derive(Debug)]
struct Entry {
    facts: Arc<[(String, Fact)]>,
    checked: Option<Checked>,
}

#[derive(Debug)]
struct Checked {
    hits: Vec<Hit>,
    /// Where the unit's pieces started when `hits` were found.
    starts: Vec<u32>,
    /// What the rules asked about the rest of the file, and a digest of each answer.
    asked: Vec<(String, u64)>,
    outline: u64,
}

/// The matches in one file, kept from version to version.
#[derive(Debug, Default)]
pub(crate) struct Analysis {
    entries: FxHashMap<u64, Entry>,
    outline: Outline,
    facts: Vec<Arc<[(String, Fact)]>>,
    echoes: Vec<u64>,
    slips: Scanner,
    /// How many units the last update had to query.
    pub queried: usize,
}

impl Analysis {
    /// Every hit in a file, in order, whether or not it would be shown.
    pub(crate) fn of(document: &Document) -> Vec<Hit> {
        Self::default().update(document, &[])
    }

    pub(crate) fn update(&mut self, document: &Document, echoes: &[Echo]) -> Vec<Hit> {
        if !matches!(document.language(), Some(Language::Python | Language::Java)) {
            return Vec::new();
        }
        if !self.echoes.iter().eq(echoes.iter().map(|echo| &echo.shape)) {
            self.echoes = echoes.iter().map(|echo| echo.shape).collect();
            self.entries.clear();
        }
        let units = units::split(document);
        let mut earlier = std::mem::take(&mut self.entries);
        for unit in &units {
            self.entries.entry(unit.key).or_insert_with(|| {
                earlier
                    .remove(&unit.key)
                    .unwrap_or_else(|| Entry { facts: outline::facts(unit).into(), checked: None })
            });
        }
        // What a syntax error hides now will be back in a keystroke or two.
        if earlier.len() < MOST_HIDDEN && document.tree().is_some_and(|tree| tree.root_node().has_error()) {
            self.entries.extend(earlier);
        }
        let facts: Vec<_> = units.iter().map(|unit| self.entries[&unit.key].facts.clone()).collect();
        let is_same = |(old, new): (&Arc<_>, &Arc<_>)| Arc::ptr_eq(old, new) || old == new;
        if facts.len() != self.facts.len() || !self.facts.iter().zip(&facts).all(is_same) {
            self.outline = Outline::new(facts.iter().flat_map(|facts| facts.iter()));
        }
        self.facts = facts;

        self.queried = 0;
        let mut hits = self.slips.scan(document);
        // Past such a slip the parser's blocks are a guess, and so are scopes and flow.
        let is_structural =
            |hit: &&Hit| matches!(hit.rule.kind, "bad-indentation" | "mixed-tabs" | "unbalanced-bracket");
        let sound_until =
            hits.iter().filter(is_structural).map(|hit| hit.statement.start).min().unwrap_or(u32::MAX);
        for unit in &units {
            let Some(entry) = self.entries.get_mut(&unit.key) else { continue };
            let outline = &self.outline;
            entry.checked.take_if(|checked| {
                checked.outline != outline.digest
                    && checked.asked.iter().any(|(name, answer)| outline.answer(name) != *answer)
            });
            let checked = entry.checked.get_or_insert_with(|| {
                self.queried += 1;
                check(unit, outline, echoes)
            });
            checked.outline = outline.digest;
            let found = checked.hits.iter().map(|hit| moved(hit, &checked.starts, unit));
            hits.extend(found.filter(|hit| hit.hold.is_none_or(|hold| hold.end <= sound_until)));
        }
        hits.retain(|hit| {
            let is_unused_value = matches!(hit.rule.kind, "result-discarded" | "comparison-as-statement");
            !(is_unused_value && hit.function.is_empty() && notebook::ends_cell(document, hit.statement.end))
        });
        // A window's loop runs until the window is closed.
        let has_window = || ["turtle", "tkinter", "pygame"].iter().any(|name| document.text().contains(name));
        hits.retain(|hit| hit.variant != "no-exit" || !has_window());
        hits.sort_by_key(|hit| (hit.span, hit.is_personal(), hit.rule.kind));
        hits.dedup_by_key(|hit| (hit.span, hit.rule.kind));
        hits
    }
}

fn check(part: &Part<'_>, outline: &Outline, echoes: &[Echo]) -> Checked {
    let found = part.with_unit(|unit| {
        let scope = Scope::new(unit, outline);
        let mut hits = query::hits(&scope);
        shape::add_echoes(&scope, echoes, &mut hits);
        (hits, scope.into_asked())
    });
    let (hits, asked) = found.unwrap_or_default();
    let asked = asked.into_iter().map(|name| (outline.answer(&name), name));
    Checked {
        hits,
        starts: part.pieces.iter().map(|piece| piece.start_byte() as u32).collect(),
        asked: asked.map(|(answer, name)| (name, answer)).collect(),
        outline: outline.digest,
    }
}

fn moved(hit: &Hit, old_starts: &[u32], part: &Part<'_>) -> Hit {
    let piece = old_starts.partition_point(|&start| start <= hit.span.start).saturating_sub(1);
    let shift =
        |offset: u32| (offset + part.pieces[piece].start_byte() as u32).saturating_sub(old_starts[piece]);
    let shift = |span: Span| Span { start: shift(span.start), end: shift(span.end) };
    Hit { span: shift(hit.span), statement: shift(hit.statement), hold: hit.hold.map(shift), ..hit.clone() }
}

#[cfg(test)]
mod tests {
    use super::{Analysis, Document, Hit, Language};

    fn places(hits: &[Hit]) -> Vec<(&str, u32, u32)> {
        hits.iter().map(|hit| (hit.rule.kind, hit.span.start, hit.span.end)).collect()
    }

    #[test]
    fn an_edit_queries_only_what_it_affects() {
        let text = "def a():\n    return 1\n\nclass C:\n    def b(self, ys):\n        return ys[len(ys)]\n\ndef c():\n    return limit\n";
        let mut document = Document::new(Some(Language::Python), text);
        let mut analysis = Analysis::default();
        assert_eq!(analysis.update(&document, &[]).len(), 2);
        for (old, new, queried, hits) in [
            ("return 1", "return 1 + 22", 1, 2),
            ("def a", "\n\n# A note.\ndef a", 0, 2),
            ("def c", "limit = 3\ndef c", 2, 1),
        ] {
            document = document.with_text(&document.text().replace(old, new));
            let found = analysis.update(&document, &[]);
            assert_eq!((analysis.queried, found.len()), (queried, hits), "{new}");
            assert_eq!(places(&found), places(&Analysis::of(&document)));
        }
    }

    #[test]
    fn typing_a_file_key_by_key_equals_a_fresh_start() {
        let python = "import math\nn = input()\ndef f(xs, k=1):\n    for i in range(len(xs) + 1):\n        print(xs[i], é)\nx = f([]) + n\n";
        let java = "class A {\n  int n;\n  static int f(int[] a) {\n    if (a[a.length] > n) return 1 / 0;\n  }\n}\n";
        for (language, text) in [(Language::Python, python), (Language::Java, java)] {
            let (mut document, mut analysis) = (Document::new(Some(language), ""), Analysis::default());
            for (end, _) in text.char_indices() {
                document = document.with_text(&text[..end]);
                assert_eq!(places(&analysis.update(&document, &[])), places(&Analysis::of(&document)));
            }
        }
    }

    #[test]
    fn deep_nesting_is_skipped_without_overflow() {
        let text = format!("def f(x):\n    return {}x{}\n", "(".repeat(20_000), ")".repeat(20_000));
        assert!(Analysis::of(&Document::new(Some(Language::Python), &text)).is_empty());
    }
}
