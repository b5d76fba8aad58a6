//! Keeping the editor's status item up to date with the brief, and the one notification a day.
//!
//! The brief is made and calendars are fetched on threads of their own, so no keystroke waits for either.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, atomic::AtomicBool},
    time::{Duration, Instant},
};

use precedent_base::AgendaKind;
use precedent_workspace::brief::Brief;
use tower_lsp_server::ls_types::MessageType;

use super::state::{LastBrief, Server};
use crate::lsp::notifications::{Nudge, Summary};

/// Deadlines pass and days turn with no event to say so.
const CLOCK: Duration = Duration::from_secs(60);

impl Server {
    pub(crate) fn watch_brief(&mut self) {
        let Some(last) = &self.briefings.last else { return };
        let is_watching = self.folders.values().any(|folder| folder.watches());
        if last.started.elapsed() >= CLOCK
            || (is_watching && self.personal_version() != last.personal_version)
        {
            self.update_brief(true);
        }
    }

    /// Unless it is `forced`, nothing is done while the brief's inputs are as they were.
    pub(crate) fn update_brief(&mut self, forced: bool) {
        if self.briefings.is_running || self.folders.values().any(|folder| folder.scans.is_first()) {
            self.briefings.is_pending = true;
            return;
        }
        let inputs: Vec<_> =
            self.folders.values_mut().map(|folder| folder.workspace.start_briefing()).collect();
        let (personal_version, forced) =
            (self.personal_version(), std::mem::take(&mut self.briefings.is_pending) || forced);
        let is_same = |last: &LastBrief| *last.inputs == inputs && last.personal_version == personal_version;
        if inputs.is_empty() || (!forced && self.briefings.last.as_ref().is_some_and(is_same)) {
            return;
        }
        self.refresh_calendars();
        let today = self.folders.values().next().map(|folder| folder.workspace.context.today());
        let on_arrival = std::mem::replace(&mut self.briefings.day, today) != today;
        let (inputs, inbox) = (Arc::new(inputs), self.inbox.clone());
        self.briefings.last =
            Some(LastBrief { inputs: inputs.clone(), started: Instant::now(), personal_version });
        let started = crate::spawn("brief", move || {
            let all = || inputs.iter().map(|briefing| briefing.run(on_arrival)).collect();
            let made = catch_unwind(AssertUnwindSafe(all))
                .unwrap_or_else(|_| Err(anyhow::anyhow!("it met a fault in Precedent")));
            inbox.post(move |server| server.finish_brief(made));
        });
        self.briefings.is_running = started.is_ok();
    }

    /// Of several folders' briefs, the status item shows the fullest.
    fn finish_brief(&mut self, made: anyhow::Result<Vec<(Brief, Option<String>)>>) {
        self.briefings.is_running = false;
        let (briefs, alarms): (Vec<_>, Vec<_>) =
            made.as_deref().unwrap_or_default().iter().map(|(it, alarm)| (it, alarm)).unzip();
        let fullest = briefs.into_iter().rev().max_by_key(|brief| brief.items.len() + brief.more);
        let summary = Summary {
            count: fullest.map_or(0, |brief| {
                brief.items.iter().filter(|it| it.kind != AgendaKind::ApiBreak).count() + brief.more
            }),
            urgent: fullest.is_some_and(|brief| brief.alarm(false).is_some()),
            first: fullest.and_then(|brief| Some(brief.items.first()?.text.clone())),
            text: match &made {
                Ok(_) => fullest.map(ToString::to_string).unwrap_or_default().trim_end().to_owned(),
                Err(cause) => format!("The brief could not be made: {cause:#}"),
            },
        };
        if self.briefings.sent.as_ref() != Some(&summary) {
            self.editor.notify::<Summary>(summary.clone());
            if self.briefings.sent.replace(summary).is_some() {
                self.announce_change();
            }
        }
        match alarms.into_iter().flatten().next().cloned() {
            Some(message) if self.briefings.takes_nudges => self.editor.notify::<Nudge>(Nudge { message }),
            Some(message) => self.editor.show_message(MessageType::INFO, format!("Precedent: {message}")),
            None => {}
        }
        if self.briefings.is_pending {
            self.update_brief(true);
        }
    }

    /// A failure is kept with its calendar, and the brief says so.
    fn refresh_calendars(&self) {
        let Some(fetching) = self.folders.values().next().and_then(|it| it.workspace.start_refreshing())
        else {
            return;
        };
        let inbox = self.inbox.clone();
        let fetch = move || {
            fetching.run(&AtomicBool::new(false));
            inbox.post(|server| server.update_brief(true));
        };
        crate::spawn("calendars", fetch).ok();
    }

    fn personal_version(&self) -> Option<i64> {
        self.folders.values().next()?.workspace.context.personal.outside_version().ok()?
    }
}
