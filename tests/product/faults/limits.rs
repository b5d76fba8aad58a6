//! Inputs past their limits are refused with their cause, in little time and memory.

use std::io::Write;

use super::*;

/// The kernel ends a process that passes either. The time is CPU time, so a busy machine changes nothing.
/// Memory counts each thread's whole stack, of which there are two for each of rayon's.
const CAP: &str = "ulimit -d 900000 2>/dev/null; ulimit -t 30; RAYON_NUM_THREADS=2 exec \"$@\"";
const DEPTH: usize = 50_000;

fn capped() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.launcher = shell(CAP);
    sandbox
}

fn nested(open: &str, close: &str) -> String {
    open.repeat(DEPTH) + &close.repeat(DEPTH)
}

/// Runs each command, with `input` as its input, and names all that crashed or did not give their cause.
#[track_caller]
fn assert_all_say(sandbox: &Sandbox, input: &str, cases: &[(&str, &str)]) {
    let faults = cases.iter().filter_map(|(command, cause)| {
        let outcome = sandbox.run_with_input(
            &shlex::split(command).unwrap().iter().map(String::as_str).collect::<Vec<_>>(),
            input,
        );
        let said = all_said(&outcome);
        let is_right = (0..=2).contains(&outcome.status) && said.contains(cause) && said.len() < 20_000;
        (!is_right)
            .then(|| format!("{command}: status {}, and no {cause:?} in\n{said:.600}\n", outcome.status))
    });
    let faults: String = faults.collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn a_line_of_100_mb() {
    let (sandbox, line) = (capped(), "x".repeat(100 << 20));
    sandbox.write("big", &line);
    let names = [
        "big.py",
        "openapi.yaml",
        "big.md",
        "big.vtt",
        "big.csv",
        "big.xlsx",
        "big.docx",
        "big.pdf",
        "big.eml",
        "big.ics",
        "big.log",
        "big.review.md",
        "big.precedent.json",
        "../other/precedent.toml",
    ];
    fs::create_dir(sandbox.path("../other")).unwrap();
    names.iter().for_each(|name| fs::hard_link(sandbox.path("big"), sandbox.path(name)).unwrap());
    sandbox.write("lab.py", "");
    let on_files = [
        ("check --hints always big.py", "limit of"),
        ("check openapi.yaml", "limit of"),
        ("check big.precedent.json", "limit of"),
        ("-C ../other check", "limit of"),
        ("api diff openapi.yaml openapi.yaml", "limit of"),
        ("api import big.log", "import big.log"),
        ("tutor record big.log", "limit of"),
        ("run --input big.log lab.py", "limit of"),
        ("promises add big.md", "limit of"),
        ("promises add big.vtt", "limit of"),
        ("answers learn big.eml", "MiB"),
        ("answers learn big.pdf", "MiB"),
        ("answers fill big.csv", "MiB"),
        ("answers fill big.xlsx", "MiB"),
        ("answers fill big.docx", "MiB"),
        ("answers review big.review.md", "limit of"),
        ("calendar add big.ics", "MiB"),
        ("memory import big.log", "cannot import"),
    ];
    sandbox.copy_in("examples/campus");
    assert_all_say(&sandbox, "", &on_files);
    let on_input = [
        ("tutor record", "limit of"),
        ("promises add", "limit of"),
        ("api import -", "error"),
        ("calendar add -", "error"),
    ];
    assert_all_say(&sandbox, &line, &on_input);
}

#[test]
fn a_buffer_of_100_mb() {
    let sandbox = capped();
    let mut editor = Editor::start(&sandbox);
    let start = r#"{"jsonrpc":"2.0","method":"textDocument/didOpen","params":{"textDocument":{"uri":"untitled:1","languageId":"python","version":1,"text":""#;
    editor.send_bytes([start, &"x".repeat(100 << 20), r#""}}}"#].concat().as_bytes());
    editor
        .wait_for(|it| it["method"] == "window/showMessage" && it["params"].to_string().contains("limit of"));
    assert_eq!(editor.settle(), []);
}

#[test]
fn deep_nesting() {
    let sandbox = capped();
    let (lists, calls) = (nested("[", "]"), nested("f(", ")"));
    let files = [
        ("code/a.py", format!("import requests\nrequests.get({lists})\n")),
        ("code/b.js", format!("fetch({calls})\n")),
        ("code/C.java", format!("@RestController class C {{ @GetMapping Object m() {} }}", nested("{", "}"))),
        ("code/requirements.txt", String::new()),
        ("flow/openapi.yaml", format!("openapi: 3.0.3\npaths: {lists}\n")),
        ("flow/openapi.json", format!("{{\"openapi\": \"3.0.3\", \"paths\": {lists}}}")),
        ("flow/a.precedent.json", format!("{{\"precedent\": 1, \"calls\": {lists}}}")),
        ("flow/pom.xml", format!("<project>{}</project>", nested("<a>", "</a>"))),
        ("flow/pyproject.toml", format!("a = {lists}")),
        ("flow/package.json", lists.clone()),
        (
            "flow/page.html",
            format!("<script>fetch('/a')</script>{}", nested("<p th:each=\"a : ${b}\">", "</p>")),
        ),
        ("../settings/precedent.toml", format!("root = true\na = {lists}")),
        ("pact.json", format!("{{\"consumer\": {{\"name\": \"a\"}}, \"interactions\": [{lists}]}}")),
        (
            "export.json",
            format!("{{\"precedent_memory\": 1, \"tables\": {{\"facts\": [{{\"data\": {lists}}}]}}}}"),
        ),
        ("junit.xml", format!("<testsuite>{}</testsuite>", nested("<a>", "</a>"))),
        ("deep.ics", format!("BEGIN:VCALENDAR\n{}END:VCALENDAR\n", nested("BEGIN:VEVENT\n", "END:VEVENT\n"))),
        ("deep.md", format!("{} Do you keep backups?\n", ">".repeat(DEPTH))),
        (
            "deep.eml",
            (0..5000).map(|n| format!("Content-Type: multipart/mixed; boundary={n}x\n\n--{n}x\n")).collect(),
        ),
    ];
    files.iter().for_each(|(path, text)| sandbox.write(path, text));
    let body =
        format!("<w:document xmlns:w=\"w\"><w:body>{}</w:body></w:document>", nested("<w:tbl>", "</w:tbl>"));
    sandbox.write("deep.docx", word_file(|part| part.write_all(body.as_bytes()).unwrap()));
    let cases = [
        ("-C code check --hints always", "deep"),
        ("-C flow check", "nesting depth"),
        ("-C ../settings check", "precedent.toml:2"),
        ("api diff flow/openapi.yaml flow/openapi.yaml", "cannot be parsed"),
        ("api diff flow/openapi.json flow/openapi.json", "cannot be parsed"),
        ("-C code api import ../pact.json", "pact.json"),
        ("memory import export.json", "recursion limit"),
        ("tutor record junit.xml", "nothing was recorded"),
        ("calendar add deep.ics", "deep"),
        ("promises add deep.md", "promise"),
        ("answers fill deep.md", "deep"),
        ("answers learn deep.eml", "limit"),
        ("answers fill deep.docx", "limit"),
    ];
    assert_all_say(&sandbox, "", &cases);
}

#[test]
fn expanding_aliases_entities_and_references() {
    let sandbox = capped();
    let ten = |item: String| vec![item; 10].join(", ");
    let aliases: String =
        (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", ten(format!("*a{}", n - 1)))).collect();
    sandbox.write("openapi.yaml", format!("openapi: 3.0.3\npaths: {{}}\na0: &a0 [x]\n{aliases}"));
    // Few values, each of them long.
    let long = format!(
        "openapi: 3.0.3\npaths: {{}}\na: &a {}\nb: [{}]\n",
        "x".repeat(1 << 20),
        vec!["*a"; 5000].join(",")
    );
    sandbox.write("long.yaml", long);
    let keys: String = (0..30_000).map(|n| format!("  k{n}: 1\n")).collect();
    sandbox.write("application.yml", format!("? {}\n: &a\n{keys}b: {{<<: [*a, *a]}}\n", "x".repeat(1 << 20)));
    let entities: String =
        (1..12).map(|n| format!("<!ENTITY e{n} \"{}\">", format!("&e{};", n - 1).repeat(10))).collect();
    sandbox.write(
        "junit.xml",
        format!("<!DOCTYPE a [<!ENTITY e0 \"x\">{entities}]><testsuite name=\"&e11;\"/>"),
    );
    let schema =
        |n| format!("  s{n}: {{allOf: [{}]}}\n", ten(format!("{{$ref: '#/all/s{}'}}", (n + 1) % 30)));
    let response = "{get: {responses: {200: {content: {application/json: {schema: {$ref: '#/all/s0'}}}}}}}";
    let schemas: String = (0..30).map(schema).collect();
    sandbox.write(
        "cycle.yaml",
        format!("openapi: 3.0.3\npaths:\n  /a: {response}\n  /b: {{$ref: '#/paths/~1b'}}\nall:\n{schemas}"),
    );
    let cases = [
        ("check", "openapi.yaml"),
        ("api diff openapi.yaml openapi.yaml", "cannot be parsed"),
        ("api diff long.yaml long.yaml", "cannot be parsed"),
        ("api diff cycle.yaml cycle.yaml", "No "),
        ("tutor record junit.xml", "error"),
    ];
    assert_all_say(&sandbox, "", &cases);
}

fn word_file(write: impl FnOnce(&mut dyn Write)) -> Vec<u8> {
    let (mut zip, options) =
        (zip::ZipWriter::new(std::io::Cursor::new(Vec::new())), zip::write::SimpleFileOptions::default());
    zip.start_file("_rels/.rels", options).unwrap();
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument";
    write!(
        zip,
        "<Relationships><Relationship Id=\"1\" Type=\"{kind}\" Target=\"word/document.xml\"/></Relationships>"
    )
    .unwrap();
    zip.start_file("word/document.xml", options.compression_level(Some(1))).unwrap();
    write(&mut zip);
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_zip_bomb() {
    let sandbox = capped();
    let mut bomb = word_file(|part| (0..70).for_each(|_| part.write_all(&vec![b' '; 1 << 20]).unwrap()));
    sandbox.write("honest.docx", &bomb);
    // The same, but it claims to unpack to 1,000 bytes.
    let size = (70u32 << 20).to_le_bytes();
    while let Some(at) = bomb.windows(4).position(|bytes| bytes == size) {
        bomb[at..at + 4].copy_from_slice(&1000u32.to_le_bytes());
    }
    sandbox.write("lying.xlsx", &bomb);
    assert_all_say(
        &sandbox,
        "",
        &[("answers learn honest.docx", "MiB"), ("answers fill lying.xlsx", "lying.xlsx")],
    );
}

#[test]
fn an_endless_recurrence() {
    let sandbox = capped();
    let rules = [
        "FREQ=SECONDLY",
        "FREQ=MINUTELY;COUNT=4000000000",
        "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30",
        "FREQ=DAILY;INTERVAL=0",
    ];
    let event = |rule| {
        format!(
            "BEGIN:VEVENT\nUID:{rule}\nSUMMARY:Tick\nDTSTART:19700101T000000Z\nRRULE:{rule}\nEND:VEVENT\n"
        )
    };
    sandbox.write("endless.ics", format!("BEGIN:VCALENDAR\n{}END:VCALENDAR\n", rules.map(event).concat()));
    let cases = [
        ("calendar add endless.ics", "4 events"),
        ("calendar list --from 2026-03-02 --to 2026-03-09", "Tick"),
        ("brief", "Tip"),
    ];
    assert_all_say(&sandbox, "", &cases);
    let for_ever = sandbox.run(&["calendar", "list", "--from", "2026-03-02", "--to", "9999-01-01"]);
    assert!(for_ever.status == 0 && for_ever.stdout.lines().count() < 100_000);
}

#[test]
fn an_ignore_file_that_never_ends() {
    let sandbox = capped();
    sandbox.write("lab.py", "print(totl)\n");
    // A hole takes no room on the disk, and reads as one line of zeros.
    fs::File::create(sandbox.path(".ignore")).unwrap().set_len(4 << 30).unwrap();
    assert_all_say(&sandbox, "", &[("check --hints always", "totl")]);
}
