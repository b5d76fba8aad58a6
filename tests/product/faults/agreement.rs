//! After any sequence of changes, a running server shows what a fresh one shows, and what `check` prints.
//!
//! `SEEDS=100..200 cargo test --test product agreement::more -- --ignored` plays other sequences.

use std::{
    collections::BTreeSet,
    env, fs, mem,
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use fastrand::Rng;
use precedent_memory::rusqlite::Connection;
use serde_json::{Value, json};

use super::{
    entries_in, memory_file,
    project::{BUILD_FILES, FILES, File, LINKED, LINKED_FILES, Layout, bulk},
    succeed,
};
use crate::support::{Editor, Sandbox};

struct Play {
    rng: Rng,
    sandbox: Sandbox,
    editor: Editor,
    memory: PathBuf,
    files: Vec<&'static File>,
    open: BTreeSet<&'static str>,
    has_git: bool,
    steps: Vec<String>,
    rules_seen: BTreeSet<String>,
}

impl Play {
    fn new(seed: u64, layout: Layout) -> Self {
        let (mut rng, sandbox, has_git) = (Rng::with_seed(seed), Sandbox::new(), !seed.is_multiple_of(3));
        // A scan that nobody asked for would mend what a keystroke had got wrong.
        sandbox.write_user_settings("watch = false\n[promises]\nme = \"Sam\"\n");
        let is_linked = layout == Layout::Linked;
        let far = |path: &str| LINKED_FILES.iter().find(|it| it.path == layout.place_of(path));
        let files = Vec::from_iter(FILES.iter().map(|file| far(file.path).unwrap_or(file)));
        BUILD_FILES.iter().for_each(|(path, text)| sandbox.write(&layout.place_of(path), text));
        files.iter().for_each(|file| sandbox.write(file.path, (file.text)(&mut rng)));
        bulk().iter().filter(|_| layout == Layout::Large).for_each(|(path, text)| sandbox.write(path, text));
        let begin = |checkout| {
            sandbox.commit_in(checkout);
            sandbox.git(&["-C", checkout, "tag", "first"]);
        };
        if has_git {
            begin(".");
        }
        if is_linked {
            begin(LINKED);
            succeed(&sandbox, &["api", "link", LINKED]);
        }
        let (mut editor, memory) = (Editor::start(&sandbox), memory_file(&sandbox));
        editor.settle();
        let (open, steps, rules_seen) =
            (BTreeSet::new(), vec![format!("seed {seed}, {layout:?}")], BTreeSet::new());
        Self { rng, sandbox, editor, memory, files, open, has_git, steps, rules_seen }
    }

    fn any_file(&mut self) -> &'static File {
        let is_special = |file: &&&File| file.path.contains("rooms/") || file.path.starts_with("shop/");
        // The applications that a layout changes get more than their share.
        let files = Vec::from_iter(self.files.iter().chain(self.files.iter().filter(is_special)));
        files[self.rng.usize(..files.len())]
    }

    /// By way of half-typed text, with changes no larger than they must be.
    fn type_in(&mut self, file: &File) {
        let (path, text) = (file.path, (file.text)(&mut self.rng));
        if self.open.insert(path) {
            self.editor.open_with(path, &fs::read_to_string(self.sandbox.path(path)).unwrap_or_default());
        }
        for text in [&text[..self.rng.usize(..=text.len())], &text] {
            self.editor.edit_to(path, text);
            self.editor.diagnostics(path);
        }
        self.steps.push(format!("--- unsaved {path}\n{text}"));
    }

    fn close(&mut self, path: &'static str) {
        if self.open.remove(path) {
            self.editor.close(path);
            self.steps.push(format!("> close {path}"));
        }
    }

    fn save(&mut self, path: &'static str) {
        self.editor.save(path);
        self.steps.push(format!("> save {path}"));
    }

    fn git(&mut self, checkout: &str, arguments: &[&str]) {
        self.sandbox.git(&[&["-C", checkout], arguments].concat());
        self.steps.push(format!("> git -C {checkout} {}", arguments.join(" ")));
    }

    /// Ends with a scan, since one that met the next change halfway would remember what no test can predict.
    fn change_the_disk(&mut self) {
        let file = self.any_file();
        let checkout = if file.is_linked() { LINKED } else { "." };
        let has_git = self.has_git || file.is_linked();
        match self.rng.u8(..11) {
            0..4 if !file.is_linked() => {
                self.type_in(file);
                self.save(file.path);
            }
            0..7 => {
                let text = (file.text)(&mut self.rng);
                self.sandbox.write(file.path, &text);
                self.steps.push(format!("--- {}\n{text}", file.path));
            }
            7 if has_git => {
                let branch = ["main", "work"][self.rng.usize(..2)];
                self.git(checkout, &["checkout", "-q", "-B", branch]);
                self.sandbox.commit_in(checkout);
                self.steps.push(format!("> commit {checkout}"));
            }
            8 if has_git => self.git(checkout, &["stash", "-q", "--include-untracked"]),
            9 if has_git => {
                let place = ["main", "first"][self.rng.usize(..2)];
                self.git(checkout, &["checkout", "-q", "--force", place]);
            }
            _ => {
                self.close(file.path);
                fs::remove_file(self.sandbox.path(file.path)).ok();
                self.steps.push(format!("> remove {}", file.path));
            }
        }
        self.editor.settle();
        self.steps.push("(scan)".to_owned());
    }

    fn change_a_buffer(&mut self) {
        let file = self.any_file();
        if file.is_linked() {
            self.change_a_buffer()
        } else if self.open.contains(file.path) && self.rng.bool() {
            self.close(file.path)
        } else {
            self.type_in(file)
        }
    }

    /// What a server shows that has the same memory and buffers, and in a repository no cache.
    fn fresh_start(&mut self) -> BTreeSet<String> {
        let home = tempfile::tempdir_in(&self.sandbox.scratch).unwrap();
        fs::copy(self.sandbox.home.join("config.toml"), home.path().join("config.toml")).unwrap();
        if self.memory.exists() {
            let copy = home.path().join(self.memory.strip_prefix(&self.sandbox.home).unwrap());
            fs::create_dir_all(copy.parent().unwrap()).unwrap();
            Connection::open(&self.memory).unwrap().execute("VACUUM INTO ?1", [copy.to_str()]).unwrap();
        }
        // Without git, only the cache has the earlier text that says where a removed field stood.
        for kept in entries_in(&self.sandbox.home).iter().filter(|it| !self.has_git && it.is_file()) {
            let path = kept.strip_prefix(&self.sandbox.home).unwrap();
            if path.starts_with("cache") {
                fs::create_dir_all(home.path().join(path).parent().unwrap()).unwrap();
                fs::copy(kept, home.path().join(path)).ok();
            }
        }
        let own_home = mem::replace(&mut self.sandbox.home, home.path().to_owned());
        let mut fresh = Editor::start(&self.sandbox);
        self.sandbox.home = own_home;
        for path in &self.open {
            fresh.open_with(path, self.editor.text(path).unwrap());
        }
        in_full(&fresh.settle())
    }

    fn compare_with_a_fresh_start(&mut self) {
        let (fresh, deadline) = (self.fresh_start(), Instant::now() + Duration::from_secs(20));
        // Asks for no scan: these must be the results of the keystrokes themselves.
        while in_full(&self.editor.shown()) != fresh && Instant::now() < deadline {
            self.editor.lenses(FILES[0].path);
            thread::sleep(Duration::from_millis(10));
        }
        let shown = self.editor.shown();
        self.rules_seen.extend(shown.iter().map(|(_, found)| found["code"].as_str().unwrap().to_owned()));
        self.assert_same(&in_full(&shown), "a fresh one", &fresh);
    }

    fn compare_with_check(&mut self) {
        for path in self.open.clone() {
            if self.rng.bool() {
                self.save(path)
            } else {
                self.close(path)
            }
            self.editor.settle();
        }
        let shown = self.editor.settle();
        let mut printed = self.sandbox.json(&["check"])["findings"].as_array().unwrap().clone();
        // An editor gets hints for its open files alone.
        printed.retain(|it| {
            !it["rule"].as_str().unwrap().starts_with("tutor/")
                || self.open.contains(it["path"].as_str().unwrap())
        });
        let keys = ["path", "line", "column", "rule", "id", "message"];
        let in_terminal: BTreeSet<_> =
            printed.iter().map(|it| json!(keys.map(|key| &it[key])).to_string()).collect();
        let in_editor = shown.iter().filter_map(|(path, found)| {
            let (rule, id) = (found["code"].as_str().unwrap(), &found["data"]["id"]);
            let from_one = |key: &str| found["range"]["start"][key].as_u64().unwrap() + 1;
            let row = json!([path, from_one("line"), from_one("character"), rule, id, found["message"]])
                .to_string();
            // It also marks the lines that an API's finding points to, under that finding's id.
            let may_be_mark = rule.starts_with("api/") && printed.iter().any(|it| it["id"] == *id);
            (in_terminal.contains(&row) || !may_be_mark).then_some(row)
        });
        self.assert_same(&in_editor.collect(), "`check`", &in_terminal);
    }

    #[track_caller]
    fn assert_same(&self, running: &BTreeSet<String>, other: &str, others: &BTreeSet<String>) {
        let only = |a: &BTreeSet<String>, b| Vec::from_iter(a.difference(b).cloned()).join("\n");
        assert!(
            running == others,
            "{}\n\nWith {}, only the running server shows:\n{}\nand only {other} shows:\n{}",
            self.steps.join("\n"),
            self.steps[0],
            only(running, others),
            only(others, running)
        );
    }
}

