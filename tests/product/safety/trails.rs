//! A consumer is found however it is packaged, and what was not followed is never passed in silence.

use super::*;

fn expect_break_after_removal(sandbox: &Sandbox) {
    sandbox.commit();
    remove(sandbox, "description");
    expect(sandbox, &["check"], 1, &[BREAK, "4 |     public String description;", "^ deleted"]);
}

#[test]
fn an_axios_instance_that_is_exported_as_axios_is_followed() {
    let sandbox = system();
    sandbox.write(
        "web/service.js",
        "import axios from 'axios'\nconst service = axios.create({ baseURL: '/api' })\nexport { service as axios }\n",
    );
    sandbox.write(
        "web/app.js",
        "import { axios } from './service'\naxios({ url: '/courses/1' }).then((reply) => show(reply.data.description))\n",
    );
    expect_break_after_removal(&sandbox);
}

#[test]
fn a_front_end_that_the_api_bundles_through_maven_is_a_consumer() {
    let (sandbox, front) = (system(), "<groupId>x</groupId><artifactId>course-ui</artifactId>");
    sandbox.write("web/pom.xml", format!("<project>{front}</project>"));
    let dependencies = format!("<dependencies><dependency>{front}</dependency></dependencies>");
    sandbox.write(
        "api/pom.xml",
        format!("<project><artifactId>course-api</artifactId>{dependencies}</project>"),
    );
    expect_break_after_removal(&sandbox);
}

#[test]
fn a_diff_does_not_clear_a_response_that_it_does_not_know() {
    let sandbox = system();
    let hidden = CONTROLLER.replace("Course one", "Object one").replace("new Course()", "Json.any(id)");
    sandbox.write("api/Courses.java", hidden);
    sandbox.commit();
    remove(&sandbox, "description");
    let changes = sandbox.json(&["api", "diff", "HEAD"])["changes"].take();
    assert_eq!([&changes[0]["status"], &changes[0]["field"]], ["UNKNOWN", "description"]);
}

#[test]
fn the_log_goes_to_standard_error_when_it_is_asked_for() {
    let sandbox = system();
    let output = sandbox.command(&["check"]).env("PRECEDENT_LOG", "info").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("analysed endpoints=1"), "{output:?}");
    assert_eq!(sandbox.run(&["check"]).stderr, "");
}
