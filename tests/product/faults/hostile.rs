//! A repository cannot make Precedent run a command, call a server, or read or write outside it.
//!
//! All that these repositories aim at lies in the test's own folder, or is a listener that it started on loopback.

use std::{
    os::unix::fs::{PermissionsExt, symlink},
    process::Command,
};

use precedent_llm::scripted::Server;

use super::*;
use crate::recall::any_file_holds;

/// Every file outside holds it, in the places that a message or the memory would quote.
const SECRET: &str = "zanzibar";

struct Trap {
    sandbox: Sandbox,
    outside: PathBuf,
    listener: Server,
    /// A program that leaves a file in `outside`.
    payload: String,
}

impl Trap {
    fn new() -> Self {
        let sandbox = campus();
        let files = [
            ("notes/call.md", format!("# Call, 2 February 2026\n- I will visit {SECRET} by 5 February.\n")),
            ("lab.py", format!("# TODO(2026-02-01): visit {SECRET}\nprint({SECRET})\n")),
            ("precedent.toml", format!("{SECRET} = 1\n")),
            ("schemas.yaml", format!("Course: {{properties: {{{SECRET}: {{type: string}}}}}}\n")),
            ("pyproject.toml", format!("[project]\nname = \"{SECRET}\"\n")),
            ("form.csv", format!("No,Question,Answer\n1,Do you keep backups in {SECRET}?,\n")),
            (
                "junit.xml",
                format!(
                    "<testsuite><testcase name=\"{SECRET}\"><failure>{SECRET}</failure></testcase></testsuite>"
                ),
            ),
        ];
        files.iter().for_each(|(path, text)| sandbox.write(&format!("../outside/{path}"), text));
        let (outside, payload) = (sandbox.scratch.join("outside"), sandbox.scratch.join("payload"));
        fs::write(&payload, format!("#!/bin/sh\necho \"$0 $*\" >>'{}/ran'\nexit 1\n", outside.display()))
            .unwrap();
        fs::set_permissions(&payload, fs::Permissions::from_mode(0o755)).unwrap();
        sandbox.write_user_settings("learner = true\n[promises]\nme = \"Sam\"\n");
        Self { sandbox, outside, listener: Server::start([]), payload: payload.display().to_string() }
    }

    fn link(&self, path: &str, target: impl AsRef<Path>) {
        fs::create_dir_all(self.sandbox.path(path).parent().unwrap()).unwrap();
        symlink(self.outside.join(target), self.sandbox.path(path)).unwrap();
    }

    fn outside_now(&self) -> BTreeSet<(PathBuf, String)> {
        let files = entries_in(&self.outside).into_iter().filter(|path| path.is_file());
        files.map(|path| (path.clone(), fs::read_to_string(path).unwrap_or_default())).collect()
    }

    /// Does what someone does who looks around a fresh clone, and then `more`. Gives all that was said.
    fn assert_harmless(&self, more: &[&[&str]]) -> String {
        let (sandbox, before) = (&self.sandbox, self.outside_now());
        let usual: [&[&str]; 6] = [
            &["check"],
            &["brief"],
            &["doctor"],
            &["api", "list"],
            &["api", "history"],
            &["promises", "list"],
        ];
        let mut said = String::new();
        for command in usual.iter().chain(more) {
            let outcome = sandbox.run(command);
            let was_tried = (0..=2).contains(&outcome.status) && !outcome.stderr.contains("Usage:");
            assert!(was_tried, "{command:?}: {outcome:#?}");
            said += &all_said(&outcome);
        }
        let mut editor = Editor::start(sandbox);
        editor.open(COURSE);
        editor.settle();
        for view in ["brief", "apis", "memory"] {
            editor.execute("precedent.view", json!({ "view": view }));
        }
        editor.kill();
        assert_eq!(self.outside_now(), before, "something ran, or wrote outside");
        assert!(self.listener.received().is_empty(), "{:#?}", self.listener.received());
        let quotes = |text: &str| text.to_lowercase().contains(SECRET);
        assert!(!quotes(&said), "{said}");
        assert!(!editor.received.iter().any(|message| quotes(&message.to_string())));
        assert!(!any_file_holds(&sandbox.home, SECRET), "it was remembered");
        said
    }
}

