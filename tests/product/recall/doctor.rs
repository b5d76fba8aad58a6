//! `precedent doctor`.

use super::*;

fn check(sandbox: &Sandbox, name: &str) -> String {
    let checks = sandbox.json(&["doctor"])["checks"].as_array().unwrap().clone();
    json!(checks.iter().filter(|check| check["name"] == name).collect::<Vec<_>>()).to_string()
}

#[test]
fn a_fresh_set_up_is_sound_even_with_no_programs() {
    let mut sandbox = Sandbox::new();
    let unset = ["PATH", "JAVA_HOME", "VIRTUAL_ENV", "CONDA_PREFIX"];
    sandbox.environment.extend(unset.map(|name| (name.to_owned(), String::new())));
    let outcome = sandbox.run(&["doctor"]);
    assert_eq!(outcome.status, 0);
    assert_holds(&outcome.stdout, &["install Python 3", "install a JDK", "install git", "no LLM is set up"]);
    assert!(!sandbox.home.join("workspaces").exists());
    assert_eq!(Editor::start(&sandbox).execute("precedent.doctor", json!({})), sandbox.json(&["doctor"]));
}

#[test]
fn wrong_settings_and_a_damaged_memory_are_named() {
    let sandbox = Sandbox::new();
    seed(&sandbox);
    fs::write(memory_of(&sandbox).path(), "not a database, but long enough to have a header").unwrap();
    sandbox.write("inner/precedent.toml", "rot = true");
    sandbox.write_user_settings("[llm]\nprovider = 'grok'");
    assert_holds(&check(&sandbox, "settings"), &["inner/precedent.toml:1", "config.toml:2", "groq"]);
    assert_holds(&check(&sandbox, "memory"), &["damaged", "move it away"]);
    assert_eq!(sandbox.run(&["doctor"]).status, 1);
}

#[test]
fn the_llm_is_asked_only_for_its_models() {
    let mut sandbox = Sandbox::new();
    let offers = |names: &[&str]| {
        Reply::status(200, json!({"data": Vec::from_iter(names.iter().map(|name| json!({"id": name})))}))
    };
    let script = [
        offers(&["first:latest", "second"]),
        offers(&["second", "third"]),
        Reply::status(401, ""),
        Reply::status(404, ""),
    ];
    let server = with_llm(&mut sandbox, script);
    assert_holds(&check(&sandbox, "llm"), &["fast model: first, then second"]);
    assert_holds(&check(&sandbox, "llm"), &["warning", "does not offer first", "llm.strong.model", "third"]);
    assert_holds(&check(&sandbox, "llm"), &["error", "PRECEDENT_LLM_API_KEY"]);
    assert_holds(&check(&sandbox, "llm"), &["error", "ends in /v1"]);
    assert!(server.received().iter().all(|request| request.head.starts_with("GET /v1/models ")));
}

#[test]
fn a_model_that_is_to_be_shut_down_is_named_with_the_day() {
    use precedent_llm::scripted::{Reply, Server};
    let listed =
        json!({"data": [{"id": "models/small", "shutdown_date": "2026-04-01"}, {"id": "models/other"}]});
    let (mut sandbox, server) = (Sandbox::new(), Server::start(vec![Reply::status(200, listed); 2]));
    sandbox.write_user_settings(&format!("[llm]\nurl = '{}'\nmodel = 'small'\n", server.url()));
    assert_holds(&check(&sandbox, "llm"), &["fast model: small", "shuts small down on 2026-04-01"]);
    sandbox.today = "2026-04-01".to_owned();
    assert_holds(&check(&sandbox, "llm"), &["does not offer small", "one that it has: models/other."]);
}
