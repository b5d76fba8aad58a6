//! Export, import and the merging of two memories.

use serde_json::{Value, json};

use super::Scratch;
use crate::{Facts, Imported, merge::merge};

fn filled() -> Scratch {
    let memory = Scratch::new();
    memory.keep("note", "owner", "Zoë \"owns\"\nit", "2026-01-01", json!({"weight": 0.1 + 0.2}));
    memory.note("owner", "Bo owns it", "2026-02-01");
    memory.note("gone", "a passing thing", "2026-02-01");
    memory.end("gone", "2026-03-01");
    memory.sql(
        "INSERT INTO api_surfaces (digest, surface) VALUES ('d', '{}');
         INSERT INTO api_revisions (row, app, kind, revision, digest, seen)
         VALUES (5, 'a', 'save', '', 'd', '2026-01-01'), (9, 'a', 'save', '', 'd', '2026-01-01');",
    );
    memory
}

fn without_imports(memory: &Scratch) -> Value {
    let mut export: Value = serde_json::from_str(&memory.export().unwrap()).unwrap();
    export["tables"]["log"].as_array_mut().unwrap().retain(|entry| entry["action"] != "imported");
    export
}

fn timeline(memory: &Scratch, key: &str) -> Vec<String> {
    let values = memory.read(|db| db.timeline("note", key)).unwrap();
    let end = |date: Option<precedent_base::Date>| date.map_or("now".into(), |date| date.to_string());
    values.iter().map(|fact| format!("{} until {}", fact.text, end(fact.valid_to))).collect()
}

#[test]
fn export_then_import_loses_nothing_however_the_file_was_saved() {
    let original = filled();
    let text = original.export().unwrap();
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for file in [
        original.file("plain.json", &text),
        original.file("windows.json", format!("\u{feff}{}", text.replace('\n', "\r\n"))),
        original.file("powershell.json", utf16),
        original.path().to_owned(),
    ] {
        let copy = Scratch::new();
        assert_eq!(copy.import(&file).unwrap(), Imported { added: 3, already_held: 0 });
        assert_eq!(copy.import(&file).unwrap(), Imported { added: 0, already_held: 3 });
        assert_eq!(without_imports(&copy), without_imports(&original));
        assert_eq!(copy.find("owner owns"), ["Bo owns it"]);
    }
}

#[test]
fn merging_joins_timelines_and_revives_nothing() {
    let (there, here) = (Scratch::new(), Scratch::new());
    for memory in [&there, &here] {
        memory.note("ended here", "x", "2026-01-01");
        memory.note("ended there", "x", "2026-01-01");
    }
    here.end("ended here", "2026-02-01");
    there.end("ended there", "2026-02-01");
    there.note("newer here", "old", "2026-01-01");
    here.note("newer here", "new", "2026-03-01");
    there.note("newer there", "new", "2026-03-01");
    here.note("newer there", "old", "2026-01-01");
    for _ in 0..2 {
        here.import(there.path()).unwrap();
        for key in ["ended here", "ended there"] {
            assert_eq!(timeline(&here, key), ["x until 2026-02-01"]);
        }
        for key in ["newer here", "newer there"] {
            assert_eq!(timeline(&here, key), ["old until 2026-03-01", "new until now"]);
        }
    }
}

#[test]
fn a_later_features_tables_merge_with_their_references() {
    let [there, here] = ["there", "here"].map(|name| {
        let memory = Scratch::new();
        memory.sql(&format!(
            "CREATE TABLE parent (row INTEGER PRIMARY KEY, name TEXT, vector BLOB);
             CREATE TABLE child (parent INTEGER REFERENCES parent, name TEXT);
             CREATE TABLE setting (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
             INSERT INTO parent VALUES (1, '{name}', x'00ff');
             INSERT INTO child VALUES (1, '{name}');
             INSERT INTO setting VALUES ('place', '{name}');"
        ));
        memory
    });
    assert_eq!(without_imports(&there)["tables"]["parent"][0]["vector"], json!({"hex": "00ff"}));
    there.read(|incoming| Ok(here.write(|db| merge(db, incoming)).unwrap())).unwrap();
    let pairs = "SELECT parent.name || ' ' || child.name FROM child JOIN parent ON row = parent ORDER BY row";
    assert_eq!(here.column(pairs), ["there there", "here here"]);
    assert_eq!(here.column("SELECT value FROM setting"), ["here"]);
}

#[test]
fn an_older_export_is_migrated_and_scrubbed() {
    let mut fact = without_imports(&filled())["tables"]["facts"][1].clone();
    fact["text"] = "owns password = 'hunter2hunter2'".into();
    let memory = Scratch::new();
    let export = json!({"precedent_memory": 1, "tables": {"facts": [fact]}});
    memory.import(&memory.file("old.json", export.to_string())).unwrap();
    assert_eq!(memory.find("owns"), ["owns password = '[secret]'"]);
}

#[test]
fn a_wrong_file_is_named_and_changes_nothing() {
    let memory = filled();
    let good = memory.export().unwrap();
    for (text, cause) in [
        (String::new(), "empty or cut short"),
        (good[..good.len() / 2].to_owned(), "empty or cut short"),
        ("{\"facts\": []}".to_owned(), "not what `precedent memory export` writes"),
        ("{\"precedent_memory\": 999, \"tables\": {}}".to_owned(), "a newer Precedent"),
        (good.replace("\"log\":", "\"diary\":"), "no table `diary`"),
        (good.replace("2026-03-01", "March"), "row 3 of `facts` is wrong: a date"),
        (good.replace("\"gone\"", "\"other\""), "its id is not"),
        (good.replace("\"learnt\"", "\"x) --\""), "no column named"),
    ] {
        let error = memory.import(&memory.file("wrong.json", text)).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("wrong.json"), "{error}");
        assert_eq!(memory.export().unwrap(), good);
    }
}
