//! What a schema says beyond its type: enums, bounds, other constraints, defaults and sunset dates.

use std::collections::BTreeSet;

use precedent_base::words::short_list;

use super::{Aspect, Change, Shift, Subject};
use crate::{
    Name,
    surface::{Bound, Limits, Retirement},
};

const MOST_VALUES_NAMED: usize = 5;

impl Subject {
    pub(super) fn limits(self, old: &Limits, new: &Limits, is_parameter: bool) -> Vec<Change> {
        let mut changes = self.values(old, new);
        let verdict = |(text, shift): (String, Shift)| (text, shift.breaks(self.part));
        // A response's pattern describes its values, and clients do not enforce it.
        let is_enforced = |keyword: Name| self.part.is_input() || keyword != "pattern";
        let conditions = conditions(old, new)
            .map(|(keyword, text, shift)| (text, shift.breaks(self.part) && is_enforced(keyword)));
        let clauses = Vec::from_iter(bounds(old, new).map(verdict).chain(conditions));
        for is_breaking in [true, false] {
            let alike = clauses.iter().filter(|(_, breaks)| *breaks == is_breaking);
            let texts = Vec::from_iter(alike.map(|(text, _)| text.as_str()));
            if !texts.is_empty() {
                changes.push(self.altered(Aspect::Constraint, texts.join(", and "), is_breaking));
            }
        }
        if old.default != new.default {
            let text = match (old.default, new.default) {
                (Some(old), Some(new)) => format!("now defaults to {new} instead of {old}"),
                (None, Some(new)) => format!("now defaults to {new}"),
                _ => "no longer has a default".to_owned(),
            };
            changes.push(self.altered(Aspect::Default, text, is_parameter));
        }
        changes
    }

    pub(super) fn values(self, old: &Limits, new: &Limits) -> Vec<Change> {
        let listed = |values: &[Name]| {
            let quoted = Vec::from_iter(values.iter().map(|value| format!("\"{value}\"")));
            short_list(&quoted, MOST_VALUES_NAMED)
        };
        let mut clauses = Vec::new();
        match (&old.values, &new.values) {
            (None, None) => {}
            (None, Some(values)) => {
                clauses.push((format!("is now limited to {}", listed(values)), Shift::Narrower))
            }
            (Some(values), None) => {
                clauses.push((format!("is no longer limited to {}", listed(values)), Shift::Wider))
            }
            (Some(old), Some(new)) => {
                for (from, other, verb, shift) in
                    [(old, new, "no longer", Shift::Narrower), (new, old, "now also", Shift::Wider)]
                {
                    let only = Vec::from_iter(
                        from.iter().copied().filter(|value| other.binary_search(value).is_err()),
                    );
                    clauses.extend(
                        (!only.is_empty()).then(|| (format!("{verb} allows {}", listed(&only)), shift)),
                    );
                }
            }
        }
        // The readers of an extensible enum were told to expect new values.
        let is_foretold = |shift| shift == Shift::Wider && old.is_extensible;
        let is_gone = |value: &Name| new.values.as_ref().is_some_and(|values| !values.contains(value));
        let change = |(text, shift): (String, Shift)| Change {
            lost: old
                .values
                .iter()
                .flatten()
                .copied()
                .filter(|value| shift == Shift::Narrower && is_gone(value))
                .collect(),
            ..self.altered(Aspect::Values, text, shift.breaks(self.part) && !is_foretold(shift))
        };
        clauses.into_iter().map(change).collect()
    }

    pub(super) fn retirement(self, old: &Retirement, new: &Retirement) -> Option<Change> {
        let (text, is_breaking) = match (old.is_deprecated, new.is_deprecated, new.sunset) {
            (false, false, _) => return None,
            (true, false, _) => ("is no longer deprecated".to_owned(), false),
            (true, true, sunset) if sunset == old.sunset => return None,
            (_, true, Some(sunset)) if new.sunset_date().is_none() => {
                (format!("has a sunset, \"{sunset}\", that is no date"), true)
            }
            (false, true, None) => ("is now deprecated".to_owned(), false),
            (false, true, Some(sunset)) => (format!("is now deprecated, with its sunset on {sunset}"), false),
            (true, true, None) => ("no longer has a sunset date".to_owned(), true),
            (true, true, Some(sunset)) => {
                match old.sunset_date().filter(|&was| Some(was) > new.sunset_date()) {
                    Some(was) => (format!("now has its sunset on {sunset}, sooner than {was}"), true),
                    None => (format!("now has its sunset on {sunset}"), false),
                }
            }
        };
        Some(self.altered(Aspect::Deprecation, text, is_breaking))
    }
}

fn bounds<'l>(old: &'l Limits, new: &'l Limits) -> impl Iterator<Item = (String, Shift)> + 'l {
    let keywords: BTreeSet<&Name> = old.bounds.keys().chain(new.bounds.keys()).collect();
    keywords.into_iter().filter_map(|keyword| match (old.bounds.get(keyword), new.bounds.get(keyword)) {
        (Some(was), Some(is)) if was != is => {
            let shift = if Bound::is_tighter(keyword, *is, *was) { Shift::Narrower } else { Shift::Wider };
            Some((format!("has {keyword} {is} instead of {was}"), shift))
        }
        (None, Some(is)) => Some((format!("now has {keyword} {is}"), Shift::Narrower)),
        (Some(was), None) => Some((format!("no longer has {keyword} {was}"), Shift::Wider)),
        _ => None,
    })
}

fn conditions<'l>(old: &'l Limits, new: &'l Limits) -> impl Iterator<Item = (Name, String, Shift)> + 'l {
    let keywords: BTreeSet<&Name> = old.conditions.keys().chain(new.conditions.keys()).collect();
    // A whole schema is too long to quote.
    let shown = |keyword: &str, value: &str| {
        if value.starts_with(['{', '[']) && keyword != "pattern" {
            keyword.to_owned()
        } else {
            format!("{keyword} {value}")
        }
    };
    let divides = |a: &str, b: &str| {
        a.parse::<f64>()
            .ok()
            .zip(b.parse::<f64>().ok())
            .is_some_and(|(a, b)| ((b / a).round() - b / a).abs() < 1e-9)
    };
    keywords.into_iter().filter_map(move |keyword| {
        match (old.conditions.get(keyword), new.conditions.get(keyword)) {
            (Some(was), Some(is)) if was != is => {
                let shift = match keyword.as_str() {
                    "multipleOf" if divides(is, was) => Shift::Wider,
                    "multipleOf" if divides(was, is) => Shift::Narrower,
                    _ => Shift::Both,
                };
                let text = if shown(keyword, is) == **keyword {
                    format!("has another {keyword}")
                } else {
                    format!("has {keyword} {is} instead of {was}")
                };
                Some((*keyword, text, shift))
            }
            (None, Some(is)) => Some((*keyword, format!("now has {}", shown(keyword, is)), Shift::Narrower)),
            (Some(was), None) => {
                Some((*keyword, format!("no longer has {}", shown(keyword, was)), Shift::Wider))
            }
            _ => None,
        }
    })
}
