//! Promises on their lines: where each stands in a text, and what there is to say there.

use std::sync::Arc;

use precedent_base::{Finding, Location, RelPath, Related, RulePage, Severity, Span, dates};
use precedent_syntax::Document;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use super::{Step, Viewer, rules};
use crate::{Claim, Due, Event, Occasion, Origin, ProjectSettings, Promise, Source, State};

/// In bytes. Longer notes are not read again on each keystroke, so their dates are not shown in line.
pub const LONGEST_LIVE_NOTES: usize = 128 << 10;
const DUE_SOON_DAYS: u16 = 3;
/// A doubtful line that nobody has confirmed in this long is left in peace.
const ASKED_FOR_DAYS: i64 = 30;

/// A line that states a promise, or says something of one.
#[derive(Clone, Debug)]
pub struct Spot {
    /// Its id is empty if it is not remembered yet.
    pub promise: Arc<Promise>,
    pub span: Span,
    /// A date that had to be worked out, and where its words stand.
    pub date: Option<(Span, Due)>,
    /// Of a promise's lines, this is the one that gets its finding.
    pub is_main: bool,
}

impl Promise {
    /// Its comment if it has one, else the last line in the workspace that stated it.
    pub fn main_line(&self) -> Option<&Event> {
        let in_files = || self.statements().filter(|event| event.source.path().is_some());
        in_files()
            .rfind(|event| event.origin == Origin::Marker && !self.has_lost_its_marker())
            .or_else(|| in_files().next_back())
    }
}

