use super::*;

/// Values that the files hold, and the memory must not.
const VALUES: &[&str] = &["SECRET", "8675309", "ada@", "Algebra", "203.0.113"];

#[track_caller]
fn import(sandbox: &Sandbox, name: &str, contents: impl AsRef<[u8]>) -> Value {
    let file = format!("../{name}");
    sandbox.write(&file, contents);
    let imported = sandbox.json(&["api", "import", &file]);
    assert_eq!(imported["added"], true, "{imported:#}");
    let memory = sandbox.run(&["memory", "export"]).stdout;
    assert!(
        memory.contains("imported-usage") && !VALUES.iter().any(|value| memory.contains(value)),
        "{memory}"
    );
    assert_eq!(sandbox.json(&["api", "import", &file])["added"], false);
    assert_eq!(
        sandbox.run(&["memory", "export"]).stdout.matches("imported-usage").count(),
        memory.matches("imported-usage").count()
    );
    imported
}

fn after_removing(sandbox: &Sandbox, text: &str) -> Vec<String> {
    remove(sandbox, text);
    breaks(sandbox, &[])
}

fn pact(interactions: Value) -> String {
    format!(
        "{:#}",
        json!({ "consumer": { "name": "Shop" }, "provider": { "name": "courses" }, "interactions": interactions })
    )
}

#[test]
fn each_version_of_pact_states_what_is_read_and_sent() {
    let (course, new) = (
        json!({ "items": [{ "description": "Algebra" }] }),
        json!({ "name": "Algebra", "coupon": "SECRET" }),
    );
    let older = |query: Value| {
        json!([
            { "request": { "method": "get", "path": "/courses", "query": query }, "response": { "status": 200, "body": course } },
            { "request": { "method": "post", "path": "/courses", "body": new }, "response": { "status": 201 } },
            { "request": { "method": "get", "path": "/courses/8675309" }, "response": { "status": 404, "body": { "title": "Gone" } } },
        ])
    };
    let newest = json!([
        { "type": "Synchronous/HTTP", "request": { "method": "GET", "path": "/courses", "query": { "term": ["SECRET"] } },
          "response": { "status": 200, "body": { "content": "eyJpdGVtcyI6W3siZGVzY3JpcHRpb24iOiJ4In1dfQ==", "encoded": "base64" } } },
        { "type": "Synchronous/HTTP", "request": { "method": "POST", "path": "/courses", "body": { "content": new, "encoded": false } } },
        { "type": "Asynchronous/Messages", "contents": {} },
    ]);
    for interactions in [older(json!("term=SECRET")), older(json!({ "term": ["SECRET"] })), newest] {
        let sandbox = provider();
        import(&sandbox, "pact.json", pact(interactions));
        assert_eq!(after_removing(&sandbox, "description: {"), [loses_description("Shop")]);
        assert_eq!(after_removing(&sandbox, "  title: {"), [""; 0]);
        assert_eq!(
            after_removing(&sandbox, "coupon"),
            ["warning: Shop sends coupon, which Course API no longer takes"]
        );
        assert_eq!(
            after_removing(&sandbox, "name: term"),
            ["warning: Shop sends term, which Course API no longer takes"]
        );
        sandbox.write("openapi.yaml", SPEC.replace("[name]", "[name, coupon, seats]"));
        assert_eq!(
            breaks(&sandbox, &[]),
            ["warning: Shop does not send seats, which Course API now requires"]
        );
    }
}

#[test]
fn a_new_pact_replaces_the_old_and_forgetting_ends_it() {
    let sandbox = provider();
    let reading = |field: &str| {
        pact(
            json!([{ "request": { "path": "/courses/1" }, "response": { "status": 200, "body": { field: "" } } }]),
        )
    };
    import(&sandbox, "pact.json", reading("description"));
    let imported = import(&sandbox, "pact.json", reading("title"));
    assert_eq!(imported["consumers"][0]["replaced"], true);
    import(&sandbox, "other.json", reading("id").replace("\"courses\"", "\"archive\""));
    assert_eq!(after_removing(&sandbox, "description: {"), [""; 0]);
    assert_eq!(after_removing(&sandbox, "  title: {").len(), 1);
    sandbox.run(&["memory", "forget", imported["consumers"][0]["id"].as_str().unwrap()]);
    assert_eq!(breaks(&sandbox, &[]), [""; 0]);
}

