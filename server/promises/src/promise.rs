//! A promise is a list of events. Its state is worked out from them, so notes may arrive in any order, or twice.

use std::fmt;

use precedent_base::{Date, RelPath};
use serde::{Deserialize, Serialize};

use crate::english::gist::Gist;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    #[default]
    Open,
    PossiblyDone,
    Unconfirmed,
    Done,
    Cancelled,
}

impl State {
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Done | Self::Cancelled)
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Open => "open",
            Self::PossiblyDone => "possibly done",
            Self::Unconfirmed => "unconfirmed",
            Self::Done => "done",
            Self::Cancelled => "cancelled",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Promised,
    /// A line that may be a promise.
    Doubted,
    /// It was given a new date.
    Moved,
    Done,
    Hinted,
    NotDone,
    Cancelled,
    /// The user said that it is a promise, and still open.
    Confirmed,
    /// The user gave it another owner or date.
    Edited,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Notes,
    /// A model pointed to the quote, and the rules checked it.
    Model,
    /// A TODO comment or a Markdown task.
    Marker,
    Analyser,
    User,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    File(RelPath),
    /// Standard input, a file outside the workspace, or the user.
    Elsewhere(String),
}

impl Source {
    pub fn path(&self) -> Option<&RelPath> {
        match self {
            Self::File(path) => Some(path),
            Self::Elsewhere(_) => None,
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::File(path) => path.as_str(),
            Self::Elsewhere(name) => name,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Due {
    pub date: Date,
    /// What the words could mean instead.
    pub alternative: Option<Date>,
    pub words: String,
}

/// How the owner was told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Attribution {
    Named,
    /// An "I" with no speaker.
    Writer,
    /// Someone in particular, whose name is not known.
    Anonymous,
    #[default]
    Nobody,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Terms {
    pub(crate) owner: Option<String>,
    pub(crate) attribution: Attribution,
    pub(crate) recipient: Option<String>,
    pub(crate) task: String,
}

/// This is stored, so a new key needs a default.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    pub on: Date,
    pub kind: Kind,
    pub origin: Origin,
    pub quote: String,
    pub source: Source,
    /// From 1.
    pub line: Option<u32>,
    pub due: Option<Due>,
    pub(crate) terms: Option<Terms>,
    /// The notes had no date, so `on` is the day on which they were first read.
    pub(crate) is_day_assumed: bool,
}

impl Event {
    pub(crate) fn new(on: Date, kind: Kind, origin: Origin, quote: String, source: Source) -> Self {
        Self { on, kind, origin, quote, source, line: None, due: None, terms: None, is_day_assumed: false }
    }

    pub fn is_statement(&self) -> bool {
        matches!(self.kind, Kind::Promised | Kind::Doubted)
    }

    /// "notes/standup.md:12".
    pub fn place(&self) -> String {
        self.line.map_or(self.source.name().to_owned(), |line| format!("{}:{line}", self.source.name()))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Promise {
    pub id: String,
    pub(crate) key: String,
    /// By day. At least one is a statement, unless the promise has been withdrawn.
    pub events: Vec<Event>,
    pub state: State,
    pub due: Option<Due>,
    pub(crate) terms: Terms,
    pub(crate) gist: Gist,
    /// The event that closed it or hinted so.
    evidence: Option<usize>,
    /// The user's correction, and what has been said against it since.
    correction: Option<usize>,
    dispute: Option<usize>,
}

impl Promise {
    pub(crate) fn new(id: String, key: String, events: Vec<Event>) -> Self {
        let mut promise = Self { id, key, events, ..Self::default() };
        promise.settle();
        promise
    }

    pub fn task(&self) -> &str {
        &self.terms.task
    }

    pub fn statements(&self) -> impl DoubleEndedIterator<Item = &Event> {
        self.events.iter().filter(|event| event.is_statement())
    }

    pub fn evidence(&self) -> Option<&Event> {
        self.events.get(self.evidence?)
    }

    pub fn dispute(&self) -> Option<&Event> {
        self.events.get(self.dispute?)
    }

    pub(crate) fn is_corrected(&self) -> bool {
        self.correction.is_some()
    }

    pub(crate) fn made_on(&self) -> Option<Date> {
        self.statements().next().map(|first| first.on)
    }

    pub(crate) fn closed_on(&self) -> Option<Date> {
        self.evidence().filter(|_| self.state.is_closed()).map(|event| event.on)
    }

    /// Within a day, a file's events keep the order of its lines.
    pub(crate) fn add(&mut self, event: Event) {
        let is_later = |held: &Event| {
            held.on > event.on
                || held.on == event.on
                    && held.source == event.source
                    && held.origin != Origin::Marker
                    && held.line > event.line
        };
        let at = self.events.iter().position(is_later).unwrap_or(self.events.len());
        self.events.insert(at, event);
        self.settle();
    }

    /// Call it after changing `events`.
    pub(crate) fn settle(&mut self) {
        self.events.sort_by_key(|event| event.on);
        let events = std::mem::take(&mut self.events);
        (self.state, self.due, self.terms) = (State::Unconfirmed, None, Terms::default());
        (self.evidence, self.correction, self.dispute) = (None, None, None);
        let mut is_marker_date = false;
        for (index, event) in events.iter().enumerate() {
            // Taking the date out of a comment takes it off the promise. Not repeating it in a meeting does not.
            let is_marker = event.origin == Origin::Marker && event.is_statement();
            if event.due.is_some() || is_marker && is_marker_date {
                (self.due, is_marker_date) = (event.due.clone(), is_marker);
            }
            if let Some(terms) = event.terms.as_ref().filter(|_| event.is_statement()) {
                self.terms.restate(terms, is_marker);
            }
            self.advance(index, event);
        }
        if let Some(edited) = events
            .iter()
            .filter(|event| event.kind == Kind::Edited)
            .filter_map(|it| it.terms.as_ref())
            .next_back()
        {
            (self.terms.owner, self.terms.attribution) = (edited.owner.clone(), Attribution::Named);
        }
        self.gist = Gist::of(&self.terms.task, self.terms.recipient.as_deref());
        self.events = events;
    }

    fn advance(&mut self, index: usize, event: &Event) {
        let state = match (event.kind, self.state) {
            (Kind::Done, _) => State::Done,
            (Kind::Cancelled, State::Done) if event.origin != Origin::User => State::Done,
            (Kind::Cancelled, _) => State::Cancelled,
            (Kind::Hinted, State::Open) => State::PossiblyDone,
            (Kind::NotDone, State::Cancelled) if event.origin != Origin::User => State::Cancelled,
            (Kind::Promised | Kind::NotDone, _) => State::Open,
            (Kind::Confirmed | Kind::Moved, State::Unconfirmed | State::PossiblyDone) => State::Open,
            (_, same) => same,
        };
        if event.origin == Origin::User && matches!(event.kind, Kind::Done | Kind::Cancelled | Kind::NotDone)
        {
            (self.correction, self.dispute) = (Some(index), None);
        } else if self.correction.is_some() {
            if state.is_closed() != self.state.is_closed() {
                self.dispute = Some(index);
            } else if matches!(event.kind, Kind::Done | Kind::NotDone) {
                self.dispute = None;
            }
            return;
        }
        if state != self.state
            || event.origin == Origin::User && state.is_closed() && event.kind != Kind::Edited
        {
            self.evidence = (state.is_closed() || state == State::PossiblyDone).then_some(index);
        }
        self.state = state;
    }
}

impl Terms {
    /// Later words fill what is missing. A comment's latest text is the whole truth about it.
    fn restate(&mut self, later: &Self, is_marker: bool) {
        if later.owner.is_some()
            && (is_marker
                || self
                    .owner
                    .as_ref()
                    .is_none_or(|held| Some(held.len()) < later.owner.as_ref().map(String::len)))
            || self.task.is_empty()
        {
            (self.owner, self.attribution) = (later.owner.clone(), later.attribution);
        }
        self.recipient = self.recipient.take().or_else(|| later.recipient.clone());
        let detail = |terms: &Self| Gist::of(&terms.task, terms.recipient.as_deref()).stems().count();
        if is_marker || self.task.is_empty() || later.task != self.task && detail(later) > detail(self) {
            self.task.clone_from(&later.task);
        }
    }
}
