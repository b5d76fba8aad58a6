//! Telling the editor what changed: diagnostics, and the status that plugins show.

use std::collections::BTreeSet;

use precedent_workspace::Presence;
use serde_json::json;

use super::state::{Folder, Server};
use crate::lsp::notifications::{Changed, Status};

impl Server {
    pub(crate) fn publish(&mut self) {
        let mut has_changed = false;
        for Folder { workspace, places, published, is_stale, .. } in self.folders.values_mut() {
            if std::mem::take(is_stale) {
                has_changed = true;
                let outdated = workspace.outdated_buffers();
                workspace.diagnostics(|context, findings, notes| {
                    published.update_files(&self.editor, context, places, findings, &outdated);
                    published.update_notes(&self.editor, notes);
                });
            }
        }
        if has_changed {
            self.publish_status();
        }
    }

    pub(crate) fn announce_change(&self) {
        self.editor.refresh_lenses();
        self.editor.refresh_inlay_hints();
        self.editor.notify::<Changed>(json!({}));
    }

    pub(crate) fn publish_status(&mut self) {
        let all = || self.folders.values();
        let names = |of: fn(&Presence) -> &Vec<String>| {
            Vec::from_iter(BTreeSet::from_iter(all().flat_map(|it| of(&it.presence)).cloned()))
        };
        let walked =
            all().filter(|it| !it.workspace.is_lone() || all().all(|other| other.workspace.is_lone()));
        let indexed =
            Vec::from_iter(BTreeSet::from_iter(walked.map(|it| it.presence.indexed.as_str()))).join(" ");
        let status = Status {
            presence: Presence { shown: names(|it| &it.shown), off: names(|it| &it.off), indexed },
            indexing: all().any(|folder| folder.scans.is_first() && !folder.workspace.is_lone()),
            learner: match self.folders.values().next() {
                Some(folder) => folder.workspace.context.user.learner,
                None => self.status.as_ref().is_some_and(|last| last.learner),
            },
            findings: all().map(|folder| folder.published.findings).sum(),
            notes: all().flat_map(|folder| &folder.published.notes).map(ToString::to_string).collect(),
        };
        if self.status.as_ref().is_some_and(|last| last.findings != status.findings) {
            self.announce_change();
        }
        if self.status.as_ref() != Some(&status) {
            self.editor.notify::<Status>(self.status.insert(status).clone());
        }
    }
}
