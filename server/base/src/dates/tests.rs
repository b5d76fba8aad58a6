use super::{Date, DateOrder, Printed, Role, countdown, find, parse, short};

/// A Tuesday.
const SAID: Date = Date::constant(2026, 9, 29);

fn date(text: &str) -> Date {
    text.parse().unwrap()
}

#[test]
fn phrases_count_from_the_day_they_were_said() {
    let table = "
        2026-09-29 today|tonight|by EOD|by the end of the day|later today|by 5pm|in an hour|this afternoon
        2026-09-30 tomorrow|by noon tomorrow|tomorrow morning|by end of day Wednesday|by the end of the month|EOM
        2026-09-30 within 24 hours|by the end of Q3|this quarter|by Wed
        2026-10-01 the day after tomorrow|in a couple of days|in a day or two|on Thursday at 10:30|by the 1st
        2026-10-02 by Friday|by friday|this Friday|this week|by end of week|by the end of the week|EOW|by 10/2
        2026-10-02 Oct 2nd|2 October|on the 2nd of October|October 2, 2026|2026-10-02|2.10.2026|Friday, Oct 2
        2026-10-02 in a few days|within next few days|Thursday or Friday|Wed-Fri|in 3 business days|later this week|due: 2 Oct|by EOD Fri
        2026-10-02 2026-10-02T17:00:00Z|no later than Friday|before Friday's|2-Oct-2026|by end-of-week
        2026-10-04 this weekend|over the weekend
        2026-10-05 on Monday|next Monday|at the start of next week|in 4 working days
        2026-10-06 in a week|early next week|Tuesday next week|next week on Tuesday|within the next week
        2026-10-07 Oct 5-7|by the middle of next week
        2026-10-09 next week|next Friday|by the end of next week|a week from Friday|the week of Oct 5
        2026-10-13 in 2 weeks|in two weeks' time|two weeks from now|in a fortnight|in the next 1-2 weeks
        2026-10-15 by the 15th|mid-October|15/10/2026|10/15/26
        2026-10-16 the week after next
        2026-10-31 next month|in October|by the end of October
        2026-12-31 by the end of the year|by Q4|next quarter
        2027-01-02 Jan 2|by January 2nd
        2026-09-25 by Sep 25|last Friday|last week|4 days ago";
    let mut wrong = Vec::new();
    for (wanted, phrases) in table.lines().filter_map(|line| line.trim().split_once(' ')) {
        for phrase in phrases.split('|') {
            let got = parse(phrase, SAID).map(|it| it.date);
            if got != Some(date(wanted)) {
                wrong.push(format!("{phrase}: {got:?}"));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn other_words_are_no_dates() {
    let texts = "monitor the queue|note: this|we may 2x it|2 may fail|3/4 of users|on the 3rd floor|he sat down|ask April|\
        version 1.2.3|by next meeting|took 3 days|2026-02-30|at 10:30|the second time|in the coming weeks";
    for text in texts.split('|') {
        assert_eq!(find(text, SAID), [], "{text}");
    }
}

#[test]
fn an_ambiguous_date_gives_its_other_reading() {
    let readings = |text| parse(text, SAID).map(|it| (it.date, it.alternative)).unwrap();
    assert_eq!(readings("next Friday"), (date("2026-10-09"), Some(date("2026-10-02"))));
    assert_eq!(readings("by Tuesday"), (date("2026-10-06"), Some(SAID)));
    assert_eq!(readings("3/4"), (date("2027-03-04"), Some(date("2027-04-03"))));
    assert_eq!(readings("next Monday").1, None);
}

#[test]
fn a_deadline_is_told_from_a_mention() {
    let text = "Send Monday's numbers from last week by Friday, for the call on Oct 9";
    let found: Vec<_> = find(text, SAID).into_iter().map(|it| (&text[it.span], it.role)).collect();
    let wanted = [
        ("Monday's", Role::Mention),
        ("from last week", Role::Mention),
        ("by Friday", Role::Deadline),
        ("on Oct 9", Role::Plain),
    ];
    assert_eq!(found, wanted);
}

#[test]
fn a_week_runs_from_monday_to_sunday() {
    assert_eq!(parse("this week", SAID).unwrap().period, (date("2026-09-28"), date("2026-10-04")));
}

#[test]
fn the_ends_of_the_calendar_are_no_fault() {
    for day in [Date::MIN, Date::MAX] {
        let found =
            find("in 999 months, next year, last Friday, Jan 2, by the 3rd, mid next week, by Q1", day);
        assert!(found.len() >= 3);
    }
}

#[test]
fn dates_are_written_briefly() {
    assert_eq!(short(date("2026-10-02"), SAID), "2 Oct");
    assert_eq!(short(date("2027-01-02"), SAID), "2 Jan 2027");
    assert_eq!(countdown(date("2026-09-26"), SAID), "3 days overdue");
    assert_eq!(countdown(date("2026-09-30"), SAID), "due tomorrow");
}

#[test]
fn printed_dates_have_a_year() {
    for text in "31 March 2026|31st of Mar. 2026|March 31st, 2026|31-Mar-26|31MAR2026|31/03/26|03/31/2026|31.3.2026|2026-03-31T09:00".split('|') {
        assert_eq!(Printed::all(text), [Printed::Day(date("2026-03-31"))], "{text}");
    }
    let (day_first, month_first) = (date("2025-04-01"), date("2025-01-04"));
    let range = [Printed::Either { day_first, month_first }, Printed::Day(date("2026-03-31"))];
    assert_eq!(Printed::all("01/04/2025-31/03/2026"), range);
    assert_eq!(Printed::all("since Sept. 1952, and on 3 May or 3/4"), [Printed::Month(date("1952-09-01"))]);
    let order = |texts: &str| DateOrder::among(texts.split(' '));
    assert_eq!(order("01/04/2025 2026-03-31 31/03/2026"), Some(DateOrder::DayFirst));
    assert_eq!(order("03/31/2026 31/03/2026"), None);
}
