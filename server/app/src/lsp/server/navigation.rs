//! Definitions, completions and symbols. Each is null unless an API has something to add to the language's own.

use tower_lsp_server::ls_types::*;

use super::state::{Folder, Server};
use crate::lsp::{inbox::Responder, schedule::Needs};

impl Server {
    pub(crate) fn definitions(
        &mut self,
        at: TextDocumentPositionParams,
        responder: Responder<Option<GotoDefinitionResponse>>,
    ) {
        self.answer_with_links(
            at.text_document.uri,
            Needs::IndexIfBuilt,
            responder,
            move |_, folder, path| {
                let Folder { workspace, places, .. } = folder;
                let found =
                    workspace.definitions(path, places.position(&workspace.context, path, at.position));
                let found =
                    Vec::from_iter(found.iter().filter_map(|it| places.location(&workspace.context, it)));
                (!found.is_empty()).then(|| found.into())
            },
        );
    }

    /// It waits for no scan, since editors hold back the other servers' items until all have answered.
    pub(crate) fn completions(
        &mut self,
        at: TextDocumentPositionParams,
        responder: Responder<Option<CompletionResponse>>,
    ) {
        self.answer(at.text_document.uri, Needs::Nothing, responder, move |_, folder, path| {
            let Folder { workspace, places, .. } = folder;
            let found = workspace.completions(path, places.position(&workspace.context, path, at.position));
            let items = found.into_iter().map(|it| CompletionItem {
                text_edit: Some(
                    TextEdit::new(places.range(&workspace.context, path, it.range), it.text.clone()).into(),
                ),
                kind: Some(if it.is_path {
                    CompletionItemKind::REFERENCE
                } else {
                    CompletionItemKind::FIELD
                }),
                tags: it.is_deprecated.then(|| vec![CompletionItemTag::DEPRECATED]),
                ..CompletionItem::new_simple(it.text, it.detail)
            });
            Some(Vec::from_iter(items)).filter(|items| !items.is_empty()).map(Into::into)
        });
    }

    pub(crate) fn symbols(&mut self, query: String, responder: Responder<Option<WorkspaceSymbolResponse>>) {
        let Some(first) = self.folders.keys().next().copied() else { return responder.send(Ok(None)) };
        self.when(first, Needs::IndexIfBuilt, move |server| {
            let mut all = Vec::new();
            for Folder { workspace, places, .. } in server.folders.values_mut() {
                for symbol in workspace.symbols(&query) {
                    let Some(location) = places.location(&workspace.context, &symbol.location) else {
                        continue;
                    };
                    let (name, container_name) = (symbol.name, Some(symbol.api));
                    let symbol = WorkspaceSymbol {
                        name,
                        kind: SymbolKind::METHOD,
                        tags: None,
                        container_name,
                        location: OneOf::Left(location),
                        data: None,
                    };
                    // Folders that are linked know each other's endpoints.
                    if !all.contains(&symbol) {
                        all.push(symbol);
                    }
                }
            }
            responder.send(Ok(Some(WorkspaceSymbolResponse::Nested(all))));
        });
    }
}
