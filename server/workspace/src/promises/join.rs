//! Where promises meet contracts: who has promised what about a field.

use precedent_base::{Finding, Related, words::markdown_text};
use precedent_contracts::Contracts;
use precedent_promises::{Entry, FieldUse, State, Uses};
use serde_json::json;

use super::Promises;
use crate::Context;

/// An open promise that names a field and a consumer of it.
#[derive(Clone)]
pub(crate) struct Promised {
    api: String,
    field: String,
    entry: Entry,
    related: Option<Related>,
}

impl Promises {
    pub(crate) fn about_fields(&self, context: &Context) -> Vec<Promised> {
        let mut all = Vec::new();
        for promise in
            self.ledger.promises().filter(|it| matches!(it.state, State::Open | State::PossiblyDone))
        {
            let uses = promise.uses(&self.swept.uses);
            let fields: std::collections::BTreeSet<_> = uses.iter().map(|it| (&it.api, &it.field)).collect();
            all.extend(fields.into_iter().map(|(api, field)| {
                let location = promise.main_line().and_then(|event| event.location());
                let related =
                    location.map(|location| Related { location, message: "Promised here".to_owned() });
                Promised {
                    api: api.clone(),
                    field: field.clone(),
                    entry: self.viewer(context).entry(promise),
                    related,
                }
            }));
        }
        all
    }
}

impl Promised {
    pub(crate) fn uses(contracts: &Contracts) -> Uses {
        let convert = |it: precedent_contracts::FieldUse| FieldUse {
            place: it.location.map(|at| (at.path.clone(), at.line())),
            consumer: it.consumer,
            consumer_folder: it.consumer_folder,
            is_consumer_here: it.is_consumer_here,
            api: it.api,
            field: it.field,
            ended: it.ended,
        };
        contracts.field_uses().into_iter().map(convert).collect()
    }

    pub(crate) fn annotate(all: &[Self], finding: &mut Finding) {
        let detail = |key: &str| finding.details.get(key).and_then(|value| value.as_str());
        let about: Vec<_> = all
            .iter()
            .filter(|it| (detail("api"), detail("field")) == (Some(&it.api), Some(&it.field)))
            .collect();
        for promised in &about {
            if !finding.message.contains(&promised.entry.message) {
                let stop = if finding.message.ends_with(['.', '?']) { "" } else { "." };
                finding.message = format!("{}{stop} {}", finding.message, promised.entry.message);
            }
            finding.related.extend(promised.related.clone());
        }
        if !about.is_empty() {
            finding.details.insert("promises".to_owned(), about.iter().map(|it| json!(it.entry)).collect());
        }
    }

    /// The lines to add to the hover of these fields, each of which is an API's name and its own.
    pub(crate) fn hover(all: &[Self], fields: &[(String, String)]) -> String {
        let about =
            all.iter().filter(|it| fields.iter().any(|(api, field)| (api, field) == (&it.api, &it.field)));
        about
            .map(|it| {
                format!("\n\n{}", markdown_text(&format!("{} ({})", it.entry.message, it.entry.source)))
            })
            .collect()
    }
}