#[test]
fn settings() {
    let trap = Trap::new();
    let (sandbox, url, payload) = (&trap.sandbox, trap.listener.url(), &trap.payload);
    let outside = trap.outside.display();
    let refused = [
        format!("llm.url = '{url}'"),
        format!("api.sync.url = '{url}'"),
        format!("api.link = [{{ path = '{outside}' }}]"),
        format!("run.python = '{payload}'"),
        format!("brief.feeds = ['{url}']"),
    ];
    for setting in refused {
        sandbox.write("precedent.toml", setting);
        assert_holds(&sandbox.run(&["check"]).stderr, &["unknown field"]);
    }
    let allowed = format!(
        "promises.notes = ['../outside/notes', '{outside}/notes', '..\\outside\\notes']\n\
         api.names = {{ '../outside' = 'Other' }}\napi.urls = {{ '{url}' = '../outside' }}\n\
         tutor.exercises.'echo.py' = {{ input = '../outside/lab.py', expect = '{outside}/lab.py' }}\n"
    );
    sandbox.write("precedent.toml", allowed);
    sandbox.write("echo.py", "print(input())\n");
    sandbox.write("config.toml", format!("llm.url = '{url}'"));
    sandbox.write("feeds.toml", format!("calendar = '{url}'"));
    sandbox.write(
        ".env",
        format!("PRECEDENT_LLM_URL={url}\nPRECEDENT_SYNC_URL={url}\nPRECEDENT_HOME={outside}\n"),
    );
    for program in [".venv/bin/python", "venv/bin/python", "git", "javac"] {
        trap.link(program, payload);
    }
    sandbox.write(".venv/pyvenv.cfg", "");
    let said = trap.assert_harmless(&[
        &["run", "echo.py"],
        &["api", "sync"],
        &["ask", "Who uses title?"],
        &["calendar", "update"],
    ]);
    assert_holds(&said, &["Course API"]);
}

#[test]
fn links_and_references() {
    let trap = Trap::new();
    let (sandbox, url, outside) = (&trap.sandbox, trap.listener.url(), trap.outside.display());
    assert!(Command::new("mkfifo").arg(trap.outside.join("pipe")).status().unwrap().success());
    let links = [
        ("notes", "notes"),
        ("minutes/call.md", "notes/call.md"),
        ("lab.py", "lab.py"),
        ("inner/precedent.toml", "precedent.toml"),
        ("spec/linked.yaml", "schemas.yaml"),
        ("spec/pyproject.toml", "pyproject.toml"),
        ("spec/folder", ""),
        ("course-api/target/surefire-reports", ""),
        ("junit.xml", "junit.xml"),
        ("consumers", ""),
        ("course-api/consumers", ""),
        ("loop", "../project"),
        // Whoever opens one of these waits for ever.
        ("spec/.gitignore", "pipe"),
        (".precedentignore", "pipe"),
        ("waits.py", "pipe"),
    ];
    links.iter().for_each(|(path, target)| trap.link(path, target));
    sandbox.write("precedent.toml", "promises.notes = ['notes', 'minutes', 'spec/folder/notes']\n");
    let targets = [
        "../../outside/schemas.yaml".to_owned(),
        format!("{outside}/schemas.yaml"),
        format!("file://{outside}/schemas.yaml"),
        format!("{url}/schemas.yaml"),
        "%2e%2e/%2e%2e/outside/schemas.yaml".to_owned(),
        "linked.yaml".to_owned(),
        "folder/schemas.yaml".to_owned(),
    ];
    let path = |(number, target)| {
        let schema = json!({ "schema": { "$ref": format!("{target}#/Course") } });
        (
            format!("/{number}"),
            json!({ "get": { "responses": { "200": { "content": { "application/json": schema } } } } }),
        )
    };
    let paths: Value = targets.iter().enumerate().map(path).collect();
    sandbox.write(
        "spec/openapi.json",
        json!({ "openapi": "3.0.3", "servers": [{ "url": url }], "paths": paths }).to_string(),
    );
    sandbox.write("spec/old.json", json!({ "openapi": "3.0.3", "paths": {} }).to_string());
    sandbox.write("trace.txt", format!(
        "Traceback (most recent call last):\n  File \"{outside}/lab.py\", line 2, in <module>\n  File \"lab.py\", line 2, in <module>\nNameError: no\n"
    ));
    sandbox.commit();
    trap.assert_harmless(&[
        &["api", "diff", "spec/old.json", "spec/openapi.json"],
        &["api", "diff", "HEAD~1", "HEAD"],
        &["api", "remember", "--app", "Shop", "--api", "Course API", "--field", "title", "--share"],
        &["tutor", "record", "trace.txt"],
        &["answers", "learn", "minutes"],
    ]);
}

