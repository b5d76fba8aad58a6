//! Completes the paths in a call, and the keys of a reply.
//!
//! The line that is being typed seldom parses, so it is read as text, beside the analysis of the last version that did.

use std::{collections::BTreeMap, sync::LazyLock};

use api_model::{
    Name,
    surface::Level,
    url::{Segment, Url, segments},
};
use precedent_base::{Position, Range, RelPath, text::pattern};
use precedent_syntax::{Document, Language};
use regex::Regex;

use super::navigation::{range_in, string_at};
use crate::Contracts;

/// Steps from a response to its body, which are no keys unless the body has them.
const WRAPPERS: &[&str] = &["data", "body", "json", "value"];
/// A call may stand this many lines below the start of its assignment.
const STATEMENT_LINES: u32 = 2;

static CALLING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u:(?:fetch|get|post|put|patch|delete|request|exchange|uri|url|endpoint)\w*)(?:<[^(]*>)?\s*[(:=]",
    )
});
/// A variable with its keys, and then the start of one more.
static READING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"([A-Za-z_$][0-9A-Za-z_$]*(?:[?!]?\.[A-Za-z_][0-9A-Za-z_]*(?:\(\))?|\[[^\[\]]+\])*)(\.get\(["']|\[["']|[?!]?\.)([0-9A-Za-z_]*)$"#,
    )
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// What `text` replaces.
    pub range: Range,
    pub text: String,
    pub detail: String,
    pub is_path: bool,
    pub is_deprecated: bool,
}

impl Contracts {
    pub fn completions(
        &mut self,
        path: &RelPath,
        document: &Document,
        position: Position,
    ) -> Vec<Completion> {
        self.report_at_keystroke();
        let typed = document.line(position.line).get(..position.column as usize).unwrap_or_default();
        let Some(app) = self.now.apps.iter().position(|app| app.holds(path)) else { return Vec::new() };
        match string_at(typed, typed.len()).filter(|inside| typed[inside.clone()].contains('/')) {
            Some(inside) if CALLING.is_match(&typed[..inside.start]) && !self.declares_routes(app, path) => {
                self.paths(&typed[inside], position)
            }
            Some(_) => Vec::new(),
            None => self.keys(app, (path, document), typed, position).unwrap_or_default(),
        }
    }

    fn declares_routes(&self, app: usize, path: &RelPath) -> bool {
        let analysis = &self.now.analyses[app];
        analysis.surface.endpoints.iter().any(|it| analysis.surface_places.get(it.place).path == *path)
    }

    /// Each is the rest of a route, from the segment that is being typed.
    fn paths(&self, written: &str, position: Position) -> Vec<Completion> {
        let (start, begun) = written.rsplit_once('/').unwrap_or_default();
        let given = Url::parse_loosely(&format!("{start}/")).segments;
        // What a path does not start with is its base URL.
        let in_variable = usize::from(!written.starts_with('/') && given.first() == Some(&None));
        let given = &given[in_variable..];
        let mut found = BTreeMap::<(String, usize), Vec<&str>>::new();
        for app in self.providers() {
            for endpoint in &self.now.analyses[app].surface.endpoints {
                let route = segments(&endpoint.path);
                let in_base =
                    endpoint.context_segments.max(route.iter().take_while(|it| is_base(it)).count());
                let fits = |&skipped: &usize| {
                    route.len() > skipped + given.len()
                        && route[skipped..]
                            .iter()
                            .zip(given)
                            .all(|(own, given)| own.is_none() || given.is_none() || own == given)
                };
                let rests = (0..=in_base).filter(fits).map(|skipped| {
                    Vec::from_iter(endpoint.path.split('/').skip(1 + skipped + given.len())).join("/")
                });
                let rest = rests.into_iter().find(|rest| rest.starts_with(begun));
                rest.into_iter()
                    .for_each(|rest| found.entry((rest, app)).or_default().push(endpoint.method.as_str()));
            }
        }
        let range = range_in(position.line, position.column as usize - begun.len()..position.column as usize);
        let complete = |((text, app), methods): ((String, usize), Vec<&str>)| {
            let detail = format!("{} · {}", methods.join(", "), self.now.apps[app].name);
            Completion { range, text, detail, is_path: true, is_deprecated: false }
        };
        found.into_iter().map(complete).collect()
    }

