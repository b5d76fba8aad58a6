//! Every rule of every feature, for `precedent rules`.

use std::fmt;

use precedent_tutor::Rule;
use serde::Serialize;

use super::rule;

#[derive(Serialize)]
pub struct RuleList {
    rules: Vec<Listed>,
}

#[derive(Serialize)]
struct Listed {
    rule: String,
    /// Only a tutor's rule has one, and it is listed once for each.
    language: Option<String>,
    title: &'static str,
    /// The first paragraph of its page.
    summary: String,
}

impl RuleList {
    pub fn all() -> Self {
        let general = rule::pages().map(|rule| Listed {
            rule: rule.name.to_owned(),
            language: None,
            title: rule.title,
            summary: rule.why.to_owned(),
        });
        let of_tutor = Rule::all().iter().map(|rule| Listed {
            rule: rule.name(),
            language: Some(rule.language_name()),
            title: rule.title(),
            summary: rule.concept(),
        });
        let mut rules: Vec<_> = general.chain(of_tutor).collect();
        rules.sort_by(|one, other| (&one.rule, &one.language).cmp(&(&other.rule, &other.language)));
        Self { rules }
    }
}

impl fmt::Display for RuleList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.rules.iter().map(|listed| listed.rule.len()).max().unwrap_or_default();
        for Listed { rule, language, title, .. } in &self.rules {
            let language = language.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
            writeln!(f, "{rule:width$}  {title}{language}")?;
        }
        write!(f, "\n`precedent explain RULE` says more about one.")
    }
}
