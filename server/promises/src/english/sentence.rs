//! Sentences and their words. Contractions are written out, and a speaker's ums and stutters are dropped.

use std::{ops::Range, sync::LazyLock};

use precedent_base::{
    Date,
    dates::{self, Phrase},
    text::{one_line, pattern},
};
use regex::Regex;

/// Speech recognition can leave a whole turn without a full stop. This bounds the work on one sentence.
const LONGEST_SENTENCE_BYTES: usize = 700;
const FILLERS: [&str; 9] = ["um", "uh", "er", "erm", "uhm", "mm", "hmm", "mm-hmm", "ah"];
const ABBREVIATIONS: &str = "e.g i.e vs cf mr mrs ms dr prof approx";

#[derive(Clone, Debug)]
pub(crate) struct Word {
    /// In lower case.
    pub(crate) text: String,
    pub(crate) span: Range<usize>,
    pub(crate) is_capital: bool,
    /// Such as "TL".
    pub(crate) is_initials: bool,
    /// It stood between backticks.
    pub(crate) is_code: bool,
    pub(crate) is_quoted: bool,
}

impl PartialEq<str> for Word {
    fn eq(&self, other: &str) -> bool {
        self.text == other
    }
}

impl Word {
    pub(crate) fn is_mark(&self) -> bool {
        !self.text.contains(char::is_alphanumeric)
    }

    /// `choices` are separated by spaces.
    pub(crate) fn is_one_of(&self, choices: &str) -> bool {
        choices.as_bytes().split(|&byte| byte == b' ').any(|choice| self.text.as_bytes() == choice)
    }
}

pub(crate) struct Sentence<'t> {
    pub(crate) text: &'t str,
    pub(crate) words: Vec<Word>,
    pub(crate) dates: Vec<Phrase>,
    pub(crate) said_on: Date,
    /// It has the marks of speech written down word for word.
    pub(crate) is_verbatim: bool,
}

impl<'t> Sentence<'t> {
    pub(crate) fn new(text: &'t str, said_on: Date) -> Self {
        let (words, has_fillers) = words(text);
        let restarts = words
            .windows(4)
            .any(|four| four[0].text == four[2].text && four[1].text == four[3].text && !four[1].is_mark());
        let is_verbatim =
            has_fillers || restarts || text.starts_with("So ") || super::LEXICON.speech.occurs(&words);
        Self { text, words, dates: dates::find(text, said_on), said_on, is_verbatim }
    }

    pub(crate) fn is_question(&self) -> bool {
        self.words.iter().rev().take_while(|word| word.is_mark()).any(|word| word == "?")
    }

    pub(crate) fn bytes(&self, words: Range<usize>) -> Range<usize> {
        let words = &self.words[words];
        words.first().zip(words.last()).map_or(0..0, |(first, last)| first.span.start..last.span.end)
    }

    pub(crate) fn dates_in(&self, words: Range<usize>) -> impl Iterator<Item = &Phrase> {
        let bytes = self.bytes(words);
        self.dates.iter().filter(move |date| bytes.contains(&date.span.start))
    }

    pub(crate) fn date_at(&self, word: usize) -> Option<&Phrase> {
        let start = self.words.get(word)?.span.start;
        self.dates.iter().find(|date| date.span.contains(&start))
    }

    /// The words as they were written, without fillers and without `left_out`.
    pub(crate) fn wording(&self, words: Range<usize>, left_out: Option<&Phrase>) -> String {
        let (mut text, mut end) = (String::new(), None);
        let is_kept = |word: &&Word| left_out.is_none_or(|date| !date.span.contains(&word.span.start));
        for word in self.words[words].iter().filter(is_kept) {
            let is_closing = word.is_one_of(", ) . ; : 's");
            if end.is_some_and(|end| end < word.span.start) && !is_closing && !text.ends_with('(') {
                text.push(' ');
            }
            text += &self.text[word.span.clone()];
            end = Some(word.span.end);
        }
        tidy(&text)
    }
}

