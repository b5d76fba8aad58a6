//! Finding where someone undertakes a piece of work that outlasts the meeting.

mod clause;

use std::ops::Range;

use precedent_base::dates::{Phrase, Role};

use self::clause::Clause;
use super::{
    LEXICON, Sentence, Word, base_of_gerund, is_verb,
    lexicon::may_be_verb,
    subject::{self, Actor, Naming},
};
use crate::people::People;

const LONGEST_TASK_WORDS: usize = 40;

pub(crate) struct Undertaking {
    pub(crate) actor: Actor,
    /// It begins with its verb.
    pub(crate) task: String,
    pub(crate) due: Option<Phrase>,
    pub(crate) is_sure: bool,
}

/// How the subject is tied to the verb.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// "Will", "agreed to".
    Firm,
    /// The minute-taker's "Dana to send".
    Minuted,
    /// "Am going to".
    Intending,
    /// "Can", "happy to".
    Offering,
    /// "Let me", and "am sending".
    Present,
    /// "Plan to".
    Tentative,
    /// "Need to".
    Obliged,
}

struct Opening {
    actor: Actor,
    mode: Mode,
    start: usize,
    verb: usize,
}

/// `is_speech` says that the sentence comes from a transcript, where most of "I'll" is about the next minute.
pub(crate) fn find(sentence: &Sentence<'_>, people: &People, is_speech: bool) -> Vec<Undertaking> {
    if sentence.is_question() {
        return Vec::new();
    }
    let (mut openings, mut at) = (Vec::<Opening>::new(), 0);
    while at < sentence.words.len() {
        let opening = opening_at(sentence, at, people);
        at = opening.as_ref().map_or(at + 1, |opening| opening.verb.max(at + 1));
        openings.extend(opening);
    }
    let mut found = Vec::new();
    for (index, opening) in openings.iter().enumerate() {
        let earlier_verb = index.checked_sub(1).map(|earlier| openings[earlier].verb);
        // In "ask whether he can come", the later one is part of this task.
        let is_apart =
            |next: &&Opening| next.start > opening.verb && is_clause_break(&sentence.words[next.start - 1]);
        let limit =
            openings[index + 1..].iter().find(is_apart).map_or(sentence.words.len(), |next| next.start);
        let end = clause_end(sentence, opening.verb, limit);
        let parts = coordinated(sentence, opening.verb..end);
        let fronted = earlier_verb.is_none().then(|| fronted_date(sentence, opening.start)).flatten();
        let trailing = sentence.dates_in(end..limit).find(|date| is_afterthought(sentence, date));
        let shared = parts.last().and_then(|last| due_in(sentence, last.clone())).or(fronted).or(trailing);
        for (number, part) in parts.into_iter().enumerate() {
            let due = due_in(sentence, part.clone()).or(shared);
            let words = task_words(sentence, part.clone());
            let clause =
                Clause { sentence, opening, words: &words, limit, due: due.map(|it| it.date), is_speech };
            let Some(is_sure) = clause.judge() else {
                // What a program will do is no promise, however its second verb sounds.
                let is_in_doubt = matches!(opening.actor, Actor::Named(_, how) if how < Naming::Known);
                if number == 0 && is_in_doubt { break } else { continue }
            };
            let task = task_text(sentence, part, due);
            found.push(Undertaking { actor: opening.actor.clone(), task, due: due.cloned(), is_sure });
        }
    }
    found
}

/// What "Could you send the deck by Friday?" asks for.
pub(crate) fn request(sentence: &Sentence<'_>) -> Option<Undertaking> {
    let words = &sentence.words;
    let after = (0..words.len()).find_map(|at| Some(at + LEXICON.requests.starts(&words[at..])?))?;
    let verb = after + LEXICON.asides.skip(&words[after..]);
    let part = verb..clause_end(sentence, verb, words.len());
    let task = task_words(sentence, part.clone());
    let is_work = is_verb(&task.first()?.text) && !is_idle(&task) && !LEXICON.in_meeting.occurs(&task);
    let due = due_in(sentence, part.clone());
    let is_sure = due.is_some() || LEXICON.personal.starts(&task).is_some();
    is_work.then(|| Undertaking {
        actor: Actor::Speaker,
        task: task_text(sentence, part, due),
        due: due.cloned(),
        is_sure,
    })
}

