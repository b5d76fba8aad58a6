//! Notes that no person would write: one endless line, one phrase over and over, markup that never closes.

#![cfg(test)]

use std::time::{Duration, Instant};

use precedent_base::{Date, RelPath};
use precedent_promises::{Ledger, Occasion, Source, Unreadable};
use precedent_syntax::Document;

const TODAY: Date = Date::constant(2026, 9, 29);
/// Far above an unoptimised run on a busy machine, and far below a step that is quadratic in the file.
const PATIENCE: Duration = Duration::from_secs(60);

fn filled_with(phrase: &str) -> String {
    phrase.repeat(200_000 / phrase.len())
}

fn heard(text: &str) -> Result<Ledger, Unreadable> {
    let mut ledger = Ledger::default();
    let reading = ledger.read(text, Occasion::new(Source::File(RelPath::new("notes.md")), TODAY))?;
    ledger.hear(&[&reading], false);
    Ok(ledger)
}

#[test]
fn a_promise_is_found_after_one_endless_line() {
    for phrase in ["[", "[a]( "] {
        let started = Instant::now();
        let ledger = heard(&(filled_with(phrase) + "\n\nI'll send the deck.")).unwrap();
        assert_eq!(Vec::from_iter(ledger.promises().map(|it| it.task())), ["send the deck"], "{phrase}");
        assert!(started.elapsed() < PATIENCE, "{phrase}");
    }
}

#[test]
fn too_many_promises_are_refused() {
    assert_eq!(heard(&filled_with("I'll send the deck. ")).err(), Some(Unreadable::TooMany(2000)));
}

#[test]
fn a_task_does_not_grow_with_every_it() {
    let ledger =
        heard(&format!("I'll write the deck. {}", "I'll fix it for the demo. ".repeat(200))).unwrap();
    let longest = ledger.promises().map(|promise| promise.task().len()).max().unwrap();
    assert!(longest < 500, "{longest}");
}

#[test]
fn a_quote_takes_in_only_the_marks_at_its_ends() {
    let ledger = heard(&format!("{}I'll send the deck.", "*".repeat(1000))).unwrap();
    assert_eq!(ledger.promises().next().unwrap().events[0].quote, "*****I'll send the deck.");
}

#[test]
fn the_first_two_thousand_of_a_files_like_comments_are_followed() {
    let (path, started, mut ledger) = (RelPath::new("a.md"), Instant::now(), Ledger::default());
    let document = Document::new(None, &filled_with("<!-- TODO(dana): x -->\n"));
    let markers = ledger.markers(&path, &document, TODAY);
    for _ in 0..2 {
        ledger.track(&Vec::from_iter(&markers), |_, _| true, TODAY);
        assert_eq!(ledger.promises().count(), 2000);
    }
    assert!(started.elapsed() < PATIENCE);
}
