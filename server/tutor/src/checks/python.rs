//! Python's checks.

mod classes;
mod expressions;
mod functions;
mod indexes;
mod names;
mod scope;
mod sequences;
mod types;

pub(crate) use self::scope::{bind, outline};
use super::{Check, require};

pub(super) fn find(name: &str) -> Option<Check> {
    Some(match name {
        "builtin" => |site, node| require(scope::is_builtin(site.scope, node.text())),
        "variable" => |site, node| require(scope::is_variable(site.scope, node)),
        "parameter" => |site, node| sequences::parameter_behind(site.scope, node).map(drop),
        "type" => types::has_type,
        "may-be-list" => types::may_be_list,
        "lacks-attribute" => types::lacks_attribute,
        "undefined" => names::undefined,
        "unimported" => names::unimported,
        "lacks-self" => names::lacks_self,
        "read-too-early" => names::read_too_early,
        "hides-global" => names::hides_global,
        "unset-after-loop" => names::unset_after_loop,
        "maybe-unassigned" => names::maybe_unassigned,
        "own-function" => |site, node| functions::signature(site.scope, node).map(drop),
        "miscounts-arguments" => functions::miscounts_arguments,
        "prints-its-result" => functions::prints_its_result,
        "returns-nothing" => functions::returns_nothing,
        "changes-default" => functions::changes_default,
        "among-bit-operations" => functions::among_bit_operations,
        "never-named" => functions::never_named,
        "never-read" => functions::never_read,
        "misnames-constructor" => classes::misnames_constructor,
        "lost-in-constructor" => classes::lost_in_constructor,
        "takes-no-self" => classes::takes_no_self,
        "has-one-item" => expressions::has_one_item,
        "compares-columns" => expressions::compares_columns,
        "counts-the-terms" => expressions::counts_the_terms,
        "may-be-empty" => sequences::may_be_empty,
        "tests-emptiness-inside" => sequences::tests_emptiness_inside,
        "element" => |site, node| sequences::source_of(site.scope, node).map(drop),
        "element-of-sequence" => sequences::element_of_sequence,
        "tested-as-member" => sequences::tested_as_member,
        "past-end" => indexes::past_end,
        "outlives-shrinking" => indexes::outlives_shrinking,
        _ => return None,
    })
}
