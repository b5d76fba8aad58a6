//! Asking until a reply passes its check: waits, one corrected retry, then the fallback model.

use std::{path::PathBuf, sync::atomic::AtomicBool, time::Duration};

use serde_json::Value;

use crate::{
    Endpoint, Failure, Prompt, Request,
    fault::{Fault, error_in},
    http::Http,
    reply::{self, Unusable},
    request::{Correction, Dialects},
};

const CHAT: &str = "chat/completions";
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const MOST_WAITS: u32 = 2;
const MOST_SHRINKS: u32 = 3;
/// Enough to drop everything optional and make room for reasoning, and an end for a server that refuses both names of the cap.
const MOST_ADAPTATIONS: u32 = 7;
const MOST_ECHOED_CHARACTERS: usize = 1500;

/// A question whose answer code can check.
pub trait Task {
    type Answer;

    fn prompt(&self) -> Prompt;

    /// Makes the prompt smaller. False if nothing more can go.
    fn shrink(&mut self) -> bool;

    /// The model is shown the whole error. The user is shown what comes before any ": ", so that words
    /// quoted from a rejected reply never reach them.
    fn check(&self, reply: Value) -> Result<Self::Answer, String>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion<T> {
    pub answer: T,
    pub model: String,
}

/// Calls block until they end or `cancelled` is set, so make them on a thread that runs no async tasks.
#[derive(Clone, Debug)]
pub struct Client {
    endpoint: Endpoint,
    dialects: Dialects,
}

impl Client {
    /// `cache_file` keeps which parameters each model has refused.
    pub fn new(endpoint: Endpoint, cache_file: PathBuf) -> Self {
        Self { endpoint, dialects: Dialects(cache_file) }
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// The first request that [`Self::complete`] would send.
    pub fn preview(&self, prompt: &Prompt) -> Request {
        let model = &self.endpoint.models(prompt.role)[0];
        let dialect = self.dialects.of(&self.endpoint, model);
        let body =
            self.without_key(dialect.body(model, prompt, dialect.cap(prompt).min(self.room(prompt)), None));
        Request { url: Some(format!("{}/{CHAT}", self.endpoint.url())), body }
    }

    /// Shrinks a task until it leaves half of a small context for the reply. [`Self::complete`] does so too.
    pub fn fit(&self, task: &mut impl Task) {
        while self.endpoint.context.is_some_and(|context| task.prompt().tokens() > context / 2)
            && task.shrink()
        {}
    }

    /// The tokens that the context has left for a reply.
    fn room(&self, prompt: &Prompt) -> u32 {
        self.endpoint.context.map_or(u32::MAX, |context| context.saturating_sub(prompt.tokens()))
    }

    fn small_context(&self) -> Failure {
        Failure::SmallContext(self.endpoint.context.unwrap_or_default())
    }

    pub fn complete<T: Task>(
        &self,
        task: &mut T,
        cancelled: &AtomicBool,
        progress: &dyn Fn(&str),
    ) -> Result<Completion<T::Answer>, Failure> {
        self.fit(task);
        if self.room(&task.prompt()) < task.prompt().max_tokens {
            return Err(self.small_context());
        }
        block_on(cancelled, async {
            let http = Http::new(&self.endpoint)?;
            let models = self.endpoint.models(task.prompt().role);
            let mut outcome = self.ask(&http, &models[0], task, progress).await;
            if let (Err(first), Some(fallback)) = (&outcome, models.get(1))
                && first.is_about_one_model()
            {
                outcome = match self.ask(&http, fallback, task, progress).await {
                    // That a preset's fallback is not installed would hide the real trouble.
                    Err(Failure::NoSuchModel(_)) => outcome,
                    second => second,
                };
            }
            outcome
        })
    }

    async fn ask<T: Task>(
        &self,
        http: &Http<'_>,
        model: &str,
        task: &mut T,
        progress: &dyn Fn(&str),
    ) -> Result<Completion<T::Answer>, Failure> {
        let name = if model.is_empty() { "the model" } else { model };
        let mut dialect = self.dialects.of(&self.endpoint, model);
        let mut cap = dialect.cap(&task.prompt());
        let (mut waits, mut shrinks, mut adaptations, mut retried) = (0, 0, 0, false);
        let mut correction = None;
        loop {
            progress(&format!("Asking {name}{}", if retried { " again" } else { "" }));
            let prompt = task.prompt();
            let echoed = correction.as_ref().map_or(0, Correction::tokens);
            let room = self.room(&prompt).saturating_sub(echoed).max(1);
            let body = self.without_key(dialect.body(model, &prompt, cap.min(room), correction.as_ref()));
            let fault = match exchange(http, &body).await {
                Err(fault) => fault,
                Ok(completion) => {
                    if adaptations > 0 {
                        self.dialects.remember(&self.endpoint, model, dialect);
                    }
                    match judge(task, &completion) {
                        Ok(answer) => {
                            let served = completion["model"].as_str().filter(|_| model.is_empty());
                            return Ok(Completion { answer, model: served.unwrap_or(name).to_owned() });
                        }
                        Err(None) if reply::shows_reasoning(&completion) => Fault::StillThinking,
                        Err(None) => Fault::BadGeneration { was_cut: true },
                        Err(Some(wrong)) if retried => {
                            let reason = wrong.error.split(": ").next().unwrap_or_default();
                            return Err(Failure::Rejected(reason.to_owned()));
                        }
                        Err(wrong) => {
                            correction = wrong;
                            Fault::BadGeneration { was_cut: false }
                        }
                    }
                }
            };
            match fault {
                Fault::Busy { wait: Some(wait), .. } if wait > LONGEST_WAIT => {
                    return Err(Failure::LongWait(wait));
                }
                Fault::Busy { wait, .. } if waits < MOST_WAITS => {
                    let wait = wait.unwrap_or(FIRST_BACKOFF * (1 << waits));
                    progress(&format!("The server is busy; waiting {:.0} s", wait.as_secs_f32().ceil()));
                    tokio::time::sleep(wait).await;
                    waits += 1;
                }
                Fault::TooLarge(message) if shrinks < MOST_SHRINKS => {
                    // The room asked for the answer counts against the limit too.
                    let smaller = (cap / 2).max(prompt.max_tokens);
                    if !task.shrink() && smaller == cap {
                        return Err(Failure::TooLarge(message));
                    }
                    (cap, correction) = (smaller, None);
                    shrinks += 1;
                }
                Fault::Unsupported(parameter, _)
                    if adaptations < MOST_ADAPTATIONS && dialect.avoid(parameter) =>
                {
                    adaptations += 1;
                }
                Fault::StillThinking | Fault::BadGeneration { was_cut: true } if cap >= room => {
                    if std::mem::replace(&mut retried, true) || !task.shrink() {
                        return Err(self.small_context());
                    }
                }
                Fault::StillThinking if dialect.allow_more_reasoning() => {
                    cap = dialect.cap(&prompt);
                    adaptations += 1;
                }
                Fault::BadGeneration { was_cut } if !retried => {
                    cap *= if was_cut { 3 } else { 1 };
                    retried = true;
                }
                fault => return Err(fault.into_failure()),
            }
        }
    }

    /// The user's own code may hold the key, in a form that no pattern knows.
    fn without_key(&self, mut body: Value) -> Value {
        for message in body["messages"].as_array_mut().into_iter().flatten() {
            message["content"] = self.endpoint.without_key(message["content"].as_str().unwrap_or("")).into();
        }
        body
    }
}

async fn exchange(http: &Http<'_>, body: &Value) -> Result<Value, Fault> {
    let response = http.send(CHAT, Some(body)).await.map_err(|failure| match failure {
        Failure::Busy(message) => Fault::Busy { wait: None, message },
        other => Fault::Final(other),
    })?;
    match serde_json::from_str::<Value>(&response.body) {
        Ok(completion) if response.status == 200 && error_in(&completion).is_none() => Ok(completion),
        Err(_) if response.status == 200 => Err(Fault::Final(not_the_api())),
        _ => Err(Fault::of(&response)),
    }
}

/// The error is `None` for a reply that was cut, which needs more room rather than a correction.
fn judge<T: Task>(task: &T, completion: &Value) -> Result<T::Answer, Option<Correction>> {
    let text = reply::content(completion).map_err(|unusable| match unusable {
        Unusable::Cut => None,
        Unusable::Other(why) => Some(Correction { reply: String::new(), error: why.to_owned() }),
    })?;
    let wrong = |reply: &str, error| {
        Some(Correction { reply: reply.chars().take(MOST_ECHOED_CHARACTERS).collect(), error })
    };
    let object = reply::json_object(&text).ok_or_else(|| wrong(&text, "it holds no JSON object".into()))?;
    let echoed = object.to_string();
    task.check(object).map_err(|error| wrong(&echoed, error))
}

pub(crate) fn not_the_api() -> Failure {
    Failure::Refused("its reply is not JSON, so this is no OpenAI-compatible address".into())
}

pub(crate) fn block_on<T>(
    cancelled: &AtomicBool,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    let outcome =
        precedent_web::block_on(cancelled, work).map_err(|cause| Failure::Busy(cause.to_string()))?;
    outcome.unwrap_or(Err(Failure::Cancelled))
}
