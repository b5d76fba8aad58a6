//! The provider's floor under values, inputs, statuses and headers: words that a change takes from its code, or
//! demands, where no surface shows it.

use api_model::{
    Name, NameSet,
    compare::{Aspect, Change, ChangeKind},
    mentions::Grouping,
    surface::Part,
    usage::How,
};
use api_source::index::WordRole;

use super::{Demand, Doubt, Edit, Input, Inquiries, LostValue, unseen_change};
use crate::{
    impact::Impact,
    inference::is_everyday,
    outline::{Holder, Wording},
};

fn words_in(wording: &Wording) -> NameSet {
    wording.words.iter().map(|&(word, _)| word).collect()
}

fn is_named_as_input(class: &str) -> bool {
    ["Request", "Form", "Param", "Input", "Command", "Payload", "Create", "Update"]
        .iter()
        .any(|word| class.contains(word))
}

fn is_about(impact: &Impact, word: Name) -> bool {
    impact.change.name.eq_ignore_ascii_case(&word) || impact.change.lost.contains(&word)
}

impl Edit<'_> {
    /// Whether the endpoints that ran some code are all still served, and so answer otherwise now.
    fn still_serves(&self, wording: &Wording) -> bool {
        wording.endpoints.is_empty()
            || wording.endpoints.iter().any(|&key| self.now.surface.endpoints_at(key).next().is_some())
    }

    /// What a function and the others of its class looked up.
    fn looked_up_with(&self, wording: &Wording) -> NameSet {
        let is_beside = |it: &&Wording| {
            (&it.file, it.class) == (&wording.file, wording.class)
                && (!it.class.is_empty() || it.function == wording.function)
        };
        self.before
            .outline
            .wordings
            .iter()
            .filter(|it| it.role == WordRole::Lookup)
            .filter(is_beside)
            .flat_map(words_in)
            .collect()
    }

    fn takes(&self, wording: &Wording, name: Name) -> bool {
        let takes = |key: Name| {
            [Part::Body, Part::Query]
                .iter()
                .any(|&part| !self.now.surface.fields_at(key, part, &[name]).is_empty())
        };
        let is_member = |it: &Holder| {
            (&it.file, it.class) == (&wording.file, wording.class) && it.path.is_empty() && it.has(name)
        };
        wording.endpoints.iter().any(|&key| takes(key)) || self.now.outline.holders.iter().any(is_member)
    }
}

