//! Times search over 100,000 generated memories: `cargo bench -p precedent-memory`.
//!
//! Names follow Zipf's law, and every sentence of a kind shares that kind's wording, as in a real memory.
//! So most questions hold a word that a tenth to a half of all rows match.

#![allow(clippy::print_stdout)]

use std::{error::Error, time::Instant};

use precedent_base::Date;
use precedent_memory::{Facts, Filter, Memory, NewFact, Query, rusqlite::Connection, search, search_terms};

const MEMORIES: usize = 100_000;
const QUESTIONS: usize = 500;
const TARGET_MS: f64 = 20.0;
const TODAY: Date = Date::constant(2026, 6, 1);

struct Random(u64);

impl Random {
    fn unit(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// One of `count` made-up words, the nth being n times rarer than the first.
    fn name(&mut self, prefix: &str, count: usize) -> String {
        let rank = (count as f64).powf(self.unit()) as usize;
        let syllables = ["ba", "do", "fi", "gu", "ko", "la", "mi", "no", "pu", "ro"];
        rank.to_string()
            .bytes()
            .fold(prefix.to_owned(), |word, digit| word + syllables[usize::from(digit - b'0')])
    }

    fn names(&mut self) -> [String; 4] {
        [self.name("Ap", 200), self.name("Sv", 200), self.name("fld", 5000), self.name("fun", 20_000)]
    }
}

fn fill(db: &Connection, random: &mut Random) -> precedent_memory::rusqlite::Result<()> {
    for number in 0..MEMORIES {
        let [app, api, field, function] = random.names();
        let (kind, text) = match number % 10 {
            0..5 => ("dependency", format!("{app} App uses {field} of {api} API, from GET /{api}/{{id}}")),
            5..8 => {
                ("attempt", format!("IndexError in {function}(): the loop over {field} runs past its end"))
            }
            _ => {
                ("analysis", format!("Removing {field} from {api} API is potentially breaking for {app} App"))
            }
        };
        let day = TODAY.saturating_sub(std::time::Duration::from_hours((MEMORIES - number) as u64 / 5));
        let (key, source) = (number.to_string(), format!("{app}/src/{function}.py:{}", number % 400));
        let data = serde_json::json!({"app": app, "api": api, "field": field});
        db.retain(NewFact { kind, key: &key, text: &text, data, source: &source, valid_from: day }, day)?;
        if random.unit() < 0.2 {
            db.end_fact(kind, &key, day)?;
        }
    }
    Ok(())
}

fn question(number: usize, random: &mut Random) -> String {
    let [app, api, field, function] = random.names();
    match number % 5 {
        0 => format!("who uses the {api} {field}?"),
        1 => format!("does {app} App depend on {field} of {api} API?"),
        2 => format!("why did {function} fail with an IndexError?"),
        3 => format!("is removing {field} breaking?"),
        _ => field,
    }
}

/// Prints the median, p95 and worst time, and returns the p95.
fn measure(
    name: &str,
    questions: &[String],
    run: impl Fn(&str) -> precedent_memory::Result<usize>,
) -> Result<f64, Box<dyn Error>> {
    let (mut times, mut hits) = (Vec::new(), 0);
    for question in questions {
        let start = Instant::now();
        hits += run(question)?;
        times.push(start.elapsed().as_secs_f64() * 1000.0);
    }
    times.sort_by(f64::total_cmp);
    let [median, p95, worst] = [50, 95, 100].map(|share| times[(times.len() - 1) * share / 100]);
    let hits = hits as f64 / times.len() as f64;
    println!("{name:<22} median {median:6.1} ms   p95 {p95:6.1} ms   worst {worst:6.1} ms   {hits:.1} hits");
    Ok(p95)
}

/// Speed must not cost the right answer: asks about remembered dependencies, and counts those found first.
fn found_first(db: &Connection) -> precedent_memory::rusqlite::Result<usize> {
    let dependencies = db.current_facts("dependency", "")?;
    let mut found = 0;
    for fact in dependencies.iter().step_by(dependencies.len() / QUESTIONS).take(QUESTIONS) {
        let text = format!(
            "does {} depend on {} of the {} API?",
            fact.data["app"], fact.data["field"], fact.data["api"]
        );
        let query = Query { text: &text, filter: Filter::default(), limit: 10, tokens: None, today: TODAY };
        found += usize::from(search(db, &query)?.first().is_some_and(|hit| hit.fact.data == fact.data));
    }
    Ok(found)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (folder, mut random) = (tempfile::tempdir()?, Random(1));
    let memory = Memory::at(folder.path().join("memory.db"));
    memory.write(|db| fill(db, &mut random))?;
    let questions: Vec<_> = (0..QUESTIONS).map(|number| question(number, &mut random)).collect();
    println!("{MEMORIES} memories, {QUESTIONS} questions, the best 10 of each");

    let mut slowest = 0.0_f64;
    for (name, filter) in [
        ("no filter", Filter::default()),
        ("one kind", Filter { kinds: vec!["dependency".into()], ..Filter::default() }),
        ("the last five months", Filter { since: Some(TODAY.first_of_year()), ..Filter::default() }),
    ] {
        slowest = slowest.max(measure(name, &questions, |text| {
            let query = Query { text, filter: filter.clone(), limit: 10, tokens: Some(1000), today: TODAY };
            memory.read(|db| search(db, &query)).map(|hits| hits.len())
        })?);
    }

    println!("the fact asked about comes first in {} of {QUESTIONS}", memory.read(found_first)?);

    memory.write(|db| {
        db.execute_batch(
            "CREATE VIRTUAL TABLE plain USING fts5 (text, tokenize = porter);
             INSERT INTO plain SELECT kind || ' ' || text || ' ' || source FROM facts;",
        )
    })?;
    measure("FTS5's own bm25()", &questions[..100], |text| {
        let sql =
            "SELECT count(*) FROM (SELECT rowid FROM plain WHERE plain MATCH ?1 ORDER BY rank LIMIT 10)";
        memory
            .read(|db| db.query_row(sql, [search_terms(text).join(" OR ")], |row| row.get::<_, u32>(0)))
            .map(|n| n as usize)
    })?;
    if slowest < TARGET_MS { Ok(()) } else { Err(format!("p95 is not under {TARGET_MS} ms").into()) }
}
