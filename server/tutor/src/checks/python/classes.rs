//! The headers of Python methods.

use precedent_base::words::near_misses;

use crate::{
    analysis::{Bound, Site},
    checks::{listed, require},
    node::Node,
};

/// The parameters of a function that is an ordinary method.
fn method_parameters<'t>(site: &Site<'_, 't>, function: Node<'t>) -> Option<Vec<Node<'t>>> {
    let unit = site.scope.unit;
    require(unit.is_member && !unit.is_decorated && unit.pieces.first() == Some(&function))?;
    Some(function.field("parameters")?.children())
}

fn sets_attribute_of(function: Node<'_>, object: &str) -> bool {
    let mut assignments = function.own().filter_map(Node::assignment);
    assignments.any(|(target, ..)| target.field_text("object") == object)
}

pub(super) fn misnames_constructor<'t>(site: &mut Site<'_, 't>, function: Node<'t>) -> Option<()> {
    let name = function.field_text("name");
    let letters = name.trim_matches('_');
    require(name != "__init__" && (letters == "intit" || !near_misses(letters, ["init"]).is_empty()))?;
    let takes_values = method_parameters(site, function)?.len() > 1;
    require((takes_values || sets_attribute_of(function, "self")) && !function.has(&["return_statement"]))?;
    // `init` and `_init` are usual names for a helper.
    if !name.ends_with('_') {
        require(letters.eq_ignore_ascii_case("init"))?;
        site.variant = "plain";
    }
    Some(())
}

/// A method that has no place for its object, and does not use `self` either.
pub(super) fn takes_no_self<'t>(site: &mut Site<'_, 't>, function: Node<'t>) -> Option<()> {
    let parameters = method_parameters(site, function)?;
    let first = parameters.first().map_or("", |first| first.text());
    require(!first.starts_with(['*', '_']) && !listed("cls klass mcs mcls metacls this me", first))?;
    require(!function.mentions("self") && !sets_attribute_of(function, first))?;
    // Called through its class, such a function works.
    site.variant = "other-name";
    Some(())
}

/// An assignment in `__init__` to a plain variable that no later line uses.
pub(super) fn lost_in_constructor<'t>(site: &mut Site<'_, 't>, assignment: Node<'t>) -> Option<()> {
    let function = assignment.function().filter(|function| function.field_text("name") == "__init__")?;
    let name = assignment.field_text("left");
    require(site.scope.bound(name).iter().all(|binding| binding.how != Bound::Shared))?;
    require(!assignment.enclosing().any(Node::is_loop))?;
    require(!function.descendants().any(|node| assignment.is_before(node) && node.is_name(name)))
}
