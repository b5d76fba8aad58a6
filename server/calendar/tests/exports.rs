//! Calendars in the shapes that real programs export, and the occurrences that each must give.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use jiff::tz::TimeZone;
use precedent_calendar::{Calendar, Error, MAX_BYTES, State, read};

/// Blank lines separate events, and `|` stands for a line break.
fn file(head: &str, events: &str) -> String {
    let event = |body: &str| format!("BEGIN:VEVENT|{}|END:VEVENT|", body.trim().replace("\n", "|"));
    let events: String = events.split("\n\n").map(event).collect();
    let lines = format!("BEGIN:VCALENDAR|{head}|{events}END:VCALENDAR");
    lines.split('|').map(|line| format!("{}\r\n", line.trim())).collect()
}

fn calendar(head: &str, events: &str) -> Calendar {
    read(file(head, events).as_bytes()).unwrap()
}

fn starts_for(viewer: &TimeZone, calendar: &Calendar, from: &str, to: &str) -> String {
    let (from, to) = (from.parse().unwrap(), to.parse().unwrap());
    let mut starts = Vec::new();
    for series in &calendar.series {
        let (found, (first, last)) = (series.between(from, to, viewer).found, series.bounds());
        assert!(found.iter().all(|it| (first..=last).contains(&it.start.local(viewer).date())), "{series:?}");
        starts.extend(found.iter().map(|occurrence| occurrence.start.to_string().replace(":00Z", "Z")));
    }
    starts.sort();
    starts.join(" ")
}

fn starts(calendar: &Calendar) -> String {
    starts_for(&TimeZone::UTC, calendar, "2026-01-01", "2029-01-01")
}

const EASTERN_RULES: &str = "BEGIN:STANDARD|DTSTART:16010101T020000|TZOFFSETFROM:-0400|TZOFFSETTO:-0500\
    |RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11|END:STANDARD|BEGIN:DAYLIGHT|DTSTART:16010101T020000\
    |TZOFFSETFROM:-0500|TZOFFSETTO:-0400|RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3|END:DAYLIGHT";

#[test]
fn rules_give_their_days() {
    for (first, rule, expected) in [
        ("20260302", "FREQ=DAILY;INTERVAL=10;COUNT=3", "2026-03-02 2026-03-12 2026-03-22"),
        (
            "20260303",
            "FREQ=WEEKLY;INTERVAL=2;COUNT=3;BYDAY=TU,SU;WKST=MO",
            "2026-03-03 2026-03-08 2026-03-17",
        ),
        (
            "20260303",
            "FREQ=WEEKLY;INTERVAL=2;COUNT=3;BYDAY=TU,SU;WKST=SU",
            "2026-03-03 2026-03-15 2026-03-17",
        ),
        ("20260131", "FREQ=MONTHLY;COUNT=3", "2026-01-31 2026-03-31 2026-05-31"),
        ("20260130", "FREQ=MONTHLY;BYDAY=-1FR;COUNT=2", "2026-01-30 2026-02-27"),
        (
            "20260130",
            "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;COUNT=3",
            "2026-01-30 2026-02-27 2026-03-31",
        ),
        (
            "20260213",
            "FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13;UNTIL=20261231",
            "2026-02-13 2026-03-13 2026-11-13",
        ),
        ("20240229", "FREQ=YEARLY", "2028-02-29"),
        ("20261126", "FREQ=YEARLY;BYMONTH=11;BYDAY=4TH", "2026-11-26 2027-11-25 2028-11-23"),
        ("20260511", "FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO;COUNT=2", "2026-05-11 2027-05-17"),
        ("20261231", "FREQ=YEARLY;BYYEARDAY=-1;INTERVAL=2", "2026-12-31 2028-12-31"),
        ("19000101", "FREQ=DAILY;UNTIL=20260102;", "2026-01-01 2026-01-02"),
        ("20260302", "FREQ=WEEKLY;UNTIL=20260301", ""),
        ("20260302", "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", "2026-03-02"),
    ] {
        assert_eq!(starts(&calendar("", &format!("DTSTART:{first}|RRULE:{rule}"))), expected, "{rule}");
    }
}

#[test]
fn a_series_keeps_its_wall_clock_under_every_spelling_of_its_zone() {
    let head = format!("BEGIN:VTIMEZONE|TZID:Customized Time Zone|{EASTERN_RULES}|END:VTIMEZONE");
    for zone in [
        "America/New_York",
        "US/Eastern",
        "Eastern Standard Time",
        "Customized Time Zone",
        "/mozilla.org/20070129_1/America/New_York",
        "\"(UTC-05:00) Eastern Time (US & Canada)\"",
        "(UTC-05:00) Eastern Time (US & Canada)",
    ] {
        let read = calendar(&head, &format!("DTSTART;TZID={zone}:20260302T090000|RRULE:FREQ=WEEKLY;COUNT=2"));
        assert_eq!(starts(&read), "2026-03-02T14:00Z 2026-03-09T13:00Z", "{zone}");
        assert_eq!(read.problems, []);
    }
}

