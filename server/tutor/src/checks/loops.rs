//! Loops that end too soon, never end, or undo their own work.

use super::{
    flow::{EXITS, completes, is_broken_out_of, is_endless},
    listed, require,
};
use crate::{
    analysis::{Bound, Fact, Site},
    node::Node,
};

const SHRINKS: &str = "remove pop clear discard removeAll removeIf";
const GROWS: &str = "append insert extend add addAll";
/// Calls that change none of their arguments.
pub(super) const HARMLESS: &str =
    "print len int str float abs min max sum round range println printf length size isEmpty";

pub(super) fn returns_in_first_pass<'t>(site: &mut Site<'_, 't>, repeat: Node<'t>) -> Option<()> {
    let body = repeat.field("body")?;
    require(
        !is_endless(repeat)
            && !completes(body)
            && !body.has(&["continue_statement", "break_statement", "yield"]),
    )?;
    let last = body.own().filter(|node| node.is("return_statement")).last()?;
    // A loop that neither decides nor adds up is the usual way to take the first of something that has no index.
    let adds_up = |node: Node<'t>| match node.assignment() {
        Some((target, operator, value)) => {
            operator != "=" || value.is_some_and(|value| value.mentions(target.text()))
        }
        None => node.call().is_some_and(|call| listed(GROWS, call.name)),
    };
    require(
        body.has(&["if_statement"])
            || body.own().any(adds_up)
            || last.first().and_then(Node::binary).is_some(),
    )?;
    site.mark = last;
    Some(())
}

pub(super) fn never_ends<'t>(site: &mut Site<'_, 't>, repeat: Node<'t>) -> Option<()> {
    let body = repeat.field("body")?;
    require(!body.has(EXITS) && !body.has(&["yield", "await"]) && !is_broken_out_of(repeat))?;
    require(!body.own().filter_map(Node::call).any(|call| matches!(call.name, "exit" | "quit")))?;
    require(!repeat.enclosing().any(|outer| outer.kind().starts_with("try_")))?;
    if is_endless(repeat) {
        site.variant = "no-exit";
        return Some(());
    }
    let condition = repeat.field("condition")?.bare();
    site.say("condition", condition.text());
    require(condition.descendants().all(|part| match part.call() {
        Some(call) => listed(HARMLESS, call.name),
        None => {
            !part.is_any(&["attribute", "call", "named_expression"])
                && part.assignment().is_none()
                && (!part.is("field_access") || part.measured().is_some())
        }
    }))?;
    let scope = site.scope;
    let is_variable = |node: &Node<'t>| scope.is_read(*node) && !listed(HARMLESS, node.text());
    let names: Vec<_> = condition.descendants().filter(is_variable).collect();
    let is_local = |name: &Node<'t>| {
        let bindings = scope.bound(name.text());
        !bindings.is_empty()
            && bindings.iter().all(|binding| binding.how != Bound::Shared)
            && (scope.is_java()
                || repeat.function().is_some()
                || !scope.is_known(name.text(), &Fact::Assigned))
    };
    require(!names.is_empty() && names.iter().all(is_local))?;
    let changed: Vec<_> = names.iter().filter(|&&name| may_change(site, repeat, name)).collect();
    match changed[..] {
        [] => site.say("name", names[0].text()),
        [&counter] if runs_away(repeat, condition, counter.text()) => {
            site.variant = "wrong-way";
            site.say("name", counter.text());
        }
        _ => return None,
    }
    Some(())
}

fn may_change<'t>(site: &Site<'_, 't>, repeat: Node<'t>, name: Node<'t>) -> bool {
    let parts = [repeat.field("body"), repeat.field("update")];
    if parts[0].is_some_and(|body| body.assigns(name.text()))
        || (parts[1].is_some() && updates(repeat, name.text()).next().is_some())
    {
        return true;
    }
    let is_unchangeable = name.user().and_then(Node::binary).is_some_and(|(left, operator, right)| {
        listed("< <= > >= + - * / // %", operator)
            || left.integer().or(right.integer()).is_some()
            || (listed("== !=", operator) && (left.is("string") || right.is("string")))
    });
    if is_unchangeable {
        return false;
    }
    // A collection can change through any call that sees it, or through another name for it.
    let is_shared = |read: Node<'t>| {
        read.user().is_some_and(|user| {
            user.is_any(&["assignment", "variable_declarator"])
                && user.children().iter().all(|side| side.is("identifier"))
        })
    };
    let is_touched = |node: Node<'t>| match node.call() {
        Some(call) if call.receiver.is_some_and(|receiver| receiver.is("identifier")) => {
            !listed(HARMLESS, call.name)
                && (call.is_on(name.text())
                    || call.arguments.iter().any(|given| given.is_name(name.text()))
                    || !listed(GROWS, call.name))
        }
        Some(call) => !listed(HARMLESS, call.name),
        None => {
            (node.is("delete_statement") && node.mentions(name.text()))
                || node.assignment().is_some_and(|(target, ..)| target.mentions(name.text()))
        }
    };
    parts.into_iter().flatten().any(|part| part.descendants().any(is_touched))
        || site.scope.around(repeat).any(|node| node.is_name(name.text()) && is_shared(node))
}

/// The changes to `name` that a loop makes on its passes.
fn updates<'t>(repeat: Node<'t>, name: &'t str) -> impl Iterator<Item = Node<'t>> {
    let start = repeat.field("condition").map_or(0, Node::end);
    repeat.descendants().filter(move |node| {
        node.start() >= start && node.assignment().is_some_and(|(target, ..)| target.is_name(name))
    })
}

