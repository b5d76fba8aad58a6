//! The form of a statement with its names erased.
//!
//! Some causes are known only from the error, such as a division by zero. What is remembered then is the form of
//! the statement, of those that give it its values, and of its loop and guards. All of that has to recur, under any
//! names, to count as the same cause.

use precedent_base::Span;
use precedent_syntax::Document;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Bound, ECHO, Hit, Outline, Scope, outline, slice, units};
use crate::{checks::is_predictable_call, node::Node, rules::Rule};

/// Changes whenever forms do, so that one remembered by an earlier release matches nothing.
const VERSION: u64 = 2;
/// A form with fewer tokens, such as `return a / b`, fails only by what its caller gives it.
const FEWEST_TOKENS: usize = 8;

/// A form that has failed, and why.
#[derive(Clone, Debug)]
pub(crate) struct Echo {
    pub shape: u64,
    pub rule: &'static Rule,
}

/// The form of each statement in a file that `is_wanted` picks by its head, if the cause of a failure can lie in it.
pub(crate) fn shapes(document: &Document, is_wanted: impl Fn(Span) -> bool) -> Vec<u64> {
    let parts = units::split(document);
    let facts: Vec<_> = parts.iter().flat_map(outline::facts).collect();
    let outline = Outline::new(facts.iter());
    let of_part = |part: &units::Part<'_>| {
        part.with_unit(|unit| {
            let scope = Scope::new(unit, &outline);
            let wanted = statements(&scope).filter(|statement| is_wanted(statement.head())).take(500);
            wanted.filter_map(|statement| shape(&scope, statement)).collect::<Vec<_>>()
        })
    };
    parts.iter().filter_map(of_part).flatten().collect()
}

fn statements<'t>(scope: &Scope<'t>) -> impl Iterator<Item = Node<'t>> + use<'t> {
    slice::statements_in(scope.unit.syntax.root().descendants())
}

pub(super) fn add_echoes(scope: &Scope<'_>, echoes: &[Echo], hits: &mut Vec<Hit>) {
    if !echoes.iter().any(|echo| echo.rule.language == scope.unit.language) || scope.unit.has_error() {
        return;
    }
    for statement in statements(scope) {
        // The statement's own half of the form rules nearly all out, without a look at its surroundings.
        let own = Form::of(scope, statement).digest() >> 32;
        let mut likely = echoes.iter().filter(|echo| echo.shape >> 32 == own).peekable();
        if likely.peek().is_none() {
            continue;
        }
        let (whole, head) = (shape(scope, statement), statement.head());
        for echo in likely.filter(|echo| Some(echo.shape) == whole) {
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

/// The upper half covers the statement; the lower half its feeders, loop and guards. `None` if a value comes from
/// the input, a module or another function, or if there is too little to recognise.
fn shape<'t>(scope: &Scope<'t>, statement: Node<'t>) -> Option<u64> {
    let mut form = Form::of(scope, statement);
    let (own, names) = (form.digest(), form.names.clone());
    let feeders = slice::feeders(statement);
    let is_foreign = |node: Node<'t>| {
        node.kind().starts_with("import_") || node.call().is_some_and(|call| !is_predictable_call(&call))
    };
    if feeders.iter().chain([&statement]).any(|&part| slice::head_of(part).any(is_foreign)) {
        return None;
    }
    feeders.iter().for_each(|feeder| form.add(*feeder, feeder.head().end));
    for node in scope.around(statement).take_while(|node| node.start() < statement.start()) {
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
    let is_telling = form.tokens >= FEWEST_TOKENS || !form.has_unknowns;
    is_telling.then(|| own & !0xffff_ffff | form.digest() >> 32)
}

struct Form<'s, 't> {
    scope: &'s Scope<'t>,
    names: Vec<&'t str>,
    text: String,
    tokens: usize,
    /// It uses a parameter, or a name from outside its function.
    has_unknowns: bool,
}

impl<'s, 't> Form<'s, 't> {
    fn of(scope: &'s Scope<'t>, statement: Node<'t>) -> Self {
        let mut form = Self { scope, names: Vec::new(), text: String::new(), tokens: 0, has_unknowns: false };
        form.add(statement, statement.head().end);
        form
    }

    fn digest(&self) -> u64 {
        xxh3_64_with_seed(self.text.as_bytes(), VERSION)
    }

    fn add(&mut self, node: Node<'t>, end: u32) {
        let is_text = |node: Node<'t>| node.is_any(&["string", "string_literal"]);
        let tokens = node.walk(|node| !is_text(node)).take_while(|token| token.start() < end);
        for token in tokens.filter(|&token| !token.is_comment() && (token.size() == 1 || is_text(token))) {
            // Which strings are equal matters, as it does for a key. What they say does not.
            match if is_text(token) { Some('s') } else { self.role(token) } {
                Some(role) => {
                    self.has_unknowns |= matches!(role, 'p' | 'g');
                    if !self.names.contains(&token.text()) {
                        self.names.push(token.text());
                    }
                    let number = self.names.iter().position(|name| *name == token.text()).unwrap_or_default();
                    self.text += &format!("{role}{number}");
                }
                None => self.text += token.text(),
            }
            self.text.push(' ');
            self.tokens += 1;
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
            None => self.scope.is_defined(token.text()).then_some('g'),
        }
    }
}