#[test]
fn skipped_and_repeated_hours_are_read_as_the_standard_says() {
    let head = format!("BEGIN:VTIMEZONE|TZID:Own|{EASTERN_RULES}|END:VTIMEZONE");
    for zone in ["Own", "America/New_York"] {
        let events = format!("DTSTART;TZID={zone}:20260308T023000\n\nDTSTART;TZID={zone}:20261101T013000");
        assert_eq!(starts(&calendar(&head, &events)), "2026-03-08T07:30Z 2026-11-01T05:30Z", "{zone}");
    }
}

#[test]
fn the_files_definition_wins_unless_the_name_is_ianas() {
    for (zone, expected) in
        [("Tokyo Standard Time", "14:00Z"), ("Europe/lisbon", "14:00Z"), ("Asia/Tokyo", "00:00Z")]
    {
        let head = format!("BEGIN:VTIMEZONE|TZID:{zone}|{EASTERN_RULES}|END:VTIMEZONE");
        assert_eq!(
            starts(&calendar(&head, &format!("DTSTART;TZID={zone}:20260302T090000"))),
            format!("2026-03-02T{expected}")
        );
    }
}

#[test]
fn the_calendars_zone_places_floating_times_and_moves_no_others() {
    let events = "DTSTART:20260302T090000\n\nDTSTART:20260325T120000Z|RRULE:FREQ=WEEKLY;COUNT=2";
    let read = calendar("X-WR-TIMEZONE:Europe/Berlin", events);
    assert_eq!(starts(&read), "2026-03-02T08:00Z 2026-03-25T12:00Z 2026-04-01T12:00Z");
}

#[test]
fn moved_and_cancelled_instances_appear_once_or_not_at_all() {
    let events = "UID:a|RECURRENCE-ID:20260303T090000Z|SEQUENCE:1|DTSTART:20260303T100000Z

        UID:a|RECURRENCE-ID;TZID=Europe/Berlin:20260303T100000|SEQUENCE:2|DTSTART:20260320T110000Z

        UID:a|SUMMARY:Lecture|DTSTART:20260302T090000Z|RRULE:FREQ=DAILY;COUNT=6
        EXDATE:20260305T090000Z|EXDATE;VALUE=DATE:20260306|RDATE;VALUE=PERIOD:20260310T150000Z/PT1H

        UID:a|RECURRENCE-ID:20260304T090000Z|DTSTART:20260304T090000Z|STATUS:CANCELLED

        UID:b|DTSTART:20260303T090000Z

        UID:c|DTSTART:20260303T120000Z|STATUS:CANCELLED";
    let read = calendar("", events);
    assert_eq!(
        starts(&read),
        "2026-03-02T09:00Z 2026-03-03T09:00Z 2026-03-07T09:00Z 2026-03-10T15:00Z 2026-03-20T11:00Z"
    );
    let moved =
        read.series[0].between("2026-03-20".parse().unwrap(), "2026-03-21".parse().unwrap(), &TimeZone::UTC);
    assert_eq!(moved.found[0].instance.unwrap().to_string(), "2026-03-03T09:00:00Z");
    assert_eq!(moved.found[0].entry.summary, "Lecture");
}

#[test]
fn a_change_can_apply_to_all_later_instances() {
    let events = "UID:a|DTSTART:20260302T090000Z|RRULE:FREQ=DAILY;COUNT=3

        UID:a|RECURRENCE-ID;RANGE=THISANDFUTURE:20260303T090000Z|DTSTART:20260313T100000Z";
    assert_eq!(starts(&calendar("", events)), "2026-03-02T09:00Z 2026-03-13T10:00Z 2026-03-14T10:00Z");
}

#[test]
fn a_stale_copy_of_a_series_that_was_cut_short_is_dropped() {
    let events = "UID:a|SEQUENCE:2|DTSTART:20260302|RRULE:FREQ=WEEKLY;UNTIL=20260310

        UID:a|SEQUENCE:1|RECURRENCE-ID:20260316|DTSTART:20260316|RRULE:FREQ=WEEKLY";
    assert_eq!(starts(&calendar("", events)), "2026-03-02 2026-03-09");
}

