//! The company's own names. "Does Acme log access?" is "Do you log access?".

use std::collections::BTreeMap;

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
        for data in facts.iter().map(|fact| &fact.data) {
            let text = |key| data[key].as_str().unwrap_or_default();
            let is_name = text("label").to_lowercase().contains("name")
                && ["legal name", "trade name"].map(terms).contains(&terms(text("label")));
            if is_name && data["voice"] == "profile" {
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
        Self(Regex::new(&format!(r"\b(?:{any})\b")).ok().filter(|_| !names.is_empty()))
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
