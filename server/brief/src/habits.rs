//! What can be inferred from the suggestions that the user took up or passed over.

use std::collections::{BTreeMap, BTreeSet};

use precedent_base::words::{count, list};
use serde::Serialize;

use crate::{
    Stance,
    observations::{Observation, Offer, Outcome},
    stated::Stated,
};

/// Nothing is inferred from fewer observations.
const FEWEST: usize = 3;
/// Older observations are not read.
pub(crate) const MEMORY_DAYS: i64 = 180;
/// What is avoided is no longer shown, so only the ageing of its observations can give it another chance.
const AVOIDANCE_DAYS: i64 = 60;
/// Drift compares these days with twice as many before them.
const RECENT_DAYS: i64 = 30;

pub(crate) const MORNINGS: &str = "mornings";
pub(crate) const LONG_EVENTS: &str = "long events";

type Trait = fn(&Offer) -> bool;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Habit {
    Interest,
    Avoids,
    Growing,
    Fading,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Inference {
    pub kind: Habit,
    /// As `profile allow`, `avoid` and `forget` take it.
    pub subject: String,
    /// With its evidence.
    pub text: String,
    pub observations: usize,
    #[serde(skip)]
    pub(crate) key: String,
    /// For an interest: from 0 to 1.
    #[serde(skip)]
    pub(crate) strength: f64,
}

#[derive(Debug, Default)]
pub(crate) struct Habits(pub(crate) Vec<Inference>);

impl Habits {
    pub(crate) fn get(&self, kind: Habit, key: &str) -> Option<&Inference> {
        self.0.iter().find(|inference| inference.kind == kind && inference.key == key)
    }

    pub(crate) fn infer(observations: &[Observation], stated: &Stated) -> Self {
        let mut all: Vec<_> = observations.iter().collect();
        let mut habits = Vec::new();
        let traits: [(&str, Trait); 2] = [(MORNINGS, |it| it.is_morning), (LONG_EVENTS, |it| it.is_long)];
        for (subject, has) in traits {
            let Some((avoided, is_broad)) = avoided_trait(subject, has, observations, stated) else {
                continue;
            };
            habits.push(avoided);
            // Passing over every morning says nothing about what those mornings were about.
            all.retain(|it| !(is_broad && has(&it.offer)) || it.was_taken());
        }
        let mut topics: BTreeMap<&str, (&str, Vec<&Observation>)> = BTreeMap::new();
        for observation in all {
            for (key, name) in observation.topic_keys.iter().zip(&observation.offer.topics) {
                topics.entry(key).or_insert((name, Vec::new())).1.push(observation);
            }
        }
        for (key, (name, seen)) in topics {
            let subject = Subject { key, name, stated };
            habits.extend(
                [subject.interest(&seen), subject.avoided_category(&seen), subject.drift(&seen)]
                    .into_iter()
                    .flatten(),
            );
        }
        habits.extend(avoided_series(observations, stated));
        Self(habits)
    }
}

/// Also whether the evidence spans several categories.
fn avoided_trait(
    name: &str,
    has: Trait,
    observations: &[Observation],
    stated: &Stated,
) -> Option<(Inference, bool)> {
    let recent = observations.iter().filter(|it| it.age < AVOIDANCE_DAYS);
    let (with, without): (Vec<_>, Vec<_>) = recent.partition(|it| has(&it.offer));
    // Whoever ignores everything has nothing against mornings.
    let stands_out = !is_avoided(&without) || number(&with, Outcome::Dismissed) >= FEWEST;
    let subject = Subject { key: &crate::topics::key_of(name), name, stated };
    let is_broad = with.iter().map(|it| &it.category_key).collect::<BTreeSet<_>>().len() > 1;
    subject.avoidance(&with).filter(|_| stands_out && is_varied(&with)).map(|avoided| (avoided, is_broad))
}

fn avoided_series(observations: &[Observation], stated: &Stated) -> Vec<Inference> {
    let mut by_title: BTreeMap<&str, Vec<&Observation>> = BTreeMap::new();
    for it in observations.iter().filter(|it| it.age < AVOIDANCE_DAYS) {
        let is_stated =
            it.topic_keys.iter().any(|key| stated.interest(key).is_some() || stated.is(key, Stance::Allow));
        if !(is_stated && it.outcome == Outcome::Ignored) {
            by_title.entry(&it.offer.title).or_default().push(it);
        }
    }
    let repeated = by_title.into_iter().filter(|(_, seen)| seen.len() >= FEWEST);
    repeated
        .filter_map(|(name, seen)| {
            Subject { key: &crate::topics::key_of(name), name, stated }.avoidance(&seen)
        })
        .collect()
}

/// One disliked series says nothing of its hour or its category.
fn is_varied(seen: &[&Observation]) -> bool {
    seen.iter().filter(|it| !it.was_taken()).map(|it| &it.offer.title).collect::<BTreeSet<_>>().len() > 1
}

struct Subject<'a> {
    key: &'a str,
    name: &'a str,
    stated: &'a Stated,
}

