//! What a question asks for.

pub(crate) mod coverage;
mod likeness;
pub(crate) mod names;

use std::collections::BTreeSet;

use serde::Serialize;

use crate::{
    english::{
        claims::standards,
        headings::{self, OTHERS, is_own},
        pattern,
        periods::{self, Period},
        sentences,
        terms::{Terms, Words, stems, telling, terms},
    },
    form::wording,
};

/// Labels that mean nothing until a heading says whose they are.
pub(crate) static GENERIC: Words = Words::new(
    "name address phone mobile email website date year amount type location city country postcode designation \
     title status contact person number expiry count owner version description scope duration branch registration",
);
/// What is asked for beside a document or a yes.
pub(crate) static ASIDE: Words = Words::new(
    "yes attach attachment enclose upload submit send share copy copies scan scanned evidence proof document \
     documentation supporting latest recent most self attested certificate",
);

const MOST_FIELD_TERMS: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Field,
    Document,
    YesNo,
    Figures,
    Text,
}

#[derive(Clone, Debug)]
pub(crate) struct Ask {
    pub(crate) text: String,
    pub(crate) context: String,
    pub(crate) kind: Kind,
    /// Of the question, its context and any follow-up.
    pub(crate) terms: Terms,
    /// Those that only a follow-up such as "If yes, until when?" adds.
    pub(crate) follow_up: Terms,
    /// As `terms`, without the words that name years.
    pub(crate) subject: Terms,
    /// Before synonyms, to choose between labels that are otherwise equal.
    pub(crate) literal: Terms,
    pub(crate) periods: Vec<Period>,
    /// How many of the last years it asks about.
    pub(crate) window: Option<usize>,
    pub(crate) standards: BTreeSet<String>,
    pub(crate) wants_attachment: bool,
    /// In months, for a document that must be "not older than one year".
    pub(crate) greatest_age: Option<i64>,
}

impl Ask {
    pub(crate) fn new(text: &str, context: &str) -> Self {
        let plain = without_asides(text);
        let mut parts = sentences(&plain).into_iter();
        let lead = parts.next().unwrap_or_default();
        let (follow_ups, rest): (Vec<_>, Vec<_>) =
            parts.partition(|it| it.starts_with("If ") || wording::is_request(it));
        let condition = pattern!(r#"(?i)^if ["'“]?(?:yes|so|no|not|any|applicable)\b\W*"#);
        let main = format!("{} {}", condition.replace(lead, ""), rest.join(" "));
        let is_whole = wording::follows_up(text) || headings::names_a_party(context);
        let about = Terms::from_iter(telling(context).into_iter().filter(|it| is_whole || !is_own(it)));
        let follow_up: Terms = follow_ups.iter().flat_map(|it| telling(&condition.replace(it, ""))).collect();
        let mut all = if about.is_empty() { terms(&main) } else { &telling(&main) | &about };
        let follow_up = &ASIDE.taken_from(&follow_up) - &all;
        all.extend(follow_up.iter().cloned());

        let (greatest_age, rest) = periods::greatest_age(&main);
        let (window, rest) = periods::window(&rest);
        let (periods, rest) = periods::split(&rest);
        let wants_attachment = wants_attachment(text);
        let kind = if is_yes_or_no(text, main.trim()) {
            Kind::YesNo
        } else if wants_attachment {
            Kind::Document
        } else if window.is_some() || !periods.is_empty() {
            Kind::Figures
        } else if all.len() > MOST_FIELD_TERMS || asks_for_prose(&main) {
            Kind::Text
        } else {
            Kind::Field
        };
        Self {
            text: text.to_owned(),
            context: context.to_owned(),
            kind,
            subject: &(&telling(&rest) | &about) | &follow_up,
            terms: all,
            follow_up,
            literal: stems(&main).into_iter().collect(),
            periods,
            window,
            standards: standards(&format!("{context} {text}")),
            wants_attachment,
            greatest_age,
        }
    }

    /// Whether it asks if the company itself has something.
    pub(crate) fn asks_if_held(&self) -> bool {
        let holding = pattern!(
            r"(?i)^(?:whether|(?:do|does|are|is|has|have) (?:you|(?:your|the) (?:company|firm|organi[sz]ation|business|bidder|vendor)))",
            r"(?: currently| an?)? (?:hold|ha[sv]e|possess|carry|maintain|obtained|achieved|.*\b(?:certified|accredited|registered|licen[cs]ed|insured))",
        );
        self.kind == Kind::YesNo && holding.is_match(&self.text) && !self.terms.contains("not")
    }

    /// Whether its answer belongs to one form: a price, a date, a signature.
    pub(crate) fn is_about_this_form(&self) -> bool {
        let own = pattern!(
            r"(?i)\b(?:this|our|the proposed) (?:\w+ )?(?:project|tender|contract|engagement|bid|rfp|rfq|work|job|order|site|agreement|terms)\b",
            r"|\b(?:with|for|to|of|from) (?-i:us)\b|\b(?:quoted?|quotation|signature|proposed|price|pricing)\b|^(?:date|place)\W*$",
        );
        own.is_match(&self.text)
    }

    /// Whether its answer changes as time passes.
    pub(crate) fn is_about_now(&self) -> bool {
        static CHANGING: Words = Words::new(
            "count turnover profit businessage ongoing largest last past recent latest expiry pending litigation blacklisted accident",
        );
        CHANGING.any_of(&self.terms)
            || self.window.is_some()
            || pattern!(r"(?i)\b(?:current|present|ever\b)|^(?:have|has) .{0,30}\b(?:had|suffered|experienced|there been)\b").is_match(&self.text)
    }
}

/// Whether a question is about what its section names: "Name" under "Bank", "Who has access?" under "Kiosks".
pub(crate) fn needs_section(text: &str, section: &str) -> bool {
    let (own, about) =
        (terms(text), Terms::from_iter(telling(section).into_iter().filter(|term| !is_own(term))));
    let is_label = !text.contains('?');
    let leans = !is_label
        && !addresses_you(text)
        && (own.len() < 3 || pattern!(r"(?i)^(?:\w+ ){1,3}(?:the|it|this|these|they)\b").is_match(text));
    let is_narrow =
        !(&headings::narrowing(section, false) - &own).is_empty() && !headings::names_a_form(section);
    needs_heading(text, section)
        || !about.is_empty()
            && (GENERIC.all_of(&own) || OTHERS.all_of(&about) && is_label || leans && is_narrow)
}

/// Whether a heading, however far above, says of whom or of what a question is asked.
pub(crate) fn needs_heading(text: &str, heading: &str) -> bool {
    let is_party = headings::names_a_party(heading) && !headings::names_a_party(text) && !addresses_you(text);
    let is_asset = headings::names_an_asset(heading) && !headings::names_an_asset(text);
    (is_party || is_asset) && !headings::names_a_form(heading)
}

fn addresses_you(text: &str) -> bool {
    pattern!(r"(?i)\byour?\b").is_match(text)
}

/// Without brackets that only give examples, options, a unit or an abbreviation.
fn without_asides(text: &str) -> String {
    let aside = pattern!(
        r"(?i)^(?:e\.?g|i\.?e|for example|such as|if |where |as |in |please|attach|enclose|max|optional|y(?:es)? ?/)|/.*/|^(?:[^,]{1,24}, ){3}|\betc\b"
    );
    let kept = pattern!(r"\s*\(([^()]*)\)").replace_all(text, |found: &regex::Captures<'_>| {
        let before =
            text[..found.get_match().start()].split([' ', '-']).filter_map(|word| word.chars().next());
        let is_abbreviation = found[1].len() > 1
            && String::from_iter(before).to_lowercase().ends_with(&found[1].to_lowercase());
        let names_years = periods::window(&found[1]).0.is_some() || !periods::split(&found[1]).0.is_empty();
        let is_aside =
            (aside.is_match(&found[1]) && !names_years && standards(&found[1]).is_empty()) || is_abbreviation;
        if is_aside { String::new() } else { found[0].to_owned() }
    });
    pattern!(r"(?i),? if (?:any|applicable|available)\b|\s+y(?:es)? ?/ ?no?\W*$")
        .replace_all(&kept, "")
        .into_owned()
}

