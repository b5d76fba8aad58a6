//! Ranked search over facts: FTS5 finds each word's rows, and BM25 with recency orders them.
//!
//! SQLite's own `bm25()` looks up the length of every matching row, which is slow for a word that half of the
//! memory shares. Here rows are ordered by their words' rarity alone, and only the best are read. The
//! commonest words of a query only rank those rows, unless the others find too few.

use std::collections::BinaryHeap;

use precedent_base::{Date, words::stem};
use rusqlite::{Connection, OptionalExtension, Result, params};
use rustc_hash::FxHashSet;

use crate::{
    Fact, estimate_tokens,
    facts::{SELECT, read_fact},
    words::{search_terms, stems},
};

/// How many of the best rows are read, before their length and age are weighed.
const POOL: usize = 200;
/// How many rows a query's words may match between them, before the commoner ones stop finding rows.
const ROW_BUDGET: u32 = 20_000;
const MOST_MISSES: usize = 600;
const BM25_K1: f32 = 1.2;
/// Lower than the usual 0.75: facts are single sentences, and a longer one is seldom about more things.
const BM25_B: f32 = 0.3;
/// Today's fact scores this much more than a very old one; the bonus halves every `HALF_LIFE_DAYS`.
const RECENCY_BONUS: f32 = 0.2;
const HALF_LIFE_DAYS: f32 = 90.0;
const ENDED_WEIGHT: f32 = 0.7;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// Any of these; every kind if empty.
    pub kinds: Vec<String>,
    /// Bounds on the day that a fact became true, both included.
    pub since: Option<Date>,
    pub until: Option<Date>,
    /// Also values that ended or were superseded.
    pub past: bool,
    /// Leaves out what was written from other facts, which is no evidence of its own.
    pub sources_only: bool,
}

impl Filter {
    /// A condition on `facts`, for [`Self::values`].
    pub(crate) fn sql(&self) -> String {
        let kinds =
            if self.kinds.is_empty() { "?3 = '[]'" } else { "kind IN (SELECT value FROM json_each(?3))" };
        let state = if self.past { "" } else { "AND +valid_to IS NULL" };
        format!("valid_from BETWEEN ?1 AND ?2 AND {kinds} {state}")
    }

    /// Of a current fact.
    pub(crate) fn admits(&self, fact: &Fact) -> bool {
        (self.kinds.is_empty() || self.kinds.contains(&fact.kind))
            && (self.since.unwrap_or(Date::MIN)..=self.until.unwrap_or(Date::MAX)).contains(&fact.valid_from)
            && !(self.sources_only && fact.is_derived())
    }

    /// Narrows an FTS5 expression. A row's kind is among its words, so most rows of other kinds are never read.
    fn kind_words(&self) -> String {
        let word = |kind: &String| stems(kind).pop().map(|stem| format!("\"{stem}\""));
        let words: Option<Vec<_>> = self.kinds.iter().map(word).collect();
        words
            .filter(|all| !all.is_empty())
            .map(|all| format!(" AND ({})", all.join(" OR ")))
            .unwrap_or_default()
    }

    pub(crate) fn values(&self) -> [String; 3] {
        let day = |bound: Option<Date>, open: &str| bound.map_or(open.to_owned(), |date| date.to_string());
        [day(self.since, ""), day(self.until, "~"), serde_json::json!(self.kinds).to_string()]
    }
}

#[derive(Clone, Debug)]
pub struct Query<'a> {
    pub text: &'a str,
    pub filter: Filter,
    pub limit: usize,
    /// A bound on the hits' texts and sources together. The best hit is returned even if it is larger.
    pub tokens: Option<usize>,
    pub today: Date,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub fact: Fact,
    /// Comparable only within one search.
    pub score: f32,
    /// The share of the query's words that the fact holds.
    pub coverage: f32,
    /// About the log-odds that it answers the question, where a reranker has judged the hits.
    pub relevance: Option<f32>,
}

