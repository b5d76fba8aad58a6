//! Running a command: at once on the owner's thread, or slowly and cancellably on one of its own.

use std::{
    fmt::Display,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::JoinHandle,
};

use anyhow::{Context as _, anyhow};
use precedent_base::RelPath;
use precedent_workspace::Workspace;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tower_lsp_server::{
    jsonrpc::Error,
    ls_types::{ExecuteCommandParams, MessageType, ProgressToken, Uri},
};

use super::{
    commands,
    editor::{Editor, Progress},
    folder::{FolderId, Places},
    inbox::{Responder, failure},
    scans::Needs,
    server::Server,
    uri,
};

type Handler = fn(&mut Call<'_>) -> anyhow::Result<Reply>;
type Step = Box<dyn FnOnce(&mut Call<'_>) -> anyhow::Result<Reply> + Send>;
type SlowWork = Box<dyn FnOnce(&Task) -> anyhow::Result<Step> + Send>;

pub(super) struct Command {
    pub(super) name: &'static str,
    needs: Needs,
    handler: Handler,
}

impl Command {
    pub(super) const fn at_once(name: &'static str, handler: Handler) -> Self {
        Self { name, needs: Needs::Nothing, handler }
    }

    /// For a command that uses cross-file results.
    pub(super) const fn with_index(name: &'static str, handler: Handler) -> Self {
        Self { name, needs: Needs::Index, handler }
    }

    pub(super) const fn after_rescan(name: &'static str, handler: Handler) -> Self {
        Self { name, needs: Needs::Rescan, handler }
    }
}

/// What a command works with. It takes one argument, an object, whose optional `uri` picks the workspace.
pub(super) struct Call<'a> {
    pub(super) workspace: &'a mut Workspace,
    /// The file or buffer that `uri` names.
    pub(super) path: Option<&'a RelPath>,
    pub(super) editor: &'a Editor,
    pub(super) places: &'a Places,
    /// Whether the editor allows running the workspace's code.
    pub(super) is_trusted: bool,
    arguments: &'a Value,
}

impl Call<'_> {
    pub(super) fn arguments<T: DeserializeOwned>(&self) -> anyhow::Result<T> {
        T::deserialize(self.arguments).context("the command's arguments are wrong")
    }

    /// The `id` argument.
    pub(super) fn id(&self) -> anyhow::Result<String> {
        Ok(self.arguments["id"].as_str().context("this command needs an `id`")?.to_owned())
    }

    /// As `path`, for a command that cannot do without it.
    pub(super) fn file(&self) -> anyhow::Result<RelPath> {
        self.path.cloned().context("this command needs the `uri` of a file")
    }

    /// Whether a file is open with other lines than those on the disk.
    pub(super) fn has_unsaved_edits(&self, path: &RelPath) -> bool {
        let context = &self.workspace.context;
        context
            .buffer(path)
            .zip(context.read(path).ok())
            .is_some_and(|(open, saved)| !open.document.text().lines().eq(saved.document.text().lines()))
    }

    pub(super) fn tell(&self, message: &str) {
        self.editor.show_message(MessageType::INFO, message.trim_end().to_owned());
    }
}

pub(super) enum Reply {
    Done(Value),
    /// As `Done`, for a command that wrote to the memory: features are refreshed and diagnostics published.
    Changed(Value),
    Slow {
        title: String,
        work: SlowWork,
    },
}

