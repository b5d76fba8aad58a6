//! Real programs under the runner's limits.

#![cfg(test)]

#[allow(dead_code, unreachable_pub, reason = "other tests use the rest")]
#[path = "../../../tests/support/tools.rs"]
mod tools;

use std::{
    fs,
    net::TcpListener,
    path::Path,
    time::{Duration, Instant},
};

use precedent_runner::{Ending, Error, Input, Limit, Obstacle, Options, Run, run_file};

/// `None`, with a note, if the language is not installed.
fn run_in(folder: &Path, name: &str, code: &str, adjust: impl FnOnce(&mut Options)) -> Option<Run> {
    let file = folder.join(name);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, code).unwrap();
    let input = Input::Text(String::new());
    let mut options =
        Options { workspace: folder.into(), folder: folder.into(), input, ..Options::default() };
    adjust(&mut options);
    match run_file(&file, &[], &options) {
        Err(Error::NotFound(reason)) if !tools::is_available(false, &format!("a program: {reason}")) => None,
        result => Some(result.unwrap()),
    }
}

fn run(name: &str, code: &str, adjust: impl FnOnce(&mut Options)) -> Option<Run> {
    run_in(tempfile::Builder::new().prefix("my lab é ").tempdir().unwrap().path(), name, code, adjust)
}

fn applies(run: &Run, limit: Limit) -> bool {
    let applies = run.protections.iter().any(|protection| protection.limit == limit);
    if !applies {
        eprintln!("skipped: this system cannot limit {}", limit.name());
    }
    applies
}

#[test]
fn input_and_status_pass_through() {
    let code = "import sys\nprint(input('Name? ') * 2)\nsys.exit(3)\n";
    let Some(run) = run("a.py", code, |options| options.input = Input::Text("é\n".into())) else { return };
    assert_eq!((run.stdout.trim_end(), run.status()), ("Name? éé", 3));
}

#[test]
fn a_failure_keeps_its_own_trace_and_its_sizes() {
    let Some(run) = run("a.py", "xs = [1, 2]\ni = 2\nxs[i]\n", |_| {}) else { return };
    assert_eq!(run.stderr.matches("File \"").count(), 1, "{}", run.stderr);
    let values = run.observed.crashes[0].values.iter().map(|it| (&*it.name, &*it.text, it.length));
    assert_eq!(Vec::from_iter(values), [("xs", "[1, 2]", Some(2)), ("i", "2", None)]);
    assert_eq!(run.obstacle(), None);
}

#[test]
fn an_endless_loop_is_stopped_within_ten_seconds_even_if_it_catches_everything() {
    let code = "def spin():\n    while True:\n        try: sum(range(99))\n        except: pass\nspin()\n";
    let started = Instant::now();
    let Some(run) = run("a.py", code, |_| {}) else { return };
    assert!(started.elapsed() < Duration::from_secs(10));
    assert_eq!(run.ending, Ending::Stopped(Limit::Time));
    let last = run.stack.last().unwrap();
    assert!(last.function == "spin" && (2..=4).contains(&last.line), "{last:?}");
}

#[test]
fn a_java_loop_in_a_package_is_found_at_its_line() {
    let code = "package lab.one;\nclass Spin { public static void main(String[] a) {\nwhile (true) {}\n} }\n";
    let limit = |options: &mut Options| options.time_limit = Some(Duration::from_secs(3));
    let Some(run) = run("src/lab/one/Task.java", code, limit) else { return };
    let last = run.stack.last().unwrap_or_else(|| panic!("{run:?}"));
    assert_eq!((&*last.function, &*last.file, last.line), ("lab.one.Spin.main", "Task.java", 3));
}

#[test]
fn floods_of_output_and_memory_are_stopped() {
    let Some(flood) = run("a.py", "while True:\n    print('x' * 9999)\n", |_| {}) else { return };
    assert_eq!((flood.ending, flood.stdout.len()), (Ending::Stopped(Limit::Output), 4 << 20));
    let code = "import time\nheld = b'x' * (1100 << 20)\ntime.sleep(60)\n";
    let hog = run("a.py", code, |options| options.lifted = vec![Limit::Time]).unwrap();
    assert_eq!(hog.ending, Ending::Stopped(Limit::Memory));
}

#[test]
fn missing_input_is_not_the_programs_fault() {
    let Some(starved) = run("a.py", "input()\n", |_| {}) else { return };
    assert_eq!(starved.obstacle(), Some(Obstacle::NoInput));
    let greedy = run("a.py", "input()\ninput()\n", |options| options.input = Input::Text("1\n".into()));
    assert_eq!(greedy.unwrap().obstacle(), None);
}

#[test]
fn writes_stay_in_the_workspace_until_that_is_lifted() {
    let outside = tempfile::tempdir().unwrap();
    let target = outside.path().join("out.txt");
    let code =
        format!("import tempfile\ntempfile.TemporaryFile()\nopen('in.txt', 'w')\nopen({target:?}, 'w')\n");
    let Some(confined) = run("a.py", &code, |_| {}) else { return };
    if cfg!(target_os = "linux") && applies(&confined, Limit::Writes) {
        assert!(confined.stderr.contains("line 4") && !target.exists(), "{}", confined.stderr);
        assert_eq!(confined.obstacle(), Some(Obstacle::Limit(Limit::Writes)));
    }
    assert_eq!(run("a.py", &code, |options| options.lifted = vec![Limit::Writes]).unwrap().status(), 0);
}

#[test]
fn connections_are_refused_but_a_terminal_may_listen() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let connect = format!("import socket\nsocket.create_connection(('127.0.0.1', {port}))\n");
    let Some(confined) = run("a.py", &connect, |_| {}) else { return };
    if applies(&confined, Limit::Network) {
        assert_eq!(confined.obstacle(), Some(Obstacle::Limit(Limit::Network)));
    }
    assert_eq!(run("a.py", &connect, |options| options.lifted = vec![Limit::Network]).unwrap().status(), 0);
    let listen = "import socket\nsocket.socket().bind(('127.0.0.1', 0))\n";
    assert_eq!(run("a.py", listen, |options| options.attended = true).unwrap().status(), 0);
}

#[test]
fn children_end_with_the_program() {
    let folder = tempfile::tempdir().unwrap();
    let child = "import time; time.sleep(1); open('late', 'w')";
    let code = format!("import subprocess, sys\nsubprocess.Popen([sys.executable, '-c', {child:?}])\n");
    let Some(run) = run_in(folder.path(), "a.py", &code, |_| {}) else { return };
    std::thread::sleep(Duration::from_secs(2));
    assert!(run.status() == 0 && !folder.path().join("late").exists());
}

#[cfg(unix)]
#[test]
fn the_projects_environment_comes_first() {
    let folder = tempfile::tempdir().unwrap();
    let python = folder.path().join(".venv/bin/python");
    fs::create_dir_all(python.parent().unwrap()).unwrap();
    fs::write(&python, "").unwrap();
    let found = precedent_runner::find_python(&folder.path().join("week1"), folder.path()).unwrap();
    let active = ["VIRTUAL_ENV", "CONDA_PREFIX"].map(std::env::var_os);
    assert!(found == python || active.iter().flatten().any(|prefix| found.starts_with(prefix)));
}