impl Inquiries<'_> {
    pub(super) fn changed_words(&self, edit: &Edit<'_>, known: &[Impact]) -> Vec<Impact> {
        let mut impacts = Vec::<Impact>::new();
        let members = NameSet::from_iter(
            edit.before.outline.lost_members(&edit.now.outline).into_iter().map(|(_, name, _)| name),
        );
        for &(wording, word, mark) in edit.lost.iter().filter(|(wording, ..)| edit.still_serves(wording)) {
            let is_member = wording.role != WordRole::Choice && members.contains(&word);
            if !is_member && !known.iter().chain(&impacts).any(|impact| is_about(impact, word)) {
                let found = self.doubt_of_word(edit, wording, word);
                impacts.extend(found.map(|(change, doubt)| {
                    self.unseen_impact(edit.provider, change, (&wording.file, mark), doubt)
                }));
            }
        }
        for &(wording, word, mark) in
            edit.gained.iter().filter(|(wording, ..)| wording.role == WordRole::Demand)
        {
            if let Some(doubt) = self
                .doubt_of_new_lookup(edit, wording, word)
                .filter(|_| !known.iter().any(|it| is_about(it, word)))
            {
                let change = unseen_change(ChangeKind::NowRequired, word, wording.name(), Part::Body);
                impacts.push(self.edited_impact(edit.provider, change, (&wording.file, mark), doubt));
            }
        }
        for &(wording, header, mark) in edit
            .gained
            .iter()
            .filter(|(wording, ..)| wording.role == WordRole::Header && wording.function.is_empty())
        {
            let is_replacement = edit.lost.iter().any(|(other, ..)| other.role == WordRole::Header);
            if let Some((sent, doubt)) =
                self.doubt_of_override(edit.provider, header).filter(|_| !is_replacement)
            {
                let change =
                    unseen_change(ChangeKind::Renamed { to: header }, sent, wording.name(), Part::Header);
                impacts.push(self.edited_impact(edit.provider, change, (&wording.file, mark), doubt));
            }
        }
        let (was, is) = (&edit.before.outline.configured_headers, &edit.now.outline.configured_headers);
        for &header in was.iter().filter(|header| !is.contains(header)) {
            if let Some(doubt) = self.doubt_of_header(edit.provider, header, None, &NameSet::default()) {
                let change = unseen_change(ChangeKind::Removed, header, "its settings".into(), Part::Header);

                // A setting that names another header in its place holds for every endpoint.
                let is_replaced = is.iter().any(|other| !was.contains(other));
                let doubt = if is_replaced { doubt.made_sure() } else { doubt };
                impacts.push(doubt.into_impact(edit.provider, change));
            }
        }
        impacts
    }

    fn doubt_of_word(&self, edit: &Edit<'_>, wording: &Wording, word: Name) -> Option<(Change, Doubt)> {
        let (provider, owner, endpoints) =
            (edit.provider, wording.name(), wording.endpoints.iter().copied().collect());
        let altered = |aspect, text: String, name, part| Change {
            lost: vec![word],
            ..unseen_change(ChangeKind::Altered { aspect, text }, name, owner, part)
        };
        let has_moved = |roles: &[WordRole]| edit.has_gained(roles, word);
        match wording.role {
            WordRole::Choice | WordRole::Value
                if !has_moved(&[WordRole::Choice, WordRole::Value, WordRole::Lookup]) =>
            {
                let (doubt, field) = self.doubt_of_constant(edit, wording, word)?;
                Some((
                    altered(
                        Aspect::Values,
                        format!("no longer allows \"{word}\""),
                        field.unwrap_or(owner),
                        Part::Response,
                    ),
                    doubt,
                ))
            }
            WordRole::Lookup
                if !has_moved(&[WordRole::Lookup, WordRole::Value]) && !edit.takes(wording, word) =>
            {
                let doubt = self.doubt_of_input(&Input::unseen(
                    provider,
                    word,
                    edit.looked_up_with(wording),
                    &wording.endpoints,
                ))?;
                Some((unseen_change(ChangeKind::Removed, word, owner, Part::Body), doubt))
            }
            // Where a handler runs the code, the surfaces have been compared.
            WordRole::Status if wording.endpoints.is_empty() && !has_moved(&[WordRole::Status]) => {
                let doubt = self.doubt_of_statuses(provider, &[word], &endpoints)?;
                let is_gone = !edit.now.outline.has_word(&[WordRole::Status], word)
                    && !["400", "403", "404", "500"].contains(&word.as_str());
                let change = altered(
                    Aspect::Status,
                    format!("no longer answers {word}"),
                    Name::default(),
                    Part::Endpoint,
                );
                Some((change, if is_gone { doubt.made_sure() } else { doubt }))
            }
            WordRole::Header if !has_moved(&[WordRole::Header, WordRole::Lookup]) => {
                let doubt = self.doubt_of_header(provider, word, None, &endpoints)?;
                let is_sent =
                    doubt.dependencies.iter().flat_map(|it| &it.sightings).any(|it| it.how == How::Sends);
                Some((
                    unseen_change(
                        ChangeKind::Removed,
                        word,
                        owner,
                        if is_sent { Part::Header } else { Part::ResponseHeader },
                    ),
                    doubt,
                ))
            }
            _ => None,
        }
    }

    /// A constant may be a value, or the name of a key that is looked up elsewhere.
    fn doubt_of_constant(
        &self,
        edit: &Edit<'_>,
        wording: &Wording,
        value: Name,
    ) -> Option<(Doubt, Option<Name>)> {
        let (provider, is_choice) = (edit.provider, wording.role == WordRole::Choice);
        if edit.still_allows(wording.class, value)
            || (!is_choice && edit.now.outline.count_members(value) > 0)
        {
            return None;
        }
        let typed =
            LostValue::of_enum(provider, &edit.before.surface, (wording.class, wording.name()), value);
        let mut lost = LostValue { is_choice, siblings: words_in(wording), is_gone: true, ..typed };
        edit.complete(&mut lost);
        // A string that is only dropped, and that other code still has, is most often a refactoring.
        if !is_choice && !lost.is_gone && lost.successors.is_empty() {
            return None;
        }
        let as_key = || {
            self.doubt_of_input(&Input::unseen(provider, value, lost.siblings.clone(), &wording.endpoints))
        };
        self.doubt_of_value(&lost)
            .or_else(|| (!is_choice && lost.is_gone).then(as_key)?.map(|doubt| (doubt, None)))
    }

    /// Anything may be subscripted or checked, so the keys beside this one must show that it is a request's.
    fn doubt_of_new_lookup(&self, edit: &Edit<'_>, wording: &Wording, name: Name) -> Option<Doubt> {
        let is_input = |it: &&Holder| {
            it.path.is_empty() && it.has(name) && (it.class == wording.class || is_named_as_input(&it.class))
        };
        let members = edit
            .before
            .outline
            .holders
            .iter()
            .filter(is_input)
            .flat_map(|it| &it.members)
            .map(|&(member, _)| member);
        let siblings = NameSet::from_iter(
            edit.looked_up_with(wording).into_iter().chain(members).filter(|key| *key != name),
        );
        let endpoints = Vec::from_iter(wording.endpoints.iter().map(|&key| (key, Vec::new())));
        let callers = self.callers(edit.provider, &wording.endpoints.iter().copied().collect());
        let mut calls = callers.iter().flat_map(|caller| &caller.calls);
        let is_request =
            calls.any(|(call, ..)| siblings.iter().any(|&key| call.place_of_key(&[key]).is_some()));
        let is_written = |&key: &Name| {
            !is_everyday(key)
                && callers.iter().any(|caller| caller.writing(Grouping::Keys, key).next().is_some())
        };
        if !is_request && !siblings.iter().any(is_written) {
            return None;
        }
        let demand = Demand {
            provider: edit.provider,
            part: Part::Body,
            names: vec![name],
            siblings,
            endpoints,
            is_returned: false,
        };
        let is_own = edit.now.outline.count_members(name) > edit.before.outline.count_members(name);
        self.doubt_of_demand(&demand)
            .filter(|_| !is_own)
            .map(|doubt| Doubt { is_use: doubt.is_use && is_request, ..doubt })
    }
}
