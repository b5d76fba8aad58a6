use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use super::*;
use crate::support::repository;

struct Hindsight {
    process: Child,
    url: String,
}

impl Hindsight {
    fn start() -> Self {
        let mut install = Command::new("bash");
        install.current_dir(repository()).args(["-ec", "source .ci/tools.sh; use hindsight"]);
        assert!(install.status().unwrap().success(), "Hindsight could not be installed");
        let mut launcher = Command::new(repository().join(".ci/tools/hindsight/bin/python"));
        launcher
            .arg(repository().join("tests/interop/hindsight.py"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut process = launcher.spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next();
        Self { url: url.expect("Hindsight ended before it listened").unwrap(), process }
    }
}

impl Drop for Hindsight {
    fn drop(&mut self) {
        self.process.stdin.take();
        self.process.wait().ok();
    }
}

#[test]
#[ignore = "installs Hindsight, Postgres and a model, 1.2 GB, with micromamba"]
fn a_dependency_pushed_from_one_memory_warns_in_another() {
    let server = Hindsight::start();
    let (shop, mut courses, colleague) = (Sandbox::new(), provider(), provider());
    for sandbox in [&shop, &courses, &colleague] {
        sandbox.write_user_settings(&format!("[api.sync]\nurl = '{}'\n", server.url));
    }
    assert_eq!(courses.json(&["api", "sync"])["notes"], json!(["the server has no such bank yet"]));
    add_consumer(&shop, "shop", "shop", "description");
    // More documents than fill a page, and one longer than the server's chunks.
    for number in 0..104 {
        shop.write(&format!("shop/{number}/requirements.txt"), "");
        let calls = (0..if number == 0 { 200 } else { 1 })
            .map(|it| format!("requests.get('http://other/é{it}').json()['x']\n"));
        shop.write(
            &format!("shop/{number}/main.py"),
            format!("import requests\n{}", calls.collect::<String>()),
        );
    }
    let sync_shop = || shop.json(&["-C", "shop", "api", "sync"]);
    let first = sync_shop();
    assert_eq!(first["pushed"].as_array().map(Vec::len), Some(105), "{first}");
    assert_eq!(sync_shop()["pushed"], json!([]), "every document reads back exactly");

    let pulled = courses.json(&["api", "sync"]);
    assert_eq!((pulled["pulled"].as_array().unwrap().len(), &pulled["consumers"]), (105, &json!(["Shop"])));
    remove(&courses, "description: {");
    assert_eq!(breaks(&courses, &[]), [loses_description("Shop")]);

    // A colleague's declaration joins what the consumer says, and the consumer's next push keeps it.
    colleague.run(&["api", "remember", "--app", "Shop", "--api", "Course API", "--field", "title"]);
    assert_eq!(colleague.json(&["api", "sync"])["pushed"], json!(["Shop"]));
    add_consumer(&shop, "shop", "shop", "id");
    assert_eq!(sync_shop()["pushed"], json!(["Shop"]));
    courses.run(&["api", "sync", "--pull"]);
    assert_eq!(breaks(&courses, &[]), [""; 0]);

    drop(server);
    courses.today = "2026-03-05".to_owned();
    assert_refused(&courses, &["api", "sync"], "pulled on 2026-03-02 (3 days ago) still serve");
    remove(&courses, "  title: {");
    assert_eq!(breaks(&courses, &[]), ["warning: Shop depends on title, which Course API no longer returns"]);
    assert!(courses.run(&["check"]).stdout.contains("last pulled on 2026-03-02 (3 days ago)"));
}

#[test]
fn only_the_user_can_name_the_server() {
    let sandbox = provider();
    assert_refused(&sandbox, &["api", "sync"], "[api.sync]");
    sandbox.write("precedent.toml", "[api.sync]\nurl = 'http://127.0.0.1:9'\n");
    assert_refused(&sandbox, &["api", "sync"], "unknown field `sync`");
}

#[test]
fn a_busy_server_is_waited_for_and_only_a_bank_of_manifests_has_its_settings_changed() {
    use precedent_llm::scripted::{Reply, Server};
    for others in [0, 1] {
        let page = |total| Reply::status(200, json!({"items": [], "total": total}));
        let done = Reply::status(200, json!({"success": true}));
        let server = Server::start([
            Reply::status(503, "").header("retry-after", "0"),
            page(0),
            page(others),
            page(0),
            done.clone(),
            done,
        ]);
        let sandbox = Sandbox::new();
        add_consumer(&sandbox, "shop", "shop", "description");
        sandbox.write_user_settings(&format!("[api.sync]\nurl = '{}'\n", server.url()));
        assert_eq!(sandbox.json(&["-C", "shop", "api", "sync"])["pushed"], json!(["Shop"]));
        let is_set_up =
            server.received().iter().any(|request| request.body["retain_extraction_mode"] == "chunks");
        assert_eq!(is_set_up, others == 0);
    }
}