/// Whether "on 12 November" is the day of something that a task mentions, and not the day for the task.
pub(crate) fn is_day_of_another(text: &str, date: &Phrase) -> bool {
    static OTHER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?-u:\b)(?:(?:for|about|after|during|following|(?:days?|weeks?|months?) (?:before|ahead of)) (?:the|our|a|an|their|his|her)(?: [\w'’-]+){1,3}",
            r"|(?:that|which|whether) (?:the|our|their|it|they|we)(?: [\w'’-]+){1,7}) $",
        ))
    });
    date.role == dates::Role::Plain
        && text[date.span.clone()].starts_with("on ")
        && OTHER.is_match(&text[..date.span.start])
}

/// One line, without the brackets and marks that cutting something out of it has left.
pub(crate) fn tidy(text: &str) -> String {
    let mut text = one_line(text);
    for (left, right) in
        [("( ", "("), (" )", ")"), ("[ ", "["), (" ]", "]"), (" ,", ","), (",,", ","), (",)", ")")]
    {
        text = text.replace(left, right);
    }
    for empty in [" ()", " []", " [,]", " <>"] {
        text = format!(" {text}").replace(empty, "").trim_start().to_owned();
    }
    let text = text.trim_matches(|c: char| c.is_whitespace() || ",;:-–—|!→".contains(c));
    let text = text.trim_end_matches(['.', '?', ' ', ',', '(']);
    if text.contains('(') { text } else { text.trim_matches([')', ' ', ':']) }.to_owned()
}

pub(crate) fn split(text: &str) -> Vec<Range<usize>> {
    let (mut sentences, mut start, mut is_code) = (Vec::new(), 0, false);
    let mut add = |range: Range<usize>| {
        let (whole, trimmed) = (&text[range.clone()], text[range.clone()].trim());
        let start = range.start + whole.len() - whole.trim_start().len();
        sentences.extend((!trimmed.is_empty()).then_some(start..start + trimmed.len()));
    };
    for (at, character) in text.char_indices() {
        is_code ^= character == '`';
        let is_full_stop = || {
            let before = text[start..at].trim_end_matches(['"', '”', ')']);
            let last = before.rsplit(char::is_whitespace).next().unwrap_or_default().to_lowercase();
            // "Oct. 2" goes on, and "I asked Jan." does not.
            let is_before_day = text[at..].trim_start().starts_with(|it: char| it.is_ascii_digit());
            let is_short = |word: &str| {
                let word = word.trim_start_matches('(');
                ABBREVIATIONS.split(' ').any(|it| it == word)
                    || is_before_day && dates::month_named(word).is_some()
            };
            // "Dana L. to send it".
            let is_initial = || {
                let mut words = before.rsplit(' ');
                let is_name =
                    words.by_ref().take(2).filter(|it| it.starts_with(char::is_uppercase)).count() == 2;
                last.len() == 2
                    && is_name
                    && (words.next().is_none() || text[at..].trim_start().starts_with(char::is_lowercase))
            };
            before.ends_with(['!', '?'])
                || last
                    .strip_suffix('.')
                    .is_some_and(|it| !it.ends_with('.') && !is_short(it) && !is_initial())
        };
        let length = at - start;
        let is_end =
            character.is_whitespace() && (length > LONGEST_SENTENCE_BYTES || !is_code && is_full_stop());
        if is_end || length > 2 * LONGEST_SENTENCE_BYTES {
            add(start..at);
            start = at;
        }
    }
    add(start..text.len());
    sentences
}

