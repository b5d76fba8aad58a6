//! A session of its own and resource limits, on every Unix.

use std::{
    os::unix::process::{CommandExt, ExitStatusExt},
    process::{Child, Command, ExitStatus},
};

use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, kill_process_group, setrlimit, setsid};

use crate::{Ending, Limit, limits::Limits};

const FILE_BYTES: u64 = 1 << 30;

pub(super) fn prepare(command: &mut Command, limits: &Limits) {
    let wanted = [
        (Resource::Cpu, limits.cpu_time.map(|time| time.as_secs())),
        (Resource::Core, Some(0)),
        (Resource::Fsize, limits.writable.as_ref().and(limits.output).map(|_| FILE_BYTES)),
        // A backstop for one huge allocation between two samples. The JVM cannot start under RLIMIT_AS.
        (Resource::Data, limits.memory.filter(|_| cfg!(target_os = "linux")).map(|bytes| bytes * 4)),
    ];
    let confine = move || {
        // Unlike a mere process group, a new session can still read the terminal that it inherits.
        setsid()?;
        for (resource, most) in wanted {
            let held = getrlimit(resource);
            if most.is_some_and(|most| held.current.is_none_or(|current| most < current)) {
                setrlimit(resource, Rlimit { current: most, ..held })?;
            }
        }
        Ok(())
    };
    // SAFETY: between fork and exec the closure makes plain system calls, and neither allocates nor locks.
    #[expect(unsafe_code)]
    unsafe {
        command.pre_exec(confine);
    }
}

pub(crate) fn ending(status: ExitStatus) -> Ending {
    match status.signal() {
        Some(number) if number == Signal::XCPU.as_raw() => Ending::Stopped(Limit::Time),
        Some(number) => Ending::Exited(128 + number),
        None => Ending::Exited(status.code().unwrap_or(1)),
    }
}

pub(super) struct Group(Pid);

impl Group {
    pub(super) fn of(child: &Child) -> Self {
        Self(Pid::from_child(child))
    }

    pub(super) fn interrupt(&self) -> bool {
        kill_process_group(self.0, Signal::INT).is_ok()
    }

    pub(super) fn end(&mut self) {
        // It fails only if the group is already empty.
        let _ = kill_process_group(self.0, Signal::KILL);
    }
}
