//! What only a run can show: values, the two sides of a wrong answer, and the passes of a loop.

use serde_json::Value;

use super::{has_python, java, places, run};
use crate::support::{Sandbox, has_tool};

#[track_caller]
fn assert_shows(verdict: &Value, parts: &[&str]) {
    let seen =
        verdict["mistakes"][0]["observations"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
    let seen = Vec::from_iter(seen).join(" ");
    assert!(parts.iter().all(|part| seen.contains(part)), "{seen}");
}

fn stopped(sandbox: &Sandbox, name: &str, code: &str) -> Value {
    sandbox.write(name, code);
    sandbox.json(&["run", "--time-limit=3", name])
}

#[test]
fn a_crash_shows_the_values_on_its_line() {
    let (sandbox, values) = (Sandbox::new(), ["`total` is 4181", "`people` is 1334", "`pairs` is 667"]);
    if has_python() {
        let code = "def each(total, people, pairs):\n    return total / (people - 2 * pairs)\neach(37 * 113, 46 * 29, 23 * 29)\n";
        assert_shows(&run(&sandbox, "lab.py", code), &values);
    }
    if has_tool("javac") {
        let method =
            "static int each(int total, int people, int pairs) { return total / (people - 2 * pairs); }";
        assert_shows(
            &run(&sandbox, "Lab.java", &java("Lab", "each(37 * 113, 46 * 29, 23 * 29);", method)),
            &values,
        );
        let body = "var xs = new java.util.ArrayList<Integer>(java.util.List.of(7, 8));\nint i = 2;\ntry {\nxs.get(i);\n} finally { i = 0; }";
        assert_shows(
            &run(&sandbox, "Late.java", &java("Late", body, "")),
            &["`xs` has 2 items (`[7, 8]`)", "`i` is 2"],
        );
    }
}

#[test]
fn values_are_bounded_and_scrubbed_and_run_none_of_the_students_code() {
    if !has_python() {
        return;
    }
    let sandbox = Sandbox::new();
    let code = "class Loud:\n    def __repr__(self): print('repr')\n    def __len__(self): print('len')\n\
        loud, big, password = Loud(), list(range(10 ** 6)), 'corr' + 'ect-horse9'\nprint('once')\n[loud, big, password][3]\n";
    let verdict = run(&sandbox, "lab.py", code);
    assert_shows(&verdict, &["`loud` is `<Loud>`", "`big` has 1000000 items", "[secret]"]);
    assert!(
        verdict["mistakes"].to_string().len() < 1000 && verdict["stdout"].as_str().unwrap().trim() == "once",
        "{verdict}"
    );
    assert!(!format!("{verdict}{}", sandbox.run(&["memory", "export"]).stdout).contains("correct-horse9"));
}

#[test]
fn a_failed_assert_shows_the_call_and_both_values() {
    if has_python() {
        let sandbox = Sandbox::new();
        sandbox.write("lab.py", "def fence(w, h):\n    return w * h\n\nassert 300 == fence(37, 113)\n");
        let shown = sandbox.run(&["run", "lab.py"]).stderr;
        assert!(shown.contains("`fence(37, 113)` gave `4181`, but `300` was expected"), "{shown}");
    }
}

#[test]
fn failing_tests_are_compared_with_each_other_and_with_passing_ones() {
    if !has_python() {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write(
        "lab.py",
        "def size(n):\n    result = n\n    if n < 0:\n        result = -n - 1\n    return result\n",
    );
    let tests = [("a", -700), ("b", -2), ("c", 5)].map(|(name, n): (_, i32)| {
        format!("    def test_{name}(self): self.assertEqual({}, lab.size({n}))\n", n.abs())
    });
    sandbox.write(
        "test_lab.py",
        format!("import unittest, lab\nclass T(unittest.TestCase):\n{}", tests.concat()),
    );
    let verdict =
        sandbox.json(&["run", "--", if cfg!(windows) { "py" } else { "python3" }, "-B", "-m", "unittest"]);
    assert_eq!(places(&verdict), ["none at lab.py:4"]);
    assert_shows(&verdict, &["`size(-2)` gave `1`", "In each, the answer is 1 too small", "`n` is negative"]);
}

#[test]
fn a_wrong_output_names_the_line_that_printed_it() {
    let sandbox = Sandbox::new();
    sandbox.write("out.txt", "Total: 7\n");
    let programs = [
        (has_python(), "lab.py", "n = 6\n\nprint('Total:', end=' ')\nprint(n)\n".to_owned()),
        (
            has_tool("javac"),
            "Lab.java",
            java("Lab", "System.out.print(\"Total: \");\nSystem.out.println(6);", ""),
        ),
    ];
    for (_, name, code) in programs.into_iter().filter(|(is_installed, ..)| *is_installed) {
        sandbox.write(name, code);
        assert_eq!(places(&sandbox.json(&["run", "--expect=out.txt", name])), [format!("none at {name}:4")]);
    }
}

#[test]
fn an_endless_loop_shows_what_never_changes() {
    let sandbox = Sandbox::new();
    if has_python() {
        let verdict = stopped(
            &sandbox,
            "lab.py",
            "n, count = 9, 0\nwhile n > 0:\n    count += 1\n    n = (n + 1) // 2\n",
        );
        assert_eq!(places(&verdict), ["endless-loop at lab.py:4"]);
        assert_shows(&verdict, &["`count` was `", "`n` stayed `1`"]);
    }
    if has_tool("javac") {
        let body = "int n = 9;\nlong count = 0;\nwhile (n > 0) {\ncount++;\nn = (n + 1) / 2;\n}";
        let verdict = stopped(&sandbox, "Lab.java", &java("Lab", body, ""));
        assert_eq!(places(&verdict), ["endless-loop at Lab.java:7"]);
        assert_shows(&verdict, &["`count` was `", "`n` stayed `1`"]);
    }
}

#[test]
fn tests_that_are_stopped_get_a_place() {
    if has_python() {
        let sandbox = Sandbox::new();
        sandbox.write("lab.py", "def spin(n):\n    while n > 0:\n        m = n - 1\n");
        sandbox.write(
            "test_lab.py",
            "import unittest, lab\nclass T(unittest.TestCase):\n    def test(self): lab.spin(3)\n",
        );
        let python = if cfg!(windows) { "py" } else { "python3" };
        let verdict = sandbox.json(&["run", "--time-limit=4", "--", python, "-B", "-m", "unittest"]);
        assert_eq!(places(&verdict), ["endless-loop at lab.py:2"]);
    }
}

#[test]
fn a_recursion_shows_its_calls_and_a_deep_one_is_not_blamed() {
    if has_python() {
        let sandbox = Sandbox::new();
        let function = "def half(n):\n    if n == 0:\n        return 0\n    return half((n + 1) // 2)\n";
        let verdict = run(&sandbox, "lab.py", &format!("{function}assert half(5) == 0\n"));
        assert_eq!(places(&verdict), ["recursion-without-progress at lab.py:4"]);
        assert_shows(&verdict, &["`half(5)`, `half(3)`", "`n` no longer changed"]);
        assert!(!verdict["stderr"].as_str().unwrap().contains("precedent_"), "the probe shows in the trace");
        let deep =
            run(&sandbox, "deep.py", &format!("{}half(50000)\n", function.replace("(n + 1) // 2", "n - 1")));
        assert!(deep["mistakes"][0]["kind"].is_null(), "{}", deep["mistakes"]);
    }
}
