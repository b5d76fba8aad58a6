//! Whether an answer about the heart of a question also meets the rest of it.

use super::{Ask, Kind};
use crate::english::{
    claims::{currencies, is_denial},
    pattern, polarity,
    terms::{Terms, Words, telling},
};

/// Words that pick one of several, which is no further demand on a company that states one.
pub(crate) static SELECTING: Words =
    Words::new("principal primary main major owned served offered carried available including");

impl Ask {
    /// The terms that stay unanswered, if `answered` are settled and the answer is `said`.
    pub(crate) fn left_open(&self, answered: &Terms, said: &str) -> Terms {
        let mut open = &self.terms - answered;
        if self.is_follow_up_met(said) {
            open = &open - &self.follow_up;
        }
        // "Never" holds whoever is named as the doer.
        if let Some(doers) =
            pattern!(r"(?i)\bby any [^?.]*").find(&self.text).filter(|_| said.starts_with("Never"))
        {
            open = &open - &telling(doers.as_str());
        }
        if self.kind == Kind::YesNo {
            return open;
        }
        if !said.starts_with(|it: char| it.is_ascii_digit()) && !is_denial(said) {
            open = &SELECTING.taken_from(&open) - &self.alternatives_to(answered);
        }
        &open - &self.stated_in(answered, said)
    }

    /// The "directors" of "proprietor or directors". After "any", and in a count, "or" asks about both.
    pub(crate) fn alternatives_to(&self, answered: &Terms) -> Terms {
        let means_both =
            self.terms.contains("count") || pattern!(r"(?i)\b(?:any|all)\b").is_match(&self.text);
        let pairs = pattern!(r"(?i)\b([a-z]+)(?: or | ?/ ?)([a-z]+)\b").captures_iter(&self.text);
        let pairs = pairs.filter(|_| !means_both).map(|pair| [telling(&pair[1]), telling(&pair[2])]);
        let is_answered = |terms: &Terms| !terms.is_empty() && terms.is_subset(answered);
        pairs.filter(|pair| pair.iter().any(is_answered)).flatten().flatten().collect()
    }

    /// The terms of each further phrase that the answer itself mentions: "tools" in "tools and equipment".
    /// The phrase that names the subject is never met so: "current account" is no bank account number.
    fn stated_in(&self, answered: &Terms, said: &str) -> Terms {
        let joint = pattern!(r"(?i)[,:;()]|\b(?:and|or|including|in|from|to|for|over|with|during)\b");
        let said = telling(said);
        let phrases = joint.split(&self.text).map(telling).filter(|_| !self.literal.contains("number"));
        let is_met =
            |phrase: &Terms| phrase.is_disjoint(answered) && SELECTING.taken_from(phrase).is_subset(&said);
        phrases.filter(is_met).flatten().chain(telling("over during including")).collect()
    }

    /// "If yes, which?" falls away after a no, and "If not, explain" is met by an answer that explains.
    fn is_follow_up_met(&self, said: &str) -> bool {
        const FEWEST_EXPLAINING_WORDS: usize = 8;
        let follow_up = pattern!(
            r#"(?i)[?.] If ["'“]?(?:(yes|so)|no|not)\b\W*(?:please )?(describe|explain)?[^.?]*[.?]?$"#
        );
        follow_up.captures(&self.text).zip(polarity(said)).is_some_and(|(found, (is_so, rest))| {
            let explains = rest.split_whitespace().count() >= FEWEST_EXPLAINING_WORDS;
            is_so != found.get(1).is_some() || (found.get(2).is_some() && explains)
        })
    }

    /// Why a value that has the right label is still not the kind of thing that is asked for.
    pub(crate) fn misshapen(&self, said: &str) -> Option<&'static str> {
        let wants_code =
            pattern!(r"(?i)\b(?:number|no\.?|code|id)\W*$").is_match(&self.text) && self.kind == Kind::Field;
        let is_code = |word: &str| word.contains(|it: char| it.is_ascii_digit()) && word.len() > 3;
        let has_code = said.split(' ').any(is_code) || !said.contains(char::is_lowercase) || is_denial(said);
        let wants_more = pattern!(r"(?i)\b(?:list|names?|describe|explain|details?|which|what|who|how)\b")
            .is_match(&self.text);
        let (asked, given) = (currencies(&self.text), currencies(said));
        if wants_code && !has_code {
            Some("The question asks for a number, and the value holds none.")
        } else if wants_more && self.kind != Kind::YesNo && polarity(said) == Some((true, "")) {
            Some("The question asks for more than a yes.")
        } else {
            (!asked.is_empty() && !given.is_empty() && asked.is_disjoint(&given))
                .then_some("It is in another currency.")
        }
    }

    /// Whether `said`, the answer to `other`, answers this question too.
    pub(crate) fn is_answered_by(&self, other: &Self, said: &str) -> bool {
        let without_follow_up = Self { terms: &self.terms - &self.follow_up, ..self.clone() };
        let is_wider = match self.kind {
            Kind::YesNo => without_follow_up.is_same_as(other),
            Kind::Document => false,
            _ => {
                let narrowed = Self { terms: other.terms.clone(), ..self.clone() };
                other.terms.len() > 1
                    && other.terms.is_subset(&self.terms)
                    && self.has_same_specifics(other)
                    && narrowed.is_same_as(other)
            }
        };
        self.is_same_as(other) || (is_wider && self.left_open(&other.terms, said).is_empty())
    }
}
