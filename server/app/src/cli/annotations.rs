//! Findings for a pull request: as SARIF 2.1.0, as GitHub's workflow commands, or as a comment.

use std::collections::BTreeSet;

use precedent_base::words::{count, markdown_code, terminal_text, url_path};
use precedent_workspace::explain::{prose, rule_page};
use serde::Deserialize;
use serde_json::{Value, json};

/// A comment holds at most 65,536 characters.
const MOST_FINDINGS: usize = 25;
const MOST_EVIDENCE: usize = 10;

/// A finding or a change, read from its JSON.
#[derive(Deserialize)]
struct Annotation {
    id: String,
    rule: String,
    severity: String,
    message: String,
    help: Option<String>,
    #[serde(flatten)]
    place: Place,
    #[serde(default)]
    related: Vec<Related>,
}

#[derive(Deserialize)]
struct Related {
    message: String,
    #[serde(flatten)]
    place: Place,
}

#[derive(Deserialize)]
struct Place {
    path: String,
    line: u32,
    column: Option<u32>,
    end_line: Option<u32>,
    end_column: Option<u32>,
    /// Where a code host shows it.
    #[serde(skip)]
    address: Option<String>,
}

pub(super) struct Annotations {
    all: Vec<Annotation>,
    /// What is said of the run as a whole.
    remarks: Vec<String>,
    /// Why it was incomplete.
    error: Option<String>,
}

impl Annotations {
    /// `from_top` gives a path as the top of the repository sees it, which is how code hosts want it.
    pub(super) fn new(
        findings: &Value,
        remarks: Vec<String>,
        error: Option<String>,
        from_top: impl Fn(&str) -> String,
    ) -> anyhow::Result<Self> {
        let mut all = Vec::<Annotation>::deserialize(findings)?;
        for annotation in &mut all {
            for place in annotation.related.iter_mut().map(|it| &mut it.place).chain([&mut annotation.place])
            {
                place.path = from_top(&place.path);
            }
        }
        Ok(Self { all, remarks, error })
    }

    /// For as many places as are shown.
    pub(super) fn add_addresses(&mut self, address: impl Fn(&str, u32) -> Option<String>) {
        self.all.sort_by_key(|it| !it.stops());
        for annotation in self.all.iter_mut().take(MOST_FINDINGS) {
            for place in annotation
                .related
                .iter_mut()
                .take(MOST_EVIDENCE)
                .map(|it| &mut it.place)
                .chain([&mut annotation.place])
            {
                place.address = address(&place.path, place.line);
            }
        }
    }

    pub(super) fn markdown(&self) -> String {
        let stopping = self.all.iter().filter(|it| it.stops()).count();
        let verdict = match (stopping, self.all.len()) {
            _ if self.error.is_some() => "the check is incomplete".to_owned(),
            (_, 0) => "no findings".to_owned(),
            (0, others) => format!("{} to look at", count(others, "remark")),
            _ => format!("{} to fix or waive", count(stopping, "finding")),
        };
        let mut blocks = vec![format!("### Precedent: {verdict}")];
        blocks.extend(self.error.iter().map(|error| format!("> {}", as_text(error))));
        for it in self.all.iter().take(MOST_FINDINGS) {
            let head = format!(
                "**{}** {} at {}\\\n{}\n",
                it.severity,
                markdown_code(&it.rule),
                it.place.markdown(),
                as_text(&it.message)
            );
            let evidence = it
                .related
                .iter()
                .take(MOST_EVIDENCE / 2)
                .map(|it| format!("\n- {}: {}", it.place.markdown(), as_text(&it.message)));
            let rest = it.related.len().saturating_sub(MOST_EVIDENCE / 2);
            blocks.push(
                head + &String::from_iter(evidence.chain((rest > 0).then(|| format!("\n- and {rest} more")))),
            );
            blocks.push(format!(
                "{} Its id is {}.",
                as_text(it.help.as_deref().unwrap_or_default()),
                markdown_code(&it.id)
            ));
        }
        blocks.extend(
            self.all.len().checked_sub(MOST_FINDINGS + 1).map(|rest| format!("And {} more.", rest + 1)),
        );
        let remarks = String::from_iter(
            self.remarks.iter().rev().take(MOST_EVIDENCE).map(|it| format!("- {}\n", as_text(it))),
        );
        blocks.extend(
            (!remarks.is_empty())
                .then(|| format!("<details><summary>What was looked at</summary>\n\n{remarks}\n</details>")),
        );
        Vec::from_iter(blocks.iter().map(|block| block.trim())).join("\n\n") + "\n"
    }

