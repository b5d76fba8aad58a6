//! Java's stack traces and compiler errors, alone or as JUnit, Maven and Gradle print them.

use std::sync::LazyLock;

use precedent_base::text::one_line;
use precedent_syntax::Language;
use regex::Regex;

use super::{Failure, Frame, Outcome, TestName, javac, pattern};

static THROWN: LazyLock<Regex> = pattern!(
    r#"(?:Exception in thread ".*" (?<any>[^ :]+)|^(?<role>Caused by: |Suppressed: |=> )?(?<name>[A-Za-z0-9_.$]*(?:Exception|Error|Failure)))(?::(?<message>.*))?$"#
);
static FRAME: LazyLock<Regex> = pattern!(
    r"^(?:at )?(?:[^ (]*/)?(?<method>[^ /(]+\.[^ /(]+)\((?:(?<file>[^:()]+\.java):(?<line>[0-9]+)|[^()]*)\)"
);
static OMITTED: LazyLock<Regex> = pattern!(r"^\.\.\. ([0-9]+) more");
static TEST: LazyLock<Regex> = pattern!(
    r"^(?:[0-9]+\) (?<name>[^ (]+)\((?<owner>[^ ]+)\)$|(?<name2>[^ (]+)\((?<owner2>[^ ]+)\) +Time elapsed|(?<owner3>[^ ]+)\.(?<name3>[^ .]+)(?: --)? +Time elapsed|(?<owner4>[^ ]+) > (?<name4>.+) FAILED$)"
);
static GRADLE: LazyLock<Regex> =
    pattern!(r"^(?<name>[A-Za-z0-9_.$]+) at (?<file>[^ ]+\.java):(?<line>[0-9]+)$");
static COMPILER: LazyLock<Regex> = pattern!(
    r"^(?<path>.+\.java):(?:(?<line>[0-9]+): (?:error|Fehler|エラー|错误): |\[(?<line2>[0-9]+),[0-9]+\] (?:error: )?|(?<line3>[0-9]+):[0-9]+: compiler\.err\.)(?<message>.*)$"
);

static LAUNCHER: LazyLock<Regex> =
    pattern!(r"^Error: (?<message>Main method (?:is not static|not found)) in class (?<class>[^ ,]+)");

pub(super) fn read(raw: &[&str]) -> Vec<Failure> {
    let lines: Vec<_> = raw.iter().map(|line| line.strip_prefix("[ERROR]").unwrap_or(line).trim()).collect();
    let (mut failures, mut test): (Vec<Failure>, _) = (Vec::new(), None);
    let mut at = 0;
    while let Some(&line) = lines.get(at) {
        at += 1;
        let failure = if let Some(found) = TEST.captures(line) {
            let part = |name: &str| {
                ["", "2", "3", "4"]
                    .iter()
                    .find_map(|n| found.name(&format!("{name}{n}")))
                    .map_or("", |part| part.as_str())
            };
            test = Some(TestName::new(part("owner"), part("name")));
            None
        } else if let Some(found) = GRADLE.captures(line) {
            let frames = found["line"]
                .parse()
                .map(|number| Frame::new(&found["file"], number, ""))
                .into_iter()
                .collect();
            Some(Failure::raised(Language::Java, &found["name"], "", frames))
        } else if let Some(found) = LAUNCHER.captures(line) {
            let file = Frame::new(&format!("{}.java", found["class"].replace('.', "/")), 0, "");
            Some(Failure::new(Language::Java, Outcome::CompileError, found["message"].to_owned(), vec![file]))
        } else if COMPILER.is_match(line) && !line.starts_with('[') {
            compile_error(&lines[at - 1..])
        } else if let Some((failure, length)) = thrown(&lines[at - 1..]) {
            at += length - 1;
            let role =
                THROWN.captures(line).and_then(|found| found.name("role")).map_or("", |role| role.as_str());
            match (role, failures.last_mut()) {
                ("Suppressed: ", _) => None,
                ("Caused by: ", Some(wrapper)) => {
                    // The frames that a cause shares with its wrapper are only counted.
                    let shared =
                        OMITTED.captures(lines[at - 1]).and_then(|found| found[1].parse().ok()).unwrap_or(0);
                    let frames = wrapper.frames.iter().take(shared).chain(&failure.frames).cloned().collect();
                    *wrapper = Failure { frames, test: wrapper.test.take(), ..failure };
                    None
                }
                _ => Some(failure),
            }
        } else {
            None
        };
        // Maven and Gradle print each compiler error twice.
        let is_new = |failure: &Failure| {
            failure.outcome != Outcome::CompileError
                || !failures.iter().any(|known| {
                    known.frames == failure.frames
                        && known.message.lines().next() == failure.message.lines().next()
                })
        };
        if let Some(failure) = failure.filter(is_new).filter(|_| failures.len() < super::MOST_FAILURES) {
            failures.push(Failure { test: test.take(), ..failure });
        }
    }
    failures
}

