//! Deadlines that the user types in.

use jiff::{civil::Time, tz::TimeZone};
use precedent_base::{dates, short_id};
use precedent_calendar::{Entry, Series, When};
use precedent_memory::Facts;

use crate::{
    Error, Person, Result, Said,
    calendars::Stored,
    event::{DEADLINE, TYPED, occurrence_key, shown_id},
    person::{held, typed_text},
    reactions::REACTION,
    zones,
};

const LONGEST_TITLE: usize = 200;
const LAST_MINUTE: Time = Time::constant(23, 59, 0, 0);

impl Person<'_> {
    /// Without `due`, the date is looked for in `text`. Typing an open deadline's title again moves it.
    pub fn add_deadline(&self, text: &str, due: Option<&str>) -> Result<Said> {
        let text = typed_text("a deadline", text, LONGEST_TITLE)?;
        let due = due.map(|due| typed_text("a date", due, LONGEST_TITLE)).transpose()?;
        let (rest, zone) = without_zone(due.as_deref().unwrap_or(&text))?;
        let (rest, time) = without_time(&rest);
        let time = time.or(zone.as_ref().map(|_| LAST_MINUTE));
        let (title, phrase) = match &due {
            Some(_) if rest.is_empty() => (text, dates::parse("today", self.today())),
            Some(_) => (text, dates::parse(&rest, self.today())),
            None => {
                let phrase = dates::find(&rest, self.today()).into_iter().rev().min_by_key(|it| it.role);
                let span = phrase.as_ref().map_or(0..0, |phrase| phrase.span.clone());
                let phrase = phrase.or_else(|| time.and(dates::parse("today", self.today())));
                (format!("{} {}", rest[..span.start].trim(), rest[span.end..].trim()), phrase)
            }
        };
        let phrase = phrase.ok_or_else(|| {
            let read =
                due.as_ref().map_or("no date was found".to_owned(), |due| format!("`{due}` is not a date"));
            Error::Input(format!("{read}. Write one such as 2026-10-02, \"2 Oct 17:00\" or \"Friday 5pm\""))
        })?;
        let title = title.trim_matches([' ', ',', ':', '-', '.']);
        let title = title.strip_suffix(" is").unwrap_or(title);
        let title = typed_text("a deadline's title", title, LONGEST_TITLE)?;
        let when = time.map_or(When::Day(phrase.date), |time| {
            When::At(
                When::Floating(phrase.date.to_datetime(time))
                    .instant(zone.as_ref().unwrap_or(&self.moment.zone)),
            )
        });
        if self.moment.last_moment(when) < self.moment.now {
            return Err(Error::Input(format!("{} has passed", self.moment.dated(when))));
        }
        let (key, verb) = match self.open_deadline(&title)? {
            Some(key) => (key, "Moved"),
            None => (short_id(&[&title.to_lowercase(), &phrase.date.to_string()], 16), "Added"),
        };
        let series = Series::single(key.clone(), Entry::deadline(&title, when));
        self.note_first_use()?;
        let (sentence, line) = (self.sentence(&series), occurrence_key(&key, None));
        self.memory.write(|db| {
            db.end_fact(REACTION, &line, self.today())?;
            self.retain(db, (DEADLINE, &key), (&sentence, TYPED), &Stored::new(series, None))
        })?;
        let id = shown_id(&line);
        let other =
            phrase.alternative.map(|date| format!(" If you meant {date}, type it again with that date."));
        let message =
            format!("{verb} {id} {title}: due {}.{}", self.moment.time(when), other.unwrap_or_default());
        Ok(Said { message, id: Some(id) })
    }

    fn open_deadline(&self, title: &str) -> Result<Option<String>> {
        let near = |db: &_| held::<Stored>(db, DEADLINE, "data ->> 'last' >= ?1", [self.today().to_string()]);
        for deadline in self.memory.read(near)? {
            let is_same = deadline.data.series.entry().is_some_and(|entry| {
                entry.summary.to_lowercase() == title.to_lowercase()
                    && self.moment.last_moment(entry.end) >= self.moment.now
            });
            if is_same && self.reaction_to(&occurrence_key(&deadline.key, None))?.is_none() {
                return Ok(Some(deadline.key));
            }
        }
        Ok(None)
    }
}

/// Takes the zone that follows a time or a day out of a text. One that is not known is refused.
fn without_zone(text: &str) -> Result<(String, Option<TimeZone>)> {
    let mut words: Vec<&str> = text.split(' ').collect();
    for at in 0..words.len() {
        let word = words[at].trim_matches(['(', ')', ',', '.']);
        // "17:00Z" and "2026-10-02T17:00+02:00".
        let joined = word.find(':').and_then(|colon| Some(colon + word[colon..].find(['Z', '+', '-'])?));
        if let Some((time, zone)) = joined
            .map(|end| word.split_at(end))
            .filter(|(_, zone)| *zone == "Z" || zone.len() == 6 && word.contains(['T', '+']))
        {
            words[at] = time;
            return Ok((words.join(" "), zones::named(if zone == "Z" { "UTC" } else { zone })));
        }
        let Some(before) = at.checked_sub(1).map(|it| words[it].trim_end_matches(',').to_lowercase()) else {
            continue;
        };
        let is_after_time = clock_time(&before).is_some() || ["am", "pm", "a.m.", "p.m."].contains(&&*before);
        let is_after_day = dates::may_be_in(&before) && at + 1 == words.len();
        let next = words.get(at + 1).map(|next| next.trim_matches([')', ',', '.']).to_lowercase());
        match zones::named(word).filter(|_| is_after_time || is_after_day) {
            Some(zone) => {
                words.drain(at..=at + usize::from(next.as_deref() == Some("time")));
                return Ok((words.join(" "), Some(zone)));
            }
            None if is_after_time && zones::looks_like_one(word, next.as_deref()) => {
                return Err(Error::Input(format!(
                    "`{word}` is not one time zone that is known. Write one such as UTC+5:30 or Asia/Kolkata"
                )));
            }
            None => {}
        }
    }
    Ok((text.to_owned(), None))
}

