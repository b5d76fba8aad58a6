//! Whether control can get past a statement, in either language.

use super::require;
use crate::{
    analysis::{Site, statements_in},
    node::Node,
};

pub(super) const EXITS: &[&str] = &["return_statement", "raise_statement", "throw_statement"];
const JUMPS: &[&str] = &["break_statement", "continue_statement", "yield_statement"];

/// The branches of an `if`, and whether one of them is an `else`.
pub(super) fn branches(statement: Node<'_>) -> (Vec<Node<'_>>, bool) {
    let parts = statement.children().into_iter().filter(|&part| Some(part) != statement.field("condition"));
    let (mut bodies, mut has_else) = (Vec::new(), false);
    for part in parts {
        has_else = !bodies.is_empty() && !part.is("elif_clause");
        let body = match part.kind() {
            "elif_clause" => part.field("consequence"),
            "else_clause" => part.field("body"),
            _ => None,
        };
        bodies.push(body.unwrap_or(part));
    }
    (bodies, has_else)
}

pub(super) fn is_endless(statement: Node<'_>) -> bool {
    match statement.field("condition") {
        Some(condition) => statement.is_loop() && matches!(condition.bare().text(), "True" | "true" | "1"),
        None => statement.is("for_statement") && statement.field("right").is_none(),
    }
}

/// Whether a `break` leaves this loop, switch or labelled statement.
pub(super) fn is_broken_out_of(statement: Node<'_>) -> bool {
    statement.own().filter(|node| node.is("break_statement")).any(|jump| {
        let target = jump.enclosing().find(|outer| match jump.first() {
            Some(label) => {
                outer.is("labeled_statement") && outer.first().is_some_and(|name| name.text() == label.text())
            }
            None => outer.is_loop() || outer.is("switch_expression"),
        });
        target.is_some_and(|target| target.contains(statement))
    })
}

/// Whether the statement after this one can be reached.
pub(super) fn completes(statement: Node<'_>) -> bool {
    let body_completes =
        |node: Node<'_>| node.children().into_iter().rfind(|part| part.is("block")).is_none_or(completes);
    match statement.kind() {
        kind if EXITS.contains(&kind) || JUMPS.contains(&kind) => false,
        _ if statement.is_block() => statement.children().into_iter().all(completes),
        "if_statement" => {
            let (bodies, has_else) = branches(statement);
            !has_else || bodies.into_iter().any(completes)
        }
        "do_statement"
            if statement.field("body").is_some_and(|body| !completes(body) && !body.has(JUMPS)) =>
        {
            false
        }
        _ if statement.is_loop() => {
            is_broken_out_of(statement)
                || (!is_endless(statement) && statement.field("alternative").is_none_or(body_completes))
        }
        "try_statement" | "try_with_resources_statement" => {
            let parts = statement.children();
            let all =
                |kind: &str| parts.iter().filter(|part| part.is(kind)).all(|&part| body_completes(part));
            let mut handlers = parts.iter().filter(|part| part.is_any(&["except_clause", "catch_clause"]));
            all("finally_clause")
                && ((statement.field("body").is_none_or(completes) && all("else_clause"))
                    || handlers.any(|&handler| body_completes(handler)))
        }
        "with_statement" | "synchronized_statement" => body_completes(statement),
        "labeled_statement" => {
            is_broken_out_of(statement) || statement.children().last().is_none_or(|&inner| completes(inner))
        }
        "match_statement" => {
            statement.field("body").is_none_or(|cases| cases.children().into_iter().any(body_completes))
        }
        "switch_expression" => switch_completes(statement),
        "expression_statement" => statement.first().and_then(Node::call).is_none_or(|call| {
            !(statement.first().is_some_and(|node| node.is("call"))
                && matches!(call.name, "exit" | "quit" | "_exit"))
        }),
        _ => true,
    }
}

fn switch_completes(switch: Node<'_>) -> bool {
    let cases = switch.field("body").map(Node::children).unwrap_or_default();
    let labels: Vec<_> =
        cases.iter().flat_map(|case| case.children()).filter(|part| part.is("switch_label")).collect();
    let is_exhaustive =
        labels.iter().any(|label| label.text().ends_with("default") || label.has(&["pattern"]));
    let falls_out = match cases.last() {
        Some(last) if last.is("switch_rule") => {
            cases.iter().any(|rule| rule.children().last().is_none_or(|&body| completes(body)))
        }
        last => last.is_none_or(|&group| completes(group)),
    };
    !is_exhaustive || falls_out || is_broken_out_of(switch)
}

/// Whether a function gives back something other than `None` anywhere.
pub(super) fn returns_value(function: Node<'_>) -> bool {
    function
        .own()
        .any(|node| node.is("return_statement") && node.first().is_some_and(|value| !value.is("none")))
}

/// Whether `node` runs only on some paths through `outer`.
pub(super) fn is_conditional(node: Node<'_>, outer: Node<'_>) -> bool {
    let mut inner = node;
    for ancestor in node.ancestors().take_while(|&ancestor| ancestor != outer) {
        let is_first = |field| ancestor.field(field) == Some(inner);
        let decides = match ancestor.kind() {
            "if_statement" | "while_statement" | "ternary_expression" => !is_first("condition"),
            "for_statement" | "enhanced_for_statement" => !is_first("right") && !is_first("value"),
            "boolean_operator" => !is_first("left"),
            "binary_expression" => {
                matches!(ancestor.field_text("operator"), "&&" | "||") && !is_first("left")
            }
            "comparison_operator" => ancestor.children().iter().skip(2).any(|&late| late == inner),
            "conditional_expression" | "match_statement" | "switch_expression" | "generator_expression" => {
                true
            }
            kind => kind.ends_with("comprehension") || kind.starts_with("try_") || ancestor.is_scope(),
        };
        if decides {
            return true;
        }
        inner = ancestor;
    }
    false
}

/// Whether every call of its function gets as far as `node`.
pub(super) fn is_always_reached(node: Node<'_>, function: Node<'_>) -> bool {
    !is_conditional(node, function) && !function.own().any(|exit| exit.is_any(EXITS) && exit.is_before(node))
}

pub(super) fn can_end_without_value<'t>(site: &mut Site<'_, 't>, function: Node<'t>) -> Option<()> {
    let body = function.field("body")?;
    require(site.scope.is_java() || (returns_value(function) && !function.has(&["yield"])))?;
    require(completes(body))?;
    site.variant = match body.children().last() {
        Some(last) if last.is_loop() => "after-loop",
        Some(last) if last.is("if_statement") && !branches(*last).1 => "no-else",
        _ => "",
    };
    if !site.scope.is_java() {
        site.mark = last_statement(function)?;
    }
    Some(())
}

/// The one on a function's last line, after which a `return` is missing.
pub(super) fn last_statement(function: Node<'_>) -> Option<Node<'_>> {
    statements_in(function.own()).last()
}

/// Marks the statement after a jump.
pub(super) fn never_reached<'t>(site: &mut Site<'_, 't>, jump: Node<'t>) -> Option<()> {
    site.mark = *jump.following().first()?;
    Some(())
}
