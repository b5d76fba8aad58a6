//! Java that compiles, and then fails on an index, a null or its input.

use super::{scope::declaration, types::type_of};
use crate::{
    analysis::{Bound, Definition, Fact, Site},
    checks::{
        flow::{EXITS, is_conditional},
        listed, require,
    },
    node::Node,
};

/// An index into the capture `sequence` that is its length, or a counter that gets there.
pub(super) fn past_end<'t>(site: &mut Site<'_, 't>, index: Node<'t>) -> Option<()> {
    let sequence = site.capture("sequence")?;
    require(
        site.mark.is("array_access")
            || listed("String List ArrayList LinkedList", &type_of(site.scope, sequence)?),
    )?;
    let beyond = |bound: Node<'t>| {
        let (base, extra) = bound.offset();
        base.measured().filter(|measured| measured.text() == sequence.text()).map(|_| extra)
    };
    if let Some(extra) = beyond(index) {
        return require(extra >= 0);
    }
    let (counter, offset) = index.offset();
    let name = counter.of_kind("identifier")?.text();
    let repeat = index
        .enclosing()
        .find(|outer| outer.is_loop() && outer.field("condition").is_some_and(|test| test.mentions(name)))?;
    let (body, (left, operator, right)) = (repeat.field("body")?, repeat.field("condition")?.binary()?);
    let extra = match (operator, declaration(site.scope, counter)?.how) {
        ("<" | "<=", _) if left.is_name(name) => beyond(right)? + i64::from(operator == "<="),
        (">" | ">=", Bound::To(start)) if repeat.contains(start) && left.is_name(name) => beyond(start)? + 1,
        _ => return None,
    };
    let watches = |node: Node<'t>| match node.binary() {
        Some((left, operator, right)) => {
            listed("== != < <= > >=", operator)
                && [left, right].iter().any(|side| side.offset().0.is_name(name))
        }
        None => {
            node.is_before(index)
                && node
                    .assignment()
                    .is_some_and(|(target, ..)| target.is_name(name) || target.text() == sequence.text())
        }
    };
    let stride =
        repeat.field("update").and_then(Node::assignment).and_then(|(.., value)| value?.offset().0.integer());
    require(
        extra + offset > 0
            && body.contains(index)
            && !body.own().any(watches)
            && (offset == 0 || stride.is_none_or(|stride| stride == 1)),
    )?;
    site.say("counter", name);
    site.variant = match offset {
        0 => "loop",
        _ if body.has(EXITS) || body.has(&["break_statement"]) || is_conditional(index, body) => {
            "next-unless-stopped"
        }
        _ => "next",
    };
    Some(())
}

/// Whether the code before this use compares `name` with null.
fn is_null_checked<'t>(site: &Site<'_, 't>, used: Node<'t>) -> bool {
    site.scope.around(used).any(|node| {
        node.is_before(used)
            && node
                .binary()
                .is_some_and(|(left, _, right)| right.is("null_literal") && left.text() == used.text())
    })
}

