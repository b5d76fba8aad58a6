//! What a heading or a title says of the words under it: whose they are, and whether they hold now.

use super::{
    pattern,
    terms::{Terms, Words, is_number, telling},
};

/// Headings under which a label is the company's own.
pub(crate) static OWN: Words = Words::new(
    "general profile overview identity identification contact about basic key fact business legal corporate vendor \
     supplier contractor section part background summary office address glance statutory tax sheet questionnaire \
     question form a b c d e f g",
);
/// Headings about someone else.
pub(crate) static OTHERS: Words = Words::new(
    "subcontractor subprocessor parent subsidiary client reference referee project partner auditor insurer guarantor",
);
/// Headings that only sort a company's facts about itself.
static AFFAIRS: Words = Words::new(
    "finance financial account turnover profit bank insurance people staff team management leadership ownership \
     owner director governance structure equipment capacity capability resource service product quality safety \
     environmental sustainability declaration compliance certificate licence document policy standard experience \
     person name amount annual year location headquarters operation commercial administration other additional \
     miscellaneous introduction metadata size who where trade litigation record figure performance",
);
/// Headings that sort how it works. An address or a headcount under one may well be a provider's.
static PRACTICES: Words = Words::new(
    "security privacy data protection hosting infrastructure technical technology system application software \
     network encryption cryptography backup recovery disaster continuity availability support sla access control \
     authentication password log monitoring incident response retain delete storage vulnerability patch \
     risk audit training physical development change asset measure practice procedure process purpose scope role \
     responsibility schedule rest transit",
);

pub(crate) fn is_own(term: &str) -> bool {
    OWN.has(term) || is_number(term) || term.len() == 1
}

/// The terms of a heading that may narrow what stands under it. Only a word known to be harmless is left out.
pub(crate) fn narrowing(heading: &str, is_about_identity: bool) -> Terms {
    let is_harmless =
        |term: &str| is_own(term) || AFFAIRS.has(term) || !is_about_identity && PRACTICES.has(term);
    telling(heading).into_iter().filter(|term| !is_harmless(term)).collect()
}

/// "Vendor details" is about whoever fills a form in, and "Vendors" or "Your vendor" is not.
pub(crate) fn names_a_party(heading: &str) -> bool {
    let party = pattern!(
        r"(?i)\b(?:sub-?(?:contractor|processor)s?|(?:third|fourth)[ -]part(?:y|ies)|parent|subsidiar(?:y|ies)|affiliates?|competitors?",
        r"|resellers?|auditors?|insurers?|guarantors?|referees?|suppliers|vendors|providers|contractors",
        r"|(?:y?our|hosting|cloud|payment|infrastructure) (?:\w+ )?(?:supplier|vendor|provider|partner)",
        r"|(?:supplier|vendor) (?:\w+ )?(?:policy|requirements?|code|management))\b",
    );
    party.is_match(heading)
}

/// One of several things of which a form asks the same questions.
pub(crate) fn names_an_asset(heading: &str) -> bool {
    let asset = pattern!(
        r"(?i)\b(?:laptop|desktop|workstation|endpoint|(?:mobile )?device|server|database|backup|data ?cent(?:re|er)|mobile app",
        r"|removable media|(?:test|staging|development|production) (?:environment|system))s?\b",
    );
    asset.is_match(heading)
}

/// A pattern for others to fill in, or words that were never finished.
pub(crate) fn is_specimen(heading: &str) -> bool {
    pattern!(r"(?i)\b(?:draft|template|sample|specimen|example)s?\b").is_match(heading)
}

/// What stands under it names a subject, and says nothing of it.
pub(crate) fn lists_references(heading: &str) -> bool {
    let references = pattern!(
        r"(?i)^(?:(?:applicable|related|referenced|supporting) (?:standards|documents|policies|controls|regulations)\b",
        r"|(?:references|(?:table of )?contents|see also|further reading|(?:revision|version|change) history)$)",
    );
    references.is_match(heading)
}

/// What is to come, or is over.
pub(crate) fn is_of_another_time(heading: &str) -> bool {
    let time = pattern!(
        r"(?i)\b(?:road ?map|planned|plans? for|future|propos(?:ed|als?)|forecasts?|budgets?|project(?:ed|ions?)|targets?|goals?",
        r"|outlook|wish ?list|backlog|to-? ?do|former|legacy|obsolete|superseded|archived?|staging|sandbox|test environment)\b",
    );
    time.is_match(heading)
}

/// "Vendor security questionnaire" is the name of the whole form.
pub(crate) fn names_a_form(heading: &str) -> bool {
    pattern!(
        r"(?i)\b(?:questionnaire|form|survey|assessment|checklist|due diligence|rf[ipq]|caiq\w*|hecvat|sig)\b"
    )
    .is_match(heading)
}

pub(crate) fn names_a_profile(title: &str) -> bool {
    pattern!(r"(?i)\b(?:profile|facts|fact ?sheet|overview|about|company (?:details|information))\b")
        .is_match(title)
}
