//! Python names that have no value where they are read.

use super::{
    scope::{effective, is_builtin_name, own_bindings},
    sequences::{Guard, guard, parameter_behind, walked},
};
use crate::{
    analysis::{Binding, Bound, Scope, Site},
    checks::{
        flow::{branches, completes, is_conditional, is_endless},
        listed, require,
    },
    node::Node,
};

const MODULES: &str =
    "collections copy csv datetime functools heapq itertools json math operator os pathlib pygame
    random re statistics string sys time tkinter turtle unittest";
const MEMBERS: [(&str, &str); 7] = [
    ("math", "sqrt pi floor ceil sin cos tan log factorial gcd"),
    ("random", "randint randrange shuffle"),
    ("collections", "OrderedDict Counter defaultdict deque namedtuple"),
    ("functools", "reduce"),
    ("copy", "deepcopy"),
    ("time", "sleep"),
    ("operator", "itemgetter"),
];

fn is_missing<'t>(scope: &Scope<'t>, read: Node<'t>) -> bool {
    let name = read.text();
    // A comprehension's variable and an inner function's are gone outside them.
    let is_visible = |binding: &Binding<'t>| {
        binding.how == Bound::Shared || binding.owner.is_none_or(|owner| owner.contains(read))
    };
    scope.is_read(read)
        && !scope.bound(name).iter().any(is_visible)
        && !is_builtin_name(name)
        && !scope.is_defined(name)
        && scope.sees_every_name()
        && !expects_failure(read)
}

fn expects_failure(read: Node<'_>) -> bool {
    let is_for_names = |handler: &Node<'_>| {
        handler.is("except_clause")
            && (handler.mentions("NameError") || handler.mentions("UnboundLocalError"))
    };
    read.enclosing().any(|outer| outer.is("try_statement") && outer.children().iter().any(is_for_names))
}

fn module_of(read: Node<'_>) -> Option<&str> {
    let member = MEMBERS.iter().find(|(_, members)| listed(members, read.text())).map(|(module, _)| *module);
    member
        .or_else(|| (listed(MODULES, read.text()) && read.parent_by("object").is_some()).then(|| read.text()))
}

fn is_own_member<'t>(scope: &Scope<'t>, read: Node<'t>) -> bool {
    scope.unit.is_member && (read.text() == "self" || scope.is_defined(&format!("self.{}", read.text())))
}

pub(super) fn undefined<'t>(site: &mut Site<'_, 't>, read: Node<'t>) -> Option<()> {
    require(is_missing(site.scope, read) && module_of(read).is_none() && !is_own_member(site.scope, read))?;
    let constant = match read.text() {
        "true" | "TRUE" => Some("True"),
        "false" | "FALSE" => Some("False"),
        "none" | "null" | "nil" | "NULL" => Some("None"),
        _ => None,
    };
    if let Some(near) = constant.or_else(|| site.scope.near_miss(read.text())) {
        site.variant = "misspelt";
        site.say("near", near);
    }
    Some(())
}

pub(super) fn unimported<'t>(site: &mut Site<'_, 't>, read: Node<'t>) -> Option<()> {
    require(is_missing(site.scope, read))?;
    site.say("module", module_of(read)?);
    Some(())
}

pub(super) fn lacks_self<'t>(site: &mut Site<'_, 't>, read: Node<'t>) -> Option<()> {
    require(is_missing(site.scope, read) && is_own_member(site.scope, read))?;
    if read.text() == "self" {
        site.variant = "parameter";
        site.say("method", read.function()?.field_text("name"));
    }
    Some(())
}

/// The bindings of a variable that must be assigned before this read: not those of a parameter.
fn assignments<'t>(scope: &Scope<'t>, read: Node<'t>) -> Option<Vec<Binding<'t>>> {
    require(scope.bound(read.text()).first()?.how != Bound::Parameter)?;
    let bindings = own_bindings(scope, read)?;
    let owner = bindings.first()?.owner;
    // At the top level, a name that is not yet assigned may still be a built-in or imported one.
    require(
        owner.map_or_else(|| !is_builtin_name(read.text()) && scope.sees_every_name(), Node::is_function),
    )?;
    Some(bindings.into_iter().filter(|binding| binding.how != Bound::Updated).collect())
}

fn is_too_early<'t>(scope: &Scope<'t>, read: Node<'t>) -> bool {
    let can_come_first = |binding: &Binding<'t>| {
        effective(binding) <= read.start()
            || binding.name.statement().head().contains(read.span()) && binding.how == Bound::Other
            || read
                .enclosing()
                .any(|outer| outer.is_loop() && outer.contains(binding.name) && is_on_later_pass(read, outer))
    };
    assignments(scope, read).is_some_and(|bindings| !bindings.iter().any(can_come_first))
        && !expects_failure(read)
}

/// Whether the first pass of a loop might skip this read.
fn is_on_later_pass<'t>(read: Node<'t>, repeat: Node<'t>) -> bool {
    is_conditional(read, repeat)
        || repeat.field("alternative").is_some_and(|after| after.contains(read))
        || repeat.own().any(|jump| jump.is("continue_statement") && jump.is_before(read))
}

fn shadows<'t>(scope: &Scope<'t>, read: Node<'t>) -> bool {
    read.function().is_some() && scope.is_defined(read.text()) && scope.signature(read.text()).is_none()
}

