//! The commands of `workspace/executeCommand`. docs/protocol.md gives their arguments.

mod answers;
mod api;
mod asking;
mod brief;
mod editing;
mod memory;
mod pages;
mod promises;
mod tutor;
mod views;

use super::{
    call::Command,
    convert::{APPLY_EDIT, SHOW_LOCATIONS},
};

pub(super) const ALL: &[Command] = &[
    Command::after_rescan("precedent.refresh", editing::refreshed),
    Command::at_once(SHOW_LOCATIONS, editing::show_locations),
    Command::at_once(APPLY_EDIT, editing::apply_edit),
    Command::with_index(precedent_workspace::explain::EXPLAIN_COMMAND, asking::explain),
    Command::with_index("precedent.ask", asking::ask),
    Command::with_index("precedent.analyze", api::analyze),
    Command::with_index("precedent.remember", api::remember),
    Command::with_index(precedent_workspace::api::RENAME_COMMAND, api::rename),
    Command::with_index("precedent.map", api::map),
    Command::with_index(precedent_workspace::api::WAIVE_COMMAND, api::waive),
    Command::with_index(precedent_workspace::brief::BRIEF_COMMAND, brief::page),
    Command::with_index(precedent_workspace::brief::REACT_COMMAND, brief::react),
    Command::at_once("precedent.profile", brief::profile),
    Command::at_once("precedent.calendar.add", brief::add_calendar),
    Command::at_once("precedent.calendar.deadline", brief::add_deadline),
    Command::with_index("precedent.view", views::view),
    Command::at_once(precedent_workspace::views::FACT_PAGE_COMMAND, views::fact_page),
    Command::at_once("precedent.memory.list", memory::list),
    Command::at_once("precedent.memory.search", memory::search),
    Command::at_once("precedent.memory.show", memory::show),
    Command::at_once("precedent.memory.forget", memory::forget),
    Command::at_once("precedent.memory.log", memory::log),
    Command::at_once(precedent_workspace::tutor::RUN_COMMAND, tutor::run),
    Command::at_once("precedent.record", tutor::record),
    Command::at_once(precedent_workspace::tutor::NEXT_HINT_COMMAND, tutor::next_hint),
    Command::at_once(precedent_workspace::tutor::DISMISS_COMMAND, tutor::dismiss),
    Command::at_once(precedent_workspace::tutor::MUTE_COMMAND, tutor::mute),
    Command::at_once("precedent.tutor.progress", tutor::progress),
    Command::with_index(precedent_workspace::promises::ADD_COMMAND, promises::add),
    Command::at_once(precedent_workspace::promises::MARK_COMMAND, promises::mark),
    Command::at_once(precedent_workspace::promises::PAGE_COMMAND, promises::page),
    Command::with_index("precedent.promises.list", promises::list),
    Command::with_index("precedent.promises.brief", promises::brief),
    Command::at_once("precedent.answers.learn", answers::learn),
    Command::at_once(precedent_workspace::answers::FILL_COMMAND, answers::fill),
    Command::at_once(precedent_workspace::answers::APPROVE_COMMAND, answers::approve),
    Command::at_once(precedent_workspace::answers::WRITE_COMMAND, answers::write),
    Command::at_once("precedent.answers.note", answers::note),
    Command::at_once("precedent.doctor", memory::doctor),
];
