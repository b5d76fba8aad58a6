//! Defaults that must be safe: no pass without a look, no secret stored, no garbled text, and no file lost.

mod clients;
mod declared;
mod files;
mod fixes;
mod layouts;
mod names;
mod secrets;
mod text;
mod trails;
mod unreadable;

use crate::support::{Outcome, Sandbox};

const FORM: &str = "No,Question,Answer\n1,Legal name,\n2,Number of employees?,\n";

const MODEL: &str = "api/Course.java";
const COURSE: &str = "public class Course {\n    public long id;\n    public String title;\n    public String description;\n}\n";
const CONTROLLER: &str = r#"import org.springframework.web.bind.annotation.*;

@RestController
public class Courses {
    @GetMapping("/api/courses/{id}")
    public Course one(@PathVariable long id) { return new Course(); }
}
"#;
const PAGE: &str = "export async function show(id) {
  const course = await (await fetch(`/api/courses/${id}`)).json();
  document.title = course.description;
}
";
const BREAK: &str = "warning[api/removed-field]";

fn add_api(sandbox: &Sandbox) {
    sandbox.write("api/pom.xml", "<project><artifactId>course-api</artifactId></project>\n");
    sandbox.write(MODEL, COURSE);
    sandbox.write("api/Courses.java", CONTROLLER);
}

/// A web page that reads `description`.
fn add_web(sandbox: &Sandbox, folder: &str) {
    sandbox.write(&format!("{folder}/package.json"), r#"{"name": "web"}"#);
    sandbox.write(&format!("{folder}/app.js"), PAGE);
}

/// Both, committed on `main`.
fn system() -> Sandbox {
    let sandbox = Sandbox::new();
    add_api(&sandbox);
    add_web(&sandbox, "web");
    sandbox.commit();
    sandbox
}

fn remove(sandbox: &Sandbox, field: &str) {
    sandbox.write(MODEL, COURSE.replace(&format!("    public String {field};\n"), ""));
}

/// Runs a command that must end with this status, and say all of these.
#[track_caller]
fn expect(sandbox: &Sandbox, arguments: &[&str], status: i32, parts: &[&str]) -> Outcome {
    let outcome = sandbox.run(arguments);
    assert_eq!(outcome.status, status, "{outcome:#?}");
    for part in parts {
        assert!(
            outcome.stdout.contains(part) || outcome.stderr.contains(part),
            "no {part:?} in {outcome:#?}"
        );
    }
    outcome
}
