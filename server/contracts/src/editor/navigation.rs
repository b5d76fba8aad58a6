//! From a URL to its handler, from a key to its declaration, and to any endpoint by its name.

use api_model::{
    surface::{Endpoint, Field},
    url::{Url, segments},
    usage::{Confidence, How},
};
use precedent_base::{Location, Position, Range, RelPath};
use precedent_syntax::Document;

use crate::{Contracts, matching::OUTSIDER};

/// A call's URL may stand this many lines from the call.
const NEAR: u32 = 3;
const MAX_SYMBOLS: usize = 200;

pub struct Symbol {
    /// `GET /courses/{id}`.
    pub name: String,
    pub api: String,
    pub location: Location,
}

/// The inside of the string around a column. One that is not closed ends with its line.
pub(super) fn string_at(line: &str, column: usize) -> Option<std::ops::Range<usize>> {
    let (mut open, mut characters) = (None, line.char_indices());
    while let Some((at, character)) = characters.next() {
        match open {
            Some(_) if character == '\\' => _ = characters.next(),
            Some((start, quote)) if character == quote && (start..=at).contains(&column) => {
                return Some(start..at);
            }
            Some((_, quote)) if character == quote => open = None,
            None if matches!(character, '"' | '\'' | '`') => open = Some((at + 1, character)),
            _ => {}
        }
    }
    open.map(|(start, _)| start..line.len()).filter(|inside| inside.start <= column)
}

pub(super) fn range_in(line: u32, columns: std::ops::Range<usize>) -> Range {
    let [start, end] = [columns.start, columns.end].map(|column| Position { line, column: column as u32 });
    Range { start, end }
}

impl Contracts {
    /// The declarations of the fields that are read or sent here, or else the handlers of the URL.
    pub fn definitions(&mut self, path: &RelPath, document: &Document, position: Position) -> Vec<Location> {
        self.report();
        let mut found = Vec::from_iter(
            self.fields_used_at(path, position)
                .into_iter()
                .map(|(app, field)| self.now.declared_at(app, field.place)),
        );
        let handlers = self
            .url_at(path, document, position)
            .filter(|_| found.is_empty())
            .into_iter()
            .flat_map(|(_, all)| all);
        found.extend(handlers.map(|(app, endpoint)| self.now.declared_at(app, endpoint.place)));
        found.retain(|at| at.path != *path || !at.range.touches(position));
        found.sort();
        found.dedup();
        found
    }

    /// The field that is declared or used here, as its API's name and its own in full.
    pub fn field_at(&mut self, path: &RelPath, position: Position) -> Option<(String, String)> {
        self.report();
        let declared =
            (0..self.now.apps.len()).filter(|&app| self.now.apps[app].holds(path)).find_map(|app| {
                let analysis = &self.now.analyses[app];
                let is_here = |field: &&Field| {
                    analysis.surface_places.get(field.place).path == *path
                        && self.now.declared_at(app, field.place).range.touches(position)
                };
                Some((app, analysis.surface.fields().find(is_here)?))
            });
        let (app, field) = declared.or_else(|| self.fields_used_at(path, position).pop())?;
        let api = Some(&self.now.apps[app]).filter(|api| api.is_own())?;
        Some((api.name.clone(), api_model::compare::member_label(&field.owner, &field.name)))
    }

    /// A guess would lead away from where the language's own server goes.
    fn fields_used_at(&self, path: &RelPath, position: Position) -> Vec<(usize, &Field)> {
        let is_here = |at: &Location| at.path == *path && at.range.touches(position);
        let used = self.links.dependencies().filter(|used| {
            used.sightings.iter().any(|it| {
                it.confidence != Confidence::Possible
                    && it.how != How::Calls
                    && it.location.as_ref().is_some_and(is_here)
            })
        });
        let placed = used.filter_map(|used| Some((self.now.app_at(&used.provider)?, used)));
        placed
            .flat_map(|(app, used)| {
                self.now.analyses[app]
                    .surface
                    .fields_at(used.endpoint, used.part, &used.path)
                    .into_iter()
                    .map(move |it| (app, it))
            })
            .collect()
    }

