//! Runs a language's flow query, and tells for each node what form it has and which nodes are its parts.

use std::sync::OnceLock;

use api_model::Name;
use precedent_syntax::{Argument, FlatNode as Node, Language, Pattern, Query};
use serde::{Deserialize, de::IntoDeserializer};
use smallvec::SmallVec;

/// Deeper code is not followed, which keeps every recursion over a summary shallow.
pub(super) const MAX_DEPTH: u32 = 400;

/// A capture without a dot.
///
/// - `Tag` is a Go struct's tag. `Unfinished` parses but is half-typed, and `Prose` is an error that hides no code.
/// - `Outer` is Python's `global`. Each child of a `Branch` may not run, and `When` runs for some actions of a view set.
/// - A `String` joins its children. An `Element` is JSX, and a `Test` part on a member or a call marks `?.`.
/// - `Equal` with one operand tests for null, and with a `Test` part is a case of a switch.
/// - `Then` is a block whose value is its last statement's, `Chain` C#'s `a?.b`, and `Record` an object of no class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[rustfmt::skip]
pub(super) enum Form {
    Package, Import, Export, Class, Field, Function, Lambda, Parameter, Annotation, Tag, Unfinished, Prose,
    Block, Declare, Assign, Append, Delete, Outer, Loop, Branch, When, Return, Then, Throw,
    Name, This, Super, String, Literal, Integer, Number, Boolean, Null, Type, Template,
    Member, Chain, Index, Call, New, Record, Reference, Element, Cast, Pair, Spread, Object, List, Tuple, Comprehension,
    Join, Format, Either, Choice, Equal, Unequal, Same, Effects,
}

/// What follows the dot in a capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[rustfmt::skip]
pub(super) enum Part {
    Name, Alias, Module, Default, Everything, Modifiers, Variables, Base, Body, Extent, Type, Value, Values, Text,
    Parameters, Receiver, Constructor, Target, Rest, Keywords, Field, Source, Object, Key, Callee, Arguments, Test,
}

#[derive(Clone, Copy)]
enum Capture {
    Whole(Form),
    Part(Part),
    /// Named with a leading underscore, for a predicate.
    Aside,
}

struct FlowQuery {
    query: Query,
    captures: Vec<Capture>,
    /// For each pattern, the words of its `#set!`.
    keywords: Vec<Vec<Name>>,
}

macro_rules! query_file {
    ($path:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../queries/", $path))
    };
}

fn query_sources(language: Language) -> &'static [&'static str] {
    const SCRIPT: &str = query_file!("javascript/flow.scm");
    const JSX: &str = query_file!("javascript/flow-jsx.scm");
    const TYPES: &str = query_file!("typescript/flow.scm");
    match language {
        Language::Java => &[query_file!("java/flow.scm")],
        Language::Python => &[query_file!("python/flow.scm")],
        Language::JavaScript => &[SCRIPT, query_file!("javascript/flow-plain.scm"), JSX],
        Language::TypeScript => &[SCRIPT, TYPES],
        Language::Tsx => &[SCRIPT, TYPES, JSX],
        Language::Kotlin => &[query_file!("kotlin/flow.scm")],
        Language::Go => &[query_file!("go/flow.scm")],
        Language::CSharp => &[query_file!("csharp/flow.scm")],
    }
}

impl FlowQuery {
    fn of(language: Language) -> &'static Self {
        static COMPILED: [OnceLock<FlowQuery>; Language::ALL.len()] = [const { OnceLock::new() }; _];
        COMPILED[language as usize].get_or_init(|| {
            let query = Query::new(language, &query_sources(language).concat());
            let captures = query.capture_names().iter().map(|name| capture_named(name)).collect();
            let word =
                |it: &Argument| if let Argument::Text(word) = it { Some(Name::from(word)) } else { None };
            let words = |pattern: &Pattern| {
                pattern.predicates.iter().flat_map(|it| &it.arguments).filter_map(word).collect()
            };
            Self { keywords: query.patterns().iter().map(words).collect(), query, captures }
        })
    }
}

fn capture_named(name: &str) -> Capture {
    let word = IntoDeserializer::<serde::de::value::Error>::into_deserializer;
    let capture = match name.split_once('.') {
        _ if name.starts_with('_') => Ok(Capture::Aside),
        Some((_, part)) => Part::deserialize(word(part)).map(Capture::Part),
        None => Form::deserialize(word(name)).map(Capture::Whole),
    };
    capture.unwrap_or_else(|error| panic!("the capture @{name} of a built-in query: {error}"))
}

