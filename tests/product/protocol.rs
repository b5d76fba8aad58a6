//! The server's life and its transport, whatever the features do.

use serde_json::{Value, json};

use crate::support::{Editor, Sandbox, uri};

const WRONG: &str = "wrong = 1";

fn leave(editor: &mut Editor) -> Option<i32> {
    editor.request("shutdown", Value::Null);
    editor.notify("exit", Value::Null);
    editor.exit_status()
}

#[test]
fn it_leaves_on_exit_while_its_input_is_open() {
    let sandbox = Sandbox::new();
    assert_eq!(leave(&mut Editor::start(&sandbox)), Some(0));

    let mut abrupt = Editor::start(&sandbox);
    abrupt.notify("exit", Value::Null);
    assert_eq!(abrupt.exit_status(), Some(1));
}

#[test]
fn it_leaves_at_the_end_of_its_input() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.send_request("workspace/executeCommand", json!({ "command": "precedent.refresh" }));
    editor.close_input();
    assert_eq!(editor.exit_status(), Some(0));
}

#[cfg(unix)]
#[test]
fn it_leaves_when_its_editor_dies() {
    let sandbox = Sandbox::new();
    let mut parent = Editor::start(&sandbox);
    let mut editor = Editor::start_with(&sandbox, |params| params["processId"] = json!(parent.process_id()));
    editor.settle();
    leave(&mut parent);
    assert_eq!(editor.exit_status(), Some(0));
}

#[test]
fn it_offers_nothing_that_belongs_to_the_languages_own_server() {
    let sandbox = Sandbox::new();
    let editor = Editor::start(&sandbox);
    for feature in ["documentFormatting", "rename", "documentSymbol"] {
        assert_eq!(editor.capabilities[format!("{feature}Provider")], Value::Null);
    }
}

#[test]
fn an_editor_that_answers_nothing_holds_nothing_up() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.is_deaf = true;
    editor.open_with("a.py", "");
    let show = json!({ "command": "precedent.showLocations", "arguments": [{ "locations": [{
        "uri": editor.uri("a.py"), "range": { "start": { "line": 0, "character": 0 }, "end": { "line": 0, "character": 0 } },
    }] }] });
    for _ in 0..200 {
        editor.send_request("workspace/executeCommand", show.clone());
    }
    editor.set_text("a.py", "x = 1\n");
    assert!(editor.diagnostics("a.py").is_empty());
    assert_eq!(leave(&mut editor), Some(0));
}

#[test]
fn every_version_that_is_waited_for_is_answered() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.open_with("a.py", "x = 1\n");
    for _ in 0..20 {
        assert!(editor.diagnostics("a.py").is_empty());
        editor.replace("a.py", "x", "xx");
    }
}

#[test]
fn wrong_requests_get_errors_and_the_server_goes_on() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    let commands = [
        (json!({ "command": "precedent.nothing" }), "there is no command"),
        (json!({ "command": "precedent.showLocations", "arguments": [7] }), "arguments are wrong"),
    ];
    for (params, cause) in commands {
        let id = editor.send_request("workspace/executeCommand", params);
        assert!(editor.response(id)["error"]["message"].as_str().unwrap().contains(cause));
    }
    editor.open_with("a.py", "é\n");
    let far = json!({ "start": { "line": 9, "character": 9 }, "end": { "line": 0, "character": 99 } });
    editor.change("a.py", json!([{ "range": far, "text": "x" }]), "éx".to_owned());
    assert!(editor.diagnostics("a.py").is_empty());
}

#[test]
fn it_sees_changes_on_disk_that_no_editor_reports() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.settle();
    sandbox.write("new/deep/precedent.toml", WRONG);
    let found = editor.diagnostics_when("new/deep/precedent.toml", |found| !found.is_empty());
    assert_eq!((&found[0]["code"], &found[0]["severity"]), (&json!("settings/invalid"), &json!(1)));

    std::fs::remove_dir_all(sandbox.path("new")).unwrap();
    editor.diagnostics_when("new/deep/precedent.toml", <[_]>::is_empty);
}

#[test]
fn indexing_shows_progress_and_ends_it() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    let begin = editor.wait_for(|message| message["params"]["value"]["title"] == "Indexing");
    editor.wait_for(|it| {
        it["params"]["token"] == begin["params"]["token"] && it["params"]["value"]["kind"] == "end"
    });
    editor.wait_for(|message| {
        message["method"] == "precedent/status" && message["params"]["indexing"] == false
    });
}

