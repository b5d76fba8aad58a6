//! A dependency: one application uses a field of another's endpoint, or only the endpoint.

use api_model::{
    Name, Scalar,
    surface::Part,
    usage::{Confidence, How},
};
use precedent_base::{Date, Location, RelPath, words};
use serde::{Deserialize, Serialize};

use crate::lineage::Lineage;

/// This is also the data of a `dependency` fact, so a new key needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Dependency {
    pub(crate) provider: RelPath,
    pub(crate) endpoint: Name,
    #[serde(default)]
    pub(crate) part: Part,
    /// Empty for the endpoint itself.
    pub(crate) path: Vec<Name>,
    pub(crate) consumer: String,
    /// `None` for a consumer whose code is elsewhere.
    pub(crate) consumer_folder: Option<RelPath>,
    pub(crate) sightings: Vec<Sighting>,
    pub(crate) seen: Date,
    /// The type that the field had when the reading lines were last written.
    pub(crate) written_for: String,
    /// A digest of those lines.
    pub(crate) lines: String,
    /// Both, as they were before the type last changed. Git can bring those lines back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) earlier_writing: Option<Box<[String; 2]>>,
    /// How often its files read this name from something that was not followed. A rise means a lost trail.
    pub(crate) lost_reads: usize,
    /// Whether git held the consumer. If it did and does no longer, the consumer was deleted, not mislaid.
    pub(crate) was_committed: bool,
    #[serde(default)]
    pub(crate) lineage: Lineage,
    /// What the fact's text calls the provider. The text is written again when that changes.
    #[serde(default)]
    pub(crate) provider_name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Sighting {
    pub(crate) confidence: Confidence,
    pub(crate) how: How,
    pub(crate) location: Option<Location>,
    /// The kind of value that the consumer's own type declares.
    pub(crate) expects: Option<Scalar>,
    /// Such a dependency is worked out from its manifest each time, and is no fact of its own.
    #[serde(skip)]
    pub(crate) attested: Option<Attested>,
}

/// What a manifest adds to a sighting.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Attested {
    /// Such as "the pact shop.json".
    pub source: String,
    /// At least so many were recorded.
    pub requests: Option<u64>,
    pub age_days: i64,
}

pub(crate) fn ago(days: i64) -> String {
    if days <= 0 { "today".to_owned() } else { format!("{} ago", words::count(days as usize, "day")) }
}

impl Dependency {
    pub(crate) fn new(
        provider: &RelPath,
        endpoint: Name,
        path: &[Name],
        consumer: &str,
        folder: Option<&RelPath>,
        seen: Date,
    ) -> Self {
        Self {
            provider: provider.clone(),
            endpoint,
            part: Part::Response,
            path: path.to_vec(),
            consumer: consumer.to_owned(),
            consumer_folder: folder.cloned(),
            sightings: Vec::new(),
            seen,
            written_for: String::new(),
            lines: String::new(),
            earlier_writing: None,
            lost_reads: 0,
            was_committed: false,
            lineage: Lineage::default(),
            provider_name: String::new(),
        }
    }

    pub(crate) fn key(&self) -> String {
        let consumer = self.consumer_folder.as_ref().map_or_else(
            || format!("declared {}", crate::apps::squashed(&self.consumer)),
            RelPath::to_string,
        );
        let part = if self.part == Part::Response { String::new() } else { format!("{} ", self.part.noun()) };
        format!("{}|{}|{part}{}|{consumer}", self.provider, self.endpoint, self.dotted_path())
    }

    pub(crate) fn is_attested(&self) -> bool {
        self.sightings.iter().any(|sighting| sighting.attested.is_some())
    }

    /// Whether it is evidence of a call. Where the call was seen too, the reads of its answer add nothing.
    pub(crate) fn shows_the_call(&self) -> bool {
        self.path.is_empty() || (self.consumer_folder.is_none() && !self.is_attested())
    }

