//! The word lists of `tables/english.toml`, and the forms of verbs.

use std::sync::LazyLock;

use precedent_base::words::stem;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Deserializer};

use super::Word;

pub(crate) static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    toml::from_str(include_str!("../../tables/english.toml")).expect("the table of English words is valid")
});

macro_rules! lexicon {
    ($($list:ident)*) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(crate) struct Lexicon {
            $(pub(crate) $list: Phrases,)*
            irregular_past: String,
            synonyms: Vec<String>,
        }
    };
}

lexicon!(firm intending offering tentative obliged asides hedges doubts conditions courtesies supposing reporting
    clause_starts clause_ends personal tasks idle in_meeting immediate outlasting deliverables arranging requests
    assent acceptance refusal stand_ins making finished harmless negations unreal hearsay partial retractions
    receiving nearly dropping dropped postponing determiners prepositions pronouns people_pronouns addressing
    nobody oneself given_names acronyms ordinary
    suggesting speech deferring performing good_news unsaying);

/// Every workspace loads these, so they are slices of one text and not thousands of strings.
#[derive(Default)]
pub(crate) struct Phrases {
    words: FxHashSet<&'static str>,
    /// By first word: the choices for each further word of each phrase.
    longer: FxHashMap<&'static str, Vec<Box<[&'static str]>>>,
}

impl From<String> for Phrases {
    fn from(list: String) -> Self {
        let mut phrases = Self::default();
        for entry in list.leak().split_whitespace() {
            let Some((firsts, rest)) = entry.split_once('_') else {
                phrases.words.extend(entry.split('/'));
                continue;
            };
            for first in firsts.split('/') {
                phrases.longer.entry(first).or_default().push(rest.split('_').collect());
            }
        }
        phrases
    }
}

impl<'de> Deserialize<'de> for Phrases {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::from)
    }
}

impl Phrases {
    /// Whether the word is an entry by itself.
    pub(crate) fn has(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    /// Whether the word is an entry or begins one.
    pub(crate) fn leads(&self, word: &str) -> bool {
        self.has(word) || self.longer.contains_key(word)
    }

    /// The length of the longest entry with which `words` begin.
    pub(crate) fn starts(&self, words: &[Word]) -> Option<usize> {
        let (first, after) = words.split_first().filter(|(first, _)| !first.is_code)?;
        let fits =
            |(choices, word): (&&str, &Word)| *choices == "*" || choices.split('/').any(|it| word == it);
        let rests = self.longer.get(&*first.text).into_iter().flatten();
        rests
            .filter(|rest| rest.len() <= after.len() && rest.iter().zip(after).all(fits))
            .map(|it| it.len() + 1)
            .max()
            .or(self.has(&first.text).then_some(1))
    }

    pub(crate) fn occurs(&self, words: &[Word]) -> bool {
        (0..words.len()).any(|at| self.starts(&words[at..]).is_some())
    }

    /// How many of the first words are entries, or commas between them.
    pub(crate) fn skip(&self, words: &[Word]) -> usize {
        let mut at = 0;
        while let Some(length) = self.starts(&words[at..]).or_else(|| (words.get(at)? == ",").then_some(1)) {
            at += length;
        }
        at
    }
}

static IRREGULAR: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    LEXICON.irregular_past.split_whitespace().filter_map(|pair| pair.split_once(':')).collect()
});

pub(crate) fn is_verb(word: &str) -> bool {
    LEXICON.personal.leads(word) || LEXICON.tasks.has(word)
}

/// Whether a word could be the bare form of a verb that is in no list.
pub(crate) fn may_be_verb(word: &str) -> bool {
    let lists = [
        &LEXICON.determiners,
        &LEXICON.prepositions,
        &LEXICON.clause_starts,
        &LEXICON.clause_ends,
        &LEXICON.conditions,
        &LEXICON.negations,
    ];
    let is_inflected = ["ing", "ed", "ly"].iter().any(|ending| word.ends_with(ending))
        || word.ends_with('s') && !word.ends_with("ss");
    word.len() > 1
        && word.chars().all(|it| it.is_ascii_lowercase() || it == '-')
        && !is_inflected
        && !["be", "was", "were", "are", "all", "both", "what", "where", "how", "why"].contains(&word)
        && !IRREGULAR.contains_key(word)
        && !lists.iter().any(|list| list.has(word))
}

/// "send" for "sent", "file" for "filed".
pub(crate) fn base_of_past(word: &str) -> Option<String> {
    let regular =
        || word.strip_suffix("ed").filter(|root| root.len() > 1 && word != "need").map(base_of_root);
    IRREGULAR.get(word).map(|&base| base.to_owned()).or_else(regular)
}

/// "write" for "writing", if that is a known verb.
pub(crate) fn base_of_gerund(word: &str) -> Option<String> {
    word.strip_suffix("ing").map(base_of_root).filter(|base| is_verb(base))
}

fn base_of_root(root: &str) -> String {
    let shorter = &root[..root.floor_char_boundary(root.len().saturating_sub(1))];
    let forms = [root.to_owned(), format!("{root}e"), shorter.to_owned(), format!("{shorter}y")];
    forms.into_iter().find(|form| is_verb(form)).unwrap_or_else(|| root.to_owned())
}

/// The same text for verbs that mean the same.
pub(crate) fn sense(verb: &str) -> String {
    let group = LEXICON.synonyms.iter().find(|group| group.split(' ').any(|synonym| synonym == verb));
    stem(group.and_then(|group| group.split(' ').next()).unwrap_or(verb))
}
