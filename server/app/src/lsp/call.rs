//! What a command is given, and what it answers.

use std::{
    fmt::Display,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::JoinHandle,
};

use anyhow::Context as _;
use precedent_base::RelPath;
use precedent_workspace::Workspace;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tower_lsp_server::ls_types::{MessageType, ProgressToken};

use super::{
    editor::{Editor, Progress},
    places::Places,
    schedule::Needs,
};

type Handler = fn(&mut Call<'_>) -> anyhow::Result<Reply>;

pub(super) type Step = Box<dyn FnOnce(&mut Call<'_>) -> anyhow::Result<Reply> + Send>;

pub(super) type SlowWork = Box<dyn FnOnce(&Task) -> anyhow::Result<Step> + Send>;

pub(super) struct Command {
    pub(super) name: &'static str,
    pub(super) needs: Needs,
    pub(super) handler: Handler,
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
    pub(super) arguments: &'a Value,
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
pub(super) struct Cancellation(pub(super) Arc<AtomicBool>);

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

    pub(super) fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Slow work that is running.
pub(super) struct Job {
    pub(super) token: ProgressToken,
    pub(super) cancellation: Cancellation,
    pub(super) thread: JoinHandle<()>,
}
