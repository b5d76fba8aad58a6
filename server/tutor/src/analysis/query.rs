//! Running every rule's query over a unit, in one pass.
//!
//! A pattern captures the place as `@mistake`. Other captures fill the gaps of the page's sentences.
//! Any predicate that tree-sitter does not know is one of the checks in [`crate::checks`].

use std::sync::LazyLock;

use precedent_syntax::{Argument, Document, FlatTree, Language, Match, Query};

use super::{Hit, Scope};
use crate::{
    checks::{self, Check},
    node::Node,
    rules::{Rule, Wait, Words},
};

/// Some checks compare every use of a name with every other. Past this much work, the rest of a unit gets no hints.
const MOST_STEPS: u64 = 20_000_000;

/// A match that checks may reject, move or describe.
pub(crate) struct Site<'s, 't> {
    pub scope: &'s Scope<'t>,
    pub mark: Node<'t>,
    pub variant: &'static str,
    /// The strings given to the current check.
    pub arguments: &'static [String],
    captures: Vec<(&'static str, Node<'t>)>,
    words: Words,
}

impl<'t> Site<'_, 't> {
    pub(crate) fn capture(&self, name: &str) -> Option<Node<'t>> {
        self.captures.iter().find(|(known, _)| *known == name).map(|&(_, node)| node)
    }

    pub(crate) fn say(&mut self, name: &str, word: impl ToString) {
        self.words.insert(0, (name.to_owned(), word.to_string()));
    }
}

struct Condition {
    check: Check,
    capture: usize,
    is_negated: bool,
    arguments: Vec<String>,
}

struct Pattern {
    rule: &'static Rule,
    variant: String,
    conditions: Vec<Condition>,
}

struct Compiled {
    query: Query,
    patterns: Vec<Pattern>,
}

static PYTHON: LazyLock<Compiled> = LazyLock::new(|| compile(Language::Python));
static JAVA: LazyLock<Compiled> = LazyLock::new(|| compile(Language::Java));

fn compile(language: Language) -> Compiled {
    let (mut source, mut ends) = (String::new(), Vec::new());
    for rule in Rule::of(language) {
        source += rule.query;
        ends.push((source.len(), rule));
    }
    let query = Query::new(language, &source);
    let pattern = |written: &precedent_syntax::Pattern| {
        let rule = ends[ends.partition_point(|&(end, _)| end <= written.start)].1;
        let (settings, checks): (Vec<_>, Vec<_>) =
            written.predicates.iter().partition(|it| it.name == "set!");
        let conditions = checks.into_iter().map(|predicate| {
            let name = predicate.name.trim_end_matches('?');
            let check = checks::find(language, name.trim_start_matches("not-"));
            let (Some(check), [Argument::Capture(capture), rest @ ..]) = (check, &predicate.arguments[..])
            else {
                panic!("the query of {}: `{name}` is not a check on a capture", rule.kind)
            };
            Condition {
                check,
                capture: *capture,
                is_negated: name.starts_with("not-"),
                arguments: rest.iter().filter_map(text).collect(),
            }
        });
        let variant = settings.iter().find_map(|setting| text(setting.arguments.get(1)?));
        Pattern { rule, variant: variant.unwrap_or_default(), conditions: conditions.collect() }
    };
    let patterns = query.patterns().iter().map(pattern).collect();
    Compiled { query, patterns }
}

fn text(argument: &Argument) -> Option<String> {
    if let Argument::Text(text) = argument { Some(text.clone()) } else { None }
}

pub(super) fn hits(scope: &Scope<'_>) -> Vec<Hit> {
    let compiled: &'static Compiled = if scope.is_java() { &JAVA } else { &PYTHON };
    let mut hits = Vec::new();
    for &piece in scope.unit.pieces.iter().filter(|piece| piece.size() > 1) {
        compiled.query.each_match(piece.flat(), |found| {
            if scope.unit.syntax.steps.get() < MOST_STEPS {
                hits.extend(confirm(compiled, found, piece, scope));
            }
        });
    }
    hits
}

fn confirm<'t>(
    compiled: &'static Compiled,
    found: Match<'_, 't>,
    piece: Node<'t>,
    scope: &Scope<'t>,
) -> Option<Hit> {
    let (pattern, names) = (&compiled.patterns[found.pattern], compiled.query.capture_names());
    let captures = found
        .captures
        .iter()
        .map(|(name, node)| (&*names[*name], Node::new(scope.unit.syntax, node.index())));
    let (variant, captures) = (pattern.variant.as_str(), captures.collect());
    let mut site = Site { scope, mark: piece, variant, arguments: &[], captures, words: Words::new() };
    site.mark = site.capture("mistake")?;
    for condition in &pattern.conditions {
        site.arguments = &condition.arguments;
        let node = site.capture(&names[condition.capture])?;
        if (condition.check)(&mut site, node).is_some() == condition.is_negated {
            return None;
        }
    }
    let (mark, statement) = (site.mark, site.mark.statement());
    let function = [mark].into_iter().chain(mark.ancestors()).find(|node| node.is_function());
    let whole = function.unwrap_or(piece);
    let head = statement.head();
    // Error recovery invents and drops code, so a match near an error is not trusted.
    let is_unsound = piece.has_error()
        && (pattern.rule.wait() == Wait::Function
            || mark.ancestors().take_while(|&ancestor| piece.contains(ancestor)).any(Node::is_broken)
            || statement
                .walk(|node| node.has_error())
                .any(|node| node.start() <= head.end && node.is_broken()));
    if is_unsound {
        return None;
    }
    let name = function.map_or("", |function| function.field_text("name"));
    let mut words = site.words;
    words.extend(site.captures.iter().map(|(name, node)| (name.to_string(), node.text().to_owned())));
    words.extend(function.map(|_| ("function".to_owned(), name.to_owned())));
    let span = if mark == statement { head } else { mark.span() };
    let hold = match pattern.rule.wait() {
        Wait::Never => None,
        Wait::Line => Some(head),
        Wait::Function => Some(whole.span()),
    };
    Some(Hit {
        rule: pattern.rule,
        variant: site.variant,
        span,
        statement: head,
        hold,
        function: name.to_owned(),
        words,
    })
}

/// Whether a file uses the construct in which the rule's mistake can be made.
pub(crate) fn uses_construct(rule: &Rule, document: &Document) -> bool {
    let tree = (document.language() == Some(rule.language)).then(|| FlatTree::of(document)).flatten();
    let mut is_used = false;
    if let Some(tree) = tree {
        Query::new(rule.language, rule.construct()).each_match(tree.root(), |_| is_used = true);
    }
    is_used
}
