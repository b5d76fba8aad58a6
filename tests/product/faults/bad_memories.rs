//! A memory that cannot be used is named and kept, and what needs no memory goes on working.

use super::*;

const LAB: &str = "def last(xs):\n    return xs[len(xs)]\n";
const TRACE: &str = "Traceback (most recent call last):\n  File \"lab.py\", line 2, in last\nIndexError: list index out of range\n";

/// Both memories hold something, and every feature has something to report.
fn busy_workspace() -> Sandbox {
    let sandbox = campus();
    sandbox.write("lab.py", LAB);
    sandbox.write("todo.py", "# TODO(2026-02-01): cache the catalogue\n");
    sandbox.write_user_settings("learner = true\n");
    succeed(&sandbox, &["answers", "note", "We say staff, never employees"]);
    succeed(&sandbox, &["profile", "interest", "chess"]);
    replace_in(&sandbox, COURSE, FIELD, "");
    sandbox
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, arguments: &[&str], cause: &str) {
    let outcome = sandbox.run(arguments);
    assert_eq!(outcome.status, 2, "{arguments:?}: {outcome:#?}");
    assert_holds(&outcome.stderr, &["memory.db", cause]);
}

fn assert_work_goes_on(sandbox: &Sandbox, cause: &str) {
    assert_refused(sandbox, &["answers", "note", "Another"], cause);
    assert_refused(sandbox, &["profile", "interest", "rowing"], cause);

    let check = sandbox.run(&["check"]);
    assert_holds(&check.stdout, &[WARNING, "tutor/index-past-end", "cache the catalogue", cause]);
    assert_holds(&succeed(sandbox, &["brief"]), &[WARNING, "cache the catalogue"]);
    assert_holds(&all_said(&sandbox.run_with_input(&["tutor", "record"], TRACE)), &["lab.py:2", cause]);
    assert_holds(&succeed(sandbox, &["api", "consumers"]), &["E-Learning App"]);
    assert_holds(
        &all_said(&sandbox.run(&["api", "analyze", "Remove title from Course API"])),
        &["E-Learning App"],
    );
    let id = sandbox.json(&["check", COURSE])["findings"][0]["id"].take();
    assert_holds(&succeed(sandbox, &["explain", id.as_str().unwrap()]), &["E-Learning App"]);

    let doctor = sandbox.json(&["doctor"]);
    let errors = doctor["checks"].as_array().unwrap().iter().filter(|check| check["status"] == "error");
    let errors: Vec<_> = errors.map(|check| check["message"].as_str().unwrap()).collect();
    assert_holds(&errors.join("\n"), &["workspaces", "personal", cause]);

    let mut editor = Editor::start(sandbox);
    editor.open("lab.py");
    assert_holds(&json!(editor.settle()).to_string(), &[WARNING, "tutor/index-past-end"]);
    editor.wait_for(|it| it["method"] == "window/showMessage" && it["params"].to_string().contains(cause));
    editor.wait_for(|it| it["method"] == "precedent/brief" && it["params"].to_string().contains(WARNING));
}

fn assert_kept_while_work_goes_on(sandbox: &Sandbox, files: [PathBuf; 2], cause: &str) {
    let contents = || files.each_ref().map(|file| fs::read(file).unwrap());
    let before = contents();
    assert_work_goes_on(sandbox, cause);
    assert!(before == contents(), "a memory was changed");
}

fn both_files(sandbox: &Sandbox) -> [PathBuf; 2] {
    [memory_file(sandbox), personal_file(sandbox)]
}

#[test]
fn damaged() {
    let sandbox = busy_workspace();
    let [own, personal] = both_files(&sandbox);
    // One is cut short, and the other keeps only its header.
    fs::write(&own, &fs::read(&own).unwrap()[..6000]).unwrap();
    let mut bytes = fs::read(&personal).unwrap();
    bytes[100..].fill(0xa5);
    fs::write(&personal, bytes).unwrap();
    assert_kept_while_work_goes_on(&sandbox, [own, personal], "is damaged");
}

#[test]
fn written_by_a_newer_release() {
    let sandbox = busy_workspace();
    let files = both_files(&sandbox);
    files.iter().for_each(|file| drop(column(file, "PRAGMA user_version = 999")));
    assert_kept_while_work_goes_on(&sandbox, files, "newer Precedent");
}

#[test]
fn a_damaged_personal_memory_leaves_the_workspaces_usable() {
    let sandbox = busy_workspace();
    fs::write(personal_file(&sandbox), "not a database, but long enough to have a header").unwrap();
    for command in [&["memory", "list"][..], &["memory", "search", "staff"]] {
        assert_holds(&succeed(&sandbox, command), &["We say staff", "is damaged"]);
    }
    let id = sandbox.json(&["memory", "list"])["memories"][0]["id"].take();
    assert_holds(&succeed(&sandbox, &["memory", "show", id.as_str().unwrap()]), &["We say staff"]);
    let view = Editor::start(&sandbox).execute("precedent.view", json!({ "view": "memory" }));
    assert_holds(&view.to_string(), &["We say staff", "is damaged"]);
    assert_holds(&all_said(&sandbox.run(&["memory", "forget", id.as_str().unwrap()])), &["is damaged"]);
    assert!(!succeed(&sandbox, &["memory", "export"]).contains("We say staff"));
    assert_holds(&succeed(&sandbox, &["brief"]), &[WARNING, "is damaged"]);
}

