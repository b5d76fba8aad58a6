//! The company's own names. "Does Acme log access?" is "Do you log access?".

use std::collections::{BTreeMap, BTreeSet};

use precedent_memory::Fact;
use regex::Regex;

use super::Ask;
use crate::english::{pattern, terms::terms};

/// So many earlier questions that open with "Does Acme" say whose forms they were.
const FEWEST_MENTIONS: usize = 3;

#[derive(Clone, Debug)]
pub(crate) struct OwnNames(Option<Regex>);

impl OwnNames {
    pub(crate) fn among(facts: &[Fact]) -> Self {
        let (mut names, mut subjects) = (Vec::new(), BTreeMap::new());
        let legal = facts.iter().filter(|it| {
            it.data["voice"] == "profile"
                && it.data["label"]
                    .as_str()
                    .is_some_and(|it| it.len() < 30 && terms(it) == terms("legal name"))
        });
        let stated_names = BTreeSet::from_iter(legal.filter_map(|it| it.data["value"].as_str())).len();
        for data in facts.iter().map(|fact| &fact.data) {
            let text = |key| data[key].as_str().unwrap_or_default();
            let is_name = text("label").to_lowercase().contains("name")
                && ["legal name", "trade name"].map(terms).contains(&terms(text("label")));
            // A note on a supplier has a name for its title too.
            let is_title = text("label") == "Company name" && text("title").starts_with(text("value"));
            if is_name && data["voice"] == "profile" && (!is_title || stated_names == 1) {
                let affix = pattern!(
                    r"(?i)^M/s\.? |(?:,? (?:ltd|limited|inc|llc|llp|plc|gmbh|pvt|private|corp)\b\.?)+$"
                );
                names.extend([text("value").to_owned(), affix.replace_all(text("value"), "").into_owned()]);
            }
            if let Some(found) =
                pattern!(r"^(?:Does|Has|Will) ([A-Z][a-z]\w+) [a-z]").captures(text("question"))
            {
                *subjects.entry(found[1].to_owned()).or_insert(0) += 1;
            }
        }
        let most_named = subjects
            .into_iter()
            .filter(|(_, mentions)| *mentions >= FEWEST_MENTIONS)
            .max_by_key(|(_, mentions)| *mentions);
        names.extend(most_named.map(|(name, _)| name));
        names.retain(|name| name.len() > 2);
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));
        let any = Vec::from_iter(names.iter().map(|name| regex::escape(name))).join("|");
        Self((!names.is_empty()).then(|| Regex::new(&format!(r"\b(?:{any})\b")).ok()).flatten())
    }

    /// Why a file that names these companies may be another's.
    pub(crate) fn doubt_about(&self, companies: &[String]) -> Option<String> {
        let is_own = |name: &String| {
            self.0.as_ref().is_some_and(|own| own.is_match(name) || own.is_match(&in_title_case(name)))
        };
        let other = companies.first().filter(|_| !companies.iter().any(is_own))?;
        Some(format!("it names {other}, which is not known to be your company"))
    }

    pub(crate) fn ask(&self, question: &str, context: &str) -> Ask {
        let plain = |text: &str| {
            self.0
                .as_ref()
                .map_or_else(|| text.to_owned(), |name| name.replace_all(text, "your company").into_owned())
        };
        // "The vendor" is whoever fills the form in, and so is the one in "Vendor address".
        let role = pattern!(
            r"(?i)\bthe (?:vendor|supplier|contractor)\b|^(?:vendor|supplier|contractor)(?:['’]s)? (name|address|phone|telephone|e-?mail|website|contact)\b"
        );
        Ask::new(role.replace_all(&plain(question), "your company $1").trim_end(), &plain(context))
    }
}

/// Certificates print names in capitals.
fn in_title_case(name: &str) -> String {
    pattern!(r"\B\w+").replace_all(name, |found: &regex::Captures<'_>| found[0].to_lowercase()).into_owned()
}
