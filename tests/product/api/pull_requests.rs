use std::{env, path::Path, process::Command};

use super::*;
use crate::support::{has_tool, repository};

/// A branch that has committed the removal of `description`, with the consumer in another repository.
fn pull_request() -> Sandbox {
    let sandbox = provider();
    add_consumer(&sandbox, "../shop", "shop", "description");
    sandbox.git(&["switch", "-qc", "feature"]);
    remove(&sandbox, "description: {");
    sandbox.commit();
    sandbox
}

fn path_with_precedent() -> std::ffi::OsString {
    let built = Path::new(env!("CARGO_BIN_EXE_precedent")).parent().unwrap().to_owned();
    env::join_paths([built].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap()
}

#[test]
#[cfg(unix)]
fn the_documented_workflow_fails_a_break_with_an_empty_memory() {
    let sandbox = pull_request();
    sandbox.git(&["clone", "-q", ".", "../runner/api"]);
    sandbox.git(&["clone", "-q", "../shop", "../runner/e-learning"]);
    let workflow = fs::read_to_string(repository().join("examples/pull-request.yml")).unwrap();
    let script =
        Vec::from_iter(workflow.lines().map(str::trim).filter(|line| line.starts_with("precedent ")))
            .join("\n");
    let mut shell = Command::new("bash");
    sandbox
        .isolate(&mut shell)
        .current_dir(sandbox.scratch.join("runner/api"))
        .env("PATH", path_with_precedent());
    let output = shell.env("GITHUB_BASE_REF", "main").args(["-ec", &script]).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert_eq!(output.status.code(), Some(1), "{printed}");
    assert!(printed.contains("\n::warning title=api/removed-field,file=openapi.yaml,line=35,"), "{printed}");
    assert!(
        printed.contains("%0A../e-learning/page.py:4: Shop reads description")
            && printed.contains("Examined 1 consumer: Shop."),
        "{printed}"
    );
}

#[test]
fn a_change_that_hides_or_deletes_the_document_does_not_pass() {
    let sandbox = provider();
    add_consumer(&sandbox, "../shop", "shop", "description");
    sandbox.run(&["api", "link", "../shop"]);
    for broken in
        [SPEC.replace("    Course:", "    Class:"), SPEC.replace("title: {type: string}", "title: [")]
    {
        sandbox.write("openapi.yaml", broken);
        assert_eq!(sandbox.json(&["check"])["findings"][0]["rule"], "api/unreadable-contract");
        assert_eq!([&["check"][..], &["api", "diff", "main"]].map(|it| sandbox.run(it).status), [1, 1]);
    }
    sandbox.git(&["rm", "-qf", "openapi.yaml"]);
    assert_eq!(
        breaks(&sandbox, &[]),
        ["warning: Shop calls GET /courses/{id}, but Course API has been deleted"]
    );
}

#[test]
fn check_says_plainly_when_it_knows_no_consumer() {
    let outcome = pull_request().run(&["check", "--base", "main"]);
    assert!(outcome.status == 0 && outcome.stdout.contains("Examined no consumer"), "{outcome:#?}");
}

#[test]
fn a_shallow_clone_without_its_base_never_passes_and_the_advice_works() {
    let sandbox = pull_request();
    let url = crate::support::uri(&sandbox.root);
    for (clone, base) in [("../named", &["--base", "origin/main"][..]), ("../unnamed", &[])] {
        sandbox.git(&["clone", "-q", "--depth", "1", "--branch", "feature", &url, clone]);
        sandbox.git(&["-C", clone, "update-ref", "--no-deref", "-d", "refs/remotes/origin/HEAD"]);
        sandbox.run(&["-C", clone, "api", "link", "../shop"]);
        let check = [&["-C", clone, "check"], base].concat();
        let refusal = sandbox.run(&check);
        assert_eq!(refusal.status, 2, "{refusal:#?}");
        let advice = refusal.stderr.split('`').find_map(|part| part.strip_prefix("git ")).unwrap();
        sandbox.git(&Vec::from_iter(["-C", clone].into_iter().chain(advice.split(' '))));
        assert_eq!(sandbox.run(&check).status, 1);
    }
}

#[test]
fn sarif_follows_its_schema_with_paths_from_the_top_of_the_repository() {
    let sandbox = Sandbox::new();
    sandbox.write("my api/precedent.toml", "root = true");
    sandbox.write("my api/openapi.yaml", SPEC);
    sandbox.commit();
    add_consumer(&sandbox, "../shop", "shop", "description");
    sandbox.run(&["-C", "my api", "api", "link", "../../shop"]);
    sandbox.write(
        "my api/openapi.yaml",
        SPEC.replace("        description: {type: string}\n", "").replace("/courses/{id}", "/c/{id}"),
    );
    for command in [&["check"][..], &["api", "diff", "HEAD", "openapi.yaml"], &["api", "diff", "HEAD"]] {
        let outcome = sandbox.run(&[&["-C", "my api", "--format", "sarif"], command].concat());
        let result = &outcome.json()["runs"][0]["results"][0];
        assert_eq!((outcome.status, &result["level"]), (1, &json!("warning")));
        assert_eq!(
            result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
            "my%20api/openapi.yaml"
        );
        let fingerprints = &result["partialFingerprints"];
        assert_eq!(
            fingerprints["primaryLocationLineHash"],
            format!("{}:1", fingerprints["precedentId/v1"].as_str().unwrap())
        );
        assert!(
            outcome.stdout.contains("/{{id}}") && !outcome.stdout.contains("/{id}"),
            "{}",
            outcome.stdout
        );
        assert!(
            outcome.json()["runs"][0]["tool"]["driver"]["rules"][0]["fullDescription"]["text"].is_string()
        );
        if has_tool("jsonschema")
            && let Some(schema) = env::var_os("SARIF_SCHEMA").or_else(|| env::var_os("CI"))
        {
            sandbox.write("../report.sarif", &outcome.stdout);
            let checked = Command::new("jsonschema")
                .arg("-i")
                .arg(sandbox.scratch.join("report.sarif"))
                .arg(schema)
                .output()
                .unwrap();
            assert!(checked.status.success(), "{}", String::from_utf8_lossy(&checked.stderr));
        }
    }
    assert_refused(&sandbox, &["api", "list", "--format", "sarif"], "only `check` and `api diff`");
}

#[test]
fn a_name_cannot_start_a_workflow_command() {
    let sandbox = provider();
    sandbox.write("openapi.yaml", SPEC.replace("description: {", "\"a%0A\\n::error::b\": {"));
    sandbox.commit();
    remove(&sandbox, "description: {");
    let printed = sandbox.run(&["check", "--format", "github"]).stdout;
    assert!(
        printed.contains("a%250A%0A::error::b") && printed.lines().all(|line| line.starts_with("::notice ")),
        "{printed}"
    );
}

#[test]
fn the_pre_commit_hook_stops_a_break() {
    if !has_tool("pre-commit") {
        return;
    }
    let sandbox = provider();
    add_consumer(&sandbox, "../shop", "shop", "description");
    sandbox.run(&["api", "link", "../shop"]);
    sandbox.write(
        "../hooks/.pre-commit-hooks.yaml",
        fs::read(repository().join(".pre-commit-hooks.yaml")).unwrap(),
    );
    sandbox.commit_in("../hooks");
    let run_hook = || {
        sandbox.git(&["add", "-A"]);
        let mut hook = Command::new("pre-commit");
        sandbox
            .isolate(&mut hook)
            .env("PATH", path_with_precedent())
            .env("PRE_COMMIT_HOME", sandbox.scratch.join("cache"));
        let output = hook.args(["try-repo", "../hooks", "precedent-installed"]).output().unwrap();
        (
            output.status.success(),
            String::from_utf8_lossy(&output.stdout).contains("Shop depends on description"),
        )
    };
    assert_eq!(run_hook(), (true, false));
    remove(&sandbox, "description: {");
    assert_eq!(run_hook(), (false, true));
}

#[test]
fn a_waiver_keeps_the_files_comments_and_covers_one_consumer_until_it_expires() {
    let mut sandbox = pull_request();
    sandbox.run(&["api", "link", "../shop"]);
    let settings = "\u{feff}# Ours.\r\n[api]\r\nname = 'Course API' # As on the wiki.\r\n";
    sandbox.write("precedent.toml", settings);
    let id = sandbox.json(&["check"])["findings"][0]["id"].as_str().unwrap().to_owned();
    assert_refused(&sandbox, &["api", "waive", "abcdef", "--reason", "x"], &id);
    assert_refused(&sandbox, &["api", "waive", &id, "--reason", " "], "needs a reason");
    assert_refused(
        &sandbox,
        &["api", "waive", &id, "--reason", "x", "--expires", "2026-03-01"],
        "has passed",
    );
    sandbox.run(&["api", "waive", &id, "--reason", "Shop is \"retired\"", "--expires", "2026-03-09"]);
    let waiver = "\n[[api.waive]]\napi = \"Course API\"\nfield = \"Course.description\"\nconsumer = \"Shop\"\nrule = \"api/removed-field\"\nreason = 'Shop is \"retired\"'\nexpires = 2026-03-09\n";
    assert_eq!(sandbox.read("precedent.toml"), settings.to_owned() + &waiver.replace('\n', "\r\n"));
    let waived = sandbox.run(&["check"]);
    assert!(waived.status == 0 && waived.stdout.contains("1 waiver applied"), "{waived:#?}");

    add_consumer(&sandbox, "../kiosk", "kiosk", "description");
    sandbox.run(&["api", "link", "../kiosk"]);
    assert_eq!(breaks(&sandbox, &[]), [loses_description("Kiosk")]);
    sandbox.today = "2026-03-10".to_owned();
    let expired = sandbox.run(&["check"]).stdout;
    assert!(
        expired.contains("Kiosk and Shop depend") && expired.contains("ran out on 2026-03-09"),
        "{expired}"
    );
    sandbox.run(&["api", "waive", &id, "--reason", "Later", "--consumer", "shop"]);
    assert_eq!(sandbox.read("precedent.toml").matches("[[api.waive]]").count(), 1);
    assert_eq!(breaks(&sandbox, &[]), [loses_description("Kiosk")]);
}

#[test]
fn the_code_action_waives_with_the_reason_that_a_plugin_adds() {
    let sandbox = pull_request();
    sandbox.run(&["api", "link", "../shop"]);
    let mut editor = Editor::start(&sandbox);
    editor.open("openapi.yaml");
    editor.diagnostics_when("openapi.yaml", |all| !all.is_empty());
    let action = editor
        .actions("openapi.yaml")
        .into_iter()
        .find(|it| it["command"]["command"] == "precedent.waive")
        .unwrap();
    let mut argument = action["command"]["arguments"][0].clone();
    argument["reason"] = json!("Agreed with Shop");
    argument["expires"] = json!("30 June");
    let waived = editor.execute("precedent.waive", argument);
    assert_eq!(waived["waivers"][0]["expires"], "2026-06-30");
    editor.diagnostics_when("openapi.yaml", <[Value]>::is_empty);
    assert!(sandbox.read("precedent.toml").starts_with("[[api.waive]]\napi = \"Course API\""));
}

#[test]
fn a_comment_links_to_the_other_repository_and_keeps_names_as_text() {
    let sandbox = provider();
    add_consumer(&sandbox, "../shop", "shop", "description");
    sandbox.git(&["-C", "../shop", "remote", "add", "origin", "https://me:secret@example.org/team/shop.git"]);
    sandbox.run(&["api", "link", "../shop"]);
    sandbox.run(&[
        "api",
        "remember",
        "--app",
        "@all <img> [x](y)",
        "--api",
        "Course API",
        "--field",
        "description",
    ]);
    remove(&sandbox, "description: {type");
    let outcome = sandbox.run(&["check", "--format", "markdown"]);
    let comment = &outcome.stdout;
    assert!(
        outcome.status == 1 && comment.starts_with("### Precedent: 1 finding to fix or waive\n"),
        "{comment}"
    );
    let link = r"\(https://example.org/team/shop/blob/[0-9a-f]{40}/page.py#L4\): Shop reads description";
    assert!(regex::Regex::new(link).unwrap().is_match(comment), "{comment}");
    assert!(["secret", "@all", " <img>", "[x](y)"].iter().all(|it| !comment.contains(it)), "{comment}");
}
