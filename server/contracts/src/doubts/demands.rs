//! Whether a consumer fails to send something that its provider now requires.

use api_model::{
    Name, NameSet,
    compare::Change,
    http::header_key,
    mentions::Grouping,
    surface::{Part, Surface},
    usage::{Confidence, How, HttpCall},
};
use heck::ToLowerCamelCase;

use super::{
    Doubt, Inquiries, Trace,
    calls::{Caller, company},
    inputs::{path_to, siblings_in},
};

/// Every client sends these by itself.
const USUAL_HEADERS: &[&str] = &["host", "accept", "user-agent", "content-type", "content-length"];

pub(crate) struct Demand {
    pub(crate) provider: usize,
    pub(crate) part: Part,
    /// Any of them will do.
    pub(crate) names: Vec<Name>,
    pub(crate) siblings: NameSet,
    /// Each endpoint, with the keys under which it stands there. Empty if they are not known.
    pub(crate) endpoints: Vec<(Name, Vec<Name>)>,
    /// A response has it too, so a consumer may send it back without naming it.
    pub(crate) is_returned: bool,
}

impl Demand {
    pub(super) fn of(provider: usize, now: &Surface, change: &Change, keys: &NameSet) -> Self {
        let (part, field, mut names) = (change.part, (change.name, change.owner), vec![change.name]);
        let mut endpoints = Vec::new();
        for &key in keys {
            let mut path = path_to(now, key, part, field).unwrap_or_default();
            names.extend(now.fields_at(key, part, &path).iter().flat_map(|field| &field.aliases));
            path.pop();
            endpoints.push((key, path));
        }
        endpoints.sort();
        let is_returned =
            now.endpoints.iter().any(|it| path_to(now, it.key, Part::Response, field).is_some());
        Self { provider, part, names, siblings: siblings_in(now, field), endpoints, is_returned }
    }
}

impl Caller<'_> {
    /// Whether it has a name anywhere, in any of the ways in which that may be spelt.
    fn knows(&self, name: Name, part: Part) -> bool {
        let (camel, header) = (name.to_lower_camel_case(), header_key(&name));
        let is_it = |word: &Name| {
            *word == name || **word == camel || (part == Part::Header && word.eq_ignore_ascii_case(&header))
        };
        let mentions = &self.usage.mentions;
        mentions.groups.iter().flat_map(|group| &group.words).any(|(word, _)| is_it(word))
            || mentions.receivers.iter().flat_map(|receiver| &receiver.reads).any(|(word, _)| is_it(word))
            || self
                .usage
                .calls
                .iter()
                .flat_map(|call| &call.sent)
                .any(|sent| sent.path.last().is_some_and(is_it))
    }

    /// How sure it is that a call lacks what is demanded under these keys. `None` if it has it, or need not.
    fn lacks(
        &self,
        demand: &Demand,
        call: &HttpCall,
        endpoint: Name,
        parents: &[Name],
    ) -> Option<Confidence> {
        let holder = call.sent.iter().find(|sent| sent.path == parents);
        let is_named = demand.names.iter().any(|&name| self.knows(name, demand.part));
        let sent = demand
            .names
            .iter()
            .find_map(|&name| Some((name, call.place_of_key(&[parents, &[name]].concat())?)));
        if let Some((name, place)) = sent {
            let is_once = call
                .sent
                .iter()
                .filter(|sent| sent.path.last() == Some(&name))
                .all(|sent| sent.place == place);
            let is_optional = self.writing(Grouping::OptionalKeys, name).any(|(_, written)| written == place);
            return (is_once && is_optional).then_some(Confidence::Inferred);
        }
        let may_be_echoed = demand.is_returned && (!endpoint.starts_with("POST") || !parents.is_empty());
        match (demand.part, holder, parents.first()) {
            (Part::Header, ..)
                if is_named || USUAL_HEADERS.contains(&header_key(&demand.names[0]).as_str()) =>
            {
                None
            }
            (Part::Cookie, ..) => Some(Confidence::Possible),
            (_, _, None) if demand.part != Part::Header && call.is_wholly_known() => {
                Some(Confidence::Inferred)
            }
            (_, Some(holder), _) if holder.is_whole => Some(Confidence::Traced),
            (_, None, Some(&top))
                if call.place_of_key(&[top]).is_none()
                    && (call.sends.is_some() || !self.knows(top, demand.part)) =>
            {
                None
            }
            (_, None, Some(_))
                if parents.iter().any(|&key| self.writing(Grouping::Keys, key).next().is_none()) =>
            {
                Some(Confidence::Possible)
            }
            _ if is_named || may_be_echoed => Some(Confidence::Possible),
            _ => Some(Confidence::Inferred),
        }
    }

    /// Where no call was followed: the objects that look like the request, and lack it.
    fn likely_requests(&self, demand: &Demand) -> Vec<Trace> {
        let (name, groups) = (demand.names[0], self.usage.mentions.groups.iter());
        let alike = groups.filter(|group| {
            let shared = company(group, name, &demand.siblings);
            group.role == Grouping::Keys
                && shared > 1
                && 2 * shared > group.words.len()
                && group.words.iter().all(|(word, _)| *word != name)
        });
        let places = alike
            .map(|group| group.words[0].1)
            .chain(self.writing(Grouping::OptionalKeys, name).map(|(_, place)| place));
        places.map(|place| (self.app, place, How::Calls, Confidence::Possible)).collect()
    }
}

impl Inquiries<'_> {
    pub(crate) fn doubt_of_demand(&self, demand: &Demand) -> Option<Doubt> {
        let mut spots = Vec::new();
        for caller in self.callers(demand.provider, &demand.endpoints.iter().map(|&(key, _)| key).collect()) {
            for &(call, endpoint, sure) in &caller.calls {
                let parents = demand.endpoints.iter().filter(|(key, _)| *key == endpoint);
                let lacking =
                    parents.filter_map(|(_, parents)| caller.lacks(demand, call, endpoint, parents));
                spots.extend(
                    lacking.map(|confidence| (caller.app, call.place, How::Calls, confidence.max(sure))),
                );
            }
            if caller.is_obscure && caller.calls.is_empty() {
                spots.extend(caller.likely_requests(demand));
            }
        }
        self.doubt_from(demand.provider, &[], spots, |at| format!("what is sent at {at} is not wholly known"))
    }
}
