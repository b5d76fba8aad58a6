//! `api analyze`: who a change would break, before anyone makes it.

use std::{collections::BTreeMap, fmt};

use api_model::{
    compare::{Aspect, ChangeKind},
    url::{route_path, segments},
    usage::Confidence,
};
use precedent_base::{Date, RelPath, Severity, words};
use precedent_memory::{Facts, Memory, NewFact};
use serde::{Deserialize, Serialize};

use super::{
    lookup::not_found,
    phrase::{self, Action, Phrase},
};
use crate::{
    Contracts, Error, Used,
    apps::App,
    catalog::callers,
    dependency::Evidence,
    doubts::Doubt,
    report::{Status, migration_step},
};

const KIND: &str = "analysis";
const NO_CHANGE: &str = "That names no change that Precedent can check. Try \"remove FIELD from API\", \"rename FIELD to NAME\", \"change FIELD to a string\", \"remove GET /path\", \"add a required field NAME to POST /path\" or \"rename the query parameter NAME\".";

#[derive(Clone, Debug, Serialize)]
pub struct Analysis {
    pub status: Status,
    pub change: String,
    /// The rule that `check` would report it under.
    pub rule: Option<&'static str>,
    pub api: Option<String>,
    pub field: Option<String>,
    pub endpoints: Vec<String>,
    pub evidence: Vec<Evidence>,
    pub explanation: String,
    pub migration: Option<String>,
    /// What a misspelt or ambiguous name may have meant.
    pub candidates: Vec<String>,
    pub earlier: Option<Earlier>,
    /// It is about a part of the request.
    #[serde(skip)]
    pub is_taken: bool,
}

/// The last analysis of the same field or endpoint.
#[derive(Clone, Debug, Serialize)]
pub struct Earlier {
    pub date: Date,
    pub change: String,
    pub status: Status,
    pub new_consumers: Vec<String>,
    pub former_consumers: Vec<String>,
}

/// The data of an `analysis` fact.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Recorded {
    date: Date,
    change: String,
    status: Status,
    consumers: Vec<String>,
}

pub(crate) fn load_analyses(memory: &Memory) -> precedent_memory::Result<BTreeMap<String, Recorded>> {
    Ok(memory
        .read(|db| db.current_facts(KIND, ""))?
        .into_iter()
        .filter_map(|fact| Some((fact.key.clone(), fact.data_as()?)))
        .collect())
}

/// The field or endpoint that a phrase is about.
pub(super) struct Subject {
    pub(super) api: usize,
    /// `Course.description`, or the endpoints' labels.
    pub(super) key: String,
    pub(super) field: Option<String>,
    pub(super) endpoints: Vec<String>,
    pub(super) evidence: Vec<Evidence>,
    /// Why it cannot be cleared, where nothing is known to use it.
    pub(super) doubt: Option<Doubt>,
    /// What a consumer would depend on, in words.
    pub(super) thing: String,
    pub(super) is_taken: bool,
}

