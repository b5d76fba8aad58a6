//! Who a clause is about, and how sure it is that a word names a person.

use super::{LEXICON, Sentence, Word, is_verb, lexicon::may_be_verb};
use crate::people::People;

const ENDINGS_OF_WORDS: [&str; 19] = [
    "ed", "ing", "ly", "tion", "tions", "sion", "ment", "ments", "able", "ible", "ful", "ness", "ity", "ive",
    "ous", "ance", "ities", "ship", "ware",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Actor {
    Speaker,
    We,
    Named(Vec<String>, Naming),
    /// "He", "she" or "they".
    Other,
    /// The clause has none, as in "Will send it."
    Implied,
}

/// Why a word is taken for a name, the weakest reason first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Naming {
    /// It is no English word that we know, as with a user name.
    Unusual,
    Capitalised,
    Known,
}

pub(crate) fn naming(word: &Word, people: &People) -> Option<Naming> {
    let text = word.text.as_str();
    if text.starts_with('@') {
        return (text.len() > 1 && !word.is_code).then_some(Naming::Known);
    }
    let is_ordinary = is_ordinary(text);
    let is_known = people.knows(text) || LEXICON.given_names.has(text);
    let is_spelled_as_one = text.starts_with(char::is_alphabetic) && !text.contains(['/', ':', '#']);
    if word.is_code || !is_spelled_as_one || text.chars().count() < 2 {
        None
    } else if is_known && (word.is_capital || !is_ordinary && text != "will") {
        Some(Naming::Known)
    } else if word.is_initials {
        Some(Naming::Capitalised)
    } else if is_ordinary || has_ending_of_word(text) || is_tag(text, people) {
        None
    } else {
        Some(if word.is_capital { Naming::Capitalised } else { Naming::Unusual })
    }
}

/// "Next-major" and "tech_debt" are made of words, where "dana-dev" and "so-yeon" are people.
fn is_tag(word: &str, people: &People) -> bool {
    let parts = || word.split(['-', '_']);
    let is_word = |part: &str| part.len() > 2 && (is_ordinary(part) || has_ending_of_word(part));
    let is_name = |part: &str| !is_ordinary(part) && (people.knows(part) || LEXICON.given_names.has(part));
    parts().any(is_word) && !parts().any(is_name)
}

/// "Voted" has one. So has "Javed", which is why a short word must also have a known stem.
pub(crate) fn has_ending_of_word(word: &str) -> bool {
    let is_short_past = word.len() == 5
        && word.ends_with("ed")
        && super::base_of_past(word).is_some_and(|it| is_ordinary(&it) || is_ordinary(&format!("{it}e")));
    is_short_past || word.len() > 5 && ENDINGS_OF_WORDS.iter().any(|ending| word.ends_with(ending))
}

/// "DL", or "MdJ" for a name with a particle.
pub(crate) fn are_initials(written: &str) -> bool {
    (2..=3).contains(&written.len())
        && written.bytes().all(|it| it.is_ascii_alphabetic())
        && written.ends_with(char::is_uppercase)
        && !LEXICON.acronyms.has(&written.to_lowercase())
        && !(written.len() == 3 && is_ordinary(&written.to_lowercase()))
}

pub(crate) fn is_ordinary(word: &str) -> bool {
    let lists = [
        &LEXICON.ordinary,
        &LEXICON.deliverables,
        &LEXICON.idle,
        &LEXICON.nobody,
        &LEXICON.oneself,
        &LEXICON.asides,
        &LEXICON.clause_starts,
        &LEXICON.prepositions,
        &LEXICON.determiners,
        &LEXICON.people_pronouns,
    ];
    let is_listed = |word: &str| is_verb(word) || lists.iter().any(|list| list.has(word));
    is_listed(word) || !LEXICON.given_names.has(word) && word.strip_suffix('s').is_some_and(is_listed)
}

/// The name that starts at word `at`, and how many words it has.
pub(crate) fn name_at(
    sentence: &Sentence<'_>,
    at: usize,
    people: &People,
) -> Option<(String, usize, Naming)> {
    let (first, after) = sentence.words.get(at..)?.split_first()?;
    let how = naming(first, people).filter(|_| sentence.date_at(at).is_none())?;
    // "Will offer to help" has a verb where "Will offers to help" has a name.
    let is_modal = |next: &Word| {
        !next.is_capital
            && (may_be_verb(&next.text) || next.is_one_of("be not also"))
            && !next.is_one_of("will can should may must")
    };
    if first == "will" && after.first().is_some_and(is_modal) {
        return None;
    }
    let is_surname = |(index, word): &(usize, &Word)| {
        let is_word = is_ordinary(&word.text) && !people.knows_surname(&word.text);
        let is_initial = *index == 0 && word.text.len() == 1 && word.text != "i";
        (first.is_capital || people.knows_surname(&word.text))
            && word.is_capital
            && (!is_word || is_initial)
            && sentence.date_at(at + 1 + index).is_none()
    };
    let length = 1 + after.iter().enumerate().take(2).take_while(is_surname).count();
    Some((sentence.text[sentence.bytes(at..at + length)].trim_start_matches('@').to_owned(), length, how))
}

