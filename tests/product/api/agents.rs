//! `precedent mcp`, through the protocol's official Python client.

use std::{env, process::Command};

use serde_json::{Value, json};

use super::{SPEC, add_consumer, provider};
use crate::support::{Sandbox, is_available, repository};

/// The listing of the tools, and the reply to each call.
fn talk(sandbox: &Sandbox, steps: &Value) -> Option<(Value, Vec<String>)> {
    let python = env::var_os("MCP_PYTHON");
    if !is_available(python.is_some(), "MCP_PYTHON, a Python with the mcp package") {
        return None;
    }
    let mut client = Command::new(python?);
    sandbox
        .isolate(&mut client)
        .current_dir(&sandbox.root)
        .arg(repository().join("tests/interop/mcp_client.py"));
    let output = client.args([env!("CARGO_BIN_EXE_precedent"), &steps.to_string()]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut said: Value = serde_json::from_slice(&output.stdout).unwrap();
    Some((said["listing"].take(), serde_json::from_value(said["replies"].take()).unwrap()))
}

#[test]
fn an_agent_asks_before_a_change_and_checks_after_it() {
    let sandbox = provider();
    add_consumer(&sandbox, "../shop", "shop", "description");
    sandbox.run(&["api", "link", "../shop"]);
    let without = SPEC.replace("        description: {type: string}\n", "");
    let calls = [
        (json!(["check_changes", {}]), "Findings: 0."),
        (json!(["list_apis", {}]), "Course API (.): 3 endpoints"),
        (json!(["list_apis", { "match": "description" }]), "Course.description at openapi.yaml:35: Shop"),
        (json!(["find_consumers", { "api": "Course API", "field": "description" }]), "../shop/page.py:4"),
        (
            json!(["analyze_change", { "change": "remove description from Course API" }]),
            "POTENTIALLY_BREAKING",
        ),
        (json!(["analyze_change", { "change": "remove title from Course API" }]), "NO_KNOWN_IMPACT"),
        (json!(["remember_dependency", { "app": "Kiosk", "api": "Course API", "field": "title" }]), "Kiosk"),
        (json!(["analyze_change", { "change": "remove title from Course API" }]), "POTENTIALLY_BREAKING"),
        (json!(["recall", { "query": "kiosk" }]), "Kiosk"),
        (json!(["find_consumers", {}]), "error: `api` is needed"),
        (json!(["list_apis", { "page": 2 }]), "error: there is no page 2"),
    ];
    let after = [json!(["write", { "openapi.yaml": without }]), json!(["check_changes", {}])];
    let steps = calls.iter().map(|(step, _)| step.clone()).chain(after).collect();
    let Some((listing, replies)) = talk(&sandbox, &steps) else { return };

    assert_eq!(listing["tools"].as_array().unwrap().len(), 6);
    assert!(listing.to_string().len() < 8000);
    for ((step, wanted), reply) in calls.iter().zip(&replies) {
        assert!(reply.contains(wanted), "{step} gave {reply}");
    }
    let checked = replies.last().unwrap();
    assert!(checked.contains("POTENTIALLY_BREAKING api/removed-field openapi.yaml:"), "{checked}");
    assert!(checked.contains("../shop/page.py:4: Shop reads description"), "{checked}");
}

#[test]
fn a_long_reply_is_paged_and_nothing_personal_is_recalled() {
    let sandbox = Sandbox::new();
    let paths = String::from_iter((0..60).map(|n| format!("  /things{n}: {{get: {{responses: {{}}}}}}\n")));
    sandbox.write("openapi.yaml", format!("openapi: 3.0.3\ninfo: {{title: Things}}\npaths:\n{paths}"));
    sandbox.commit();
    assert_eq!(sandbox.run(&["calendar", "deadline", "Dentist by 3 March 2099"]).status, 0);
    let steps = json!([
        ["list_apis", { "api": "Things" }],
        ["list_apis", { "api": "Things", "page": 2 }],
        ["recall", { "query": "dentist" }],
    ]);
    let Some((_, replies)) = talk(&sandbox, &steps) else { return };
    assert!(replies[0].ends_with("Page 1 of 2. Call again with page 2 for more."), "{}", replies[0]);
    assert_eq!(replies[..2].concat().matches("GET /things").count(), 60);
    assert!(!replies[2].contains("2099"), "{}", replies[2]);
}
