//! Editors that offer less, or speak more loosely, than the usual ones.

use serde_json::{Value, json};

use super::*;
use crate::support::{Editor, position_of};

fn course_file(sandbox: &Sandbox) -> String {
    sandbox.files().into_iter().find(|path| path.ends_with("/Course.java")).unwrap()
}

#[test]
fn a_bare_client_gets_plain_text_and_commands() {
    let sandbox = Sandbox::with_copy_of("examples/campus");
    let mut editor = Editor::start_with(&sandbox, |params| {
        *params = json!({ "rootPath": sandbox.root, "trace": "compact", "capabilities": {} });
    });
    let path = course_file(&sandbox);
    editor.open(&path);
    editor.settle();
    let position = position_of(&sandbox.read(&path), "description,");
    let hover = editor.request(
        "textDocument/hover",
        json!({ "textDocument": { "uri": editor.uri(&path) }, "position": position }),
    );
    assert_eq!(hover["contents"]["kind"], "plaintext");
    assert!(hover["contents"]["value"].as_str().unwrap().contains("E-Learning App"), "{hover}");

    let text = sandbox.read(&path);
    editor.set_text(
        &path,
        &text.replace(text.lines().find(|line| line.contains("String description")).unwrap(), ""),
    );
    editor.settle();
    let actions = editor.actions(&path);
    assert!(actions.iter().all(|action| action["command"].is_string()), "{actions:#?}");
    let restore = actions.iter().find(|action| action["title"] == "Restore description").unwrap();
    editor.send_request("workspace/executeCommand", restore.clone());
    let asked = editor.wait_for(|message| message["method"] == "workspace/applyEdit");
    assert!(asked["params"]["edit"].to_string().contains("String description"), "{asked}");
    assert_eq!(editor.request("shutdown", json!({})), Value::Null);
}

#[test]
fn another_answer_is_another_file() {
    let sandbox = Sandbox::with_copy_of("examples/campus");
    let mut editor = Editor::start(&sandbox);
    let [first, second] = ["description", "title"].map(|field| {
        editor
                .execute("precedent.analyze", json!({ "change": format!("remove {field} from Course API") }))
                ["uri"]
                .take()
    });
    assert!(first.is_string() && first != second, "{first}");
}
