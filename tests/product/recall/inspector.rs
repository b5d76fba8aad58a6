//! `precedent memory`, from a terminal and from an editor.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use super::*;

#[test]
fn list_search_and_show() {
    let sandbox = Sandbox::new();
    let id = seed(&sandbox);
    let listed =
        |options: &[&str]| sandbox.json(&[&["memory", "list"], options].concat())["memories"].clone();
    assert_eq!(texts(&listed(&[])), ["Shop App uses the course title", "The rent is due on Fridays"]);
    assert_eq!(
        texts(&listed(&["--past", "--since", "2026-01-01", "--offset", "1"])),
        ["Kiosk App uses the course title"]
    );
    let found = &sandbox.json(&["memory", "search", "courseTitles?"])["memories"][0];
    assert_eq!(
        (&found["id"], &found["path"], &found["line"]),
        (&json!(id), &json!("shop/cart.py"), &json!(1))
    );
    let shown = sandbox.run(&["memory", "show", &id[..5].to_uppercase()]).stdout;
    assert_holds(&shown, &["2026-01-01 to 2026-02-01, superseded", "Kiosk App", "source  shop/cart.py:1"]);
}

#[test]
fn wrong_input_names_the_cause() {
    let sandbox = Sandbox::new();
    let id = seed(&sandbox);
    let own = memory_of(&sandbox).path().to_str().unwrap().to_owned();
    let cases: [(&[&str], &str); 9] = [
        (&["show", "zzzzzz"], "no memory has the id"),
        (&["forget", &id, "zzzzzz"], "no memory has the id"),
        (&["forget", &id[..6]], "give the whole id"),
        (&["list", "--kind", "notes"], "Did you mean `note`"),
        (&["list", "--since", "2026-02-01", "--until", "2026-01-01"], "wrong order"),
        (&["search", "*"], "at least one word"),
        (&["import", "missing.json"], "is not a file"),
        (&["import", "shop/cart.py"], "Nothing was changed"),
        (&["export", "--out", &own], "own memories"),
    ];
    for (arguments, cause) in cases {
        let outcome = sandbox.run(&[&["memory"], arguments].concat());
        assert!(outcome.status == 2 && outcome.stderr.contains(cause), "{outcome:?}");
    }
    assert_eq!(sandbox.json(&["memory", "list"])["total"], 2);
}

#[test]
fn forgetting_from_an_editor_clears_pages_and_the_log_and_names_the_source() {
    let sandbox = Sandbox::new();
    let id = seed(&sandbox);
    let mut editor = Editor::start(&sandbox);
    let found = editor.execute("precedent.memory.search", json!({"text": "title", "kinds": ["note"]}));
    assert_eq!(found["memories"][0]["uri"], editor.uri("shop/cart.py"));
    assert_eq!(texts(&editor.execute("precedent.memory.show", json!({"id": id}))["timeline"]).len(), 2);
    editor.execute("precedent.ask", json!({"question": "does Shop App use the title?"}));
    let log = editor.execute("precedent.memory.log", json!({"limit": 1}));
    assert_eq!(log["entries"][0]["purpose"], "ask \"does Shop App use the title?\"");

    let forgotten = editor.execute("precedent.memory.forget", json!({"id": id}));
    assert_eq!(forgotten["still_stated_in"], json!(["shop/cart.py"]));
    assert!(!any_file_holds(&sandbox.home, "Shop App") && !any_file_holds(&sandbox.home, "Kiosk"));
    assert_eq!(editor.execute("precedent.memory.list", json!({"past": true}))["total"], 1);
}

#[test]
fn the_log_can_be_followed() {
    let sandbox = Sandbox::new();
    seed(&sandbox);
    let mut command = sandbox.command(&["memory", "log", "--follow", "--limit", "1", "--format", "json"]);
    let mut follower = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    let mut next = || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap();
    assert_eq!(next()["action"], "retained");
    sandbox.run(&["ask", "when is the rent due?"]);
    let recalled = next();
    assert_eq!(
        (&recalled["action"], texts(&recalled["memories"])),
        (&json!("recalled"), vec!["The rent is due on Fridays"])
    );
    drop(lines);
    sandbox.run(&["ask", "rent"]);
    assert!(follower.wait().unwrap().success(), "it ends once its reader has gone");
}

#[test]
fn an_export_restores_everything_on_another_machine() {
    let (sandbox, other) = (Sandbox::new(), Sandbox::new());
    seed(&sandbox);
    sandbox.run(&["memory", "export", "--out", "all.json"]);
    assert_eq!(sandbox.read("all.json"), sandbox.run(&["memory", "export"]).stdout);
    assert_eq!(other.json(&["memory", "import", sandbox.path("all.json").to_str().unwrap()])["added"], 3);
    assert_eq!(
        other.json(&["memory", "export"])["tables"]["facts"],
        sandbox.json(&["memory", "export"])["tables"]["facts"]
    );
}

#[test]
fn a_renamed_workspace_gets_its_memory_back() {
    let mut sandbox = Sandbox::new();
    seed(&sandbox);
    sandbox.run(&["check"]);
    let old = std::mem::replace(&mut sandbox.root, sandbox.scratch.join("renamed"));
    fs::rename(&old, &sandbox.root).unwrap();
    assert_eq!(sandbox.json(&["memory", "list"])["total"], 0);
    assert_eq!(sandbox.json(&["memory", "path", "--all"])["all"][0]["orphaned"], true);
    assert_holds(&sandbox.run(&["doctor"]).stdout, &[&format!("memory import \"{}\"", old.display())]);
    sandbox.run(&["memory", "import", "../project/"]);
    assert_eq!(sandbox.json(&["memory", "list"])["total"], 2);
}
