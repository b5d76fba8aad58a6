//! Starting a program under each system's own means of confinement, and ending all that it started.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::{
    io,
    process::{Child, Command, Stdio},
};

#[cfg(unix)]
use self::unix as system;
#[cfg(windows)]
use self::windows as system;
use crate::{Limit, limits::Limits};

pub(crate) use self::system::ending;

/// A running program. Dropping it ends the program and every process in its group.
pub(crate) struct Confined {
    pub child: Child,
    /// Which of the limits on writes and the network hold.
    pub enforced: Vec<Limit>,
    group: system::Group,
}

pub(crate) fn spawn(command: Command, stdin: Stdio, limits: &Limits) -> io::Result<Confined> {
    let start = |mut command: Command| {
        system::prepare(&mut command, limits);
        command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
    };
    #[cfg(target_os = "linux")]
    let (child, enforced) = linux::restricted(limits, || start(command))?;
    #[cfg(target_os = "macos")]
    let (child, enforced) = {
        let (command, enforced) = macos::sandboxed(command, limits);
        (start(command)?, enforced)
    };
    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    let (child, enforced) = (start(command)?, Vec::new());
    Ok(Confined { group: system::Group::of(&child), child, enforced })
}

impl Confined {
    pub(crate) fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Passes Ctrl-C on. False where that cannot be done.
    pub(crate) fn interrupt(&self) -> bool {
        self.group.interrupt()
    }
}

impl Drop for Confined {
    fn drop(&mut self) {
        self.group.end();
        drop(self.child.kill());
        drop(self.child.wait());
    }
}
