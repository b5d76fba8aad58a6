//! A file as a document that the company holds, judged by its name and its text.

use precedent_base::{text::one_line, words::capitalised};
use precedent_documents::Format;

use crate::{
    DateOrder, Paper,
    english::{
        claims::{companies, placeholder, standards},
        dates, headings, pattern,
    },
};

const MOST_COMPANIES: usize = 20;

pub(crate) fn names_paper(text: &str) -> bool {
    let kind = pattern!(
        r"(?i)\b(?:polic(?:y|ies)|plan|procedure|standard|certificat\w+|cert|licen[cs]e|permit|report|insurance|registration",
        r"|agreement|attestation|statements?|returns?|letter|deed|handbook|manual|card|code of conduct|cheque|accounts)\b",
    );
    kind.is_match(text) || !standards(text).is_empty()
}

/// "iso-9001_certificate.pdf" gives "iso 9001 certificate".
pub(crate) fn spelt_out(file: &str) -> String {
    let name = file.rsplit(['/', '\\']).next().unwrap_or(file);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem).replace('_', " ");
    one_line(&pattern!(r"-([^0-9])|([^0-9])-").replace_all(&stem, "$2 $1"))
}

/// Whether a file is one that a client could ask for, rather than the company's notes about itself.
pub(super) fn is_paper(file: &str, title: &str, format: Format) -> bool {
    let names = format!("{} {title}", spelt_out(file));
    let is_profile = headings::names_a_profile(&names) || pattern!(r"(?i)\bnotes\b").is_match(&names);
    !is_profile && format != Format::Csv && (format == Format::Pdf || names_paper(&names))
}

pub(super) fn paper(file: &str, title: &str, text: &str, order: Option<DateOrder>) -> Paper {
    let from_file = spelt_out(file);
    let is_better =
        names_paper(title) && title.len() < 100 && standards(title).is_superset(&standards(&from_file));
    let name =
        if is_better && !title.to_lowercase().starts_with("certificate of reg") { title } else { &from_file };
    // A policy that says when passwords expire does not itself expire.
    let reading = dates::expiry(text).or_else(|| dates::expiry(&from_file));
    let expires = reading.and_then(|it| it.last_day(order.or_else(|| DateOrder::among(text.split(' ')))));
    let is_unfinished = pattern!(
        r"(?i)\b(?:draft|template|sample|specimen|application|quote|quotation|expired|old|superseded)\b"
    );
    let doubt = match is_unfinished.find(&format!("{} {title}", file.replace('_', " "))) {
        Some(word) => format!("its name says \"{}\"", word.as_str()),
        None if reading.is_some() && expires.is_none() => {
            "its expiry could have the day or the month first".to_owned()
        }
        None => doubt_in(name, text, expires.is_some()),
    };
    let holder = pattern!(
        r"(?i:certif(?:y|ies) that|(?:awarded|issued|granted) to|policy ?holder|insured:):? (\p{Lu}[^.]{2,60})"
    );
    let holder =
        holder.captures(text).map(|found| companies(&found[1]).next().unwrap_or(&found[1]).to_owned());
    let companies = holder
        .map_or_else(|| companies(text).take(MOST_COMPANIES).map(str::to_owned).collect(), |it| vec![it]);
    Paper {
        name: capitalised(name),
        is_held: true,
        expires,
        file: file.to_owned(),
        doubt,
        companies,
        is_proposed: true,
        ..Paper::default()
    }
}

/// Why a file's own text keeps it from proving what its name says. Empty if nothing does.
fn doubt_in(name: &str, text: &str, has_expiry: bool) -> String {
    let denial = pattern!(
        r"(?i:\b(?:this|the) (?:\w+ ){1,2}(?:was|is|has been) (?:withdrawn|revoked|suspended|cancelled|superseded|a draft|no longer valid)",
        r"|\b(?:do not|don['’]t) (?:yet |currently )?have (?:one|this|an? (?:\w+ ){0,4}(?:policy|plan|procedure))\b|\bto be (?:written|completed later)\b",
        r"|\bis (?:only |just )?an? (?:placeholder|template|stub|work in progress)\b|\bcoming soon\b|\bnot yet (?:written|approved|adopted|in force)\b",
        r"|\bstatus:? (?:draft|proposed|retired|obsolete)\b)|\b(?:TODO|TBD)\b",
    );
    let runs_out = pattern!(r"(?i)\b(?:iso|licen[cs]e|insurance|cyber essentials)\b").is_match(name)
        && !pattern!(r"(?i)\b(?:plan|procedure|report)\b").is_match(name);
    match denial.find(text).map(|words| words.as_str()).or_else(|| placeholder(text)) {
        Some(words) => format!("its text says \"{words}\""),
        None if text.eq_ignore_ascii_case(name) => "it holds nothing but its title".to_owned(),
        None if runs_out && !has_expiry && !text.is_empty() => "no expiry was found in its text".to_owned(),
        None => String::new(),
    }
}
