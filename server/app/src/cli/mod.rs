//! The commands. Each has a module with its `Arguments` and a `run`.

mod annotations;
mod answers;
mod api;
mod brief;
mod calendar;
mod check;
mod completions;
mod doctor;
mod excerpt;
mod explain;
mod indexing;
mod input;
mod invocation;
mod memory;
mod output;
mod profile;
mod promises;
mod run;
mod start;
mod tutor;

use std::process::ExitCode;

use invocation::Invocation;
pub(crate) use start::{BAD_INPUT, main};

#[derive(clap::Subcommand)]
enum Command {
    /// Show the few things that need you today
    Brief(brief::Arguments),
    /// Report what is wrong in the workspace
    Check(check::Arguments),
    /// See who uses an API, and what a change to it would break
    Api(api::Arguments),
    /// Run a Python or Java program, or a test command, and get a hint if it fails
    Run(run::Arguments),
    /// Record a failure, see progress, or mute a rule
    #[command(subcommand)]
    Tutor(tutor::Command),
    /// Keep track of who owes what by when, from notes and TODO comments
    #[command(subcommand)]
    Promises(promises::Command),
    /// Fill in questionnaires from memory, with proof for each answer
    #[command(subcommand)]
    Answers(answers::Command),
    /// Explain a finding or a rule
    Explain(explain::Arguments),
    /// List the rules of every feature
    Rules,
    /// Answer a question from what is remembered; with none, show the brief
    Ask(explain::Question),
    /// Add calendars and deadlines, and list what is in them
    Calendar(calendar::Arguments),
    /// State your interests and clubs, and correct what was inferred
    Profile(profile::Arguments),
    /// Look into the memory, forget, export and import
    Memory(memory::Arguments),
    /// Check the settings, the memory, the interpreters and the LLM
    Doctor,
    /// Print a script that completes commands in a shell
    Completions(completions::Arguments),
    /// Serve a coding agent over standard input and output, by the Model Context Protocol
    Mcp,
    /// Serve an editor over standard input and output
    Lsp {
        /// Accepted because some editors pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
}

impl Command {
    fn run(self, cli: &Invocation) -> anyhow::Result<ExitCode> {
        let has_findings =
            matches!(&self, Self::Check(_)) || matches!(&self, Self::Api(api) if api.is_diff());
        anyhow::ensure!(
            has_findings || !cli.is_for_code_host(),
            "only `check` and `api diff` take --format sarif, github or markdown"
        );
        match self {
            Self::Brief(arguments) => brief::run(cli, arguments),
            Self::Check(arguments) => check::run(cli, arguments),
            Self::Api(arguments) => api::run(cli, arguments),
            Self::Run(arguments) => run::run(cli, arguments),
            Self::Tutor(command) => tutor::run(cli, command),
            Self::Promises(command) => promises::run(cli, command),
            Self::Answers(command) => answers::run(cli, command),
            Self::Explain(arguments) => explain::run(cli, arguments),
            Self::Rules => cli.print(&precedent_workspace::explain::RuleList::all()),
            Self::Ask(question) => explain::ask(cli, question),
            Self::Calendar(arguments) => calendar::run(cli, arguments),
            Self::Profile(arguments) => profile::run(cli, arguments),
            Self::Memory(arguments) => memory::run(cli, arguments),
            Self::Doctor => doctor::run(cli),
            Self::Completions(arguments) => completions::run(cli, arguments),
            Self::Mcp => crate::mcp::serve(cli.workspace()?),
            Self::Lsp { stdio: _ } => crate::lsp::serve(cli.home()?, cli.folder(), cli.today),
        }
    }
}
