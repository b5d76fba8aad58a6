//! Opens a file to import as UTF-8, whether it is gzipped, marked or UTF-16, and however its lines end.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use precedent_base::{Date, Decoded, LineIndex};
use precedent_formats::{Node, parse_json};
use precedent_project::{MAX_DOCUMENT_BYTES, decode_up_to};

use super::{Sink, exchange::day_at, records::MALFORMED};

/// Enough to tell the format by.
const HEAD_BYTES: u64 = 256 << 10;

pub struct Input<'p> {
    pub head: String,
    /// From the start, the head included.
    pub reader: Box<dyn BufRead + 'p>,
    pub written: Option<Date>,
}

pub(super) struct Document {
    pub(super) top: Node,
    lines: LineIndex,
}

impl Document {
    pub(super) fn line_of(&self, node: &Node) -> u64 {
        u64::from(self.lines.position(node.span.start).line) + 1
    }
}

struct Counted<R, F>(R, u64, F);

impl<R: Read, F: Fn(u64)> Read for Counted<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1 += count as u64;
        self.2(self.1);
        Ok(count)
    }
}

/// Ends every line with a line feed alone.
struct LineFeeds<R> {
    source: R,
    is_after_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.source.read(buffer)?;
            if count == 0 || !self.is_after_return && !buffer[..count].contains(&b'\r') {
                return Ok(count);
            }
            let mut kept = 0;
            for at in 0..count {
                let byte = buffer[at];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(byte != b'\n' || !self.is_after_return);
                self.is_after_return = byte == b'\r';
            }
            // None would mean the end of the file.
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}

impl<'p> Input<'p> {
    pub fn open(path: &'p Path, progress: &'p dyn Fn(&Path, u64, u64)) -> io::Result<Self> {
        let (source, metadata): (Box<dyn Read>, _) = if path == Path::new("-") {
            (Box::new(io::stdin()), None)
        } else {
            (Box::new(File::open(path)?), Some(path.metadata()?))
        };
        let size = metadata.as_ref().map_or(0, std::fs::Metadata::len);
        let written =
            metadata.and_then(|it| day_at(jiff::Timestamp::try_from(it.modified().ok()?).ok()?.as_second()));
        let mut raw =
            BufReader::with_capacity(1 << 16, Counted(source, 0, move |done| progress(path, done, size)));
        let is_gzip = raw.fill_buf()?.starts_with(&[0x1f, 0x8b]);
        let plain: Box<dyn Read> =
            if is_gzip { Box::new(flate2::bufread::MultiGzDecoder::new(raw)) } else { Box::new(raw) };
        let source = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(plain);
        let mut text = LineFeeds { source, is_after_return: false };
        let mut head = Vec::new();
        (&mut text).take(HEAD_BYTES).read_to_end(&mut head)?;
        Ok(Self {
            head: Decoded::of(&head).text,
            reader: Box::new(BufReader::with_capacity(1 << 16, Cursor::new(head).chain(text))),
            written,
        })
    }

    /// For the formats that people write, which are small.
    pub(super) fn whole_json(self, sink: &mut dyn Sink) -> Result<Document, String> {
        let mut bytes = Vec::new();
        self.reader
            .take(MAX_DOCUMENT_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(|cause| cause.to_string())?;
        let Decoded { text, malformed } =
            decode_up_to(&bytes, MAX_DOCUMENT_BYTES).map_err(|cause| cause.to_string())?;
        if let Some(malformed) = malformed {
            sink.bad(malformed.line.into(), MALFORMED);
        }
        let lines = LineIndex::new(&text);
        let top = parse_json(&text).map_err(|error| {
            format!("line {} is not valid JSON: {error}", lines.position(error.offset).line + 1)
        })?;
        Ok(Document { top: top.ok_or("it is empty")?, lines })
    }
}

#[test]
fn a_line_end_that_is_split_between_reads_is_one() {
    let source = b"a\r".chain(&b"\n"[..]).chain(&b"\nb\r\rc\r\n"[..]);
    assert_eq!(io::read_to_string(LineFeeds { source, is_after_return: false }).unwrap(), "a\n\nb\n\nc\n");
}
