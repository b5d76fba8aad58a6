//! Questions about what is due or planned, answered by look-up, and the record of each exchange.

mod period;

use precedent_base::{AgendaKind, Date, dates::plus_days, short_id, words::count};
use precedent_memory::search_terms;
use serde_json::json;

use self::period::{Period, YEAR};
use crate::{
    Agenda, Person, Result,
    event::{Event, shown_id},
    items::{self, WEEK},
    schedule::without_copies,
    titles::is_exam,
    topics::stems,
};

pub(crate) const EXCHANGE: &str = "exchange";
/// How far back "overdue" looks for deadlines.
const MISSED_DAYS: i64 = 30;
const MOST_LINES: usize = 40;
/// For "when is ...?", of something that repeats.
const MOST_DATES: usize = 3;

const DUE_WORDS: &str = "due deadline overdue late hand submit homework assignment expire owe";
const SCHEDULE_WORDS: &str = "schedule calendar agenda plan happening event class meeting appointment busy";
const BRIEF_WORDS: &str = "urgent brief suggest suggestion recommend attention priority focus";
/// They add nothing to a question of these kinds.
const FILLER: &str = "next coming upcoming up soon still left else need must got get going show list give please many \
    much thing things stuff something work task now right am look like looks whats ve ll d m";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Asked {
    Due,
    Schedule,
}

pub enum Answer {
    /// The brief itself answers it.
    Brief,
    Lines {
        heading: String,
        lines: Vec<Line>,
        more: usize,
        /// What the lines may leave out.
        notes: Vec<String>,
    },
}

#[derive(Clone, Debug)]
pub struct Line {
    pub id: String,
    pub kind: &'static str,
    pub text: String,
    pub source: String,
    /// `None` for a promise that has none.
    pub date: Option<Date>,
    /// The id of its fact, if that is in the personal memory.
    pub fact: Option<String>,
}

