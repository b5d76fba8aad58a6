//! Explanations and answers. Each gathers its evidence at once, and leaves the slow call to a [`Draft`].

mod contract;
mod draft;
mod finding;
mod mistake;
mod pages;
mod question;
mod rule;
mod rule_list;

pub use draft::{Draft, Preview, Written};
pub(crate) use pages::{all_pages_folders, pages_folder};
use precedent_base::Finding;
pub use precedent_explain::{Page, markdown::prose};
pub use rule::{nearest_rule, rule_page};
pub use rule_list::RuleList;
use serde_json::json;

use crate::{Action, Command, Context, Feature, File};

pub const EXPLAIN_COMMAND: &str = "precedent.explain";

/// Offers "Explain" on every finding.
#[derive(Default)]
pub(crate) struct Explainer;

impl Feature for Explainer {
    fn refresh(&mut self, context: &Context) {
        // Opening the memory notes whose it is, which is how it is found again after a move.
        context.memory.outside_version().ok();
    }

    fn actions(&mut self, _: &Context, _: &File, finding: &Finding) -> Vec<Action> {
        // Several findings can share a line, so the title says which this is.
        let title = format!("Explain {}", finding.rule);
        vec![Action::Command(Command { title, name: EXPLAIN_COMMAND, arguments: json!({"id": finding.id}) })]
    }
}
