//! The page on a rule, apart from any finding.

use precedent_base::words::near_misses;
use precedent_explain::Page;
use precedent_tutor::{RULE_PREFIX, Rule};

/// A tutor's rule may be named without its prefix. It has a part for each language.
pub fn rule_page(name: &str) -> Option<Page> {
    let rules: Vec<_> = Rule::named(name).collect();
    let part = |rule: &&Rule| {
        rule.page().replacen(rule.title(), &format!("{} ({:?})", rule.title(), rule.language), 1)
    };
    Some(Page::fixed(rules.first()?.title(), rules.iter().map(part).collect::<Vec<_>>().join("\n\n") + "\n"))
}

pub fn nearest_rule(typed: &str) -> Option<String> {
    let near = near_misses(typed.trim_start_matches(RULE_PREFIX), Rule::all().iter().map(|rule| rule.kind));
    near.first().map(|kind| format!("{RULE_PREFIX}{kind}"))
}
