//! Runs a student's program or test command with limits, and finds out where it was when it stopped.
//!
//! The limits guard against accidents. They are no sandbox for hostile code.

mod confine;
mod java;
mod limits;
pub mod observed;
mod probe;
mod python;
mod streams;
mod supervise;

use std::{
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

pub use java::find_javac;
pub use limits::{Limit, Obstacle, Protection};
pub use probe::StackFrame;
pub use python::find_python;

use crate::{limits::Limits, observed::Observed, probe::Probe};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    NotFound(String),
    #[error("{} is neither a Python (.py, .ipynb) nor a Java (.java) file. For a command, use `run -- COMMAND`.", .0.display())]
    UnknownLanguage(PathBuf),
    #[error("cannot {action}: {cause}")]
    Io { action: String, cause: io::Error },
}

impl Error {
    fn io(action: impl Into<String>) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Io { action: action.into(), cause }
    }
}

#[derive(Clone, Debug, Default)]
pub enum Input {
    /// This process's own standard input.
    #[default]
    Inherited,
    Text(String),
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The folder in which the program may write.
    pub workspace: PathBuf,
    /// The program's working folder.
    pub folder: PathBuf,
    pub input: Input,
    /// Whether output is passed on as it comes, besides being kept.
    pub echo: bool,
    /// Someone is at the terminal and can press Ctrl-C, so a long run gets a notice and goes on.
    pub attended: bool,
    /// Replaces the default, and holds in a terminal too.
    pub time_limit: Option<Duration>,
    pub lifted: Vec<Limit>,
    /// Whether to note which line prints each part of the output.
    pub notes_writes: bool,
    /// Ends the run when set. With one, this process's signals are left alone.
    pub cancel: Option<Arc<AtomicBool>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// By itself, with this status. Death by a signal is 128 plus its number, as in a shell.
    Exited(i32),
    /// By Ctrl-C.
    Interrupted,
    /// By the runner, at this limit.
    Stopped(Limit),
}

#[derive(Clone, Debug)]
pub struct Run {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
    /// Where a program that was stopped or interrupted stood, outermost call first.
    pub stack: Vec<StackFrame>,
    pub observed: Observed,
    /// It loaded tkinter, turtle or pygame.
    pub has_window: bool,
    /// The limits that really applied.
    pub protections: Vec<Protection>,
    /// The program's input was at its end before it gave a single byte.
    pub had_no_input: bool,
}

impl Run {
    /// The status that a shell should see. 124 is what `timeout` gives.
    pub fn status(&self) -> i32 {
        match self.ending {
            Ending::Exited(status) => status,
            Ending::Interrupted => 130,
            Ending::Stopped(_) => 124,
        }
    }
}

/// Runs a Python or Java file, confined. A Java file that does not compile ends with javac's status and errors.
pub fn run_file(file: &Path, arguments: &[OsString], options: &Options) -> Result<Run, Error> {
    let is_java = match file
        .extension()
        .and_then(|extension| extension.to_str())
        .map(str::to_ascii_lowercase)
        .as_deref()
    {
        Some("py" | "pyw") => false,
        Some("java") => true,
        _ => return Err(Error::UnknownLanguage(file.to_owned())),
    };
    let mut probe = Probe::new().map_err(Error::io("create a temporary folder"))?;
    let mut limits = Limits::for_program(options, probe.folder());
    let mut command = if is_java {
        let build = java::Build::new(file, &probe)?;
        let quiet = Options { input: Input::Text(String::new()), ..options.clone() };
        let compiled = supervise::run(build.compiler(), &Limits::for_tool(&[]), &quiet, None)?;
        if compiled.ending != Ending::Exited(0) {
            return Ok(compiled);
        }
        let debugger = java::Debugger::listen();
        limits.debugger_port = debugger.as_ref().map(|debugger| debugger.port);
        let launcher = build.launcher(&limits, options.notes_writes)?;
        probe.debugger = debugger;
        launcher
    } else {
        python::script(file, options, &probe)?
    };
    command.args(arguments);
    run_confined(command, &limits, options, &probe)
}

/// Runs a notebook's Python cells from the top, confined, in its own folder. Each cell comes with its number.
pub fn run_notebook(file: &Path, cells: &[(u32, String)], options: &Options) -> Result<Run, Error> {
    let options = Options { folder: file.parent().unwrap_or(file).to_owned(), ..options.clone() };
    let probe = Probe::new().map_err(Error::io("create a temporary folder"))?;
    let limits = Limits::for_program(&options, probe.folder());
    run_confined(python::notebook(file, cells, &options, &probe)?, &limits, &options, &probe)
}

fn run_confined(
    mut command: Command,
    limits: &Limits,
    options: &Options,
    probe: &Probe,
) -> Result<Run, Error> {
    for name in ["TMPDIR", "TEMP", "TMP"] {
        command.env(name, probe.scratch());
    }
    supervise::run(command, limits, options, Some(probe))
}

/// Runs a test or build command. It keeps its network and its caches.
pub fn run_command(program: &OsString, arguments: &[OsString], options: &Options) -> Result<Run, Error> {
    let mut folders: Vec<PathBuf> =
        python::environment(&options.folder, &options.workspace).into_iter().collect();
    folders.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
    // `which` also finds mvn.cmd and gradlew.bat, which Windows does not by itself.
    let found = which::which_in(program, std::env::join_paths(folders).ok(), &options.folder)
        .map_err(|_| Error::NotFound(format!("there is no command named `{}`", program.display())))?;
    let mut command = Command::new(found);
    // Surefire 2 otherwise removes the student's own frames from every trace.
    let mut maven = std::env::var_os("MAVEN_OPTS").unwrap_or_default();
    maven.push(" -DtrimStackTrace=false");
    command.args(arguments).env("MAVEN_OPTS", maven);
    let probe = Probe::new().map_err(Error::io("create a temporary folder"))?;
    python::attach(&mut command, "command", options, &probe)?;
    let mut limits = Limits::for_tool(&options.lifted);
    limits.time = options.time_limit.or(limits.time.filter(|_| !options.attended));
    supervise::run(command, &limits, options, Some(&probe))
}
