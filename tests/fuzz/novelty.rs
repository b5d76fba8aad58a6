//! Stands in for coverage: an input whose result has a form that none had before has reached new code.

use std::{
    cell::RefCell,
    collections::HashSet,
    fmt::Debug,
    hash::{DefaultHasher, Hash, Hasher},
};

thread_local! {
    static TRAITS: RefCell<HashSet<u64>> = RefCell::default();
}

/// Notes each eight words in a row of a result, which hold a few of its fields and variants. Numbers and quoted text, which only
/// repeat the input, are left out.
pub(crate) fn observe<T: Debug>(result: T) -> T {
    let printed = format!("{result:?}").replace("\\\\", "").replace("\\\"", "");
    let unquoted = printed.split('"').step_by(2);
    let words = unquoted.flat_map(|part| part.split(|c: char| !c.is_ascii_alphabetic()));
    let words = Vec::from_iter(words.filter(|word| word.len() > 1));
    words.windows(8).for_each(note);
    result
}

/// Notes one thing about a result, such as the rule that fired.
pub(crate) fn note(thing: impl Hash) {
    let mut hasher = DefaultHasher::new();
    thing.hash(&mut hasher);
    TRAITS.with_borrow_mut(|traits| traits.insert(hasher.finish()));
}

/// All that this thread has noted since it was last asked.
pub(crate) fn take_traits() -> HashSet<u64> {
    TRAITS.take()
}
