//! Ranked search over facts: FTS5 finds each word's rows, and BM25 with recency orders them.
//!
//! SQLite's own `bm25()` looks up the length of every matching row, which is slow for a word that half of the
//! memory shares. Here rows are first ordered by their words' rarity alone, and only the best are read.

use std::collections::BinaryHeap;

use precedent_base::Date;
use rusqlite::{Connection, Result, params};
use rustc_hash::FxHashSet;

use crate::{
    Fact,
    facts::{SELECT, read_fact},
    words::{estimate_tokens, search_terms, words},
};

/// How many of the best rows are read, before their length and age are weighed.
const POOL: usize = 200;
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
    fn is_narrow(&self) -> bool {
        !self.kinds.is_empty() || self.since.is_some() || self.until.is_some()
    }

    /// A condition on `facts`, for [`Self::values`].
    pub(crate) fn sql(&self) -> String {
        let kinds =
            if self.kinds.is_empty() { "?3 = '[]'" } else { "+kind IN (SELECT value FROM json_each(?3))" };
        let state = if self.past { "" } else { "AND +valid_to IS NULL" };
        format!("valid_from BETWEEN ?1 AND ?2 AND {kinds} {state}")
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
}

#[derive(Clone, Copy)]
struct Match {
    row: i64,
    weight: f32,
    terms: u8,
}

/// The facts that share a word with the query, best first.
pub fn search(db: &Connection, query: &Query<'_>) -> Result<Vec<Hit>> {
    let (mut matches, terms) = matches(db, query.text)?;
    if query.filter.is_narrow() && !matches.is_empty() {
        let mut allowed =
            db.prepare_cached(&format!("SELECT row FROM facts WHERE {}", query.filter.sql()))?;
        let allowed: FxHashSet<i64> =
            allowed.query_map(query.filter.values(), |row| row.get(0))?.collect::<Result<_>>()?;
        matches.retain(|found| allowed.contains(&found.row));
    }

    // Positive floats order as their bits do. Among equals the later row wins.
    let mut best: BinaryHeap<_> = matches.iter().map(|m| (m.weight.to_bits(), m.row, m.terms)).collect();
    let mut read = db.prepare_cached(&format!("{SELECT} WHERE row = ?1 AND (?2 OR valid_to IS NULL)"))?;
    let mut hits = Vec::new();
    while hits.len() < POOL.max(query.limit)
        && let Some((weight, row, held)) = best.pop()
    {
        let fact = read.query_map(params![row, query.filter.past], read_fact)?.next().transpose()?;
        if let Some(fact) = fact.filter(|fact| !(query.filter.sources_only && fact.is_derived())) {
            hits.push(Hit { fact, score: f32::from_bits(weight), coverage: f32::from(held) / terms as f32 });
        }
    }
    weigh(&mut hits, query.today);
    Ok(within_budget(hits, query))
}

/// The rows that hold any term, in row order, and the number of distinct terms.
fn matches(db: &Connection, text: &str) -> Result<(Vec<Match>, usize)> {
    let total: f32 = db.query_row("SELECT coalesce(max(row), 0) FROM facts", [], |row| row.get(0))?;
    let mut find = db.prepare_cached("SELECT rowid FROM search WHERE search MATCH ?1 ORDER BY rowid")?;
    let (mut merged, mut seen, mut terms) = (Vec::new(), Vec::new(), 0);
    for term in search_terms(text) {
        let rows: Vec<i64> =
            find.query_map([format!("\"{term}\"")], |row| row.get(0))?.collect::<Result<_>>()?;
        terms += 1;
        let count = rows.len() as f32;
        let rarity = (1.0 + (total - count + 0.5).max(0.5) / (count + 0.5)).ln();
        // "course" and "courses" have one stem, and so the same rows: the second adds no weight.
        merged = merge(merged, &rows, if seen.contains(&rows) { 0.0 } else { rarity });
        seen.push(rows);
    }
    Ok((merged, terms))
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

fn within_budget(hits: Vec<Hit>, query: &Query<'_>) -> Vec<Hit> {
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
        .execute(params![row, words(&parts.join(" ")).join(" ")])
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
