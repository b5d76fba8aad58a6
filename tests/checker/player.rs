//! Carrying out the steps of a scenario, against the real program.

use std::{collections::BTreeSet, env, fs};

use serde_json::{Value, json};

use crate::{
    expected::{Expected, Found, are_places, compare, ends_with_parts, holds},
    script::Step,
    support::{Editor, Outcome, Sandbox, has_tool},
};

pub(crate) struct Player {
    /// The step that is being carried out.
    pub(crate) step: String,
    /// Declared before the sandbox so that it ends first.
    editor: Option<Editor>,
    sandbox: Sandbox,
    unsaved: BTreeSet<String>,
    /// Of the last `precedent` or `check`.
    outcome: Option<Outcome>,
    /// For the next `expect`, from a `check` step.
    check_arguments: Option<Vec<String>>,
    has_looked: bool,
    has_changed: bool,
    line_ending: &'static str,
}

impl Player {
    pub(crate) fn new() -> Self {
        Self {
            step: String::new(),
            editor: None,
            sandbox: Sandbox::new(),
            unsaved: BTreeSet::new(),
            outcome: None,
            check_arguments: None,
            has_looked: false,
            has_changed: false,
            line_ending: if env::var_os("SCENARIOS_CRLF").is_some() { "\r\n" } else { "\n" },
        }
    }

    pub(crate) fn play(&mut self, mut steps: &[Step]) {
        while let Some((step, rest)) = steps.split_first() {
            self.step.clone_from(&step.source);
            match step.words().as_slice() {
                ["needs", tool] if !has_tool(tool) => return,
                ["needs", _] => steps = rest,
                ["expect", ..] => self.look(&Expected::take_all(&mut steps)),
                words => {
                    steps = rest;
                    if !self.change(words, &step.body) && !self.arrange(words, &step.body) {
                        self.observe(words, &step.body, rest);
                    }
                }
            }
        }
        if self.has_changed || !self.has_looked || self.check_arguments.is_some() {
            self.step += "\nafter this last step, nothing is expected";
            self.look(&[]);
        }
    }

    /// Steps that change files or buffers. False for any other.
    fn change(&mut self, words: &[&str], body: &str) -> bool {
        let (is_unsaved, words) = match words {
            ["unsaved", rest @ ..] => (true, rest.to_vec()),
            ["write", "unsaved", path] => (true, vec!["write", path]),
            _ => (false, words.to_vec()),
        };
        let adds_file =
            matches!(words.as_slice(), ["write", path] if !is_unsaved && !self.sandbox.path(path).exists());
        if !["write", "replace", "delete", "remove", "move"].contains(&words[0]) {
            return false;
        }
        if !self.has_looked && !adds_file {
            let step = self.step.clone();
            self.step += "\nbefore this first change, nothing is expected";
            self.look(&[]);
            self.step = step;
        }
        match *words.as_slice() {
            ["write", path] if is_unsaved => {
                let (text, editor) = (self.ended(body), self.editor());
                if editor.text(path).is_some() {
                    editor.set_text(path, &text)
                } else {
                    editor.open_with(path, &text)
                }
                self.unsaved.insert(path.to_owned());
            }
            ["write", path] => self.write(path, &self.ended(body)),
            ["replace", "all", old, "with", new, ref place @ ..] => {
                for path in self.holding(old, place) {
                    let text = self.text(&path);
                    self.edit(&path, &text, &text.replace(&self.ended(old), &self.ended(new)), is_unsaved);
                }
            }
            ["replace", old, "with", new, ref place @ ..] => self.replace(old, new, place, is_unsaved),
            ["delete", old, ref place @ ..] => self.replace(old, "", place, is_unsaved),
            ["remove", path] => {
                let path = self.sandbox.path(&self.resolve(path));
                fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
            }
            ["move", from, "to", to] => {
                fs::create_dir_all(self.sandbox.path(to).parent().unwrap()).unwrap();
                fs::rename(self.sandbox.path(&self.resolve(from)), self.sandbox.path(to)).unwrap();
            }
            _ => panic!("tests/checker/README.md has no such step"),
        }
        self.has_changed = true;
        true
    }

