//! An answer's evidence as it stands now, with the cited pieces marked.

use precedent_base::words::{markdown_code, markdown_text};
use precedent_memory::Memory;

use crate::{Evidence, Item, Knowledge, State};

const MOST_EARLIER_VALUES: usize = 3;

struct Piece {
    evidence: Evidence,
    /// What it said before, newest first.
    history: Vec<String>,
}

fn pieces(item: &Item, knowledge: &Knowledge, memory: &Memory) -> Vec<Piece> {
    let piece = |evidence: Evidence| {
        let history = knowledge.history(memory, &evidence.id).into_iter().take(MOST_EARLIER_VALUES);
        Piece { history: history.map(|(date, text)| format!("from {date}: {text}")).collect(), evidence }
    };
    item.evidence
        .iter()
        .filter_map(|(id, is_cited)| knowledge.evidence_with_id(id, *is_cited))
        .map(piece)
        .collect()
}

pub fn markdown(item: &Item, state: State, knowledge: &Knowledge, memory: &Memory) -> String {
    let mut text = format!("**{state:?}.** {}\n", markdown_text(&remark(item, state)));
    let pieces = pieces(item, knowledge, memory);
    for Piece { evidence: Evidence { text: words, source, date, cited, .. }, history } in &pieces {
        let words = if *cited {
            format!("✔ cited: **{}**", markdown_text(words.trim()))
        } else {
            format!("recalled: {}", markdown_text(words))
        };
        text += &format!("\n- {words}  \n  {}, {date}", markdown_code(source));
        text.extend(history.iter().map(|value| format!("\n  - earlier, {}", markdown_text(value))));
    }
    if pieces.len() < item.evidence.len() {
        text += "\n\nSome of its evidence is no longer remembered.";
    }
    text
}

/// For a terminal.
pub(super) fn lines(item: &Item, knowledge: &Knowledge, memory: &Memory) -> Vec<String> {
    let lines = pieces(item, knowledge, memory).into_iter().flat_map(|Piece { evidence, history }| {
        let role = if evidence.cited { "cited" } else { "recalled" };
        let own = format!("{role}: {} ({}, {})", evidence.text, evidence.source, evidence.date);
        [own].into_iter().chain(history.into_iter().map(|value| format!("  earlier, {value}")))
    });
    [remark(item, item.state(knowledge))].into_iter().chain(lines).collect()
}

pub fn remark(item: &Item, state: State) -> String {
    match state {
        State::Approved => "It is remembered, and outranks any draft.".to_owned(),
        State::Edited => "Your answer is not yet remembered.".to_owned(),
        State::Outdated => "The facts have changed since this was filled in.".to_owned(),
        State::Gap if item.is_edited() => "The answer was deleted.".to_owned(),
        State::Filled | State::Review | State::Gap => item.reason.clone(),
    }
}
