//! `api list`: the APIs with their endpoints and fields, or what could not be followed.

use std::fmt;

use api_model::{compare::member_label, url::Url};
use precedent_base::{Location, RelPath, words};
use serde::Serialize;

use crate::{
    Contracts,
    catalog::{callers, declared_fields},
    dependency::Evidence,
    matching::Miss,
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

/// A call that leads to no known endpoint, or an endpoint whose response is not known.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Unresolved {
    pub app: String,
    pub path: RelPath,
    pub line: u32,
    /// `call` or `response`.
    pub kind: &'static str,
    pub endpoint: String,
    pub reason: String,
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

    fn unresolved(&self) -> Vec<Unresolved> {
        let (world, mut all) = (&self.now, Vec::new());
        let mut add = |app: usize, at: Location, kind, endpoint, reason| {
            all.push(Unresolved {
                app: world.apps[app].name.clone(),
                line: at.line(),
                path: at.path,
                kind,
                endpoint,
                reason,
            });
        };
        for linked in self.links.calls().filter(|linked| world.apps[linked.consumer].is_own()) {
            let call = &world.analyses[linked.consumer].usage.calls[linked.call];
            let reason = match &linked.targets {
                Ok(_) => continue,
                Err(Miss::UnknownUrl) => "the path is computed at run time".to_owned(),
                Err(Miss::OutsideHost(host)) => {
                    format!("{host} is no application here; if it is one, name it under [api.urls]")
                }
                Err(Miss::NotServedBy(app)) if world.analyses[*app].surface.endpoints.is_empty() => {
                    format!("no endpoint of {} could be read", world.apps[*app].name)
                }
                Err(Miss::NotServedBy(app)) => format!("{} has no such endpoint", world.apps[*app].name),
                Err(Miss::NotServed) => "no application here has such an endpoint".to_owned(),
            };
            let method = call.methods.first().map_or("?", |method| method.as_str());
            let url = call.urls.first().map(|url| Url::parse(url).shown()).unwrap_or_default();
            add(
                linked.consumer,
                world.used_at(linked.consumer, call.place),
                "call",
                format!("{method} {url}"),
                reason,
            );
        }
        for (app, analysis) in world.analyses.iter().enumerate() {
            for endpoint in &analysis.surface.endpoints {
                if analysis
                    .surface
                    .response(endpoint.key)
                    .is_some_and(|top| top.has_unknown && top.objects.is_empty())
                {
                    let reason =
                        "what the handler returns could not be followed to a type or a literal".to_owned();
                    add(app, world.declared_at(app, endpoint.place), "response", endpoint.label(), reason);
                }
            }
        }
        all.sort();
        all.dedup();
        all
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
            for Unresolved { app, path, line, endpoint, reason, .. } in unresolved {
                writeln!(f, "{path}:{line}: {app}: {endpoint}: {reason}")?;
            }
            return if unresolved.is_empty() {
                writeln!(f, "Every call and response that was found could be followed.")
            } else {
                Ok(())
            };
        }
        if self.apis.is_empty() {
            return writeln!(
                f,
                "No API was found in this workspace. Precedent reads Spring, JAX-RS, FastAPI, Flask, Django and OpenAPI."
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
