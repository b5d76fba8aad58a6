//! Search, listing and the log.

use serde_json::json;

use super::{Scratch, query};
use crate::{Facts, Filter, NewFact, Query, browse, log};

const DAY: &str = "2026-05-01";

#[test]
fn identifiers_stems_accents_and_other_scripts_match() {
    let memory = Scratch::new();
    let texts = [
        "calls getCourseDescription",
        "parses HTTPReply",
        "user_name",
        "Zoë's café",
        "课程标题",
        "E-Learning",
    ];
    for text in texts {
        memory.note(text, text, DAY);
    }
    for (question, expected) in [
        ("who needs descriptions?", texts[0]),
        ("getcoursedescription", texts[0]),
        ("course_description", texts[0]),
        ("http", texts[1]),
        ("userName", texts[2]),
        ("zoe cafe\u{301}", texts[3]),
        ("标题", texts[4]),
        ("E-Learning?", texts[5]),
    ] {
        assert_eq!(memory.find(question), [expected], "{question}");
    }
}

#[test]
fn no_text_is_query_syntax() {
    let memory = Scratch::new();
    memory.note("a", "title", DAY);
    for text in
        ["\"title", "title AND NOT", "words:title*", "NEAR(title", "title\0", "title हिन्दी ⓐ ½ \u{301}"]
    {
        assert_eq!(memory.find(text), ["title"], "{text}");
    }
    assert!(memory.find("?!").is_empty() && memory.find("").is_empty());
}

#[test]
fn rare_words_then_recency_decide() {
    let memory = Scratch::new();
    memory.note("new", "course two", "2026-05-30");
    memory.note("old", "course one", "2025-01-01");
    memory.note("rare", "the title", "2020-01-01");
    assert_eq!(memory.find("the course courses title"), ["the title", "course two", "course one"]);
}

#[test]
fn a_very_common_word_still_ranks_and_still_finds() {
    let memory = Scratch::new();
    memory.note("both", "usual title", DAY);
    memory.note("one", "other title", DAY);
    memory.sql(
        "WITH RECURSIVE n (row) AS (SELECT 3 UNION ALL SELECT row + 1 FROM n WHERE row < 41000)
         INSERT INTO facts SELECT row, row, 'note', row, 'usual', '{}', '', '2020-01-01', '2020-01-01', NULL, 0 FROM n;
         INSERT INTO search (rowid, words) SELECT row, 'usual' FROM facts WHERE row > 2;",
    );
    let best = |limit| Query { limit, ..query("usual titles", Filter::default()) };
    let hits = memory.read(|db| crate::search(db, &best(2))).unwrap();
    assert_eq!(
        hits.iter().map(|hit| (&*hit.fact.key, hit.coverage)).collect::<Vec<_>>(),
        [("both", 1.0), ("one", 0.5)]
    );
    assert_eq!(memory.find_with(&best(3)), ["usual title", "other title", "usual"]);
    assert_eq!(memory.read(|db| crate::unknown_words(db, "the titles of Mars")).unwrap(), ["mars"]);
}

#[test]
fn the_past_is_found_only_on_request() {
    let memory = Scratch::new();
    memory.note("owner", "Ada owns it", DAY);
    memory.note("owner", "Bob owns it", DAY);
    memory.note("gone", "Cy owns that", DAY);
    memory.end("gone", DAY);
    assert_eq!(memory.find("owns"), ["Bob owns it"]);
    let all = memory.find_with(&query("owns", Filter { past: true, ..Filter::default() }));
    assert_eq!(all, ["Bob owns it", "Ada owns it", "Cy owns that"]);
}

#[test]
fn filters_apply_before_the_limit() {
    let memory = Scratch::new();
    memory.keep("promise", "p", "an old deck", "2026-01-05", json!({}));
    for number in 0..1200 {
        memory.keep("note", &number.to_string(), "deck", DAY, json!({"derived_from": []}));
    }
    let day = "2026-01-05".parse().ok();
    for filter in [
        Filter { kinds: vec!["promise".into()], ..Filter::default() },
        Filter { since: day, until: day, ..Filter::default() },
        Filter { sources_only: true, ..Filter::default() },
    ] {
        assert_eq!(memory.find_with(&query("deck", filter)), ["an old deck"]);
    }
    let listed = memory.read(|db| browse::list(db, &Filter::default(), 2, 1199)).unwrap();
    assert_eq!(listed.facts.iter().map(|fact| &*fact.key).collect::<Vec<_>>(), ["0", "p"]);
    assert_eq!(json!(listed.kinds), json!({"note": 1200, "promise": 1}));
}

#[test]
fn the_budget_skips_what_does_not_fit_but_keeps_the_best() {
    let memory = Scratch::new();
    let long = format!("red green {}", "filler ".repeat(30));
    memory.note("best", "red green blue", DAY);
    memory.note("long", &long, DAY);
    memory.note("short", "red", DAY);
    let within = |tokens| memory.find_with(&Query { tokens, ..query("red green blue", Filter::default()) });
    assert_eq!(within(None).len(), 3);
    assert_eq!(within(Some(20)), ["red green blue", "red"]);
    assert_eq!(within(Some(1)), ["red green blue"]);
}

#[test]
fn amending_and_deleting_keep_the_index_true() {
    let memory = Scratch::new();
    memory.note("a", "before", DAY);
    let valid_from = DAY.parse().unwrap();
    let fact = NewFact { kind: "note", key: "a", text: "after", data: json!({}), source: "", valid_from };
    memory.write(|db| db.amend(fact)).unwrap();
    assert!(memory.find("before").is_empty());
    assert_eq!(memory.find("after"), ["after"]);
    memory.sql("DELETE FROM facts");
    memory.note("b", "other", DAY);
    assert!(memory.find("after").is_empty());
}

#[test]
fn the_log_is_bounded_and_holds_no_secret() {
    let memory = Scratch::new();
    let id = memory.note("a", "text", DAY);
    memory.end("a", DAY);
    memory.write(|db| log::recalled(db, "ask password = 'hunter2hunter2'", &[&id])).unwrap();
    assert_eq!(
        memory.column("SELECT action || ': ' || purpose FROM log"),
        ["retained: test", "ended: no longer true", "recalled: ask password = '[secret]'"]
    );
    memory.note("a", "later text", DAY);
    let entries = memory.read(|db| log::entries(db, 2, 9)).unwrap();
    assert_eq!([&*entries[0].facts[0].1, &entries[1].facts[0].1], ["text", "later text"]);
    memory.write(|db| (0..log::MOST_ENTRIES).try_for_each(|_| log::recalled(db, "x", &[&id]))).unwrap();
    let entries = memory.read(|db| log::entries(db, 0, u32::MAX)).unwrap();
    assert_eq!((entries.len() as i64, entries[0].row), (log::MOST_ENTRIES, 5));
}