    /// Steps about the date, git, the memory and the editor. False for any other.
    fn arrange(&mut self, words: &[&str], body: &str) -> bool {
        match *words {
            ["on", date] => self.restart(|sandbox| sandbox.today = date.to_owned()),
            ["restart"] => self.restart(|_| {}),
            ["empty", "memory"] => self.restart(empty_memory),
            ["clone"] => self.restart(|sandbox| {
                let clone = sandbox
                    .root
                    .with_file_name(format!("clone-of-{}", sandbox.root.file_name().unwrap().display()));
                sandbox.git(&["clone", "-q", ".", clone.to_str().unwrap()]);
                sandbox.root = clone;
                empty_memory(sandbox);
            }),
            ["copy", folder] => {
                let copy = Sandbox::with_copy_of(folder);
                copy.files().iter().for_each(|path| self.write(path, &self.ended(&copy.read(path))));
            }
            ["settings"] => self.sandbox.write_user_settings(body),
            ["commit"] => self.sandbox.commit(),
            ["commit", folder] => self.sandbox.commit_in(folder),
            ["branch", name] => self.sandbox.git(&["switch", "-q", "-c", name]),
            ["switch", name] => self.sandbox.git(&["switch", "-q", name]),
            ["git", ref arguments @ ..] => self.sandbox.git(arguments),
            ["save" | "close", path] => {
                let path = self.resolve(path);
                assert!(self.unsaved.remove(&path), "{path} has no unsaved edits");
                if words[0] == "save" {
                    self.editor().save(&path);
                }
                self.editor().close(&path);
            }
            _ => return false,
        }
        self.has_changed = true;
        true
    }

    /// Steps that ask Precedent something, or test its last answer.
    fn observe(&mut self, words: &[&str], body: &str, following: &[Step]) {
        match *words {
            ["check", ref arguments @ ..] => {
                self.check_arguments = Some(arguments.iter().map(|&it| it.to_owned()).collect())
            }
            ["precedent", ref arguments @ ..] => {
                let outcome = self.outcome.insert(self.sandbox.run_with_input(arguments, body));
                let has_status = following.first().is_some_and(|step| step.words()[0] == "status");
                assert!(has_status || [0, 1].contains(&outcome.status), "{outcome:#?}");
                (self.has_looked, self.has_changed) = (true, false);
            }
            ["status", status] => {
                assert!(self.outcome().status.to_string() == status, "{:#?}", self.outcome())
            }
            ["output", ref wanted @ ..] => {
                shows(&format!("{}{}", self.outcome().stdout, self.outcome().stderr), wanted)
            }
            ["json", pointer, value] => {
                assert!(holds(&self.outcome().json(), pointer, value), "{}", self.outcome().stdout)
            }
            ["note", ref wanted @ ..] => {
                let notes = self.outcome().json()["notes"].as_array().cloned().unwrap_or_default();
                let line = |note: &Value| {
                    format!("{}:{}: {}\n", note["path"], note["line"], note["message"].as_str().unwrap())
                };
                shows(&notes.iter().map(line).collect::<String>().replacen('"', "", 2), wanted);
            }
            ["text", path] => assert_eq!(self.text(&self.resolve(path)), self.ended(body)),
            ["text", path, ref wanted @ ..] => {
                shows(&self.text(&self.resolve(path)).replace(self.line_ending, "\n"), wanted)
            }
            ["hover", path, word, ref wanted @ ..] => {
                shows(
                    &self.in_buffer(path, |editor, path| editor.hover(path, word)).unwrap_or_default(),
                    wanted,
                );
            }
            ["lens", place, ref wanted @ ..] => {
                let (path, line) = place
                    .split_once(':')
                    .map_or((place, None), |(path, line)| (path, line.parse::<u64>().ok()));
                let mut lenses = self.in_buffer(path, Editor::lenses);
                lenses.retain(|lens| line.is_none_or(|line| lens["range"]["start"]["line"] == line - 1));
                shows(&titles(lenses.iter().map(|lens| &lens["command"])), wanted);
            }
            ["references", path, word, ref wanted @ ..] => {
                let found =
                    self.in_buffer(path, |editor, path| editor.references(path, word)).into_iter().collect();
                let wanted =
                    wanted.iter().filter(|&&word| word != "nothing").map(|&place| place.to_owned()).collect();
                assert!(are_places(&wanted, &found), "the references are {found:?}");
            }
            ["actions", path, ref wanted @ ..] => {
                shows(&titles(&self.in_buffer(path, Editor::actions)), wanted)
            }
            ["fix", title, "in", path] => self.fix(title, path),
            _ => panic!("tests/checker/README.md has no such step"),
        }
    }

