//! What an editor shows before anything has changed: hovers, lenses and references.

mod completion;
mod navigation;

use api_model::{
    surface::{Endpoint, PlaceId},
    usage::Confidence,
};
use precedent_base::{
    Location, Position, Range, RelPath,
    words::{self, markdown_code, markdown_text},
};
use precedent_syntax::Document;
use rustc_hash::FxHashSet;

pub use self::{completion::Completion, navigation::Symbol};
use crate::{
    Contracts,
    catalog::{callers, declared_fields, returned_fields},
    commands::Earlier,
    dependency::{Dependency, Evidence},
};

const MAX_HOVER_APPS: usize = 8;
const MAX_HOVER_LINKS: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lens {
    pub range: Range,
    pub title: String,
    pub locations: Vec<Location>,
}

pub struct Hover {
    pub range: Range,
    pub markdown: String,
    /// What it is about, each as its API's name and its own.
    pub fields: Vec<(String, String)>,
}

/// A field or an endpoint, as it is shown.
struct Subject {
    api: String,
    name: String,
    /// Its type and endpoints, in Markdown. Empty for an endpoint.
    details: String,
    declared: Location,
    evidence: Vec<Evidence>,
    /// Why the evidence is not sure.
    doubt: Option<String>,
    earlier: Option<Earlier>,
}

impl Subject {
    fn uses(&self) -> impl Iterator<Item = &Location> {
        self.evidence.iter().filter_map(|entry| entry.location.as_ref())
    }
}

impl Contracts {
    /// The fields and endpoints that are declared in a file, or with a position, declared or used there.
    fn subjects_in(&mut self, path: &RelPath, position: Option<Position>) -> Vec<Subject> {
        self.report();
        let mut subjects = Vec::new();
        let is_here = |at: &Location| at.path == *path && position.is_none_or(|it| at.range.touches(it));
        for (index, (app, analysis)) in self.now.apps.iter().zip(&self.now.analyses).enumerate() {
            let (surface, dependencies) = (&analysis.surface, self.dependencies_on(&app.folder));
            let uses = Vec::from_iter(
                dependencies.iter().filter(|it| position.is_some() && it.locations().any(is_here)),
            );
            if !app.holds(path) && uses.is_empty() {
                continue;
            }
            let is_declared = |place: PlaceId| {
                analysis.surface_places.get(place).path == *path
                    && is_here(&self.now.declared_at(index, place))
            };
            let declared = surface.fields().filter(|field| is_declared(field.place));
            let used = uses.iter().flat_map(|it| returned_fields(surface, it));
            let wanted = FxHashSet::from_iter(declared.chain(used).map(|field| (field.place, field.name)));
            for declared in
                declared_fields(surface, &dependencies, |it| wanted.contains(&(it.place, it.name)))
            {
                // An inquiry for each field of a file would take too long for its lenses.
                let (evidence, doubt) = match position {
                    Some(_) => self.uses_or_doubt(index, &declared),
                    None => (declared.evidence(), None),
                };
                let endpoints = Vec::from_iter(declared.endpoints.iter().map(|label| markdown_code(label)));
                let ty = if declared.ty.is_empty() { String::new() } else { format!(" as {}", declared.ty) };
                subjects.push(Subject {
                    api: app.name.clone(),
                    name: declared.field.name.to_string(),
                    details: format!("Returned{ty} by {}.", words::short_list(&endpoints, 4)),
                    declared: self.now.declared_at(index, declared.field.place),
                    earlier: self.earlier_analysis(&app.folder, &declared.qualified_name(), &evidence),
                    evidence,
                    doubt,
                });
            }
            let endpoints = surface.endpoints.iter().filter(|endpoint| {
                is_declared(endpoint.place) || uses.iter().any(|it| it.endpoint == endpoint.key)
            });
            subjects.extend(endpoints.map(|it| self.endpoint_shown(index, it, &dependencies)));
        }
        subjects
    }

