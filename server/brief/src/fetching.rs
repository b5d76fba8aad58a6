//! Adding calendars from files and feeds, and reading them again.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use anyhow::{Context as _, ensure};
use precedent_base::Date;
use precedent_calendar::MAX_BYTES;
use precedent_memory::Memory;
use precedent_project::{Home, bytes_up_to};
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    Added, Calendar, Moment, Origin, Person, Said,
    feeds::{Address, Download, Feeds},
};

const PATIENCE: Duration = Duration::from_secs(60);
/// For a refresh that nobody asked for, behind which a brief may be waiting.
const SHORT_PATIENCE: Duration = Duration::from_secs(5);

enum Source {
    File(PathBuf),
    Feed(Address),
}

struct Request {
    source: anyhow::Result<Source>,
    name: Option<String>,
    optional: Option<bool>,
    /// The calendar that is being read again.
    known: Option<Calendar>,
}

/// The reading of calendars, as a value that can move to another thread.
pub struct Fetching {
    requests: Vec<Request>,
    patience: Duration,
    of: Subscriptions,
}

#[derive(Default, Serialize)]
pub struct Updates {
    pub calendars: Vec<Added>,
    /// Each names a calendar that could not be read, and why.
    pub failures: Vec<String>,
}

/// The user's calendars.
#[derive(Serialize)]
pub struct Calendars {
    calendars: Vec<Calendar>,
}

/// The user's files and feeds.
pub struct Subscriptions {
    personal: Memory,
    feeds: Feeds,
    fixed_today: Option<Date>,
}

impl Subscriptions {
    pub fn new(home: &Home, fixed_today: Option<Date>) -> Self {
        Self { personal: Memory::at(home.personal_memory_file()), feeds: Feeds::of(home), fixed_today }
    }

    fn person(&self) -> Person<'_> {
        Person { memory: &self.personal, moment: Moment::at(self.fixed_today) }
    }

    /// Each of `typed` is a feed's address, or a path from `folder`.
    pub fn start_adding(
        self,
        typed: &[String],
        folder: &Path,
        name: Option<String>,
        optional: Option<bool>,
    ) -> anyhow::Result<Fetching> {
        ensure!(name.is_none() || typed.len() == 1, "a name is for one calendar, so add them one at a time");
        let request = |typed: &String| {
            let file = || {
                Ok(Source::File(dunce::canonicalize(folder.join(typed)).with_context(|| unreadable(typed))?))
            };
            let source = Address::parse(typed).map_or_else(file, |address| address.map(Source::Feed));
            Request { source, name: name.clone(), optional, known: None }
        };
        Ok(self.fetching(typed.iter().map(request).collect(), PATIENCE))
    }

    /// With no names, all of them.
    pub fn start_updating(self, names: &[String]) -> anyhow::Result<Fetching> {
        let person = self.person();
        let named = names.iter().map(|name| person.calendar_named(name)).collect::<Result<Vec<_>, _>>()?;
        let mut calendars = if names.is_empty() { person.calendars()? } else { named };
        // Whoever asks for an update gets the whole feed read again.
        calendars.iter_mut().for_each(|calendar| calendar.etag = None);
        let requests = self.again(calendars);
        Ok(self.fetching(requests, PATIENCE))
    }

    /// For the calendars that have not been read for some hours, if there are any.
    pub fn start_refreshing(self) -> Option<Fetching> {
        let mut stale = self.person().claim_stale_calendars().ok()?;
        // People clear out their downloads, and the calendar is then a snapshot.
        stale.retain(|calendar| !matches!(&calendar.origin, Origin::File(path) if !path.exists()));
        let requests = self.again(stale);
        (!requests.is_empty()).then(|| self.fetching(requests, SHORT_PATIENCE))
    }

    pub fn remove(&self, name: &str) -> anyhow::Result<Said> {
        let person = self.person();
        self.feeds.remove(&person.calendar_named(name)?.name)?;
        Ok(person.remove_calendar(name)?)
    }

    pub fn list(&self) -> anyhow::Result<Calendars> {
        Ok(Calendars { calendars: self.person().calendars()? })
    }

    fn again(&self, calendars: Vec<Calendar>) -> Vec<Request> {
        let request = |calendar: Calendar| {
            let source = match &calendar.origin {
                Origin::File(path) => Ok(Source::File(path.clone())),
                Origin::Feed(_) => self.feeds.address(&calendar.name).map(Source::Feed),
            };
            Request { source, name: Some(calendar.name.clone()), optional: None, known: Some(calendar) }
        };
        calendars.into_iter().map(request).collect()
    }

    fn fetching(self, requests: Vec<Request>, patience: Duration) -> Fetching {
        Fetching { requests, patience, of: self }
    }
}