/// Also says whether any filler or stutter was dropped.
pub(crate) fn words(text: &str) -> (Vec<Word>, bool) {
    let (mut words, mut at, mut is_quoted, mut is_verbatim) = (Vec::<Word>::new(), 0, false, false);
    while let Some(first) = text[at..].chars().next() {
        let span = at..at + token_length(&text[at..], first);
        let written = &text[span.clone()];
        at = span.end;
        is_quoted = first == '“' || first != '”' && is_quoted != (first == '"');
        let is_code = first == '`' && written.len() > 1;
        let lower = written.trim_matches('`').to_lowercase().replace('’', "'").replace(['–', '—'], "-");
        let is_noise = FILLERS.contains(&&*lower) || written.len() > 2 && matches!(first, '{' | '[');
        let is_initials = super::subject::are_initials(written);
        let is_stutter = first.is_alphabetic()
            && words.last().is_some_and(|last| *last == *lower && !last.is_one_of("will that had do"));
        is_verbatim |= is_noise || is_stutter || lower == "gonna";
        if first.is_whitespace() || is_noise || is_stutter || lower.is_empty() {
            continue;
        }
        let (stem, ending) = if is_code { (&*lower, "") } else { uncontracted(&lower) };
        let is_whole = ending.is_empty() || !lower.starts_with(stem);
        let cut = if is_whole { span.end } else { span.start + written.floor_char_boundary(stem.len()) };
        for (text, span) in [(stem, span.start..cut), (ending, cut..span.end)] {
            let is_capital = first.is_uppercase() && text == stem;
            let is_repeat = text == "i" && words.last().is_some_and(|last| last == "i");
            if !text.is_empty() && !is_repeat {
                words.push(Word { text: text.to_owned(), span, is_capital, is_initials, is_code, is_quoted });
            }
        }
    }
    (words, is_verbatim)
}

fn token_length(rest: &str, first: char) -> usize {
    let closed_by =
        |close: char| rest[1..].char_indices().take(80).find(|it| it.1 == close).map(|it| it.0 + 2);
    let is_noise = |length: &usize| {
        let inner = &rest[1..length - 1];
        first == '{' && inner.chars().all(char::is_alphabetic)
            || ["inaudible", "crosstalk", "laughter", "laughs", "pause"].contains(&inner)
    };
    let after = &rest[first.len_utf8()..];
    let is_ending =
        || ["ll", "m", "ve", "re", "d", "s"].contains(&after.split(' ').next().unwrap_or_default());
    match first {
        '`' => closed_by('`').unwrap_or(1),
        '{' | '[' => closed_by(if first == '{' { '}' } else { ']' }).filter(is_noise).unwrap_or(1),
        _ if first.is_alphanumeric() || "@#".contains(first) || "'’".contains(first) && is_ending() => {
            let continues = |&(at, next): &(usize, char)| {
                let is_inner =
                    after[at + next.len_utf8()..].starts_with(|it: char| it.is_alphanumeric() || it == '/');
                next.is_alphanumeric()
                    || matches!(next, '_' | '\u{300}'..='\u{36f}')
                    || "'’-./:#@".contains(next) && is_inner
            };
            first.len_utf8()
                + after.char_indices().take_while(continues).map(|it| it.1.len_utf8()).sum::<usize>()
        }
        _ => first.len_utf8(),
    }
}

fn uncontracted(word: &str) -> (&str, &str) {
    match word {
        "won't" | "wont" => ("will", "not"),
        "can't" | "cannot" | "cant" => ("can", "not"),
        "havent" | "hasnt" | "didnt" | "dont" | "isnt" | "wasnt" => (&word[..word.len() - 2], "not"),
        "gonna" => ("going", "to"),
        "lemme" => ("let", "me"),
        "let's" => ("let", "us"),
        _ => [
            ("n't", "not"),
            ("'ll", "will"),
            ("'m", "am"),
            ("'ve", "have"),
            ("'re", "are"),
            ("'d", "would"),
            ("'s", "'s"),
        ]
        .into_iter()
        .find_map(|(short, long)| Some((word.strip_suffix(short)?, long)))
        .unwrap_or((word, "")),
    }
}
