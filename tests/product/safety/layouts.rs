//! In every layout of a git checkout, a break is found, or the check says that it could not be made.

use std::fs;

use super::*;
use crate::support::uri;

/// The removal is committed on `feature`, which is checked out.
fn broken_branch(default: &str) -> Sandbox {
    let sandbox = system();
    sandbox.git(&["branch", "-M", default]);
    sandbox.git(&["switch", "-qc", "feature"]);
    remove(&sandbox, "description");
    sandbox.commit();
    sandbox
}

/// Carries on in a clone, with an empty memory.
fn clone(sandbox: &mut Sandbox, options: &[&str]) {
    sandbox.git(&["config", "uploadpack.allowFilter", "true"]);
    sandbox.git(&[&["clone", "-q"], options, &[&uri(&sandbox.root), "../ci"]].concat());
    sandbox.root = sandbox.scratch.join("ci");
}

/// Runs the first git command that a refusal advises.
fn follow_advice(sandbox: &Sandbox, refusal: &Outcome) {
    let advice = refusal.stderr.split('`').find_map(|part| part.strip_prefix("git ")).unwrap();
    sandbox.git(&Vec::from_iter(["-c", "protocol.file.allow=always"].into_iter().chain(advice.split(' '))));
}

/// Moves a folder into a repository of its own, and brings that back as a submodule.
fn make_submodule(sandbox: &Sandbox, folder: &str) {
    let own = sandbox.scratch.join(folder);
    sandbox.git(&["rm", "-qr", "--cached", folder]);
    fs::rename(sandbox.path(folder), &own).unwrap();
    sandbox.commit_in(&format!("../{folder}"));
    sandbox.git(&["-c", "protocol.file.allow=always", "submodule", "add", own.to_str().unwrap(), folder]);
    sandbox.commit();
}

#[test]
fn a_default_branch_with_another_usual_name_is_found_and_named() {
    for default in ["develop", "trunk", "dev"] {
        let sandbox = broken_branch(default);
        expect(&sandbox, &["check"], 1, &[BREAK, &format!("Compared with {default}, as of ")]);
        assert_eq!(sandbox.json(&["check"])["bases"][0]["name"], default);
    }
}

#[test]
fn any_other_default_branch_needs_the_setting() {
    let sandbox = broken_branch("production");
    expect(&sandbox, &["check"], 2, &["default branch", "`base` under [api]"]);
    sandbox.write("precedent.toml", "[api]\nbase = 'production'\n");
    expect(&sandbox, &["check"], 1, &[BREAK, "Compared with production"]);
    sandbox.write("precedent.toml", "[api]\nbase = 'prod'\n");
    expect(&sandbox, &["check"], 2, &["`origin/prod` is not a commit"]);
}

#[test]
fn one_branch_with_no_remote_is_compared_with_head() {
    let sandbox = system();
    sandbox.git(&["branch", "-M", "sketch"]);
    expect(&sandbox, &["check"], 0, &["No findings"]);
    remove(&sandbox, "description");
    expect(&sandbox, &["check"], 1, &[BREAK]);
}

#[test]
fn a_remote_with_another_name_has_the_default_branch() {
    let mut sandbox = broken_branch("production");
    sandbox.git(&["switch", "-q", "production"]);
    clone(&mut sandbox, &["--origin", "company", "--branch", "feature"]);
    expect(&sandbox, &["check"], 1, &[BREAK, "Compared with company/production"]);
}

#[test]
fn a_clone_that_lacks_the_base_is_refused_and_the_advice_works() {
    for option in ["--single-branch", "--filter=blob:none"] {
        let mut sandbox = broken_branch("main");
        sandbox.git(&["switch", "-q", "main"]);
        clone(&mut sandbox, &[option, "--branch", "feature"]);
        expect(&sandbox, &["api", "diff", "origin/main"], 2, &["`git "]);
        follow_advice(&sandbox, &expect(&sandbox, &["check"], 2, &["the check is incomplete"]));
        expect(&sandbox, &["check"], 1, &[BREAK]);
    }
}

#[test]
fn a_sparse_checkout_reads_the_rest_from_git() {
    for kept in ["api", "web"] {
        let mut sandbox = broken_branch("main");
        sandbox.git(&["switch", "-q", "main"]);
        clone(&mut sandbox, &["--branch", "feature"]);
        sandbox.git(&["sparse-checkout", "set", kept]);
        expect(&sandbox, &["check"], 1, &[BREAK, "Web depends on description"]);
    }
}

