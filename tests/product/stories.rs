//! The stories in `tests/stories`: small forms, minutes and calendars, each with its right result.
//!
//! Today is 6 October 2026. A story says why its result is right, then has these lines, then files that each start
//! with `-- PATH --`:
//!
//! - `run: ARGUMENTS` is a command that must succeed, and `try: ARGUMENTS` one that may refuse.
//! - `expect: no|one|some LIST where FIELD ~ REGEX & FIELD !~ REGEX` tests a list in the last reply's JSON, or
//!   `reply`, `replies` or `files`. The field `all` is the whole row. `or: ...` is another way to meet it.
//! - `zone: NAME` is the time zone from here on, in place of Europe/London.

use std::fs;

use regex::{Regex, RegexBuilder};
use serde_json::{Value, json};

use crate::support::{Sandbox, repository};

fn flat(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(all) => Vec::from_iter(all.iter().map(flat)).join("\n"),
        Value::Object(all) => Vec::from_iter(all.values().map(flat)).join("\n"),
        other => other.to_string(),
    }
}

fn meets(row: &Value, condition: &str) -> bool {
    let [field, operator, pattern] = Vec::from_iter(condition.splitn(3, ' '))[..] else {
        panic!("{condition}")
    };
    let pattern =
        RegexBuilder::new(pattern).case_insensitive(true).dot_matches_new_line(true).build().unwrap();
    pattern.is_match(&flat(if field == "all" { row } else { &row[field] })) == (operator == "~")
}

fn holds(expectation: &str, replies: &[Value], sandbox: &Sandbox) -> bool {
    let [count, list, _, conditions] = Vec::from_iter(expectation.splitn(4, ' '))[..] else {
        panic!("{expectation}")
    };
    let last = replies.last().unwrap();
    let rows = match list {
        "files" => Vec::from_iter(
            sandbox.files().iter().map(|path| json!({"path": path, "text": sandbox.read(path)})),
        ),
        "reply" => vec![last.clone()],
        "replies" => replies.to_vec(),
        _ => last[list].as_array().unwrap().clone(),
    };
    let found = rows.iter().filter(|row| conditions.split(" & ").all(|it| meets(row, it))).count();
    matches!((count, found), ("no", 0) | ("one", 1) | ("some", 1..))
}

fn faults_of(story: &str) -> Vec<String> {
    let (mut sandbox, mut replies, mut faults) = (Sandbox::new(), Vec::new(), Vec::new());
    sandbox.today = "2026-10-06".to_owned();
    sandbox.environment.push(("TZ".to_owned(), "Europe/London".to_owned()));
    let file = Regex::new(r"(?m)^-- (.+) --\n").unwrap();
    let mut texts = file.split(story);
    let steps = texts.next().unwrap().replace("\nor: ", " || ");
    file.captures_iter(story).zip(texts).for_each(|(name, text)| sandbox.write(&name[1], text));
    for (key, value) in steps.lines().filter_map(|line| line.split_once(": ")) {
        match key {
            "zone" => sandbox.environment.push(("TZ".to_owned(), value.to_owned())),
            "run" | "try" => {
                let words = shlex::split(&format!("--format json {value}")).unwrap();
                let outcome = sandbox.run(&Vec::from_iter(words.iter().map(String::as_str)));
                assert!(outcome.status == 0 || key == "try", "{value}: {outcome:#?}");
                replies.push(if outcome.status == 0 {
                    outcome.json()
                } else {
                    json!({"error": outcome.stderr + &outcome.stdout})
                });
            }
            "expect" if !value.split(" || ").any(|it| holds(it, &replies, &sandbox)) => {
                faults.push(format!("expected {value}, after {:#}", replies.last().unwrap()));
            }
            _ => {}
        }
    }
    assert!(steps.contains("\nexpect: "), "it expects nothing");
    faults
}

fn check(feature: &str) {
    let files = fs::read_dir(repository().join("tests/stories")).unwrap().map(|entry| entry.unwrap());
    let files = Vec::from_iter(files.filter(|it| it.file_name().to_string_lossy().starts_with(feature)));
    assert!(!files.is_empty());
    for file in files {
        let faults = faults_of(&fs::read_to_string(file.path()).unwrap().replace("\r\n", "\n"));
        assert!(faults.is_empty(), "{}: {}", file.path().display(), faults.join("\n"));
    }
}

#[test]
fn of_answers() {
    check("answers");
}

#[test]
fn of_promises() {
    check("promises");
}

#[test]
fn of_the_brief() {
    check("brief");
}
