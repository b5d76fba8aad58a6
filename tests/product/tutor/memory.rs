//! What is held against a student, and what counts as fixed.

use serde_json::json;

use super::{has_python, java, places, record, run};
use crate::support::{Editor, Sandbox, has_tool};

fn remembered(sandbox: &Sandbox) -> u64 {
    sandbox.json(&["tutor", "progress"])["weeks"][7].as_u64().unwrap()
}

#[test]
fn a_failure_from_outside_the_line_accuses_no_other_program() {
    if !has_python() {
        return;
    }
    let sandbox = Sandbox::new();
    for code in [
        "age = int(input())\n",
        "first = input()\nlast = input()\n",
        "def ratio(a, b):\n    return a / b\nratio(1, 0)\n",
        "ages = {'al': 1}\nprint(ages['jo'])\n",
        "words = input().split()\nprint(words[1])\n",
    ] {
        sandbox.write("bad.py", code);
        assert_eq!(sandbox.run_with_input(&["run", "bad.py"], "ten\n").status, 1);
    }
    let good = "name = input()\nrows = int(input())\ndef share(x, y):\n    return x / y\nmarks = {'al': 1}\n\
        print(marks['al'])\nparts = input().split()\nprint(parts[1])\n";
    sandbox.write("good.py", good);
    assert_eq!(
        sandbox.json(&["check", "good.py"])["findings"][0]["path"].as_str().filter(|it| *it == "good.py"),
        None
    );
}

#[test]
fn a_printed_trace_is_no_pass() {
    let sandbox = Sandbox::new();
    if has_python() {
        run(&sandbox, "first.py", "names = []\nnames.apend(1)\n");
        let code = "import traceback\nxs = [1]\ntry:\n    xs[len(xs)]\nexcept Exception:\n    traceback.print_exc()\n";
        let verdict = run(&sandbox, "second.py", code);
        assert_eq!(
            (places(&verdict), &verdict["resolved"]),
            (vec!["index-past-end at second.py:4".into()], &json!([]))
        );
    }
    if has_tool("javac") {
        let body = "int[] marks = {1, 2};\ntry { for (int i = 0; i <= marks.length; i++) System.out.println(marks[i]); }\n\
            catch (Exception e) { e.printStackTrace(); }";
        assert_eq!(
            places(&run(&sandbox, "Caught.java", &java("Caught", body, ""))),
            ["index-past-end at Caught.java:4"]
        );
    }
}

#[test]
fn nothing_is_resolved_while_the_failing_line_stands() {
    if !has_python() {
        return;
    }
    let sandbox = Sandbox::new();
    run(&sandbox, "age.py", "age = '19'\nprint('Next year', age + 1)\n");
    assert_eq!(run(&sandbox, "other.py", "print(int(7.5) + 1)\n")["resolved"], json!([]));
    assert_eq!(
        run(&sandbox, "age.py", "age = 19\nprint('Next year', age + 1)\n")["resolved"],
        json!(["text-and-number"])
    );

    let answer = |code: &str, input| {
        sandbox.write("rows.py", code);
        sandbox.run_with_input(&["run", "--format", "json", "rows.py"], input).json()["resolved"].clone()
    };
    answer("n = int(input())\n", "ten\n");
    assert_eq!(
        answer("print('Rows?')\nn = int(input())\nprint(n)\n", "10\n"),
        json!([]),
        "only the input differs"
    );
    assert_eq!(
        answer("try:\n    n = int(input())\nexcept ValueError:\n    n = 0\n", "ten\n"),
        json!(["not-a-number"])
    );
}

#[test]
fn an_earlier_attempt_is_not_shown_as_it_is_now() {
    if !has_python() {
        return;
    }
    let sandbox = Sandbox::new();
    for index in ["len(xs)", "len(xs) + 1", "5", "len(xs) - 1"] {
        run(&sandbox, "mon.py", &format!("def last(xs):\n    return xs[{index}]\nprint(last([1, 2]))\n"));
    }
    sandbox.write("wed.py", "ys = [1]\nprint(ys[len(ys)])\n");
    let related = &sandbox.json(&["check"])["findings"][0]["related"];
    assert_eq!(related.as_array().unwrap().len(), 1);
    assert_eq!(
        related[0]["message"],
        "you have fixed this. It was `return xs[5]`, which failed with IndexError today"
    );
}

