//! Which of the handlers of one path a request reaches.

use crate::{
    Name,
    http::header_key,
    surface::{Condition, Endpoint, Part},
    url::{HOLE, query_values},
    usage::HttpCall,
};

/// What is known of a request, as far as conditions ask.
#[derive(Clone, Default)]
pub(super) struct Request {
    /// With `None` for a value that is not known.
    keys: Vec<(Part, Name, Option<Name>)>,
    /// It has no parameter besides. Other headers may always be added out of sight.
    is_query_whole: bool,
    /// Conditions that are taken to hold.
    assumed: Vec<Condition>,
}

impl Request {
    pub(super) fn of(call: &HttpCall) -> Self {
        let known = |value: &str| (!value.contains(HOLE)).then(|| Name::from(value));
        let in_urls = call.urls.iter().flat_map(|url| query_values(url));
        let mut keys = Vec::from_iter(in_urls.map(|(name, value)| (Part::Query, name, known(&value))));
        for sent in call.sent.iter().filter(|sent| sent.path.len() == 1) {
            let value = if let [only] = sent.values[..] { Some(only) } else { None };
            keys.push((Part::Query, sent.path[0], value));
        }
        let unvalued =
            Vec::from_iter(call.query_names().filter(|name| keys.iter().all(|key| key.1 != *name)));
        keys.extend(unvalued.into_iter().map(|name| (Part::Query, name, None)));
        let headers = call.headers.iter().filter_map(|header| header.split_once('='));
        keys.extend(headers.map(|(name, value)| (Part::Header, name.into(), known(value))));
        Self { keys, is_query_whole: call.is_wholly_known(), assumed: Vec::new() }
    }

    /// The least that reaches a handler.
    pub(super) fn least_for(handler: &Endpoint) -> Self {
        Self { is_query_whole: true, ..Self::default() }.reaching(handler)
    }

    pub(super) fn reaching(&self, handler: &Endpoint) -> Self {
        Self { assumed: handler.routing.conditions.clone(), ..self.clone() }
    }

    /// The handlers that it may reach, one for each set of conditions.
    pub(super) fn choose<'s>(&self, handlers: impl Iterator<Item = &'s Endpoint>) -> Vec<&'s Endpoint> {
        let mut fitting = Vec::<&Endpoint>::new();
        for handler in handlers.filter(|it| self.meets(it) != Some(false)) {
            if fitting.iter().all(|held| held.routing.conditions != handler.routing.conditions) {
                fitting.push(handler);
            }
        }
        // The handler that asks for the most wins.
        let demands = |handler: &Endpoint| {
            handler.routing.conditions.len() - usize::from(version_of(handler).is_some())
        };
        let asked = self.version();
        if let Some(asked) = &asked {
            // The latest version up to the one that is asked for decides, even where it then refuses.
            let number = |handler: &Endpoint| version_of(handler).map(|(number, _)| number);
            let latest = fitting.iter().filter_map(|it| number(it)).filter(|it| it <= asked).max();
            fitting.retain(|it| number(it) == latest);
            fitting.retain(|it| {
                version_of(it).is_none_or(|(number, is_baseline)| is_baseline || number == *asked)
            });
        }
        let is_sure =
            |it: &&&Endpoint| self.meets(it) == Some(true) && (asked.is_some() || version_of(it).is_none());
        let least = fitting.iter().filter(is_sure).map(|it| demands(it)).max().unwrap_or(0);
        fitting.retain(|it| demands(it) >= least);
        fitting
    }

    /// Apart from its version. `None` if that cannot be told.
    fn meets(&self, handler: &Endpoint) -> Option<bool> {
        let verdicts = Vec::from_iter(handler.routing.conditions.iter().map(|&it| self.holds(it)));
        if verdicts.contains(&Some(false)) {
            Some(false)
        } else {
            (!verdicts.contains(&None)).then_some(true)
        }
    }

    fn holds(&self, condition: Condition) -> Option<bool> {
        let Condition::Key { part, name, value, is_negated } = condition else { return Some(true) };
        if self.assumed.contains(&condition) {
            return Some(true);
        }
        let is_it =
            |other: &Name| *other == name || (part == Part::Header && header_key(other) == header_key(&name));
        let assumed = self.assumed.iter().filter_map(|&it| match it {
            Condition::Key { part, name, value, is_negated: false } => Some((part, name, value)),
            _ => None,
        });
        let keys = self.keys.iter().copied().chain(assumed);
        let sent =
            Vec::from_iter(keys.filter(|(held, key, _)| *held == part && is_it(key)).map(|(.., sent)| sent));
        let is_met = match value {
            _ if sent.is_empty() => (part == Part::Query && self.is_query_whole).then_some(false),
            None => Some(true),
            Some(_) if sent.iter().all(|it| *it == value) => Some(true),
            Some(_) => sent.iter().all(|it| it.is_some() && *it != value).then_some(false),
        };
        is_met.map(|is_met| is_met != is_negated)
    }

    /// An application names the header or the parameter that carries it, nearly always with that word.
    fn version(&self) -> Option<[u32; 3]> {
        let carriers = self.keys.iter().filter(|(_, name, _)| name.to_lowercase().contains("version"));
        let mut numbers = carriers.map(|(.., value)| value.as_deref().and_then(parse_version));
        let sent = numbers.next().flatten().filter(|&first| numbers.all(|other| other == Some(first)));
        sent.or_else(|| version_in(&self.assumed).map(|(number, _)| number))
    }
}

/// The number, and whether it is a baseline.
fn version_of(handler: &Endpoint) -> Option<([u32; 3], bool)> {
    version_in(&handler.routing.conditions)
}

fn version_in(conditions: &[Condition]) -> Option<([u32; 3], bool)> {
    conditions.iter().find_map(|condition| match condition {
        Condition::Version { number, is_baseline } => Some((parse_version(number)?, *is_baseline)),
        Condition::Key { .. } => None,
    })
}

/// `v1`, `1.0` and `1.0.0` are the same. A date has three numbers too.
fn parse_version(text: &str) -> Option<[u32; 3]> {
    let mut parts = text.trim_start_matches(|c: char| !c.is_ascii_digit()).split(['.', '-']);
    let mut next = || parts.next().map_or(Some(0), |part| part.parse().ok());
    Some([next()?, next()?, next()?])
}
