//! What an import read, kept and left out.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::Path,
};

use api_documents::manifest::{Manifest, Source};
use api_model::surface::Part;
use precedent_base::words::{count, short_list};
use precedent_memory::Retained;
use serde::Serialize;

const MOST_LISTED: usize = 10;
const MOST_LABELS_COUNTED: usize = 10_000;

#[derive(Debug, Default, Serialize)]
pub struct Imported {
    /// False if the memory already held all of it.
    pub added: bool,
    pub(super) files: Vec<FileSummary>,
    pub(super) consumers: Vec<Learnt>,
}

#[derive(Debug, Default, Serialize)]
pub(super) struct FileSummary {
    #[serde(rename = "file")]
    pub(super) name: String,
    format: Source,
    /// Requests that reach an endpoint of this workspace.
    pub(super) matched: u64,
    unmatched: u64,
    /// The most frequent of those, without their ids.
    unmatched_requests: Vec<Unmatched>,
    #[serde(skip)]
    labels: BTreeMap<String, u64>,
    /// Requests that the server answered with an error.
    pub(super) refused: u64,
    /// Messages, and spans that are no HTTP request.
    pub(super) not_http: u64,
    bad: u64,
    bad_records: Vec<BadRecord>,
}

#[derive(Debug, Serialize)]
struct Unmatched {
    request: String,
    count: u64,
}

#[derive(Debug, Serialize)]
struct BadRecord {
    line: u64,
    cause: String,
}

#[derive(Debug, Serialize)]
pub(super) struct Learnt {
    /// For `memory forget`.
    id: String,
    app: String,
    api: String,
    endpoints: usize,
    response_fields: usize,
    request_fields: usize,
    /// Only a possible consumer, since the client or its destination is a guess.
    unsure: bool,
    /// It took the place of an earlier contract.
    replaced: bool,
    pub(super) added: bool,
}

impl FileSummary {
    pub(super) fn new(file: &Path, format: Source) -> Self {
        let name = file
            .file_name()
            .filter(|name| *name != "-")
            .map_or("from standard input".into(), |name| name.to_string_lossy());
        Self { name: name.into_owned(), format, ..Self::default() }
    }

    /// The cause must not quote the record, which may hold a secret.
    pub(super) fn bad(&mut self, line: u64, cause: impl Into<String>) {
        self.bad += 1;
        if self.bad_records.len() < MOST_LISTED {
            self.bad_records.push(BadRecord { line, cause: cause.into() });
        }
    }

    pub(super) fn unmatched(&mut self, request: &str) {
        self.unmatched += 1;
        if self.labels.len() < MOST_LABELS_COUNTED || self.labels.contains_key(request) {
            *self.labels.entry(request.to_owned()).or_default() += 1;
        }
    }

    pub(super) fn finished(mut self) -> Self {
        self.unmatched_requests.extend(
            std::mem::take(&mut self.labels).into_iter().map(|(request, count)| Unmatched { request, count }),
        );
        self.unmatched_requests.sort_by_key(|it| std::cmp::Reverse(it.count));
        self.unmatched_requests.truncate(MOST_LISTED);
        self
    }
}

impl Learnt {
    pub(super) fn new(manifest: &Manifest, was_known: bool, retained: Retained) -> Self {
        let fields = |is_response: bool| {
            let uses = manifest.calls.iter().flat_map(|call| &call.uses);
            let wanted = uses.filter(|(role, _)| (role.part_and_how().0 == Part::Response) == is_response);
            wanted.flat_map(|(_, paths)| paths).collect::<BTreeSet<_>>().len()
        };
        Self {
            id: retained.id,
            app: manifest.consumer.clone(),
            api: manifest.calls.first().map(|call| call.api.clone()).unwrap_or_default(),
            endpoints: manifest.call_count(),
            response_fields: fields(true),
            request_fields: fields(false),
            unsure: manifest.calls.iter().all(|call| call.unsure),
            replaced: was_known
                && retained.is_new
                && manifest.calls.iter().all(|call| !call.source.is_traffic()),
            added: retained.is_new,
        }
    }
}

impl fmt::Display for FileSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let requests = |number: u64| count(number as usize, "request");
        writeln!(
            f,
            "Read the {} {}: {} to this workspace's APIs.",
            self.format.noun(),
            self.name,
            requests(self.matched)
        )?;
        if self.unmatched > 0 {
            let labels = Vec::from_iter(self.unmatched_requests.iter().map(|it| it.request.as_str()).take(3));
            writeln!(
                f,
                "  {} matched no endpoint, such as {}.",
                requests(self.unmatched),
                short_list(&labels, 3)
            )?;
        }
        if self.refused > 0 {
            writeln!(f, "  Left out {} that the server refused or never answered.", requests(self.refused))?;
        }
        if self.not_http > 0 {
            writeln!(
                f,
                "  Left out {} of something other than HTTP.",
                count(self.not_http as usize, "record")
            )?;
        }
        if self.bad > 0 {
            writeln!(f, "  {} could not be read:", count(self.bad as usize, "record"))?;
            self.bad_records.iter().try_for_each(|it| writeln!(f, "    line {}: {}", it.line, it.cause))?;
        }
        match self.bad - self.bad_records.len() as u64 {
            0 => Ok(()),
            more => writeln!(f, "    and {more} more"),
        }
    }
}

impl fmt::Display for Imported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.files.iter().try_for_each(|file| write!(f, "{file}"))?;
        if self.consumers.is_empty() {
            return writeln!(
                f,
                "Nothing was imported. If these requests go to an API of this workspace, name it with --api."
            );
        }
        writeln!(f, "{}", if self.added { "Remembered:" } else { "Already known:" })?;
        for Learnt { id, app, api, endpoints, response_fields, request_fields, replaced, .. } in
            &self.consumers
        {
            let also = if *replaced { ", in place of its earlier contract" } else { "" };
            let (sent, read) =
                (count(*request_fields, "request field"), count(*response_fields, "response field"));
            writeln!(
                f,
                "  {id}  {app} calls {} of {api}, and uses {sent} and {read}{also}",
                count(*endpoints, "endpoint")
            )?;
        }
        if self.consumers.iter().any(|learnt| learnt.unsure) {
            writeln!(
                f,
                "An unnamed client, or a guess at the API, gives information and no warning. --app and --api name them."
            )?;
        }
        if self.files.iter().any(|file| file.format.is_traffic()) {
            writeln!(
                f,
                "Traffic does not show which response fields are read, unless a request selects them."
            )?;
        }
        Ok(())
    }
}
