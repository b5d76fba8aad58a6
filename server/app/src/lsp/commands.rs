//! The commands of `workspace/executeCommand`. docs/protocol.md gives their arguments.

use super::{api, brief, command::Command, recall, requests, tutor, views};

pub(super) const ALL: &[Command] = &[
    Command::after_rescan("precedent.refresh", requests::refreshed),
    Command::at_once(requests::SHOW_LOCATIONS, requests::show_locations),
    Command::with_index(precedent_workspace::explain::EXPLAIN_COMMAND, recall::explain),
    Command::with_index("precedent.ask", recall::ask),
    Command::with_index("precedent.analyze", api::analyze),
    Command::with_index("precedent.remember", api::remember),
    Command::with_index(precedent_workspace::brief::BRIEF_COMMAND, brief::page),
    Command::with_index(precedent_workspace::brief::REACT_COMMAND, brief::react),
    Command::at_once("precedent.profile", brief::profile),
    Command::at_once("precedent.calendar.add", brief::add_calendar),
    Command::at_once("precedent.calendar.deadline", brief::add_deadline),
    Command::with_index("precedent.view", views::view),
    Command::at_once(precedent_workspace::views::FACT_PAGE_COMMAND, views::fact_page),
    Command::at_once("precedent.memory.list", recall::list),
    Command::at_once("precedent.memory.search", recall::search),
    Command::at_once("precedent.memory.show", recall::show_memory),
    Command::at_once("precedent.memory.forget", recall::forget),
    Command::at_once("precedent.memory.log", recall::log),
    Command::at_once(precedent_workspace::tutor::RUN_COMMAND, tutor::run),
    Command::at_once("precedent.record", tutor::record),
    Command::at_once(precedent_workspace::tutor::NEXT_HINT_COMMAND, tutor::next_hint),
    Command::at_once(precedent_workspace::tutor::DISMISS_COMMAND, tutor::dismiss),
    Command::at_once(precedent_workspace::tutor::MUTE_COMMAND, tutor::mute),
    Command::at_once("precedent.tutor.progress", tutor::progress),
    Command::at_once("precedent.doctor", recall::doctor),
];
