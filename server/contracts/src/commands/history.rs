//! `api history`: how each API changed along this line of history.

use std::fmt;

use api_model::compare::{ChangeKind, changes};
use precedent_base::Date;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::{
    Contracts, Error,
    revisions::{Revision, RevisionKind},
};

#[derive(Clone, Debug, Serialize)]
pub struct History {
    /// Newest first within each API.
    pub events: Vec<Event>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Event {
    pub api: String,
    /// The commit's date, or the day on which the files were first seen so.
    pub date: Date,
    pub revision: RevisionKind,
    /// The first commit at which Precedent saw the change, which may be later than the one that made it.
    pub commit: Option<String>,
    pub field: Option<String>,
    pub endpoints: Vec<String>,
    pub breaking: bool,
    pub text: String,
}

impl Contracts {
    pub fn history(&mut self, api: Option<&str>, field: Option<&str>) -> Result<History, Error> {
        self.recall_whole_history();
        let apis =
            api.map_or_else(|| Ok(self.providers()), |name| self.api_named(name).map(|app| vec![app]))?;
        let wanted =
            field.map(|name| self.fields_named(&apis, name)).transpose()?.map(|found| found[0].1.field.name);
        let mut events = Vec::new();
        for app in apis.into_iter().map(|app| &self.now.apps[app]) {
            let revisions = self.past.apps.get(&app.folder).into_iter().flat_map(|past| &past.line);
            let versions: FxHashMap<_, _> = self
                .past
                .versions(&app.folder)
                .into_iter()
                .map(|(served, _)| (&served.digest, served))
                .collect();
            let line = Vec::from_iter(revisions.filter_map(|it| Some((it, *versions.get(&it.digest)?))));
            let event = |revision: &Revision, text: String| {
                let commit = Some(revision.commit.clone()).filter(|_| revision.kind == RevisionKind::Commit);
                let committed = commit
                    .as_ref()
                    .and_then(|commit| self.checkouts.holding(&app.folder)?.age_and_date(commit));
                let date = committed.map_or(revision.seen, |(_, date)| date);
                Event {
                    api: app.name.clone(),
                    date,
                    revision: revision.kind,
                    commit,
                    field: None,
                    endpoints: Vec::new(),
                    breaking: false,
                    text,
                }
            };
            for pair in line.windows(2).rev() {
                for (change, endpoints) in changes(&pair[0].1.surface, &pair[1].1.surface, pair[1].0.seen) {
                    let is_about =
                        |wanted| wanted == change.name || change.kind == ChangeKind::Renamed { to: wanted };
                    events.extend(wanted.is_none_or(is_about).then(|| Event {
                        field: Some(change.name.to_string()).filter(|name| !name.is_empty()),
                        endpoints: endpoints.iter().map(ToString::to_string).collect(),
                        breaking: change.is_breaking,
                        ..event(pair[1].0, change.to_string())
                    }));
                }
            }
            let first = line.first().map(|(revision, served)| {
                (revision, precedent_base::words::count(served.surface.endpoints.len(), "endpoint"))
            });
            events.extend(
                first.map(|(revision, endpoints)| event(revision, format!("first seen, with {endpoints}"))),
            );
        }
        Ok(History { events })
    }
}

impl fmt::Display for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.events.is_empty() {
            return writeln!(f, "No API has a history here yet.");
        }
        for api in self.events.chunk_by(|a, b| a.api == b.api) {
            writeln!(f, "{}", api[0].api)?;
            for event in api {
                let unnamed = if event.revision == RevisionKind::Save { "saved" } else { "uncommitted" };
                let revision =
                    event.commit.as_deref().map_or(unnamed, |commit| commit.get(..8).unwrap_or(commit));
                writeln!(f, "  {}  {revision:11}  {}", event.date, event.text)?;
            }
        }
        Ok(())
    }
}
