//! What a rule means, for `explain` and for the list of rules.

/// The tutor's rules have pages of their own, with examples.
#[derive(Clone, Copy, Debug)]
pub struct RulePage {
    /// As in [`crate::Finding::rule`].
    pub name: &'static str,
    pub title: &'static str,
    pub why: &'static str,
    /// What to do, in order.
    pub steps: &'static [&'static str],
}

impl RulePage {
    pub fn numbered_steps(self) -> String {
        (1..).zip(self.steps).map(|(number, step)| format!("{number}. {step}")).collect::<Vec<_>>().join("\n")
    }
}