#[test]
fn a_postman_collection_reads_only_what_its_tests_do() {
    let sandbox = provider();
    let test = ["const course = pm.response.json();", "pm.expect(course).to.have.property('description');"];
    let collection = json!({
        "info": { "name": "Smoke Tests" },
        "item": [{ "name": "Courses", "item": [
            { "request": { "method": "GET", "url": { "raw": "{{base}}/courses/:id" }, "header": [{ "key": "Authorization", "value": "SECRET" }] },
              "event": [{ "listen": "test", "script": { "exec": test } }],
              "response": [{ "body": "{\"title\": \"Algebra\"}" }] },
            { "request": { "method": "POST", "url": "https://school.example/courses", "body": { "mode": "raw", "raw": "{\"seats\": {{seats}}}" } } },
            { "request": { "method": "GET" } },
        ] }],
    });
    assert_eq!(import(&sandbox, "collection.json", collection.to_string())["files"][0]["bad"], 1);
    assert_eq!(after_removing(&sandbox, "description: {"), [loses_description("Smoke Tests")]);
    assert_eq!(after_removing(&sandbox, "  title: {"), [""; 0]);
    assert_eq!(
        after_removing(&sandbox, "seats"),
        ["warning: Smoke Tests sends seats, which Course API no longer takes"]
    );
}

#[test]
fn a_har_counts_a_body_in_any_encoding_unless_no_reply_came() {
    let multipart = "--x\r\nContent-Disposition: form-data; name=\"coupon\"\r\n\r\nspring\r\n--x--\r\n";
    for (body, status, warnings) in [
        (json!({ "text": "eyJjb3Vwb24iOiAxfQ==", "_encoding": "base64" }), 201, 1),
        (json!({ "text": multipart, "params": [] }), 201, 1),
        (json!({ "params": [{ "name": "c%6Fupon" }] }), 201, 1),
        (json!({ "text": "coupon=spring" }), 0, 0),
    ] {
        let sandbox = provider();
        let headers = json!([{ "name": "Origin", "value": "https://portal.example" }]);
        let request = json!({ "method": "POST", "url": "http://localhost/courses", "headers": headers, "postData": body });
        let entries = json!([
            { "request": request, "response": { "status": status } },
            { "request": { "method": "GET", "url": "http://localhost/courses/1" } },
        ]);
        import(&sandbox, "session.har", json!({ "log": { "entries": entries } }).to_string());
        assert_eq!(after_removing(&sandbox, "coupon").len(), warnings, "{body}");
    }
}

#[test]
fn a_har_shows_requests_and_not_which_fields_are_read() {
    let sandbox = provider();
    let headers = json!([{ "name": "Origin", "value": "https://portal.example" }, { "name": "Cookie", "value": "SECRET" }]);
    let entry = |method: &str, url: &str, body: Value| {
        json!({
            "startedDateTime": "2026-02-20T09:00:00Z",
            "request": { "method": method, "url": url, "headers": headers, "postData": { "text": body.to_string() } },
            "response": { "status": 200, "content": { "text": "{\"description\": \"Algebra\"}" } },
        })
    };
    let entries = [
        entry("GET", "https://api.school.example/courses/8675309?token=SECRET", Value::Null),
        entry(
            "POST",
            "https://api.school.example/courses",
            json!({ "coupon": "SECRET", "grades": { "ada@school.example": "A" } }),
        ),
        entry("GET", "https://fonts.example/css/SECRET8675309", Value::Null),
    ];
    let file = &import(&sandbox, "session.har", format!("{:#}", json!({ "log": { "entries": entries } })))["files"]
        [0];
    assert_eq!(
        (&file["matched"], &file["unmatched_requests"][0]["request"]),
        (&json!(2), &json!("GET fonts.example/css/{}"))
    );
    assert_eq!(after_removing(&sandbox, "description: {"), [""; 0]);
    assert_eq!(
        after_removing(&sandbox, "coupon"),
        ["warning: portal.example sends coupon, which Course API no longer takes"]
    );
    assert!(
        sandbox
            .run(&["check"])
            .stdout
            .contains("the HAR recording session.har (1 request, last seen 2026-02-20, 10 days ago)")
    );
}

#[test]
fn a_trace_names_the_caller_by_the_parent_span() {
    let sandbox = provider();
    let batch = |service: &str, kind: u8, id: &str, parent: &str, attributes: &[(&str, &str)]| {
        let pairs = |pairs: &[(&str, &str)]| {
            Vec::from_iter(
                pairs.iter().map(|(key, value)| json!({ "key": key, "value": { "stringValue": value } })),
            )
        };
        let span = json!({ "traceId": "01", "spanId": id, "parentSpanId": parent, "kind": kind, "startTimeUnixNano": "1772442000000000000", "attributes": pairs(attributes) });
        json!({ "resourceSpans": [{ "resource": { "attributes": pairs(&[("service.name", service)]) }, "scopeSpans": [{ "spans": [span] }] }] }).to_string()
    };
    let lines = [
        batch(
            "course-api",
            2,
            "b",
            "a",
            &[
                ("http.request.method", "GET"),
                ("url.path", "/courses/8675309"),
                ("url.query", "fields=description"),
            ],
        ),
        "{\"resourceSpans\": [{\"resource\"".to_owned(),
        batch(
            "billing",
            3,
            "a",
            "",
            &[("http.method", "GET"), ("http.url", "http://10.0.0.7/courses/8675309?fields=description")],
        ),
        batch("archive", 2, "c", "", &[("http.method", "GET"), ("http.target", "/courses/1?fields=title")]),
    ];
    let file = &import(&sandbox, "traces.jsonl", lines.join("\n"))["files"][0];
    assert_eq!((&file["matched"], &file["bad_records"][0]["line"]), (&json!(2), &json!(2)));
    assert_eq!(after_removing(&sandbox, "description: {"), [loses_description("billing")]);
    assert!(after_removing(&sandbox, "  title: {").iter().all(|it| it.starts_with("information")));
}

