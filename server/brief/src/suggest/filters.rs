//! The five filters. Each says what it changed, and why.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Situation, Suggestion};
use crate::{
    Stance,
    habits::{Habit, LONG_EVENTS, MORNINGS},
    items::Pressure,
    topics::key_of,
};

const GROWING: f64 = 0.15;
const FADING: f64 = -0.20;
const BUSY_DAY: usize = 3;
const MOST_OF_A_CATEGORY: usize = 2;
const MOST: usize = 5;

#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub filter: &'static str,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub id: String,
    pub title: String,
    pub when: String,
    pub reason: String,
}

impl Step {
    pub(super) fn named(filter: &'static str) -> Self {
        Self { filter, changes: Vec::new() }
    }

    pub(super) fn note(&mut self, suggestion: &Suggestion, reason: String) {
        let Suggestion { id, title, when, .. } = suggestion.clone();
        self.changes.push(Change { id, title, when, reason });
    }
}

/// Removes each suggestion for which there is a reason to.
fn remove(
    filter: &'static str,
    list: &mut Vec<Suggestion>,
    mut reason: impl FnMut(&Suggestion) -> Option<String>,
) -> Step {
    let mut step = Step::named(filter);
    list.retain(|suggestion| reason(suggestion).map(|reason| step.note(suggestion, reason)).is_none());
    step
}

impl Situation<'_> {
    /// Drift comes before both caps, so that it can change what is shown.
    pub(super) fn filter(&self, list: &mut Vec<Suggestion>) -> [Step; 5] {
        [self.avoidance(list), self.drift(list), self.busy_day(list), variety(list), self.pressure(list)]
    }

    fn avoidance(&self, list: &mut Vec<Suggestion>) -> Step {
        remove("avoidance", list, |it| {
            let traits = [
                (it.offer.is_morning, MORNINGS),
                (it.offer.is_long, LONG_EVENTS),
                (true, &it.category),
                (true, &it.offer.title),
            ];
            let keys: Vec<_> = traits.iter().filter(|(has, _)| *has).map(|(_, name)| key_of(name)).collect();
            let all = keys.iter().chain(it.topics.iter().map(|topic| &topic.key));
            let said =
                all.filter_map(|key| self.stated.correction(key)).find(|said| said.stance == Stance::Avoid);
            let inferred = || keys.iter().find_map(|key| self.habits.get(Habit::Avoids, key));
            said.map(|said| format!("you asked to leave out {}", said.name))
                .or_else(|| inferred().map(|habit| format!("you avoid {}", habit.subject)))
        })
    }

    /// Leaves the list best first.
    fn drift(&self, list: &mut [Suggestion]) -> Step {
        let mut step = Step::named("drift");
        for it in list.iter_mut() {
            for (habit, change, word) in
                [(Habit::Growing, GROWING, "growing"), (Habit::Fading, FADING, "fading")]
            {
                if let Some(found) = it.topics.iter().find_map(|topic| self.habits.get(habit, &topic.key)) {
                    it.score += change;
                    it.why += &format!("; your interest in {} is {word}", found.subject);
                    step.note(it, format!("{change:+.2}, as your interest in {} is {word}", found.subject));
                }
            }
            it.score = (it.score * 100.0).round() / 100.0;
        }
        list.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.day.cmp(&b.day)));
        step
    }

    fn busy_day(&self, list: &mut Vec<Suggestion>) -> Step {
        remove("busy-day", list, |it| {
            let commitments = self
                .events
                .iter()
                .filter(|event| event.start.date() == it.day && event.is_commitment())
                .count();
            (commitments >= BUSY_DAY && it.interests < 2).then(|| {
                format!("that day has {commitments} commitments, and this does not join two interests")
            })
        })
    }

    fn pressure(&self, list: &mut Vec<Suggestion>) -> Step {
        let (level, most) = match self.pressure {
            Pressure::Low => ("low", usize::MAX),
            Pressure::Medium => ("medium", 3),
            Pressure::High => ("high", 2),
        };
        let mut seen = 0;
        remove("pressure", list, |_| {
            seen += 1;
            (seen > most).then(|| format!("deadline pressure is {level}, so only {most} are shown"))
        })
    }

    /// After fresher mode, one place is left for something outside the user's interests, or none could be learnt.
    pub(super) fn keep_short(&self, list: &mut Vec<Suggestion>) -> Step {
        let (mut kept, mut strangers) = (0, 0);
        remove("length", list, |it| {
            strangers += usize::from(it.interests == 0);
            if it.interests == 0 && strangers > 1 && !self.is_fresher {
                return Some("only one suggestion is from outside your interests".to_owned());
            }
            kept += 1;
            (kept > MOST).then(|| format!("only the best {MOST} are shown"))
        })
    }
}

fn variety(list: &mut Vec<Suggestion>) -> Step {
    let mut seen: BTreeMap<String, usize> = BTreeMap::new();
    remove("variety", list, |it| {
        let number = seen.entry(key_of(&it.category)).or_default();
        *number += 1;
        (*number > MOST_OF_A_CATEGORY).then(|| format!("two better ones are also {}", it.category))
    })
}
