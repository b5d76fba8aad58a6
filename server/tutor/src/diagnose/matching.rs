//! Choosing the rule's match, among those in the student's files, that accounts for an error.

use std::{collections::BTreeSet, sync::LazyLock};

use precedent_base::{RelPath, Span, text::pattern};
use precedent_syntax::Document;
use regex::Regex;

use super::{Cause, Found, Inquiry, Place, Source, follow};
use crate::{
    Frame, Outcome,
    analysis::{Hit, feeders, is_library_module, names_in},
    rules::{Reach, Wait},
    slips,
};

impl Inquiry<'_, '_> {
    /// The nearest hit that accounts for the error, of the rules that are a last resort or of the others.
    pub(super) fn nearest_match(&self, place: &Place, is_last_resort: bool) -> Option<Found> {
        let outcome = self.trial.failure.outcome;
        // An assertion has no frame in the code that it tests, and some tools trim those of a crash.
        let is_followed =
            outcome == Outcome::WrongAnswer || (outcome == Outcome::Exception && place.is_in_test());
        let mut regions = vec![(place.clone(), None)];
        if outcome != Outcome::CompileError {
            let callees = follow::callees(place, self.atlas.sources);
            regions.extend(callees.into_iter().map(|callee| (callee, Some(Reach::Callee))));
        }
        let mut best: Option<(_, &Place, &Hit)> = None;
        for (order, (region, fixed)) in regions.iter().enumerate().filter(|_| !place.is_stale) {
            for hit in region.source.hits().iter().filter(|hit| hit.rule.is_last_resort() == is_last_resort) {
                let reach = distance(outcome, region, hit);
                let reach = match fixed {
                    Some(_) if reach > Reach::Function => continue,
                    fixed => fixed.unwrap_or(reach),
                };
                let is_in_reach = reach <= hit.rule.reach() || (is_followed && reach <= Reach::Callee);
                let rank =
                    (reach, hit.is_personal(), order, hit.span.start.abs_diff(region.line_span().start));
                if is_in_reach
                    && best.is_none_or(|(known, ..)| rank < known)
                    && self.is_explained_by(hit)
                    && self.may_have_run(&region.source.place_of(hit), hit)
                {
                    best = Some((rank, region, hit));
                }
            }
        }
        best.map(|(_, region, hit)| (region.source.place_of(hit), Cause::of(hit)))
    }

    fn is_explained_by(&self, hit: &Hit) -> bool {
        let agrees =
            |(name, word): &(String, String)| name != "name" || hit.word(name).is_none_or(|own| own == word);
        hit.rule.explains(&self.error).is_some_and(|told| told.iter().all(agrees))
    }

    /// A shape that correct code also has is no cause of a wrong answer for which its line never ran.
    fn may_have_run(&self, place: &Place, hit: &Hit) -> bool {
        let case = self
            .trial
            .case
            .filter(|case| !case.lines.is_empty() && self.trial.failure.outcome == Outcome::WrongAnswer);
        let Some(case) = case
            .filter(|_| hit.is_personal() && !hit.function.is_empty() && hit.rule.wait() != Wait::Function)
        else {
            return true;
        };
        place.node().is_none_or(|statement| statement.is_function())
            || case.lines.iter().filter_map(|line| self.atlas.of_point(line)).any(|ran| ran.is_at(place))
    }

