//! `api consumers`: who uses what, with the lines that show it.

use std::{collections::BTreeMap, fmt};

use api_model::{compare::member_label, surface::Part};
use serde::Serialize;

use crate::{Contracts, Error, catalog::callers, dependency::Evidence};

#[derive(Clone, Debug, Serialize)]
pub struct Consumers {
    pub consumers: Vec<Used>,
    pub coverage: String,
}

/// A field or an endpoint that somebody uses.
#[derive(Clone, Debug, Serialize)]
pub struct Used {
    pub api: String,
    /// `None` for an endpoint.
    pub field: Option<String>,
    /// The class, schema or function that declares the field. `None` if it is only known by name.
    pub owner: Option<String>,
    pub served: bool,
    pub endpoints: Vec<String>,
    pub evidence: Vec<Evidence>,
    /// Why the evidence is not sure. Only a field that was asked for by name has this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
}

impl Contracts {
    pub fn consumers(&mut self, api: Option<&str>, field: Option<&str>) -> Result<Consumers, Error> {
        let coverage = self.recall_whole_history().coverage.clone();
        let unjoined = self.unjoined_uses(api, field);
        match self.uses_of(api, field) {
            Ok(joined) => Ok(Consumers { consumers: [joined, unjoined].concat(), coverage }),
            Err(_) if !unjoined.is_empty() => Ok(Consumers { consumers: unjoined, coverage }),
            Err(unknown) => Err(unknown),
        }
    }

    fn uses_of(&self, api: Option<&str>, field: Option<&str>) -> Result<Vec<Used>, Error> {
        let apis =
            api.map_or_else(|| Ok(self.providers()), |name| self.api_named(name).map(|app| vec![app]))?;
        let mut used = Vec::new();
        for &index in &apis {
            let app = &self.now.apps[index];
            let fields = match field {
                Some(name) => self
                    .fields_named(&[index], name)?
                    .into_iter()
                    .map(|(_, declared, is_served)| (declared, is_served))
                    .collect(),
                None => self.fields_of(index, |_| true),
            };
            let dependencies = self.dependencies_on(&app.folder);
            for endpoint in self.now.analyses[index].surface.endpoints.iter().filter(|_| field.is_none()) {
                let evidence = Evidence::of(callers(&dependencies, endpoint.key));
                used.push(Used {
                    api: app.name.clone(),
                    field: None,
                    owner: None,
                    served: true,
                    endpoints: vec![endpoint.label()],
                    evidence,
                    doubt: None,
                });
            }
            let mut sent = BTreeMap::<_, Vec<_>>::new();
            for dependency in dependencies.iter().copied().filter(|it| it.part.is_input() && field.is_none())
            {
                sent.entry((dependency.endpoint, dependency.part, dependency.dotted_path()))
                    .or_default()
                    .push(dependency);
            }
            let surface = &self.now.analyses[index].surface;
            used.extend(sent.into_iter().map(|((endpoint, part, path), senders)| Used {
                api: app.name.clone(),
                field: Some(path),
                owner: Some(format!(
                    "the {} of {}",
                    if part == Part::Body { "request body" } else { "parameters" },
                    surface.label_of(endpoint)
                )),
                served: !surface.fields_at(endpoint, part, &senders[0].path).is_empty(),
                endpoints: vec![surface.label_of(endpoint)],
                evidence: Evidence::of(senders),
                doubt: None,
            }));
            for (declared, served) in fields {
                let (evidence, doubt) = match field.is_some() && served {
                    true => self.uses_or_doubt(index, &declared),
                    false => (declared.evidence(), None),
                };
                used.push(Used {
                    api: app.name.clone(),
                    field: Some(declared.field.name.to_string()),
                    owner: Some(declared.field.owner.to_string()),
                    served,
                    evidence,
                    doubt,
                    endpoints: declared.endpoints.into_iter().collect(),
                });
            }
        }
        used.retain(|entry| !entry.evidence.is_empty());
        Ok(used)
    }
}

impl fmt::Display for Consumers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for api in self.consumers.chunk_by(|a, b| a.api == b.api) {
            writeln!(f, "{}", api[0].api)?;
            for used in api {
                match used.owner.as_ref().zip(used.field.as_ref()) {
                    Some((owner, field)) => writeln!(
                        f,
                        "  {}{}",
                        member_label(owner, field),
                        if used.served { "" } else { " (no longer served)" }
                    )?,
                    None if let Some(field) = &used.field => writeln!(f, "  {field} (not seen in any code)")?,
                    None => writeln!(f, "  {}", used.endpoints.join(", "))?,
                }
                used.doubt
                    .iter()
                    .try_for_each(|doubt| writeln!(f, "    Could not tell who uses it: {doubt}."))?;
                used.evidence.iter().try_for_each(|entry| writeln!(f, "    {entry}"))?;
            }
            writeln!(f)?;
        }
        match (self.consumers.is_empty(), self.coverage.as_str()) {
            (_, "") => writeln!(f, "No API was found in this workspace."),
            (true, coverage) => writeln!(f, "No known consumer. {coverage}"),
            (false, coverage) => writeln!(f, "{coverage}"),
        }
    }
}