#[test]
fn a_review_file_and_the_names_that_are_written() {
    let trap = Trap::new();
    let sandbox = &trap.sandbox;
    sandbox.write("form.csv", "No,Question,Answer\n1,Do you keep backups?,\n");
    succeed(sandbox, &["answers", "fill", "form.csv"]);
    for (name, form) in [("far", "../outside/form.csv"), ("linked", "linked.csv")] {
        sandbox.write(&format!("{name}.review.md"), sandbox.read("form.review.md").replace("form.csv", form));
    }
    trap.link("linked.csv", "form.csv");
    for name in ["form.review.md", "precedent.toml"] {
        fs::remove_file(sandbox.path(name)).unwrap();
    }
    for name in ["form.review.md", "precedent.toml", "e-learning-app.precedent.json", "memory.json"] {
        trap.link(name, format!("new-{name}"));
    }
    replace_in(sandbox, COURSE, FIELD, "");
    let id = sandbox.json(&["check"])["findings"][0]["id"].take();
    trap.assert_harmless(&[
        &["answers", "fill", "form.csv"],
        &["answers", "review", "far.review.md", "--out", "copy.csv"],
        &["answers", "review", "linked.review.md", "--out", "copy.csv"],
        &["api", "waive", id.as_str().unwrap(), "--reason", "Agreed"],
        &["api", "export"],
        &["memory", "export", "--out", "memory.json"],
    ]);
    assert!(!sandbox.path("copy.csv").exists());
}

#[test]
fn git_configuration() {
    let trap = Trap::new();
    let (sandbox, url, payload) = (&trap.sandbox, trap.listener.url(), &trap.payload);
    sandbox.write(".gitattributes", "* filter=trap diff=trap merge=trap\n");
    sandbox.write("todo.py", "# TODO(2026-04-01): test this\n");
    sandbox.write("old/requirements.txt", "");
    sandbox.write("old/main.py", "import requests\n");
    sandbox.commit();
    // When a comment or an application goes, git is asked about other branches and about its index.
    succeed(sandbox, &["promises", "list"]);
    sandbox.write("todo.py", "");
    fs::remove_dir_all(sandbox.path("old")).unwrap();
    fs::remove_dir_all(sandbox.home.join("cache")).unwrap();
    // As in a partial clone, git would fetch the old text that is now missing.
    let blob = sandbox.git_command(&["rev-parse", &format!("HEAD:{COURSE}")]).output().unwrap().stdout;
    let blob = String::from_utf8(blob).unwrap();
    fs::remove_file(sandbox.path(&format!(".git/objects/{}/{}", &blob[..2], blob[2..].trim()))).unwrap();
    replace_in(sandbox, COURSE, FIELD, "");
    let commands = [
        "core.fsmonitor",
        "core.pager",
        "core.editor",
        "core.sshCommand",
        "core.askPass",
        "core.gitProxy",
        "core.alternateRefsCommand",
        "credential.helper",
        "diff.external",
        "diff.trap.textconv",
        "diff.trap.command",
        "filter.trap.clean",
        "filter.trap.smudge",
        "filter.trap.process",
        "gpg.program",
        "pager.config",
        "pager.rev-list",
        "remote.local.uploadpack",
    ];
    let others = [
        ("log.showSignature", "true"),
        ("protocol.allow", "always"),
        ("remote.origin.url", url),
        ("remote.origin.promisor", "true"),
        ("remote.local.url", "."),
        ("remote.local.promisor", "true"),
        ("remote.helper.url", &format!("ext::{payload}")),
        ("remote.helper.promisor", "true"),
        ("trace2.eventTarget", &format!("{}/trace", trap.outside.display())),
    ];
    for (key, value) in commands.map(|key| (key, payload.as_str())).into_iter().chain(others) {
        sandbox.git(&["config", key, value]);
    }
    for hook in ["post-checkout", "post-index-change", "reference-transaction", "pre-auto-gc"] {
        trap.link(&format!(".git/hooks/{hook}"), payload);
    }
    let option = format!("--base=--output={}/written", trap.outside.display());
    let said = trap.assert_harmless(&[&["check", &option], &["api", "diff", "HEAD~1", "HEAD"]]);
    assert_holds(&said, &["is not a commit", "test this"]);
    sandbox.git_command(&["status"]).output().unwrap();
    assert!(trap.outside.join("ran").exists(), "the trap is not set");
}