impl Subject<'_> {
    fn inference(&self, kind: Habit, claim: &str, seen: &[&Observation], strength: f64) -> Inference {
        let (subject, key, observations) = (self.name.to_owned(), self.key.to_owned(), seen.len());
        Inference { kind, subject, text: claim.to_owned(), observations, key, strength }
    }

    fn interest(&self, seen: &[&Observation]) -> Option<Inference> {
        let weight = |it: &&Observation| match it.outcome {
            Outcome::Attended => 1.0,
            Outcome::Accepted => 0.8,
            Outcome::Dismissed => -0.6,
            Outcome::Ignored => -0.2,
        };
        let strength = seen.iter().map(weight).sum::<f64>() / seen.len() as f64;
        let is_known = self.stated.interest(self.key).is_some() || self.stated.is(self.key, Stance::Avoid);
        (seen.len() >= FEWEST && taken(seen) >= 2 && strength > 0.0 && !is_known).then(|| {
            let claim = format!("You like {}: {}", self.name, tally(seen, MEMORY_DAYS));
            self.inference(Habit::Interest, &claim, seen, strength)
        })
    }

    fn avoided_category(&self, seen: &[&Observation]) -> Option<Inference> {
        // Silence does not outweigh what the user has said.
        let is_stated = self.stated.interest(self.key).is_some();
        let counts = |it: &&Observation| {
            let is_silence = it.outcome == Outcome::Ignored;
            it.age < AVOIDANCE_DAYS
                && (it.category_key == self.key || it.was_taken())
                && !(is_stated && is_silence)
        };
        let seen = Vec::from_iter(seen.iter().copied().filter(counts));
        self.avoidance(&seen).filter(|_| is_varied(&seen))
    }

    fn avoidance(&self, seen: &[&Observation]) -> Option<Inference> {
        (is_avoided(seen) && self.stated.correction(self.key).is_none()).then(|| {
            let claim = format!("You avoid {}: {}", self.name, tally(seen, AVOIDANCE_DAYS));
            self.inference(Habit::Avoids, &claim, seen, 0.0)
        })
    }

    fn drift(&self, seen: &[&Observation]) -> Option<Inference> {
        let seen: Vec<_> = seen.iter().copied().filter(|it| it.age < 3 * RECENT_DAYS).collect();
        let (recent, earlier): (Vec<_>, Vec<_>) = seen.iter().partition(|it| it.age < RECENT_DAYS);
        let (now, before) = (taken(&recent), taken(&earlier));
        // Fading needs chances that were passed over: a holiday, with nothing on offer, is no loss of interest.
        let passed = recent.len() - now;
        let (kind, word) = if now >= FEWEST && now >= before && now > passed {
            (Habit::Growing, "growing")
        } else if before >= FEWEST && passed >= 2 && passed > 2 * now && 4 * now <= before {
            (Habit::Fading, "fading")
        } else {
            return None;
        };
        let claim = format!(
            "Your interest in {} is {word}: you took up {now} of {} in the last {RECENT_DAYS} days, and {before} of {} in the {} before",
            self.name,
            recent.len(),
            earlier.len(),
            2 * RECENT_DAYS
        );
        let denial = if kind == Habit::Fading { Stance::Allow } else { Stance::Avoid };
        (!self.stated.is(self.key, denial)).then(|| self.inference(kind, &claim, &seen, 0.0))
    }
}

/// At least three were passed over, and at least four in five.
fn is_avoided(seen: &[&Observation]) -> bool {
    let passed = seen.len() - taken(seen);
    passed >= FEWEST && passed * 5 >= seen.len() * 4
}

fn taken(seen: &[&Observation]) -> usize {
    seen.iter().filter(|it| it.was_taken()).count()
}

fn number(seen: &[&Observation], outcome: Outcome) -> usize {
    seen.iter().filter(|it| it.outcome == outcome).count()
}

fn tally(seen: &[&Observation], days: i64) -> String {
    let outcomes = [
        (Outcome::Attended, "attended"),
        (Outcome::Accepted, "accepted"),
        (Outcome::Dismissed, "dismissed"),
        (Outcome::Ignored, "ignored"),
    ];
    let counted = outcomes.into_iter().map(|(outcome, verb)| (number(seen, outcome), verb));
    let parts: Vec<_> =
        counted.filter(|&(times, _)| times > 0).map(|(times, verb)| format!("{verb} {times}")).collect();
    format!("of {} in the last {days} days, you {}", count(seen.len(), "suggestion"), list(&parts))
}
