//! Whether two questions are one in other words.

use std::collections::BTreeMap;

use super::{ASIDE, Ask, Kind};
use crate::{
    english::{
        pattern,
        terms::{Terms, Words, is_number, sequence, telling, words},
    },
    form::wording,
};

impl Ask {
    /// A different number, year, standard or a negation makes a different question.
    pub(crate) fn has_same_specifics(&self, other: &Self) -> bool {
        static TURNING: Words = Words::new("not typeone typetwo");
        let specifics = |ask: &Self| {
            Terms::from_iter(ask.terms.iter().filter(|it| is_number(it) || TURNING.has(it)).cloned())
        };
        specifics(self) == specifics(other) && self.standards == other.standards
    }

    /// Whether it is the same question in other words.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        let core = |ask: &Self| match ask.kind {
            Kind::Document => ASIDE.taken_from(&ask.terms),
            _ => ask.terms.clone(),
        };
        let is_open = |ask: &Self| matches!(ask.kind, Kind::Field | Kind::Text | Kind::Figures);
        let condition =
            |ask: &Self| wording::follows_up(&ask.text).then(|| words(&ask.text).contains(&"not".to_owned()));
        let wants_number = |ask: &Self| ask.kind == Kind::YesNo && ask.literal.contains("number");
        (self.kind == other.kind || (is_open(self) && is_open(other)))
            && !core(self).is_empty()
            && core(self) == core(other)
            && self.has_same_specifics(other)
            && condition(self) == condition(other)
            && wants_number(self) == wants_number(other)
            && !self.is_turned_from(other)
            && self.has_same_roles(other)
            && self.has_same_frame(other)
            && self.has_same_directions(other)
    }

    /// "Can they" is not "do they", "is any data" is not "is data", and "how" is not "which".
    fn has_same_frame(&self, other: &Self) -> bool {
        let both = |pattern: &regex::Regex| [self, other].map(|ask| pattern.is_match(&ask.text));
        let [is_able, is_other_able] = both(pattern!(r"(?i)^(?:can|could|would)\b"));
        let [has_any, other_has_any] = both(pattern!(r"(?i)^[^?.]*\bany\b"));
        let is_one = both(pattern!(r"(?i)^[^?.]*\b(?:any|an?|there)\b"));
        let [asks_how, other_asks_how] = both(pattern!(r"(?i)^how (?:do|does|is|are|will|can)\b"));
        let [asks_which, other_asks_which] =
            both(pattern!(r"(?i)^(?:which|what) (?:\w+ ){1,3}(?:do|does|is|are)\b"));
        match self.kind {
            Kind::YesNo => is_able == is_other_able && (has_any == other_has_any || is_one == [true, true]),
            _ => !(asks_how && other_asks_which || asks_which && other_asks_how),
        }
    }

    /// "To the US" is not "from the US", and to be audited "by suppliers" is not to audit them.
    fn has_same_directions(&self, other: &Self) -> bool {
        let directions = |ask: &Self| {
            let phrase = pattern!(
                r"(?i)\b(?:(to|into)|(from)|(by)|in|within|at|with) (?:(?:the|an?|any|your|our) )*([\w.-]+)"
            );
            let directed = |found: regex::Captures<'_>| {
                Some((sequence(&found[4]).into_iter().next()?, (1..=3).find(|&it| found.get(it).is_some())))
            };
            BTreeMap::from_iter(phrase.captures_iter(&ask.text).filter_map(directed))
        };
        let agree = |own: &BTreeMap<String, Option<usize>>, ask: &Self| {
            let others = directions(ask);
            own.iter().all(|(term, way)| match others.get(term) {
                Some(other_way) => way == other_way,
                None => *way < Some(2) || ask.kind != Kind::YesNo || !ask.terms.contains(term),
            })
        };
        agree(&directions(self), other) && agree(&directions(other), self)
    }

    /// Whether the same parties stand in the same places: who shares whose data with whom.
    fn has_same_roles(&self, other: &Self) -> bool {
        static PARTIES: Words = Words::new(
            "client staff subcontractor subprocessor thirdparty supplier vendor contractor partner user institution auditor parent tenant",
        );
        let roles = |ask: &Self| {
            let parties = Vec::from_iter(sequence(&ask.text).into_iter().filter(|term| PARTIES.has(term)));
            let is_done_to_you =
                pattern!(r"(?i)\b(?:with|on|to|for|from) (?:you|your company)\b").is_match(&ask.text);
            let doer = pattern!(r"(?i)^(?:do|does|did|can|will|may) (?:(?:your|the|any|all) )*([\w-]+)")
                .captures(&ask.text);
            (parties, is_done_to_you, doer.is_some_and(|found| PARTIES.any_of(&telling(&found[1]))))
        };
        roles(self) == roles(other)
    }

    /// "From the EU to the US" has the terms of "from the US to the EU", and "A or B" those of "A and B".
    fn is_turned_from(&self, other: &Self) -> bool {
        let (own, others) = (words(&self.text), words(&other.text));
        let uses = |words: &[String], word: &str| words.iter().any(|it| it == word);
        let joins = |words: &[String]| (uses(words, "and"), uses(words, "or"));
        let is_rejoined = matches!(
            (joins(&own), joins(&others)),
            ((true, false), (false, true)) | ((false, true), (true, false))
        );
        let is_past =
            |words: &[String]| ["ever", "did", "was", "were", "had"].iter().any(|word| uses(words, word));
        let order =
            |ask: &Self| Vec::from_iter(sequence(&ask.text).into_iter().filter(|it| ask.terms.contains(it)));
        let (own_order, other_order) = (order(self), order(other));
        let moved: Vec<_> = own_order
            .iter()
            .zip(&other_order)
            .enumerate()
            .filter(|(_, (a, b))| a != b)
            .map(|(at, _)| at)
            .collect();
        let is_directed = uses(&own, "from") && uses(&own, "to");
        let is_swapped = matches!(moved[..], [first, second] if second > first + 1 || is_directed);
        self.kind == Kind::YesNo && (is_rejoined || is_swapped || is_past(&own) != is_past(&others))
    }
}
