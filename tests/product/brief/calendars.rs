//! Adding, updating and forgetting calendars, and deadlines from them in the brief.

use std::collections::BTreeSet;

use serde_json::json;

use super::{add, assignment, column, due, ics, say};
use crate::{
    recall::{any_file_holds, assert_holds},
    support::{Editor, Sandbox},
};

#[test]
fn an_empty_workspace_gets_one_honest_line_that_varies() {
    let mut sandbox = Sandbox::new();
    let mut lines = BTreeSet::new();
    for day in 2..=6 {
        sandbox.today = format!("2026-03-0{day}");
        let text = say(&sandbox, &["brief"]);
        assert_eq!((text.lines().count(), &text), (1, &say(&sandbox, &["ask"])));
        assert_holds(&text, &["know", "no calendar yet"]);
        lines.insert(text);
    }
    assert_eq!((lines.len(), sandbox.files().len()), (5, 0));
}

#[test]
fn adding_again_updates_and_keeps_what_is_done() {
    let sandbox = Sandbox::new();
    let (essay, lab) = (assignment(1, "Essay [ENG1]", "20260303"), assignment(2, "Lab", "20260305"));
    add(&sandbox, "Canvas", &[&essay, &lab, &assignment(3, "Quiz", "20260306")], &[]);
    let brief = sandbox.json(&["brief"]);
    assert_eq!(
        (&brief["items"][0]["text"], &brief["items"][0]["source"]),
        (&"Essay (ENG1): due tomorrow".into(), &"Canvas".into())
    );
    let id = brief["items"][0]["id"].as_str().unwrap();
    say(&sandbox, &["calendar", "done", id]);

    sandbox.write(
        "Canvas (1).ics",
        ics("Canvas", &[essay.replace("0303", "0304"), lab, assignment(4, "Talk", "20260307")]),
    );
    assert_holds(
        &say(&sandbox, &["calendar", "add", "Canvas (1).ics"]),
        &["Updated Canvas", "1 new, 1 changed, 1 gone"],
    );
    assert_eq!(due(&sandbox), ["Lab: due Thursday 5 Mar", "Talk: due Saturday 7 Mar"]);
    say(&sandbox, &["brief", "undo", id]);
    assert_eq!(due(&sandbox)[0], "Essay (ENG1): due Wednesday 4 Mar");
}

#[test]
fn an_event_that_breaks_or_is_cut_off_is_not_taken_for_cancelled() {
    let sandbox = Sandbox::new();
    let events = [assignment(1, "Essay", "20260303"), assignment(2, "Lab", "20260305")];
    add(&sandbox, "Canvas", &events, &[]);
    let said = add(&sandbox, "Canvas", &[events[0].clone(), assignment(2, "Lab", "soon")], &[]);
    assert_holds(&said, &["line 8: \"Lab\" was left out: DTSTART `soon` is not a date"]);
    sandbox.write("cut.ics", ics("Canvas", &events[..1]).replace("END:VCALENDAR", ""));
    assert_holds(&say(&sandbox, &["calendar", "add", "cut.ics", "--name", "canvas"]), &["None was removed"]);
    assert_eq!(due(&sandbox).len(), 2);
}

#[test]
fn what_is_done_stays_done_in_a_feed_that_makes_up_new_ids_and_in_a_second_calendar() {
    let sandbox = Sandbox::new();
    add(&sandbox, "Canvas", &[assignment(1, "Essay", "20260303")], &[]);
    add(&sandbox, "Google", &["UID:x|SUMMARY:Essay due|DTSTART:20260303"], &[]);
    assert_eq!(due(&sandbox), ["Essay: due tomorrow"]);
    say(&sandbox, &["brief", "done", sandbox.json(&["brief"])["items"][0]["id"].as_str().unwrap()]);
    add(&sandbox, "Canvas", &[assignment(9, "Essay", "20260303")], &[]);
    assert_eq!(due(&sandbox), [""; 0]);
}

