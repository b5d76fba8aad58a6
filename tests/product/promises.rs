//! Promises where a scenario cannot go: ids, other encodings, the editor's requests, and a scripted LLM.

use precedent_llm::scripted::{Reply, Server};
use serde_json::{Value, json};

use crate::support::{Editor, Sandbox};

/// On a Tuesday.
fn sandbox() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.today = "2026-09-29".to_owned();
    sandbox
}

fn add(sandbox: &Sandbox, name: &str, text: &str) -> Value {
    sandbox.write(name, text);
    sandbox.json(&["promises", "add", name])
}

fn first(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    sandbox.json(&[&["promises"], arguments].concat())["promises"][0].clone()
}

fn with_llm(sandbox: &mut Sandbox) -> Server {
    let server = Server::start([]);
    for (name, value) in [("URL", server.url()), ("MODEL", "scripted")] {
        sandbox.environment.push((format!("PRECEDENT_LLM_{name}"), value.to_owned()));
    }
    server
}

fn reply(promises: Value, fulfilled: Value) -> Reply {
    Reply::says(json!({ "promises": promises, "fulfilled": fulfilled }))
}

fn found(quote: &str, task: &str, owner: &str, due: Option<&str>) -> Value {
    json!({ "quote": quote, "task": task, "owner": owner, "recipient": null, "due": due })
}

/// What the model was given in a request.
fn data_of(server: &Server, request: usize) -> Value {
    serde_json::from_str(server.received()[request].body["messages"][1]["content"].as_str().unwrap()).unwrap()
}

/// Each is a meeting of its own, so that what one leaves behind meets the next.
#[test]
fn no_near_miss_closes_a_promise_over_months_of_meetings() {
    let table = include_str!("../../server/promises/tests/cases/near-misses.txt");
    let lines =
        table.lines().filter_map(|line| line.rsplit_once(" => ")).filter(|(text, _)| !text.contains("||"));
    let mut sandbox = sandbox();
    sandbox.today = "2027-12-31".to_owned();
    let mut names = Vec::new();
    for (number, (text, _)) in lines.enumerate() {
        names.push(format!("2026-{:02}-{:02}.md", 1 + number / 28, 1 + number % 28));
        sandbox.write(&names[number], text.replace("\\n", "\n"));
    }
    assert!(names.len() >= 30);
    add(&sandbox, "2025-12-31.md", "Dana: I'll send the pricing deck to Bo by Friday.");
    // "Last month" is after the promise, once enough meetings have passed.
    names.retain(|name| !sandbox.read(name).to_lowercase().contains("last "));
    sandbox.json(&[vec!["promises", "add"], names.iter().map(String::as_str).collect()].concat());
    let timeline = first(&sandbox, &["list", "--all", "pricing"])["timeline"].clone();
    assert!(timeline.as_array().unwrap().len() > 20, "{timeline:#}");
    assert!(timeline.as_array().unwrap().iter().all(|step| step["event"] != "done"), "{timeline:#}");
    let closed = add(&sandbox, "2026-12-01.md", "Dana: I sent the pricing deck to Bo.");
    assert_eq!(closed["promises"][0]["state"], "done");
}

#[test]
fn corrections_take_the_start_of_an_id() {
    let sandbox = sandbox();
    let added = add(&sandbox, "a.md", "Speaker 1: I'll probably send the deck.");
    let id = &added["promises"][0]["id"].as_str().unwrap()[..5];
    for (command, state) in
        [("confirm", "open"), ("done", "done"), ("reopen", "open"), ("cancel", "cancelled")]
    {
        assert_eq!(first(&sandbox, &[command, id])["state"], state);
    }
    let edited = first(&sandbox, &["edit", id, "--owner", "Dana", "--due", "Friday"]);
    assert_eq!((&edited["owner"], &edited["due"]), (&json!("Dana"), &json!("2026-10-02")));
    assert_eq!(first(&sandbox, &["add", "a.md"])["change"], "unchanged");
    assert_eq!(sandbox.run(&["promises", "edit", id, "--owner", "Speaker 1"]).status, 2);
    assert_eq!(sandbox.run(&["promises", "reopen", id, "ffff"]).status, 2);
    assert_eq!(sandbox.json(&["promises", "show", id])["state"], "cancelled");
}

#[test]
fn a_promise_is_a_memory_like_any_other() {
    let (sandbox, other) = (sandbox(), sandbox());
    let secret = format!("ghp_{}", "a1".repeat(12));
    let added = add(&sandbox, "a.md", &format!("Dana: I'll revoke {secret} by Friday."));
    let id = added["promises"][0]["id"].as_str().unwrap();
    assert_eq!(first(&sandbox, &["add", "a.md"])["change"], "unchanged");
    sandbox.json(&["promises", "done", id]);
    assert_eq!(sandbox.json(&["memory", "show", id])["timeline"].as_array().unwrap().len(), 2);

    let export = sandbox.run(&["memory", "export"]).stdout;
    assert!(export.contains("revoke [secret]") && !export.contains(&secret));
    other.write("export.json", export);
    other.json(&["memory", "import", "export.json"]);
    assert_eq!(other.json(&["promises", "show", id])["state"], "done");

    sandbox.json(&["memory", "forget", id]);
    assert_eq!(first(&sandbox, &["list", "--all"]), Value::Null);
}

