//! A student's days in the editor, from a first failure to a relapse.

use serde_json::{Value, json};

use super::has_python;
use crate::support::{Editor, Sandbox, has_tool};

struct Story {
    first: (&'static str, &'static str),
    /// The same mistake under other names.
    again: (&'static str, &'static str),
    fix: (&'static str, &'static str),
    rule: &'static str,
}

/// A personal rule, so that nothing but the memory can bring its hint.
const PYTHON: Story = Story {
    first: (
        "lab1.py",
        "def factorial(n):\n    if n == 1:\n        return 1\n    return n * factorial(n - 1)\n\nprint(factorial(0))\n",
    ),
    again: (
        "lab2.py",
        "def stars(k):\n    if k == 1:\n        return '*'\n    return '*' + stars(k - 1)\n\nprint(stars(0))\n",
    ),
    fix: ("n == 1", "n <= 1"),
    rule: "tutor/base-case-missed",
};

const JAVA: Story = Story {
    first: (
        "Lab1.java",
        "class Lab1 {\n  static int factorial(int n) {\n    if (n == 1) return 1;\n    return n * factorial(n - 1);\n  }\n  public static void main(String[] a) { factorial(0); }\n}\n",
    ),
    again: (
        "Lab2.java",
        "class Lab2 {\n  static int sum(int k) {\n    if (k == 1) return 1;\n    return k + sum(k - 1);\n  }\n  public static void main(String[] a) { sum(0); }\n}\n",
    ),
    fix: ("n == 1", "n <= 1"),
    rule: "tutor/base-case-missed",
};

fn state(sandbox: &Sandbox) -> Value {
    sandbox.json(&["tutor", "progress"])["mistakes"][0]["state"].clone()
}

fn tell(story: &Story) {
    let ((first, first_text), (again, again_text)) = (story.first, story.again);
    let mut sandbox = Sandbox::new();
    sandbox.today = "2026-03-03".to_owned();
    sandbox.write(first, first_text);
    let mut editor = Editor::start(&sandbox);
    editor.open(first);
    assert!(editor.settle().is_empty() && editor.lenses(first).is_empty(), "no failure yet, so silence");

    let failed = sandbox.json(&["run", first]);
    assert_eq!(format!("tutor/{}", failed["mistakes"][0]["kind"].as_str().unwrap()), story.rule);
    editor.diagnostics_when(first, |found| found.len() == 1);
    drop(editor);

    sandbox.today = "2026-03-05".to_owned();
    let mut editor = Editor::start(&sandbox);
    editor.open_with(again, "");
    editor.open(first);
    editor.set_text(again, again_text);
    let found = editor.diagnostics(again);
    assert_eq!(found[0]["code"], story.rule);
    assert!(found[0]["message"].as_str().unwrap().starts_with("Same slip as in factorial() on Tuesday"));
    assert!(editor.place(&found[0]["relatedInformation"][0]["location"]).starts_with(first));
    assert_eq!(sandbox.files(), [first], "the new file is unsaved, and nothing else was written");

    editor.replace(first, story.fix.0, story.fix.1);
    editor.save(first);
    let lens = editor.lenses(first).remove(0);
    let passed = editor.execute("precedent.run", lens["command"]["arguments"][0].clone());
    assert_eq!((&passed["outcome"], &passed["resolved"]), (&json!("pass"), &json!(["base-case-missed"])));
    assert_eq!(state(&sandbox), "resolved");
    assert!(editor.diagnostics(first).is_empty());

    editor.save(again);
    let relapsed = sandbox.json(&["run", again]);
    assert_eq!((&relapsed["mistakes"][0]["repeats"], state(&sandbox)), (&json!(1), json!("relapsed")));
    let hints: Vec<_> = (0..2)
        .map(|_| {
            let id = editor.settle().remove(0).1["data"]["id"].clone();
            editor.execute("precedent.tutor.nextHint", json!({ "uri": editor.uri(again), "id": id }))["hint"]
                .to_string()
        })
        .collect();
    assert!(hints[0].contains("You fixed it with") && hints[0].contains("n <= 1"), "{}", hints[0]);
    assert!(hints[1].contains("Your base case still does not stop when `k == 0`"), "{}", hints[1]);
}

