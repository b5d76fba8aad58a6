//! The form of a statement with its names erased.
//!
//! Some causes are known only from the error, such as a division by zero. What is remembered then is the form
//! of the statement, its loop and the tests that guard it, so the same code under other names is recognised.

use precedent_base::Span;
use precedent_syntax::Document;
use xxhash_rust::xxh3::xxh3_64;

use super::{Bound, ECHO, Hit, Outline, Scope, outline, units};
use crate::{node::Node, rules::Rule};

/// A form that has failed, and why.
#[derive(Clone, Debug)]
pub(crate) struct Echo {
    pub shape: u64,
    pub rule: &'static Rule,
}

/// The form of each statement in a file that `is_wanted` picks by its head.
pub(crate) fn shapes(document: &Document, is_wanted: impl Fn(Span) -> bool) -> Vec<u64> {
    let parts = units::split(document);
    let facts: Vec<_> = parts.iter().flat_map(outline::facts).collect();
    let outline = Outline::new(facts.iter());
    let of_part = |part: &units::Part<'_>| {
        part.with_unit(|unit| {
            let scope = Scope::new(unit, &outline);
            let wanted = statements(&scope).filter(|statement| is_wanted(statement.head())).take(500);
            wanted.map(|statement| shape(&scope, statement, scope.around(statement))).collect::<Vec<_>>()
        })
    };
    parts.iter().filter_map(of_part).flatten().collect()
}

fn statements<'t>(scope: &Scope<'t>) -> impl Iterator<Item = Node<'t>> + use<'t> {
    let is_statement = |node: &Node<'_>| {
        node.kind().ends_with("_statement") || node.is_any(&["elif_clause", "local_variable_declaration"])
    };
    scope.unit.syntax.root().descendants().filter(is_statement)
}

pub(super) fn add_echoes(scope: &Scope<'_>, echoes: &[Echo], hits: &mut Vec<Hit>) {
    if !echoes.iter().any(|echo| echo.rule.language == scope.unit.language) || scope.unit.has_error() {
        return;
    }
    for statement in statements(scope) {
        // The statement's own half of the form rules nearly all out, without a look at its surroundings.
        let own = shape(scope, statement, std::iter::empty()) >> 32;
        let mut likely = echoes.iter().filter(|echo| echo.shape >> 32 == own).peekable();
        if likely.peek().is_none() {
            continue;
        }
        let (whole, head) = (shape(scope, statement, scope.around(statement)), statement.head());
        for echo in likely.filter(|echo| echo.shape == whole) {
            let is_told =
                |hit: &Hit| hit.statement == head && hit.rule.kind == echo.rule.kind && !hit.is_personal();
            if !hits.iter().any(is_told) {
                hits.push(Hit {
                    rule: echo.rule,
                    variant: ECHO,
                    span: head,
                    statement: head,
                    hold: None,
                    function: statement
                        .function()
                        .map_or("", |function| function.field_text("name"))
                        .to_owned(),
                    words: Vec::new(),
                });
            }
        }
    }
}

/// The upper half covers the statement; the lower half its loop and guards among `around`.
fn shape<'t>(scope: &Scope<'t>, statement: Node<'t>, around: impl Iterator<Item = Node<'t>>) -> u64 {
    let mut form = Form { scope, names: Vec::new(), text: String::new() };
    form.add(statement, statement.head().end);
    let (own, names) = (xxh3_64(form.text.as_bytes()), form.names.clone());
    for node in around.take_while(|node| node.start() < statement.start()) {
        let is_guard = |test: &Node<'t>| {
            names.iter().any(|name| test.mentions(name))
                && (node.contains(statement)
                    || node.has(&[
                        "return_statement",
                        "raise_statement",
                        "throw_statement",
                        "continue_statement",
                        "break_statement",
                    ]))
        };
        if node.contains(statement) && (node.is_loop() || node.kind().starts_with("try_")) {
            form.add(node, node.head().end);
        } else if let Some(test) = node.field("condition").filter(is_guard) {
            form.add(test, test.end());
        }
    }
    own & !0xffff_ffff | xxh3_64(form.text.as_bytes()) >> 32
}

struct Form<'s, 't> {
    scope: &'s Scope<'t>,
    names: Vec<&'t str>,
    text: String,
}

impl<'t> Form<'_, 't> {
    fn add(&mut self, node: Node<'t>, end: u32) {
        let is_text = |node: Node<'t>| node.is_any(&["string", "string_literal"]);
        let tokens = node.walk(|node| !is_text(node)).take_while(|token| token.start() < end);
        for token in tokens.filter(|&token| !token.is_comment() && (token.size() == 1 || is_text(token))) {
            match self.role(token) {
                Some(role) => {
                    if !self.names.contains(&token.text()) {
                        self.names.push(token.text());
                    }
                    let number = self.names.iter().position(|name| *name == token.text()).unwrap_or_default();
                    self.text += &format!("{role}{number}");
                }
                None => self.text += if is_text(token) { "\"\"" } else { token.text() },
            }
            self.text.push(' ');
        }
    }

    /// `None` for anything but a name that the student chose.
    fn role(&self, token: Node<'t>) -> Option<char> {
        let bindings = self.scope.bound(token.of_kind("identifier")?.text());
        if !self.scope.is_read(token) && !bindings.iter().any(|binding| binding.name == token) {
            return None;
        }
        match bindings.first().map(|binding| binding.how) {
            Some(Bound::Parameter) => Some('p'),
            Some(Bound::Loop(_)) => Some('l'),
            Some(_) => Some('v'),
            None => self.scope.is_defined(token.text()).then_some('v'),
        }
    }
}
