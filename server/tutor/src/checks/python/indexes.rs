//! Python indexes that run past the end of their sequence.

use super::{scope::reaching, sequences::length_of, types::type_of};
use crate::{
    analysis::{Bound, Scope, Site},
    checks::{
        flow::{EXITS, is_conditional},
        listed,
        loops::resizings,
        require,
    },
    node::Node,
};

/// The loop that counts `index` up through `sequence`, and how far past the last position it goes.
fn counting<'t>(scope: &Scope<'t>, index: Node<'t>, sequence: &str) -> Option<(Node<'t>, i64)> {
    let beyond = |bound: Node<'t>| {
        let (base, extra) = bound.offset();
        length_of(scope, base).filter(|measured| measured.text() == sequence).map(|_| extra)
    };
    if let Some(binding) = reaching(scope, index)
        && let Bound::Loop(repeat) = binding.how
    {
        let source = repeat.field("right")?;
        if let Some([counted]) = source.arguments_of("enumerate").as_deref() {
            return (counted.text() == sequence && repeat.field("left")?.first() == Some(binding.name))
                .then_some((repeat, 0));
        }
        return match source.arguments_of("range")?[..] {
            [end] | [_, end] => Some((repeat, beyond(end)?)),
            [start, _, step] if step.integer()? < 0 => {
                Some((repeat, beyond(start)? + 1)).filter(|&(_, extra)| extra > 0)
            }
            _ => None,
        };
    }
    index.enclosing().filter(|outer| outer.is("while_statement")).find_map(|repeat| {
        let (left, operator, right) = repeat.field("condition")?.binary()?;
        require(left.is_name(index.text()) && listed("< <=", operator))?;
        let is_moved = |statement: &Node<'t>| statement.is_before(index) && statement.assigns(index.text());
        require(!repeat.field("body")?.children().iter().any(is_moved))?;
        Some((repeat, beyond(right)? + i64::from(operator == "<=")))
    })
}

/// Whether the loop compares the counter with anything before this use, or catches the error.
fn is_watched<'t>(counter: Node<'t>, repeat: Node<'t>) -> bool {
    let end = counter
        .enclosing()
        .filter(|outer| outer.is("conditional_expression"))
        .last()
        .map_or(counter.start(), Node::end);
    let compares = |node: Node<'t>| {
        node.is("comparison_operator")
            && node.start() < end
            && node.children().iter().any(|side| side.offset().0.is_name(counter.text()))
    };
    counter.enclosing().any(|outer| outer.is("try_statement"))
        || repeat.field("body").is_none_or(|body| body.own().any(compares))
}

/// `while xs[i] != wanted: i += 1`, with nothing else that looks at `i`.
fn is_unbounded_search<'t>(item: Node<'t>, counter: Node<'t>) -> bool {
    let repeat = item.statement();
    let is_whole_condition =
        item.user().is_some() && item.user() == repeat.field("condition").map(Node::bare);
    let counts_up = |node: Node<'t>| match node.assignment() {
        Some((target, operator, Some(value))) if target.is_name(counter.text()) => {
            operator == "+=" || value.offset().1 > 0
        }
        _ => false,
    };
    repeat.is("while_statement")
        && is_whole_condition
        && item.user().is_some_and(|test| test.is("comparison_operator"))
        && repeat.own().any(counts_up)
        && !repeat.has(&["if_statement"])
        && !is_watched(counter, repeat)
}

pub(super) fn past_end<'t>(site: &mut Site<'_, 't>, item: Node<'t>) -> Option<()> {
    let (scope, sequence) = (site.scope, item.field("value")?);
    let (name, (base, offset)) = (sequence.text(), item.field("subscript")?.offset());
    let changes = |node: Node<'t>| {
        node.call().is_some_and(|call| call.is_on(name) && listed("append insert extend", call.name))
    };
    if let Some(measured) = length_of(scope, base).filter(|measured| measured.text() == name) {
        // `table[len(table)] = x` adds to a dictionary.
        let is_stored = item.parent_by("left").is_some_and(|user| user.is("assignment"));
        require(
            offset >= 0
                && (!is_stored || type_of(scope, sequence) == Some("list"))
                && type_of(scope, sequence) != Some("dict"),
        )?;
        let is_stale = !item.contains(measured)
            && scope.around(item).any(|node| {
                measured.is_before(node)
                    && (changes(node) || node.assignment().is_some_and(|(target, ..)| target.text() == name))
            });
        return require(!is_stale);
    }
    if is_unbounded_search(item, base.of_kind("identifier")?) && type_of(scope, sequence) != Some("dict") {
        site.variant = "search";
        site.say("counter", base.text());
        return Some(());
    }
    let (repeat, extra) = counting(scope, base, name)?;
    require(
        extra + offset > 0
            && !is_watched(base, repeat)
            && !repeat.own().any(changes)
            && !repeat.assigns(name),
    )?;
    require(type_of(scope, sequence) != Some("dict"))?;
    site.say("counter", base.text());
    let may_stop_first = repeat.has(EXITS)
        || repeat.has(&["break_statement", "continue_statement"])
        || is_conditional(item, repeat.field("body")?);
    site.variant = match (offset > 0, may_stop_first) {
        (true, true) => "next-unless-stopped",
        (true, false) => "next",
        (false, true) => "loop-unless-stopped",
        (false, false) => "loop",
    };
    Some(())
}

/// An index from `range(len(x))`, in a loop that removes items from `x`.
pub(super) fn outlives_shrinking<'t>(site: &mut Site<'_, 't>, index: Node<'t>) -> Option<()> {
    let sequence = site.capture("sequence")?.text();
    let counter = index.offset().0.of_kind("identifier")?;
    let (repeat, _) =
        counting(site.scope, counter, sequence).filter(|(repeat, _)| repeat.is("for_statement"))?;
    require(repeat.field("right")?.arguments_of("range").is_some() && !is_watched(counter, repeat))?;
    let grows = |node: Node<'t>| {
        node.call().is_some_and(|call| call.is_on(sequence) && listed("append insert", call.name))
    };
    require(!repeat.own().any(grows))?;
    // Of a test and the `del` that it guards, the test fails first.
    let is_tested_first = |node: Node<'t>| node.is_before(site.mark) && node.text() == site.mark.text();
    require(!(site.mark.statement().is("delete_statement") && repeat.own().any(is_tested_first)))?;
    site.say("change", resizings(repeat, sequence, true).first()?.text());
    Some(())
}
