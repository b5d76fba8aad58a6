//! Promises as people see them: in lists, in a briefing, and on their lines.

mod briefing;
mod entry;
mod findings;
mod list;
mod rules;

use precedent_base::{Date, dates};

pub use self::{
    briefing::Briefing,
    entry::{Change, Entry, Step},
    findings::{LONGEST_LIVE_NOTES, Spot},
    list::{Filter, Listed},
    rules::RULES,
};
use crate::{Ledger, Origin, Promise, State, english::is_verb, promise::Attribution};

/// The ledger on one day.
#[derive(Clone, Copy)]
pub struct Viewer<'v> {
    pub ledger: &'v Ledger,
    pub today: Date,
}

impl Viewer<'_> {
    pub fn owner(self, promise: &Promise) -> Option<String> {
        promise.terms.owner.as_deref().map(|name| self.ledger.people.resolve(name))
    }

    fn is_mine(self, promise: &Promise) -> bool {
        match &promise.terms.owner {
            Some(_) => {
                self.ledger.me.is_some() && self.ledger.is_same_person(&promise.terms.owner, &self.ledger.me)
            }
            None => promise.terms.attribution == Attribution::Writer,
        }
    }

    /// Others' TODO comments are all over a large repository, and are no business of the user's day.
    pub fn concerns_me(self, promise: &Promise) -> bool {
        let is_anothers = promise.terms.owner.is_some() && self.ledger.me.is_some() && !self.is_mine(promise);
        !is_anothers || promise.statements().any(|event| event.origin != Origin::Marker)
    }

    /// "You promised to send the deck", "Dana promised to send the deck".
    pub fn headline(self, promise: &Promise) -> String {
        worded(if self.is_mine(promise) { Some("You".to_owned()) } else { self.owner(promise) }, promise)
    }

    /// "You promised to send the deck by 2 Oct: 3 days overdue".
    pub fn sentence(self, promise: &Promise) -> String {
        let Some(due) = &promise.due else { return self.headline(promise) };
        let other = due.alternative.map(|other| {
            format!(" (or {}: \"{}\" is ambiguous)", dates::short(other, self.today), due.words)
        });
        let countdown =
            (promise.state == State::Open).then(|| format!(": {}", dates::countdown(due.date, self.today)));
        format!(
            "{} by {}{}{}",
            self.headline(promise),
            dates::short(due.date, self.today),
            other.unwrap_or_default(),
            countdown.unwrap_or_default()
        )
    }

    /// For the memory, where it must be true on any day and for any reader.
    pub(crate) fn fact_text(self, promise: &Promise) -> String {
        let mut text = worded(self.owner(promise), promise);
        if let Some(recipient) = promise
            .terms
            .recipient
            .as_ref()
            .filter(|name| !promise.task().contains(name.split(' ').next().unwrap_or(name)))
        {
            text += &format!(" for {recipient}");
        }
        if let Some(due) = &promise.due {
            text += &format!(" by {}", due.date);
        }
        text += &format!(". It is {}", promise.state);
        match promise.evidence().filter(|event| !event.quote.is_empty()) {
            Some(event) => format!("{text}: {}", event.quote),
            None => text + ".",
        }
    }
}

fn worded(owner: Option<String>, promise: &Promise) -> String {
    let task = promise.task();
    let is_spoken = promise
        .statements()
        .any(|event| event.origin != Origin::Marker && event.quote.contains(&format!("ll {task}")));
    let words: Vec<_> = task.splitn(3, ' ').collect();
    let has_object =
        words.get(1).is_some_and(|next| ["the", "a", "an", "this", "it", "them", "our"].contains(next))
            && words[0].chars().all(char::is_lowercase);
    let has_verb = is_spoken || has_object || is_verb(words[0]);
    let promised = if promise.state == State::Unconfirmed { "may have promised" } else { "promised" };
    match (owner, has_verb) {
        (Some(owner), true) => format!("{owner} {promised} to {task}"),
        (Some(owner), false) => format!("{owner} {promised} \"{task}\""),
        (None, true) => format!("Someone {promised} to {task}"),
        (None, false) => format!("Someone {promised} \"{task}\""),
    }
}
