//! Explanations, questions, the inspector and the doctor. Every LLM here is a server that the test starts.

mod ask;
mod contract;
mod doctor;
mod editor;
mod inspector;
mod llama;
mod mistake;

use std::{fs, path::Path};

use precedent_llm::scripted::{Reply, Server};
use precedent_memory::{Facts, Memory, NewFact, rusqlite::Connection};
use serde_json::{Value, json};

use crate::support::{Editor, Sandbox};

const KEY: &str = "unusual-key-0123456789";

pub(crate) fn with_llm(sandbox: &mut Sandbox, script: impl IntoIterator<Item = Reply>) -> Server {
    let server = Server::start(script);
    for (name, value) in [("URL", server.url()), ("MODEL", "first"), ("FALLBACK", "second"), ("API_KEY", KEY)]
    {
        sandbox.environment.push((format!("PRECEDENT_LLM_{name}"), value.to_owned()));
    }
    server
}

fn memory_of(sandbox: &Sandbox) -> Memory {
    Memory::at(sandbox.json(&["memory", "path"])["path"].as_str().unwrap())
}

fn note(db: &Connection, key: &str, text: &str, source: &str, day: &str) -> String {
    let valid_from = day.parse().unwrap();
    db.retain(NewFact { kind: "note", key, text, data: json!({}), source, valid_from }, valid_from)
        .unwrap()
        .id
}

/// Returns the id of a fact with two values.
fn seed(sandbox: &Sandbox) -> String {
    sandbox.write("shop/cart.py", "print(course['title'])\n");
    let facts = |db: &Connection| {
        note(db, "rent", "The rent is due on Fridays", "typed", "2025-05-05");
        note(db, "title", "Kiosk App uses the course title", "shop/cart.py:9", "2026-01-01");
        Ok(note(db, "title", "Shop App uses the course title", "shop/cart.py:1", "2026-02-01"))
    };
    memory_of(sandbox).write(facts).unwrap()
}

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item["text"].as_str().unwrap()).collect()
}

pub(crate) fn any_file_holds(folder: &Path, text: &str) -> bool {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).any(|path| match path.is_dir() {
        true => any_file_holds(&path, text),
        false => String::from_utf8_lossy(&fs::read(path).unwrap()).contains(text),
    })
}

#[track_caller]
pub(crate) fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// The parameters that running a buffer's Explain action sends.
fn explain_request(editor: &mut Editor, path: &str) -> Value {
    editor.settle();
    let actions = editor.actions(path);
    let action = actions.iter().find(|action| action["title"].as_str().unwrap().starts_with("Explain"));
    let command = &action.unwrap_or_else(|| panic!("nothing to explain: {actions:?}"))["command"];
    json!({"command": command["command"], "arguments": command["arguments"]})
}

fn explain_in(editor: &mut Editor, path: &str) -> Value {
    let request = explain_request(editor, path);
    editor.request("workspace/executeCommand", request)
}
