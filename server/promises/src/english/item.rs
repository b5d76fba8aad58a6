//! A line that is known to be a task, such as a TODO or an action item: taking its owner and its date out of it.

use std::{ops::Range, sync::LazyLock};

use precedent_base::{
    Date,
    dates::{self, Phrase, Role},
    text::pattern,
};
use regex::Regex;

use super::{
    LEXICON, Sentence, is_verb,
    lexicon::may_be_verb,
    sentence::{self, Word, tidy},
    subject::{self, Actor, Naming},
};
use crate::people::{self, People};

pub(crate) struct Item {
    /// `Implied` if it names none.
    pub(crate) actor: Actor,
    pub(crate) task: String,
    pub(crate) due: Option<Phrase>,
}

/// The fields of Obsidian Tasks, Dataview and todo.txt that are no deadline.
static OTHER_FIELDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:[⏳🛫✅➕❌]\x{FE0F}?|(?-u:\b)(?:[aA]dded|[cC]reated|[wW]ritten|scheduled|start|completion|t):{0,2}) ?[0-9]{4}-[0-9]{2}-[0-9]{2}|🔁[a-z0-9 ]*|[⏫🔼🔽🔺⏬]",
    )
});
static DUE_SIGN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[📅📆🗓]\x{FE0F}?|@due\(|due::|DEADLINE: ?<|[eE]xpires:?"));
/// "Dana/Bo", which would be one word.
static SLASHED_NAMES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\W*@?[A-Z][\w .]{0,24}(?:/ ?@?[A-Z]\w{0,24})+(?: [A-Z]\w*\.?)?(?:\s*[:–—\])-]| to | will )")
});
static GROUP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\W*(?i-u:(?:all|everyone|everybody|(?:the )?(?:team|group|board|committee|chairs))(?: [a-z]+){0,3}?)[\])]?(?: ?[:–—]| ?-+ | to | will )",
    )
});
static LABELLED_OWNER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?-u:\b)(?:[oO]wner|[aA]ssignee|[aA]ssigned to|[wW]ho)(?::{1,2} *|=)([^,;|)\]]+)")
});

impl Item {
    /// With `is_code`, the line is a comment, where "today" and "2023-05-15" are often no deadline.
    pub(crate) fn read(line: &str, said_on: Date, people: &People, is_code: bool) -> Self {
        // What is taken out becomes spaces, so that positions stay true.
        let mut text = line.to_owned();
        OTHER_FIELDS.find_iter(line).for_each(|field| blank(&mut text, field.range()));
        for sign in DUE_SIGN.find_iter(line) {
            text.replace_range(sign.range(), &format!("{:1$}", "due", sign.len()));
        }
        if let Some(names) =
            SLASHED_NAMES.find(line).filter(|_| !is_code && !opens_with_verb(line.trim_start()))
        {
            text.replace_range(names.range(), &text[names.range()].replace('/', "&"));
        }
        let due =
            due_date(&text, said_on, is_code).or_else(|| bracketed_date(&text, said_on).filter(|_| !is_code));
        if let Some(due) = &due {
            let is_closed =
                line[due.span.clone()].contains(['(', '<']) && text[due.span.end..].starts_with([')', '>']);
            blank(&mut text, due.span.start..due.span.end + usize::from(is_closed));
        }
        let labelled =
            LABELLED_OWNER.captures(&text).map(|found| (found.get_match().range(), tidy(&found[1])));
        let sentence = Sentence::new(&text, said_on);
        let owner = labelled
            .map(|(range, name)| (range, actor(vec![name])))
            .or_else(|| GROUP.find(&text).filter(|_| !is_code).map(|group| (group.range(), Actor::We)))
            .or_else(|| leading_owner(&sentence, people, is_code))
            .or_else(|| trailing_owner(&sentence, people, is_code))
            .or_else(|| later_owner(&text, said_on, people).filter(|_| !is_code));
        let (range, actor) = owner.unwrap_or((0..0, Actor::Implied));
        blank(&mut text, range);
        let task = tidy(&text);
        let bare = ["To ", "to ", "will ", "Will ", "Please ", "please "]
            .iter()
            .find_map(|lead| task.strip_prefix(lead));
        let bare = bare.filter(|rest| !is_code && rest.starts_with(char::is_lowercase));
        Self { actor, task: lower_first(bare.unwrap_or(&task)), due }
    }

    pub(crate) fn starts_with_verb(&self) -> bool {
        opens_with_verb(&self.task)
    }

