//! Checking the settings, the memory, the interpreters and the LLM, with a remedy for each fault.

use std::{
    fmt,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::atomic::AtomicBool,
};

use precedent_base::{
    Date,
    words::{count, list, short_list},
};
use precedent_llm::{Client, Failure, NoLlm, Role};
use precedent_memory::{Filter, Journal, browse};
use serde::Serialize;

use crate::{Context, Workspace, inspect::orphans, llm};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    /// Something optional is not there.
    Off,
    Warning,
    Error,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    status: Status,
    message: String,
    fix: Option<String>,
}

impl Check {
    fn new(name: &'static str, status: Status, message: impl fmt::Display) -> Self {
        Self { name, status, message: precedent_memory::scrub(&message.to_string()).into_owned(), fix: None }
    }

    fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }
}

#[derive(Serialize)]
pub struct Diagnosis {
    /// False if any check is an error.
    pub ok: bool,
    version: &'static str,
    root: PathBuf,
    checks: Vec<Check>,
}

/// The checks that take time, as a value that can move to another thread.
pub struct Examination {
    root: PathBuf,
    checks: Vec<Check>,
    memory: precedent_memory::Memory,
    personal: precedent_memory::Memory,
    orphans: Vec<PathBuf>,
    llm: Result<Client, Check>,
    today: Date,
}

impl Workspace {
    /// Finds the nested settings files as a scan would, but leaves the memory alone.
    pub fn read_all_settings(&mut self) {
        let root = &self.context.root;
        self.context.project_files.get_mut().reload(root, &precedent_project::Listing::of(root));
    }

    pub fn start_examination(&self) -> Examination {
        let context = &self.context;
        let wrong =
            |error| Check::new("settings", Status::Error, error).fix("Correct that line, or remove it.");
        let mut checks: Vec<_> = self.settings_errors().into_iter().map(wrong).collect();
        if checks.is_empty() {
            let file = context.home.settings_file();
            let verb = if file.exists() { "are" } else { "would go" };
            let message = format!("nothing is wrong; your own {verb} in {}", file.display());
            checks.push(Check::new("settings", Status::Ok, message));
        }
        checks.extend(calendar_checks(context));
        if !self.options.editor_settings["llm"].is_null() {
            let message = "`llm` in the editor's settings is ignored, since a repository can supply those";
            let fix = "Move it to config.toml or the PRECEDENT_LLM_* variables.";
            checks.push(Check::new("settings", Status::Warning, message).fix(fix));
        }
        Examination {
            root: context.root.path().to_owned(),
            checks,
            memory: precedent_memory::Memory::at(context.memory.path()),
            personal: precedent_memory::Memory::at(context.personal.path()),
            orphans: orphans(context),
            today: context.today(),
            llm: llm::client(context, &[]).map_err(|no| without_llm(context, &no)),
        }
    }
}

/// Nothing without a sound personal memory, which has its own check. No feed is fetched.
fn calendar_checks(context: &Context) -> Vec<Check> {
    let calendars = context.person().calendars().unwrap_or_default();
    let check = |it: precedent_brief::Calendar| match it.failure {
        Some(cause) => Check::new(
            "calendars",
            Status::Warning,
            format!("{} was last read on {}: {cause}", it.name, it.updated),
        )
        .fix("`precedent calendar update` tries again."),
        None => Check::new("calendars", Status::Ok, format!("{} was read on {}", it.name, it.updated)),
    };
    calendars.into_iter().map(check).collect()
}

impl Examination {
    /// Asks the LLM's server for its list of models, and sends it nothing else.
    pub fn run(mut self, cancelled: &AtomicBool) -> Diagnosis {
        let memory = self.memory_checks();
        let programs = self.program_checks();
        self.checks.extend(memory.into_iter().chain(programs));
        self.checks.extend(
            self.llm.map_or_else(|check| vec![check], |client| llm_checks(&client, self.today, cancelled)),
        );
        let ok = self.checks.iter().all(|check| check.status != Status::Error);
        Diagnosis { ok, version: env!("CARGO_PKG_VERSION"), root: self.root, checks: self.checks }
    }

