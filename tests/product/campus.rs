//! The main job through both front ends, on the example, with the faults that language servers are known for.

use serde_json::{Value, json};

use crate::support::{Editor, Sandbox, position_of, uri};

const WARNING: &str = "E-Learning App depends on description";

struct Campus {
    sandbox: Sandbox,
    /// The path of `Course.java`.
    course: String,
    /// Its line that declares `description`, with the line ending.
    field: String,
}

impl Campus {
    fn new() -> Self {
        let sandbox = Sandbox::with_copy_of("examples/campus");
        let course = sandbox.files().into_iter().find(|path| path.ends_with("/Course.java")).unwrap();
        let text = sandbox.read(&course);
        let field =
            text.split_inclusive('\n').find(|line| line.contains("String description")).unwrap().to_owned();
        Self { sandbox, course, field }
    }

    /// An editor that has indexed the example and has `Course.java` open.
    fn editor(&self) -> Editor {
        self.editor_with(|_| {})
    }

    fn editor_with(&self, adjust: impl FnOnce(&mut Value)) -> Editor {
        let mut editor = Editor::start_with(&self.sandbox, adjust);
        assert_eq!(editor.settle(), []);
        editor.open(&self.course);
        editor
    }

    fn remove_on_disk(&self) {
        self.sandbox.write(&self.course, self.sandbox.read(&self.course).replace(&self.field, ""));
    }

    fn warning(&self, editor: &mut Editor) -> Value {
        let found = editor.diagnostics_when(&self.course, |found| found.iter().any(is_warning));
        assert_eq!(found.len(), 1, "{found:#?}");
        found[0].clone()
    }
}

fn is_warning(diagnostic: &Value) -> bool {
    diagnostic["severity"] == 2 && diagnostic["message"].as_str().unwrap().contains(WARNING)
}

fn reading_line(warning: &Value) -> &Value {
    &warning["relatedInformation"][0]["location"]
}

#[test]
fn an_unsaved_removal_is_shown_at_both_ends_until_it_is_fixed() {
    let campus = Campus::new();
    let mut editor = campus.editor();
    editor.replace(&campus.course, &campus.field, "");
    let warning = campus.warning(&mut editor);
    let consumer = editor.path_of(reading_line(&warning)["uri"].as_str().unwrap());
    let marks = editor.diagnostics_when(&consumer, |marks| !marks.is_empty());
    assert_eq!((&marks[0]["range"], &marks[0]["data"]), (&reading_line(&warning)["range"], &warning["data"]));

    let restore = editor.actions(&campus.course).remove(0);
    assert_eq!(restore["isPreferred"], true);
    editor.apply(&restore);
    assert_eq!(editor.text(&campus.course).unwrap(), campus.sandbox.read(&campus.course));
    editor.diagnostics_when(&campus.course, <[_]>::is_empty);
    editor.diagnostics_when(&consumer, <[_]>::is_empty);
}

#[test]
fn before_any_change_a_field_says_who_uses_it() {
    let campus = Campus::new();
    let mut editor = campus.editor();
    assert!(editor.hover(&campus.course, "String ^description").unwrap().contains("E-Learning App"));
    let references = editor.references(&campus.course, "String ^description");
    assert!(references[0].contains(".py:"), "{references:?}");

    let line = position_of(editor.text(&campus.course).unwrap(), "String description")["line"].take();
    let lens = editor
        .lenses(&campus.course)
        .into_iter()
        .find(|lens| lens["range"]["start"]["line"] == line)
        .unwrap();
    editor.apply(&lens);
    let shown = editor.wait_for(|message| message["method"] == "window/showDocument")["params"].take();
    assert_eq!(editor.place(&json!({ "uri": shown["uri"], "range": shown["selection"] })), references[0]);
}

#[test]
fn five_hundred_edits_sent_at_once_keep_their_order() {
    let campus = Campus::new();
    let mut editor = campus.editor();
    editor.replace(&campus.course, "package ", "/*0*/ package ");
    for number in 0..500 {
        let breaks = "\n".repeat(number % 2);
        editor.replace(
            &campus.course,
            &format!("/*{number}*/"),
            &format!("{breaks}/* é🎓 */ /*{}*/", number + 1),
        );
    }
    let at = position_of(editor.text(&campus.course).unwrap(), "String ^description");
    assert!(editor.lenses(&campus.course).iter().any(|lens| lens["range"]["start"] == at));
    let versions = editor.received.iter().filter_map(|message| message["params"]["version"].as_i64());
    assert!(versions.is_sorted());
}

