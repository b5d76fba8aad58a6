//! A line of text: its marks, who says it, and whether it begins a remark or goes on with one.

use std::ops::Range;

use super::{Reach, Reader};
use crate::{
    Kind,
    english::is_verb,
    notes::{Form, Passage, Remark, Section, Voice, after_action_label, speaker, status},
};

/// A line of text.
pub(super) struct Line {
    pub(super) passage: Passage,
    /// What stands between its brackets, if it is a checkbox.
    pub(super) checkbox: Option<char>,
    pub(super) is_bullet: bool,
    pub(super) is_struck: bool,
    pub(super) indent: usize,
    pub(super) written: Range<usize>,
}

impl Reader {
    pub(super) fn text(&mut self, line: Line) {
        let Line { mut passage, checkbox, is_bullet, is_struck, indent, written } = line;
        let is_continued = self.is_open && !is_bullet && (indent > 0 || !self.is_in_list());
        let mut mark = if is_continued { None } else { strip_status(&mut passage) };
        let mut is_action = strip_action_label(&mut passage);
        let is_owner = |label: &speaker::Label| match &label.voice {
            Voice::Named(name) if self.is_in_list() => {
                speaker::is_owner(name) || self.notes.attendees.contains(name)
            }
            _ => true,
        };
        let label = speaker::label(&passage.text, false)
            .filter(|it| !is_action && checkbox.is_none() && is_owner(it));
        self.columns = None;
        if let Some(label) = &label {
            (self.turns, self.timed_turns) = (self.turns + 1, self.timed_turns + usize::from(label.has_time));
            passage = passage.after(label.end);
            is_action = strip_action_label(&mut passage);
        }
        if is_action || self.is_in_list() && label.is_some() {
            mark = mark.or_else(|| strip_status(&mut passage));
        }
        if !is_bullet && label.is_none() && !is_action && self.goes_on(&passage, indent) {
            if let Some(last) = self.notes.remarks.last_mut() {
                last.passage.append(" ", &passage);
                last.written.end = written.end;
            }
            return;
        }
        self.parents.retain(|(outer, _)| *outer < indent);
        self.bullets.retain(|(outer, _)| *outer < indent);
        let parent = self.bullets.last().map(|(_, number)| *number);
        let name = speaker::plain_name(&passage.text);
        let is_only_name = self.is_in_list()
            && name == passage.text.trim()
            && speaker::is_owner(&name)
            && !name.split(' ').any(|it| is_verb(&it.to_lowercase()));
        // A line under an item that opens with a mark, as in "Done, see the wiki", is about that item.
        let whole_mark = || {
            status::trailing(&format!("it: {}", passage.text))
                .filter(|it| it.start == 2)
                .and(status::meaning(&passage.text))
        };
        if let Some(parent) = parent.filter(|at| self.notes.remarks[*at].form != Form::Prose)
            && let Some(said) = whole_mark().or(mark.filter(|_| !passage.text.contains(char::is_alphabetic)))
        {
            let item = &mut self.notes.remarks[parent];
            (item.mark, item.written.end, self.is_open) = (Some(said), written.end, false);
            return;
        }
        if let Some(item) = parent
            .map(|at| &mut self.notes.remarks[at])
            .filter(|it| it.form != Form::Prose && it.voice == Voice::Writer)
            && let Some(owner) = speaker::named_as_owner(&passage.text)
        {
            (item.voice, self.is_open) = (owner, false);
            return;
        }
        let own = label.map(|label| label.voice).or(is_only_name.then(|| speaker::voice(&name)));
        let is_empty = is_only_name || passage.text.trim().is_empty();
        if !is_bullet {
            self.floor = if is_empty { own.clone() } else { self.floor.take().filter(|_| own.is_none()) };
            // A list with a plain line for its heading ends at the next paragraph.
            let is_first = self.notes.remarks.last().is_none_or(|it| it.form == Form::Prose);
            if !(self.is_open
                || is_empty
                || own.is_some()
                || is_first && !passage.text.trim_end().ends_with(':'))
            {
                self.sections.retain(|(reach, _)| matches!(reach, Reach::Heading(_)));
            }
        }
        let inherited = || self.parents.last().map(|(_, voice)| voice.clone()).or(self.floor.clone());
        let voice = own.clone().or_else(inherited).unwrap_or(Voice::Writer);
        self.parents.extend(own.map(|voice| (indent, voice)));
        self.is_open = !is_empty;
        if is_empty {
            return;
        }
        let number = self.notes.remarks.len();
        if is_bullet {
            self.bullets.push((indent, number));
        } else if voice == Voice::Writer && self.turns > 0 {
            self.unlabelled.push(number);
        }
        let form = match checkbox {
            Some('x' | 'X') => Form::Ticked,
            Some('-') => Form::Struck,
            Some(_) => Form::Unticked,
            None if is_action => Form::Action,
            None if self.is_in_list() => Form::Listed,
            None => Form::Prose,
        };
        let section = self.section();
        let mark = mark.or((is_struck || section == Some(Section::Completed) && form != Form::Unticked)
            .then_some(Kind::Done));
        self.notes.remarks.push(Remark {
            section,
            is_bullet,
            parent,
            mark,
            written,
            ..Remark::new(voice, passage, form)
        });
    }

    /// Whether a line with no bullet and no label is the rest of the last remark.
    fn goes_on(&self, passage: &Passage, indent: usize) -> bool {
        let Some(last) = self.notes.remarks.last().filter(|_| self.is_open) else { return false };
        let is_lower = passage.text.trim_start().starts_with(char::is_lowercase);
        let is_wrapped = if self.is_in_list() {
            is_lower && last.is_bullet
        } else {
            is_lower || last.passage.text.len() > 60
        };
        let is_indented =
            indent > 0 && (!self.parents.is_empty() || last.is_bullet && last.form != Form::Prose);
        is_indented || is_wrapped && !last.passage.text.trim_end().ends_with(['.', '?', '!', ':'])
    }
}

fn strip_action_label(passage: &mut Passage) -> bool {
    after_action_label(&passage.text).inspect(|&end| *passage = passage.after(end)).is_some()
}

fn strip_status(passage: &mut Passage) -> Option<Kind> {
    let end = status::leading(&passage.text)?;
    let mark = status::meaning(&passage.text[..end]);
    *passage = passage.after(end);
    mark
}