    /// Both front ends must show what is expected, unless only one can see the state in question.
    fn look(&mut self, expected: &[Expected]) {
        let arguments = self.check_arguments.take();
        if arguments.is_none() {
            self.editor().settle();
            // What a file shows by itself is published only while it is open.
            let paths: BTreeSet<_> = expected.iter().map(|finding| self.resolve(finding.path())).collect();
            let to_open = Vec::from_iter(paths.into_iter().filter(|path| self.is_closed_file(path)));
            let editor = self.editor();
            to_open.iter().for_each(|path| editor.open(path));
            let shown = editor.settle();
            let found: Vec<_> =
                shown.iter().map(|(path, diagnostic)| Found::in_editor(editor, path, diagnostic)).collect();
            to_open.iter().for_each(|path| editor.close(path));
            compare("the editor", expected, &found);
        }
        if arguments.is_some() || self.unsaved.is_empty() {
            let arguments = ["--format", "json", "check"]
                .into_iter()
                .chain(arguments.iter().flatten().map(String::as_str));
            let outcome = self.outcome.insert(self.sandbox.run(&Vec::from_iter(arguments)));
            assert!(outcome.json()["findings"].is_array(), "`check` failed: {outcome:#?}");
            let found: Vec<_> =
                outcome.json()["findings"].as_array().unwrap().iter().map(Found::in_json).collect();
            compare("`check`", expected, &found);
        }
        (self.has_looked, self.has_changed) = (true, false);
    }

    fn fix(&mut self, title: &str, path: &str) {
        let edited = self.in_buffer(path, |editor, path| {
            let actions = editor.actions(path);
            let action = actions.iter().find(|action| action["title"].as_str().unwrap().contains(title));
            let edited =
                editor.apply(action.unwrap_or_else(|| panic!("the actions are:\n{}", titles(&actions))));
            Vec::from_iter(edited.into_iter().map(|path| (editor.text(&path).unwrap().to_owned(), path)))
        });
        for (text, path) in edited {
            assert_eq!(text, self.ended(&text.replace("\r\n", "\n")), "the fix mixes line endings");
            if self.editor().text(&path).is_none() {
                self.editor().open_with(&path, &text);
            }
            self.unsaved.insert(path);
        }
        self.has_changed = true;
    }

    fn replace(&mut self, old: &str, new: &str, place: &[&str], is_unsaved: bool) {
        let (paths, old) = (self.holding(old, place), self.ended(old));
        let times: usize = paths.iter().map(|path| self.text(path).matches(&old).count()).sum();
        assert!(times == 1, "the text occurs {times} times, in {paths:?}. Give more of it, or name the file");
        self.edit(&paths[0], &old, &self.ended(new), is_unsaved);
    }

    fn edit(&mut self, path: &str, old: &str, new: &str, is_unsaved: bool) {
        if !is_unsaved {
            return self.write(path, &self.text(path).replacen(old, new, 1));
        }
        if self.unsaved.insert(path.to_owned()) {
            self.editor().open(path);
        }
        self.editor().replace(path, old, new);
    }

    fn write(&self, path: &str, text: &str) {
        assert!(!self.unsaved.contains(path), "{path} has unsaved edits: `save` or `close` it first");
        self.sandbox.write(path, text);
    }