    pub(super) fn sarif(&self) -> Value {
        let rules = Vec::from_iter(self.all.iter().map(|it| it.rule.as_str()).collect::<BTreeSet<_>>());
        let describe = |rule: &&str| {
            let Some(page) = rule_page(rule) else { return json!({ "id": rule }) };
            let text = without_placeholders(&page.text);
            json!({
                "id": rule,
                "shortDescription": { "text": without_placeholders(&page.title) },
                "fullDescription": { "text": without_placeholders(&page.summary) },
                "help": { "text": text, "markdown": text },
            })
        };
        let result = |it: &Annotation| {
            let related = (1..).zip(&it.related).map(|(id, related)| {
                json!({ "id": id, "physicalLocation": related.place.sarif(), "message": sarif_message(&related.message) })
            });
            json!({
                "ruleId": it.rule,
                "ruleIndex": rules.iter().position(|rule| *rule == it.rule),
                "level": if it.stops() { &it.severity } else { "note" },
                "message": sarif_message(&it.text()),
                "locations": [{ "physicalLocation": it.place.sarif() }],
                "relatedLocations": Vec::from_iter(related),
                // GitHub tells alerts apart by the second alone.
                "partialFingerprints": { "precedentId/v1": it.id, "primaryLocationLineHash": format!("{}:1", it.id) },
            })
        };
        let remarks =
            self.remarks.iter().map(|remark| json!({ "level": "note", "message": sarif_message(remark) }));
        let error =
            self.error.iter().map(|error| json!({ "level": "error", "message": sarif_message(error) }));
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": { "name": "Precedent", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules.iter().map(describe)) } },
                "invocations": [{ "executionSuccessful": self.error.is_none(), "toolExecutionNotifications": Vec::from_iter(remarks.chain(error)) }],
                "columnKind": "unicodeCodePoints",
                "results": Vec::from_iter(self.all.iter().map(result)),
            }],
        })
    }

    pub(super) fn github(&self) -> String {
        let annotation = |it: &Annotation| {
            let level = if it.stops() { &it.severity } else { "notice" };
            let Place { path, line, column, end_line, end_column, .. } = &it.place;
            let mut properties =
                format!("title={},file={},line={line}", github_property(&it.rule), github_property(path));
            // GitHub takes columns only within one line.
            if let Some((column, end)) = column.zip(*end_column).filter(|_| *end_line == Some(*line)) {
                properties += &format!(",col={column},endColumn={end}");
            }
            format!("::{level} {properties}::{}\n", github_data(&it.text()))
        };
        let remarks =
            self.remarks.iter().map(|remark| format!("::notice title=Precedent::{}\n", github_data(remark)));
        let error =
            self.error.iter().map(|error| format!("::error title=Precedent::{}\n", github_data(error)));
        self.all.iter().map(annotation).chain(remarks).chain(error).collect()
    }
}

impl Annotation {
    fn stops(&self) -> bool {
        matches!(&*self.severity, "error" | "warning")
    }

    /// With its evidence, since a pull request cannot show a line of another repository.
    fn text(&self) -> String {
        let evidence = self.related.iter().take(MOST_EVIDENCE).map(|Related { message, place }| {
            match (&place.path, place.line) == (&self.place.path, self.place.line) {
                true => message.clone(),
                false => format!(
                    "{}:{}: {message} {}",
                    place.path,
                    place.line,
                    place.address.as_deref().unwrap_or_default()
                )
                .trim_end()
                .to_owned(),
            }
        });
        let lines = [self.message.clone()].into_iter().chain(evidence).chain(self.help.clone());
        Vec::from_iter(lines.chain([format!("id: {}", self.id)])).join("\n")
    }
}

impl Place {
    fn markdown(&self) -> String {
        let place = markdown_code(&format!("{}:{}", self.path, self.line));
        self.address.as_ref().map_or(place.clone(), |address| format!("[{place}]({address})"))
    }

    fn sarif(&self) -> Value {
        let parts = [
            ("startLine", Some(self.line)),
            ("startColumn", self.column),
            ("endLine", self.end_line),
            ("endColumn", self.end_column),
        ];
        let region: serde_json::Map<_, _> =
            parts.into_iter().filter_map(|(key, value)| Some((key.to_owned(), json!(value?)))).collect();
        let uri = url_path(&self.path);
        json!({ "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" }, "region": region })
    }
}

/// A code host turns `@name` and `#1` into links even when they are escaped, but not with a joiner after the sign.
fn as_text(text: &str) -> String {
    prose(text).replace('@', "@\u{2060}").replace('#', "#\u{2060}")
}

/// Brackets would make a link.
fn sarif_message(text: &str) -> Value {
    json!({ "text": without_placeholders(text).replace('[', "\\[").replace(']', "\\]") })
}

/// SARIF 2.1.0, section 3.11.5, wants a brace doubled in every message.
fn without_placeholders(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn github_data(text: &str) -> String {
    terminal_text(text).replace('%', "%25").replace('\n', "%0A")
}

fn github_property(text: &str) -> String {
    github_data(text).replace(':', "%3A").replace(',', "%2C")
}