impl Viewer<'_> {
    /// Finds each event's words again, since lines move. With `are_notes`, promises that saving would
    /// remember are included; with `has_markers`, such comments and tasks.
    pub fn spots(self, path: &RelPath, document: &Document, are_notes: bool, has_markers: bool) -> Vec<Spot> {
        let source = Source::File(path.clone());
        let is_here = |event: &&Event| event.source == source && event.origin != Origin::Analyser;
        let held: Vec<_> =
            self.ledger.promises().filter(|it| it.events.iter().any(|it| is_here(&it))).collect();
        let mut events = held.iter().flat_map(|promise| &promise.events).filter(is_here);
        let has_notes = are_notes || events.any(|event| event.origin != Origin::Marker);
        let reading = (has_notes && document.text().len() <= LONGEST_LIVE_NOTES)
            .then(|| self.ledger.read(document.text(), Occasion::new(source.clone(), self.today)).ok())
            .flatten();
        let markers = if has_markers { self.ledger.markers(path, document, self.today) } else { Vec::new() };
        let spoken = reading.iter().flat_map(|reading| &reading.claims);
        let mut claims: Vec<&Claim> =
            markers.iter().chain(spoken.filter(|claim| !(has_markers && claim.is_marker))).collect();
        let mut unmatched = FxHashMap::<&str, Vec<&Claim>>::default();
        claims.iter().for_each(|claim| unmatched.entry(&claim.event.quote).or_default().push(claim));
        let mut spots = Vec::new();
        for promise in held {
            let (shared, main_line) = (Arc::new(promise.clone()), promise.main_line());
            for event in promise.events.iter().filter(is_here) {
                let claim = unmatched.get_mut(&*event.quote).and_then(|same| take_nearest(same, event));
                let said =
                    || Some(reading.as_ref()?.sentences.iter().find(|said| said.quote == event.quote)?.span);
                let sought = || {
                    (reading.is_none() && event.origin != Origin::Marker).then(|| event.find_in(document))?
                };
                let Some(span) = claim.map(|claim| claim.span).or_else(said).or_else(sought) else {
                    continue;
                };
                let date = claim.and_then(|claim| claim.relative_date).zip(event.due.clone());
                spots.push(Spot { promise: shared.clone(), span, date, is_main: main_line == Some(event) });
            }
        }
        let taken: FxHashSet<_> = spots.iter().map(|spot| spot.span).collect();
        claims.retain(|claim| {
            claim.event.is_statement()
                && (are_notes || claim.event.origin == Origin::Marker)
                && !taken.contains(&claim.span)
        });
        spots.extend(claims.into_iter().map(|claim| Spot {
            promise: Arc::new(Promise::new(String::new(), String::new(), vec![claim.event.clone()])),
            span: claim.span,
            date: claim.relative_date.zip(claim.event.due.clone()),
            is_main: claim.event.origin == Origin::Marker,
        }));
        spots
    }

    /// Whether [`Viewer::finding`] has anything to say.
    pub fn needs_attention(self, promise: &Promise, settings: &ProjectSettings) -> bool {
        self.rule(promise, settings).is_some()
    }

    pub fn finding(
        self,
        promise: &Promise,
        location: Location,
        settings: &ProjectSettings,
    ) -> Option<Finding> {
        let (rule, severity) = self.rule(promise, settings)?;
        let (sentence, reason) = (self.sentence(promise), promise.dispute().or(promise.evidence()));
        let words = reason.map(|event| Step::of(event).words()).unwrap_or_default();
        let message = match promise.state {
            state if promise.dispute().is_some() => {
                format!("{}. You said that it is {state}, but since then: {words}", self.headline(promise))
            }
            State::PossiblyDone => format!("{sentence}. Is it done? {words}"),
            _ => sentence,
        };
        let subject = if promise.id.is_empty() { promise.task() } else { &promise.id };
        let mut finding = Finding::new(rule.name, subject, severity, location, message);
        finding.is_advisory = rule.name != rules::OVERDUE.name || settings.fail_overdue != Some(true);
        let help = if promise.state == State::Open && promise.dispute().is_none() {
            "`precedent promises done ID` closes it.".to_owned()
        } else {
            rule.steps.join(" ")
        };
        finding.help = (!promise.id.is_empty()).then(|| help.replace(" ID", &format!(" {}", promise.id)));
        let others = promise
            .events
            .iter()
            .filter(|event| Some(*event) != promise.main_line() && event.origin != Origin::Marker);
        finding.related = others
            .filter_map(|event| {
                Some(Related {
                    location: event.location()?,
                    message: format!("{} on {}", Step::of(event).label(), event.on),
                })
            })
            .collect();
        let details = json!({ "promise": self.entry(promise), "fails_check": !finding.is_advisory });
        finding.details = details.as_object().cloned().unwrap_or_default();
        Some(finding)
    }

    fn rule(self, promise: &Promise, settings: &ProjectSettings) -> Option<(&'static RulePage, Severity)> {
        let days_left = promise.due.as_ref().map(|due| dates::days_between(self.today, due.date));
        let is_recent = |event: &Event| dates::days_between(event.on, self.today) <= ASKED_FOR_DAYS;
        match promise.state {
            _ if promise.dispute().is_some() => Some((&rules::DISPUTED, Severity::Information)),
            State::Open if days_left.is_some_and(|days| days < 0) => {
                Some((&rules::OVERDUE, Severity::Warning))
            }
            State::Open if days_left? <= settings.due_soon_days.unwrap_or(DUE_SOON_DAYS).into() => {
                Some((&rules::DUE_SOON, Severity::Information))
            }
            State::PossiblyDone => Some((&rules::POSSIBLY_DONE, Severity::Information)),
            State::Unconfirmed if promise.events.iter().any(is_recent) => {
                Some((&rules::UNCONFIRMED, Severity::Hint))
            }
            _ => None,
        }
    }
}

fn take_nearest<'c>(claims: &mut Vec<&'c Claim>, event: &Event) -> Option<&'c Claim> {
    let distance = |&at: &usize| claims[at].event.line.unwrap_or(0).abs_diff(event.line.unwrap_or(0));
    (0..claims.len()).min_by_key(distance).map(|at| claims.remove(at))
}

impl Event {
    /// Where its words stand now, without parsing the file. A quote that markup interrupts is found by its first line.
    pub fn find_in(&self, document: &Document) -> Option<Span> {
        let (text, first) = (document.text(), self.quote.split(' ').next()?);
        let candidate = |(start, _): (usize, &str)| {
            let mut rest = &text[start..];
            for word in self.quote.split(' ') {
                match rest.trim_start().strip_prefix(word) {
                    Some(after) => rest = after,
                    None if rest.trim_start_matches(' ').starts_with(['\r', '\n', '<'])
                        || word.contains("[secret]") =>
                    {
                        break;
                    }
                    None => return None,
                }
            }
            Some(Span::from(start..text.len() - rest.len()))
        };
        let distance =
            |span: &Span| (document.lines().position(span.start).line + 1).abs_diff(self.line.unwrap_or(0));
        text.match_indices(first).filter_map(candidate).min_by_key(distance)
    }

    /// The start of its line, as that was when it was read.
    pub fn location(&self) -> Option<Location> {
        Some(Location::at_line(self.source.path()?.clone(), self.line?))
    }
}
