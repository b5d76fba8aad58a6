//! Unsaved buffers. They are checked, never remembered.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use api_frameworks::may_touch_http;
use api_source::{lower::size_limit_of, summary::Summary};
use precedent_base::{RelPath, Span, TextChange};
use precedent_project::{Root, Unreadable, read_text};
use precedent_syntax::{Document, Language};

use crate::{
    analysis::Pace,
    apps::App,
    index::summarize_document,
    snapshot::{FileState, Summarized},
    world::World,
};

/// A call's type arguments can stand between its name and its URL.
const MOST_LINES_OF_A_SIGN: u32 = 60;

/// What is done with an edit to an application that is too large to analyse on each keystroke.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    /// Nothing yet.
    Keystroke,
    /// The file keeps its last meaning, at the places where that now stands.
    Question,
    /// It is analysed, unless it waits for its save.
    CatchUp,
}

struct Buffer {
    document: Document,
    state: Option<FileState>,
    /// The last text that parsed, and its summary.
    sound: Option<(Arc<str>, Arc<Summarized>)>,
    /// The last text that showed no sign of HTTP.
    signless: Arc<str>,
    /// A finding has stood in it, which must not wait for a save to go.
    has_had_findings: bool,
}

#[derive(Default)]
pub(crate) struct Buffers {
    open: BTreeMap<RelPath, Buffer>,
    /// The paths whose state the current world does not have yet.
    pending: BTreeSet<RelPath>,
    /// Those whose edits were left out, since their application neither serves nor calls anything.
    passed_over: BTreeSet<RelPath>,
    /// Those whose edits were too costly to take in at once, each with what it waits for.
    pub(crate) waiting: BTreeMap<RelPath, Pace>,
}

impl Buffers {
    pub(crate) fn set(&mut self, path: &RelPath, document: Option<&Document>) {
        let earlier = self.open.remove(path);
        if let Some(document) = document {
            let is_as_named = document.language() == Language::of(path);
            let document = if is_as_named {
                document.clone()
            } else {
                Document::new(Language::of(path), document.text())
            };
            let (sound, signless, has_had_findings) =
                earlier.map(|it| (it.sound, it.signless, it.has_had_findings)).unwrap_or_default();
            self.open
                .insert(path.clone(), Buffer { document, state: None, sound, signless, has_had_findings });
        }
        self.pending.insert(path.clone());
    }

    /// After a scan, every buffer must be laid over the new state of the disk.
    pub(crate) fn mark_all_pending(&mut self) {
        self.pending = self.open.keys().cloned().collect();
    }

    pub(crate) fn text(&self, path: &RelPath) -> Option<Arc<str>> {
        self.open.get(path).map(|buffer| buffer.document.text().clone())
    }

    /// The files whose state differs from what `now` holds. `None` removes a file.
    pub(crate) fn take_changes(
        &mut self,
        saved: &World,
        now: &World,
        root: &Root,
        effort: Effort,
        has_findings: impl Fn(&RelPath) -> bool,
    ) -> Vec<(RelPath, Option<FileState>)> {
        let pace = if effort == Effort::CatchUp { Pace::InBackground } else { Pace::AtOnce };
        let is_due =
            |&(path, &own): &(&RelPath, &Pace)| own <= pace || own == Pace::AfterSave && has_findings(path);
        self.pending.extend(self.waiting.iter().filter(is_due).map(|(path, _)| path.clone()));
        let (mut changes, mut may_wake) = (Vec::new(), false);
        for path in std::mem::take(&mut self.pending) {
            let on_disk = saved.snapshot.files.get(&path);
            self.passed_over.remove(&path);
            self.waiting.remove(&path);
            let Some(buffer) = self.open.get_mut(&path) else {
                changes.push((path, on_disk.cloned()));
                continue;
            };
            // A file that is on disk but was not listed is ignored.
            let is_ignored = on_disk.is_none() && root.absolute(&path).exists();
            let is_around = |app: &App| {
                app.holds(&path) || (on_disk.is_none() && path.inside(app.folder.as_str()).is_some())
            };
            let around = now.apps.iter().zip(&now.analyses).filter(|(app, _)| is_around(app));
            let analysed: Vec<_> = around.filter(|(_, analysis)| !analysis.digest.is_empty()).collect();
            let is_code = Language::of(&path).is_some();
            if is_ignored || (is_code && analysed.is_empty() && !buffer.may_touch_http()) {
                self.passed_over.extend((!is_ignored).then_some(path));
                continue;
            }
            may_wake |= analysed.is_empty();
            let number = |app: &App| {
                app.code_files(&now.snapshot).position(|(own, _)| *own == path).map(|id| id as u32)
            };
            buffer.has_had_findings = buffer.has_had_findings || has_findings(&path);
            let slowest = if buffer.has_had_findings { Pace::InBackground } else { Pace::AfterSave };
            let paces = analysed.iter().map(|(app, analysis)| analysis.pace(|| number(app)));
            let own_pace = paces.min().filter(|_| is_code).unwrap_or_default().min(slowest);
            let waiting = on_disk.filter(|_| own_pace > pace && buffer.state.is_none());
            self.waiting.extend(waiting.map(|_| (path.clone(), own_pace)));
            if waiting.is_some() && effort != Effort::Question {
                self.pending.insert(path);
                continue;
            }
            let kept = waiting.and_then(|saved| buffer.as_before(&path, saved, root, own_pace));
            let state = kept.unwrap_or_else(|| {
                let fresh = buffer.state.take().unwrap_or_else(|| buffer.summarize(&path, on_disk, root));
                buffer.state.insert(fresh).clone()
            });
            changes.push((path, Some(state)));
        }
        // An application that now begins to be analysed needs its other buffers too.
        for path in self.passed_over.extract_if(.., |_| may_wake) {
            let on_disk = saved.snapshot.files.get(&path);
            let state = self.open.get_mut(&path).map(|buffer| buffer.summarize(&path, on_disk, root));
            changes.push((path, state));
        }
        changes
    }
}

