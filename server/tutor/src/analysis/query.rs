//! Running every rule's query over a unit, in one pass.
//!
//! A pattern captures the place as `@mistake`. Other captures fill the gaps of the page's sentences.
//! Any predicate that tree-sitter does not know is one of the checks in [`crate::checks`].

use std::sync::LazyLock;

use precedent_syntax::{
    Document, Language,
    tree_sitter::{Query, QueryCursor, QueryMatch, QueryPredicateArg, StreamingIterator},
};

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
    capture: u32,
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
    let query = language.query(&source);
    let pattern = |index| {
        let rule = ends[ends.partition_point(|&(end, _)| end <= query.start_byte_for_pattern(index))].1;
        let conditions = query.general_predicates(index).iter().map(|predicate| {
            let name = predicate.operator.trim_end_matches('?');
            let (check, arguments) =
                (checks::find(language, name.trim_start_matches("not-")), &predicate.args[..]);
            let (Some(check), [QueryPredicateArg::Capture(capture), rest @ ..]) = (check, arguments) else {
                panic!("the query of {}: `{name}` is not a check on a capture", rule.kind)
            };
            let arguments = rest.iter().filter_map(|argument| match argument {
                QueryPredicateArg::String(text) => Some(text.to_string()),
                QueryPredicateArg::Capture(_) => None,
            });
            Condition {
                check,
                capture: *capture,
                is_negated: name.starts_with("not-"),
                arguments: arguments.collect(),
            }
        });
        let variant = query.property_settings(index).iter().find_map(|setting| setting.value.as_deref());
        Pattern { rule, variant: variant.unwrap_or_default().to_owned(), conditions: conditions.collect() }
    };
    let patterns = (0..query.pattern_count()).map(pattern).collect();
    Compiled { query, patterns }
}

pub(super) fn hits(scope: &Scope<'_>) -> Vec<Hit> {
    let compiled: &'static Compiled = if scope.is_java() { &JAVA } else { &PYTHON };
    let (mut cursor, mut hits) = (QueryCursor::new(), Vec::new());
    let syntax = scope.unit.syntax;
    for (&piece, &original) in
        scope.unit.pieces.iter().zip(scope.unit.originals).filter(|(piece, _)| piece.size() > 1)
    {
        let mut matches = cursor.matches(&compiled.query, original, syntax.text.as_bytes());
        while let Some(found) = matches.next().filter(|_| syntax.steps.get() < MOST_STEPS) {
            hits.extend(confirm(compiled, found, piece, scope));
        }
    }
    hits
}

fn confirm<'t>(
    compiled: &'static Compiled,
    found: &QueryMatch<'_, 't>,
    piece: Node<'t>,
    scope: &Scope<'t>,
) -> Option<Hit> {
    let (pattern, names) = (&compiled.patterns[found.pattern_index], compiled.query.capture_names());
    let captures = found
        .captures()
        .iter()
        .filter_map(|capture| Some((names[capture.index as usize], scope.unit.syntax.find(capture.node)?)));
    let (variant, captures) = (pattern.variant.as_str(), captures.collect());
    let mut site = Site { scope, mark: piece, variant, arguments: &[], captures, words: Words::new() };
    site.mark = site.capture("mistake")?;
    for condition in &pattern.conditions {
        site.arguments = &condition.arguments;
        let node = site.capture(names[condition.capture as usize])?;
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
    let Some(tree) = document.tree().filter(|_| document.language() == Some(rule.language)) else {
        return false;
    };
    let query = rule.language.query(rule.construct());
    QueryCursor::new().matches(&query, tree.root_node(), document.text().as_bytes()).next().is_some()
}
