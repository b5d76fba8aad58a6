//! Speaking to the editor. Notifications keep their order, and nothing here waits for an answer.

use std::{
    pin::Pin,
    sync::atomic::{AtomicU32, Ordering},
};

use precedent_base::{Units, words::terminal_text};
use tokio::{runtime::Handle, sync::mpsc};
use tower_lsp_server::{
    Client,
    ls_types::{notification::Notification, *},
};

type Sending = Pin<Box<dyn Future<Output = ()> + Send>>;

#[derive(Clone)]
pub(super) struct Editor {
    client: Client,
    runtime: Handle,
    outbox: mpsc::UnboundedSender<Sending>,
    pub(super) abilities: Abilities,
}

#[derive(Clone, Copy)]
pub(super) struct Abilities {
    pub(super) units: Units,
    pub(super) shows_documents: bool,
    pub(super) shows_related: bool,
    pub(super) takes_versioned_edits: bool,
    pub(super) takes_action_literals: bool,
    pub(super) hovers_markdown: bool,
    pub(super) links_codes: bool,
    shows_progress: bool,
    refreshes_lenses: bool,
    refreshes_hints: bool,
}

impl Abilities {
    pub(super) fn of(client: &ClientCapabilities) -> Self {
        let client = serde_json::to_value(client).unwrap_or_default();
        let has = |pointer| client.pointer(pointer).is_some_and(|value| value == true);
        let lists = |pointer, name: &str| {
            client
                .pointer(pointer)
                .and_then(|all| all.as_array())
                .is_some_and(|all| all.iter().any(|it| it == name))
        };
        let counts_bytes = lists("/general/positionEncodings", "utf-8");
        Self {
            units: if counts_bytes { Units::Utf8 } else { Units::Utf16 },
            shows_documents: has("/window/showDocument/support"),
            shows_related: has("/textDocument/publishDiagnostics/relatedInformation"),
            takes_versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            takes_action_literals: client["textDocument"]["codeAction"]["codeActionLiteralSupport"]
                .is_object(),
            hovers_markdown: lists("/textDocument/hover/contentFormat", "markdown"),
            links_codes: has("/textDocument/publishDiagnostics/codeDescriptionSupport"),
            shows_progress: has("/window/workDoneProgress"),
            refreshes_lenses: has("/workspace/codeLens/refreshSupport"),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport"),
        }
    }
}

impl Editor {
    pub(super) fn new(client: Client) -> Self {
        let (outbox, runtime) = (mpsc::unbounded_channel(), Handle::current());
        runtime.spawn(send_in_order(outbox.1));
        Self { client, runtime, outbox: outbox.0, abilities: Abilities::of(&ClientCapabilities::default()) }
    }

    pub(super) fn notify<N: Notification + 'static>(&self, params: N::Params) {
        let client = self.client.clone();
        self.outbox.send(Box::pin(async move { client.send_notification::<N>(params).await })).ok();
    }

    pub(super) fn show_message(&self, typ: MessageType, message: String) {
        // Some editors turn `[text](target)` into a link, and messages quote the user's code and notes.
        let message = terminal_text(&message).replace("](", "] (");
        if typ != MessageType::INFO {
            self.log(typ, message.clone());
        }
        self.notify::<notification::ShowMessage>(ShowMessageParams { typ, message });
    }

    pub(super) fn log(&self, typ: MessageType, message: String) {
        self.notify::<notification::LogMessage>(LogMessageParams { typ, message });
    }

    /// Opens a document, or shows the `fallback` message where the editor cannot.
    pub(super) fn show_document(&self, params: ShowDocumentParams, fallback: String) {
        let editor = self.clone();
        self.runtime.spawn(async move {
            if !editor.abilities.shows_documents || editor.client.show_document(params).await != Ok(true) {
                editor.show_message(MessageType::INFO, fallback);
            }
        });
    }

    pub(super) fn apply_edit(&self, edit: WorkspaceEdit) {
        let client = self.client.clone();
        self.runtime.spawn(async move { client.apply_edit(edit).await });
    }

    pub(super) fn refresh_lenses(&self) {
        if self.abilities.refreshes_lenses {
            let client = self.client.clone();
            self.runtime.spawn(async move { client.code_lens_refresh().await });
        }
    }

    pub(super) fn refresh_inlay_hints(&self) {
        if self.abilities.refreshes_hints {
            let client = self.client.clone();
            self.runtime.spawn(async move { client.inlay_hint_refresh().await });
        }
    }

    /// Uses the request's own token if it came with one.
    pub(super) fn progress(&self, token: Option<ProgressToken>, title: &str, cancellable: bool) -> Progress {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let mut editor = self.clone();
        let token = token.unwrap_or_else(|| {
            let token = ProgressToken::String(format!("precedent/{}", COUNT.fetch_add(1, Ordering::Relaxed)));
            // Reports must wait for the editor to accept the token, and diagnostics must not wait with them.
            let (outbox, reports) = mpsc::unbounded_channel();
            editor.outbox = outbox;
            let (client, new_token) = (self.client.clone(), token.clone());
            if self.abilities.shows_progress {
                self.runtime.spawn(async move {
                    if client.create_work_done_progress(new_token).await.is_ok() {
                        send_in_order(reports).await;
                    }
                });
            }
            token
        });
        let progress = Progress { editor, token };
        progress.send(WorkDoneProgress::Begin(WorkDoneProgressBegin {
            title: title.to_owned(),
            cancellable: Some(cancellable),
            percentage: (!cancellable).then_some(0),
            message: None,
        }));
        progress
    }
}

async fn send_in_order(mut outbox: mpsc::UnboundedReceiver<Sending>) {
    while let Some(sending) = outbox.recv().await {
        sending.await;
    }
}

/// Ends when it is dropped.
pub(super) struct Progress {
    editor: Editor,
    pub(super) token: ProgressToken,
}

impl Progress {
    pub(super) fn report(&self, message: String, percentage: Option<u32>) {
        let report = WorkDoneProgressReport { message: Some(message), percentage, cancellable: None };
        self.send(WorkDoneProgress::Report(report));
    }

    fn send(&self, value: WorkDoneProgress) {
        let params =
            ProgressParams { token: self.token.clone(), value: ProgressParamsValue::WorkDone(value) };
        self.editor.notify::<notification::Progress>(params);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.send(WorkDoneProgress::End(WorkDoneProgressEnd::default()));
    }
}
