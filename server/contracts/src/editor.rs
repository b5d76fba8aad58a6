//! What an editor shows before anything has changed: hovers, lenses and references.

use precedent_base::{
    Location, Position, Range, RelPath,
    words::{self, markdown_code, markdown_text},
};

use crate::{
    Contracts,
    catalog::{callers, declared_fields},
    commands::Earlier,
    dependency::Evidence,
};

const MAX_HOVER_LINES: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lens {
    pub range: Range,
    pub title: String,
    pub locations: Vec<Location>,
}

/// A field or an endpoint, as it is shown.
struct Subject {
    api: String,
    name: String,
    /// Its type and endpoints, in Markdown. Empty for an endpoint.
    details: String,
    declared: Location,
    evidence: Vec<Evidence>,
    earlier: Option<Earlier>,
}

impl Subject {
    fn uses(&self) -> impl Iterator<Item = &Location> {
        self.evidence.iter().filter_map(|entry| entry.location.as_ref())
    }
}

impl Contracts {
    /// The fields and endpoints that a file declares or uses.
    fn subjects_in(&mut self, path: &RelPath) -> Vec<Subject> {
        self.report();
        let mut subjects = Vec::new();
        for (index, (app, analysis)) in self.now.apps.iter().zip(&self.now.analyses).enumerate() {
            let dependencies = self.dependencies_on(&app.folder);
            if !app.holds(path)
                && !dependencies
                    .iter()
                    .flat_map(|dependency| dependency.locations())
                    .any(|at| at.path == *path)
            {
                continue;
            }
            for declared in declared_fields(&analysis.surface, &dependencies) {
                let (evidence, endpoints) = (
                    declared.evidence(),
                    declared.endpoints.iter().map(|label| markdown_code(label)).collect::<Vec<_>>(),
                );
                let ty = if declared.ty.is_empty() { String::new() } else { format!(" as {}", declared.ty) };
                subjects.push(Subject {
                    api: app.name.clone(),
                    name: declared.field.name.to_string(),
                    details: format!("Returned{ty} by {}.", words::short_list(&endpoints, 4)),
                    declared: self.now.declared_at(index, declared.field.place),
                    earlier: self.earlier_analysis(&app.folder, &declared.qualified_name(), &evidence),
                    evidence,
                });
            }
            subjects.extend(analysis.surface.endpoints.iter().map(|endpoint| Subject {
                api: app.name.clone(),
                name: endpoint.label(),
                details: String::new(),
                declared: self.now.declared_at(index, endpoint.place),
                evidence: Evidence::of(callers(&dependencies, endpoint.key)),
                earlier: None,
            }));
        }
        subjects
    }

    fn subjects_at(&mut self, path: &RelPath, position: Position) -> Vec<(Range, Subject)> {
        let here = |subject: Subject| {
            let range = [&subject.declared]
                .into_iter()
                .chain(subject.uses())
                .find(|at| at.path == *path && at.range.touches(position))?
                .range;
            Some((range, subject))
        };
        self.subjects_in(path).into_iter().filter_map(here).collect()
    }

    /// The range and its Markdown.
    pub fn hover(&mut self, path: &RelPath, position: Position) -> Option<(Range, String)> {
        let subjects = self.subjects_at(path, position);
        let pages: Vec<String> = subjects.iter().take(3).map(|(_, subject)| hover_page(subject)).collect();
        Some((subjects.first()?.0, pages.join("\n\n---\n\n")))
    }

    /// The fields that the hover is about, each as its API's name and its own.
    pub fn fields_at(&mut self, path: &RelPath, position: Position) -> Vec<(String, String)> {
        self.subjects_at(path, position).into_iter().map(|(_, subject)| (subject.api, subject.name)).collect()
    }

    /// One for each field or endpoint that has a known consumer.
    pub fn lenses(&mut self, path: &RelPath) -> Vec<Lens> {
        let mut subjects = self.subjects_in(path);
        subjects.retain(|subject| subject.declared.path == *path && !subject.evidence.is_empty());
        subjects.sort_by(|a, b| a.declared.cmp(&b.declared));
        let lens = |subject: &Subject| {
            let shares_line =
                subjects.iter().filter(|other| other.declared.line() == subject.declared.line()).count() > 1;
            let (verb, who) = (
                if subject.details.is_empty() { "called" } else { "used" },
                words::short_list(&Evidence::apps(&subject.evidence), 3),
            );
            let title = if shares_line {
                format!("{} {verb} by {who}", subject.name)
            } else {
                format!("{}{} by {who}", verb[..1].to_uppercase(), &verb[1..])
            };
            Lens { range: subject.declared.range, title, locations: subject.uses().cloned().collect() }
        };
        subjects.iter().map(lens).collect()
    }

    /// From a declaration, its uses in every consumer. From a use, the declaration and the other uses.
    pub fn references(&mut self, path: &RelPath, position: Position) -> Vec<Location> {
        let subjects = self.subjects_at(path, position);
        let is_elsewhere = |at: &&Location| at.path != *path || !at.range.touches(position);
        let mut found: Vec<Location> = subjects
            .iter()
            .flat_map(|(_, subject)| [&subject.declared].into_iter().chain(subject.uses()))
            .filter(is_elsewhere)
            .cloned()
            .collect();
        found.sort();
        found.dedup();
        found
    }
}

fn hover_page(subject: &Subject) -> String {
    let mut page = format!("**{}** · {}", markdown_text(&subject.api), markdown_code(&subject.name));
    if !subject.details.is_empty() {
        page += &format!("\n\n{}", subject.details);
    }
    page += if subject.evidence.is_empty() { "\n\nNo known consumer." } else { "\n" };
    for entry in subject.evidence.iter().take(MAX_HOVER_LINES) {
        page +=
            &format!("\n- {}", markdown_text(&format!("{} {}", entry.sentence("it"), entry.whereabouts())));
    }
    if subject.evidence.len() > MAX_HOVER_LINES {
        page += &format!("\n- and {} more", subject.evidence.len() - MAX_HOVER_LINES);
    }
    if let Some(earlier) = &subject.earlier {
        page += &format!("\n\n{}", markdown_text(&earlier.to_string()));
    }
    page
}
