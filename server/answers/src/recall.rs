//! Asking the memory for the evidence that bears on a question. The ranking is the memory's.

use precedent_memory::{BEARING_RELEVANCE, Filter, Meaning, Memory, Query, Result, search};

use crate::{
    EVIDENCE_KINDS, Knowledge, Question,
    ask::{ASIDE, Ask, coverage::SELECTING},
    english::{
        claims::standards,
        headings, pattern,
        terms::{Terms, Words, spellings, telling},
    },
    knowledge::{Content, Entry},
    scope::doubt_about_name,
};

/// Of the memory's hits, before those that cannot be evidence are dropped, and after.
const MOST_ASKED: usize = 40;
const MOST_HITS: usize = 8;
/// The share of a question's terms, by rarity, from which an entry bears on it, and from which it is about it.
const BEARING_COVERAGE: f32 = 0.34;
const CLOSE_COVERAGE: f32 = 0.8;
/// The reranker's score from which it is about it.
const CLOSE_RELEVANCE: f32 = 4.0;
const DOUBTED_WEIGHT: f32 = 0.75;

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
            found = meaning.refine(&self.with_acronyms_spelt(asked.trim()), &query, found)?;
        }
        let hits = found.iter().filter_map(|hit| {
            let at = self.find(&hit.fact.id).filter(|at| is_evidence(&self.entries[*at], &ask))?;
            let entry = &self.entries[at];
            let score = hit.score * self.weight(entry, &terms, hit.relevance.is_some());
            // A question that says a label of several words needs no model to find that field.
            let relevance = hit.relevance.filter(|_| !is_named(entry, &terms) || entry.head.len() < 2);
            Some(Hit { at, coverage: self.coverage(at, &terms), score, relevance })
        });
        let mut hits = Vec::from_iter(hits);
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits.sort_by_key(|hit| {
            let entry = &self.entries[hit.at];
            (
                !hit.bears_on_it(),
                self.is_second_best(entry, &ask),
                !is_named(entry, &terms) || hit.is_judged(),
            )
        });
        hits.truncate(MOST_HITS);
        Ok(Recalled(hits))
    }

    /// The question's telling words, and their synonyms as the company's files spell them.
    fn search_words(&self, question: &str, terms: &Terms) -> String {
        let is_telling = |word: &&str| !SELECTING.taken_from(&ASIDE.taken_from(&telling(word))).is_empty();
        let own = Vec::from_iter(question.split_whitespace().filter(is_telling));
        let own = if own.is_empty() { vec![question] } else { own };
        format!("{} {}", own.join(" "), self.spellings_in_use(terms).join(" "))
    }

    fn spellings_in_use(&self, terms: &Terms) -> Vec<&'static str> {
        let is_used = |phrase: &&str| {
            let says_it = |entry: &Entry| entry.fact.text.to_lowercase().replace('-', " ").contains(phrase);
            self.with_any(&telling(phrase)).any(|(_, entry)| says_it(entry))
        };
        spellings(terms).filter(is_used).collect()
    }

    /// "Is MFA (two factor authentication) required?", since small models know few acronyms.
    fn with_acronyms_spelt(&self, question: &str) -> String {
        let spell = |found: &regex::Captures<'_>| match self
            .spellings_in_use(&telling(&found[0]))
            .into_iter()
            .find(|it| it.contains(' '))
        {
            Some(phrase) => format!("{} ({phrase})", &found[0]),
            None => found[0].to_owned(),
        };
        pattern!(r"\b[A-Z2]{2,5}\b").replace_all(question, spell).into_owned()
    }

    /// What the memory's ranking cannot know: which words are only a heading's, and which files are in doubt.
    fn weight(&self, entry: &Entry, terms: &Terms, is_judged: bool) -> f32 {
        let own = self.share(terms, |term| f32::from(entry.head.contains(term) || entry.body.contains(term)));
        let is_doubted = self.names.are_known() && self.doubt_about_file(entry.file()).is_some();
        (if is_judged { 1.0 } else { 0.5 + own }) * if is_doubted { DOUBTED_WEIGHT } else { 1.0 }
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

    /// An earlier answer that may be out of date, a document's mere name, a reference, and what may be another's.
    fn is_second_best(&self, entry: &Entry, ask: &Ask) -> bool {
        let is_doubtful = match &entry.content {
            Content::Earlier(earlier, _) => self.misfit(ask, earlier, false).is_some(),
            Content::Paper(..) => !ask.wants_attachment && !ask.asks_if_held(),
            Content::Statement(it) => it.headings.last().is_some_and(|it| headings::lists_references(it)),
        };
        is_doubtful
            || self.names.of_others.contains_key(entry.file())
            || doubt_about_name(entry.file()).is_some()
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
