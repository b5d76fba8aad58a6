//! All that is remembered for answering, indexed by term.

use std::collections::{BTreeSet, HashMap};

use precedent_base::Date;
use precedent_memory::{Fact, Facts, Memory, Result};

use crate::{
    Evidence, Paper,
    ask::{Ask, names::OwnNames},
    english::terms::{Terms, telling, terms},
    facts::{Earlier, Statement},
    lookup::names::Name,
    store::{self, ANSWER, DOCUMENT, NOTE, STATEMENT},
};

/// The kinds of fact that forms are filled from.
pub const KINDS: [&str; 4] = [STATEMENT, DOCUMENT, ANSWER, NOTE];

#[derive(Clone, Debug)]
pub(crate) enum Content {
    Statement(Statement),
    Paper(Paper, Name),
    Earlier(Earlier, Box<Ask>),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) fact: Fact,
    pub(crate) content: Content,
    /// The terms of its label, name or question; of its headings; and of the rest.
    pub(crate) head: Terms,
    pub(crate) around: Terms,
    pub(crate) body: Terms,
}

#[derive(Clone, Debug)]
pub struct Knowledge {
    pub(crate) today: Date,
    pub(crate) entries: Vec<Entry>,
    /// The standing notes.
    pub notes: Vec<String>,
    /// The entries that hold each term.
    pub(crate) postings: HashMap<String, Vec<usize>>,
    pub(crate) names: OwnNames,
    /// Why each may be a draft or another company's.
    pub(crate) doubted_files: HashMap<String, String>,
    by_id: HashMap<String, usize>,
    by_key: HashMap<String, usize>,
}

/// A document that is remembered, with the id and the source of its fact.
#[derive(Clone, Debug, PartialEq)]
pub struct Held {
    pub paper: Paper,
    pub id: String,
    pub source: String,
}

impl Entry {
    fn new(fact: Fact, names: &OwnNames) -> Option<Self> {
        let (content, head, around, body) = match &*fact.kind {
            STATEMENT => {
                let it: Statement = fact.data_as()?;
                let around =
                    it.headings.iter().chain([&it.title]).flat_map(|heading| telling(heading)).collect();
                let (head, body) = (terms(&it.label), telling(&it.words()));
                (Content::Statement(it), head, around, body)
            }
            DOCUMENT => {
                let mut it: Paper = fact.data_as()?;
                let owner = names.of_others.get(store::file_of(&fact.key)).map(std::slice::from_ref);
                it.doubt = names.doubt_about(owner.unwrap_or(&it.companies)).unwrap_or(it.doubt);
                let (head, body, name) = (terms(&it.name), telling(&it.notes), Name::of(&it.name));
                (Content::Paper(it, name), head, Terms::new(), body)
            }
            _ => {
                let it: Earlier = fact.data_as()?;
                let (ask, body) = (names.ask(&it.question, &it.context), telling(&it.answer));
                let head = ask.terms.clone();
                (Content::Earlier(it, Box::new(ask)), head, Terms::new(), body)
            }
        };
        Some(Self { fact, content, head, around, body })
    }

    pub(crate) fn holds(&self, term: &str) -> bool {
        self.head.contains(term) || self.around.contains(term) || self.body.contains(term)
    }

    pub(crate) fn file(&self) -> &str {
        store::file_of(&self.fact.key)
    }

    pub(crate) fn paper(&self) -> Option<&Paper> {
        if let Content::Paper(paper, _) = &self.content { Some(paper) } else { None }
    }

    pub(crate) fn statement(&self) -> Option<&Statement> {
        if let Content::Statement(statement) = &self.content { Some(statement) } else { None }
    }

    pub(crate) fn earlier(&self) -> Option<(&Earlier, &Ask)> {
        if let Content::Earlier(earlier, ask) = &self.content { Some((earlier, ask)) } else { None }
    }

    /// The last day on which its source is known to have said so.
    pub(crate) fn date(&self) -> Date {
        self.statement()
            .and_then(|it| it.stated)
            .map_or(self.fact.valid_from, |it| it.max(self.fact.valid_from))
    }
}

impl Knowledge {
    pub fn load(memory: &Memory, today: Date) -> Result<Self> {
        let facts = facts_of(memory, &KINDS)?;
        let names = OwnNames::among(&facts);
        let mut knowledge = Self::of(facts, names, today);
        knowledge.doubt_listed_documents();
        Ok(knowledge)
    }

    /// The documents alone, without those that a later one has replaced.
    pub fn documents(memory: &Memory, today: Date) -> Result<Vec<Held>> {
        let documents = facts_of(memory, &[DOCUMENT])?;
        // An editor asks after each change in the memory, and only a document that names a company needs the rest.
        let needs_names = documents.iter().any(|fact| !fact.data["companies"].is_null());
        let others = if needs_names { facts_of(memory, &[STATEMENT, ANSWER])? } else { Vec::new() };
        let known = Self::of(documents, OwnNames::among(&others), today);
        let held = known.papers().into_iter().filter_map(|at| {
            let entry = &known.entries[at];
            Some(Held {
                paper: entry.paper()?.clone(),
                id: entry.fact.id.clone(),
                source: entry.fact.source.clone(),
            })
        });
        Ok(held.collect())
    }

