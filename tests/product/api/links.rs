use super::*;
use crate::support::uri;

#[test]
fn a_link_works_both_ways_and_unlinking_ends_it() {
    let sandbox = provider();
    add_consumer(&sandbox, "../shop", "shop", "description");
    assert_eq!(sandbox.json(&["api", "link", "../shop"])["consumers"], json!(["Shop"]));
    remove(&sandbox, "description: {");
    assert_eq!(sandbox.json(&["check"])["findings"][0]["evidence"][0]["path"], "../shop/page.py");
    assert_eq!(breaks(&sandbox, &[]), [loses_description("Shop")]);
    assert_eq!(sandbox.json(&["-C", "../shop", "check"])["findings"][0]["path"], "page.py");
    sandbox.commit();
    assert_eq!(breaks(&sandbox, &["-C", "../shop"]), [loses_description("Shop")]);

    assert_eq!(sandbox.json(&["api", "unlink", "../shop"])["checkouts"], json!([]));
    assert_eq!([breaks(&sandbox, &[]), breaks(&sandbox, &["-C", "../shop"])], [[""; 0]; 2]);
    assert_refused(&sandbox, &["api", "unlink", "../shop"], "not linked");
    assert_refused(&sandbox, &["api", "link", "../nowhere"], "no such folder");
}

#[test]
fn a_missing_checkout_keeps_its_dependencies_and_a_mended_one_ends_them() {
    let sandbox = provider();
    add_consumer(&sandbox, "../shop", "shop", "description");
    sandbox.run(&["api", "link", "../shop"]);
    remove(&sandbox, "description: {");
    fs::rename(sandbox.scratch.join("shop"), sandbox.scratch.join("away")).unwrap();
    assert_eq!(breaks(&sandbox, &[]), [loses_description("Shop")]);
    assert!(sandbox.run(&["check"]).stdout.contains("is missing"));
    add_consumer(&sandbox, "../shop", "shop", "title");
    assert_eq!(breaks(&sandbox, &[]), [""; 0]);
}

#[test]
fn a_consumers_branch_that_drops_a_read_is_not_deployed_yet() {
    let sandbox = provider();
    add_consumer(&sandbox, "../shop", "shop", "description");
    sandbox.git(&["-C", "../shop", "switch", "-qc", "work"]);
    add_consumer(&sandbox, "../shop", "shop", "title");
    sandbox.run(&["api", "link", "../shop"]);
    remove(&sandbox, "description: {");
    assert_eq!(
        breaks(&sandbox, &[]),
        ["information: Deploy Shop first: Course API no longer returns description"]
    );
}

#[test]
fn a_linked_checkouts_base_is_seen_to_move_while_its_files_stay() {
    let landings: [(&str, &[&str]); 2] = [
        ("../shop", &["update-ref", "refs/remotes/origin/main", "HEAD"]),
        ("../tree", &["branch", "-f", "main", "HEAD"]),
    ];
    for (checkout, landing) in landings {
        let sandbox = provider();
        add_consumer(&sandbox, "../shop", "shop", "description");
        sandbox.git(&["-C", "../shop", "switch", "-qc", "work"]);
        sandbox.git(&["-C", "../shop", "worktree", "add", "-q", "../tree"]);
        let page = format!("{checkout}/page.py");
        sandbox.write(&page, sandbox.read(&page).replace("description", "title"));
        sandbox.git(&["-C", checkout, "commit", "-qam", "Read the title"]);
        sandbox.run(&["api", "link", checkout]);
        remove(&sandbox, "description: {");
        assert!(breaks(&sandbox, &[])[0].contains("Deploy Shop first"), "{checkout}");
        sandbox.git(&[&["-C", checkout], landing].concat());
        assert_eq!(breaks(&sandbox, &[]), [""; 0], "{checkout}");
    }
}

#[test]
fn one_link_joins_thirty_repositories() {
    let sandbox = provider();
    sandbox.git(&["remote", "add", "origin", "git@example.org:school/courses.git"]);
    for number in 1..30 {
        let field = if number % 10 == 0 { "description" } else { "title" };
        add_consumer(
            &sandbox,
            &format!("../team-{}/app-{number}", number % 3),
            &format!("app-{number}"),
            field,
        );
    }
    // A second clone of the provider must not make the calls ambiguous.
    sandbox.git(&["clone", "-q", ".", "../copy"]);
    sandbox.git(&["-C", "../copy", "remote", "set-url", "origin", "https://example.org/school/courses"]);
    assert_eq!(sandbox.json(&["api", "link", ".."])["checkouts"].as_array().unwrap().len(), 29);
    fs::remove_dir_all(sandbox.scratch.join("copy")).unwrap();

    remove(&sandbox, "description: {");
    assert_eq!(sandbox.json(&["check"])["consumers_examined"], 29);
    assert_eq!(
        breaks(&sandbox, &[]),
        ["warning: App 10 and App 20 depend on description, which Course API no longer returns"]
    );
    assert_eq!(breaks(&sandbox, &["-C", "../team-1/app-10"]), [loses_description("App 10")]);
    assert_eq!(breaks(&sandbox, &["-C", "../team-1/app-1"]), [""; 0]);
}

#[test]
fn a_repository_cannot_link_anything() {
    let sandbox = provider();
    sandbox.write("precedent.toml", "[[api.link]]\nfolders = ['..']\n");
    assert_refused(&sandbox, &["check"], "unknown field `link`");
}

#[test]
fn the_editors_other_folders_count_as_links() {
    let sandbox = provider();
    add_consumer(&sandbox, "../shop", "shop", "description");
    let shop = json!({ "uri": uri(&sandbox.scratch.join("shop")), "name": "shop" });
    let mut editor =
        Editor::start_with(&sandbox, |params| params["workspaceFolders"].as_array_mut().unwrap().push(shop));
    editor.open("openapi.yaml");
    editor.settle();
    editor.replace("openapi.yaml", "        description: {type: string}\n", "");
    let found = editor.diagnostics_when("openapi.yaml", |all| !all.is_empty());
    assert!(found[0]["message"].as_str().unwrap().starts_with("Shop depends on description"), "{found:?}");
    let page = uri(&sandbox.scratch.join("shop/page.py"));
    assert_eq!(found[0]["relatedInformation"][0]["location"]["uri"], page);
    editor.save("openapi.yaml");
    editor.wait_for(|message| {
        message["params"]["uri"] == page && message["params"]["diagnostics"][0]["code"] == "api/removed-field"
    });
}
