//! A saved message: its subject, its date and what its sender wrote.

use std::sync::LazyLock;

use jiff::{Timestamp, tz::TimeZone};
use mailparse::{DispositionType, MailHeaderMap, ParsedMail};
use precedent_base::text::pattern;
use regex::{Captures, Regex};

use crate::{Block, Document, Error, Format, Role, Text, markdown};

/// The parser recurses into each.
const MOST_MULTIPARTS: usize = 100;

static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?is)<(?:style|script|head|blockquote)[\s>].*?</(?:style|script|head|blockquote)>|</?([a-z0-9]+)[^>]*>|\s+",
    )
});

pub(crate) fn read(bytes: &[u8]) -> Result<Document, Error> {
    if bytes.windows(10).filter(|word| word.eq_ignore_ascii_case(b"multipart/")).count() > MOST_MULTIPARTS {
        return Err(Error::PastLimit(format!("{MOST_MULTIPARTS} nested parts")));
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let mail = mailparse::parse_mail(bytes).map_err(Error::damaged)?;
    let header = |name| mail.headers.get_first_value(name);
    if header("From").or(header("Subject")).is_none() {
        return Err(Error::damaged("it has neither a sender nor a subject"));
    }
    if mail.ctype.mimetype.contains("encrypted") || mail.ctype.mimetype.contains("pkcs7-mime") {
        return Err(Error::Encrypted);
    }
    let body = body(&mail, "text/plain").or_else(|| body(&mail, "text/html").map(|html| as_text(&html)));
    let subject = header("Subject").map(|text| Text { role: Role::Heading(1), text, line: 1, span: 0..0 });
    let mut blocks = Vec::from_iter(subject.map(Block::Text));
    blocks.extend(markdown::read(&own_words(&body.unwrap_or_default()), Format::Text));
    let seconds = header("Date").and_then(|date| mailparse::dateparse(&date).ok()).filter(|&at| at > 0);
    let sent = seconds.and_then(|seconds| Timestamp::from_second(seconds).ok());
    let date = sent.map(|at| TimeZone::UTC.to_datetime(at).date());
    Ok(Document { format: Format::Mail, blocks, date, malformed: None })
}

fn body(mail: &ParsedMail<'_>, kind: &str) -> Option<String> {
    let is_inline =
        |part: &&ParsedMail<'_>| part.get_content_disposition().disposition != DispositionType::Attachment;
    mail.parts().filter(is_inline).find(|part| part.ctype.mimetype == kind)?.get_body().ok()
}

/// Entities are left to the Markdown reader, which knows them all.
fn as_text(html: &str) -> String {
    let replacement =
        |found: &Captures<'_>| match found.get(1).map(|tag| tag.as_str().to_lowercase()).as_deref() {
            Some("br") => "\n",
            Some("p" | "div" | "li" | "tr" | "h1" | "h2" | "h3") => "\n\n",
            Some("td") | None => " ",
            Some(_) => "",
        };
    MARKUP.replace_all(html, replacement).into_owned()
}

/// Without the signature and the messages that it quotes, which are older and often another's.
fn own_words(body: &str) -> String {
    let ends =
        |line: &&str| *line == "-- " || line.contains("--Original Message--") || line.starts_with("From: ");
    let quotes = |line: &&str| line.starts_with('>') || (line.starts_with("On ") && line.ends_with("wrote:"));
    body.lines().take_while(|line| !ends(line)).filter(|line| !quotes(line)).collect::<Vec<_>>().join("\n")
}
