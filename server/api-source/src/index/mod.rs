//! What a file says without following any value: the names that it reads and from what, its paths, and what it declares.
//!
//! It is linear in the file and has no limit, so whatever flow loses is still a candidate.

mod exchange;
mod forms;
mod groups;
mod handling;
mod outline;
mod reads;
mod strings;
mod words;
mod written;

use api_model::{Name, NameMap, http::is_header_like};

use crate::program::Program;

pub use self::{
    exchange::{Exchange, Lookup, Spelling},
    groups::groups_of,
    outline::{Holder, Outline},
    reads::{FileIndex, Receiver},
    words::{WordRole, Words, words_of},
    written::Written,
};

/// Whether a string could be a URL or a part of one.
pub fn is_path_like(text: &str) -> bool {
    let is_media_type =
        ["application/", "text/", "image/", "multipart/"].iter().any(|start| text.starts_with(start));
    text.contains('/')
        && !is_media_type
        && !text.contains([' ', '<', '\n'])
        && text.contains(char::is_alphabetic)
}

/// Whether a string could be the name of a field.
pub fn is_key_like(text: &str) -> bool {
    text.len() <= 60
        && text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// Whether a string could be one of the few values that a field takes, as opposed to prose, a path or a pattern.
pub fn is_value_like(text: &str) -> bool {
    (1..=48).contains(&text.len())
        && text.starts_with(char::is_alphanumeric)
        && text.matches(' ').count() < 3
        && text.chars().all(|c| c.is_alphanumeric() || "_-.: ".contains(c))
}

/// Whether a name is written as a constant's is: `TOKEN_TTL`.
pub(crate) fn is_shouted(name: &str) -> bool {
    name.len() > 1 && !name.contains(char::is_lowercase)
}

/// The keys that constants stand for, by the constants' names. A name with several values has none.
pub fn constant_keys(program: &Program<'_>) -> NameMap<Option<Name>> {
    let mut keys = NameMap::<Option<Name>>::default();
    for code in program.files.iter().map(|file| file.code) {
        for field in
            code.classes.iter().flat_map(|class| &class.fields).filter(|field| is_shouted(&field.name))
        {
            let text = field.initial.and_then(|index| code.functions[index as usize].only_result()?.text());
            if let Some(key) = text.filter(|text| is_key_like(text) || is_header_like(text)) {
                keys.entry(field.name)
                    .and_modify(|held| *held = held.filter(|held| *held == key))
                    .or_insert(Some(key));
            }
        }
    }
    keys
}