    fn endpoint_shown(&self, app: usize, endpoint: &Endpoint, dependencies: &[&Dependency]) -> Subject {
        Subject {
            api: self.now.apps[app].name.clone(),
            name: endpoint.label(),
            details: String::new(),
            declared: self.now.declared_at(app, endpoint.place),
            evidence: Evidence::of(callers(dependencies, endpoint.key)),
            earlier: None,
            doubt: None,
        }
    }

    fn subjects_at(
        &mut self,
        path: &RelPath,
        document: &Document,
        position: Position,
    ) -> Vec<(Range, Subject)> {
        let here = |subject: Subject| {
            let range = [&subject.declared]
                .into_iter()
                .chain(subject.uses())
                .find(|at| at.path == *path && at.range.touches(position))?
                .range;
            Some((range, subject))
        };
        let found = Vec::from_iter(self.subjects_in(path, Some(position)).into_iter().filter_map(here));
        let Some((range, endpoints)) = self.url_at(path, document, position).filter(|_| found.is_empty())
        else {
            return found;
        };
        let shown = |(app, endpoint)| {
            (range, self.endpoint_shown(app, endpoint, &self.dependencies_on(&self.now.apps[app].folder)))
        };
        endpoints.into_iter().map(shown).collect()
    }

    /// `address` gives the URI of a place.
    pub fn hover(
        &mut self,
        path: &RelPath,
        document: &Document,
        position: Position,
        address: &dyn Fn(&Location) -> String,
    ) -> Option<Hover> {
        let subjects = self.subjects_at(path, document, position);
        let pages = Vec::from_iter(subjects.iter().take(3).map(|(_, subject)| hover_page(subject, address)));
        let range = subjects.first()?.0;
        let fields = subjects.into_iter().map(|(_, subject)| (subject.api, subject.name)).collect();
        Some(Hover { range, markdown: pages.join("\n\n---\n\n"), fields })
    }

    /// One for each field or endpoint that has a known consumer.
    pub fn lenses(&mut self, path: &RelPath) -> Vec<Lens> {
        let mut subjects = self.subjects_in(path, None);
        subjects.retain(|subject| !subject.evidence.is_empty());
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
    pub fn references(&mut self, path: &RelPath, document: &Document, position: Position) -> Vec<Location> {
        let subjects = self.subjects_at(path, document, position);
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

fn hover_page(subject: &Subject, address: &dyn Fn(&Location) -> String) -> String {
    let mut page = format!("**{}** · {}", markdown_text(&subject.api), markdown_code(&subject.name));
    if !subject.details.is_empty() {
        page += &format!("\n\n{}", subject.details);
    }
    if let Some(doubt) = &subject.doubt {
        page += &format!("\n\nCould not tell who uses it: {}.", markdown_text(doubt));
    }
    page += if subject.evidence.is_empty() { "\n\nNo known consumer." } else { "\n" };
    let apps = Evidence::apps(&subject.evidence);
    for &app in apps.iter().take(MAX_HOVER_APPS) {
        let entries = Vec::from_iter(subject.evidence.iter().filter(|entry| entry.app == app));
        let place = |entry: &&Evidence| match entry.location.as_ref().filter(|_| entry.attested.is_none()) {
            Some(at) => {
                let doubt = if entry.confidence == Confidence::Possible
                    && entries[0].confidence != entry.confidence
                {
                    " (possibly)"
                } else {
                    ""
                };
                format!("[{}:{}]({}){doubt}", markdown_text(at.path.name()), at.line(), address(at))
            }
            None => markdown_text(&entry.whereabouts()),
        };
        let at = if entries[0].location.is_some() && entries[0].attested.is_none() { " at" } else { "" };
        let places = words::short_list(&Vec::from_iter(entries.iter().map(place)), MAX_HOVER_LINKS);
        page += &format!("\n- {}{at} {places}", markdown_text(&entries[0].sentence("it")));
    }
    if apps.len() > MAX_HOVER_APPS {
        page += &format!("\n- and {} more", apps.len() - MAX_HOVER_APPS);
    }
    if let Some(earlier) = &subject.earlier {
        page += &format!("\n\n{}", markdown_text(&earlier.to_string()));
    }
    page
}
