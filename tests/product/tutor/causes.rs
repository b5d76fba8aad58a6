//! The cause that is named for common mistakes, and what is then said of a later program.
//!
//! A case in `fixtures/mistakes` is a header and then `-- PATH --` sections. The expectations are model-labelled.
//! `run` or `record` names what fails, `at` the allowed places, `cause` a pattern that "KIND HINT" must match and `not` one
//! that it must not. The files in `later/` are written afterwards: `again` is where they must get a repeat hint, and
//! with `quiet` they must get none. `in.txt` is the input and `out.txt` the right output.

use std::{collections::BTreeMap, fs};

use regex::Regex;
use serde_json::Value;

use super::{has_python, java, places, record, run};
use crate::support::{Sandbox, has_tool, repository};

fn is_at(found: &Value, allowed: &str, folder: &str) -> bool {
    allowed.split(' ').any(|place| {
        let (path, lines) = place.split_once(':').unwrap_or((place, ""));
        found["path"] == format!("{folder}{path}")
            && (lines.is_empty() || lines.split(',').any(|line| line.parse().ok() == found["line"].as_u64()))
    })
}

fn fault(text: &str) -> Option<String> {
    let mut sections = text.split("\n-- ");
    let header = sections.next().unwrap().lines().filter_map(|line| line.split_once(": "));
    let case: BTreeMap<_, _> = header.collect();
    let files = sections.map(|section| section.split_once(" --\n").unwrap());
    let (later, first): (Vec<_>, Vec<_>) = files.partition(|(path, _)| path.starts_with("later/"));
    let sandbox = Sandbox::new();
    let write = |files: &[(&str, &str)]| {
        files.iter().for_each(|(path, text)| sandbox.write(path, format!("{}\n", text.trim_end())))
    };
    write(&first);
    let mut command =
        case.get("record").map_or_else(|| vec!["run", case["run"]], |trace| vec!["tutor", "record", trace]);
    for (file, option) in [("in.txt", "--input=in.txt"), ("out.txt", "--expect=out.txt")] {
        command.extend(sandbox.path(file).exists().then_some(option));
    }
    let mistakes = sandbox.json(&command)["mistakes"].clone();
    let names_it = |told: &Value| {
        let said =
            format!("{} {}", told["kind"].as_str().unwrap_or_default(), told["hint"].as_str().unwrap());
        let says =
            |key| case.get(key).is_some_and(|it| Regex::new(&format!("(?i){it}")).unwrap().is_match(&said));
        told["kind"].is_string() && says("cause") && !says("not") && is_at(told, case["at"], "")
    };
    if !mistakes.as_array().unwrap().iter().any(names_it) {
        return Some(format!("the cause is {mistakes}"));
    }
    write(&later);
    let found = if later.is_empty() {
        Vec::new()
    } else {
        sandbox.json(&["check", "later"])["findings"].as_array()?.clone()
    };
    let holds = match case.get("again") {
        Some(again) => found.iter().any(|it| it["repeats"] != 0 && is_at(it, again, "later/")),
        None => found.is_empty(),
    };
    (!holds).then(|| format!("the later program gets {found:?}"))
}