/// The subject that ends before word `end`, and where it starts.
pub(crate) fn before(sentence: &Sentence<'_>, end: usize, people: &People) -> Option<(Actor, usize)> {
    let words = &sentence.words;
    let is_aside = |word: &&Word| LEXICON.asides.has(&word.text);
    let end = end - words[..end].iter().rev().take_while(is_aside).count();
    let Some(last) = end.checked_sub(1) else { return Some((Actor::Implied, 0)) };
    match words[last].text.as_str() {
        "i" => Some((Actor::Speaker, last)),
        "we" => Some((Actor::We, last)),
        "he" | "she" | "they" => {
            let said = words[..last].iter().rposition(|word| word != "that");
            let said = said.filter(|&at| LEXICON.reporting.has(&words[at].text));
            let first = name_at(sentence, 0, people)
                .filter(|(_, _, how)| *how == Naming::Known && words[last] != *"they");
            let is_alone =
                |length: usize| (length..last).all(|at| naming(&words[at], people) != Some(Naming::Known));
            let first = first
                .filter(|name| is_alone(name.1))
                .map(|(name, _, how)| (Actor::Named(vec![name], how), last));
            said.and_then(|at| names_before(sentence, at, people)).or(first).or(Some((Actor::Other, last)))
        }
        // "Dana read it and will reply."
        "and" | "but" | "so" | "," | ";" | "-" | ":" | "(" => {
            let is_preamble = LEXICON.clause_starts.skip(words) >= last;
            let first = name_at(sentence, 0, people).filter(|(_, length, how)| {
                *how == Naming::Known || *how == Naming::Capitalised && *length == last && words[last] == *"-"
            });
            match first {
                _ if words[..last].iter().any(|word| word == "i") => Some((Actor::Speaker, end)),
                Some((name, _, how)) => Some((Actor::Named(vec![name], how), end)),
                None => (is_preamble || words[last].is_mark()).then_some((Actor::Implied, end)),
            }
        }
        _ => names_before(sentence, end, people),
    }
}

/// "Dana Lee", "Dana and @bo".
fn names_before(sentence: &Sentence<'_>, mut end: usize, people: &People) -> Option<(Actor, usize)> {
    let name_ending_at = |end: usize| {
        let found =
            |length| name_at(sentence, end.checked_sub(length)?, people).filter(|name| name.1 == length);
        [3, 2, 1].into_iter().find_map(found)
    };
    let (name, length, how) = name_ending_at(end)?;
    let mut names = vec![name];
    end -= length;
    while end > 0
        && (sentence.words[end - 1].is_one_of("and & +")
            || names.len() > 1 && sentence.words[end - 1] == *",")
    {
        let is_alike = |name: &(String, usize, Naming)| name.2 >= how.min(Naming::Capitalised);
        let earlier = name_ending_at(end - 1).filter(is_alike);
        let Some((name, length, _)) = earlier.filter(|name| starts_clause(sentence, end - 1 - name.1)) else {
            break;
        };
        names.insert(0, name);
        end -= length + 1;
    }
    let is_placed = if how == Naming::Unusual {
        end == 0 || sentence.words[end - 1].is_one_of(": ; -")
    } else {
        starts_clause(sentence, end)
    };
    is_placed.then_some((Actor::Named(names, how), end))
}

pub(crate) fn starts_clause(sentence: &Sentence<'_>, at: usize) -> bool {
    at.checked_sub(1).is_none_or(|before| {
        let word = &sentence.words[before];
        word.is_mark() || LEXICON.clause_starts.has(&word.text) || sentence.date_at(before).is_some()
    })
}

/// The person whom a task names as its recipient: "send Dana the deck", "follow up with Dana".
pub(crate) fn recipient(task: &Sentence<'_>, people: &People) -> Option<String> {
    (1..task.words.len()).find_map(|at| {
        let (name, length, how) = name_at(task, at, people)?;
        let (before, after) = (&task.words[at - 1], task.words.get(at + length));
        let is_object = at == 1 && LEXICON.addressing.has(&before.text);
        let is_addressed = task.words[0]
            .is_one_of("reach talk speak follow check sync meet chat reply respond")
            || LEXICON.addressing.has(&task.words[0].text)
            || task.words[0].is_one_of("share forward deliver");
        let least = if is_addressed && before != "for" { Naming::Capitalised } else { Naming::Known };
        let stands_alone = after.is_none_or(|next| {
            let lists = [&LEXICON.determiners, &LEXICON.prepositions, &LEXICON.clause_ends];
            next.is_mark() || lists.iter().any(|list| list.has(&next.text)) || next.is_one_of("know posted")
        });
        let is_placed = is_object || before.is_one_of("to for") || before == "with" && is_addressed;
        let is_clear = stands_alone || how == Naming::Known && after.is_some_and(|next| next != "'s");
        (is_placed && how >= least && is_clear).then_some(name)
    })
}