impl Buffer {
    /// Looks only at the lines around what has changed.
    fn may_touch_http(&mut self) -> bool {
        let (text, lines) = (self.document.text(), self.document.lines());
        let change = TextChange::between(&self.signless, text);
        let first = lines.position(change.old.start).line.saturating_sub(MOST_LINES_OF_A_SIGN);
        let last = lines.position(change.new_end).line + MOST_LINES_OF_A_SIGN;
        let around = Span { start: lines.line_span(text, first).start, end: lines.line_span(text, last).end };
        let has_sign = may_touch_http(&text[around.bytes()]);
        if !has_sign {
            self.signless = text.clone();
        }
        has_sign
    }

    fn summarize(&mut self, path: &RelPath, on_disk: Option<&FileState>, root: &Root) -> FileState {
        let text = self.document.text();
        let limit = size_limit_of(path);
        let is_huge = text.len() > limit;
        let summary = if is_huge {
            Summary::unreadable(Unreadable::TooLarge(limit).to_string())
        } else {
            summarize_document(path, &self.document)
        };
        let state = FileState::new(None, Summarized::new(summary, if is_huge { "" } else { text }));
        if state.is_sound() {
            self.sound = Some((text.clone(), state.used.clone()));
            return state;
        }
        if let Some(saved) = on_disk.filter(|saved| self.sound.is_none() && saved.damage.is_none()) {
            self.sound =
                read_text(&root.absolute(path)).ok().map(|decoded| (decoded.text.into(), saved.used.clone()));
        }
        let Some((sound_text, sound)) = &self.sound else { return state.or_earlier(on_disk) };
        FileState { used: self.following(sound_text, sound), ..state }
    }

    /// The meaning that was last analysed, with its places moved. `None` if there is none that parsed.
    fn as_before(&self, path: &RelPath, saved: &FileState, root: &Root, pace: Pace) -> Option<FileState> {
        let analysed = self.sound.as_ref().filter(|_| pace == Pace::InBackground);
        let used = match analysed {
            Some((text, summarized)) => self.following(text, summarized),
            None => self.following(
                &read_text(&root.absolute(path)).ok().filter(|_| saved.damage.is_none())?.text,
                &saved.used,
            ),
        };
        Some(FileState::new(saved.blob.clone(), used))
    }

    /// An earlier text's summary, with its places moved to where the typing has pushed them.
    fn following(&self, text: &str, earlier: &Arc<Summarized>) -> Arc<Summarized> {
        if earlier.summary.marks.is_empty() {
            return earlier.clone();
        }
        let change = TextChange::between(text, self.document.text());
        let marks = earlier.summary.marks.iter().map(|&span| change.moved(span)).collect();
        earlier.with_places(marks, self.document.lines().clone())
    }
}

#[cfg(test)]
mod tests {
    use super::{Document, Language};
    use crate::commands::ListFilter;
    use crate::fixture::{Fixture, PROVIDER};

    /// The lines that read `first`, after an unsaved edit that reads it once more.
    fn reads_after_edit(padding: usize) -> Vec<u32> {
        let consumer = format!(
            "import requests\nrequests.get('http://api/a').json()['first']\n{}",
            "f(g(x))\n".repeat(padding)
        );
        let mut fixture = Fixture::of(&[("api", PROVIDER), ("shop", &consumer)]);
        let edited = consumer.replace(
            "import requests\n",
            "import requests\nrequests.get('http://api/a').json()['first']\n\n",
        );
        let contracts = &mut fixture.contracts;
        contracts.set_buffer(&"shop/main.py".into(), Some(&Document::new(Some(Language::Python), &edited)));
        let used = contracts.consumers(Some("api"), Some("first")).unwrap().consumers;
        used[0].evidence.iter().filter_map(|entry| entry.line).collect()
    }

    #[test]
    fn an_applications_first_endpoint_returns_what_its_other_buffers_say() {
        let mut fixture = Fixture::of(&[("api", "def course(): return {'saved': 1}\n")]);
        let routes = "from flask import Flask\nfrom main import course\n@Flask().get('/a')\ndef a(): return course()\n";
        for (path, text) in
            [("api/main.py", "def course(): return {'typed': 1}\n"), ("api/routes.py", routes)]
        {
            fixture.contracts.set_buffer(&path.into(), Some(&Document::new(Some(Language::Python), text)));
            fixture.contracts.report();
        }
        let listed = fixture.contracts.list(&ListFilter::default()).unwrap().to_string();
        assert!(listed.contains("typed") && !listed.contains("saved"), "{listed}");
    }

    #[test]
    fn an_edit_to_a_large_provider_is_left_to_another_thread() {
        let provider = format!("{PROVIDER}{}", "f(g(x))\n".repeat(60_000));
        let contracts = &mut Fixture::of(&[("api", &provider)]).contracts;
        let edited = Document::new(Some(Language::Python), &provider.replace("second", "third"));
        contracts.set_buffer(&"api/main.py".into(), Some(&edited));
        contracts.report();
        assert!(contracts.has_fallen_behind());
        contracts.catch_up();
        assert!(
            !contracts.has_fallen_behind()
                && contracts.list(&ListFilter::default()).unwrap().to_string().contains("third")
        );
    }

    #[test]
    fn only_a_large_consumer_waits_for_the_save() {
        assert_eq!(reads_after_edit(0), [2, 4]);
        assert_eq!(reads_after_edit(20_000), [2]);
    }
}