pub(super) struct Matched<'t> {
    pub(super) form: Form,
    pattern: usize,
    parts: SmallVec<[(Part, Node<'t>); 3]>,
    pub(super) keywords: Vec<Name>,
}

impl<'t> Matched<'t> {
    pub(super) fn has(&self, keyword: &str) -> bool {
        self.keywords.iter().any(|held| held == keyword)
    }

    pub(super) fn has_part(&self, node: Node<'t>) -> bool {
        self.parts.iter().any(|&(_, part)| part == node)
    }

    pub(super) fn part(&self, wanted: Part) -> Option<Node<'t>> {
        self.parts(wanted).next()
    }

    pub(super) fn parts(&self, wanted: Part) -> impl Iterator<Item = Node<'t>> {
        self.parts.iter().filter(move |(part, _)| *part == wanted).map(|(_, node)| *node)
    }
}

pub(super) struct Forms<'t> {
    /// For each node, its place in `matched`.
    index: Vec<u32>,
    matched: Vec<Matched<'t>>,
}

impl<'t> Forms<'t> {
    pub(super) fn beneath(root: Node<'t>, language: Language) -> Self {
        let flow = FlowQuery::of(language);
        let nodes = root.size() as usize;
        let mut forms = Self { index: vec![u32::MAX; nodes], matched: Vec::with_capacity(nodes / 2) };
        flow.query.each_match(root, |found| {
            let (mut whole, mut parts) = (None, SmallVec::new());
            for &(name, node) in found.captures {
                match flow.captures[name] {
                    Capture::Whole(form) => whole = Some((form, node)),
                    Capture::Part(part) => parts.push((part, node)),
                    Capture::Aside => {}
                }
            }
            if let Some((form, node)) = whole {
                let keywords = flow.keywords[found.pattern].clone();
                forms.add(node, Matched { form, pattern: found.pattern, parts, keywords });
            }
        });
        forms
    }

    /// Patterns that agree on a node's form pool their parts, so an optional part can have its own pattern.
    fn add(&mut self, node: Node<'t>, new: Matched<'t>) {
        let at = &mut self.index[node.index() as usize];
        *at = (*at).min(self.matched.len() as u32);
        match self.matched.get_mut(*at as usize) {
            None => self.matched.push(new),
            Some(held) if held.form == new.form => {
                held.pattern = held.pattern.min(new.pattern);
                held.keywords.extend(new.keywords);
                for part in new.parts {
                    if !held.parts.contains(&part) {
                        held.parts.push(part);
                    }
                }
            }
            Some(held) if new.pattern < held.pattern => *held = new,
            Some(_) => {}
        }
    }

    /// The first syntax error that could hide code. Grammars stumble over some valid text, which hides none.
    pub(super) fn first_error(&self, root: Node<'t>, is_lenient: bool) -> Option<Node<'t>> {
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            let is_text = matches!(self.form(node), Some(Form::Prose))
                || (self.form(node) == Some(Form::String) && !node.text().contains('\n'));
            if node.has_error() && !is_text && !(is_lenient && self.confines_errors(node)) {
                if node.is_broken() {
                    let inner = |node: &Node<'t>| node.parts().find(|part| part.has_error());
                    return std::iter::successors(Some(node), inner).last();
                }
                let count = pending.len();
                pending.extend(node.parts().filter(|part| part.has_error()));
                if pending.len() == count {
                    return Some(node);
                }
                pending[count..].reverse();
            }
        }
        None
    }

    /// Whether an error in it costs a statement or a type, and no member.
    fn confines_errors(&self, node: Node<'t>) -> bool {
        let is_separator = node.is_broken() && node.text().trim().is_empty();
        let is_inner =
            |form| matches!(form, Form::Block | Form::Then | Form::Lambda | Form::Parameter | Form::Null);
        let is_whole =
            |(matched, last): (&Matched<'t>, Node<'t>)| matched.form != Form::Block || !last.is_broken();
        let matched = self.of(node).filter(|it| is_inner(it.form));
        (is_separator && node.kind() != "}" && node.kind() != ")")
            || matched.zip(node.parts().last()).is_some_and(is_whole)
    }

    pub(super) fn of(&self, node: Node<'t>) -> Option<&Matched<'t>> {
        self.matched.get(self.index[node.index() as usize] as usize)
    }

    pub(super) fn form(&self, node: Node<'t>) -> Option<Form> {
        self.of(node).map(|matched| matched.form)
    }
}

#[cfg(test)]
mod tests {
    use super::{FlowQuery, Language};

    #[test]
    fn every_query_compiles_with_known_captures() {
        for language in Language::ALL {
            assert!(FlowQuery::of(language).query.patterns().len() > 1);
        }
    }
}
