//! Search by meaning: vectors find what shares no word with a question, and a reranker orders the best.
//!
//! The vectors can be made again, so they are in a file beside the memory, and in no export or backup.

use std::{fs, io, path::PathBuf};

use precedent_base::text::excerpt;
use precedent_project::edit::create_private;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::{Error, Fact, Facts, Hit, Memory, Query, Result, search::within_budget};

const LONGEST_PASSAGE: usize = 1500;
/// How many passages are embedded between two reports of progress.
const BATCH: usize = 32;
/// The reranker reads the question with each candidate, which is nearly all of a search's time.
const MOST_RERANKED: usize = 12;
/// What the best hit by words gains on the best by meaning, which has 1.
const WORDS_WEIGHT: f32 = 0.3;
/// From this relevance, a passage bears on a question.
pub const BEARING_RELEVANCE: f32 = -8.0;
/// The reranker's scores lie between this and its negative.
const LEAST_RELEVANCE: f32 = -12.0;
/// The reranker underrates a passage that says the same in other words, so the cosine corrects its score.
const USUAL_COSINE: f32 = 0.4;
const COSINE_WEIGHT: f32 = 10.0;

/// An error is a cause, in words.
pub trait Models {
    /// Vectors of different names do not compare.
    fn name(&self) -> String;

    /// One of length 1 for each text.
    fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, String>;

    /// For each passage, the log-odds that it answers the question. `None` with no reranker.
    fn rerank(&self, question: &str, passages: &[String]) -> Result<Option<Vec<f32>>, String>;
}

/// Some of a memory's facts, with their vectors.
pub struct Meaning<'m> {
    models: &'m dyn Models,
    facts: Vec<(Fact, Vec<f32>)>,
}

#[derive(Default, Serialize, Deserialize)]
struct Vectors {
    model: String,
    /// By the digest of a passage, so that a text is embedded once, wherever it moves.
    by_digest: FxHashMap<u128, Vec<f32>>,
}

/// What a model reads of a fact: its text, after the title of its document if its data has one.
fn passage(fact: &Fact) -> String {
    let title = fact.data["title"].as_str().map(|title| format!("{title}. ")).filter(|it| it.len() > 2);
    excerpt(&(title.unwrap_or_default() + &fact.text.replace(" ›", ":")), LONGEST_PASSAGE)
}

fn digest(fact: &Fact) -> u128 {
    xxh3_128(passage(fact).as_bytes())
}

impl<'m> Meaning<'m> {
    /// Embeds the current facts of these kinds that have no vector yet. `goes_on` is told how many of how many are
    /// done, and stops the work by returning false. What was embedded is kept either way.
    pub fn complete(
        memory: &Memory,
        models: &'m dyn Models,
        kinds: &[&str],
        goes_on: &dyn Fn(usize, usize) -> bool,
    ) -> Result<Self> {
        let (facts, mut vectors) = (memory.facts_of(kinds)?, memory.vectors_by(models));
        let mut seen = FxHashSet::from_iter(vectors.by_digest.keys().copied());
        let new = Vec::from_iter(facts.iter().filter(|fact| seen.insert(digest(fact))));
        let mut batches = new.chunks(BATCH).enumerate().take_while(|(at, _)| goes_on(at * BATCH, new.len()));
        let embedded = batches.try_for_each(|(_, batch)| {
            let made = models.embed(&Vec::from_iter(batch.iter().map(|fact| passage(fact))))?;
            vectors.by_digest.extend(batch.iter().map(|fact| digest(fact)).zip(made));
            Ok(())
        });
        if !new.is_empty() {
            memory.save_vectors(&mut vectors)?;
        }
        embedded.map_err(Error::Model)?;
        Ok(Self::of(models, facts, &vectors))
    }

    /// Only the facts that have a vector already.
    pub fn stored(memory: &Memory, models: &'m dyn Models, kinds: &[&str]) -> Result<Self> {
        let vectors = memory.vectors_by(models);
        let facts = if vectors.by_digest.is_empty() { Vec::new() } else { memory.facts_of(kinds)? };
        Ok(Self::of(models, facts, &vectors))
    }

    fn of(models: &'m dyn Models, facts: Vec<Fact>, vectors: &Vectors) -> Self {
        let with_vector =
            |fact: Fact| vectors.by_digest.get(&digest(&fact)).map(|vector| (fact, vector.clone()));
        Self { models, facts: facts.into_iter().filter_map(with_vector).collect() }
    }

