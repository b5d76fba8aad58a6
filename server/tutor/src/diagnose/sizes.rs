//! Telling the causes of a bad index apart by the index itself, or by the values that the run noted.

use precedent_runner::observed::Value;

use super::{Cause, Place, values::number};
use crate::{Failure, analysis::ECHO, node::Node};

pub(super) fn cause(failure: &Failure, values: &[Value], place: &Place) -> Option<Cause> {
    let is_index =
        failure.exception == "IndexError" || failure.exception.ends_with("IndexOutOfBoundsException");
    if !is_index || place.is_stale {
        return None;
    }
    let statement = place.node()?;
    let head = statement.descendants().filter(|node| node.start() < place.statement.end);
    let lookups: Vec<_> = head.filter_map(lookup).collect();
    let judged = lookups.iter().find_map(|&(sequence, index)| {
        let length = value_of(sequence, values).and_then(|value| value.length);
        let position = evaluate(index, values);
        match (length, position) {
            _ if value_of(sequence, values)
                .is_some_and(|it| it.type_name == "dict" || it.type_name.ends_with("Map")) =>
            {
                None
            }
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
    let is_stored = failure.message.contains("assignment") && !statement.is("delete_statement");
    let (kind, variant) = if is_stored { ("index-past-end", "store") } else { (kind, ECHO) };
    Some(Cause { words, ..Cause::named(place, kind, variant, &[])? })
}

/// The sequence and index of `xs[i]` or `xs.pop(i)`.
fn lookup(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    match node.call() {
        Some(call) if matches!(call.name, "pop" | "get" | "charAt") => {
            Some((call.receiver?, *call.arguments.first()?))
        }
        _ if node.is("array_access") => Some((node.field("array")?, node.field("index")?)),
        _ => Some((
            node.of_kind("subscript")?.field("value")?,
            node.field("subscript").filter(|index| !index.is("slice"))?,
        )),
    }
}

fn value_of<'v>(node: Node<'_>, values: &'v [Value]) -> Option<&'v Value> {
    values.iter().find(|value| value.name == node.bare().text())
}

fn evaluate(node: Node<'_>, values: &[Value]) -> Option<i64> {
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
    let length = || value_of(node.measured()?, values)?.length;
    node.integer().or_else(|| number(value_of(node, values)?)).or_else(length)
}
