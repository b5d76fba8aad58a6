//! Questions about deadlines and plans, which need no LLM.

use super::{add, assignment, column, due, say};
use crate::{
    recall::{assert_holds, with_llm},
    support::Sandbox,
};

#[test]
fn questions_about_dates_are_answered_by_look_up_and_remembered() {
    let mut sandbox = Sandbox::new();
    let server = with_llm(&mut sandbox, []);
    let events = [
        assignment(0, "Reading", "20260227"),
        assignment(1, "Essay [ENG1]", "20260303"),
        assignment(2, "Lab [CS1]", "20260308"),
        assignment(3, "Quiz [CS1]", "20260310"),
        "UID:l|SUMMARY:Lecture|DTSTART:20260302T090000|DURATION:PT1H|RRULE:FREQ=WEEKLY".to_owned(),
    ];
    add(&sandbox, "Canvas", &events, &[]);
    for (question, expected) in [
        ("what is due this week?", "Essay Lab"),
        ("What's due tomorrow", "Essay"),
        ("what is due next week?", "Quiz"),
        ("anything due by Friday?", "Essay"),
        ("which deadlines do I have in the next 10 days?", "Essay Lab Quiz"),
        ("what is due in CS1 this month?", "Lab Quiz"),
        ("what is my next deadline?", "Essay"),
        ("when is the quiz?", "Quiz"),
        ("what's on today?", "Lecture:"),
        ("what was due last week?", "Reading:"),
        ("is anything overdue?", "Reading:"),
    ] {
        let page = sandbox.json(&["ask", question]);
        let titles =
            column(&page["evidence"], "text").into_iter().map(|text| text.split(' ').next().unwrap());
        assert_eq!(Vec::from_iter(titles).join(" "), expected, "{question}");
        assert!(!page["text"].as_str().unwrap().contains("I do not know"), "{question}");
    }
    assert_eq!(say(&sandbox, &["ask", "what should I do today?"]), say(&sandbox, &["brief"]));
    assert_holds(&say(&sandbox, &["ask", "when is the rent due?"]), &["I do not know"]);
    assert!(server.received().is_empty());
    say(&sandbox, &["profile", "club", "Chess Club"]);
    assert_holds(
        &say(&sandbox, &["ask", "which clubs am I in?", "--show-prompt"]),
        &["You belong to Chess Club"],
    );
    let exchanges = say(&sandbox, &["memory", "list", "--kind", "exchange"]);
    assert_holds(
        &exchanges,
        &["13 of 13", "Asked \"what is due this week?\". 2 things", "rent due?\". I do not know"],
    );
}

#[test]
fn a_promise_is_closed_from_the_brief_or_hidden_in_it() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.md", "- I will send Dana the audit report by 4 March.\n");
    say(&sandbox, &["promises", "add", "notes.md", "--me", "Sam"]);
    let id = sandbox.json(&["brief"])["items"][0]["id"].as_str().unwrap().to_owned();
    say(&sandbox, &["brief", "dismiss", &id]);
    assert!(due(&sandbox).is_empty());
    assert_holds(&say(&sandbox, &["brief", "--why"]), &["Dismissed", &id]);
    say(&sandbox, &["brief", "undo", &id]);
    assert_eq!(due(&sandbox).len(), 1);
    say(&sandbox, &["brief", "done", &id]);
    assert!(due(&sandbox).is_empty());
    assert_eq!(sandbox.json(&["promises", "list", "--all"])["promises"][0]["state"], "done");
}