    pub(crate) fn may_start_with_verb(&self) -> bool {
        let first = self.task.split(' ').next().unwrap_or_default().to_lowercase();
        self.starts_with_verb()
            || may_be_verb(&first) && !subject::is_ordinary(&first) && !subject::has_ending_of_word(&first)
    }
}

/// A verb that is in no list shows by its object: "negotiate the lease".
fn opens_with_verb(task: &str) -> bool {
    let mut words = task.split(' ');
    let (first, next) = (words.next().unwrap_or_default().to_lowercase(), words.next().unwrap_or_default());
    is_verb(&first) || may_be_verb(&first) && ["the", "a", "an", "our"].contains(&next)
}

fn blank(text: &mut String, range: Range<usize>) {
    text.replace_range(range.clone(), &" ".repeat(range.len()));
}

fn lower_first(task: &str) -> String {
    let first = task.split(' ').next().unwrap_or_default();
    if opens_with_verb(task) { first.to_lowercase() + &task[first.len()..] } else { task.to_owned() }
}

fn actor(names: Vec<String>) -> Actor {
    match &names[..] {
        [name] if people::is_oneself(name) => Actor::Speaker,
        _ => Actor::Named(names, Naming::Known),
    }
}

fn due_date(text: &str, said_on: Date, is_code: bool) -> Option<Phrase> {
    let is_due = |date: &Phrase| {
        let (before, after) = (text[..date.span.start].trim_end(), text[date.span.end..].trim_start());
        let is_set_apart = !before.contains(char::is_alphanumeric)
            || before.ends_with([',', '(', '[', '-', ':', '–', '—', ')', ']', '|'])
            || before.rsplit(' ').next().is_some_and(|word| word.starts_with('@'));
        let lead = text[date.span.clone()].split(' ').next().unwrap_or_default();
        // "Handle dates before 2020-01-01" is about those dates.
        let is_subject = is_code
            && !is_set_apart
            && ["before", "after", "until", "on", "prior"].contains(&lead)
            && dates::days_between(date.date, said_on) > 365;
        match date.role {
            _ if is_subject || sentence::is_day_of_another(text, date) => false,
            Role::Deadline => {
                !is_code || date.is_absolute || !after.starts_with(char::is_alphabetic) || is_set_apart
            }
            Role::Plain if is_code => date.is_absolute && (is_set_apart || lead == "on"),
            Role::Plain => {
                is_set_apart
                    || !after.starts_with(char::is_alphabetic) && lead != "for"
                    || lead == "on"
                    || after.starts_with("to ")
            }
            Role::Mention => date.is_absolute && lead == "after",
        }
    };
    dates::find(text, said_on).into_iter().filter(is_due).min_by_key(|date| date.role)
}

/// In "(Dana, 10/14)" the figures are a date, although no word says so.
fn bracketed_date(text: &str, said_on: Date) -> Option<Phrase> {
    let end = text.rfind(')')?;
    let start = text[..end].rfind(['(', ','])? + 1;
    let phrase = dates::parse(&text[start..end], said_on)?;
    Some(Phrase { span: start + phrase.span.start..start + phrase.span.end, ..phrase })
}

/// Names from word `at` on, and the word after them. Where a name is expected, any word that could be one will do.
fn names_at(
    sentence: &Sentence<'_>,
    mut at: usize,
    people: &People,
    least: Naming,
) -> Option<(Vec<String>, usize)> {
    let mut names = Vec::new();
    let name_at = |at: usize| {
        let word = sentence.words.get(at)?;
        let is_reference = word.text.contains(['-', '#'])
            && word.text.ends_with(|c: char| c.is_ascii_digit())
            || word.text.trim_start_matches(['v', 'p']).starts_with(|c: char| c.is_ascii_digit());
        let found = subject::name_at(sentence, at, people).filter(|name| name.2 >= least && !is_reference);
        let is_pronoun = word.is_one_of("me i")
            || least == Naming::Unusual && word != "will" && LEXICON.given_names.has(&word.text);
        found
            .map(|(name, length, _)| (name, length))
            .or(is_pronoun.then(|| (sentence.text[word.span.clone()].to_owned(), 1)))
    };
    while let Some((name, length)) = name_at(at) {
        names.push(name);
        at += length;
        let is_initial = length > 1 && sentence.words[at - 1].text.len() == 1;
        at += usize::from(is_initial && sentence.words.get(at).is_some_and(|word| word == "."));
        if !sentence.words.get(at).is_some_and(|word| word.is_one_of("and & , +"))
            || name_at(at + 1).is_none()
        {
            break;
        }
        at += 1;
    }
    (!names.is_empty()).then_some((names, at))
}

