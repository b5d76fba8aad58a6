//! The pages in `docs/reference`, which are made from the program and its sources.

#[cfg(unix)]
mod examples;
mod settings;

use std::{env, fs};

use crate::support::{Sandbox, repository};

const REGENERATE: &str = "UPDATE_REFERENCES=1 cargo test --test product references";

#[track_caller]
fn assert_current(name: &str, page: &str) {
    let file = repository().join("docs/reference").join(name);
    let page = format!("<!-- Generated. To update it, run: {REGENERATE} -->\n\n{page}");
    if env::var_os("UPDATE_REFERENCES").is_some() {
        fs::write(&file, &page).unwrap();
    }
    let written = fs::read_to_string(&file).unwrap_or_default();
    let same = page.lines().zip(written.lines()).take_while(|(new, old)| new == old).count();
    assert!(page == written, "docs/reference/{name} is stale from line {}. Run: {REGENERATE}", same + 1);
}

fn row(cells: &[&str]) -> String {
    cells.iter().map(|cell| format!("| {} ", cell.replace('|', r"\|"))).collect::<String>() + "|\n"
}

#[test]
fn the_settings_are_current() {
    assert_current("settings.md", &settings::page());
}

#[test]
fn the_rules_are_current() {
    let (sandbox, mut page) = (Sandbox::new(), String::new());
    page += "# Rules\n\n`precedent rules` lists these, and `precedent explain RULE` prints a rule's whole page.\n";
    let listed = sandbox.json(&["rules"]);
    let mut rules: Vec<_> = listed["rules"].as_array().unwrap().iter().collect();
    rules.sort_by_key(|rule| rule["language"].as_str());
    let mut heading = String::new();
    for rule in rules {
        let [name, title, summary] = ["rule", "title", "summary"].map(|key| rule[key].as_str().unwrap());
        let (feature, kind) = name.split_once('/').unwrap();
        let (group, name) = match rule["language"].as_str() {
            Some(language) => (
                format!("{feature}: {language}"),
                format!("[`{name}`](../../queries/{language}/{feature}/{kind}.md)"),
            ),
            None => (feature.to_owned(), format!("`{name}`")),
        };
        if group != heading {
            page += &format!("\n## {group}\n\n| Rule | Title | Meaning |\n|---|---|---|\n");
            heading = group;
        }
        page += &row(&[&name, title, summary]);
    }
    assert_current("rules.md", &page);
}

#[test]
fn the_commands_are_current() {
    let introduction = "# Commands\n\nThe help of each command. The global options, shown once, apply to all of them.\n\
        [The command line](../command-line.md) describes exit statuses and JSON.\n";
    assert_current("commands.md", &(introduction.to_owned() + &help_from(&Sandbox::new(), &[])));
}

/// The help of one command, and of all beneath it.
fn help_from(sandbox: &Sandbox, command: &[&str]) -> String {
    let outcome = sandbox.run(&[command, &["-h"]].concat());
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    let is_shown = |line: &&str| !line.trim_start().starts_with("-h, --help") && !line.starts_with("  help ");
    let parts = outcome.stdout.split("\n\n").map(|part| part.lines().filter(is_shown).collect::<Vec<_>>());
    let parts: Vec<_> = parts
        .filter(|lines| lines != &["Options:"])
        .filter(|lines| command.is_empty() || lines.first() != Some(&"Global options:"))
        .map(|lines| lines.into_iter().map(str::trim_end).collect::<Vec<_>>().join("\n"))
        .collect();
    let (level, name) = ("#".repeat(command.len().max(1) + 1), [&["precedent"], command].concat().join(" "));
    let mut page = format!("\n{level} {name}\n\n```text\n{}\n```\n", parts.join("\n\n"));
    for line in parts.iter().filter_map(|part| part.strip_prefix("Commands:\n")).flat_map(str::lines) {
        page += &help_from(sandbox, &[command, &[line.split_whitespace().next().unwrap()]].concat());
    }
    page
}
