use super::*;

#[test]
fn an_export_committed_beside_the_provider_warns_with_an_empty_memory() {
    let mut sandbox = provider();
    add_consumer(&sandbox, "../shop", "shop", "description");
    let export = ["-C", "../shop", "api", "export", "--out", "../project/consumers"];
    assert_eq!(sandbox.json(&export)["files"][0]["changed"], true);
    let call = json!({ "request": "GET /courses/{}", "settings": ["COURSE_URL"], "from": ["page.py"], "uses": { "reads": ["description"] }, "lines": { "description": "page.py:4" }, "always": { "query": [] } });
    let written: Value = serde_json::from_str(&sandbox.read("consumers/shop.precedent.json")).unwrap();
    assert_eq!(written, json!({ "precedent": 1, "consumer": "Shop", "seen": "2026-03-02", "calls": [call] }));
    sandbox.commit();

    sandbox.today = "2026-03-09".to_owned();
    assert_eq!(sandbox.json(&export)["files"][0]["changed"], false);
    fs::remove_dir_all(&sandbox.home).unwrap();
    remove(&sandbox, "description: {");
    let evidence = &sandbox.json(&["check"])["findings"][0]["evidence"][0];
    assert_eq!(
        (&evidence["path"], &evidence["age_days"]),
        (&json!("consumers/shop.precedent.json"), &json!(7))
    );
    assert_eq!(breaks(&sandbox, &[]), [loses_description("Shop")]);

    add_consumer(&sandbox, "../shop", "shop", "title");
    sandbox.run(&export);
    assert_eq!(
        breaks(&sandbox, &[]),
        ["information: Deploy Shop first: Course API no longer returns description"]
    );
}

#[test]
fn a_shared_declaration_reaches_a_colleague_and_outlives_an_export() {
    let sandbox = provider();
    let share =
        ["api", "remember", "--app", "Shop", "--api", "Course API", "--field", "description", "--share"];
    assert_eq!(sandbox.json(&share)["shared_in"], "consumers/shop.precedent.json");
    let first = sandbox.read("consumers/shop.precedent.json");
    sandbox.run(&share);
    assert_eq!(sandbox.read("consumers/shop.precedent.json"), first);

    add_consumer(&sandbox, "../shop", "shop", "title");
    sandbox.run(&["-C", "../shop", "api", "export", "--out", "../project/consumers"]);
    fs::remove_dir_all(&sandbox.home).unwrap();
    remove(&sandbox, "description: {");
    assert_eq!(breaks(&sandbox, &[]), [loses_description("Shop")]);
}

#[test]
fn a_broken_manifest_is_named_and_never_overwritten() {
    let sandbox = provider();
    add_consumer(&sandbox, "../shop", "shop", "description");
    sandbox.write("shop.precedent.json", "{\"precedent\": 1,\n<<<<<<< HEAD\n");
    let outcome = sandbox.run(&["check"]);
    assert!(outcome.status == 1 && outcome.stdout.contains("shop.precedent.json:2:"), "{outcome:#?}");
    assert_refused(&sandbox, &["-C", "../shop", "api", "export", "--out", "../project"], "line 2");
    assert!(sandbox.read("shop.precedent.json").contains("<<<<<<<"));
    assert_refused(&sandbox, &["api", "export"], "nothing to export");
}
