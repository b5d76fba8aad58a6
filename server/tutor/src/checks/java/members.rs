//! Calls of Java methods and constructors.

use super::types::{is_string_method, type_of};
use crate::{
    analysis::{Bound, Definition, Fact, Site},
    checks::{listed, require},
    node::Node,
};

/// The name after the dot of the capture `object` is known only as a method.
pub(super) fn names_a_method<'t>(site: &mut Site<'_, 't>, name: Node<'t>) -> Option<()> {
    let (scope, name) = (site.scope, name.text());
    let owner = type_of(scope, site.capture("object")?)?;
    require(match owner.as_str() {
        "Scanner" => name.starts_with("next") || name.starts_with("hasNext") || name == "close",
        "String" => name != "length" && is_string_method(name),
        "List" | "ArrayList" | "HashMap" | "Map" if !scope.is_defined("size") => {
            listed("size isEmpty clear keySet", name)
        }
        _ => {
            scope.is_defined(&format!("class {owner}"))
                && scope.is_defined(name)
                && scope.definitions(name).all(|known| matches!(known, Definition::Function(_)))
        }
    })
}

/// A call of the file's own method or constructor that fits none of its declarations.
pub(super) fn miscounts_arguments<'t>(site: &mut Site<'_, 't>, node: Node<'t>) -> Option<()> {
    let scope = site.scope;
    let (name, declared) = match node.call() {
        Some(call) => {
            require(call.receiver.is_none() && !listed("equals toString hashCode wait clone", call.name))?;
            require(!node.ancestors().any(|outer| outer.is("class_body")))?;
            (call.name, call.name.to_owned())
        }
        None => {
            let class = node.field_text("type").split('<').next()?;
            require(scope.is_defined(&format!("class {class}")))?;
            (class, format!("new {class}"))
        }
    };
    let given = node.field("arguments")?.children().len();
    let mut wanted = None;
    for definition in scope.definitions(&declared) {
        let Definition::Function(signature) = definition else { return None };
        require(!(signature.least..=signature.most).contains(&given))?;
        wanted = Some(signature.least);
    }
    site.say("wanted", wanted?);
    site.say("given", given);
    site.say("name", name);
    require(scope.sees_every_name())
}

/// One of the library's calls that a first course meets, in a method that neither catches nor declares anything.
pub(super) fn throws_unhandled<'t>(site: &mut Site<'_, 't>, node: Node<'t>) -> Option<()> {
    let exception = match node.call() {
        Some(call) if call.is_on("Thread") && call.name == "sleep" => "InterruptedException",
        Some(call) if call.is_on("Files") && listed("readString readAllLines writeString", call.name) => {
            "IOException"
        }
        Some(_) => return None,
        None => match node.field_text("type") {
            "FileWriter" => "IOException",
            "FileReader" | "FileInputStream" | "FileOutputStream" => "FileNotFoundException",
            "Scanner" | "PrintWriter" => "FileNotFoundException",
            _ => return None,
        },
    };
    if exception != "InterruptedException" && node.call().is_none() {
        let source = type_of(site.scope, node.field("arguments")?.first()?)?;
        require(source == "File" || (source == "String" && node.field_text("type") != "Scanner"))?;
    }
    let method = node.function()?;
    require(!method.parts().any(|part| part.is("throws")) && !method.text().contains("@SneakyThrows"))?;
    require(!node.enclosing().any(|outer| outer.kind().starts_with("try_")))?;
    site.say("exception", exception);
    Some(())
}

/// An object of this class was made just before, and is never used.
pub(super) fn has_idle_object<'t>(site: &mut Site<'_, 't>, class: Node<'t>) -> Option<()> {
    require(class.text().starts_with(char::is_uppercase))?;
    let is_made_here = |how: Bound<'t>| {
        matches!(how, Bound::To(value) if value.is("object_creation_expression")
            && value.field_text("type") == class.text()
            && value.is_before(class))
    };
    let scope = site.scope;
    let objects = scope.bindings.values().flatten().filter(|binding| is_made_here(binding.how));
    let object = objects.map(|binding| binding.name).min_by_key(|name| name.start())?;
    require(scope.around(class).all(|node| node == object || !node.is_name(object.text())))?;
    site.say("object", object.text());
    Some(())
}

pub(super) fn only_calculates<'t>(site: &mut Site<'_, 't>, name: Node<'t>) -> Option<()> {
    require(
        site.scope.signature(name.text())?.is_static
            && site.scope.is_known(name.text(), &Fact::OnlyCalculates),
    )
}