fn check_cases(language: &str) {
    let files = fs::read_dir(repository().join("tests/fixtures/mistakes"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let files = Vec::from_iter(
        files.filter(|file| file.file_name().unwrap().to_str().unwrap().starts_with(language)),
    );
    let faults = Vec::from_iter(files.iter().filter_map(|file| {
        Some(format!(
            "{}: {}",
            file.display(),
            fault(&fs::read_to_string(file).unwrap().replace("\r\n", "\n"))?
        ))
    }));
    assert!(files.len() > 10 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn common_python_mistakes() {
    if has_python() {
        check_cases("python");
    }
}

#[test]
fn common_java_mistakes() {
    if has_tool("javac") {
        check_cases("java");
    }
}

#[test]
fn the_definition_is_blamed_and_not_the_call() {
    if has_python() {
        let sandbox = Sandbox::new();
        let jar = run(&sandbox, "jar.py", "class Jar:\n    def add(n):\n        pass\nJar().add(5)\n");
        let pen = run(&sandbox, "pen.py", "class Pen:\n    def _init_(self, n):\n        pass\nPen(5)\n");
        assert_eq!(
            [places(&jar), places(&pen)].concat(),
            ["missing-self at jar.py:2", "constructor-misspelt at pen.py:2"]
        );
    }
}

#[test]
fn an_error_that_names_its_cause_gets_that_form_of_the_rule() {
    let cases = [
        ("print(', '.join([1, 2]))", "wrong-type", "only strings"),
        ("d = {}\nd[[1]] = 3", "wrong-type", "cannot be a dictionary's key"),
        ("xs = [1, 2]\nxs[0, 1]", "wrong-type", "one position"),
        ("print('a', + 'b')", "wrong-type", "nothing on its left"),
        ("xs = []\nxs[0] = 1", "index-past-end", "make a list longer"),
        ("class Dog:\n    def bark(self): pass\nDog.bark()", "missing-self", "on the class itself"),
        ("if 1 > 0 {\n    print(1)\n}", "foreign-syntax", "`{` is not how"),
        ("import randint from random", "foreign-syntax", "wrong order"),
        ("n = 0\nfor c in 'ab':\n    n =+ 1\nassert n == 2", "total-overwritten", "`=+` is not `+=`"),
        ("print('a'.split(,))", "missing-value", "between `(` and `,`"),
    ];
    for (code, kind, said) in cases.into_iter().filter(|_| has_python()) {
        let told = run(&Sandbox::new(), "lab.py", &format!("{code}\n"))["mistakes"][0].clone();
        assert!(told["kind"] == kind && told["hint"].as_str().unwrap().contains(said), "{told}");
    }
}

#[test]
fn javac_is_read_and_explained_in_its_other_languages() {
    let sandbox = Sandbox::new();
    sandbox.write("Lab.java", java("Lab", "lab.go();", ""));
    for (error, said) in [
        ("エラー: 不適合な型: Stringをintに変換できません:", "type"),
        ("错误: 找不到符号\n  符号:   变量 lab", "no variable is named `lab`"),
        ("Fehler: x hat private-Zugriff in Lab", "hidden from other classes"),
        ("error: array required, but String found", "only on arrays"),
    ] {
        sandbox.write("Lab.java", sandbox.read("Lab.java") + ";");
        let verdict = record(&sandbox, &format!("Lab.java:3: {error}\n"));
        let hint = verdict["mistakes"][0]["hint"].as_str().unwrap().to_lowercase();
        assert!(verdict["outcome"] == "compile_error" && hint.contains(said), "{error}: {hint}");
    }
    assert_eq!(record(&sandbox, "Lab.java:3: 警告: [removal] 非推奨\n")["outcome"], "pass");
}

#[test]
fn junit_failures_share_one_hint_that_starts_from_the_smallest() {
    let test = "public class BoxesTest {\n  boxes b = new boxes();\n  void five() { assertEquals(1, b.needed(5)); }\n  void eleven() { assertEquals(2, b.needed(11)); }\n}\n";
    let report = "1) eleven(BoxesTest)\njava.lang.AssertionError: expected:<2> but was:<1>\n\tat BoxesTest.eleven(BoxesTest.java:4)\n\
        2) five(BoxesTest)\njava.lang.AssertionError: expected:<1> but was:<0>\n\tat BoxesTest.five(BoxesTest.java:3)\n";
    for (answer, kind) in
        [("(int) Math.ceil(n / 10)", "integer-division"), ("Integer.signum(n - 10)", "none")]
    {
        let sandbox = Sandbox::new();
        sandbox.write("BoxesTest.java", test);
        sandbox
            .write("boxes.java", format!("class boxes {{\n  int needed(int n) {{ return {answer}; }}\n}}\n"));
        let verdict = record(&sandbox, report);
        assert_eq!(places(&verdict), [format!("{kind} at boxes.java:2")]);
        let seen = verdict["mistakes"][0]["observations"].to_string();
        assert!(seen.contains("`b.needed(5)`, the answer was `0`") && seen.contains("1 too small"), "{seen}");
    }
}
