//! Which documents the company holds: from a table or from a list.

use precedent_base::dates::Printed;
use precedent_documents::{Row, Table};
use regex::Regex;

use super::{SourceError, names_paper};
use crate::{
    DateOrder, Paper,
    english::{claims::is_denial, dates, pattern, polarity, terms::Terms},
    facts::Statement,
    scope::is_elsewhere,
};

struct Columns {
    name: usize,
    held: Option<usize>,
    issued: Option<usize>,
    expiry: Option<usize>,
    file: Option<usize>,
    number: Option<usize>,
}

impl Columns {
    fn of(header: &Row) -> Option<Self> {
        let find = |pattern: &Regex| {
            let matches = |text: &str| {
                text.len() < 40 && pattern.is_match(text.replace('_', " ").trim_end_matches(['?', ':', '.']))
            };
            header.texts().find(|(_, text)| matches(text)).map(|(column, _)| column)
        };
        let held = find(pattern!(
            r"(?i)^(?:status|held|hold|have|on file|available|availability|in hand|obtained|do we (?:have|hold))\b"
        ));
        let expiry = find(pattern!(
            r"(?i)\b(?:expir\w*|valid (?:until|till|to|up ?to|through)|validity|renew\w*|end date)\b"
        ));
        let file = find(pattern!(r"(?i)^(?:file|file ?name|path|link|location|attachment|scan|where)\b"));
        let number = find(pattern!(
            r"(?i)^(?:(?:certificate|licen[cs]e|policy|registration|reference|document) (?:number|no|id)|number|reference)$"
        ));
        let named = find(pattern!(
            r"(?i)^(?:doc|document|certificate|certification|licen[cs]e|policy|paper|evidence)s?(?: (?:name|title|type))?$"
        ));
        let plain = find(pattern!(r"(?i)^(?:name|title|item|description)$"))
            .filter(|_| expiry.is_some() || (held.is_some() && file.is_some()));
        let is_asked = find(pattern!(r"(?i)\b(?:question|answer|response)")).is_some();
        let name = named.or(plain).filter(|_| !is_asked && held.or(expiry).or(file).is_some())?;
        let issued = find(pattern!(r"(?i)^(?:issued(?: on)?|issue date|date(?:d| issued| of issue)?)$"));
        Some(Self { name, held, issued, expiry, file, number })
    }
}

/// `None` if the table is no inventory. `headings` stand above it.
pub(super) fn of_table(
    table: &Table,
    headings: &[&str],
    order: Option<DateOrder>,
) -> Result<Option<Vec<(u32, Paper)>>, SourceError> {
    let mut headers = table.rows.iter().enumerate().take(20);
    let Some((start, columns)) = headers.find_map(|(index, row)| Some((index, Columns::of(row)?))) else {
        return Ok(None);
    };
    let (header, rows) = (&table.rows[start], &table.rows[start + 1..]);
    let order =
        order.or_else(|| DateOrder::among(rows.iter().flat_map(|row| row.texts().map(|(_, text)| text))));
    let holder = pattern!(r"(?i)^(?:supplier|vendor|sub-?processor|subcontractor|third party)(?: name)?$");
    let holder = header.texts().map(|(_, text)| text).find(|text| holder.is_match(text));
    let elsewhere = headings.iter().copied().find(|it| is_elsewhere(it, &Terms::new())).or(holder);
    let is_entry = |row: &&Row| !["", header.text(columns.name)].contains(&row.text(columns.name));
    let papers = rows.iter().filter(is_entry).map(|row| {
        let cell = |column: Option<usize>| column.map_or("", |column| row.text(column));
        let used = [Some(columns.name), columns.held, columns.expiry, columns.file, columns.number];
        let notes = row.texts().filter(|(at, _)| {
            !used.contains(&Some(*at))
                && !pattern!(r"(?i)^(?:#|id|s?\w?\.? ?no\.?)$").is_match(header.text(*at))
        });
        let note =
            |(at, text): (usize, &str)| match pattern!(r"(?i)^(?:notes?|remarks?|comments?|details?|)$")
                .is_match(header.text(at))
            {
                true => text.to_owned(),
                false => format!("{}: {text}", header.text(at)),
            };
        let mut paper = Paper {
            name: row.text(columns.name).to_owned(),
            file: cell(columns.file).to_owned(),
            issued: Printed::first(cell(columns.issued)).map(Printed::earliest),
            number: cell(columns.number).to_owned(),
            notes: notes.map(note).collect::<Vec<_>>().join("; "),
            ..Paper::default()
        };
        read_status(&mut paper, columns.held.map(|at| row.text(at)), cell(columns.expiry));
        read_expiry(&mut paper, cell(columns.expiry), order, row.line)?;
        paper.doubt = elsewhere
            .map_or(paper.doubt, |it| format!("it is listed under \"{it}\", so it may not be held now"));
        Ok((row.line, paper))
    });
    papers.collect::<Result<_, _>>().map(Some)
}