impl Contracts {
    /// A change that cannot be identified is a result, with the status `UNKNOWN`.
    pub fn analyze(&mut self, change: &str, memory: &Memory, today: Date) -> Result<Analysis, Error> {
        let coverage = self.recall_whole_history().coverage.clone();
        let change = change.trim().to_owned();
        let mut analysis = Analysis {
            status: Status::Unknown,
            change,
            rule: None,
            api: None,
            field: None,
            endpoints: Vec::new(),
            evidence: Vec::new(),
            explanation: String::new(),
            migration: None,
            candidates: Vec::new(),
            earlier: None,
            is_taken: false,
        };
        let phrase = phrase::parse(&analysis.change);
        let topic = phrase::parse_topic(&analysis.change);
        let is_about_status = topic.as_ref().is_some_and(|it| it.topic == phrase::Topic::Status);
        let topical = topic.map(|topic| self.topical_subject(&topic));
        let (is_topical, action) =
            (matches!(topical, Some(Ok(_))), phrase.as_ref().map(|phrase| phrase.action.clone()));
        // A field may be called "header" or "value", so the plain reading is tried too.
        let found = match (topical, phrase) {
            (Some(Ok((subject, kind))), _) => Ok((self.now.apps[subject.api].clone(), subject, kind)),
            (Some(Err(error)), Some(phrase)) if phrase.action != Action::Add && !is_about_status => {
                self.plain_subject(&phrase).map_err(|_| error)
            }
            (Some(Err(error)), _) => Err(error),
            (None, Some(phrase)) if phrase.action == Action::Add => {
                let explanation = "A new response field, optional input or endpoint takes nothing from a consumer, unless that one rejects fields it does not know, which is not checked.".to_owned();
                return Ok(Analysis { status: Status::NoKnownImpact, explanation, ..analysis });
            }
            (None, Some(phrase)) => self.plain_subject(&phrase),
            (None, None) => Err(not_found(NO_CHANGE.to_owned(), Vec::new(), Vec::new())),
        };
        let (api, mut subject, kind) = match found {
            Ok(found) => found,
            Err(Error::NotFound { message, candidates }) => {
                return Ok(Analysis { explanation: message, candidates, ..analysis });
            }
            Err(other) => return Err(other),
        };
        let is_deprecation = !is_topical && action == Some(Action::Deprecate);
        let doubt = subject.doubt.take().filter(|_| subject.evidence.is_empty() && !is_deprecation);
        subject.evidence.extend(doubt.iter().flat_map(|doubt| Evidence::of(&doubt.dependencies)));
        let consumers = Evidence::apps(&subject.evidence);
        let thing = &subject.thing;
        analysis.rule = Some(kind.rule());
        if let Some(doubt) = doubt {
            let verb = if consumers.len() == 1 { "needs" } else { "need" };
            analysis.explanation = format!(
                "Could not tell whether {} {verb} {thing}: {}.",
                words::list(&consumers),
                doubt.reason
            );
        } else if consumers.is_empty() {
            analysis.status = Status::NoKnownImpact;
            analysis.explanation = if is_topical {
                format!("No known consumer of {} depends on {thing}. {coverage}", api.name)
            } else {
                format!("No known consumer uses {thing} of {}. {coverage}", api.name)
            };
        } else if is_deprecation {
            analysis.status = Status::NoKnownImpact;
            analysis.explanation = format!(
                "Deprecating {thing} changes nothing on the wire. Before it is removed, {} must stop using it.",
                words::list(&consumers)
            );
        } else {
            let is_sure = subject.evidence[0].confidence != Confidence::Possible;
            let verb = if !is_sure {
                "may depend"
            } else if consumers.len() == 1 {
                "depends"
            } else {
                "depend"
            };
            analysis.status = Status::PotentiallyBreaking;
            let who = words::list(&consumers);
            analysis.explanation = match (&kind, &subject.field) {
                (ChangeKind::NowRequired, Some(field)) => {
                    format!("{who} would not send {field} to {}.", api.name)
                }
                _ => {
                    format!("{who} {verb} on {thing} {} {}.", if is_topical { "in" } else { "of" }, api.name)
                }
            };
            let is_about_field = matches!(
                kind,
                ChangeKind::NowRequired | ChangeKind::Altered { aspect: Aspect::Nullability, .. }
            );
            let kept = subject.field.as_ref().filter(|_| is_about_field).unwrap_or(thing);
            analysis.migration = Some(migration_step(&kind, kept, &consumers));
        }
        analysis.earlier = self.earlier_analysis(&api.folder, &subject.key, &subject.evidence);

        let consumers = consumers.into_iter().map(str::to_owned).collect();
        let recorded =
            Recorded { date: today, change: analysis.change.clone(), status: analysis.status, consumers };
        let (key, text) = (
            format!("{}|{}", api.folder, subject.key),
            format!("\"{}\" was {}: {}", analysis.change, analysis.status, analysis.explanation),
        );
        let fact = NewFact {
            kind: KIND,
            key: &key,
            text: &text,
            data: serde_json::json!(recorded),
            source: "api analyze",
            valid_from: today,
        };
        // The answer matters more than the record of it.
        if let Err(trouble) = memory.write(|db| db.retain(fact, today)) {
            analysis.explanation += &format!(" This analysis was not remembered: {trouble}");
        }
        analysis.api = Some(api.name.clone());
        analysis.is_taken = subject.is_taken;
        self.analyses.insert(key, recorded);
        Ok(Analysis {
            field: subject.field,
            endpoints: subject.endpoints,
            evidence: subject.evidence,
            ..analysis
        })
    }

    fn plain_subject(&self, phrase: &Phrase) -> Result<(App, Subject, ChangeKind), Error> {
        let (api, subject) = match self.subject_of(phrase) {
            Ok(subject) => (self.now.apps[subject.api].clone(), subject),
            Err(error) => {
                let Used { api, field, evidence, .. } = self.unjoined_subject(phrase).ok_or(error)?;
                let (key, endpoints) = (field.clone().unwrap_or_default(), Vec::new());
                let api = App { folder: RelPath::new(&api), name: api, ..App::default() };
                (
                    api,
                    Subject {
                        api: 0,
                        thing: key.clone(),
                        is_taken: false,
                        key,
                        field,
                        endpoints,
                        evidence,
                        doubt: None,
                    },
                )
            }
        };
        let kind = kind_of(&phrase.action, subject.field.is_some());
        Ok((api, subject, kind))
    }