    pub(crate) fn dotted_path(&self) -> String {
        self.path.iter().map(Name::as_str).collect::<Vec<_>>().join(".")
    }

    pub(crate) fn locations(&self) -> impl Iterator<Item = &Location> {
        self.sightings.iter().filter_map(|sighting| sighting.location.as_ref())
    }
}

/// One line of evidence, as commands print it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Evidence {
    pub app: String,
    /// `None` for a declared dependency.
    pub path: Option<RelPath>,
    pub line: Option<u32>,
    pub confidence: Confidence,
    pub seen: Date,
    pub how: How,
    #[serde(flatten)]
    pub attested: Option<Attested>,
    #[serde(skip)]
    pub location: Option<Location>,
}

impl Evidence {
    /// One entry for each line, the surest first.
    pub(crate) fn of<'d>(dependencies: impl IntoIterator<Item = &'d Dependency>) -> Vec<Self> {
        let entries = dependencies.into_iter().flat_map(|dependency| {
            dependency.sightings.iter().map(|sighting| Self {
                app: dependency.consumer.clone(),
                path: sighting.location.as_ref().map(|location| location.path.clone()),
                line: sighting.location.as_ref().map(Location::line),
                confidence: sighting.confidence,
                seen: dependency.seen,
                how: sighting.how,
                attested: sighting.attested.clone(),
                location: sighting.location.clone(),
            })
        });
        let mut all: Vec<Self> = entries.collect();
        all.sort_by(|a, b| {
            let by_place =
                (a.confidence, &a.app, a.how, &a.location).cmp(&(b.confidence, &b.app, b.how, &b.location));
            by_place.then_with(|| (b.seen, &b.attested).cmp(&(a.seen, &a.attested)))
        });
        let mut seen = std::collections::BTreeSet::new();
        all.retain(|entry| {
            seen.insert((
                entry.app.clone(),
                entry.path.clone(),
                entry.line,
                entry.attested.as_ref().map(|it| it.source.clone()),
            ))
        });
        all
    }

    /// The applications, each once and in order.
    pub(crate) fn apps(all: &[Self]) -> Vec<&str> {
        all.iter().map(|entry| entry.app.as_str()).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// "E-Learning App reads description".
    pub(crate) fn sentence(&self, subject: &str) -> String {
        let verb = match (self.how, self.confidence) {
            (How::Declares, _) => "is declared to use",
            (How::Loses, _) => return format!("{} could not be followed further", self.app),
            (How::Calls, Confidence::Possible) => "may call",
            (How::Sends, Confidence::Possible) => "may send",
            (_, Confidence::Possible) => "may read",
            (How::Sends, _) => "sends",
            (How::Selects, _) => "selects",
            (How::Expects, _) => "expects",
            (How::Opens, _) => "dereferences",
            (How::Reads, _) => "reads",
            (How::Requires, _) => "requires",
            (How::Forwards, _) => "passes on",
            (How::Calls, _) => "calls",
        };
        format!("{} {verb} {subject}", self.app)
    }

    /// "at catalog.py:42", or who said so and when.
    pub(crate) fn whereabouts(&self) -> String {
        if let Some(Attested { source, requests, age_days }) = &self.attested {
            let requests = requests
                .map(|count| format!("{}, last ", words::count(count as usize, "request")))
                .unwrap_or_default();
            return format!("according to {source} ({requests}seen {}, {})", self.seen, ago(*age_days));
        }
        self.location
            .as_ref()
            .map_or_else(|| format!("since {}", self.seen), |at| format!("at {}:{}", at.path, at.line()))
    }
}

impl std::fmt::Display for Evidence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.sentence("it"), self.whereabouts())?;
        if self.location.is_some() && self.attested.is_none() {
            f.write_str(" (")?;
            self.confidence.serialize(&mut *f)?;
            write!(f, ", seen {})", self.seen)?;
        }
        Ok(())
    }
}