fn says_missing(text: &str) -> bool {
    let missing = pattern!(
        r"(?i)\b(?:not (?:yet |currently )?(?:held|obtained|available|registered|certified|on file|applied|issued|taken)",
        r"|missing|lapsed|expired|revoked|suspended|cancelled|withdrawn|in progress|applied for|planned|to be obtained|do(?: not|n't) (?:have|hold))\b",
    );
    missing.is_match(text)
}

fn read_status(paper: &mut Paper, status: Option<&str>, expiry: &str) {
    let held = pattern!(
        r"(?i)^(?:held|have|on file|available|valid|current|active|obtained|issued|approved|in hand|in place|ok|expiring|x$|1$|[✓✔✅])"
    );
    let missing = pattern!(r"(?i)^(?:pending|applied|requested|draft|n/?a$|0$|[-–✗✘❌]$)");
    let is_said_missing = [&*paper.name, &paper.file, expiry].into_iter().any(says_missing);
    paper.is_held = match status.map(|status| (status, polarity(status))) {
        _ if is_said_missing => false,
        Some((_, Some((is_held, _)))) => is_held,
        Some((status, _)) if held.is_match(status) && !says_missing(status) => true,
        Some((status, _)) if missing.is_match(status) || says_missing(status) || is_denial(status) => false,
        Some(("", _)) if !paper.file.is_empty() || Printed::first(expiry).is_some() => true,
        Some((status, _)) => {
            paper.doubt = format!("its status, \"{status}\", does not say whether it is held");
            true
        }
        None => !says_missing(&paper.notes),
    };
}

fn read_expiry(
    paper: &mut Paper,
    text: &str,
    order: Option<DateOrder>,
    line: u32,
) -> Result<(), SourceError> {
    let is_endless = pattern!(
        r"(?i)^(?:[-–—]*|n/?a|none|nil|never|no(?:t| expiry)\b.*|does not expire|permanent|perpetual|lifetime|indefinite\w*)$"
    );
    match Printed::all(text)
        .last()
        .copied()
        .or_else(|| dates::serial(text))
        .or_else(|| dates::expiry(&paper.notes))
    {
        Some(reading) => {
            let ambiguous = || SourceError::AmbiguousDate {
                line,
                text: if text.is_empty() { &paper.notes } else { text }.to_owned(),
            };
            paper.expires = Some(Printed::last_day(reading, order).ok_or_else(ambiguous)?);
        }
        None if paper.is_held && !is_endless.is_match(text) => {
            paper.doubt = format!("its expiry, \"{text}\", is no date")
        }
        None => {}
    }
    Ok(())
}

/// Entries such as "ISO 9001 certificate, valid until 3 May 2027" in a profile.
pub(super) fn of_list(
    statements: &[(u32, Statement)],
    order: Option<DateOrder>,
) -> Result<Vec<(u32, Paper)>, SourceError> {
    let mut papers = Vec::new();
    for (line, statement) in statements {
        let (text, heading) = (statement.words(), statement.headings.last().unwrap_or(&statement.title));
        let name = pattern!(r"(?i)[:,;]\s|\s[-–—(]|\s(?:of |for )?(?:[$€£₹]|(?:rs|eur|usd|gbp)\b)|\s(?:is |are |which )?(?:valid|expir|not held)")
            .split(&text)
            .next()
            .unwrap_or_default();
        let is_listed = pattern!(r"(?i)^(?:documents?|(?:document )?inventory)(?: on file| held| we hold)?$")
            .is_match(heading);
        let is_entry = is_listed || (names_paper(name) && dates::expiry(&text).is_some());
        if is_entry && name.split(' ').count() <= 8 && !pattern!(r"^(?:We|All|Each|This|It)\b").is_match(name)
        {
            let notes = text[name.len()..].trim_start_matches([':', ',', ';', ' ', '-', '–', '—']).to_owned();
            let is_held = !says_missing(&text) && polarity(&notes).is_none_or(|(is_held, _)| is_held);
            let mut paper = Paper {
                name: name.trim_start_matches("Our ").to_owned(),
                is_held,
                notes,
                ..Paper::default()
            };
            read_expiry(&mut paper, "", order, *line)?;
            papers.push((*line, paper));
        }
    }
    Ok(papers)
}
