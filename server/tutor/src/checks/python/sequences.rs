//! Python sequences that may be empty, and their elements.

use super::scope::{is_empty_literal, own_bindings, reaching, resolved};
use crate::{
    analysis::{Binding, Bound, Fact, Scope, Site},
    checks::{flow::is_always_reached, listed, require},
    node::Node,
};

/// How well the code before some point has ruled out that a sequence is empty.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guard {
    None,
    /// Compared with `[]` or with `()`, which says nothing about the other.
    OneType,
    Full,
}

/// The sequence that `len(x)`, or a name that holds it, measures.
pub(super) fn length_of<'t>(scope: &Scope<'t>, node: Node<'t>) -> Option<Node<'t>> {
    resolved(scope, node.bare()).measured()
}

/// Looks through calls that keep a sequence's length.
fn unwrapped(node: Node<'_>) -> Node<'_> {
    let inner = |node: &Node<'_>| -> Option<usize> {
        node.call()
            .filter(|call| {
                call.receiver.is_none() && listed("enumerate list tuple sorted reversed", call.name)
            })
            .map(|_| 0)
    };
    std::iter::successors(Some(node.bare()), |node| {
        node.call()?.arguments.get(inner(node)?).map(|first| first.bare())
    })
    .last()
    .unwrap_or(node)
}

/// The named sequence that a `for` loop goes through, by item or by index.
pub(super) fn walked<'t>(scope: &Scope<'t>, repeat: Node<'t>) -> Option<Node<'t>> {
    let source = unwrapped(repeat.of_kind("for_statement")?.field("right")?);
    let Some(bounds) = source.arguments_of("range") else { return source.of_kind("identifier") };
    let (end, extra) = bounds.get(usize::from(bounds.len() > 1))?.offset();
    length_of(scope, end)?.of_kind("identifier").filter(|_| extra <= 0)
}

/// The parameter that a name holds, or holds a copy of.
pub(super) fn parameter_behind<'t>(scope: &Scope<'t>, name: Node<'t>) -> Option<Binding<'t>> {
    let origin = |binding: &Binding<'t>| match binding.how {
        Bound::To(value) => reaching(scope, unwrapped(value)),
        _ => None,
    };
    let mut chain = std::iter::successors(reaching(scope, name), origin).take(4);
    chain.find(|binding| binding.how == Bound::Parameter && binding.name.text() != "self")
}

fn is_tested(node: Node<'_>) -> bool {
    node.user().is_some_and(|user| match user.kind() {
        "if_statement" | "elif_clause" | "while_statement" | "not_operator" | "boolean_operator"
        | "assert_statement" | "if_clause" => true,
        "conditional_expression" => user.children().get(1).is_some_and(|test| test.contains(node)),
        _ => false,
    })
}

pub(super) fn guard<'t>(scope: &Scope<'t>, at: Node<'t>, sequence: Node<'t>) -> Guard {
    let origin = parameter_behind(scope, sequence).map(|binding| binding.name.text());
    let is_it = |node: Node<'t>| {
        node.is_name(sequence.text())
            || (node.is("identifier")
                && origin.is_some()
                && parameter_behind(scope, node).map(|binding| binding.name.text()) == origin)
    };
    let walks_it = |outer: Node<'t>| walked(scope, outer).is_some_and(is_it);
    let protects = |outer: Node<'t>| {
        outer.is("try_statement")
            || (walks_it(outer) && outer.field("body").is_some_and(|body| body.contains(at)))
    };
    if at.enclosing().any(protects) {
        return Guard::Full;
    }
    let end = at
        .enclosing()
        .filter(|outer| outer.is("conditional_expression"))
        .last()
        .map_or(at.start(), Node::end);
    let mut literals = Vec::new();
    for node in scope.around(at).filter(|node| node.end() <= end) {
        let is_length = node.is_any(&["call", "identifier"]) && length_of(scope, node).is_some_and(is_it);
        if !(is_length || is_it(node) || (node.is("call") && is_it(unwrapped(node)))) {
            continue;
        }
        // A test inside a loop over the sequence never runs when it is empty.
        if node.enclosing().any(|outer| walks_it(outer) && !outer.contains(at)) {
            continue;
        }
        let comparison =
            node.enclosing().find(|outer| !outer.is_any(&["parenthesized_expression", "binary_operator"]));
        let comparison = comparison.filter(|outer| outer.is("comparison_operator"));
        if is_tested(node) || (is_length && comparison.is_some()) {
            return Guard::Full;
        }
        for literal in
            comparison.into_iter().flat_map(Node::descendants).filter(|&part| is_empty_literal(part))
        {
            let is_converted = node.is("call") || resolved(scope, node).is("call");
            if is_converted || literal.is("string") {
                return Guard::Full;
            }
            literals.push(literal.text().starts_with(['[', 'l']));
        }
    }
    match (literals.contains(&true), literals.contains(&false)) {
        (true, true) => Guard::Full,
        (false, false) => Guard::None,
        _ => Guard::OneType,
    }
}

