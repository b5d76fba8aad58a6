//! The one queue to the thread that owns the server's state.

use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};

pub(super) type Work<Server> = Box<dyn FnOnce(&mut Server) + Send>;

pub(super) enum Event<Server> {
    /// Diagnostics are not published between two of these, since the second supersedes the first.
    Edit(Work<Server>),
    Other(Work<Server>),
    Leave,
}

pub(super) struct Inbox<Server>(pub(super) crossbeam_channel::Sender<Event<Server>>);

impl<Server> Clone for Inbox<Server> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<Server> Inbox<Server> {
    pub(super) fn send(&self, event: Event<Server>) {
        self.0.send(event).ok();
    }

    pub(super) fn post(&self, work: impl FnOnce(&mut Server) + Send + 'static) {
        self.send(Event::Other(Box::new(work)));
    }

    /// Queues a request before any await, which keeps it in order with the edits around it.
    pub(super) fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Server, Responder<T>) + Send + 'static,
    ) -> impl Future<Output = Result<T>> {
        let (sender, answer) = oneshot::channel();
        self.post(move |server| work(server, Responder(sender)));
        async {
            answer
                .await
                .unwrap_or_else(|_| Err(failure("Precedent could not finish this; its log may say why")))
        }
    }
}

/// Dropping it, as a panic does, answers with an error.
pub(super) struct Responder<T>(oneshot::Sender<Result<T>>);

impl<T> Responder<T> {
    pub(super) fn send(self, answer: Result<T>) {
        self.0.send(answer).ok();
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.0.is_closed()
    }
}

/// The protocol's `RequestFailed`, whose message editors show to the user.
pub(super) fn failure(message: &str) -> Error {
    Error { code: ErrorCode::ServerError(-32803), message: message.to_owned().into(), data: None }
}
