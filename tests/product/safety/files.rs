//! No file is overwritten unasked, and moving a workspace doubles nothing.

use std::fs;

use super::*;

#[test]
fn a_filled_form_replaces_only_its_own_unchanged_copy() {
    let (sandbox, facts) = (Sandbox::new(), "Field,Value\nLegal name,Harbour Ltd\n");
    sandbox.write("facts.csv", facts);
    sandbox.write("form.csv", FORM);
    sandbox.write("other.csv", FORM);
    expect(&sandbox, &["answers", "learn", "facts.csv"], 0, &[]);
    let fill = |form, out, status| expect(&sandbox, &["answers", "fill", form, "--out", out], status, &[out]);
    fill("form.csv", "facts.csv", 2);
    assert_eq!(sandbox.read("facts.csv"), facts);

    fill("form.csv", "copy.csv", 0);
    fill("form.csv", "copy.csv", 0);
    fill("other.csv", "copy.csv", 2);
    sandbox.write("copy.csv", sandbox.read("copy.csv") + "3,Typed by hand,Yes\n");
    fill("form.csv", "copy.csv", 2);

    fill("form.csv", "sent.csv", 0);
    expect(&sandbox, &["answers", "learn", "sent.csv"], 0, &[]);
    fill("form.csv", "sent.csv", 2);
}

#[test]
fn an_export_replaces_only_an_export() {
    let sandbox = Sandbox::new();
    sandbox.write("package.json", "{}");
    expect(&sandbox, &["memory", "export", "--out", "package.json"], 2, &["already there"]);
    assert_eq!(sandbox.read("package.json"), "{}");
    for _ in 0..2 {
        expect(&sandbox, &["memory", "export", "--out", "memory.json"], 0, &[]);
    }
}

#[test]
fn an_import_after_a_move_and_a_scan_keeps_each_promise_once() {
    let mut sandbox = Sandbox::new();
    sandbox.write("shim.py", "# TODO(dana, 2026-11-01): drop the shim\n");
    sandbox.write("precedent.toml", "[promises]\nnotes = [\"notes\"]\n");
    sandbox.write("notes/call.md", "- Omar will book the venue.\n");
    let listed = |sandbox: &Sandbox, key: &str| {
        let all = sandbox.json(&["promises", "list", "--all"])["promises"].as_array().unwrap().clone();
        let of =
            |owner: &str| all.iter().find(|it| it["owner"].as_str().unwrap().eq_ignore_ascii_case(owner));
        assert_eq!(all.len(), 2, "{all:#?}");
        ["dana", "omar"].map(|owner| of(owner).unwrap()[key].as_str().unwrap().to_owned())
    };
    let ids = listed(&sandbox, "id");
    expect(&sandbox, &["promises", "done", &ids[0]], 0, &[]);

    let old = std::mem::replace(&mut sandbox.root, sandbox.scratch.join("moved"));
    fs::rename(&old, &sandbox.root).unwrap();
    sandbox.today = "2026-03-10".to_owned();
    expect(&sandbox, &["promises", "cancel", &listed(&sandbox, "id")[1]], 0, &[]);
    for _ in 0..2 {
        expect(&sandbox, &["memory", "import", old.to_str().unwrap()], 0, &[]);
        assert_eq!(listed(&sandbox, "id"), ids);
        assert_eq!(listed(&sandbox, "state"), ["done", "cancelled"]);
    }
}
