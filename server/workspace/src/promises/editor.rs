//! Promises as a feature: findings, hovers, inlay hints and actions on their lines.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use precedent_base::{AgendaItem, AgendaKind, Finding, Location, Position, Range, RelPath, dates};
use precedent_promises::{
    Due, Entry, Identity, LONGEST_LIVE_NOTES, Ledger, Occasion, Origin, ProjectSettings, Promise, Source,
    Spot, State, Swept, Viewer, is_notes_file, markers,
};
use serde_json::json;

use super::{notes_folders, settings_among};
use crate::{Action, Command, Context, Feature, File, InlayHint, Offer, Report};

pub const ADD_COMMAND: &str = "precedent.promises.add";
pub const MARK_COMMAND: &str = "precedent.promises.mark";
pub const PAGE_COMMAND: &str = "precedent.promises.page";

#[derive(Default)]
pub(crate) struct Promises {
    pub(super) identity: Identity,
    pub(super) ledger: Ledger,
    pub(crate) swept: Swept,
    /// Of each buffer, until it or the memory changes.
    spots: BTreeMap<RelPath, Vec<Spot>>,
    /// Of each buffer, the lines that reading it as notes would add something from.
    unheard: BTreeMap<RelPath, Vec<Range>>,
    /// Of the files that are not open, and which were open when it was made.
    report: Option<(Report, BTreeSet<RelPath>)>,
}

/// What the user can say of a promise: a word for a button, a title for a menu, and the command's `mark`.
pub(crate) fn marks(entry: &Entry) -> &'static [(&'static str, &'static str, &'static str)] {
    match entry.state {
        _ if entry.dispute.is_some() => {
            &[("done", "The promise is done", "done"), ("reopen", "The promise is still open", "reopen")]
        }
        State::Open => {
            &[("done", "Mark the promise as done", "done"), ("cancel", "Cancel the promise", "cancel")]
        }
        State::PossiblyDone => &[
            ("done", "Yes, the promise is done", "done"),
            ("reopen", "No, the promise is still open", "confirm"),
        ],
        State::Unconfirmed => &[
            ("confirm", "Confirm that this is a promise", "confirm"),
            ("cancel", "This is not a promise", "cancel"),
        ],
        State::Done | State::Cancelled => &[("reopen", "Reopen the promise", "reopen")],
    }
}

fn settings(context: &Context, path: &RelPath) -> ProjectSettings {
    settings_among(&context.project_settings(path))
}

impl Promises {
    pub(super) fn viewer(&self, context: &Context) -> Viewer<'_> {
        Viewer { ledger: &self.ledger, today: context.today() }
    }

    fn is_watched(context: &Context, path: &RelPath) -> bool {
        let files = context.project_settings(path);
        let folders =
            notes_folders(&context.user.promises, files.iter().map(|(folder, file)| (folder, &**file)));
        is_notes_file(path) && folders.iter().any(|folder| path.inside(folder.as_str()).is_some())
    }

    fn spots(&mut self, context: &Context, file: &File) -> Vec<(Range, Spot)> {
        let (path, document) = (&file.path, &file.document);
        if !self.spots.contains_key(path) {
            let is_readable = markers::reads(path) || document.language().is_some();
            let has_markers = is_readable
                && !precedent_contracts::is_third_party(path, document.text())
                && markers::may_be_in(path, document.text())
                && settings(context, path).todos != Some(false);
            let spots =
                self.viewer(context).spots(path, document, Self::is_watched(context, path), has_markers);
            self.spots.insert(path.clone(), spots);
        }
        self.spots[path].iter().map(|spot| (document.lines().range(spot.span), spot.clone())).collect()
    }

    fn unheard(&mut self, context: &Context, file: &File) -> &[Range] {
        self.unheard.entry(file.path.clone()).or_insert_with(|| {
            let occasion = Occasion::new(Source::File(file.path.clone()), context.today());
            let Ok(reading) = self.ledger.read(file.document.text(), occasion) else { return Vec::new() };
            let mut after = self.ledger.clone();
            after.hear(&[&reading], false);
            let is_news =
                |claim: &&precedent_promises::Claim| after.has_heard(claim) && !self.ledger.has_heard(claim);
            reading
                .claims
                .iter()
                .filter(is_news)
                .map(|claim| file.document.lines().range(claim.span))
                .collect()
        })
    }

    fn commands(&self, context: &Context, promise: &Promise) -> Vec<Command> {
        let (id, today) = (&promise.id, context.today());
        let command = |title: String, arguments| Command { title, name: MARK_COMMAND, arguments };
        let marks = marks(&self.viewer(context).entry(promise)).iter();
        let readings = promise
            .due
            .iter()
            .filter(|_| !promise.state.is_closed())
            .filter_map(|due| Some([due.date, due.alternative?]));
        let dates = readings.flatten().map(|date| {
            command(format!("It is due on {}", day(date, today)), json!({ "id": id, "due": date }))
        });
        marks
            .map(|(_, title, mark)| command((*title).to_owned(), json!({ "id": id, "mark": mark })))
            .chain(dates)
            .collect()
    }

    fn closed_file_finding(&self, context: &Context, promise: &Promise) -> Option<Finding> {
        let (viewer, event) = (self.viewer(context), promise.main_line()?);
        let path = event.source.path().filter(|path| context.buffer(path).is_none())?;
        let is_wanted = |it: &ProjectSettings| event.origin != Origin::Marker || it.todos != Some(false);
        let settings = Some(settings(context, path))
            .filter(|it| is_wanted(it) && viewer.needs_attention(promise, it))?;
        let range = context
            .with_document(path, |document| Some(document.lines().range(event.find_in(document)?)))??;
        viewer.finding(promise, Location { path: path.clone(), range }, &settings)
    }
}