const LOG: &str = r#"203.0.113.5 - SECRET [01/Mar/2026:09:00:00 +0000] "GET /courses?fields=description&key=SECRET HTTP/1.1" 200 5 "-" "timetable/2.1 (iOS)"
203.0.113.5 - ada@school.example [01/Mar/2026:09:00:01 +0000] "GET /courses/8675309?fields=title HTTP/1.1" 200 5 "-" "curl/8.0"
203.0.113.9 - - [01/Mar/2026:09:00:02 +0000] "GET /courses?fields=id HTTP/1.1" 401 5 "-" "scanner/1"
SECRET half a line
"#;

#[test]
fn a_log_shows_selected_fields_and_only_named_clients_warn() {
    let sandbox = provider();
    let file = &import(&sandbox, "access.log", LOG)["files"][0];
    assert_eq!([&file["matched"], &file["refused"], &file["bad_records"][0]["line"]], [2, 1, 4]);
    assert_eq!(after_removing(&sandbox, "description: {"), [loses_description("timetable")]);
    assert_eq!(
        after_removing(&sandbox, "  title: {"),
        ["information: A client using curl may depend on title, which Course API no longer returns"]
    );
    assert_eq!(after_removing(&sandbox, " id: {"), [""; 0]);
}

#[test]
fn a_later_log_adds_to_the_counts_and_a_rare_field_keeps_its_own_age() {
    let sandbox = provider();
    import(&sandbox, "access.log", LOG);
    let later = json!({ "time": "2026-03-02T08:00:00Z", "request": { "method": "GET", "uri": "/courses" }, "status": "200", "consumer": { "username": "timetable" } });
    import(&sandbox, "gateway.log", format!("{later}\n{later}\n"));
    let consumers = sandbox.run(&["api", "consumers"]).stdout;
    assert!(consumers.contains("(3 requests, last seen 2026-03-02, today)"), "{consumers}");
    assert!(consumers.contains("selects it according to the access log access.log and gateway.log (1 request, last seen 2026-03-01, 1 day ago)"), "{consumers}");
}

#[test]
fn a_log_gives_the_same_result_however_it_was_saved() {
    let crlf = LOG.replace('\n', "\r\n");
    let utf16 = Vec::from_iter(format!("\u{feff}{crlf}").encode_utf16().flat_map(u16::to_le_bytes));
    let results =
        [LOG.into(), format!("\u{feff}{crlf}").into_bytes(), utf16, LOG.replace('\n', "\r").into_bytes()]
            .map(|bytes| import(&provider(), "access.log", bytes));
    assert!(results.iter().all(|result| *result == results[0]), "{results:#?}");
}

#[test]
fn a_file_that_cannot_be_imported_stores_nothing_of_the_others() {
    let sandbox = provider();
    sandbox.write("../access.log", LOG);
    for (text, cause) in [
        ("a,b\n1,2\n", "Pact 2 to 4, Postman"),
        ("", "empty"),
        (SPEC, "needs no import"),
        ("{\"interactions\": [\n{", "line 2"),
    ] {
        sandbox.write("../other", text);
        assert_refused(&sandbox, &["api", "import", "../access.log", "../other"], cause);
    }
    assert_eq!(sandbox.json(&["check"])["consumers_examined"], 0);
    assert_refused(&Sandbox::new(), &["api", "import", "-"], "No API was found");
}

#[test]
fn evidence_that_has_no_place_is_a_note_under_the_finding() {
    let sandbox = provider();
    let read = json!({ "request": { "method": "get", "path": "/courses/1" }, "response": { "body": { "title": "x" } } });
    import(&sandbox, "pact.json", pact(json!([read])));
    remove(&sandbox, "  title: {");
    let text = sandbox.run(&["check"]).stdout;
    assert!(text.contains("note: Shop reads title, according to"), "{text}");
    assert_eq!(text.matches("openapi.yaml:").count(), 1, "{text}");
}
