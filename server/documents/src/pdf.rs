//! The text of a PDF, joined into paragraphs.
//!
//! The extractor panics on some files and stalls on others. So [`pages`] is apart from [`document`], and its
//! result can be sent from a child process.

use std::collections::BTreeMap;

use pdf_extract::{MediaBox, Object, OutputDev, OutputError, Transform};
use serde::{Deserialize, Serialize};

use crate::{
    Block, Document, Error, Format, Role, Text,
    lines::{squeezed, starts_anew},
};

const MOST_PAGES: usize = 500;
/// In font sizes: the gap that separates words, and the drop that separates paragraphs.
const WORD_GAP: f64 = 0.15;
const PARAGRAPH_DROP: f64 = 1.65;
const HEADING_SCALE: f64 = 1.12;
/// How many lines at a page's top and bottom may be a running header or footer.
const MARGIN_LINES: usize = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    text: String,
    y: f64,
    size: f64,
}

pub type Page = Vec<Line>;

#[derive(Default)]
struct Collector {
    pages: Vec<Page>,
    /// Where the last character ended.
    end: f64,
}

pub fn pages(bytes: &[u8]) -> Result<Vec<Page>, Error> {
    let mut pdf = pdf_extract::Document::load_mem(bytes).map_err(|cause| match cause {
        pdf_extract::Error::Decryption(_) => Error::Encrypted,
        other => Error::damaged(other),
    })?;
    // A file that only forbids editing has an empty password.
    if pdf.is_encrypted() && pdf.decrypt("").is_err() {
        return Err(Error::Encrypted);
    }
    match pdf.get_pages().len() {
        0 if pdf.trailer.has(b"Encrypt") => return Err(Error::Encrypted),
        0 => return Err(Error::damaged("it has no pages")),
        1..=MOST_PAGES => {}
        _ => return Err(Error::PastLimit(format!("{MOST_PAGES} pages"))),
    }
    blank_pictures(&mut pdf);
    let mut collector = Collector::default();
    pdf_extract::output_doc(&pdf, &mut collector).map_err(Error::damaged)?;
    Ok(collector.pages)
}

/// The extractor would read a picture's pixels as a page's instructions, and fail on those that look like one.
fn blank_pictures(pdf: &mut pdf_extract::Document) {
    for stream in pdf.objects.values_mut().filter_map(|object| object.as_stream_mut().ok()) {
        if stream.dict.get(b"Subtype").and_then(Object::as_name).is_ok_and(|kind| kind == b"Image") {
            stream.set_plain_content(Vec::new());
        }
    }
}

impl OutputDev for Collector {
    fn begin_page(
        &mut self,
        _: u32,
        _: &MediaBox,
        _: Option<(f64, f64, f64, f64)>,
    ) -> Result<(), OutputError> {
        self.pages.push(Page::new());
        Ok(())
    }

    fn output_character(
        &mut self,
        at: &Transform,
        width: f64,
        _: f64,
        size: f64,
        text: &str,
    ) -> Result<(), OutputError> {
        let (x, y, size) = (at.m31, at.m32, (size * at.m21.hypot(at.m22)).abs());
        let Some(page) = self.pages.last_mut().filter(|_| (x + y + size).is_finite()) else { return Ok(()) };
        match page.last_mut().filter(|line| (line.y - y).abs() < size.max(line.size) / 2.0) {
            Some(line) => {
                if x - self.end > size * WORD_GAP || self.end - x > size {
                    line.text.push(' ');
                }
                // A bullet or a box is often larger than its text.
                if !line.text.contains(char::is_alphanumeric) {
                    (line.size, line.y) = (size, y);
                }
                line.text.push_str(text);
            }
            None => page.push(Line { text: text.to_owned(), y, size }),
        }
        self.end = x + width * size;
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}

pub fn document(mut pages: Vec<Page>) -> Document {
    for page in &mut pages {
        page.iter_mut().for_each(|line| line.text = squeezed(&without_ligatures(&line.text)));
        page.retain(|line| line.text.contains(char::is_alphanumeric));
    }
    drop_running_lines(&mut pages);
    let (body_size, mut texts) = (commonest_size(&pages), Vec::<Text>::new());
    for (number, page) in (1..).zip(&pages) {
        for (index, line) in page.iter().enumerate() {
            let bare = line.text.trim_start_matches(is_bullet).trim_start();
            let is_close = match index.checked_sub(1).map(|above| &page[above]) {
                Some(above) => {
                    (0.0..line.size * PARAGRAPH_DROP).contains(&(above.y - line.y))
                        && (above.size - line.size).abs() < 0.5
                }
                None => bare.starts_with(char::is_lowercase),
            };
            let is_item = bare.len() < line.text.len();
            match texts.last_mut().filter(|last| is_close && !is_item && !starts_anew(&last.text, bare)) {
                Some(last) => last.text.extend([if last.text.ends_with('-') { "" } else { " " }, bare]),
                None => {
                    let role = match is_item {
                        true => Role::Item(0),
                        false if line.size > body_size * HEADING_SCALE => {
                            Role::Heading(1 + u8::from(!texts.is_empty()))
                        }
                        false => Role::Paragraph,
                    };
                    texts.push(Text { role, text: bare.to_owned(), line: number, span: 0..0 });
                }
            }
        }
    }
    Document {
        format: Format::Pdf,
        blocks: texts.into_iter().map(Block::Text).collect(),
        date: None,
        malformed: None,
    }
}

/// Symbol fonts put their bullets among the private characters.
fn is_bullet(character: char) -> bool {
    "•●○◦▪■□☐·–".contains(character) || matches!(character, '\u{e000}'..='\u{f8ff}')
}

fn without_ligatures(text: &str) -> String {
    let ligatures = [('ﬀ', "ff"), ('ﬁ', "fi"), ('ﬂ', "fl"), ('ﬃ', "ffi"), ('ﬄ', "ffl")];
    ligatures
        .iter()
        .fold(text.replace(char::is_control, " "), |text, (one, letters)| text.replace(*one, letters))
}

/// Drops what stands at the top or bottom of more than half of the pages, page numbers aside.
fn drop_running_lines(pages: &mut [Page]) {
    let key = |line: &Line| (line.text.replace(|it: char| it.is_ascii_digit(), ""), line.y.round() as i64);
    let mut counts = BTreeMap::new();
    for page in pages.iter() {
        let mut lines = Vec::from_iter(page);
        lines.sort_by(|a, b| a.y.total_cmp(&b.y));
        if lines.len() > 2 * MARGIN_LINES {
            lines.drain(MARGIN_LINES..lines.len() - MARGIN_LINES);
        }
        lines.into_iter().for_each(|line| *counts.entry(key(line)).or_insert(0) += 1);
    }
    let most = (pages.len() / 2).max(1);
    for page in pages {
        page.retain(|line| {
            line.text.ends_with('?') || counts.get(&key(line)).is_none_or(|&count| count <= most)
        });
    }
}

fn commonest_size(pages: &[Page]) -> f64 {
    let mut lengths = BTreeMap::new();
    for line in pages.iter().flatten() {
        *lengths.entry(line.size.round() as u32).or_insert(0) += line.text.len();
    }
    lengths.into_iter().max_by_key(|(_, length)| *length).map_or(0.0, |(size, _)| size.into())
}
