//! Figures by year, as a timeline with the newest first.

use std::collections::BTreeMap;

use crate::{
    Kind, Knowledge, Status,
    answer::Proposal,
    ask::{Ask, GENERIC},
    english::{
        headings::{OWN, is_of_another_time},
        pattern,
        periods::Period,
        terms::{Terms, Words, has, telling},
    },
    knowledge::Entry,
    scope::is_about_others,
};

/// What a question about figures says besides what they are figures of.
static FRAME: Words = Words::new(
    "annual year wise each every financial fiscal fy amount average during over per million thousand",
);
const MOST_YEARS: usize = 5;

/// What a figure is of: its label, or its heading where the label is only "Amount".
fn subject(entry: &Entry) -> Option<(Period, Terms)> {
    let (statement, period) = entry.statement().and_then(|it| Some((it, it.period?)))?;
    let own = FRAME.taken_from(&telling(&statement.label));
    let heading = || FRAME.taken_from(&telling(statement.headings.last().unwrap_or(&statement.title)));
    Some((period, if GENERIC.all_of(&own) { &own | &OWN.taken_from(&heading()) } else { own }))
}

impl Knowledge {
    /// By its own words, by its heading, or because its year had not ended when it was written.
    fn is_forecast(&self, entry: &Entry) -> bool {
        let hope = pattern!(
            r"(?i)project(?:ed|ion)|forecast|budget|target|expected|estimate|\b(?:plan(?:ned)?|goal|est|guidance)\b"
        );
        entry.statement().is_some_and(|it| {
            hope.is_match(&it.value)
                || it.headings.iter().chain([&it.title]).any(|heading| is_of_another_time(heading))
                || it.period.is_some_and(|period| !period.may_be_over(it.stated.unwrap_or(self.today)))
        })
    }

    pub(super) fn figures(&self, ask: &Ask) -> Option<Proposal> {
        if !matches!(ask.kind, Kind::Figures | Kind::Field) {
            return None;
        }
        let (wanted, mut years) = (FRAME.taken_from(&ask.subject), BTreeMap::<Period, Vec<usize>>::new());
        let mut near = years.clone();
        for (at, entry) in self.with_any(&wanted) {
            let Some((period, subject)) = subject(entry) else { continue };
            // A forecast is none of the last years, though it can be asked for by its own.
            if self.is_forecast(entry) && !ask.periods.contains(&period) {
                continue;
            }
            if !subject.is_empty() && subject.is_subset(&wanted) && !is_about_others(entry, &wanted) {
                let is_covered = wanted
                    .iter()
                    .all(|it| subject.contains(it) || entry.around.contains(it) || it == "count");
                let years = if is_covered { &mut years } else { &mut near };
                years.entry(period).or_default().push(at);
            }
        }
        let is_near = years.is_empty();
        let years = if is_near && ask.kind == Kind::Figures { near } else { years };
        let latest = *years.keys().next_back()?;
        let absent: Vec<_> =
            ask.periods.iter().filter(|it| !years.contains_key(it)).map(Period::to_string).collect();
        if !absent.is_empty() && absent.len() == ask.periods.len() {
            let reason = format!("There is no figure for {}.", precedent_base::words::list(&absent));
            let recalled = years.into_values().rev().take(MOST_YEARS).flatten().collect();
            return Some(Proposal { recalled, ..Proposal::new(Status::Gap, "", reason, Vec::new()) });
        }
        let is_range = ask.periods.len() == 2
            && pattern!(r"(?i)[0-9] (?:to|through|until) |\bbetween\b").is_match(&ask.text);
        let range = ask.periods.iter().min().zip(ask.periods.iter().max()).filter(|_| is_range);
        let is_since = pattern!(r"(?i)\bfrom\b").is_match(&ask.text) && ask.periods.len() == 1;
        let is_wanted = |period: &Period| match range {
            Some((first, last)) => (first..=last).contains(&period),
            None => {
                ask.periods.is_empty()
                    || ask.periods.contains(period)
                    || (is_since && *period > ask.periods[0])
            }
        };
        let most = if ask.periods.is_empty() { ask.window.unwrap_or(MOST_YEARS) } else { usize::MAX };
        let (mut cited, mut recalled, mut doubt, mut values) = (Vec::new(), Vec::new(), None, Vec::new());
        for (period, places) in years.iter().rev().filter(|(period, _)| is_wanted(period)).take(most) {
            let (newest, rivalry) = self.newest(ask, places)?;
            cited.push(newest);
            recalled.extend(places.iter().filter(|at| **at != newest));
            values.push((*period, self.entries[newest].statement()?.value.as_str()));
            doubt = doubt.or(rivalry);
        }
        let mut text = match values[..] {
            [(_, only)] if !ask.periods.is_empty() => only.to_owned(),
            _ => values
                .iter()
                .map(|(period, value)| format!("{period}: {value}"))
                .collect::<Vec<_>>()
                .join("; "),
        };
        let wants_average = has(&ask.subject, "average");
        let mean = average(&values).filter(|_| wants_average);
        if let Some(mean) = &mean {
            text = format!("{mean}, the average of {text}");
        }
        let has_hole = values.windows(2).any(|pair| pair[0].0.end != pair[1].0.end + 1);
        let is_short = !absent.is_empty() || ask.window.is_some_and(|years| values.len() < years || has_hole);
        // A year's accounts take months to close, so the year before last can still be the latest.
        let is_stale =
            ask.periods.is_empty() && latest.end < self.today.year() - 1 - i16::from(self.today.month() < 7);
        let is_forecast = cited.iter().any(|at| self.is_forecast(&self.entries[*at]));
        let wants_total = values.len() > 1 && pattern!(r"(?i)\btotal\b").is_match(&ask.text);
        let reason = format!("Stated in {}.", self.entries[*cited.first()?].file());
        Some(
            Proposal { recalled, ..Proposal::new(Status::Filled, text, reason, cited) }
                .doubting(doubt)
                .doubting(is_near.then_some("The question asks more than these figures show."))
                .doubting(is_short.then_some("Not every year that it asks for is known."))
                .doubting(is_stale.then(|| format!("The latest figure is for {latest}.")))
                .doubting(is_forecast.then_some("One of the figures is a forecast."))
                .doubting(
                    (wants_total || (wants_average && mean.is_none()))
                        .then_some("The figures are still to be added up."),
                ),
        )
    }
}

/// Only of values that are written alike, and so share a unit.
fn average(values: &[(Period, &str)]) -> Option<String> {
    let shape = pattern!(r"^([^0-9(-]*)([0-9]+(?:,[0-9]{2,3})*(?:\.[0-9]+)?)([^0-9]*)$");
    let parts: Vec<_> = values
        .iter()
        .map(|(_, value)| Some(shape.captures(value)?.extract::<3>().1))
        .collect::<Option<_>>()?;
    let [before, _, after] = *parts.first()?;
    let numbers = parts.iter().map(|[own_before, number, own_after]| {
        number.replace(',', "").parse::<f64>().ok().filter(|_| (*own_before, *own_after) == (before, after))
    });
    let mean = format!("{:.2}", numbers.sum::<Option<f64>>()? / parts.len() as f64);
    Some(format!("{before}{}{after}", mean.trim_end_matches('0').trim_end_matches('.')))
}
