//! `api list`: the APIs with their endpoints and fields, or what could not be followed.

use std::{collections::BTreeSet, fmt};

use api_model::compare::member_label;
use precedent_base::{Location, RelPath, words};
use rayon::prelude::*;
use serde::Serialize;

use super::{gaps::Unresolved, lookup::not_found};
use crate::{
    Contracts, Error,
    apps::squashed,
    catalog::{callers, declared_fields},
    dependency::Evidence,
    matching::find_app,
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

/// What to list. By default, everything.
#[derive(Clone, Debug, Default)]
pub struct ListFilter {
    pub api: Option<String>,
    /// Words that an endpoint's label or a field's name in full must hold, in any case.
    pub matching: Option<String>,
    pub used_by: Option<String>,
    pub without_fields: bool,
    pub without_endpoints: bool,
    /// Only what could be removed with no known impact.
    pub unused: bool,
    /// In place of the APIs, what could not be followed.
    pub unresolved: bool,
}

impl Contracts {
    pub fn list(&mut self, filter: &ListFilter) -> Result<ApiList, Error> {
        let coverage = self.report().coverage.clone();
        let mut serving = filter
            .api
            .as_ref()
            .map_or_else(|| Ok(self.providers()), |name| self.api_named(name).map(|app| vec![app]))?;
        serving.retain(|&app| !self.now.analyses[app].surface.endpoints.is_empty());
        let user = filter.used_by.as_deref().map(|name| self.consumer_named(name)).transpose()?;
        Ok(ApiList {
            apis: serving.into_iter().map(|app| self.api(app, filter, user)).collect(),
            unresolved: filter.unresolved.then(|| self.unresolved()),
            coverage,
        })
    }

    fn consumer_named(&self, name: &str) -> Result<&str, Error> {
        let folders = self.providers().into_iter().map(|app| &self.now.apps[app].folder);
        let known = BTreeSet::from_iter(
            folders.flat_map(|it| self.dependencies_on(it)).map(|it| it.consumer.as_str()),
        );
        let own = find_app(&self.now.apps, name).map(|app| self.now.apps[app].name.as_str());
        own.or_else(|| known.iter().copied().find(|it| squashed(it) == squashed(name))).ok_or_else(|| {
            not_found(
                format!("No consumer is called \"{name}\"."),
                Vec::new(),
                known.into_iter().map(str::to_owned).collect(),
            )
        })
    }

    fn api(&self, index: usize, filter: &ListFilter, user: Option<&str>) -> Api {
        let (app, surface) = (&self.now.apps[index], &self.now.analyses[index].surface);
        let dependencies = self.dependencies_on(&app.folder);
        let (inquiries, words) =
            (self.inquiries(), filter.matching.as_deref().unwrap_or_default().to_lowercase());
        let is_wanted = |label: &str, evidence: &[Evidence]| {
            words.split_whitespace().all(|word| label.to_lowercase().contains(word))
                && user.is_none_or(|user| evidence.iter().any(|entry| entry.app == user))
                && (evidence.is_empty() || !filter.unused)
        };
        let endpoints =
            surface.endpoints.iter().filter(|_| !filter.without_endpoints).filter_map(|endpoint| {
                let (location, evidence) = (
                    self.now.declared_at(index, endpoint.place),
                    Evidence::of(callers(&dependencies, endpoint.key)),
                );
                let is_doubted =
                    || filter.unused && inquiries.doubt_of_endpoint(index, endpoint.key).is_some();
                (is_wanted(&endpoint.label(), &evidence) && !is_doubted()).then(|| ApiEndpoint {
                    endpoint: endpoint.label(),
                    path: location.path.clone(),
                    line: location.line(),
                    evidence,
                    location,
                })
            });
        let declared = declared_fields(surface, &dependencies, |_| !filter.without_fields);
        let now = &self.now;
        let fields = declared.into_par_iter().filter_map(|declared| {
            let (location, evidence) = (now.declared_at(index, declared.field.place), declared.evidence());
            let subject = || inquiries.served_subject(index, declared.field.name, declared.field.owner, None);
            let is_doubted = || filter.unused && !inquiries.is_plainly_unread(&subject());
            (is_wanted(&declared.qualified_name(), &evidence) && !is_doubted()).then(|| ApiField {
                field: declared.field.name.to_string(),
                owner: declared.field.owner.to_string(),
                deprecated: declared.field.retirement.is_deprecated,
                evidence,
                ty: declared.ty,
                endpoints: declared.endpoints.into_iter().collect(),
                path: location.path.clone(),
                line: location.line(),
                location,
            })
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
            if api.endpoints.is_empty() && api.fields.is_empty() {
                writeln!(f, "  nothing fits")?;
            }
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
