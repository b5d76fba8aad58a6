//! What a call is given.

use api_model::{Mark, Name};
use api_source::program::Site;

use crate::value::{Atom, TypeId, Value};

/// The evaluated arguments of a call.
#[derive(Clone, Debug, Default)]
pub struct Arguments {
    pub positional: Vec<Value>,
    pub named: Vec<(Name, Value, Mark)>,
    /// What `**` spreads.
    pub keywords: Value,
    pub site: Site,
    /// The last word of what was called.
    pub name: Name,
    /// The type argument, as in `get<Course>`.
    pub ty: Option<TypeId>,
    /// Where each argument stands, if it is a string: a key is a better place to point at than the call.
    pub key_marks: Vec<Mark>,
    /// The last word of what a method is called on.
    pub receiver: Name,
    /// One of them is written as the status of a failure.
    pub has_failure: bool,
}

impl Arguments {
    pub fn new(site: Site, positional: impl IntoIterator<Item = Value>) -> Self {
        Self { positional: positional.into_iter().collect(), site, ..Self::default() }
    }

    pub fn at(&self, index: usize) -> Value {
        self.positional.get(index).cloned().unwrap_or_default()
    }

    pub fn count(&self) -> usize {
        self.positional.len() + self.named.len()
    }

    pub fn last(&self) -> Value {
        self.positional.last().cloned().unwrap_or_default()
    }

    /// Empty if there is none of that name.
    pub fn keyword(&self, name: &str) -> Value {
        self.named(name).cloned().unwrap_or_default()
    }

    pub fn site_of(&self, index: usize) -> Site {
        self.key_marks.get(index).map_or(self.site, |&mark| Site { mark, ..self.site })
    }

    pub fn named(&self, name: &str) -> Option<&Value> {
        self.named.iter().find(|(key, ..)| key == name).map(|(_, value, _)| value)
    }

    /// The argument at `index`, else the one with one of these names.
    pub fn at_or(&self, index: usize, names: &[&str]) -> Value {
        self.positional
            .get(index)
            .or_else(|| names.iter().find_map(|name| self.named(name)))
            .cloned()
            .unwrap_or_default()
    }

    pub fn all(&self) -> impl Iterator<Item = &Value> {
        self.positional.iter().chain(self.named.iter().map(|(_, value, _)| value))
    }

    pub fn atoms(&self, mut keep: impl FnMut(Atom) -> bool) -> Value {
        self.all().flat_map(Value::atoms).filter(|&atom| keep(atom)).collect()
    }

    pub fn after(&self, skipped: usize) -> Self {
        Self { positional: self.positional.iter().skip(skipped).cloned().collect(), ..self.clone() }
    }
}
