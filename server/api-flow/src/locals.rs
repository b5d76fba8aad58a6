//! The variables of a running function. After a branch, each may hold what it held before.

use rustc_hash::FxHashMap;

use crate::value::Value;

pub struct Locals {
    values: Vec<Value>,
    /// For each open branch, the earlier values of what it has assigned to. It costs nothing for the others.
    replaced: Vec<FxHashMap<usize, Value>>,
}

impl Locals {
    pub fn new(count: usize) -> Self {
        Self { values: vec![Value::default(); count], replaced: Vec::new() }
    }

    pub fn get(&self, at: usize) -> &Value {
        &self.values[at]
    }

    pub fn set(&mut self, at: usize, value: Value) {
        let earlier = std::mem::replace(&mut self.values[at], value);
        self.keep_earlier(at, earlier);
    }

    pub fn is_in_branch(&self) -> bool {
        !self.replaced.is_empty()
    }

    pub fn enter_branch(&mut self) {
        self.replaced.push(FxHashMap::default());
    }

    pub fn leave_branch(&mut self) {
        for (at, earlier) in self.replaced.pop().unwrap_or_default() {
            self.values[at].add(&earlier);
            self.keep_earlier(at, earlier);
        }
    }

    fn keep_earlier(&mut self, at: usize, earlier: Value) {
        if let Some(replaced) = self.replaced.last_mut() {
            replaced.entry(at).or_insert(earlier);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Locals, Value};

    #[test]
    fn a_branch_adds_its_last_value_to_the_one_before_it() {
        let of = |texts: &[&str]| texts.iter().map(|text| Value::text(text)).collect::<Value>();
        let mut locals = Locals::new(2);
        locals.set(0, of(&["before"]));
        locals.set(1, of(&["untouched"]));
        locals.enter_branch();
        locals.enter_branch();
        locals.set(0, of(&["first"]));
        locals.set(0, of(&["inner"]));
        locals.leave_branch();
        assert_eq!(*locals.get(0), of(&["before", "inner"]));
        locals.set(0, of(&["outer"]));
        locals.leave_branch();
        assert_eq!([locals.get(0), locals.get(1)], [&of(&["before", "outer"]), &of(&["untouched"])]);
    }
}
