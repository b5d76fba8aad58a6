//! The tables in `cases/`. Each runs without a memory, on one meeting or two.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use precedent_base::{Date, RelPath};
use precedent_promises::{Entry, Filter, Ledger, Occasion, Source, State, Viewer};
use precedent_syntax::{Document, Language};

/// A Tuesday, and the one after.
const FIRST: Date = Date::constant(2026, 9, 29);
const SECOND: Date = Date::constant(2026, 10, 6);

/// Each `text => result` of a table. `\n` is a line break, and a line that starts with `;` is a comment.
fn cases(table: &str) -> impl Iterator<Item = (String, &str)> {
    let lines = table.lines().filter(|line| !line.is_empty() && !line.starts_with(';'));
    lines.map(|line| {
        line.rsplit_once(" => ").map(|(text, result)| (text.replace("\\n", "\n"), result)).unwrap()
    })
}

fn hear(ledger: &mut Ledger, text: &str, date: Date) {
    let occasion = Occasion {
        date: Some(date),
        ..Occasion::new(Source::File(RelPath::new(&format!("{date}.md"))), date)
    };
    let reading = ledger.read(text, occasion).unwrap();
    ledger.hear(&[&reading], false);
}

fn entries(ledger: &Ledger) -> Vec<Entry> {
    ledger.promises().map(|promise| Viewer { ledger, today: SECOND }.entry(promise)).collect()
}

/// "Dana>Bo: send the deck @10-02", with "?" before one that is unconfirmed.
fn described(ledger: &Ledger) -> String {
    let one = |entry: Entry| {
        let state = match entry.state {
            State::Open => String::new(),
            State::Unconfirmed => "? ".to_owned(),
            state => format!("[{state}] "),
        };
        let recipient = entry.recipient.map(|name| format!(">{name}")).unwrap_or_default();
        let due = entry.due.map(|due| due.strftime(" @%m-%d").to_string()).unwrap_or_default();
        format!("{state}{}{recipient}: {}{due}", entry.owner.as_deref().unwrap_or("_"), entry.task)
    };
    let all: Vec<_> = entries(ledger).into_iter().map(one).collect();
    if all.is_empty() { "none".to_owned() } else { all.join("; ") }
}

#[track_caller]
fn check(table: &str, result_of: impl Fn(&str) -> String) {
    let wrong = cases(table).filter_map(|(text, wanted)| {
        let got = result_of(&text);
        (got != wanted).then(|| format!("{text:?}\n    wanted {wanted}\n    got    {got}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "\n{wrong}");
}

fn after_meetings(texts: &str) -> Ledger {
    let mut ledger = Ledger::of_user(Some("Robin"));
    texts.split(" || ").zip([FIRST, SECOND]).for_each(|(text, date)| hear(&mut ledger, text, date));
    ledger
}

#[test]
fn sentences() {
    check(include_str!("cases/sentences.txt"), |text| described(&after_meetings(text)));
}

#[test]
fn layouts() {
    check(include_str!("cases/layouts.txt"), |text| described(&after_meetings(text)));
}

#[test]
fn later_meetings() {
    check(include_str!("cases/later.txt"), |texts| described(&after_meetings(texts)));
}

#[test]
fn near_misses_are_never_done() {
    let table = include_str!("cases/near-misses.txt");
    assert!(cases(table).all(|(_, state)| ["open", "possibly done"].contains(&state)));
    check(table, |text| {
        let promise =
            if text.contains(" || ") { "" } else { "Dana: I'll send the pricing deck to Bo by Friday. || " };
        entries(&after_meetings(&format!("{promise}{text}")))[0].state.to_string()
    });
}

#[test]
fn months_later_the_same_few_words_may_mean_another_thing() {
    let state_after = |promise, report| {
        let mut ledger = after_meetings(promise);
        hear(&mut ledger, report, Date::constant(2027, 3, 1));
        entries(&ledger)[0].state
    };
    assert_eq!(state_after("I'll update the PR.", "I updated the PR."), State::PossiblyDone);
    assert_eq!(state_after("I'll update the PR.", "Bo updated the PR."), State::Open);
    assert_eq!(state_after("I'll update the billing PR.", "I updated the billing PR."), State::Done);
}

#[test]
fn comments_and_tasks() {
    check(include_str!("cases/markers.txt"), |case| {
        let (name, text) = case.split_once(' ').unwrap();
        let (path, mut ledger) = (RelPath::new(name), Ledger::of_user(Some("Robin")));
        let markers = ledger.markers(&path, &Document::new(Language::of(&path), text), FIRST);
        ledger.track(&Vec::from_iter(&markers), |_, _| true, FIRST);
        described(&ledger)
    });
}

#[test]
fn hearing_any_case_again_changes_nothing() {
    let tables = [
        include_str!("cases/sentences.txt"),
        include_str!("cases/layouts.txt"),
        include_str!("cases/later.txt"),
    ];
    for (texts, _) in tables.into_iter().flat_map(cases) {
        let mut ledger = after_meetings(&texts);
        let listed = |ledger: &Ledger| {
            let all =
                Viewer { ledger, today: SECOND }.list(&Filter { all: true, ..Filter::default() }).unwrap();
            serde_json::to_string_pretty(&all).unwrap()
        };
        let before = listed(&ledger);
        texts.split(" || ").zip([FIRST, SECOND]).for_each(|(text, date)| hear(&mut ledger, text, date));
        assert_eq!(listed(&ledger), before, "{texts}");
    }
}

/// A line is read at every stage of being typed.
#[test]
fn what_is_found_in_any_part_of_a_case_lies_within_it() {
    let tables = [
        include_str!("cases/layouts.txt"),
        include_str!("cases/near-misses.txt"),
        include_str!("cases/markers.txt"),
        include_str!("cases/sentences.txt"),
    ];
    let (ledger, path) = (Ledger::default(), RelPath::new("a.sh"));
    for (text, _) in tables.into_iter().flat_map(cases) {
        let text = text.replace('\'', "’").replace("the", "thé");
        for (at, _) in text.match_indices([' ', '’', '(', ':']) {
            for part in [&text[..at], &text[at..]] {
                let reading = ledger.read(part, Occasion::new(Source::File(path.clone()), FIRST));
                let markers = ledger.markers(&path, &Document::new(None, part), FIRST);
                for claim in reading.into_iter().flat_map(|reading| reading.claims).chain(markers) {
                    let mut spans = [claim.span].into_iter().chain(claim.relative_date);
                    assert!(spans.all(|span| part.get(span.bytes()).is_some()), "{part}");
                }
            }
        }
    }
}

#[test]
fn a_list_is_searched_by_its_own_words() {
    let ledger = after_meetings("Dana: I'll send the deck.\nAction: order some cables");
    let found = |words: &str| {
        let filter = Filter { text: Some(words.to_owned()), ..Filter::default() };
        Viewer { ledger: &ledger, today: SECOND }.list(&filter).unwrap().promises.len()
    };
    assert_eq!(["DANA deck", "some", "none"].map(found), [1, 1, 0]);
}
