//! Java names that are missing, doubled or not ready.

use super::scope::{declaration, has_modifier};
use crate::{
    analysis::{Binding, Bound, Definition, Site},
    checks::{listed, require},
    node::Node,
};

const PACKAGES: [(&str, &str); 2] = [
    (
        "java.util",
        "ArrayList Arrays Collections HashMap HashSet LinkedList List Map Random Scanner Set TreeMap",
    ),
    ("java.io", "BufferedReader File FileNotFoundException FileReader FileWriter IOException PrintWriter"),
];

/// Whether a node lies in a class defined inside the unit, whose supertype may supply any name.
fn is_in_inner_class<'t>(site: &Site<'_, 't>, node: Node<'t>) -> bool {
    node.ancestors().any(|outer| {
        outer.is("class_body") && site.scope.unit.pieces.iter().any(|piece| piece.contains(outer))
    })
}

pub(super) fn undeclared<'t>(site: &mut Site<'_, 't>, read: Node<'t>) -> Option<()> {
    let (scope, name) = (site.scope, read.text());
    require(
        scope.is_read(read) && name.starts_with(char::is_lowercase) && declaration(scope, read).is_none(),
    )?;
    require(
        scope.unit.is_member
            && !scope.is_defined(name)
            && scope.sees_every_name()
            && !is_in_inner_class(site, read),
    )?;
    // The start of `java.util.List` looks like a variable.
    require(
        name != "system"
            && read
                .parent_by("object")
                .and_then(|access| access.of_kind("field_access")?.parent_by("object"))
                .is_none(),
    )?;
    if scope.bound(name).iter().any(|binding| binding.name.is_before(read)) {
        site.variant = "out-of-scope";
    } else if let Some(near) = scope.near_miss(name) {
        site.variant = "misspelt";
        site.say("near", near);
    }
    Some(())
}

pub(super) fn unimported<'t>(site: &mut Site<'_, 't>, name: Node<'t>) -> Option<()> {
    let (package, _) = PACKAGES.iter().find(|(_, classes)| listed(classes, name.text()))?;
    let is_qualified = name.parent().is_some_and(|parent| parent.is("scoped_type_identifier"));
    require(!is_qualified && !site.scope.is_defined(&format!("{package}.*")))?;
    // Students write their own List and Map in a file beside this one, but rarely their own Scanner.
    if listed("List Map Set LinkedList File", name.text()) {
        site.variant = "common-name";
    }
    site.say("package", package);
    unknown_type(site, name)
}

pub(super) fn unknown_type<'t>(site: &mut Site<'_, 't>, name: Node<'t>) -> Option<()> {
    let scope = site.scope;
    require(!scope.is_defined(name.text()) && scope.bound(name.text()).is_empty() && scope.sees_every_name())
}

pub(super) fn redeclared<'t>(site: &mut Site<'_, 't>, name: Node<'t>) -> Option<()> {
    let clashes = |earlier: &Binding<'t>| {
        earlier.name.is_before(name)
            && !matches!(earlier.how, Bound::Shared | Bound::Imported)
            && earlier.owner.is_some_and(|owner| owner.contains(name))
            && earlier.name.owner() == name.owner()
    };
    require(site.scope.bound(name.text()).iter().any(clashes))
}

/// A local variable that is read before any statement gives it a value.
pub(super) fn uninitialised<'t>(site: &mut Site<'_, 't>, read: Node<'t>) -> Option<()> {
    let declared = declaration(site.scope, read)
        .filter(|binding| binding.how == Bound::Other && site.scope.is_read(read))?;
    let sets =
        |node: Node<'t>| matches!(node.assignment(), Some((target, "=", _)) if target.is_name(read.text()));
    require(!read.parent_by("left").is_some_and(sets))?;
    // The update of a `for` is written before its body, but runs after it.
    let end = read
        .enclosing()
        .find(|outer| outer.is("for_statement") && outer.head().contains(read.span()))
        .map_or(read.start(), Node::end);
    require(!declared.owner?.descendants().any(|node| node.end() <= end && sets(node)))
}

/// A bare name, in a static method, of a field or method that belongs to each object.
pub(super) fn needs_instance<'t>(site: &mut Site<'_, 't>, name: Node<'t>) -> Option<()> {
    let scope = site.scope;
    let method = scope
        .unit
        .pieces
        .first()
        .filter(|piece| piece.is("method_declaration") && has_modifier(**piece, "static"))?;
    let is_instance = match scope.definition(name.text())? {
        Definition::Variable { is_static, .. } => {
            !is_static && scope.is_read(name) && declaration(scope, name).is_none()
        }
        Definition::Function(signature) => {
            !signature.is_static
                && name.parent_by("name").and_then(Node::call).is_some_and(|call| call.receiver.is_none())
        }
        Definition::Other => false,
    };
    require(
        is_instance
            && method.field("body")?.contains(name)
            && scope.sees_every_name()
            && !is_in_inner_class(site, name),
    )
}
