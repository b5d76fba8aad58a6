//! Joining the protocol to the owner, and the ways in which the server ends.

use std::{
    io,
    path::Path,
    pin::Pin,
    process::ExitCode,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    task::{Context, Poll},
    time::Duration,
};

use precedent_base::Date;
use precedent_project::Home;
use tokio::{
    io::{AsyncRead, AsyncReadExt, ReadBuf},
    sync::Notify,
};
use tower_lsp_server::{LspService, jsonrpc::Request, ls_types::MessageType};
use tower_service::Service;

use super::{
    editor::Editor,
    handlers::Handlers,
    inbox::{Event, Inbox},
    server::Server,
    streams::{Input, Output},
    uri,
};

/// Handlers only wait for the owner, so they are cheap. With few slots, slow commands would hold up edits.
const HANDLER_SLOTS: usize = 4096;
/// How long running work may take to stop.
const GRACE: Duration = Duration::from_secs(2);

pub(crate) fn serve(home: Home, folder: &Path, today: Option<Date>) -> anyhow::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let _entered = runtime.enter();
    let (sender, events) = crossbeam_channel::unbounded();
    let door = Door { inbox: Inbox(sender), leaving: Arc::default(), is_abrupt: Arc::default() };
    let (service, socket) = Handlers::service(door.inbox.clone());
    let editor = Editor::new(service.inner().client.clone());
    let (folder, owner_door) = (std::path::absolute(folder)?, door.clone());
    let (running, stopped) = crossbeam_channel::bounded::<()>(0);
    crate::spawn("owner", move || {
        Server::new(editor, owner_door.inbox.clone(), home, folder, today).run(&events);
        owner_door.leave();
        drop(running);
    })?;

    let inbox = door.inbox.clone();
    let dropped = move |cause| {
        let message = format!(
            "A message from the editor was dropped: {cause}. If results look wrong, reopen the file."
        );
        inbox.post(move |server| server.editor.show_message(MessageType::WARNING, message));
    };
    let input = Input::start(dropped)?.chain(door.clone());
    let server = tower_lsp_server::Server::new(input, Output, socket).concurrency_level(HANDLER_SLOTS);
    runtime.block_on(async {
        let overdue = async {
            door.leaving.notified().await;
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            () = server.serve(Gate { service, door: door.clone(), is_shut_down: false }) => {}
            () = overdue => {}
        }
    });
    door.leave();
    stopped.recv_timeout(GRACE).ok();
    Ok(ExitCode::from(u8::from(door.is_abrupt.load(Ordering::Relaxed))))
}

#[derive(Clone)]
struct Door {
    inbox: Inbox<Server>,
    leaving: Arc<Notify>,
    /// `exit` came without `shutdown`, for which the protocol wants status 1.
    is_abrupt: Arc<AtomicBool>,
}

impl Door {
    fn leave(&self) {
        self.inbox.send(Event::Leave);
        self.leaving.notify_one();
    }
}

/// Chained after standard input, so that its end is noticed while requests are still pending.
impl AsyncRead for Door {
    fn poll_read(self: Pin<&mut Self>, _: &mut Context<'_>, _: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        self.leave();
        Poll::Ready(Ok(()))
    }
}

/// Sees each message before the library does, which drops those whose URIs are not strictly encoded.
struct Gate {
    service: LspService<Handlers>,
    door: Door,
    is_shut_down: bool,
}

impl Service<Request> for Gate {
    type Response = <LspService<Handlers> as Service<Request>>::Response;
    type Error = <LspService<Handlers> as Service<Request>>::Error;
    type Future = <LspService<Handlers> as Service<Request>>::Future;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        self.service.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let (method, id, params) = request.into_parts();
        self.is_shut_down |= method == "shutdown";
        if method == "exit" {
            self.door.is_abrupt.store(!self.is_shut_down, Ordering::Relaxed);
            self.door.leave();
        }
        // Some clients send `{}` where the protocol has no parameters.
        let (takes_params, is_initialize) =
            (!["shutdown", "exit"].contains(&&*method), method == "initialize");
        let mut request = Request::build(method);
        if let Some(id) = id {
            request = request.id(id);
        }
        if let Some(mut params) = params.filter(|_| takes_params) {
            // The library refuses a level that it does not know, such as VS Code's `compact`, and none is used.
            if let Some(keys) = params.as_object_mut().filter(|_| is_initialize) {
                keys.remove("trace");
            }
            uri::repair_all(&mut params);
            request = request.params(params);
        }
        self.service.call(request.finish())
    }
}
