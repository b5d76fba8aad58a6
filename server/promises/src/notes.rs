//! Notes and transcripts as a list of remarks, whatever form they were saved in.

mod captions;
mod meeting_date;
mod passage;
mod sections;
mod speaker;
mod status;
mod written;

use std::ops::Range;

use precedent_base::Date;

pub(crate) use self::{
    passage::Passage,
    sections::{Section, after_action_label},
};
use crate::Kind;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("it is empty")]
    Empty,
    #[error("it is {0}, not Markdown, plain text or WebVTT. Save it as one of those")]
    OtherFormat(&'static str),
    #[error("it is named as WebVTT, but does not begin with WEBVTT")]
    NoSignature,
    #[error("it has no captions: no line gives their times, as in 00:00:01.000 --> 00:00:04.000")]
    NoCues,
    #[error("its front matter gives the date `{0}`, which is no date. Write it as year-month-day")]
    WrongDate(String),
    #[error("it holds more than {0} promises. Split it")]
    TooMany(usize),
}

#[derive(Default)]
pub(crate) struct Notes {
    /// From the front matter, the title or the file's name.
    pub(crate) date: Option<Stated>,
    /// From a title such as "Call with Acme".
    pub(crate) with: Option<String>,
    pub(crate) attendees: Vec<String>,
    pub(crate) remarks: Vec<Remark>,
    /// They were written down word for word.
    pub(crate) is_speech: bool,
    /// Tags and times interrupt its sentences, so quotes cannot be cut from the file as it is.
    pub(crate) is_captions: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Stated {
    pub(crate) date: Date,
    /// With day and month swapped.
    pub(crate) alternative: Option<Date>,
    pub(crate) has_year: bool,
}

pub(crate) struct Remark {
    pub(crate) voice: Voice,
    pub(crate) passage: Passage,
    pub(crate) form: Form,
    /// In a file that holds several meetings, the date of this one.
    pub(crate) date: Option<Date>,
    pub(crate) section: Option<Section>,
    pub(crate) is_bullet: bool,
    /// The number of the remark under whose bullet it stands.
    pub(crate) parent: Option<usize>,
    /// What a mark says of it, such as that it is done. The mark is no part of `passage`.
    pub(crate) mark: Option<Kind>,
    /// Its place in the file, with any mark.
    pub(crate) written: Range<usize>,
}

impl Remark {
    fn new(voice: Voice, passage: Passage, form: Form) -> Self {
        Self {
            voice,
            passage,
            form,
            date: None,
            section: None,
            is_bullet: false,
            parent: None,
            mark: None,
            written: 0..0,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Voice {
    /// It has no label.
    Writer,
    /// "Me".
    Oneself,
    Named(String),
    /// "Speaker 2".
    Anonymous(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Prose,
    /// A bullet under a heading such as "Next steps".
    Listed,
    /// It says that it is a task, with "Action:" or as a row of a table of actions.
    Action,
    Unticked,
    Ticked,
    /// `[-]`.
    Struck,
}

impl Notes {
    pub(crate) fn read(name: &str, text: &str, today: Date) -> Result<Self, Unreadable> {
        let start = text.trim_start_matches('\u{feff}').trim_start();
        let signatures =
            [("%PDF", "a PDF"), ("{\\rtf", "rich text"), ("<!DOCTYPE html", "HTML"), ("<html", "HTML")];
        if let Some((_, format)) = signatures.iter().find(|(signature, _)| start.starts_with(signature)) {
            return Err(Unreadable::OtherFormat(format));
        }
        let name = name.to_lowercase();
        let mut notes = match start {
            "" => return Err(Unreadable::Empty),
            _ if start.starts_with("WEBVTT") || name.ends_with(".srt") => captions::read(text, today)?,
            _ if name.ends_with(".vtt") => return Err(Unreadable::NoSignature),
            _ => written::read(text, today)?,
        };
        notes.date = match (notes.date, meeting_date::in_name(&name, today)) {
            (Some(own), Some(named)) if !own.has_year && named.has_year => {
                Some(meeting_date::in_year(own, named.date.year()))
            }
            (own, named) => own.or(named),
        };
        Ok(notes)
    }
}

/// Each line with its offset. A lone `\r` ends one too.
fn lines(text: &str) -> Vec<(usize, &str)> {
    let index = precedent_base::LineIndex::new(text);
    let spans = (0..index.count()).map(|line| index.line_span(text, line).bytes());
    spans.map(|span| (span.start, &text[span])).collect()
}
