//! Changing parts of a text, and saving it as it was saved before.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};

pub(crate) type Edit = (Range<usize>, String);

/// Insertions at one place keep their order. An edit that overlaps an earlier one is dropped.
pub(crate) fn apply(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for (span, new) in edits {
        if span.start >= done {
            result.extend([&text[done..span.start], &new]);
            done = span.end;
        }
    }
    result + &text[done..]
}

pub(crate) fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// An original in ASCII gains a byte order mark where `text` needs one for spreadsheets to read it as UTF-8.
pub(crate) fn encoded_like(original: &[u8], text: &str) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match Encoding::for_bom(original) {
        Some((encoding, _)) if encoding == UTF_8 => marked.into_bytes(),
        Some((encoding, _)) => {
            let bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            marked.encode_utf16().flat_map(bytes).collect()
        }
        None if original.is_ascii() && !text.is_ascii() => marked.into_bytes(),
        None => text.into(),
    }
}