#[cfg(unix)]
#[test]
fn a_deadline_falls_on_the_users_own_day() {
    let mut sandbox = Sandbox::new();
    sandbox.environment.push(("TZ".to_owned(), "CST6CDT,M3.2.0,M11.1.0".to_owned()));
    add(&sandbox, "Moodle", &["UID:1|SUMMARY:Lab 3 is due|CATEGORIES:CS1|DTSTART:20260303T055900Z"], &[]);
    assert_eq!(due(&sandbox), ["Lab 3 (CS1): due today at 23:59"]);
    let listed = sandbox.json(&["calendar", "list", "--from", "2026-03-02", "--to", "2026-03-03"]);
    assert_eq!(
        (&listed["events"][0]["start"], &listed["events"][0]["deadline"]),
        (&"2026-03-03T05:59:00Z".into(), &true.into())
    );
}

#[test]
fn a_deadline_can_be_typed_in_and_moved() {
    let sandbox = Sandbox::new();
    say(&sandbox, &["calendar", "deadline", "Grant report is due Friday 5pm"]);
    say(&sandbox, &["calendar", "deadline", "Monday's notes", "--due", "tomorrow"]);
    assert_eq!(due(&sandbox), ["Monday's notes: due tomorrow", "Grant report: due Friday 6 Mar at 17:00"]);
    assert_holds(&say(&sandbox, &["calendar", "deadline", "grant report by 7 March"]), &["Moved"]);
    say(&sandbox, &["brief", "done", sandbox.json(&["brief"])["items"][0]["id"].as_str().unwrap()]);
    say(&sandbox, &["calendar", "deadline", "Monday's notes", "--due", "tomorrow"]);
    assert_eq!(due(&sandbox).len(), 2, "what is typed in again is open again");
    assert_holds(
        &say(&sandbox, &["calendar", "deadline", "Slides at 11pm"]),
        &["Slides: due today at 23:00"],
    );
    assert_holds(
        &say(&sandbox, &["calendar", "deadline", "Tax", "--due", "3/4"]),
        &["If you meant 2026-04-03"],
    );
    for (words, cause) in
        [("Essay", "no date was found"), ("Essay 2026-03-01", "has passed"), ("by Friday", "title")]
    {
        let outcome = sandbox.run(&["calendar", "deadline", words]);
        assert!(outcome.status == 2 && outcome.stderr.contains(cause), "{outcome:?}");
    }
}

#[test]
fn an_event_that_was_called_off_was_not_ignored() {
    let event =
        |day| format!("UID:{day}|SUMMARY:Yoga {day}|CATEGORIES:Topic {day}|DTSTART:2026030{day}T070000");
    for (is_called_off, inferred) in [(true, &[][..]), (false, &["mornings"])] {
        let mut sandbox = Sandbox::new();
        add(&sandbox, "Gym", &[3, 4, 5].map(event), &["--optional"]);
        say(&sandbox, &["brief"]);
        if is_called_off {
            add(&sandbox, "Gym", &[event(3), event(4), event(5) + "|STATUS:CANCELLED"], &[]);
        }
        sandbox.today = "2026-03-09".to_owned();
        assert_eq!(column(&sandbox.json(&["profile"])["inferred"], "subject"), inferred);
    }
}

