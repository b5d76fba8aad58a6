//! Explaining a student's mistake.

use super::*;

const LAB: &str = "def total(prices):\n    result = 0\n    for i in range(len(prices) + 1):\n        result += prices[i]\n    return result\n";

/// A student who failed in this way in four earlier files, and has now typed it in `lab.py`.
pub(super) fn student() -> (Sandbox, String) {
    let mut sandbox = Sandbox::new();
    for (day, name) in ["oldest", "second", "third", "latest"].into_iter().enumerate() {
        sandbox.today = format!("2026-03-0{}", day + 1);
        sandbox.write(&format!("{name}.py"), LAB.replace("total", name));
        let trace = format!(
            "Traceback (most recent call last):\n  File \"{name}.py\", line 4, in {name}\n    \
             result += prices[i]\nIndexError: list index out of range\n"
        );
        assert_eq!(sandbox.run_with_input(&["tutor", "record"], &trace).status, 0);
    }
    sandbox.write("lab.py", LAB);
    let id = sandbox.json(&["check", "lab.py"])["findings"][0]["id"].as_str().unwrap().to_owned();
    (sandbox, id)
}

pub(super) fn tutors(text: &str) -> Reply {
    Reply::says(
        json!({"evidence": ["E1", "E3"], "explanation": text, "steps": ["Which value does `i` take last?"]}),
    )
}

#[test]
fn the_page_builds_on_three_attempts_and_the_hints_with_no_llm() {
    let (sandbox, id) = student();
    let text = sandbox.run(&["explain", &id]).stdout;
    assert_holds(
        &text,
        &["# Index past the end", "latest()", "third()", "second()", "## Hints so far", "count from 0"],
    );
    assert_eq!(text.matches("memory `").count(), 3, "{text}");
    assert!(!text.contains("oldest()") && !text.contains("range(len(prices))"), "{text}");
}

#[test]
fn a_solution_is_rejected_and_never_shown() {
    let (mut sandbox, id) = student();
    let solution = || tutors("Write `range(len(prices))` on that line.");
    let server = with_llm(&mut sandbox, [solution(), solution(), solution(), solution()]);
    let text = sandbox.run(&["explain", &id]).stdout;
    assert_holds(&text, &["Written from the evidence alone", "writes code"]);
    assert!(!text.contains("range(len(prices))"), "{text}");
    assert_holds(
        &server.received()[0].body["messages"][1].to_string(),
        &["latest()", "The hints seen so far"],
    );

    server.then([solution(), tutors("Picture a row of three lockers, numbered from zero.")]);
    let text = sandbox.run(&["explain", &id]).stdout;
    assert_holds(
        &text,
        &["numbered from zero. [1, 3]", "1. Which value does `i` take last?", "Worded by `first`"],
    );
}

#[test]
fn a_cap_on_hints_holds_for_the_page_too() {
    let (mut sandbox, id) = student();
    let server = with_llm(&mut sandbox, []);
    sandbox.write("precedent.toml", "[tutor]\nmax_hint = 'question'");
    let text = sandbox.run(&["explain", &id]).stdout;
    assert!(text.contains("limits how far hints go") && !text.contains("count from 0"), "{text}");
    assert!(server.received().is_empty());
}

#[test]
fn nothing_is_remembered_of_an_untitled_buffer() {
    let (mut sandbox, _) = student();
    with_llm(&mut sandbox, [tutors("Picture a row of three lockers, numbered from zero.")]);
    let mut editor = Editor::start(&sandbox);
    editor.open_with("untitled:1.py", LAB);
    assert_eq!(explain_in(&mut editor, "untitled:1.py")["model"], "first");
    assert!(!any_file_holds(&sandbox.home.join("workspaces"), "lockers"));
}

#[test]
fn a_rule_has_a_page_and_a_wrong_name_gets_help() {
    let (sandbox, id) = student();
    assert_holds(&sandbox.run(&["explain", "index-past-end"]).stdout, &["(Python)", "(Java)", "## Flagged"]);
    assert_holds(
        &sandbox.run(&["explain", "tutor/index-past-en"]).stderr,
        &["Did you mean `tutor/index-past-end`"],
    );
    assert_holds(&sandbox.run(&["explain", "000000"]).stderr, &[&id]);
}

#[test]
fn a_resolved_attempt_reaches_a_prompt_only_marked_so() {
    let (sandbox, id) = student();
    if !crate::support::has_tool("python3") {
        return;
    }
    sandbox
        .write("latest.py", LAB.replace("total", "latest").replace(" + 1", "") + "print(latest([1, 2]))\n");
    assert_eq!(sandbox.run(&["run", "latest.py"]).status, 0);
    for command in [["explain", &id], ["ask", "how did latest fail?"]] {
        let messages = &sandbox.json(&[&command[..], &["--show-prompt"]].concat())["body"]["messages"];
        let data: Value = serde_json::from_str(messages[1]["content"].as_str().unwrap()).unwrap();
        let evidence = data["evidence"].as_array().unwrap();
        let attempt =
            evidence.iter().find(|it| it["kind"] == "attempt" && it["text"].to_string().contains("latest"));
        assert_eq!(attempt.unwrap()["state"], "resolved");
    }
}
