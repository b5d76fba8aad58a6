//! Weighing one clause: no promise, a doubtful one, or a sure one.

use precedent_base::Date;

use super::{Mode, Opening, has_object, is_idle};
use crate::english::{
    LEXICON, Sentence, Word,
    subject::{Actor, Naming},
};

pub(super) struct Clause<'c> {
    pub(super) sentence: &'c Sentence<'c>,
    pub(super) opening: &'c Opening,
    pub(super) words: &'c [Word],
    /// Where the next undertaking starts.
    pub(super) limit: usize,
    pub(super) due: Option<Date>,
    pub(super) is_speech: bool,
}

impl Clause<'_> {
    /// `None` for no promise, else whether it is beyond doubt.
    pub(super) fn judge(&self) -> Option<bool> {
        let (all, opening, is_sure) = (&self.sentence.words, self.opening, self.weigh()?);
        // What was said before a "but" or a "so" does not qualify what follows.
        let from =
            all[..opening.start].iter().rposition(|word| word.is_one_of("but so ;")).map_or(0, |at| at + 1);
        let until = (opening.verb..self.limit).find(|&at| all[at].is_one_of("so because which and since"));
        let (lead, around) = (&all[from..opening.verb], &all[from..until.unwrap_or(self.limit)]);
        let governor = all[..opening.start].iter().rfind(|word| *word != "that");
        let is_supposed = governor.is_some_and(|word| LEXICON.supposing.has(&word.text));
        // "The vendor told me, I'll send the keys": that "I" is the vendor.
        let before: Vec<_> = all[from..opening.start].iter().filter(|word| !word.is_mark()).collect();
        let is_retold = opening.actor == Actor::Speaker
            && all[..opening.start].last().is_some_and(Word::is_mark)
            && before.iter().all(|word| *word != "i")
            && before.iter().rev().take(2).any(|word| word.is_one_of("told said says wrote replied"))
            && !before.iter().any(|word| word.is_one_of("as that"));
        let is_ruled_out = is_supposed
            || is_retold
            || is_idle(self.words)
                && !(self.is_dated_ahead() && LEXICON.stand_ins.starts(self.words).is_some_and(|it| it > 1))
            || LEXICON.hedges.occurs(around)
            || LEXICON.in_meeting.occurs(self.words) && !self.is_dated_ahead()
            || all[opening.verb..self.limit]
                .windows(2)
                .any(|pair| pair[0].is_one_of("( [ -") && LEXICON.finished.has(&pair[1].text));
        let is_condition = |at: usize| {
            let is_object = at > 0 && around[at - 1].is_one_of("check see ask out know even");
            LEXICON.conditions.starts(&around[at..]).is_some()
                && LEXICON.courtesies.starts(&around[at..]).is_none()
                && !is_object
        };
        // "Read the draft" and "give Bo feedback" have a product, unless it is an update given aloud.
        let has_product =
            self.words.iter().any(|word| word != "update" && LEXICON.deliverables.has(&word.text));
        let is_performed = LEXICON.performing.has(&self.words[0].text)
            && opening.mode != Mode::Minuted
            && (!has_product || self.words[0] == *"present");
        let is_immediate = !self.outlasts()
            && (is_performed
                || LEXICON.immediate.occurs(self.words)
                || LEXICON.immediate.occurs(&all[opening.start..opening.verb]));
        let is_suggested = all.get(1).is_some_and(|it| it == ":") && LEXICON.suggesting.has(&all[0].text);
        let is_doubted = is_suggested
            || LEXICON.doubts.occurs(lead)
            || (0..around.len()).any(is_condition)
            || is_immediate;
        (!is_ruled_out).then_some(is_sure && !is_doubted)
    }

    fn is_dated_ahead(&self) -> bool {
        self.due.is_some_and(|due| due > self.sentence.said_on)
    }

    fn outlasts(&self) -> bool {
        self.due.is_some() || LEXICON.outlasting.occurs(&self.sentence.words[self.opening.start..self.limit])
    }

    /// How much the verb and its object must say depends on how much the subject and the modal leave open.
    fn weigh(&self) -> Option<bool> {
        let (verb, outlasts) = (&self.words[0].text, self.outlasts());
        let is_personal = LEXICON.personal.starts(self.words).is_some();
        let is_work =
            is_personal || LEXICON.tasks.has(verb) || self.is_dated_ahead() && has_object(self.words);
        let has_product = LEXICON.deliverables.occurs(&self.words[1..]);
        let is_concrete = is_personal || is_work && has_product;
        let is_speech = self.is_speech || self.sentence.is_verbatim;
        let is_dated_work = outlasts && (is_work || has_product);
        let (is_sure, is_possible) = match (&self.opening.actor, self.opening.mode) {
            (Actor::Named(_, Naming::Unusual), Mode::Firm | Mode::Minuted) => {
                (is_concrete || is_dated_work, false)
            }
            (Actor::Named(_, Naming::Unusual), _) => (false, is_personal && outlasts),
            (Actor::Speaker | Actor::Named(_, Naming::Known), Mode::Obliged) => {
                (false, self.due.is_some() && is_work)
            }
            (_, Mode::Obliged) => (false, false),
            (Actor::Speaker | Actor::Named(_, Naming::Known), Mode::Present) => {
                (is_dated_work && verb != "work", false)
            }
            (_, Mode::Present) => (false, false),
            (Actor::Speaker | Actor::Named(..), Mode::Tentative) => (false, is_concrete || is_dated_work),
            (_, Mode::Tentative) | (Actor::We | Actor::Other, Mode::Offering) => {
                (false, self.due.is_some() && is_concrete)
            }
            (Actor::We | Actor::Implied, _)
                if LEXICON.deferring.has(verb) && self.words.iter().all(|it| it != "with") =>
            {
                (false, false)
            }
            (Actor::We, _) => (self.due.is_some() && is_work, is_personal || is_dated_work),
            (Actor::Other, _) => (false, is_personal || is_dated_work),
            (Actor::Named(_, Naming::Known), Mode::Minuted) => (!is_speech, false),
            (Actor::Named(..), Mode::Minuted) => (is_work && !is_speech, false),
            (Actor::Named(..), Mode::Offering) => (false, is_concrete),
            (Actor::Implied, Mode::Offering) => {
                (is_personal && self.sentence.words[self.opening.start] != *"can", false)
            }
            (Actor::Named(_, Naming::Capitalised), _) => {
                (is_concrete || is_work && self.due.is_some(), is_work && !is_speech)
            }
            (Actor::Implied, _) => (is_concrete || is_dated_work, is_work && !is_speech),
            (_, Mode::Offering) if is_speech => (is_dated_work, is_concrete),
            (_, Mode::Offering) => {
                (is_concrete || is_dated_work || self.takes_it_on(), is_work && self.words.len() > 2)
            }
            _ if is_speech => (
                is_dated_work || is_concrete && self.words.len() > 1,
                is_work && self.words.len() > 2 || outlasts,
            ),
            (_, Mode::Intending) => (is_concrete || is_dated_work, is_work),
            _ => (is_work || outlasts || has_product, self.words.len() > 1),
        };
        (is_sure || is_possible).then_some(is_sure)
    }

    /// "I can take that."
    fn takes_it_on(&self) -> bool {
        let after = LEXICON.stand_ins.starts(self.words).and_then(|length| self.words.get(length));
        after.is_some_and(|object| LEXICON.pronouns.has(&object.text))
    }
}