/// Whether the counter only ever moves away from the bound that would end the loop.
fn runs_away<'t>(repeat: Node<'t>, condition: Node<'t>, counter: &'t str) -> bool {
    let must_rise = match condition.binary() {
        Some((left, "<" | "<=", _)) | Some((_, ">" | ">=", left)) if left.is_name(counter) => true,
        Some((left, ">" | ">=", _)) | Some((_, "<" | "<=", left)) if left.is_name(counter) => false,
        _ => return false,
    };
    let step = |update: Node<'t>| match update.assignment()? {
        (_, "++", _) => Some(1),
        (_, "--", _) => Some(-1),
        (_, "+=", value) => value?.integer(),
        (_, "-=", value) => value?.integer().map(|amount| -amount),
        (_, "=", value) => {
            Some(value?.offset()).filter(|(base, _)| base.is_name(counter)).map(|(_, amount)| amount)
        }
        _ => None,
    };
    let steps: Option<Vec<i64>> = updates(repeat, counter).map(step).collect();
    steps.is_some_and(|steps| !steps.is_empty() && steps.iter().all(|&step| (step > 0) != must_rise))
}

/// An assignment of a starting value, in a loop that only adds to it and whose result is read afterwards.
pub(super) fn resets_a_total<'t>(site: &mut Site<'_, 't>, reset: Node<'t>) -> Option<()> {
    let name = reset.assignment()?.0.text();
    let statement = reset.statement();
    let repeat = statement.parent()?.parent_by("body").filter(|outer| outer.is_loop())?;
    require(
        !repeat.has(&["break_statement", "return_statement"])
            && !repeat.field("condition").is_some_and(|test| test.mentions(name)),
    )?;
    let adds = |node: Node<'t>| match node.assignment() {
        Some((target, operator, value)) => {
            target.is_name(name) && (operator != "=" || value.is_some_and(|value| value.mentions(name)))
        }
        None => node.call().is_some_and(|call| call.is_on(name) && listed(GROWS, call.name)),
    };
    let uses: Vec<_> =
        repeat.descendants().filter(|node| node.is_name(name) && !reset.contains(*node)).collect();
    let only_adds = |node: &Node<'t>| {
        statement.is_before(*node)
            && node.enclosing().find(|outer| outer.is_loop()) == Some(repeat)
            && node.statement().first().is_some_and(adds)
    };
    require(!uses.is_empty() && uses.iter().all(only_adds))?;
    let next = site.scope.around(repeat).find(|node| repeat.is_before(*node) && node.is_name(name))?;
    require(site.scope.is_read(next) && next.parent_by("left").and_then(Node::assignment).is_none())
}

/// An assignment on every pass to a variable that starts as an empty total, and is read only after the loop.
pub(super) fn overwrites_a_total<'t>(site: &mut Site<'_, 't>, assignment: Node<'t>) -> Option<()> {
    let target = assignment.assignment()?.0;
    let name = target.text();
    let repeat = assignment.statement().parent()?.parent_by("body").filter(|outer| outer.is_loop())?;
    require(!repeat.has(&["break_statement", "return_statement"]))?;
    require(repeat.descendants().all(|node| node == target || !node.is_name(name)))?;
    let starts_empty = site.scope.bound(name).iter().any(|binding| {
        matches!(binding.how, Bound::To(start) if start.is_before(repeat) && listed("0 0.0 1 [] \"\" ''", start.text()))
    });
    require(
        starts_empty && site.scope.around(repeat).any(|node| repeat.is_before(node) && node.is_name(name)),
    )
}

/// The statements in a loop that change the length of `sequence` and let the loop go on.
pub(super) fn resizings<'t>(repeat: Node<'t>, sequence: &'t str, shrinking_only: bool) -> Vec<Node<'t>> {
    let resizes = |node: &Node<'t>| match node.call() {
        Some(call) => {
            call.is_on(sequence)
                && (listed(SHRINKS, call.name) || (!shrinking_only && listed(GROWS, call.name)))
        }
        None if node.is("assignment") => {
            let is_part = |side: Node<'t>| side.field_text("value") == sequence && side.has(&["slice"]);
            let joined = node.field("right").and_then(Node::binary);
            shrinking_only
                && node.field_text("left") == sequence
                && joined.is_some_and(|(left, _, right)| is_part(left) && is_part(right))
        }
        None => {
            node.is("delete_statement")
                && node.first().is_some_and(|item| item.field_text("value") == sequence)
        }
    };
    let goes_on = |change: &Node<'t>| {
        let mut statements = [change.statement()]
            .into_iter()
            .chain(change.statement().ancestors().take_while(|&outer| outer != repeat));
        let leaves = |later: &Node<'t>| !completes(*later) && !later.has(&["continue_statement"]);
        !leaves(&change.statement()) && !statements.any(|statement| statement.following().iter().any(leaves))
    };
    repeat.field("body").into_iter().flat_map(Node::own).filter(resizes).filter(goes_on).collect()
}

/// Marks a change to the collection that a for-each loop walks, which is the capture `sequence`.
pub(super) fn changes_what_it_walks<'t>(site: &mut Site<'_, 't>, repeat: Node<'t>) -> Option<()> {
    let sequence = site.capture("sequence")?.text();
    require(!repeat.assigns(sequence) && sequence != "self")?;
    // A Python list that grows as it is walked is a common queue.
    site.mark = *resizings(repeat, sequence, !site.scope.is_java()).first()?;
    site.say("change", site.mark.text());
    Some(())
}
