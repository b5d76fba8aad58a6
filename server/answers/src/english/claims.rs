//! What a text claims that must be proved: standards and figures.

use std::collections::BTreeSet;

use super::{
    pattern, sentences,
    terms::{is_number, words},
};

const SPELLINGS: [&str; 4] = ["Cyber Essentials", "Cyber Essentials Plus", "FedRAMP", "StateRAMP"];

/// The standards to which a company can be certified, each in one spelling. Laws and frameworks are not here.
pub(crate) fn standards(text: &str) -> BTreeSet<String> {
    let named = pattern!(
        r"(?i)\b(?:(iso|ohsas|isae|ssae|soc|fips)(?:\s*/\s*iec)?[\s_-]*([0-9]+(?:(?:\s*[,/&]\s*|\s+(?:and|or)\s+)[0-9]{4,5})*)",
        r"|(pci[\s-]*dss|fedramp|stateramp|hitrust|tisax|cmmc|cmmi|csa star|cyber essentials(?: plus)?))",
    );
    let mut found = BTreeSet::new();
    for standard in named.captures_iter(text) {
        match (standard.get(1), standard.get(3)) {
            (Some(family), _) => {
                let numbers = standard[2].split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty());
                found.extend(numbers.map(|number| format!("{} {number}", family.as_str().to_uppercase())));
            }
            (_, name) => {
                let name = name.map(|name| name.as_str().to_uppercase());
                let spelt = |name: String| {
                    SPELLINGS
                        .iter()
                        .find(|it| it.eq_ignore_ascii_case(&name))
                        .map_or(name, |it| (*it).to_owned())
                };
                let name = name.map(spelt);
                found.extend(
                    name.map(|name| if name.starts_with("PCI") { "PCI DSS".to_owned() } else { name }),
                );
            }
        }
    }
    found
}

/// Whether a sentence denies something, or only hopes for it.
pub(crate) fn is_denial(sentence: &str) -> bool {
    let hope = pattern!(
        r"(?i)\b(?:pending|planned|planning|plans? to|in progress|applied|working towards?|pursuing|expired|lapsed|none|intend)\b"
    );
    hope.is_match(sentence) || words(sentence).iter().any(|word| word == "not")
}

/// The clauses that assert something.
pub(crate) fn assertions(text: &str) -> impl Iterator<Item = &str> {
    let clauses =
        sentences(text).into_iter().flat_map(|it| pattern!(r";|,? (?:but|and we|although) ").split(it));
    clauses.filter(|clause| !is_denial(clause))
}

pub(crate) fn claimed_standards(text: &str) -> BTreeSet<String> {
    assertions(text).flat_map(standards).collect()
}

/// Each number, without separators or leading zeros.
pub(crate) fn numbers(text: &str) -> BTreeSet<String> {
    let numbers = words(text).into_iter().filter(|word| is_number(word));
    numbers.map(|number| number.trim_start_matches('0').to_owned()).collect()
}

/// Each number that has a scale or a unit, with it: "4 hour" is not proved by "4 days".
pub(crate) fn quantities(text: &str) -> BTreeSet<String> {
    let unit = pattern!("^(thousand|lakh|million|crore|billion|percent|minute|hour|day|week|month|year)s?$");
    let words = words(&text.replace('%', " percent"));
    let pairs = words.windows(2).filter(|pair| is_number(&pair[0]));
    pairs.filter_map(|pair| Some(format!("{} {}", pair[0], &unit.captures(&pair[1])?[1]))).collect()
}

/// The names that end in a legal form, such as "Harrow Lane Ltd".
pub(crate) fn companies(text: &str) -> impl Iterator<Item = &str> {
    let name = pattern!(
        r"\b(?:\p{Lu}[\w&'-]*,? (?:& )?){1,5}(?i:ltd|limited|inc|llc|llp|plc|gmbh|corp|corporation|ag|b\.?v|pty)\b"
    );
    name.find_iter(text).map(|found| found.as_str())
}

pub(crate) fn currencies(text: &str) -> BTreeSet<char> {
    let named =
        pattern!(r"(?i)[$€£₹]|\b(?:usd|dollars?|eur|euros?|gbp|pounds|inr|rs|rupees)\b").find_iter(text);
    let sign = |name: String| match name.chars().next()? {
        'u' | 'd' => Some('$'),
        'e' => Some('€'),
        'g' | 'p' => Some('£'),
        'i' | 'r' => Some('₹'),
        sign => Some(sign),
    };
    named.filter_map(|name| sign(name.as_str().to_lowercase())).collect()
}

/// The largest sum of money that the text names.
pub(crate) fn largest_amount(text: &str) -> Option<f64> {
    let money = pattern!(
        r"(?i)([$€£₹]|\b(?:rs\.?|inr|usd|eur|gbp))?\s*([0-9][0-9,]*(?:\.[0-9]+)?)",
        r"(?:\s*(k|thousand|lakh|lac|m|million|cr|crore|bn|billion)s?\b)?",
    );
    let amounts = money.captures_iter(text).filter_map(|found| {
        let scale = match found.get(3).map(|scale| scale.as_str().to_lowercase()).as_deref() {
            Some("k" | "thousand") => 1e3,
            Some("lakh" | "lac") => 1e5,
            Some("m" | "million") => 1e6,
            Some("cr" | "crore") => 1e7,
            Some(_) => 1e9,
            None => found.get(1).map(|_| 1.0)?,
        };
        Some(found[2].replace(',', "").parse::<f64>().ok()? * scale)
    });
    amounts.max_by(f64::total_cmp)
}

/// What a template leaves to be filled in: "[Insert name]", "<Company>", "{{date}}".
pub(crate) fn placeholder(text: &str) -> Option<&str> {
    let blank = pattern!(
        r"(?i:[\[<](?:insert|enter|add|describe|specify|your|company|organi[sz]ation|name|date|client|number|x+)\b[\w ,/'’-]{0,60}[\]>])",
        r"|\{\{[^{}]{1,60}\}\}|\[[A-Z][A-Z _]{6,40}\]|<[A-Z][A-Za-z _]{2,40}>|\bX{3,}\b|(?i:\blorem ipsum\b)",
    );
    blank.find(text).map(|found| found.as_str())
}

/// Whether words that follow a yes or a no take part of it back.
pub(crate) fn is_qualification(rest: &str) -> bool {
    let limit = pattern!(
        r"(?i)\b(?:except\w*|but|only|unless|not|no|never|n't|exclud\w+|apart from|other than|save for|however|(?:al)?though|some|most(?:ly)?",
        r"|part(?:ly|ial\w*)|limited|where|when|if|provided|subject to|depend\w*|on request|planned|will|soon|yet|until|extra|optional\w*)\b",
        r"|^(?:for|in|on|from|as of)\b",
    );
    limit.is_match(rest)
}
