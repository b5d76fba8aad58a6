//! The page on a rule, apart from any finding.

use precedent_base::{RulePage, words::near_misses};
use precedent_explain::Page;
use precedent_tutor::Rule;

const INVALID_SETTINGS: RulePage = RulePage {
    name: "settings/invalid",
    title: "A setting is wrong",
    why: "The file is not valid TOML, or has an unknown key or a value of the wrong type. \
          In an editor, its last good values stay in use.",
    steps: &["Correct the line that the message names."],
};

/// Those of every rule but the tutor's.
pub(super) fn pages() -> impl Iterator<Item = RulePage> {
    [
        precedent_contracts::RULES,
        precedent_promises::RULES,
        precedent_answers::desk::rules::ALL,
        &[INVALID_SETTINGS],
    ]
    .into_iter()
    .flatten()
    .copied()
}

pub(super) fn page_named(name: &str) -> Option<RulePage> {
    pages().find(|rule| rule.name == name || without_prefix(rule.name) == name)
}

fn without_prefix(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// A rule may be named without its prefix. A tutor's rule has a part for each language.
pub fn rule_page(name: &str) -> Option<Page> {
    if let Some(rule @ RulePage { title, why, .. }) = page_named(name) {
        return Some(Page::fixed(
            title,
            format!("# {title}\n\n{why}\n\n## What to do\n\n{}\n", rule.numbered_steps()),
        ));
    }

    let rules: Vec<_> = Rule::named(name).collect();
    let part = |rule: &&Rule| {
        rule.page().replacen(rule.title(), &format!("{} ({:?})", rule.title(), rule.language), 1)
    };
    Some(Page::fixed(rules.first()?.title(), rules.iter().map(part).collect::<Vec<_>>().join("\n\n") + "\n"))
}

pub fn nearest_rule(typed: &str) -> Option<String> {
    let names: Vec<_> =
        pages().map(|rule| rule.name.to_owned()).chain(Rule::all().iter().map(Rule::name)).collect();
    let nearest =
        *near_misses(without_prefix(typed), names.iter().map(|name| without_prefix(name))).first()?;
    names.iter().find(|name| without_prefix(name) == nearest).cloned()
}
