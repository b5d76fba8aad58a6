//! `precedent run` and `precedent tutor record` on the command line.

use std::{io::Write, process::Stdio, thread, time::Duration};

use serde_json::{Value, json};

use super::has_python;
use crate::support::{Sandbox, has_tool};

fn with_program(code: &str) -> Option<Sandbox> {
    let sandbox = Sandbox::new();
    sandbox.write("my lab.py", code);
    has_python().then_some(sandbox)
}

fn recorded(sandbox: &Sandbox) -> u64 {
    sandbox.json(&["tutor", "progress"])["weeks"][7].as_u64().unwrap()
}

#[test]
fn output_arguments_and_status_are_the_programs_own() {
    let Some(sandbox) = with_program("import sys\nprint(input(), sys.argv[1:])\nsys.exit(3)\n") else {
        return;
    };
    let run = sandbox.run_with_input(&["run", "my lab.py", "a", "--", "-x"], "hi\n");
    assert_eq!((run.stdout.trim_end(), run.status), ("hi ['a', '-x']", 3));
    assert!(!run.stderr.contains("Limits"), "{}", run.stderr);
    let asked = sandbox.run_with_input(&["run", "--show-limits", "--exit-zero", "my lab.py"], "hi\n");
    assert!(asked.status == 0 && asked.stderr.contains("Limits: 7 s"), "{asked:?}");
    assert_eq!((recorded(&sandbox), sandbox.files().len()), (0, 1));
}

#[cfg(unix)]
#[test]
fn an_error_shows_below_what_was_printed_before_it() {
    let code = "import os, time\nfor n in range(200):\n    os.write(1, b'out %d\\n' % n)\n    os.write(2, b'err %d\\n' % n)\n    time.sleep(0.002)\n";
    let Some(sandbox) = with_program(code) else { return };
    let (terminal, shared) = std::io::pipe().unwrap();
    let mut command = sandbox.command(&["run", "my lab.py"]);
    let mut child = command.stdout(shared.try_clone().unwrap()).stderr(shared).spawn().unwrap();
    drop(command);
    let shown = std::io::read_to_string(terminal).unwrap();
    assert!(child.wait().unwrap().success());
    let place = |stream: &str, n: u32| shown.find(&format!("{stream} {n}\n")).unwrap();
    assert!((0..200).all(|n| place("out", n) < place("err", n)), "{shown}");
}

#[test]
fn a_slow_reader_loses_neither_output_nor_the_trace() {
    let code = "import time\nprint('x' * 100_000, flush=True)\ntime.sleep(0.3)\nprint('the end')\n[][0]\n";
    let Some(sandbox) = with_program(code) else { return };
    let mut command = sandbox.command(&["run", "my lab.py"]);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    thread::sleep(Duration::from_secs(4));
    let shown = child.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&shown.stdout).contains("the end"));
    assert!(String::from_utf8_lossy(&shown.stderr).contains("IndexError"));
    assert_eq!(recorded(&sandbox), 1);
}

