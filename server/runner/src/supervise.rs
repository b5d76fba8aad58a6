//! Watching a running program: its time, memory and output, and the user's Ctrl-C.

use std::{
    io::{self, IsTerminal},
    process::{Command, Stdio},
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use signal_hook::{consts::signal, flag};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::{
    Ending, Error, Input, Limit, Options, Run,
    confine::{self, Confined},
    limits::{Limits, is_key},
    probe::Probe,
    streams::{Streams, Traffic},
};

const POLL: Duration = Duration::from_millis(3);
const SAMPLE: Duration = Duration::from_millis(200);
const NOTICE_AFTER: Duration = Duration::from_secs(10);
/// A program that wrote this recently is not waiting for input, even if it is idle.
const QUIET: Duration = Duration::from_millis(1500);
/// How long a program gets to clean up after Ctrl-C.
const GRACE: Duration = Duration::from_secs(2);

/// The program is in a session of its own, so the terminal's signals reach only the runner.
static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let interrupted = Arc::new(AtomicBool::new(false));
    for number in [signal::SIGINT, signal::SIGTERM] {
        drop(flag::register(number, interrupted.clone()));
    }
    #[cfg(unix)]
    {
        drop(flag::register(signal::SIGHUP, interrupted.clone()));
        drop(flag::register(signal::SIGQUIT, interrupted.clone()));
        // Ctrl-Z would suspend the runner alone, and leave the program reading the shell's input.
        drop(flag::register(signal::SIGTSTP, Arc::default()));
    }
    interrupted
});

pub(crate) fn run(
    mut command: Command,
    limits: &Limits,
    options: &Options,
    probe: Option<&Probe>,
) -> Result<Run, Error> {
    let name = command.get_program().display().to_string();
    command.current_dir(&options.folder);
    for (variable, _) in std::env::vars_os() {
        if limits.hide_keys && is_key(&variable.to_string_lossy()) {
            command.env_remove(variable);
        }
    }
    let at_terminal = matches!(options.input, Input::Inherited) && io::stdin().is_terminal();
    let stdin = if at_terminal { Stdio::inherit() } else { Stdio::piped() };
    let interrupted = options.cancel.as_ref().unwrap_or_else(|| &INTERRUPTED);
    let mut program = confine::spawn(command, stdin, limits).map_err(Error::io(format!("start {name}")))?;
    let streams = Streams::attach(&mut program.child, &options.input, options.echo, limits.output);

    // A test command has no CPU limit, and takes as long as it takes.
    let wants_notice =
        || options.attended && limits.cpu_time.is_some() && !probe.is_some_and(Probe::has_window);
    let ending = watch(&mut program, &streams.traffic, limits, interrupted, wants_notice);
    let mut stack = Vec::new();
    if let (Some(probe), Ok(Ending::Interrupted | Ending::Stopped(_))) = (probe, &ending) {
        stack = probe.stack(|| program.is_running());
    }
    if matches!(ending, Ok(Ending::Interrupted)) && program.interrupt() {
        let deadline = Instant::now() + GRACE;
        while program.is_running() && Instant::now() < deadline {
            thread::sleep(POLL);
        }
    }
    let protections = limits.protections(&program.enforced);
    drop(program);
    let [stdout, stderr] = streams.finish();
    let overflowed = limits.output.is_some_and(|most| streams.traffic.written.load(Relaxed) > most);
    Ok(Run {
        ending: match ending.map_err(Error::io(format!("wait for {name}")))? {
            Ending::Exited(_) if overflowed => Ending::Stopped(Limit::Output),
            ending => ending,
        },
        stdout,
        stderr,
        stack,
        observed: probe.map(Probe::observed).unwrap_or_default(),
        has_window: probe.is_some_and(Probe::has_window),
        protections,
        had_no_input: !at_terminal && streams.traffic.fed.load(Relaxed) == 0,
    })
}

fn watch(
    program: &mut Confined,
    traffic: &Traffic,
    limits: &Limits,
    interrupted: &AtomicBool,
    wants_notice: impl Fn() -> bool,
) -> io::Result<Ending> {
    let (mut meter, mut is_noticed) = (Meter::new(program.child.id()), false);
    loop {
        if let Some(status) = program.child.try_wait()? {
            return Ok(confine::ending(status));
        }
        if interrupted.load(Relaxed) {
            return Ok(Ending::Interrupted);
        }
        meter.sample(traffic);
        let passed = [
            (Limit::Output, limits.output.is_some_and(|most| traffic.written.load(Relaxed) > most)),
            (Limit::Memory, limits.memory.is_some_and(|most| meter.memory > most)),
            (Limit::Time, limits.time.is_some_and(|most| meter.running > most)),
        ];
        if let Some((limit, _)) = passed.into_iter().find(|&(_, is_passed)| is_passed) {
            return Ok(Ending::Stopped(limit));
        }
        if meter.running > NOTICE_AFTER && !std::mem::replace(&mut is_noticed, true) && wants_notice() {
            eprintln!(
                "\nprecedent: still running. If it should have ended, press Ctrl-C to see where it is."
            );
        }
        thread::sleep(if meter.started.elapsed() < QUIET { POLL } else { POLL * 8 });
    }
}

/// Measures a program's memory, and its time since the last input without the time spent waiting for more.
struct Meter {
    system: System,
    process: Pid,
    started: Instant,
    sampled: Instant,
    last_output: Option<Instant>,
    cpu_millis: u64,
    written: usize,
    fed: usize,
    running: Duration,
    memory: u64,
}

impl Meter {
    fn new(process: u32) -> Self {
        Self {
            system: System::new(),
            process: Pid::from_u32(process),
            started: Instant::now(),
            sampled: Instant::now(),
            last_output: None,
            cpu_millis: 0,
            written: 0,
            fed: 0,
            running: Duration::ZERO,
            memory: 0,
        }
    }

    fn sample(&mut self, traffic: &Traffic) {
        let elapsed = self.sampled.elapsed();
        if elapsed < SAMPLE {
            return;
        }
        self.sampled = Instant::now();
        let cpu_before = self.cpu_millis;
        (self.cpu_millis, self.memory) = self.usage();
        let (written, fed) = (traffic.written.load(Relaxed), traffic.fed.load(Relaxed));
        if std::mem::replace(&mut self.written, written) != written {
            self.last_output = Some(self.sampled);
        }
        let is_busy = u128::from(self.cpu_millis.saturating_sub(cpu_before)) * 15 > elapsed.as_millis();
        let is_talking = self.last_output.is_some_and(|at| at.elapsed() < QUIET);
        if std::mem::replace(&mut self.fed, fed) != fed {
            self.running = Duration::ZERO;
        } else if is_busy || is_talking || traffic.input_ended.load(Relaxed) {
            self.running += elapsed;
        }
    }

    /// CPU time and memory. On Windows, `py` and a virtual environment's python.exe only launch the real one.
    fn usage(&mut self) -> (u64, u64) {
        let own = [self.process];
        let which = if cfg!(windows) { ProcessesToUpdate::All } else { ProcessesToUpdate::Some(&own) };
        let wanted = ProcessRefreshKind::nothing().with_cpu().with_memory().without_tasks();
        self.system.refresh_processes_specifics(which, true, wanted);
        let lineage = |id| std::iter::successors(Some(id), |&id| self.system.process(id)?.parent()).take(4);
        (self.system.processes().values())
            .filter(|process| lineage(process.pid()).any(|id| id == self.process))
            .fold((0, 0), |(cpu, memory), each| (cpu + each.accumulated_cpu_time(), memory + each.memory()))
    }
}