/// The exception that starts these lines, and how many lines it takes.
fn thrown(lines: &[&str]) -> Option<(Failure, usize)> {
    let found = THROWN.captures(lines[0])?;
    let is_frame = |line: &str| {
        (FRAME.is_match(line) && (line.starts_with("at ") || line.contains(".java:")))
            || OMITTED.is_match(line)
    };
    let rest = lines[1..]
        .iter()
        .take(40)
        .take_while(|line| !THROWN.is_match(line))
        .position(|line| is_frame(line))?;
    let count = lines[1 + rest..].iter().take_while(|line| is_frame(line)).count();
    let frame = |line: &&str| {
        let found = FRAME.captures(line)?;
        let number = found.name("line").and_then(|number| number.as_str().parse().ok());
        Some(Frame::in_java(
            &found["method"],
            found.name("file").map_or("Unknown.java", |file| file.as_str()),
            number.unwrap_or(0),
        ))
    };
    let frames = lines[1 + rest..][..count].iter().filter_map(frame).rev().collect();
    let message = [&[found.name("message").map_or("", |message| message.as_str())], &lines[1..=rest]]
        .concat()
        .join("\n");
    let name = found.name("any").or(found.name("name"))?.as_str();
    Some((Failure::raised(Language::Java, name, &message, frames), 1 + rest + count))
}

fn compile_error(lines: &[&str]) -> Option<Failure> {
    let found = COMPILER.captures(lines[0])?;
    let line = ["line", "line2", "line3"].iter().find_map(|name| found.name(name))?.as_str().parse().ok()?;
    let following = lines[1..].iter().take(6).take_while(|line| !COMPILER.is_match(line));
    let details = following.filter_map(|line| javac::detail(line));
    let mut message = match found.name("line3") {
        Some(_) => from_key(&found["message"]),
        None => javac::in_english(&found["message"]),
    };
    for detail in details {
        message += &format!("\n{}", one_line(&detail));
    }
    Some(Failure::new(
        Language::Java,
        Outcome::CompileError,
        message,
        vec![Frame::new(&found["path"], line, "")],
    ))
}

/// Turns the commonest keys of `-XDrawDiagnostics` back into javac's words.
fn from_key(raw: &str) -> String {
    let (key, arguments) = raw.split_once(": ").unwrap_or((raw, ""));
    let arguments: Vec<_> =
        arguments.split(", ").map(|argument| argument.trim_start_matches("kindname.")).collect();
    match (key, &arguments[..]) {
        (_, [what, name, ..]) if key.starts_with("cant.resolve") => {
            format!("cannot find symbol\nsymbol: {what} {name}")
        }
        ("prob.found.req", _) => "incompatible types".to_owned(),
        ("missing.ret.stmt", _) => "missing return statement".to_owned(),
        ("expected", [what]) => format!("{what} expected"),
        _ => raw.to_owned(),
    }
}