#[test]
fn waiting_for_input_is_not_a_timeout() {
    let Some(sandbox) = with_program("print(input())\n") else { return };
    let mut command = sandbox.command(&["run", "--time-limit", "2", "--format", "json", "my lab.py"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    thread::sleep(Duration::from_secs(4));
    child.stdin.take().unwrap().write_all(b"late\n").unwrap();
    let verdict: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(verdict["outcome"], "pass");
}

#[test]
fn a_slow_loop_is_reported_at_its_line_with_no_guess() {
    let Some(sandbox) = with_program("n = 1\nwhile n != 0:\n    n += 2\n") else { return };
    let verdict = sandbox.json(&["run", "--time-limit", "2", "my lab.py"]);
    let told = &verdict["mistakes"][0];
    assert_eq!(
        (&verdict["outcome"], &told["line"], &told["kind"]),
        (&json!("timeout"), &json!(2), &Value::Null)
    );
}

#[test]
fn what_the_runner_caused_is_not_remembered() {
    let Some(mut sandbox) = with_program("import os\nprint(os.environ['SHOP_API_KEY'])\ninput()\n") else {
        return;
    };
    sandbox.environment.push(("SHOP_API_KEY".to_owned(), "made-up".to_owned()));
    let hidden = sandbox.run(&["run", "my lab.py"]);
    assert!(hidden.stderr.contains("--allow keys") && !hidden.stdout.contains("made-up"), "{hidden:?}");
    let starved = sandbox.run(&["run", "--allow", "keys", "my lab.py"]);
    assert!(starved.stdout.contains("made-up") && starved.stderr.contains("--input FILE"), "{starved:?}");
    assert_eq!(recorded(&sandbox), 0);
}

#[test]
fn a_handled_error_is_no_failure() {
    let code = "try:\n    1 / 0\nexcept Exception as error:\n    print(repr(error))\n";
    let Some(sandbox) = with_program(code) else { return };
    assert_eq!(sandbox.json(&["run", "my lab.py"])["outcome"], "pass");
}

#[test]
fn the_values_of_the_run_tell_index_errors_apart() {
    for (call, kind) in [("pick([], 2)", "empty-sequence"), ("pick([7], 2)", "index-past-end")] {
        let Some(sandbox) = with_program(&format!("def pick(xs, i):\n    return xs[i]\n{call}\n")) else {
            return;
        };
        assert_eq!(sandbox.json(&["run", "--no-record", "my lab.py"])["mistakes"][0]["kind"], kind);
        assert_eq!(recorded(&sandbox), 0);
    }
}

#[test]
fn an_exercise_turns_a_wrong_output_into_a_wrong_answer() {
    let code = "for word in input().split():\n    total = 0\n    total += int(word)\nprint(total)\n";
    let Some(sandbox) = with_program(code) else { return };
    sandbox.write(
        "precedent.toml",
        "[tutor.exercises.'my lab.py']\nname = 'Sums'\ninput = 'in.txt'\nexpect = 'out.txt'\n",
    );
    sandbox.write("in.txt", "\u{feff}3 4\r\n");
    sandbox.write("out.txt", "7 \r\n\r\n");
    let wrong = sandbox.json(&["run", "my lab.py"]);
    assert_eq!(
        (&wrong["outcome"], &wrong["mistakes"][0]["kind"]),
        (&json!("wrong_answer"), &json!("reset-in-loop"))
    );
    assert_eq!(sandbox.json(&["tutor", "progress"])["mistakes"][0]["attempts"][0]["exercise"], "Sums");

    sandbox.write("one.txt", "5\n");
    assert_eq!(
        sandbox.json(&["run", "--input", "one.txt", "my lab.py"])["resolved"],
        json!([]),
        "the code is unchanged"
    );
    sandbox.write("my lab.py", format!("total = 0\n{}", code.replace("    total = 0\n", "")));
    assert_eq!(sandbox.json(&["run", "my lab.py"])["resolved"], json!(["reset-in-loop"]));
}

#[test]
fn a_test_command_is_wrapped_and_its_pass_resolves() {
    let Some(sandbox) = with_program("") else { return };
    sandbox.write("shop.py", "def double(n):\n    print(n * 2)\n");
    let test = "import unittest, shop\nclass T(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual(shop.double(2), 4)\n";
    sandbox.write("test_shop.py", test);
    let command = ["run", "--", if cfg!(windows) { "py" } else { "python3" }, "-B", "-m", "unittest"];
    let failed = sandbox.run(&command);
    assert!(
        failed.status == 1 && failed.stderr.contains("tutor/print-instead-of-return at shop.py:2"),
        "{failed:?}"
    );
    sandbox.write("shop.py", "def double(n):\n    return n * 2\n");
    assert!(sandbox.run(&command).stderr.contains("resolved: tutor/print-instead-of-return"));
}

#[test]
fn java_reads_its_input_and_finds_its_other_classes() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "src/shop/Till.java",
        "package shop;\nclass Till {\n  static int share(int n) {\n    return 12 / n;\n  }\n}\n",
    );
    let main = "package shop;\npublic class Main { public static void main(String[] a) {\n\
        System.out.println(Till.share(new java.util.Scanner(System.in).nextInt()));\n} }\n";
    sandbox.write("src/shop/Main.java", main);
    if has_tool("javac") {
        let run =
            |input| sandbox.run_with_input(&["run", "--format", "json", "src/shop/Main.java"], input).json();
        assert_eq!(run("4\n")["stdout"].as_str().unwrap().trim(), "3");
        let told = run("0\n")["mistakes"][0].clone();
        assert_eq!(
            (&told["kind"], &told["path"]),
            (&json!("division-by-zero"), &json!("src/shop/Till.java"))
        );
        assert_eq!(sandbox.files().len(), 2, "no class file is left behind");
    }
}