fn opening_at(sentence: &Sentence<'_>, at: usize, people: &People) -> Option<Opening> {
    let (words, rest) = (&sentence.words, &sentence.words[at..]);
    let modes = [
        (&LEXICON.firm, Mode::Firm),
        (&LEXICON.intending, Mode::Intending),
        (&LEXICON.offering, Mode::Offering),
        (&LEXICON.tentative, Mode::Tentative),
        (&LEXICON.obliged, Mode::Obliged),
    ];
    let listed = modes.into_iter().find_map(|(list, mode)| Some((list.starts(rest)?, mode)));
    let is_let_me = rest[0] == *"let" && rest.get(1).is_some_and(|next| next == "me");
    let (length, mode) = match rest[0].text.as_str() {
        _ if is_let_me => (2, Mode::Present),
        "to" => (1, Mode::Minuted),
        "am" | "is" if listed.is_none() => (1, Mode::Present),
        _ => listed?,
    };
    let mut verb = at + length + LEXICON.asides.skip(&rest[length..]);
    let is_gerund = |at: usize| words.get(at).is_some_and(|word| base_of_gerund(&word.text).is_some());
    let is_errand = words.get(verb)? == "go"
        && words.get(verb + 1).is_some_and(|next| is_verb(&next.text) && next != "back");
    verb += usize::from(is_errand || words[verb] == *"be" && is_gerund(verb + 1));
    let (actor, start) =
        if is_let_me { (Actor::Speaker, at) } else { subject::before(sentence, at, people)? };
    // A bare "Agreed to" records what the meeting decided.
    let actor = if actor == Actor::Implied && rest[0].is_one_of("agreed agree") { Actor::We } else { actor };
    let mode = if words[at..verb].iter().any(|word| word == "action") && mode == Mode::Offering {
        Mode::Firm
    } else {
        mode
    };
    let fits = match mode {
        Mode::Minuted => {
            let is_first = start == 0 || words[start - 1].is_one_of(": ; - (");
            matches!(actor, Actor::Named(_, how) if how == Naming::Known || is_first)
                && words[at - 1].text != "and"
                && !words[at - 1].is_mark()
                && (is_verb(&words[verb].text) || is_first && has_object(&words[verb..]))
        }
        // "Then I can write it" tells what becomes possible.
        Mode::Offering if start > 0 && words[start - 1].is_one_of("then that now because where when") => {
            false
        }
        Mode::Present => is_let_me || is_gerund(verb),
        // In "Will to send it" and "Will will", the first word is the name.
        _ => !words[verb].is_mark() && !words[verb].is_one_of("to will") && !rest[0].is_quoted,
    };
    fits.then_some(Opening { actor, mode, start, verb })
}

/// A verb that is in no list shows by its object: "dismiss the contractor".
fn has_object(task: &[Word]) -> bool {
    matches!(task, [verb, next, _, ..] if may_be_verb(&verb.text) && next.is_one_of("the a an our"))
}

fn is_clause_break(word: &Word) -> bool {
    word.is_mark() || word.is_one_of("and but so then hopefully maybe also because")
}

pub(super) fn clause_end(sentence: &Sentence<'_>, verb: usize, limit: usize) -> usize {
    let (words, limit) = (&sentence.words, limit.min(verb + LONGEST_TASK_WORDS));
    let ends_it = |&at: &usize| {
        let is_object =
            words[at - 1].is_one_of("check see ask out know confirm verify determine decide test");
        let is_new_subject = words[at].is_one_of(", and")
            && words.get(at + 1).is_some_and(|it| it.is_one_of("i we it you he she they then there"))
            && !words.get(at + 2).is_some_and(|it| words[at + 1] == *"then" && is_verb(&it.text));
        let is_listed =
            LEXICON.clause_ends.starts(&words[at..]).is_some() && !is_object && words[at - 1] != *"a";
        let is_spliced = words[at] == *","
            && words[at + 1..]
                .iter()
                .take_while(|it| !it.is_mark())
                .any(|it| it.is_one_of("is are has was would should 's"));
        sentence.date_at(at).is_none()
            && (words[at].is_one_of("; -") || is_new_subject || is_listed || is_spliced)
    };
    let mut end = (verb + 1..limit).find(ends_it).unwrap_or(limit);
    while end > verb + 1 && words[end - 1].is_one_of(", and then . ! ; ( hopefully maybe also") {
        end -= 1;
    }
    end
}

