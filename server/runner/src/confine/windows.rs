//! A Job Object, which ends every process of the program when it is closed.

use std::{
    os::windows::{io::AsRawHandle, process::CommandExt},
    process::{Child, Command, ExitStatus},
};

use win32job::{ExtendedLimitInfo, Job};

use crate::{Ending, limits::Limits};

/// Ctrl-C then reaches only the runner, which asks where the program is before ending it.
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

pub(super) fn prepare(command: &mut Command, _: &Limits) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

pub(crate) fn ending(status: ExitStatus) -> Ending {
    Ending::Exited(status.code().unwrap_or(1))
}

pub(super) struct Group(Option<Job>);

impl Group {
    pub(super) fn of(child: &Child) -> Self {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close()).ok();
        Self(job.filter(|job| job.assign_process(child.as_raw_handle() as isize).is_ok()))
    }

    pub(super) fn interrupt(&self) -> bool {
        false
    }

    pub(super) fn end(&mut self) {
        self.0 = None;
    }
}
