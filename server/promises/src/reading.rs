//! Reading notes into claims: who promised what, and what was said to be done.

mod conversation;
mod doubles;
mod parties;

use precedent_base::{Date, LineIndex, Span, text::one_line, words::short_list};
use precedent_memory::scrub;

use self::conversation::Conversation;
pub(crate) use self::conversation::due_of;
use crate::{
    Event, Kind, Ledger, Origin, Source, Unreadable,
    english::{gist::Gist, sentence},
    notes::{Form, Notes, Remark, Stated, Voice, after_action_label},
    people::People,
    promise::Terms,
};

/// In one file.
pub(crate) const MOST_PROMISES: usize = 2000;
const MOST_NAMED_LINES: usize = 20;
/// As in `***[[`.
const LONGEST_EMPHASIS: usize = 5;

/// What is known of some notes apart from their text.
#[derive(Clone, Debug)]
pub struct Occasion {
    pub source: Source,
    /// It wins over any date in the notes.
    pub date: Option<Date>,
    /// Who "I" is, if the user said so for these notes.
    pub me: Option<String>,
    /// The other side of the meeting.
    pub with: Option<String>,
    pub today: Date,
}

impl Occasion {
    pub fn new(source: Source, today: Date) -> Self {
        Self { source, date: None, me: None, with: None, today }
    }
}

/// One thing that a text says of a promise.
#[derive(Clone, Debug)]
pub struct Claim {
    pub event: Event,
    pub span: Span,
    /// Where its date stands, if that is one that had to be worked out.
    pub relative_date: Option<Span>,
    pub(crate) terms: Terms,
    pub(crate) gist: Gist,
    /// The owner is the user only for want of anyone else.
    pub(crate) is_owner_assumed: bool,
    /// For a report, the last day on which the work can have been done.
    pub(crate) done_by: Date,
    /// It is a comment or a checkbox, which is followed as it moves.
    pub(crate) is_marker: bool,
    /// The notes set it out as a task, so its words are those that later lists repeat.
    pub(crate) is_item: bool,
    /// Its list says that it was agreed at an earlier meeting.
    pub(crate) is_carried: bool,
}

impl Claim {
    pub(crate) fn new(mut event: Event, span: Span, terms: Terms) -> Self {
        let terms = Terms { task: scrub(&terms.task).into_owned(), ..terms };
        event.terms = event.is_statement().then(|| terms.clone());
        let gist = Gist::of(&terms.task, terms.recipient.as_deref());
        Self {
            done_by: event.on,
            event,
            span,
            relative_date: None,
            terms,
            gist,
            is_owner_assumed: false,
            is_marker: false,
            is_item: false,
            is_carried: false,
        }
    }
}

/// A sentence, with who said it and when.
#[derive(Clone, Debug)]
pub(crate) struct Said {
    /// Without markup.
    pub(crate) text: String,
    pub(crate) quote: String,
    pub(crate) span: Span,
    pub(crate) line: u32,
    pub(crate) voice: Voice,
    pub(crate) form: Form,
    pub(crate) on: Date,
    pub(crate) is_day_assumed: bool,
    /// The number of its remark, and where in that it starts.
    pub(crate) remark: usize,
    pub(crate) start: usize,
    pub(crate) is_first: bool,
}

#[derive(Clone)]
pub struct Reading {
    pub claims: Vec<Claim>,
    pub(crate) occasion: Occasion,
    pub(crate) sentences: Vec<Said>,
    pub(crate) cast: Cast,
    /// What a model found done, each with the id of its promise.
    pub(crate) fulfilled: Vec<(String, Claim)>,
    /// The lines under a heading such as "Action items" from which nothing was taken.
    passed_over: Vec<u32>,
    date: Option<Stated>,
}

/// The people of one meeting.
#[derive(Clone, Default)]
pub(crate) struct Cast {
    /// Those that these notes name. A first name is looked up here first.
    pub(crate) present: People,
    /// With all that the memory knows.
    pub(crate) known: People,
    pub(crate) speakers: Vec<String>,
    pub(crate) me: Option<String>,
    pub(crate) is_speech: bool,
    /// More than two people were there.
    pub(crate) is_group: bool,
}

