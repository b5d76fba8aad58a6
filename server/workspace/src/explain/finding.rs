//! Gathering the evidence for a finding, whichever feature made it.

use anyhow::anyhow;
use precedent_base::{Finding, Location, RulePage, words::markdown_code};
use precedent_explain::{
    Dossier, Evidence, Section, Topic,
    markdown::{bullets, prose},
};
use precedent_tutor::Rung;

use super::{Draft, contract, mistake, rule};
use crate::{Workspace, tutor::policy_of};

const MOST_RELATED: usize = 6;

impl Workspace {
    /// The finding as an editor shows it now, unsaved edits included.
    pub fn shown_finding(&mut self, id: &str) -> anyhow::Result<Finding> {
        let found = self.diagnostics(|_, all, _| all.into_iter().find(|finding| finding.id == id).cloned());
        found.ok_or_else(|| anyhow!("that finding is no longer there"))
    }

    pub fn draft_explanation(&mut self, finding: &Finding) -> Draft {
        let hint = self.hint(&finding.location.path, &finding.id);
        let context = &self.context;
        let is_untitled = context.buffer(&finding.location.path).is_some_and(|file| file.is_untitled);
        let (purpose, key) = (format!("explain {} {}", finding.rule, finding.id), finding.id.clone());
        let dossier = match &hint {
            Some(hint) => mistake::dossier(context, hint),
            None => contract::of_finding(context, finding).unwrap_or_else(|| any_dossier(finding)),
        };
        let draft = Draft::new(context, dossier, purpose, (!is_untitled).then_some(key));
        if hint.is_some() && policy_of(context, &finding.location.path).highest < Rung::Step {
            return draft.without_model("this project limits how far hints go");
        }
        draft
    }
}

/// For a finding whose feature has nothing more to say. No code is quoted: a settings file may hold a key.
fn any_dossier(finding: &Finding) -> Dossier {
    let mut dossier = Dossier::new(Topic::Other, &finding.message);
    let (help, rule) = (finding.help.as_deref().unwrap_or_default(), rule::page_named(&finding.rule));
    dossier.add(Evidence::observed(
        "finding",
        &format!("{}\n{help}", finding.message),
        &finding.location.place(),
    ));
    let related = finding.related.iter().take(MOST_RELATED);
    for related in related.clone() {
        dossier.add(Evidence::observed("related", &related.message, &related.location.place()));
    }
    let line = |location: &Location, message: &str| {
        format!("{}: {}", markdown_code(&location.place()), prose(message))
    };
    let places = related.map(|related| line(&related.location, &related.message));
    dossier.sections = vec![
        Section::Fixed {
            heading: "Where",
            body: bullets([line(&finding.location, &finding.rule)].into_iter().chain(places)),
        },
        Section::Why { heading: "What it means", body: rule.map(|rule| rule.why.into()).unwrap_or_default() },
        Section::Next {
            heading: "What to do",
            body: rule.map_or_else(|| prose(help), RulePage::numbered_steps),
        },
    ];
    dossier
}
