//! The commands of `workspace/executeCommand`. docs/editors.md gives their arguments.

use super::{command::Command, requests};

pub(super) const ALL: &[Command] = &[
    Command::after_rescan("precedent.refresh", requests::refreshed),
    Command::at_once(requests::SHOW_LOCATIONS, requests::show_locations),
];
