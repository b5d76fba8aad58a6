//! Definitions, completions and symbols, and what an editor is told to show.

use serde_json::{Value, json};

use super::{add_consumer, provider};
use crate::support::{Editor, Sandbox, position_of};

const CLIENT: &str = "e-learning/elearning/client.py";
const CATALOG: &str = "e-learning/elearning/catalog.py";
const SOURCES: &str = "course-api/src/main/java/edu/campus/courses";

fn opened(sandbox: &Sandbox, paths: &[&str]) -> Editor {
    let mut editor = Editor::start(sandbox);
    editor.settle();
    paths.iter().for_each(|path| editor.open(path));
    editor
}

fn definitions(editor: &mut Editor, path: &str, word: &str) -> Vec<String> {
    let found = editor.request("textDocument/definition", editor.at(path, word));
    found.as_array().into_iter().flatten().map(|it| editor.place(it)).collect()
}

/// What is offered at the `|` in some new last lines.
fn completions(editor: &mut Editor, path: &str, lines: &str) -> Vec<String> {
    let before = editor.text(path).unwrap().to_owned();
    let position = position_of(&format!("{before}{lines}"), "|");
    editor.set_text(path, &format!("{before}{}", lines.replace('|', "")));
    let params = json!({ "textDocument": { "uri": editor.uri(path) }, "position": position });
    let found = editor.request("textDocument/completion", params);
    editor.set_text(path, &before);
    found.as_array().into_iter().flatten().map(|it| it["label"].as_str().unwrap().to_owned()).collect()
}

fn status(editor: &Editor) -> &Value {
    &editor.received.iter().rfind(|it| it["method"] == "precedent/status").unwrap()["params"]
}

#[test]
fn a_url_leads_to_its_handler_and_a_key_to_its_declaration() {
    let sandbox = Sandbox::with_copy_of("examples/campus");
    let mut editor = opened(&sandbox, &[CLIENT, CATALOG]);
    assert_eq!(
        definitions(&mut editor, CLIENT, "courses/{"),
        [format!("{SOURCES}/CourseController.java:23")]
    );
    assert_eq!(definitions(&mut editor, CATALOG, "description"), [format!("{SOURCES}/Course.java:6")]);
    assert!(editor.hover(CLIENT, "courses/{").unwrap().contains("GET /courses/{id}"));
    assert_eq!(editor.references(CLIENT, "courses/{")[0], format!("{SOURCES}/CourseController.java:23"));
    for own in ["fetch(f", "course_id}", "raise_for_status"] {
        assert_eq!(definitions(&mut editor, CLIENT, own), [""; 0], "{own} is for Python's own server");
    }
    let symbols = editor.request("workspace/symbol", json!({ "query": "get id" }));
    assert_eq!(
        (&symbols[0]["name"], &symbols[0]["containerName"]),
        (&json!("GET /courses/{id}"), &json!("Course API"))
    );
    assert_eq!(symbols.as_array().unwrap().len(), 1);
}

#[test]
fn a_linked_file_leads_back() {
    let sandbox = provider();
    add_consumer(&sandbox, "../shop", "shop", "description");
    sandbox.run(&["api", "link", "../shop"]);
    let page = crate::support::uri(&sandbox.scratch.join("shop/page.py"));
    let mut editor = opened(&sandbox, &[]);
    editor.open_with(&page, &sandbox.read("../shop/page.py"));
    assert_eq!(definitions(&mut editor, &page, "description"), ["openapi.yaml:35"]);
    assert!(editor.hover(&page, "description").unwrap().contains("Course API"));
}

#[test]
fn paths_and_keys_are_completed_and_nothing_else_is() {
    let sandbox = Sandbox::with_copy_of("examples/campus");
    let mut editor = opened(&sandbox, &[CLIENT, CATALOG]);
    assert_eq!(completions(&mut editor, CLIENT, "fetch(\"/c|"), ["courses", "courses/{id}"]);

    assert_eq!(completions(&mut editor, CLIENT, "fetch(f\"/{kind}/|"), ["{id}"]);
    assert_eq!(completions(&mut editor, CLIENT, "requests.get(f\"{COURSE_API_URL}/courses/|"), ["{id}"]);
    let keys = completions(&mut editor, CATALOG, "found = client.one_course(1)\nfound[\"|\"]");
    assert_eq!(keys, ["credits", "description", "id", "room", "title"]);
    for line in ["sys.|", "own = {}\nown[\"|\"]", "print(\"c|"] {
        assert_eq!(completions(&mut editor, CATALOG, line), [""; 0], "{line}");
    }
}

#[test]
fn a_mistyped_path_gets_a_suggestion() {
    let sandbox = Sandbox::with_copy_of("examples/campus");
    sandbox.write(CLIENT, sandbox.read(CLIENT) + "fetch(\"/coursse/1\")\nfetch(\"/lecturers\")\n");
    let findings = sandbox.json(&["check"])["findings"].take();
    assert_eq!(findings.as_array().unwrap().len(), 1, "{findings}");
    assert_eq!(
        findings[0]["message"],
        "Course API does not serve /coursse/1. Did you mean GET /courses/{id}?"
    );
}

#[test]
fn each_person_is_shown_their_own_features() {
    let campus = Sandbox::with_copy_of("examples/campus");
    let editor = opened(&campus, &[]);
    assert_eq!(status(&editor)["shown"], json!(["apis"]));
    assert_eq!(status(&editor)["indexed"], "Indexed 10 files: 2 applications with 2 endpoints.");

    campus.write_user_settings("[promises]\nme = \"robin\"\n");
    campus.write("plans.py", "# TODO(dana): drop the shim\n");
    assert_eq!(status(&opened(&campus, &[]))["shown"], json!(["apis"]));
    campus.write("plans.py", "# TODO(robin): cache the courses\n");
    assert_eq!(status(&opened(&campus, &[]))["shown"], json!(["apis", "brief", "promises"]));

    let homework = Sandbox::with_copy_of("examples/homework");
    homework.write_user_settings("learner = true\n[features]\nbrief = true\n");
    assert_eq!(status(&opened(&homework, &[]))["shown"], json!(["brief", "tutor"]));
}

#[test]
fn settings_turn_off_the_lenses_a_feature_or_everything() {
    let sandbox = Sandbox::with_copy_of("examples/campus");
    let course = format!("{SOURCES}/Course.java");
    let mut editor = opened(&sandbox, &[&course]);
    editor.replace(&course, "String description,", "");
    for (settings, has_lenses, warns) in [
        (json!({ "lenses": false }), false, true),
        (json!({ "features": { "apis": false } }), false, false),
        (json!({ "features": { "tutor": false } }), true, true),
        (json!({ "enabled": false }), false, false),
        (json!({}), true, true),
    ] {
        editor.notify("workspace/didChangeConfiguration", json!({ "settings": { "precedent": settings } }));
        let is_warned = !editor.settle().is_empty();
        assert_eq!((!editor.lenses(&course).is_empty(), is_warned), (has_lenses, warns), "{settings}");
    }
    sandbox.write_user_settings("enabled = false\n");
    editor.save(&course);
    assert_eq!(sandbox.run(&["api", "list"]).stdout.lines().next(), Some("Course API (course-api)"));
}