#[test]
fn a_window_is_no_endless_loop_and_closing_it_no_failure() {
    let sandbox = Sandbox::new();
    sandbox.write("star.py", "import turtle\nwhile True:\n    turtle.forward(50)\n");
    let trace = "Traceback (most recent call last):\n  File \"star.py\", line 3, in <module>\n  \
        File \"/usr/lib/python3.11/turtle.py\", line 1293, in _incrementudc\nturtle.Terminator\n";
    assert_eq!(record(&sandbox, trace)["outcome"], "interrupted");
    if has_python() {
        // A stand-in, so that no screen is needed.
        sandbox
            .write("site-packages/tkinter/__init__.py", "import time\ndef mainloop():\n    time.sleep(60)\n");
        sandbox.write(
            "window.py",
            "import sys\nsys.path.insert(0, 'site-packages')\nimport tkinter\ntkinter.mainloop()\n",
        );
        let verdict = sandbox.json(&["run", "--time-limit=2", "window.py"]);
        assert!(places(&verdict).is_empty() && verdict["notes"].to_string().contains("window"), "{verdict}");
    }
    assert_eq!(remembered(&sandbox), 0);
}

#[test]
fn the_editors_own_run_marks_a_failure_and_resolves_it() {
    let sandbox = Sandbox::new();
    sandbox.write("mon.py", "xs = [1]\nprint(xs[len(xs)])\n");
    sandbox.write("wed.py", "ys = [2]\nprint(ys[len(ys)])\n");
    sandbox.write("fuel.py", "raise RuntimeError('no fuel')\n");
    let mut editor = Editor::start(&sandbox);
    let mut fail = |file: &str, line: u32, error: &str| {
        let text = format!(
            "Traceback (most recent call last):\n  File \"{file}\", line {line}, in <module>\n{error}\n"
        );
        editor.execute("precedent.record", json!({ "uri": editor.uri(""), "text": text, "status": 1 }));
        editor.settle()
    };
    let shown = fail("fuel.py", 1, "RuntimeError: no fuel");
    assert_eq!((shown[0].0.as_str(), &shown[0].1["code"]), ("fuel.py", &json!("tutor/failure")));
    fail("mon.py", 2, "IndexError: list index out of range");
    let shown = fail("wed.py", 2, "IndexError: list index out of range");
    let earlier = editor.place(&shown[0].1["relatedInformation"][0]["location"]);
    assert!(shown.len() == 1 && shown[0].0 == "wed.py" && earlier.starts_with("mon.py:2"), "{shown:?}");

    for file in ["mon.py", "wed.py"] {
        sandbox.write(file, sandbox.read(file).replace(")])", ") - 1])"));
    }
    let mut pass = |command: &str| {
        let run = json!({ "uri": editor.uri(""), "text": "1\n", "command": command, "status": 0 });
        editor.execute("precedent.record", run)["resolved"].clone()
    };
    assert_eq!(pass("git add mon.py wed.py"), json!([]));
    assert_eq!(pass("/usr/bin/python3 wed.py"), json!(["index-past-end"]));
    assert!(editor.settle().is_empty());
}

#[test]
fn the_last_failure_answers_a_question_and_has_a_next_hint() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&["tutor", "hint"]).stderr.contains("no failure is recorded"));
    if !has_python() {
        return;
    }
    run(&sandbox, "old.py", "print(totl)\n");
    run(&sandbox, "lab.py", "temps = [12, 15]\ni = 2\nprint(temps[i])\n");
    let answer = sandbox.run(&["ask", "why does my program crash"]).stdout;
    assert!(
        answer.contains("lab.py:3")
            && answer.contains("`i` is 2")
            && answer.contains("which positions exist"),
        "{answer}"
    );
    let hints = [(); 2].map(|()| sandbox.run(&["tutor", "hint"]).stdout);
    assert!(
        hints[0].contains("Positions count from 0") && hints[1].contains("last position of `temps`"),
        "{hints:?}"
    );
    sandbox.json(&["run", "old.py"]);
    assert!(sandbox.run(&["ask", "what went wrong?"]).stdout.contains("old.py:1"));
}