    pub(crate) fn earlier_analysis(
        &self,
        api: &RelPath,
        subject: &str,
        evidence: &[Evidence],
    ) -> Option<Earlier> {
        let (then, now) = (self.analyses.get(&format!("{api}|{subject}"))?, Evidence::apps(evidence));
        Some(Earlier {
            date: then.date,
            change: then.change.clone(),
            status: then.status,
            new_consumers: now
                .iter()
                .map(|&app| app.to_owned())
                .filter(|app| !then.consumers.contains(app))
                .collect(),
            former_consumers: then
                .consumers
                .iter()
                .filter(|app| !now.contains(&app.as_str()))
                .cloned()
                .collect(),
        })
    }

    pub(super) fn subject_of(&self, phrase: &Phrase) -> Result<Subject, Error> {
        let mut names = phrase.names.clone();
        // "Course API description" has no preposition between its two names.
        if let [only] = names.as_slice() {
            let splits = only
                .match_indices(' ')
                .flat_map(|(at, _)| [[&only[..at], &only[at + 1..]], [&only[at + 1..], &only[..at]]]);
            let split =
                splits.filter(|[api, _]| self.api_named(api).is_ok()).max_by_key(|[api, _]| api.len());
            if let Some([api, field]) = split.filter(|_| self.api_named(only).is_err()) {
                names = vec![field.to_owned(), api.to_owned()];
            }
        }
        let is_field = |name: &String| {
            phrase.endpoint.is_none()
                && phrase.names.len() == 1
                && self.fields_named(&self.providers(), name).is_ok()
        };
        let named = names.iter().rposition(|name| self.api_named(name).is_ok() && !is_field(name));
        let apis = match named.map(|at| names.remove(at)) {
            Some(name) => vec![self.api_named(&name)?],
            None => self.providers(),
        };
        if apis.is_empty() {
            return Err(not_found("No API was found in this workspace.".to_owned(), Vec::new(), Vec::new()));
        }
        if let Some((method, path)) = phrase.endpoint.as_ref().filter(|_| names.is_empty()) {
            return self.endpoint_subject(&apis, method.as_deref(), path);
        }
        if names.iter().any(|name| name.contains(" and ")) {
            return Err(not_found("Name one field at a time.".to_owned(), Vec::new(), Vec::new()));
        }
        let mut found = match names.as_slice() {
            [] => phrase.fillers.iter().find_map(|word| self.fields_named(&apis, word).ok()).ok_or_else(
                || {
                    not_found(
                        "That names no field. `precedent api list` shows them.".to_owned(),
                        Vec::new(),
                        Vec::new(),
                    )
                },
            )?,
            [field] => self
                .fields_named(&apis, field)
                .or_else(|error| self.fields_named(&apis, &field.replace(' ', ".")).map_err(|_| error))?,
            [first, second, ..] => match self
                .fields_named(&apis, &format!("{second}.{first}"))
                .or_else(|_| self.fields_named(&apis, &format!("{first}.{second}")))
            {
                Ok(found) => found,
                Err(_) if named.is_none() && !self.is_owner(&apis, second) => {
                    return self.api_named(second).and(Err(not_found(String::new(), Vec::new(), Vec::new())));
                }
                Err(_) => self.fields_named(&apis, &format!("{second}.{first}"))?,
            },
        };
        if let Some((method, path)) = &phrase.endpoint {
            let labels = self.endpoint_subject(&apis, method.as_deref(), path)?.endpoints;
            found.retain(|(_, declared, _)| labels.iter().any(|label| declared.endpoints.contains(label)));
        }
        self.require_one(&mut found, apis.len() > 1)?;
        match found.first() {
            Some((api, first, _)) => Ok(Subject {
                api: *api,
                key: first.qualified_name(),
                thing: first.field.name.to_string(),
                is_taken: false,
                doubt: {
                    let inquiries = self.inquiries();
                    inquiries.doubt_of_field(&inquiries.served_subject(
                        *api,
                        first.field.name,
                        first.field.owner,
                        None,
                    ))
                },
                field: Some(first.field.name.to_string()),
                endpoints: found.iter().flat_map(|(_, declared, _)| declared.endpoints.clone()).collect(),
                evidence: Evidence::of(
                    found.iter().flat_map(|(_, declared, _)| declared.dependencies.clone()),
                ),
            }),
            None => {
                Err(not_found("That endpoint does not return that field.".to_owned(), Vec::new(), Vec::new()))
            }
        }
    }

    fn is_owner(&self, apis: &[usize], name: &str) -> bool {
        apis.iter()
            .flat_map(|&app| self.fields_of(app, |field| field.owner.eq_ignore_ascii_case(name)))
            .any(|(declared, _)| declared.field.owner.eq_ignore_ascii_case(name))
    }

