//! The wall-clock times that a rule gives within a window.
//!
//! A rule without `COUNT` starts at the window, however old it is. Each expansion has a budget of its own, so
//! an endless rule cannot starve another.

use jiff::{
    SignedDuration, Span,
    civil::{Date, DateTime},
};

use crate::rule::{Frequency, Rule};

const MOST_STEPS: usize = 500_000;
pub(crate) const MOST_TIMES: usize = 20_000;

#[derive(Default)]
pub(crate) struct Expansion {
    pub(crate) times: Vec<DateTime>,
    /// A limit was reached, so later times are missing.
    pub(crate) is_cut: bool,
}

impl Rule {
    /// Both ends are included. `UNTIL` is left to the caller, which knows the zone.
    pub(crate) fn between(&self, first: DateTime, from: DateTime, to: DateTime) -> Expansion {
        let skipped = if self.count.is_some() { 0 } else { self.periods_between(first, from) };
        let (mut found, mut left, mut steps) = (Expansion::default(), self.count.unwrap_or(i64::MAX), 0);
        for number in skipped.max(0).. {
            let Some((start, length)) = self.period(first, number).filter(|&(start, _)| start <= to) else {
                break;
            };
            let mut days = self.days_from(start.date(), length);
            days.retain(|&day| self.keeps(day, first.date()));
            let clock = if days.is_empty() { Vec::new() } else { self.seconds_of_day(first, start) };
            let total = days.len() * clock.len();
            steps += length + clock.len();
            for index in self.chosen(total) {
                let seconds = SignedDuration::from_secs(clock[index % clock.len()]);
                let time = DateTime::from(days[index / clock.len()]).saturating_add(seconds);
                steps += 1;
                left -= i64::from(time >= first);
                if left < 0 || time > to {
                    return found;
                }
                if steps > MOST_STEPS || found.times.len() == MOST_TIMES {
                    return Expansion { is_cut: true, ..found };
                }
                found.times.extend((time >= first.max(from)).then_some(time));
            }
            if left == 0 || steps > MOST_STEPS {
                return Expansion { is_cut: left > 0, ..found };
            }
        }
        found
    }

    fn seconds_per_unit(&self) -> i64 {
        match self.frequency {
            Frequency::Secondly => 1,
            Frequency::Minutely => 60,
            Frequency::Hourly => 3600,
            Frequency::Daily => 86_400,
            _ => 7 * 86_400,
        }
    }

    fn periods_between(&self, first: DateTime, later: DateTime) -> i64 {
        let years = i64::from(later.year()) - i64::from(first.year());
        let units = match self.frequency {
            Frequency::Yearly => years,
            Frequency::Monthly => years * 12 + i64::from(later.month() - first.month()),
            _ => later.duration_since(first).as_secs() / self.seconds_per_unit(),
        };
        units / self.interval
    }

    /// Where a period starts, and how many days it touches.
    fn period(&self, first: DateTime, number: i64) -> Option<(DateTime, usize)> {
        let (units, day) = (number.checked_mul(self.interval)?, first.date());
        let after = |start: DateTime| {
            start.checked_add(SignedDuration::from_secs(units.checked_mul(self.seconds_per_unit())?)).ok()
        };
        Some(match self.frequency {
            Frequency::Yearly => {
                let start = day.first_of_year().checked_add(Span::new().try_years(units).ok()?).ok()?;
                (start.into(), start.days_in_year() as usize)
            }
            Frequency::Monthly => {
                let start = day.first_of_month().checked_add(Span::new().try_months(units).ok()?).ok()?;
                (start.into(), start.days_in_month() as usize)
            }
            Frequency::Weekly => (after(self.start_of_week(day).into())?, 7),
            Frequency::Daily => (after(day.into())?, 1),
            Frequency::Hourly => (after(day.at(first.hour(), 0, 0, 0))?, 1),
            Frequency::Minutely => (after(day.at(first.hour(), first.minute(), 0, 0))?, 1),
            Frequency::Secondly => (after(first)?, 1),
        })
    }

    /// A zone's yearly rule is expanded for every time in it, so the months that it leaves out are skipped.
    fn days_from(&self, start: Date, length: usize) -> Vec<Date> {
        if self.frequency == Frequency::Yearly && !self.months.is_empty() {
            let days_of =
                |&month: &i64| (1..=31).filter_map(move |day| Date::new(start.year(), month as i8, day).ok());
            return self.months.iter().flat_map(days_of).collect();
        }
        std::iter::successors(Some(start), |day| day.tomorrow().ok()).take(length).collect()
    }

