//! What a sentence says of work: done, not done, called off or put off.
//!
//! A false "done" is the worst result. So it needs a plain statement in which every word is accounted for,
//! and whatever falls short of that is at most a hint.

mod forms;

use precedent_base::{Date, dates::Phrase, words::stem};

use self::forms::Reader;
use super::{
    LEXICON, Sentence, Word, base_of_past, is_verb,
    subject::{self, Actor},
};
use crate::{Kind, people::People};

pub(crate) struct Report {
    pub(crate) kind: Kind,
    /// `None` where the sentence is about the thing and names no doer.
    pub(crate) actor: Option<Actor>,
    /// As a promise would word it: "send the deck". Its verb is "do" if the sentence has none to give.
    pub(crate) task: String,
    /// The new date of what is put off.
    pub(crate) due: Option<Phrase>,
    /// The last day on which it can have been done.
    pub(crate) done_by: Date,
}

pub(crate) fn find(sentence: &Sentence<'_>, people: &People) -> Vec<Report> {
    if sentence.is_question() {
        return Vec::new();
    }
    let reader = Reader { sentence, words: &sentence.words, people };
    let rules = [Reader::denied, Reader::active, Reader::of_thing, Reader::in_passing];
    let found = |at: usize| rules.iter().find_map(|rule| rule(&reader, at));
    let positions = (0..sentence.words.len()).filter(|&at| !sentence.words[at].is_quoted);
    positions.filter_map(found).flat_map(with_each_object).collect()
}

/// The task in "Did you send the deck?"
pub(crate) fn asked_about(sentence: &Sentence<'_>) -> Option<String> {
    let words = &sentence.words;
    let is_opening = |pair: &[Word]| pair[0].is_one_of("did have") && pair[1] == *"you";
    let at = words.windows(2).position(is_opening).filter(|&at| subject::starts_clause(sentence, at))? + 2;
    let verb =
        at + words[at..].iter().take_while(|word| word.is_one_of("already ever manage managed to")).count();
    let base = base_of_past(&words.get(verb)?.text).unwrap_or_else(|| words[verb].text.clone());
    let end = (verb..words.len()).find(|&at| words[at].is_one_of("? yet"))?;
    is_verb(&base).then(|| format!("{base} {}", sentence.wording(verb + 1..end, None)))
}

/// What a short answer to that says.
pub(crate) fn answer(sentence: &Sentence<'_>) -> Option<Kind> {
    let said = |at: &usize| !sentence.words[*at].is_mark() && sentence.date_at(*at).is_none();
    let words: Vec<_> = (0..sentence.words.len()).filter(said).map(|at| &sentence.words[at]).collect();
    let is_past = sentence.dates.iter().all(|date| done_by(sentence, date).is_some());
    if words.first()?.is_one_of("no not nope") {
        Some(Kind::NotDone)
    } else if sentence.is_question()
        || !is_past
        || !words.iter().all(|it| it.is_one_of("yes yep yeah i did have done"))
    {
        None
    } else {
        // A bare "yeah" often only shows that someone is listening.
        Some(if words.iter().any(|word| word.is_one_of("yes did have done")) {
            Kind::Done
        } else {
            Kind::Hinted
        })
    }
}

/// Whether words that follow a "done" could take it back. Bad news of something else does not.
pub(crate) fn retracts(words: &[Word], thing: &str) -> bool {
    let is_polite = |at: usize| {
        let pair = &words[at..words.len().min(at + 2)];
        matches!(pair, [a, b] if a == "no" && b.is_one_of("problem worries rush") || a == "sorry" && b == "for")
    };
    let is_mild = |word: &Word| word.is_one_of("but however though although not still no sorry actually");
    let signs: Vec<_> =
        (0..words.len()).filter(|&at| LEXICON.retractions.has(&words[at].text) && !is_polite(at)).collect();
    let is_about_another = || {
        let has_own_object =
            words.windows(2).any(|pair| pair[1].is_one_of("the a an") && is_any_verb(&pair[0]));
        has_own_object
            && !mentions(words, thing)
            && words.iter().any(|word| word == "i")
            && !words.iter().any(|it| it.is_one_of("attach attached include included"))
    };
    let is_excused = signs.iter().all(|&at| is_mild(&words[at])) && is_about_another();
    !signs.is_empty() && !is_excused
}

pub(crate) fn mentions(words: &[Word], thing: &str) -> bool {
    words.iter().any(|word| LEXICON.pronouns.has(&word.text) || stem(&word.text) == thing)
}

fn is_any_verb(word: &Word) -> bool {
    is_verb(&word.text) || base_of_past(&word.text).is_some()
}

/// "I sent the deck and the invoice" also reports each of them.
fn with_each_object(report: Report) -> Vec<Report> {
    let (verb, objects) = report.task.split_once(' ').unwrap_or_default();
    let parts: Vec<_> = objects.split(" and the ").collect();
    let is_plain =
        parts.len() > 1 && parts.iter().all(|part| !part.split(' ').any(|it| LEXICON.prepositions.has(it)));
    let task = |(index, part)| format!("{verb} {}{part}", if index == 0 { "" } else { "the " });
    let tasks = parts.iter().enumerate().filter(|_| is_plain).map(task);
    let each =
        tasks.map(|task| Report { task, actor: report.actor.clone(), due: report.due.clone(), ..report });
    let mut all: Vec<_> = each.collect();
    all.push(report);
    all
}

/// In a report, "on Monday" is the one before. `None` for a day that is still to come.
fn done_by(sentence: &Sentence<'_>, date: &Phrase) -> Option<Date> {
    let (text, today) = (sentence.text[date.span.clone()].to_lowercase(), sentence.said_on);
    if date.period.0 <= today {
        // Too much of a month lies before any promise that was made in it.
        let is_long = precedent_base::dates::days_between(date.period.0, date.period.1) > 7;
        return Some(if is_long { date.period.0 } else { date.period.1.min(today) });
    }
    let is_weekday = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
        .iter()
        .any(|day| text.trim_start_matches("on ").starts_with(day));
    let week_before = (0..7).try_fold(date.date, |day, _| day.yesterday().ok());
    week_before.filter(|&day| is_weekday && day <= today)
}
