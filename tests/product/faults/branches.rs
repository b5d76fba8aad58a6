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
    let mut told = succeed(sandbox, &["api", "history"]) + &succeed(sandbox, &["api", "consumers"]);
    let listed = sandbox.json(&["memory", "list", "--past", "--limit", "1000"]);
    let ids = BTreeSet::from_iter(listed["memories"].as_array().unwrap().iter().map(|it| it["id"].as_str()));
    told.extend(ids.into_iter().map(|id| succeed(sandbox, &["memory", "show", id.unwrap()])));
    told + &succeed(sandbox, &["memory", "log", "--limit", "1000"])
}

/// Each value of a fact that has stopped holding, as its text and its last day.
fn past_values(sandbox: &Sandbox) -> Vec<String> {
    column(&memory_file(sandbox), "SELECT text || ' until ' || valid_to FROM facts WHERE valid_to NOT NULL")
}

/// Runs git, and lets Precedent see the result.
fn look_after(sandbox: &Sandbox, git: &[&str]) {
    sandbox.git(git);
    succeed(sandbox, &["api", "list"]);
}

fn readers_of(sandbox: &Sandbox, field: &str) -> usize {
    sandbox.json(&["api", "consumers"])["consumers"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["field"] == field)
        .count()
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
    assert!(!told.contains("unsaved") && !told.contains("no longer"), "{told}");
    assert!(!succeed(sandbox, &["api", "history"]).contains("removed"), "{told}");
    assert_eq!(past_values(sandbox), [""; 0]);
}

#[test]
fn a_branch_switch_in_mid_edit() {
    let sandbox = two_branches();
    let mut editor = in_mid_edit(&sandbox);
    let before = history(&sandbox);
    for branch in ["syllabus", "main", "syllabus", "main"] {
        sandbox.git(&["switch", "-q", branch]);
        editor.settle();
        let counts = [readers_of(&sandbox, "credits"), readers_of(&sandbox, "syllabus")];
        assert_eq!(counts, if branch == "main" { [1, 0] } else { [0, 1] });
        assert_eq!(past_values(&sandbox), [""; 0], "on {branch}");
    }
    assert_no_false_history(&sandbox, editor);
    assert_eq!(history(&sandbox), before);
}

#[test]
fn a_stash_takes_away_and_brings_back() {
    let sandbox = campus();
    let committed = history(&sandbox);
    replace_in(&sandbox, CATALOG, "course['credits']", "course['id']");
    let edited = history(&sandbox);
    assert_holds(&edited, &["uses credits from", "but not in the files that are checked out"]);
    sandbox.git(&["stash", "-q"]);
    assert_eq!(history(&sandbox), committed);
    look_after(&sandbox, &["stash", "pop", "-q"]);
    assert_eq!((readers_of(&sandbox, "credits"), past_values(&sandbox)), (0, vec![]));
}

/// `syllabus` has been merged, and that was seen a week after its removal of `credits` was.
fn merged() -> Sandbox {
    let mut sandbox = two_branches();
    succeed(&sandbox, &["api", "list"]);
    look_after(&sandbox, &["switch", "-q", "syllabus"]);
    sandbox.today = "2026-03-09".to_owned();
    look_after(&sandbox, &["checkout", "-q", "-B", "main"]);
    sandbox
}

#[test]
fn a_dependency_ends_when_its_removal_lands_and_can_begin_again() {
    let sandbox = merged();
    let ended = past_values(&sandbox);
    assert!(
        !ended.is_empty()
            && ended.iter().all(|it| it.contains("uses credits") && it.ends_with("API until 2026-03-02")),
        "{ended:?}"
    );
    replace_in(&sandbox, CATALOG, "course['syllabus']", "course['credits'], course['syllabus']");
    sandbox.commit();
    assert_eq!((readers_of(&sandbox, "credits"), past_values(&sandbox)), (1, ended));
}

#[test]
fn a_bisection_and_an_old_branch_leave_the_history_as_it_was() {
    let sandbox = merged();
    // A commit that is seen late dates an API's change more exactly, which is not false.
    look_after(&sandbox, &["switch", "-q", "--detach", "main~"]);
    sandbox.git(&["switch", "-q", "main"]);
    let (before, ended) = (history(&sandbox), past_values(&sandbox));
    let moves: [&[&str]; 5] = [
        &["bisect", "start", "main", "main~2"],
        &["switch", "-q", "--detach", "main~2"],
        &["bisect", "reset"],
        &["switch", "-q", "-c", "old", "main~2"],
        &["switch", "-q", "main"],
    ];
    for (git, is_past) in moves.into_iter().zip([true, true, false, true, false]) {
        sandbox.git(git);
        assert_eq!(
            [readers_of(&sandbox, "credits"), readers_of(&sandbox, "syllabus")],
            [is_past.into(), usize::from(!is_past)]
        );
        assert_eq!(past_values(&sandbox), ended, "after {git:?}");
    }
    assert_eq!(history(&sandbox), before);
}

