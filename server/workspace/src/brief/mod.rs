//! The brief in a workspace: every feature's agenda, joined with the personal memory.

mod pages;

pub use pages::{Asked, Friendly, Voicing};
use precedent_base::{AgendaItem, AgendaKind, Date, Finding, Severity, short_id};
use precedent_brief::{Agenda, Moment, Person};
pub use precedent_brief::{Brief, Calendars, Fetching, Reaction, Said, Stance, Subscriptions, Updates};
use precedent_memory::Memory;

use crate::{Context, Workspace, promises::Correction};

pub const BRIEF_COMMAND: &str = "precedent.brief";
pub const REACT_COMMAND: &str = "precedent.brief.react";

impl Context {
    pub fn person(&self) -> Person<'_> {
        Person { memory: &self.personal, moment: Moment::at(self.fixed_today) }
    }
}

/// Where the personal memory cannot be read, the workspace's lines are still given.
fn brief_of(person: &Person<'_>, agenda: &Agenda, with_all: bool) -> anyhow::Result<Brief> {
    person.brief(agenda, with_all).or_else(|cause| {
        // An empty path names no file, and so reads as an empty memory.
        let stranger = Person { memory: &Memory::at(""), moment: person.moment.clone() };
        let mut brief = stranger.brief(agenda, with_all)?;
        brief.notes.push(cause.to_string());
        Ok(brief)
    })
}

/// The making of a brief, as a value that can move to another thread.
#[derive(PartialEq)]
pub struct Briefing {
    personal: std::path::PathBuf,
    fixed_today: Option<Date>,
    agenda: Agenda,
    may_notify: bool,
}

impl Briefing {
    /// Also the text of today's notification, if one is due. The brief does not count as seen.
    pub fn run(&self, on_arrival: bool) -> anyhow::Result<(Brief, Option<String>)> {
        let person = Person { memory: &Memory::at(&self.personal), moment: Moment::at(self.fixed_today) };
        let brief = brief_of(&person, &self.agenda, false)?;
        let alarm = brief.alarm(on_arrival).filter(|_| self.may_notify);
        let is_first = alarm.is_some() && person.claim_notification().unwrap_or(false);
        Ok((brief, alarm.filter(|_| is_first)))
    }
}

impl Workspace {
    pub fn subscriptions(&self) -> Subscriptions {
        Subscriptions::new(&self.context.home, self.context.fixed_today)
    }

    /// For the calendars that have not been read for some hours, unless the user turned that off.
    pub fn start_refreshing(&self) -> Option<Fetching> {
        self.context.user.brief.refresh.then(|| self.subscriptions().start_refreshing())?
    }
}

/// These need a scan to have ended.
impl Workspace {
    fn agenda(&mut self) -> Agenda {
        let items =
            self.features.all().into_iter().flat_map(|feature| feature.agenda(&self.context)).collect();
        Agenda { workspace: short_id(&[&self.context.root.path().to_string_lossy()], 16), items }
    }

    pub fn start_briefing(&mut self) -> Briefing {
        let (personal, fixed_today) = (self.context.personal.path().to_owned(), self.context.fixed_today);
        Briefing {
            personal,
            fixed_today,
            agenda: self.agenda(),
            may_notify: self.context.user.brief.notify && self.features.switches.brief != Some(false),
        }
    }

    /// Leaves no trace.
    pub fn peek_brief(&mut self) -> anyhow::Result<Brief> {
        let agenda = self.agenda();
        brief_of(&self.context.person(), &agenda, false)
    }

    /// For showing to the user: its suggestions count as seen.
    pub fn show_brief(&mut self, with_all: bool) -> anyhow::Result<Brief> {
        let (agenda, person) = (self.agenda(), self.context.person());
        let mut brief = brief_of(&person, &agenda, with_all)?;
        // A memory that cannot be written to is no reason to withhold the brief.
        let noted = person.note_first_use().and_then(|()| person.note_shown(&brief));
        brief.notes.extend(noted.err().map(|cause| cause.to_string()));
        brief.notes.dedup();
        Ok(brief)
    }

    /// With `None`, takes a reaction back.
    pub fn react(&mut self, id: &str, reaction: Option<Reaction>) -> anyhow::Result<Said> {
        let agenda = self.agenda();
        let is_named =
            |item: &&AgendaItem| item.kind == AgendaKind::Promise && item.id == id.trim().to_lowercase();
        if let Some(promise) = agenda.items.iter().find(is_named).filter(|_| reaction == Some(Reaction::Done))
        {
            let AgendaItem { id, text, .. } = promise.clone();
            self.correct_promises(std::slice::from_ref(&id), &Correction::Done)?;
            let message =
                format!("Marked as done: {text}. `precedent promises reopen {id}` takes that back.");
            return Ok(Said { message, id: Some(id) });
        }
        Ok(self.context.person().react(id, reaction, &agenda)?)
    }

    /// Erases what was observed or stated about these subjects.
    pub fn forget_subjects(&self, names: &[String]) -> anyhow::Result<Said> {
        let (ids, said) = self.context.person().facts_about(names)?;
        let remains = self.start_forgetting(&ids)?.run()?.remains();
        Ok(format!("{said}\n{remains}").trim_end().to_owned().into())
    }

    /// Makes the memory commands work on the personal memory.
    pub fn turn_to_personal_memory(&mut self) {
        self.context.memory = Memory::at(self.context.personal.path());
    }
}

/// A finding that `check` would fail on, as a line of the brief.
pub(crate) fn open_break(finding: &Finding) -> Option<AgendaItem> {
    (finding.severity >= Severity::Warning).then(|| AgendaItem {
        kind: AgendaKind::ApiBreak,
        id: finding.id.clone(),
        text: finding.message.clone(),
        due: None,
        source: finding.location.place(),
        location: Some(finding.location.clone()),
    })
}
