//! The latest whole analysis of an application, from which those of its edits start.

use std::sync::Arc;

use api_model::{Name, NameSet, usage::HttpCall};
use api_source::{
    program::{FileId, Program},
    summary::{Code, Expr, Key},
};

use precedent_base::RelPath;

use crate::{
    analysis::Analysis,
    apps::App,
    snapshot::{Snapshot, Summarized},
};

/// With more, solving each apart from its callers would lose too much.
const MAX_EDITED: usize = 20;

pub(crate) struct Origin {
    pub(crate) analysis: Arc<Analysis>,
    settings: u64,
    files: Vec<(RelPath, Arc<Summarized>)>,
}

impl Origin {
    pub(crate) fn new(app: &App, snapshot: &Snapshot, analysis: Arc<Analysis>) -> Self {
        let files = app.code_files(snapshot).map(|(path, file)| (path.clone(), file.clone()));
        Self { analysis, settings: app.settings_digest(), files: files.collect() }
    }

    /// The files that differ in `program`. `None` if more than they does, or if a call may be made of what they lost.
    pub(crate) fn edited(
        &self,
        app: &App,
        snapshot: &Snapshot,
        program: &Program<'_>,
    ) -> Option<Vec<FileId>> {
        let paths = program.files.iter().map(|file| file.path);
        if self.settings != app.settings_digest() || !paths.eq(self.files.iter().map(|(path, _)| path)) {
            return None;
        }
        let pairs = (0..).zip(app.code_files(snapshot).zip(&self.files));
        let edited = Vec::from_iter(
            pairs.filter(|(_, ((_, new), (_, old)))| new.meaning != old.meaning).map(|(id, _)| id),
        );
        let spares_calls = |&file: &FileId| {
            self.files[file as usize].1.unpack().is_some_and(|old| {
                let (lost, language) =
                    (&strings_in(&old) - &strings_in(program.code(file)), program.language(file));
                let mut calls = self.analysis.usage.calls.iter().filter(|call| call.language == language);
                !calls.any(|call| lost.iter().any(|&text| may_be_made_of(call, text)))
            })
        };
        (edited.len() <= MAX_EDITED && edited.iter().all(spares_calls)).then_some(edited)
    }
}

/// A file can hold a call's constant without the call passing through it.
fn may_be_made_of(call: &HttpCall, text: Name) -> bool {
    let paths = call
        .reads
        .iter()
        .map(|read| &read.path)
        .chain(call.sent.iter().flat_map(|it| [&it.path, &it.values]));
    call.urls.iter().chain(&call.methods).chain(&call.headers).any(|whole| whole.contains(text.as_str()))
        || paths.flatten().any(|&name| name == text)
}

fn strings_in(code: &Code) -> NameSet {
    let mut strings = NameSet::default();
    for body in code.functions.iter().filter_map(|function| function.body.as_ref()) {
        body.walk(&mut |expression| match expression {
            Expr::Text(text, _) if !text.is_empty() => _ = strings.insert(*text),
            Expr::Object(entries, _) => {
                strings.extend(
                    entries
                        .iter()
                        .filter_map(|it| if let Key::Name(key, _) = it.key { Some(key) } else { None }),
                );
            }
            _ => {}
        });
    }
    strings
}
