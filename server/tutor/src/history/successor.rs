//! Whether the code that failed is still in a program, so that the program's pass says something about it.

use std::collections::BTreeSet;

use precedent_base::{short_id, words::near_misses};
use precedent_memory::scrub;

use super::{Attempt, record::NEARBY_LINES};
use crate::{
    analysis::{feeders, names_in, statements_in},
    diagnose::Source,
    node::Node,
    rules::shortened,
};

/// Words that any two lines may share without being the same code.
const COMMON: &str = "print input len range int str float return if elif else for while in not and or is def \
    self this new try except catch pass System out println String double public static void";

/// False if the failing line was deleted, or if its error would now be swallowed.
pub(super) fn is_put_to_the_test(attempt: &Attempt, source: &Source) -> bool {
    let old: Vec<_> = attempt.code.lines().collect();
    let failed = attempt.line.unwrap_or(1).saturating_sub(1);
    // A wrong output points at no line.
    let Some(&old_line) = old.get(failed.min(NEARBY_LINES) as usize) else { return true };
    let row = |offset| source.document.lines().position(offset).line;
    let text = |row| scrub(&shortened(source.document.line(row), 160)).to_string();
    let (wanted, around) = (names(&attempt.excerpt), names(&attempt.code));
    let function = source.functions().find(|function| function.field_text("name") == attempt.function);
    let is_successor = |&line: &u32| {
        let text = text(line);
        if old.contains(&text.as_str()) {
            return text == old_line;
        }
        let own = names(&text);
        let is_near = line.abs_diff(failed) <= NEARBY_LINES / 2
            || function.is_some_and(|function| (row(function.start())..=row(function.end())).contains(&line));
        let is_kept = |name: &&str| {
            own.contains(name) || (name.len() > 3 && !near_misses(name, own.iter().copied()).is_empty())
        };
        if wanted.is_empty() {
            (is_near && is_alike(&text, old_line)) || (line == failed && !own.is_disjoint(&around))
        } else {
            wanted.is_subset(&own)
                || (is_near && wanted.iter().any(is_kept))
                || (line == failed && !own.is_disjoint(&around))
        }
    };
    let tokens = source.root().walk(|_| true).filter(|node| node.size() == 1 && !node.is_comment());
    let rows: BTreeSet<_> = tokens.map(|token| row(token.start())).collect();
    let successors: Vec<_> = rows.into_iter().filter(is_successor).collect();
    let is_unchanged = successors.iter().any(|&line| text(line) == old_line);
    let hides_it = |body: Node<'_>| {
        let is_called = |function: Node<'_>| body.mentions(function.field_text("name"));
        successors.iter().any(|line| (row(body.start())..=row(body.end())).contains(line))
            || (is_unchanged && function.is_some() && source.functions().any(is_called))
    };
    let mut hushed = source.root().descendants().filter(|&node| swallows(node));
    !successors.is_empty()
        && !hushed.any(|handler| handler.parent().and_then(|own| own.field("body")).is_some_and(hides_it))
}

/// A digest of all in its file that can decide whether a statement fails: what encloses it, what uses its names before
/// it, the calls of its function, and the functions that it calls.
pub(super) fn slice_digest(statement: Node<'_>) -> String {
    let root = statement.ancestors().last().unwrap_or(statement);
    let all = Vec::from_iter(statements_in(root.descendants()));
    let own = statement.function().map(|function| function.field_text("name"));
    let callers = all.iter().copied().filter(|other| names_in(*other).any(|name| Some(name) == own));
    let slice = callers.chain([statement]).flat_map(|it| feeders(it).into_iter().chain([it]));
    let mut used: BTreeSet<_> = slice.flat_map(names_in).collect();
    used.retain(|name| !COMMON.split(' ').any(|common| common == *name));
    let end = statement.enclosing().filter(|outer| outer.is_loop()).last().unwrap_or(statement).end();
    let bears = |other: &Node<'_>| {
        let is_later = other.owner() == statement.owner() && other.start() >= end;
        let is_called = other.function().is_some_and(|it| {
            let name = it.field_text("name");
            !it.contains(statement)
                && (used.contains(name) || name == "__init__" || it.is("constructor_declaration"))
        });
        other.contains(statement)
            || is_called
            || (!is_later && names_in(*other).any(|name| used.contains(name)))
    };
    let declarations = root.descendants().filter(|it| it.is_function() || it.is("field_declaration"));
    let parts = all.iter().copied().chain(declarations).filter(bears);
    let heads = parts.map(|part| shortened(&part.text()[..(part.head().end - part.start()) as usize], 400));
    short_id(&[&Vec::from_iter(heads).join("\n")], 16)
}

fn names(code: &str) -> BTreeSet<&str> {
    let words = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words
        .filter(|word| word.contains(char::is_alphabetic) && !COMMON.split(' ').any(|common| common == *word))
        .collect()
}

/// For lines with no names: the same signs, or the same words and numbers.
fn is_alike(new: &str, old: &str) -> bool {
    [char::is_ascii_punctuation, char::is_ascii_alphanumeric].iter().any(|is_kept| {
        old.chars().any(|letter| is_kept(&letter))
            && new.chars().filter(is_kept).eq(old.chars().filter(is_kept))
    })
}

/// A handler that does nothing, or that takes every error and raises none.
fn swallows(handler: Node<'_>) -> bool {
    if !handler.is_any(&["except_clause", "catch_clause"]) {
        return false;
    }
    let parts = handler.children();
    let Some((body, caught)) = parts.split_last() else { return false };
    let is_wide = |part: &Node<'_>| {
        names(part.text())
            .iter()
            .any(|name| ["Exception", "BaseException", "RuntimeException", "Throwable"].contains(name))
    };
    body.children().iter().all(|statement| matches!(statement.text(), "pass" | "..."))
        || ((caught.is_empty() || caught.iter().any(is_wide))
            && !body.has(&["raise_statement", "throw_statement"]))
}