fn in_full(shown: &[(String, Value)]) -> BTreeSet<String> {
    shown.iter().map(|(path, found)| format!("{path} {found}")).collect()
}

/// Gives the number of rules whose findings were compared.
fn rules_compared(seed: u64, layout: Layout) -> usize {
    let mut play = Play::new(seed, layout);
    for round in 1..=if layout == Layout::Large { 2 } else { 6 } {
        (0..play.rng.usize(1..6)).for_each(|_| play.change_the_disk());
        (0..play.rng.usize(1..6)).for_each(|_| play.change_a_buffer());
        play.compare_with_a_fresh_start();
        if round % 2 == 0 {
            play.compare_with_check();
        }
    }
    play.rules_seen.len()
}

fn play(seed: u64, layout: Layout) {
    assert!(rules_compared(seed, layout) > 1, "seed {seed} compared next to nothing");
}

#[test]
fn in_a_repository() {
    play(1, Layout::Plain);
}

#[test]
fn with_a_linked_checkout() {
    play(2, Layout::Linked);
}

#[test]
fn without_git() {
    play(3, Layout::Plain);
}

#[test]
fn with_applications_that_are_too_large_for_a_keystroke() {
    play(4, Layout::Large);
}

#[test]
fn with_an_unsaved_call_that_only_an_old_revision_bears_on() {
    play(153, Layout::Large);
}

#[test]
fn with_evidence_that_points_into_a_new_buffer() {
    play(159, Layout::Plain);
}

#[test]
#[ignore = "plays as many sequences as SEEDS names"]
fn more() {
    let seeds = env::var("SEEDS").unwrap_or("4..20".to_owned());
    let (first, end) = seeds.split_once("..").expect("SEEDS is a range, such as 100..200");
    let seeds = first.parse().unwrap()..end.parse().unwrap();
    let layout =
        |seed: u64| [Layout::Linked, Layout::Large, Layout::Linked, Layout::Plain][seed as usize % 4];
    let failed: Vec<u64> = seeds
        .filter(|&seed| std::panic::catch_unwind(|| rules_compared(seed, layout(seed))).is_err())
        .collect();
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
}
