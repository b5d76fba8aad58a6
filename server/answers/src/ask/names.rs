//! The company's own names. "Does Acme log access?" is "Do you log access?".

use std::collections::{BTreeMap, BTreeSet};

use precedent_memory::Fact;
use regex::Regex;

use super::Ask;
use crate::{
    english::{headings, pattern, terms::terms},
    source::spelt_out,
    store::file_of,
};

/// So many earlier questions that open with "Does Acme" say whose forms they were.
const FEWEST_MENTIONS: usize = 3;

#[derive(Clone, Debug)]
pub(crate) struct OwnNames {
    any: Option<Regex>,
    /// The files that give another company's name as their own, with that name.
    pub(crate) of_others: BTreeMap<String, String>,
}

/// A name that a file gives as its company's.
struct Stated<'f> {
    file: &'f str,
    name: &'f str,
    is_in_profile: bool,
}

impl<'f> Stated<'f> {
    fn of(fact: &'f Fact, label: &str) -> Option<Self> {
        let text = |key| fact.data[key].as_str().unwrap_or_default();
        let (asked, name) = match text("voice") {
            "profile" => (text("label"), text("value")),
            "" if text("context").is_empty() => (text("question"), text("answer")),
            _ => return None,
        };
        let mut above = fact.data["headings"].as_array().into_iter().flatten().filter_map(|it| it.as_str());
        let is_named =
            asked.len() < 50 && terms(asked) == terms(label) && !above.any(headings::names_a_party);
        let file = Some(file_of(&fact.key)).filter(|file| is_named && !file.is_empty())?;
        let title = format!("{} {}", spelt_out(file), text("title"));
        Some(Self {
            file,
            name,
            is_in_profile: headings::names_a_profile(&title) && !headings::names_a_party(&title),
        })
    }

    /// "Acme" is "Acme Software Ltd".
    fn is_alike(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| format!("{} ", bare(it.name).to_lowercase()));
        own.starts_with(&others) || others.starts_with(&own)
    }
}

fn bare(name: &str) -> String {
    let affix = pattern!(r"(?i)^M/s\.? |(?:,? (?:ltd|limited|inc|llc|llp|plc|gmbh|pvt|private|corp)\b\.?)+$");
    affix.replace_all(name, "").into_owned()
}

impl OwnNames {
    pub(crate) fn among(facts: &[Fact]) -> Self {
        let stated = Vec::from_iter(facts.iter().filter_map(|fact| Stated::of(fact, "legal name")));
        // Where files give different names, a profile's wins, and then the one that most files mention.
        let mut mentions = BTreeMap::new();
        let mut weight = |it: &Stated<'_>| {
            let files = *mentions.entry(bare(it.name)).or_insert_with_key(|name| {
                let holders = facts.iter().filter(|fact| fact.text.contains(name.as_str()));
                BTreeSet::from_iter(holders.map(|fact| file_of(&fact.key))).len()
            });
            (it.is_in_profile, files)
        };
        let weights = Vec::from_iter(stated.iter().map(&mut weight));
        let best =
            Vec::from_iter(stated.iter().zip(&weights).filter(|(_, it)| Some(*it) == weights.iter().max()));
        let is_own =
            |it: &&Stated<'_>| best.iter().all(|(first, _)| it.is_alike(first) || it.file == first.file);
        let own_files = BTreeSet::from_iter(stated.iter().filter(is_own).map(|it| it.file));
        let others = stated.iter().filter(|it| !own_files.contains(it.file));
        let of_others = BTreeMap::from_iter(others.map(|it| (it.file.to_owned(), it.name.to_owned())));
        let traded = facts.iter().filter_map(|fact| Stated::of(fact, "trade name"));
        let traded = traded.filter(|it| !of_others.contains_key(it.file)).map(|it| it.name);
        let names = stated.iter().filter(is_own).map(|it| it.name).chain(traded);
        let mut names = Vec::from_iter(names.flat_map(|name| [name.to_owned(), bare(name)]));
        names.extend(most_asked_about(facts));
        names.retain(|name| name.len() > 2);
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));
        let any = Vec::from_iter(names.iter().map(|name| regex::escape(name))).join("|");
        Self { any: Regex::new(&format!(r"\b(?:{any})\b")).ok().filter(|_| !names.is_empty()), of_others }
    }

    pub(crate) fn are_known(&self) -> bool {
        self.any.is_some()
    }

    pub(crate) fn removed_from(&self, text: &str) -> String {
        self.replaced(text, "")
    }

    fn replaced(&self, text: &str, with: &str) -> String {
        self.any.as_ref().map_or_else(|| text.to_owned(), |name| name.replace_all(text, with).into_owned())
    }

    /// Why a file that names these companies may be another's.
    pub(crate) fn doubt_about(&self, companies: &[String]) -> Option<String> {
        let is_own = |name: &String| {
            self.any.as_ref().is_some_and(|own| own.is_match(name) || own.is_match(&in_title_case(name)))
        };
        let other = companies.first().filter(|_| !companies.iter().any(is_own))?;
        Some(format!("it names {other}, which is not known to be your company"))
    }

    pub(crate) fn ask(&self, question: &str, context: &str) -> Ask {
        let plain = |text: &str| self.replaced(text, "your company");
        // "The vendor" is whoever fills the form in, and so is the one in "Vendor address".
        let role = pattern!(
            r"(?i)\bthe (?:vendor|supplier|contractor)\b|^(?:vendor|supplier|contractor)(?:['’]s)? (name|address|phone|telephone|e-?mail|website|contact)\b"
        );
        Ask::new(role.replace_all(&plain(question), "your company $1").trim_end(), &plain(context))
    }
}

fn most_asked_about(facts: &[Fact]) -> Option<String> {
    let mut subjects = BTreeMap::new();
    for question in facts.iter().filter_map(|fact| fact.data["question"].as_str()) {
        if let Some(found) = pattern!(r"^(?:Does|Has|Will) ([A-Z][a-z]\w+) [a-z]").captures(question) {
            *subjects.entry(found[1].to_owned()).or_insert(0) += 1;
        }
    }
    let most_named = subjects.into_iter().max_by_key(|(_, mentions)| *mentions);
    most_named.filter(|(_, mentions)| *mentions >= FEWEST_MENTIONS).map(|(name, _)| name)
}

/// Certificates print names in capitals.
fn in_title_case(name: &str) -> String {
    pattern!(r"\B\w+").replace_all(name, |found: &regex::Captures<'_>| found[0].to_lowercase()).into_owned()
}
