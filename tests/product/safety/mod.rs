//! Defaults that must be safe: no pass without a look, no secret stored, no garbled text, and no file lost.

mod clients;
mod files;
mod secrets;
mod text;

use crate::support::{Outcome, Sandbox};

const FORM: &str = "No,Question,Answer\n1,Legal name,\n2,Number of employees?,\n";

/// Runs a command that must end with this status, and say all of these.
#[track_caller]
fn expect(sandbox: &Sandbox, arguments: &[&str], status: i32, parts: &[&str]) -> Outcome {
    let outcome = sandbox.run(arguments);
    assert_eq!(outcome.status, status, "{outcome:#?}");
    for part in parts {
        assert!(
            outcome.stdout.contains(part) || outcome.stderr.contains(part),
            "no {part:?} in {outcome:#?}"
        );
    }
    outcome
}
