//! What a pass proves, what is kept after forgetting, and a first week's programs.

use serde_json::json;

use super::has_python;
use crate::support::{Sandbox, has_tool};

#[test]
fn deleting_or_hushing_the_failing_code_resolves_nothing() {
    if !has_python() {
        return;
    }
    let sandbox = Sandbox::new();
    let run = |code: &str| {
        sandbox.write("a.py", code);
        sandbox.json(&["run", "a.py"])
    };
    assert_eq!(run("ages = {}\nprint(ages['jo'])\n")["mistakes"][0]["kind"], "missing-key");
    for code in [
        "print(1)\n",
        "ages = {}\n",
        "ages = {}\n# print(ages['jo'])\n",
        "ages = {}\ntry:\n    print(ages['jo'])\nexcept:\n    pass\n",
        "ages = {}\ntry: print(ages['jo'])\nexcept KeyError: pass\n",
        "ages = {}\ntry:\n    print(ages['jo'])\nexcept Exception as e:\n    print(e)\n",
    ] {
        let verdict = run(code);
        assert_eq!((&verdict["outcome"], &verdict["resolved"]), (&json!("pass"), &json!([])), "{code}");
    }
    let handled = "ages = {}\ntry:\n    print(ages['jo'])\nexcept KeyError:\n    print('unknown')\n";
    assert_eq!(run(handled)["resolved"], json!(["missing-key"]));

    let function = "def age(ages):\n    return ages['jo']\n";
    run(&format!("{function}age({{}})\n"));
    assert_eq!(run(&format!("{function}try:\n    age({{}})\nexcept:\n    pass\n"))["resolved"], json!([]));
    assert_eq!(run(&format!("{function}age({{'jo': 7}})\n"))["resolved"], json!(["missing-key"]));

    run("total = 1\nprint(totl)\n");
    assert_eq!(run("total = 1\nprint(total)\n")["resolved"], json!(["undefined-name"]));
    run("if 3 > 2\n    print(1)\n");
    assert_eq!(run("if 3 > 2:\n    print(1)\n")["resolved"], json!(["missing-colon"]));
    run("if 1:\n    x = 1\nelse\n    x = 2\n");
    assert_eq!(run("if 1:\n    x = 1\nelse:\n    x = 2\n")["resolved"], json!(["missing-colon"]));
}

#[test]
fn a_programs_flags_reach_it_and_ours_do_not() {
    if !has_python() {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("g.py", "import sys\nprint(input(), *sys.argv[1:])\n");
    sandbox.write("in.txt", "hi\n");
    for (line, printed) in [
        ("run g.py -v --input in.txt --size 3 --no-record --format=json --help", "hi -v --size 3 --help"),
        ("--format json run --no-record --input=in.txt g.py -v -- --input x", "hi -v --input x"),
    ] {
        let verdict = sandbox.run(&line.split(' ').collect::<Vec<_>>()).json();
        assert_eq!(verdict["stdout"].as_str().unwrap().trim(), printed);
    }
    assert_eq!(sandbox.run(&["run", "--no-recrod", "g.py"]).status, 2);
}

#[cfg(unix)]
#[test]
fn a_web_server_answers_when_run_in_a_terminal() {
    const SERVER: &str = "import http.server as h\ns = h.HTTPServer(('127.0.0.1', 0), h.SimpleHTTPRequestHandler)\n\
        s.timeout = 20\nprint(s.server_port, flush=True)\ns.handle_request()\n";
    const TERMINAL: &str = "import http.client, pty, subprocess, sys\n_, tty = pty.openpty()\n\
        p = subprocess.Popen(sys.argv[1:], stdin=tty, stderr=tty, stdout=subprocess.PIPE)\n\
        c = http.client.HTTPConnection('127.0.0.1', int(p.stdout.readline()), timeout=20)\n\
        c.request('GET', '/')\nprint(c.getresponse().status, p.wait())\n";
    if !has_python() {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("app.py", SERVER);
    let run = sandbox.command(&["run", "app.py"]);
    let mut terminal = std::process::Command::new("python3");
    terminal.args(["-c", TERMINAL]).arg(run.get_program()).args(run.get_args());
    terminal.envs(run.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let output = terminal.current_dir(&sandbox.root).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "200 0\n", "{output:?}");
}

#[test]
fn curly_quotes_and_a_misnamed_file_are_explained() {
    let sandbox = Sandbox::new();
    let told = |name: &str, code: &str| {
        sandbox.write(name, code);
        sandbox.json(&["run", name])["mistakes"].clone()
    };
    if has_python() {
        assert_eq!(told("a.py", "print(“it's me”)\n")[0]["kind"], "curly-quotes");
    }
    if has_tool("javac") {
        let main =
            "public class Lab { public static void main(String[] a) {\nSystem.out.println(“hello”);\n} }\n";
        let curly = told("Lab.java", main);
        assert_eq!((&curly[0]["kind"], curly.as_array().unwrap().len()), (&json!("curly-quotes"), 1));
        let hint = told("my lab.java", &main.replace(['“', '”'], "\""))[0]["hint"].to_string();
        assert!(hint.contains("must have the same name") && hint.contains("Lab.java"), "{hint}");
    }
}

#[test]
fn no_later_attempt_keeps_a_copy_of_forgotten_code() {
    if !has_python() {
        return;
    }
    let sandbox = Sandbox::new();
    for index in ["len(zorkmids)", "-1"] {
        sandbox.write("a.py", format!("def quux(zorkmids):\n    return zorkmids[{index}]\nquux([1])\n"));
        sandbox.json(&["run", "a.py"]);
    }
    let id = sandbox.json(&["tutor", "progress"])["mistakes"][0]["attempts"][0]["id"].clone();
    let mut hints = String::new();
    for item in 0..3 {
        sandbox.write("b.py", format!("xs = [{item}]\nxs[len(xs)]\n"));
        hints += &sandbox.json(&["run", "b.py"])["mistakes"][0]["hint"].to_string();
    }
    assert!(hints.contains("You fixed it with `return zorkmids[-1]`"), "{hints}");
    assert_eq!(sandbox.run(&["memory", "forget", id.as_str().unwrap()]).status, 0);
    let export = sandbox.run(&["memory", "export"]).stdout;
    assert!(
        export.contains("xs[len(xs)]") && !export.contains("zorkmids") && !export.contains("quux"),
        "{export}"
    );
}
