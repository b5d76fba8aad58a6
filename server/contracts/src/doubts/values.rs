//! Whether a consumer compares with, lists or sends a value that its provider no longer has.

use api_model::{
    Name, NameSet,
    mentions::{Grouping, Handling, Manner},
    surface::{Level, Part, Surface},
    usage::{Confidence, How},
};
use api_source::index::WordRole;

use super::{
    Doubt, Edit, Inquiries, Trace,
    calls::{Caller, company},
    handling::Readers,
};
use crate::{
    apps::{squashed, words_of},
    impact::{Impact, Verdict},
    inference::is_everyday,
};

pub(crate) struct LostValue {
    pub(crate) provider: usize,
    pub(crate) value: Name,
    /// The enum, or the class or function that had it.
    pub(crate) holder: Name,
    pub(crate) is_choice: bool,
    /// The holder's other values, and those that it has gained.
    pub(crate) siblings: NameSet,
    pub(crate) successors: NameSet,
    /// The names and owners of the fields that are known to have had it.
    pub(crate) fields: Vec<(Name, Name)>,
    /// Nothing else in the provider has it.
    pub(crate) is_gone: bool,
    /// A URL may spell an enum otherwise than JSON does, so a value can be lost in one part alone.
    pub(crate) only_in: Option<Part>,
}

impl LostValue {
    /// A value of an enum, or of the one field that lists its own.
    pub(crate) fn of_enum(
        provider: usize,
        surface: &Surface,
        (name, owner): (Name, Name),
        value: Name,
    ) -> Self {
        let (mut siblings, mut fields) = (NameSet::default(), Vec::new());
        for field in surface.fields() {
            for limits in Level::new(surface, vec![field.shape]).enums {
                if limits.name == owner || (field.name, field.owner) == (name, owner) {
                    siblings.extend(limits.values.iter().flatten());
                    fields.push((field.name, field.owner));
                }
            }
        }
        fields.sort();
        fields.dedup();
        let others = surface.limits.values().filter(|it| {
            it.values
                .as_ref()
                .is_some_and(|all| all.contains(&value) && all.iter().any(|other| !siblings.contains(other)))
        });
        let is_gone = others.count() == 0;
        Self {
            provider,
            value,
            holder: owner,
            is_choice: true,
            siblings,
            successors: NameSet::default(),
            fields,
            is_gone,
            only_in: None,
        }
    }

    fn fits(&self, field: Name) -> bool {
        let own = words_of(&self.holder);
        self.fields.iter().any(|&(name, _)| squashed(&name) == squashed(&field))
            || words_of(&field).last().is_some_and(|word| own.contains(word))
    }
}

impl Edit<'_> {
    pub(super) fn still_allows(&self, enumeration: Name, value: Name) -> bool {
        let mut enums = self
            .now
            .surface
            .limits
            .values()
            .filter(|limits| limits.name == enumeration && !enumeration.is_empty());
        enums.any(|limits| limits.values.iter().flatten().any(|held| *held == value))
    }

    /// Adds what the outlines know of a lost value.
    pub(super) fn complete(&self, lost: &mut LostValue) {
        let own = self.gained.iter().filter(|(wording, ..)| wording.name() == lost.holder);
        lost.successors = own.map(|&(_, word, _)| word).collect();
        lost.is_gone &= !self.now.outline.has_word(&[WordRole::Choice, WordRole::Value], lost.value);
    }
}