#[derive(Clone, Copy)]
struct Match {
    row: i64,
    weight: f32,
    terms: u8,
}

struct Term {
    stem: String,
    rows: u32,
}

/// The facts that share a word with the query, best first.
pub fn search(db: &Connection, query: &Query<'_>) -> Result<Vec<Hit>> {
    let total: f32 = db.query_row("SELECT coalesce(max(row), 0) FROM facts", [], |row| row.get(0))?;
    let rarity = |rows: f32| (1.0 + (total - rows + 0.5).max(0.5) / (rows + 0.5)).ln();
    let terms = rarest_first(db, query.text)?;
    let of_kinds = query.filter.kind_words();
    let share = 1.0 / terms.len() as f32;
    let (mut unread, mut matches, mut spent) = (&terms[..], Vec::new(), 0);
    let (mut pool, mut hits) = (Pool { db, query, share, allowed: None }, Vec::new());
    while let Some((term, rest)) = unread.split_first() {
        let rows = rows_with(db, &format!("\"{}\"{of_kinds}", term.stem))?;
        // The count misses a word whose accents the index has dropped.
        matches = merge(matches, &rows, rarity(term.rows.max(rows.len() as u32) as f32));
        (unread, spent) = (rest, spent + term.rows);
        if rest.first().is_none_or(|next| spent + next.rows > ROW_BUDGET) {
            hits = pool.best_of(&matches)?;
            if hits.len() >= query.limit {
                break;
            }
        }
    }
    for hit in hits.iter_mut().filter(|_| !unread.is_empty()) {
        let held = stems(&[&*hit.fact.kind, &hit.fact.text, &hit.fact.source].join(" "));
        for term in unread.iter().filter(|term| held.contains(&term.stem)) {
            hit.score += rarity(term.rows as f32);
            hit.coverage += share;
        }
    }
    weigh(&mut hits, query.today);
    Ok(within_budget(hits, query))
}

/// The words of a query that no fact holds, past or current.
pub fn unknown_words(db: &Connection, text: &str) -> Result<Vec<String>> {
    let mut find = db.prepare_cached("SELECT 1 FROM search WHERE search MATCH '\"' || ?1 || '\"'")?;
    let unknown = |word: String| find.exists([stem(&word)]).map(|held| (!held).then_some(word)).transpose();
    search_terms(text).into_iter().filter_map(unknown).collect()
}

fn rarest_first(db: &Connection, text: &str) -> Result<Vec<Term>> {
    let mut count = db.prepare_cached("SELECT coalesce(sum(doc), 0) FROM search_words WHERE term = ?1")?;
    let counted = |stem: String| Ok(Term { rows: count.query_row([&stem], |row| row.get(0))?, stem });
    let mut terms =
        search_terms(text).iter().map(|word| stem(word)).map(counted).collect::<Result<Vec<_>>>()?;
    terms.sort_by_key(|term| term.rows);
    Ok(terms)
}

fn rows_with(db: &Connection, expression: &str) -> Result<Vec<i64>> {
    db.prepare_cached("SELECT rowid FROM search WHERE search MATCH ?1 ORDER BY rowid")?
        .query_map([expression], |row| row.get(0))?
        .collect()
}

/// Reads the best matches that pass the filter.
struct Pool<'a> {
    db: &'a Connection,
    query: &'a Query<'a>,
    /// What one word adds to a hit's coverage.
    share: f32,
    /// Every row that passes, once trying them one by one has proved slower.
    allowed: Option<FxHashSet<i64>>,
}

