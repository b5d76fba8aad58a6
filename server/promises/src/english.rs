//! Rules of English: what a sentence undertakes, what it reports, and whether two tasks are one.

pub(crate) mod gist;
pub(crate) mod item;
mod lexicon;
pub(crate) mod report;
pub(crate) mod sentence;
pub(crate) mod subject;
pub(crate) mod undertaking;

pub(crate) use lexicon::{LEXICON, base_of_gerund, base_of_past, is_verb, sense};
pub(crate) use sentence::{Sentence, Word};
