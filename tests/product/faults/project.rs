//! A small workspace that uses every feature, each of whose files can be written afresh at random.

use fastrand::Rng;
use serde_json::json;

const FIELDS: [&str; 4] = ["title", "description", "credits", "room"];

pub(super) struct File {
    pub(super) path: &'static str,
    /// Always text that parses.
    pub(super) text: fn(&mut Rng) -> String,
}

impl File {
    pub(super) fn is_linked(&self) -> bool {
        self.path.starts_with(LINKED)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    Plain,
    /// A provider and a consumer are in another checkout.
    Linked,
    /// A provider and a consumer hold [`bulk`] too.
    Large,
}

impl Layout {
    pub(super) fn place_of(self, path: &str) -> String {
        let is_far =
            self == Self::Linked && ["rooms/", "kiosk/"].iter().any(|folder| path.starts_with(folder));
        if is_far { format!("{LINKED}/{path}") } else { path.to_owned() }
    }
}

pub(super) const LINKED: &str = "../far";

/// Enough work that an edit to Room API is analysed in the background, and one to the shop after a save.
pub(super) fn bulk() -> [(&'static str, String); 2] {
    let function = |name| {
        let calls: String = (0..10).map(|number| format!("f{name}('/x{number}')\n")).collect();
        format!("def f{name}(a):\n{}{calls}", "    g(a, a, a, a, a, a, a, a)\n".repeat(100))
    };
    [("rooms/bulk.py", (0..15).map(function).collect()), ("shop/bulk.py", (0..4).map(function).collect())]
}

/// These tell the applications apart, and never change.
pub(super) const BUILD_FILES: [(&str, &str); 5] = [
    ("courses/pom.xml", "<project><artifactId>course-api</artifactId></project>\n"),
    ("rooms/pyproject.toml", "[project]\nname = \"room-api\"\n"),
    ("exams/pyproject.toml", "[project]\nname = \"exam-api\"\n"),
    ("shop/requirements.txt", "requests\n"),
    ("kiosk/package.json", "{\"name\": \"kiosk\"}\n"),
];

pub(super) const FILES: [File; 15] = [
    File { path: "courses/Course.java", text: record },
    File { path: "courses/CourseController.java", text: controller },
    File { path: "rooms/models.py", text: model },
    File { path: "rooms/main.py", text: routes },
    File { path: "exams/openapi.yaml", text: specification },
    File { path: "exams/schemas.yaml", text: schemas },
    File { path: "shop/client.py", text: client },
    File { path: "shop/page.py", text: page },
    File { path: "kiosk/screen.js", text: screen },
    File { path: "consumers/mobile.precedent.json", text: manifest },
    File { path: "precedent.toml", text: settings },
    File { path: "shop/precedent.toml", text: nested_settings },
    File { path: "notes/call.md", text: notes },
    File { path: "labs/lab.py", text: python_lab },
    File { path: "labs/Lab.java", text: java_lab },
];

pub(super) const LINKED_FILES: [File; 3] = [
    File { path: "../far/rooms/models.py", text: model },
    File { path: "../far/rooms/main.py", text: routes },
    File { path: "../far/kiosk/screen.js", text: screen },
];

fn one_of<'t>(rng: &mut Rng, choices: &[&'t str]) -> &'t str {
    choices[rng.usize(..choices.len())]
}

/// A line for most of `items`.
fn most(rng: &mut Rng, items: &[&str], line: impl Fn(&str) -> String) -> String {
    items.iter().filter(|_| rng.u8(..4) > 0).map(|item| line(item) + "\n").collect()
}

/// Moves what follows without changing its meaning.
fn gap(rng: &mut Rng) -> String {
    "\n".repeat(rng.usize(..3))
}

fn record(rng: &mut Rng) -> String {
    let fields = most(rng, &FIELDS, |field| format!("        String {field},"));
    let renaming = one_of(rng, &["", "", "@JsonProperty(\"number\") "]);
    format!("{}public record Course(\n{fields}        {renaming}long id) {{\n}}\n", gap(rng))
}

fn controller(rng: &mut Rng) -> String {
    let path = one_of(rng, &["courses", "courses", "courses", "classes"]);
    format!(
        "@RestController\n@RequestMapping(\"/{path}\")\nclass CourseController {{\n{}    @GetMapping(\"/{{id}}\")\n    \
         Course one(@PathVariable long id) {{ return store.one(id); }}\n}}\n",
        gap(rng)
    )
}