    /// The string at a position and the endpoints that it leads to: those of a call beside it, or else those that it fits.
    pub(super) fn url_at(
        &self,
        path: &RelPath,
        document: &Document,
        position: Position,
    ) -> Option<(Range, Vec<(usize, &Endpoint)>)> {
        let line = document.line(position.line);
        let inside = string_at(line, position.column as usize)?;
        let before = line.get(inside.start..position.column as usize)?;
        // An expression inside the string is for the language's own server.
        if before.rfind('{') > before.rfind('}') {
            return None;
        }
        let (written, url) = (&line[inside.clone()], Url::parse_loosely(&line[inside.clone()]));
        let last = *url
            .segments
            .iter()
            .flatten()
            .last()
            .filter(|_| !written.starts_with('.') && !written.contains(' '))?;
        let distance = |at: &Location| {
            (at.path == *path).then(|| at.range.start.line.abs_diff(position.line)).filter(|&it| it <= NEAR)
        };
        let mut near = Vec::new();
        for used in self.links.dependencies().filter(|used| used.path.is_empty()) {
            let Some(lines) = used.locations().filter_map(distance).min() else { continue };
            let route = segments(used.endpoint.split_once(' ').unwrap_or_default().1);
            if route.iter().flatten().any(|segment| segment.eq_ignore_ascii_case(&last)) {
                near.extend(self.now.app_at(&used.provider).map(|app| (lines, app, used.endpoint)));
            }
        }
        let nearest = near.iter().map(|&(lines, ..)| lines).min();
        near.retain(|&(lines, ..)| Some(lines) == nearest && (lines == 0 || written.contains('/')));
        let is_import =
            ["import ", "from ", "require("].iter().any(|word| line[..inside.start].contains(word));
        if near.is_empty() && written.contains('/') && !is_import {
            let caller = self.now.apps.iter().position(|app| app.holds(path)).unwrap_or(OUTSIDER);
            let fitting = self
                .links
                .resolve(caller, url)
                .into_iter()
                .filter(|it| it.literals > usize::from(!it.is_exact));
            near.extend(fitting.map(|it| (0, it.app, it.endpoint)));
        }
        let endpoints = near.into_iter().flat_map(|(_, app, key)| {
            self.now.analyses[app].surface.endpoints_at(key).map(move |it| (app, it))
        });
        Some((range_in(position.line, inside), Vec::from_iter(endpoints))).filter(|(_, all)| !all.is_empty())
    }

    /// The endpoints that hold each word of a query, in any case.
    pub fn symbols(&mut self, query: &str) -> Vec<Symbol> {
        self.report();
        let (query, mut found) = (query.to_lowercase(), Vec::new());
        for app in self.providers() {
            let fits = |it: &&Endpoint| {
                query.split_whitespace().all(|word| it.label().to_lowercase().contains(word))
            };
            found.extend(self.now.analyses[app].surface.endpoints.iter().filter(fits).map(|endpoint| {
                Symbol {
                    name: endpoint.label(),
                    api: self.now.apps[app].name.clone(),
                    location: self.now.declared_at(app, endpoint.place),
                }
            }));
        }
        found.sort_by_key(|symbol| symbol.name.len());
        found.truncate(MAX_SYMBOLS);
        found
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_string_is_found_from_any_column_inside_it() {
        let line = r#"get("/a\"b", 'it') + `/c"#;
        let inside = |column| super::string_at(line, column).map(|inside| &line[inside]);
        assert_eq!(
            [4, 5, 10, 12, 14, 24].map(inside),
            [None, Some(r#"/a\"b"#), Some(r#"/a\"b"#), None, Some("it"), Some("/c")]
        );
    }
}
