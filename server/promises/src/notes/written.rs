//! Markdown and plain text. They are read line by line, since in minutes a new line is often a new speaker.

mod front_matter;
mod table;
mod text;

use std::sync::LazyLock;

use precedent_base::{Date, text::pattern};
use regex::Regex;
use rustc_hash::FxHashMap;

use self::text::Line;
use super::{
    Form, Notes, Passage, Section, Unreadable, Voice, after_action_label, lines, meeting_date, speaker,
    status,
};
use crate::{
    english::{LEXICON, is_verb, subject::are_initials},
    people::People,
};

/// The title, the date and the attendees stand this near the top.
const HEAD_LINES: usize = 12;
/// With this many turns the notes are a transcript, and a paragraph with no label is not the writer's own.
const TURNS_OF_A_TRANSCRIPT: usize = 12;

const TURNS_OF_A_TOPIC: usize = 2;

static BULLET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\s*(?:(?:[-*+•◦▪‣–]|[0-9]{1,3}[.)])\s+(?:\[([ xX/-]?)\]\s+)?|\[([ xX-])\]\s+)")
});
static FIELD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\s*(?i-u:(date|meeting[ _-]date|when|created)|(title)|(attendees|attendance|attending|present|participants|people))\s*(?::\s*(.*))?$",
    )
});

/// What ends a section.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    /// A heading of this level or a higher one.
    Heading(usize),
    /// A bullet that is indented no further than this.
    Bullet(usize),
    /// The next paragraph.
    Line,
}

#[derive(Default)]
struct Reader {
    notes: Notes,
    /// The sections around this line, outermost first.
    sections: Vec<(Reach, Section)>,
    /// The bullets around this one that are remarks: the indentation and the number of each.
    bullets: Vec<(usize, usize)>,
    is_listing_attendees: bool,
    /// Whose turn a heading or a label on a line of its own began.
    floor: Option<Voice>,
    /// The bullets around this one that name someone, by indentation.
    parents: Vec<(usize, Voice)>,
    /// Of a table of actions: the columns of the task, the owner, the date and the status.
    columns: Option<[Option<usize>; 4]>,
    /// Dated headings, each with the number of remarks before it.
    meetings: Vec<(usize, Date)>,
    /// The next line may continue the last remark.
    is_open: bool,
    turns: usize,
    timed_turns: usize,
    /// The remarks that are paragraphs with no label after one that has one.
    unlabelled: Vec<usize>,
}

pub(super) fn read(text: &str, today: Date) -> Result<Notes, Unreadable> {
    let (lines, mut reader) = (lines(text), Reader::default());
    let body = reader.front_matter(&lines, today)?;
    let (mut closer, mut seen) = (None, 0);
    for (index, &(offset, line)) in lines.iter().enumerate().skip(body) {
        let trimmed = line.trim().trim_start_matches('\u{feff}');
        let opener = [("```", "```"), ("~~~", "~~~"), ("<!--", "-->")]
            .into_iter()
            .find(|it| trimmed.starts_with(it.0));
        let is_rule = |line: &str| line.len() > 2 && line.chars().all(|c| "=-_*|: ".contains(c));
        match (closer, opener) {
            (Some(end), _) => closer = closer.filter(|_| !trimmed.contains(end)),
            (None, Some((start, end))) => {
                closer = Some(end).filter(|_| !trimmed[start.len()..].contains(end))
            }
            _ if trimmed.is_empty() || trimmed.starts_with('>') || is_rule(trimmed) => reader.is_open = false,
            _ => {
                let next = lines.get(index + 1).map_or("", |(_, next)| next.trim());
                let is_underlined = is_rule(next)
                    && !next.contains('|')
                    && !BULLET.is_match(line)
                    && !reader.is_open
                    && trimmed.len() < 60
                    && !trimmed.ends_with('.');
                reader.line(line, offset, is_underlined, seen, today);
                seen += 1;
            }
        }
    }
    Ok(reader.finish())
}

