//! Feeds our parsers with damaged copies of good inputs. None may panic, stall or point outside its text.
//!
//! `cargo test` tries the same inputs each time. `FUZZ_SECONDS=60` tries new ones, for that long in each test.
//! `FUZZ_SEED` repeats such a run. An input whose result has a new form is kept and damaged further. PDFs are left out,
//! since a child process reads them.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod campaign;
mod code;
#[path = "../product/answers/fixtures.rs"]
#[expect(dead_code, reason = "shared with the product tests")]
mod fixtures;
mod forms;
mod mutate;
mod novelty;
mod specs;

use std::ops::Range;

use campaign::{Target, seeds_in};
use jiff::{ToSpan, tz::TimeZone};
use novelty::observe;
use precedent_base::{Date, RelPath, dates};
use precedent_promises::{Filter, Ledger, Occasion, Source, Viewer};
use precedent_syntax::Document;
use precedent_tutor::Report;

const TODAY: Date = Date::constant(2026, 3, 2);

const DATE_WORDS: &str = "by |due |next |last |this |end of |in |ago|the |st|th|Q4|EOD|week|month|year|quarter|business days\
    |Friday|Sun|Feb 29|31 December 9999|9999-12-31|0001-01-01|0000-00-00|13/13|tomorrow| to | and a half |'s|mid-|12:60pm";

#[track_caller]
fn assert_lies_in(text: &str, span: Range<usize>) {
    assert!(text.get(span.clone()).is_some(), "{span:?} is no part of the text");
}

#[test]
fn traces() {
    let cases = include_str!("../../server/tutor/tests/cases/traces.txt").split("\n>>>>> ").skip(1);
    Target {
        name: "traces",
        seeds: cases.map(|case| case.split_once('\n').unwrap().1.into()).collect(),
        words: "Traceback (most recent call last):\n|  File \"|\", line |Caused by: |\tat |\t... 3 more\n|E   |____ t ____\n\
            |==== FAILURES ====\n|.java:|.py:|: error: |^|\x1b[|\x1b]8;;|<testsuite>|<failure/>|<![CDATA[|]]>|&#0;|::|$",
        runs: 2000,
        parse: |bytes| observe(Report::read(&String::from_utf8_lossy(bytes))).is_ok_and(|it| !it.failures.is_empty()),
    }
    .run();
}

#[test]
fn dates() {
    fn parse(bytes: &[u8]) -> bool {
        let text = String::from_utf8_lossy(bytes);
        // Notes can state any day as their own.
        let phrases = [TODAY, Date::constant(1, 1, 1), Date::MAX]
            .map(|day| dates::find(&text, day).into_iter().chain(dates::parse(&text, day)));
        let phrases: Vec<_> = observe(phrases.into_iter().flatten().collect());
        for phrase in &phrases {
            assert_lies_in(&text, phrase.span.clone());
            assert!(phrase.period.0 <= phrase.period.1, "{phrase:?} ends before it starts");
            dates::countdown(phrase.date, TODAY);
        }
        !phrases.is_empty()
    }
    let seeds = include_str!("seeds/dates.txt").lines().map(Into::into).collect();
    Target { name: "dates", seeds, words: DATE_WORDS, runs: 1000, parse }.run();
}

#[test]
fn notes() {
    fn parse(bytes: &[u8]) -> bool {
        let (text, path) = (String::from_utf8_lossy(bytes), RelPath::new("notes.md"));
        let (mut ledger, mut claims) = (Ledger::of_user(Some("Robin")), Vec::new());
        for meeting in text.split(" || ") {
            if let Ok(reading) = ledger.read(meeting, Occasion::new(Source::File(path.clone()), TODAY)) {
                claims.extend(reading.claims.iter().map(|claim| (meeting, claim.clone())));
                ledger.hear(&[&reading], false);
            }
        }
        let document = Document::new(None, &text);
        let markers = ledger.markers(&path, &document, TODAY);
        ledger.track(&Vec::from_iter(&markers), |_, _| true, TODAY);
        claims.extend(markers.into_iter().map(|claim| (&**document.text(), claim)));
        for (text, claim) in &claims {
            observe(claim);
            [claim.span]
                .into_iter()
                .chain(claim.relative_date)
                .for_each(|it| assert_lies_in(text, it.bytes()));
        }
        Viewer { ledger: &ledger, today: TODAY }.list(&Filter { all: true, ..Filter::default() }).unwrap();
        !claims.is_empty()
    }
    let tables = [
        include_str!("../../server/promises/tests/cases/layouts.txt"),
        include_str!("../../server/promises/tests/cases/later.txt"),
        include_str!("../../server/promises/tests/cases/markers.txt"),
        include_str!("../../server/promises/tests/cases/sentences.txt"),
    ];
    let cases = tables.into_iter().flat_map(str::lines).filter_map(|line| line.rsplit_once(" => "));
    let words = format!(
        "{DATE_WORDS}|I'll |I’ll |will |won't |sent |done|Dana: |@bo |Action: |TODO(|- [ ] |- [x] |**|](|<v |</v>|&amp;\
        | --> |WEBVTT\n\n|---\ndate: |\n---\n|# |```|<!--|, and |if "
    );
    let seeds = cases.map(|(text, _)| text.replace("\\n", "\n").into()).collect();
    Target { name: "notes", seeds, words: &words, runs: 300, parse }.run();
}

#[test]
fn calendars() {
    fn parse(bytes: &[u8]) -> bool {
        let Ok(calendar) = precedent_calendar::read(bytes) else { return false };
        let viewer = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
        for series in observe(&calendar.series) {
            let (first, last) = series.bounds();
            for from in [TODAY, first, last.saturating_sub(7.days())] {
                for occurrence in series.between(from, from.saturating_add(14.days()), &viewer).found {
                    let day = occurrence.start.local(&viewer).date();
                    assert!((first..=last).contains(&day), "{day} is not within {first} and {last}");
                    occurrence.end.instant(&viewer);
                }
            }
        }
        !calendar.series.is_empty()
    }
    let words = ";COUNT=|;INTERVAL=|;UNTIL=|;BYSETPOS=-366|;BYWEEKNO=53|;BYYEARDAY=-366|;BYMONTHDAY=-31|;BYDAY=-53SU|;BYHOUR=23\
        |;BYSECOND=60|;WKST=SU|SECONDLY|MINUTELY|HOURLY|DAILY|WEEKLY|MONTHLY|YEARLY|99991231|00000101|00010101T000000Z\
        |99991231T235959|T235960|;VALUE=DATE|;RANGE=THISANDFUTURE|-P9999999W|PT2147483647H|+2359|\r\n |\\n|^'|EXRULE|VTODO";
    Target { name: "calendars", seeds: seeds_in("seeds/calendars"), words, runs: 200, parse }.run();
}
