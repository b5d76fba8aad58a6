//! `api rename`. Each provider must serve the new name afterwards, and each consumer must read it.

use super::{assert_refused, provider};
use crate::support::Sandbox;

type Files = &'static [(&'static str, &'static str)];

const FASTAPI: Files = &[
    ("api/pyproject.toml", "[project]\nname = \"books\"\ndependencies = [\"fastapi\", \"pydantic>=2\"]\n"),
    (
        "api/main.py",
        "from fastapi import FastAPI\nfrom pydantic import BaseModel\n\napp = FastAPI()\n\nclass Book(BaseModel):\n    id: int\n    blurb: str\n\n@app.get(\"/books/{id}\")\ndef one(id: int) -> Book:\n    return Book(id=id, blurb=\"\")\n",
    ),
];
const PROVIDERS: [Files; 6] = [
    FASTAPI,
    &[
        ("api/pyproject.toml", "[project]\nname = \"books\"\n"),
        (
            "api/main.py",
            "from flask import Flask\n\napp = Flask(__name__)\n\n@app.get(\"/books/<id>\")\ndef one(id):\n    return {\"id\": id, \"blurb\": \"\"}\n",
        ),
    ],
    &[
        ("api/package.json", r#"{"name": "books", "dependencies": {"express": "5"}}"#),
        (
            "api/main.js",
            "const express = require('express');\nconst app = express();\napp.get('/books/:id', (req, res) => {\n  const blurb = '';\n  res.json({ id: 1, blurb });\n});\napp.listen(80);\n",
        ),
    ],
    &[
        ("api/go.mod", "module books\n"),
        (
            "api/main.go",
            "package main\n\nimport (\n\t\"encoding/json\"\n\t\"net/http\"\n)\n\ntype Book struct {\n\tID    int    `json:\"id\"`\n\tBlurb string `json:\"blurb,omitempty\"`\n}\n\nfunc main() {\n\thttp.HandleFunc(\"GET /books/{id}\", func(w http.ResponseWriter, r *http.Request) {\n\t\tjson.NewEncoder(w).Encode(Book{})\n\t})\n}\n",
        ),
    ],
    &[
        ("api/Books.csproj", "<Project Sdk=\"Microsoft.NET.Sdk.Web\"></Project>\n"),
        (
            "api/Program.cs",
            "var app = WebApplication.Create(args);\napp.MapGet(\"/books/{id}\", (int id) => new Book());\napp.Run();\n\npublic class Book\n{\n    public int Id { get; set; }\n    public string Blurb { get; set; }\n}\n",
        ),
    ],
    &[
        ("api/build.gradle.kts", "plugins { id(\"org.springframework.boot\") }\n"),
        ("api/settings.gradle.kts", "rootProject.name = \"books\"\n"),
        (
            "api/src/main/kotlin/Books.kt",
            "import org.springframework.web.bind.annotation.*\n\ndata class Book(\n    val id: Int,\n    val blurb: String,\n)\n\n@RestController\nclass Books {\n    @GetMapping(\"/books/{id}\")\n    fun one(@PathVariable id: Int) = Book(id, \"\")\n}\n",
        ),
    ],
];
const WEB: Files = &[
    ("web/package.json", r#"{"name": "web"}"#),
    (
        "web/page.ts",
        "interface Book {\n  id: number;\n  blurb: string;\n}\n\nexport async function show(own: { blurb: string }) {\n  const book: Book = await (await fetch('/books/1')).json();\n  const { blurb } = book;\n  console.log(book.blurb, blurb, own.blurb);\n}\n",
    ),
];

fn laid_out(parts: &[Files]) -> Sandbox {
    let sandbox = Sandbox::new();
    parts.concat().iter().for_each(|(path, text)| sandbox.write(path, text));
    sandbox.commit();
    sandbox
}

#[test]
fn both_ends_get_the_new_name_and_nothing_else_does() {
    for files in PROVIDERS {
        let sandbox = laid_out(&[files, WEB]);
        let rename = sandbox.json(&["api", "rename", "api", "blurb", "summary"]);
        assert_eq!(rename["left"], serde_json::json!([]), "{rename:#}");
        let mentions = rename["mentions"].as_array().unwrap();
        assert!(
            mentions.ends_with(&["web/page.ts:6", "web/page.ts:8", "web/page.ts:9"].map(Into::into)),
            "{rename:#}"
        );
        assert_eq!(sandbox.read("web/page.ts"), WEB[1].1, "nothing is written unasked");

        sandbox.json(&["api", "rename", "api", "blurb", "summary", "--write"]);
        let wanted = WEB[1]
            .1
            .replace("  blurb: string;", "  summary: string;")
            .replace("{ blurb } =", "{ summary: blurb } =");
        assert_eq!(sandbox.read("web/page.ts"), wanted.replace("book.blurb", "book.summary"));
        let uses = sandbox.run(&["api", "consumers", "api", "summary"]).stdout;
        assert!(uses.contains("web/page.ts:9"), "{uses}{rename:#}");
        assert_eq!(sandbox.run(&["check"]).status, 0, "{rename:#}");
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_are_kept() {
    let sandbox = laid_out(&[FASTAPI, WEB]);
    sandbox.write("web/page.ts", format!("\u{feff}{}", WEB[1].1.replace('\n', "\r\n")));
    sandbox.json(&["api", "rename", "api", "blurb", "summary", "--write"]);
    let text = sandbox.read("web/page.ts");
    assert!(text.starts_with('\u{feff}') && text.contains("book.summary"), "{text:?}");
    assert_eq!(text.matches("\r\n").count(), text.matches('\n').count());
}

#[test]
fn consumers_elsewhere_are_listed_and_left_alone() {
    let sandbox = laid_out(&[FASTAPI]);
    WEB.iter().for_each(|(path, text)| sandbox.write(&format!("../{path}"), text));
    sandbox.commit_in("../web");
    sandbox.run(&["api", "link", "../web"]);
    sandbox.run(&["api", "remember", "--app", "Kiosk", "--api", "api", "--field", "blurb"]);
    let said = sandbox.run(&["api", "rename", "api", "blurb", "summary", "--write"]).stdout;
    assert!(said.contains("../web/page.ts:9") && said.contains("Kiosk"), "{said}");
    assert_eq!(sandbox.read("../web/page.ts"), WEB[1].1);
}

#[test]
fn a_bad_name_is_refused() {
    let sandbox = laid_out(&[FASTAPI, WEB]);
    assert_refused(&sandbox, &["api", "rename", "api", "blurb", "id"], "there is a field id beside it");
    assert_refused(&sandbox, &["api", "rename", "api", "blurb", "a\"b"], "a new name is a letter");
    assert_refused(&sandbox, &["api", "rename", "api", "blrub", "summary"], "blurb");
    assert_refused(&provider(), &["api", "rename", "Course API", "title", "name"], "Rename it by hand");
}

#[test]
fn a_key_that_the_provider_makes_or_uses_elsewhere_is_refused() {
    let sandbox = laid_out(&[PROVIDERS[1], WEB]);
    let filled = "    book = {\"id\": id, \"blurb\": []}\n    book[\"blurb\"].append(1)\n    return book\n";
    sandbox.write(
        "api/main.py",
        PROVIDERS[1][1].1.replace("    return {\"id\": id, \"blurb\": \"\"}\n", filled),
    );
    assert_refused(&sandbox, &["api", "rename", "api", "blurb", "summary"], "api/main.py:8 may use that key");

    let sandbox = laid_out(&[WEB]);
    sandbox.write("api/package.json", r#"{"name": "books", "dependencies": {"fastify": "5", "zod": "3"}}"#);
    sandbox.write(
        "api/main.js",
        "import Fastify from 'fastify';\nimport { z } from 'zod';\nconst app = Fastify();\nconst Book = z.object({ blurb: z.string() });\napp.get('/books/:id', { schema: { response: { 200: Book } } }, load);\napp.listen(80);\n",
    );
    assert_refused(&sandbox, &["api", "rename", "api", "blurb", "summary"], "api/main.js:4 is a schema");
}