#[test]
fn a_forgotten_mistake_is_no_longer_a_precedent() {
    let Some(sandbox) = with_program("xs = [1]\nxs[len(xs)]\n") else { return };
    sandbox.json(&["run", "my lab.py"]);
    let id = sandbox.json(&["tutor", "progress"])["mistakes"][0]["attempts"][0]["id"].clone();
    assert_eq!(sandbox.run(&["memory", "forget", id.as_str().unwrap()]).status, 0);
    assert_eq!(sandbox.json(&["check", "--hints", "always"])["findings"][0]["repeats"], 0);
}

#[test]
fn a_utf16_trace_is_read_and_other_text_is_passed_over() {
    let sandbox = Sandbox::new();
    sandbox.write("lab.py", "print(totl)\n");
    let quiet = sandbox.run_with_input(&["tutor", "record", "--quiet"], "3 passed\n");
    assert_eq!((quiet.status, &*quiet.stdout, &*quiet.stderr), (0, "", ""));
    let trace = "\u{feff}Traceback (most recent call last):\r\n  File \"C:\\Users\\Jo Ng\\lab.py\", line 1, in <module>\r\nNameError: name 'totl' is not defined\r\n";
    sandbox.write("trace.txt", trace.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(sandbox.json(&["tutor", "record", "trace.txt"])["mistakes"][0]["path"], "lab.py");
}

#[test]
fn bad_requests_name_their_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "");
    sandbox.write("a.py", "");
    for (arguments, cause) in [
        (&["run", "gone.py"][..], "cannot run gone.py"),
        (&["run", "pytest"], "put `--` before it"),
        (&["run", "a"], "Did you mean a.py?"),
        (&["run", "a.pu"], "Did you mean a.py?"),
        (&["run", "python", "a.py"], "`precedent run a.py`"),
        (&["tutor", "record", "a.py"], "`precedent run a.py` records"),
        (&["run", "notes.txt"], "neither a Python"),
        (&["run", "--", "no-such-command"], "no command named"),
        (&["run", "--input", "gone.txt", "a.py"], "gone.txt"),
        (&["run", "--allow", "all", "a.py"], "the limits are"),
    ] {
        let outcome = sandbox.run(arguments);
        assert!(outcome.status == 2 && outcome.stderr.contains(cause), "{outcome:?}");
    }
}

#[test]
fn only_later_practice_resolves_and_the_unchanged_failure_still_counts_once() {
    let Some(sandbox) = with_program("xs = [1]\nxs[len(xs)]\n") else { return };
    let right = "ys = [1]\nys[len(ys) - 1]\n";
    sandbox.write("old.py", right);
    let old = std::fs::File::options().write(true).open(sandbox.path("old.py")).unwrap();
    old.set_modified(std::time::UNIX_EPOCH).unwrap();
    sandbox.json(&["run", "my lab.py"]);
    let failing = sandbox.read("my lab.py");
    sandbox.write("my lab.py", "");
    assert_eq!(sandbox.json(&["run", "old.py"])["resolved"], json!([]));
    sandbox.write("NEW.PY", right);
    assert_eq!(sandbox.json(&["run", "NEW.PY"])["resolved"], json!(["index-past-end"]));
    sandbox.write("my lab.py", failing);
    assert_eq!(
        (&sandbox.json(&["run", "my lab.py"])["mistakes"][0]["state"], recorded(&sandbox)),
        (&json!("active"), 1)
    );
}
