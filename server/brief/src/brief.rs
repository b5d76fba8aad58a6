//! Putting the brief together.

use precedent_base::{AgendaKind, Date, words::count};
use precedent_memory::Facts;
use serde::Serialize;

use crate::{
    Agenda, Item, Person, Profile, Result, Suggestion,
    habits::{Habits, MEMORY_DAYS},
    items::{self, Pressure, WEEK},
    opening,
    schedule::without_copies,
    suggest::{FRESHER_DAYS_AHEAD, Situation, Step},
};

const MOST_ITEMS: usize = 7;
/// A cascade leaves this many places to other kinds, so that a week of homework cannot hide an API break.
const KEPT_FOR_OTHERS: usize = 2;
const NOTIFICATION: (&str, &str) = ("notification", "latest");

#[derive(Debug, Serialize)]
pub struct Brief {
    pub date: Date,
    pub opening: String,
    pub fresher: bool,
    pub cascade: bool,
    pub pressure: Pressure,
    /// Most urgent first.
    pub items: Vec<Item>,
    /// How many more there are.
    pub more: usize,
    /// Accepted suggestions that are still to come.
    pub plans: Vec<Suggestion>,
    pub suggestions: Vec<Suggestion>,
    pub tip: Option<String>,
    /// Why something may be missing or stale.
    pub notes: Vec<String>,
    #[serde(skip)]
    pub why: Why,
}

/// How the suggestions were chosen.
#[derive(Debug, Serialize)]
pub struct Why {
    pub profile: Profile,
    /// How many events and mistakes were on offer.
    pub considered: usize,
    /// In the order in which they ran.
    pub filters: Vec<Step>,
    /// The workspace's items that the user hid.
    pub dismissed: Vec<String>,
}

impl Brief {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty() && self.plans.is_empty() && self.suggestions.is_empty()
    }

    /// What a notification would say. An API break counts only `on_arrival`: later, the editor has just marked it.
    pub fn alarm(&self, on_arrival: bool) -> Option<String> {
        let is_news = |item: &&Item| item.urgent && (on_arrival || item.kind != AgendaKind::ApiBreak);
        if self.cascade {
            return self.items.first().map(|first| format!("{} First, {}.", self.opening, first.text));
        }
        let mut urgent = self.items.iter().filter(is_news);
        let first = urgent.next()?;
        Some(match urgent.count() {
            0 => format!("{}.", first.text),
            others => format!("{}, and {}.", first.text, count(others, "more urgent thing")),
        })
    }
}

impl Person<'_> {
    /// Writes nothing. Call [`Person::note_shown`] once the user has seen it.
    pub fn brief(&self, agenda: &Agenda, with_all: bool) -> Result<Brief> {
        let (moment, calendars) = (&self.moment, self.calendars()?);
        let (reactions, stated) = (self.reactions()?, self.stated()?);
        let schedule = self.schedule(self.today(), moment.in_days(FRESHER_DAYS_AHEAD + 1), &reactions)?;
        let events = without_copies(schedule.events);
        let (mut items, pressure) = items::ranked(items::open(&events, agenda, &reactions, moment));
        let observations = self.observations(moment.in_days(-MEMORY_DAYS), &reactions)?;
        let habits = Habits::infer(&observations, &stated);
        let profile = self.profile_of(&stated, &habits)?;
        let situation = Situation {
            moment,
            events: &events,
            agenda,
            reactions: &reactions,
            observations: &observations,
            stated: &stated,
            habits: &habits,
            pressure,
            is_fresher: profile.fresher,
        };
        let (choice, plans) = (situation.choose(), situation.plans());
        let has_offers = !(choice.shown.is_empty() && plans.is_empty());
        let is_blank = items.is_empty() && !has_offers && calendars.is_empty();
        let opening = opening::opening(&items, pressure == Pressure::High, is_blank, moment);
        let tip = if profile.fresher && !is_blank {
            self.tip(&situation, &calendars, &choice.spare)?
        } else {
            None
        };
        let mut notes =
            Vec::from_iter(calendars.iter().filter_map(|it| it.caveat(self.today())).chain(schedule.notes));
        if items.is_empty() {
            notes.extend(self.doubt_about_events(&events, self.today(), moment.in_days(WEEK)));
        }
        let hidden = agenda.items.iter().filter(|item| reactions.to(&agenda.key_of(item)).is_some());
        let dismissed = hidden.map(|item| format!("{}  {}", item.id, item.text)).collect();
        let more = if with_all { 0 } else { shorten(&mut items) };
        Ok(Brief {
            date: self.today(),
            opening,
            fresher: profile.fresher,
            cascade: pressure == Pressure::High,
            pressure,
            items,
            more,
            plans,
            suggestions: choice.shown,
            tip,
            notes,
            why: Why { profile, considered: choice.considered, filters: choice.steps, dismissed },
        })
    }

    /// Only a suggestion that passed through here can count as ignored.
    pub fn note_shown(&self, brief: &Brief) -> Result<()> {
        for Suggestion { key, offer, .. } in &brief.suggestions {
            if self.is_unshown(key, offer)? {
                self.memory.write(|db| self.note_offer(db, key, offer, true))?;
            }
        }
        Ok(())
    }

    /// True at most once a day, whichever window or workspace asks.
    pub fn claim_notification(&self) -> Result<bool> {
        let text = format!("You were notified on {}", self.today());
        let latest = self.memory.read(|db| db.current_fact(NOTIFICATION.0, NOTIFICATION.1))?;
        Ok(latest.is_none_or(|latest| latest.text != text)
            && self
                .memory
                .write(|db| self.retain(db, NOTIFICATION, (&text, "the brief"), &serde_json::json!({})))?
                .is_new)
    }
}

/// Returns how many were dropped.
fn shorten(items: &mut Vec<Item>) -> usize {
    let before = items.len();
    let others = items.iter().filter(|item| item.kind != AgendaKind::Deadline).count();
    let mut deadlines = 0;
    items.retain(|item| {
        deadlines += usize::from(item.kind == AgendaKind::Deadline);
        item.kind != AgendaKind::Deadline || deadlines <= MOST_ITEMS - others.min(KEPT_FOR_OTHERS)
    });
    items.truncate(MOST_ITEMS);
    before - items.len()
}
