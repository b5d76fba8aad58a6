//! The APIs view: what is about to break, then each API's fields and endpoints with their users.

use precedent_base::{Finding, Severity, words};
use precedent_contracts::{Api, ApiEndpoint, ApiField, Confidence, Evidence};
use serde_json::json;

use super::{Field, Row};
use crate::{Command, Feature, Workspace, explain::EXPLAIN_COMMAND};

/// With more APIs or types than this, they start closed.
const FEW: usize = 3;
const MOST_USES: usize = 20;

pub(super) fn rows(workspace: &mut Workspace) -> anyhow::Result<Vec<Row>> {
    if workspace.is_lone() {
        return Ok(Vec::new());
    }
    let apis = workspace.list_apis(&Default::default())?.apis;
    let findings = workspace.features.api.report(&workspace.context).map(|report| &report.findings[..]);
    let breaks = findings.unwrap_or_default().iter().filter(|finding| finding.severity > Severity::Hint);
    let api_rows = apis.iter().map(|api| api_row(api, apis.len() <= FEW));
    Ok(breaks.map(finding_row).chain(api_rows).collect())
}

fn finding_row(finding: &Finding) -> Row {
    let arguments = json!({ "id": finding.id });
    Row {
        label: finding.message.clone(),
        tooltip: [Some(&finding.message), finding.help.as_ref()]
            .into_iter()
            .flatten()
            .cloned()
            .collect::<Vec<_>>()
            .join("\n\n"),
        icon: if finding.severity >= Severity::Warning { "warning" } else { "info" },
        location: Some(finding.location.clone()),
        details: Some(Command { title: "Explain".to_owned(), name: EXPLAIN_COMMAND, arguments }),
        ..Row::default()
    }
}

fn api_row(api: &Api, expanded: bool) -> Row {
    let mut fields = Vec::from_iter(&api.fields);
    fields.sort_by_key(|field| (&field.owner, &field.location));
    let types: Vec<_> = fields.chunk_by(|a, b| a.owner == b.owner).collect();
    let type_row = |fields: &&[&ApiField]| Row {
        label: fields[0].owner.clone(),
        description: format!(
            "{} of {} used",
            fields.iter().filter(|it| !it.evidence.is_empty()).count(),
            fields.len()
        ),
        icon: "symbol-class",
        location: Some(fields[0].location.clone()),
        expanded: types.len() <= FEW,
        children: fields.iter().map(|field| field_row(api, field)).collect(),
        ..Row::default()
    };
    let location = api.endpoints.first().map(|endpoint| endpoint.location.clone());
    let endpoints = Row {
        label: "Endpoints".to_owned(),
        description: api.endpoints.len().to_string(),
        icon: "globe",
        location: location.clone(),
        children: api.endpoints.iter().map(endpoint_row).collect(),
        ..Row::default()
    };
    Row {
        label: api.name.clone(),
        description: api.folder.clone(),
        icon: "plug",
        location,
        expanded,
        children: types.iter().map(type_row).chain([endpoints]).collect(),
        ..Row::default()
    }
}

fn field_row(api: &Api, field: &ApiField) -> Row {
    let name = format!("{}.{}", field.owner, field.field);
    let ty = if field.ty.is_empty() { String::new() } else { format!(": {}", field.ty) };
    let deprecated = if field.deprecated { " (deprecated)" } else { "" };
    Row {
        label: format!("{}{deprecated}", field.field),
        tooltip: format!("{name}{ty}\nReturned by {}", words::short_list(&field.endpoints, 6)),
        icon: "symbol-field",
        location: Some(field.location.clone()),
        field: Some(Field { api: api.name.clone(), field: name }),
        ..used_by(&field.evidence)
    }
}

fn endpoint_row(endpoint: &ApiEndpoint) -> Row {
    let location = Some(endpoint.location.clone());
    Row { label: endpoint.endpoint.clone(), icon: "symbol-method", location, ..used_by(&endpoint.evidence) }
}

fn used_by(evidence: &[Evidence]) -> Row {
    let mut apps = Vec::from_iter(evidence.iter().map(|entry| &entry.app));
    apps.sort();
    apps.dedup();
    let use_row = |entry: &Evidence| Row {
        label: entry.app.clone(),
        description: match (&entry.location, entry.confidence) {
            (Some(at), Confidence::Possible) => format!("possibly at {}:{}", at.path.name(), at.line()),
            (Some(at), _) => format!("{}:{}", at.path.name(), at.line()),
            (None, _) => format!("declared on {}", entry.seen),
        },
        tooltip: entry.to_string(),
        icon: "arrow-small-right",
        location: entry.location.clone(),
        ..Row::default()
    };
    let description = if apps.is_empty() { "no use traced".to_owned() } else { words::short_list(&apps, 3) };
    let (shown, others) = evidence.split_at(evidence.len().min(MOST_USES));
    let more = others.first().map(|_| Row {
        label: format!("and {} more", others.len()),
        tooltip: "Find All References on the declaration lists every use.".to_owned(),
        icon: "ellipsis",
        ..Row::default()
    });
    Row { description, children: shown.iter().map(use_row).chain(more).collect(), ..Row::default() }
}
