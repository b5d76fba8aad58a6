//! Java's checks.

mod members;
mod names;
mod runtime;
mod scope;
mod types;

pub(crate) use self::scope::{bind, outline};
use super::{Check, require};
use crate::analysis::Definition;

pub(super) fn find(name: &str) -> Option<Check> {
    Some(match name {
        "type" => types::has_type,
        "mismatches" => types::mismatches,
        "loses-fraction" => types::loses_fraction,
        "compares-identity" => types::compares_identity,
        "unknown-to-string" => types::unknown_to_string,
        "fails-fast" => types::fails_fast,
        "before-block" => |_, node| require(node.following().first()?.is("block")),
        // Storing the result of a call while testing it is an idiom.
        "is-plain-value" => |site, node| {
            require(node.is_any(&["true", "false"]) || types::type_of(site.scope, node)? != "boolean")
        },
        "undeclared" => names::undeclared,
        "unimported" => names::unimported,
        "unknown-type" => names::unknown_type,
        "redeclared" => names::redeclared,
        "uninitialised" => names::uninitialised,
        "needs-instance" => names::needs_instance,
        "static" => |_, method| require(scope::has_modifier(method, "static")),
        "own-class" => |site, name| {
            let is_method =
                site.scope.definitions(name.text()).any(|it| matches!(it, Definition::Function(_)));
            require(
                site.scope.is_defined(&format!("class {}", name.text()))
                    && !is_method
                    && site.scope.sees_every_name(),
            )
        },
        "names-a-method" => members::names_a_method,
        "miscounts-arguments" => members::miscounts_arguments,
        "throws-unhandled" => members::throws_unhandled,
        "has-idle-object" => members::has_idle_object,
        "only-calculates" => members::only_calculates,
        "last-position" => |site, index| {
            let (base, offset) = index.offset();
            require(offset == -1 && base.measured()?.text() == site.capture("sequence")?.text())
        },
        "past-end" => runtime::past_end,
        "is-null" => runtime::is_null,
        "may-be-empty" => runtime::may_be_empty,
        "reads-leftover-line" => runtime::reads_leftover_line,
        _ => return None,
    })
}