/// The object of a call, a field or an index, when it is null or may well be.
pub(super) fn is_null<'t>(site: &mut Site<'_, 't>, object: Node<'t>) -> Option<()> {
    let scope = site.scope;
    if let Some(item) = object.of_kind("array_access") {
        let array = item.field("array")?.of_kind("identifier")?;
        let Bound::To(made) = declaration(scope, array)?.how else { return None };
        require(
            made.is("array_creation_expression")
                && made.field("value").is_none()
                && made.field_text("type").starts_with(char::is_uppercase),
        )?;
        let only_reads = |node: Node<'t>| {
            node.start() < made.start()
                || node.parent_by("object").is_some()
                || node.parent_by("array").is_some_and(|item| item.parent_by("object").is_some())
        };
        require(scope.around(object).filter(|node| node.is_name(array.text())).all(only_reads))?;
        site.variant = "array";
        return require(
            made.children().iter().filter(|part| part.kind().starts_with("dimensions")).count() == 1,
        );
    }
    let name = object.of_kind("identifier")?.text();
    let is_wrongly_tested = object.enclosing().filter_map(Node::binary).any(|(left, operator, right)| {
        let null_when = match operator {
            "&&" => "==",
            "||" => "!=",
            _ => return false,
        };
        right.contains(object)
            && !right.assigns(name)
            && left.binary().is_some_and(|(tested, test, null)| {
                tested.is_name(name) && test == null_when && null.is("null_literal")
            })
    });
    if is_wrongly_tested {
        site.variant = "tested";
        return Some(());
    }
    match declaration(scope, object) {
        Some(declared) => {
            let Bound::To(value) = declared.how else { return None };
            let end =
                object.enclosing().filter(|outer| outer.is_loop()).last().map_or(object.start(), Node::end);
            let sets = |node: Node<'t>| {
                node.start() < end && node.assignment().is_some_and(|(target, ..)| target.is_name(name))
            };
            require(
                (value.is("null_literal") || value.call().is_some_and(|call| call.name == "get"))
                    && !is_null_checked(site, object),
            )?;
            if let Some(lookup) = value.call() {
                require(
                    listed("Map HashMap TreeMap", &type_of(scope, lookup.receiver?)?)
                        && !object.owner().text().contains("containsKey"),
                )?;
                site.variant = "lookup";
            } else if declared.owner?.descendants().any(sets) {
                site.variant = "some-paths";
            }
        }
        None => {
            require(matches!(scope.definition(name)?, Definition::Variable { is_unset: true, .. }))?;
            require(
                !scope.is_known(name, &Fact::Assigned)
                    && !is_null_checked(site, object)
                    && !scope.is_defined("*"),
            )?;
            site.variant = "field";
        }
    }
    Some(())
}

/// A parameter whose first element is taken with no look at its length.
pub(super) fn may_be_empty<'t>(site: &mut Site<'_, 't>, sequence: Node<'t>) -> Option<()> {
    require(declaration(site.scope, sequence)?.how == Bound::Parameter)?;
    let checks = |node: Node<'t>| {
        node.is_before(sequence)
            && (node.measured().is_some_and(|measured| measured.text() == sequence.text())
                || node.call().is_some_and(|call| {
                    call.is_on(sequence.text()) && listed("isEmpty equals add", call.name)
                }))
    };
    require(!site.scope.around(sequence).any(checks))
}

/// A `nextLine()` that gets only the rest of the line that `nextInt()` or the like began.
pub(super) fn reads_leftover_line<'t>(site: &mut Site<'_, 't>, node: Node<'t>) -> Option<()> {
    let scanner = node.call()?.receiver?;
    require(type_of(site.scope, scanner)? == "Scanner")?;
    let reads = site.scope.around(node).filter_map(Node::call);
    let reads: Vec<_> =
        reads.filter(|call| call.is_on(scanner.text()) && call.name.starts_with("next")).collect();
    let previous = reads.iter().rfind(|call| call.node.is_before(node))?;
    let is_elsewhere = previous.node.enclosing().any(|outer| {
        outer.is_any(&["if_statement", "switch_block_statement_group", "switch_rule"])
            && !outer.field("consequence").unwrap_or(outer).contains(node)
    });
    require(previous.name != "nextLine" && !is_elsewhere)?;
    // Taking the rest of the line on purpose: the value is never looked at, or is trimmed.
    let stored = node.user().and_then(|user| user.of_kind("variable_declarator")?.field("name"));
    let is_read = |name: Node<'t>| {
        site.scope.around(node).any(|later| node.is_before(later) && later.is_name(name.text()))
    };
    require(
        stored.is_none_or(is_read)
            && node
                .parent_by("object")
                .and_then(Node::call)
                .is_none_or(|call| !listed("trim strip", call.name)),
    )?;
    site.say("previous", format!("{}()", previous.name));
    Some(())
}
