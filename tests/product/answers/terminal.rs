//! Learning, filling and reviewing from the command line.

use std::fs;

use super::{FORM, assert_holds, assert_refused, company, each};
use crate::support::Sandbox;

#[test]
fn a_run_opens_with_a_summary_and_ends_with_what_is_left() {
    let text = company().run(&["answers", "fill", "form.csv", "--out", "copy.csv"]).stdout;
    let summary = "5 questions.\nRelevant: profile.md and documents.csv.\nMissing documents: ISO 9001.\n";
    assert!(text.starts_with(summary), "{text}");
    assert_holds(
        &text,
        &[
            "2 filled, 1 to review, 2 gaps.",
            "Attach: iso.pdf (ISO 27001 certificate expires on 2026-03-20, in 18 days)",
            "Still blank (a gap): 3 and 5",
            "Still blank (needs review): 2",
        ],
    );
}

#[test]
fn an_empty_memory_fills_nothing_and_says_how_to_begin() {
    let sandbox = Sandbox::new();
    sandbox.write("form.csv", FORM);
    assert_holds(
        &sandbox.run(&["answers", "fill", "form.csv"]).stdout,
        &["precedent answers learn", "0 filled"],
    );
}

#[test]
fn a_review_that_is_refused_approves_nothing() {
    let sandbox = company();
    sandbox.run(&["answers", "fill", "form.csv"]);
    assert_refused(&sandbox, &["review", "form.csv", "--approve-all"], "Its review is form.review.md");
    assert_refused(&sandbox, &["review", "form.review.md", "--approve-all", "--out", "a.xlsx"], "in .csv");
    assert_holds(&sandbox.run(&["answers", "review", "form.review.md"]).stdout, &["2 filled"]);
}

/// A filled form whose last gap has been given `answer`, and the text of its review file.
fn with_typed(answer: &str) -> (Sandbox, String) {
    let sandbox = company();
    sandbox.json(&["answers", "fill", "form.csv"]);
    let text = sandbox.read("form.review.md").replace("escrow?\n\n", &format!("escrow?\n\n{answer}"));
    (sandbox, text)
}

#[test]
fn filling_again_keeps_what_was_typed_however_it_is_spaced_or_headed() {
    for (answer, space) in [("Yes, on request.", "\u{a0}"), ("Yes.\n\n### 1. Deposits\n\nOn request.", " ")] {
        let (sandbox, text) = with_typed(answer);
        sandbox.write("form.review.md", text.replace(' ', space));
        sandbox.json(&["answers", "fill", "form.csv"]);
        let review = sandbox.json(&["answers", "review", "form.review.md"]);
        assert_eq!(each(&review, "answer")[4], answer.replace(' ', space));
    }
}

#[test]
fn filling_again_is_refused_while_a_typed_answer_cannot_be_read() {
    let (sandbox, text) = with_typed("Yes, on request.");
    let line = text.lines().position(|line| line.starts_with("### 5.")).unwrap() + 1;
    let without_status = text[..text.rfind("> **Gap").unwrap()].to_owned();
    for (damaged, line) in [(without_status, line), (text.replace("### 5.", "5."), line + 4)] {
        sandbox.write("form.review.md", &damaged);
        assert_refused(&sandbox, &["fill", "form.csv"], &format!("form.review.md:{line}: this question's"));
        assert_eq!(sandbox.read("form.review.md"), damaged);
    }
}

#[test]
fn a_typed_answer_follows_its_question_and_is_not_dropped_with_it() {
    let (sandbox, text) = with_typed("Yes, on request.");
    sandbox.write("form.review.md", text);
    sandbox.write("form.csv", FORM.replace("5,Do you", "5,Legal name,\n6,Do you"));
    sandbox.json(&["answers", "fill", "form.csv"]);
    let review = sandbox.json(&["answers", "review", "form.review.md"]);
    assert_eq!(each(&review, "answer")[4..], ["Harrow Lane Software Ltd", "Yes, on request."]);

    sandbox.write("form.csv", FORM.replace("escrow", "training"));
    assert_refused(&sandbox, &["fill", "form.csv"], "does not ask question 6");
    sandbox.json(&["answers", "review", "form.review.md", "--approve", "6"]);
    assert_eq!(each(&sandbox.json(&["answers", "fill", "form.csv"]), "answer")[4], "");
}

#[test]
fn the_original_is_never_written() {
    let sandbox = company();
    assert_refused(&sandbox, &["fill", "form.csv", "--out", "./form.csv"], "the original is never changed");
    assert_refused(&sandbox, &["fill", "form.csv", "--out", "copy.xlsx"], "end its name in .csv");
    assert_eq!(sandbox.read("form.csv"), FORM);
}

