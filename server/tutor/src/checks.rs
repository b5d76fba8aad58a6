//! The conditions that a query cannot state by itself, because they need scopes, types or flow.
//!
//! A query calls one as `(#name? @capture "argument"...)`, or its opposite as `#not-name?`.

mod flow;
pub(crate) mod java;
mod loops;
pub(crate) mod python;
mod recursion;

use precedent_syntax::Language;

use crate::{
    analysis::Site,
    node::{Call, Node},
};

/// `None` rejects the match.
pub(crate) type Check = for<'s, 't> fn(&mut Site<'s, 't>, Node<'t>) -> Option<()>;

pub(crate) fn find(language: Language, name: &str) -> Option<Check> {
    Some(match name {
        "parent" => |site, node| {
            require(site.arguments.iter().any(|kind| node.user().is_some_and(|user| user.is(kind))))
        },
        "inside" => |site, node| {
            require(node.enclosing().any(|outer| site.arguments.iter().any(|kind| outer.is(kind))))
        },
        "in-function" => |_, node| require(node.owner().is_scope()),
        "same-as" => |site, node| require(site.capture(site.arguments.first()?)?.text() == node.text()),
        "overwrites-a-total" => loops::overwrites_a_total,
        "can-end-without-value" => flow::can_end_without_value,
        "never-reached" => flow::never_reached,
        "returns-in-first-pass" => loops::returns_in_first_pass,
        "never-ends" => loops::never_ends,
        "resets-a-total" => loops::resets_a_total,
        "changes-what-it-walks" => loops::changes_what_it_walks,
        "always-recurses" => recursion::always_recurses,
        "makes-no-progress" => recursion::makes_no_progress,
        "can-miss-base-case" => recursion::can_miss_base_case,
        "drops-own-result" => recursion::drops_own_result,
        _ if language == Language::Java => return java::find(name),
        _ => return python::find(name),
    })
}

/// Whether a call's result follows from the values in sight: it reads no input, and runs no code that is elsewhere.
pub(crate) fn is_predictable_call(call: &Call<'_>) -> bool {
    let functions = "abs all any bool dict divmod enumerate filter float int isinstance len list map max min ord chr \
        print range reversed round set sorted str sum tuple type zip";
    let methods = "abs add append charAt clear contains containsKey copy count endswith equals extend find get index \
        indexOf insert isEmpty items join keys length lower max min pop pow print printf println put remove replace \
        reverse size sleep sort split sqrt startswith strip substring trim upper values";
    match call.receiver {
        Some(receiver) => listed(methods, call.name) && !listed("self this requests", receiver.text()),
        None => call.node.is("call") && listed(functions, call.name),
    }
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

/// Whether a list of words separated by white space holds `word`.
fn listed(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|known| known == word)
}
