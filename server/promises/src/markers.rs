//! TODO comments that have an owner or a date, and Markdown tasks that have a date.

use std::sync::LazyLock;

use precedent_base::{Date, RelPath, Span, dates, text::pattern};
use precedent_syntax::{Document, Language};
use regex::Regex;

use crate::{
    Claim, Event, Kind, Ledger, Occasion, Origin, Source,
    english::{
        Sentence,
        item::Item,
        subject::{self, Actor},
    },
    people,
    promise::{Attribution, Terms},
    reading::{MOST_PROMISES, due_of, quote_of},
};

/// Files without a grammar, in which a comment on a line of its own is plain to see.
const OTHER_SOURCES: &str = "html htm jsp vue svelte xml css scss yaml yml toml properties gradle sh sql \
    c cc cpp h hpp cs go rs kt kts scala swift rb php lua";
const OPENERS: [&str; 7] = ["#", "//", "/*", "--", "<!--", "<%--", "{#"];
const CHECKBOXES: [&str; 5] = ["[ ]", "[x]", "[X]", "[-]", "[/]"];
const LONGEST_LINE_BYTES: usize = 400;
/// A bare date this long before its comment was first seen is more likely the day on which that was written.
const STALE_DAYS: i64 = 730;
const MOST_CONTINUATION_LINES: u32 = 3;

static KEYWORD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"@?(?-u:\b)(?:TODO|[tT]o[dD]o|FIXME|[fF]ixme|XXX|HACK)(?-u:\b)!?"));

fn is_markdown(path: &RelPath) -> bool {
    ["md", "markdown"].contains(&&*path.extension().to_lowercase())
}

/// Whether a file of this name can hold markers.
pub fn reads(path: &RelPath) -> bool {
    is_markdown(path)
        || Language::of(path).is_some()
        || OTHER_SOURCES.split(' ').any(|it| it == path.extension())
}

/// A quick test that saves reading most files any further.
pub fn may_be_in(path: &RelPath, text: &str) -> bool {
    KEYWORD.is_match(text) || is_markdown(path) && may_have_dated_task(text)
}

/// Most lists of tasks have no dates, and are not worth compiling the patterns that read notes.
fn may_have_dated_task(text: &str) -> bool {
    let mut is_in_task = false;
    let may_date_task = |line: &str| {
        let task = CHECKBOXES.iter().find_map(|checkbox| Some(line.split_once(checkbox)?.1));
        is_in_task = task.is_some() || is_in_task && !line.trim().is_empty();
        is_in_task && dates::may_be_in(task.unwrap_or(line))
    };
    CHECKBOXES.iter().any(|checkbox| text.contains(checkbox)) && text.lines().any(may_date_task)
}

impl Ledger {
    /// Stores nothing.
    pub fn markers(&self, path: &RelPath, document: &Document, today: Date) -> Vec<Claim> {
        let text = document.text();
        let fences = if is_markdown(path) { fences(document) } else { Vec::new() };
        let keywords = KEYWORD.find_iter(text).map(|keyword| Span::from(keyword.range()));
        let unfenced =
            keywords.filter(|keyword| fences.partition_point(|&fence| fence < keyword.start) % 2 == 0);
        let comments = unfenced.flat_map(|keyword| self.comment(path, document, keyword, today));
        let mut claims: Vec<_> = comments.take(MOST_PROMISES).collect();
        if is_markdown(path) && may_have_dated_task(text) {
            let reading = self.read(text, Occasion::new(Source::File(path.clone()), today));
            claims.extend(
                reading.into_iter().flat_map(|reading| reading.claims).filter(|claim| claim.is_marker),
            );
        }
        claims.iter_mut().for_each(|claim| claim.event.origin = Origin::Marker);
        claims
    }