impl Inquiries<'_> {
    pub(super) fn judge_values(&self, edit: Option<&Edit<'_>>, impact: &mut Impact) {
        let Some(edit) = edit else { return };
        let (name, owner) = (impact.change.name, impact.change.owner);
        let judge = |&value: &Name| {
            let mut lost = LostValue::of_enum(impact.provider, &edit.before.surface, (name, owner), value);
            edit.complete(&mut lost);
            lost.only_in = edit.still_allows(owner, value).then_some(impact.change.part);
            self.doubt_of_value(&lost).map(|(doubt, field)| (value, doubt, field))
        };
        let mut doubts = Vec::from_iter(impact.change.lost.iter().filter_map(judge));
        let is_use = doubts.iter().any(|(_, doubt, _)| doubt.is_use);
        doubts.retain(|(_, doubt, _)| doubt.is_use || (!is_use && impact.verdict != Verdict::Breaks));
        if let Some((_, first, field)) = doubts.first() {
            let (reason, field) = (first.reason.clone(), field.unwrap_or(name));
            (impact.change.name, impact.change.lost) =
                (field, doubts.iter().map(|&(value, ..)| value).collect());
            let dependencies = doubts.into_iter().flat_map(|(_, doubt, _)| doubt.dependencies).collect();
            Doubt { is_use, reason, dependencies }.apply(impact);
        }
        let mut written = edit
            .lost
            .iter()
            .filter(|(wording, word, _)| wording.class == owner && impact.change.lost.contains(word));
        impact.origin = written.next().map(|&(wording, _, mark)| self.origin_at(&wording.file, mark));
    }

    /// With the field that has it, where that is known.
    pub(crate) fn doubt_of_value(&self, lost: &LostValue) -> Option<(Doubt, Option<Name>)> {
        let mut readers = Readers::default();
        for &(name, owner) in &lost.fields {
            readers.extend(self.readers(&self.served_subject(lost.provider, name, owner, None)));
        }
        let (mut spots, mut compared) = (Vec::<Trace>::new(), Vec::new());
        for caller in self.callers(lost.provider, &NameSet::default()) {
            if lost.only_in.is_none_or(Part::is_input) {
                spots.extend(self.sendings(lost, &caller));
            }
            if lost.only_in.is_some_and(Part::is_input) {
                continue;
            }
            let handlings = caller.usage.mentions.handlings.iter();
            for test in handlings.filter(|it| {
                it.manner == Manner::Compares(lost.value) && self.is_calling(lost.provider, &caller, it.file)
            }) {
                let confidence = self.confidence_of_comparison(lost, &caller, test, &readers);
                spots.extend(confidence.map(|confidence| (caller.app, test.place, How::Expects, confidence)));
                compared.extend(confidence.map(|confidence| (confidence, test.field)));
            }
            spots.extend(self.listings(lost, &caller));
        }
        let only = Some(&lost.fields)
            .filter(|all| all.iter().all(|(name, _)| *name == all[0].0))
            .and_then(|all| Some(all.first()?.0));
        let field = only.or(compared.into_iter().min().map(|(_, field)| field));
        let doubt = self
            .doubt_from(lost.provider, &[], spots, |at| format!("\"{}\" is written at {at}", lost.value))?;
        Some((doubt, field))
    }

    fn confidence_of_comparison(
        &self,
        lost: &LostValue,
        caller: &Caller<'_>,
        test: &Handling,
        readers: &Readers,
    ) -> Option<Confidence> {
        let beside = caller
            .usage
            .mentions
            .handlings
            .iter()
            .filter(|it| (it.file, it.field) == (test.file, test.field));
        let others = NameSet::from_iter(
            beside.filter_map(|it| if let Manner::Compares(value) = it.manner { Some(value) } else { None }),
        );
        let siblings =
            others.iter().filter(|&other| *other != lost.value && lost.siblings.contains(other)).count();
        if others.iter().any(|other| lost.successors.contains(other)) {
            return None;
        }
        let reader = test.read.and_then(|read| readers.get(&(caller.app, read))).copied();
        let is_field = self.world.analyses[lost.provider].outline.count_members(test.field) > 0;
        let is_number = lost.value.starts_with(|c: char| c.is_ascii_digit());
        match reader {
            Some(sure @ (Confidence::Traced | Confidence::Inferred)) => Some(sure),
            _ if is_number => reader,
            _ if lost.is_gone
                && (lost.fits(test.field) || siblings > 0 || (is_field && test.read.is_some())) =>
            {
                Some(Confidence::Inferred)
            }
            _ if lost.fits(test.field) && siblings > usize::from(!lost.fields.is_empty()) => {
                Some(Confidence::Inferred)
            }
            _ if lost.is_gone || (lost.fits(test.field) && lost.fields.is_empty()) || siblings > 0 => {
                Some(Confidence::Possible)
            }
            _ => reader,
        }
    }

    /// The requests that are seen to carry it in a field that had it.
    fn sendings(&self, lost: &LostValue, caller: &Caller<'_>) -> Vec<Trace> {
        let mut spots = Vec::new();
        for linked in &self.links.consumers[caller.app].calls {
            for target in linked.targets().iter().filter(|target| target.app == lost.provider) {
                let call = &caller.usage.calls[linked.call];
                let mut pairs = call
                    .urls
                    .iter()
                    .flat_map(|url| url.as_str().split(['?', '&']).skip(1))
                    .filter_map(|pair| pair.split_once('='));
                if pairs.any(|(key, value)| lost.value == value && (lost.is_gone || lost.fits(key.into()))) {
                    spots.push((caller.app, call.place, How::Expects, Confidence::Inferred));
                }
                for sent in call.sent.iter().filter(|sent| sent.values.contains(&lost.value)) {
                    let fields =
                        self.versions[lost.provider][0].fields_at(target.endpoint, sent.part, &sent.path);
                    let is_typed =
                        fields.iter().any(|field| lost.fields.contains(&(field.name, field.owner)));
                    let confidence = if is_typed { Confidence::Traced } else { Confidence::Inferred };
                    spots.extend((is_typed || lost.is_gone).then_some((
                        caller.app,
                        sent.place,
                        How::Expects,
                        confidence,
                    )));
                }
            }
        }
        spots
    }

    /// The tables that have it among its siblings, the constants that are named for it, and at last any string.
    fn listings(&self, lost: &LostValue, caller: &Caller<'_>) -> Vec<Trace> {
        let (mentions, mut found) = (&caller.usage.mentions, Vec::new());
        for role in [Grouping::Strings, Grouping::Keys, Grouping::Constants] {
            for (group, place) in caller.writing(role, lost.value) {
                let shared = company(group, lost.value, &lost.siblings);
                let is_much = shared > 0 && 2 * (shared + 1) >= lost.siblings.len().min(group.words.len());
                // A script's enum only gives a value a name. Elsewhere a reply is bound to it.
                let is_idle = role == Grouping::Constants
                    && !caller.usage.mentions.types.iter().any(|it| it.is_enforced);
                let is_sure = !is_idle
                    && (lost.is_gone || (lost.is_choice && shared + 1 == lost.siblings.len() && shared > 1));
                if is_much && group.words.iter().all(|(word, _)| !lost.successors.contains(word)) {
                    found.push((
                        group.file,
                        place,
                        if is_sure { Confidence::Inferred } else { Confidence::Possible },
                    ));
                }
            }
        }
        let (plain, holder) = (squashed(&lost.value), squashed(&lost.holder));
        for receiver in mentions
            .receivers
            .iter()
            .filter(|it| lost.is_choice && it.labels.iter().any(|label| squashed(label).contains(&holder)))
        {
            let constants = receiver.reads.iter().filter(|(name, _)| squashed(name) == plain);
            found.extend(constants.map(|&(_, place)| (receiver.file, place, Confidence::Inferred)));
        }
        if lost.is_gone && !is_everyday(lost.value) && lost.value.len() > 2 {
            let strings = caller.naming(lost.value).filter(|&(.., is_quoted)| is_quoted);
            // The options of a form stand one to a line, in no table.
            let has_sibling = |file| {
                let quoted = mentions
                    .receivers
                    .iter()
                    .filter(|it| it.is_quoted && it.file == file)
                    .flat_map(|it| &it.reads);
                lost.is_choice
                    && quoted
                        .into_iter()
                        .any(|(other, _)| *other != lost.value && lost.siblings.contains(other))
            };
            let is_listed =
                |place| mentions.groups.iter().any(|group| group.words.contains(&(lost.value, place)));
            let judged = strings.map(|(file, place, _)| {
                (
                    file,
                    place,
                    if has_sibling(file) && !is_listed(place) {
                        Confidence::Inferred
                    } else {
                        Confidence::Possible
                    },
                )
            });
            found.extend(judged);
        }
        found.retain(|&(file, ..)| self.is_calling(lost.provider, caller, file));
        found
            .into_iter()
            .map(|(_, place, confidence)| (caller.app, place, How::Expects, confidence))
            .collect()
    }
}
