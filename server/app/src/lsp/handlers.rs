//! The protocol's methods. Each queues its work before any await, and none waits for the editor.

use serde_json::Value;
use tower_lsp_server::{Client, ClientSocket, LanguageServer, LspService, jsonrpc::Result, ls_types::*};

use super::{
    call::Cancellation,
    inbox::{Event, Inbox},
    server::Server,
};

pub(super) struct Handlers {
    pub(super) client: Client,
    inbox: Inbox<Server>,
}

impl Handlers {
    pub(super) fn service(inbox: Inbox<Server>) -> (LspService<Self>, ClientSocket) {
        LspService::build(|client| Self { client, inbox })
            .custom_method("window/workDoneProgress/cancel", Self::cancel_progress)
            .finish()
    }

    async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        self.inbox.post(move |server| server.cancel_progress(&params.token));
    }
}

impl LanguageServer for Handlers {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        self.inbox.ask(|server, responder| responder.send(Ok(server.initialize(params)))).await
    }

    async fn initialized(&self, _: InitializedParams) {
        self.inbox.post(Server::initialized);
    }

    async fn shutdown(&self) -> Result<()> {
        self.inbox.ask(|_, responder| responder.send(Ok(()))).await
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.inbox.post(|server| server.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.inbox.send(Event::Edit(Box::new(|server| server.change(params))));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.inbox.post(move |server| server.saved(&params.text_document.uri));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.inbox.post(move |server| server.close(&params.text_document.uri));
    }

    async fn notebook_did_open(&self, params: DidOpenNotebookDocumentParams) {
        self.inbox.post(|server| server.open_notebook(params));
    }

    async fn notebook_did_change(&self, params: DidChangeNotebookDocumentParams) {
        self.inbox.send(Event::Edit(Box::new(|server| server.change_notebook(params))));
    }

    async fn notebook_did_save(&self, params: DidSaveNotebookDocumentParams) {
        self.inbox.post(move |server| server.saved(&params.notebook_document.uri));
    }

    async fn notebook_did_close(&self, params: DidCloseNotebookDocumentParams) {
        self.inbox.post(move |server| server.close(&params.notebook_document.uri));
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.inbox.post(move |server| server.configure(&params.settings["precedent"]));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.inbox.post(|server| server.change_folders(params.event));
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.inbox.post(|server| server.folders.values_mut().for_each(|folder| folder.scans.request()));
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.inbox
            .ask(|server, responder| server.hover(params.text_document_position_params, responder))
            .await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.inbox.ask(|server, responder| server.lenses(params.text_document.uri, responder)).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.inbox.ask(|server, responder| server.inlay_hints(params, responder)).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.inbox.ask(|server, responder| server.references(params.text_document_position, responder)).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.inbox
            .ask(|server, responder| server.definitions(params.text_document_position_params, responder))
            .await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.inbox.ask(|server, responder| server.completions(params.text_document_position, responder)).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        self.inbox.ask(|server, responder| server.symbols(params.query, responder)).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.inbox.ask(|server, responder| server.actions(params, responder)).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        // `$/cancelRequest` drops this future, and with it the guard.
        let cancellation = Cancellation::default();
        let _guard = cancellation.on_drop();
        self.inbox.ask(|server, responder| server.execute(params, cancellation, responder)).await
    }
}
