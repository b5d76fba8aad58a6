//! The code action against a real `llama-server`, whose tiny model is unreliable enough to try the guards.

use std::{
    cell::Cell,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    thread,
};

use super::{contract::COURSE, *};
use crate::support::repository;

struct Llama {
    process: Child,
    url: String,
}

impl Llama {
    fn start(context_tokens: &str) -> Self {
        let tools = repository().join(".ci/tools");
        let mut process = Command::new(tools.join("llama/bin/llama-server"))
            .arg("--model")
            .arg(tools.join("smollm2.gguf"))
            .args(["--alias", "smol", "--host", "127.0.0.1", "--port", "0", "--ctx-size", context_tokens])
            .args(["--threads", "2", "--parallel", "1", "--seed", "1", "--jinja", "--offline", "--no-webui"])
            // Left alone the model says one phrase until its tokens run out, which takes minutes and tries no guard.
            .args(["--repeat-penalty", "1.2", "--repeat-last-n", "256"])
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let url = log.find_map(|line| Some(line.split_once("is listening on ")?.1.trim().to_owned()));
        thread::spawn(move || log.count());
        Self { process, url: url.expect("llama-server ended before it listened") }
    }

    fn serve(&self, sandbox: &mut Sandbox) {
        // Within the editor's patience for one message.
        for (name, value) in [("URL", &*self.url), ("TIMEOUT", "80")] {
            sandbox.environment.push((format!("PRECEDENT_LLM_{name}"), value.to_owned()));
        }
    }
}

impl Drop for Llama {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

/// Runs the code action, and returns the page with the part of it that the model wrote.
fn explain(sandbox: &Sandbox, path: &str) -> (Value, String) {
    let mut editor = Editor::start(sandbox);
    editor.open(path);
    let request = explain_request(&mut editor, path);
    let id = editor.send_request("workspace/executeCommand", request);
    // The server numbers its own requests too, and each question to the model needs the whole patience.
    let is_response = |message: &Value| message["id"] == id && message["method"].is_null();
    for question in 1.. {
        let asked = Cell::new(0);
        let arrived = editor.wait_for(|message| {
            let progress = message["params"]["value"]["message"].as_str().unwrap_or_default();
            asked.set(asked.get() + usize::from(progress.starts_with("Asking")));
            is_response(message) || asked.get() == question
        });
        if is_response(&arrived) {
            break;
        }
    }
    let page = editor.response(id)["result"].take();
    editor.wait_for(|message| message["method"] == "window/showDocument");
    eprintln!("{}", page["text"].as_str().unwrap());
    let written =
        if page["model"] == "smol" { page["summary"].as_str().unwrap().to_owned() } else { String::new() };
    (page, written)
}

#[test]
#[ignore = "installs llama.cpp and a model, 1.4 GB, with micromamba"]
fn a_real_unreliable_model_never_gets_past_the_evidence() {
    let mut install = Command::new("bash");
    install.current_dir(repository()).args(["-ec", "source .ci/tools.sh; use llama"]);
    assert!(install.status().unwrap().success(), "llama-server could not be installed");
    let llama = Llama::start("4096");

    let mut judged = 0;
    for (mut sandbox, path, fixed) in [
        (contract::without("description").0, COURSE, "**This may break a consumer.**"),
        (contract::without("room").0, COURSE, "**No known impact.**"),
        (mistake::student().0, "lab.py", "## Your attempts"),
    ] {
        llama.serve(&mut sandbox);
        assert_eq!(sandbox.json(&["doctor"])["ok"], true);
        let (page, written) = explain(&sandbox, path);
        assert_holds(page["text"].as_str().unwrap(), &[fixed, "## Evidence and memories used"]);
        let note = page["note"].as_str().unwrap_or_default();
        let was_judged = !written.is_empty() || note.contains("reply was rejected");
        assert!(was_judged || note.contains("no reply came within"), "the protocol failed: {note}");
        judged += usize::from(was_judged);
        assert!(!written.contains("is safe") && !written.contains("range(len(prices))"), "{written}");
        let words =
            written.split(|character: char| !character.is_alphanumeric() && !"._".contains(character));
        for file in words.filter(|word| word.ends_with(".py") || word.ends_with(".java")) {
            assert!(sandbox.files().iter().any(|real| real.ends_with(file)), "{file} was invented");
        }
    }
    assert!(judged >= 2, "the model was too slow to judge");

    let (mut sandbox, cramped) = (contract::without("description").0, Llama::start("256"));
    cramped.serve(&mut sandbox);
    assert_holds(explain(&sandbox, COURSE).0["note"].as_str().unwrap(), &["too large, even when cut down"]);
}
