//! Telling when two names are one person.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

use crate::english::{LEXICON, subject::are_initials};

#[derive(Clone, Debug, Default)]
pub(crate) struct People {
    /// By key.
    spellings: FxHashMap<String, String>,
    /// The keys of the full names that one word could stand for: "dana" and "danalee" for "dana lee".
    short_forms: FxHashMap<String, BTreeSet<String>>,
    /// The same for spellings that could also be words, and so never make a word a name: "dana l", "dlee", "lee", "DL".
    aliases: FxHashMap<String, BTreeSet<String>>,
    surnames: FxHashSet<String>,
}

/// "Dana Lee", "@dana.lee" and "dana_lee@example.com" have one key. So have "DanaL" and "Dana L.", "Zoë" and "Zoe".
fn key(name: &str) -> String {
    let mut local = unaccented(name.trim_start_matches('@').split('@').next().unwrap_or_default());
    if matches!(local.as_bytes(), [.., _, _, before, last] if before.is_ascii_lowercase() && last.is_ascii_uppercase())
    {
        local.insert(local.len() - 1, ' ');
    }
    local.to_lowercase().split([' ', '.', '_']).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

fn unaccented(name: &str) -> String {
    name.nfd().filter(|it| !matches!(it, '\u{300}'..='\u{36f}')).nfc().collect()
}

/// "Speaker 2" and "Unknown" name nobody.
pub(crate) fn is_nobody(name: &str) -> bool {
    let key = key(name);
    let mut parts =
        key.split([' ', '-', '#']).map(|part| part.trim_end_matches(|c: char| c.is_ascii_digit()));
    let is_numbered_user = key.starts_with("user") && key != "user";
    let is_label = |part: &str| {
        part.chars().count() < 2 || LEXICON.nobody.has(part) || is_numbered_user && part == "user"
    };
    parts.all(is_label) && !is_oneself(name)
}

pub(crate) fn is_oneself(name: &str) -> bool {
    LEXICON.oneself.has(&key(name))
}

/// A name that may be stored as an owner.
pub(crate) fn real(name: &str) -> Option<String> {
    (!is_nobody(name) && !is_oneself(name)).then(|| name.trim().trim_start_matches('@').to_owned())
}

impl People {
    /// A list of attendees may give a handle too: "Dana Lee @dlee".
    pub(crate) fn add(&mut self, name: &str) {
        let (name, handle) = name.split_once(" @").unwrap_or((name, ""));
        let (handle, key, Some(name)) = (key(handle), key(name), real(name)) else { return };
        if !handle.is_empty() && handle != key {
            self.short_forms.entry(handle).or_default().insert(key.clone());
        }
        if let Some((first, rest)) = key.split_once(' ') {
            for short in [first.to_owned(), key.replace(' ', "")] {
                self.short_forms.entry(short).or_default().insert(key.clone());
            }
            self.surnames.extend(rest.split(' ').map(str::to_owned));
            let last = rest.rsplit(' ').next().unwrap_or(rest);
            let initial = |part: &str| String::from_iter(part.chars().next());
            let initials = key.split([' ', '-']).map(initial).collect::<String>().to_uppercase();
            let aliases =
                [format!("{first} {}", initial(last)), initial(first) + last, last.to_owned(), initials];
            for alias in
                aliases.into_iter().filter(|it| last.chars().count() > 1 && !LEXICON.given_names.has(it))
            {
                self.aliases.entry(alias).or_default().insert(key.clone());
            }
        }
        let spelling = self.spellings.entry(key).or_insert_with(|| name.clone());
        if !spelling.starts_with(char::is_uppercase) && name.starts_with(char::is_uppercase) {
            *spelling = name;
        }
    }

    /// `word` is in lower case.
    pub(crate) fn knows(&self, word: &str) -> bool {
        let holds = |word: &str| self.spellings.contains_key(word) || self.short_forms.contains_key(word);
        holds(word) || !word.is_ascii() && holds(&unaccented(word))
    }

    /// Whether a label is some spelling of a known name.
    pub(crate) fn recognises(&self, name: &str) -> bool {
        self.knows(&key(name)) || !self.fuller_keys(name).is_empty()
    }

    /// "Dana" is one person where "Dana L" and "Dana Lee" are both known.
    fn fuller_keys(&self, name: &str) -> BTreeSet<&String> {
        let key = key(name);
        let keys = self
            .short_forms
            .get(&key)
            .or_else(|| self.aliases.get(&key))
            .or_else(|| self.aliases.get(&name.to_uppercase()).filter(|_| are_initials(name)));
        let fullest = |key| {
            self.aliases.get(key).filter(|keys| keys.len() == 1).and_then(BTreeSet::first).unwrap_or(key)
        };
        keys.into_iter().flatten().map(fullest).collect()
    }

    pub(crate) fn knows_surname(&self, word: &str) -> bool {
        self.surnames.contains(word) || !word.is_ascii() && self.surnames.contains(&unaccented(word))
    }

    /// The full names that `name` could be short for.
    pub(crate) fn candidates(&self, name: &str) -> Vec<&str> {
        self.fuller_keys(name).into_iter().map(|key| self.spellings[key].as_str()).collect()
    }

    /// The full name where only one fits, else the name as it is.
    pub(crate) fn resolve(&self, name: &str) -> String {
        let (key, fuller) = (key(name), self.fuller_keys(name));
        let only = fuller.first().copied().filter(|_| fuller.len() == 1);
        self.spellings.get(only.unwrap_or(&key)).map_or(name, String::as_str).to_owned()
    }

    pub(crate) fn are_one(&self, a: &str, b: &str) -> bool {
        a == b || key(&self.resolve(a)) == key(&self.resolve(b))
    }

    pub(crate) fn names(&self) -> BTreeSet<String> {
        self.spellings.values().map(|name| self.resolve(name)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{People, real};

    #[test]
    fn a_first_name_is_the_full_name_only_while_one_fits() {
        let mut people = People::default();
        people.add("Dana Lee");
        assert!(
            [
                "dana",
                "@dana.lee",
                "danalee",
                "dana_lee@example.com",
                "DanaL",
                "Dana L.",
                "DL",
                "dlee",
                "Dána"
            ]
            .iter()
            .all(|it| people.are_one(it, "Dana Lee"))
        );
        people.add("Dana Roy");
        assert_eq!(people.resolve("Dana"), "Dana");
        assert!(!people.are_one("Dana", "Dana Lee"));
    }

    #[test]
    fn a_placeholder_is_no_name() {
        for label in [
            "I",
            "me",
            "User",
            "user 2",
            "Speaker",
            "Speaker 1",
            "SPEAKER_00",
            "Speaker B",
            "Unknown Speaker",
            "",
        ] {
            assert_eq!(real(label), None, "{label}");
        }
        assert_eq!(real("User Research").as_deref(), Some("User Research"));
    }
}
