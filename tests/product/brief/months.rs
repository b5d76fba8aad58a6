//! Four unlike users, each reading the brief for months. The term starts on Monday 5 January 2026.

use jiff::civil::Date;
use serde_json::Value;

use super::{add, assignment, column, say};
use crate::{recall::assert_holds, support::Sandbox};

struct User {
    sandbox: Sandbox,
    /// The last brief, with its reasons.
    brief: Value,
}

impl User {
    fn new() -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.today = "2026-01-05".to_owned();
        Self { sandbox, brief: Value::Null }
    }

    /// Each is a title, a category, the first start in January as `DDTHH`, and a length in hours.
    fn follows_weekly(&self, events: &[(&str, &str, &str, u32)]) {
        let event = |(title, category, start, hours): &(&str, &str, &str, u32)| {
            format!(
                "UID:{title}|SUMMARY:{title}|CATEGORIES:{category}|LOCATION:Union|DTSTART:202601{start}0000\
                 |DURATION:PT{hours}H|RRULE:FREQ=WEEKLY"
            )
        };
        add(&self.sandbox, "Campus", &Vec::from_iter(events.iter().map(event)), &["--optional"]);
    }

    fn reads_on(&mut self, day: &str) -> &Self {
        day.clone_into(&mut self.sandbox.today);
        self.brief = self.sandbox.json(&["brief", "--why"]);
        self
    }

    /// Reads the brief each Monday from `first` to `last`, and reacts to each suggestion as `habit` says.
    fn lives(&mut self, first: &str, last: &str, habit: impl Fn(&str) -> Option<&'static str>) {
        let mondays = first.parse::<Date>().unwrap().series(jiff::Span::new().weeks(1));
        for monday in mondays.take_while(|day| *day <= last.parse().unwrap()) {
            self.reads_on(&monday.to_string());
            for (id, title) in column(&self.brief["suggestions"], "id").into_iter().zip(self.suggested()) {
                if let Some(reaction) = habit(title) {
                    say(&self.sandbox, &["brief", reaction, id]);
                }
            }
        }
    }

    fn suggested(&self) -> Vec<&str> {
        column(&self.brief["suggestions"], "title")
    }

    fn score(&self, title: &str) -> f64 {
        let index = self.suggested().iter().position(|it| *it == title);
        self.brief["suggestions"][index.unwrap_or_else(|| panic!("no {title} in {:#}", self.brief))]["score"]
            .as_f64()
            .unwrap()
    }

    fn changed_by(&self, filter: &str) -> Vec<&str> {
        let steps = self.brief["why"]["filters"].as_array().unwrap();
        column(&steps.iter().find(|step| step["filter"] == filter).unwrap()["changes"], "title")
    }

    fn inferred(&self) -> Vec<String> {
        let all = &self.brief["why"]["profile"]["inferred"];
        column(all, "kind")
            .into_iter()
            .zip(column(all, "subject"))
            .map(|(kind, it)| format!("{kind} {it}"))
            .collect()
    }
}

