//! Landlock: writes only in the given folders, and no TCP.

use std::{io, path::PathBuf, process::Child, thread};

use landlock::{
    ABI, AccessFs, AccessNet, NetPort, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, RulesetStatus,
    path_beneath_rules,
};

use crate::{Limit, limits::Limits};

/// What ordinary programs write to: `multiprocessing` needs shared memory, and games need graphics and sound.
const DEVICES: [&str; 7] =
    ["/dev/null", "/dev/zero", "/dev/tty", "/dev/pts", "/dev/shm", "/dev/dri", "/dev/snd"];

/// Landlock binds a thread and what it starts, so a thread of its own leaves the rest of this process free.
pub(super) fn restricted(
    limits: &Limits,
    start: impl FnOnce() -> io::Result<Child> + Send,
) -> io::Result<(Child, Vec<Limit>)> {
    let confined = || {
        let holds =
            |status| matches!(status, Ok(RulesetStatus::FullyEnforced | RulesetStatus::PartiallyEnforced));
        let mut enforced = Vec::new();
        if limits.writable.as_deref().is_some_and(|folders| holds(restrict_writes(folders))) {
            enforced.push(Limit::Writes);
        }
        if limits.deny_connections && holds(restrict_network(limits)) {
            enforced.push(Limit::Network);
        }
        Ok((start()?, enforced))
    };
    thread::scope(|scope| scope.spawn(confined).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn restrict_writes(folders: &[PathBuf]) -> Result<RulesetStatus, RulesetError> {
    let writes = AccessFs::from_write(ABI::V3);
    let ruleset = Ruleset::default().handle_access(writes)?.create()?;
    let ruleset = ruleset.add_rules(path_beneath_rules(folders, writes))?;
    Ok(ruleset.add_rules(path_beneath_rules(DEVICES, writes))?.restrict_self()?.ruleset)
}

fn restrict_network(limits: &Limits) -> Result<RulesetStatus, RulesetError> {
    let mut ruleset = Ruleset::default().handle_access(AccessNet::ConnectTcp)?;
    if limits.deny_listening {
        ruleset = ruleset.handle_access(AccessNet::BindTcp)?;
    }
    let debugger =
        limits.debugger_port.map(|port| Ok::<_, RulesetError>(NetPort::new(port, AccessNet::ConnectTcp)));
    Ok(ruleset.create()?.add_rules(debugger)?.restrict_self()?.ruleset)
}
