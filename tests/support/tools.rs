//! A test that lacks a tool says so and passes, but in CI it fails. The crates' own tests include this file too.

use std::{
    env,
    io::{self, Write},
    process::{Command, Stdio},
};

/// Whether a program is on the path, and starts.
pub fn has_tool(program: &str) -> bool {
    let output = Command::new(program).arg("--version").stdin(Stdio::null()).output();
    is_available(output.is_ok_and(|output| output.status.success()), program)
}

pub fn is_available(is_there: bool, what: &str) -> bool {
    if !is_there {
        assert!(env::var_os("CI").is_none(), "this test needs {what}");
        // `eprintln` would be captured, and shown only on a failure.
        writeln!(io::stderr(), "skipping a test that needs {what}").ok();
    }
    is_there
}