    /// The file that `place` names, or every file that holds `text`.
    fn holding(&self, text: &str, place: &[&str]) -> Vec<String> {
        let mut paths = match place {
            [] => self.paths(),
            ["in" | "from", path] => vec![self.resolve(path)],
            _ => panic!("tests/checker/README.md has no such step"),
        };
        paths.retain(|path| self.text(path).contains(&self.ended(text)));
        assert!(!paths.is_empty(), "the text is not there");
        paths
    }

    fn paths(&self) -> Vec<String> {
        let all: BTreeSet<_> = self.sandbox.files().into_iter().chain(self.unsaved.iter().cloned()).collect();
        all.into_iter().collect()
    }

    /// The whole path of the one file whose path ends so.
    fn resolve(&self, end: &str) -> String {
        let mut paths = self.paths();
        paths.retain(|path| ends_with_parts(path, end) && !self.sandbox.path(end).exists());
        assert!(paths.len() <= 1, "{end} could be any of {paths:?}");
        paths.pop().unwrap_or(end.to_owned())
    }

    fn text(&self, path: &str) -> String {
        let buffer = self.editor.as_ref().and_then(|editor| editor.text(path));
        buffer.map_or_else(
            || String::from_utf8_lossy(&fs::read(self.sandbox.path(path)).unwrap()).into_owned(),
            str::to_owned,
        )
    }

    fn ended(&self, text: &str) -> String {
        text.replace('\n', self.line_ending)
    }

    fn is_closed_file(&self, path: &str) -> bool {
        !self.unsaved.contains(path) && self.sandbox.path(path).is_file()
    }

    fn outcome(&self) -> &Outcome {
        self.outcome.as_ref().expect("no command has been run")
    }

    fn in_buffer<T>(&mut self, path: &str, ask: impl FnOnce(&mut Editor, &str) -> T) -> T {
        let path = self.resolve(path);
        let (was_closed, editor) = (!self.unsaved.contains(&path), self.editor());
        editor.settle();
        if was_closed {
            editor.open(&path);
        }
        let answer = ask(editor, &path);
        if was_closed {
            editor.close(&path);
        }
        answer
    }

    /// It watches nothing, so it sees the files only where the scenario looks at them.
    fn editor(&mut self) -> &mut Editor {
        let unwatched =
            |params: &mut Value| params["initializationOptions"] = json!({ "settings": { "watch": false } });
        self.editor.get_or_insert_with(|| Editor::start_with(&self.sandbox, unwatched))
    }

    /// Unsaved buffers survive it, as they do in an editor.
    fn restart(&mut self, meanwhile: impl FnOnce(&mut Sandbox)) {
        let buffers: Vec<_> = self.unsaved.iter().map(|path| (path.clone(), self.text(path))).collect();
        self.editor = None;
        meanwhile(&mut self.sandbox);
        for (path, text) in buffers {
            self.editor().open_with(&path, &text);
        }
    }
}

fn empty_memory(sandbox: &mut Sandbox) {
    for entry in
        fs::read_dir(&sandbox.home).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir())
    {
        fs::remove_dir_all(entry.path()).unwrap();
    }
}

/// `wanted` is `nothing`, or texts that must be there, then `lacks` and texts that must not.
fn shows(text: &str, wanted: &[&str]) {
    assert!(!wanted.is_empty(), "say what it should show");
    if wanted == ["nothing"] {
        return assert!(text.is_empty(), "it shows:\n{text}");
    }
    let mut is_wanted = true;
    for &part in wanted {
        is_wanted &= part != "lacks";
        let fault = if is_wanted { "lacks" } else { "holds" };
        assert!(part == "lacks" || text.contains(part) == is_wanted, "this {fault} {part:?}:\n{text}");
    }
}

fn titles<'v>(items: impl IntoIterator<Item = &'v Value>) -> String {
    items.into_iter().map(|item| format!("{}\n", item["title"].as_str().unwrap())).collect()
}
