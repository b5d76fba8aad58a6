//! Buffers, and what an editor asks about them.

use precedent_base::{Finding, Location, Position, Range, RelPath, Severity, TextChange};

use crate::{
    Action, Context, Feature, File, InlayHint, Lens, Note, Offer, Workspace, workspace::findings_of,
};

impl Workspace {
    pub fn open_buffer(&mut self, file: File) {
        let path = file.path.clone();
        self.context.buffers.insert(path.clone(), file);
        self.buffer_changed(&path);
    }

    /// Parses nothing, so a version that is superseded before anyone asks about it costs little.
    pub fn edit_buffer(&mut self, path: &RelPath, text: &str) {
        let Some(file) = self.context.buffers.get_mut(path) else { return };
        let change = TextChange::between(file.document.text(), text);
        file.typing_at = Some((change.old.start as usize..change.new_end as usize).into());
        file.document = file.document.with_text(text);
        self.buffer_changed(path);
    }

    pub fn buffer_saved(&mut self, path: &RelPath) {
        let Some(file) = self.context.buffers.get_mut(path) else { return };
        file.typing_at = None;
        self.buffer_changed(path);
    }

    pub fn close_buffer(&mut self, path: &RelPath) -> Option<File> {
        let file = self.context.buffers.remove(path);
        self.context.quoted.get_mut().remove(path);
        self.buffer_changed(path);
        file
    }

    /// Passes `show` all that an editor should show now: each buffer's findings and the whole workspace's.
    pub fn diagnostics<T>(&mut self, show: impl FnOnce(&Context, Vec<&Finding>, Vec<Note>) -> T) -> T {
        for (path, file) in &self.context.buffers {
            if !self.file_findings.contains_key(path) {
                self.file_findings.insert(path.clone(), findings_of(&mut self.features, &self.context, file));
            }
        }
        let (settings, mut notes) = (self.wrong_settings(), Vec::from_iter(self.own_notes()));
        let mut findings = Vec::from_iter(&settings);
        for of_file in self.file_findings.values() {
            match of_file {
                Ok(found) => findings.extend(found),
                Err(note) => notes.push(note.clone()),
            }
        }
        for report in self.features.all().into_iter().filter_map(|feature| feature.report(&self.context)) {
            findings.extend(report.findings.iter().chain(&report.marks));
            notes.extend_from_slice(&report.notes);
        }
        show(&self.context, findings, notes)
    }

    pub fn hover(&mut self, path: &RelPath, position: Position) -> Option<(Range, String)> {
        let parts = self.ask(path, |feature, context, file| feature.hover(context, file, position));
        parts.into_iter().reduce(|(range, text), (_, more)| (range, format!("{text}\n\n---\n\n{more}")))
    }

    pub fn lenses(&mut self, path: &RelPath) -> Vec<Lens> {
        if self.context.user.lenses == Some(false) {
            return Vec::new();
        }
        self.ask(path, |feature, context, file| feature.lenses(context, file))
    }

    pub fn inlay_hints(&mut self, path: &RelPath) -> Vec<InlayHint> {
        self.ask(path, |feature, context, file| feature.inlay_hints(context, file))
    }

    pub fn offers(&mut self, path: &RelPath, range: Range) -> Vec<Offer> {
        self.ask(path, |feature, context, file| feature.offers(context, file, range))
    }

    pub fn references(&mut self, path: &RelPath, position: Position) -> Vec<Location> {
        self.ask(path, |feature, context, file| feature.references(context, file, position))
    }

    /// The findings on the lines of `range`, each with what can be done about it.
    pub fn actions(&mut self, path: &RelPath, range: Range) -> Vec<(Finding, Vec<Action>)> {
        let is_here = |finding: &&Finding| {
            let at = &finding.location;
            at.path == *path && at.range.start.line <= range.end.line && range.start.line <= at.range.end.line
        };
        let here: Vec<_> = self.diagnostics(|_, all, _| all.into_iter().filter(is_here).cloned().collect());
        let with_actions = |finding| {
            let actions = self.ask(path, |feature, context, file| feature.actions(context, file, &finding));
            (finding, actions)
        };
        here.into_iter().map(with_actions).collect()
    }

    /// Every feature's answers about a buffer.
    fn ask<Answers: IntoIterator>(
        &mut self,
        path: &RelPath,
        question: impl Fn(&mut dyn Feature, &Context, &File) -> Answers,
    ) -> Vec<Answers::Item> {
        // A linked checkout's file is no buffer of this workspace, and only contracts know it.
        if let Some(file) = path.is_outside().then(|| self.context.read(path).ok()).flatten() {
            return Vec::from_iter(question(&mut self.features.api, &self.context, &file));
        }
        let Some(file) = self.context.buffer(path).filter(|file| file.unreadable().is_none()) else {
            return Vec::new();
        };
        self.features.all().into_iter().flat_map(|feature| question(feature, &self.context, file)).collect()
    }

    fn buffer_changed(&mut self, path: &RelPath) {
        self.file_findings.remove(path);
        for feature in self.features.all() {
            feature.buffer_changed(&self.context, path);
        }
    }

    fn wrong_settings(&self) -> Vec<Finding> {
        let files = self.context.project_files.borrow();
        let findings = files.errors().map(|error| {
            let location = Location { path: error.file.as_str().into(), range: error.range };
            Finding::new("settings/invalid", &error.file, Severity::Error, location, error.message.clone())
        });
        findings.collect()
    }
}
