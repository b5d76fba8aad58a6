//! An application's name is the same in every clone, and what is stored follows it when it changes.

use super::*;

#[test]
fn a_committed_waiver_applies_in_a_clone_with_another_folder_name() {
    let mut sandbox = Sandbox::new();
    sandbox.write("Course.java", COURSE);
    sandbox.write("Courses.java", CONTROLLER);
    add_web(&sandbox, "web");
    sandbox.commit();
    sandbox.git(&["switch", "-qc", "feature"]);
    sandbox.write("Course.java", COURSE.replace("    public String description;\n", ""));
    let id = sandbox.json(&["check"])["findings"][0]["id"].take();
    expect(&sandbox, &["api", "waive", id.as_str().unwrap(), "--reason", "Retired"], 0, &[]);
    sandbox.commit();
    sandbox.git(&["clone", "-q", ".", "../ci"]);
    sandbox.root = sandbox.scratch.join("ci");
    expect(&sandbox, &["check", "--base", "origin/main"], 0, &["1 waiver applied"]);
}

#[test]
fn remembered_dependencies_take_an_applications_new_name() {
    let sandbox = system();
    expect(&sandbox, &["check"], 0, &[]);
    expect(&sandbox, &["memory", "search", "description"], 0, &["Web uses description", "of Course API"]);
    sandbox.write("api/pom.xml", "<project><artifactId>catalogue</artifactId></project>\n");
    expect(&sandbox, &["check"], 0, &[]);
    let found = expect(&sandbox, &["memory", "search", "description"], 0, &["of Catalogue"]);
    assert!(!found.stdout.contains("Course API"), "{found:#?}");
}
