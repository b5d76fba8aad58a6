//! What a rule may know about the rest of the file, beyond the unit that it is checking.

use std::hash::BuildHasher;

use precedent_syntax::Language;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::units::Part;
use crate::checks;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub least: usize,
    pub most: usize,
    /// Java's return type.
    pub returns: String,
    pub is_static: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Definition {
    Function(Signature),
    /// `is_unset` is for a private Java field that has no initial value.
    Variable {
        declared: String,
        is_static: bool,
        is_unset: bool,
    },
    Other,
}

/// Something that a unit says about a name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fact {
    Defined(Definition),
    /// Inside a function: through `global` in Python, or as a field in Java.
    Assigned,
    ResultUsed,
    ResultIgnored,
    /// Called with an empty literal at this position.
    GivenEmpty(usize),
    /// Called with the text from `input()` at this position.
    GivenInput(usize),
    /// An attribute is assigned a number, or with `false` anything else.
    HoldsNumber(bool),
    /// Python's `main` is used as a name.
    Named,
    /// A Java method that does nothing but return a calculation.
    OnlyCalculates,
}

#[derive(Debug, Default)]
pub(crate) struct Outline {
    names: FxHashMap<String, Vec<Fact>>,
    defined: u64,
    pub digest: u64,
}

impl Outline {
    /// Defined when the file may have names that cannot be seen, as after `import *`.
    pub(crate) const UNSEEN: &str = "*";
    /// Stands for the set of all defined names.
    pub(crate) const ALL: &str = "";

    pub(crate) fn new<'a>(facts: impl Iterator<Item = &'a (String, Fact)>) -> Self {
        let mut outline = Self::default();
        for (name, fact) in facts {
            let known = outline.names.entry(name.clone()).or_default();
            if matches!(fact, Fact::Defined(_)) {
                outline.defined = outline.defined.wrapping_add(FxBuildHasher.hash_one(name));
            } else if known.contains(fact) {
                continue;
            }
            known.push(fact.clone());
            outline.digest = FxBuildHasher.hash_one((outline.digest, name, fact));
        }
        outline
    }

    pub(super) fn facts(&self, name: &str) -> &[Fact] {
        self.names.get(name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn defined_names(&self) -> impl Iterator<Item = &str> {
        let is_defined = |facts: &[Fact]| facts.iter().any(|fact| matches!(fact, Fact::Defined(_)));
        self.names.iter().filter(move |(_, facts)| is_defined(facts)).map(|(name, _)| name.as_str())
    }

    /// Changes when what is known about `question` does.
    pub(super) fn answer(&self, question: &str) -> u64 {
        if question == Self::ALL {
            return self.defined;
        }
        match question.strip_suffix(super::scope::USES) {
            Some(name) => FxBuildHasher.hash_one(self.facts(name)),
            None => (self.facts(question).iter().filter(|fact| matches!(fact, Fact::Defined(_))))
                .fold(0, |digest, fact| FxBuildHasher.hash_one((digest, fact))),
        }
    }
}

pub(super) fn facts(part: &Part<'_>) -> Vec<(String, Fact)> {
    let mut facts = Vec::new();
    let mut add = |name: &str, fact| facts.push((name.to_owned(), fact));
    let is_read = part.with_unit(|unit| match unit.language {
        Language::Java => checks::java::outline(unit, &mut add),
        _ => checks::python::outline(unit, &mut add),
    });
    if is_read.is_none() || part.pieces.iter().any(|piece| !piece.is_named()) {
        add(Outline::UNSEEN, Fact::Defined(Definition::Other));
    }
    facts
}