    fn comment(&self, path: &RelPath, document: &Document, keyword: Span, today: Date) -> Vec<Claim> {
        let (text, number) = (document.text(), document.lines().position(keyword.start).line);
        let line = document.lines().line_span(text, number);
        if line.bytes().len() > LONGEST_LINE_BYTES {
            return Vec::new();
        }
        let before = text[line.start as usize..keyword.start as usize].trim_end();
        let first = without_closer(&text[keyword.end as usize..line.end as usize]);
        let words =
            (1..=MOST_CONTINUATION_LINES).map_while(|more| continuation(document, number + more - 1, before));
        let body = [first].into_iter().chain(words).collect::<Vec<_>>().join(" ");
        let span = Span { start: keyword.start, end: keyword.end + first.len() as u32 };
        let (quote, source) =
            (quote_of(&format!("{}{body}", &text[keyword.bytes()])), Source::File(path.clone()));
        let on = self.day_of(&quote, &source).unwrap_or(today);
        let Item { actor, task, due } = Item::read(&body, on, &self.people, true);
        if actor == Actor::Implied && due.is_none() || !is_comment(path, document, before, keyword) {
            return Vec::new();
        }
        let is_signed = |it: &dates::Phrase| {
            it.role != dates::Role::Deadline && dates::days_between(it.date, on) > STALE_DAYS
        };
        let kind = if due.as_ref().is_some_and(is_signed) { Kind::Doubted } else { Kind::Promised };
        let mut event = Event::new(on, kind, Origin::Marker, quote, source);
        (event.line, event.is_day_assumed) = (Some(number + 1), true);
        event.due = due.as_ref().map(|phrase| due_of(&body, phrase));
        let in_line = |at: usize| keyword.end + at.min(first.len()) as u32;
        let relative = due.filter(|phrase| !phrase.is_absolute || phrase.alternative.is_some());
        let relative_date =
            relative.map(|phrase| Span { start: in_line(phrase.span.start), end: in_line(phrase.span.end) });
        let owners = match actor {
            Actor::Named(names, _) => {
                names.iter().map(|name| (people::real(name), Attribution::Named)).collect()
            }
            Actor::Speaker => vec![(self.me.clone(), Attribution::Writer)],
            _ => vec![(None, Attribution::Nobody)],
        };
        let task = if task.is_empty() { format!("the TODO in {}", path.name()) } else { task };
        let recipient = subject::recipient(&Sentence::new(&task, on), &self.people);
        let claim = |(owner, attribution)| {
            let terms = Terms { owner, attribution, recipient: recipient.clone(), task: task.clone() };
            Claim { relative_date, is_marker: true, ..Claim::new(event.clone(), span, terms) }
        };
        owners.into_iter().map(claim).collect()
    }
}

/// Where each line starts that opens or closes a block of code.
fn fences(document: &Document) -> Vec<u32> {
    let lines =
        (0..document.lines().count()).filter(|&line| document.line(line).trim_start().starts_with("```"));
    lines.map(|line| document.lines().line_span(document.text(), line).start).collect()
}

fn without_closer(comment: &str) -> &str {
    let end = ["*/", "-->", "--%>", "#}"].iter().filter_map(|closer| comment.find(closer)).min();
    comment[..end.unwrap_or(comment.len())].trim_end()
}

/// The words of the line after `number`, if it goes on with the comment that `opener` began.
fn continuation<'d>(document: &'d Document, number: u32, opener: &str) -> Option<&'d str> {
    let (line, mark) = (document.line(number), opener.trim_start());
    let rest = document.line(number + 1).trim_start().strip_prefix(mark).filter(|_| !mark.is_empty())?;
    let words = without_closer(rest).trim_start();
    let is_finished = line.trim_end().ends_with(['.', '/', '>']) || KEYWORD.is_match(words);
    let is_prose = words.starts_with(char::is_lowercase)
        && !words.contains(['=', ';', '{', '(', ':'])
        && words.contains(' ');
    (!is_finished
        && !words.is_empty()
        && words.len() < LONGEST_LINE_BYTES
        && (rest.starts_with("  ") || is_prose))
        .then_some(words)
}

/// The keyword must open the comment, or one of its lines.
fn is_comment(path: &RelPath, document: &Document, before: &str, keyword: Span) -> bool {
    let mark = before.trim_start();
    if is_markdown(path) {
        return mark == "<!--";
    }
    if document.language().is_none() {
        return OPENERS.iter().any(|opener| {
            mark.strip_prefix(opener).is_some_and(|rest| rest.chars().all(|c| "/*!#".contains(c)))
        }) || mark == "*";
    }
    let opens = mark.is_empty() || mark.ends_with(['#', '/', '*']);
    let node = || {
        document.tree()?.root_node().descendant_for_byte_range(keyword.start as usize, keyword.end as usize)
    };
    opens && node().is_some_and(|node| node.kind().ends_with("comment"))
}
