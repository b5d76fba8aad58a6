//! No message, however wrong, ends the server; and nothing that is pending keeps it alive.

use precedent_llm::scripted::Reply;

use super::*;
use crate::recall::with_llm;

#[test]
fn it_leaves_while_a_model_is_being_asked() {
    let ways: [fn(&mut Editor); 2] = [Editor::close_input, |editor| {
        editor.request("shutdown", Value::Null);
        editor.notify("exit", Value::Null);
    }];
    for leave in ways {
        let mut sandbox = Sandbox::new();
        succeed(&sandbox, &["answers", "note", "The rent is due on Fridays"]);
        let model = with_llm(&mut sandbox, [Reply::Hang]);
        let mut editor = Editor::start(&sandbox);
        let ask =
            json!({ "command": "precedent.ask", "arguments": [{ "question": "What about the rent?" }] });
        editor.send_request("workspace/executeCommand", ask);
        model.wait_for_requests(1);
        leave(&mut editor);
        assert_eq!(editor.exit_status(), Some(0));
        model.wait_for_hang_up();
    }
}

#[test]
fn a_message_that_cannot_be_read_costs_only_itself() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    let deep = format!(
        r#"{{"jsonrpc":"2.0","method":"x","params":{}{}}}"#,
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    for body in ["", "{\"jsonrpc\":", "[]", "{\"method\": 7}", &deep] {
        editor.send_bytes(body.as_bytes());
        assert_eq!(editor.settle(), []);
    }
    let id = editor.send_request("textDocument/hover", json!({ "position": "nowhere" }));
    assert_eq!(editor.response(id)["error"]["code"], -32602);
}

/// VS Code sends half of a surrogate pair as it is, and Neovim any byte that the buffer holds.
#[test]
fn a_buffer_that_is_not_valid_unicode_keeps_its_columns() {
    let sandbox = Sandbox::new();
    sandbox.write_user_settings("learner = true\n");
    let mut editor = Editor::start(&sandbox);
    for (odd, units) in [(&br"\ud83d"[..], 1), (br"\ude00\ud83d\ude00", 3), (b"\xe9", 1), (br"\\ud83d", 6)] {
        editor.open_with("a.py", "");
        let start = format!(
            r#"{{"jsonrpc":"2.0","method":"textDocument/didChange","params":{{"textDocument":{{"uri":"{}","version":7}},"contentChanges":[{{"text":"print('"#,
            editor.uri("a.py")
        );
        editor.received.clear();
        editor.send_bytes(&[start.as_bytes(), odd, br#"', totl)\n\n\n"}]}}"#].concat());
        editor.notify("textDocument/didSave", json!({ "textDocument": { "uri": editor.uri("a.py") } }));
        let shown =
            editor.wait_for(|it| it["params"]["version"] == 7 && it["params"]["diagnostics"] != json!([]));
        assert_eq!(
            shown["params"]["diagnostics"][0]["range"]["start"]["character"],
            "print('', ".len() + units
        );
        editor.close("a.py");
        editor.settle();
    }
}

#[test]
fn a_drive_letter_names_one_buffer_in_either_spelling() {
    let sandbox = Sandbox::new();
    sandbox.write_user_settings("learner = true\n");
    let mut editor = Editor::start(&sandbox);
    // Beneath the root on Unix, where a colon is an ordinary character.
    let plain = match cfg!(windows) {
        true => editor.uri("a.py"),
        false => editor.uri("a.py").replace("/a.py", "/c:/a.py"),
    };
    let encoded = format!("file:{}", plain["file:".len()..].replace(':', "%3A"));
    editor.open_with(&encoded, "x = 1\n");
    let document = json!({ "uri": plain, "version": 2 });
    editor.notify(
        "textDocument/didChange",
        json!({ "textDocument": document, "contentChanges": [{ "text": "x = 2\n" }] }),
    );
    assert_eq!(editor.wait_for(|it| it["params"]["version"] == 2)["params"]["uri"], encoded);
}

#[test]
fn a_buffer_of_any_other_scheme_is_passed_over_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write_user_settings("learner = true\n");
    let mut editor = Editor::start(&sandbox);
    let text = "# TODO(2026-02-01): test this\ndef last(xs):\n    return xs[len(xs)]\n";
    for uri in ["git:/a.py?ref=HEAD", "vscode-notebook-cell:/a.ipynb#1.py", "file:", "x:", "untitled:1.py"] {
        editor.open_with(uri, text);
        editor.hover(uri, "last");
    }
    assert!(editor.settle().iter().all(|(uri, _)| uri == "untitled:1.py" || uri == "file:"));
    assert!(!memory_file(&sandbox).exists());
}