#[cfg(unix)]
#[test]
fn the_first_file_has_its_hints_while_the_index_is_being_built() {
    use std::os::unix::fs::PermissionsExt;

    let mut sandbox = Sandbox::new();
    sandbox.write("precedent.toml", "[tutor]\nhints = 'always'\n");
    sandbox.write("lab.py", "marks = [1]\nprint(marks)\n");
    sandbox.commit();
    // This git holds up the first scan for as long as the file `busy` is there.
    let (tools, path) = (tempfile::tempdir().unwrap(), std::env::var("PATH").unwrap());
    let (git, busy) = (tools.path().join("git"), tools.path().join("busy"));
    let wait = format!("while [ -e '{}' ]; do sleep 0.05; done", busy.display());
    let script =
        format!("#!/bin/sh\ncase \"$*\" in *ls-tree*) {wait} ;; esac\nPATH='{path}' exec git \"$@\"\n");
    std::fs::write(&git, script).and_then(|()| std::fs::write(&busy, "")).unwrap();
    std::fs::set_permissions(&git, PermissionsExt::from_mode(0o755)).unwrap();
    sandbox.environment.push(("PATH".to_owned(), format!("{}:{path}", tools.path().display())));

    let mut editor = Editor::start(&sandbox);
    editor.wait_for(|message| message["params"]["value"]["title"] == "Indexing");
    editor.open("lab.py");
    assert!(editor.diagnostics("lab.py").is_empty());
    editor.replace("lab.py", "(marks)", "(marks[len(marks)])");
    assert_eq!(editor.diagnostics("lab.py")[0]["code"], "tutor/index-past-end");
    let status = editor.wait_for(|it| it["method"] == "precedent/status" && it["params"]["findings"] == 1);
    assert_eq!(status["params"]["indexing"], true);
}

#[test]
fn a_lone_file_starts_no_scan() {
    let sandbox = Sandbox::new();
    sandbox.write("other/precedent.toml", WRONG);
    let mut editor = Editor::start_with(&sandbox, |params| params["workspaceFolders"] = Value::Null);
    editor.open_with("a.py", "x = 1\n");
    editor.open_with("untitled:1.py", "y = 2\n");
    assert!(editor.diagnostics("untitled:1.py").is_empty());
    assert_eq!(editor.settle(), []);
}

#[test]
fn folders_come_and_go() {
    let (first, second) = (Sandbox::new(), Sandbox::new());
    second.write("inner/precedent.toml", WRONG);
    let (wrong, folder) =
        (uri(&second.path("inner/precedent.toml")), json!([{ "uri": uri(&second.root), "name": "" }]));
    let mut editor = Editor::start(&first);
    editor.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({ "event": { "added": folder, "removed": [] } }),
    );
    editor.diagnostics_when(&wrong, |found| found.len() == 1);
    editor.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({ "event": { "added": [], "removed": folder } }),
    );
    editor.diagnostics_when(&wrong, <[_]>::is_empty);
}

#[test]
fn a_uri_is_understood_however_it_is_encoded_and_answered_as_it_came() {
    let sandbox = Sandbox::new();
    sandbox.write("[id] é+/precedent.toml", WRONG);
    let mut editor = Editor::start(&sandbox);
    let lower_case = format!("{}/%5bid%5d%20%c3%a9+/precedent.toml", uri(&sandbox.root));
    editor.open_with(&lower_case, WRONG);
    assert_eq!(editor.diagnostics_when(&lower_case, |found| !found.is_empty()).len(), 1);
    assert_eq!(editor.settle().len(), 1);

    editor.open_with(&format!("{}/[id] é+/a.py", uri(&sandbox.root)), "");
    editor.wait_for(|it| {
        it["params"]["uri"].as_str().is_some_and(|uri| uri.ends_with("/%5Bid%5D%20%C3%A9+/a.py"))
    });
}

#[cfg(unix)]
#[test]
fn a_linked_root_keeps_the_editors_spelling() {
    let sandbox = Sandbox::new();
    sandbox.write("inner/precedent.toml", WRONG);
    let link = sandbox.scratch.join("link");
    std::os::unix::fs::symlink(&sandbox.root, &link).unwrap();
    let mut editor =
        Editor::start_with(&sandbox, |params| params["workspaceFolders"][0]["uri"] = json!(uri(&link)));
    assert_eq!(editor.settle()[0].0, uri(&link.join("inner/precedent.toml")));
}

#[test]
fn a_wrong_setting_from_the_editor_is_named() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.notify(
        "workspace/didChangeConfiguration",
        json!({ "settings": { "precedent": { "learner": "yes" } } }),
    );
    let shown = editor.wait_for(|message| message["method"] == "window/showMessage");
    assert!(shown["params"]["message"].as_str().unwrap().contains("`learner`"), "{shown}");
}

#[test]
fn a_huge_buffer_costs_only_its_own_results() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.open_with("big.py", &"x = 1\n".repeat(800_000));
    let status = editor.wait_for(|message| message["params"]["notes"][0].is_string());
    assert!(status["params"]["notes"][0].as_str().unwrap().contains("larger than the limit"), "{status}");
}

#[test]
fn the_status_forgets_a_lone_file_once_it_is_closed() {
    let (sandbox, elsewhere) = (Sandbox::new(), Sandbox::new());
    elsewhere.write("precedent.toml", WRONG);
    let (mut editor, lone) = (Editor::start(&sandbox), uri(&elsewhere.path("precedent.toml")));
    editor.settle();
    editor.open_with(&lone, WRONG);
    let status = editor.wait_for(|it| it["method"] == "precedent/status" && it["params"]["findings"] == 1);
    assert_eq!(status["params"]["indexing"], false);
    editor.received.clear();
    editor.close(&lone);
    editor.wait_for(|it| it["method"] == "precedent/status" && it["params"]["findings"] == 0);
}
