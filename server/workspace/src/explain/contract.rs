//! The page on a change to an API: the assessment, the affected consumers, why it breaks and how to migrate.

use std::collections::HashSet;

use precedent_base::{
    Finding, RelPath, RulePage, short_id,
    words::{count, markdown_code, markdown_text, short_list, url_path},
};
use precedent_contracts::Analysis;
use precedent_explain::{
    Dossier, Evidence, Section, Topic, in_words,
    markdown::{bullets, prose},
};
use precedent_memory::{Fact, Facts, scrub};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Draft, rule};
use crate::{Context, Workspace};

const MOST_USES_SENT: usize = 6;
const MOST_USES_LISTED: usize = 12;
const LONGEST_LINE: usize = 160;

const NOT_KNOWN: &str = "No known consumer is affected. That is a lack of evidence and proves nothing: \
                         a client that was not seen here could still break.";
const FIND_OTHERS: &str = "1. Look for other callers in the API's access logs or gateway.\n\
                           2. Record them with `precedent api import`, `api link` or `api remember`, so that later changes count them.\n\
                           3. If you cannot rule them out, deprecate the old form for a release before it goes.";

/// The keys that an API finding and an analysis share in their JSON.
#[derive(Deserialize)]
struct Assessment {
    status: String,
    api: Option<String>,
    field: Option<String>,
    endpoints: Vec<String>,
    evidence: Vec<Use>,
}

#[derive(Deserialize)]
struct Use {
    app: String,
    path: Option<RelPath>,
    line: Option<u32>,
    confidence: String,
    how: String,
    seen: String,
    source: Option<String>,
}

struct Change<'a> {
    assessment: Assessment,
    rule: Option<RulePage>,
    title: &'a str,
    /// What the analyser said beyond the title: the next step, or what it looked at.
    remark: &'a str,
    source: String,
    /// The id of the memory that records the assessment.
    recorded_as: Option<String>,
}

/// `None` for a finding that assesses no change.
pub(super) fn of_finding(context: &Context, finding: &Finding) -> Option<Dossier> {
    let change = Change {
        assessment: serde_json::from_value(Value::Object(finding.details.clone())).ok()?,
        rule: rule::page_named(&finding.rule),
        title: &finding.message,
        remark: finding.help.as_deref().unwrap_or_default(),
        source: finding.location.place(),
        recorded_as: None,
    };
    Some(change.dossier(context))
}

impl Workspace {
    pub fn draft_analysis(&self, analysis: &Analysis) -> anyhow::Result<Draft> {
        let context = &self.context;
        let is_it = |fact: &Fact| fact.data["change"] == *scrub(&analysis.change);
        let change = Change {
            assessment: serde_json::from_value(json!(analysis))?,
            rule: analysis.rule.and_then(rule::page_named),
            title: &analysis.change,
            remark: &format!(
                "{} {}",
                analysis.explanation,
                analysis.migration.as_deref().unwrap_or_default()
            ),
            source: "api analyze".to_owned(),
            recorded_as: remembered(context, "analysis").into_iter().find(is_it).map(|fact| fact.id),
        };
        let mut dossier = change.dossier(context);
        // It changes with each run, so as evidence it would keep an explanation from being reused.
        let earlier = analysis.earlier.as_ref().map(|earlier| prose(&earlier.to_string()));
        dossier.sections.extend(earlier.map(|body| Section::Fixed { heading: "The last analysis", body }));
        let key = short_id(&["analysis", &analysis.change.to_lowercase()], 12);
        let draft = Draft::new(context, dossier, format!("api analyze \"{}\"", analysis.change), Some(key));
        Ok(if analysis.api.is_none() {
            draft.without_model("the change could not be identified")
        } else {
            draft
        })
    }
}

/// The page is worth having without the memory's ids.
fn remembered(context: &Context, kind: &str) -> Vec<Fact> {
    context.memory.read(|db| db.current_facts(kind, "")).unwrap_or_default()
}