#[test]
fn columns_are_in_the_units_that_the_editor_chose() {
    let campus = Campus::new();
    let consumer = "e-learning/elearning/catalog.py";
    let text = campus.sandbox.read(consumer).replace("return heading", "return '🎓é' + heading");
    campus.sandbox.write(consumer, text);
    let column = |encoding: &str| {
        let mut editor = campus.editor_with(|params| {
            params["capabilities"]["general"] = json!({ "positionEncodings": [encoding] })
        });
        assert_eq!(editor.capabilities["positionEncoding"], encoding);
        editor.replace(&campus.course, &campus.field, "");
        reading_line(&campus.warning(&mut editor))["range"]["start"]["character"].as_u64().unwrap()
    };
    assert_eq!(column("utf-8"), column("utf-16") + 3);
}

#[test]
fn windows_line_endings_and_a_byte_order_mark_change_nothing() {
    let (plain, windows) = (Campus::new(), Campus::new());
    for path in windows.sandbox.files() {
        windows
            .sandbox
            .write(&path, format!("\u{feff}{}", windows.sandbox.read(&path).replace('\n', "\r\n")));
    }
    let shown = |campus: &Campus, ending: &str| {
        let mut editor = campus.editor();
        let text = plain.sandbox.read(&plain.course).replace('\n', ending);
        editor.set_text(&campus.course, &text);
        editor.replace(&campus.course, &campus.field.replace('\n', ending), "");
        let warning = campus.warning(&mut editor);
        let restore = editor.actions(&campus.course).remove(0);
        editor.apply(&restore);
        assert_eq!(editor.text(&campus.course).unwrap(), text);
        [warning["range"].clone(), warning["message"].clone(), reading_line(&warning)["range"].clone()]
    };
    assert_eq!(shown(&windows, "\r\n"), shown(&plain, "\n"));
}

#[test]
fn closing_without_saving_clears_the_warning_and_leaves_no_history() {
    let campus = Campus::new();
    let mut editor = campus.editor();
    let before = campus.sandbox.json(&["api", "history"]);
    editor.replace(&campus.course, &campus.field, "");
    campus.warning(&mut editor);
    editor.settle();
    editor.close(&campus.course);
    assert_eq!(editor.settle(), []);
    assert_eq!(campus.sandbox.json(&["api", "history"]), before);
}

#[test]
fn a_branch_switch_is_seen_with_no_word_from_the_editor() {
    let campus = Campus::new();
    campus.sandbox.commit();
    campus.sandbox.git(&["switch", "-q", "-c", "trim"]);
    campus.remove_on_disk();
    campus.sandbox.commit();
    let mut editor = Editor::start(&campus.sandbox);
    campus.warning(&mut editor);
    campus.sandbox.git(&["switch", "-q", "main"]);
    editor.diagnostics_when(&campus.course, <[_]>::is_empty);
    campus.sandbox.git(&["switch", "-q", "trim"]);
    campus.warning(&mut editor);
}

#[test]
fn two_editors_see_what_the_command_line_remembers() {
    let campus = Campus::new();
    let mut editors = [campus.editor(), campus.editor()];
    for editor in &mut editors {
        editor.replace(&campus.course, &campus.field, "");
        campus.warning(editor);
    }
    let remember =
        ["api", "remember", "--app", "Mobile App", "--api", "Course API", "--field", "description"];
    assert_eq!(campus.sandbox.run(&remember).status, 0);
    for editor in &mut editors {
        editor.diagnostics_when(&campus.course, |found| {
            found[0]["message"].as_str().unwrap().contains("Mobile App")
        });
    }
}

