//! `precedent doctor`: what is wrong with the set-up, and what to do about it.

use std::{process::ExitCode, sync::atomic::AtomicBool};

use precedent_workspace::Options;

use super::Invocation;

pub(super) fn run(cli: &Invocation) -> anyhow::Result<ExitCode> {
    let mut workspace = cli.open(cli.folder(), Options::default())?;
    workspace.read_all_settings();
    let diagnosis = workspace.start_examination().run(&AtomicBool::new(false));
    cli.print(&diagnosis)?;
    Ok(ExitCode::from(u8::from(!diagnosis.ok)))
}
