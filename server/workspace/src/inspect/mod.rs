//! The memory inspector. Each result is `Serialize` for its JSON and `Display` for its text.

mod forget;
mod log;
mod row;
mod transfer;

use std::{collections::BTreeMap, fmt};

use anyhow::{bail, ensure};
pub use forget::{Forgetting, Forgotten};
pub use log::Log;
use precedent_answers::EVIDENCE_KINDS;
use precedent_base::{Date, words};
use precedent_memory::{
    BEARING_RELEVANCE, Fact, Facts, Filter, Hit, Meaning, Memory, Query, browse, search, search_terms,
};
use precedent_models::Local;
use row::Row;
pub(crate) use row::place_of;
use serde::{Deserialize, Serialize};
pub(crate) use transfer::orphans;
pub use transfer::{Exported, Imported, Whereabouts};

use crate::{Context, Workspace};

const SHORTEST_PREFIX: usize = 4;

/// Which memories to look at.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Selection {
    pub kinds: Vec<String>,
    pub since: Option<Date>,
    pub until: Option<Date>,
    /// Also values that ended or were superseded.
    pub past: bool,
    pub limit: Option<usize>,
    /// For a list: how many to pass over.
    pub offset: usize,
    /// For a search: the most tokens that the results may take.
    pub tokens: Option<usize>,
}

impl Selection {
    /// A kind that the memory does not have is an error if it is a misspelling of one that it has.
    pub(crate) fn filter(&self, context: &Context) -> anyhow::Result<Filter> {
        if let (Some(since), Some(until)) = (self.since, self.until) {
            ensure!(since <= until, "the dates are in the wrong order: {since} is after {until}");
        }
        if !self.kinds.is_empty() {
            let held = context.memories().map(|memory| memory.read(browse::kinds));
            let held = held.collect::<Result<Vec<_>, _>>()?.concat();
            for kind in self.kinds.iter().filter(|kind| !held.contains(kind)) {
                if let Some(near) = words::near_misses(kind, held.iter().map(String::as_str)).first() {
                    bail!("there is no kind `{kind}`. Did you mean `{near}`?");
                }
            }
        }
        let Self { kinds, since, until, past, .. } = self.clone();
        Ok(Filter { kinds, since, until, past, sources_only: false })
    }
}

#[derive(Serialize)]
pub struct Listed {
    memories: Vec<Row>,
    /// Of all that the selection holds, shown or not.
    total: u32,
    kinds: BTreeMap<String, u32>,
    /// How many more the personal memory holds.
    personal: u32,
    /// Why the personal memory was left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

#[derive(Serialize)]
pub struct Found {
    memories: Vec<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

#[derive(Serialize)]
pub struct Shown {
    #[serde(flatten)]
    latest: Row,
    key: String,
    data: serde_json::Value,
    /// Oldest first.
    timeline: Vec<Row>,
}

impl Workspace {
    pub fn list_memories(&self, selection: &Selection) -> anyhow::Result<Listed> {
        let (context, limit) = (&self.context, selection.limit.unwrap_or(50));
        let filter = selection.filter(context)?;
        let list = |memory: &Memory| memory.read(|db| browse::list(db, &filter, limit, selection.offset));
        let (mut listed, (mut personal, note)) = (list(&context.memory)?, context.ask_personal(list));
        if listed.kinds.is_empty() && !selection.kinds.is_empty() {
            listed = personal.take().unwrap_or_default();
        }
        let personal = personal.map_or(0, |it| it.kinds.values().sum());
        let memories = listed.facts.iter().map(|fact| Row::new(context, fact)).collect();
        Ok(Listed { memories, total: listed.kinds.values().sum(), kinds: listed.kinds, personal, note })
    }

    pub fn search_memories(&self, text: &str, selection: &Selection) -> anyhow::Result<Found> {
        ensure!(!search_terms(text).is_empty(), "give at least one word to search for");
        let context = &self.context;
        let (filter, limit) = (selection.filter(context)?, selection.limit.unwrap_or(10));
        let query = Query { text, filter, limit, tokens: selection.tokens, today: context.today() };
        let (hits, note) = context.search_both(&query, context.search_by_meaning(&query)?);
        Ok(Found {
            memories: hits.iter().map(|hit| Row::new(context, &hit.fact).scored(hit.score)).collect(),
            note,
        })
    }

    /// By its words alone, and in the workspace's own memory, since a coding agent asks.
    pub fn recall(&self, text: &str, limit: usize) -> anyhow::Result<Found> {
        ensure!(!search_terms(text).is_empty(), "give at least one word to search for");
        let (context, filter) = (&self.context, Selection::default().filter(&self.context)?);
        let query = Query { text, filter, limit, tokens: None, today: context.today() };
        let hits = context.memory.read(|db| search(db, &query))?;
        Ok(Found { memories: hits.iter().map(|hit| Row::new(context, &hit.fact)).collect(), note: None })
    }

    /// The start of an id will do.
    pub fn show_memory(&self, id: &str) -> anyhow::Result<Shown> {
        let (context, (fact, memory)) = (&self.context, find(&self.context, id)?);
        let timeline = memory.read(|db| db.timeline(&fact.kind, &fact.key))?;
        let timeline = timeline.iter().map(|value| Row::new(context, value)).collect();
        Ok(Shown { latest: Row::new(context, &fact), key: fact.key, data: fact.data, timeline })
    }
}

impl Context {
    /// The workspace's memory, then the personal one.
    pub(crate) fn memories(&self) -> impl Iterator<Item = &Memory> {
        [&self.memory]
            .into_iter()
            .chain((self.personal.path() != self.memory.path()).then_some(&self.personal))
    }

