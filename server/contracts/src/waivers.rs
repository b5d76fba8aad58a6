//! Waivers: a known break that a team has accepted, for one field and one consumer.

use std::collections::BTreeSet;

use precedent_base::Date;
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};

use crate::{
    apps::{App, squashed},
    impact::Impact,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    /// The name of the API.
    pub api: String,
    /// `Course.description`, or an endpoint such as `GET /courses/{id}`.
    pub field: String,
    /// The application whose break is accepted. Without one, only the hint that no consumer is known is
    /// waived.
    pub consumer: Option<String>,
    /// Such as `api/removed-field`. Without one, any change to the field is waived.
    pub rule: Option<String>,
    /// Why the break is accepted.
    pub reason: String,
    /// The last day on which it applies.
    #[serde(default, deserialize_with = "date")]
    pub expires: Option<Date>,
}

/// People write a date with quotes and without.
fn date<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Date>, D::Error> {
    let written = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    };
    written
        .parse()
        .map(Some)
        .map_err(|_| D::Error::custom("write a real date as year-month-day, such as 2026-03-02"))
}

/// What a finding is about, as a waiver names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Waivable {
    pub(crate) rule: &'static str,
    pub(crate) field: String,
    /// The field without its owner, which a person may write too.
    pub(crate) bare_field: String,
}

impl Waivable {
    /// One for each consumer, or one for the hint if there is none.
    pub(crate) fn waivers(&self, api: &App, consumers: &[&str]) -> Vec<Waiver> {
        let waiver = |consumer: Option<&&str>| Waiver {
            api: api.name.clone(),
            field: self.field.clone(),
            consumer: consumer.map(|&name| name.to_owned()),
            rule: Some(self.rule.to_owned()),
            reason: String::new(),
            expires: None,
        };
        consumers.iter().map(Some).chain(consumers.is_empty().then_some(None)).map(waiver).collect()
    }
}

impl Waiver {
    fn is_about(&self, api: &App, subject: &Waivable, consumer: Option<&str>) -> bool {
        let names_the_api = api.folder.to_string() == self.api
            || api.aliases.iter().any(|alias| squashed(alias) == squashed(&self.api));
        names_the_api
            && [&subject.field, &subject.bare_field].contains(&&self.field)
            && self.rule.as_ref().is_none_or(|rule| rule == subject.rule)
            && self.consumer.as_deref().map(squashed) == consumer.map(squashed)
    }
}

/// The settings' waivers, noting which were used.
pub(crate) struct Waivers<'w> {
    all: Vec<&'w Waiver>,
    today: Date,
    pub(crate) used: BTreeSet<usize>,
}

impl<'w> Waivers<'w> {
    pub(crate) fn new(all: impl IntoIterator<Item = &'w Waiver>, today: Date) -> Self {
        Self { all: all.into_iter().collect(), today, used: BTreeSet::new() }
    }

    pub(crate) fn covers(&mut self, api: &App, subject: &Waivable, consumer: Option<&str>) -> bool {
        let applies = |waiver: &&Waiver| {
            waiver.is_about(api, subject, consumer) && waiver.expires.is_none_or(|last| self.today <= last)
        };
        self.all.iter().position(applies).inspect(|&found| _ = self.used.insert(found)).is_some()
    }

    /// Takes the waived consumers out of an impact. False if that leaves nothing to say.
    pub(crate) fn leaves(&mut self, impact: &mut Impact, api: &App) -> bool {
        let subject = impact.waivable();
        if impact.dependencies.is_empty() {
            return !self.covers(api, &subject, None);
        }
        impact.dependencies.retain(|dependency| !self.covers(api, &subject, Some(&dependency.consumer)));
        !impact.dependencies.is_empty()
    }

    /// The day on which a waiver for what is left of an impact ran out.
    pub(crate) fn expiry(&self, impact: &Impact, api: &App) -> Option<Date> {
        let subject = impact.waivable();
        let was_for_it = |waiver: &&&Waiver| {
            impact.dependencies.iter().any(|it| waiver.is_about(api, &subject, Some(&it.consumer)))
        };
        self.all.iter().filter(was_for_it).filter_map(|waiver| waiver.expires).max()
    }
}