pub(super) fn read_too_early<'t>(site: &mut Site<'_, 't>, read: Node<'t>) -> Option<()> {
    require(is_too_early(site.scope, read) && !shadows(site.scope, read))?;
    if read.parent_by("function").is_some() && read.function().is_some() {
        site.variant = "function";
    }
    Some(())
}

pub(super) fn hides_global<'t>(site: &mut Site<'_, 't>, read: Node<'t>) -> Option<()> {
    require(is_too_early(site.scope, read) && shadows(site.scope, read))
}

/// Whether every way through `statement` runs one of `bindings`. A `for` counts if `runs` says so.
fn surely_binds<'t>(statement: Node<'t>, bindings: &[Binding<'t>], runs: &dyn Fn(Node<'t>) -> bool) -> bool {
    if !bindings.iter().any(|binding| statement.contains(binding.name)) {
        return false;
    }
    let settles = |body: Node<'t>| !completes(body) || surely_binds(body, bindings, runs);
    let in_head = bindings.iter().any(|binding| statement.head().contains(binding.name.span()));
    match statement.kind() {
        "block" => statement.children().into_iter().any(|inner| surely_binds(inner, bindings, runs)),
        "if_statement" => {
            let (bodies, has_else) = branches(statement);
            in_head || (has_else && bodies.into_iter().all(settles))
        }
        "while_statement" => in_head || is_endless(statement),
        "for_statement" => {
            statement.field("alternative").and_then(|after| after.field("body")).is_some_and(settles)
                || (runs(statement) && (in_head || statement.field("body").is_some_and(settles)))
        }
        _ => true,
    }
}

/// The bindings before a read, if some path to it passes none of them.
fn uncertain<'t>(scope: &Scope<'t>, read: Node<'t>) -> Option<Vec<Binding<'t>>> {
    let mut bindings = assignments(scope, read)?;
    let runs = |repeat: Node<'t>| match walked(scope, repeat) {
        Some(sequence) => {
            parameter_behind(scope, sequence).is_none() || loop_guard(scope, read, sequence) == Guard::Full
        }
        None => true,
    };
    let in_head = |outer: Node<'t>| {
        let body = outer.children().into_iter().find(|part| part.is("block"));
        !outer.is_block()
            && bindings.iter().any(|binding| {
                outer.contains(binding.name)
                    && body
                        .map_or(outer.kind().ends_with("_statement") && binding.how == Bound::Other, |body| {
                            binding.name.is_before(body)
                        })
            })
    };
    for outer in read.enclosing() {
        let is_sequence = outer.is_block() || outer.is("try_statement");
        let mut earlier =
            outer.children().into_iter().filter(|statement| is_sequence && statement.is_before(read));
        require(!in_head(outer) && !earlier.any(|statement| surely_binds(statement, &bindings, &runs)))?;
    }
    require(!is_too_early(scope, read) && !expects_failure(read))?;
    bindings.retain(|binding| effective(binding) <= read.start());
    Some(bindings)
}

/// The parameter that leaves this read without a value when it is empty.
fn emptied_by<'t>(scope: &Scope<'t>, read: Node<'t>, bindings: &[Binding<'t>]) -> Option<(Node<'t>, Guard)> {
    let source = |binding: &Binding<'t>| {
        let repeat = binding
            .name
            .enclosing()
            .filter(|outer| outer.is("for_statement") && outer.is_before(read))
            .last()?;
        parameter_behind(scope, walked(scope, repeat)?).and(walked(scope, repeat))
    };
    let sequence = *bindings.iter().map(source).collect::<Option<Vec<_>>>()?.first()?;
    Some((sequence, loop_guard(scope, read, sequence))).filter(|(_, guard)| *guard != Guard::Full)
}

pub(super) fn unset_after_loop<'t>(site: &mut Site<'_, 't>, read: Node<'t>) -> Option<()> {
    let (sequence, guard) = emptied_by(site.scope, read, &uncertain(site.scope, read)?)?;
    site.say("sequence", sequence.text());
    if guard == Guard::OneType {
        site.variant = "one-type";
    } else if read.function()?.field_text("name").starts_with('_') {
        // The callers of a private helper can be trusted to have checked.
        site.variant = "helper";
    }
    Some(())
}

pub(super) fn maybe_unassigned<'t>(site: &mut Site<'_, 't>, read: Node<'t>) -> Option<()> {
    let bindings = uncertain(site.scope, read)?;
    require(emptied_by(site.scope, read, &bindings).is_none())
}

/// Taking an item has the effect of a guard on what follows: with an empty sequence, the program fails there first.
fn loop_guard<'t>(scope: &Scope<'t>, read: Node<'t>, sequence: Node<'t>) -> Guard {
    let takes_item = |node: Node<'t>| {
        let largest = || node.arguments_of("max").or_else(|| node.arguments_of("min"))?.first().copied();
        let taken = node
            .of_kind("subscript")
            .filter(|item| !item.has(&["slice"]))
            .and_then(|item| item.field("value"));
        node.is_before(read)
            && taken.or_else(largest).is_some_and(|source| source.is_name(sequence.text()))
            && node.enclosing().find(|outer| outer.is_block()).is_none_or(|block| block.contains(read))
    };
    if scope.around(read).any(takes_item) { Guard::Full } else { guard(scope, read, sequence) }
}
