//! What was acknowledged stays, whoever is killed and whoever else writes.

use std::{
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use fastrand::Rng;

use super::*;

const KILLS: usize = 200;

fn send_note(editor: &mut Editor, text: &str) -> i64 {
    let command = json!({ "command": "precedent.answers.note", "arguments": [{ "text": text }] });
    editor.send_request("workspace/executeCommand", command)
}

fn texts_in(file: &Path) -> BTreeSet<String> {
    column(file, "SELECT text FROM facts").into_iter().collect()
}

fn with_journal(journal: &str) -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.environment.push(("PRECEDENT_JOURNAL".to_owned(), journal.to_owned()));
    sandbox
}

/// Each server has more writes queued than it can finish, and the next one recovers the file as it was left.
fn kill_writers(journal: &str, kills: usize) {
    let mut rng = Rng::with_seed(kills as u64);
    let mut cut_short = 0;
    for _ in 0..kills / 10 {
        let (sandbox, mut acknowledged) = (with_journal(journal), BTreeSet::new());
        for life in 0..10 {
            let mut editor = Editor::start(&sandbox);
            let texts: Vec<_> = (0..60).map(|number| format!("Note {number} of life {life}")).collect();
            let ids: Vec<_> = texts.iter().map(|text| send_note(&mut editor, text)).collect();
            // The first life may end while it creates the file.
            let awaited = if life == 0 { 0 } else { rng.usize(1..4) };
            ids[..awaited].iter().for_each(|&id| drop(editor.response(id)));
            thread::sleep(Duration::from_micros(rng.u64(..if life == 0 { 20_000 } else { 4_000 })));
            editor.kill();
            let answers = editor.received.iter().filter(|it| it["method"].is_null());
            let answers: Vec<_> =
                answers.filter_map(|it| Some((ids.iter().position(|&id| it["id"] == id)?, it))).collect();
            cut_short += usize::from(answers.len() < texts.len());
            for (number, answer) in answers {
                assert_eq!(answer["error"], Value::Null);
                acknowledged.insert(texts[number].clone());
            }
        }
        let file = memory_file(&sandbox);
        assert_eq!(Vec::from_iter(acknowledged.difference(&texts_in(&file))), [""; 0]);
        assert_sound(&file);
    }
    assert!(cut_short > kills / 2, "only {cut_short} kills met a server that was still writing");
}

#[test]
fn two_hundred_kills_lose_no_acknowledged_fact() {
    kill_writers("wal", KILLS);
}

#[test]
fn kills_lose_nothing_with_the_journal_of_a_network_drive() {
    kill_writers("rollback", 30);
}

#[test]
fn a_kill_while_migrating_or_forgetting_loses_no_other_fact() {
    const FACTS: usize = 300;
    let (mut rng, sandbox) = (Rng::with_seed(1), Sandbox::new());
    let (file, forget) = (memory_file(&sandbox), ["memory", "forget", "000000000001"]);
    write_first_format(&file, FACTS);
    let started = Instant::now();
    succeed(&sandbox, &forget);
    let whole_run = started.elapsed();
    for _ in 0..15 {
        fs::remove_dir_all(file.parent().unwrap()).unwrap();
        write_first_format(&file, FACTS);
        let mut child = sandbox.command(&forget).stdout(Stdio::null()).spawn().unwrap();
        thread::sleep(whole_run.mul_f64(rng.f64()));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(sandbox.json(&["memory", "list"])["total"].as_u64().unwrap() >= FACTS as u64 - 1);
        assert_sound(&file);
        assert!(texts_in(&file.with_extension("format-1.backup")).len() >= FACTS - 1);
    }
}

fn write_at_once(journal: &str) {
    const EACH: usize = 20;
    let sandbox = with_journal(journal);
    let note = |writer: &str, number: usize| format!("Note {number} from {writer}");
    let in_editor = |writer| {
        let mut editor = Editor::start(&sandbox);
        for number in 0..EACH {
            editor.execute("precedent.answers.note", json!({ "text": note(writer, number) }));
            editor.execute(
                "precedent.profile",
                json!({ "change": "interest", "names": [format!("{writer}{number}")] }),
            );
        }
        editor
    };
    let editors = thread::scope(|scope| {
        let editors = ["left", "right"].map(|writer| scope.spawn(move || in_editor(writer)));
        for number in 0..EACH {
            succeed(&sandbox, &["answers", "note", &note("terminal", number)]);
        }
        editors.map(|editor| editor.join().unwrap())
    });
    for mut editor in editors {
        assert_eq!(editor.execute("precedent.memory.list", json!({}))["total"], 3 * EACH);
        assert_eq!(
            editor.execute("precedent.memory.list", json!({ "kinds": ["interest"] }))["total"],
            2 * EACH
        );
        assert!(
            editor.received.iter().all(|it| it["method"] != "window/showMessage"),
            "{:#?}",
            editor.received
        );
    }
    assert_eq!(sandbox.json(&["memory", "list"])["total"], 3 * EACH);
    for file in [memory_file(&sandbox), personal_file(&sandbox)] {
        assert_sound(&file);
        assert_eq!(column(&file, "PRAGMA journal_mode"), [journal.replace("rollback", "delete")]);
    }
}

#[test]
fn two_servers_and_a_command_line_write_at_once() {
    write_at_once("wal");
}

#[test]
fn they_also_write_at_once_with_the_journal_of_a_network_drive() {
    write_at_once("rollback");
}

#[test]
fn the_journal_can_be_changed_while_a_server_runs() {
    let mut sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.execute("precedent.answers.note", json!({ "text": "First" }));
    sandbox.environment = with_journal("rollback").environment;
    succeed(&sandbox, &["answers", "note", "Second"]);
    editor.kill();
    succeed(&sandbox, &["answers", "note", "Third"]);
    let file = memory_file(&sandbox);
    assert_eq!((texts_in(&file).len(), column(&file, "PRAGMA journal_mode")), (3, vec!["delete".to_owned()]));

    sandbox.environment = with_journal("fast").environment;
    assert_holds(&sandbox.run(&["doctor"]).stdout, &["PRECEDENT_JOURNAL is `fast`"]);
}

#[cfg(unix)]
#[test]
fn a_server_does_not_write_on_into_a_memory_that_was_moved_away() {
    let sandbox = Sandbox::new();
    let (mut editor, file) = (Editor::start(&sandbox), memory_file(&sandbox));
    editor.execute("precedent.answers.note", json!({ "text": "Before" }));
    editor.execute("precedent.profile", json!({ "change": "interest", "names": ["chess"] }));
    editor.settle();
    fs::rename(&file, sandbox.scratch.join("old.db")).unwrap();
    fs::remove_dir_all(sandbox.home.join("personal")).unwrap();

    succeed(&sandbox, &["answers", "note", "Between"]);
    editor.execute("precedent.answers.note", json!({ "text": "After" }));
    editor.execute("precedent.profile", json!({ "change": "interest", "names": ["rowing"] }));
    assert_eq!(editor.execute("precedent.memory.list", json!({}))["total"], 2);
    editor.kill();
    assert_eq!(Vec::from_iter(texts_in(&file)), ["After", "Between"]);
    assert_holds(&succeed(&sandbox, &["profile"]), &["rowing"]);
    assert_sound(&file);
}
