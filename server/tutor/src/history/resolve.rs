//! Deciding which mistakes a passing run resolves.

use std::rc::Rc;

use precedent_base::RelPath;
use precedent_memory::{Result, scrub};

use super::{
    Attempt, Logbook, Resolution, State,
    record::{NEARBY_LINES, digest},
    successor::{is_put_to_the_test, slice_digest},
};
use crate::{
    Outcome, Rule, Sources, TestName,
    analysis::{shapes, statements_in, uses_construct},
    diagnose::{Source, linked_files},
    node::Node,
    rules::shortened,
};

/// Something that ran without a failure.
#[derive(Clone, Debug, Default)]
pub struct Success {
    /// The program that ran.
    pub file: Option<RelPath>,
    /// What was run, as in [`crate::Occasion::source`].
    pub source: String,
    /// Its output was compared with the expected one.
    pub is_checked: bool,
    /// Of the notebook `file`, only this cell ran.
    pub cell: Option<u32>,
    /// It was compiled, and not run.
    pub is_only_compiled: bool,
    /// A whole test suite passed.
    pub is_suite: bool,
    pub tests: Vec<TestName>,
}

impl Logbook<'_> {
    /// The kinds that were open before, and are resolved now.
    pub fn resolve(&self, success: &Success, sources: &dyn Sources) -> Result<Vec<&'static Rule>> {
        let mut history = self.history()?;
        if history.attempts.iter().all(|attempt| attempt.resolution.is_some()) {
            return Ok(Vec::new());
        }
        let mut ran: Vec<_> = success.file.iter().filter_map(|path| Source::read(path, sources)).collect();
        let linked = ran.first().map(|entry| linked_files(entry, sources)).unwrap_or_default();
        ran.extend(linked.iter().filter_map(|path| Source::read(path, sources)));

        let (order, mut changed) = (history.next_order(), Vec::new());
        // Newest first: fixing the latest version of a mistake settles the versions that it replaced.
        let mut fixed = Vec::new();
        for (at, attempt) in
            history.attempts.iter_mut().enumerate().rev().filter(|(_, attempt)| attempt.resolution.is_none())
        {
            let is_other_cell =
                success.cell.is_some() && attempt.cell.map(|(number, _)| number) != success.cell;
            if is_other_cell || (success.is_only_compiled && attempt.outcome != Outcome::CompileError) {
                continue;
            }
            let own = attempt.path.as_ref().filter(|_| attempt.is_local());
            let has_run = own.is_some_and(|path| {
                ran.iter().any(|source| source.path == *path)
                    || attempt.source == success.source
                    || attempt.test.as_ref().is_some_and(|name| {
                        success.is_suite || success.tests.iter().any(|test| test.name == *name)
                    })
            });
            let mut resolution = Resolution { date: self.today, order, fix: None, practised_in: None };
            if has_run {
                let Some(source) = own
                    .and_then(|path| Source::read(path, sources))
                    .filter(|source| is_fixed(attempt, source, success))
                else {
                    continue;
                };
                let mistake = (source.path.clone(), attempt.kind.clone());
                if !fixed.contains(&mistake) && !is_put_to_the_test(attempt, &source) {
                    continue;
                }
                fixed.push(mistake);
                resolution.fix = fix(attempt, &source);
                attempt.shape.take_if(|shape| has_shape(&source, shape));
            } else {
                let is_later = |source: &Source| sources.saved_at(&source.path) >= attempt.saved_at;
                if still_stands(attempt, &ran, sources) {
                    continue;
                }
                let Some(source) = attempt
                    .rule()
                    .and_then(|rule| ran.iter().find(|source| is_later(source) && practises(source, rule)))
                else {
                    continue;
                };
                resolution.practised_in = Some(source.path.clone());
            }
            attempt.resolution = Some(resolution);
            changed.push(at);
        }
        changed.reverse();
        self.save(&mut history, &changed, &[])?;
        let touched = |rule: &Rule| {
            changed.iter().filter_map(|&at| history.attempts[at].rule()).any(|own| std::ptr::eq(own, rule))
        };
        let resolved = history
            .mistakes()
            .into_iter()
            .filter(|mistake| mistake.state() == State::Resolved && touched(mistake.rule));
        Ok(resolved.map(|mistake| mistake.rule).collect())
    }
}

