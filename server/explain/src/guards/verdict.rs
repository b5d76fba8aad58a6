//! A reply may not overrule the status, or take a lack of evidence for safety.

use std::sync::LazyLock;

use precedent_base::text::pattern;
use regex::Regex;

use super::{Reply, quoted};
use crate::{Dossier, Topic};

const STATUSES: [&str; 3] = ["POTENTIALLY_BREAKING", "NO_KNOWN_IMPACT", "UNKNOWN"];

static COMFORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi) \b(?: safe(?:ly)? | harmless | risk.free | non.breaking | (?:no|zero|without(?:\ any)?)\ (?:risk|impact)
        | (?:will\ not|won.t|cannot|can.t|does\ not|doesn.t)\ (?:break|affect)\ any\w*(?:\ known)?
        | (?:nothing|nobody|no\ one|no\ (?:\w+\ )?(?:consumer|client|app|application|service)s?)
          \ (?:will\ break|breaks|uses?|reads?|depends?|(?:is|are|will\ be)\ affected) )\b",
    )
});

/// Words just before a comfort that withdraw it, as in "that does not mean it is safe".
static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi) (?: (?:\bnot|n.t|\bnever|\bcannot)\ (?:(?:necessarily|yet|be|been|proven|proved|known|to|considered|called|the\ same\ as)\ )*
        | (?: (?:\bnot|n.t|\bcannot)\ (?:mean|prove|guarantee|show|make|say|assume) | \b(?:no|not\ a?)\ ?(?:proof|guarantee)
            | \b(?:check|confirm|verify|ensure|make\ sure) )\ (?:[\w`'’]+\ ){0,6} )$",
    )
});

/// "Once it has moved on, the field can safely go" is a fair thing to say of a known consumer.
static CONDITION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(?:once|after|afterwards|until|when|then|before|first)\b"));

pub(super) fn check(dossier: &Dossier, reply: &Reply, evidence: &str) -> Result<(), String> {
    let is_breaking = match &dossier.topic {
        Topic::Contract { status, .. } => {
            let says =
                |other: &str| [&reply.text].into_iter().chain(&reply.steps).any(|part| part.contains(other));
            if let Some(other) = STATUSES.iter().find(|&other| other != status && says(other)) {
                return Err(format!("it states another status than {status}: {other}"));
            }
            status == STATUSES[0]
        }
        Topic::Question => false,
        Topic::Mistake { .. } | Topic::Other => return Ok(()),
    };
    // Later steps of a migration build on the first, so they are conditional by their place.
    let steps = reply.steps.iter().take(if is_breaking { 1 } else { usize::MAX });
    for sentence in [&reply.text].into_iter().chain(steps).flat_map(|part| part.split(". ")) {
        let is_quoted =
            |comfort: &str| dossier.topic == Topic::Question && asserted(evidence).any(|own| own == comfort);
        if let Some(comfort) = asserted(sentence).find(|comfort| !is_quoted(comfort))
            && !(is_breaking && CONDITION.is_match(sentence))
        {
            return Err(format!("it gives an assurance that the evidence cannot show: {}", quoted(comfort)));
        }
    }
    Ok(())
}

fn asserted(text: &str) -> impl Iterator<Item = &str> {
    let stands = |found: &regex::Match<'_>| {
        !found.as_str().contains("known") && !DENIAL.is_match(&text[..found.start()])
    };
    COMFORT.find_iter(text).filter(stands).map(|found| found.as_str())
}

/// For an answer that rests only on facts that have ended.
pub(super) fn require_past(text: &str) -> Result<(), String> {
    static PAST: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)\b(?:no longer|any ?more|used to|formerly|previously|earlier|once|until|was|were|had|did|ended|stopped|resolved|fixed|failed|made|gave)\b",
        )
    });
    if PAST.is_match(text) { Ok(()) } else { Err("it presents a past fact as true now".into()) }
}