    fn start_of_week(&self, day: Date) -> Date {
        day.saturating_sub(Span::new().days(day.weekday().since(self.week_start)))
    }

    fn keeps(&self, day: Date, first: Date) -> bool {
        let (in_month, in_year) = (place_in_month(day), place_in_year(day));
        allows(&self.months, [day.month().into()])
            && allows(&self.month_days, in_month)
            && allows(&self.year_days, in_year)
            && (self.weeks.is_empty() || allows(&self.weeks, self.week_number(day)))
            && self.keeps_weekday(day)
            && self.follows_first(day, first)
    }

    /// A week belongs to the year that holds its fourth day.
    fn week_number(&self, day: Date) -> [i64; 2] {
        in_weeks(place_in_year(self.start_of_week(day).saturating_add(Span::new().days(3))))
    }

    fn keeps_weekday(&self, day: Date) -> bool {
        let is_of_year = self.frequency == Frequency::Yearly && self.months.is_empty();
        let place = in_weeks(if is_of_year { place_in_year(day) } else { place_in_month(day) });
        self.weekdays.is_empty()
            || self.weekdays.iter().any(|&(position, weekday)| {
                weekday == day.weekday()
                    && (position == 0 || self.frequency < Frequency::Monthly || place.contains(&position))
            })
    }

    /// A rule that names no day takes it from its first occurrence.
    fn follows_first(&self, day: Date, first: Date) -> bool {
        if !(self.weekdays.is_empty() && self.month_days.is_empty() && self.year_days.is_empty()) {
            return true;
        }
        match self.frequency {
            Frequency::Yearly if self.weeks.is_empty() => {
                day.day() == first.day() && (!self.months.is_empty() || day.month() == first.month())
            }
            Frequency::Yearly | Frequency::Weekly => day.weekday() == first.weekday(),
            Frequency::Monthly => day.day() == first.day(),
            _ => true,
        }
    }

    /// A part finer than the frequency multiplies the times; any other only filters them.
    fn seconds_of_day(&self, first: DateTime, period: DateTime) -> Vec<i64> {
        let part = |listed: &[i64], unit: Frequency, read: fn(DateTime) -> i8| {
            if self.frequency <= unit {
                Vec::from_iter(Some(read(period).into()).filter(|&own| allows(listed, [own])))
            } else if listed.is_empty() {
                vec![read(first).into()]
            } else {
                listed.to_vec()
            }
        };
        let hours = part(&self.hours, Frequency::Hourly, |at| at.hour());
        let minutes = part(&self.minutes, Frequency::Minutely, |at| at.minute());
        let seconds = part(&self.seconds, Frequency::Secondly, |at| at.second());
        let minutes = hours.iter().flat_map(|hour| minutes.iter().map(move |minute| hour * 60 + minute));
        minutes.flat_map(|minute| seconds.iter().map(move |second| minute * 60 + second)).collect()
    }

    /// The indexes, in order, that `BYSETPOS` keeps of a period's times.
    fn chosen(&self, total: usize) -> impl Iterator<Item = usize> {
        let index = |&position: &i64| if position < 0 { total as i64 + position } else { position - 1 };
        let named = self.positions.iter().filter_map(|position| usize::try_from(index(position)).ok());
        let named: std::collections::BTreeSet<_> = named.filter(|&index| index < total).collect();
        named.into_iter().chain(0..if self.positions.is_empty() { total } else { 0 })
    }
}

fn allows<const N: usize>(listed: &[i64], spellings: [i64; N]) -> bool {
    listed.is_empty() || spellings.iter().any(|number| listed.contains(number))
}

/// Counted from the start, and negatively from the end.
fn place_in_month(day: Date) -> [i64; 2] {
    [day.day().into(), (day.day() - day.days_in_month() - 1).into()]
}

fn place_in_year(day: Date) -> [i64; 2] {
    [day.day_of_year().into(), (day.day_of_year() - day.days_in_year() - 1).into()]
}

fn in_weeks([from_start, from_end]: [i64; 2]) -> [i64; 2] {
    [(from_start + 6) / 7, (from_end - 6) / 7]
}