/// "Fri 2 Oct".
fn day(date: precedent_base::Date, today: precedent_base::Date) -> String {
    format!("{} {}", date.strftime("%a"), dates::short(date, today))
}

impl Feature for Promises {
    fn refresh(&mut self, context: &Context) {
        let me = self.me(context);
        let stored = || Ledger::load(&context.memory, me).unwrap_or_else(|_| Ledger::of_user(me));
        self.ledger = self.swept.unsaved.clone().unwrap_or_else(stored);
        (self.spots, self.unheard, self.report) = Default::default();
    }

    fn buffer_changed(&mut self, context: &Context, path: &RelPath) {
        self.spots.remove(path);
        self.unheard.remove(path);
        self.report.take_if(|(_, open)| open.contains(path) != context.buffer(path).is_some());
    }

    fn findings(&mut self, context: &Context, file: &File) -> Vec<Finding> {
        // `check` passes files that other features asked for, and those are in the report.
        if context.buffer(&file.path).is_none() {
            return Vec::new();
        }
        let spots = self.spots(context, file).into_iter().filter(|(_, spot)| spot.is_main);
        let finding = |(range, spot): (Range, Spot)| {
            self.viewer(context).finding(
                &spot.promise,
                Location { path: file.path.clone(), range },
                &settings(context, &file.path),
            )
        };
        spots.filter_map(finding).collect()
    }

    fn report(&mut self, context: &Context) -> Option<&Report> {
        if self.report.is_none() {
            let findings =
                self.ledger.promises().filter_map(|it| self.closed_file_finding(context, it)).collect();
            let report = Report { findings, notes: self.swept.notes.clone(), ..Report::default() };
            self.report = Some((report, context.buffers.keys().cloned().collect()));
        }
        self.report.as_ref().map(|(report, _)| report)
    }

    fn hover(&mut self, context: &Context, file: &File, position: Position) -> Option<(Range, String)> {
        let mut spots = self.spots(context, file);
        spots.retain(|(range, spot)| range.touches(position) && !spot.promise.id.is_empty());
        let pages: Vec<_> =
            spots.iter().map(|(_, spot)| self.viewer(context).entry(&spot.promise).markdown()).collect();
        Some((spots.first()?.0, pages.join("\n\n---\n\n")))
    }

    fn inlay_hints(&mut self, context: &Context, file: &File) -> Vec<InlayHint> {
        let (today, spots) = (context.today(), self.spots(context, file));
        let hint = |(_, spot): (Range, Spot)| {
            let (span, Due { date, alternative, words }) = spot.date?;
            let other = alternative.map(|other| format!(" or {}?", day(other, today))).unwrap_or_default();
            Some(InlayHint {
                position: file.document.lines().position(span.end),
                label: format!("→ {}{other}", day(date, today)),
                tooltip: format!(
                    "\"{words}\" is read as {date}. {}.",
                    self.viewer(context).sentence(&spot.promise)
                ),
            })
        };
        let mut hints: Vec<_> = spots.into_iter().filter_map(hint).collect();
        hints.sort_by_key(|hint| hint.position);
        hints.dedup_by_key(|hint| hint.position);
        hints
    }

    fn actions(&mut self, context: &Context, _: &File, finding: &Finding) -> Vec<Action> {
        let id = finding.details.get("promise").and_then(|promise| promise["id"].as_str());
        let promise = id.and_then(|id| self.ledger.find(id).ok());
        promise.into_iter().flat_map(|promise| self.commands(context, promise)).map(Action::Command).collect()
    }

    fn offers(&mut self, context: &Context, file: &File, range: Range) -> Vec<Offer> {
        let is_here = |at: &Range| at.start.line <= range.end.line && range.start.line <= at.end.line;
        let (spots, settings) = (self.spots(context, file), settings(context, &file.path));
        let has_finding =
            |spot: &Spot| spot.is_main && self.viewer(context).needs_attention(&spot.promise, &settings);
        let spots = spots
            .iter()
            .filter(|(at, spot)| is_here(at) && !spot.promise.id.is_empty() && !has_finding(spot));
        let commands = spots.flat_map(|(_, spot)| self.commands(context, &spot.promise));
        let mut offers: Vec<_> = commands.map(|command| Offer { command, is_about_line: true }).collect();
        let (is_notes, is_long) =
            (is_notes_file(&file.path) && !file.is_untitled, file.document.text().len() > LONGEST_LIVE_NOTES);
        let unheard = if is_notes && !is_long { self.unheard(context, file) } else { &[] };
        offers.extend((!unheard.is_empty() || is_notes && is_long).then(|| Offer {
            command: Command {
                title: "Remember the promises in these notes".to_owned(),
                name: ADD_COMMAND,
                arguments: json!({}),
            },
            is_about_line: unheard.iter().any(is_here),
        }));
        offers
    }

    fn agenda(&mut self, context: &Context) -> Vec<AgendaItem> {
        let viewer = self.viewer(context);
        let is_owed = |it: &&Promise| {
            matches!(it.state, State::Open | State::PossiblyDone)
                && !it.has_lost_its_marker()
                && viewer.concerns_me(it)
        };
        let item = |promise: &Promise| AgendaItem {
            kind: AgendaKind::Promise,
            id: promise.id.clone(),
            text: viewer.headline(promise)
                + if promise.state == State::Open { "" } else { " (possibly done)" },
            due: promise.due.as_ref().map(|due| due.date),
            source: viewer.entry(promise).source,
            location: promise.main_line().and_then(|event| event.location()),
        };
        self.ledger.promises().filter(is_owed).map(item).collect()
    }

    fn folders_to_watch(&mut self, _: &Context) -> Vec<PathBuf> {
        self.swept.folders.clone()
    }
}
