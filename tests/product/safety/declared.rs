//! A consumer can be declared before Precedent sees the API or the field.

use super::*;

fn remember(sandbox: &Sandbox, app: &str, field: &str, parts: &[&str]) -> Outcome {
    expect(sandbox, &["api", "remember", "--app", app, "--api", "Course API", "--field", field], 0, parts)
}

#[test]
fn a_consumer_of_an_api_whose_code_is_elsewhere_is_named_by_an_analysis() {
    let sandbox = Sandbox::new();
    remember(&sandbox, "E-Learning App", "description", &["Remembered", "No API was found", "kept by name"]);
    let again = remember(&sandbox, "e-learning app", "description", &["Already known"]);
    for change in
        ["Remove description from Course API", "rename description to summary", "drop course-api description"]
    {
        let analysis = sandbox.json(&["api", "analyze", change]);
        assert_eq!(analysis["status"], "POTENTIALLY_BREAKING", "{analysis}");
        assert_eq!(analysis["evidence"][0]["app"], "E-Learning App");
    }
    for other in ["Remove title from Course API", "Remove description from Billing API"] {
        assert_eq!(sandbox.json(&["api", "analyze", other])["status"], "UNKNOWN");
    }
    expect(
        &sandbox,
        &["api", "analyze", "--explain", "Remove description from Course API"],
        0,
        &["E-Learning App"],
    );
    expect(&sandbox, &["api", "consumers", "Course API"], 0, &["description", "E-Learning App"]);
    expect(&sandbox, &["memory", "forget", again.stdout.split_whitespace().last().unwrap()], 0, &[]);
    assert_eq!(sandbox.json(&["api", "analyze", "Remove description from Course API"])["status"], "UNKNOWN");
}

#[test]
fn it_is_joined_to_the_code_when_that_appears() {
    let sandbox = Sandbox::new();
    remember(&sandbox, "Mobile", "title", &[]);
    add_api(&sandbox);
    sandbox.commit();
    remove(&sandbox, "title");
    expect(&sandbox, &["check"], 1, &[BREAK, "Mobile depends on title"]);

    remember(&sandbox, "Kiosk", "descriptions", &["Did you mean Course.description?", "kept by name"]);
    sandbox.write(MODEL, COURSE.replace("description", "descriptions"));
    remember(&sandbox, "Kiosk", "descriptions", &["Already known", "GET /api/courses/{id}"]);
}