#[test]
fn the_whole_story_in_python() {
    if has_python() {
        tell(&PYTHON);
    }
}

#[test]
fn the_whole_story_in_java() {
    if has_tool("javac") {
        tell(&JAVA);
    }
}

#[test]
fn a_learner_is_reminded_in_another_assignment() {
    let stories = [(PYTHON, has_python()), (JAVA, has_tool("javac"))];
    for (story, _) in stories.into_iter().filter(|(_, is_installed)| *is_installed) {
        let mut sandbox = Sandbox::new();
        sandbox.write(story.first.0, story.first.1);
        sandbox.json(&["run", story.first.0]);
        let first_folder = std::mem::replace(&mut sandbox.root, sandbox.scratch.join("week2"));
        sandbox.write(story.again.0, story.again.1);
        let mut editor = Editor::start(&sandbox);
        editor.open(story.again.0);
        assert!(editor.settle().is_empty(), "other people's workspaces stay apart");

        sandbox.write_user_settings("learner = true");
        let message = editor.settle().remove(0).1["message"].to_string();
        assert!(
            message.contains(&format!("in factorial() of {}", first_folder.file_name().unwrap().display())),
            "{message}"
        );
        assert!(editor.hover(story.again.0, "k == 1").unwrap().contains(story.first.0));

        // Getting it right here resolves the failure there, once that code is gone.
        sandbox.write(story.again.0, story.again.1.replace("k == 1", "k <= 1"));
        assert_eq!(sandbox.json(&["run", story.again.0])["resolved"], json!([]));
        std::fs::remove_file(first_folder.join(story.first.0)).unwrap();
        assert_eq!(sandbox.json(&["run", story.again.0])["resolved"], json!(["base-case-missed"]));
        sandbox.root = first_folder;
        assert_eq!(state(&sandbox), "resolved");
    }
}

#[test]
fn fresh_test_reports_are_picked_up_only_while_awake() {
    let report = "<testsuite><testcase classname='LabTest' name='last'><error>java.lang.ArrayIndexOutOfBoundsException\n\
        \tat LabTest.last(LabTest.java:2)\n</error></testcase></testsuite>";
    for (settings, failures) in [("", 0), ("learner = true", 1)] {
        let sandbox = Sandbox::new();
        sandbox.write_user_settings(settings);
        sandbox.write("pom.xml", "<project/>");
        sandbox.write(".gitignore", "target/");
        sandbox.write("src/Lab.java", "class Lab {\n  static int last(int[] a) { return a[a.length]; }\n}\n");
        sandbox.write("src/LabTest.java", "class LabTest {\n  void last() { Lab.last(new int[1]); }\n}\n");
        let mut editor = Editor::start(&sandbox);
        editor.open("src/Lab.java");
        editor.settle();
        sandbox.write("target/surefire-reports/TEST-LabTest.xml", report);
        editor.settle();
        editor.settle();
        let progress = editor.execute("precedent.tutor.progress", json!({}));
        let attempts = progress["mistakes"][0]["attempts"].as_array().cloned().unwrap_or_default();
        assert_eq!(attempts.len(), failures);
        assert!(attempts.iter().all(|attempt| attempt["path"] == "src/Lab.java" && attempt["line"] == 2));
    }
}

#[test]
fn a_captured_failure_is_recorded_from_its_own_folder() {
    let sandbox = Sandbox::new();
    for week in ["week1", "week2"] {
        sandbox.write(&format!("{week}/main.py"), "print(totl)\n");
    }
    let mut editor = Editor::start(&sandbox);
    let text = "Traceback (most recent call last):\n  File \"main.py\", line 1, in <module>\nNameError: name 'totl' is not defined\n";
    let told = editor.execute("precedent.record", json!({ "uri": editor.uri("week2"), "text": text }));
    assert_eq!(told["mistakes"][0]["path"], "week2/main.py");
}