fn is_yes_or_no(whole: &str, main: &str) -> bool {
    let is_polite =
        pattern!(r"(?i)^(?:can|could|will|would) you (?:please|describe|explain|list|tell|attach)\b")
            .is_match(main);
    let opening = pattern!(
        r"(?i)^(?:(?:please )?(?:state |confirm |indicate )?whether|(?:please )?confirm (?:that|you)|any\b.*\?)"
    );
    let is_inverted = wording::opens_with_auxiliary(main)
        || pattern!(r"(?i), (?:do|does|is|are|have|has) (?:you|your|there)\b").is_match(main);
    let is_clipped = pattern!(
        r"(?i)^[^,]{3,40} (?:certified|registered|licen[cs]ed|insured|compliant|available|in place)\?"
    )
    .is_match(main)
        && !pattern!(r"(?i)\b(?:wh\w+|how)\b").is_match(main);
    (is_inverted && !is_polite)
        || is_clipped
        || opening.is_match(main)
        || pattern!(r"(?i)\by(?:es)? ?/ ?no?\b").is_match(whole)
}

fn wants_attachment(text: &str) -> bool {
    let request = pattern!(
        r"(?i)(?:^|[(,.?;:] ?|\b(?:please|kindly|and|yes|so) )(?:attach|enclose|upload|submit)\b|\b(?:cop(?:y|ies) of|to be (?:attached|enclosed))\b",
        r"|(?:^|[,.?] |please )(?:provide|share|send|furnish|supply) [^.?]*\b(?:certificates?|reports?|polic(?:y|ies)|licen[cs]es?|cop(?:y|ies)|letters?)\W*$",
    );
    request.is_match(text)
}

fn asks_for_prose(text: &str) -> bool {
    let prose = pattern!(
        r"(?i)^\W*(?:please |briefly |(?:can|could) you )*(?:describe|explain|outline|summari[sz]e|why|how (?:do|does|is|are|will|would|can))\b"
    );
    prose.is_match(text)
}
