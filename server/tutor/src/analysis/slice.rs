//! The backward slice of a statement: the others in its function that give it its values.

use std::collections::BTreeSet;

use crate::node::Node;

/// A statement's own nodes, without those of the statements nested in it.
pub(crate) fn head_of(statement: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let end = statement.head().end;
    statement.descendants().take_while(move |node| node.start() < end)
}

pub(crate) fn names_in(statement: Node<'_>) -> impl Iterator<Item = &str> {
    head_of(statement).filter(|node| node.is("identifier")).map(Node::text)
}

pub(crate) fn statements_in<'t>(nodes: impl Iterator<Item = Node<'t>>) -> impl Iterator<Item = Node<'t>> {
    nodes.filter(|node| {
        node.kind().ends_with("_statement") || node.is_any(&["elif_clause", "local_variable_declaration"])
    })
}

/// The names that a statement binds, or whose values it may change.
pub(crate) fn written_by(statement: Node<'_>) -> Vec<&str> {
    let mut targets = Vec::new();
    for node in head_of(statement) {
        targets.extend(match node.kind() {
            "for_statement" => node.field("left"),
            "variable_declarator" | "enhanced_for_statement" | "named_expression" => node.field("name"),
            "as_pattern_target" | "delete_statement" | "import_statement" | "import_from_statement" => {
                Some(node)
            }
            _ => match node.call() {
                Some(call) => {
                    call.receiver.filter(|_| call.name == "pop" || node.parent() == Some(statement))
                }
                None => node.assignment().map(|(target, ..)| target),
            },
        });
    }
    let is_index = |node: Node<'_>| node.parent_by("subscript").or(node.parent_by("index")).is_some();
    let parts = targets.into_iter().flat_map(|target| target.walk(move |node| !is_index(node)));
    parts.filter(|&node| node.is("identifier") && !is_index(node)).map(Node::text).collect()
}

/// In source order.
pub(crate) fn feeders(statement: Node<'_>) -> Vec<Node<'_>> {
    let end = statement.enclosing().filter(|outer| outer.is_loop()).last().unwrap_or(statement);
    let end = if end == statement { statement.start() } else { end.end() };
    let earlier = statements_in(statement.owner().own()).take_while(|other| other.start() < end);
    let mut rest: Vec<_> = earlier.filter(|&it| it != statement).map(|it| (it, written_by(it))).collect();
    let mut names: BTreeSet<_> = names_in(statement).collect();
    let mut found = Vec::new();
    loop {
        let feeds =
            |(_, written): &mut (Node<'_>, Vec<&str>)| written.iter().any(|name| names.contains(name));
        let next: Vec<_> = rest.extract_if(.., feeds).map(|(feeder, _)| feeder).collect();
        if next.is_empty() {
            found.sort_by_key(|feeder: &Node<'_>| feeder.start());
            return found;
        }
        names.extend(next.iter().copied().flat_map(names_in));
        found.extend(next);
    }
}
