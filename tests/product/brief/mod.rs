//! The brief, calendars and suggestions. Every feed and LLM here is a server that the test starts.

mod calendars;
mod editor;
mod feeds;
mod months;
mod questions;
mod voice;

use serde_json::Value;

use crate::support::Sandbox;

/// In each event, `|` stands for a line break.
fn ics(name: &str, events: &[impl AsRef<str>]) -> String {
    let events: String =
        events.iter().map(|event| format!("BEGIN:VEVENT|{}|END:VEVENT|", event.as_ref())).collect();
    format!("BEGIN:VCALENDAR|X-WR-CALNAME:{name}|{events}END:VCALENDAR|").replace('|', "\r\n")
}

/// As Canvas sends it.
fn assignment(number: usize, title: &str, day: &str) -> String {
    format!("UID:event-assignment-{number}|SUMMARY:{title}|DTSTART;VALUE=DATE;VALUE=DATE:{day}")
}

/// Saves a calendar outside the workspace, and adds it.
#[track_caller]
fn add(sandbox: &Sandbox, name: &str, events: &[impl AsRef<str>], options: &[&str]) -> String {
    let file = sandbox.scratch.join(format!("{name}.ics"));
    std::fs::write(&file, ics(name, events)).unwrap();
    say(sandbox, &[&["calendar", "add", file.to_str().unwrap()], options].concat())
}

/// What a command that must succeed prints.
#[track_caller]
fn say(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let outcome = sandbox.run(arguments);
    assert_eq!(outcome.status, 0, "{outcome:?}");
    outcome.stdout
}

fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap()).collect()
}

fn due(sandbox: &Sandbox) -> Vec<String> {
    column(&sandbox.json(&["brief"])["items"], "text").into_iter().map(str::to_owned).collect()
}