impl Pool<'_> {
    fn best_of(&mut self, matches: &[Match]) -> Result<Vec<Hit>> {
        let filter = &self.query.filter;
        let (condition, [since, until, kinds]) = (filter.sql(), filter.values());
        let mut read = self.db.prepare_cached(&format!("{SELECT} WHERE {condition} AND row = ?4"))?;
        let is_allowed = |found: &&Match| self.allowed.as_ref().is_none_or(|rows| rows.contains(&found.row));
        // Positive floats order as their bits do. Among equals the later row wins.
        let mut best: BinaryHeap<_> =
            matches.iter().filter(is_allowed).map(|it| (it.weight.to_bits(), it.row, it.terms)).collect();
        let (mut hits, mut misses) = (Vec::new(), 0);
        while hits.len() < POOL.max(self.query.limit)
            && let Some((weight, row, terms)) = best.pop()
        {
            let (score, coverage) = (f32::from_bits(weight), f32::from(terms) * self.share);
            match read.query_row((&since, &until, &kinds, row), read_fact).optional()? {
                Some(fact) if filter.sources_only && fact.is_derived() => {}
                Some(fact) => hits.push(Hit { fact, score, coverage, relevance: None }),
                None => misses += 1,
            }
            if misses > MOST_MISSES && self.allowed.is_none() {
                let mut all = self.db.prepare_cached(&format!("SELECT row FROM facts WHERE {condition}"))?;
                let rows = all.query_map(filter.values(), |row| row.get(0))?.collect::<Result<_>>()?;
                let allowed = self.allowed.insert(rows);
                best.retain(|(_, row, _)| allowed.contains(row));
            }
        }
        Ok(hits)
    }
}

fn merge(earlier: Vec<Match>, rows: &[i64], weight: f32) -> Vec<Match> {
    let mut merged = Vec::with_capacity(earlier.len() + rows.len());
    let mut earlier = earlier.into_iter().peekable();
    for &row in rows {
        merged.extend(std::iter::from_fn(|| earlier.next_if(|found| found.row < row)));
        let found = earlier.next_if(|found| found.row == row).unwrap_or(Match { row, weight: 0.0, terms: 0 });
        merged.push(Match { row, weight: found.weight + weight, terms: found.terms + 1 });
    }
    merged.extend(earlier);
    merged
}

fn weigh(hits: &mut [Hit], today: Date) {
    let average = hits.iter().map(|hit| hit.fact.text.len()).sum::<usize>() as f32 / hits.len() as f32;
    for Hit { fact, score, .. } in hits.iter_mut() {
        let length = 1.0 - BM25_B + BM25_B * fact.text.len() as f32 / average.max(1.0);
        let days = (today.duration_since(fact.valid_from).as_hours() / 24).max(0) as f32;
        *score *= (BM25_K1 + 1.0) / (1.0 + BM25_K1 * length);
        *score *= 1.0 + RECENCY_BONUS * 0.5_f32.powf(days / HALF_LIFE_DAYS);
        *score *= if fact.valid_to.is_some() { ENDED_WEIGHT } else { 1.0 };
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
}

pub(crate) fn within_budget(hits: Vec<Hit>, query: &Query<'_>) -> Vec<Hit> {
    let (mut left, mut kept) = (query.tokens.unwrap_or(usize::MAX), Vec::new());
    for hit in hits {
        let cost = estimate_tokens(&hit.fact.text) + estimate_tokens(&hit.fact.source);
        if kept.len() < query.limit && (cost <= left || kept.is_empty()) {
            left = left.saturating_sub(cost);
            kept.push(hit);
        }
    }
    kept
}

/// Makes one row of `facts` findable by its kind, text and source.
pub(crate) fn index(db: &Connection, row: i64, parts: [&str; 3]) -> Result<()> {
    db.prepare_cached("INSERT OR REPLACE INTO search (rowid, words) VALUES (?1, ?2)")?
        .execute(params![row, stems(&parts.join(" ")).join(" ")])
        .map(drop)
}

pub(crate) fn rebuild(db: &Connection) -> Result<()> {
    db.execute("INSERT INTO search (search) VALUES ('delete-all')", [])?;
    let mut facts = db.prepare("SELECT row, kind, text, source FROM facts")?;
    let mut rows = facts.query([])?;
    while let Some(row) = rows.next()? {
        let text = |column| row.get::<_, String>(column);
        index(db, row.get(0)?, [&text(1)?, &text(2)?, &text(3)?])?;
    }
    Ok(())
}
