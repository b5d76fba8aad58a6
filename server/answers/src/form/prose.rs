//! Questions in running text: items, paragraphs and headings.

use precedent_documents::{Block, Document, Role, Slot, Text};

use super::{Given, Question, Target, wording};
use crate::english::pattern;

const LONGEST_LABEL: usize = 80;

/// Beside a table of questions, a request in a paragraph is an instruction for filling that in.
pub(super) fn read(document: &Document, is_all_prose: bool) -> Vec<Question> {
    let text_at = |index: usize| match document.blocks.get(index) {
        Some(Block::Text(text)) => Some(text),
        _ => None,
    };
    let asked = questions_among(&document.blocks);
    let is_question = |index: usize| asked[index];
    let is_empty_section = |index: usize| {
        let Some(Role::Heading(level @ 2..)) = text_at(index).map(|text| text.role) else { return false };
        document.blocks.get(index + 1).is_none()
            || text_at(index + 1).is_some_and(|next| match next.role {
                Role::Heading(next) => next <= level,
                _ => wording::is_blank(&next.text),
            })
    };
    let is_outline = is_all_prose && !asked.contains(&true);
    let (mut questions, mut section) = (Vec::new(), "");
    for (index, text) in (0..document.blocks.len()).filter_map(|index| Some((index, text_at(index)?))) {
        let is_instruction = !is_all_prose && text.role == Role::Paragraph && wording::is_request(&text.text);
        if is_instruction || !(if is_outline { is_empty_section(index) } else { is_question(index) }) {
            if matches!(text.role, Role::Heading(_)) {
                section = &text.text;
            }
            continue;
        }
        let following = (index + 1..)
            .map_while(|next| text_at(next).filter(|it| !is_question(next) && belongs(it, text)));
        questions.push(question(index, text, &Vec::from_iter(following), section));
    }
    questions
}

/// Whether each block is a question. In a numbered list of questions, so is an item such as "Name of the firm".
fn questions_among(blocks: &[Block]) -> Vec<bool> {
    let text_at = |index: usize| match blocks.get(index) {
        Some(Block::Text(text)) => Some(text),
        _ => None,
    };
    let indices = Vec::from_iter(0..blocks.len());
    let mut asked = Vec::from_iter(
        indices.iter().map(|&index| text_at(index).is_some_and(|text| asks(text, blocks.get(index + 1)))),
    );
    let numbered_item = |index: usize| {
        text_at(index).filter(|text| {
            matches!(text.role, Role::Item(_)) && wording::numbered(&text.text).0.parse::<u32>().is_ok()
        })
    };
    let are_siblings = |&a: &usize, &b: &usize| {
        numbered_item(a).zip(numbered_item(b)).is_some_and(|(a, b)| a.role == b.role)
    };
    for list in indices.chunk_by(are_siblings).filter(|list| list.len() > 1) {
        if !list.iter().any(|&index| asked[index]) {
            continue;
        }
        for (index, item) in list.iter().filter_map(|&index| Some((index, text_at(index)?))) {
            let words = wording::numbered(&item.text).1;
            let is_title = text_at(index + 1).is_some_and(|next| {
                matches!((item.role, next.role), (Role::Item(outer), Role::Item(inner)) if inner > outer)
                    || wording::numbered(&next.text).0.contains('.')
            });
            asked[index] |= words.len() < LONGEST_LABEL && !words.contains([':', '.']) && !is_title;
        }
    }
    asked
}

fn asks(text: &Text, next: Option<&Block>) -> bool {
    let (number, words) = wording::numbered(&text.text);
    if labelled_answer(words).is_some() {
        return false;
    }
    let leads_in = match next {
        Some(Block::Text(next)) => {
            let is_listed = matches!(next.role, Role::Item(_))
                && belongs(next, text)
                && labelled_answer(&next.text).is_none();
            is_listed
                || (!next.text.contains(':') && !wording::is_blank(&next.text) && !is_prompt(&next.text))
        }
        Some(Block::Table(_)) => true,
        None => false,
    };
    let is_answered = matches!(next, Some(Block::Text(next)) if labelled_answer(&next.text).is_some());
    let is_listed = !number.is_empty() || text.role != Role::Paragraph;
    let is_label = words.len() < LONGEST_LABEL
        && words.ends_with(':')
        && !leads_in
        && !matches!(text.role, Role::Heading(_));
    let is_request = wording::is_request(words)
        && !pattern!(r"(?i)\b(?:this|the) (?:form|questionnaire)\b").is_match(words);
    wording::asks(&wording::bare(words))
        || (is_request && (is_listed || !words.starts_with("Please")) && !(words.ends_with(':') && leads_in))
        || (has_rule(words) && words.contains(char::is_alphabetic))
        || is_label
        || is_answered
}

fn is_prompt(text: &str) -> bool {
    text.ends_with('?') || has_rule(text) || !wording::numbered(text).0.is_empty()
}

/// Ends with a line to write on.
fn has_rule(text: &str) -> bool {
    text.ends_with("___") || text.ends_with(".....") || text.ends_with("……")
}

/// What follows "Answer:".
fn labelled_answer(text: &str) -> Option<&str> {
    pattern!(r"(?i)^(?:a|ans|answer|response|reply)\s*:\s*").find(text).map(|label| &text[label.end()..])
}

fn belongs(next: &Text, question: &Text) -> bool {
    match (question.role, next.role) {
        (_, Role::Heading(_)) => false,
        (Role::Item(outer), Role::Item(inner)) => inner > outer || labelled_answer(&next.text).is_some(),
        _ => true,
    }
}

fn question(index: usize, text: &Text, following: &[&Text], section: &str) -> Question {
    let (id, words) = wording::numbered(&text.text);
    let labelled = following.iter().position(|it| labelled_answer(&it.text).is_some());
    let is_rule = following.first().is_some_and(|it| has_rule(&it.text) && wording::is_blank(&it.text));
    let pieces =
        following[labelled.unwrap_or(0)..].iter().map(|it| labelled_answer(&it.text).unwrap_or(&it.text));
    // After "Answer:" with nothing behind it, a paragraph is the form's own text again.
    let answer: Vec<_> = pieces.take_while(|piece| !wording::is_blank(piece)).collect();
    let slot = match labelled {
        Some(at) => Slot::End { block: index + 1 + at },
        None if is_rule => Slot::End { block: index + 1 },
        None if has_rule(words) || words.ends_with(':') => Slot::End { block: index },
        None => Slot::Below { block: index },
    };
    Question {
        id: id.to_owned(),
        text: wording::bare(words),
        section: section.to_owned(),
        // "Name: ___ Date: ___" has two places, and one answer would go in the wrong one.
        target: (!wording::bare(words).contains("___")).then_some(Target::Text(slot)),
        given: Given {
            answer: answer.join("\n"),
            is_unlabelled: labelled.is_none(),
            blocks: index..index + 1 + following.len(),
            ..Given::default()
        },
        line: text.line,
        ..Question::default()
    }
}