    /// The answer, or why there is none: a fault there must not hide the workspace's own memory.
    pub(crate) fn ask_personal<T, E: ToString>(
        &self,
        question: impl FnOnce(&Memory) -> Result<T, E>,
    ) -> (Option<T>, Option<String>) {
        match self.memories().nth(1).map(question).transpose() {
            Ok(answer) => (answer, None),
            Err(cause) => (None, Some(cause.to_string())),
        }
    }

    /// By words too. Only what `answers learn` has embedded is found by its meaning, and with none no model is read.
    pub(crate) fn search_by_meaning(&self, query: &Query<'_>) -> anyhow::Result<Vec<Hit>> {
        let by_words = self.memory.read(|db| search(db, query))?;
        let Some(models) = Local::installed_in(&self.home.models_folder()) else { return Ok(by_words) };
        let mut hits =
            Meaning::stored(&self.memory, &models, &EVIDENCE_KINDS)?.refine(query.text, query, by_words)?;
        hits.retain(|hit| hit.coverage > 0.0 || hit.relevance >= Some(BEARING_RELEVANCE));
        Ok(hits)
    }

    /// Adds the personal memory's hits to the workspace's. Scores do not compare across memories, so the hits
    /// that hold more of the words come first.
    pub(crate) fn search_both(&self, query: &Query<'_>, mut hits: Vec<Hit>) -> (Vec<Hit>, Option<String>) {
        // A budget of tokens is spent on one memory.
        let is_asked = query.tokens.is_none() || hits.is_empty();
        let (personal, note) =
            self.ask_personal(
                |memory| if is_asked { memory.read(|db| search(db, query)) } else { Ok(Vec::new()) },
            );
        let mut at = 0;
        for hit in personal.into_iter().flatten() {
            at += hits[at..].iter().take_while(|own| own.coverage >= hit.coverage).count();
            hits.insert(at, hit);
            at += 1;
        }
        hits.truncate(query.limit);
        (hits, note)
    }
}

/// Also gives the memory that holds it.
pub(crate) fn find<'c>(context: &'c Context, typed: &str) -> anyhow::Result<(Fact, &'c Memory)> {
    let id = typed.trim().to_lowercase();
    ensure!(id.len() >= SHORTEST_PREFIX, "give at least {SHORTEST_PREFIX} characters of the memory's id");
    let (mut found, mut trouble) = (Vec::new(), None);
    for memory in context.memories() {
        match memory.read(|db| browse::by_id(db, &id, 5)) {
            Ok(facts) => found.extend(facts.into_iter().map(|fact| (fact, memory))),
            Err(cause) => trouble = trouble.or(Some(cause)),
        }
    }
    if let Some(cause) = trouble.filter(|_| found.is_empty()) {
        return Err(cause.into());
    }
    found.dedup_by(|a, b| a.0.id == b.0.id);
    if found.len() > 1 {
        let ids: Vec<_> = found.iter().map(|(fact, _)| &fact.id).collect();
        bail!("several memories start with `{id}`, such as {}", words::list(&ids));
    }
    found.pop().ok_or_else(|| {
        anyhow::anyhow!(
            "no memory has the id `{typed}`. `precedent memory list` and `memory search` show ids"
        )
    })
}

fn left_out(cause: Option<&String>) -> String {
    cause.map(|cause| format!("\nYour personal memory was left out: {cause}")).unwrap_or_default()
}

impl fmt::Display for Listed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let personal = match self.personal {
            0 => left_out(self.note.as_ref()),
            more => format!("\nYour personal memory holds {more}, which --personal lists."),
        };
        if self.total == 0 {
            return write!(
                f,
                "Nothing is remembered here that matches. `precedent check`, `precedent run` and your editor add to the memory.{personal}",
            );
        }
        row::write_table(f, &self.memories)?;
        let kinds: Vec<_> = self.kinds.iter().map(|(kind, count)| format!("{kind} {count}")).collect();
        write!(f, "\n{} of {} ({}).", self.memories.len(), self.total, kinds.join(", "))?;
        if self.memories.len() < self.total as usize {
            f.write_str(" --limit and --offset show others.")?;
        }
        f.write_str(&personal)
    }
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.memories.is_empty() {
            f.write_str("No memory matches.")?;
        } else {
            row::write_table(f, &self.memories)?;
        }
        f.write_str(&left_out(self.note.as_ref()))
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Row { id, kind, text, source, learnt, .. } = &self.latest;
        writeln!(f, "{text}\n\nid      {id}\nkind    {kind}\nstate   {}", self.latest.span())?;
        writeln!(f, "source  {source}\nlearnt  {learnt}\n\nTimeline")?;
        for value in &self.timeline {
            writeln!(
                f,
                "  {}\n    {}\n    from {}, learnt {}",
                value.span(),
                value.line(),
                value.source,
                value.learnt
            )?;
        }
        write!(f, "\nData\n{:#}", self.data)
    }
}
