//! Times the brief after a year of daily use: `cargo bench -p precedent-brief`.
//!
//! The history is made as a user would make it: calendars are added, and each day the brief is read and
//! reacted to. Each timed brief opens the memory afresh, as a command does.

#![allow(clippy::print_stdout)]

use std::{error::Error, fmt::Write, path::Path, time::Instant};

use jiff::{Span, tz::TimeZone};
use precedent_base::{AgendaItem, AgendaKind, Date};
use precedent_brief::{Agenda, Moment, Origin, Person, Reaction, Stance};
use precedent_memory::{Filter, Memory, browse};

const FIRST_DAY: Date = Date::constant(2025, 6, 1);
const DAYS: i64 = 365;
const RUNS: usize = 200;
const TARGET_MS: f64 = 50.0;
const TOPICS: [&str; 11] = [
    "Music", "Sport", "Film", "Science", "Careers", "Games", "Food", "Art", "Theatre", "Business", "Outdoors",
];
const ZONE: &str = "BEGIN:VTIMEZONE|TZID:Customized Time Zone|BEGIN:STANDARD|DTSTART:16010101T030000|TZOFFSETFROM:+0200\
    |TZOFFSETTO:+0100|RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10|END:STANDARD|BEGIN:DAYLIGHT|DTSTART:16010101T020000\
    |TZOFFSETFROM:+0100|TZOFFSETTO:+0200|RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3|END:DAYLIGHT|END:VTIMEZONE|";

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn day(number: i64) -> Date {
    FIRST_DAY.saturating_add(Span::new().days(number))
}

fn person(memory: &Memory, number: i64) -> Person<'_> {
    Person { memory, moment: Moment { now: day(number).at(8, 0, 0, 0), zone: TimeZone::UTC } }
}

/// `per_day` events a day, to a month past the year's end.
fn add(memory: &Memory, name: &str, per_day: i64, event: impl Fn(i64, String) -> String) -> Outcome {
    let mut text = format!("BEGIN:VCALENDAR|{ZONE}");
    for number in 0..per_day * (DAYS + 30) {
        let date = day(number / per_day).strftime("%Y%m%d").to_string();
        write!(text, "BEGIN:VEVENT|UID:{name}-{number}|{}|END:VEVENT|", event(number, date))?;
    }
    let read = precedent_calendar::read((text + "END:VCALENDAR").replace('|', "\n").as_bytes())?;
    person(memory, 0).add_calendar(read, Origin::File(name.into()), (None, name), Some(name == "campus"))?;
    Ok(())
}

fn live(memory: &Memory) -> Outcome {
    add(memory, "event-assignment", 1, |number, date| {
        format!("SUMMARY:Problem set {number} [CS101]|DTSTART:{date}")
    })?;
    add(memory, "work", 3, |number, date| {
        let rule = if number % 40 == 0 { "|RRULE:FREQ=WEEKLY" } else { "" };
        format!(
            "SUMMARY:Meeting {number}|DTSTART;TZID=Customized Time Zone:{date}T{}0000|DURATION:PT30M{rule}",
            10 + number % 7
        )
    })?;
    add(memory, "campus", 10, |number, date| {
        let (topic, about) =
            (TOPICS[number as usize % TOPICS.len()], "All are welcome, so bring a friend. ".repeat(8));
        format!(
            "SUMMARY:{topic} event {number}|CATEGORIES:{topic}|LOCATION:Room {number}|DESCRIPTION:{about}\
             |DTSTART:{date}T{:02}0000Z|DURATION:PT{}H",
            9 + number % 12,
            1 + number % 4
        )
    })?;
    // An event that joins two interests survives the days that the meetings fill.
    person(memory, 0).state(Stance::Interest, &["music, film, science, games, food, friends".to_owned()])?;
    for number in 0..DAYS {
        let (person, agenda) = (person(memory, number), Agenda::default());
        let brief = person.brief(&agenda, false)?;
        person.note_shown(&brief)?;
        person.note_exchange("what is due this week?", &brief.opening, &[])?;
        let reactions = [Reaction::Attend, Reaction::Accept, Reaction::Dismiss];
        let suggestions = brief.suggestions.iter().map(|it| (&it.id, reactions[number as usize % 3]));
        for (id, reaction) in brief.items.iter().take(1).map(|it| (&it.id, Reaction::Done)).chain(suggestions)
        {
            person.react(id, Some(reaction), &agenda)?;
        }
    }
    Ok(())
}

fn milliseconds(file: &Path, agenda: &Agenda, number: i64) -> Outcome<f64> {
    let (started, memory) = (Instant::now(), Memory::at(file));
    let person = person(&memory, number);
    let brief = person.brief(agenda, false)?;
    person.note_shown(&brief)?;
    assert!(!brief.items.is_empty() && !brief.suggestions.is_empty(), "{brief}");
    std::hint::black_box(brief.to_string());
    drop(memory);
    Ok(started.elapsed().as_secs_f64() * 1000.0)
}

fn main() -> Outcome {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("memory.db");
    live(&Memory::at(&file))?;
    println!("{:?}", Memory::at(&file).read(|db| browse::list(db, &Filter::default(), 0, 0))?.kinds);
    let promise = |number| AgendaItem {
        kind: AgendaKind::Promise,
        id: format!("{number:06}"),
        text: format!("Send report {number}"),
        due: Some(day(DAYS + number - 10)),
        source: "notes.md:1".to_owned(),
        location: None,
    };
    let agenda = Agenda { workspace: String::new(), items: (0..100).map(promise).collect() };
    let mut times = (0..RUNS)
        .map(|run| milliseconds(&file, &agenda, DAYS + run as i64 / 20))
        .collect::<Outcome<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    let (median, p95) = (times[RUNS / 2], times[RUNS * 95 / 100]);
    println!("the brief: median {median:.1} ms, p95 {p95:.1} ms, slowest {:.1} ms", times[RUNS - 1]);
    if p95 < TARGET_MS { Ok(()) } else { Err(format!("p95 is over {TARGET_MS} ms").into()) }
}
