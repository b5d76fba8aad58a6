//! A run that an editor watched in its own terminal, debugger or notebook.

use std::{path::Path, sync::LazyLock};

use precedent_base::{RelPath, text::pattern};
use regex::Regex;
use serde::Deserialize;

use super::{Study, Verdict, record::Recording, run::is_passed_suite};
use crate::{Report, Sources, Success};

#[derive(Debug, Deserialize)]
pub struct Captured {
    /// What it printed.
    pub text: String,
    /// The command line and its exit status, without which a run cannot be seen to pass.
    pub command: Option<String>,
    pub status: Option<i32>,
    /// In a notebook, the number of the cell that ran, from 1.
    pub cell: Option<u32>,
}

/// The file that a command line runs, or with `true` only compiles. Its last command counts.
fn program_in(command: &str) -> Option<(String, bool)> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r#""[^"]*"|'[^']*'|[^\s]+"#));
    static TOOL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)(?:^|[/\\])(python[0-9.]*|py|javac?)(?:\.exe)?$"));
    let words =
        Vec::from_iter(WORD.find_iter(command).map(|word| word.as_str().trim_matches(['"', '\'', ';'])));
    // The status of a pipe, or of `a || b`, is not the program's.
    let Some(at) = words.iter().rposition(|word| TOOL.is_match(word)).filter(|_| !command.contains('|'))
    else {
        return words
            .first()
            .filter(|word| word.ends_with(".py") && !command.contains('|'))
            .map(|it| (it.to_string(), false));
    };
    let tool = TOOL.captures(words[at])?[1].to_lowercase();
    let mut rest = words[at + 1..].iter().copied();
    while let Some(word) = rest.next() {
        match word {
            "-m" | "-c" | "-jar" => return None,
            "-cp" | "-classpath" | "--class-path" | "-p" | "--module-path" | "-d" | "-X" | "-W" => {
                _ = rest.next()
            }
            _ if word.starts_with(['-', '@']) => {}
            _ if tool == "java" && !word.ends_with(".java") => {
                return Some((format!("{}.java", word.replace('.', "/")), false));
            }
            _ => return Some((word.replace('\\', "/"), tool == "javac")),
        }
    }
    None
}

impl Study<'_> {
    /// Records a failure, or resolves what a pass shows to be fixed. `place` is the working folder, or the notebook.
    pub fn record_captured(&self, captured: &Captured, place: &RelPath) -> anyhow::Result<Verdict> {
        let (report, root) = (Report::read(&captured.text)?, self.root);
        let absolute = root.absolute(place);
        let folder = absolute.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new(""));
        let mut recording = Recording::new(self, &[folder, root.path()], Some("the editor"));
        recording.files.cell = captured.cell.map(|number| (place.clone(), number));
        recording.add_report(&report);
        if report.failures.is_empty() && captured.status == Some(0) {
            let (name, is_only_compiled) =
                captured.command.as_deref().and_then(program_in).unwrap_or_default();
            let files = &recording.files;
            let by_ending = || {
                let mut alike =
                    files.files().iter().filter(|file| format!("/{file}").ends_with(&format!("/{name}")));
                alike.next().filter(|_| alike.next().is_none() && name.ends_with(".java")).cloned()
            };
            let file =
                captured.cell.map(|_| place.clone()).or_else(|| files.locate(&name)).or_else(by_ending);
            let is_suite = file.is_none() && is_passed_suite(&captured.text);
            recording.pass(&Success {
                file,
                is_only_compiled,
                is_suite,
                cell: captured.cell,
                ..Success::default()
            });
        }
        Ok(recording.verdict)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_command_that_runs_a_file_names_one() {
        for (command, program) in [
            ("/usr/bin/python3 -u \"/home/jo/my lab.py\" data.py", Some(("/home/jo/my lab.py", false))),
            ("& C:\\Python312\\python.exe week1\\lab.py", Some(("week1/lab.py", false))),
            ("./lab.py", Some(("./lab.py", false))),
            ("javac Lab.java", Some(("Lab.java", true))),
            ("javac Lab.java && java -cp out shop.Main", Some(("shop/Main.java", false))),
            ("python -m black lab.py", None),
            ("python lab.py | head", None),
            ("git add lab.py", None),
        ] {
            assert_eq!(
                super::program_in(command),
                program.map(|(name, flag)| (name.to_owned(), flag)),
                "{command}"
            );
        }
    }
}
