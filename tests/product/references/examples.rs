//! The manual's examples. Each `console` block is run, and must print what the page shows.
//!
//! `<!-- in FOLDER -->` starts a new workspace, a committed copy of that folder. `<!-- $ COMMAND -->` is a step that
//! the page tells in words. A line of three dots stands for any lines.

use std::{env, fs, os::unix::fs::PermissionsExt, path::Path, process::Command};

use regex::Regex;

use super::REGENERATE;
use crate::support::{Sandbox, has_tool, repository};

fn workspace(folder: &str) -> Sandbox {
    let sandbox = Sandbox::with_copy_of(folder);
    sandbox.commit();
    let (wrapper, program) = (sandbox.scratch.join("precedent"), env!("CARGO_BIN_EXE_precedent"));
    fs::write(&wrapper, format!("#!/bin/sh\nexec '{program}' --today {} \"$@\"\n", sandbox.today)).unwrap();
    fs::set_permissions(wrapper, fs::Permissions::from_mode(0o755)).unwrap();
    sandbox
}

fn printed(sandbox: &Sandbox, line: &str) -> String {
    let mut shell = Command::new("sh");
    let path = format!("{}:{}", sandbox.scratch.display(), env::var("PATH").unwrap());
    sandbox.isolate(&mut shell).env("PATH", path).env("TZ", "UTC");
    let output = shell.args(["-c", &format!("exec 2>&1; {line}")]).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap().replace(sandbox.scratch.to_str().unwrap(), "~");
    assert!(matches!(output.status.code(), Some(0 | 1)), "{line} failed:\n{text}");
    text.trim_end().lines().map(|line| format!("{}\n", line.trim_end())).collect()
}

fn shows(shown: &str, printed: &str) -> bool {
    let line =
        |line: &str| if line.trim() == "..." { "(?:.*\n)*".to_owned() } else { regex::escape(line) + "\n" };
    Regex::new(&format!("^{}$", String::from_iter(shown.lines().map(line)))).unwrap().is_match(printed)
}

/// The page with what its commands print now.
fn rerun(page: &str) -> String {
    let (mut lines, mut current, mut sandbox) = (page.lines().peekable(), String::new(), None);
    let mut is_in_example = false;
    while let Some(line) = lines.next() {
        current += &format!("{line}\n");
        let comment =
            line.strip_prefix("<!-- ").and_then(|rest| rest.strip_suffix(" -->")).unwrap_or_default();
        if line.starts_with("```") {
            is_in_example = line == "```console";
        } else if let Some(folder) = comment.strip_prefix("in ") {
            sandbox = Some(workspace(folder));
        } else if let Some(step) = comment.strip_prefix("$ ") {
            printed(sandbox.as_ref().unwrap(), step);
        } else if let Some(command) = line.strip_prefix("$ ").filter(|_| is_in_example) {
            let mut shown = String::new();
            while let Some(output) = lines.next_if(|it| !it.starts_with("$ ") && *it != "```") {
                shown += &format!("{output}\n");
            }
            let printed = printed(sandbox.as_ref().expect("an example needs a workspace"), command);
            current += if shows(&shown, &printed) { &shown } else { &printed };
        }
    }
    current
}

fn pages() -> Vec<std::path::PathBuf> {
    let files = ["docs", "docs/reference"].iter().flat_map(|it| fs::read_dir(repository().join(it)).unwrap());
    let files = files.map(|entry| entry.unwrap().path()).filter(|it| it.extension() == Some("md".as_ref()));
    files.chain(["README.md", "CHANGELOG.md"].map(|name| repository().join(name))).collect()
}

#[test]
fn every_example_prints_what_its_page_shows() {
    if !has_tool("python3") {
        return;
    }
    for file in pages() {
        let page = fs::read_to_string(&file).unwrap();
        let current = rerun(&page);
        if env::var_os("UPDATE_REFERENCES").is_some() {
            fs::write(&file, &current).unwrap();
        } else {
            assert!(current == page, "{} is stale. Run: {REGENERATE}\n\n{current}", file.display());
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^)#:]*)(?:#([^)]*))?\)").unwrap();
    let has_heading = |file: &Path, anchor: &str| {
        let as_anchor = |heading: &str| {
            let words = heading.trim_start_matches('#').trim().to_lowercase();
            words.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "").replace(' ', "-")
        };
        fs::read_to_string(file).unwrap().lines().any(|it| it.starts_with('#') && as_anchor(it) == anchor)
    };
    let mut broken = Vec::new();
    for page in pages() {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let file =
                if found[1].is_empty() { page.clone() } else { page.with_file_name("").join(&found[1]) };
            if !file.exists() || found.get(2).is_some_and(|anchor| !has_heading(&file, anchor.as_str())) {
                broken.push(format!("{}: {}", page.display(), &found[0]));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