#[test]
fn a_fresher_ranges_wide_for_thirty_days_and_then_meets_a_cascade() {
    let mut user = User::new();
    say(&user.sandbox, &["profile", "interest", "music", "games", "film"]);
    user.follows_weekly(&[
        ("Choir", "Music", "06T18", 2),
        ("Open mic", "Music", "07T18", 2),
        ("Chess night", "Games", "08T18", 2),
        ("Debate", "Society", "09T18", 2),
        ("Pottery", "Art", "10T14", 2),
        ("Film night", "Film", "11T18", 2),
    ]);
    add(&user.sandbox, "Town", &["UID:1|SUMMARY:Jazz festival|DTSTART:20260117T180000"], &["--optional"]);
    let work = [("Essay", "20260306"), ("Lab", "20260318"), ("Quiz", "20260319"), ("Poster", "20260320")];
    let work = work.iter().enumerate().map(|(number, (title, day))| assignment(number, title, day));
    add(&user.sandbox, "Canvas", &Vec::from_iter(work), &[]);

    user.reads_on("2026-01-05");
    assert_eq!(user.brief["why"]["considered"], 7, "a fresher looks two weeks ahead");
    assert_eq!(user.changed_by("variety"), ["Jazz festival"]);
    assert_holds(user.brief["suggestions"][4]["why"].as_str().unwrap(), &["Something new to try"]);
    let likes = |title: &str| (!["Debate", "Pottery"].contains(&title)).then_some("attend");
    user.lives("2026-01-05", "2026-01-26", likes);

    assert!(user.reads_on("2026-02-03").brief["tip"].is_string());
    assert_eq!(user.brief["fresher"], true);
    assert!(user.reads_on("2026-02-04").brief["tip"].is_null());
    assert_eq!(user.brief["fresher"], false);
    user.lives("2026-02-09", "2026-02-23", likes);

    assert_eq!(user.reads_on("2026-03-02").brief["pressure"], "low");
    assert!(user.suggested().len() > 3);
    assert_eq!(user.reads_on("2026-03-04").brief["pressure"], "medium");
    assert_eq!(user.suggested().len(), 3);
    assert_eq!(user.reads_on("2026-03-09").brief["items"], serde_json::json!([]), "the essay is past");

    assert_eq!(user.reads_on("2026-03-12").brief["cascade"], false, "the poster is eight days off");
    assert_eq!(user.reads_on("2026-03-13").brief["cascade"], true);
    assert_eq!(column(&user.brief["items"], "title"), ["Lab", "Quiz", "Poster"]);
    assert_holds(user.brief["opening"].as_str().unwrap(), &["3 deadlines"]);
    assert_eq!((user.suggested().len(), user.changed_by("pressure").is_empty()), (2, false));
    say(&user.sandbox, &["brief", "done", user.brief["items"][0]["id"].as_str().unwrap()]);
    assert_eq!(user.reads_on("2026-03-14").brief["cascade"], false);
    assert_eq!(user.suggested().len(), 3);
}

#[test]
fn a_night_owl_stops_being_offered_mornings_long_events_and_careers() {
    let mut user = User::new();
    say(&user.sandbox, &["profile", "interest", "sport", "programming", "careers"]);
    say(&user.sandbox, &["profile", "joined", "2025-09-01"]);
    let follow = |user: &User, [morning, careers, long]: [&str; 3]| {
        user.follows_weekly(&[
            (morning, "Sport", "06T07", 1),
            ("Night swim", "Sport", "07T21", 1),
            ("Code dojo", "Programming", "08T19", 2),
            (careers, "Careers", "09T15", 1),
            (long, "Programming", "10T13", 8),
        ]);
    };
    follow(&user, ["Dawn run", "Interview lab", "Hack day"]);
    let habit = |title: &str| match title {
        "Night swim" | "Code dojo" => Some("attend"),
        "Dawn run" | "Sunrise run" => None,
        _ => Some("dismiss"),
    };
    user.lives("2026-01-05", "2026-01-12", habit);
    user.sandbox.today = "2026-01-19".to_owned();
    follow(&user, ["Sunrise run", "CV clinic", "Build day"]);
    user.lives("2026-01-19", "2026-01-19", habit);
    assert_eq!((user.inferred(), user.suggested().len()), (vec![], 5), "two observations are too few");

    user.lives("2026-01-26", "2026-02-23", habit);
    assert_eq!(user.suggested(), ["Night swim", "Code dojo"]);
    assert_eq!(user.changed_by("avoidance"), ["Sunrise run", "CV clinic", "Build day"]);
    assert_holds(
        &say(&user.sandbox, &["brief", "--why"]),
        &["You avoid mornings: of 3 suggestions in the last 60 days, you ignored 3", "you avoid long events"],
    );

    say(&user.sandbox, &["profile", "allow", "mornings"]);
    assert_holds(&say(&user.sandbox, &["profile", "forget", "long events"]), &["3 observations"]);
    say(&user.sandbox, &["profile", "avoid", "swim"]);
    assert_eq!(user.reads_on("2026-03-02").changed_by("avoidance"), ["Night swim", "CV clinic"]);
    assert!(user.reads_on("2026-04-06").suggested().contains(&"CV clinic"), "old evidence runs out");
}