#[test]
fn a_damaged_cache_is_rebuilt() {
    let sandbox = busy_workspace();
    let before = sandbox.json(&["check"]);
    let caches: Vec<_> =
        entries_in(&sandbox.home.join("cache")).into_iter().filter(|it| it.is_file()).collect();
    assert!(!caches.is_empty());
    for file in caches {
        let mut bytes = fs::read(&file).unwrap();
        let half = bytes.len() / 2;
        bytes[half..].fill(0xa5);
        fs::write(file, bytes).unwrap();
    }
    assert_eq!(sandbox.json(&["check"]), before);
}

#[test]
fn nothing_is_migrated_without_a_backup() {
    let sandbox = Sandbox::new();
    let file = memory_file(&sandbox);
    write_first_format(&file, 5);
    let backup = file.with_extension("format-1.backup");
    fs::create_dir(&backup).unwrap();
    assert_eq!(sandbox.run(&["memory", "list"]).status, 2);
    let format = |file| column(file, "SELECT user_version || '' FROM pragma_user_version");
    assert_eq!(format(&file), ["1"], "it was migrated with no backup");

    fs::remove_dir(&backup).unwrap();
    std::thread::scope(|scope| {
        (0..4).for_each(|_| drop(scope.spawn(|| assert_eq!(sandbox.json(&["memory", "list"])["total"], 5))));
    });
    assert_eq!((format(&backup), column(&backup, "SELECT text FROM facts").len()), (vec!["1".to_owned()], 5));
    fs::write(&file, "not a database, but long enough to have a header").unwrap();
    assert_holds(&sandbox.run(&["doctor"]).stdout, &["memory import", "format-1.backup"]);
}

#[cfg(unix)]
mod unwritable {
    use std::{os::unix::fs::MetadataExt, process::Command};

    use super::*;

    fn assert_readable(sandbox: &Sandbox) {
        assert_holds(&succeed(sandbox, &["memory", "export"]), &["We say staff"]);
        assert_holds(&succeed(sandbox, &["memory", "search", "chess"]), &["chess"]);
    }

    fn assert_recovers(mut sandbox: Sandbox) {
        succeed(&sandbox, &["answers", "note", "Another"]);
        sandbox.launcher.clear();
        both_files(&sandbox).iter().for_each(|file| assert_sound(file));
        assert_readable(&sandbox);
    }

    fn chmod(mode: &str, paths: &[PathBuf]) {
        assert!(Command::new("chmod").args(["-R", mode]).args(paths).status().unwrap().success());
    }

    /// Root may write anywhere, until it gives up that right.
    fn obey_permissions(sandbox: &mut Sandbox) {
        if sandbox.home.metadata().unwrap().uid() == 0 {
            sandbox.launcher =
                shell("exec setpriv --bounding-set=-dac_override --inh-caps=-dac_override \"$@\"");
        }
    }

    #[test]
    fn read_only() {
        let mut sandbox = busy_workspace();
        obey_permissions(&mut sandbox);
        let (files, home) = (both_files(&sandbox), [sandbox.home.clone()]);
        chmod("a-w", &home);
        assert_readable(&sandbox);
        assert_kept_while_work_goes_on(&sandbox, files.clone(), "read-only");
        chmod("u+w", &home);

        chmod("a-w", &files);
        assert_readable(&sandbox);
        assert_refused(&sandbox, &["answers", "note", "Another"], "read-only");
        chmod("u+w", &files);
        assert_recovers(sandbox);
    }

    #[test]
    fn over_quota() {
        let mut sandbox = busy_workspace();
        let files = both_files(&sandbox);
        sandbox.launcher = shell("trap '' XFSZ; ulimit -f 0; exec \"$@\"");
        assert_readable(&sandbox);
        assert_kept_while_work_goes_on(&sandbox, files, "the disk is full");
        sandbox.launcher.clear();
        assert_recovers(sandbox);
    }

    /// Each command gets a small disk of its own, with `room` blocks of 4 KiB free, whose files are then copied back.
    #[cfg(target_os = "linux")]
    #[test]
    #[ignore = "mounts a file system in a namespace of its own, which some containers forbid"]
    fn on_a_disk_that_fills_up() {
        let mut sandbox = busy_workspace();
        fs::create_dir(sandbox.scratch.join("disk")).unwrap();
        let (file, mut refusals) = (memory_file(&sandbox), 0);
        for room in [0, 1, 8, 9, 12, 16, 40] {
            let script = format!(
                "mount -t tmpfs -o size=2m none ../disk && cp -a ../home/. ../disk || exit 9
                 head -c {} /dev/zero >../disk/room; cat /dev/zero >../disk/rest 2>/dev/null; rm ../disk/room
                 PRECEDENT_HOME=../disk \"$@\"; status=$?; rm -r ../disk/rest ../home/*; cp -a ../disk/. ../home; exit $status",
                room * 4096
            );
            sandbox.launcher = [["unshare", "-Urm"].map(str::to_owned).to_vec(), shell(&script)].concat();
            assert_readable(&sandbox);
            let text = format!("With room for {room}");
            let outcome = sandbox.run(&["answers", "note", &text]);
            assert_eq!(
                column(&file, "SELECT text FROM facts").contains(&text),
                outcome.status == 0,
                "{outcome:#?}"
            );
            if outcome.status != 0 {
                assert_holds(&outcome.stderr, &["the disk is full"]);
                refusals += 1;
            }
            assert_sound(&file);
        }
        assert!((1..7).contains(&refusals));
    }
}
