//! Reading a scenario file into steps.

use std::{fs, path::Path};

use crate::support::repository;

pub(crate) struct Step {
    /// The file and line, and what stands there.
    pub(crate) source: String,
    /// `--- PATH` is read as `write PATH`.
    words: Vec<String>,
    /// What follows the first colon of an `expect`.
    pub(crate) message: String,
    /// The lines up to the next step.
    pub(crate) body: String,
}

impl Step {
    pub(crate) fn words(&self) -> Vec<&str> {
        self.words.iter().map(String::as_str).collect()
    }
}

pub(crate) fn read(file: &Path) -> Result<Vec<Step>, String> {
    let name = file.strip_prefix(repository()).unwrap_or(file).display();
    let text = fs::read_to_string(file).map_err(|error| format!("cannot read {name}: {error}"))?;
    let (mut steps, mut takes_body) = (Vec::<Step>::new(), false);
    for (index, line) in text.lines().enumerate() {
        let source = format!("{name}:{}: {line}", index + 1);
        let command = match (line.strip_prefix("--- "), line.strip_prefix("> ")) {
            (Some(path), _) => format!("write {path}"),
            (_, Some(command)) => command.trim().to_owned(),
            _ => {
                if let Some(step) = steps.last_mut().filter(|_| takes_body) {
                    step.body += &format!("{line}\n");
                }
                continue;
            }
        };
        let split = command.split_once(": ").filter(|_| command.starts_with("expect "));
        let (command, message) = split.unwrap_or((&command, ""));
        let words = shlex::split(command).ok_or_else(|| format!("{source}\na quote is not closed"))?;
        let words: Vec<_> = words.iter().map(|word| word.replace("\\n", "\n")).collect();
        takes_body = words
            .first()
            .is_some_and(|verb| ["write", "settings", "text", "precedent"].contains(&verb.as_str()));
        match words.as_slice() {
            [] => {}
            [verb, other] if verb == "include" => {
                steps.extend(read(&file.with_file_name(format!("{other}.txt")))?)
            }
            _ => steps.push(Step { source, words, message: message.to_owned(), body: String::new() }),
        }
    }
    for step in &mut steps {
        step.body = step.body.trim_end_matches('\n').to_owned();
        step.body.extend((!step.body.is_empty()).then_some('\n'));
    }
    Ok(steps)
}
