//! The `precedent` program.

fn main() -> std::process::ExitCode {
    precedent_app::main()
}
