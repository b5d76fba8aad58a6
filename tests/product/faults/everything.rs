//! A few days of using every feature, which leave every kind of fact in the two memories.

use precedent_llm::scripted::{Reply, Server};

use super::*;

const FILES: [(&str, &str); 7] = [
    ("lab.py", "def newest(posts):\n    return posts[len(posts)]\n\n\nprint(totl)\n"),
    (
        "notes.md",
        "# Call with Dana, 2 March 2026\n\n- I will send Dana the audit report by 12 March.\n- I will book the venue by 5 March.\n",
    ),
    ("todo.py", "# TODO(2026-03-20): cache the catalogue\n"),
    ("profile.md", "# Harrow Lane\n\n- Employees: 46\n\nBackups are taken every 4 hours.\n"),
    ("documents.csv", "Document,Held,Expires,File\nISO 27001 certificate,yes,2026-09-20,iso.pdf\n"),
    ("earlier.csv", "Question,Answer\nDo you require MFA for all staff?,\"Yes, with hardware keys.\"\n"),
    (
        "form.csv",
        "No,Question,Answer\n1,Headcount,\n2,Do you require MFA for all staff?,\n3,Attach your ISO 27001 certificate,\n",
    ),
];

/// The workspace that the memories are about.
pub(super) fn write_files(sandbox: &Sandbox) {
    sandbox.copy_in("examples/campus");
    FILES.iter().for_each(|(path, text)| sandbox.write(path, text));
}

pub(super) fn remember(sandbox: &mut Sandbox) {
    write_files(sandbox);
    succeed(sandbox, &["check"]);
    sandbox.commit();
    contracts(sandbox);
    tutor(sandbox);
    succeed(sandbox, &["promises", "add", "notes.md", "--me", "Sam"]);
    let promises = sandbox.json(&["promises", "list"]);
    succeed(sandbox, &["promises", "done", promises["promises"][0]["id"].as_str().unwrap()]);
    succeed(sandbox, &["answers", "learn", "profile.md", "documents.csv", "earlier.csv"]);
    succeed(sandbox, &["answers", "note", "We say staff, never employees"]);
    sandbox.today = "2026-03-03".to_owned();
    replace_in(sandbox, "profile.md", "46", "48");
    succeed(sandbox, &["answers", "learn", "profile.md"]);
    person(sandbox);
}

fn contracts(sandbox: &mut Sandbox) {
    succeed(sandbox, &["api", "remember", "--app", "Mobile", "--api", "Course API", "--field", "room"]);
    succeed(sandbox, &["api", "analyze", "Remove room from Course API"]);
    let (request, response) = (
        json!({ "method": "GET", "path": "/courses/1" }),
        json!({ "status": 200, "body": { "room": "B12" } }),
    );
    let interactions = json!([{ "request": request, "response": response }]);
    let pact = json!({ "consumer": { "name": "Kiosk" }, "provider": { "name": "course-api" }, "interactions": interactions });
    sandbox.write("pact.json", pact.to_string());
    succeed(sandbox, &["api", "import", "pact.json"]);
    fs::remove_file(sandbox.path("pact.json")).unwrap();

    let call = json!({ "request": "GET /courses/{}", "settings": ["COURSE_API_URL"], "uses": { "reads": ["room"] } });
    let manifest = json!({ "precedent": 1, "consumer": "Timetable", "seen": "2026-03-01", "calls": [call] });
    let hindsight = Server::start([
        Reply::status(200, json!({ "items": [{ "id": "precedent-timetable" }], "total": 1 })),
        Reply::status(200, json!({ "original_text": manifest.to_string() })),
    ]);
    sandbox.environment.push(("PRECEDENT_SYNC_URL".to_owned(), hindsight.url().to_owned()));
    succeed(sandbox, &["api", "sync", "--pull"]);
    sandbox.environment.pop();
}

fn tutor(sandbox: &mut Sandbox) {
    let trace = "Traceback (most recent call last):\n  File \"lab.py\", line 2, in newest\nIndexError: list index out of range\n";
    assert_eq!(sandbox.run_with_input(&["tutor", "record"], trace).status, 0);
    let reply = json!({ "evidence": ["E1"], "explanation": "The index is one too far.", "steps": ["Which index is the last?"] });
    let model = Server::start([Reply::says(reply)]);
    let settings = [("PRECEDENT_LLM_URL", model.url()), ("PRECEDENT_LLM_MODEL", "scripted")];
    sandbox.environment.extend(settings.map(|(name, value)| (name.to_owned(), value.to_owned())));
    succeed(sandbox, &["explain", sandbox.json(&["check", "lab.py"])["findings"][0]["id"].as_str().unwrap()]);
    sandbox.environment.truncate(sandbox.environment.len() - settings.len());

    let mut editor = Editor::start(sandbox);
    editor.open("lab.py");
    editor.settle();
    let actions = editor.actions("lab.py");
    let titled = |title: &'static str| {
        actions.iter().filter(move |it| it["title"].as_str().unwrap().starts_with(title))
    };
    editor.apply(titled("Next hint").next().unwrap());
    editor.apply(titled("Not this mistake").next_back().unwrap());
    succeed(sandbox, &["tutor", "mute", "mutable-default"]);
}

fn person(sandbox: &Sandbox) {
    let event =
        |title: &str, rest: &str| format!("BEGIN:VEVENT\nUID:{title}\nSUMMARY:{title}\n{rest}\nEND:VEVENT\n");
    let calendars = [
        (
            "Term",
            event("Algebra lecture", "DTSTART:20260302T090000Z\nDURATION:PT1H\nRRULE:FREQ=WEEKLY;COUNT=10"),
            "--required",
        ),
        ("Clubs", event("Chess club evening", "DTSTART:20260304T180000Z\nDURATION:PT1H"), "--optional"),
    ];
    for (name, event, option) in calendars {
        let file = format!("{name}.ics");
        sandbox.write(&file, format!("BEGIN:VCALENDAR\n{event}END:VCALENDAR\n"));
        succeed(sandbox, &["calendar", "add", &file, "--name", name, option]);
    }
    succeed(sandbox, &["calendar", "deadline", "Essay by tomorrow"]);
    succeed(sandbox, &["profile", "interest", "chess"]);
    succeed(sandbox, &["profile", "avoid", "careers"]);
    let brief = sandbox.json(&["brief"]);
    succeed(sandbox, &["brief", "accept", brief["suggestions"][0]["id"].as_str().unwrap()]);
    succeed(sandbox, &["ask", "what is due this week?"]);
    Editor::start(sandbox).wait_for(|it| it["method"] == "window/showMessage");
}
