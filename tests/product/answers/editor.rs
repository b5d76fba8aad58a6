//! The review file through the protocol.

use serde_json::{Value, json};

use super::{assert_holds, company, each};
use crate::support::{Editor, Sandbox};

const REVIEW: &str = "form.review.md";

fn reviewing(sandbox: &Sandbox) -> Editor {
    let mut editor = Editor::start(sandbox);
    let filled = editor.execute("precedent.answers.fill", json!({"uri": editor.uri("form.csv")}));
    assert_eq!(filled["uri"], editor.uri(REVIEW));
    editor.open(REVIEW);
    editor
}

fn rules(editor: &mut Editor) -> Vec<String> {
    let shown = editor.settle().into_iter().filter(|(path, _)| path == REVIEW);
    let mut rules: Vec<_> =
        shown.map(|(_, it)| it["code"].as_str().unwrap().replace("answer/", "")).collect();
    rules.sort();
    rules
}

fn take(editor: &mut Editor, title: &str) {
    let is_it = |action: &Value| action["title"].as_str().unwrap().contains(title);
    let action =
        editor.actions(REVIEW).into_iter().find(is_it).unwrap_or_else(|| panic!("no action {title}"));
    editor.apply(&action);
}

#[test]
fn gaps_and_doubts_are_diagnostics_until_they_are_approved() {
    let sandbox = company();
    let mut editor = reviewing(&sandbox);
    assert_eq!(rules(&mut editor), ["expiring", "gap", "gap", "needs-review", "unapproved", "unapproved"]);
    assert_holds(
        &editor.hover(REVIEW, "Headcount").unwrap(),
        &["✔ cited: **Employees: 46**", "`profile.md:4`"],
    );
    take(&mut editor, "Approve all");
    assert_eq!(rules(&mut editor), ["expiring", "gap", "gap", "needs-review"]);
    take(&mut editor, "Approve this answer");
    take(&mut editor, "Write the answers");
    assert_holds(
        &sandbox.read("form.filled.csv"),
        &["Headcount,46", "kept?,Yes. Backups are taken", "9001?,\n"],
    );
}

#[test]
fn an_edit_is_recorded_with_its_reason() {
    let sandbox = company();
    let mut editor = reviewing(&sandbox);
    editor.replace(REVIEW, "\n46\n", "\n47\n");
    take(&mut editor, "Add a reason");
    editor.replace(REVIEW, "\nReason: ", "\nReason: one has joined");
    take(&mut editor, "Record this edit");
    assert!(!rules(&mut editor).contains(&"unrecorded".to_owned()));
    sandbox.write("next.md", "- How many staff do you have?\n");
    let answer = &sandbox.json(&["answers", "fill", "next.md"])["answers"][0];
    assert_eq!([&answer["answer"], &answer["reused_from"]], ["47", "Headcount"]);
    assert_holds(&answer["evidence"].to_string(), &["one has joined"]);
}

#[test]
fn what_is_typed_into_a_gap_or_the_notes_is_remembered_on_saving() {
    let sandbox = company();
    sandbox.write("next.md", "- Is escrow offered?\n");
    let mut editor = reviewing(&sandbox);
    editor.replace(REVIEW, "escrow?\n\n", "escrow?\n\nYes, on request.");
    editor.replace(REVIEW, "later draft.\n", "later draft.\n\n- be brief\n");
    assert_eq!(rules(&mut editor).iter().filter(|rule| *rule == "unrecorded").count(), 2);
    assert_eq!(each(&sandbox.json(&["answers", "fill", "next.md"]), "status"), ["gap"]);
    editor.save(REVIEW);
    assert!(!rules(&mut editor).contains(&"unrecorded".to_owned()));
    assert_eq!(each(&sandbox.json(&["answers", "fill", "next.md"]), "answer"), ["Yes, on request."]);
    assert_holds(&sandbox.read("next.review.md"), &["- be brief"]);
}

#[test]
fn opening_a_review_file_teaches_nothing() {
    let sandbox = company();
    sandbox.json(&["answers", "fill", "form.csv"]);
    sandbox.write(REVIEW, sandbox.read(REVIEW).replace("escrow?\n\n", "escrow?\n\nYes."));
    let mut editor = Editor::start(&sandbox);
    editor.open(REVIEW);
    assert!(rules(&mut editor).contains(&"unrecorded".to_owned()));
}

#[test]
fn a_changed_fact_outdates_its_answer_and_the_hover_shows_the_timeline() {
    let sandbox = company();
    let mut editor = reviewing(&sandbox);
    sandbox.write("profile.md", sandbox.read("profile.md").replace("46", "51"));
    editor.execute("precedent.answers.learn", json!({"uri": editor.uri("profile.md")}));
    assert!(rules(&mut editor).contains(&"outdated".to_owned()));
    assert_holds(
        &editor.hover(REVIEW, "Headcount").unwrap(),
        &["**Employees: 51**", "earlier, from 2026-03-02: Employees: 46"],
    );
    take(&mut editor, "Fill the form again");
    assert_holds(&sandbox.read(REVIEW), &["\n51\n"]);
}