#[cfg(unix)]
#[test]
fn two_spellings_of_a_root_share_one_memory() {
    let campus = Campus::new();
    let link = campus.sandbox.scratch.join("link");
    std::os::unix::fs::symlink(&campus.sandbox.root, &link).unwrap();
    assert_eq!(campus.sandbox.run(&["check"]).status, 0);
    campus.remove_on_disk();
    let mut editor = Editor::start_with(&campus.sandbox, |params| {
        params["workspaceFolders"][0]["uri"] = json!(uri(&link))
    });
    let warning = editor
        .diagnostics_when(&uri(&link.join(&campus.course)), |found| found.iter().any(is_warning))
        .remove(0);
    assert!(reading_line(&warning)["uri"].as_str().unwrap().starts_with(&uri(&link)));
}

#[test]
fn each_folder_of_a_window_keeps_its_own_results() {
    let (first, second) = (Campus::new(), Campus::new());
    let mut editor = Editor::start_with(&first.sandbox, |params| {
        params["workspaceFolders"] =
            json!([&first, &second].map(|it| json!({ "uri": uri(&it.sandbox.root), "name": "" })));
    });
    let course = uri(&second.sandbox.path(&second.course));
    editor.execute("precedent.refresh", json!({ "uri": course }));
    editor.open_with(&course, &second.sandbox.read(&second.course).replace(&second.field, ""));
    editor.diagnostics_when(&course, |found| found.iter().any(is_warning));
    assert!(editor.settle().iter().all(|(path, _)| path.starts_with(&uri(&second.sandbox.root))));
}

#[test]
fn a_lone_file_never_reads_as_the_removal_of_the_rest() {
    let campus = Campus::new();
    assert_eq!(campus.sandbox.run(&["check"]).status, 0);
    let before = campus.sandbox.json(&["memory", "list"]);
    let mut editor = Editor::start_with(&campus.sandbox, |params| params["workspaceFolders"] = Value::Null);
    editor.open(&campus.course);
    assert_eq!(editor.settle(), []);
    assert_eq!(campus.sandbox.json(&["memory", "list"]), before);
}

#[test]
fn bad_files_cost_only_their_own_results() {
    let campus = Campus::new();
    let deep = format!("x = {}1{}\ny = 1{}\n", "[".repeat(20_000), "]".repeat(20_000), " + 1".repeat(20_000));
    campus.sandbox.write("deep.py", &deep);
    campus.sandbox.write("binary.py", b"\xff\x00\xfe");
    campus.sandbox.write("huge.py", "x = 1\n".repeat(800_000));
    let mut editor = campus.editor();
    editor.open("deep.py");
    editor.replace("deep.py", "x = ", "z = (");
    editor.replace(&campus.course, &campus.field, "");
    campus.warning(&mut editor);
    let notes = campus.sandbox.json(&["check"])["notes"].to_string();
    assert!(["binary.py", "huge.py"].iter().all(|name| notes.contains(name)), "{notes}");
}

#[test]
fn a_memory_that_cannot_be_read_is_named_and_git_still_gives_the_warning() {
    let campus = Campus::new();
    campus.sandbox.commit();
    let memory = campus.sandbox.json(&["memory", "path"])["path"].as_str().unwrap().to_owned();
    std::fs::create_dir_all(std::path::Path::new(&memory).parent().unwrap()).unwrap();
    std::fs::write(&memory, "not a database, but long enough to have a header").unwrap();
    let mut editor = campus.editor();
    editor.wait_for(|it| {
        it["method"] == "window/showMessage" && it["params"]["message"].to_string().contains("damaged")
    });
    editor.replace(&campus.course, &campus.field, "");
    campus.warning(&mut editor);
}

