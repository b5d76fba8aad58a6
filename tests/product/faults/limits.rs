//! Inputs past their limits are refused with their cause, in little time and memory.

use std::io::Write;

use super::*;

/// A debug build is over ten times slower, and a slow or shared core doubles that. The slowest case must stay far below.
const CPU_SECONDS: u32 = if cfg!(debug_assertions) { 300 } else { 30 };
/// This counts each thread's whole stack, of which there are two for each of rayon's.
const MEMORY_KIB: u32 = 900_000;
const DEPTH: usize = 50_000;

/// The kernel ends a process that passes either cap.
fn capped() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.launcher = shell(&format!(
        "ulimit -d {MEMORY_KIB} 2>/dev/null; ulimit -t {CPU_SECONDS}; RAYON_NUM_THREADS=2 exec \"$@\""
    ));
    sandbox
}

fn nested(open: &str, close: &str) -> String {
    open.repeat(DEPTH) + &close.repeat(DEPTH)
}

fn numbered(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

/// A document whose one endpoint returns what a reference leads to.
fn spec_of(reference: &str) -> String {
    let response = json!({ "content": { "application/json": { "schema": { "$ref": reference } } } });
    format!("openapi: 3.0.3\npaths: {}\n", json!({ "/a": { "get": { "responses": { "200": response } } } }))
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
        ("api import big.log", "format is not known"),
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
        ("api import -", "format is not known"),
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
        ("api/openapi.yaml", spec_of("#/none")),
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
        ("-C api api import ../pact.json", "nesting depth"),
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
    sandbox.write(
        "cycle.yaml",
        format!(
            "{}all:\n{}",
            spec_of("#/all/s0").replace("{\"/a", "{\"/b\": {$ref: '#/paths/~1b'}, \"/a"),
            numbered(30, schema)
        ),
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

/// Each `a` merges one more of forty schemas, so that every set of them is a shape.
#[test]
fn schemas_that_multiply() {
    let (sandbox, to) = (capped(), |number: usize| format!("{{$ref: '#/s{number}'}}"));
    let first = format!("s0: {{properties: {{a: {{allOf: [{0}, {1}]}}, b: {0}}}}}\n", to(0), to(1));
    let rest = numbered(40, |n| format!("s{}: {{properties: {{a: {1}, b: {1}}}}}\n", n + 1, to(n + 2)));
    sandbox.write("openapi.yaml", format!("{}{first}{rest}s41: {{}}\n", spec_of("#/s0")));
    assert_all_say(&sandbox, "", &[("check", "more than 1000000 shapes")]);
}

#[test]
fn one_more_than_each_count_allows() {
    let sandbox = capped();
    let rows = |count, answer| {
        format!("Question,Answer\n{}", numbered(count, |n| format!("Do you keep backup {n}?,{answer}\n")))
    };
    let events = numbered(50_001, |n| format!("BEGIN:VEVENT\nUID:{n}\nDTSTART:20260301\nEND:VEVENT\n"));
    let files = [
        ("many.md", numbered(2001, |n| format!("- I will send report {n} by Friday.\n"))),
        ("form.csv", rows(5001, "")),
        ("rows.csv", rows(10_001, "Yes")),
        ("cells.csv", format!("{}x\n", ",".repeat(249)).repeat(8001)),
        ("long.pdf", blank_pages(501)),
        ("many.ics", format!("BEGIN:VCALENDAR\n{events}END:VCALENDAR\n")),
        ("spec/openapi.yaml", spec_of("0.yaml")),
        ("minutes/precedent.toml", "promises.notes = ['notes']".to_owned()),
        ("minutes/notes/first", String::new()),
    ];
    files.iter().for_each(|(path, text)| sandbox.write(path, text));
    (0..10_001)
        .for_each(|n| sandbox.write(&format!("spec/{n}.yaml"), format!("items: {{$ref: {}.yaml}}", n + 1)));
    for number in 0..20_000 {
        fs::hard_link(sandbox.path("minutes/notes/first"), sandbox.path(&format!("minutes/notes/{number}")))
            .unwrap();
    }
    fs::File::create(sandbox.path("export.json")).unwrap().set_len((512 << 20) + 1).unwrap();
    let cases = [
        ("promises add many.md", "more than 2000 promises"),
        ("-C minutes promises list", "first 20000 files"),
        ("answers fill form.csv", "limit of 5000 questions"),
        ("answers learn rows.csv", "limit of 10000 rows"),
        ("answers learn cells.csv", "limit of 2000000 cells"),
        ("answers learn long.pdf", "limit of 500 pages"),
        ("answers learn spec", "more than 2000 files"),
        ("calendar add many.ics", "limit of 50000 events"),
        ("api diff spec/openapi.yaml spec/openapi.yaml", "more than 10000 files"),
        ("memory import export.json", "limit of 512 MiB"),
    ];
    assert_all_say(&sandbox, "", &cases);
}

fn blank_pages(count: usize) -> String {
    let pages = format!("/Type/Pages/Count {count}/Kids[{}]", numbered(count, |n| format!("{} 0 R ", n + 3)));
    let objects =
        [vec!["/Type/Catalog/Pages 2 0 R", &pages], vec!["/Type/Page/Parent 2 0 R"; count]].concat();
    let (mut text, mut offsets) = ("%PDF-1.4\n".to_owned(), String::new());
    for (number, object) in (1..).zip(&objects) {
        offsets += &format!("{:010} 00000 n \n", text.len());
        text += &format!("{number} 0 obj\n<<{object}>>\nendobj\n");
    }
    let (count, start) = (objects.len(), text.len());
    format!(
        "{text}xref\n1 {count}\n{offsets}trailer<</Size {}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF",
        count + 1
    )
}

/// Recordings are streamed, so only a record has a limit.
#[test]
fn a_recording_that_unpacks_to_one_huge_record() {
    let (sandbox, line) =
        (capped(), "203.0.113.5 - - [01/Mar/2026:10:00:00 +0000] \"GET /a HTTP/1.1\" 200 5\n");
    let packed = |text: &str| {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(text.as_bytes()).and_then(|()| packer.finish()).unwrap()
    };
    let mebibyte = packed(&"x".repeat(1 << 20));
    let bomb = |start, size, end| [packed(start), mebibyte.repeat(size), packed(end)].concat();
    sandbox.write("openapi.yaml", spec_of("#/none"));
    sandbox.write("log.gz", bomb(line, 1000, line));
    sandbox.write("har.gz", bomb(r#"{"log": {"entries": [{"a": ""#, 65, r#""}]}}"#));
    sandbox.write("pact.gz", bomb(r#"{"interactions": [""#, 1000, r#""]}"#));
    let cases = [
        ("api import log.gz", "line 2: it is larger than the limit of 1 MiB"),
        ("api import har.gz", "limit of 64 MiB"),
        ("api import pact.gz", "limit of 32 MiB"),
    ];
    assert_all_say(&sandbox, "", &cases);
}

/// A summary that copied these parts would take gigabytes.
#[test]
fn code_whose_parts_stand_for_many_copies() {
    let sandbox = capped();
    let aliases = numbered(6000, |n| format!("{{% set a{n} = 1 %}}"));
    let names = numbered(10_000, |n| format!("a{n},"));
    let appends = (0..40).fold("a".to_owned(), |inner, _| format!("(x[{inner}] += 1)"));
    sandbox.write("main.js", format!("fetch('/a');\n{appends};\n"));
    sandbox.write("includes.html", aliases + &"{% include 'other.html' %}".repeat(6000));
    sandbox.write("loop.html", format!("{{% for {names}b in f({}) %}}", "x,".repeat(10_000)));
    assert_all_say(&sandbox, "", &[("check", "0 of 1 call matched")]);
}

#[test]
fn code_that_is_too_costly_to_follow() {
    let (sandbox, keys) = (capped(), numbered(2000, |n| format!("'k{n}': 1, ")));
    let calls = "requests.post('/a', json=body)\n".repeat(2000);
    sandbox.write("shop/main.py", format!("import requests\nbody = {{{keys}}}\n{calls}"));
    let slip = "    return xs[len(xs)]\n";
    sandbox.write(
        "labs/lab.py",
        format!("def small(xs):\n{slip}def huge(xs):\n{}{slip}", "    print(xs, 1)\n".repeat(20_000)),
    );
    assert_all_say(&sandbox, "", &[("-C shop check", "0 of 2000 calls matched")]);
    let hints = sandbox.json(&["-C", "labs", "check", "--hints", "always"])["findings"].take();
    assert_eq!(Vec::from_iter(hints.as_array().unwrap().iter().map(|it| &it["line"])), [2]);
}
