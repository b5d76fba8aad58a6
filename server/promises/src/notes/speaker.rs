//! The label that says who is speaking, in the forms that people and recorders write.

use std::sync::LazyLock;

use precedent_base::{
    Date, dates,
    text::{one_line, pattern},
};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::Voice;
use crate::{
    english::{
        LEXICON,
        subject::{are_initials, has_ending_of_word, is_ordinary},
    },
    people,
};

const TIME: &str = r"[\[(]?[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?:[.,][0-9]+)?(?: ?[AP]M)?[\])]?";
const DEVICES: [&str; 6] = ["phone", "ipad", "macbook", "laptop", "galaxy", "pixel"];
const PARTICLES: [&str; 10] = ["van", "von", "de", "der", "den", "da", "di", "del", "la", "bin"];

static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        // "From Dana to Everyone:", "<dana>", "[dana]" or "(Dana)".
        r"From\s+([^:]{1,60}?)\s+[tT]o [^:]{1,60}:",
        r"<([^>\s]{1,40})>",
        r"[\[(]([^\]):]{2,60})[\])](?:\s+TIME|:?\s)",
        // "Dana (Acme) 10:02:", and "Dana  10:02" alone on its line.
        r"([^:：]{1,80}?)\s*(TIME)?\s*[:：](?:\s|$)",
        r"([^:]{1,60}?)\s+(TIME)\s*$",
    ];
    pattern(&format!(r"^\s*(TIME\s+)?(?:{})\s*", forms.join("|")).replace("TIME", TIME))
});

pub(super) struct Label {
    pub(super) voice: Voice,
    /// Where what was said starts.
    pub(super) end: usize,
    pub(super) has_time: bool,
}

/// With `is_expected`, as in captions, any label is a speaker's.
pub(super) fn label(line: &str, is_expected: bool) -> Option<Label> {
    let found = LABEL.captures(line)?;
    let written = [2, 3, 4, 5, 7].into_iter().find_map(|group| found.get(group))?;
    let has_time = [1, 6, 8].into_iter().any(|group| found.get(group).is_some());
    let name = plain_name(written.as_str());
    let is_placeholder = people::is_oneself(&name)
        || people::is_nobody(&name) && name.len() > 3 && !LEXICON.ordinary.has(&name.to_lowercase());
    let is_trusted = is_expected && !name.contains('\'') && name.split(' ').count() <= 4;
    (is_placeholder || is_trusted || is_name(&name)).then(|| Label {
        voice: voice(&name),
        end: found.get_match().end(),
        has_time,
    })
}

pub(super) fn voice(written: &str) -> Voice {
    let name = plain_name(written.split(" @").next().unwrap_or(written));
    match people::real(&name) {
        Some(name) => Voice::Named(name),
        None if people::is_oneself(&name) => Voice::Oneself,
        None => Voice::Anonymous(name),
    }
}

/// "Dana Lee" for "Lee, Dana (she/her) | Acme".
pub(super) fn plain_name(written: &str) -> String {
    let name = written.split(['(', '|', '[', '<']).next().unwrap_or_default();
    let name = name.split(" - ").next().unwrap_or_default().trim().trim_matches(['_', '"', '\'']);
    // A recorder shows a telephone's name: "Dana's iPhone".
    let device = name
        .split_once(['\'', '’'])
        .filter(|(_, rest)| DEVICES.iter().any(|it| rest.to_lowercase().contains(it)));
    let name = device.map_or(name, |(owner, _)| owner);
    let is_given = |name: &str| LEXICON.given_names.has(&name.to_lowercase());
    let name = match name.split_once(", ") {
        Some((last, first)) if !last.contains(' ') && (!is_given(last) || is_given(first)) => {
            format!("{first} {last}")
        }
        _ => name.to_owned(),
    };
    one_line(&name).nfc().collect()
}

/// "Acme" in "Call with Acme, Oct 2".
pub(super) fn other_side(title: &str, today: Date) -> Option<String> {
    let title = one_line(title);
    let (_, rest) = title.split_once(" with ").or_else(|| title.split_once(" w/ "))?;
    let rest = &rest[..dates::find(rest, today).first().map_or(rest.len(), |date| date.span.start)];
    let words = rest
        .split([',', ':', '(', '|'])
        .next()?
        .split(' ')
        .take_while(|word| word.starts_with(char::is_uppercase));
    people::real(&words.collect::<Vec<_>>().join(" ")).filter(|name| is_name(name))
}

/// "Owner: Dana", on a line of its own under an item.
pub(super) fn named_as_owner(line: &str) -> Option<Voice> {
    let (label, name) = line.split_once(':')?;
    let roles = ["owner", "assignee", "assigned", "who", "responsible", "lead", "dri", "token"];
    let is_role = label.split_whitespace().count() < 5
        && label.split_whitespace().any(|it| roles.contains(&&*it.to_lowercase()));
    Some(plain_name(name)).filter(|name| is_role && is_owner(name)).map(|name| voice(&name))
}

/// As [`is_name`], in a list of actions, where a label is as often a topic: "Release Scoping", "Documentation".
pub(super) fn is_owner(name: &str) -> bool {
    let first = name.split(' ').next().unwrap_or_default();
    let lower = first.to_lowercase();
    is_name(name)
        && (LEXICON.given_names.has(&lower)
            || are_initials(first)
            || !is_ordinary(&lower) && !has_ending_of_word(&lower))
}

/// Whether a label names a person rather than a topic.
pub(super) fn is_name(name: &str) -> bool {
    let words: Vec<_> = name.split(' ').collect();
    let is_spelled_as_one = name.starts_with(|c: char| c.is_alphabetic() || c == '@')
        && name.chars().all(|c| c.is_alphanumeric() || " .-_@'’".contains(c));
    let is_word =
        |word: &str| is_ordinary(&word.to_lowercase()) && !LEXICON.given_names.has(&word.to_lowercase());
    let is_capitalised = |word: &&str| !word.starts_with(char::is_lowercase) || PARTICLES.contains(word);
    is_spelled_as_one
        && match words[..] {
            [only] => are_initials(only) || !is_word(only),
            [first, ..] if is_word(first) && name.contains(|c: char| c.is_ascii_digit()) => false,
            _ => {
                words.len() <= 4 + usize::from(name.contains(" @"))
                    && words.iter().all(is_capitalised)
                    && !words.iter().all(|word| is_word(word))
            }
        }
}