    fn of(facts: Vec<Fact>, names: OwnNames, today: Date) -> Self {
        let (notes, facts): (Vec<_>, Vec<_>) = facts.into_iter().partition(|fact| fact.kind == NOTE);
        let entries: Vec<_> = facts.into_iter().filter_map(|fact| Entry::new(fact, &names)).collect();
        let mut postings = HashMap::<_, Vec<usize>>::new();
        for (at, entry) in entries.iter().enumerate() {
            for term in entry.head.iter().chain(&entry.around).chain(&entry.body) {
                let holders = postings.entry(term.clone()).or_default();
                if holders.last() != Some(&at) {
                    holders.push(at);
                }
            }
        }
        let index = |key: fn(&Fact) -> &String| {
            entries.iter().enumerate().map(|(at, it)| (key(&it.fact).clone(), at)).collect()
        };
        let (by_id, by_key) = (index(|fact| &fact.id), index(|fact| &fact.key));
        let notes = notes.into_iter().map(|fact| fact.text).collect();
        let papers =
            entries.iter().filter_map(Entry::paper).filter(|it| it.is_proposed && !it.doubt.is_empty());
        let others = names
            .of_others
            .iter()
            .map(|(file, name)| (file.clone(), format!("it gives its company as {name}")));
        let doubted_files = papers.map(|it| (it.file.clone(), it.doubt.clone())).chain(others).collect();
        Self { today, entries, notes, postings, names, doubted_files, by_id, by_key }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The files that it was learnt from.
    pub fn files(&self) -> BTreeSet<&str> {
        self.entries.iter().map(Entry::file).filter(|file| !file.is_empty()).collect()
    }

    pub(crate) fn find(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    /// What a reviewer last answered to exactly this question.
    pub(crate) fn approved(&self, question: &str, context: &str) -> Option<(&Entry, &Earlier)> {
        let entry = &self.entries[*self.by_key.get(&store::approval_key(question, context))?];
        Some((entry, entry.earlier()?.0))
    }

    /// The entries that hold any of these terms, in order.
    pub(crate) fn with_any(&self, terms: &Terms) -> impl Iterator<Item = (usize, &Entry)> {
        let mut places: Vec<_> =
            terms.iter().filter_map(|term| self.postings.get(term)).flatten().copied().collect();
        places.sort();
        places.dedup();
        places.into_iter().map(|at| (at, &self.entries[at]))
    }

    pub(crate) fn evidence(&self, at: usize, cited: bool) -> Evidence {
        let entry = &self.entries[at];
        let Fact { id, text, source, .. } = entry.fact.clone();
        let text = match entry.paper().filter(|paper| paper.is_held && !paper.is_valid(self.today)) {
            Some(paper) => format!("Not held: {}", paper.standing(self.today)),
            None => text,
        };
        Evidence { id, text, source, date: entry.date(), cited }
    }

    /// The evidence with this id, as it stands now.
    pub fn evidence_with_id(&self, id: &str, cited: bool) -> Option<Evidence> {
        self.find(id).map(|at| self.evidence(at, cited))
    }

    pub fn document_with_id(&self, id: &str) -> Option<&Paper> {
        self.entries[self.find(id)?].paper()
    }

    /// The earlier values of a fact, newest first, each with the day that it became true.
    pub fn history(&self, memory: &Memory, id: &str) -> Vec<(Date, String)> {
        let Some(Fact { kind, key, .. }) = self.find(id).map(|at| &self.entries[at].fact) else {
            return Vec::new();
        };
        let timeline = memory.read(|db| db.timeline(kind, key)).unwrap_or_default();
        timeline
            .into_iter()
            .rev()
            .filter(|fact| fact.superseded)
            .map(|fact| (fact.valid_from, fact.text))
            .collect()
    }
}

/// In the order of their files and lines. The standing notes keep their own.
fn facts_of(memory: &Memory, kinds: &[&str]) -> Result<Vec<Fact>> {
    let by_kind: Vec<Vec<Fact>> =
        memory.read(|db| kinds.iter().map(|kind| db.current_facts(kind, "")).collect())?;
    let mut facts: Vec<_> = by_kind.into_iter().flatten().collect();
    let line = |fact: &Fact| fact.source.rsplit(':').next().and_then(|line| line.parse::<u32>().ok());
    facts.sort_by_cached_key(|fact| {
        (fact.kind != NOTE).then(|| (store::file_of(&fact.key).to_owned(), line(fact)))
    });
    Ok(facts)
}