/// An address that lacks its scheme is taken for a path, and must not be echoed either.
fn unreadable(typed: &str) -> String {
    let first = typed.split('/').next().unwrap_or_default();
    if typed.contains('/') && first.trim_matches('.').contains('.') {
        format!("cannot read {first}/… as a file. A feed's address starts with https://")
    } else {
        format!("cannot read {typed}")
    }
}

impl Fetching {
    /// One that fails keeps its events, and does not stop the others.
    pub fn run(mut self, cancelled: &AtomicBool) -> Updates {
        let (requests, patience) = (std::mem::take(&mut self.requests), self.patience);
        let read = |Request { source, name, optional, known }| {
            let etag = known.as_ref().and_then(|known| known.etag.as_deref());
            let read = source.and_then(|source| Ok((source.read(etag, patience, cancelled)?, source)));
            (read, name, optional, known)
        };
        let all: Vec<_> = requests.into_par_iter().map(read).collect();
        let (person, mut updates) = (self.of.person(), Updates::default());
        for (read, name, optional, known) in all.into_iter().filter(|_| !cancelled.load(Ordering::Relaxed)) {
            // It may have been removed or forgotten while it was being fetched.
            if known.as_ref().is_some_and(|known| person.calendar_named(&known.name).is_err()) {
                continue;
            }
            let stored = read.and_then(|((read, etag), source)| {
                let added =
                    read.map(|read| self.store(&person, read, source, name.clone(), optional)).transpose()?;
                if let Some((name, etag)) =
                    added.as_ref().map(|added| &added.name).or(name.as_ref()).zip(etag)
                {
                    person.note_etag(name, etag)?;
                }
                Ok(added)
            });
            match (stored, known) {
                (Ok(added), _) => updates.calendars.extend(added),
                (Err(cause), None) => updates.failures.push(format!("{cause:#}")),
                (Err(cause), Some(known)) => {
                    person.note_failure(&known, &format!("{cause:#}")).ok();
                    updates.failures.push(format!("{} was not updated: {cause:#}", known.name));
                }
            }
        }
        updates
    }

    fn store(
        &self,
        person: &Person<'_>,
        read: precedent_calendar::Calendar,
        source: Source,
        name: Option<String>,
        optional: Option<bool>,
    ) -> anyhow::Result<Added> {
        let (origin, fallback) = match &source {
            Source::File(path) => {
                (Origin::File(path.clone()), path.file_stem().unwrap_or_default().to_string_lossy())
            }
            Source::Feed(address) => (Origin::Feed(address.digest()), address.host().into()),
        };
        if matches!(source, Source::Feed(_)) {
            self.of.feeds.load()?;
        }
        let added = person.add_calendar(read, origin, (name.as_deref(), &fallback), optional)?;
        match &source {
            Source::Feed(address) => self.of.feeds.set(&added.name, address)?,
            Source::File(_) => drop(self.of.feeds.remove(&added.name)),
        }
        Ok(added)
    }
}

impl Source {
    /// The calendar, unless it is a feed that still has this `etag`, and its new one.
    fn read(
        &self,
        etag: Option<&str>,
        patience: Duration,
        cancelled: &AtomicBool,
    ) -> anyhow::Result<(Option<precedent_calendar::Calendar>, Option<String>)> {
        let (Download { bytes, etag }, label) = match self {
            Self::File(path) => {
                let label = format!("cannot read {}", path.display());
                (
                    Download {
                        bytes: Some(bytes_up_to(path, MAX_BYTES).context(label.clone())?),
                        etag: None,
                    },
                    label,
                )
            }
            Self::Feed(address) => (
                address.fetch(etag, patience, cancelled)?,
                format!("cannot read the feed from {}", address.host()),
            ),
        };
        Ok((bytes.map(|bytes| precedent_calendar::read(&bytes)).transpose().context(label)?, etag))
    }
}

impl fmt::Display for Updates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.calendars.is_empty() && self.failures.is_empty() {
            return Calendars { calendars: Vec::new() }.fmt(f);
        }
        self.calendars.iter().try_for_each(|added| added.fmt(f))
    }
}

impl fmt::Display for Calendars {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.calendars.is_empty() {
            return f.write_str("You have no calendars. `precedent calendar add FILE|URL` adds one.");
        }
        self.calendars.iter().try_for_each(|Calendar { name, optional, origin, updated, failure, .. }| {
            let optional = if *optional { " (optional)" } else { "" };
            let failure =
                failure.as_ref().map(|cause| format!(". The last try failed: {cause}")).unwrap_or_default();
            writeln!(f, "{name}{optional}: read from {origin} on {updated}{failure}")
        })
    }
}
