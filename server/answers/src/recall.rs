//! Asking the memory for the evidence that bears on a question. The ranking is the memory's.

use precedent_memory::{Filter, Meaning, Memory, Query, Result, search};

use crate::{
    EVIDENCE_KINDS, Knowledge, Question,
    ask::{ASIDE, Ask, coverage::SELECTING},
    english::{
        claims::standards,
        terms::{Terms, Words, spellings, telling},
    },
    knowledge::{Content, Entry},
};

/// Of the memory's hits, before those that cannot be evidence are dropped, and after.
const MOST_ASKED: usize = 40;
const MOST_HITS: usize = 8;
/// The share of a question's terms, by rarity, from which an entry bears on it, and from which it is about it.
const BEARING_COVERAGE: f32 = 0.34;
const CLOSE_COVERAGE: f32 = 0.8;
/// The same by the reranker's score.
const BEARING_RELEVANCE: f32 = -4.0;
const CLOSE_RELEVANCE: f32 = 4.0;

/// Best first.
#[derive(Clone, Debug, Default)]
pub struct Recalled(pub(crate) Vec<Hit>);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub(crate) at: usize,
    pub(crate) coverage: f32,
    pub(crate) score: f32,
    relevance: Option<f32>,
}

impl Hit {
    pub(crate) fn bears_on_it(&self) -> bool {
        self.relevance
            .map_or(self.coverage >= BEARING_COVERAGE, |it| it >= BEARING_RELEVANCE || self.is_close())
    }

    pub(crate) fn is_near(&self) -> bool {
        self.coverage >= 2.0 * BEARING_COVERAGE || self.is_close()
    }

    pub(crate) fn is_close(&self) -> bool {
        self.coverage >= CLOSE_COVERAGE || self.relevance >= Some(CLOSE_RELEVANCE)
    }

    pub(crate) fn is_judged(&self) -> bool {
        self.relevance.is_some()
    }
}

impl Knowledge {
    fn rarity(&self, term: &str) -> f32 {
        let holders = self.postings.get(term).map_or(1, Vec::len) as f32;
        (1.0 + (self.entries.len() as f32 - holders + 0.5).max(0.5) / (holders + 0.5)).ln()
    }

    /// The share of these terms, by rarity, that pass the test.
    pub(crate) fn share(&self, terms: &Terms, weight: impl Fn(&str) -> f32) -> f32 {
        let total: f32 = terms.iter().map(|term| self.rarity(term)).sum();
        terms.iter().map(|term| self.rarity(term) * weight(term)).sum::<f32>() / total.max(f32::EPSILON)
    }

    /// With no `meaning`, by words alone.
    pub fn recall(
        &self,
        memory: &Memory,
        question: &Question,
        meaning: Option<&Meaning<'_>>,
    ) -> Result<Recalled> {
        let ask = self.names.ask(&question.text, &question.context);
        let (terms, asked) = (ask.topic(), format!("{} {}", question.context, question.text));
        let filter = Filter { kinds: EVIDENCE_KINDS.map(str::to_owned).into(), ..Filter::default() };
        let text = &self.search_words(&self.names.removed_from(&asked), &terms);
        let query = Query { text, filter, limit: MOST_ASKED, tokens: None, today: self.today };
        let mut found = memory.read(|db| search(db, &query))?;
        if let Some(meaning) = meaning {
            found = meaning.refine(asked.trim(), &query, found)?;
        }
        let hits = found.iter().filter_map(|hit| {
            let at = self.find(&hit.fact.id).filter(|at| is_evidence(&self.entries[*at], &ask))?;
            Some(Hit { at, coverage: self.coverage(at, &terms), score: hit.score, relevance: hit.relevance })
        });
        let mut hits = Vec::from_iter(hits);
        hits.sort_by_key(|hit| {
            let entry = &self.entries[hit.at];
            (
                !hit.bears_on_it(),
                self.is_second_best(entry, &ask),
                meaning.is_some() || !is_named(entry, &terms),
            )
        });
        hits.truncate(MOST_HITS);
        Ok(Recalled(hits))
    }

    /// The question's telling words, and their synonyms as the company's files spell them.
    fn search_words(&self, question: &str, terms: &Terms) -> String {
        let is_telling = |word: &&str| !SELECTING.taken_from(&ASIDE.taken_from(&telling(word))).is_empty();
        let own = Vec::from_iter(question.split_whitespace().filter(is_telling));
        let is_used = |phrase: &&str| {
            self.with_any(&telling(phrase)).any(|(_, entry)| entry.fact.text.to_lowercase().contains(phrase))
        };
        let own = if own.is_empty() { vec![question] } else { own };
        format!("{} {}", own.join(" "), Vec::from_iter(spellings(terms).filter(is_used)).join(" "))
    }

    /// A label that the question says in full bears on it, however much more the question says.
    fn coverage(&self, at: usize, terms: &Terms) -> f32 {
        let entry = &self.entries[at];
        self.share(terms, |term| f32::from(entry.holds(term))).max(if is_named(entry, terms) {
            BEARING_COVERAGE
        } else {
            0.0
        })
    }

    /// An earlier answer that may be out of date, a document's mere name, and what may be another's.
    fn is_second_best(&self, entry: &Entry, ask: &Ask) -> bool {
        let is_doubtful = match &entry.content {
            Content::Earlier(earlier, _) => self.misfit(ask, earlier, false).is_some(),
            Content::Paper(..) => !ask.wants_attachment && !ask.asks_if_held(),
            Content::Statement(_) => false,
        };
        is_doubtful || self.doubt_about_file(entry.file()).is_some()
    }
}

impl Ask {
    /// What evidence must speak of.
    pub(crate) fn topic(&self) -> Terms {
        static ASKING: Words = Words::new("where when who why duration frequency");
        let topic = ASKING.taken_from(&SELECTING.taken_from(&ASIDE.taken_from(&self.subject)));
        if topic.is_empty() { self.terms.clone() } else { topic }
    }
}

/// Whether it is a field whose label the question says in full.
fn is_named(entry: &Entry, terms: &Terms) -> bool {
    entry.statement().is_some() && !entry.head.is_empty() && entry.head.is_subset(terms)
}

/// What is said of another standard, or in answer to a question with other numbers, is no evidence here.
fn is_evidence(entry: &Entry, ask: &Ask) -> bool {
    match &entry.content {
        Content::Earlier(_, asked) => {
            ask.has_same_specifics(asked) && (ask.is_about_this_form() || !asked.is_about_this_form())
        }
        _ if ask.standards.is_empty() => true,
        _ => {
            let named = standards(&entry.fact.text);
            named.is_empty() || !named.is_disjoint(&ask.standards)
        }
    }
}
