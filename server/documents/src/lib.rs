//! The files that people keep and send, as headings, paragraphs and tables, and answers patched into a copy.

mod docx;
mod error;
mod lines;
mod mail;
mod markdown;
mod model;
mod package;
pub mod pdf;
mod separated;
mod splice;
mod xlsx;
mod xml;

use precedent_base::Decoded;

pub use error::Error;
pub use markdown::{escaped as markdown_escaped, unescaped as markdown_unescaped};
pub use model::{Block, Cell, Document, Format, Role, Row, Slot, Table, Text, column_number};
pub use separated::record as csv_record;

/// The largest Office file, PDF or message. Plain text has the limit of any source file.
pub const MAX_FILE_BYTES: usize = 32 << 20;

impl Document {
    /// A PDF is read in this process, which a bad one can stall or end: see [`pdf`].
    pub fn read(format: Format, bytes: &[u8]) -> Result<Self, Error> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(Error::TooLarge);
        }
        let (blocks, malformed) = match format {
            Format::Markdown | Format::Text => {
                let Decoded { text, malformed } = text_of(bytes)?;
                (markdown::read(&text, format), malformed)
            }
            Format::Csv => {
                let Decoded { text, malformed } = text_of(bytes)?;
                (separated::read(&text)?, malformed)
            }
            Format::Xlsx => (xlsx::read(bytes)?, None),
            Format::Docx => (docx::read(bytes)?, None),
            Format::Pdf => return Ok(pdf::document(pdf::pages(bytes)?)),
            Format::Mail => return mail::read(bytes),
        };
        Ok(Self { format, blocks, date: None, malformed })
    }

    /// A copy of `original`, from which this document was read, with these texts in it and no other change.
    pub fn patched(&self, original: &[u8], texts: &[(Slot, String)]) -> Result<Vec<u8>, Error> {
        match self.format {
            Format::Markdown | Format::Text => Ok(splice::encoded_like(
                original,
                &markdown::write(self, &text_of(original)?.intact()?, texts),
            )),
            Format::Csv => Ok(splice::encoded_like(
                original,
                &separated::write(self, &text_of(original)?.intact()?, texts),
            )),
            Format::Xlsx => xlsx::write(self, original, texts),
            Format::Docx => docx::write(self, original, texts),
            Format::Pdf | Format::Mail => Err(Error::ReadOnly),
        }
    }
}

fn text_of(bytes: &[u8]) -> Result<Decoded, Error> {
    let mut decoded = precedent_project::decode(bytes)?;
    // Excel for the Mac has ended lines with a carriage return alone.
    if !decoded.text.contains('\n') {
        decoded.text = decoded.text.replace('\r', "\n");
    }
    Ok(decoded)
}