    fn memory_checks(&self) -> Vec<Check> {
        let (memory, path) = (&self.memory, self.memory.path());
        let everything = Filter::default();
        let counted = if path.exists() { memory.verify() } else { Ok(()) }
            .and_then(|()| memory.read(|db| browse::list(db, &everything, 0, 0)));
        let state = match counted {
            Err(error) => unusable(memory, "", &error),
            Ok(_) if !path.exists() => match can_create(path) {
                Ok(()) => {
                    Check::new("memory", Status::Ok, format!("none yet; it will be {}", path.display()))
                }
                Err(cause) => {
                    Check::new("memory", Status::Error, format!("cannot create {}: {cause}", path.display()))
                        .fix("Set PRECEDENT_HOME to a folder that you can write to.")
                }
            },
            Ok(listed) => {
                let facts = count(listed.kinds.values().sum::<u32>() as usize, "current fact");
                Check::new("memory", Status::Ok, format!("{facts} in {}", path.display()))
            }
        };
        // A move keeps the folder's name, and a renaming keeps its parent.
        let could_be_ours =
            |old: &&PathBuf| old.file_name() == self.root.file_name() || old.parent() == self.root.parent();
        let orphans = self.orphans.iter().filter(could_be_ours).take(3).map(|old| {
            Check::new("memory", Status::Warning, format!("{} is no longer there, but its memory is", old.display())).fix(
                format!(
                    "If it became this workspace, run `precedent memory import \"{}\"`. To drop it, delete the file that `precedent memory path --all` gives.",
                    old.display()
                ),
            )
        });
        let personal = self.personal.path().exists().then(|| self.personal.verify().err()).flatten();
        let personal = personal.map(|error| unusable(&self.personal, "--personal ", &error));
        [state].into_iter().chain(personal).chain(network_check(path)).chain(orphans).collect()
    }

    fn program_checks(&self) -> [Check; 3] {
        let python = precedent_runner::find_python(&self.root, &self.root);
        let is_the_workspaces = |program: &&PathBuf| program.starts_with(&self.root);
        let python = match python.as_ref().filter(is_the_workspaces) {
            Some(own) => Check::new(
                "python",
                Status::Ok,
                format!("{}, not tried, since the workspace supplies it", own.display()),
            ),
            None => program(
                "python",
                python,
                "To run Python programs, install Python 3 or activate its environment.",
            ),
        };
        [
            program("git", Some("git".into()), "To compare APIs with earlier commits, install git."),
            python,
            program(
                "java",
                precedent_runner::find_javac(),
                "To run Java programs, install a JDK or set JAVA_HOME.",
            ),
        ]
    }
}

/// `option` is what the memory commands need to reach this memory.
fn unusable(memory: &precedent_memory::Memory, option: &str, error: &precedent_memory::Error) -> Check {
    let backup = memory
        .backups()
        .into_iter()
        .max()
        .filter(|_| matches!(error, precedent_memory::Error::Damaged { .. }));
    let restore = |backup: PathBuf| {
        format!("After that, `precedent memory import {option}\"{}\"` restores a backup.", backup.display())
    };
    Check { fix: backup.map(restore), ..Check::new("memory", Status::Error, error) }
}

fn network_check(path: &Path) -> Option<Check> {
    let journal = Journal::for_file(path).ok().filter(|_| precedent_memory::is_on_network_drive(path))?;
    let message = match journal {
        Journal::Rollback => {
            "it is on a network drive, so writes are slower, and only as safe as the drive's locks"
        }
        Journal::WriteAhead => "it is on a network drive, where PRECEDENT_JOURNAL=wal can damage it",
    };
    Some(
        Check::new("memory", Status::Warning, message).fix("Set PRECEDENT_HOME to a folder on a local disk."),
    )
}

fn can_create(file: &Path) -> std::io::Result<()> {
    tempfile::tempfile_in(file.ancestors().find(|folder| folder.exists()).unwrap_or(file)).map(drop)
}

