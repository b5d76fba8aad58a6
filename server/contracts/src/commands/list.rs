//! `api list`: the APIs with their endpoints and fields, or what could not be followed.

use std::fmt;

use api_model::compare::member_label;
use precedent_base::{Location, RelPath, words};
use serde::Serialize;

use super::gaps::Unresolved;
use crate::{
    Contracts,
    catalog::{callers, declared_fields},
    dependency::Evidence,
};

#[derive(Clone, Debug, Serialize)]
pub struct ApiList {
    pub apis: Vec<Api>,
    /// Present when it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unresolved: Option<Vec<Unresolved>>,
    pub coverage: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Api {
    pub name: String,
    pub folder: String,
    pub endpoints: Vec<ApiEndpoint>,
    pub fields: Vec<ApiField>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ApiEndpoint {
    pub endpoint: String,
    pub path: RelPath,
    pub line: u32,
    pub evidence: Vec<Evidence>,
    #[serde(skip)]
    pub location: Location,
}

#[derive(Clone, Debug, Serialize)]
pub struct ApiField {
    pub field: String,
    pub owner: String,
    /// In words. Empty if it is not known.
    #[serde(rename = "type")]
    pub ty: String,
    pub deprecated: bool,
    pub endpoints: Vec<String>,
    pub path: RelPath,
    pub line: u32,
    pub evidence: Vec<Evidence>,
    #[serde(skip)]
    pub location: Location,
}

impl Contracts {
    pub fn list(&mut self, unresolved: bool) -> ApiList {
        let coverage = self.report().coverage.clone();
        let serving =
            self.providers().into_iter().filter(|&app| !self.now.analyses[app].surface.endpoints.is_empty());
        ApiList {
            apis: serving.map(|app| self.api(app)).collect(),
            unresolved: unresolved.then(|| self.unresolved()),
            coverage,
        }
    }

    fn api(&self, index: usize) -> Api {
        let (app, surface) = (&self.now.apps[index], &self.now.analyses[index].surface);
        let dependencies = self.dependencies_on(&app.folder);
        let endpoints = surface.endpoints.iter().map(|endpoint| {
            let (location, evidence) = (
                self.now.declared_at(index, endpoint.place),
                Evidence::of(callers(&dependencies, endpoint.key)),
            );
            ApiEndpoint {
                endpoint: endpoint.label(),
                path: location.path.clone(),
                line: location.line(),
                evidence,
                location,
            }
        });
        let fields = declared_fields(surface, &dependencies).into_iter().map(|declared| {
            let location = self.now.declared_at(index, declared.field.place);
            ApiField {
                field: declared.field.name.to_string(),
                owner: declared.field.owner.to_string(),
                deprecated: declared.field.retirement.is_deprecated,
                evidence: declared.evidence(),
                ty: declared.ty,
                endpoints: declared.endpoints.into_iter().collect(),
                path: location.path.clone(),
                line: location.line(),
                location,
            }
        });
        Api {
            name: app.name.clone(),
            folder: app.folder.to_string(),
            endpoints: endpoints.collect(),
            fields: fields.collect(),
        }
    }
}

fn used_by(verb: &str, evidence: &[Evidence]) -> String {
    if evidence.is_empty() {
        String::new()
    } else {
        format!("{verb} by {}", words::short_list(&Evidence::apps(evidence), 4))
    }
}

impl fmt::Display for ApiList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(unresolved) = &self.unresolved {
            unresolved.iter().try_for_each(|gap| writeln!(f, "{gap}"))?;
            return if unresolved.is_empty() {
                writeln!(f, "Every call and response that was found could be followed.")
            } else {
                Ok(())
            };
        }
        if self.apis.is_empty() {
            return writeln!(
                f,
                "No API was found in this workspace. Precedent reads OpenAPI, and the usual servers of Java, Kotlin, Python, Node, Go and C#."
            );
        }
        for api in &self.apis {
            writeln!(f, "{} ({})", api.name, api.folder)?;
            let endpoints = api
                .endpoints
                .iter()
                .map(|entry| (entry.endpoint.clone(), used_by("called", &entry.evidence)));
            let name = |entry: &ApiField| {
                member_label(&entry.owner, &entry.field) + if entry.deprecated { " (deprecated)" } else { "" }
            };
            let rows: Vec<(String, String)> = endpoints
                .chain(api.fields.iter().map(|entry| (name(entry), used_by("used", &entry.evidence))))
                .collect();
            let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(60);
            rows.iter().try_for_each(|(name, users)| {
                writeln!(f, "{}", format!("  {name:width$}  {users}").trim_end())
            })?;
            writeln!(f)?;
        }
        writeln!(f, "{}", self.coverage)
    }
}
