//! HTTP's own vocabulary, as code spells it: status codes and the names of headers.

#[rustfmt::skip]
const STATUSES: &[(u16, &str)] = &[
    (200, "ok"), (201, "created"), (202, "accepted"), (204, "nocontent"), (206, "partialcontent"), (207, "multistatus"),
    (304, "notmodified"), (400, "badrequest"), (401, "unauthorized"), (402, "paymentrequired"), (403, "forbidden"),
    (403, "permissiondenied"), (404, "notfound"), (405, "methodnotallowed"), (406, "notacceptable"), (409, "conflict"),
    (410, "gone"), (412, "preconditionfailed"), (413, "toolarge"), (415, "unsupportedmediatype"),
    (422, "unprocessableentity"), (422, "unprocessablecontent"), (423, "locked"), (429, "toomanyrequests"),
    (500, "internalserver"), (501, "notimplemented"), (502, "badgateway"), (503, "serviceunavailable"),
];
const ONE_WORD_HEADERS: &[&str] = &["authorization", "location", "etag", "link"];

pub fn as_status(number: u32) -> Option<u16> {
    STATUSES.iter().map(|&(code, _)| code).find(|&code| u32::from(code) == number)
}

/// The status that `204`, `HTTP_204_NO_CONTENT`, `noContent` or `BookNotFoundException` stands for.
pub fn status_named(name: &str) -> Option<u16> {
    let digits = name.trim_matches(|c: char| !c.is_ascii_digit());
    if let Ok(number) = digits.parse() {
        return as_status(number);
    }
    let plain = name.to_lowercase().replace('_', "");
    let plain =
        ["response", "exception", "error"].iter().fold(&*plain, |rest, end| rest.trim_end_matches(end));
    let is_it = |word: &str| {
        if word.len() > 4 {
            plain.ends_with(word)
        } else {
            plain.trim_start_matches("sc").trim_start_matches("status") == word
        }
    };
    STATUSES.iter().find(|(_, word)| is_it(word)).map(|&(code, _)| code)
}

/// `status`, `status_code`, `getStatusCode` or `code`.
pub fn is_status_member(name: &str) -> bool {
    matches!(name.to_lowercase().replace('_', "").trim_start_matches("get"), "status" | "statuscode" | "code")
}

/// Whether a string could be a header's name, and hardly anything else.
pub fn is_header_like(text: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric());
    let is_capitalised =
        text.split('-').all(|word| word.starts_with(char::is_uppercase)) && text.contains(char::is_lowercase);
    let is_dashed = text.contains('-')
        && (is_capitalised
            || text.starts_with("x-")
            || text.starts_with("X-")
            || text.starts_with("content-"));
    text.len() <= 60
        && text.split('-').all(is_word)
        && (is_dashed || (is_capitalised && is_one_word_header(text)))
}

pub fn is_one_word_header(text: &str) -> bool {
    ONE_WORD_HEADERS.iter().any(|known| known.eq_ignore_ascii_case(text))
}

/// The form in which `X-Total-Count`, `x_total_count` and `HTTP_X_TOTAL_COUNT` are equal.
pub fn header_key(name: &str) -> String {
    name.strip_prefix("HTTP_").unwrap_or(name).to_ascii_lowercase().replace('_', "-")
}

#[cfg(test)]
mod tests {
    use super::{header_key, is_header_like, status_named};

    #[test]
    fn a_status_is_known_by_any_of_its_spellings() {
        for name in
            ["404", "HTTP_404_NOT_FOUND", "Http404", "notFound", "SC_NOT_FOUND", "BookNotFoundException"]
        {
            assert_eq!(status_named(name), Some(404), "{name}");
        }
        assert_eq!(["Book", "Error", "418", "foregone"].map(status_named), [None; 4]);
    }

    #[test]
    fn a_header_is_told_from_other_words() {
        assert_eq!(
            ["X-Total-Count", "x-api-key", "Retry-After", "Authorization"].map(is_header_like),
            [true; 4]
        );
        assert_eq!(["btn-primary", "UTF-8", "location", "Read me"].map(is_header_like), [false; 4]);
        assert_eq!(header_key("HTTP_X_API_KEY"), header_key("X-Api-Key"));
    }
}