impl Reader {
    fn attend(&mut self, names: &str) {
        let names = names.rsplit(':').next().unwrap_or_default().replace(" and ", ",");
        let names = names.split([',', ';', '&']).map(speaker::plain_name);
        self.notes.attendees.extend(names.filter(|name| speaker::is_name(name)));
    }

    /// `seen` counts the lines of text before this one.
    fn line(&mut self, line: &str, offset: usize, is_underlined: bool, seen: usize, today: Date) {
        let (trimmed, bullet) = (line.trim().trim_start_matches('\u{feff}'), BULLET.captures(line));
        let start = bullet.as_ref().map_or(0, |found| found.get_match().end());
        let (content, indent) = (&line[start..], line.len() - line.trim_start().len());
        if bullet.is_some() {
            self.sections.retain(|(reach, _)| !matches!(reach, Reach::Bullet(outer) if indent <= *outer));
        }
        let tick = bullet.as_ref().and_then(|found| found.get(1).or(found.get(2)));
        let is_task = || {
            self.is_in_list()
                || tick.is_some()
                || after_action_label(content.trim_start_matches(['~', '*', ' ']).replace('*', "").as_str())
                    .is_some()
        };
        let is_struck = content.contains(['~', '<']) && status::is_struck(content.trim()) && is_task();
        let passage = if is_struck {
            Passage::of_task(content, offset + start)
        } else {
            with_colon_after_bold_name(content, offset + start)
        };
        let hashes = trimmed.len() - trimmed.trim_start_matches('#').len();
        let level = if trimmed[hashes..].starts_with(' ') { hashes } else { usize::from(is_underlined) };
        let title = passage.text.trim().trim_matches('#').trim();
        let field = FIELD.captures(title);
        let value = field.as_ref().and_then(|field| field.get(4)).map_or("", |value| value.as_str());
        let is_date_field = field.as_ref().is_some_and(|field| field.get(1).is_some());
        let is_title = bullet.is_none()
            && title.len() < 100
            && (seen == 0
                && !title.ends_with('.')
                && !title.contains(['\'', '’'])
                && !title.contains(" will ")
                && !title.contains(" to ")
                || level == 1);
        if self.notes.date.is_none() && seen < HEAD_LINES {
            let stands_alone = || precedent_base::dates::parse(title, today).is_some();
            let text = if is_date_field {
                Some(value)
            } else {
                (is_title || level > 0 && seen < 2 || stands_alone()).then_some(title)
            };
            self.notes.date = text.and_then(|text| meeting_date::in_title(text, today));
        }
        if seen == 0 && is_title {
            self.notes.with = self.notes.with.take().or_else(|| speaker::other_side(title, today));
        }
        if field.as_ref().is_some_and(|field| field.get(3).is_some()) {
            (self.is_listing_attendees, self.is_open) = (value.is_empty(), false);
            self.sections.clear();
            return self.attend(value);
        }
        let is_list_of_names = title
            .split([',', ';'])
            .all(|name| speaker::is_name(&speaker::plain_name(name.rsplit(':').next().unwrap_or_default())));
        self.is_listing_attendees &= level == 0 && is_list_of_names;
        // Alone under an item, "Done" is that item's mark.
        let is_mark =
            self.is_in_list() && level == 0 && (indent > 0 || self.is_open) && !title.ends_with(':');
        let section = Section::headed(title, level > 1).filter(|it| !(is_mark && *it == Section::Completed));
        if self.is_listing_attendees {
            self.attend(title);
        } else if level > 0 || section.is_some() {
            let reach = match (level, &bullet) {
                (1.., _) => Reach::Heading(level),
                (_, Some(_)) => Reach::Bullet(indent),
                (_, None) => Reach::Line,
            };
            self.heading(title, reach, section, today);
        } else if trimmed.starts_with('|') {
            self.row(line, offset);
        } else if !is_date_field {
            let checkbox = tick.map(|tick| tick.as_str().chars().next().unwrap_or(' '));
            let written = offset + start..offset + line.len();
            self.text(Line { passage, checkbox, is_bullet: bullet.is_some(), is_struck, indent, written });
        }
    }

    fn section(&self) -> Option<Section> {
        self.sections.last().map(|(_, section)| *section)
    }

