//! The phrases themselves. Each rule reads from a cursor, which is put back if the rule does not fit.

use super::{
    Phrase, Printed, Role,
    calendar::{
        FRIDAY, When, coming, in_week, numeric, numeric_readings, on_day, plus_months, plus_working_days,
        weekday, year_of,
    },
    plus_days,
    tokens::Token,
};
use crate::Date;

const DEADLINE_LEADS: &str = "no later than|not later than|due date :|due date|due by|due on|due :|due|\
    deadline :|deadline is|deadline|eta :|eta|on or before|by|before|until|till|til|ahead of|in time for|prior to";
const PLAIN_LEADS: &str = "on|for|at|during|over|around";
const MENTION_LEADS: &str = "from|since|after|starting|of|about|to|every|each|than|dated|re";

/// With `is_expected`, a label has said that a date follows, so "3/4" and "sat" need no preposition.
pub(super) fn phrases(tokens: &[Token], from: Date, is_expected: bool) -> Vec<Phrase> {
    let (mut cursor, mut found) = (Cursor { tokens, at: 0, from, is_expected }, Vec::new());
    // Most sentences have no date, and trying every rule at every word is slow.
    let last_sign = tokens.iter().rposition(Token::may_end_date);
    while last_sign.is_some_and(|last| cursor.at <= last) {
        cursor.is_expected = is_expected;
        match cursor.attempt(Cursor::phrase) {
            Some(phrase) => found.push(phrase),
            None => cursor.at += 1,
        }
    }
    found
}

pub(super) fn printed(tokens: &[Token]) -> Vec<Printed> {
    let (mut cursor, mut found) = (Cursor { tokens, at: 0, from: Date::ZERO, is_expected: true }, Vec::new());
    while cursor.at < tokens.len() {
        match [Cursor::printed_digits, Cursor::printed_day, Cursor::printed_month]
            .into_iter()
            .find_map(|rule| cursor.attempt(rule))
        {
            Some(date) => found.push(date),
            None => cursor.at += 1,
        }
    }
    found
}

struct Cursor<'t> {
    tokens: &'t [Token],
    at: usize,
    from: Date,
    is_expected: bool,
}