#[test]
fn outlook_names_all_day_instances_by_its_owners_midnight() {
    let series = "UID:a|DTSTART;VALUE=DATE:20260302|RRULE:FREQ=DAILY;UNTIL=20260304T230000Z";
    let moved =
        "UID:a|RECURRENCE-ID;TZID=W. Europe Standard Time:20260303T000000|DTSTART;VALUE=DATE:20260310";
    let (read, berlin) =
        (calendar("", &format!("{series}\n\n{moved}")), TimeZone::fixed(jiff::tz::offset(1)));
    assert_eq!(
        starts_for(&berlin, &read, "2026-03-01", "2026-04-01"),
        "2026-03-02 2026-03-04 2026-03-05 2026-03-10"
    );
    let without_one = calendar("", &format!("{series}|EXDATE;TZID=W. Europe Standard Time:20260303T000000"));
    assert_eq!(starts(&without_one), "2026-03-02 2026-03-04 2026-03-05");
}

#[test]
fn a_window_holds_what_touches_it() {
    let events = "DTSTART:20260301|DTEND:20260302\n\nDTSTART:20260228|DURATION:P3D\n\nDTSTART:20260302T000000Z\n\nDTSTART:20260303";
    assert_eq!(
        starts_for(&TimeZone::UTC, &calendar("", events), "2026-03-02", "2026-03-03"),
        "2026-02-28 2026-03-02T00:00Z"
    );
}

#[test]
fn deadlines_are_told_from_meetings() {
    let (moodle, instant) =
        ("PRODID:-//Moodle Pty Ltd//NONSGML Moodle//EN", "DTSTART:20260302T045900Z|DTEND:20260302T045900Z");
    for (head, event, expected) in [
        (
            "",
            "UID:event-assignment-7|SUMMARY:Essay [ENG]|DTSTART;VALUE=DATE;VALUE=DATE:20260302".to_owned(),
            true,
        ),
        ("", format!("UID:event-assignment-override-7|SUMMARY:Essay|{instant}"), true),
        ("", format!("UID:event-calendar-event-7|SUMMARY:Office hours|{instant}"), false),
        (moodle, format!("SUMMARY:Lab 3 is due|CATEGORIES:CS1|{instant}"), true),
        (moodle, format!("SUMMARY:Quiz 1 closes|{instant}"), true),
        (moodle, format!("SUMMARY:Tarea 2 está en fecha de entrega|CATEGORIES:MAT|{instant}"), true),
        (moodle, format!("SUMMARY:Quiz 1 opens|CATEGORIES:CS1|{instant}"), false),
        (moodle, "SUMMARY:Seminar|CATEGORIES:CS1|DTSTART:20260302T090000Z|DURATION:PT1H".to_owned(), false),
        ("", "SUMMARY:Grant deadline|DTSTART:20260302".to_owned(), true),
        ("", "SUMMARY:Due diligence call|DTSTART:20260302".to_owned(), false),
        ("", "SUMMARY:Room change due to repairs|DTSTART:20260302".to_owned(), false),
    ] {
        assert_eq!(calendar(head, &event).series[0].entry().unwrap().is_deadline, expected, "{event}");
    }
}

#[test]
fn a_task_is_due_at_its_end_and_may_be_done_or_undated() {
    let tasks = "UID:a|DTSTART:20260301T090000Z|DUE:20260304T170000Z\n\nUID:b|DUE:20260305|STATUS:COMPLETED\n\nUID:c|SUMMARY:Some day";
    let read = read(file("", tasks).replace("VEVENT", "VTODO").as_bytes()).unwrap();
    let found = read.series[0]
        .between("2026-03-04".parse().unwrap(), "2026-03-05".parse().unwrap(), &TimeZone::UTC)
        .found;
    assert_eq!(found[0].due().unwrap().to_string(), "2026-03-04T17:00:00Z");
    assert_eq!((read.series[1].entry().unwrap().state, read.undated), (State::Done, 1));
}

#[test]
fn a_broken_event_is_reported_and_the_rest_are_kept() {
    let events = "SUMMARY:A|DTSTART:20260231\n\nSUMMARY:B\n\nSUMMARY:C|DTSTART:20260302|RRULE:FREQ=OFTEN

        SUMMARY:D|DTSTART;TZID=Mars/Olympus:20260303T090000\n\nSUMMARY:E|DTSTART:20260304";
    let read = calendar("VERSION:2.0", events);
    assert_eq!(starts(&read), "2026-03-03T09:00:00 2026-03-04");
    assert_eq!(
        Vec::from_iter(read.problems.iter().map(ToString::to_string)),
        [
            "line 3: \"A\" was left out: DTSTART `20260231` is not a date",
            "line 7: \"B\" was left out: it has no DTSTART",
            "line 10: \"C\" was left out: its rule has the wrong value `FREQ=OFTEN`",
            "line 15: \"D\" was kept, but the time zone `Mars/Olympus` is not known, so its time may be wrong",
        ]
    );
}

