//! Finding what an id names, and storing a reaction to it.

use precedent_base::{AgendaItem, AgendaKind, words::list};
use precedent_memory::{Facts, rusqlite};

use crate::{
    Agenda, Error, Person, Result, Said,
    event::{Event, shown_id},
    observations::Offer,
    reactions::{REACTION, Reacted, Reaction, Reactions},
    suggest::practice_offer,
    topics::Reading,
};

/// An id is looked for this many days either side of today, and then further.
const NEAR_DAYS: i64 = 15;

const REACH_DAYS: i64 = 400;

const SHORTEST_ID: usize = 4;

/// Something that can be reacted to.
struct Target {
    key: String,
    id: String,
    title: String,
    /// What the memory says of it. It quotes nothing from a workspace, whose own memory may forget that.
    label: String,
    likeness: Option<String>,
    derived_from: Vec<String>,
    /// If it is a suggestion.
    offer: Option<Offer>,
    /// What ends it, where that is not the brief's to say.
    ends: Option<String>,
}

impl Person<'_> {
    /// With `None`, takes an earlier reaction back.
    pub fn react(&self, id: &str, reaction: Option<Reaction>, agenda: &Agenda) -> Result<Said> {
        let target = self.target(id, agenda)?;
        let Target { key, id, title, .. } = &target;
        let reaction = match (reaction, &target.offer, &target.ends) {
            (None, ..) => {
                let had_one = self.reaction_to(key)?.is_some()
                    && self.memory.write(|db| db.end_fact(REACTION, key, self.today()))?;
                let message = if had_one {
                    format!("{title} is open again.")
                } else {
                    format!("{title} was not marked.")
                };
                return Ok(Said { message, id: Some(id.clone()) });
            }
            (Some(Reaction::Done), Some(_), _) => Reaction::Attend,
            (Some(Reaction::Done), None, Some(ends)) => {
                return Err(Error::Input(format!("{ends}. `precedent brief dismiss {id}` only hides it")));
            }
            (Some(Reaction::Accept | Reaction::Attend), None, _) => {
                return Err(Error::Input(format!(
                    "{title} is not a suggestion. It can be marked done or dismissed"
                )));
            }
            (Some(reaction), ..) => reaction,
        };
        self.note_first_use()?;
        self.memory.write(|db| self.store_reaction(db, &target, reaction))?;
        Ok(Said { message: format!("Marked as {}: {title}.", reaction.past_tense()), id: Some(id.clone()) })
    }

    fn store_reaction(
        &self,
        db: &rusqlite::Connection,
        target: &Target,
        reaction: Reaction,
    ) -> rusqlite::Result<()> {
        if let Some(offer) = &target.offer {
            self.note_offer(db, &target.key, offer, false)?;
        }
        let (likeness, derived_from) = (target.likeness.clone(), target.derived_from.clone());
        let text = format!("Marked as {}: {}", reaction.past_tense(), target.label);
        let data = Reacted { reaction, on: self.today(), likeness, derived_from };
        self.retain(db, (REACTION, &target.key), (&text, "the brief"), &data).map(drop)
    }

    /// The start of an id will do.
    pub(crate) fn events_with_id(&self, id: &str, reactions: &Reactions) -> Result<Vec<Event>> {
        let within = |days: i64| {
            let mut events =
                self.schedule(self.moment.in_days(-days), self.moment.in_days(days), reactions)?.events;
            events.retain(|event| id.len() >= SHORTEST_ID && event.key.starts_with(id));
            Ok(events)
        };
        let near: Vec<Event> = within(NEAR_DAYS)?;
        if near.is_empty() { within(REACH_DAYS) } else { Ok(near) }
    }

    fn target(&self, typed: &str, agenda: &Agenda) -> Result<Target> {
        let id = typed.trim().to_lowercase();
        if id.len() < SHORTEST_ID {
            return Err(Error::Input(format!("give at least {SHORTEST_ID} characters of the line's id")));
        }
        let (reactions, stated) = (self.reactions()?, self.stated()?);
        let events = self.events_with_id(&id, &reactions)?;
        let of_event = |event: &Event| Target {
            key: reactions.key_for(event),
            id: shown_id(&event.key),
            title: event.title(),
            label: format!(
                "{}, {}",
                event.title(),
                self.moment.dated(event.due.unwrap_or(event.entry.start))
            ),
            likeness: Some(event.likeness()),
            derived_from: vec![event.fact.clone()],
            offer: event.is_optional.then(|| Offer::of(event, &Reading::of(event, &stated))),
            ends: None,
        };
        let events = events.iter().map(of_event);
        let items =
            agenda.items.iter().map(|item| self.target_in(agenda, item)).filter(|it| it.id.starts_with(&id));
        let mut found: Vec<_> = events.chain(items).collect();
        if found.len() > 1 {
            let named: Vec<_> = found
                .iter()
                .take(3)
                .map(|it| format!("{} ({})", if it.ends.is_some() { &it.id } else { &it.key }, it.title))
                .collect();
            return Err(Error::Input(format!("several lines start with `{id}`: {}", list(&named))));
        }
        found.pop().ok_or_else(|| {
            Error::Input(format!(
                "no line has the id `{typed}`. `precedent brief` and `calendar list` show ids"
            ))
        })
    }

    fn target_in(&self, agenda: &Agenda, item: &AgendaItem) -> Target {
        let practice =
            (item.kind == AgendaKind::Practice).then(|| practice_offer(agenda, item, &self.moment));
        let (key, offer) = practice.map_or((agenda.key_of(item), None), |(key, offer)| (key, Some(offer)));
        let id = if offer.is_some() { shown_id(&key) } else { item.id.clone() };
        let (noun, ends) = match item.kind {
            AgendaKind::Promise => {
                ("promise", format!("a promise is closed by `precedent promises done {id}`"))
            }
            AgendaKind::ApiBreak => ("API break", "an API break ends when it is mended or waived".to_owned()),
            AgendaKind::Document => {
                ("document", "a document stops expiring when a newer one is learnt".to_owned())
            }
            _ => ("mistake", "a mistake is resolved by a run that passes".to_owned()),
        };
        let label = offer.as_ref().map_or(format!("the {noun} {id}"), |offer| offer.title.clone());
        Target {
            key,
            id,
            title: item.text.clone(),
            label,
            likeness: None,
            derived_from: Vec::new(),
            offer,
            ends: Some(ends),
        }
    }
}
