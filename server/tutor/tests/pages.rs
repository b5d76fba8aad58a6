//! Every rule's page is a test. Its flagged example is marked where the page says, really fails, and is put
//! down to that rule. Its clean example gets no hint and really passes.

#![cfg(test)]

mod support;

use std::{fs, process::Command, time::Duration};

use precedent_runner::{Ending, Error, Input, Options, observed::Observed, run_file};
use precedent_syntax::Language;
use precedent_tutor::{Failure, Frame, Outcome, Report, Rule};
use support::{Student, tools::has_tool};

fn examples(rule: &Rule) -> [String; 2] {
    let fences: Vec<_> = rule.page().split("```").skip(1).step_by(2).collect();
    let [flagged, clean] = fences[..] else { panic!("{} needs two examples", rule.kind) };
    [flagged, clean].map(|fence| {
        let code = fence.split_once('\n').unwrap().1;
        match rule.language {
            Language::Java if code.contains("class Main") => code.to_owned(),
            Language::Java if code.contains("static ") => {
                format!("import java.util.*; class Main {{\n{code}}}\n")
            }
            Language::Java => format!(
                "import java.util.*; class Main {{ public static void main(String[] args) {{\n{code}}}}}\n"
            ),
            _ => code.to_owned(),
        }
    })
}

fn failures(student: &Student, language: Language, name: &str) -> Result<(Vec<Failure>, Observed), Error> {
    let folder = student.folder.path();
    let options = Options {
        workspace: folder.into(),
        folder: folder.into(),
        input: Input::Text("5\n".into()),
        time_limit: Some(Duration::from_secs(20)),
        ..Options::default()
    };
    let run = run_file(&folder.join(name), &[], &options)?;
    if let Ending::Stopped(_) = run.ending {
        let frames = run.stack.iter().map(|frame| match language {
            Language::Java => Frame::in_java(&frame.function, &frame.file, frame.line),
            _ => Frame::new(&frame.file, frame.line, &frame.function),
        });
        return Ok((
            vec![Failure::new(language, Outcome::Timeout, String::new(), frames.collect())],
            run.observed,
        ));
    }
    assert!(run.status() == 0 || !run.stderr.is_empty());
    Ok((Report::of_output(&run.stderr).failures, run.observed))
}

/// What is wrong with a page, if anything.
fn fault(rule: &'static Rule, name: &str) -> Option<String> {
    let ([flagged, clean], student) = (examples(rule), Student::new());
    let name = rule.example_file().unwrap_or(name);
    student.write(name, &flagged);
    let marked = flagged.lines().position(|line| line.ends_with("<- here")).unwrap() as u32 + 1;
    let (failed, observed) =
        match rule.example_error().map(|error| error.split_once(": ").unwrap_or((error, ""))) {
            Some((kind, message)) => {
                let (outcome, exception) = match kind {
                    "WrongAnswer" => (Outcome::WrongAnswer, ""),
                    "CompileError" => (Outcome::CompileError, ""),
                    _ => (Outcome::Exception, kind),
                };
                let failure =
                    Failure::new(rule.language, outcome, message.into(), vec![Frame::new(name, marked, "")]);
                (vec![Failure { exception: exception.into(), ..failure }], Observed::default())
            }
            None => failures(&student, rule.language, name).unwrap(),
        };
    let told = student.record(&failed, &observed);
    let found: Vec<_> = told.iter().map(|told| (told.kind.as_deref(), told.line)).collect();
    if found != [(Some(rule.kind), Some(marked))] {
        return Some(format!("the run is put down to {told:#?}"));
    }
    let hints = student.hints(&format!("again/{name}"), &flagged);
    if hints != Vec::from_iter((!rule.is_circumstantial()).then_some((rule.kind, marked))) {
        return Some(format!("the flagged example gets {hints:?}"));
    }
    let hints = student.hints(name, &clean);
    if !hints.is_empty() {
        return Some(format!("the clean example gets {hints:?}"));
    }
    // Passing the clean example tries the page's query for the construct, too.
    student.write(&format!("clean/{name}"), &clean);
    student.pass(&format!("clean/{name}"));
    let failed = (rule.language == Language::Python)
        .then(|| failures(&student, rule.language, &format!("clean/{name}")).unwrap().0);
    failed.filter(|failed| !failed.is_empty()).map(|failed| format!("the clean example fails: {failed:?}"))
}

fn check_pages(language: Language, name: &str, least: usize) {
    assert!(Rule::of(language).count() >= least);
    let faults = Rule::of(language).filter_map(|rule| Some(format!("{}: {}", rule.kind, fault(rule, name)?)));
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn python_pages_hold() {
    if has_tool(if cfg!(windows) { "py" } else { "python3" }) {
        check_pages(Language::Python, "main.py", 30);
    }
}

#[test]
fn java_pages_hold() {
    if has_tool("javac") {
        check_pages(Language::Java, "Main.java", 20);
    }
}

#[test]
fn clean_java_examples_compile() {
    let student = Student::new();
    let files = Rule::of(Language::Java).enumerate().map(|(number, rule)| {
        student.write(&format!("p{number}/Main.java"), &format!("package p{number}; {}", examples(rule)[1]));
        format!("p{number}/Main.java")
    });
    let files: Vec<_> = files.collect();
    if has_tool("javac") {
        let compiled = Command::new("javac").args(files).current_dir(student.folder.path()).output().unwrap();
        assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stderr));
        assert!(fs::exists(student.folder.path().join("p0/Main.class")).unwrap());
    }
}
