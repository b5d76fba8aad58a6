//! `api analyze` for inputs, values, nulls, statuses and headers: finds what is meant, and asks what `check` would.

use api_model::{
    Name, NameSet,
    compare::{Aspect, ChangeKind},
    surface::{Endpoint, Field, Part},
};
use precedent_base::words;

use super::{
    analyze::Subject,
    lookup::not_found,
    phrase::{Action, Phrase, Topic, Topical},
};
use crate::{
    Contracts, Error,
    apps::squashed,
    dependency::Evidence,
    doubts::{Demand, Doubt, Input, LostValue},
};

/// An application, and one of its endpoints.
type Served<'s> = (usize, &'s Endpoint);

fn missing(message: String) -> Error {
    not_found(message, Vec::new(), Vec::new())
}

fn keys(served: &[Served<'_>]) -> NameSet {
    served.iter().map(|(_, endpoint)| endpoint.key).collect()
}

fn altered(aspect: Aspect) -> ChangeKind {
    ChangeKind::Altered { aspect, text: String::new() }
}

fn removed_or_renamed(phrase: &Topical) -> ChangeKind {
    phrase.to.as_deref().map_or(ChangeKind::Removed, |to| ChangeKind::Renamed { to: to.into() })
}

impl Subject {
    fn of(served: &[Served<'_>], key: String, field: Option<Name>, doubt: Option<Doubt>) -> Self {
        let evidence =
            Evidence::of(doubt.iter().filter(|doubt| doubt.is_use).flat_map(|doubt| &doubt.dependencies));
        let endpoints = served.iter().map(|(_, endpoint)| endpoint.label()).collect();
        Self {
            api: served[0].0,
            thing: key.clone(),
            is_taken: false,
            key,
            field: field.map(|name| name.to_string()),
            endpoints,
            evidence,
            doubt,
        }
    }
}

impl Contracts {
    pub(super) fn topical_subject(&self, phrase: &Topical) -> Result<(Subject, ChangeKind), Error> {
        if phrase.topic == Topic::Null {
            return self.null_subject(phrase);
        }
        let mut names = phrase.names.clone();
        let named = names.iter().skip(1).rposition(|name| self.api_named(name).is_ok());
        let apis = named
            .map_or(Ok(self.providers()), |at| self.api_named(&names.remove(at + 1)).map(|api| vec![api]))?;
        let mut served = Vec::from_iter(
            apis.iter()
                .flat_map(|&api| self.now.analyses[api].surface.endpoints.iter().map(move |it| (api, it))),
        );
        if let Some((method, path)) = &phrase.endpoint {
            let Subject { api, endpoints, .. } = self.endpoint_subject(&apis, method.as_deref(), path)?;
            served.retain(|(app, endpoint)| *app == api && endpoints.contains(&endpoint.label()));
        }
        if phrase.topic == Topic::Status {
            return self.status_subject(&served, names.first(), phrase.to.as_ref());
        }
        let name = names.first().ok_or_else(|| missing("That does not say what changes.".to_owned()))?;
        let (holder, name) = name
            .rsplit_once('.')
            .map_or((names.get(1).map(String::as_str), &**name), |(holder, name)| (Some(holder), name));
        match phrase.topic {
            Topic::Demand => self.demand_subject(phrase, served, name.into(), holder),
            Topic::Value => self.value_subject(&served, name, holder),
            _ => self.input_subject(phrase, &served, name, holder),
        }
    }

    fn null_subject(&self, phrase: &Topical) -> Result<(Subject, ChangeKind), Error> {
        let plain = Phrase {
            action: Action::Remove,
            names: phrase.names.clone(),
            fillers: Vec::new(),
            endpoint: phrase.endpoint.clone(),
        };
        let subject = self.subject_of(&plain)?;
        let (name, inquiries) = (
            subject.field.as_deref().ok_or_else(|| missing("That names no field.".to_owned()))?,
            self.inquiries(),
        );
        let found = self.fields_named(&[subject.api], &subject.key)?;
        let doubt = found
            .first()
            .and_then(|(_, it, _)| inquiries.doubt_if_null(subject.api, name.into(), it.field.owner));
        let mut evidence =
            Evidence::of(doubt.iter().filter(|doubt| doubt.is_use).flat_map(|doubt| &doubt.dependencies));
        evidence.extend(
            subject
                .evidence
                .iter()
                .filter(|entry| entry.location.is_none() || entry.attested.is_some())
                .cloned(),
        );
        let thing = format!("{name} never being null");
        Ok((
            Subject { key: format!("{} null", subject.key), thing, evidence, doubt, ..subject },
            altered(Aspect::Nullability),
        ))
    }

    /// With no `code`, the status with which it succeeds.
    fn status_subject(
        &self,
        served: &[Served<'_>],
        code: Option<&String>,
        to: Option<&String>,
    ) -> Result<(Subject, ChangeKind), Error> {
        let (api, endpoint) = served[0];
        let known = Vec::from_iter(endpoint.statuses.iter().map(|(code, _)| code.to_string()));
        let code = code
            .or(known.iter().find(|code| code.starts_with('2')))
            .filter(|code| known.is_empty() || known.contains(code));
        let code = code.ok_or_else(|| {
            not_found(
                format!("{} is not seen to answer with that.", endpoint.label()),
                Vec::new(),
                known.clone(),
            )
        })?;
        if to == Some(code) {
            return Err(missing(format!("{} already answers with {code}.", endpoint.label())));
        }
        let doubt = self.inquiries().doubt_of_statuses(api, &[code.as_str().into()], &keys(served));
        Ok((
            Subject::of(served, format!("status {code} of {}", endpoint.label()), None, doubt),
            altered(Aspect::Status),
        ))
    }

    fn demand_subject(
        &self,
        phrase: &Topical,
        mut served: Vec<Served<'_>>,
        name: Name,
        holder: Option<&str>,
    ) -> Result<(Subject, ChangeKind), Error> {
        let mut places = Vec::new();
        for &(api, endpoint) in &served {
            self.now.analyses[api].surface.each_field(endpoint.key, phrase.part, |path, field| {
                let is_meant =
                    holder.map_or(field.name == name, |holder| squashed(&field.owner) == squashed(holder));
                places.extend(is_meant.then(|| (api, endpoint.key, path[..path.len() - 1].to_vec())));
            });
        }
        if places.is_empty() && phrase.endpoint.is_none() {
            return Err(missing(format!(
                "Say which endpoint or type would require {name}, as in \"add a required field {name} to POST /books\"."
            )));
        }
        places.dedup();
        served.retain(|(api, endpoint)| {
            places.is_empty() || places.iter().any(|place| (place.0, place.1) == (*api, endpoint.key))
        });
        let top = || served.iter().map(|(_, endpoint)| (endpoint.key, Vec::new())).collect();
        let endpoints = if places.is_empty() {
            top()
        } else {
            places.into_iter().map(|(_, key, parents)| (key, parents)).collect()
        };
        let demand = Demand {
            provider: served[0].0,
            part: phrase.part,
            names: vec![name],
            siblings: NameSet::default(),
            endpoints,
            is_returned: false,
        };
        let doubt = self.inquiries().doubt_of_demand(&demand);
        Ok((
            Subject {
                is_taken: true,
                ..Subject::of(&served, format!("leaving out {name}"), Some(name), doubt)
            },
            ChangeKind::NowRequired,
        ))
    }

    fn value_subject(
        &self,
        served: &[Served<'_>],
        value: &str,
        holder: Option<&str>,
    ) -> Result<(Subject, ChangeKind), Error> {
        let mut known = Vec::new();
        for &(api, endpoint) in served {
            let surface = &self.now.analyses[api].surface;
            for (field, limits) in surface.enum_fields(endpoint.key) {
                let is_holder = holder.is_none_or(|holder| {
                    [limits.name, field.name, field.owner].iter().any(|it| squashed(it) == squashed(holder))
                });
                let owner = if limits.name.is_empty() { field.owner } else { limits.name };
                known.extend(
                    limits
                        .values
                        .iter()
                        .flatten()
                        .filter(|_| is_holder)
                        .map(|&held| (held, (api, endpoint), (field.name, owner))),
                );
            }
        }
        let found = Vec::from_iter(known.iter().filter(|(held, ..)| *held == value));
        let Some(&&(value, (api, _), field)) = found.first() else {
            let all = Vec::from_iter(std::collections::BTreeSet::from_iter(
                known.iter().map(|(held, ..)| held.to_string()),
            ));
            let near = words::near_misses(value, all.iter().map(String::as_str))
                .into_iter()
                .map(str::to_owned)
                .collect();
            return Err(not_found(format!("No enum has the value \"{value}\"."), near, all));
        };
        if found.iter().any(|&&(_, (other, _), (_, owner))| (other, owner) != (api, field.1)) {
            let labels = found.iter().map(|(_, _, (_, owner))| format!("{owner}.{value}")).collect();
            return Err(not_found("That fits more than one enum.".to_owned(), labels, Vec::new()));
        }
        let lost = LostValue::of_enum(api, &self.now.analyses[api].surface, field, value);
        let doubt = self.inquiries().doubt_of_value(&lost).map(|(doubt, _)| doubt);
        let served = Vec::from_iter(found.iter().map(|&&(_, served, _)| served));
        Ok((
            Subject::of(&served, format!("the value \"{value}\" of {}", field.1), Some(field.0), doubt),
            altered(Aspect::Values),
        ))
    }

    fn input_subject(
        &self,
        phrase: &Topical,
        served: &[Served<'_>],
        name: &str,
        holder: Option<&str>,
    ) -> Result<(Subject, ChangeKind), Error> {
        let parts = if phrase.topic == Topic::Header {
            [Part::ResponseHeader, Part::Header]
        } else {
            [Part::Query, Part::Body]
        };
        let mut known = Vec::<(Served<'_>, Part, &Field)>::new();
        for (&(api, endpoint), part) in served.iter().flat_map(|it| parts.map(|part| (it, part))) {
            self.now.analyses[api]
                .surface
                .each_field(endpoint.key, part, |_, field| known.push(((api, endpoint), part, field)));
        }
        let is_meant = |field: &Field| {
            field.name.eq_ignore_ascii_case(name)
                && holder.is_none_or(|holder| squashed(&field.owner) == squashed(holder))
        };
        let mut found = Vec::from_iter(known.iter().copied().filter(|(.., field)| is_meant(field)));
        if found.iter().any(|&(_, part, _)| part == phrase.part) {
            found.retain(|&(_, part, _)| part == phrase.part);
        }
        let Some(&((api, _), part, field)) = found.first() else {
            let all = Vec::from_iter(std::collections::BTreeSet::from_iter(
                known.iter().map(|(.., field)| field.name.to_string()),
            ));
            let near = words::near_misses(name, all.iter().map(String::as_str))
                .into_iter()
                .map(str::to_owned)
                .collect();
            return Err(not_found(
                format!("No endpoint is seen to have that {} \"{name}\".", phrase.part.noun()),
                near,
                all,
            ));
        };
        if found.iter().any(|&((other, _), ..)| other != api) {
            let labels = found
                .iter()
                .map(|((app, endpoint), ..)| format!("{} in {}", endpoint.label(), self.now.apps[*app].name))
                .collect();
            return Err(not_found(format!("Several APIs have {name}."), labels, Vec::new()));
        }
        let (served, inquiries) =
            (Vec::from_iter(found.iter().map(|&(served, ..)| served)), self.inquiries());
        let endpoints = keys(&served);
        let doubt = match phrase.topic {
            Topic::Header => inquiries.doubt_of_header(api, field.name, Some(part), &endpoints),
            _ => inquiries.doubt_of_input(&Input::proposed(
                api,
                &self.now.analyses[api].surface,
                field,
                endpoints.clone(),
            )),
        };
        let noun = if part == Part::Body { "request field" } else { part.noun() };
        let mut subject = Subject::of(&served, format!("the {noun} {}", field.name), Some(field.name), doubt);
        let stated = self.dependencies_on(&self.now.apps[api].folder).into_iter();
        subject.evidence.extend(Evidence::of(stated.filter(|it| {
            it.is_attested()
                && it.part == part
                && endpoints.contains(&it.endpoint)
                && it.path.last() == Some(&field.name)
        })));
        Ok((Subject { is_taken: part.is_input(), ..subject }, removed_or_renamed(phrase)))
    }
}
