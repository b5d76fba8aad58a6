//! The forms that a report takes. Each rule is tried at every word.

use std::ops::Range;

use precedent_base::dates::{Phrase, Role};

use super::{Report, done_by, retracts};
use crate::{
    Kind,
    english::{
        LEXICON, Sentence, Word, base_of_gerund, base_of_past,
        gist::Gist,
        is_verb,
        subject::{self, Actor},
        undertaking::clause_end,
    },
    people::People,
};

const LONGEST_THING_WORDS: usize = 8;

pub(super) struct Reader<'r> {
    pub(super) sentence: &'r Sentence<'r>,
    pub(super) words: &'r [Word],
    pub(super) people: &'r People,
}

impl Reader<'_> {
    fn report(&self, kind: Kind, actor: Option<Actor>, task: String) -> Report {
        Report { kind, actor, task, due: None, done_by: self.sentence.said_on }
    }

    fn skip(&self, at: usize, choices: &str) -> usize {
        at + self.words[at.min(self.words.len())..].iter().take_while(|word| word.is_one_of(choices)).count()
    }

    fn skip_back(&self, end: usize, choices: &str) -> usize {
        end - self.words[..end].iter().rev().take_while(|word| word.is_one_of(choices)).count()
    }

    /// Where the words about the verb at `verb` end.
    fn end_of(&self, verb: usize) -> usize {
        let end = clause_end(self.sentence, verb, self.words.len());
        let starts_another = |&at: &usize| {
            let next = self.words.get(self.skip(at + 1, "then also just"));
            let is_verb_next =
                next.is_some_and(|next| next.is_one_of("will have am") || base_of_past(&next.text).is_some());
            let word = &self.words[at];
            self.sentence.date_at(at).is_none()
                && (word.is_one_of(", ( yet until") || word == "and" && is_verb_next)
        };
        (verb + 1..end).find(starts_another).unwrap_or(end)
    }

    /// The words of a range, without the date that says when.
    fn object(&self, range: Range<usize>) -> (String, Option<&Phrase>) {
        let says_when = |date: &&Phrase| {
            let text = self.sentence.text[date.span.clone()].to_lowercase();
            let is_followed = self.words[range.clone()].iter().find(|word| word.span.start >= date.span.end);
            let is_attribute = text.contains(['\'', '’'])
                || is_followed.is_some_and(|next| !next.is_mark() && !LEXICON.prepositions.has(&next.text));
            !is_attribute
                && !["from ", "since ", "of ", "about ", "for ", "every ", "each "]
                    .iter()
                    .any(|lead| text.starts_with(lead))
        };
        let date = self.sentence.dates_in(range.clone()).find(says_when);
        let text = self.sentence.wording(range.clone(), date);
        let bare = [" after all", " anymore", " any more"].iter().find_map(|it| text.strip_suffix(it));
        (bare.unwrap_or(&text).to_owned(), date)
    }

    /// "I haven't sent it", "I won't send it", "I still need to send it".
    pub(super) fn denied(&self, at: usize) -> Option<Report> {
        let word = &self.words[at];
        let is_pending = word.is_one_of("still forgot") || word == "yet" && self.words.get(at + 1)? == "to";
        if !is_pending && !word.is_one_of("not never") {
            return None;
        }
        let between = "yet even actually really be been able managed manage had time a chance got gotten \
            get round around going need needs have has to";
        let verb = self.skip(at + 1, between);
        let first = self.skip_back(at, "have has did do will am is 's can could still just");
        let (actor, start) = subject::before(self.sentence, first, self.people)?;
        let text = &self.words.get(verb)?.text;
        let base = base_of_past(text).or_else(|| base_of_gerund(text)).unwrap_or_else(|| text.clone());
        let end = self.end_of(verb);
        let (object, date) = self.object(verb + 1..end);
        let chain = &self.words[first..verb];
        let has = |choices| chain.iter().any(|word| word.is_one_of(choices));
        let is_refusal = !is_pending && has("will going") && !has("able have get");
        let is_final = date.is_none()
            && self.words[end..]
                .iter()
                .all(|word| !word.is_one_of("until till yet before unless if without but"))
            && !self.words[verb..end].iter().any(|it| it.is_one_of("before without late again now"));
        let task = if base == "work" {
            format!("do {}", object.trim_start_matches("on "))
        } else {
            format!("{base} {object}")
        };
        let until = self
            .sentence
            .dates_in(verb..self.words.len())
            .find(|date| self.sentence.text[date.span.clone()].starts_with("until"));
        let is_plain = self.lead(start)? == Kind::Done;
        let kind = match until {
            Some(_) if is_plain && has("will going can") => Kind::Moved,
            _ if is_refusal && is_final && is_plain => Kind::Cancelled,
            _ => Kind::NotDone,
        };
        let due = until.filter(|_| kind == Kind::Moved).cloned();
        is_verb(&base).then(|| Report { due, ..self.report(kind, Some(actor), task) })
    }

    /// "I sent the deck", "Dana has booked the room".
    pub(super) fn active(&self, at: usize) -> Option<Report> {
        let (word, first) = (
            &self.words[at],
            self.skip_back(
                at,
                "have has 's just already finally also now actually did managed to successfully probably",
            ),
        );
        let has = |choices| self.words[first..at].iter().any(|word| word.is_one_of(choices));
        let base = if has("did managed") {
            Some(word.text.clone()).filter(|it| is_verb(it))
        } else {
            base_of_past(&word.text)
        }?;
        if has("to") && !has("managed") || word.is_one_of("got had") || word.is_code {
            return None;
        }
        let (actor, start) = subject::before(self.sentence, first, self.people)?;
        let is_named_weakly = matches!(actor, Actor::Named(_, how) if how < subject::Naming::Known);
        let end = self.end_of(at);
        // In "Deck sent." the first word is the thing.
        if is_named_weakly && self.object(at + 1..end).0.is_empty() {
            return None;
        }
        // "I read the draft" and "Put the draft up" may be about the future.
        let is_timeless = base == word.text
            && !has("have has 's did just already managed")
            && !self.sentence.dates.iter().any(|it| it.date < self.sentence.said_on);
        let is_carried = start == first
            && first > 0
            && self.words[first - 1] == *"and"
            && !self.words[..first].iter().any(|it| base_of_past(&it.text).is_some());
        let (object, date) = self.object(at + 1..end);
        let mut report = self.completed(start..end, Some(actor), format!("{base} {object}"), date)?;
        if is_timeless || is_carried || has("probably") {
            report.kind = Kind::Hinted;
        }
        (!is_timeless || start < first).then_some(report)
    }

    /// "The deck was sent", "the deck is done", "the deck slips to Monday".
    pub(super) fn of_thing(&self, at: usize) -> Option<Report> {
        if !may_be_state(&self.words[at]) {
            return None;
        }
        let first = self.skip_back(
            at,
            "is are was were has have 's been be should got just already now finally all not still yet being",
        );
        let from = first.saturating_sub(LONGEST_THING_WORDS + 1);
        let start = self.words[from..first]
            .iter()
            .rposition(|word| word.is_one_of(", ; : - but so think believe that yes"))
            .map_or(from, |it| from + it + 1);
        let thing = &self.words[start..first];
        let is_clause = |word: &Word| {
            word.is_one_of("i we you he she they am be is are was were to")
                || LEXICON.unreal.has(&word.text)
                || LEXICON.negations.has(&word.text)
        };
        if thing.is_empty() || thing.len() > LONGEST_THING_WORDS || thing.iter().any(is_clause) {
            return None;
        }
        let has = |choices| self.words[first..at].iter().any(|word| word.is_one_of(choices));
        let (word, rest, end) = (&self.words[at], &self.words[at..], self.end_of(at));
        let (thing, (more, date)) = (self.sentence.wording(start..first, None), self.object(at + 1..end));
        let state = |kind| Some(self.report(kind, None, format!("do {thing}")));
        let is_plain = self.lead(start) == Some(Kind::Done);
        let base = if word.is_one_of("went gone") && more.starts_with("out") {
            Some("send".to_owned())
        } else {
            base_of_past(&word.text)
        };
        if first < at
            && LEXICON.dropped.starts(rest).is_some_and(|length| at + length == end)
            && !has("not should")
        {
            state(Kind::Cancelled).filter(|_| is_plain)
        } else if LEXICON.postponing.has(&word.text) && more.is_empty() && !has("not should") {
            let due = date.filter(|date| is_plain && date.date >= self.sentence.said_on)?;
            Some(Report { due: Some(due.clone()), ..state(Kind::Moved)? })
        } else if has("not being") || has("still") && word.is_one_of("open pending outstanding") {
            state(Kind::NotDone)
                .filter(|_| base.is_some() || word.is_one_of("ready open pending outstanding"))
        } else if first < at
            && LEXICON.nearly.starts(rest).is_some_and(|length| at + length == end)
            && word != "merged"
        {
            self.lead(start).and(state(Kind::Hinted))
        } else {
            let base = base.filter(|base| {
                (is_verb(base) || base == "do")
                    && word != "got"
                    && (first < at || *base != word.text && more.is_empty() || word == "went")
            })?;
            let mut report = self.completed(start..end, None, format!("{base} {thing} {more}"), date)?;
            if has("should be") {
                report.kind = Kind::Hinted;
            }
            Some(report)
        }
    }

    /// "Thanks for the deck", "no need to send the deck", "pushing the deck to Monday".
    pub(super) fn in_passing(&self, at: usize) -> Option<Report> {
        let (rest, end) = (&self.words[at..], || self.end_of(at));
        let after = |length: usize| self.object((at + length).min(end())..end());
        let is_plain =
            || self.lead(self.skip_back(at, "i we am are is 's there have just will")) == Some(Kind::Done);
        let as_task = |object: String| match object
            .split_once(' ')
            .map(|(verb, rest)| (base_of_gerund(verb).unwrap_or(verb.to_owned()), rest))
        {
            Some((verb, rest)) if is_verb(&verb) => format!("{verb} {rest}"),
            _ => format!("do {object}"),
        };
        if let Some(length) = LEXICON.receiving.starts(rest) {
            let is_particular = rest
                .get(length)
                .is_some_and(|next| next.is_one_of("the your") || base_of_gerund(&next.text).is_some());
            (is_particular && is_plain()).then(|| self.report(Kind::Hinted, None, as_task(after(length).0)))
        } else if let Some(length) = LEXICON.dropping.starts(rest) {
            let (object, date) = after(length);
            let is_final = date.is_none()
                && self.words[end()..].iter().all(|word| !word.is_one_of("until yet before if unless"));
            let task = as_task(object.trim_start_matches("to ").to_owned());
            (is_final && self.lead(self.skip_back(at, "i we you there is 's")) == Some(Kind::Done))
                .then(|| self.report(Kind::Cancelled, None, task))
        } else if rest[0] == *"done" && rest.get(1)? == "with" {
            let (actor, start) =
                subject::before(self.sentence, self.skip_back(at, "am is 's now"), self.people)?;
            self.completed(start..end(), Some(actor), format!("finish {}", after(2).0), after(2).1)
        } else if LEXICON.postponing.has(&rest[0].text) && rest[0].text.ends_with("ing") {
            let (object, date) = after(1);
            let due = date.filter(|date| date.role != Role::Plain && is_plain())?.clone();
            Some(Report { due: Some(due), ..self.report(Kind::Moved, None, format!("do {object}")) })
        } else {
            None
        }
    }

    /// A clause that says the work is done, weighed by what stands around it.
    fn completed(
        &self,
        clause: Range<usize>,
        actor: Option<Actor>,
        task: String,
        date: Option<&Phrase>,
    ) -> Option<Report> {
        let fronted = self.sentence.dates_in(0..clause.start).last();
        let done_by =
            date.or(fronted).map_or(Some(self.sentence.said_on), |date| done_by(self.sentence, date))?;
        let (inside, tail) = (&self.words[clause.clone()], &self.words[clause.end..]);
        if inside.iter().any(|word| word.is_one_of("no nothing none nobody neither not")) {
            return Some(self.report(Kind::NotDone, actor, task));
        }
        let thing = Gist::of(&task, None);
        let said = tail.iter().position(|word| !word.is_mark()).map_or(&[][..], |first| &tail[first..]);
        let is_new_matter =
            said.first().is_none_or(|word| word.is_one_of("so and because but let please thanks"))
                || LEXICON.harmless.skip(said) + usize::from(said.last().is_some_and(Word::is_mark))
                    >= said.len();
        let is_doubted =
            LEXICON.hearsay.occurs(said) && !said.first().is_some_and(|word| word.is_one_of("so let please"));
        let is_clean = is_new_matter
            && !is_doubted
            && !retracts(said, thing.head().unwrap_or_default())
            && !LEXICON.partial.occurs(tail);
        let kind = if is_clean {
            self.lead(clause.start)?
        } else {
            self.lead(clause.start).and(Some(Kind::Hinted))?
        };
        Some(Report { done_by, ..self.report(kind, actor, task) })
    }

    /// What the words before a clause leave of it: a statement, a hint, or nothing.
    fn lead(&self, start: usize) -> Option<Kind> {
        let from =
            self.words[..start].iter().rposition(|word| word.is_one_of("but ;")).map_or(0, |at| at + 1);
        let lead = &self.words[from..start];
        if LEXICON.unreal.occurs(lead) || LEXICON.negations.occurs(lead) {
            None
        } else if LEXICON.hearsay.occurs(lead) {
            Some(Kind::Hinted)
        } else {
            let is_apart =
                subject::starts_clause(self.sentence, start) && lead.last().is_none_or(|word| word != "that");
            is_apart.then_some(Kind::Done)
        }
    }
}

/// Whether a word could say what became of a thing. Few can, and the rest of that rule is slow.
fn may_be_state(word: &Word) -> bool {
    [&LEXICON.dropped, &LEXICON.postponing, &LEXICON.nearly].iter().any(|list| list.leads(&word.text))
        || word.is_one_of("ready open pending outstanding")
        || base_of_past(&word.text).is_some()
}
