//! A provider that has changed and cannot be read does not pass, and is no removal either.

use super::*;

#[test]
fn a_provider_that_is_half_typed_emptied_or_too_large_does_not_pass() {
    let half_typed = COURSE.replace("    public String description;\n", "    void half( {\n");
    for (text, cause) in [
        (half_typed, "syntax error"),
        ("\n".to_owned(), "now declares nothing"),
        (" ".repeat(5 << 20) + COURSE, "4 MiB"),
    ] {
        let sandbox = system();
        sandbox.write(MODEL, text);
        let refusal = expect(&sandbox, &["check"], 2, &[MODEL, cause]);
        assert!(!refusal.stdout.contains(BREAK) && !refusal.stdout.contains("No findings"), "{refusal:#?}");
        expect(&sandbox, &["check", "web"], 0, &[]);
    }
}

#[test]
fn a_check_that_is_made_in_part_gives_what_it_found() {
    let sandbox = system();
    remove(&sandbox, "description");
    sandbox.write("api/Courses.java", CONTROLLER.replace("return new", "return new new"));
    let report = expect(&sandbox, &["--format", "json", "check"], 2, &[]).json();
    assert_eq!(report["findings"][0]["rule"], "api/removed-field");
    assert_eq!(report["unchecked"][0]["path"], "api/Courses.java");
    assert!(report["error"].as_str().unwrap().contains("syntax error"));
    expect(&sandbox, &["api", "diff", "main"], 2, &["api/Courses.java", "syntax error"]);
    let sarif = expect(&sandbox, &["--format", "sarif", "check"], 2, &[]).json();
    assert_eq!(sarif["runs"][0]["invocations"][0]["executionSuccessful"], false);
    expect(&sandbox, &["--format", "github", "check"], 2, &["::warning ", "::error title=Precedent::"]);
}

#[test]
fn damage_that_the_base_has_too_or_that_lies_elsewhere_is_only_a_note() {
    let sandbox = system();
    sandbox.write("api/Legacy.java", "class Legacy { void half( { }");
    sandbox.commit();
    sandbox.write("web/app.js", format!("{PAGE}function half( {{"));
    expect(&sandbox, &["check"], 0, &["web/app.js"]);
}

#[test]
fn wrong_indentation_in_python_is_no_removal() {
    let views = r#"from rest_framework import routers, viewsets
from rest_framework.decorators import action
from rest_framework.response import Response


class Courses(viewsets.ViewSet):
    lookup_field = "slug"; ordering = \
        "name"

    @action(methods=["get"], detail=False)
    def count(self, request):
  # A comment may stand anywhere.
        return Response({"total": 3})


router = routers.SimpleRouter()
router.register("courses", Courses, basename="course")
urlpatterns = router.urls
"#;
    let sandbox = Sandbox::new();
    sandbox.write("api/requirements.txt", "");
    sandbox.write("api/urls.py", views);
    sandbox.write("web/package.json", "{}");
    sandbox.write("web/app.js", "export const count = () => fetch('/courses/count/');\n");
    sandbox.commit();
    assert_eq!(sandbox.json(&["check"])["notes"], serde_json::json!([]));
    for (right, wrong) in [
        ("    @action", "@action"),
        ("    def count", "def count"),
        ("        return", "return"),
        ("\nrouter =", "\n router ="),
    ] {
        sandbox.write("api/urls.py", views.replace(right, wrong));
        let refusal = expect(&sandbox, &["check"], 2, &["api/urls.py"]);
        assert!(!refusal.stdout.contains("api/removed"), "{refusal:#?}");
    }
}

#[test]
fn an_emptied_openapi_document_does_not_pass() {
    let sandbox = Sandbox::new();
    add_web(&sandbox, "web");
    let operation =
        "{get: {responses: {200: {content: {application/json: {schema: {properties: {description: {}}}}}}}}}";
    sandbox
        .write("api/openapi.yaml", format!("openapi: 3.0.3\npaths:\n  /api/courses/{{id}}: {operation}\n"));
    sandbox.commit();
    for text in ["", "# To be written again.\n", "paths: {}\n"] {
        sandbox.write("api/openapi.yaml", text);
        expect(&sandbox, &["check"], 2, &["api/openapi.yaml"]);
    }
}
