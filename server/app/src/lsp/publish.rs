//! Telling the editor what changed: diagnostics, and the status that plugins show.

use std::collections::{BTreeMap, BTreeSet};

use precedent_base::{Finding, RelPath, Severity, Tag};
use precedent_workspace::{Context, Note, Presence};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp_server::ls_types::{notification::Notification, *};

use super::{
    editor::Editor,
    folder::{Folder, Places},
    server::Server,
};

/// What the editor was last told about one workspace.
#[derive(Default)]
pub(super) struct Published {
    files: BTreeMap<RelPath, Sent>,
    notes: Vec<Note>,
    findings: usize,
}

struct Sent {
    version: Option<i32>,
    findings: Vec<Finding>,
    /// Of the buffers that the findings point to, whose text decides their columns.
    related_versions: Vec<Option<i32>>,
    /// One for a file, and one for each cell of an open notebook.
    documents: Vec<PublishDiagnosticsParams>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Status {
    indexing: bool,
    findings: usize,
    notes: Vec<String>,
    learner: bool,
    #[serde(flatten)]
    presence: Presence,
}

impl Notification for Status {
    type Params = Self;
    const METHOD: &'static str = "precedent/status";
}

/// The index or the memory may have changed, so views should be asked for again.
enum Changed {}

impl Notification for Changed {
    type Params = serde_json::Value;
    const METHOD: &'static str = "precedent/changed";
}

impl Server {
    pub(super) fn publish(&mut self) {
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

    pub(super) fn announce_change(&self) {
        self.editor.refresh_lenses();
        self.editor.refresh_inlay_hints();
        self.editor.notify::<Changed>(json!({}));
    }

    pub(super) fn publish_status(&mut self) {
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

impl Published {
    pub(super) fn clear(self, editor: &Editor) {
        self.files.into_values().for_each(|sent| clear(editor, sent.documents));
    }

    /// The editor keeps what it has for the `outdated` buffers, and moves it with the typing.
    fn update_files(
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
    fn update_notes(&mut self, editor: &Editor, notes: Vec<Note>) {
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

pub(super) fn diagnostic(
    editor: &Editor,
    context: &Context,
    places: &Places,
    finding: &Finding,
) -> Diagnostic {
    let related = finding.related.iter().filter_map(|related| {
        let location = places.location(context, &related.location)?;
        Some(DiagnosticRelatedInformation { location, message: related.message.clone() })
    });
    let mut message = finding.message.clone();
    if !editor.abilities.shows_related {
        for related in &finding.related {
            message +=
                &format!("\n{}:{}: {}", related.location.path, related.location.line(), related.message);
        }
    }
    Diagnostic {
        range: places.range(context, &finding.location.path, finding.location.range),
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Information => DiagnosticSeverity::INFORMATION,
            Severity::Hint => DiagnosticSeverity::HINT,
        }),
        code: Some(NumberOrString::String(finding.rule.clone())),
        code_description: editor
            .abilities
            .links_codes
            .then(|| places.rule_page(context, &finding.rule))
            .flatten()
            .map(|href| CodeDescription { href }),
        source: Some("precedent".to_owned()),
        message,
        related_information: editor.abilities.shows_related.then(|| related.collect()),
        tags: finding.tag.map(|Tag::Deprecated| vec![DiagnosticTag::DEPRECATED]),
        data: Some(json!({ "id": finding.id })),
    }
}