impl Change<'_> {
    fn dossier(&self, context: &Context) -> Dossier {
        let Assessment { status, endpoints, evidence: uses, .. } = &self.assessment;
        // Each application's first line comes before any second one, so that a cut leaves out the least.
        let mut seen = HashSet::new();
        let (firsts, rest): (Vec<_>, Vec<_>) = uses.iter().partition(|it| seen.insert(&it.app));
        let consumers: Vec<_> = firsts.iter().map(|it| it.app.clone()).collect();
        let listed: Vec<_> = firsts.into_iter().chain(rest).take(MOST_USES_LISTED).collect();

        let topic = Topic::Contract { status: status.clone(), consumers: consumers.clone() };
        let mut dossier = Dossier::new(topic, self.title);
        let summary = format!(
            "The assessment: {status}\n{}\nEndpoints: {}\nConsumers: {}",
            self.remark.trim(),
            short_list(endpoints, 4),
            if consumers.is_empty() {
                "none known".to_owned()
            } else {
                short_list(&consumers, MOST_USES_SENT)
            }
        );
        let assessment = Evidence::observed("assessment", &summary, &self.source);
        dossier.add(Evidence { id: self.recorded_as.clone(), ..assessment });
        let dependencies = remembered(context, "dependency");
        for it in listed.iter().take(MOST_USES_SENT) {
            let text = format!("{}\n{}", self.sentence(it), self.code(context, it));
            let fact = dependencies
                .iter()
                .filter(|fact| self.is_about(fact, it))
                .max_by_key(|fact| fact.source == it.place());
            let (id, date) = fact.map(|fact| (fact.id.clone(), fact.valid_from)).unzip();
            dossier.add(Evidence {
                id,
                date,
                ..Evidence::observed("dependency", text.trim_end(), &it.place())
            });
        }
        let others = dependencies.iter().filter_map(|fact| fact.data["consumer"].as_str());
        dossier.known_names = others.collect::<HashSet<_>>().into_iter().map(str::to_owned).collect();
        dossier.sections = self.sections(context, &listed);
        dossier
    }

    fn sections(&self, context: &Context, listed: &[&Use]) -> Vec<Section> {
        let Assessment { status, endpoints, evidence: uses, .. } = &self.assessment;
        let mut assessment = format!("**{}.** {}", in_words(status), prose(self.remark));
        if !endpoints.is_empty() {
            let endpoints: Vec<_> = endpoints.iter().map(|endpoint| markdown_code(endpoint)).collect();
            assessment += &format!("\n\nIt concerns {}.", short_list(&endpoints, 6));
        }
        let mut sections = vec![Section::Fixed { heading: "Assessment", body: assessment }];
        let Some(rule) = self.rule else { return sections };
        if uses.is_empty() {
            sections.push(Section::Fixed { heading: "Affected consumers", body: NOT_KNOWN.to_owned() });
            sections.push(Section::Why { heading: "What could break", body: rule.why.to_owned() });
            sections.push(Section::Next { heading: "How to migrate", body: FIND_OTHERS.to_owned() });
            return sections;
        }
        let unlisted = uses.len() - listed.len();
        let more = (unlisted > 0)
            .then(|| format!("and {}: see `precedent api consumers`", count(unlisted, "more place")));
        let of_app = |app: &&String| {
            let lines = listed
                .iter()
                .filter(|it| it.app == **app)
                .map(|it| format!("\n  - {}", self.consumer_line(context, it)));
            format!("**{}**{}", prose(app), String::from_iter(lines))
        };
        let mut seen = HashSet::new();
        let apps = Vec::from_iter(listed.iter().map(|it| &it.app).filter(|app| seen.insert(*app)));
        let lines = apps.iter().map(of_app).chain(more);
        let mut told = HashSet::new();
        let effects = listed
            .iter()
            .filter_map(|it| self.effect(context, it))
            .filter(|effect| told.insert(effect.clone()));
        let why = [rule.why.to_owned()].into_iter().chain(effects.take(3)).collect::<Vec<_>>().join(" ");
        sections.push(Section::Fixed { heading: "Affected consumers", body: bullets(lines) });
        sections.push(Section::Why { heading: "Why it breaks", body: why });
        sections.push(Section::Next { heading: "How to migrate", body: rule.numbered_steps() });
        sections
    }

    fn is_about(&self, fact: &Fact, it: &Use) -> bool {
        let Assessment { api, field, .. } = &self.assessment;
        let path = fact.data["path"].as_array().map_or(&[][..], Vec::as_slice);
        let is_the_field = match field {
            Some(field) if it.how != "calls" => path.iter().any(|part| part == field),
            _ => path.is_empty(),
        };
        fact.data["consumer"] == it.app
            && is_the_field
            && api.as_ref().is_some_and(|api| fact.text.ends_with(api))
    }

    fn sentence(&self, it: &Use) -> String {
        let thing = self.assessment.field.as_deref().filter(|_| it.how != "calls");
        let verb = match (&*it.how, &*it.confidence) {
            ("declares", _) => "is declared to use",
            ("calls", "possible") => "may call",
            ("sends", "possible") => "may send",
            (_, "possible") => "may read",
            ("forwards", _) => "passes on",
            (how, _) => how,
        };
        format!("{} {verb} {}", it.app, thing.map_or("the endpoint".to_owned(), markdown_code))
    }

    fn consumer_line(&self, context: &Context, it: &Use) -> String {
        let (sentence, code) =
            (prose(self.sentence(it)[it.app.len()..].trim_start()), self.code(context, it));
        let link = |(path, line): (&RelPath, u32)| {
            format!(" at [{}:{line}](./{}#L{line})", markdown_text(path.name()), url_path(path.as_str()))
        };
        let place = it.path.as_ref().zip(it.line).map(link).unwrap_or_default();
        let place = it.source.as_ref().map_or(place, |source| format!(", according to {}", prose(source)));
        let code = if code.is_empty() { code } else { format!(": {}", markdown_code(&code)) };
        format!("{sentence}{place} ({}, seen {}){code}", it.confidence, it.seen)
    }

    /// Empty where the line is gone. For a deploy order, it is a line of the base revision.
    fn code(&self, context: &Context, it: &Use) -> String {
        let is_current = self.rule.is_some_and(|rule| rule.name != "api/deploy-order");
        let read = |(path, line): (&RelPath, u32)| {
            context.root.relative(&context.root.absolute(path))?;
            context.with_document(path, |text| {
                scrub(text.line(line - 1)).trim().chars().take(LONGEST_LINE).collect()
            })
        };
        it.path.as_ref().zip(it.line).filter(|_| is_current).and_then(read).unwrap_or_default()
    }

    /// What a missing field does at this line, where its form shows that.
    fn effect(&self, context: &Context, it: &Use) -> Option<String> {
        self.rule.filter(|rule| matches!(rule.name, "api/removed-field" | "api/renamed-field"))?;
        let (field, code) = (self.assessment.field.as_ref()?, self.code(context, it).replace('\'', "\""));
        let effect = match (&*it.how, it.path.as_ref()?.extension()) {
            _ if it.confidence == "possible" => return None,
            ("requires", _) => "the whole response fails its model's validation",
            ("forwards", _) => "the gap is passed on to its own clients",
            (_, "py") if code.contains(&format!("[\"{field}\"]")) => "the look-up raises `KeyError`",
            (_, "py") if code.contains(&format!(".get(\"{field}\"")) => "`get` quietly gives its default",
            (_, "java") => "the value quietly becomes `null` or its default",
            (_, "js" | "jsx" | "ts" | "tsx" | "vue") => "the value quietly becomes `undefined`",
            _ => return None,
        };
        Some(format!("In {}, {effect}.", prose(&it.app)))
    }
}

impl Use {
    fn place(&self) -> String {
        self.path
            .as_ref()
            .zip(self.line)
            .map_or(self.source.clone().unwrap_or("api remember".to_owned()), |(path, line)| {
                format!("{path}:{line}")
            })
    }
}
