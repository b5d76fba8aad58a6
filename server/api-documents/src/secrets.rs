//! Tells a name from a value that must not be kept.

/// A long run of letters and digits, as keys, tokens and ids have and names do not.
pub fn looks_like_secret(text: &str) -> bool {
    let digits = text.chars().filter(char::is_ascii_digit).count();
    let longest = text.split(|c: char| !c.is_ascii_alphanumeric()).map(str::len).max().unwrap_or(0);
    digits >= 6 || (longest >= 16 && digits >= 2) || precedent_memory::scrub(text) != text
}
