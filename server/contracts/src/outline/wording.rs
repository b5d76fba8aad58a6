//! The words that each function or class of a provider has, and those that a change takes from it.

use api_model::{Mark, Name};
use api_source::{
    index::{WordRole, Words, words_of},
    program::{FileId, FunctionRef, Program},
    summary::FunctionIndex,
};
use indexmap::IndexMap;
use precedent_base::RelPath;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Outline;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Wording {
    pub(crate) role: WordRole,
    pub(crate) file: RelPath,
    pub(crate) class: Name,
    pub(crate) function: Name,
    /// The endpoints that are known to run it.
    pub(crate) endpoints: Vec<Name>,
    functions: Vec<FunctionIndex>,
    /// Each once.
    pub(crate) words: Vec<(Name, Mark)>,
}

impl Wording {
    /// Overloads, and the functions that have no name, count as one.
    pub(super) fn all_in(
        program: &Program<'_>,
        file: FileId,
        spelt: impl Fn((Name, Mark)) -> (Name, Mark),
    ) -> Vec<Self> {
        let mut all = IndexMap::<_, Self>::new();
        for Words { role, class, function, words } in words_of(program.code(file)) {
            let function = function.map(|index| FunctionRef { file, index });
            let name = function.map(|function| program.function(function).name).unwrap_or_default();
            let new = || Self {
                role,
                file: program.path(file).clone(),
                class,
                function: name,
                endpoints: Vec::new(),
                functions: Vec::new(),
                words: Vec::new(),
            };
            let held = all.entry((role, class, name)).or_insert_with(new);
            held.functions.extend(function.map(|function| function.index));
            // An enum's constant is its own name.
            held.words.extend(words.into_iter().map(|word| {
                if matches!(role, WordRole::Lookup | WordRole::Header) { spelt(word) } else { word }
            }));
        }
        for wording in all.values_mut() {
            wording.words.sort();
            wording.words.dedup_by_key(|&mut (word, _)| word);
        }
        all.into_values().collect()
    }

    pub(super) fn find_endpoints(&mut self, file: FileId, runs_for: &FxHashMap<FunctionRef, Vec<Name>>) {
        let of_functions =
            self.functions.iter().filter_map(|&index| runs_for.get(&FunctionRef { file, index }));
        self.endpoints = of_functions.flatten().copied().collect();
    }

    fn key(&self) -> (WordRole, &RelPath, Name, Name) {
        (self.role, &self.file, self.class, self.function)
    }

    pub(crate) fn has(&self, word: Name) -> bool {
        self.words.binary_search_by_key(&word, |&(held, _)| held).is_ok()
    }

    /// What a person would call it.
    pub(crate) fn name(&self) -> Name {
        match (self.class.as_str(), self.function.as_str()) {
            ("", "") => self.file.stem().into(),
            (name, "") | ("", name) => name.into(),
            (class, function) => format!("{class}.{function}").into(),
        }
    }
}

impl Outline {
    /// The words that a function or a class has here, and not in `other`.
    pub(crate) fn words_beyond<'o>(&'o self, other: &Self) -> Vec<(&'o Wording, Name, Mark)> {
        let others = FxHashMap::from_iter(other.wordings.iter().map(|wording| (wording.key(), wording)));
        let mut beyond = Vec::new();
        for wording in &self.wordings {
            let twin = others.get(&wording.key());
            let own = wording.words.iter().filter(|&&(word, _)| twin.is_none_or(|twin| !twin.has(word)));
            beyond.extend(own.map(|&(word, mark)| (wording, word, mark)));
        }
        beyond
    }

    pub(crate) fn has_word(&self, roles: &[WordRole], word: Name) -> bool {
        self.wordings.iter().any(|wording| roles.contains(&wording.role) && wording.has(word))
    }

    pub(crate) fn count_members(&self, name: Name) -> usize {
        self.holders.iter().filter(|holder| !holder.is_filling && holder.has(name)).count()
    }
}
