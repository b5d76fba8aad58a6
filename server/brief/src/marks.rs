//! Which events are deadlines, where the user knows better than their titles say.

use std::collections::HashMap;

use precedent_base::{
    Date,
    words::{count, short_list},
};
use precedent_memory::Facts;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Person, Result, Said,
    calendars::CALENDAR,
    event::{Event, shown_id},
    person::all_held,
};

const MARK: &str = "deadline-mark";
const MOST_NAMED: usize = 3;

#[derive(Serialize, Deserialize)]
struct Mark {
    is_deadline: bool,
    derived_from: Vec<String>,
}

/// By the id of the fact of a calendar or a series.
pub(crate) type Marks = HashMap<String, bool>;

impl Person<'_> {
    pub(crate) fn marks(&self) -> Result<Marks> {
        let all = self.memory.read(|db| all_held::<Mark>(db, MARK))?;
        Ok(all.into_iter().map(|held| (held.key, held.data.is_deadline)).collect())
    }

    /// `what` is a calendar's name or an event's id. An event's mark holds for its whole series.
    pub fn mark(&self, what: &str, is_deadline: bool) -> Result<Said> {
        let (fact, message) = match self.calendar_named(what) {
            Ok(calendar) => {
                let fact = self.memory.read(|db| db.current_fact(CALENDAR, &calendar.key()))?;
                let rule = if is_deadline { "is a deadline" } else { "is a deadline only if it says so" };
                (fact.map(|it| it.id).unwrap_or_default(), format!("Each event of {} {rule}.", calendar.name))
            }
            Err(_) => match &self.events_with_id(what, &self.reactions()?)?[..] {
                [event] => (
                    event.fact.clone(),
                    format!("{} is {} deadline.", event.title(), if is_deadline { "a" } else { "no" }),
                ),
                [] => {
                    return Err(Error::Input(format!(
                        "`{what}` is neither a calendar's name nor an event's id. `precedent calendar list` shows both"
                    )));
                }
                _ => {
                    return Err(Error::Input(format!(
                        "several events start with `{what}`. Give more of the id"
                    )));
                }
            },
        };
        let mark = Mark { is_deadline, derived_from: vec![fact.clone()] };
        self.memory.write(|db| self.retain(db, (MARK, &fact), (&message, "calendar mark"), &mark))?;
        Ok(message.into())
    }

    /// Where no deadline is known, any event that happens once and that nobody has marked could still be one.
    pub(crate) fn doubt_about_events(&self, events: &[Event], from: Date, to: Date) -> Option<String> {
        let is_ahead =
            |it: &&Event| it.end >= self.moment.now && it.start.date() <= to && it.end.date() >= from;
        let doubtful =
            events.iter().filter(is_ahead).filter(|it| it.may_be_deadline && it.is_own() && !it.is_closed());
        let named = Vec::from_iter(doubtful.map(|it| format!("{} {}", shown_id(&it.key), it.title())));
        (!named.is_empty()).then(|| {
            format!(
                "Not taken for a deadline: {} ({}). `precedent calendar mark ID` makes one a deadline.",
                count(named.len(), "event"),
                short_list(&named, MOST_NAMED)
            )
        })
    }
}
