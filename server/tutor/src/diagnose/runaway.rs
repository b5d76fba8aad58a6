//! A loop or a recursion that did not end, as the run saw it.

use std::collections::{BTreeMap, BTreeSet};

use precedent_base::words::{list, markdown_code};
use precedent_runner::observed::{Call, Crash, Observed, Pass, Point, Value};

use super::{
    Cause, Found, Place,
    place::Atlas,
    values::{call_text, code, number, text_of},
};
use crate::{
    analysis::{names_in, statements_in, written_by},
    checks::is_predictable_call,
    node::Node,
};

const PASSES_SHOWN: usize = 4;
const MOST_VARIABLES: usize = 5;
/// A count that is this far below zero was not meant to get there.
const FAR_BELOW_ZERO: i64 = -100;

pub(super) struct Loop<'o> {
    pub place: Place,
    passes: Vec<&'o Pass>,
}

impl<'o> Loop<'o> {
    /// The loop that came round most slowly, since any that came round faster are inside it and do end.
    pub(super) fn sampled(observed: &'o Observed, atlas: &Atlas<'_>) -> Option<Self> {
        let mut by_line: BTreeMap<&Point, Vec<(usize, &Pass)>> = BTreeMap::new();
        for (order, pass) in observed.passes.iter().enumerate() {
            by_line.entry(&pass.at).or_default().push((order, pass));
        }
        let loops = by_line.into_iter().filter_map(|(point, passes)| {
            let place =
                atlas.of_point(point).filter(|place| place.node().is_some_and(Node::is_open_ended))?;
            Some((
                passes.get(2)?.0,
                Self { place, passes: passes.into_iter().map(|(_, pass)| pass).collect() },
            ))
        });
        loops.max_by_key(|(third, _)| *third).map(|(_, found)| found)
    }

    fn series(&self, name: &str) -> Option<Vec<&'o Value>> {
        self.passes.iter().map(|pass| pass.values.iter().find(|value| value.name == name)).collect()
    }

    /// The variables of its condition, and then those that it sets.
    pub(super) fn describe(&self) -> Vec<String> {
        let Some(repeat) = self.place.node() else { return Vec::new() };
        let tested = Vec::from_iter(names_in(repeat));
        let names = tested.iter().copied().chain(statements_in(repeat.own()).flat_map(written_by));
        let mut seen = BTreeSet::new();
        let known =
            names.filter(|name| seen.insert(*name)).filter_map(|name| Some((name, self.series(name)?)));
        let (mut changing, mut constant) = (Vec::new(), Vec::new());
        for (name, series) in known.take(MOST_VARIABLES) {
            if series.iter().any(|value| value.text != series[0].text) {
                let texts = series.iter().take(PASSES_SHOWN).map(|value| markdown_code(&text_of(value)));
                changing.push(format!("{} was {}", code(name), Vec::from_iter(texts).join(", ")));
            } else if series[0].is_whole {
                constant.push(format!("{} stayed {}", code(name), markdown_code(&text_of(series[0]))));
            }
        }
        let mut sentences = Vec::new();
        if !changing.is_empty() {
            sentences.push(format!("On the last passes, {}.", changing.join("; ")));
        }
        if !constant.is_empty() {
            sentences.push(format!("From pass to pass, {}.", list(&constant)));
        }
        sentences
    }

    /// It can never end if all that its conditions depend on has come round again, and nothing comes in from outside.
    pub(super) fn repeats_itself(&self) -> Option<Found> {
        let repeat = self.place.node()?;
        let is_open = |node: Node<'_>| {
            node.is_any(&["yield", "await", "object_creation_expression"])
                || (node.is_any(&["call", "method_invocation"])
                    && !node.call().is_some_and(|it| is_predictable_call(&it)))
        };
        if repeat.own().any(is_open) {
            return None;
        }
        let statements = Vec::from_iter(statements_in(repeat.own()));
        let decides = |statement: &&Node<'_>| statement.head() != statement.span() || **statement == repeat;
        let mut names: BTreeSet<_> = statements.iter().filter(decides).flat_map(|it| names_in(*it)).collect();
        loop {
            let feeds =
                |statement: &&Node<'_>| written_by(**statement).iter().any(|name| names.contains(name));
            let more = Vec::from_iter(statements.iter().filter(feeds).flat_map(|it| names_in(*it)));
            if more.iter().all(|name| names.contains(name)) {
                break;
            }
            names.extend(more);
        }
        let state = |pass: &&'o Pass| {
            Vec::from_iter(pass.values.iter().filter(|it| names.contains(it.name.as_str())))
        };
        let states = Vec::from_iter(self.passes.iter().map(state));
        let (last, earlier) =
            states.split_last().filter(|(last, _)| !last.is_empty() && last.iter().all(|it| it.is_whole))?;
        // A variable that could not be read, such as an inherited field, may be the one that moves.
        let is_unseen = |name: &str| last.iter().all(|value| value.name != name);
        let written = BTreeSet::from_iter(statements.iter().flat_map(|it| written_by(*it)));
        if names_in(repeat).any(|name| written.contains(name) && is_unseen(name)) {
            return None;
        }
        let period = earlier.iter().rev().position(|state| state == last)?;
        let cause =
            Cause::named(&self.place, "endless-loop", if period == 0 { "stuck" } else { "cycle" }, &[])?;
        // The line to look at is the one that should move the condition on.
        let tested = Vec::from_iter(names_in(repeat));
        let update = statements
            .iter()
            .rfind(|it| **it != repeat && written_by(**it).iter().any(|name| tested.contains(name)));
        Some((update.map_or(self.place.clone(), |it| self.place.source.place_at(it.head())), cause))
    }
}