/// Unchanged code that passes has only met other input.
fn is_fixed(attempt: &Attempt, source: &Source, success: &Success) -> bool {
    let is_still_there = source.hits().iter().any(|hit| {
        let statement = &source.document.text()[hit.statement.bytes()];
        Some(hit.rule.kind) == attempt.kind.as_deref()
            && (hit.function == attempt.function || hit.function.is_empty())
            && (!hit.is_personal() || shortened(statement, 160) == attempt.excerpt)
    });
    let was_unchecked =
        attempt.outcome == Outcome::WrongAnswer && attempt.exception.is_empty() && !success.is_checked;
    let is_unchanged = digest(source.document.text()) == attempt.file_digest || is_untouched(attempt, source);
    !(is_unchanged || is_still_there || (was_unchecked && attempt.kind.is_none()))
}

/// The line that crashed is as it was, and so is all that bears on it.
fn is_untouched(attempt: &Attempt, source: &Source) -> bool {
    let line = attempt.line_in(&source.document).filter(|_| attempt.outcome == Outcome::Exception);
    let row = |statement: &Node<'_>| Some(source.document.lines().position(statement.start()).line);
    let mut there = statements_in(source.root().descendants()).filter(|it| line.is_some() && row(it) == line);
    there.any(|statement| slice_digest(statement) == attempt.slice_digest)
}

/// Whether the failing code is still in its file. Getting it right in another one then resolves nothing.
fn still_stands(attempt: &Attempt, ran: &[Rc<Source>], sources: &dyn Sources) -> bool {
    let Some(path) = &attempt.path else {
        return !attempt.excerpt.is_empty()
            && ran.iter().any(|it| it.document.text().contains(&attempt.excerpt));
    };
    let document = if attempt.is_local() {
        sources.read(path)
    } else {
        sources.read_elsewhere(&attempt.workspace, path)
    };
    document.is_some_and(|it| attempt.line_in(&it).is_some() || digest(it.text()) == attempt.file_digest)
}

fn practises(source: &Source, rule: &Rule) -> bool {
    uses_construct(rule, &source.document) && source.hits().iter().all(|hit| hit.rule.kind != rule.kind)
}

/// A form that is still there in a passing program was not the trouble.
fn has_shape(source: &Source, shape: &str) -> bool {
    shapes(&source.document, |_| true).iter().any(|own| format!("{own:016x}") == shape)
}

/// The new line nearest to where the failure was.
fn fix(attempt: &Attempt, source: &Source) -> Option<String> {
    let (document, failed) = (&source.document, attempt.line?.checked_sub(1)?);
    let old: Vec<_> = attempt.code.lines().collect();
    let function = source.functions().find(|function| function.field_text("name") == attempt.function);
    let rows = function
        .map(|function| document.lines().range(function.span()))
        .map(|range| range.start.line..=range.end.line);
    let near = (failed.saturating_sub(NEARBY_LINES / 2)..=failed + NEARBY_LINES / 2)
        .filter(|line| rows.as_ref().is_none_or(|rows| rows.contains(line)));
    let lines = near.map(|line| (line.abs_diff(failed), shortened(document.line(line), 160)));
    let is_new = |(_, text): &(u32, String)| {
        text.contains(char::is_alphanumeric) && !text.starts_with(['#', '/']) && !old.contains(&&*scrub(text))
    };
    lines.filter(is_new).min().map(|(_, text)| text).filter(|_| !attempt.code.is_empty())
}
