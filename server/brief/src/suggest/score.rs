//! How well a suggestion fits the user, before the filters.

use precedent_base::words::list;

use super::{PRACTICE, Situation, Suggestion};
use crate::{Stance, habits::Habit, topics::Topic};

const BASE: f64 = 0.2;
const STATED: f64 = 0.4;
const CLUB: f64 = 0.45;
/// An inferred interest is worth the first, and up to the second more as its evidence is one-sided.
const INFERRED: (f64, f64) = (0.2, 0.2);
/// More than any two single interests differ by, so that joining two always ranks higher.
const JOINS_TWO: f64 = 0.3;
const ACTIVE_MISTAKE: f64 = 0.55;
const NEW_TO_A_FRESHER: f64 = 0.1;

struct Match<'a> {
    topic: &'a Topic,
    weight: f64,
    name: &'a str,
    reason: String,
}

impl Situation<'_> {
    pub(super) fn score(&self, suggestion: &mut Suggestion) {
        if suggestion.offer.category == PRACTICE && suggestion.offer.derived_from.is_empty() {
            (suggestion.score, suggestion.interests) = (ACTIVE_MISTAKE, 1);
            suggestion.why = "This mistake is still active".to_owned();
            return;
        }
        let matches = self.matches(&suggestion.topics);
        let names: Vec<_> = matches.iter().map(|it| it.name).collect();
        (suggestion.score, suggestion.why) = match &matches[..] {
            [] if self.is_fresher && self.is_untried(suggestion) => {
                (BASE + NEW_TO_A_FRESHER, "Something new to try while you settle in".to_owned())
            }
            [] => (BASE, "Coming up soon, outside your known interests".to_owned()),
            [only] => (BASE + only.weight, only.reason.clone()),
            [best, ..] => {
                (BASE + best.weight + JOINS_TWO, format!("Joins your interests in {}", list(&names)))
            }
        };
        suggestion.interests = matches.len();
    }

    pub(crate) fn is_untried(&self, suggestion: &Suggestion) -> bool {
        let category = crate::topics::key_of(&suggestion.category);
        !self.observations.iter().any(|it| {
            it.topic_keys.contains(&category) && it.outcome != crate::observations::Outcome::Ignored
        })
    }

    /// The strongest first. "Chess" and "Chess Club" count once.
    fn matches<'a>(&'a self, topics: &'a [Topic]) -> Vec<Match<'a>> {
        let matched = |topic: &'a Topic| match self.stated.interest(&topic.key) {
            Some(said) if said.stance == Stance::Club => Some(Match {
                topic,
                weight: CLUB,
                name: &said.name,
                reason: format!("You belong to {}", said.name),
            }),
            Some(said) => {
                let reason = format!("You said that you are interested in {}", said.name);
                Some(Match { topic, weight: STATED, name: &said.name, reason })
            }
            None => self.habits.get(Habit::Interest, &topic.key).map(|inferred| {
                let reason = format!("You often take up {}", inferred.subject);
                Match {
                    topic,
                    weight: INFERRED.0 + INFERRED.1 * inferred.strength,
                    name: &inferred.subject,
                    reason,
                }
            }),
        };
        let mut all: Vec<_> = topics.iter().filter_map(matched).collect();
        all.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let mut distinct: Vec<Match<'a>> = Vec::new();
        for next in all {
            if !distinct.iter().any(|kept| self.is_one_interest(kept.topic, next.topic)) {
                distinct.push(next);
            }
        }
        distinct
    }

    /// Labels that a feed always puts together are one interest, unless the user named both.
    fn is_one_interest(&self, a: &Topic, b: &Topic) -> bool {
        let within = |a: &Topic, b: &Topic| a.signs.iter().all(|sign| b.signs.contains(sign));
        let has_own_evidence = |a: &Topic, b: &Topic| {
            let mut taken = self.observations.iter().filter(|it| it.was_taken());
            self.stated.interest(&a.key).is_some()
                || taken.any(|it| it.topic_keys.contains(&a.key) && !it.topic_keys.contains(&b.key))
        };
        within(a, b) || within(b, a) || !has_own_evidence(a, b) || !has_own_evidence(b, a)
    }
}
