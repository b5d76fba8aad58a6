//! The Explain code action, over the protocol.

use super::{
    mistake::{student, tutors},
    *,
};

#[test]
fn the_action_opens_the_page_that_the_command_line_prints() {
    let (sandbox, id) = student();
    let mut editor = Editor::start(&sandbox);
    editor.open("lab.py");
    let page = explain_in(&mut editor, "lab.py");
    let shown = editor.wait_for(|message| message["method"] == "window/showDocument");
    assert_eq!(shown["params"]["uri"], page["uri"]);
    let file = page["uri"].as_str().unwrap().parse::<tower_lsp_server::ls_types::Uri>().unwrap();
    assert_eq!(
        fs::read_to_string(file.to_file_path().unwrap()).unwrap(),
        sandbox.run(&["explain", &id]).stdout
    );
    assert!(sandbox.files().iter().all(|file| file.ends_with(".py")));
}

#[test]
fn an_editor_that_cannot_show_documents_gets_the_gist_and_the_path() {
    let (sandbox, id) = student();
    let mut editor = Editor::start_with(&sandbox, |params| params["capabilities"]["window"] = json!({}));
    editor.open("lab.py");
    explain_in(&mut editor, "lab.py");
    let message = editor.wait_for(|message| message["method"] == "window/showMessage");
    assert_holds(message["params"]["message"].as_str().unwrap(), &["count from 0", &format!("{id}.md")]);
}

#[test]
fn a_slow_model_shows_progress_delays_no_diagnostics_and_can_be_cancelled() {
    for by_request in [true, false] {
        let (mut sandbox, _) = student();
        let server = with_llm(&mut sandbox, [Reply::Hang]);
        let mut editor = Editor::start(&sandbox);
        editor.open("lab.py");
        let request = explain_request(&mut editor, "lab.py");
        assert!(server.received().is_empty(), "offering the action must not call the model");
        let id = editor.send_request("workspace/executeCommand", request);
        let report = editor.wait_for(|message| message["params"]["value"]["message"] == "Asking first");
        server.wait_for_requests(1);
        editor.replace("lab.py", " + 1", "");
        assert!(editor.diagnostics("lab.py").is_empty());

        let token = &report["params"]["token"];
        if by_request {
            editor.notify("$/cancelRequest", json!({"id": id}));
        } else {
            editor.notify("window/workDoneProgress/cancel", json!({"token": token}));
        }
        assert_eq!(editor.response(id)["error"]["code"], -32800);
        server.wait_for_hang_up();
        editor.wait_for(|message| {
            message["params"]["token"] == *token && message["params"]["value"]["kind"] == "end"
        });
        assert!(editor.received.iter().all(|message| message["method"] != "window/showDocument"));
    }
}

#[test]
fn an_explanation_is_reused_until_its_evidence_changes_and_is_forgotten_with_it() {
    let (mut sandbox, id) = student();
    let script = ["lockers", "shelves", "stairs"]
        .map(|thing| tutors(&format!("Picture three {thing}, numbered from zero.")));
    let server = with_llm(&mut sandbox, script);
    assert_eq!(sandbox.json(&["explain", &id])["reused"], false);
    let mut editor = Editor::start(&sandbox);
    editor.open("lab.py");
    let again = explain_in(&mut editor, "lab.py");
    assert_eq!((&again["reused"], server.received().len()), (&json!(true), 1));
    assert_holds(&sandbox.run(&["explain", &id, "--fresh"]).stdout, &["shelves"]);
    editor.replace("lab.py", "result = 0", "result = 1");
    let changed = explain_in(&mut editor, "lab.py");
    assert_holds(&changed["text"].to_string(), &["stairs"]);

    let forgotten = sandbox.json(&["memory", "forget", changed["evidence"][2]["id"].as_str().unwrap()]);
    assert_eq!(
        forgotten["also_mentioned_in"].as_array().unwrap().len(),
        3,
        "the other attempts have that line too"
    );
    assert_eq!(forgotten["derived"].as_array().unwrap().len(), 1);
    assert!(["lockers", "shelves", "stairs"].iter().all(|word| !any_file_holds(&sandbox.home, word)));
}

#[test]
fn a_finding_of_any_other_kind_can_be_explained() {
    let sandbox = Sandbox::new();
    sandbox.write("precedent.toml", "rot = true\n");
    let mut editor = Editor::start(&sandbox);
    editor.open("precedent.toml");
    assert_holds(
        &explain_in(&mut editor, "precedent.toml")["text"].to_string(),
        &["rot", "precedent.toml:1"],
    );
}
