//! Promises in a workspace: reading notes and comments, showing them, and joining them with contracts.

mod editor;
mod join;

use std::sync::Arc;

use anyhow::Context as _;
use precedent_base::{RelPath, dates};
use precedent_explain::Page;
use precedent_project::Root;
pub use precedent_promises::{
    Adding, Briefing, Change, Correction, Entry, Error, Filter, Listed, Meeting, Source, State,
};
use precedent_promises::{Due, Errand, Ledger, ProjectSettings, UserSettings, Viewer};

pub use self::editor::{ADD_COMMAND, MARK_COMMAND, PAGE_COMMAND};
pub(crate) use self::{
    editor::{Promises, marks},
    join::Promised,
};
use crate::{Context, Workspace, llm, settings_files::ProjectFiles};

/// The settings that apply to a file, given the settings files along its path.
fn settings_among(files: &[(RelPath, Arc<crate::ProjectSettings>)]) -> ProjectSettings {
    files.iter().fold(ProjectSettings::default(), |outer, (_, inner)| outer.refined(&inner.promises))
}

/// The folders that these settings name as holding notes.
fn notes_folders<'s>(
    user: &UserSettings,
    files: impl Iterator<Item = (&'s RelPath, &'s crate::ProjectSettings)>,
) -> Vec<RelPath> {
    let of_project = files.flat_map(|(folder, file)| {
        file.promises.notes.iter().map(|name| folder.join(&name.replace('\\', "/")))
    });
    user.notes.iter().map(|name| RelPath::default().join(name)).chain(of_project).collect()
}

/// What the settings ask a scan to read: the folders of notes, and whether a file's TODO comments count.
pub(crate) fn wanted<'w>(
    user: &UserSettings,
    root: &'w Root,
    settings: &'w mut ProjectFiles,
) -> (Vec<RelPath>, impl FnMut(&RelPath) -> bool + use<'w>) {
    let has_opt_out = settings.all().any(|(_, file)| file.promises.todos == Some(false));
    let folders = notes_folders(user, settings.all());
    (folders, move |path: &RelPath| {
        !has_opt_out || settings_among(&settings.along(root, path)).todos != Some(false)
    })
}

impl Promises {
    pub(crate) fn errand(&self, context: &Context) -> Errand {
        Errand {
            identity: self.identity.clone(),
            user: context.user.promises.clone(),
            cache_folder: context.home.cache_folder(context.root.path()),
            is_third_party: precedent_contracts::is_third_party,
        }
    }

    /// Whether there is more than other people's TODO comments.
    pub(crate) fn concern_me(&self, context: &Context) -> bool {
        self.ledger.promises().any(|promise| self.viewer(context).concerns_me(promise))
    }

    pub(crate) fn me<'n>(&'n self, context: &'n Context) -> Option<&'n str> {
        self.identity.name(&context.root, &context.user.promises)
    }
}

/// What is listed is as fresh as the last scan.
impl Workspace {
    pub fn list_promises(&self, filter: &Filter) -> anyhow::Result<Listed> {
        let mut listed = self.with_promises(|viewer| viewer.list(filter))?;
        listed.notes.extend(self.features.promises.swept.notes.iter().map(ToString::to_string));
        Ok(listed)
    }

    pub fn start_adding_notes(
        &self,
        texts: &[(Source, String)],
        meeting: &Meeting,
    ) -> anyhow::Result<Adding> {
        let context = &self.context;
        let before = Ledger::load(&context.memory, self.features.promises.me(context))?;
        Adding::new(before, texts, meeting, context.today(), &|paths| llm::client(context, paths))
    }

    /// Call it after a scan, so that the code's evidence counts too.
    pub fn finish_adding_notes(&self, adding: Adding) -> anyhow::Result<Listed> {
        let (context, promises) = (&self.context, &self.features.promises);
        adding.store(&context.memory, promises.me(context), &promises.swept.uses, context.today())
    }

    pub fn show_promise(&self, id: &str) -> anyhow::Result<Entry> {
        self.with_promises(|viewer| Ok(viewer.entry(viewer.ledger.find(id)?)))
    }

    pub fn promise_page(&self, id: &str) -> anyhow::Result<Page> {
        self.show_promise(id).map(|entry| Page::fixed(&entry.message, entry.markdown() + "\n"))
    }

    pub fn brief_on(&self, person: &str) -> anyhow::Result<Briefing> {
        self.with_promises(|viewer| viewer.briefing(person))
    }

    pub fn brief_page_on(&self, person: &str) -> anyhow::Result<Page> {
        self.brief_on(person).map(|briefing| Page::fixed(&briefing.summary(), briefing.markdown()))
    }

    /// Everyone who owes or is owed something.
    pub fn people(&self) -> anyhow::Result<Vec<String>> {
        self.with_promises(|viewer| Ok(viewer.people()))
    }

    pub fn correct_promises(&self, ids: &[String], correction: &Correction) -> anyhow::Result<Listed> {
        let (context, me) = (&self.context, self.features.promises.me(&self.context));
        let (before, today) = (Ledger::load(&context.memory, me)?, context.today());
        let (ledger, ids) =
            Ledger::update(&context.memory, me, today, |ledger| ledger.correct(ids, correction, today))?;
        Ok(Viewer { ledger: &ledger, today }.changes(&ids?, &before))
    }

    /// A date as the user typed it, such as "next Friday".
    pub fn typed_date(&self, words: &str) -> anyhow::Result<Due> {
        let phrase = dates::parse(words, self.context.today()).with_context(|| {
            format!("`{words}` is no date. Write one such as 2026-10-02, \"2 Oct\" or \"Friday\"")
        })?;
        Ok(Due { date: phrase.date, alternative: phrase.alternative, words: words.to_owned() })
    }

    fn with_promises<T>(&self, look: impl FnOnce(Viewer<'_>) -> Result<T, Error>) -> anyhow::Result<T> {
        let ledger = Ledger::load(&self.context.memory, self.features.promises.me(&self.context))?;
        Ok(look(Viewer { ledger: &ledger, today: self.context.today() })?)
    }
}