/// Takes "at 17:00", "5 pm" or "noon" out of a text.
fn without_time(text: &str) -> (String, Option<Time>) {
    let mut words: Vec<&str> = text.split(' ').collect();
    let stamped = words.iter().enumerate().find_map(|(at, word)| {
        let stamp: jiff::civil::DateTime = word.parse().ok()?;
        Some((at, word.split_once(['T', 't'])?.0, stamp.time()))
    });
    if let Some((at, date, time)) = stamped {
        words[at] = date;
        return (words.join(" "), Some(time));
    }
    for at in (0..words.len()).rev() {
        for end in [at + 2, at + 1] {
            let is_one =
                end == at + 1 || words.get(at + 1).is_some_and(|next| next.starts_with(['a', 'p', 'A', 'P']));
            if let Some(time) =
                words.get(at..end).filter(|_| is_one).and_then(|parts| clock_time(&parts.concat()))
            {
                let has_lead =
                    at > 0 && ["at", "by", "before", "@"].contains(&&*words[at - 1].to_lowercase());
                words.drain(at - usize::from(has_lead)..end);
                return (words.join(" "), Some(time));
            }
        }
    }
    (text.to_owned(), None)
}

fn clock_time(word: &str) -> Option<Time> {
    let word = word.trim_end_matches([',', '.']).to_lowercase().replace(".m", "m");
    let (clock, half) = match (&*word, word.strip_suffix("am"), word.strip_suffix("pm")) {
        ("noon" | "midday", ..) => return Time::new(12, 0, 0, 0).ok(),
        // Due "at midnight" means at the end of the day that is named.
        ("midnight" | "24:00", ..) => return Some(LAST_MINUTE),
        (_, Some(clock), _) => (clock, Some(0)),
        (_, _, Some(clock)) => (clock, Some(12)),
        _ => (&*word, None),
    };
    let parts = if half.is_some() {
        clock.split_once([':', '.']).or(Some((clock, "00")))
    } else {
        clock.split_once(':')
    };
    let (hour, minute) = parts.filter(|(_, minute)| minute.len() == 2)?;
    let hour: i8 = hour.parse().ok().filter(|hour| half.is_none() || (1..=12).contains(hour))?;
    Time::new(half.map_or(hour, |half| hour % 12 + half), minute.parse().ok()?, 0, 0).ok()
}

#[cfg(test)]
mod tests {
    use super::{without_time, without_zone};

    #[test]
    fn a_zone_is_kept_or_refused() {
        let july = "2026-07-01T12:00Z".parse().unwrap();
        for (typed, rest, hours) in [
            ("Paper by Friday 11:59pm EST", "Paper by Friday 11:59pm", Some(-4.0)),
            ("5 pm (Pacific time) on Friday", "5 pm on Friday", Some(-7.0)),
            ("15 May AoE", "15 May", Some(-12.0)),
            ("noon UTC+5:30", "noon", Some(5.5)),
            ("2026-10-02T17:00+02:00", "2026-10-02T17:00", Some(2.0)),
            ("17:00 Asia/Tokyo", "17:00", Some(9.0)),
            ("by Friday, implement MST", "by Friday, implement MST", None),
        ] {
            let (left, zone) = without_zone(typed).unwrap();
            assert_eq!(
                (&*left, zone.map(|it| f64::from(it.to_offset(july).seconds()) / 3600.0)),
                (rest, hours)
            );
        }
        assert!(without_zone("Friday 5pm IST").is_err() && without_zone("5pm Lima time").is_err());
    }

    #[test]
    fn times_are_read_as_people_type_them() {
        for (typed, rest, time) in [
            ("Friday at 5pm", "Friday", "17:00:00"),
            ("Friday 5:30 p.m.", "Friday", "17:30:00"),
            ("Lab 3 by noon tomorrow", "Lab 3 tomorrow", "12:00:00"),
            ("2 Oct 12am", "2 Oct", "00:00:00"),
            ("Friday midnight", "Friday", "23:59:00"),
            ("2026-10-02T17:00", "2026-10-02", "17:00:00"),
        ] {
            assert_eq!(without_time(typed), (rest.to_owned(), time.parse().ok()), "{typed}");
        }
        assert_eq!(without_time("Exam 2 on 3.10.2026").1, None);
    }
}
