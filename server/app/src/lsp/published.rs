//! What the editor was last told of one workspace, so that only changes are sent.

use std::collections::{BTreeMap, BTreeSet};

use precedent_base::{Finding, RelPath};
use precedent_workspace::{Context, Note};
use tower_lsp_server::ls_types::*;

use super::{convert::diagnostic, editor::Editor, places::Places};

/// What the editor was last told about one workspace.
#[derive(Default)]
pub(super) struct Published {
    files: BTreeMap<RelPath, Sent>,
    pub(super) notes: Vec<Note>,
    pub(super) findings: usize,
}

struct Sent {
    version: Option<i32>,
    findings: Vec<Finding>,
    /// Of the buffers that the findings point to, whose text decides their columns.
    related_versions: Vec<Option<i32>>,
    /// One for a file, and one for each cell of an open notebook.
    documents: Vec<PublishDiagnosticsParams>,
}

impl Published {
    pub(super) fn clear(self, editor: &Editor) {
        self.files.into_values().for_each(|sent| clear(editor, sent.documents));
    }

    /// The editor keeps what it has for the `outdated` buffers, and moves it with the typing.
    pub(super) fn update_files(
        &mut self,
        editor: &Editor,
        context: &Context,
        places: &Places,
        findings: Vec<&Finding>,
        outdated: &BTreeSet<RelPath>,
    ) {
        self.findings = findings.iter().map(|finding| &finding.id).collect::<BTreeSet<_>>().len();
        // A buffer is answered also when there is nothing to say.
        let mut by_file: BTreeMap<_, Vec<_>> = places.open.keys().map(|path| (path, Vec::new())).collect();
        for finding in findings {
            by_file.entry(&finding.location.path).or_default().push(finding);
        }
        for (_, gone) in self.files.extract_if(.., |path, _| !by_file.contains_key(path)) {
            clear(editor, gone.documents);
        }
        for (path, findings) in by_file {
            let version_of = |path| places.open.get(path).map(|open| open.version);
            let related = findings.iter().flat_map(|finding| &finding.related);
            let (version, related_versions) =
                (version_of(path), Vec::from_iter(related.map(|it| version_of(&it.location.path))));
            let is_current = |sent: &Sent| {
                (sent.version, &sent.related_versions) == (version, &related_versions)
                    && sent.findings.iter().eq(findings.iter().copied())
            };
            if outdated.contains(path) || self.files.get(path).is_some_and(is_current) {
                continue;
            }
            let Some(uri) = places.uri(context, path) else { continue };
            let diagnostics = |cell: Option<&Uri>| {
                let here = findings
                    .iter()
                    .filter(|it| cell.is_none() || places.cell_uri(context, &it.location) == cell);
                Vec::from_iter(here.map(|finding| diagnostic(editor, context, places, finding)))
            };
            let cells = places.open.get(path).into_iter().flat_map(|open| &open.cells);
            let mut documents = Vec::from_iter(cells.map(|cell| {
                PublishDiagnosticsParams::new(
                    cell.uri.clone(),
                    diagnostics(Some(&cell.uri)),
                    Some(cell.version),
                )
            }));
            if documents.is_empty() {
                documents.push(PublishDiagnosticsParams::new(uri, diagnostics(None), version));
            }
            let mut earlier = self.files.remove(path).map(|sent| sent.documents).unwrap_or_default();
            clear(editor, earlier.extract_if(.., |old| documents.iter().all(|new| new.uri != old.uri)));
            for document in documents.iter().filter(|document| !earlier.contains(document)) {
                editor.notify::<notification::PublishDiagnostics>(document.clone());
            }
            let findings = findings.into_iter().cloned().collect();
            self.files.insert(path.clone(), Sent { version, findings, related_versions, documents });
        }
    }

    /// A note on one file goes to the log, since the language's own server already marks half-typed code.
    pub(super) fn update_notes(&mut self, editor: &Editor, notes: Vec<Note>) {
        if notes == self.notes {
            return;
        }
        let subject = |note: &Note| (note.location.as_ref().map(|at| at.path.clone()), note.message.clone());
        let known: BTreeSet<_> = self.notes.iter().map(subject).collect();
        for note in notes.iter().filter(|note| !known.contains(&subject(note))) {
            match note.location {
                Some(_) => editor.log(MessageType::INFO, note.to_string()),
                None => editor.show_message(MessageType::WARNING, format!("Precedent: {note}")),
            }
        }
        self.notes = notes;
    }
}

fn clear(editor: &Editor, documents: impl IntoIterator<Item = PublishDiagnosticsParams>) {
    for document in documents.into_iter().filter(|document| !document.diagnostics.is_empty()) {
        editor.notify::<notification::PublishDiagnostics>(PublishDiagnosticsParams::new(
            document.uri,
            Vec::new(),
            None,
        ));
    }
}
