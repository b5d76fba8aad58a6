//! A workspace and a Precedent home that last for one test.

use std::{
    env, fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

pub struct Sandbox {
    pub root: PathBuf,
    pub home: PathBuf,
    /// Passed as `--today`, and the date of commits.
    pub today: String,
    /// Added to the environment of every `precedent` that is started.
    pub environment: Vec<(String, String)>,
    /// A program and its arguments, through which every `precedent` is started.
    pub launcher: Vec<String>,
    /// Holds `root` and `home`, and has room for more.
    pub scratch: PathBuf,
    _guard: TempDir,
}

#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("not one JSON object ({error}): {self:#?}"))
    }
}

impl Sandbox {
    pub fn new() -> Self {
        let guard = tempfile::Builder::new().prefix("precedent-test-").tempdir().unwrap();
        let scratch = dunce::canonicalize(guard.path()).unwrap();
        let (root, home) = (scratch.join("project"), scratch.join("home"));
        fs::create_dir(&root).unwrap();
        fs::create_dir(&home).unwrap();
        Self {
            root,
            home,
            today: "2026-03-02".to_owned(),
            environment: Vec::new(),
            launcher: Vec::new(),
            scratch,
            _guard: guard,
        }
    }

    /// A copy of a folder of this repository, such as `examples/campus`.
    pub fn with_copy_of(folder: &str) -> Self {
        let sandbox = Self::new();
        sandbox.copy_in(folder);
        sandbox
    }

    pub fn copy_in(&self, folder: &str) {
        let source = repository().join(folder);
        for path in files_in(&source) {
            self.write(&path, fs::read(source.join(&path)).unwrap());
        }
    }

    pub fn path(&self, path: &str) -> PathBuf {
        path.split('/').fold(self.root.clone(), |folder, name| folder.join(name))
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("cannot read {path}: {error}"))
    }

    /// Every file outside `.git`.
    pub fn files(&self) -> Vec<String> {
        files_in(&self.root)
    }

    pub fn write_user_settings(&self, text: &str) {
        fs::write(self.home.join("config.toml"), text).unwrap();
    }

    /// `precedent` in the root, cut off from the settings and keys of whoever runs the tests.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut words = self.launcher.iter().map(String::as_str).chain([env!("CARGO_BIN_EXE_precedent")]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words);
        self.isolate(&mut command).args(["--today", &self.today]).args(arguments);
        command
    }

    pub fn isolate<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            if ["PRECEDENT_", "GIT_", "CLICOLOR"].iter().any(|prefix| text.starts_with(prefix))
                || text.ends_with("_API_KEY")
            {
                command.env_remove(name);
            }
        }
        command.current_dir(&self.root).env("PRECEDENT_HOME", &self.home).env("GIT_CONFIG_NOSYSTEM", "1");
        command
            .env("GIT_CONFIG_GLOBAL", self.scratch.join("gitconfig"))
            .envs(self.environment.iter().cloned())
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        self.run_with_input(arguments, "")
    }

    pub fn run_with_input(&self, arguments: &[&str], input: &str) -> Outcome {
        let mut command = self.command(arguments);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Outcome {
            status: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// Runs a command with `--format json`.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[&["--format", "json"], arguments].concat()).json()
    }

    pub fn git_command(&self, arguments: &[&str]) -> Command {
        let (mut git, date) = (Command::new("git"), format!("{}T12:00:00Z", self.today));
        self.isolate(&mut git).env("GIT_AUTHOR_DATE", &date).env("GIT_COMMITTER_DATE", &date);
        git.args([
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.invalid",
            "-c",
            "init.defaultBranch=main",
        ]);
        git.args(arguments);
        git
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) {
        let output = self.git_command(arguments).output().expect("these tests need git");
        let said = [output.stdout, output.stderr].concat();
        assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&said));
    }

    /// Commits everything, in a new repository on `main` if there is none.
    pub fn commit(&self) {
        self.commit_in(".");
    }

    pub fn commit_in(&self, folder: &str) {
        if !self.path(folder).join(".git").exists() {
            self.git(&["-C", folder, "init", "-q"]);
        }
        self.git(&["-C", folder, "add", "-A"]);
        self.git(&["-C", folder, "commit", "-q", "--allow-empty", "-m", "Snapshot"]);
    }
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files_in(folder: &Path) -> Vec<String> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if !entry.file_type().unwrap().is_dir() {
            files.push(name);
        } else if name != ".git" {
            files.extend(files_in(&entry.path()).into_iter().map(|inner| format!("{name}/{inner}")));
        }
    }
    files.sort();
    files
}
