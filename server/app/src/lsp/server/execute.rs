//! Running a command: at once on the owner's thread, or slowly and cancellably on one of its own.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::atomic::Ordering,
};

use anyhow::anyhow;
use precedent_base::RelPath;
use serde_json::{Value, json};
use tower_lsp_server::{
    jsonrpc::Error,
    ls_types::{ExecuteCommandParams, MessageType, ProgressToken, Uri},
};

use super::state::{FolderId, Server};
use crate::lsp::{
    call::{Call, Cancellation, Job, Reply, SlowWork, Step, Task},
    commands,
    inbox::{Responder, failure},
    schedule::Needs,
    uri,
};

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
    pub(crate) fn execute(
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

    pub(crate) fn cancel_progress(&self, token: &ProgressToken) {
        self.jobs.iter().filter(|job| job.token == *token).for_each(|job| job.cancellation.cancel());
    }

    /// Waits for the jobs, so that a program that one of them started does not outlive the server.
    pub(crate) fn stop_jobs(self) {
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
