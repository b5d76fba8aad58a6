//! How questions, their numbers and the blanks after them are written.

use precedent_base::text::one_line;

use crate::english::{pattern, sentences, terms::telling};

const REQUEST: &str = r"(?:please |kindly )?(?:briefly )?(?:describe|explain|provide|list|attach|state|specify|give|outline|detail|confirm|identify|indicate|summari[sz]e|enclose|upload|submit|furnish|define|mention|tell us)\b";
const AUXILIARY: &str =
    r"(?:do|does|did|is|are|was|were|has|have|had|can|could|will|would|shall|should|must)\b";

/// Splits "3.1 Text" or "AB-02: Text" into the number and the text.
pub(crate) fn numbered(text: &str) -> (&str, &str) {
    let number = pattern!(
        r"^(?:(?:Q(?:uestion)? ?)?([0-9]{1,3}(?:\.[0-9]+)*[a-z]?)[.):]|([0-9]{1,2}(?:\.[0-9]+)+)|\(?([a-z])\)",
        r"|([A-Z][A-Z&]{0,4}[-.]?[0-9]{1,3}(?:\.[0-9]+)*)[.:)]|([A-Z&]{2,5}-[0-9]{2}(?:\.[0-9]+)*)|Q(?:uestion)?[:.])\s+",
    );
    number.captures(text).map_or(("", text), |found| {
        (found.iter().skip(1).flatten().next().map_or("", |id| id.as_str()), &text[found.get_match().end()..])
    })
}

pub(crate) fn is_id(text: &str) -> bool {
    pattern!(r"^(?:[A-Za-z&]{0,6}[-. ]?[0-9]{1,4}(?:[-.][0-9]+)*[-.]?[a-z]?|\(?[a-z]|\(?[ivx]{2,4})[.)]?$")
        .is_match(text)
}

pub(crate) fn is_request(text: &str) -> bool {
    pattern!("(?i)^(?:if [^,]{2,40}, )?", REQUEST).is_match(text)
}

pub(crate) fn opens_with_auxiliary(text: &str) -> bool {
    pattern!("(?i)^", AUXILIARY).is_match(text)
}

/// One in an address, as in `watch?v=1`, is none.
fn has_question_mark(text: &str) -> bool {
    pattern!(r"\?(?:\W|$)").is_match(text)
}

/// Whether it asks, by its question mark or by its word order. A rhetorical question in a paragraph does not.
pub(crate) fn asks(text: &str) -> bool {
    let sentences = sentences(text);
    match sentences.iter().rposition(|sentence| has_question_mark(sentence)) {
        Some(last) => sentences[last + 1..].iter().all(|rest| {
            is_request(rest)
                || pattern!(
                    r"(?i)^(?:\(|if |for example|e\.g|(?:please )?(?:include|note|link|share)|yes\b|[☐□_])"
                )
                .is_match(rest)
        }),
        None => pattern!("(?i)^", AUXILIARY, r" (?:you|your|the|there|all|any)\b[^.!]*$").is_match(text),
    }
}

/// Whether it makes no sense without the question before it.
pub(crate) fn follows_up(text: &str) -> bool {
    let opening = pattern!(
        r#"(?i)^(?:if ["'“]?(?:yes|no|so|not)\b|(?:why|how|when|where|which|by whom|how often)\W*$)|\b(?:the above|previous question)\b"#
    );
    opening.is_match(text) || (is_request(text) && telling(text).is_empty())
}

/// Empty, or a prompt that stands where the answer goes.
pub(crate) fn is_blank(text: &str) -> bool {
    let prompt = pattern!(
        r"(?i)^(?:[\s_.…]*|\[[^\]]*\]|<[^>]*>|tbd|todo|y(?:es)? ?/ ?no?(?: ?/ ?n/?a)?",
        r"|[-( ]*(?:please )?(?:select|choose|(?:click|tap|type|enter|insert)\b.{0,30}\b(?:here|text|answer|response))\b.{0,30})$",
    );
    prompt.is_match(text)
}

/// The words beside the boxes in "☐ Yes ☐ No".
pub(crate) fn box_labels(text: &str) -> Vec<String> {
    let pieces = text.split(['☐', '☒']).map(|label| label.trim_matches([' ', '\n', '/', ',']));
    let labels: Vec<_> = pieces.filter(|label| !label.is_empty()).map(str::to_owned).collect();
    if labels.len() == text.matches(['☐', '☒']).count() { labels } else { Vec::new() }
}

/// Without the blank or the boxes that follow it on its line.
pub(crate) fn bare(text: &str) -> String {
    let blank = pattern!(
        r"(?i)(?:\s*[_…]{2,}|\s*\.{4,}|\s*[☐□]\s*(?:yes|no|n/a)\b)+\s*$|(\?)\s+yes\W+no\W*(?:n/a\W*)?$"
    );
    one_line(&blank.replace(text, "$1"))
}
