//! Functions that call themselves.

use super::{
    flow::{completes, is_always_reached, returns_value},
    listed,
    loops::HARMLESS,
    require,
};
use crate::{
    analysis::{Bound, Definition, Site},
    node::{Call, Node},
};

struct Recursion<'t> {
    function: Node<'t>,
    call: Call<'t>,
    /// Without Python's `self`.
    parameters: Vec<&'t str>,
}

fn recursion<'t>(site: &Site<'_, 't>, node: Node<'t>) -> Option<Recursion<'t>> {
    let (scope, call) = (site.scope, node.call()?);
    let function = *scope.unit.pieces.first().filter(|piece| piece.field_text("name") == call.name)?;
    require(node.function() == Some(function) && function.field("body")?.contains(node))?;
    let list = function.field("parameters")?;
    let bindings = scope.bindings.values().flatten();
    let mut names: Vec<_> = bindings
        .filter(|binding| binding.how == Bound::Parameter && list.contains(binding.name))
        .map(|binding| binding.name)
        .collect();
    names.sort_by_key(|name| name.start());
    let mut parameters: Vec<_> = names.into_iter().map(Node::text).collect();
    if scope.is_java() {
        let count = call.arguments.len();
        let fits = |known: &&Definition| matches!(known, Definition::Function(it) if (it.least..=it.most).contains(&count));
        require(call.receiver.is_none_or(|receiver| receiver.is("this")) && count == parameters.len())?;
        require(scope.definitions(call.name).filter(fits).count() == 1)?;
        // An inherited overload can take other types, which only unchanged parameters rule out.
        require(
            !scope.unit.inherits
                || call.arguments.iter().zip(&parameters).all(|(given, name)| given.offset().0.is_name(name)),
        )?;
    } else if scope.unit.is_member {
        require(call.is_on("self") && parameters.first() == Some(&"self"))?;
        parameters.remove(0);
    } else {
        require(
            call.receiver.is_none()
                && scope.bound(call.name).is_empty()
                && scope.definition(call.name).is_some(),
        )?;
    }
    require(!function.has(&["yield"]))?;
    Some(Recursion { function, call, parameters })
}

impl<'t> Recursion<'t> {
    /// The comparisons of a parameter with a number, as (operator, number).
    fn tests(&self, parameter: &str) -> Vec<(&'t str, Option<i64>)> {
        let test = |node: Node<'t>| {
            let (left, operator, right) = node.binary().filter(|_| !node.is("parenthesized_expression"))?;
            require(listed("== != < <= > >= in", operator) && node.mentions(parameter))?;
            Some((operator, right.integer().filter(|_| left.is_name(parameter))))
        };
        self.function.own().filter_map(test).collect()
    }

    /// Each parameter that the call passes on with a constant added, and that constant.
    fn steps(&self) -> impl Iterator<Item = (&'t str, i64)> {
        self.call.arguments.iter().zip(&self.parameters).filter_map(|(argument, &name)| {
            let (base, step) = argument.offset();
            (base.is_name(name) && step != 0).then_some((name, step))
        })
    }
}

pub(super) fn always_recurses<'t>(site: &mut Site<'_, 't>, call: Node<'t>) -> Option<()> {
    let Recursion { function, .. } = recursion(site, call)?;
    let exits = |node: Node<'t>| {
        node.is("assert_statement") || node.call().is_some_and(|call| matches!(call.name, "exit" | "quit"))
    };
    require(is_always_reached(call, function) && !function.own().any(exits))
}

pub(super) fn makes_no_progress<'t>(site: &mut Site<'_, 't>, call: Node<'t>) -> Option<()> {
    let found = recursion(site, call)?;
    let (function, arguments) = (found.function, &found.call.arguments);
    require(
        !arguments.is_empty()
            && arguments.len() == found.parameters.len()
            && !is_always_reached(call, function),
    )?;
    // Input, fields and other calls can make the next call differ although its arguments do not.
    require(function.own().all(|node| match node.call() {
        Some(other) => other.name == found.call.name || listed(HARMLESS, other.name),
        None => {
            !node.is_any(&["global_statement", "delete_statement"])
                && node.assignment().is_none_or(|(target, ..)| {
                    call.contains(node)
                        || (!site.scope.bound(target.text()).is_empty()
                            && !found.parameters.contains(&target.text()))
                })
        }
    }))?;
    let is_same = |(argument, name): (&Node<'t>, &&str)| {
        argument.bare().is_name(name)
            || [format!("{name}--"), format!("{name}++")].iter().any(|late| late == argument.text())
    };
    let moving: Vec<_> = arguments.iter().zip(&found.parameters).filter(|&pair| !is_same(pair)).collect();
    if moving.is_empty() {
        site.say("name", found.parameters[0]);
        return Some(());
    }
    let (name, _) = found.steps().find(|&(_, step)| step > 0 && moving.len() == 1)?;
    let is_low_stop =
        |&(operator, bound): &(&str, Option<i64>)| listed("== <=", operator) && matches!(bound, Some(0 | 1));
    let tests = found.tests(name);
    let is_only_test = function.own().filter(|node| node.field("condition").is_some()).count() == 1;
    let stop = function.own().find(|node| node.is("if_statement"))?.field("consequence")?;
    require(is_only_test && !stop.contains(call) && !tests.is_empty() && tests.iter().all(is_low_stop))?;
    site.variant = "wrong-way";
    site.say("name", name);
    Some(())
}

/// The base cases test for exact numbers, and the call counts down past them for some arguments.
pub(super) fn can_miss_base_case<'t>(site: &mut Site<'_, 't>, call: Node<'t>) -> Option<()> {
    let found = recursion(site, call)?;
    let (name, step) = found.steps().find(|&(name, step)| step < 0 && !found.tests(name).is_empty())?;
    let exact = |(operator, bound): (&str, Option<i64>)| bound.filter(|_| listed("== !=", operator));
    let stops: Vec<i64> = found.tests(name).into_iter().map(exact).collect::<Option<_>>()?;
    let lowest = *stops.iter().min()?;
    site.variant = match lowest {
        _ if -step > stops.len() as i64 => "stride",
        1.. => "",
        _ => "negative",
    };
    site.mark = found
        .function
        .own()
        .find(|node| {
            node.binary().is_some_and(|(left, _, right)| {
                left.is_name(name)
                    && right.integer() == Some(lowest)
                    && listed("== !=", node.binary().map_or("", |parts| parts.1))
            })
        })?
        .bare();
    site.say("test", site.mark.text());
    site.say("name", name);
    site.say("missed", format!("{name} == {}", lowest - 1));
    Some(())
}

/// A function that returns values ends a path by calling itself and ignoring the answer.
pub(super) fn drops_own_result<'t>(site: &mut Site<'_, 't>, call: Node<'t>) -> Option<()> {
    let Recursion { function, .. } = recursion(site, call)?;
    require(returns_value(function) && completes(function.field("body")?))?;
    let statement = call.statement();
    let mut chain = [statement].into_iter().chain(statement.enclosing());
    require(chain.all(|node| !node.is_loop() && node.following().is_empty()))
}