#[test]
fn notes_read_the_same_however_they_were_saved() {
    let text = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Zoë Müller>I’ll send the café’s menu\n\n00:02.000 --> 00:03.000\n<v Zoë Müller>by Friday.";
    let utf16 = [0xfeff]
        .into_iter()
        .chain(text.replace('\n', "\r\n").encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in
        [text.into(), format!("\u{feff}{text}").into_bytes(), text.replace('\n', "\r").into_bytes(), utf16]
    {
        let sandbox = sandbox();
        sandbox.write("a.vtt", bytes);
        let promise = first(&sandbox, &["add", "a.vtt"]);
        assert_eq!(promise["message"], "Zoë Müller promised to send the café’s menu by 2 Oct: due in 3 days");
        assert_eq!(promise["line"], 4);
    }
}

#[test]
fn what_is_not_notes_is_refused_and_leaves_no_memory() {
    let sandbox = sandbox();
    let many: String = (0..2001).map(|number| format!("I'll send part {number}.\n")).collect();
    for (bytes, cause) in [
        (b"PK\x03\x04\0\0".to_vec(), "not text"),
        (vec![b'a'; 5 << 20], "4 MiB"),
        (many.into(), "2000 promises"),
    ] {
        sandbox.write("a.txt", bytes);
        let outcome = sandbox.run(&["promises", "add", "a.txt"]);
        assert!(outcome.status == 2 && outcome.stderr.contains(cause), "{outcome:?}");
    }
    assert!(!std::path::Path::new(sandbox.json(&["memory", "path"])["path"].as_str().unwrap()).exists());
}

#[test]
fn the_editor_shows_dates_rows_and_a_briefing() {
    let sandbox = sandbox();
    sandbox.write("a.md", "Dana: 🎉 I'll send the [deck](command:x) next Friday.\nNothing else.\n");
    let mut editor = Editor::start(&sandbox);
    editor.settle();
    editor.open("a.md");
    let (uri, position) = (editor.uri("a.md"), |line| json!({ "line": line, "character": 0 }));
    let at = |first, last| json!({ "textDocument": { "uri": uri }, "range": { "start": position(first), "end": position(last) }, "context": { "diagnostics": [] } });
    for (line, kind) in [(0, "quickfix"), (1, "source")] {
        assert_eq!(editor.request("textDocument/codeAction", at(line, line))[0]["kind"], kind);
    }
    assert_eq!(editor.request("textDocument/inlayHint", at(0, 2)), json!([]));
    editor.execute("precedent.promises.add", json!({ "uri": uri, "with": "Bo" }));

    editor.replace("a.md", "Dana:", "# Notes\nDana:");
    let hints = editor.request("textDocument/inlayHint", at(0, 2));
    assert_eq!(
        (&hints[0]["label"], &hints[0]["position"]),
        (&json!("→ Fri 9 Oct or Fri 2 Oct?"), &json!({ "line": 1, "character": 52 }))
    );
    let page = editor.execute("precedent.promises.brief", json!({ "person": "Bo", "show": false }));
    let page = page["text"].as_str().unwrap();
    assert!(page.contains("## Owed to Bo") && page.contains("\\[deck\\]"), "{page}");

    let rows = |editor: &mut Editor| {
        editor.execute("precedent.view", json!({ "view": "promises" }))["rows"][0].clone()
    };
    let row = rows(&mut editor)["children"][0].clone();
    assert_eq!((&row["label"], &row["description"]), (&json!("send the deck"), &json!("Dana · 9 Oct?")));
    editor.apply(&json!({ "command": row["actions"][0] }));
    assert_eq!(rows(&mut editor)["label"], "Done");
}

#[test]
fn one_call_finds_new_and_fulfilled_promises_and_each_quote_is_checked() {
    let mut sandbox = sandbox();
    let earlier = add(
        &sandbox,
        "2026-09-22.md",
        "Dana Lee: I'll send the deck. I'll book the room. I'll pay the bill. I'll order lunch.",
    );
    let id = |number: usize| earlier["promises"][number]["id"].clone();
    let server = with_llm(&mut sandbox);
    let fulfilled = |number, quote| json!({ "id": id(number), "quote": quote });
    server.then([reply(
        json!([
            found("the audit is mine, expect it Friday", "deliver the audit", "I", Some("Friday")),
            found("I will wire the money today", "wire the money", "Bo", None),
            found("Maybe I could rewrite the guide.", "rewrite the guide", "Bo", None),
        ]),
        json!([
            fulfilled(0, "I couriered the deck."),
            fulfilled(1, "The room is ours."),
            fulfilled(2, "paid the bill"),
            fulfilled(3, "Lunch has been ordered."),
        ]),
    )]);
    let secret = format!("ghp_{}", "a1".repeat(12));
    let notes = format!(
        "Bo: The audit is mine, expect it Friday. Maybe I could rewrite the guide.\nDana: I couriered the deck.\nKim: The key is {secret}.\nDana: The room is ours.\nDana: I never paid the bill.\n"
    );
    let added = add(&sandbox, "2026-09-29.md", &notes);
    assert!(added["notes"][0].as_str().unwrap().starts_with("4 items"), "{added:#}");

    let sent = data_of(&server, 0);
    assert_eq!(
        (server.received().len(), &sent["date"], &sent["people"]),
        (1, &json!("2026-09-29"), &json!(["Bo", "Dana", "Kim"]))
    );
    assert!(sent["open_promises"].as_array().unwrap().len() == 4 && !sent.to_string().contains(&secret));
    let audit = first(&sandbox, &["list", "audit"]);
    assert_eq!(audit["message"], "Bo promised to deliver the audit by 2 Oct: due in 3 days");
    assert_eq!(audit["quote"], "The audit is mine, expect it Friday.");
    let states = ["deck", "room", "bill", "lunch", "money", "guide"]
        .map(|word| first(&sandbox, &["list", "--all", word])["state"].clone());
    assert_eq!(json!(states), json!(["done", "possibly_done", "open", "open", null, null]));

    server.then([reply(json!([found("The audit is mine", "finish the audit", "Bo", None)]), json!([]))]);
    assert!(!sandbox.run(&["promises", "add", "2026-09-29.md"]).stdout.contains("[new]"));
}

#[test]
fn a_long_transcript_goes_in_chunks_that_leave_nothing_out() {
    let mut sandbox = sandbox();
    let server = with_llm(&mut sandbox);
    server
        .then([Reply::error(413, json!({ "message": "Request too large", "code": "rate_limit_exceeded" }))]);
    server.then(std::iter::repeat_n(reply(json!([]), json!([])), 9));
    let notes: String =
        (0..400).map(|number| format!("Dana: Remark {number} is about the weather.\n")).collect();
    assert_eq!(add(&sandbox, "a.md", &notes)["notes"], json!([]));
    let sent: String =
        (1..server.received().len()).map(|request| data_of(&server, request).to_string()).collect();
    assert!(
        server.received().len() > 2 && (0..400).all(|number| sent.contains(&format!("Remark {number} ")))
    );
}

#[test]
fn the_rules_stand_when_the_llm_fails_and_only_a_request_calls_it() {
    let mut sandbox = sandbox();
    let server = with_llm(&mut sandbox);
    sandbox.write("precedent.toml", "[promises]\nnotes = [\"watched\"]");
    sandbox.write("watched/a.md", "Bo: I'll book the room.");
    sandbox.write("private/precedent.toml", "[llm]\nenabled = false");
    add(&sandbox, "private/a.md", "Kim: I'll sign the merger.");
    sandbox.write("a.md", "Dana: I'll send the deck.");
    let preview = sandbox.json(&["promises", "add", "a.md", "--show-prompt"]).to_string();
    assert!(preview.contains("book the room") && !preview.contains("merger"), "{preview}");
    sandbox.json(&["promises", "add", "watched/a.md", "--no-llm"]);
    assert!(server.received().is_empty());

    server
        .then(std::iter::repeat_n(reply(json!([found("made up words", "pay", "Dana", None)]), json!([])), 2));
    let added = sandbox.json(&["promises", "add", "a.md"]);
    assert_eq!(
        (&added["promises"][0]["task"], &added["promises"][1]),
        (&json!("send the deck"), &Value::Null)
    );
    assert!(added["notes"][0].as_str().unwrap().contains("none of its quotes is in the notes"), "{added:#}");
}

#[test]
fn a_folder_or_a_sentence_in_place_of_a_file_gets_the_way_to_add_it() {
    let sandbox = sandbox();
    sandbox.write("notes/monday.md", "");
    for (typed, advice) in
        [("notes", "is a folder. Name its files"), ("I'll call Bo tomorrow", "pipe them in")]
    {
        let outcome = sandbox.run(&["promises", "add", typed]);
        assert!(outcome.status == 2 && outcome.stderr.contains(advice), "{outcome:?}");
    }
}

#[test]
fn a_notification_counts_many_promises_and_holds_no_link() {
    let sandbox = sandbox();
    let tasks = ["send the deck", "book the room", "renew the domain", "update the wiki"];
    sandbox.write("many.md", tasks.map(|task| format!("Dana: I'll {task} by Oct 20.\n")).concat());
    sandbox.write("[a](b).md", "Bo: I'll fix the build by Oct 20.\n");
    let mut editor = Editor::start(&sandbox);
    for (file, said) in
        [("many.md", "Remembered 4 new promises. Note"), ("[a](b).md", "[a] (b).md has no date")]
    {
        editor.execute("precedent.promises.add", json!({ "uri": editor.uri(file) }));
        editor.wait_for(|it| it["params"]["message"].as_str().is_some_and(|text| text.contains(said)));
    }
}
