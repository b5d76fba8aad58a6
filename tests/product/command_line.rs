//! What holds for every command: options, exit statuses and output.

use std::process::{Command, Stdio};

use crate::support::{Sandbox, has_tool};

#[test]
fn a_quiet_folder_gets_no_finding_no_file_and_no_memory() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.py", "print('hello')\n");
    let outcome = sandbox.run(&["check"]);
    assert_eq!(outcome.status, 0);
    assert!(outcome.stdout.starts_with("No findings."), "{outcome:?}");
    assert_eq!(sandbox.files(), ["notes.py"]);
    assert!(!sandbox.home.join("workspaces").exists());
}

#[test]
fn global_options_also_follow_the_command() {
    let sandbox = Sandbox::new();
    sandbox.write("inner/precedent.toml", "wrong = 1");
    let error = sandbox.run(&["check", "-C", "inner", "--format", "json"]).json()["error"].to_string();
    assert!(error.starts_with("\"precedent.toml:1"), "{error}");
}

#[test]
fn bad_usage_and_bad_input_exit_with_2_and_one_json_object() {
    let sandbox = Sandbox::new();
    let cases: [(&[&str], &str); 5] = [
        (&["chekc"], "check"),
        (&["check", "--fail-on", "fatal"], "warning"),
        (&["check", "--today", "2026-02-30"], "year-month-day"),
        (&["check", "missing.py"], "cannot check missing.py"),
        (&["-C", "nowhere", "check"], "cannot work in nowhere"),
    ];
    for (arguments, cause) in cases {
        let text = sandbox.run(arguments);
        assert_eq!((text.status, text.stdout.as_str()), (2, ""));
        assert!(text.stderr.contains(cause), "{text:?}");
        let json = sandbox.run(&[arguments, &["--format=json"]].concat());
        assert_eq!(json.status, 2);
        assert!(json.json()["error"].as_str().unwrap().contains(cause), "{json:?}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let sandbox = Sandbox::new();
    let output = sandbox.command(&["check"]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &b""[..]));
}

#[cfg(unix)]
#[test]
fn a_settings_file_that_links_outside_the_workspace_is_not_read() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.scratch.join("private"), "private_key_name = 1").unwrap();
    std::os::unix::fs::symlink("../private", sandbox.path("precedent.toml")).unwrap();
    assert_eq!(sandbox.run(&["check"]).status, 0);
}

#[test]
fn bash_completes_a_command() {
    let sandbox = Sandbox::new();
    if cfg!(windows) || !has_tool("bash") {
        return;
    }
    let script = sandbox.run(&["completions", "bash"]).stdout
        + "COMP_WORDS=(precedent mem); COMP_CWORD=1; _precedent precedent mem precedent; echo ${COMPREPLY[*]}";
    sandbox.write("complete.sh", script);
    let output = Command::new("bash").arg(sandbox.path("complete.sh")).output().unwrap();
    assert_eq!(output.stdout, b"memory\n");
}
