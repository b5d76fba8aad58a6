//! The status item, the view and the notification.

use std::cell::RefCell;

use serde_json::{Value, json};

use super::{add, assignment, column, say};
use crate::{
    recall::assert_holds,
    support::{Editor, Sandbox},
};

/// Starts an editor, and gives its status item and the notifications that came with it.
fn arrive(sandbox: &Sandbox) -> (Editor, Value, Vec<String>) {
    let mut editor = Editor::start(sandbox);
    let status = editor.wait_for(|message| message["method"] == "precedent/brief")["params"].clone();
    // Notifications keep their order, so this marker comes after any that the brief brought.
    editor.open_with("marker.py", "");
    let shown = RefCell::new(Vec::new());
    editor.wait_for(|message| {
        let text =
            message["params"]["message"].as_str().filter(|_| message["method"] == "window/showMessage");
        shown.borrow_mut().extend(text.map(str::to_owned));
        message["params"]["uri"].as_str().is_some_and(|uri| uri.ends_with("marker.py"))
    });
    (editor, status, shown.into_inner())
}

#[test]
fn an_empty_workspace_gets_no_notification_and_no_memory() {
    let sandbox = Sandbox::new();
    let (_editor, status, shown) = arrive(&sandbox);
    assert_eq!(
        (&status["count"], status["text"].as_str().unwrap().lines().count(), shown.len()),
        (&json!(0), 1, 0)
    );
    assert!(!sandbox.home.join("personal").exists());
}

#[test]
fn only_something_urgent_notifies_once_a_day_and_it_can_be_switched_off() {
    let mut sandbox = Sandbox::new();
    add(&sandbox, "Canvas", &[assignment(1, "Essay", "20260304"), assignment(2, "Lab", "20260306")], &[]);
    assert_eq!(arrive(&sandbox).2, [""; 0]);
    sandbox.today = "2026-03-03".to_owned();
    assert_eq!(arrive(&sandbox).2, ["Precedent: Essay: due tomorrow."]);
    sandbox.root = sandbox.scratch.join("another");
    std::fs::create_dir(&sandbox.root).unwrap();
    assert_eq!(arrive(&sandbox).2, [""; 0]);
    sandbox.today = "2026-03-04".to_owned();
    assert_eq!(arrive(&sandbox).2, ["Precedent: Essay: due today."]);
    sandbox.today = "2026-03-05".to_owned();
    sandbox.write_user_settings("[brief]\nnotify = false\n");
    let (_editor, status, shown) = arrive(&sandbox);
    assert_eq!((&status["urgent"], shown.len()), (&json!(true), 0));
}

#[test]
fn the_status_item_the_view_and_the_page_show_the_command_lines_brief() {
    let sandbox = Sandbox::new();
    add(&sandbox, "Canvas", &[assignment(1, "![Essay](command:x)", "20260305")], &[]);
    add(&sandbox, "Campus", &["UID:1|SUMMARY:Jazz night|DTSTART:20260305T190000"], &["--optional"]);
    let (mut editor, status, _) = arrive(&sandbox);
    let shown = || sandbox.json(&["memory", "list", "--kind", "suggestion"])["total"].clone();
    assert_eq!(shown(), 0, "a status item may never be looked at");

    let rows = editor.execute("precedent.view", json!({"view": "brief"}))["rows"].clone();
    assert_eq!(shown(), 1);
    assert_eq!(status["text"], say(&sandbox, &["brief"]).trim_end());
    let opening = sandbox.json(&["brief"])["opening"].clone();
    assert_eq!(
        column(&rows, "label")[..3],
        [opening.as_str().unwrap(), "![Essay](command:x)", "Suggestions"]
    );
    let page = editor.execute("precedent.ask", json!({"show": false}));
    assert_holds(page["text"].as_str().unwrap(), &["[Essay\\](command:x)", "Jazz night"]);

    let done = &rows[1]["actions"][0];
    editor.execute(done["command"].as_str().unwrap(), done["arguments"][0].clone());
    editor.wait_for(|message| message["params"]["count"] == 0);
    say(&sandbox, &["calendar", "deadline", "Tax by Friday"]);
    editor.wait_for(|message| message["params"]["first"] == "Tax: due Friday 6 Mar");
}