#[test]
fn check_prints_the_source_and_sets_the_exit_status() {
    let campus = Campus::new();
    campus.sandbox.commit();
    campus.remove_on_disk();
    let text = campus.sandbox.run(&["check"]);
    assert_eq!(text.status, 1);
    for part in [&format!("warning[api/removed-field]: {WARNING}"), "[\"description\"]", "Found 1 warning."] {
        assert!(text.stdout.contains(part), "{}", text.stdout);
    }
    assert!(!text.stdout.contains('\u{1b}'));
    assert!(
        campus
            .sandbox
            .command(&["check"])
            .env("CLICOLOR_FORCE", "1")
            .env_remove("NO_COLOR")
            .output()
            .unwrap()
            .stdout
            .contains(&0x1b)
    );
    assert_eq!(campus.sandbox.run(&["check", "--fail-on", "error"]).status, 0);

    let finding = campus.sandbox.json(&["check"])["findings"][0].take();
    assert_eq!(
        (&finding["status"], &finding["field"]),
        (&json!("POTENTIALLY_BREAKING"), &json!("description"))
    );
    let consumer = finding["evidence"][0]["path"].as_str().unwrap();
    assert_eq!(campus.sandbox.run(&["check", consumer]).status, 1);
    assert_eq!(campus.sandbox.run(&["check", "precedent.toml"]).status, 0);

    let missing = campus.sandbox.run(&["check", "--base", "no-such-branch"]);
    assert!(missing.status == 2 && missing.stderr.contains("no-such-branch"), "{missing:?}");
}

#[test]
fn check_finds_the_workspace_of_a_path_outside_its_own() {
    let (campus, elsewhere) = (Campus::new(), Sandbox::new());
    campus.sandbox.commit();
    campus.remove_on_disk();
    assert_eq!(elsewhere.run(&["check", campus.sandbox.root.to_str().unwrap()]).status, 1);
}

#[test]
fn the_readmes_command_names_the_consumer() {
    let outcome = Campus::new().sandbox.run(&["api", "analyze", "Remove description from Course API"]);
    assert_eq!(outcome.status, 0);
    assert!(
        ["POTENTIALLY_BREAKING", "E-Learning App", ".py:"].iter().all(|part| outcome.stdout.contains(part)),
        "{outcome:?}"
    );
}

#[test]
fn the_views_lead_from_a_field_to_its_users_and_from_a_fact_to_its_evidence() {
    let campus = Campus::new();
    let mut editor = campus.editor();
    let apis = editor.execute("precedent.view", json!({ "view": "apis" }));
    let fields = apis["rows"][0]["children"][0]["children"].as_array().unwrap();
    let users = Vec::from_iter(fields.iter().map(|field| [&field["label"], &field["description"]]));
    assert_eq!(json!(users[2]), json!(["description", "E-Learning App"]));
    assert_eq!(json!(users[4]), json!(["room", "no use traced"]));
    assert_eq!(editor.place(&fields[2]["children"][0]["location"]), "e-learning/elearning/catalog.py:16");

    let mut room = fields[4]["field"].clone();
    room["app"] = json!("Timetable");
    editor.execute("precedent.remember", room);
    let found = editor.execute("precedent.view", json!({ "view": "memory", "query": "timetable" }));
    let details = &found["rows"][0]["details"];
    let page = editor.execute(details["command"].as_str().unwrap(), details["arguments"][0].clone());
    assert!(page["text"].as_str().unwrap().contains("**Since 2026-03-02:** Timetable"), "{page}");
    let analysis = editor.execute("precedent.analyze", json!({ "change": "remove room from Course API" }));
    assert!(analysis["text"].as_str().unwrap().contains("Timetable"), "{analysis}");
}

#[test]
fn a_file_takes_the_settings_of_its_own_folder() {
    let (first, second) = (Sandbox::new(), Sandbox::new());
    let folders = [
        (first.path("."), "always"),
        (first.path("inner"), "off"),
        (second.path("."), "off"),
        (second.path("inner"), "always"),
    ];
    let folders = folders.map(|(folder, hints)| {
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("precedent.toml"), format!("root = true\ntutor.hints = '{hints}'"))
            .unwrap();
        (dunce::canonicalize(folder).unwrap(), hints)
    });
    let mut editor = Editor::start_with(&first, |params| {
        params["workspaceFolders"] =
            folders.iter().map(|(it, _)| json!({ "uri": uri(it), "name": "" })).collect();
    });
    for (folder, hints) in &folders {
        let lab = editor.path_of(&uri(&folder.join("lab.py")));
        editor.open_with(&lab, "def last(xs):\n    return xs[len(xs)]\n");
        assert_eq!(editor.diagnostics(&lab).len(), usize::from(*hints == "always"), "{lab}");
    }
}
