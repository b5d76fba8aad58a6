//! Fields, figures and passages, from lists, tables and prose as people write them.

use std::collections::BTreeSet;

use precedent_base::text::excerpt;
use precedent_documents::{Block, Document, Role, Row, Table, Text};

use crate::{
    english::{pattern, periods, sentences, terms::telling},
    facts::{Statement, Voice},
    form::wording,
};

/// A paragraph is cut at the sentence that takes it past this.
const LONGEST_PASSAGE: usize = 500;
const LONGEST_VALUE: usize = 4000;
const MOST_LABEL_WORDS: usize = 9;
/// Below any heading: a line such as "Turnover:" that a list follows.
const LEAD_IN: u16 = 100;

struct Reader<'a> {
    template: &'a Statement,
    /// Each with its level.
    headings: Vec<(u16, String)>,
    line: u32,
    statements: Vec<(u32, Statement)>,
}

pub(super) fn read(document: &Document, is_taken: &[bool], template: &Statement) -> Vec<(u32, Statement)> {
    let mut reader = Reader { template, headings: Vec::new(), line: 0, statements: Vec::new() };
    for (index, block) in document.blocks.iter().enumerate().filter(|(index, _)| !is_taken[*index]) {
        match block {
            Block::Text(text) => reader.text(text, document.blocks.get(index + 1)),
            Block::Table(table) => reader.table(table),
        }
    }
    reader.statements
}

/// "Label: value", or "Label - value" where the label is short.
fn labelled(text: &str) -> Option<(&str, &str)> {
    let found = pattern!(r"^([^:?]+?)\s*(?::\s|\s[=–—]\s)\s*(\S.*)$").captures(text)?;
    let (label, value) = (found.get(1)?.as_str(), found.get(2)?.as_str());
    // "Our servers — all of them — are redundant" has no label.
    let is_aside = text[label.len()..].trim_start().starts_with('—') && value.contains(" — ");
    (label.split_whitespace().count() <= MOST_LABEL_WORDS && sentences(label).len() == 1 && !is_aside)
        .then_some((label, value))
}