#[test]
fn a_csv_file_is_answered_as_it_was_saved() {
    let sandbox = company();
    sandbox.write(
        "form.csv",
        b"Caf\xc3\xa9 survey;;\r\n\r\nNo;Question;Answer\r\n1;Telephone;\r\n2;\"Caf\xc3\xa9s; how many?\";\r\n",
    );
    sandbox.json(&["answers", "fill", "form.csv", "--out", "copy.csv"]);
    let expected = b"Caf\xc3\xa9 survey;;\r\n\r\nNo;Question;Answer\r\n1;Telephone;'+44 113 496 0100\r\n2;\"Caf\xc3\xa9s; how many?\";\r\n";
    assert_eq!(fs::read(sandbox.path("copy.csv")).unwrap(), expected);
}

#[test]
fn a_form_from_elsewhere_is_reviewed_in_the_workspace() {
    let sandbox = company();
    let form = sandbox.scratch.join("download.csv");
    fs::write(&form, FORM).unwrap();
    assert_eq!(
        sandbox.json(&["answers", "fill", form.to_str().unwrap()])["review_file"],
        "download.review.md"
    );
    sandbox.json(&["answers", "review", "download.review.md", "--out", "copy.csv"]);
    assert_holds(&sandbox.read("copy.csv"), &["Headcount,46"]);
}

#[test]
fn a_conversation_approves_edits_and_skips() {
    let sandbox = company();
    sandbox.json(&["answers", "fill", "form.csv"]);
    let typed = "a\ne\nYes, for 35 days.\ntoo long\ns\nq\n";
    let outcome = sandbox.run_with_input(&["answers", "review", "form.review.md", "-i"], typed);
    assert_holds(&outcome.stderr, &["cited: Employees: 46 (profile.md:4"]);
    assert_holds(&sandbox.read("form.review.md"), &["Yes, for 35 days.\n\nReason: too long"]);
    let states = ["approved", "approved", "gap", "filled", "gap"];
    assert_eq!(each(&sandbox.json(&["answers", "review", "form.review.md"]), "state"), states);
    assert_eq!(each(&sandbox.json(&["answers", "fill", "form.csv"]), "answer")[1], "Yes, for 35 days.");
    assert_refused(&sandbox, &["review", "form.review.md", "--approve", "5"], "has no answer to approve");
    assert_refused(&sandbox, &["review", "profile.md"], "no review file");
}

#[test]
fn a_file_that_cannot_be_read_leaves_the_memory_as_it_was() {
    let sandbox = company();
    sandbox.write("profile.md", "Employees: 1");
    assert_refused(&sandbox, &["learn", "profile.md", "absent.pdf"], "cannot learn from absent.pdf");
    assert_eq!(each(&sandbox.json(&["answers", "fill", "form.csv"]), "answer")[0], "46");
}

#[test]
fn what_is_learnt_can_be_searched_moved_and_forgotten() {
    let sandbox = company();
    sandbox.json(&["answers", "fill", "form.csv"]);
    sandbox.json(&["answers", "review", "form.review.md", "--edit", "5", "Yes, on request."]);
    let other = Sandbox::new();
    other.write("form.csv", FORM);
    other.write("export.json", sandbox.run(&["memory", "export"]).stdout);
    other.json(&["memory", "import", "export.json"]);
    assert_eq!(each(&other.json(&["answers", "fill", "form.csv"]), "answer")[4], "Yes, on request.");
    let found = other.json(&["memory", "search", "escrow"]);
    other.json(&["memory", "forget", found["memories"][0]["id"].as_str().unwrap()]);
    assert_eq!(each(&other.json(&["answers", "fill", "form.csv"]), "status")[4], "gap");
}

#[test]
fn an_expiring_document_is_flagged_on_its_line_and_in_the_brief() {
    let sandbox = company();
    let checked = sandbox.run(&["--format", "json", "check"]);
    let finding = &checked.json()["findings"][0];
    assert_eq!(
        (checked.status, finding["path"].as_str(), finding["line"].as_u64()),
        (0, Some("documents.csv"), Some(2))
    );
    assert_holds(
        &sandbox.run(&["explain", finding["id"].as_str().unwrap()]).stdout,
        &["An expired document is not held"],
    );
    assert_holds(&sandbox.run(&["brief"]).stdout, &["ISO 27001 certificate"]);
}
