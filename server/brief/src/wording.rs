//! The brief as text.

use std::fmt;

use precedent_base::{AgendaKind, words::count};

use crate::{Brief, Item, Moment, Why};

// Each list has a length that shares no factor with seven, so a weekday does not keep its opening.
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

impl Brief {
    /// All but the opening.
    pub fn body(&self) -> String {
        let ids = self
            .items
            .iter()
            .map(|it| &it.id)
            .chain(self.suggestions.iter().chain(&self.plans).map(|it| &it.id));
        let width = ids.map(String::len).max().unwrap_or(0);
        let line = |id: &str, text: &str, source: &str| format!("  {id:width$}  {text}  [{source}]\n");
        let mut items: String = self.items.iter().map(|it| line(&it.id, &it.text, &it.source)).collect();
        if self.more > 0 {
            items += &format!("  and {} more: `precedent brief --all`\n", self.more);
        }
        let plans = self.plans.iter().map(|it| line(&it.id, &it.text, &it.source)).collect();
        let suggestions = self
            .suggestions
            .iter()
            .map(|it| line(&it.id, &it.text, &it.source) + &format!("  {:width$}  {}.\n", "", it.why));
        let sections: [(&str, String); 5] = [
            ("", items),
            ("Planned\n", plans),
            ("Suggestions\n", suggestions.collect()),
            ("Tip: ", self.tip.iter().map(|tip| format!("{tip}\n")).collect()),
            ("", self.notes.iter().map(|note| format!("Note: {note}\n")).collect()),
        ];
        sections
            .iter()
            .filter(|(_, body)| !body.is_empty())
            .map(|(heading, body)| format!("\n{heading}{body}"))
            .collect()
    }
}

impl fmt::Display for Brief {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.opening, self.body())
    }
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\nOn offer: {}", self.profile, count(self.considered, "suggestion"))?;
        for step in &self.filters {
            if step.changes.is_empty() {
                writeln!(f, "  {:11}changed nothing", step.filter)?;
            }
            for (index, change) in step.changes.iter().enumerate() {
                let (name, verb) = (
                    if index == 0 { step.filter } else { "" },
                    if step.filter == "drift" { "rescored" } else { "removed" },
                );
                writeln!(
                    f,
                    "  {name:11}{verb} {} {} ({}): {}",
                    change.id, change.title, change.when, change.reason
                )?;
            }
        }
        if !self.dismissed.is_empty() {
            writeln!(f, "\nDismissed; `precedent brief undo ID` brings one back")?;
        }
        self.dismissed.iter().try_for_each(|line| writeln!(f, "  {line}"))
    }
}
