//! The tutor, with real interpreters.

mod runs;
mod slips;
mod stories;

fn has_python() -> bool {
    crate::support::has_tool(if cfg!(windows) { "py" } else { "python3" })
}