#[test]
fn what_only_an_old_commit_has_is_shown_and_not_remembered() {
    let sandbox = two_branches();
    sandbox.write("old.py", "# TODO(2026-02-01): test this\n");
    sandbox.commit();
    sandbox.git(&["tag", "old"]);
    sandbox.git(&["reset", "-q", "--hard", "HEAD~"]);
    sandbox.git(&["merge", "-q", "--no-edit", "syllabus", "old"]);
    sandbox.git(&["rm", "-q", "old.py"]);
    sandbox.commit();
    let facts = || [succeed(&sandbox, &["api", "consumers"]), succeed(&sandbox, &["memory", "log"])];
    let before = facts();
    sandbox.git(&["switch", "-q", "--detach", "old"]);
    assert_holds(&sandbox.run(&["check"]).stdout, &["promise/overdue"]);
    assert_eq!(readers_of(&sandbox, "credits"), 1);
    sandbox.git(&["switch", "-q", "main"]);
    assert_eq!(facts(), before);
}

#[test]
fn a_removal_that_is_reset_away_never_happened() {
    let sandbox = campus();
    let before = history(&sandbox);
    replace_in(&sandbox, CATALOG, "course['credits']", "3");
    look_after(&sandbox, &["commit", "-qam", "Stop reading credits"]);
    assert!(!past_values(&sandbox).is_empty());
    sandbox.git(&["reset", "-q", "--hard", "HEAD~"]);
    assert_eq!(history(&sandbox), before);
}

#[test]
fn a_changed_type_still_warns_after_a_visit_to_the_branch_that_meets_it() {
    let sandbox = campus();
    succeed(&sandbox, &["check"]);
    replace_in(&sandbox, COURSE, "int credits", "String credits");
    sandbox.commit();
    let rules = || {
        Vec::from_iter(
            sandbox.json(&["check"])["findings"].as_array().unwrap().iter().map(|it| it["rule"].clone()),
        )
    };
    assert_eq!(rules(), ["api/changed-type"]);
    sandbox.git(&["switch", "-q", "-c", "mended"]);
    replace_in(&sandbox, CATALOG, "course['credits']", "int(course['credits'])");
    sandbox.commit();
    assert_eq!(rules(), [""; 0]);
    sandbox.git(&["switch", "-q", "main"]);
    assert_eq!(rules(), ["api/changed-type"]);
}

#[test]
fn a_linked_checkout_switches_branches() {
    for (own, linked) in [("course-api", "e-learning"), ("e-learning", "course-api")] {
        let mut sandbox = Sandbox::with_copy_of("examples/campus");
        [own, linked].iter().for_each(|folder| sandbox.commit_in(folder));
        sandbox.git(&["-C", linked, "switch", "-q", "-c", "syllabus"]);
        match linked {
            "course-api" => replace_in(&sandbox, COURSE, "int credits", "String syllabus"),
            _ => replace_in(&sandbox, CATALOG, "course['credits']", "course['id']"),
        }
        sandbox.commit_in(linked);
        sandbox.git(&["-C", linked, "switch", "-q", "main"]);
        sandbox.root = sandbox.path(own);
        let linked = format!("../{linked}");
        succeed(&sandbox, &["api", "link", &linked]);
        let before = history(&sandbox);
        assert_holds(&before, &["uses credits"]);
        for branch in ["syllabus", "main"] {
            look_after(&sandbox, &["-C", &linked, "switch", "-q", branch]);
            assert_eq!(past_values(&sandbox), [""; 0]);
        }
        assert_eq!(history(&sandbox), before);
    }
}

#[test]
fn what_a_branch_does_to_a_promise_goes_with_it() {
    let sandbox = campus();
    sandbox.write("plan.md", "- [ ] Book the venue by 2026-04-01\n");
    sandbox.write("a.py", "# TODO(2026-04-01): test this\n");
    sandbox.write("b.py", "# TODO(2026-04-01): move E-Learning App off credits\n");
    sandbox.commit();
    let before = history(&sandbox);
    sandbox.git(&["switch", "-q", "-c", "work"]);
    replace_in(&sandbox, "plan.md", "[ ]", "[x]");
    replace_in(&sandbox, "a.py", "04-01", "05-01");
    replace_in(&sandbox, CATALOG, "course['credits']", "3");
    sandbox.commit();
    for _ in 0..2 {
        sandbox.git(&["switch", "-q", "work"]);
        assert_eq!(
            sandbox.json(&["promises", "list", "--state", "done"])["promises"].as_array().unwrap().len(),
            2
        );
        assert_holds(&succeed(&sandbox, &["promises", "list"]), &["1 May"]);
        sandbox.git(&["switch", "-q", "main"]);
        assert_eq!(history(&sandbox), before);
    }
}

#[test]
fn a_comment_that_is_stashed_or_in_conflict_stays_one_open_promise() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", "# TODO(2026-04-01): test this\n");
    sandbox.commit();
    sandbox.write("b.py", "# TODO(2026-04-01): cache the prices\n");
    let before = history(&sandbox);
    sandbox.git(&["stash", "-q", "--include-untracked"]);
    assert_eq!(history(&sandbox), before);
    sandbox.git(&["stash", "pop", "-q"]);
    sandbox.commit();

    for (branch, date) in [("work", "05-01"), ("main", "06-01")] {
        sandbox.git(&["checkout", "-q", "-B", branch, "main"]);
        replace_in(&sandbox, "a.py", "04-01", date);
        sandbox.commit();
    }
    sandbox.git(&["switch", "-q", "work"]);
    let before = history(&sandbox);
    assert!(!sandbox.git_command(&["rebase", "main"]).output().unwrap().status.success());
    assert_eq!(history(&sandbox), before);
    sandbox.git(&["rebase", "--abort"]);
    assert_eq!(history(&sandbox), before);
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
