//! Finding the student's own Python, and the command that runs a file with it.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use crate::{Error, Options, probe::Probe};

/// Output goes through a pipe, where Python would hold it back and, on Windows, use the code page.
const STREAM_SETTINGS: [(&str, &str); 2] = [("PYTHONUNBUFFERED", "1"), ("PYTHONIOENCODING", "utf-8")];

/// The last two make `precedent_cases` a pytest plugin, for as long as its folder is on the path.
const PROBE_FILES: [(&str, &str); 6] = [
    ("sitecustomize.py", include_str!("../probes/sitecustomize.py")),
    ("precedent_values.py", include_str!("../probes/precedent_values.py")),
    ("precedent_cases.py", include_str!("../probes/precedent_cases.py")),
    ("precedent_notebook.py", include_str!("../probes/precedent_notebook.py")),
    ("precedent_tutor-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: precedent-tutor\nVersion: 1\n"),
    ("precedent_tutor-1.dist-info/entry_points.txt", "[pytest11]\nprecedent = precedent_cases\n"),
];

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

pub(crate) fn script(file: &Path, options: &Options, probe: &Probe) -> Result<Command, Error> {
    let source = fs::read(file).map_err(Error::io(format!("read {}", file.display())))?;
    let mut command = interpreter(file, has_assert(&source), options, probe)?;
    command.arg(file);
    Ok(command)
}

pub(crate) fn notebook(
    file: &Path,
    cells: &[(u32, String)],
    options: &Options,
    probe: &Probe,
) -> Result<Command, Error> {
    let asserts = cells.iter().any(|(_, code)| has_assert(code.as_bytes()));
    let mut command = interpreter(file, asserts, options, probe)?;
    // A notebook's plots open no window.
    command.arg(probe.folder().join("precedent_notebook.py")).arg(file).env("MPLBACKEND", "Agg");
    for (number, code) in cells {
        let cell = probe.folder().join(format!("cell-{number}"));
        fs::write(&cell, code).map_err(Error::io("write to the temporary folder"))?;
        command.arg(number.to_string()).arg(cell);
    }
    Ok(command)
}

/// Only a program that checks itself is worth the time that following its lines takes.
fn has_assert(source: &[u8]) -> bool {
    source.split(|&byte| byte == b'\n').any(|line| line.trim_ascii_start().starts_with(b"assert"))
}

fn interpreter(file: &Path, asserts: bool, options: &Options, probe: &Probe) -> Result<Command, Error> {
    let python = find_python(file.parent().unwrap_or(file), &options.workspace).ok_or_else(|| {
        Error::NotFound("Python was not found. Install Python 3, or activate its environment.".to_owned())
    })?;
    let mut command = Command::new(python);
    command.env("PYTHONDONTWRITEBYTECODE", "1");
    attach(&mut command, if asserts { "asserts" } else { "" }, options, probe)?;
    Ok(command)
}

/// Makes any Python that `command` starts load the probe.
pub(crate) fn attach(
    command: &mut Command,
    wants: &str,
    options: &Options,
    probe: &Probe,
) -> Result<(), Error> {
    let write = |(name, text): &(&str, &str)| -> io::Result<()> {
        let file = probe.folder().join(name);
        fs::create_dir_all(file.parent().unwrap_or(&file))?;
        fs::write(file, text)
    };
    PROBE_FILES.iter().try_for_each(write).map_err(Error::io("write to the temporary folder"))?;
    let mut path = probe.folder().as_os_str().to_owned();
    if let Some(theirs) = env::var_os("PYTHONPATH").filter(|theirs| !theirs.is_empty()) {
        path.push(if cfg!(windows) { ";" } else { ":" });
        path.push(theirs);
    }
    let writes = if options.notes_writes { " writes" } else { "" };
    command.envs(STREAM_SETTINGS).env("PYTHONPATH", path);
    command.env("PRECEDENT_PROBE_WANTS", [wants, writes].concat());
    command.env("PRECEDENT_PROBE_WORKSPACE", &options.workspace);
    Ok(())
}
