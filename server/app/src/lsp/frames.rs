//! Cutting the editor's stream into messages. The protocol's library ends at the first one that it cannot
//! decode, so each is mended or dropped here.

use std::io::{self, BufRead, Read};

use tower_lsp_server::jsonrpc::{Request, Response};

/// Twice the largest buffer that is checked, which leaves room for its escapes.
const MAX_MESSAGE_BYTES: u64 = 64 << 20;
const MAX_HEADER_BYTES: u64 = 4096;

/// The next message with its header, or why it was dropped. The end of the stream is an error.
pub(super) fn read(input: &mut impl BufRead) -> io::Result<Result<Vec<u8>, String>> {
    let length = content_length(input)?;
    let mut body = input.take(length);
    if length > MAX_MESSAGE_BYTES {
        io::copy(&mut body, &mut io::sink())?;
        return Ok(Err(format!("it is larger than the limit of {} MiB", MAX_MESSAGE_BYTES >> 20)));
    }
    let mut frame = format!("Content-Length: {length}\r\n\r\n").into_bytes();
    let start = frame.len();
    frame.resize(start + length as usize, 0);
    body.read_exact(&mut frame[start..])?;
    mend_utf8(&mut frame[start..]);
    if decodes(&frame[start..]).is_err() {
        mend_surrogates(&mut frame[start..]);
        return Ok(decodes(&frame[start..]).map(|()| frame).map_err(|cause| cause.to_string()));
    }
    Ok(Ok(frame))
}

/// Passes over anything else, such as a launcher's greeting.
fn content_length(input: &mut impl BufRead) -> io::Result<u64> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, number)), _) => length = number.trim().parse().ok(),
            (None, Some(length)) if line.is_empty() => return Ok(length),
            _ => {}
        }
    }
}

fn decodes(body: &[u8]) -> serde_json::Result<()> {
    #[derive(serde::Deserialize)]
    #[serde(untagged, expecting = "it is neither a request nor a response")]
    #[expect(dead_code, reason = "only decoding matters")]
    enum Message {
        Response(Response),
        Request(Request),
    }
    serde_json::from_slice::<Message>(body).map(drop)
}

/// Neovim sends a buffer's bytes as they are. One mark for each keeps the columns.
fn mend_utf8(mut rest: &mut [u8]) {
    while let Err(error) = std::str::from_utf8(rest) {
        rest = &mut rest[error.valid_up_to()..];
        rest[0] = b'?';
    }
}

/// JavaScript writes half of a surrogate pair as an escape. The replacement character is as wide in UTF-16.
fn mend_surrogates(body: &mut [u8]) {
    let unit_at = |body: &[u8], at: usize| {
        let digits = body.get(at..at + 6)?.strip_prefix(br"\u")?;
        u16::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while at < body.len() {
        at += match unit_at(body, at) {
            Some(0xd800..0xdc00) if matches!(unit_at(body, at + 6), Some(0xdc00..0xe000)) => 12,
            Some(0xd800..0xe000) => {
                body[at..at + 6].copy_from_slice(br"\ufffd");
                6
            }
            _ => 1 + usize::from(body[at] == b'\\'),
        };
    }
}
