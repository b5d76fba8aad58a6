//! Git moves the files under an open editor, and no history is invented.

use super::*;

const CATALOG: &str = "e-learning/elearning/catalog.py";

/// `main` is the example. `syllabus` adds a field, and then reads it in place of `credits`.
fn two_branches() -> Sandbox {
    let sandbox = campus();
    sandbox.git(&["switch", "-q", "-c", "syllabus"]);
    replace_in(&sandbox, COURSE, FIELD, &format!("{FIELD}        String syllabus,\n"));
    sandbox.commit();
    replace_in(&sandbox, CATALOG, "course['credits']", "course['syllabus']");
    sandbox.commit();
    sandbox.git(&["switch", "-q", "main"]);
    sandbox
}

/// What the memory would tell of the past, in every way that it can.
fn history(sandbox: &Sandbox) -> String {
    succeed(sandbox, &["api", "history"]) + &succeed(sandbox, &["memory", "list", "--past"])
}

/// An editor in which a field has been half typed, and never saved.
fn in_mid_edit(sandbox: &Sandbox) -> Editor {
    let mut editor = Editor::start(sandbox);
    editor.settle();
    editor.open(COURSE);
    editor.replace(COURSE, FIELD, "        String unsaved,\n");
    editor.diagnostics(COURSE);
    editor.replace(COURSE, "int credits,", "int cre(");
    editor
}

#[track_caller]
fn assert_no_false_history(sandbox: &Sandbox, mut editor: Editor) {
    editor.close(COURSE);
    assert_eq!(editor.settle(), []);
    assert_eq!(sandbox.json(&["check"])["findings"], json!([]));
    let told = history(sandbox);
    assert!(!told.contains("unsaved") && !told.to_lowercase().contains("removed"), "{told}");
}

#[test]
fn a_branch_switch_in_mid_edit() {
    let sandbox = two_branches();
    let mut editor = in_mid_edit(&sandbox);
    let before = succeed(&sandbox, &["api", "history"]);
    for branch in ["syllabus", "main", "syllabus", "main"] {
        sandbox.git(&["switch", "-q", branch]);
        editor.settle();
    }
    assert_no_false_history(&sandbox, editor);
    assert_eq!(succeed(&sandbox, &["api", "history"]), before);
}

#[test]
fn a_checkout_that_is_seen_halfway() {
    let sandbox = two_branches();
    sandbox.git(&["switch", "-q", "syllabus"]);
    let mut editor = in_mid_edit(&sandbox);
    // The provider has gone back to `main`, and the consumer and HEAD have not yet.
    sandbox.git(&["restore", "--source=main", COURSE]);
    editor.settle();
    fs::remove_file(sandbox.path(CATALOG)).unwrap();
    editor.settle();
    sandbox.git(&["switch", "-q", "--discard-changes", "main"]);
    assert_no_false_history(&sandbox, editor);
}

#[test]
fn a_rebase_that_stops_at_a_conflict() {
    for ending in ["--abort", "--continue"] {
        let sandbox = two_branches();
        replace_in(&sandbox, COURSE, FIELD, &format!("{FIELD}        String teacher,\n"));
        sandbox.commit();
        let resolved = sandbox.read(COURSE).replace(FIELD, &format!("{FIELD}        String syllabus,\n"));
        sandbox.git(&["switch", "-q", "syllabus"]);
        let mut editor = in_mid_edit(&sandbox);

        assert!(!sandbox.git_command(&["rebase", "main"]).output().unwrap().status.success());
        assert_holds(&sandbox.read(COURSE), &["<<<<<<<"]);
        editor.settle();
        sandbox.write(COURSE, resolved);
        editor.settle();
        sandbox.git(&["add", "-A"]);
        sandbox.git(&["-c", "core.editor=true", "rebase", ending]);
        assert_no_false_history(&sandbox, editor);
    }
}

#[test]
fn another_branchs_files_keep_no_promise_and_mend_no_mistake() {
    let sandbox = Sandbox::new();
    sandbox.write("lab.py", "def last(xs):\n    return xs[-1]\n");
    sandbox.commit();
    sandbox.git(&["switch", "-q", "-c", "work"]);
    sandbox.write("lab.py", "# TODO(2026-02-01): test this\ndef last(xs):\n    return xs[len(xs)]\n");
    sandbox.commit();
    let trace = "Traceback (most recent call last):\n  File \"lab.py\", line 3, in last\nIndexError: list index out of range\n";
    assert_eq!(sandbox.run_with_input(&["tutor", "record"], trace).status, 0);
    let mut editor = Editor::start(&sandbox);
    editor.settle();
    let told = || {
        let promises = sandbox.json(&["promises", "list", "--all"]);
        let id = promises["promises"][0]["id"].as_str().unwrap();
        [succeed(&sandbox, &["promises", "show", id]), succeed(&sandbox, &["tutor", "progress"])]
    };
    let before = told();
    for branch in ["main", "work"] {
        sandbox.git(&["switch", "-q", branch]);
        editor.settle();
        assert_eq!(told(), before, "on {branch}");
    }
    assert!(!history(&sandbox).contains("possibly done"));

    sandbox.git(&["switch", "-q", "-c", "tested"]);
    replace_in(&sandbox, "lab.py", "# TODO(2026-02-01): test this", "");
    assert_holds(&told()[0], &["Its line was deleted"]);
}
