//! Contracts beyond one checkout.

mod agents;
mod diff;
mod hindsight;
mod import;
mod links;
mod manifests;
mod map;
mod navigation;
mod pull_requests;
mod rename;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Editor, Sandbox};

const SPEC: &str = "\
openapi: 3.0.3
info: {title: Course API, version: '1'}
paths:
  /courses:
    get:
      parameters:
        - {name: term, in: query, schema: {type: string}}
        - {name: fields, in: query, schema: {type: string}}
      responses:
        200:
          content:
            application/json:
              schema: {properties: {items: {items: {$ref: '#/components/schemas/Course'}}}}
    post:
      requestBody:
        content:
          application/json:
            schema:
              required: [name]
              properties:
                name: {type: string}
                coupon: {type: string}
                seats: {type: integer}
                grades: {additionalProperties: {type: string}}
      responses: {201: {description: Made}}
  /courses/{id}:
    get:
      responses:
        200: {content: {application/json: {schema: {$ref: '#/components/schemas/Course'}}}}
components:
  schemas:
    Course:
      properties:
        id: {type: integer}
        description: {type: string}
        title: {type: string}
";

/// A repository that holds only Course API's document.
fn provider() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("openapi.yaml", SPEC);
    sandbox.commit();
    sandbox
}

/// A repository in `folder` whose application reads one field of a course.
fn add_consumer(sandbox: &Sandbox, folder: &str, name: &str, field: &str) {
    sandbox.write(&format!("{folder}/pyproject.toml"), format!("[project]\nname = \"{name}\"\n"));
    let code = "import os, requests\ndef page(number):\n    course = requests.get(f\"{os.environ['COURSE_URL']}/courses/{number}\").json()\n";
    sandbox.write(&format!("{folder}/page.py"), format!("{code}    return course[\"{field}\"]\n"));
    sandbox.commit_in(folder);
}

/// The document without the line that holds this text.
fn remove(sandbox: &Sandbox, text: &str) {
    assert!(SPEC.contains(text));
    sandbox.write(
        "openapi.yaml",
        SPEC.split_inclusive('\n').filter(|line| !line.contains(text)).collect::<String>(),
    );
}

/// What `check` finds above a hint, as `severity: message`.
#[track_caller]
fn breaks(sandbox: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let report = sandbox.json(&[arguments, &["check"]].concat());
    let findings = report["findings"].as_array().unwrap_or_else(|| panic!("{report}")).iter();
    let shown = |finding: &Value| {
        format!("{}: {}", finding["severity"].as_str().unwrap(), finding["message"].as_str().unwrap())
    };
    findings.filter(|finding| finding["severity"] != "hint").map(shown).collect()
}

fn loses_description(consumer: &str) -> String {
    format!("warning: {consumer} depends on description, which Course API no longer returns")
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, arguments: &[&str], cause: &str) {
    let outcome = sandbox.run(arguments);
    assert!(outcome.status == 2 && outcome.stderr.contains(cause), "no refusal for {cause:?}: {outcome:#?}");
}