#[test]
fn a_lost_end_costs_nothing_and_a_cut_file_only_its_last_event() {
    let text = file("", "UID:a|DTSTART:20260302\n\nUID:b|DTSTART:20260303|RRULE:FREQ=DAILY;COUNT=1");
    assert_eq!(
        starts(&read(text.replacen("END:VEVENT", "", 1).as_bytes()).unwrap()),
        "2026-03-02 2026-03-03"
    );
    let cut = read(&text.as_bytes()[..text.find(";COUNT").unwrap()]).unwrap();
    assert_eq!((&*starts(&cut), cut.is_cut, cut.problems.len()), ("2026-03-02", true, 1));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = file("", "UID:a|SUMMARY:Café\\, then a talk|DTSTART:20260302T090000Z");
    let (before, after) = text.as_bytes().split_at(text.find('é').unwrap() + 1);
    let saved = [
        text.replace("\r\n", "\n").into_bytes(),
        text.replace("\r\n", "\r").into_bytes(),
        text.replace("\r\n", "\r\r\n").into_bytes(),
        text.replace("DTSTART", "dtstart").into_bytes(),
        text.replace('é', "&eacute\\;").into_bytes(),
        format!("\u{feff}{text}").into_bytes(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [before, b"\r\n ", after].concat(),
    ];
    let clean = read(text.as_bytes()).unwrap().series;
    assert_eq!(clean[0].entry().unwrap().summary, "Café, then a talk");
    for bytes in saved {
        assert_eq!(read(&bytes).unwrap().series, clean, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_malformed_byte_costs_one_character_and_is_reported() {
    let text = file("", "UID:a|SUMMARY:Café?|DTSTART:20260302T090000Z");
    let found =
        read(&Vec::from_iter(text.bytes().map(|byte| if byte == b'?' { 0x92 } else { byte }))).unwrap();
    assert_eq!(found.series[0].entry().unwrap().summary, "Café\u{fffd}");
    let line = text.lines().position(|line| line.starts_with("SUMMARY")).unwrap() + 1;
    assert!(found.problems[0].cause.starts_with(&format!("line {line} has a character")), "{found:?}");
}

#[test]
fn an_all_day_series_keeps_its_last_day_for_a_reader_in_any_zone() {
    // The owner's midnight in Berlin, Auckland, Kolkata, London and Honolulu, then the end of the day in UTC and Berlin.
    for until in ["03T230000", "03T110000", "03T183000", "04T000000", "04T100000", "04T235959", "04T225959"] {
        let read =
            calendar("", &format!("DTSTART;VALUE=DATE:20260302|RRULE:FREQ=DAILY;UNTIL=202603{until}Z"));
        for hours in [-8, 0, 9] {
            let starts =
                starts_for(&TimeZone::fixed(jiff::tz::offset(hours)), &read, "2026-03-01", "2026-04-01");
            assert_eq!(starts, "2026-03-02 2026-03-03 2026-03-04", "{until}");
        }
    }
}

#[test]
fn what_is_no_calendar_or_past_a_limit_is_refused() {
    let deep = format!("BEGIN:VCALENDAR\n{}", "BEGIN:X\n".repeat(100));
    assert_eq!(read(deep.as_bytes()).unwrap_err(), Error::TooDeep { line: 17, most: 16 });
    assert_eq!(read(&vec![b' '; MAX_BYTES + 1]).unwrap_err(), Error::TooLarge);
    assert_eq!(read(b"\n<!doctype html>").unwrap_err(), Error::WebPage);
    assert_eq!(read(b"PK\x03\x04").unwrap_err(), Error::Archive);
    assert_eq!(read(b"Subject,Start Date").unwrap_err(), Error::NotACalendar);
    assert_eq!(read(b"").unwrap_err(), Error::Empty);
}

#[test]
fn extreme_values_neither_panic_nor_starve_other_series() {
    let events = "UID:a|DTSTART:20200101T000000Z|RRULE:FREQ=SECONDLY\n\nUID:b|DTSTART:20260302";
    let (read, day) = (calendar("", events), |text: &str| text.parse().unwrap());
    assert!(read.series[0].between(day("2026-03-02"), day("2026-03-03"), &TimeZone::UTC).is_cut);
    assert_eq!(read.series[1].between(day("2026-03-02"), day("2026-03-03"), &TimeZone::UTC).found.len(), 1);
    for event in [
        "DTSTART:99991231T235959Z|DURATION:P9999W|RRULE:FREQ=YEARLY;INTERVAL=2147483647",
        "DTSTART;TZID=Asia/Tokyo:00000101T000000|DTEND:99991231|RRULE:FREQ=MONTHLY;COUNT=1",
        "DTSTART:20260302|RRULE:FREQ=WEEKLY;UNTIL=99991231T235959Z;BYDAY=é",
    ] {
        starts(&calendar("", event));
    }
}
