//! The names of one unit, and its view of the rest of the file.

use std::cell::RefCell;

use precedent_syntax::Language;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Definition, Fact, Outline, Signature, Unit};
use crate::{checks, node::Node};

/// Marks a question about how a name is used, which changes far more often than how it is defined.
pub(super) const USES: char = '?';

/// How a name gets its value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bound<'t> {
    Parameter,
    To(Node<'t>),
    /// By `+=` or the like.
    Updated,
    /// As a variable of this loop.
    Loop(Node<'t>),
    /// Declared `global` or `nonlocal`, so other code can change it.
    Shared,
    Imported,
    Other,
}

#[derive(Clone, Copy)]
pub(crate) struct Binding<'t> {
    pub name: Node<'t>,
    pub how: Bound<'t>,
    /// In Python its function, class or comprehension, if any. In Java the node within which it is visible.
    pub owner: Option<Node<'t>>,
}

pub(crate) struct Scope<'t> {
    pub unit: &'t Unit<'t>,
    /// In source order.
    pub bindings: FxHashMap<&'t str, Vec<Binding<'t>>>,
    /// The identifiers that read a variable, by index, each with its owner as in [`Binding`].
    pub reads: FxHashMap<u32, Option<Node<'t>>>,
    /// The Python names whose type the code asks for, which shows that it expects more than one.
    pub inspected: FxHashSet<&'t str>,
    outline: &'t Outline,
    asked: RefCell<FxHashSet<String>>,
}

impl<'t> Scope<'t> {
    pub(crate) fn new(unit: &'t Unit<'t>, outline: &'t Outline) -> Self {
        let (bindings, reads, inspected) = Default::default();
        let mut scope = Self { unit, bindings, reads, inspected, outline, asked: RefCell::default() };
        match unit.language {
            Language::Java => checks::java::bind(&mut scope),
            _ => checks::python::bind(&mut scope),
        }
        scope
    }

    pub(crate) fn is_java(&self) -> bool {
        self.unit.language == Language::Java
    }

    pub(crate) fn add(&mut self, name: Node<'t>, how: Bound<'t>, owner: Option<Node<'t>>) {
        self.bindings.entry(name.text()).or_default().push(Binding { name, how, owner });
    }

    pub(crate) fn add_read(&mut self, name: Node<'t>, owner: Option<Node<'t>>) {
        self.reads.insert(name.index, owner);
    }

    pub(crate) fn bound(&self, name: &str) -> &[Binding<'t>] {
        let (bindings, steps) =
            (self.bindings.get(name).map_or(&[][..], Vec::as_slice), &self.unit.syntax.steps);
        steps.set(steps.get() + bindings.len() as u64);
        bindings
    }

    pub(crate) fn is_read(&self, node: Node<'t>) -> bool {
        self.reads.contains_key(&node.index)
    }

    /// The code that can run together with `node`: its function, or all the code outside definitions.
    pub(crate) fn around(&self, node: Node<'t>) -> impl Iterator<Item = Node<'t>> + use<'t> {
        node.owner().own()
    }

    pub(crate) fn definitions(&self, name: &str) -> impl Iterator<Item = &'t Definition> + use<'t> {
        self.ask(name);
        self.outline.facts(name).iter().filter_map(|fact| match fact {
            Fact::Defined(definition) => Some(definition),
            _ => None,
        })
    }

    pub(crate) fn is_defined(&self, name: &str) -> bool {
        self.definitions(name).next().is_some()
    }

    /// The file's only definition of `name`.
    pub(crate) fn definition(&self, name: &str) -> Option<&'t Definition> {
        let mut all = self.definitions(name);
        all.next().filter(|_| all.next().is_none())
    }

    pub(crate) fn signature(&self, name: &str) -> Option<&'t Signature> {
        match self.definition(name)? {
            Definition::Function(signature) => Some(signature),
            _ => None,
        }
    }

    pub(crate) fn is_known(&self, name: &str, fact: &Fact) -> bool {
        self.ask(&format!("{name}{USES}"));
        self.outline.facts(name).contains(fact)
    }

    /// Whether a name that is not found is really missing.
    pub(crate) fn sees_every_name(&self) -> bool {
        !self.unit.inherits && !self.unit.has_error() && !self.is_defined(Outline::UNSEEN)
    }

    /// The name in this unit or file that `typed` is most likely a misspelling of.
    pub(crate) fn near_miss(&self, typed: &str) -> Option<&'t str> {
        self.ask(Outline::ALL);
        let names = self.bindings.keys().copied().chain(self.outline.defined_names());
        let names = names.filter(|name| *name != typed && name.len() > 1 && !name.contains('.'));
        precedent_base::words::near_misses(typed, names).first().copied().filter(|_| typed.len() > 1)
    }

    fn ask(&self, question: &str) {
        let mut asked = self.asked.borrow_mut();
        if !asked.contains(question) {
            asked.insert(question.to_owned());
        }
    }

    pub(super) fn into_asked(self) -> FxHashSet<String> {
        self.asked.into_inner()
    }
}