#[test]
fn the_personal_memory_follows_the_user_and_can_be_moved_and_forgotten() {
    let mut sandbox = Sandbox::new();
    add(
        &sandbox,
        "Canvas",
        &[assignment(1, "Zyxwv essay", "20260303"), assignment(2, "Lab", "20260304")],
        &[],
    );
    Editor::start(&sandbox).execute("precedent.ask", json!({"question": "when is the zyxwv essay due?"}));
    say(&sandbox, &["brief", "done", sandbox.json(&["brief"])["items"][0]["id"].as_str().unwrap()]);
    sandbox.root = sandbox.scratch.join("another");
    std::fs::create_dir(&sandbox.root).unwrap();
    assert_eq!(due(&sandbox), ["Lab: due Wednesday 4 Mar"]);
    assert!(!say(&sandbox, &["memory", "export"]).contains("Zyxwv"), "a workspace's export may be shared");
    assert_holds(&say(&sandbox, &["memory", "list"]), &["--personal"]);
    assert_holds(&say(&sandbox, &["memory", "--personal", "log"]), &["Marked as done: Zyxwv essay"]);

    let elsewhere = Sandbox::new();
    elsewhere.write("mine.json", say(&sandbox, &["memory", "export", "--personal"]));
    assert_holds(&elsewhere.run(&["memory", "import", "mine.json"]).stderr, &["Import it with --personal"]);
    say(&elsewhere, &["memory", "import", "--personal", "mine.json"]);
    assert_eq!(due(&elsewhere), due(&sandbox));

    let found = sandbox.json(&["memory", "search", "zyxwv", "--kind", "event"]);
    let id = column(&found["memories"], "id")[0];
    assert_holds(&say(&sandbox, &["memory", "show", id]), &["Zyxwv essay, due 2026-03-03"]);
    assert_holds(&say(&sandbox, &["memory", "forget", id]), &["Also forgot 2 facts", "calendar Canvas"]);
    assert!(!any_file_holds(&sandbox.home, "yxwv"));
}

#[test]
fn bad_input_is_named_and_the_good_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("login.ics", "<!doctype html><title>Sign in</title>");
    sandbox.write("good.ics", ics("Good", &[assignment(1, "Essay \u{1b}[2J", "20260303")]));
    let outcome = sandbox.run(&["calendar", "add", "login.ics", "good.ics", "missing.ics"]);
    assert_eq!(outcome.status, 2);
    assert_holds(&outcome.stderr, &["login.ics: it is a web page", "cannot read missing.ics"]);
    assert_eq!(due(&sandbox), ["Essay [2J: due tomorrow"]);
    let id = sandbox.json(&["brief"])["items"][0]["id"].as_str().unwrap().to_owned();
    for (arguments, cause) in [
        (&["brief", "accept", &id][..], "is not a suggestion"),
        (&["brief", "done", "ffffff"], "no line has the id"),
        (&["calendar", "remove", "Bad"], "You have Good"),
        (&["calendar", "list", "--from", "2026-03-02", "--to", "2026-03-02"], "must be after"),
        (&["profile", "forget", "tennis"], "nothing is known about `tennis`"),
    ] {
        let outcome = sandbox.run(arguments);
        assert!(outcome.status == 2 && outcome.stderr.contains(cause), "{outcome:?}");
    }
}

#[test]
fn titles_call_events_off_and_name_exams() {
    let sandbox = Sandbox::new();
    let timed = |title| format!("SUMMARY:{title}|DTSTART:20260305T100000|DURATION:PT2H");
    let titles = ["CANCELLED: Reading due", "Quiz due (postponed)", "Midterm exam [MA2]", "Exam review"];
    add(&sandbox, "Course", &titles.map(timed), &[]);
    assert_eq!(due(&sandbox), ["Midterm exam (MA2): Thursday 5 Mar at 10:00"]);
}

#[test]
fn a_dismissed_series_rests_for_a_week_and_bans_only_itself() {
    let mut sandbox = Sandbox::new();
    let yoga = "SUMMARY:Sunrise yoga|DTSTART:20260303T070000|RRULE:FREQ=WEEKLY";
    add(&sandbox, "Clubs", &[yoga, "SUMMARY:Exhibition|DTSTART:20260201|DTEND:20260305"], &["--optional"]);
    for (day, later) in [("02", "04"), ("09", "11"), ("16", "18")] {
        sandbox.today = format!("2026-03-{day}");
        let suggestions = sandbox.json(&["brief"])["suggestions"].clone();
        assert_eq!(column(&suggestions, "title").contains(&"Exhibition"), day == "02");
        say(&sandbox, &["brief", "dismiss", column(&suggestions, "id").last().unwrap()]);
        sandbox.today = format!("2026-03-{later}");
        assert!(!say(&sandbox, &["brief"]).contains("yoga"));
    }
    assert_eq!(column(&sandbox.json(&["profile"])["inferred"], "subject"), ["Sunrise yoga"]);
    assert_holds(&say(&sandbox, &["profile", "forget", "yoga"]), &["3 observations"]);
}