fn model(rng: &mut Rng) -> String {
    let kind = one_of(rng, &["str", "str", "str | None", "list[str]"]);
    let fields = most(rng, &FIELDS, |field| format!("    {field}: {kind}"));
    format!("from pydantic import BaseModel\n{}\nclass Room(BaseModel):\n    id: int\n{fields}", gap(rng))
}

fn routes(rng: &mut Rng) -> String {
    let input = one_of(rng, &["", "", ", floor: int", ", floor: int = 0"]);
    format!(
        "from fastapi import FastAPI\nfrom models import Room\n\napp = FastAPI()\n{}\n\
         @app.get(\"/rooms/{{id}}\")\ndef one(id: int{input}) -> Room:\n    return find(id)\n",
        gap(rng)
    )
}

fn specification(rng: &mut Rng) -> String {
    let schema = one_of(rng, &["Exam", "Exam", "Resit"]);
    format!(
        "openapi: 3.0.3\n{}paths:\n  /exams/{{id}}:\n    get:\n      responses:\n        200:\n          content:\n            \
         application/json:\n              schema: {{$ref: \"schemas.yaml#/{schema}\"}}\n",
        gap(rng)
    )
}

fn schemas(rng: &mut Rng) -> String {
    let schema = |name| {
        let fields = most(rng, &FIELDS, |field| format!("    {field}: {{type: string}}"));
        format!("{name}:\n  properties:\n    next: {{$ref: \"#/Exam\"}}\n{fields}")
    };
    ["Exam", "Resit"].map(schema).concat()
}

fn address(rng: &mut Rng) -> &'static str {
    one_of(rng, &["http://course-api/courses", "http://room-api/rooms", "http://exam-api/exams"])
}

fn client(rng: &mut Rng) -> String {
    let function = |name| {
        format!(
            "{}\ndef {name}(id):\n    return requests.get(f\"{}/{{id}}\").json()\n",
            gap(rng),
            address(rng)
        )
    };
    format!("import requests\n{}", ["first", "second"].map(function).concat())
}

fn page(rng: &mut Rng) -> String {
    let reads = ["first", "second"]
        .map(|call| most(rng, &FIELDS, |field| format!("    show(client.{call}(id)[\"{field}\"].upper())")));
    let marker = one_of(rng, &["", "# TODO(2026-02-01): cache this\n", "# TODO(2026-03-03): cache this\n"]);
    format!("import client\n{marker}\ndef page(id):\n{}    return id\n", reads.concat())
}

fn screen(rng: &mut Rng) -> String {
    let reads = most(rng, &FIELDS, |field| format!("  draw(item.{field});"));
    format!(
        "export async function show(id) {{\n  const item = await (await fetch(`{}/${{id}}`)).json();\n{reads}}}\n",
        address(rng)
    )
}

fn manifest(rng: &mut Rng) -> String {
    let (request, field) = (one_of(rng, &["GET /courses/{}", "GET /rooms/{}"]), one_of(rng, &FIELDS));
    let call = json!({ "request": request, "uses": { "reads": [field] } });
    format!("{:#}\n", json!({ "precedent": 1, "consumer": "Mobile", "seen": "2026-03-01", "calls": [call] }))
}

fn settings(rng: &mut Rng) -> String {
    let tables = [
        "[tutor]\nhints = \"always\"",
        "[promises]\nnotes = [\"notes\"]",
        "[api.names]\ncourses = \"Catalogue\"",
    ];
    most(rng, &tables, str::to_owned)
}

fn nested_settings(rng: &mut Rng) -> String {
    one_of(rng, &["", "[api]\nname = \"Store\"\n", "[promises]\ntodos = false\n"]).to_owned()
}

fn notes(rng: &mut Rng) -> String {
    let items = [
        "I will send Dana the audit report by 20 February.",
        "I will book the venue by 3 March.",
        "Dana will review the budget by 25 February.",
    ];
    format!("# Call with Dana, 16 February 2026\n\n{}", most(rng, &items, |item| format!("- {item}")))
}

fn python_lab(rng: &mut Rng) -> String {
    let functions = [
        "def last(xs):\n    return xs[len(xs)]\n",
        "def down(n):\n    return n * down(n - 1)\n",
        "def total(xs):\n    return sum(xs) + offset\n",
        "offset = 1\n",
    ];
    gap(rng) + &most(rng, &functions, str::to_owned)
}

fn java_lab(rng: &mut Rng) -> String {
    let methods = [
        "    int last(int[] xs) { return xs[xs.length]; }",
        "    boolean isYes(String answer) { return answer == \"yes\"; }",
        "    int down(int n) { return n * down(n - 1); }",
    ];
    format!("{}class Lab {{\n{}}}\n", gap(rng), most(rng, &methods, str::to_owned))
}
