//! `sandbox-exec`: writes only in the given folders, and no TCP. It is deprecated, so it is tried first.

use std::{
    ffi::OsString,
    process::{Command, Stdio},
};

use crate::{Limit, limits::Limits};

const SANDBOX: &str = "/usr/bin/sandbox-exec";

pub(super) fn sandboxed(command: Command, limits: &Limits) -> (Command, Vec<Limit>) {
    let (mut profile, mut enforced) = (String::from("(version 1)(allow default)"), Vec::new());
    let mut options: Vec<OsString> = Vec::new();
    if let Some(folders) = &limits.writable {
        // Windows and menus keep caches under /private/var/folders.
        profile +=
            r#"(deny file-write*)(allow file-write* (subpath "/dev") (subpath "/private/var/folders"))"#;
        for (number, folder) in folders.iter().enumerate() {
            // As a parameter, a path needs no quoting. It must be canonical to match.
            profile += &format!(r#"(allow file-write* (subpath (param "W{number}")))"#);
            let mut parameter = OsString::from(format!("W{number}="));
            parameter.push(folder.canonicalize().unwrap_or_else(|_| folder.clone()));
            options.extend(["-D".into(), parameter]);
        }
        enforced.push(Limit::Writes);
    }
    if limits.deny_connections {
        profile += r#"(deny network-outbound (remote tcp "*:*"))"#;
        if let Some(port) = limits.debugger_port {
            profile += &format!(r#"(allow network-outbound (remote tcp "localhost:{port}"))"#);
        }
        enforced.push(Limit::Network);
    }
    if limits.deny_listening {
        profile += r#"(deny network-bind (local tcp "*:*"))"#;
    }
    options.extend(["-p".into(), profile.into()]);
    let trial = || Command::new(SANDBOX).args(&options).arg("/usr/bin/true").stderr(Stdio::null()).status();
    if enforced.is_empty() || !trial().is_ok_and(|status| status.success()) {
        return (command, Vec::new());
    }
    let mut wrapped = Command::new(SANDBOX);
    wrapped.args(&options).arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => wrapped.env(name, value),
            None => wrapped.env_remove(name),
        };
    }
    if let Some(folder) = command.get_current_dir() {
        wrapped.current_dir(folder);
    }
    (wrapped, enforced)
}
