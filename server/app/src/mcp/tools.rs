//! The tools. None takes a path, runs code, edits a file or calls a model.

use std::fmt::Write;

use anyhow::{Context as _, ensure};
use precedent_base::{Severity, text::truncated, words::terminal_text};
use precedent_workspace::{Workspace, api::ListFilter};
use rmcp::model::ToolAnnotations;
use serde_json::{Map, Value, json};

const PAGE_LINES: usize = 50;
const LONGEST_LINE: usize = 600;
const MOST_EVIDENCE: usize = 5;

pub(super) struct Tool {
    pub(super) name: &'static str,
    description: &'static str,
    /// Each is a text, with what it means.
    required: &'static [(&'static str, &'static str)],
    optional: &'static [(&'static str, &'static str)],
    /// It adds to Precedent's own memory.
    remembers: bool,
    run: fn(&mut Workspace, &Arguments<'_>) -> anyhow::Result<String>,
}

struct Arguments<'a>(&'a Value);

impl Arguments<'_> {
    fn get(&self, name: &str) -> Option<&str> {
        self.0[name].as_str().filter(|text| !text.trim().is_empty())
    }

    fn need(&self, name: &str) -> anyhow::Result<&str> {
        self.get(name).with_context(|| format!("`{name}` is needed, as a text"))
    }
}

const API: (&str, &str) = ("api", "An API's name or folder, as list_apis gives it");
const FIELD: (&str, &str) = ("field", "Such as description or Course.description");

pub(super) static ALL: [Tool; 6] = [
    Tool {
        name: "check_changes",
        description: "Compares the saved files' HTTP APIs with the default branch, and lists who each change breaks, with file and line.",
        required: &[],
        optional: &[],
        remembers: false,
        run: check,
    },
    Tool {
        name: "analyze_change",
        description: "Says who one API change would break, before it is made: POTENTIALLY_BREAKING, UNKNOWN (could not tell) or NO_KNOWN_IMPACT.",
        required: &[(
            "change",
            "Such as \"remove description from Course API\", \"rename Course.title to name\" or \"remove GET /courses/{id}\"",
        )],
        optional: &[],
        remembers: true,
        run: |workspace, given| Ok(workspace.analyze_change(given.need("change")?)?.to_string()),
    },
    Tool {
        name: "find_consumers",
        description: "Lists the lines that are known to use an API or one of its fields. An empty list does not clear a change: ask analyze_change.",
        required: &[API],
        optional: &[FIELD],
        remembers: false,
        run: |workspace, given| {
            Ok(workspace.consumers(Some(given.need("api")?), given.get("field"))?.to_string())
        },
    },
    Tool {
        name: "list_apis",
        description: "Lists the APIs. With an api or a match, lists endpoints and fields with their file, line and users.",
        required: &[],
        optional: &[API, ("match", "Words that an endpoint's or a field's name must hold")],
        remembers: false,
        run: list,
    },
    Tool {
        name: "remember_dependency",
        description: "Records that an application whose code is not here uses a field, so that later changes count it. Only on the user's word.",
        required: &[("app", "The application that uses the field"), API, FIELD],
        optional: &[],
        remembers: true,
        run: |workspace, given| {
            Ok(workspace
                .remember_dependency(given.need("app")?, given.need("api")?, given.need("field")?)?
                .to_string())
        },
    },
    Tool {
        name: "recall",
        description: "Searches what Precedent remembers of this workspace: dependencies, earlier analyses and promises.",
        required: &[("query", "Some words")],
        optional: &[],
        remembers: false,
        run: |workspace, given| Ok(workspace.recall(given.need("query")?, PAGE_LINES / 2)?.to_string()),
    },
];

impl Tool {
    pub(super) fn listing(&self) -> rmcp::model::Tool {
        let texts =
            self.required.iter().chain(self.optional).map(|&(name, meaning)| {
                (name.to_owned(), json!({ "type": "string", "description": meaning }))
            });
        let page =
            ("page".to_owned(), json!({ "type": "integer", "minimum": 1, "description": "Of a long reply" }));
        let required = self.required.iter().map(|&(name, _)| name).collect();
        let schema = [
            ("type", json!("object")),
            ("properties", texts.chain([page]).collect()),
            ("required", required),
        ];
        rmcp::model::Tool::new(
            self.name,
            self.description,
            Map::from_iter(schema.map(|(key, value)| (key.to_owned(), value))),
        )
        .with_annotations(
            ToolAnnotations::new().read_only(!self.remembers).destructive(false).open_world(false),
        )
    }