    /// A mistake whose symptom shows somewhere else. It counts if the error names its method or its class, or if the
    /// failing statement uses its value.
    pub(super) fn root_match(&self, place: &Place) -> Option<Found> {
        if place.is_stale || self.trial.failure.outcome == Outcome::CompileError {
            return None;
        }
        let slice =
            place.node().into_iter().flat_map(|statement| feeders(statement).into_iter().chain([statement]));
        let used: BTreeSet<_> = slice.flat_map(names_in).collect();
        let sources = self.atlas.sources;
        let linked = follow::linked_files(&place.source, sources);
        let files = [place.source.clone()]
            .into_iter()
            .chain(linked.iter().filter_map(|it| Source::read(it, sources)));
        for source in files {
            for hit in source.hits().iter().filter(|hit| hit.rule.is_root() && self.is_explained_by(hit)) {
                let Some(told) = hit.rule.explains(&self.error) else { continue };
                let at = source.place_of(hit);
                let class =
                    at.node().and_then(|node| node.ancestors().find(|outer| outer.is("class_definition")));
                let is_named = told.iter().any(|(name, word)| match name.as_str() {
                    "method" => hit.word("method") == Some(word),
                    "class" | "owner" => class.is_some_and(|class| class.field_text("name") == word),
                    _ => false,
                });
                if is_named || hit.word("subject").is_some_and(|subject| used.contains(subject)) {
                    return Some((at.clone(), Cause::of(hit)));
                }
            }
        }
        None
    }

    /// The error names a library's module, and a file of that name is beside the program.
    pub(super) fn shadowed_module(&self, place: &Place) -> Option<Found> {
        static MODULE: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                "^(?:Attribute|Import|ModuleNotFound)Error: .*?(?:(?:module|from) '([a-z_0-9]+)'|'([a-z_0-9]+)' is not a package)",
            )
        });
        let module = MODULE.captures(&self.error)?.iter().flatten().last()?.as_str();
        let file = place.source.path.parent().join(&format!("{module}.py"));
        let is_wanted_by_library = self.trial.failure.frames.last().is_some_and(Frame::is_library);
        self.atlas.sources.read(&file).filter(|_| is_wanted_by_library || is_library_module(module))?;
        let import = place.source.hits().iter().find(|hit| hit.rule.kind == "shadowed-module");
        let cause = Cause::named(place, "shadowed-module", "", &[("file", file.name()), ("module", module)])?;
        Some((import.map_or(place.clone(), |hit| place.source.place_of(hit)), cause))
    }

    /// A slip on the line that Python refused, where the parser here saw nothing wrong.
    pub(super) fn refused_line(&self, place: &Place) -> Option<Found> {
        let is_unseen = self.trial.failure.exception == "SyntaxError" && !place.source.root().has_error();
        let hits =
            if is_unseen && !place.is_stale { slips::in_refused(&place.source.document) } else { Vec::new() };
        let hit = hits.iter().find(|hit| hit.statement == place.line_span() && self.is_explained_by(hit))?;
        Some((place.source.place_of(hit), Cause::of(hit)))
    }

    /// For code that is in no file: a match in the one line that the trace quotes.
    pub(super) fn match_quoted_line(&self) -> Option<Cause> {
        let failure = self.trial.failure;
        let line = failure.frames.iter().rfind(|frame| !frame.is_library())?.source.as_ref()?;
        // A block's header needs a body to be a statement.
        let code = if line.ends_with(':') { format!("{line} pass\n") } else { format!("{line}\n") };
        let source = Source::new(&RelPath::default(), Document::new(Some(failure.language), &code))?;
        let is_sure = |hit: &&Hit| {
            !hit.is_personal() && !matches!(hit.rule.kind, "stray-else" | "return-outside-function")
        };
        let hit = source.hits().iter().filter(is_sure).find(|hit| self.is_explained_by(hit));
        hit.filter(|_| failure.outcome == Outcome::Exception).map(Cause::of)
    }
}

fn distance(outcome: Outcome, place: &Place, hit: &Hit) -> Reach {
    let overlaps = |a: Span, b: Span| a.start <= b.end && b.start <= a.end;
    let is_stopped = matches!(outcome, Outcome::Timeout | Outcome::Interrupted);
    let is_around =
        || place.source.place_of(hit).node().is_some_and(|repeat| overlaps(repeat.span(), place.line_span()));
    if place.is_whole_file {
        Reach::Function
    } else if overlaps(hit.statement, place.line_span()) || (is_stopped && is_around()) {
        Reach::Statement
    } else if place.function_span().map_or(hit.function.is_empty(), |function| function.contains(hit.span)) {
        Reach::Function
    } else {
        Reach::File
    }
}