    /// `by_words` are the hits of `query`, which may have other words than `question`. Best first.
    pub fn refine(&self, question: &str, query: &Query<'_>, by_words: Vec<Hit>) -> Result<Vec<Hit>> {
        if !self.facts.iter().any(|(fact, _)| query.filter.admits(fact)) {
            return Ok(by_words);
        }
        let asked = self.models.embed(&[excerpt(question, LONGEST_PASSAGE)]).map_err(Error::Model)?.concat();
        let cosine = |vector: &[f32]| vector.iter().zip(&asked).map(|(a, b)| a * b).sum::<f32>().max(0.0);
        let admitted = self.facts.iter().filter(|(fact, _)| query.filter.admits(fact));
        let mut near = Vec::from_iter(admitted.map(|(fact, vector)| (fact, cosine(vector))));
        near.sort_by(|a, b| b.1.total_cmp(&a.1));
        let cosines = FxHashMap::from_iter(near.iter().map(|(fact, cosine)| (&*fact.id, *cosine)));
        let mut hits = candidates(by_words, &near, &cosines);
        let passages = Vec::from_iter(hits.iter().take(MOST_RERANKED).map(|hit| passage(&hit.fact)));
        if let Some(scores) = self.models.rerank(question, &passages).map_err(Error::Model)? {
            for (at, hit) in hits.iter_mut().enumerate() {
                let correction =
                    cosines.get(&*hit.fact.id).map_or(0.0, |it| COSINE_WEIGHT * (it - USUAL_COSINE));
                hit.relevance = Some(scores.get(at).map_or(LEAST_RELEVANCE, |score| score + correction));
                hit.score += scores.get(at).map_or(0.0, |score| (score - LEAST_RELEVANCE).max(0.0) / 6.0);
            }
            hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        }
        Ok(within_budget(hits, query))
    }
}

/// The hits by words and the first of `near`, each scored by both.
fn candidates(mut hits: Vec<Hit>, near: &[(&Fact, f32)], cosines: &FxHashMap<&str, f32>) -> Vec<Hit> {
    let (nearest, best) = (near[0].1.max(f32::EPSILON), hits.first().map_or(1.0, |hit| hit.score));
    for hit in &mut hits {
        // A fact with no vector has only its words to go by.
        let words = hit.score / best;
        hit.score =
            cosines.get(&*hit.fact.id).map_or(words, |cosine| cosine / nearest) + WORDS_WEIGHT * words;
    }
    for &(fact, cosine) in near.iter().take(MOST_RERANKED) {
        if hits.iter().all(|hit| hit.fact != *fact) {
            hits.push(Hit { fact: fact.clone(), score: cosine / nearest, coverage: 0.0, relevance: None });
        }
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    hits
}

impl Memory {
    pub(crate) fn vectors_file(&self) -> PathBuf {
        self.path().with_extension("vectors")
    }

    fn facts_of(&self, kinds: &[&str]) -> Result<Vec<Fact>> {
        let by_kind: Vec<Vec<Fact>> =
            self.read(|db| kinds.iter().map(|kind| db.current_facts(kind, "")).collect())?;
        let mut facts = by_kind.concat();
        facts.sort_by(|a, b| a.source.cmp(&b.source));
        Ok(facts)
    }

    /// A file that is missing or damaged holds none.
    fn vectors(&self) -> Vectors {
        postcard::from_bytes(&fs::read(self.vectors_file()).unwrap_or_default()).unwrap_or_default()
    }

    fn vectors_by(&self, models: &dyn Models) -> Vectors {
        let (saved, model) = (self.vectors(), models.name());
        if saved.model == model { saved } else { Vectors { model, ..Vectors::default() } }
    }

    /// Only those of the facts that hold now, since a vector tells of its text.
    fn save_vectors(&self, vectors: &mut Vectors) -> Result<()> {
        let kinds = self.read(crate::browse::kinds)?;
        let facts = self.facts_of(&Vec::from_iter(kinds.iter().map(String::as_str)))?;
        let current = FxHashSet::from_iter(facts.iter().map(digest));
        vectors.by_digest.retain(|digest, _| current.contains(digest));
        let file = self.vectors_file();
        let write = || {
            create_private(&file)?;
            fs::write(&file, postcard::to_stdvec(vectors).map_err(io::Error::other)?)
        };
        write().map_err(|cause| Error::io(&file, cause))
    }

    pub(crate) fn forget_vectors(&self) -> Result<()> {
        if self.vectors_file().exists() { self.save_vectors(&mut self.vectors()) } else { Ok(()) }
    }
}
