//! Hover, lenses, references and code actions, in the protocol's terms.

use precedent_base::RelPath;
use precedent_workspace::{self as workspace, Action, Lens};
use serde_json::json;
use tower_lsp_server::ls_types::*;

use super::state::{Folder, FolderId, Server};
use crate::lsp::{
    convert::{SHOW_LOCATIONS, as_command, command, diagnostic, workspace_edit},
    editor::Editor,
    inbox::Responder,
    schedule::Needs,
    uri,
};

impl Server {
    pub(crate) fn hover(&mut self, at: TextDocumentPositionParams, responder: Responder<Option<Hover>>) {
        let position = self.in_buffer(&at.text_document.uri, at.position);
        self.answer_with_links(
            at.text_document.uri,
            Needs::IndexIfBuilt,
            responder,
            move |editor, folder, path| {
                let kind = if editor.abilities.hovers_markdown {
                    MarkupKind::Markdown
                } else {
                    MarkupKind::PlainText
                };
                let Folder { workspace, places, .. } = folder;
                let (range, value) =
                    workspace.hover(path, places.position(&workspace.context, path, position))?;
                Some(Hover {
                    contents: HoverContents::Markup(MarkupContent { kind, value }),
                    range: Some(places.range(&workspace.context, path, range)),
                })
            },
        );
    }

    pub(crate) fn references(
        &mut self,
        at: TextDocumentPositionParams,
        responder: Responder<Option<Vec<Location>>>,
    ) {
        self.answer_with_links(at.text_document.uri, Needs::Index, responder, move |_, folder, path| {
            let Folder { workspace, places, .. } = folder;
            let found = workspace.references(path, places.position(&workspace.context, path, at.position));
            Some(found.iter().filter_map(|location| places.location(&workspace.context, location)).collect())
        });
    }

    pub(crate) fn lenses(&mut self, uri: Uri, responder: Responder<Option<Vec<CodeLens>>>) {
        self.answer(uri.clone(), Needs::IndexIfBuilt, responder, move |_, folder, path| {
            let lenses = folder.workspace.lenses(path);
            let (context, places) = (&folder.workspace.context, &folder.places);
            let convert = |lens| match lens {
                Lens::Command { range, command } => (places.range(context, path, range), command),
                Lens::Locations { range, title, locations } => {
                    let range = places.range(context, path, range);
                    let locations: Vec<_> =
                        locations.iter().filter_map(|at| places.location(context, at)).collect();
                    let arguments = json!({ "position": range.start, "locations": locations });
                    (range, workspace::Command { title, name: SHOW_LOCATIONS, arguments })
                }
            };
            let lenses = lenses.into_iter().map(convert);
            Some(
                lenses
                    .map(|(range, it)| CodeLens { range, command: Some(command(it, &uri)), data: None })
                    .collect(),
            )
        });
    }

    pub(crate) fn inlay_hints(
        &mut self,
        params: InlayHintParams,
        responder: Responder<Option<Vec<InlayHint>>>,
    ) {
        self.answer(params.text_document.uri, Needs::Nothing, responder, move |_, folder, path| {
            let mut hints = folder.workspace.inlay_hints(path);
            hints.retain(|hint| {
                (params.range.start.line..=params.range.end.line).contains(&hint.position.line)
            });
            let convert = |workspace::InlayHint { position, label, tooltip }| InlayHint {
                position: folder
                    .places
                    .range(
                        &folder.workspace.context,
                        path,
                        precedent_base::Range { start: position, end: position },
                    )
                    .start,
                label: label.into(),
                tooltip: Some(tooltip.into()),
                padding_left: Some(true),
                kind: None,
                text_edits: None,
                padding_right: None,
                data: None,
            };
            Some(hints.into_iter().map(convert).collect())
        });
    }

