//! Every release opens the memories of every earlier one, whole.
//!
//! `cargo test --test product formats::write -- --ignored` adds the present format to `tests/fixtures/formats`.
//! A released folder there never changes.

use super::*;
use crate::support::repository;

const FIXTURES: &str = "tests/fixtures/formats";
const FACTS: &str = "SELECT id || ' ' || kind || ' ' || valid_from || ' ' || text FROM facts ORDER BY 1";

/// A feature passes over data that it cannot decode, so each is asked for what only its memory can tell it.
const RECALLED: [(&[&str], &[&str]); 13] = [
    (&["api", "consumers", "Course API", "room"], &["Mobile", "Kiosk", "Timetable"]),
    (&["check"], &[WARNING, "last pulled on 2026-03-02", "tutor/index-past-end"]),
    (&["api", "analyze", "Remove room from Course API"], &["On 2026-03-02"]),
    (&["tutor", "progress"], &["index-past-end", "2026-03-02"]),
    (&["tutor", "mute", "mutable-default"], &["already"]),
    (&["promises", "list", "--all"], &["audit report", "book the venue", "done"]),
    (&["--format", "json", "answers", "fill", "form.csv"], &["48", "hardware keys", "iso.pdf"]),
    (&["memory", "search", "employees", "--past"], &["46", "48", "We say staff"]),
    (&["calendar", "list", "--from", "2026-04-06", "--to", "2026-04-07"], &["Algebra lecture"]),
    (&["calendar", "list"], &["Essay"]),
    (&["profile"], &["chess", "careers"]),
    (&["brief"], &["Essay", "Chess club evening"]),
    (&["memory", "log"], &["retained"]),
];

fn fixtures() -> Vec<PathBuf> {
    let entries = fs::read_dir(repository().join(FIXTURES)).unwrap().map(|entry| entry.unwrap().path());
    entries.filter(|path| path.is_dir()).collect()
}

fn pairs(sandbox: &Sandbox, folder: &Path) -> [(PathBuf, PathBuf); 2] {
    [
        (folder.join("workspace.db"), memory_file(sandbox)),
        (folder.join("personal.db"), personal_file(sandbox)),
    ]
}

fn format_of(file: &Path) -> String {
    column(file, "SELECT user_version || '' FROM pragma_user_version").remove(0)
}

fn kinds_in(files: impl IntoIterator<Item = PathBuf>) -> BTreeSet<String> {
    files.into_iter().flat_map(|file| column(&file, "SELECT kind FROM facts")).collect()
}

/// The files have lost a field, and there is no git: only the memory knows that it was served.
fn later_workspace() -> Sandbox {
    let mut sandbox = Sandbox::new();
    everything::write_files(&sandbox);
    replace_in(&sandbox, COURSE, FIELD, "");
    sandbox.today = "2026-03-03".to_owned();
    sandbox
}

#[test]
fn every_released_format_opens_whole() {
    for folder in fixtures() {
        let (opened, imported) = (later_workspace(), later_workspace());
        for ((fixture, file), (option, (_, other))) in pairs(&opened, &folder)
            .into_iter()
            .zip([&[][..], &["--personal"]].into_iter().zip(pairs(&imported, &folder)))
        {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(&file, fs::read(&fixture).unwrap()).unwrap();
            let facts = column(&file, FACTS);
            let listed = opened.json(&[&["memory", "list", "--past", "--limit", "1000"], option].concat());
            assert_eq!(listed["memories"].as_array().unwrap().len(), facts.len());
            succeed(&imported, &[&["memory", "import", fixture.to_str().unwrap()], option].concat());
            for file in [file, other] {
                assert_eq!(column(&file, FACTS), facts);
                assert_sound(&file);
            }
        }
        for (command, parts) in RECALLED {
            assert_holds(&all_said(&opened.run(command)), parts);
        }
    }
}

/// That release read less of each framework, so its surfaces differ from today's even where the code does not.
#[test]
fn what_an_earlier_release_made_of_unchanged_code_is_no_break() {
    for (key, status) in [("analyser", 1), ("unread", 0)] {
        let sandbox = Sandbox::new();
        let provider = "from flask import Flask\napp = Flask(__name__)\n@app.get('/books')\ndef one():\n    return {'title': 'Emma'}\n";
        sandbox.write("api/requirements.txt", "flask");
        sandbox.write("api/main.py", provider);
        sandbox.write("job/requirements.txt", "requests");
        sandbox.write("job/run.py", "import requests\nrequests.get('http://api/books').json()['heading']\n");
        sandbox.commit();
        succeed(&sandbox, &["check"]);
        let [(_, memory), _] = pairs(&sandbox, Path::new(""));
        let as_then = format!(
            "PRAGMA foreign_keys = OFF;
             UPDATE api_surfaces SET digest = 'then', surface = replace(replace(surface, 'title', 'heading'), 'analyser', '{key}');
             UPDATE api_revisions SET digest = 'then'"
        );
        Connection::open(memory).unwrap().execute_batch(&as_then).unwrap();
        assert_eq!(sandbox.run(&["check"]).status, status, "{key}");
    }
}

#[test]
fn the_present_format_has_a_fixture_with_every_documented_kind() {
    let sandbox = Sandbox::new();
    succeed(&sandbox, &["answers", "note", "Anything"]);
    let folder = repository().join(FIXTURES).join(format_of(&memory_file(&sandbox)));
    assert!(folder.exists(), "a new format needs a fixture: see the top of this file");
    let manual = fs::read_to_string(repository().join("docs/memory.md")).unwrap();
    let tables = manual.split("| Kind | Holds |").skip(1).map(|rest| rest.split("\n\n").next().unwrap());
    let cells = tables.flat_map(str::lines).filter_map(|row| row.split('|').nth(1));
    let documented: BTreeSet<_> =
        cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(str::to_owned).collect();
    let held = kinds_in(pairs(&sandbox, &folder).map(|(fixture, _)| fixture));
    assert!(documented.len() > 20, "the tables of kinds were not found");
    assert_eq!(Vec::from_iter(documented.difference(&held)), [""; 0], "add these to `everything`");
}

#[test]
#[ignore = "writes into tests/fixtures/formats"]
fn write() {
    let mut sandbox = Sandbox::new();
    everything::remember(&mut sandbox);
    let folder = repository().join(FIXTURES).join(format_of(&memory_file(&sandbox)));
    fs::create_dir_all(&folder).unwrap();
    for (fixture, file) in pairs(&sandbox, &folder) {
        fs::remove_file(&fixture).ok();
        Connection::open(file).unwrap().execute("VACUUM INTO ?1", [fixture.to_str()]).unwrap();
    }
}
