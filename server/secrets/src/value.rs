//! What a value looks like, apart from the name that it is given.

use std::sync::LazyLock;

use precedent_base::text::pattern;
use regex::Regex;

/// A variable, a template's hole, a mask, a path or a constant that stands where a secret would.
pub(crate) fn is_placeholder(value: &str) -> bool {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"^(?:[$#]?\{|\$\(|<|\[secret\])",
            r"|^(?:\$[A-Z_][A-Z0-9_]*|\$[a-z_]+|%[A-Za-z_]+%?|[*•.…?]+|[xX]{3,}|(?:~|\.\.?)?(?:/[a-z_.-]+)+)$",
            r"|^(?i-u:true|false|null|none|nil|undefined|yes|no|n/a|redacted)$",
        ))
    });
    PLACEHOLDER.is_match(value)
}

/// A call, a subscript, a type or a path through objects: what a program computes.
pub(crate) fn is_code(value: &str) -> bool {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"^[!&*(]?[A-Za-z_][A-Za-z0-9_]*(?:(?:\??\.|->|::)[A-Za-z_][A-Za-z0-9_]*)*(?:[(\[<"']|(?:\??\.|->|::)[A-Za-z_]+[0-9]?$)|^[(\[]"#,
        )
    });
    CODE.is_match(value)
}

/// What a policy or a declaration says of a password.
pub(crate) fn is_description(value: &str) -> bool {
    static DESCRIPTION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i-u)^(?:str|string|bytes|text|char|any|int|integer|number|bool|boolean|option|flag|optional|mandatory|strong|unknown|never|tbd|[bs]crypt)$",
            r"|^[a-z-]+(?:ed|ly)$|^[0-9]{1,4}\+?-[a-z-]+$|^[0-9]{4}-[0-9]{2}-[0-9]{2}$",
            r"|^(?:aes|rsa|sha|hmac|argon|pbkdf|oauth|fido|ecdsa|tls|fips|md|base|[hre]s|ed|x\.?)-?[0-9]{1,5}(?:id|[-./][a-z0-9]{1,6})*$",
            r"|^(?:1password|auth0)$|^https?://",
        ))
    });
    DESCRIPTION.is_match(value)
}

/// No word of any language: it mixes letters with digits or signs, or is a row of digits.
pub(crate) fn is_password_like(value: &str) -> bool {
    let is_sign = |character: char| character.is_ascii_digit() || "!@#$%^&*+=?~".contains(character);
    value.len() >= 6 && (value.contains(is_sign) || is_random(value))
}

/// Long, and switching between capitals, small letters and digits more often than a name does.
pub(crate) fn is_random(value: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let pairs = value.as_bytes().windows(2).filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric));
    // A capital that starts a word is no switch.
    let starts_word = |pair: &[u8]| pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase();
    let switches = pairs.filter(|pair| class(&pair[0]) != class(&pair[1]) && !starts_word(pair)).count();
    let has_digit = value.contains(|character: char| character.is_ascii_digit());
    value.len() >= 16 && switches >= 3 && switches * if has_digit { 8 } else { 5 } > value.len()
}
