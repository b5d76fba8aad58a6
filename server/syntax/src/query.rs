//! Tree-sitter's query language, matched against a [`FlatTree`].
//!
//! Tree-sitter's own engine analyses the grammar for each pattern, which costs every run tens of milliseconds
//! for each language, and matches about as slowly as it parses. The tests hold this one to the same results.
//! Repetition, groups of siblings, supertypes and `MISSING` are not supported, and are refused.

mod matching;
mod parse;

use std::sync::OnceLock;

use regex::Regex;

use crate::{FlatNode, Language, flat::ERROR_KIND};

#[derive(Debug)]
pub struct Query {
    capture_names: Vec<String>,
    patterns: Vec<Pattern>,
    /// For each kind of node, the patterns that can start at it. The last is for `ERROR`.
    by_kind: Vec<Vec<usize>>,
}

#[derive(Debug)]
pub struct Pattern {
    /// Where it begins in the query's text.
    pub start: usize,
    /// Those that do not compare text, and so are the caller's to judge.
    pub predicates: Vec<Predicate>,
    root: Term,
    tests: Vec<TextTest>,
}

/// `(#name argument...)`
#[derive(Debug)]
pub struct Predicate {
    pub name: String,
    pub arguments: Vec<Argument>,
}

#[derive(Debug)]
pub enum Argument {
    Capture(usize),
    Text(String),
}

#[derive(Clone, Copy, Debug)]
pub struct Match<'m, 't> {
    pub pattern: usize,
    /// Each with its place among [`Query::capture_names`], in the order of the tree.
    pub captures: &'m [(usize, FlatNode<'t>)],
}

/// What one node must be.
#[derive(Debug, Default)]
struct Term {
    shape: Shape,
    /// 0 for any.
    field: u16,
    captures: Vec<usize>,
    is_optional: bool,
    /// No named node may lie between it and the term before it.
    is_anchored: bool,
    /// It or a term inside it captures.
    has_captures: bool,
}

#[derive(Debug)]
enum Shape {
    Node(NodeShape),
    OneOf(Vec<Term>),
}

impl Default for Shape {
    fn default() -> Self {
        Self::Node(NodeShape::default())
    }
}

#[derive(Debug, Default)]
struct NodeShape {
    /// `None` for any named node but an error.
    kind: Option<u16>,
    children: Vec<Term>,
    absent_fields: Vec<u16>,
    /// No named node may follow the last child.
    is_closed: bool,
}

#[derive(Debug)]
struct TextTest {
    capture: usize,
    wanted: Wanted,
    is_negated: bool,
}

#[derive(Debug)]
enum Wanted {
    OneOf(Vec<Argument>),
    Regex(String, OnceLock<Option<Regex>>),
}

impl Query {
    /// Reads a query that ships with Precedent.
    ///
    /// # Panics
    /// If the query is wrong, which any test that uses it shows.
    pub fn new(language: Language, source: &str) -> Self {
        let grammar = language.grammar();
        let (capture_names, patterns) = parse::patterns(&grammar, source)
            .unwrap_or_else(|error| panic!("a built-in {language:?} query: {error}"));
        let mut by_kind = vec![Vec::new(); grammar.node_kind_count() + 1];
        for (kind, starting) in (0..grammar.node_kind_count() as u16).chain([ERROR_KIND]).zip(&mut by_kind) {
            starting.extend((0..patterns.len()).filter(|&index| patterns[index].root.may_be(kind)));
        }
        Self { capture_names, patterns, by_kind }
    }

    pub fn capture_names(&self) -> &[String] {
        &self.capture_names
    }

    pub fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }

    /// Passes `found` each match at or beneath `top`, in the order of the nodes at which they start.
    pub fn each_match<'t>(&self, top: FlatNode<'t>, mut found: impl FnMut(Match<'_, 't>)) {
        let mut search = matching::Search::default();
        for node in top.descendants() {
            for &pattern in &self.by_kind[usize::from(node.kind_id()).min(self.by_kind.len() - 1)] {
                let Pattern { root, tests, .. } = &self.patterns[pattern];
                search.run(root, node, &mut |captures| {
                    if tests.iter().all(|test| test.holds(captures)) {
                        found(Match { pattern, captures });
                    }
                });
            }
        }
    }
}

impl Term {
    fn may_be(&self, kind: u16) -> bool {
        match &self.shape {
            Shape::Node(node) => node.kind.is_none_or(|own| own == kind),
            Shape::OneOf(terms) => terms.iter().any(|term| term.may_be(kind)),
        }
    }
}

impl TextTest {
    fn holds(&self, captures: &[(usize, FlatNode<'_>)]) -> bool {
        let text_of = |wanted| captures.iter().find(|(name, _)| *name == wanted).map(|(_, node)| node.text());
        let Some(text) = text_of(self.capture) else { return true };
        let is_wanted = match &self.wanted {
            Wanted::OneOf(arguments) => arguments.iter().any(|argument| match argument {
                Argument::Capture(other) => text_of(*other) == Some(text),
                Argument::Text(other) => other == text,
            }),
            Wanted::Regex(source, compiled) => {
                compiled.get_or_init(|| Regex::new(source).ok()).as_ref().is_some_and(|it| it.is_match(text))
            }
        };
        is_wanted != self.is_negated
    }
}
