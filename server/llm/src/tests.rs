//! The client against a scripted server: one test for each way that providers fail.

use std::{
    cell::RefCell,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{
    Client, Completion, Endpoint, Failure, Prompt, Role, Task,
    scripted::{Reply, Server},
};

const KEY: &str = "unusual-key-0123456789";

struct Sum {
    role: Role,
    padding: usize,
}

impl Task for Sum {
    type Answer = u64;

    fn prompt(&self) -> Prompt {
        Prompt {
            role: self.role,
            instructions: "Answer in JSON.".into(),
            data: format!("2 + 2 {KEY}{}", ".".repeat(self.padding)),
            schema: json!({"type": "object"}),
            max_tokens: 100,
        }
    }

    fn shrink(&mut self) -> bool {
        std::mem::take(&mut self.padding) > 0
    }

    fn check(&self, reply: Value) -> Result<u64, String> {
        reply["sum"].as_u64().filter(|&sum| sum == 4).ok_or_else(|| format!("the sum is wrong: {reply}"))
    }
}

struct Trial {
    server: Server,
    client: Client,
    _cache: tempfile::TempDir,
}

impl Trial {
    fn new(script: impl IntoIterator<Item = Reply>) -> Self {
        let roles =
            json!({"model": "first", "fallback": "second", "strong": {"model": "big", "fallback": "spare"}});
        Self::with(roles, script)
    }

    /// The address is always the scripted server's, whatever the provider.
    fn with(mut settings: Value, script: impl IntoIterator<Item = Reply>) -> Self {
        let (server, cache) = (Server::start(script), tempfile::tempdir().unwrap());
        settings["url"] = server.url().into();
        let key = |name: &str| (name == "PRECEDENT_LLM_API_KEY").then(|| KEY.to_owned());
        let endpoint = Endpoint::resolve(&serde_json::from_value(settings).unwrap(), key).unwrap().unwrap();
        Self { server, client: Client::new(endpoint, cache.path().join("llm.json")), _cache: cache }
    }

    fn ask_as(&self, role: Role) -> Result<String, Failure> {
        let outcome = self.client.complete(&mut Sum { role, padding: 500 }, &AtomicBool::default(), &|_| ());
        outcome.map(|Completion { model, .. }| model)
    }

    /// The model whose reply passed.
    fn ask(&self) -> Result<String, Failure> {
        self.ask_as(Role::Fast)
    }

    fn sent(&self, key: &str) -> Value {
        self.server.received().iter().map(|request| request.body[key].clone()).collect()
    }
}

fn good() -> Reply {
    Reply::says(json!({"sum": 4}))
}

fn coded(status: u16, code: &str) -> Reply {
    Reply::error(status, json!({"code": code, "message": "No."}))
}

fn gemini(status: u16, message: &str) -> Reply {
    Reply::status(status, json!([{"error": {"code": status, "message": message}}]))
}

fn still_thinking() -> Reply {
    Reply::message(json!({"content": "", "reasoning": "Let me see"}), "length")
}

#[test]
fn each_provider_gets_its_own_name_for_the_cap() {
    for (provider, name, other) in [
        (json!("groq"), "max_completion_tokens", "max_tokens"),
        (json!("openai"), "max_completion_tokens", "max_tokens"),
        (json!("ollama"), "max_tokens", "max_completion_tokens"),
        (Value::Null, "max_tokens", "max_completion_tokens"),
    ] {
        let trial = Trial::with(json!({"provider": provider}), [good()]);
        trial.ask().unwrap();
        assert!(trial.sent(name)[0].is_u64() && trial.sent(other)[0].is_null(), "{provider}");
    }
}

#[test]
fn the_preview_is_what_is_sent_and_the_key_is_only_in_its_header() {
    let trial = Trial::with(json!({"provider": "groq"}), [good()]);
    let preview = trial.client.preview(&Sum { role: Role::Fast, padding: 500 }.prompt());
    trial.ask().unwrap();
    let request = &trial.server.received()[0];
    assert_eq!(request.body, preview.body);
    assert!(request.head.starts_with("POST /v1/chat/completions "));
    assert!(request.head.contains(&format!("authorization: Bearer {KEY}")));
    assert!(!request.body.to_string().contains(KEY));
    assert_eq!(request.body["response_format"]["json_schema"]["strict"], true);
    assert_eq!(request.body["reasoning_effort"], "low");
}

#[test]
fn passing_trouble_is_retried() {
    let queue_full = Reply::error(503, "server busy".into());
    let numbered = Reply::error(500, json!({"code": 500, "message": "slot"}));
    let page = Reply::status(502, "<html>Bad gateway</html>");
    let limits = [coded(429, "rate_limit_exceeded"), coded(429, "slow_down"), coded(408, ""), coded(409, "")];
    for trouble in limits.into_iter().chain([queue_full, numbered, page, Reply::Drop]) {
        let trial = Trial::new([trouble.header("retry-after-ms", "1"), good()]);
        assert_eq!(trial.ask().as_deref(), Ok("first"));
    }
}

#[test]
fn a_wait_is_honoured_in_each_spelling() {
    let busy = || coded(429, "rate_limit_exceeded");
    let soon = jiff::Timestamp::now() + Duration::from_secs(3);
    let date = jiff::fmt::rfc2822::DateTimePrinter::new().timestamp_to_rfc9110_string(&soon).unwrap();
    for (reply, least) in [
        (busy().header("retry-after", &date), 700),
        (busy().header("retry-after-ms", "700").header("retry-after", "3600"), 700),
        (busy().header("retry-after", "0.7"), 700),
        (busy().header("retry-after", "soon"), 500),
    ] {
        let (trial, start) = (Trial::new([reply, good()]), Instant::now());
        assert_eq!(trial.ask().as_deref(), Ok("first"));
        assert!(start.elapsed() >= Duration::from_millis(least));
    }
}

#[test]
fn a_server_that_stays_busy_gets_three_tries_for_each_model() {
    let trial = Trial::new(vec![coded(503, "").header("retry-after", "0"); 9]);
    assert_eq!(trial.ask(), Err(Failure::Busy("No (HTTP 503)".into())));
    assert_eq!(trial.sent("model"), json!(["first", "first", "first", "second", "second", "second"]));
}

#[test]
fn spent_quotas_and_bad_keys_end_the_call_at_once() {
    let quota = json!({"type": "insufficient_quota", "code": "credit_balance_exhausted", "message": "No."});
    let echo = json!({"code": null, "message": format!("Incorrect key {KEY}")});
    for (reply, failure) in [
        (gemini(400, "API key not valid."), Failure::Unauthorized("API key not valid (HTTP 400)".into())),
        (Reply::error(429, quota), Failure::Quota("No (HTTP 429)".into())),
        (Reply::error(401, echo), Failure::Unauthorized("Incorrect key [secret] (HTTP 401)".into())),
    ] {
        let trial = Trial::new([reply, good()]);
        assert_eq!(trial.ask(), Err(failure));
        assert_eq!(trial.server.received().len(), 1);
    }
}

#[test]
fn a_request_that_is_too_large_shrinks_with_its_cap() {
    for reply in [
        coded(413, "rate_limit_exceeded"),
        Reply::error(429, json!({"code": "rate_limit_exceeded", "message": "Request too large for m"})),
        Reply::error(400, json!({"code": 400, "type": "exceed_context_size_error"})),
        coded(400, "context_length_exceeded"),
        Reply::error(400, "However, the model is loaded with context length of only 4096 tokens".into()),
    ] {
        let trial = Trial::with(json!({"provider": "groq"}), [reply, good()]);
        trial.ask().unwrap();
        let messages = trial.sent("messages");
        assert_eq!(messages[0].to_string().len() - messages[1].to_string().len(), 500);
        assert_eq!(trial.sent("max_completion_tokens"), json!([1300, 650]));
    }
    let trial = Trial::with(json!({}), vec![coded(413, ""); 5]);
    assert!(matches!(trial.ask(), Err(Failure::TooLarge(_))));
    assert_eq!(trial.server.received().len(), 2);
}

#[test]
fn a_retired_model_gives_way_to_its_fallback_and_breaks_no_other_role() {
    let not_pulled = Reply::error(404, json!({"code": null, "message": "model 'first' not found"}));
    for retired in [coded(400, "model_decommissioned"), coded(404, "model_not_found"), not_pulled] {
        let trial = Trial::new([retired, good(), good()]);
        assert_eq!(trial.ask().as_deref(), Ok("second"));
        assert_eq!(trial.ask_as(Role::Strong).as_deref(), Ok("big"));
        assert_eq!(trial.sent("temperature"), json!([0.3, 0.3, 0.0]));
    }
}

#[test]
fn a_missing_fallback_does_not_hide_the_first_failure() {
    let trial = Trial::new([Reply::says("{}"), Reply::says("{}"), coded(404, "model_not_found")]);
    assert_eq!(trial.ask(), Err(Failure::Rejected("the sum is wrong".into())));
}

#[test]
fn a_bad_generation_is_retried_once_and_then_falls_back() {
    for bad in [
        coded(400, "tool_use_failed"),
        coded(400, "json_validate_failed"),
        Reply::message(json!({"content": null, "reasoning": "{\"sum\": 4}"}), "stop"),
        Reply::message(json!({"content": " ", "reasoning_content": "{\"sum\": 4}"}), "stop"),
        Reply::message(json!({"content": "{\"sum\": 4}", "refusal": "No."}), "stop"),
        Reply::message(json!({"content": "{\"sum\": 4}"}), "length"),
        Reply::status(200, json!({"choices": []})),
        Reply::says("<think>{\"sum\": 4}"),
        Reply::says("Four."),
    ] {
        let trial = Trial::new([bad.clone(), bad, good()]);
        assert_eq!(trial.ask().as_deref(), Ok("second"));
        assert_eq!(trial.sent("model"), json!(["first", "first", "second"]));
    }
}

#[test]
fn a_cut_reply_gets_more_room() {
    let generation = "max completion tokens reached before generating a valid document";
    let invalid = Reply::error(400, json!({"code": "json_validate_failed", "failed_generation": generation}));
    for cut in [invalid, Reply::message(json!({"content": "{\"su"}), "length")] {
        let trial = Trial::new([cut, good()]);
        trial.ask().unwrap();
        assert_eq!(trial.sent("max_tokens"), json!([100, 300]));
    }
}

#[test]
fn the_retry_carries_the_error_and_the_fallback_starts_afresh() {
    let wrong = || Reply::says("<think>hm</think>{\"sum\": 5}");
    let trial = Trial::new([wrong(), wrong(), good()]);
    trial.ask().unwrap();
    let messages = trial.sent("messages");
    assert_eq!(messages[1][2]["content"], "{\"sum\":5}");
    assert!(messages[1][3]["content"].as_str().unwrap().contains("the sum is wrong"));
    assert_eq!(messages[2], messages[0]);
}

#[test]
fn a_refused_temperature_is_dropped_and_that_is_remembered() {
    let refusal = Reply::error(400, json!({"code": "unsupported_value", "param": "temperature"}));
    let trial = Trial::new([refusal, good(), good(), good()]);
    trial.ask().unwrap();
    trial.ask().unwrap();
    trial.ask_as(Role::Strong).unwrap();
    assert_eq!(trial.sent("temperature"), json!([0.3, null, null, 0.0]));
}

#[test]
fn a_refused_cap_name_or_format_is_replaced() {
    let says = |message: &str| Reply::error(400, json!({"message": message}));
    let trial = Trial::new([
        says("'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."),
        says("This model does not support response format `json_schema`."),
        says("Unknown field response_format"),
        good(),
    ]);
    assert_eq!(trial.ask().as_deref(), Ok("first"));
    assert_eq!(trial.sent("max_completion_tokens"), json!([null, 100, 100, 100]));
    let formats = trial.sent("response_format");
    assert_eq!((&formats[2], &formats[3]), (&json!({"type": "json_object"}), &Value::Null));
}

#[test]
fn a_redirect_is_never_followed() {
    let elsewhere = Server::start([good()]);
    for status in [301, 302, 307, 308] {
        let trial = Trial::new([Reply::status(status, "").header("location", elsewhere.url())]);
        assert_eq!(trial.ask(), Err(Failure::Redirected));
    }
    assert!(elsewhere.received().is_empty());
}

#[test]
fn what_is_not_a_completion_is_named() {
    for (reply, words) in [
        (Reply::status(200, "<html>"), "no OpenAI-compatible address"),
        (Reply::error(200, json!({"message": "Upstream\nfailed"})), "Upstream failed"),
        (Reply::says("x".repeat(5 << 20)), "larger than 4 MiB"),
    ] {
        assert!(Trial::with(json!({}), [reply]).ask().unwrap_err().to_string().contains(words));
    }
}

#[test]
fn silence_times_out() {
    let trial = Trial::with(json!({"timeout": 1}), [Reply::Hang]);
    assert_eq!(trial.ask(), Err(Failure::TimedOut(Duration::from_secs(1))));
}

#[test]
fn cancelling_closes_the_connection() {
    let (trial, cancel) = (Trial::new([Reply::Hang]), AtomicBool::default());
    std::thread::scope(|scope| {
        scope.spawn(|| {
            trial.server.wait_for_requests(1);
            cancel.store(true, Ordering::Relaxed);
        });
        let outcome = trial.client.complete(&mut Sum { role: Role::Fast, padding: 0 }, &cancel, &|_| ());
        assert_eq!(outcome, Err(Failure::Cancelled));
    });
    trial.server.wait_for_hang_up();
}

#[test]
fn a_wait_is_reported_and_can_be_cancelled() {
    let (trial, cancel) = (Trial::new([coded(429, "").header("retry-after", "50")]), AtomicBool::default());
    let steps = RefCell::new(Vec::new());
    let progress = |step: &str| {
        steps.borrow_mut().push(step.to_owned());
        if step.contains("waiting") {
            cancel.store(true, Ordering::Relaxed);
        }
    };
    let outcome = trial.client.complete(&mut Sum { role: Role::Fast, padding: 0 }, &cancel, &progress);
    assert_eq!(outcome, Err(Failure::Cancelled));
    assert_eq!(steps.into_inner(), ["Asking first", "The server is busy; waiting 50 s"]);
}

#[test]
fn models_are_listed_in_each_providers_form() {
    let lists = [
        json!({"data": [{"id": "first"}]}),
        json!({"data": [{"id": "models/first"}]}),
        json!([{"id": "first"}]),
    ];
    for list in lists {
        let trial = Trial::new([Reply::status(200, list), coded(401, "")]);
        assert!(trial.client.models(&AtomicBool::default()).unwrap()[0].answers_to("first"));
        assert!(matches!(trial.client.models(&AtomicBool::default()), Err(Failure::Unauthorized(_))));
    }
}

#[test]
fn a_model_that_reasons_gets_room_for_it_and_that_is_remembered() {
    let words = "Could not finish the message because max_tokens or model output limit was reached.";
    for cut in [still_thinking(), Reply::error(400, json!({"message": words}))] {
        let trial = Trial::new([cut.clone(), cut, good(), good()]);
        assert_eq!([trial.ask(), trial.ask()], [Ok("first".to_owned()), Ok("first".to_owned())]);
        assert_eq!(trial.sent("max_tokens"), json!([100, 4100, 16_100, 16_100]));
    }
    let trial = Trial::with(json!({"model": "gemini-3-flash"}), vec![still_thinking(); 5]);
    assert!(trial.ask().unwrap_err().to_string().contains("still reasoning"));
    assert_eq!(trial.sent("max_tokens"), json!([4100, 16_100]));
}

#[test]
fn an_error_is_read_inside_a_list_and_behind_a_status_of_200() {
    let trial = Trial::new([
        gemini(400, "Unknown name 'temperature'"),
        gemini(404, "models/first is not found"),
        good(),
    ]);
    assert_eq!(trial.ask().as_deref(), Ok("second"));
    assert_eq!(trial.sent("temperature"), json!([0.3, null, 0.3]));

    let midway =
        Reply::status(200, json!({"choices": [{"error": {"code": 502, "message": "Provider failed"}}]}));
    for busy in [Reply::error(200, json!({"code": 429, "message": "Rate limited"})), midway] {
        assert_eq!(Trial::new([busy.header("retry-after", "0"), good()]).ask().as_deref(), Ok("first"));
    }
}

#[test]
fn a_long_wait_or_a_ban_on_one_model_gives_way_to_the_fallback() {
    let delayed = Reply::status(429, json!([{"error": {"code": 429, "details": [{"retryDelay": "61s"}]}}]));
    let wait = || Failure::LongWait(Duration::from_secs(61));
    for (reply, failure) in [
        (coded(429, "").header("retry-after", "61"), wait()),
        (delayed, wait()),
        (coded(403, "model_permission_blocked_org"), Failure::Forbidden("No (HTTP 403)".into())),
    ] {
        assert_eq!(Trial::new([reply.clone(), good()]).ask().as_deref(), Ok("second"));
        assert_eq!(Trial::new([reply.clone(), reply]).ask(), Err(failure));
    }
}

#[test]
fn no_request_overruns_a_small_context() {
    let trial = Trial::with(
        json!({"provider": "ollama", "model": "qwen3", "fallback": ""}),
        [good(), still_thinking()],
    );
    let ask = |trial: &Trial| {
        trial.client.complete(&mut Sum { role: Role::Fast, padding: 20_000 }, &AtomicBool::default(), &|_| ())
    };
    ask(&trial).unwrap();
    assert!(trial.sent("messages").to_string().len() < 200);
    assert!((3900..4000).contains(&trial.sent("max_tokens")[0].as_u64().unwrap()));
    assert_eq!(ask(&trial), Err(Failure::SmallContext(4096)));

    let roomy = Trial::with(json!({"provider": "ollama", "context": 32_768}), [good()]);
    ask(&roomy).unwrap();
    assert!(roomy.sent("messages").to_string().len() > 20_000);
    let tiny = Trial::with(json!({"context": 150}), []);
    assert_eq!((ask(&tiny), tiny.server.received().len()), (Err(Failure::SmallContext(150)), 0));
}

#[test]
fn openais_reasoning_models_are_sent_no_temperature() {
    let trial = Trial::with(json!({"provider": "openai"}), [good()]);
    trial.ask().unwrap();
    assert_eq!((trial.sent("temperature"), trial.sent("reasoning_effort")), (json!([null]), json!(["low"])));
}