fn program(name: &'static str, path: Option<PathBuf>, fix: &str) -> Check {
    // Before version 9, javac knows only the short spelling.
    let flag = if name == "java" { "-version" } else { "--version" };
    let ran = path.map(|path| (Command::new(&path).arg(flag).stdin(Stdio::null()).output(), path));
    match ran {
        Some((Ok(output), path)) if output.status.success() => {
            let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            let version = said.lines().next().unwrap_or_default();
            let place = if path.is_absolute() { format!(" at {}", path.display()) } else { String::new() };
            Check::new(name, Status::Ok, format!("{version}{place}"))
        }
        Some((_, path)) if path.exists() => {
            Check::new(name, Status::Warning, format!("{} does not start", path.display())).fix(fix)
        }
        _ => Check::new(name, Status::Off, "not found").fix(fix),
    }
}

fn without_llm(context: &Context, no: &NoLlm) -> Check {
    let status = if matches!(no, NoLlm::Wrong(_)) { Status::Error } else { Status::Off };
    Check { fix: no.advice(&context.home), ..Check::new("llm", status, no.cause()) }
}

fn llm_checks(client: &Client, today: Date, cancelled: &AtomicBool) -> Vec<Check> {
    let endpoint = client.endpoint();
    let mut checks = Vec::from_iter(endpoint.exposes_key().then(|| {
        Check::new("llm", Status::Warning, "the key is sent without encryption").fix("Use an https address.")
    }));
    let offered = match client.models(cancelled) {
        Ok(offered) => offered,
        Err(failure) => {
            let fix = match failure {
                Failure::Refused(_) | Failure::NoSuchModel(_) => {
                    "Check that `llm.url` is the API's base, which usually ends in /v1."
                }
                _ => failure.advice(),
            };
            checks.push(Check::new("llm", Status::Error, failure).fix(fix));
            return checks;
        }
    };
    checks.push(Check::new("llm", Status::Ok, format!("{} answers", endpoint.url())));
    let offer_of = |model: &str| offered.iter().find(|offer| offer.answers_to(model));
    let is_offered = |model: &&String| {
        model.is_empty() || offer_of(model).is_some_and(|offer| offer.shutdown.is_none_or(|day| today < day))
    };
    for (role, key) in [(Role::Fast, "fast"), (Role::Strong, "strong")] {
        let models = endpoint.models(role);
        for model in models {
            if let Some(day) = offer_of(model).and_then(|offer| offer.shutdown).filter(|&day| today < day) {
                let message = format!("{key} model: the provider shuts {model} down on {day}");
                checks.push(
                    Check::new("llm", Status::Warning, message).fix("Choose another model before then."),
                );
            }
        }
        let missing: Vec<_> = models.iter().filter(|model| !is_offered(model)).collect();
        if missing.is_empty() {
            let names: Vec<_> =
                models.iter().map(|name| if name.is_empty() { "the server's own" } else { name }).collect();
            checks.push(Check::new("llm", Status::Ok, format!("{key} model: {}", names.join(", then "))));
            continue;
        }
        // A server with one model, such as llama-server, may answer to any name.
        let status =
            if missing.len() == models.len() && offered.len() != 1 { Status::Error } else { Status::Warning };
        let setting = if *missing[0] == models[0] { "model" } else { "fallback" };
        let names: Vec<_> = offered.iter().map(|offer| &offer.name).filter(is_offered).collect();
        let choices = if names.is_empty() { "it has none".to_owned() } else { short_list(&names, 12) };
        let fix = format!("Install it there, or set `llm.{key}.{setting}` to one that it has: {choices}.");
        checks.push(
            Check::new("llm", status, format!("{key} model: the server does not offer {}", list(&missing)))
                .fix(fix),
        );
    }
    checks
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Precedent {} in {}\n", self.version, self.root.display())?;
        for Check { name, status, message, fix } in &self.checks {
            let status = match status {
                Status::Ok => "ok",
                Status::Off => "off",
                Status::Warning => "warning",
                Status::Error => "error",
            };
            writeln!(f, "{status:<8} {name:<9} {message}")?;
            if let Some(fix) = fix {
                writeln!(f, "{:<18} {fix}", "")?;
            }
        }
        Ok(())
    }
}