/// A parameter, used here in a way that needs an element, with nothing that rules out its being empty.
pub(super) fn may_be_empty<'t>(site: &mut Site<'_, 't>, sequence: Node<'t>) -> Option<()> {
    let (scope, name) = (site.scope, sequence.text());
    if let Some(index) = site.capture("index") {
        let (base, offset) = index.offset();
        let is_last = offset == -1 && length_of(scope, base).is_some_and(|measured| measured.is_name(name));
        require(is_last || matches!(index.integer(), Some(0 | -1)))?;
    }
    let parameter = parameter_behind(scope, sequence)?;
    let function = parameter.owner.filter(|owner| owner.is_function())?;
    // A sequence that the function fills or drains has another story, and one with fixed fields is a record.
    require(!function.own().any(|node| match node.call() {
        Some(call) => {
            call.is_on(name) && listed("append insert extend remove pop", call.name) && call.node != site.mark
        }
        None => {
            node.is("subscript")
                && node.field_text("value") == name
                && node.field("subscript").and_then(Node::integer).is_some_and(|index| index > 0)
        }
    }))?;
    require(own_bindings(scope, sequence)?.iter().all(|binding| binding.how != Bound::Updated))?;
    let position =
        function.field("parameters")?.children().iter().position(|each| each.contains(parameter.name))?;
    let is_given_empty =
        || !scope.unit.is_member && scope.is_known(function.field_text("name"), &Fact::GivenEmpty(position));
    match guard(scope, site.mark, sequence) {
        Guard::Full => return None,
        Guard::OneType => site.variant = "one-type",
        Guard::None if is_always_reached(site.mark, function) && is_given_empty() => {
            site.variant = "given-empty"
        }
        Guard::None => {}
    }
    Some(())
}

/// Marks a test for emptiness that stands inside a loop over the same sequence.
pub(super) fn tests_emptiness_inside<'t>(site: &mut Site<'_, 't>, repeat: Node<'t>) -> Option<()> {
    let (scope, body) = (site.scope, repeat.field("body")?);
    let sequence = walked(scope, repeat)?;
    let name = sequence.text();
    let changes =
        |node: Node<'t>| node.is("delete_statement") || node.call().is_some_and(|call| call.is_on(name));
    require(!body.assigns(name) && !body.own().any(changes))?;
    let is_empty_test = |node: &Node<'t>| match node.binary() {
        Some((left, "==" | "is", right)) => {
            (left.is_name(name) && is_empty_literal(right))
                || (right.integer() == Some(0)
                    && length_of(scope, left).is_some_and(|measured| measured.is_name(name)))
        }
        _ => node.is("not_operator") && node.first().is_some_and(|tested| tested.is_name(name)),
    };
    site.mark = body.own().find(is_empty_test)?;
    // After a check before the loop, this one is merely idle.
    require(guard(scope, repeat, sequence) != Guard::Full)?;
    site.say("sequence", name);
    site.say("test", site.mark.text());
    Some(())
}

/// The sequence that a value was taken from, by a loop, an index, `max` or `min`.
pub(super) fn source_of<'t>(scope: &Scope<'t>, value: Node<'t>) -> Option<Node<'t>> {
    let taken = |value: Node<'t>| match value.call() {
        Some(call) if call.receiver.is_none() && listed("max min", call.name) => {
            call.arguments.first().copied()
        }
        Some(call) => call.receiver.filter(|_| call.name == "pop"),
        None => value.of_kind("subscript").filter(|item| !item.has(&["slice"]))?.field("value"),
    };
    if !value.bare().is("identifier") {
        return taken(value.bare());
    }
    let binding =
        reaching(scope, value.bare()).or_else(|| own_bindings(scope, value.bare())?.first().copied())?;
    match binding.how {
        Bound::To(value) => taken(value.bare()),
        Bound::Loop(repeat) => {
            let (target, source) = (repeat.field("left")?, repeat.field("right")?);
            let is_item = target == binding.name
                || (source.arguments_of("enumerate").is_some() && target.first() != Some(binding.name));
            unwrapped(source).of_kind("identifier").filter(|_| is_item)
        }
        _ => None,
    }
}

/// Whether a value is an element of the capture `sequence`.
pub(super) fn element_of_sequence<'t>(site: &mut Site<'_, 't>, value: Node<'t>) -> Option<()> {
    require(source_of(site.scope, value)?.text() == site.capture("sequence")?.text())
}

/// Whether earlier code asks if this value is `in` the capture `sequence`.
pub(super) fn tested_as_member<'t>(site: &mut Site<'_, 't>, value: Node<'t>) -> Option<()> {
    let sequence = site.capture("sequence")?.text();
    source_of(site.scope, value)?;
    let asks = |node: Node<'t>| {
        node.binary().is_some_and(|(left, operator, right)| {
            node.is_before(value)
                && operator.ends_with("in")
                && left.text() == value.bare().text()
                && right.is_name(sequence)
        })
    };
    require(site.scope.around(value).any(asks))
}
