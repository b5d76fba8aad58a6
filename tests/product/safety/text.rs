//! A byte that is not UTF-8 costs one character, is reported, and is never passed on.

use std::fs;

use super::*;

const REMEDY: &str = "save it as UTF-8";

#[test]
fn a_stray_byte_does_not_garble_a_filled_answer() {
    let sandbox = Sandbox::new();
    sandbox.write("profile.md", b"# Company\n\n- Legal name: M\xc3\xbcller GmbH\n\nIt\x92s ours.\n");
    sandbox.write("form.csv", FORM);
    expect(&sandbox, &["answers", "learn", "profile.md"], 0, &["profile.md: line 5", REMEDY]);
    expect(&sandbox, &["answers", "fill", "form.csv", "--out", "copy.csv"], 0, &[]);
    assert!(sandbox.read("copy.csv").contains("Müller GmbH"));
}

#[test]
fn an_answer_that_lost_a_character_is_never_written_into_a_form() {
    let sandbox = Sandbox::new();
    sandbox.write("profile.md", b"# Company\n\n- Legal name: \x8e\xef\xe1r Syst\xe9my s.r.o.\n");
    sandbox.write("form.csv", FORM);
    expect(&sandbox, &["answers", "learn", "profile.md"], 0, &[REMEDY]);
    assert_eq!(sandbox.json(&["answers", "fill", "form.csv"])["answers"][0]["status"], "review");
    let approve = ["answers", "review", "form.review.md", "--approve", "1", "--drafts", "--out", "copy.csv"];
    expect(&sandbox, &approve, 0, &["UTF-8"]);
    assert_eq!(sandbox.read("copy.csv"), FORM);
}

#[test]
fn a_file_with_a_malformed_byte_is_neither_copied_nor_rewritten() {
    let sandbox = Sandbox::new();
    sandbox.write("form.csv", [FORM.as_bytes(), b"3,Soci\xe9t\xe9?,\n"].concat());
    expect(&sandbox, &["answers", "fill", "form.csv"], 0, &["form.csv: line 4"]);
    expect(&sandbox, &["answers", "review", "form.review.md", "--out", "copy.csv"], 2, &["line 4", REMEDY]);
    assert!(!sandbox.path("copy.csv").exists());

    let review = [sandbox.read("form.review.md").as_bytes(), b"\nCaf\xe9\n"].concat();
    sandbox.write("form.review.md", &review);
    expect(&sandbox, &["answers", "review", "form.review.md", "--edit", "1", "Harbour"], 2, &[REMEDY]);
    expect(&sandbox, &["answers", "fill", "form.csv"], 2, &[REMEDY]);
    assert_eq!(fs::read(sandbox.path("form.review.md")).unwrap(), review);
}

#[test]
fn a_stray_byte_does_not_lose_a_promise() {
    let sandbox = Sandbox::new();
    let notes =
        ["# 2026-03-02\n- José will send Zoë the résumé by Friday.\n".as_bytes(), b"- it\x92s late\n"];
    sandbox.write("notes/monday.md", notes.concat());
    let added = sandbox.json(&["promises", "add", "notes/monday.md"]);
    assert_eq!(added["promises"][0]["owner"], "José");
    assert!(added["notes"].to_string().contains("monday.md: line 3"), "{added}");

    sandbox.write("precedent.toml", "[promises]\nnotes = [\"notes\"]\n");
    sandbox.write("shim.py", b"\n# TODO(dana): drop the caf\xe9 shim\n");
    for _ in 0..2 {
        expect(&sandbox, &["check"], 0, &["monday.md:3", "shim.py:2", REMEDY]);
    }
}

#[test]
fn a_malformed_byte_is_an_error_in_a_setting_and_harmless_in_a_comment() {
    let sandbox = Sandbox::new();
    sandbox.write("precedent.toml", b"# Zo\xeb\n[promises]\nnotes = [\"notes\"]\n");
    expect(&sandbox, &["check"], 0, &[]);
    sandbox.write("precedent.toml", b"[promises]\nnotes = [\"r\xe9unions\"]\n");
    expect(&sandbox, &["check"], 2, &["precedent.toml:2", REMEDY]);
}

#[test]
fn a_stray_byte_in_code_or_traffic_is_reported_and_costs_no_result() {
    let sandbox = system();
    sandbox.write("web/app.js", [PAGE.as_bytes(), b"// Zo\xeb\n"].concat());
    remove(&sandbox, "description");
    expect(&sandbox, &["check"], 1, &[BREAK, "web/app.js:5", REMEDY]);
    let line = b"127.0.0.1 - - [02/Mar/2026:10:00:00 +0000] \"GET /api/courses/1 HTTP/1.1\" 200 5 \"-\" \"Kiosk/1 (Zo\xeb)\"\n";
    sandbox.write("../access.log", line);
    expect(&sandbox, &["api", "import", "../access.log"], 0, &["Kiosk", REMEDY]);
}