impl Reply {
    /// Runs `work` on another thread with progress, then `finish` on the owner's, unless it was cancelled.
    pub(super) fn slow<T: Send + 'static>(
        title: impl Into<String>,
        work: impl FnOnce(&Task) -> anyhow::Result<T> + Send + 'static,
        finish: impl FnOnce(&mut Call<'_>, T) -> anyhow::Result<Self> + Send + 'static,
    ) -> Self {
        let work = |task: &Task| {
            work(task).map(|result| Box::new(|call: &mut Call<'_>| finish(call, result)) as Step)
        };
        Self::Slow { title: title.into(), work: Box::new(work) }
    }
}

/// A result's JSON, with its text as `message` for a plugin to show.
pub(super) fn with_message(result: &(impl Serialize + Display)) -> Value {
    let mut json = json!(result);
    json["message"] = json!(result.to_string().trim_end());
    json
}

/// What slow work is given.
pub(super) struct Task {
    /// Set when the user cancels or the server leaves. The work should then return soon.
    pub(super) cancelled: Arc<AtomicBool>,
    pub(super) progress: Progress,
}

impl Task {
    pub(super) fn report(&self, step: &str) {
        self.progress.report(step.to_owned(), None);
    }
}

#[derive(Clone, Default)]
pub(super) struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    pub(super) fn on_drop(&self) -> impl Drop + use<> {
        struct Guard(Cancellation);
        impl Drop for Guard {
            fn drop(&mut self) {
                self.0.cancel();
            }
        }
        Guard(self.clone())
    }

    fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Slow work that is running.
pub(super) struct Job {
    token: ProgressToken,
    cancellation: Cancellation,
    thread: JoinHandle<()>,
}

/// One request, through however many steps it takes.
struct Request {
    folder: FolderId,
    path: Option<RelPath>,
    arguments: Value,
    needs: Needs,
    token: Option<ProgressToken>,
    cancellation: Cancellation,
    responder: Responder<Option<Value>>,
}

impl Server {
    pub(super) fn execute(
        &mut self,
        params: ExecuteCommandParams,
        cancellation: Cancellation,
        responder: Responder<Option<Value>>,
    ) {
        let Some(command) = commands::ALL.iter().find(|command| command.name == params.command) else {
            return responder
                .send(Err(Error::invalid_params(format!("there is no command {}", params.command))));
        };
        let arguments = params.arguments.into_iter().next().unwrap_or_else(|| json!({}));
        let Some((folder, path)) = self.target(&arguments["uri"]) else {
            return responder.send(Err(failure("open a folder or a file first")));
        };
        let (token, needs) = (params.work_done_progress_params.work_done_token, command.needs);
        let request = Request { folder, path, arguments, needs, token, cancellation, responder };
        self.advance(request, Box::new(command.handler));
    }

    pub(super) fn cancel_progress(&self, token: &ProgressToken) {
        self.jobs.iter().filter(|job| job.token == *token).for_each(|job| job.cancellation.cancel());
    }

    /// Waits for the jobs, so that a program that one of them started does not outlive the server.
    pub(super) fn stop_jobs(self) {
        self.jobs.iter().for_each(|job| job.cancellation.cancel());
        for job in self.jobs {
            job.thread.join().ok();
        }
    }

    /// The workspace that a command's `uri` lies in, and the path there.
    fn target(&mut self, uri: &Value) -> Option<(FolderId, Option<RelPath>)> {
        let uri = uri.as_str().and_then(|uri| uri.parse::<Uri>().ok());
        let found = uri.and_then(|uri| self.buffer(&uri).or_else(|| self.folder_for(&uri::file_path(&uri)?)));
        found.map(|(id, path)| (id, Some(path))).or_else(|| Some((self.default_folder()?, None)))
    }

    fn advance(&mut self, request: Request, step: Step) {
        self.when(request.folder, request.needs, |server| server.take_step(request, step));
    }

    fn take_step(&mut self, request: Request, step: Step) {
        if request.cancellation.0.load(Ordering::Relaxed) {
            return request.responder.send(Err(Error::request_cancelled()));
        }
        let Some(folder) = self.folders.get_mut(&request.folder) else { return };
        let reply = step(&mut Call {
            workspace: &mut folder.workspace,
            path: request.path.as_ref(),
            editor: &self.editor,
            places: &folder.places,
            is_trusted: self.is_trusted,
            arguments: &request.arguments,
        });
        let answer = match reply {
            Ok(Reply::Slow { title, work }) => return self.start_job(request, &title, work),
            Ok(Reply::Changed(value)) => {
                folder.workspace.refresh();
                folder.scans.request();
                (folder.presence, folder.is_stale) = (folder.workspace.presence(), true);
                self.publish();
                self.announce_change();
                self.update_brief(true);
                Ok(Some(value))
            }
            Ok(Reply::Done(value)) => Ok(Some(value)),
            Err(error) => {
                self.editor.log(MessageType::WARNING, format!("{error:#}"));
                Err(failure(&format!("{error:#}")))
            }
        };
        // Unlike the answer, the end of a request's own progress is in order with the diagnostics before it.
        drop(request.token.map(|token| self.editor.progress(Some(token), "Precedent", false)));
        request.responder.send(answer);
    }

    fn start_job(&mut self, mut request: Request, title: &str, work: SlowWork) {
        let (progress, inbox) = (self.editor.progress(request.token.take(), title, true), self.inbox.clone());
        let (token, cancellation) = (progress.token.clone(), request.cancellation.clone());
        let task = Task { cancelled: cancellation.0.clone(), progress };
        let started = crate::spawn("command", move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&task))).unwrap_or_else(|_| {
                Err(anyhow!("this met a fault in Precedent. Please report it with the log"))
            });
            inbox.post(move |server| {
                server.jobs.retain(|job| job.token != task.progress.token);
                server.advance(request, outcome.unwrap_or_else(|error| Box::new(|_| Err(error))));
                drop(task);
            });
        });
        self.jobs.extend(started.ok().map(|thread| Job { token, cancellation, thread }));
    }
}
