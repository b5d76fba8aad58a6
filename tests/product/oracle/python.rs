//! Python's libraries. Each generator writes an application, which `probe.py` then runs.

mod django;
mod flask;
mod pydantic;

use std::{cell::RefCell, env, fs::File, process::Command};

use api_model::surface::Part;
use fastrand::Rng;
use serde_json::json;

use super::{Round, inferred, printed};
use crate::support::{Sandbox, is_available, repository};

/// Each is awkward for some way of respelling names.
#[rustfmt::skip]
const NAMES: &[&str] = &[
    "title", "page_count", "image_url", "line_2_text", "address2line", "sha256", "userID", "is_a_b", "x", "dueOn", "HTTPCode", "from_",
];
/// What is added to a name to make an alias.
const ENDINGS: &[&str] = &["", "In", "Out", "Old", "_id"];
const SAMPLES: &str =
    "is_full = True\n\n\ndef maybe(value: object) -> object:\n    return value if is_full else None\n";

/// An application that is being written, with what to ask of it.
struct Application {
    random: RefCell<Rng>,
    source: String,
    /// An endpoint, and `response` or the part of a request.
    questions: Vec<(String, &'static str)>,
    /// Names that may be taken, besides those that are made of [`NAMES`].
    words: Vec<String>,
}

impl Application {
    fn new(round: &Round, start: &str) -> Self {
        Self {
            random: round.random().into(),
            source: start.to_owned(),
            questions: Vec::new(),
            words: Vec::new(),
        }
    }

    fn below(&self, count: usize) -> usize {
        self.random.borrow_mut().usize(..count)
    }

    fn pick<T: Clone>(&self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    fn one_in(&self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn names(&self, most: usize) -> Vec<&'static str> {
        let mut names = NAMES.to_vec();
        self.random.borrow_mut().shuffle(&mut names);
        names.truncate(2 + self.below(most - 1));
        names
    }

    /// Each option with its chance of one in so many, joined as arguments are.
    fn options(&self, options: &[(usize, &str)]) -> String {
        options
            .iter()
            .filter(|(count, _)| self.one_in(*count))
            .map(|(_, option)| format!("{option}, "))
            .collect()
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.source.extend([line.as_ref(), "\n"]);
    }

    fn ask(&mut self, label: impl Into<String>, part: &'static str) {
        self.questions.push((label.into(), part));
    }

    /// Runs it as the file at `path`, beside the `others`, and compares the answers with what Precedent infers.
    #[track_caller]
    fn judge(self, mut round: Round, framework: &str, path: &str, others: &[(&str, &str)]) {
        let (sandbox, scratch) = (Sandbox::new(), Sandbox::new());
        let python = || {
            let mut command = Command::new("python3");
            sandbox.isolate(&mut command).envs(env::var_os("PYDANTIC").map(|folder| ("PYTHONPATH", folder)));
            command.arg("-B");
            command
        };
        let modules =
            "'fastapi httpx multipart rest_framework django_filters ninja flask_smorest flask_restx'.split()";
        let check = format!("from importlib.util import find_spec; assert all(map(find_spec, {modules}))");
        let has_all = python().args(["-c", &check]).output().is_ok_and(|output| output.status.success());
        if !is_available(has_all, "the Python libraries of .ci/install/serializers.sh") {
            return;
        }
        let files =
            [&[(path, self.source.as_str()), ("samples.py", SAMPLES), ("requirements.txt", "")], others]
                .concat();
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        let spelt = NAMES.iter().flat_map(|name| ENDINGS.iter().map(move |ending| format!("{name}{ending}")));
        let words = Vec::from_iter(spelt.chain(self.words));
        scratch.write(
            "plan",
            json!({"framework": framework, "words": words, "questions": self.questions}).to_string(),
        );
        let (probe, plan) =
            (repository().join("tests/fixtures/oracle/probe.py"), File::open(scratch.path("plan")).unwrap());
        let (answers, surface) = (printed(python().arg(probe).stdin(plan)), inferred(&sandbox));
        round.declares_null = true;
        for ((label, part), answer) in self.questions.iter().zip(answers.as_array().unwrap()) {
            let label = label.trim_end_matches('/');
            match *part {
                "response" => round.sent(&surface, label, answer.as_array().unwrap()),
                "form" => round.received(&surface, label, Part::Body, answer),
                part => round.received(&surface, label, serde_json::from_value(json!(part)).unwrap(), answer),
            }
        }
        round.finish(framework, &sandbox, &Vec::from_iter(files.iter().map(|(path, _)| *path)));
    }
}

fn quoted(names: &[&str]) -> String {
    names.iter().map(|name| format!("{name:?}, ")).collect()
}