    fn is_in_list(&self) -> bool {
        self.section().is_some_and(Section::lists_tasks)
    }

    fn heading(&mut self, title: &str, reach: Reach, section: Option<Section>, today: Date) {
        self.sections.retain(|(outer, _)| match (*outer, reach) {
            (Reach::Heading(outer), Reach::Heading(level)) => outer < level,
            (Reach::Heading(_), _) | (_, Reach::Bullet(_)) => true,
            _ => false,
        });
        self.sections.extend(section.map(|section| (reach, section)));
        self.bullets.clear();
        let name = speaker::plain_name(title);
        let first = name.split(' ').next().unwrap_or_default().to_lowercase();
        let is_person = speaker::is_name(&name)
            && (LEXICON.given_names.has(&first)
                || self.notes.attendees.iter().any(|it| it.starts_with(&name)));
        (self.floor, self.is_open, self.columns) = (is_person.then(|| speaker::voice(&name)), false, None);
        self.parents.clear();
        let is_ahead = title.to_lowercase().contains("next");
        let date = meeting_date::in_title(title, today).filter(|stated| stated.date <= today && !is_ahead);
        self.meetings.extend(date.map(|stated| (self.notes.remarks.len(), stated.date)));
    }

    /// Where the attendees are listed, a rare label that is nobody's name is a topic, as in "Billing: ...".
    fn unlabel_topics(&mut self) {
        let (mut present, mut turns) = (People::default(), FxHashMap::<String, usize>::default());
        self.notes.attendees.iter().for_each(|name| present.add(name));
        for remark in &self.notes.remarks {
            if let Voice::Named(name) = &remark.voice {
                *turns.entry(name.to_lowercase()).or_default() += 1;
            }
        }
        let is_topic = |name: &str| {
            let lower = name.to_lowercase();
            let is_known =
                present.recognises(name) || present.knows_surname(&lower) || LEXICON.given_names.has(&lower);
            !is_known && !name.contains(' ') && !are_initials(name) && turns[&lower] <= TURNS_OF_A_TOPIC
        };
        for remark in self.notes.remarks.iter_mut().filter(|_| self.notes.attendees.len() > 2) {
            // Someone who was absent can still be given a task.
            let first = remark.passage.text.split_whitespace().next().unwrap_or_default().to_lowercase();
            let is_assigned = remark.form == Form::Listed && is_verb(&first);
            if !is_assigned && matches!(&remark.voice, Voice::Named(name) if is_topic(name)) {
                remark.voice = Voice::Anonymous(String::new());
            }
        }
    }

    fn finish(mut self) -> Notes {
        self.notes.is_speech = self.timed_turns > 1;
        for &index in self.unlabelled.iter().filter(|_| self.turns >= TURNS_OF_A_TRANSCRIPT) {
            self.notes.remarks[index].voice = Voice::Anonymous(String::new());
        }
        self.unlabel_topics();
        for remark in self.notes.remarks.iter_mut().filter(|it| it.form != Form::Prose) {
            let Some(mark) = status::trailing(&remark.passage.text) else { continue };
            remark.mark = status::meaning(&remark.passage.text[mark.clone()]).or(remark.mark);
            remark.passage.truncate(mark.start);
        }
        if self.meetings.len() > 1 || self.notes.date.is_none() {
            for (index, remark) in self.notes.remarks.iter_mut().enumerate() {
                let before = self.meetings.partition_point(|(first, _)| *first <= index);
                remark.date = self.meetings[..before].last().map(|(_, date)| *date);
            }
        }
        self.notes
    }
}

/// "**Dana** I'll send it".
fn with_colon_after_bold_name(line: &str, offset: usize) -> Passage {
    let parts = line.strip_prefix("**").and_then(|rest| rest.split_once("** I"));
    let Some((name, _)) =
        parts.filter(|(name, rest)| speaker::is_name(name) && !rest.starts_with(char::is_alphabetic))
    else {
        return Passage::of(line, offset);
    };
    let (mut passage, end) = (Passage::of(name, offset + 2), name.len() + 4);
    passage.append(":", &Passage::of(&line[end..], offset + end));
    passage
}
