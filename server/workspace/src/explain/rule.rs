//! The page on a rule, apart from any finding.

use precedent_base::words::near_misses;
use precedent_explain::Page;
use precedent_tutor::Rule;

use super::api_rules::ApiRule;

/// A rule may be named without its prefix. A tutor's rule has a part for each language.
pub fn rule_page(name: &str) -> Option<Page> {
    if let Some(rule @ ApiRule { title, why, .. }) = ApiRule::named(name) {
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
    fn bare(name: &str) -> &str {
        name.rsplit('/').next().unwrap_or(name)
    }
    let names: Vec<_> =
        ApiRule::all().map(|rule| rule.name.to_owned()).chain(Rule::all().iter().map(Rule::name)).collect();
    let nearest = *near_misses(bare(typed), names.iter().map(|name| bare(name))).first()?;
    names.iter().find(|name| bare(name) == nearest).cloned()
}
