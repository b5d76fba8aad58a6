//! The commands. Each has a module with its `Arguments` and a `run`.

mod check;
mod excerpt;
mod invocation;
mod output;
mod start;

use std::process::ExitCode;

use invocation::Invocation;
pub(crate) use start::{BAD_INPUT, main};

#[derive(clap::Subcommand)]
enum Command {
    /// Report what is wrong in the workspace
    Check(check::Arguments),
    /// Serve an editor over standard input and output
    Lsp {
        /// Accepted because some editors pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
}

impl Command {
    fn run(self, cli: &Invocation) -> anyhow::Result<ExitCode> {
        match self {
            Self::Check(arguments) => check::run(cli, arguments),
            Self::Lsp { stdio: _ } => crate::lsp::serve(cli.home()?, cli.folder(), cli.today),
        }
    }
}