    pub(crate) fn actions(
        &mut self,
        params: CodeActionParams,
        responder: Responder<Option<CodeActionResponse>>,
    ) {
        let (uri, only) = (params.text_document.uri, params.context.only);
        let is_wanted = move |kind: &CodeActionKind| {
            only.as_ref().is_none_or(|kinds| kinds.iter().any(|it| it == kind || it.as_str().is_empty()))
        };
        if ![CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR, CodeActionKind::SOURCE]
            .iter()
            .any(&is_wanted)
        {
            return responder.send(Ok(None));
        }
        let ends = [params.range.start, params.range.end].map(|at| self.in_buffer(&uri, at));
        self.answer(uri.clone(), Needs::IndexIfBuilt, responder, move |editor, folder, path| {
            let Folder { workspace, places, .. } = folder;
            let [start, end] = ends.map(|at| places.position(&workspace.context, path, at));
            let mut offered = Vec::new();
            for (finding, actions) in workspace.actions(path, precedent_base::Range { start, end }) {
                let about = CodeAction {
                    kind: Some(CodeActionKind::QUICKFIX),
                    diagnostics: Some(vec![diagnostic(editor, &workspace.context, places, &finding)]),
                    ..CodeAction::default()
                };
                offered.extend(actions.into_iter().enumerate().map(|(rank, action)| match action {
                    Action::Fix(fix) => CodeAction {
                        edit: workspace_edit(editor, &workspace.context, places, std::slice::from_ref(&fix)),
                        is_preferred: Some(rank == 0),
                        title: fix.title,
                        ..about.clone()
                    },
                    Action::Command(it) => CodeAction {
                        title: it.title.clone(),
                        command: Some(command(it, &uri)),
                        ..about.clone()
                    },
                }));
            }
            let offers = workspace.offers(path, precedent_base::Range { start, end }).into_iter();
            offered.extend(offers.map(|offer| CodeAction {
                title: offer.command.title.clone(),
                kind: Some(if offer.is_about_line && is_wanted(&CodeActionKind::QUICKFIX) {
                    CodeActionKind::QUICKFIX
                } else if offer.command.name == workspace::api::RENAME_COMMAND {
                    CodeActionKind::REFACTOR
                } else {
                    CodeActionKind::SOURCE
                }),
                command: Some(command(offer.command, &uri)),
                ..CodeAction::default()
            }));
            offered.retain(|action| action.kind.as_ref().is_some_and(&is_wanted));
            let convert = |action| match editor.abilities.takes_action_literals {
                true => CodeActionOrCommand::CodeAction(action),
                false => CodeActionOrCommand::Command(as_command(action, &uri)),
            };
            Some(offered.into_iter().map(convert).collect())
        });
    }

    /// Answers a question about a buffer; with nothing, if it is not open.
    pub(crate) fn answer<T: Send + 'static>(
        &mut self,
        uri: Uri,
        needs: Needs,
        responder: Responder<Option<T>>,
        question: impl FnOnce(&Editor, &mut Folder, &RelPath) -> Option<T> + Send + 'static,
    ) {
        self.answer_in(self.buffer(&uri), needs, responder, question);
    }

    /// As [`Server::answer`], but a file of a linked checkout is asked about in the workspace that links it.
    pub(crate) fn answer_with_links<T: Send + 'static>(
        &mut self,
        uri: Uri,
        needs: Needs,
        responder: Responder<Option<T>>,
        question: impl FnOnce(&Editor, &mut Folder, &RelPath) -> Option<T> + Send + 'static,
    ) {
        let own = self.buffer(&uri);
        let alone = uri::file_path(&uri)
            .filter(|_| own.as_ref().is_some_and(|(id, _)| self.folders[id].workspace.is_lone()));
        let mut walked = self.folders.iter().filter(|(_, folder)| !folder.workspace.is_lone());
        let linking = alone.and_then(|file| {
            walked.find_map(|(&id, folder)| Some((id, folder.workspace.linked_path(&file)?)))
        });
        self.answer_in(linking.or(own), needs, responder, question);
    }

    fn answer_in<T: Send + 'static>(
        &mut self,
        file: Option<(FolderId, RelPath)>,
        needs: Needs,
        responder: Responder<Option<T>>,
        question: impl FnOnce(&Editor, &mut Folder, &RelPath) -> Option<T> + Send + 'static,
    ) {
        let Some((id, path)) = file else { return responder.send(Ok(None)) };
        self.when(id, needs, move |server| {
            let folder = server.folders.get_mut(&id).filter(|_| !responder.is_cancelled());
            responder.send(Ok(folder.and_then(|folder| question(&server.editor, folder, &path))));
        });
    }
}
