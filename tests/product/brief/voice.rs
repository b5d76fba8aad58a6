//! The friendly voice, and the guards on it.

use precedent_llm::scripted::Reply;
use serde_json::json;

use super::{add, assignment, say};
use crate::{
    recall::{assert_holds, with_llm},
    support::Sandbox,
};

const GOOD: &str = "Good morning! Your essay is due tomorrow, and the lab follows on Friday 6 March.";

fn says(message: &str) -> Reply {
    Reply::says(json!({"mentions": ["L1"], "message": message}))
}

fn student() -> Sandbox {
    let sandbox = Sandbox::new();
    add(&sandbox, "Canvas", &[assignment(1, "Essay", "20260303"), assignment(2, "Lab", "20260306")], &[]);
    sandbox
}

#[test]
fn only_a_request_calls_the_model_and_the_lines_stay_as_they_are() {
    let mut sandbox = student();
    let server = with_llm(&mut sandbox, [says(GOOD)]);
    say(&sandbox, &["brief", "--why"]);
    say(&sandbox, &["brief", "--show-prompt"]);
    assert!(server.received().is_empty());
    let text = say(&sandbox, &["brief", "--friendly"]);
    assert!(text.starts_with(GOOD));
    assert_holds(&text, &["Essay: due tomorrow  [Canvas]"]);
    sandbox.write("precedent.toml", "[llm]\nenabled = false\n");
    assert_holds(
        &say(&sandbox, &["brief", "--friendly"]),
        &["plain brief, because precedent.toml turns the LLM off"],
    );
    assert_eq!(server.received().len(), 1);
}

#[test]
fn the_prompt_holds_no_history() {
    let sandbox = student();
    let prompt = || sandbox.json(&["brief", "--show-prompt"])["body"]["messages"].clone();
    let before = prompt();
    add(
        &sandbox,
        "Old",
        &Vec::from_iter((0..200).map(|number| assignment(number, "Old work", "20260101"))),
        &[],
    );
    say(&sandbox, &["ask", "what is due this week?"]);
    assert_eq!(prompt(), before);
}

#[test]
fn a_reply_that_invents_or_plays_down_is_rejected() {
    for (message, cause) in [
        ("Your essay is due on Thursday.", "Thursday"),
        ("Your essay is due at 14:45.", "14:45"),
        ("Send the essay to Professor Adams.", "Professor"),
        ("The lab is on Friday.", "most urgent line"),
        ("The essay can wait.", "plays down"),
        ("Read up for the essay at https://example.com today.", "link"),
    ] {
        let mut sandbox = student();
        let server = with_llm(&mut sandbox, [says(message), says(GOOD)]);
        assert_eq!(sandbox.json(&["brief", "--friendly"])["opening"], GOOD, "{message}");
        assert_holds(&server.received()[1].body["messages"][3].to_string(), &[cause]);
    }
    let mut sandbox = student();
    with_llm(&mut sandbox, vec![says("The essay is due on Thursday."); 4]);
    let text = say(&sandbox, &["brief", "--friendly"]);
    assert!(text.contains("This is the plain brief") && !text.contains("Thursday"), "{text}");
}
