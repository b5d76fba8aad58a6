//! Telling the causes of an `IndexError` apart by the index itself, or by the values that the run noted.

use precedent_syntax::Language;

use super::{Cause, Place, Values};
use crate::{Failure, Rule, analysis::ECHO, node::Node};

pub(super) fn cause(failure: &Failure, values: &Values, place: &Place) -> Option<Cause> {
    if failure.exception != "IndexError" || place.is_stale {
        return None;
    }
    let statement = place.node()?;
    let head = statement.descendants().filter(|node| node.start() < place.statement.end);
    let lookups: Vec<_> = head.filter_map(lookup).collect();
    let judged = lookups.iter().find_map(|&(sequence, index)| {
        let length = values.lengths.get(sequence.text()).copied();
        let position = evaluate(index, values);
        match (length, position) {
            (Some(0), _) => Some(("empty-sequence", sequence)),
            (Some(length), Some(position)) => (position >= length).then_some(("index-past-end", sequence)),
            // Only an empty sequence lacks a first and a last item.
            (None, Some(0 | -1))
                if lookups.iter().all(|(_, other)| matches!(other.integer(), Some(0 | -1)))
                    && index.integer().is_some() =>
            {
                Some(("empty-sequence", sequence))
            }
            _ => None,
        }
        .map(|(kind, sequence)| (kind, sequence, index, length, position))
    });
    let (kind, sequence, index, length, position) = judged?;
    let mut words = vec![
        ("sequence".to_owned(), sequence.text().to_owned()),
        ("index".to_owned(), index.text().to_owned()),
    ];
    words.extend(length.map(|length| ("length".to_owned(), length.to_string())));
    words.extend(position.map(|position| ("position".to_owned(), position.to_string())));
    Some(Cause { rule: Rule::find(Language::Python, kind)?, variant: ECHO, words, shape: None })
}

/// The sequence and index of `xs[i]` or `xs.pop(i)`.
fn lookup(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    match node.call() {
        Some(call) if call.name == "pop" => Some((call.receiver?, *call.arguments.first()?)),
        _ => Some((
            node.of_kind("subscript")?.field("value")?,
            node.field("subscript").filter(|index| !index.is("slice"))?,
        )),
    }
}

fn evaluate(node: Node<'_>, values: &Values) -> Option<i64> {
    if node.size() > 50 {
        return None;
    }
    if let Some((left, operator, right)) = node.binary() {
        let (left, right) = (evaluate(left, values)?, evaluate(right, values)?);
        return match operator {
            "+" => left.checked_add(right),
            "-" => left.checked_sub(right),
            "*" => left.checked_mul(right),
            _ => None,
        };
    }
    let length = || values.lengths.get(node.measured()?.text());
    node.integer().or_else(|| values.numbers.get(node.bare().text()).or_else(length).copied())
}