impl Reader<'_> {
    fn text(&mut self, text: &Text, next: Option<&Block>) {
        self.line = text.line;
        let words = wording::numbered(&text.text).1;
        let level = match text.role {
            Role::Heading(level) => level.into(),
            Role::Paragraph => LEAD_IN,
            Role::Item(depth) => LEAD_IN + 1 + u16::from(depth),
        };
        self.headings.retain(|(outer, _)| *outer < level);
        let is_followed = match next {
            Some(Block::Text(Text { role: Role::Item(inner), .. })) => {
                LEAD_IN + 1 + u16::from(*inner) > level
            }
            Some(Block::Table(_)) => true,
            _ => false,
        };
        let is_lead_in =
            is_followed && (words.ends_with(':') || (level > LEAD_IN && labelled(words).is_none()));
        if level < LEAD_IN && words == self.template.title {
            return;
        } else if level < LEAD_IN || is_lead_in {
            // The sentences before the one that leads in stand by themselves too.
            if let (true, [before @ .., _]) =
                (level >= LEAD_IN && words.ends_with(':'), &sentences(words)[..])
            {
                self.prose(&before.join(" "));
            }
            self.headings.push((level, words.trim_end_matches(':').to_owned()));
            if level < LEAD_IN || words.ends_with(':') {
                return;
            }
        }
        // "Phone: 1234. Email: a@b.example" is two fields, and "Turnover: 2024: 5; 2025: 6" is one.
        let pieces: Vec<_> =
            sentences(words).into_iter().flat_map(|it| pattern!(r"\s+\|\s+|;\s+").split(it)).collect();
        let is_field =
            |piece: &&str| labelled(piece).is_some_and(|(label, _)| periods::whole(label).is_none());
        match labelled(words) {
            _ if pieces.len() > 1 && pieces.iter().all(is_field) => {
                pieces.into_iter().filter_map(labelled).for_each(|(label, value)| self.field(label, value));
            }
            Some((label, value)) => self.field(label, value),
            None => self.prose(words),
        }
    }

    fn prose(&mut self, text: &str) {
        let (mut passage, sentences) = (String::new(), sentences(text));
        for sentence in sentences.iter().filter(|sentence| !sentence.ends_with('?')) {
            if self.field_in(sentence) && sentences.len() == 1 {
                return;
            }
            if !passage.is_empty() && passage.len() + sentence.len() > LONGEST_PASSAGE {
                self.add("", None, &std::mem::take(&mut passage));
            }
            passage.extend([" ", sentence]);
        }
        self.add("", None, &passage);
    }

    /// Takes the field out of "Our VAT number is GB123." True if that is all that the sentence says.
    fn field_in(&mut self, sentence: &str) -> bool {
        let founding = pattern!(
            r"(?i)^(.*?)\b(?:(?:founded|established|incorporated) (?:in|on)|(?:business|operating|trading) since) ((?:[0-9]{1,2} )?(?:\w+ )?(?:[0-9]{1,2}, )?[12][0-9]{3})\b"
        );
        if let Some(found) = founding.captures(sentence).filter(|_| self.template.voice == Voice::Profile) {
            // Only of the company itself, and not of "our security team".
            let subject = pattern!(r"(?i)\b(?:is|are) an? .*").replace(&found[1], "").into_owned();
            if telling(&subject).is_subset(&telling(&self.template.title)) {
                self.add("Year founded", None, &found[2]);
            }
        }
        let copula = pattern!(
            r"^(?:(Our|The company's) )?([^,;]{2,60}?) (?:is|are|was) ((?:[A-Z0-9$€£₹+]|\S+@|https?:|www\.).*)$"
        );
        let found = copula.captures(sentence).filter(|found| {
            (found.get(1).is_some() || periods::split(&found[2]).0.len() == 1)
                && found[2].split(' ').count() <= MOST_LABEL_WORDS
        });
        found.map(|found| self.field(&found[2], &found[3])).is_some()
    }

    fn field(&mut self, label: &str, value: &str) {
        let keeps_stop =
            sentences(value).len() > 1 || pattern!(r"\b(?:Ltd|Inc|Co|Corp|[A-Z])\.$").is_match(value);
        let value = if keeps_stop { value } else { value.trim_end_matches('.') };
        let label = label.trim_end_matches(':');
        if wording::is_blank(value) {
            return;
        }
        if let (&[period], rest) = (&periods::split(label).0[..], periods::split(label).1)
            && value.contains(|it: char| it.is_ascii_digit())
        {
            let rest = pattern!(r"(?i)\s+(?:for|in)$").replace(&rest, "");
            return match rest.starts_with('(') {
                true => self.add("", Some(period), &format!("{value} {rest}")),
                false => self.add(&rest, Some(period), value),
            };
        }
        let pieces = pattern!(r";\s*|,\s+(?:and )?|\s+and\s+").split(value).map(periods::split);
        let series: Option<Vec<_>> = pieces
            .map(|(periods, rest)| {
                let rest = pattern!(r"(?i)^(?:in|for)\s+|\s+(?:in|for)$").replace_all(&rest, "").into_owned();
                (periods.len() == 1 && rest.contains(|it: char| it.is_ascii_digit()))
                    .then(|| (periods[0], rest))
            })
            .collect();
        match series.filter(|series| series.len() > 1) {
            Some(series) => series.iter().for_each(|(period, value)| self.add(label, Some(*period), value)),
            None => self.add(label, None, value),
        }
    }

    fn table(&mut self, table: &Table) {
        let depth = self.headings.len();
        if !table.name.is_empty()
            && !pattern!(r"(?i)^(?:sheet|tabelle|feuil|hoja) ?[0-9]*$").is_match(&table.name)
        {
            self.headings.push((LEAD_IN, table.name.clone()));
        }
        let width = table.rows.iter().map(|row| row.texts().count()).max().unwrap_or(0);
        let start = table
            .rows
            .iter()
            .position(|row| row.texts().count() >= width.min(2).max(width.saturating_sub(1)));
        let Some((header, rows)) = table.rows[start.unwrap_or(0)..].split_first() else { return };
        let first =
            rows.iter().chain([header]).filter_map(|row| Some(row.texts().next()?.0)).min().unwrap_or(0);
        // A list of projects has years too, but the same one twice, or words beside them.
        let years: BTreeSet<_> = rows.iter().filter_map(|row| periods::whole(row.text(first))).collect();
        let is_wordy = |row: &Row| {
            row.texts().filter(|(_, it)| !it.contains(|it: char| it.is_ascii_digit())).count() > 1
        };
        let is_by_year = !years.is_empty() && years.len() + 1 >= rows.len() && !rows.iter().any(is_wordy);
        let has_years = header.texts().skip(1).any(|(_, text)| periods::whole(text).is_some()) && width > 2;
        let is_pairs = pattern!(
            r"(?i)^(?:field|item|particulars?|label|key|attribute|property|fact|details?|description)$"
        );
        let has_header = is_pairs.is_match(header.text(first));
        let is_list = pattern!(r"(?i)^(?:name|project|client|customer|role|vendor|location)s?$")
            .is_match(header.text(first))
            && header.texts().all(|(_, text)| text.split(' ').count() == 1);
        let are_pairs = !is_by_year && !has_years && !is_list && (width == 2 || (has_header && width == 3));
        let has_no_header =
            (are_pairs && !has_header) || periods::whole(header.text(first)).is_some() || width < 2;
        for row in has_no_header.then_some(header).into_iter().chain(rows) {
            self.line = row.line;
            let cells = row.texts().filter(|(column, _)| *column > first);
            if is_by_year && periods::whole(row.text(first)).is_some() {
                self.figures(
                    row.text(first),
                    cells
                        .map(|(at, text)| (if has_no_header { "" } else { header.text(at) }, text))
                        .collect(),
                );
            } else if has_years {
                cells.for_each(|(at, text)| self.figures(header.text(at), vec![(row.text(first), text)]));
            } else if are_pairs && !row.text(first + 1).is_empty() {
                self.field(row.text(first), row.text(first + 1));
            } else if row.texts().count() == 1 && width < 3 {
                row.texts().filter(|_| width == 1).for_each(|(_, text)| self.prose(text));
            } else {
                let cell = |(at, text): (usize, &str)| {
                    format!("{}: {text}", header.text(at)).trim_start_matches(": ").to_owned()
                };
                self.add("", None, &row.texts().map(cell).collect::<Vec<_>>().join("; "));
            }
        }
        self.headings.truncate(depth);
    }

    /// One year's cells, each with its label. A unit in the label goes with the value, as does a remark.
    fn figures(&mut self, year: &str, cells: Vec<(&str, &str)>) {
        let Some((period, remark)) = periods::whole(year) else { return };
        let (figures, remarks): (Vec<_>, Vec<_>) =
            cells.into_iter().partition(|(_, text)| text.contains(|it: char| it.is_ascii_digit()));
        let remarks: String = remarks
            .iter()
            .map(|(label, text)| match crate::english::polarity(text) {
                Some((is_so, _)) => format!(" ({}{})", if is_so { "" } else { "not " }, label.to_lowercase()),
                None => format!(" ({text})"),
            })
            .collect();
        for (label, value) in figures {
            let (label, unit) = label.split_at(label.find(" (").unwrap_or(label.len()));
            self.add(label, Some(period), &format!("{value}{unit}{remarks} {remark}"));
        }
    }

    fn add(&mut self, label: &str, period: Option<periods::Period>, value: &str) {
        if value.contains(char::is_alphanumeric) {
            let headings = self.headings.iter().map(|(_, heading)| heading.clone()).collect();
            let (label, value) = match value.len() {
                ..=LONGEST_VALUE => (label.trim().to_owned(), value.trim().to_owned()),
                // Part of a value can be evidence, and never the answer.
                _ => (String::new(), excerpt(&format!("{label} {value}"), LONGEST_VALUE)),
            };
            self.statements
                .push((self.line, Statement { headings, label, period, value, ..self.template.clone() }));
        }
    }
}