pub(super) fn describe_calls(crash: &Crash) -> Vec<String> {
    let chain = |calls: &[Call]| Vec::from_iter(calls.iter().map(|call| code(&call_text(call)))).join(", ");
    let (Some(_), Some(last)) = (crash.first_calls.first(), crash.last_calls.last()) else {
        return Vec::new();
    };
    let mut sentences = vec![
        format!("The first calls were {}.", chain(&crash.first_calls)),
        format!("The last were {}.", chain(&crash.last_calls)),
    ];
    let is_constant =
        |value: &&Value| value.is_whole && crash.last_calls.iter().all(|call| call.arguments.contains(value));
    let constant = Vec::from_iter(last.arguments.iter().filter(is_constant).map(|value| code(&value.name)));
    if !constant.is_empty() {
        sentences.push(format!("By then, {} no longer changed.", list(&constant)));
    }
    sentences
}

/// The name and last value of a whole-number parameter that goes down from call to call.
fn falling(crash: &Crash) -> Option<(&str, i64)> {
    let [.., before, last] = &crash.last_calls[..] else { return None };
    let mut pairs = before.arguments.iter().zip(&last.arguments);
    pairs.find_map(|(old, new)| (number(new)? < number(old)?).then_some((new.name.as_str(), number(new)?)))
}

/// The recursion was still on its way to its base case when the stack ran out.
pub(super) fn is_only_deep(crash: &Crash, cause: &Cause) -> bool {
    cause.rule.kind == "base-case-missed" && falling(crash).is_some_and(|(_, value)| value > 1)
}

pub(super) fn recursion(crash: &Crash, places: &[Place]) -> Option<Found> {
    let (last, earlier) = crash.last_calls.split_last()?;
    let function = last.function.as_str();
    let recurses = |place: &&Place| {
        place.function().is_some_and(|own| own.field_text("name") == function)
            && place.node().is_some_and(|statement| names_in(statement).any(|name| name == function))
    };
    let place = places.iter().find(recurses).unwrap_or(&places[0]);
    let is_known = !last.arguments.is_empty() && last.arguments.iter().all(|value| value.is_whole);
    // A method has its object as an argument too, and that may differ.
    let is_method = place.function().is_some_and(|own| own.field_text("parameters").starts_with("(self"));
    let repeats = is_known && !is_method && earlier.contains(last);
    // A problem that shrank until it could shrink no more lacks a base case, not progress.
    let smallest = last.arguments.iter().find(|it| it.length.is_some_and(|length| length <= 1));
    let has_shrunk =
        |value: &&Value| crash.first_calls.first().is_some_and(|first| !first.arguments.contains(value));
    let base_case = place.function().and_then(|own| own.own().find(|node| node.is("if_statement")));
    if let Some((value, test)) = smallest.filter(has_shrunk).filter(|_| repeats).zip(base_case) {
        let words = [("name", value.name.as_str()), ("value", &text_of(value))];
        return Some((
            place.source.place_at(test.head()),
            Cause::named(place, "base-case-missed", "smallest", &words)?,
        ));
    }
    let cause = if repeats {
        Cause::named(place, "recursion-without-progress", "repeats", &[("function", function)])
    } else {
        let (name, _) = falling(crash).filter(|&(_, value)| value < FAR_BELOW_ZERO)?;
        Cause::named(place, "base-case-missed", "below-zero", &[("name", name)])
    };
    Some((place.clone(), cause?))
}