#[test]
fn a_change_of_taste_changes_what_survives_the_caps() {
    let mut user = User::new();
    say(&user.sandbox, &["profile", "interest", "film", "theatre", "science", "food"]);
    say(&user.sandbox, &["profile", "joined", "2025-09-01"]);
    user.follows_weekly(&[
        ("Film night", "Film", "06T19", 2),
        ("Improv", "Theatre", "07T19", 2),
        ("Star talk", "Science", "08T19", 2),
        ("Supper club", "Food", "09T19", 2),
        ("Bouldering", "Outdoors", "10T15", 2),
    ]);
    let steady = |title: &str| ["Improv", "Star talk", "Supper club"].contains(&title).then_some("attend");
    user.lives("2026-01-05", "2026-03-23", |title| {
        steady(title).or((title == "Film night").then_some("attend"))
    });
    assert_eq!(user.reads_on("2026-03-30").score("Film night"), 0.6);
    assert!(!user.inferred().iter().any(|it| it.starts_with("growing")), "a steady habit is no drift");

    user.lives("2026-03-30", "2026-04-27", |title| {
        steady(title).or((title == "Bouldering").then_some("attend"))
    });
    for title in ["Thesis", "Tax"] {
        say(&user.sandbox, &["calendar", "deadline", title, "--due", "2026-05-10"]);
    }
    user.reads_on("2026-05-04");
    for inference in ["fading film", "growing outdoors", "interest outdoors"] {
        assert!(user.inferred().contains(&inference.to_owned()), "{:?}", user.inferred());
    }
    assert_eq!(
        user.suggested(),
        ["Bouldering", "Improv", "Star talk"],
        "the film, being first, would have led"
    );
    assert_eq!(user.changed_by("pressure"), ["Supper club", "Film night"]);
    let text = say(&user.sandbox, &["brief", "--why"]);
    assert_holds(
        &text,
        &["+0.15, as your interest in outdoors is growing", "-0.20, as your interest in film is fading"],
    );
}

#[test]
fn a_busy_professional_keeps_only_what_joins_two_interests_on_a_full_day() {
    let mut user = User::new();
    say(&user.sandbox, &["profile", "interest", "rust", "music"]);
    say(&user.sandbox, &["profile", "club", "Chess Club"]);
    say(&user.sandbox, &["profile", "joined", "2025-09-01"]);
    let meeting = |hour| {
        format!(
            "UID:{hour}|SUMMARY:Meeting|DTSTART:20260107T{hour}0000|DURATION:PT1H|RRULE:FREQ=WEEKLY;UNTIL=20260430"
        )
    };
    add(&user.sandbox, "Work", &["09", "11", "14"].map(meeting), &[]);
    user.follows_weekly(&[
        ("Rust lunch", "Meetup", "07T14", 1),
        ("Rust study group", "Meetup", "07T17", 1),
        ("Live music in Rust", "Show", "07T19", 2),
        ("Chess Club blitz", "Games", "08T19", 2),
        ("Quilting", "Crafts", "09T19", 2),
        ("Tango", "Dance", "10T19", 2),
    ]);
    user.reads_on("2026-01-05");
    assert_eq!(user.suggested(), ["Live music in Rust", "Chess Club blitz", "Quilting"]);
    assert_eq!(
        column(&user.brief["suggestions"], "why")[..2],
        ["Joins your interests in music and rust", "You belong to Chess Club"]
    );
    assert_eq!(user.brief["suggestions"][0]["text"], "Live music in Rust: Wednesday 7 Jan at 19:00, Union");
    assert_eq!(
        (user.changed_by("busy-day"), user.changed_by("clash")),
        (vec!["Rust study group"], vec!["Rust lunch"])
    );

    // Three months go by without a look at the brief, and what was never shown was not ignored.
    assert_eq!(user.reads_on("2026-04-06").inferred(), [""; 0]);
    user.lives("2026-04-13", "2026-04-27", |title| (title != "Quilting").then_some("accept"));
    assert!(user.reads_on("2026-04-28").brief["plans"].as_array().unwrap().len() >= 2);
    user.reads_on("2026-05-04");
    assert!(user.inferred().contains(&"avoids Quilting".to_owned()), "{:?}", user.inferred());
    assert!(user.suggested().contains(&"Rust study group"), "the meetings have ended");
}
