//! A consumer's calls of some endpoints, and how near a place in its code is to each.

use api_model::{
    Name, NameSet,
    mentions::{FileNumber, Group, Grouping},
    surface::PlaceId,
    usage::{Confidence, HttpCall, Usage},
};

use super::Inquiries;
use crate::{links::LinkedCall, matching::Target};

/// Code this near to a call is taken to be about it.
const MAX_LINES_BESIDE: u32 = 40;
/// A file with more neighbours than this is everybody's.
const MAX_NEIGHBOURS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Nearness {
    Far,
    /// Its file imports or is imported by one that the call reaches.
    Neighbour,
    /// Its file makes the call, asks for it or handles its reply.
    Reached,
    Beside,
}

/// One consumer, asked about some endpoints.
pub(super) struct Caller<'c> {
    pub(super) app: usize,
    pub(super) usage: &'c Usage,
    /// Each with the endpoint, and how sure it is that it leads there.
    pub(super) calls: Vec<(&'c HttpCall, Name, Confidence)>,
    /// It may reach them in a way that was not followed.
    pub(super) is_obscure: bool,
}

impl Caller<'_> {
    /// Where it writes a word in a group of this role.
    pub(super) fn writing(&self, role: Grouping, word: Name) -> impl Iterator<Item = (&Group, PlaceId)> {
        let groups = self.usage.mentions.groups.iter().filter(move |group| group.role == role);
        groups.filter_map(move |group| Some((group, group.words.iter().find(|(held, _)| *held == word)?.1)))
    }

    /// Where it reads a name, or has it as a string.
    pub(super) fn naming(&self, word: Name) -> impl Iterator<Item = (FileNumber, PlaceId, bool)> {
        self.usage.mentions.receivers.iter().flat_map(move |receiver| {
            let reads = receiver.reads.iter().filter(move |(name, _)| *name == word);
            reads.map(|&(_, place)| (receiver.file, place, receiver.is_quoted))
        })
    }
}

/// How many of a group's words are among these, besides `word`.
pub(super) fn company(group: &Group, word: Name, siblings: &NameSet) -> usize {
    NameSet::from_iter(
        group
            .words
            .iter()
            .map(|&(other, _)| other)
            .filter(|other| *other != word && siblings.contains(other)),
    )
    .len()
}

impl Inquiries<'_> {
    /// With no `endpoints`, which ones are meant is not known.
    pub(super) fn callers(&self, provider: usize, endpoints: &NameSet) -> Vec<Caller<'_>> {
        let is_meant = |target: &&Target| target.app == provider && endpoints.contains(&target.endpoint);
        let caller = |app: usize| {
            let (links, usage) = (&self.links.consumers[app], &self.world.analyses[app].usage);
            let with_target = |linked: &LinkedCall| {
                let (call, target) = (&usage.calls[linked.call], linked.targets().iter().find(is_meant)?);
                let sure = if call.is_guess { Confidence::Inferred } else { Confidence::Traced };
                Some((call, target.endpoint, if target.is_sure { sure } else { Confidence::Possible }))
            };
            let calls = Vec::from_iter(links.calls.iter().filter_map(with_target));
            let lost = links
                .calls
                .iter()
                .filter(|linked| linked.is_lost() && !usage.calls[linked.call].is_guess)
                .count();
            let is_unseen = 2 * lost > links.calls.len()
                || (calls.is_empty() && (5 * lost >= links.calls.len() || !links.adrift.is_empty()));
            let is_obscure =
                endpoints.is_empty() || is_unseen || links.paths.iter().any(|(_, target)| is_meant(&target));
            Caller { app, usage, calls, is_obscure }
        };
        self.possible_callers(provider).map(caller).collect()
    }

    /// Whether code could be a consumer's. A provider's own has all its words.
    pub(super) fn is_calling(&self, provider: usize, caller: &Caller<'_>, file: FileNumber) -> bool {
        let language = caller.usage.mentions.files[file as usize].language;
        let serves = self.world.analyses[caller.app].outline.languages.contains(&language);
        !serves
            || (caller.app != provider
                && self.links.consumers[caller.app].languages.contains(&(provider, language)))
    }

    /// The lines in the file of `place` at which a call is made or asked for.
    pub(super) fn lines_of(&self, app: usize, call: &HttpCall, place: PlaceId) -> Vec<u32> {
        let places = &self.world.analyses[app].usage_places;
        let anchors = call
            .via
            .iter()
            .chain([&call.place])
            .filter(|&&anchor| places.get(anchor).path == places.get(place).path);
        anchors.map(|&anchor| self.world.used_at(app, anchor).line()).collect()
    }

    pub(super) fn nearness(
        &self,
        caller: &Caller<'_>,
        call: &HttpCall,
        file: FileNumber,
        place: PlaceId,
    ) -> Nearness {
        let line = self.world.used_at(caller.app, place).line();
        let is_neighbour = |&reached: &FileNumber| {
            let neighbours = &caller.usage.mentions.files[reached as usize].neighbours;
            neighbours.len() <= MAX_NEIGHBOURS && neighbours.contains(&file)
        };
        if self
            .lines_of(caller.app, call, place)
            .iter()
            .any(|anchor| anchor.abs_diff(line) <= MAX_LINES_BESIDE)
        {
            Nearness::Beside
        } else if call.reach.contains(&file) {
            Nearness::Reached
        } else if call.reach.iter().any(is_neighbour) {
            Nearness::Neighbour
        } else {
            Nearness::Far
        }
    }
}
