//! Cuts a stream into records, so that a file of any size takes little memory and a bad record costs only itself.

use std::io::{self, BufRead, Read};

use precedent_base::Decoded;

pub(super) const MALFORMED: &str = "it was read, but for one character: save it as UTF-8";

/// A HAR entry holds its response's whole body.
const MAX_RECORD_BYTES: usize = 64 << 20;
const MAX_LINE_BYTES: usize = 1 << 20;
const MAX_KEY_BYTES: usize = 64;

/// A record's text, or why there is none.
pub(super) type Record<'r> = Result<&'r str, String>;

fn too_large(limit: usize) -> String {
    format!("it is larger than the limit of {} MiB", limit >> 20)
}

/// What was read before a file broke off still counts.
fn broken_off(cause: &io::Error) -> Record<'static> {
    Err(format!("the rest of the file cannot be read: {cause}"))
}

/// A malformed byte costs one character, and is reported beside its record.
fn visit_text(line: u64, bytes: &[u8], visit: &mut impl FnMut(u64, Record<'_>)) {
    let Decoded { text, malformed } = Decoded::of(bytes);
    visit(line, Ok(&text));
    if let Some(within) = malformed {
        visit(line + u64::from(within.line) - 1, Err(MALFORMED.to_owned()));
    }
}

/// Each line that is not blank, with its number.
pub(super) fn each_line(reader: &mut impl BufRead, mut visit: impl FnMut(u64, Record<'_>)) {
    let mut line = Vec::new();
    for number in 1.. {
        line.clear();
        match reader.take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line) {
            Ok(0) => return,
            Ok(length) if length > MAX_LINE_BYTES => {
                visit(number, Err(too_large(MAX_LINE_BYTES)));
                if !line.ends_with(b"\n") && reader.skip_until(b'\n').is_err() {
                    return;
                }
            }
            Ok(_) if line.trim_ascii().is_empty() => {}
            Ok(_) => visit_text(number, line.trim_ascii(), &mut visit),
            Err(cause) => return visit(number, broken_off(&cause)),
        }
    }
}

/// Follows the nesting of JSON without parsing it.
#[derive(Default)]
struct Scanner {
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    /// The start of the last string.
    string: Vec<u8>,
    /// The last byte outside a string that was not white space. An opening quote counts.
    last_mark: u8,
}

impl Scanner {
    /// Gives back the bytes that lie outside strings.
    fn take(&mut self, byte: u8) -> Option<u8> {
        if self.is_in_string {
            self.is_in_string = self.is_escaped || byte != b'"';
            self.is_escaped = !self.is_escaped && byte == b'\\';
            if self.is_in_string && self.string.len() < MAX_KEY_BYTES {
                self.string.push(byte);
            }
            return None;
        }
        if !byte.is_ascii_whitespace() {
            self.last_mark = byte;
        }
        match byte {
            b'"' => {
                self.is_in_string = true;
                self.string.clear();
            }
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        Some(byte)
    }
}

/// The keys of the outermost objects, as far as the text goes.
pub(super) fn top_keys(head: &str) -> Vec<String> {
    let mut scanner = Scanner::default();
    let key = |byte| {
        (scanner.take(byte) == Some(b':') && scanner.depth == 1)
            .then(|| String::from_utf8_lossy(&scanner.string).into_owned())
    };
    head.bytes().filter(|_| head.trim_start().starts_with('{')).filter_map(key).collect()
}

/// Each object in the lists under one of `keys`, `depth` objects deep, with the line on which it starts.
/// The stream may hold one document, or one on each line.
pub(super) fn each_object(
    reader: &mut impl BufRead,
    keys: &[&str],
    depth: usize,
    mut visit: impl FnMut(u64, Record<'_>),
) {
    let (mut scanner, mut record) = (Scanner::default(), Vec::new());
    let (mut line, mut document_line, mut record_line) = (1, 1, None);
    let (mut is_in_list, mut is_line_start) = (false, true);
    let cut_off = || Err("it is cut off".to_owned());
    loop {
        let chunk = match reader.fill_buf() {
            Ok([]) if scanner.depth > 0 => return visit(record_line.unwrap_or(line), cut_off()),
            Ok([]) => return,
            Ok(chunk) => chunk,
            Err(cause) => return visit(line, broken_off(&cause)),
        };
        for &byte in chunk {
            // Where each document has a line, the next one ends a document that was left open,
            // unless that one can go on with an object here.
            let awaits_object = match scanner.last_mark {
                b'[' | b':' => true,
                b',' => is_in_list && record_line.is_none(),
                _ => false,
            };
            if is_line_start
                && byte == b'{'
                && scanner.depth > 0
                && document_line + 1 == line
                && !awaits_object
            {
                visit(document_line, cut_off());
                (scanner, record_line, is_in_list) = (Scanner::default(), None, false);
            }
            is_line_start = byte == b'\n';
            let structural = scanner.take(byte);
            match (structural, scanner.depth) {
                (Some(b'{'), 1) => document_line = line,
                (Some(b'['), now) if now == depth + 1 => {
                    is_in_list = keys.iter().any(|key| key.as_bytes() == scanner.string)
                }
                (Some(b']'), now) if now == depth => is_in_list = false,
                (Some(b'{'), now) if now == depth + 2 && is_in_list => {
                    record_line = Some(line);
                    record.clear();
                }
                _ => {}
            }
            if record_line.is_some() && record.len() <= MAX_RECORD_BYTES {
                record.push(byte);
            }
            if let Some(start) = record_line.take_if(|_| structural.is_some() && scanner.depth <= depth + 1) {
                if record.len() > MAX_RECORD_BYTES {
                    visit(start, Err(too_large(MAX_RECORD_BYTES)));
                } else {
                    visit_text(start, &record, &mut visit);
                }
            }
            line += u64::from(is_line_start);
        }
        let length = chunk.len();
        reader.consume(length);
    }
}

#[cfg(test)]
mod tests {
    fn objects(text: &str) -> Vec<(u64, Result<String, String>)> {
        let mut found = Vec::new();
        super::each_object(&mut text.as_bytes(), &["list"], 1, |line, record| {
            found.push((line, record.map(str::to_owned)))
        });
        found
    }

    #[test]
    fn brackets_in_strings_and_other_lists_are_passed_over() {
        let found = objects("{\"other\": [{}], \"list\": [\n{\"a\": \"}\\\"]\"},\n{\"list\": [{}]}]}");
        assert_eq!(found, [(2, Ok("{\"a\": \"}\\\"]\"}".into())), (3, Ok("{\"list\": [{}]}".into()))]);
    }

    #[test]
    fn an_object_may_begin_the_second_line_of_a_document() {
        assert_eq!(objects("{\"list\": [{},\r\n{}]}"), [(1, Ok("{}".into())), (2, Ok("{}".into()))]);
        assert_eq!(objects("{\"other\":\n{}, \"list\": [{}]}"), [(2, Ok("{}".into()))]);
    }

    #[test]
    fn a_line_that_is_cut_off_costs_only_itself() {
        let found = objects("{\"list\": [{\"a\": \"x\n{\"list\": [{}]}\n{\"list\": [{");
        assert_eq!(
            found,
            [(1, Err("it is cut off".into())), (2, Ok("{}".into())), (3, Err("it is cut off".into()))]
        );
    }
}
