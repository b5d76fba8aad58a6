//! What Python functions take and give back.

use crate::{
    analysis::{Bound, Fact, Scope, Signature, Site},
    checks::{
        flow::{completes, last_statement, returns_value},
        listed, require,
    },
    node::Node,
};

/// The signature of the file's own function that this name calls.
pub(super) fn signature<'t>(scope: &Scope<'t>, name: Node<'t>) -> Option<&'t Signature> {
    require(
        scope.bound(name.text()).iter().all(|binding| binding.owner.is_none() && binding.how == Bound::Other),
    )?;
    scope.signature(name.text())
}

pub(super) fn miscounts_arguments<'t>(site: &mut Site<'_, 't>, node: Node<'t>) -> Option<()> {
    let (signature, call) = (signature(site.scope, node.field("function")?)?, node.call()?);
    let given = call.arguments.len();
    require(!(signature.least..=signature.most).contains(&given))?;
    require(!call.arguments.iter().any(|argument| argument.text().starts_with('*')))?;
    site.say("given", given);
    site.say("wanted", given.clamp(signature.least, signature.most));
    Some(())
}

/// For a function that gives nothing back: whether this file uses its result. `None` if it is plainly a procedure.
fn is_result_used<'t>(scope: &Scope<'t>, function: Node<'t>) -> Option<bool> {
    require(
        scope.unit.pieces.first() == Some(&function)
            && !scope.unit.is_member
            && function.text().starts_with("def"),
    )?;
    require(!returns_value(function) && !function.has(&["yield", "raise_statement", "none"]))?;
    let name = function.field_text("name");
    let takes_input = scope.signature(name)?.most > 0 && !name.starts_with("test");
    let is_used = scope.is_known(name, &Fact::ResultUsed);
    (is_used || (takes_input && !scope.is_known(name, &Fact::ResultIgnored))).then_some(is_used)
}

fn last_print(function: Node<'_>) -> Option<Node<'_>> {
    function.own().filter(|node| node.is("call") && node.arguments_of("print").is_some()).last()
}

pub(super) fn prints_its_result<'t>(site: &mut Site<'_, 't>, function: Node<'t>) -> Option<()> {
    let is_used = is_result_used(site.scope, function)?;
    site.mark = last_print(function)?;
    if !is_used {
        let name = function.field_text("name");
        require(!["print", "show", "display", "draw", "main"].iter().any(|verb| name.contains(verb)))?;
        site.variant = "unseen-caller";
    }
    Some(())
}

pub(super) fn returns_nothing<'t>(site: &mut Site<'_, 't>, function: Node<'t>) -> Option<()> {
    let is_used = is_result_used(site.scope, function)?;
    require(last_print(function).is_none())?;
    site.mark = last_statement(function)?;
    if !is_used {
        // With no caller in sight, only work that nobody outside can see is suspect.
        let is_local = |node: Node<'t>| {
            node.of_kind("identifier").is_some_and(|name| {
                site.scope
                    .bound(name.text())
                    .iter()
                    .all(|binding| matches!(binding.how, Bound::To(_) | Bound::Updated))
            })
        };
        let is_effect = |node: Node<'t>| match node.of_kind("expression_statement").and_then(Node::first) {
            Some(done) if done.is("call") => {
                !done.call().and_then(|call| call.receiver).is_some_and(is_local)
            }
            Some(done) => done.assignment().is_some_and(|(target, ..)| !is_local(target)),
            None => node.is("assert_statement"),
        };
        require(!function.own().any(is_effect) && completes(function.field("body")?))?;
        site.variant = "unseen-caller";
    }
    Some(())
}

pub(super) fn changes_default<'t>(site: &mut Site<'_, 't>, name: Node<'t>) -> Option<()> {
    let function = name.function()?;
    require(
        site.scope
            .bound(name.text())
            .iter()
            .all(|binding| matches!(binding.how, Bound::Parameter | Bound::Updated)),
    )?;
    require(
        function
            .own()
            .filter_map(Node::call)
            .any(|call| call.is_on(name.text()) && listed("append extend insert add", call.name)),
    )
}

pub(super) fn among_bit_operations<'t>(site: &mut Site<'_, 't>, node: Node<'t>) -> Option<()> {
    let is_bitwise = |other: Node<'t>| listed("& | << >> ~ ^= &= |= <<= >>=", other.field_text("operator"));
    require(site.scope.around(node).any(is_bitwise))
}

pub(super) fn never_named<'t>(site: &mut Site<'_, 't>, name: Node<'t>) -> Option<()> {
    let unit = site.scope.unit;
    require(!unit.is_member && !unit.is_decorated && !site.scope.is_known(name.text(), &Fact::Named))
}

/// A variable or parameter of a function with a result, which at most has items stored in it.
pub(super) fn never_read<'t>(site: &mut Site<'_, 't>, name: Node<'t>) -> Option<()> {
    let (function, bindings) = (name.function()?, site.scope.bound(name.text()));
    require(returns_value(function) && !name.text().starts_with('_') && !listed("self cls", name.text()))?;
    require(bindings.first()?.name == name && bindings.iter().all(|binding| binding.how != Bound::Shared))?;
    // Storing an item in a parameter is seen by the caller.
    let is_local = bindings[0].how != Bound::Parameter;
    let is_stored_to = |node: Node<'t>| {
        let target = node.parent_by("value").filter(|item| is_local && item.is("subscript")).unwrap_or(node);
        target.parent_by("left").and_then(Node::assignment).is_some()
    };
    let mut uses =
        function.descendants().filter(|node| node.is_name(name.text()) && site.scope.is_read(*node));
    require(uses.all(is_stored_to))
}