/// "(dana)", "[Dana]", "@dana", "Dana:", "Dana to".
fn leading_owner(sentence: &Sentence<'_>, people: &People, is_code: bool) -> Option<(Range<usize>, Actor)> {
    let words = &sentence.words;
    let first = words.iter().position(|word| !word.is_mark())?;
    let is_bracketed = first > 0 && words[first - 1].is_one_of("( [ ,");
    let (names, after) = names_at(sentence, first, people, Naming::Unusual)?;
    let next = words.get(after);
    let is_followed_by = |choices| next.is_some_and(|next| next.is_one_of(choices));
    let has_verb = words.get(after + 1).is_some_and(|verb| is_verb(&verb.text));
    let has_other_verb = words.get(after + 1).is_some_and(|verb| !verb.is_capital && may_be_verb(&verb.text));
    let end = if is_bracketed && is_followed_by(") ] , :") {
        (after..words.len()).find(|&at| words[at].is_one_of(") ]")).map_or(after, |close| close + 1)
    } else if is_code && is_followed_by(":") && words[first].span.start > 8 {
        // A date stood before it, as in a signature.
        after
    } else if is_code && subject::naming(&words[first], people) < Some(Naming::Known) {
        return None;
    } else if is_followed_by(",") && words.get(after + 1).is_some_and(|next| next.is_one_of("to will")) {
        after + 2
    } else if is_followed_by("to will") && (has_verb || !is_code && has_other_verb) {
        after + 1
    } else if !is_code
        && next.is_some_and(|verb| !verb.is_capital && is_verb(&verb.text))
        && (words[first].is_initials || people.knows(&words[first].text))
    {
        after
    } else {
        let is_name = subject::naming(&words[first], people) >= Some(Naming::Capitalised) || has_verb;
        (words[first].text.starts_with('@') || is_followed_by(": -") && is_name).then_some(after)?
    };
    Some((0..words[end - 1].span.end, actor(names)))
}

/// "Draft the post. Dana." and "Draft the post. Dana to do it."
fn later_owner(text: &str, said_on: Date, people: &People) -> Option<(Range<usize>, Actor)> {
    let last = sentence::split(text).into_iter().skip(1).next_back()?;
    let sentence = Sentence::new(&text[last.clone()], said_on);
    let (names, after) = names_at(&sentence, 0, people, Naming::Capitalised)?;
    let is_alone = sentence.words[after..].iter().all(Word::is_mark);
    let is_known =
        sentence.words[0].is_initials || subject::naming(&sentence.words[0], people) == Some(Naming::Known);
    (is_known && (is_alone || sentence.words[after].is_one_of("to will")))
        .then(|| (if is_alone { last } else { 0..0 }, actor(names)))
}

/// "the review" or "a press release", whose last word could also be a verb.
fn ends_noun_phrase(words: &[Word]) -> bool {
    let is_plain = |word: &&Word| !word.is_mark() && !word.is_one_of("and or then to also");
    words.iter().rev().skip(1).take(2).take_while(is_plain).any(|word| word.is_one_of("the a an our my"))
}

/// "... (Dana)", "... - Dana", "... @dana".
fn trailing_owner(sentence: &Sentence<'_>, people: &People, is_code: bool) -> Option<(Range<usize>, Actor)> {
    let words = &sentence.words;
    let end = words.iter().rposition(|word| !word.is_mark())? + 1;
    (end.saturating_sub(7).max(1)..end).find_map(|at| {
        let (before, is_handle) = (&words[at - 1], words[at].text.starts_with('@'));
        let is_set_apart = before.is_one_of("( [ - | → >");
        let least = if is_code || !is_set_apart { Naming::Known } else { Naming::Capitalised };
        let (names, _) = names_at(sentence, at, people, least).filter(|(_, after)| *after == end)?;
        // In "add @property" and "send it to @dana", the handle is part of the task.
        let is_needed = at < 3
            || (is_verb(&before.text) && !ends_noun_phrase(&words[..at]))
            || LEXICON.prepositions.has(&before.text)
            || LEXICON.determiners.has(&before.text)
            || before == "use";
        let is_annotation = is_code && sentence.text[words[at].span.clone()].contains(char::is_uppercase);
        (is_set_apart || is_handle && !is_needed && !is_annotation)
            .then(|| (sentence.bytes(at..end), actor(names)))
    })
}
