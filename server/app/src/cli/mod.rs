//! The commands. Each has a module with its `Arguments` and a `run`.

mod api;
mod check;
mod completions;
mod doctor;
mod excerpt;
mod explain;
mod invocation;
mod memory;
mod output;
mod run;
mod start;
mod tutor;

use std::process::ExitCode;

use invocation::Invocation;
pub(crate) use start::{BAD_INPUT, main};

#[derive(clap::Subcommand)]
enum Command {
    /// Report what is wrong in the workspace
    Check(check::Arguments),
    /// See who uses an API, and what a change to it would break
    Api(api::Arguments),
    /// Run a Python or Java program, or a test command, and get a hint if it fails
    Run(run::Arguments),
    /// Record a failure, see progress, or mute a rule
    #[command(subcommand)]
    Tutor(tutor::Command),
    /// Explain a finding or a rule
    Explain(explain::Arguments),
    /// Answer a question from what is remembered
    Ask(explain::Question),
    /// Look into the memory, forget, export and import
    #[command(subcommand)]
    Memory(memory::Command),
    /// Check the settings, the memory, the interpreters and the LLM
    Doctor,
    /// Print a script that completes commands in a shell
    Completions(completions::Arguments),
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
            Self::Api(arguments) => api::run(cli, arguments),
            Self::Run(arguments) => run::run(cli, arguments),
            Self::Tutor(command) => tutor::run(cli, command),
            Self::Explain(arguments) => explain::run(cli, arguments),
            Self::Ask(question) => explain::ask(cli, question),
            Self::Memory(command) => memory::run(cli, command),
            Self::Doctor => doctor::run(cli),
            Self::Completions(arguments) => completions::run(cli, arguments),
            Self::Lsp { stdio: _ } => crate::lsp::serve(cli.home()?, cli.folder(), cli.today),
        }
    }
}
