//! `api list` with its filters, and `api map`.

use super::{add_consumer, assert_refused, provider};
use crate::support::Sandbox;

fn listed(sandbox: &Sandbox, options: &[&str]) -> Vec<String> {
    let list = sandbox.json(&[&["api", "list"], options].concat());
    let of_api = |api: &serde_json::Value| {
        let names = |part: &str, key: &str| {
            Vec::from_iter(
                api[part].as_array().unwrap().iter().map(|it| it[key].as_str().unwrap().to_owned()),
            )
        };
        [names("endpoints", "endpoint"), names("fields", "field")].concat()
    };
    list["apis"].as_array().unwrap().iter().flat_map(of_api).collect()
}

#[test]
fn a_list_is_filtered() {
    let sandbox = Sandbox::with_copy_of("examples/campus");
    assert_eq!(listed(&sandbox, &["--endpoints"]), ["GET /courses", "GET /courses/{id}"]);
    assert_eq!(listed(&sandbox, &["Course API", "--match", "course desc"]), ["description"]);
    assert_eq!(
        listed(&sandbox, &["--fields", "--used-by", "e-learning"]),
        ["id", "title", "description", "credits"]
    );
    assert_refused(&sandbox, &["api", "list", "Library"], "Course API");
    assert_refused(&sandbox, &["api", "list", "--used-by", "Kiosk"], "Kiosk");
}

#[test]
fn only_what_would_be_cleared_is_unused() {
    let sandbox = Sandbox::with_copy_of("examples/campus");
    assert_eq!(listed(&sandbox, &["--unused"]), ["room"]);
    let lost =
        "import board\nfrom elearning import client\n\nprint(board.pin(client.one_course(1))['room'])\n";
    sandbox.write("e-learning/elearning/rooms.py", lost);
    assert_ne!(sandbox.json(&["api", "analyze", "remove room from Course API"])["status"], "NO_KNOWN_IMPACT");
    assert_eq!(listed(&sandbox, &["--unused"]), [""; 0]);
}

#[test]
fn a_name_on_the_map_stays_text() {
    let sandbox = provider();
    add_consumer(&sandbox, "../shop", "shop", "description");
    sandbox.run(&["api", "link", "../shop"]);
    sandbox.run(&["api", "remember", "--app", "A\"] --> <b>", "--api", "Course API", "--field", "title"]);
    let mermaid = sandbox.run(&["api", "map"]).stdout;
    assert!(mermaid.starts_with("flowchart LR\n  a0[\"A#34;#93; --#62; #60;b#62;\"]\n"), "{mermaid}");
    assert!(mermaid.contains("\n  a2 -->|1 endpoint| a1\n"), "{mermaid}");
    let dot = sandbox.run(&["api", "map", "--dot"]).stdout;
    assert!(dot.contains(r#"a0 [label="A\"] --> <b>"]"#) && dot.contains("a2 -> a1"), "{dot}");
}

#[test]
fn a_site_that_only_documents_an_api_is_not_on_the_map() {
    let sandbox = Sandbox::new();
    sandbox.write("shop/pyproject.toml", "[project]\nname = \"shop\"\n");
    sandbox.write("shop/main.py", "from flask import Flask\napp = Flask(__name__)\n@app.get('/api/v1/<team>/books')\ndef books(team):\n    return {'id': 1}\n");
    sandbox.write("manual/package.json", r#"{"name": "manual"}"#);
    for file in ["site.js", "menu.js"] {
        sandbox.write(&format!("manual/{file}"), "print(1)\n");
    }
    sandbox.write("manual/copy_document.py", "from flask import json\n");
    sandbox.write(
        "manual/openapi.yaml",
        "openapi: 3.0.3\ninfo: {title: Manual}\npaths:\n  /{team}/books: {get: {responses: {}}}\n",
    );

    assert_eq!(sandbox.json(&["api", "map"])["applications"], serde_json::json!(["Shop"]));
}

#[test]
fn a_document_beside_the_code_that_serves_it_is_no_second_api() {
    let sandbox = Sandbox::with_copy_of("examples/campus");
    let document = "openapi: 3.0.3\ninfo: {title: Campus}\npaths:\n  /courses: {get: {responses: {}}}\n";
    sandbox.write("openapi.yaml", document);
    assert_eq!(listed(&sandbox, &["--endpoints"]), ["GET /courses", "GET /courses/{id}"]);
}
