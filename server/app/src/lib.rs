//! The front ends: the only crate that knows the command line and the protocols.

mod cli;
mod heap;
mod log;
mod lsp;
mod mcp;

use std::{io, process::ExitCode, thread};

pub fn main() -> ExitCode {
    heap::tune();
    log::start();
    match spawn("main", cli::main).map(thread::JoinHandle::join) {
        Ok(Ok(code)) => code,
        Ok(Err(_panic)) => {
            eprintln!(
                "This is a fault in Precedent, not in your code. Please report it with the text above."
            );
            ExitCode::from(101)
        }
        Err(error) => {
            eprintln!("error: cannot start a thread: {error}");
            ExitCode::from(cli::BAD_INPUT)
        }
    }
}

/// Starts a thread whose stack is large enough for analysis.
fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<thread::JoinHandle<T>> {
    thread::Builder::new().name(name.to_owned()).stack_size(precedent_workspace::STACK_BYTES).spawn(work)
}