impl Ledger {
    /// Stores nothing.
    pub fn read(&self, text: &str, occasion: Occasion) -> Result<Reading, Unreadable> {
        let notes = Notes::read(occasion.source.name(), text, occasion.today)?;
        let occasion = Occasion { with: occasion.with.or_else(|| notes.with.clone()), ..occasion };
        let date =
            occasion.date.map(|date| Stated { date, alternative: None, has_year: true }).or(notes.date);
        let mut reading = Reading {
            claims: Vec::new(),
            fulfilled: Vec::new(),
            sentences: Vec::new(),
            passed_over: Vec::new(),
            cast: self.cast(&notes, &occasion),
            occasion,
            date,
        };
        let lines = LineIndex::new(text);
        for (number, remark) in notes.remarks.iter().enumerate() {
            let stated = reading.occasion.date.or(remark.date).or(date.map(|stated| stated.date));
            for (index, mut range) in pieces(remark).into_iter().enumerate() {
                // "We ran out of time. Action: Dana to ask Bo."
                let label = after_action_label(&remark.passage.text[range.clone()])
                    .filter(|end| index > 0 && *end < range.len());
                range.start += label.unwrap_or(0);
                let (plain, span) =
                    (&remark.passage.text[range.clone()], remark.passage.span(range.clone(), text));
                let quote = quote_of(if notes.is_captions {
                    plain
                } else if remark.mark.is_some() && index == 0 {
                    &text[remark.written.clone()]
                } else {
                    &text[with_emphasis(text, span).bytes()]
                });
                let first_read = || self.day_of(&quote, &reading.occasion.source);
                reading.sentences.push(Said {
                    text: plain.to_owned(),
                    span,
                    line: lines.position(span.start).line + 1,
                    voice: remark.voice.clone(),
                    form: if label.is_some() { Form::Action } else { remark.form },
                    is_first: index == 0,
                    on: stated.or_else(first_read).unwrap_or(reading.occasion.today),
                    is_day_assumed: stated.is_none(),
                    remark: number,
                    start: range.start,
                    quote,
                });
            }
        }
        (reading.claims, reading.passed_over) = Conversation::claims(&reading, &notes.remarks, text)?;
        doubles::merge(&mut reading.claims, &reading.cast.known);
        Ok(reading)
    }

    fn cast(&self, notes: &Notes, occasion: &Occasion) -> Cast {
        let mut cast = Cast { known: self.people.clone(), is_speech: notes.is_speech, ..Cast::default() };
        fn name_of(remark: &Remark) -> Option<&String> {
            if let Voice::Named(name) = &remark.voice { Some(name) } else { None }
        }
        // Whom a list of actions names need not have spoken.
        let speakers = notes.remarks.iter().filter(|remark| remark.form != Form::Listed).filter_map(name_of);
        for name in notes
            .remarks
            .iter()
            .filter_map(name_of)
            .chain(&notes.attendees)
            .chain(&occasion.me)
            .chain(&occasion.with)
        {
            cast.present.add(name);
            cast.known.add(name);
        }
        let names: std::collections::BTreeSet<_> = speakers.map(|name| cast.present.resolve(name)).collect();
        cast.speakers = names.into_iter().collect();
        cast.is_group = cast.present.names().len() > 2 && occasion.me.is_none() && occasion.with.is_none();
        cast.me = occasion.me.as_deref().or(self.me.as_deref()).and_then(crate::people::real);
        cast
    }
}

impl Reading {
    pub fn source(&self) -> &Source {
        &self.occasion.source
    }

    /// What the user should know of how it was read.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::from_iter(self.doubt_about_date());
        if !self.passed_over.is_empty() {
            let lines =
                short_list(&Vec::from_iter(self.passed_over.iter().map(u32::to_string)), MOST_NAMED_LINES);
            let noun = if self.passed_over.len() == 1 { "line" } else { "lines" };
            caveats.push(format!(
                "{}: no task was found on {noun} {lines}, in a list of actions",
                self.source().name()
            ));
        }
        caveats
    }

    fn doubt_about_date(&self) -> Option<String> {
        let name = self.occasion.source.name();
        if let Some(Stated { date, alternative: Some(other), .. }) = self.date {
            return Some(format!(
                "the date of {name} was read as {date}, but could be {other}. --date settles it"
            ));
        }
        let guessed =
            self.claims.iter().find(|claim| claim.event.is_day_assumed && claim.relative_date.is_some())?;
        Some(format!(
            "{name} has no date, so its dates count from {}. --date gives the meeting's",
            guessed.event.on
        ))
    }

    pub(crate) fn event(&self, said: &Said, kind: Kind) -> Event {
        let event =
            Event::new(said.on, kind, Origin::Notes, said.quote.clone(), self.occasion.source.clone());
        Event { line: Some(said.line), is_day_assumed: said.is_day_assumed, ..event }
    }
}

/// A task is one piece, however many sentences it has.
fn pieces(remark: &Remark) -> Vec<std::ops::Range<usize>> {
    let sentences = sentence::split(&remark.passage.text);
    let whole = sentences.first().zip(sentences.last()).map(|(first, last)| first.start..last.end);
    let is_one =
        !matches!(remark.form, Form::Prose | Form::Listed) && whole.as_ref().is_some_and(|it| it.len() < 400);
    if is_one { whole.into_iter().collect() } else { sentences }
}

/// Takes in the marks that close around its ends, so that a quote is not left with half of a pair.
fn with_emphasis(text: &str, span: Span) -> Span {
    let range = span.bytes();
    let (before, after) = (text[..range.start].bytes().rev(), text[range.end..].bytes());
    let opening = before.take(LONGEST_EMPHASIS).take_while(|mark| b"*[".contains(mark)).count();
    let closing = after.take(LONGEST_EMPHASIS).take_while(|mark| b"*]".contains(mark)).count();
    let end = range.end + closing;
    // A link's address tells one pull request from another.
    let address = text[end..].strip_prefix('(').filter(|_| text[..end].ends_with(']'));
    let address =
        address.and_then(|rest| rest.split(char::is_whitespace).next()?.find(')')).map_or(0, |at| at + 2);
    (range.start - opening..end + address).into()
}

/// As it is stored.
pub(crate) fn quote_of(text: &str) -> String {
    scrub(&one_line(text)).into_owned()
}