#[test]
fn a_submodule_is_compared_with_the_commit_that_the_base_pins() {
    let mut sandbox = system();
    make_submodule(&sandbox, "api");
    sandbox.git(&["switch", "-qc", "feature"]);
    remove(&sandbox, "description");
    sandbox.commit_in("api");
    sandbox.git(&["-C", "api", "update-ref", "refs/remotes/origin/main", "HEAD"]);
    sandbox.commit();
    for arguments in [&["check"][..], &["check", "--base", "main"]] {
        expect(&sandbox, arguments, 1, &[BREAK]);
    }
    expect(&sandbox, &["api", "diff", "main", "HEAD"], 1, &["description"]);
    clone(&mut sandbox, &[]);
    expect(&sandbox, &["check", "--base", "origin/main"], 2, &["the submodule api has changed"]);
}

#[test]
fn a_submodule_that_is_not_checked_out_is_named_and_can_be_required() {
    let mut sandbox = system();
    make_submodule(&sandbox, "web");
    clone(&mut sandbox, &[]);
    remove(&sandbox, "description");
    expect(&sandbox, &["check"], 0, &["the submodule web is not checked out"]);
    sandbox.write("precedent.toml", "[api]\nrequired_consumers = ['Web']\n");
    expect(&sandbox, &["check"], 2, &["the required consumer Web was not examined"]);
    sandbox.git(&["-c", "protocol.file.allow=always", "submodule", "update", "--init"]);
    expect(&sandbox, &["check"], 1, &[BREAK]);
}

#[test]
fn a_linked_folder_that_was_never_there_stops_a_change() {
    let sandbox = Sandbox::new();
    add_api(&sandbox);
    sandbox.commit();
    let folders = [&sandbox.root, &sandbox.scratch.join("shop")];
    sandbox.write_user_settings(&format!("[[api.link]]\nfolders = {folders:?}\n"));
    expect(&sandbox, &["check"], 0, &["is missing"]);
    remove(&sandbox, "description");
    expect(&sandbox, &["check"], 2, &["nothing is known of the linked folder ../shop"]);
}

#[test]
fn a_work_tree_inside_the_root_is_left_out() {
    let sandbox = system();
    sandbox.git(&["worktree", "add", "-q", "worktrees/other", "-b", "other"]);
    remove(&sandbox, "description");
    expect(&sandbox, &["check"], 1, &[BREAK, "Looked at 2 applications"]);
}

#[test]
fn work_trees_share_their_declared_and_linked_consumers() {
    let mut sandbox = Sandbox::new();
    add_api(&sandbox);
    sandbox.commit();
    add_web(&sandbox, "../web");
    expect(&sandbox, &["api", "link", "../web"], 0, &[]);
    expect(
        &sandbox,
        &["api", "remember", "--app", "Mobile", "--api", "course-api", "--field", "title"],
        0,
        &[],
    );
    sandbox.git(&["worktree", "add", "-q", "../tree", "-b", "other"]);
    sandbox.root = sandbox.scratch.join("tree");
    remove(&sandbox, "title");
    expect(&sandbox, &["check"], 1, &[BREAK, "Mobile depends on title"]);
    remove(&sandbox, "description");
    expect(&sandbox, &["check"], 1, &[BREAK, "App depends on description"]);
}

#[test]
fn a_use_that_the_base_branch_has_since_gained_counts() {
    let mut sandbox = system();
    sandbox.git(&["switch", "-qc", "feature"]);
    remove(&sandbox, "title");
    sandbox.commit();
    sandbox.git(&["switch", "-q", "main"]);
    sandbox.write("web/app.js", PAGE.replace("course.description", "course.description + course.title"));
    sandbox.commit();
    clone(&mut sandbox, &["--branch", "feature"]);
    for arguments in [&["check"][..], &["check", "--base", "origin/main"]] {
        expect(&sandbox, arguments, 1, &[BREAK, "Web depends on title", "web/app.js:3 on origin/main"]);
    }
}

#[test]
fn a_stale_checkout_does_not_replace_newer_reads_on_the_server() {
    use precedent_llm::scripted::{Reply, Server};
    use serde_json::json;
    let (mut sandbox, server) = (system(), Server::start([]));
    sandbox.write_user_settings(&format!("[api.sync]\nurl = '{}'\n", server.url()));
    sandbox.today = "2026-03-09".to_owned();
    sandbox.write("web/app.js", PAGE.replace("course.description", "course.title"));
    sandbox.commit();
    let ok = |reply| Reply::status(200, reply);
    server.then([Reply::status(404, ""), ok(json!({})), ok(json!({})), ok(json!({"success": true}))]);
    expect(&sandbox, &["api", "sync"], 0, &["Web."]);

    let pushed = server.received().pop().unwrap().body["items"][0].take();
    let listed = json!({"items": [{"id": pushed["document_id"]}], "total": 1});
    server.then([ok(listed), ok(json!({"original_text": pushed["content"]}))]);
    sandbox.git(&["reset", "-q", "--hard", "HEAD~"]);
    expect(&sandbox, &["api", "sync"], 0, &["Pushed nothing", "as of a later commit"]);
}
