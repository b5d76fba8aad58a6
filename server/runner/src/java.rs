//! Compiling a Java file into a temporary folder, and the command that runs it from there.

mod debugger;
mod jdwp;
mod variables;

use std::{
    env,
    ffi::OsString,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::Command,
};

use regex::Regex;
use zip::{ZipWriter, write::SimpleFileOptions};

pub(crate) use self::debugger::Debugger;
use crate::{Error, limits::Limits, probe::Probe};

pub fn find_javac() -> Option<PathBuf> {
    let from_home = env::var_os("JAVA_HOME")
        .and_then(|home| which::which_in("javac", Some(Path::new(&home).join("bin")), ".").ok());
    from_home.or_else(|| which::which("javac").ok())
}

pub(crate) struct Build<'a> {
    file: &'a Path,
    probe: &'a Probe,
    javac: PathBuf,
    package: Vec<String>,
    is_utf8: bool,
}

impl<'a> Build<'a> {
    pub(crate) fn new(file: &'a Path, probe: &'a Probe) -> Result<Self, Error> {
        let javac = find_javac().ok_or_else(|| {
            Error::NotFound("javac was not found. Install a JDK, or set JAVA_HOME to one.".to_owned())
        })?;
        let source = fs::read(file).map_err(Error::io(format!("read {}", file.display())))?;
        let declaration = Regex::new(r"(?m)^\s*package\s+([\w.]+)\s*;").expect("the pattern is valid");
        let package = (declaration.captures(&String::from_utf8_lossy(&source)))
            .map_or(Vec::new(), |found| found[1].split('.').map(str::to_owned).collect());
        write_agent(probe.folder()).map_err(Error::io("write to the temporary folder"))?;
        Ok(Self { file, probe, javac, package, is_utf8: str::from_utf8(&source).is_ok() })
    }

    fn classes(&self) -> PathBuf {
        self.probe.folder().join("classes")
    }

    /// The folder in which the file's package starts.
    fn source_root(&self) -> &Path {
        let folder = self.file.parent().unwrap_or(self.file);
        let follows_package = folder.ends_with(self.package.iter().collect::<PathBuf>());
        folder.ancestors().nth(self.package.len()).filter(|_| follows_package).unwrap_or(folder)
    }

    /// Courses hand out libraries as jars, beside the sources or in `lib`.
    fn class_path(&self) -> OsString {
        let root = self.source_root();
        let mut entries = vec![self.classes(), root.to_owned()];
        let folders = [root.to_owned(), root.join("lib"), root.with_file_name("lib")];
        let files = folders.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
        entries.extend(files.map(|file| file.path()).filter(|path| path.extension() == Some("jar".as_ref())));
        entries.extend(env::var_os("CLASSPATH").iter().flat_map(env::split_paths));
        env::join_paths(entries).unwrap_or_else(|_| self.classes().into())
    }

    pub(crate) fn compiler(&self) -> Command {
        let mut command = Command::new(&self.javac);
        // The errors are read in English; annotation processors would run code before the limits apply.
        command.args(["-g", "-proc:none", "-Xprefer:source", "-J-Duser.language=en"]);
        command.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"]);
        command.args(["-encoding", if self.is_utf8 { "UTF-8" } else { "windows-1252" }]);
        command.arg("-d").arg(self.classes()).arg("-cp").arg(self.class_path());
        command.arg("-sourcepath").arg(self.source_root());
        command.arg(self.file).arg(self.probe.folder().join("PrecedentProbe.java"));
        command
    }

    pub(crate) fn launcher(&self, limits: &Limits, notes_writes: bool) -> Result<Command, Error> {
        let joined = |option: &str, path: &Path| [option.as_ref(), path.as_os_str()].join("".as_ref());
        let mut command = Command::new(self.javac.with_file_name(format!("java{}", env::consts::EXE_SUFFIX)));
        command.args(["-ea", "-XX:-UsePerfData", "-XX:+UseSerialGC"]);
        for stream in ["stdout", "stderr", "sun.stdout", "sun.stderr"] {
            command.arg(format!("-D{stream}.encoding=UTF-8"));
        }
        // Half for the heap, so that running out gives a trace before the whole process meets its limit.
        command.args(limits.memory.map(|bytes| format!("-Xmx{}m", bytes >> 21)));
        command.arg(joined("-Djava.io.tmpdir=", &self.probe.scratch()));
        command.arg(joined("-Dprecedent.probe=", self.probe.folder()));
        let agent = if notes_writes { "probe.jar=writes" } else { "probe.jar" };
        command.arg(joined("-javaagent:", &self.probe.folder().join(agent)));
        if let Some(port) = limits.debugger_port {
            command.arg(format!("-agentlib:jdwp=transport=dt_socket,server=n,address=127.0.0.1:{port}"));
        }
        command.arg("-cp").arg(self.class_path()).arg(self.main_class()?);
        Ok(command)
    }

    /// The class named after the file if it mentions `main`, else another that does.
    fn main_class(&self) -> Result<String, Error> {
        let folder = self.classes().join(self.package.iter().collect::<PathBuf>());
        let holds = |class: &[u8], text: &[u8]| class.windows(text.len()).any(|window| window == text);
        let file_name = self.file.file_name().unwrap_or_default();
        let mut classes: Vec<PathBuf> =
            fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        classes.sort_by_key(|class| (class.file_stem() != self.file.file_stem(), class.clone()));
        let main = classes.iter().find(|class| {
            let class = fs::read(class).unwrap_or_default();
            holds(&class, b"\x00\x04main") && holds(&class, file_name.as_encoded_bytes())
        });
        let name = main.and_then(|class| class.file_stem()?.to_str()).ok_or_else(|| {
            Error::NotFound(format!("{} compiles, but it has no main method to run", file_name.display()))
        })?;
        Ok(self.package.iter().map(String::as_str).chain([name]).collect::<Vec<_>>().join("."))
    }
}

/// The agent's class is compiled with the student's, so its jar needs only a manifest.
fn write_agent(folder: &Path) -> io::Result<()> {
    fs::create_dir(folder.join("classes"))?;
    fs::write(folder.join("PrecedentProbe.java"), include_str!("../probes/PrecedentProbe.java"))?;
    let mut jar = ZipWriter::new(fs::File::create(folder.join("probe.jar"))?);
    jar.start_file("META-INF/MANIFEST.MF", SimpleFileOptions::default())?;
    jar.write_all(b"Manifest-Version: 1.0\nPremain-Class: PrecedentProbe\n")?;
    jar.finish()?;
    Ok(())
}
