//! The first sentence of the brief.

use precedent_base::{AgendaKind, words::count};

use crate::{Item, Moment};

const CASCADE: [&str; 5] = [
    "A crowded week: {} within seven days.",
    "{} fall within the next seven days.",
    "Deadlines are piling up: {} in the week ahead.",
    "The week ahead holds {}.",
    "Plan this week with care: {} are close together.",
];

const BUSY: [&str; 5] = [
    "For today: {}.",
    "Worth your attention: {}.",
    "{} to keep in view.",
    "On your list: {}.",
    "Before you start, {} to know.",
];

const CALM: [&str; 5] = [
    "Nothing urgent is known today.",
    "No deadline that Precedent knows of is near.",
    "Nothing known needs you today.",
    "The next seven days hold no known deadline.",
    "A clear day, as far as Precedent knows.",
];

pub(crate) fn opening(items: &[Item], is_cascade: bool, is_blank: bool, moment: &Moment) -> String {
    let deadlines = items.iter().filter(|item| item.kind == AgendaKind::Deadline).count();
    let (choices, number) = match items.len() {
        0 => (CALM, String::new()),
        _ if is_cascade => (CASCADE, count(deadlines, "deadline")),
        all => (BUSY, count(all, "thing")),
    };
    let advice =
        if is_blank { " There is no calendar yet: `precedent calendar add FILE|URL` adds one." } else { "" };
    let opening = moment.pick(&choices).map_or(String::new(), |it| it.replace("{}", &number));
    opening + advice
}