    fn keys(
        &self,
        app: usize,
        (path, document): (&RelPath, &Document),
        typed: &str,
        position: Position,
    ) -> Option<Vec<Completion>> {
        let (_, [receiver, opener, begun]) = READING.captures(typed)?.extract();
        // A class's members are for the language's own server.
        let has_classes = matches!(
            document.language(),
            Some(Language::Python | Language::Java | Language::Kotlin | Language::Go | Language::CSharp)
        );
        if has_classes && opener.ends_with('.') {
            return None;
        }
        let range = range_in(position.line, typed.len() - begun.len()..typed.len());
        let mut found = BTreeMap::new();
        for (provider, level) in self.levels_of(app, (path, document), receiver, position.line) {
            for field in level.fields() {
                let ty = Level::new(&self.now.analyses[provider].surface, vec![field.shape]).describe();
                let detail = Vec::from_iter(
                    [&ty, &self.now.apps[provider].name].into_iter().filter(|it| !it.is_empty()).cloned(),
                )
                .join(" · ");
                let is_deprecated = field.retirement.is_deprecated;
                found.insert(
                    field.name.as_str(),
                    Completion { range, text: field.name.to_string(), detail, is_path: false, is_deprecated },
                );
            }
        }
        Some(found.into_values().collect())
    }

    /// What an expression such as `course.teacher` holds, by the nearest line that reads its variable or assigns a reply to it.
    fn levels_of(
        &self,
        app: usize,
        (path, document): (&RelPath, &Document),
        receiver: &str,
        line: u32,
    ) -> Vec<(usize, Level<'_>)> {
        let (analysis, keys) = (&self.now.analyses[app], keys_in(receiver));
        let Some(variable) = keys.first() else { return Vec::new() };
        let assigning =
            pattern(&format!(r"(?-u:\b){}\s*(?:(?::[^=]+)?:?=[^=>]|(?:in|of) )", regex::escape(variable)));
        let assigned = (0..line).rev().find(|&above| assigning.is_match(document.line(above)));
        let here = |place| {
            (analysis.usage_places.get(place).path == *path).then(|| self.now.used_at(app, place).range)
        };
        let mut found = Vec::new();
        for linked in &self.links.consumers[app].calls {
            let call = &analysis.usage.calls[linked.call];
            let made = call.via.iter().chain([&call.place]).filter_map(|&place| {
                let (start, at) = (assigned?, here(place)?);
                // Only a function's first caller is known, so a line that calls it in the same words counts too.
                let callee =
                    document.line(at.start.line).get(..at.end.column as usize)?.rsplit([' ', '(']).next()?;
                let is_alike = callee.contains('.') && document.line(start).contains(&format!("{callee}("));
                let below = at.start.line.checked_sub(start).filter(|&below| below <= STATEMENT_LINES);
                let below = below.or(is_alike.then_some(STATEMENT_LINES))?;
                Some((2 * line.abs_diff(start) + below, &[][..], 1))
            });
            let read = call.reads.iter().filter_map(|read| {
                let (at, (_, parents)) = (here(read.place)?, read.path.split_last()?);
                let before = document.line(at.start.line).get(..at.start.column as usize)?;
                let from = keys_in(READING.captures(before)?.get(1)?.as_str());
                keys.starts_with(&from).then_some((2 * line.abs_diff(at.start.line), parents, from.len()))
            });
            for (distance, parents, known) in made.chain(read) {
                for target in linked.targets() {
                    let start = self.now.analyses[target.app]
                        .surface
                        .response(target.endpoint)
                        .and_then(|top| top.follow(parents));
                    found.extend(
                        start
                            .and_then(|start| beneath(start, &keys[known..]))
                            .map(|level| (distance, target.app, level)),
                    );
                }
            }
        }
        let nearest = found.iter().map(|&(distance, ..)| distance).min();
        found
            .into_iter()
            .filter(|&(distance, ..)| Some(distance) == nearest)
            .map(|(_, app, level)| (app, level))
            .collect()
    }
}

/// What a base URL usually holds. A parameter there is a tenant.
fn is_base(segment: &Segment) -> bool {
    segment.is_none_or(|word| {
        word == "api" || word.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok())
    })
}

/// The variable, and each key after it. A list adds none.
fn keys_in(receiver: &str) -> Vec<&str> {
    let parts =
        receiver.split(['.', '[']).filter(|part| !part.ends_with(']') || part.starts_with(['"', '\'']));
    parts.map(|part| part.trim_matches(['"', '\'', ']', '?', '!', '(', ')'])).collect()
}

fn beneath<'s>(start: Level<'s>, keys: &[&str]) -> Option<Level<'s>> {
    keys.iter().try_fold(start, |level, key| {
        level.beneath(Name::from(*key)).or(WRAPPERS.contains(key).then_some(level))
    })
}
