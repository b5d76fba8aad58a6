//! Turning bytes into text. A byte order mark is obeyed, and anything else is UTF-8.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decoded {
    /// Without a byte order mark, which editors do not count either.
    pub text: String,
    /// The first byte that could not be read. Each such byte is U+FFFD in the text.
    pub malformed: Option<Malformed>,
}

/// A place where a character was lost. It reads as a cause, to follow a file's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed {
    /// From 1.
    pub line: u32,
}

impl Decoded {
    pub fn of(bytes: &[u8]) -> Self {
        let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
        let malformed = if has_errors { Malformed::first_in(&text) } else { None };
        Self { text: text.into_owned(), malformed }
    }

    /// The text of a file that is about to be rewritten, which would make the loss permanent.
    pub fn intact(self) -> Result<String, Malformed> {
        self.malformed.map_or(Ok(self.text), Err)
    }
}

impl Malformed {
    /// For text that has been decoded already, here or by an editor.
    pub fn first_in(text: &str) -> Option<Self> {
        let before = &text[..text.find(char::REPLACEMENT_CHARACTER)?];
        let ending = if text.contains('\n') { '\n' } else { '\r' };
        Some(Self { line: before.matches(ending).count() as u32 + 1 })
    }
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {} has a character that could not be read: save it as UTF-8", self.line)
    }
}

impl std::error::Error for Malformed {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_is_obeyed() {
        let saved: [&[u8]; 4] =
            [b"\xc3\xa9", b"\xef\xbb\xbf\xc3\xa9", b"\xff\xfe\xe9\x00", b"\xfe\xff\x00\xe9"];
        for bytes in saved {
            assert_eq!(Decoded::of(bytes).intact().unwrap(), "é");
        }
    }

    #[test]
    fn a_malformed_byte_costs_one_character() {
        let decoded = Decoded::of(b"M\xc3\xbcller\r\nIt\x92s");
        assert_eq!(decoded.text, "Müller\r\nIt\u{fffd}s");
        assert_eq!(decoded.intact(), Err(Malformed { line: 2 }));
    }
}
