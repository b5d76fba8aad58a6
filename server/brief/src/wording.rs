//! The brief as text.

use std::fmt;

use precedent_base::words::count;

use crate::{Brief, Why};

// Each list has a length that shares no factor with seven, so a weekday does not keep its opening.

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
