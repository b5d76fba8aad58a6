//! The limits on a run, and telling a failure that they caused from one of the student's.

use std::{
    path::{Path, PathBuf},
    str::FromStr,
    sync::LazyLock,
    time::Duration,
};

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::{Ending, Options, Run};

const PROGRAM_TIME: Duration = Duration::from_secs(7);
const TOOL_TIME: Duration = Duration::from_secs(15 * 60);
const ATTENDED_CPU_TIME: Duration = Duration::from_secs(60 * 60);
const MEMORY_BYTES: u64 = 1 << 30;
const PROGRAM_OUTPUT_BYTES: usize = 4 << 20;
const TOOL_OUTPUT_BYTES: usize = 64 << 20;

/// A limit that the user can lift.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Limit {
    Time,
    Memory,
    Output,
    Keys,
    Writes,
    Network,
}

impl Limit {
    pub const ALL: [Self; 6] =
        [Self::Time, Self::Memory, Self::Output, Self::Keys, Self::Writes, Self::Network];

    pub fn name(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Memory => "memory",
            Self::Output => "output",
            Self::Keys => "keys",
            Self::Writes => "writes",
            Self::Network => "network",
        }
    }
}

impl FromStr for Limit {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|limit| limit.name() == name);
        known.ok_or_else(|| format!("the limits are {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// A limit that applied to a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Protection {
    pub limit: Limit,
    pub text: String,
}

#[derive(Debug)]
#[cfg_attr(windows, expect(dead_code, reason = "Windows cannot limit writes or the network"))]
pub(crate) struct Limits {
    /// Time spent waiting for input does not count.
    pub time: Option<Duration>,
    /// Enforced by the system, so it holds even if the runner is killed.
    pub cpu_time: Option<Duration>,
    pub memory: Option<u64>,
    pub output: Option<usize>,
    pub hide_keys: bool,
    pub writable: Option<Vec<PathBuf>>,
    pub deny_connections: bool,
    pub deny_listening: bool,
    /// The one port that a Java program may connect to: that of the runner's debugger, on loopback.
    pub debugger_port: Option<u16>,
}

impl Limits {
    pub(crate) fn for_program(options: &Options, temporary: &Path) -> Self {
        let holds = |limit| !options.lifted.contains(&limit);
        let time = options.time_limit.or((holds(Limit::Time) && !options.attended).then_some(PROGRAM_TIME));
        let cores = std::thread::available_parallelism().map_or(1, usize::from) as u32;
        let cpu_time = time.map_or(ATTENDED_CPU_TIME, |time| (time + PROGRAM_TIME).saturating_mul(cores));
        Self {
            time,
            cpu_time: holds(Limit::Time).then_some(cpu_time),
            memory: holds(Limit::Memory).then_some(MEMORY_BYTES),
            output: holds(Limit::Output).then_some(PROGRAM_OUTPUT_BYTES),
            hide_keys: holds(Limit::Keys),
            writable: holds(Limit::Writes).then(|| vec![options.workspace.clone(), temporary.to_owned()]),
            deny_connections: holds(Limit::Network),
            // Web homework has to listen, and somebody is there to stop it.
            deny_listening: holds(Limit::Network) && !options.attended,
            debugger_port: None,
        }
    }

    pub(crate) fn for_tool(lifted: &[Limit]) -> Self {
        let holds = |limit| !lifted.contains(&limit);
        Self {
            time: holds(Limit::Time).then_some(TOOL_TIME),
            cpu_time: None,
            memory: None,
            output: holds(Limit::Output).then_some(TOOL_OUTPUT_BYTES),
            hide_keys: holds(Limit::Keys),
            writable: None,
            deny_connections: false,
            deny_listening: false,
            debugger_port: None,
        }
    }

    /// `enforced` lists which of the limits on writes and the network this system could apply.
    pub(crate) fn protections(&self, enforced: &[Limit]) -> Vec<Protection> {
        let cpu_time = self.cpu_time.filter(|_| cfg!(unix));
        let text = |limit| match limit {
            Limit::Time => (self.time.map(|time| format!("{} s", time.as_secs_f32())))
                .or(cpu_time.map(|time| format!("{} min of CPU time", time.as_secs() / 60))),
            Limit::Memory => self.memory.map(|bytes| format!("{} MiB of memory", bytes >> 20)),
            Limit::Output => self.output.map(|bytes| format!("{} MiB of output", bytes >> 20)),
            Limit::Keys => self.hide_keys.then(|| "no API keys".to_owned()),
            Limit::Writes => enforced.contains(&limit).then(|| "writes only in the workspace".to_owned()),
            Limit::Network => enforced.contains(&limit).then(|| "no TCP connections".to_owned()),
        };
        Limit::ALL.into_iter().filter_map(|limit| Some(Protection { limit, text: text(limit)? })).collect()
    }
}

/// Whether an environment variable looks like a credential.
pub(crate) fn is_key(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let is_secret_word = |word: &str| {
        ["KEY", "KEYS", "PAT", "PASS"].contains(&word)
            || ["APIKEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIALS"]
                .iter()
                .any(|ending| word.ends_with(ending))
    };
    name.split('_').any(is_secret_word)
}

/// Something about the run itself, not the student's code, that made a program fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Limit(Limit),
    NoInput,
}

impl Run {
    pub fn obstacle(&self) -> Option<Obstacle> {
        static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
            let signs = [
                r"(?<input>^EOFError|NoSuchElementException.*\s+at java.base/java.util.Scanner)",
                r"(?<memory>^MemoryError|OutOfMemoryError)",
                r"(?<denied>Permission denied|Operation not permitted|AccessDeniedException)",
                r"(?<size>File too large)",
                r"^KeyError: '(?<variable>\w+)'",
            ];
            Regex::new(&format!("(?m){}", signs.join("|"))).expect("the signs are valid")
        });
        if matches!(self.ending, Ending::Exited(0) | Ending::Interrupted | Ending::Stopped(_)) {
            return None;
        }
        let sign = SIGNS.captures_iter(&self.stderr).last()?;
        let limit = if sign.name("input").is_some() {
            return self.had_no_input.then_some(Obstacle::NoInput);
        } else if let Some(name) = sign.name("variable").map(|name| name.as_str()) {
            (is_key(name) && std::env::var_os(name).is_some()).then_some(Limit::Keys)?
        } else if sign.name("memory").is_some() {
            Limit::Memory
        } else if sign.name("size").is_some() {
            Limit::Output
        } else {
            // A refused file is named in the message; a refused socket is not.
            let rest = self.stderr[sign.get_match().end()..].lines().next().unwrap_or_default();
            let names_a_file = rest.starts_with(": ") || self.stderr.contains("FileNotFoundException");
            if names_a_file { Limit::Writes } else { Limit::Network }
        };
        self.protections.iter().any(|applied| applied.limit == limit).then_some(Obstacle::Limit(limit))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn credentials_are_told_from_settings() {
        for name in ["GROQ_API_KEY", "PRECEDENT_LLM_API_KEY", "GITHUB_TOKEN", "PGPASSWORD", "my_secret"] {
            assert!(super::is_key(name), "{name}");
        }
        for name in ["PATH", "DISPLAY", "XAUTHORITY", "KEYBOARD_LAYOUT", "TOKENIZERS_PARALLELISM"] {
            assert!(!super::is_key(name), "{name}");
        }
    }
}