/// "Send the deck and book the room" is two tasks, but "write it and send it round" is one.
fn coordinated(sentence: &Sentence<'_>, clause: Range<usize>) -> Vec<Range<usize>> {
    let (words, mut parts, mut start) = (&sentence.words, Vec::new(), clause.start);
    for at in clause.start + 2..clause.end {
        let verb = at + 1 + LEXICON.asides.skip(&words[at + 1..clause.end]);
        let has_own_object = |next: &Word| next.is_one_of("the a an my our");
        let rest = words.get(verb..clause.end).unwrap_or_default();
        if words[at] == *"and"
            && at > start + 1
            && matches!(rest, [verb, next, ..] if is_verb(&verb.text) && has_own_object(next))
        {
            parts.push(start..at);
            start = verb;
        }
    }
    parts.push(start..clause.end);
    parts
}

fn due_in<'s>(sentence: &'s Sentence<'_>, part: Range<usize>) -> Option<&'s Phrase> {
    let words = &sentence.words[part.clone()];
    let is_arranged = |date: &Phrase| {
        let lead = sentence.text[date.span.clone()].split(' ').next().unwrap_or_default();
        date.role == Role::Plain && LEXICON.arranging.starts(words).is_some() && lead == "for"
    };
    // In "the bug that we found on Monday", the date belongs to the finding.
    let relative = words
        .windows(2)
        .skip(2)
        .find(|pair| pair[0].is_one_of("that who") && pair[1].is_one_of("we i you is was they"));
    let is_inner = |date: &Phrase| {
        date.role == Role::Plain && relative.is_some_and(|it| it[0].span.start < date.span.start)
    };
    let is_due = |date: &&Phrase| {
        date.role != Role::Mention
            && !is_arranged(date)
            && !is_inner(date)
            && !super::sentence::is_day_of_another(sentence.text, date)
    };
    sentence.dates_in(part).filter(is_due).min_by_key(|date| date.role)
}

/// "By Friday, I'll ..."
fn fronted_date<'s>(sentence: &'s Sentence<'_>, subject: usize) -> Option<&'s Phrase> {
    let last = sentence.words[..subject].iter().rposition(|word| !word.is_mark())?;
    let date = sentence.date_at(last).filter(|date| date.role != Role::Mention)?;
    let first = sentence.words.iter().position(|word| word.span.start == date.span.start)?;
    (first == 0
        || sentence.words[..first].iter().all(|word| word.is_mark() || LEXICON.clause_starts.has(&word.text)))
    .then_some(date)
}

/// "... - by Friday": a date that is set apart belongs to no other clause.
fn is_afterthought(sentence: &Sentence<'_>, date: &Phrase) -> bool {
    let before = sentence.words.iter().rfind(|word| word.span.start < date.span.start);
    let is_last = sentence.words.iter().all(|word| word.span.start < date.span.end || word.is_mark());
    date.role != Role::Mention && is_last && before.is_some_and(Word::is_mark)
}

/// With the verb in its base form.
fn task_words(sentence: &Sentence<'_>, part: Range<usize>) -> Vec<Word> {
    let mut words = sentence.words[part].to_vec();
    if let Some(verb) = words.first_mut().filter(|verb| !is_verb(&verb.text)) {
        verb.text = base_of_gerund(&verb.text).unwrap_or_else(|| verb.text.clone());
    }
    words
}

fn task_text(sentence: &Sentence<'_>, part: Range<usize>, due: Option<&Phrase>) -> String {
    // "Before Friday's call" says more than the date.
    let left_out = due.filter(|date| !sentence.text[date.span.clone()].contains(['\'', '’']));
    let verb = task_words(sentence, part.start..part.start + 1).remove(0).text;
    let rest = sentence.wording(part.start + 1..part.end, left_out);
    let rest = ["instead", "then", "please", "though"].iter().fold(&*rest, |rest, word| {
        rest.strip_suffix(word).filter(|it| it.is_empty() || it.ends_with(' ')).unwrap_or(rest)
    });
    super::sentence::tidy(&format!("{verb} {rest}"))
}

/// The longer entry wins, so "let me know" is idle and "let you know" is work.
pub(crate) fn is_idle(task: &[Word]) -> bool {
    let is_had_ready = task.first().is_some_and(|verb| verb == "have")
        && task.iter().any(|word| word.is_one_of("ready done finished over"));
    let work = LEXICON.personal.starts(task).or(is_had_ready.then_some(1));
    let is_telling =
        task.first().is_some_and(|verb| verb == "tell") && task.get(1).is_some_and(|it| it != "you");
    LEXICON
        .idle
        .starts(task)
        .is_some_and(|idle| work.is_none_or(|work| idle >= work) && !(is_telling && idle == 1))
}