impl Person<'_> {
    /// `None` if the question is about something else.
    pub fn answer(&self, question: &str, agenda: &Agenda) -> Result<Option<Answer>> {
        let phrase = Period::in_question(question, self.today());
        let span = phrase.as_ref().map_or(0..0, |phrase| phrase.span.clone());
        let (all, rest) = (stems(question), format!("{} {}", &question[..span.start], &question[span.end..]));
        let uses = |words: &str| stems(words).iter().any(|word| all.contains(word));
        let known = stems(&[DUE_WORDS, SCHEDULE_WORDS, BRIEF_WORDS, FILLER].join(" "));
        // A word that is no stop word keeps `search_terms` from falling back on those.
        let mut subject = stems(&search_terms(&format!("due {rest}")).join(" "));
        subject.retain(|word| !known.contains(word));
        let asked = match (subject.is_empty(), &phrase) {
            _ if uses(DUE_WORDS) => Asked::Due,
            (true, _) if uses(BRIEF_WORDS) || uses("should") => return Ok(Some(Answer::Brief)),
            (true, _) if uses("need must") && phrase.is_some() => Asked::Due,
            _ if uses(SCHEDULE_WORDS) => Asked::Schedule,
            (true, Some(_)) => Asked::Schedule,
            (true, None) if uses("next coming upcoming") => return Ok(Some(Answer::Brief)),
            (false, _) if uses("when") || phrase.is_some() => Asked::Schedule,
            _ => return Ok(None),
        };
        let (from, to, period) = match &phrase {
            Some(it) => (it.from, it.to, None),
            None if uses("overdue late") => (Date::MIN, self.moment.in_days(-1), Some("overdue")),
            None if subject.is_empty() && !uses("next") => {
                (self.today(), self.moment.in_days(WEEK), Some("in the next seven days"))
            }
            None => (self.today(), self.moment.in_days(YEAR), Some("in the year ahead")),
        };
        let mut lines = self.lines(asked, agenda, to.max(self.moment.in_days(YEAR)), !subject.is_empty())?;
        let looks_back = asked == Asked::Due && (to < self.today() || uses("since"));
        if looks_back {
            lines.extend(self.missed(from, if phrase.is_some() { to } else { self.today() }, to)?);
            lines.sort_by_key(|line| line.date.unwrap_or(Date::MAX));
        }
        // A midterm is an exam, and an exam's review class is none.
        let wants_exam = subject == stems("exam");
        lines.retain(|line| {
            let words = stems(&format!("{} {} {}", line.text, line.source, line.kind));
            let title = line.text.rsplit_once(": ").map_or(&*line.text, |(title, _)| title);
            if wants_exam { is_exam(title) } else { subject.iter().all(|word| words.contains(word)) }
        });
        if lines.is_empty() && !subject.is_empty() {
            return Ok(None);
        }
        let undated = lines.iter().filter(|line| line.date.is_none()).count();
        // What is overdue is still owed in any period that includes today.
        let has_today = (from..=to).contains(&self.today());
        let lists_undated = !subject.is_empty() && phrase.is_none();
        lines
            .retain(|line| line.date.map_or(lists_undated, |date| date <= to && (date >= from || has_today)));
        let mut notes = Vec::from_iter(self.calendars()?.iter().filter_map(|it| it.caveat(self.today())));
        if undated > 0 && !lists_undated && asked == Asked::Due {
            notes.push(format!(
                "With no date: {}. `precedent promises list` shows all.",
                count(undated, "open promise")
            ));
        }
        if lines.is_empty() && asked == Asked::Due && to >= self.today() {
            let events = self.schedule(from.max(self.today()), plus_days(to, 1), &self.reactions()?)?.events;
            notes.extend(self.doubt_about_events(&without_copies(events), from, to));
        }
        let most = match phrase {
            None if uses("next") => 1,
            None if uses("when") => MOST_DATES,
            _ => MOST_LINES,
        };
        let (total, period) = (lines.len(), period.map_or_else(|| self.period(from, to), str::to_owned));
        let verb = match asked {
            Asked::Due if period == "overdue" => "",
            Asked::Due => "due ",
            Asked::Schedule => "planned ",
        };
        let noun = if subject.is_empty() { "thing" } else { "matching thing" };
        let heading = match total {
            0 if to < self.today() && phrase.is_some() => {
                format!("Nothing is still open {period}. `precedent calendar list` shows past days.")
            }
            0 if !subject.is_empty() => format!("Nothing that matches is {verb}{period}."),
            _ if lines.iter().any(|line| line.date.is_none()) => format!("{}:", count(total, noun)),
            0 => format!("Nothing that Precedent knows of is {verb}{period}."),
            _ if most == 1 => "Next:".to_owned(),
            _ if looks_back => format!("{} passed without being marked done:", count(total, noun)),
            _ => {
                format!("{} {} {verb}{period}:", count(total, noun), if total == 1 { "is" } else { "are" })
            }
        };
        lines.truncate(most);
        Ok(Some(Answer::Lines {
            heading,
            more: if most == 1 { 0 } else { total - lines.len() },
            lines,
            notes,
        }))
    }

    fn period(&self, from: Date, to: Date) -> String {
        if from == Date::MIN {
            return format!("up to {}", self.moment.day(to));
        }
        let from = if to < self.today() { from } else { from.max(self.today()) };
        match (from == to, self.moment.days_until(to)) {
            (false, YEAR..) => format!("from {} on", self.moment.day(from)),
            (true, 0 | 1) => self.moment.day(to),
            (true, _) => format!("on {}", self.moment.day(to)),
            _ => format!("from {} to {}", self.moment.day(from), self.moment.day(to)),
        }
    }

    /// Deadlines that passed unmarked up to `last`. A feed never says what was handed in, so they may be done.
    /// None is dated after `latest`.
    fn missed(&self, from: Date, last: Date, latest: Date) -> Result<Vec<Line>> {
        let from = if from == Date::MIN { self.moment.in_days(-MISSED_DAYS) } else { from };
        let events = without_copies(self.schedule(from, plus_days(last, 1), &self.reactions()?)?.events);
        let line = |event: &Event| {
            let due = event.due.filter(|&due| self.moment.last_moment(due) < self.moment.now)?;
            Some(Line {
                id: shown_id(&event.key),
                kind: "deadline",
                text: format!("{}: was due {}", event.title(), self.moment.time(due)),
                source: event.calendar.clone(),
                date: Some(due.local(&self.moment.zone).date().min(latest)),
                fact: Some(event.fact.clone()),
            })
        };
        Ok(events
            .iter()
            .filter(|it| it.entry.is_deadline && it.is_own() && !it.is_closed())
            .filter_map(line)
            .collect())
    }

    /// All that is still open up to a day, soonest first.
    fn lines(&self, asked: Asked, agenda: &Agenda, last: Date, with_optional: bool) -> Result<Vec<Line>> {
        let reactions = self.reactions()?;
        let events = without_copies(self.schedule(self.today(), plus_days(last, 1), &reactions)?.events);
        let mut open = items::open(&events, agenda, &reactions, &self.moment);
        items::soonest_first(&mut open);
        let of_item = |item: crate::Item| {
            let kind = match item.kind {
                AgendaKind::Promise => "promise",
                AgendaKind::Document => "document",
                _ => "deadline",
            };
            Some(Line {
                date: item.due.map(Some).or((item.kind == AgendaKind::Promise).then_some(None))?,
                id: item.id,
                kind,
                text: item.text,
                source: item.source,
                fact: item.fact,
            })
        };
        let is_planned = |event: &&Event| {
            let is_ahead = event.end >= self.moment.now && event.due.is_none() && !event.is_closed();
            asked == Asked::Schedule && is_ahead && (with_optional || event.is_own())
        };
        let of_event = |event: &Event| Line {
            id: shown_id(&event.key),
            kind: "event",
            text: format!(
                "{}: {}{}",
                event.title(),
                self.moment.time(event.entry.start),
                event.place().map(|place| format!(", {place}")).unwrap_or_default()
            ),
            source: event.calendar.clone(),
            date: Some(event.start.date().max(self.today())),
            fact: Some(event.fact.clone()),
        };
        let mut lines: Vec<_> = events.iter().filter(is_planned).map(of_event).collect();
        lines.extend(open.into_iter().filter_map(of_item));
        lines.sort_by_key(|line| line.date.unwrap_or(Date::MAX));
        Ok(lines)
    }

    /// The exchange is forgotten with any of the facts that `answer` was written from, in either memory.
    pub fn note_exchange(&self, question: &str, answer: &str, derived_from: &[String]) -> Result<()> {
        let key = short_id(&[question, &self.today().to_string()], 16);
        let text = format!("Asked \"{question}\". {answer}");
        let data = json!({ "derived_from": derived_from });
        self.note_first_use()?;
        Ok(self
            .memory
            .write(|db| self.retain(db, (EXCHANGE, &key), (text.trim(), "ask"), &data).map(drop))?)
    }
}