impl<'t> Cursor<'t> {
    fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let result = rule(self);
        if result.is_none() {
            self.at = start;
        }
        result
    }

    fn take<T>(&mut self, read: impl FnOnce(&'t Token) -> Option<T>) -> Option<T> {
        let value = read(self.tokens.get(self.at)?)?;
        self.at += 1;
        Some(value)
    }

    /// The first that fits of `choices`, which `|` separates. A hyphen may stand for a space.
    fn words(&mut self, choices: &'static str) -> Option<&'static str> {
        let next = &self.tokens.get(self.at)?.text;
        choices.split('|').filter(|choice| choice.starts_with(next.as_str())).find(|choice| {
            let read = |cursor: &mut Self| {
                choice.split(' ').enumerate().try_for_each(|(index, word)| {
                    cursor.take(|token| (index > 0 && token.text == "-").then_some(()));
                    cursor.take(|token| (token.text == word).then_some(()))
                })
            };
            self.attempt(read).is_some()
        })
    }

    fn has(&mut self, choices: &'static str) -> bool {
        self.words(choices).is_some()
    }

    fn is_at_word(&self) -> bool {
        self.tokens.get(self.at).is_some_and(|token| token.text.starts_with(char::is_alphabetic))
    }

    fn phrase(&mut self) -> Option<Phrase> {
        let start = self.at;
        let leads =
            [(DEADLINE_LEADS, Role::Deadline), (PLAIN_LEADS, Role::Plain), (MENTION_LEADS, Role::Mention)];
        let lead = leads.into_iter().find_map(|(leads, role)| Some((self.words(leads)?, role)));
        self.is_expected |= lead.is_some_and(|(word, role)| role == Role::Deadline || word == "on");
        let has_article = self.has("the|our");
        self.has("sometime|some time|later on|later|latest|first thing");
        let mut when = self.timed()?;
        let end_of_range = |cursor: &mut Self| cursor.words("or|to|through|-|/").and_then(|_| cursor.timed());
        if let Some(end) = self.attempt(end_of_range).filter(|end| end.date > when.date) {
            when = When { period: (when.period.0, end.period.1), ..end };
        }
        let is_attribute = self.has("' s") || has_article && when.period.0 == when.date && self.is_at_word();
        let role = match lead {
            _ if when.date < self.from && !when.is_absolute && !self.is_expected => Role::Mention,
            Some((_, role)) => role,
            None if is_attribute => Role::Mention,
            None => Role::Plain,
        };
        let role = if self.has("at the latest") { Role::Deadline } else { role };
        let When { date, period, alternative, is_absolute } = when;
        let span = self.tokens[start].span.start..self.tokens[self.at - 1].span.end;
        Some(Phrase { span, date, period, alternative, role, is_absolute })
    }

    /// A date with a time of day before or after it. "By noon" alone is today.
    fn timed(&mut self) -> Option<When> {
        if self.attempt(Self::time).is_some() {
            let is_end_of_day =
                !self.tokens[self.at - 1].text.contains(|c: char| c.is_ascii_digit() || c == 'm');
            let day = self.attempt(|cursor| {
                cursor.has("on|,");
                cursor.days()
            });
            return day.or((self.is_expected || is_end_of_day).then_some(When::day(self.from)));
        }
        let when = self.days()?;
        self.attempt(|cursor| {
            cursor.has("at|by|,");
            cursor.time().or_else(|| cursor.words("morning|afternoon|evening|night").map(drop))
        });
        self.has("utc|gmt|cet|cest|est|edt|pst|pdt");
        Some(when)
    }

    fn time(&mut self) -> Option<()> {
        if self.has("eod|cob|eob|end of the day|end of day|close of business|close of play|end of business")
            || self.is_expected && self.has("noon|midday|midnight|lunchtime")
        {
            return Some(());
        }
        let clock = self.take(|token| {
            let digits = token.text.trim_end_matches(['a', 'p', 'm']);
            let fits = digits.starts_with(|c: char| c.is_ascii_digit())
                && digits.chars().all(|c| c.is_ascii_digit() || c == ':');
            fits.then_some(&token.text)
        })?;
        (self.has("am|pm|o ' clock")
            || clock.ends_with('m') && clock.contains(['a', 'p'])
            || clock.contains(':'))
        .then_some(())
    }

    fn days(&mut self) -> Option<When> {
        let rules: [fn(&mut Self) -> Option<When>; 7] = [
            Self::named_day,
            Self::written,
            Self::on_weekday,
            Self::after_a_while,
            Self::part_of_period,
            Self::period_with_day,
            Self::day_of_month,
        ];
        rules.into_iter().find_map(|rule| self.attempt(rule))
    }

    fn named_day(&mut self) -> Option<When> {
        let names = [
            ("day after tomorrow", 2),
            ("tomorrow|tmrw|tmr|overnight", 1),
            ("today|tonight|this morning|this afternoon|this evening|end of today", 0),
            ("yesterday|last night", -1),
        ];
        let (_, days) = names.into_iter().find(|(names, _)| self.has(names))?;
        Some(When::day(plus_days(self.from, days)))
    }

    /// "2026-10-02", "Oct 2nd", "2 October 2026".
    fn written(&mut self) -> Option<When> {
        let (from, is_expected) = (self.from, self.is_expected);
        let digits = |token: &Token| numeric(&token.text, from).filter(|it| it.is_absolute || is_expected);
        if let Some(when) = self.take(digits) {
            return Some(when);
        }
        let (month, day) = self.month_and_day()?;
        let year = self.year();
        on_day(from, year, month, day)
    }

    fn month_and_day(&mut self) -> Option<(i8, i8)> {
        let month_first = self.attempt(|cursor| {
            let month = cursor.month(false)?;
            cursor.has(". the|.|the|-");
            Some((month, cursor.take(Token::day)?.0))
        });
        month_first.or_else(|| {
            let (day, is_ordinal) = self.take(Token::day)?;
            self.has(if self.is_expected { "day of|of|-|/|." } else { "of|-" });
            Some((self.month(is_ordinal)?, day))
        })
    }

    fn printed_digits(&mut self) -> Option<Printed> {
        let readings = self.take(|token| numeric_readings(&token.text, Date::ZERO, true))?;
        match readings.map(|reading| reading.filter(|it| it.is_absolute).map(|it| it.date)) {
            [Some(day_first), Some(month_first)] if day_first != month_first => {
                Some(Printed::Either { day_first, month_first })
            }
            [one, other] => one.or(other).map(Printed::Day),
        }
    }

    fn printed_day(&mut self) -> Option<Printed> {
        let is_day_first = self.tokens.get(self.at)?.day().is_some();
        let (month, day) = self.month_and_day()?;
        self.has(". ,|.|,|-|/");
        let year =
            self.take(|token| year_of(&token.text, true).filter(|_| is_day_first || token.text.len() > 2))?;
        Date::new(year, month, day).ok().map(Printed::Day)
    }

    fn printed_month(&mut self) -> Option<Printed> {
        let month = self.month(true)?;
        self.has(".|,|-");
        let year = self.take(|token| year_of(&token.text, true).filter(|_| token.text.len() > 2))?;
        Date::new(year, month, 1).ok().map(Printed::Month)
    }

    /// "May" and "march" are also verbs.
    fn month(&mut self, is_sure: bool) -> Option<i8> {
        let is_sure = is_sure || self.is_expected;
        self.take(|token| {
            token.month().filter(|_| is_sure || token.is_capital || !token.text.starts_with("ma"))
        })
    }

    fn year(&mut self) -> Option<i16> {
        self.attempt(|cursor| {
            cursor.has(",|-");
            cursor.take(|token| year_of(&token.text, false))
        })
    }

    /// "Sat" and "sun" are also words.
    fn weekday(&mut self, is_sure: bool) -> Option<i64> {
        let is_sure = is_sure || self.is_expected;
        let is_clear =
            |token: &Token| token.text.len() > 3 || token.is_capital && !token.text.starts_with('s');
        self.take(|token| token.weekday().filter(|_| is_sure || is_clear(token)))
    }

    fn on_weekday(&mut self) -> Option<When> {
        let which = self.words("this coming|this past|this|coming|next|last|following");
        let (day, from) = (self.weekday(which.is_some())?, self.from);
        let exact = self.attempt(|cursor| {
            cursor.has(", the|,|the|.");
            cursor.is_expected = true;
            cursor.attempt(Self::written).or_else(|| cursor.day_of_month())
        });
        let in_named_week = |cursor: &mut Self| {
            cursor.has("of|,");
            let weeks = cursor.words("this week|next week|last week|week after next")?;
            let weeks = [("this", 0), ("next", 1), ("last", -1), ("week", 2)]
                .into_iter()
                .find_map(|(word, count)| weeks.starts_with(word).then_some(count))?;
            Some(When::day(in_week(plus_days(from, 7 * weeks), day)))
        };
        let (soonest, next_week) = (coming(plus_days(from, 1), day), in_week(plus_days(from, 7), day));
        exact.or_else(|| self.attempt(in_named_week)).or(Some(match which {
            Some("last" | "this past") => When::day(coming(plus_days(from, -7), day)),
            Some("next" | "following") => When::day(next_week).or(soonest),
            Some("this") => When::day(coming(from, day)),
            _ => When::day(soonest).or(coming(from, day)),
        }))
    }

    /// "In two weeks", "a week from Friday", "3 days ago".
    fn after_a_while(&mut self) -> Option<When> {
        let is_led = self.has(
            "in the next|within the next|in next|within next|in the coming|in about|within|in|next|coming",
        );
        let rough = [("a couple of|a couple|couple of|couple", 2), ("a few|few", 3), ("a|an", 1)];
        let rough = rough.into_iter().find_map(|(words, count)| self.has(words).then_some(count));
        let count = rough.or_else(|| self.take(Token::number)).or_else(|| {
            let is_one = is_led && self.tokens[self.at - 1].text != "in" && self.at > 1;
            (is_one && self.tokens[self.at - 2].text == "the").then_some(0)
        })?;
        let more = self.attempt(|cursor| cursor.words("or|to").and_then(|_| cursor.take(Token::number)));
        let is_working = self.has("business|working");
        let unit = self.words("days|day|weeks|week|fortnight|months|month|hours|hour")?;
        let more = more.or_else(|| self.attempt(|it| it.words("or").and_then(|_| it.take(Token::number))));
        // "In the next days" and "in the coming weeks" name no number.
        let count = more.or((count > 0).then_some(count)).or((!unit.ends_with('s')).then_some(1))?;
        self.has("' time|' s time|time|or so");
        let (base, count) = match self.words("ago|from now|from") {
            Some("ago") => (self.from, -count),
            Some("from") => (self.attempt(Self::named_day).or_else(|| self.on_weekday())?.date, count),
            Some(_) => (self.from, count),
            None => (is_led.then_some(self.from)?, count),
        };
        Some(When::day(match unit.trim_end_matches('s') {
            "day" if is_working && count > 0 => plus_working_days(base, count),
            "day" => plus_days(base, count),
            "week" => plus_days(base, 7 * count),
            "fortnight" => plus_days(base, 14 * count),
            "month" => plus_months(base, count),
            _ => plus_days(base, count / 24),
        }))
    }

    /// "End of the month", "early next week", "mid-October".
    fn part_of_period(&mut self) -> Option<When> {
        self.has("in the|in|towards the");
        let part =
            self.words("beginning of|start of|early in|early|middle of|mid|late in|late|end of|end|rest of")?;
        self.has("-");
        self.has("the");
        self.is_expected = true;
        let whole = self.attempt(Self::period).or_else(|| self.counted_period(0))?;
        let when = match part {
            "beginning of" | "start of" => When { date: whole.period.0, ..whole },
            "early in" | "early" => whole.part(0),
            "middle of" | "mid" => whole.part(1),
            _ => whole,
        };
        Some(if whole.date >= self.from { When { date: when.date.max(self.from), ..when } } else { when })
    }

    /// "Next week", perhaps with "on Tuesday".
    fn period_with_day(&mut self) -> Option<When> {
        let period = self.period()?;
        let day = self.attempt(|cursor| {
            cursor.has(", on|on|,");
            cursor.weekday(false).filter(|_| period.period.1 == plus_days(period.period.0, 6))
        });
        Some(day.map_or(period, |day| When::day(in_week(period.date, day))))
    }

    fn period(&mut self) -> Option<When> {
        let from = self.from;
        let whole = [("eow", 0), ("week after next", 14)].into_iter().find(|(words, _)| self.has(words));
        if let Some((_, days)) = whole {
            return Some(self.week(days));
        }
        if let Some(short) = self.words("eom|month end|eoq|eoy|year end|weekend|week of") {
            return match short {
                "eom" | "month end" => Some(When::month(from)),
                "eoq" => Some(When::quarter(from)),
                "weekend" => Some(weekend(from)),
                "week of" => self.written().map(|day| When::week(day.date)),
                _ => Some(When::between(from.first_of_year(), from.last_of_year())),
            };
        }
        let steps = [("this coming|coming|next|following", 1), ("this", 0), ("last|past", -1)];
        let step = steps.into_iter().find_map(|(words, step)| self.has(words).then_some(step));
        step.and_then(|step| self.counted_period(step)).or_else(|| self.named_period(step.is_some()))
    }

    fn counted_period(&mut self, step: i64) -> Option<When> {
        let months = |count: i64| plus_months(self.from, count * step);
        let (month, quarter, year) = (months(1), months(3), months(12));
        Some(match self.words("weekend|week|month|quarter|year")? {
            "weekend" => weekend(plus_days(self.from, 7 * step)),
            "week" => self.week(7 * step),
            "month" => When::month(month),
            "quarter" => When::quarter(quarter),
            _ => When::between(year.first_of_year(), year.last_of_year()),
        })
    }

    /// Said at the weekend, "this week" has no Friday left, and could end on Sunday.
    fn week(&self, days_ahead: i64) -> When {
        let week = When::week(plus_days(self.from, days_ahead));
        let is_spent = days_ahead == 0 && weekday(self.from) > FRIDAY;
        if is_spent { When { date: coming(self.from, FRIDAY), ..week }.or(week.period.1) } else { week }
    }

    /// "In October", "by Q4". Alone, "April" may be a person.
    fn named_period(&mut self, is_led: bool) -> Option<When> {
        let is_led = self.has("in") || is_led || self.is_expected;
        let quarter = self.words("q1|q2|q3|q4").map(|name| 3 * (name.as_bytes()[1] - b'0') as i8);
        let month = quarter.or_else(|| self.month(false))?;
        let year = self.year();
        let implied = self.from.year() + i16::from(month < self.from.month());
        let first = Date::new(year.unwrap_or(implied), month, 1).ok().filter(|_| is_led || year.is_some())?;
        let when = if quarter.is_some() { When::quarter(first) } else { When::month(first) };
        Some(When { is_absolute: year.is_some(), ..when })
    }

    /// "By the 15th", but not "on the 3rd floor".
    fn day_of_month(&mut self) -> Option<When> {
        let (day, _) = self.take(|token| token.day().filter(|&(_, is_ordinal)| is_ordinal))?;
        let end = self.at;
        let stands_alone = !self.is_at_word() || self.has("and|so|at|or|if|for|to|with|but|as");
        self.at = end;
        let months = (0..3).map(|ahead| plus_months(self.from.first_of_month(), ahead));
        let mut dates = months.filter_map(|month| Date::new(month.year(), month.month(), day).ok());
        dates.find(|&date| date >= self.from).filter(|_| self.is_expected && stands_alone).map(When::day)
    }
}

fn weekend(of: Date) -> When {
    When::between(in_week(of, 5), in_week(of, 6))
}
