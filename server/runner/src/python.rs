//! Finding the student's own Python, and the command that runs a file with it.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use crate::{Error, Options, probe::Probe};

/// Output goes through a pipe, where Python would hold it back and, on Windows, use the code page.
pub(crate) const STREAM_SETTINGS: [(&str, &str); 2] =
    [("PYTHONUNBUFFERED", "1"), ("PYTHONIOENCODING", "utf-8")];

/// The folder of programs in the active environment, else in the nearest `.venv` or `venv`.
pub(crate) fn environment(folder: &Path, workspace: &Path) -> Option<PathBuf> {
    let active = |name| env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
    let nearby = folder
        .ancestors()
        .take_while(|candidate| *candidate == folder || candidate.starts_with(workspace))
        .flat_map(|candidate| [candidate.join(".venv"), candidate.join("venv")]);
    // Conda's base environment is active in every shell, so it yields to the project's own.
    let is_base = env::var_os("CONDA_DEFAULT_ENV").is_some_and(|name| name == "base");
    let conda = active("CONDA_PREFIX").filter(|_| !is_base);
    // On Windows, conda keeps python.exe at the top of an environment.
    let places: &[&str] = if cfg!(windows) { &["Scripts", ""] } else { &["bin"] };
    (active("VIRTUAL_ENV").into_iter().chain(conda).chain(nearby))
        .flat_map(|prefix| places.iter().map(move |place| prefix.join(place)))
        .find(|programs| interpreter_in(programs).is_file())
}

fn interpreter_in(programs: &Path) -> PathBuf {
    programs.join(format!("python{}", env::consts::EXE_SUFFIX))
}

/// The interpreter for programs in `folder`.
pub fn find_python(folder: &Path, workspace: &Path) -> Option<PathBuf> {
    // On Windows, `python` may be only a stub that opens the Store.
    let names: &[&str] = if cfg!(windows) { &["py", "python", "python3"] } else { &["python3", "python"] };
    (environment(folder, workspace).map(|programs| interpreter_in(&programs)))
        .or_else(|| names.iter().find_map(|name| which::which(name).ok()))
}

pub(crate) fn command(file: &Path, options: &Options, probe: &Probe) -> Result<Command, Error> {
    let python = find_python(file.parent().unwrap_or(file), &options.workspace).ok_or_else(|| {
        Error::NotFound("Python was not found. Install Python 3, or activate its environment.".to_owned())
    })?;
    fs::write(probe.folder().join("sitecustomize.py"), include_str!("../probes/sitecustomize.py"))
        .map_err(Error::io("write to the temporary folder"))?;
    let mut path = probe.folder().as_os_str().to_owned();
    if let Some(theirs) = env::var_os("PYTHONPATH").filter(|theirs| !theirs.is_empty()) {
        path.push(if cfg!(windows) { ";" } else { ":" });
        path.push(theirs);
    }
    let mut command = Command::new(python);
    command.arg(file).envs(STREAM_SETTINGS).env("PYTHONPATH", path).env("PYTHONDONTWRITEBYTECODE", "1");
    Ok(command)
}