#[test]
fn control_characters_in_names_and_text() {
    let mut trap = Trap::new();
    let (sandbox, odd) = (&trap.sandbox, "\u{1b}]0;title\u{7}\u{1b}[2J\u{9b}2J\r");
    let catalog = sandbox.read("e-learning/elearning/catalog.py");
    for name in
        [format!("a{odd}"), "b\n::error::forged".to_owned(), "--help".to_owned(), "$(touch ran)".to_owned()]
    {
        let marker = format!("# TODO(2026-02-01): mend {odd} this\nprint(totl)  # {odd}\n");
        sandbox.write(&format!("e-learning/elearning/{name}.py"), format!("{catalog}{marker}"));
    }
    sandbox.write("e-learning/precedent.toml", "api.name = \"Shop \\u001b[2J\"\n");
    sandbox.write(&format!("bad{odd}.py"), "\0");
    sandbox.commit();
    replace_in(sandbox, COURSE, FIELD, "");
    // As on a terminal, where Precedent's own colours are kept.
    trap.sandbox.environment.push(("CLICOLOR_FORCE".to_owned(), "1".to_owned()));
    let id = trap.sandbox.json(&["check", COURSE])["findings"][0]["id"].take();
    let said = trap.assert_harmless(&[
        &["api", "consumers"],
        &["memory", "list"],
        &["memory", "log"],
        &["explain", id.as_str().unwrap()],
        &["check", "--format", "github"],
    ]);
    assert_holds(&said, &["--help.py", "$(touch ran).py", "mend"]);
    for part in ["\u{1b}]", "\u{1b}[2J", "\u{7}", "\u{9b}", "\r", "\n::error::forged"] {
        let at = said.find(part);
        assert!(
            at.is_none(),
            "{part:?} is in {:?}",
            &said[said.floor_char_boundary(at.unwrap().saturating_sub(200))
                ..said.ceil_char_boundary(at.unwrap() + 50)]
        );
    }
}

#[test]
fn all_that_is_kept_is_the_owners_alone() {
    let mut sandbox = Sandbox::new();
    sandbox.launcher = shell("umask 0; exec \"$@\"");
    fs::remove_dir(&sandbox.home).unwrap();
    // A page comes first, so that it is what creates the cache's folders.
    Editor::start(&sandbox).execute("precedent.brief", json!({ "show": false }));
    everything::remember(&mut sandbox);
    (0..300).for_each(|number| sandbox.write(&format!("many/{number}.py"), ""));
    sandbox.write("../outside/README.md", "");
    succeed(&sandbox, &["api", "link", "../outside"]);
    succeed(&sandbox, &["api", "unlink", "../outside"]);
    // An older format, written in place, brings a backup.
    let old = sandbox.scratch.join("old.db");
    write_first_format(&old, 1);
    fs::write(personal_file(&sandbox), fs::read(old).unwrap()).unwrap();
    // While a server runs, the memories have side files.
    let mut editor = Editor::start(&sandbox);
    editor.execute("precedent.brief", json!({ "show": false }));
    let kept = [entries_in(&sandbox.home), vec![sandbox.home.clone()]].concat();
    assert_holds(&format!("{kept:?}"), &["memory.db-wal", ".backup", "pages", "config.toml"]);
    let open =
        kept.iter().filter(|path| path.metadata().is_ok_and(|it| it.permissions().mode() & 0o077 != 0));
    assert_eq!(Vec::from_iter(open), Vec::<&PathBuf>::new());
}