    pub(super) fn answer(&self, workspace: &mut Workspace, arguments: &Value) -> anyhow::Result<String> {
        let page = if arguments["page"].is_null() {
            1
        } else {
            arguments["page"].as_u64().context("`page` is a number from 1")? as usize
        };
        let text = terminal_text(&(self.run)(workspace, &Arguments(arguments))?);
        let lines = Vec::from_iter(
            text.lines().filter(|line| !line.is_empty()).map(|line| truncated(line, LONGEST_LINE)),
        );
        let pages = lines.len().div_ceil(PAGE_LINES).max(1);
        ensure!((1..=pages).contains(&page), "there is no page {page}: the last is {pages}");
        let shown = lines.chunks(PAGE_LINES).nth(page - 1).unwrap_or_default().join("\n");
        Ok(if page < pages {
            format!("{shown}\nPage {page} of {pages}. Call again with page {} for more.", page + 1)
        } else {
            shown
        })
    }
}

fn check(workspace: &mut Workspace, _: &Arguments<'_>) -> anyhow::Result<String> {
    let (mut report, (_, gaps), mut text) =
        (workspace.api_report(), workspace.completeness(&[]), String::new());
    report.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    gaps.iter().try_for_each(|gap| writeln!(text, "INCOMPLETE: {gap}"))?;
    let of_status = |wanted: &str| {
        report
            .findings
            .iter()
            .filter(|it| it.details.get("status").is_some_and(|status| status == wanted))
            .count()
    };
    let stopping = report.findings.iter().filter(|it| it.severity >= Severity::Warning).count();
    writeln!(
        text,
        "Findings: {}. To fix or waive: {stopping}. Could not tell: {}.",
        report.findings.len(),
        of_status("UNKNOWN")
    )?;
    for finding in &report.findings {
        let status = finding.details.get("status").and_then(Value::as_str).unwrap_or(finding.severity.name());
        writeln!(text, "{status} {} {}: {}", finding.rule, finding.location.place(), finding.message)?;
        finding
            .related
            .iter()
            .take(MOST_EVIDENCE)
            .try_for_each(|it| writeln!(text, "  {}: {}", it.location.place(), it.message))?;
        finding.help.iter().try_for_each(|help| writeln!(text, "  {help}"))?;
    }
    Ok(text + &report.coverage.join(" "))
}

fn list(workspace: &mut Workspace, given: &Arguments<'_>) -> anyhow::Result<String> {
    let [api, matching] = ["api", "match"].map(|name| given.get(name).map(str::to_owned));
    let is_overview = api.is_none() && matching.is_none();
    let (list, mut text) = (
        workspace.list_apis(&ListFilter {
            api,
            matching,
            without_fields: is_overview,
            ..ListFilter::default()
        })?,
        String::new(),
    );
    for api in &list.apis {
        writeln!(text, "{} ({}): {} endpoints", api.name, api.folder, api.endpoints.len())?;
        let endpoints = api.endpoints.iter().map(|it| (it.endpoint.clone(), &it.location, &it.evidence));
        let fields =
            api.fields.iter().map(|it| (format!("{}.{}", it.owner, it.field), &it.location, &it.evidence));
        for (name, at, evidence) in endpoints.chain(fields).filter(|_| !is_overview) {
            let users = std::collections::BTreeSet::from_iter(evidence.iter().map(|it| it.app.as_str()));
            let users =
                if users.is_empty() { "no use traced".to_owned() } else { Vec::from_iter(users).join(", ") };
            writeln!(text, "  {name} at {}: {users}", at.place())?;
        }
    }
    Ok(if list.apis.is_empty() {
        "No API was found in this workspace.".to_owned()
    } else {
        text + &list.coverage
    })
}