    pub(super) fn endpoint_subject(
        &self,
        apis: &[usize],
        method: Option<&str>,
        path: &str,
    ) -> Result<Subject, Error> {
        let all: Vec<_> = apis
            .iter()
            .flat_map(|&app| {
                self.now.analyses[app].surface.endpoints.iter().map(move |endpoint| (app, endpoint))
            })
            .collect();
        let wanted = segments(&route_path(path));
        let mut found: Vec<_> = all
            .iter()
            .filter(|(_, endpoint)| {
                segments(&endpoint.path).ends_with(&wanted)
                    && method.is_none_or(|method| endpoint.method == method)
            })
            .collect();
        if found.iter().any(|(_, endpoint)| segments(&endpoint.path) == wanted) {
            found.retain(|(_, endpoint)| segments(&endpoint.path) == wanted);
        }
        let label = |(app, endpoint): &(usize, &api_model::surface::Endpoint)| {
            if apis.len() > 1 {
                format!("{} in {}", endpoint.label(), self.now.apps[*app].name)
            } else {
                endpoint.label()
            }
        };
        match found.as_slice() {
            [(api, endpoint), rest @ ..]
                if rest.iter().all(|(app, other)| app == api && other.key == endpoint.key) =>
            {
                let evidence =
                    Evidence::of(callers(&self.dependencies_on(&self.now.apps[*api].folder), endpoint.key));
                Ok(Subject {
                    api: *api,
                    key: endpoint.label(),
                    thing: endpoint.label(),
                    is_taken: false,
                    field: None,
                    doubt: self.inquiries().doubt_of_endpoint(*api, endpoint.key),
                    endpoints: vec![endpoint.label()],
                    evidence,
                })
            }
            [] => {
                let near = words::near_misses(path, all.iter().map(|(_, endpoint)| endpoint.path.as_str()));
                let near = all
                    .iter()
                    .filter(|(_, endpoint)| near.contains(&endpoint.path.as_str()))
                    .map(label)
                    .collect();
                Err(not_found(
                    format!("No endpoint has the path {path}."),
                    near,
                    all.iter().map(label).collect(),
                ))
            }
            several => Err(not_found(
                "That fits more than one endpoint.".to_owned(),
                several.iter().copied().map(label).collect(),
                Vec::new(),
            )),
        }
    }
}

fn kind_of(action: &Action, is_field: bool) -> ChangeKind {
    match (action, is_field) {
        (Action::Add | Action::Deprecate, _) => ChangeKind::Added,
        (Action::Remove, true) => ChangeKind::Removed,
        (Action::Remove, false) => ChangeKind::EndpointRemoved,
        (Action::Rename { to }, true) => ChangeKind::Renamed { to: to.as_str().into() },
        (Action::Rename { to }, false) => ChangeKind::EndpointMoved { to: to.clone() },
        (Action::Retype { to }, _) => ChangeKind::Retyped { from: String::new(), to: to.clone() },
    }
}

impl Analysis {
    /// As `check` would report the change. One that could not be identified could not be checked.
    pub fn severity(&self) -> Severity {
        let is_sure = self.evidence.iter().any(|entry| entry.confidence != Confidence::Possible);
        match self.status {
            Status::Unknown if self.rule.is_none() => Severity::Error,
            Status::PotentiallyBreaking if is_sure => Severity::Warning,
            Status::PotentiallyBreaking | Status::Unknown => Severity::Information,
            Status::NoKnownImpact => Severity::Hint,
        }
    }
}

impl fmt::Display for Earlier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "On {}, \"{}\" was {}. ", self.date, self.change, self.status)?;
        let changes = [(&self.new_consumers, "started"), (&self.former_consumers, "stopped")];
        let changes: Vec<String> = changes
            .iter()
            .filter(|(apps, _)| !apps.is_empty())
            .map(|(apps, verb)| format!("{} {verb} using it", words::list(apps)))
            .collect();
        if changes.is_empty() {
            write!(f, "Its consumers are the same since.")
        } else {
            write!(f, "Since then, {}.", changes.join(", and "))
        }
    }
}

impl fmt::Display for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.status, self.explanation)?;
        if self.field.is_some() && !self.endpoints.is_empty() {
            let verb = if self.is_taken { "Taken" } else { "Returned" };
            writeln!(f, "\n{verb} by {}", words::short_list(&self.endpoints, 6))?;
        }
        if !self.evidence.is_empty() {
            writeln!(f, "\nEvidence")?;
            self.evidence.iter().try_for_each(|entry| writeln!(f, "  {entry}"))?;
        }
        self.migration.iter().try_for_each(|step| writeln!(f, "\nNext step\n  {step}"))?;
        self.earlier.iter().try_for_each(|earlier| writeln!(f, "\nEarlier\n  {earlier}"))
    }
}
