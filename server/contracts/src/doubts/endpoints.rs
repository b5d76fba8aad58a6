//! Whether anything that was not understood may call an endpoint.

use api_model::{
    Name, NameSet,
    surface::ANY_METHOD,
    url::{Segment, Url, segments},
    usage::{Confidence, How, Usage},
};
use rustc_hash::FxHashSet;

use super::{Doubt, Inquiries, Trace};
use crate::{
    links::LinkedCall,
    matching::{Miss, Target, as_landmark},
};

/// An ending that more routes than this share, such as `/list`, says nothing of any.
const MAX_RIVALS: usize = 2;

/// How many fixed segments a URL shares with the end of a route, if nothing in it tells against that route.
fn shared_literals(url: &[Segment], route: &[Segment]) -> usize {
    let pairs =
        || url.iter().rev().zip(route.iter().rev()).map(|(a, b)| (a.map(as_landmark), b.map(as_landmark)));
    let fits = pairs().all(|(given, declared)| given.is_none() || declared.is_none() || given == declared);
    pairs().filter(|(given, declared)| fits && given.is_some() && given == declared).count()
}

/// By whatever method.
fn has_path(target: &Target, provider: usize, path: &str) -> bool {
    target.app == provider && target.endpoint.split_once(' ').is_some_and(|(_, other)| other == path)
}

impl Inquiries<'_> {
    pub(crate) fn doubt_of_endpoint(&self, provider: usize, key: Name) -> Option<Doubt> {
        let (method, path) = key.split_once(' ')?;
        let route = segments(path);
        let mut spots =
            self.fitting(provider, &route, Some(method).filter(|method| *method != ANY_METHOD), false);
        for consumer in self.possible_callers(provider) {
            let (links, mentions) =
                (&self.links.consumers[consumer], &self.world.analyses[consumer].usage.mentions);

            // A document may still describe it, under a prefix that the code does not show.
            let documented = self.versions[provider][0].endpoints.iter().filter(|it| {
                it.is_from_spec && it.method == method && it.key != key && it.key.ends_with(path)
            });
            let documented = NameSet::from_iter(
                documented.filter(|it| segments(&it.path).len() <= route.len() + 2).map(|it| it.key),
            );
            let calls = links.calls.iter().filter(|linked| {
                linked.targets().iter().any(|it| it.app == provider && documented.contains(&it.endpoint))
            });
            let confidence =
                if route.iter().flatten().count() > 1 { Confidence::Inferred } else { Confidence::Possible };
            spots.extend(calls.map(|linked| {
                (
                    consumer,
                    self.world.analyses[consumer].usage.calls[linked.call].place,
                    How::Calls,
                    confidence,
                )
            }));
            let fitting = links.paths.iter().filter(|(_, target)| has_path(target, provider, path));
            spots
                .extend(fitting.map(|&(index, _)| {
                    (consumer, mentions.paths[index].2, How::Calls, Confidence::Possible)
                }));
        }
        if spots.is_empty() {
            spots = self.naming(provider, &route);
            spots.extend(self.ending_alike(provider, &route));
        }
        if spots.is_empty() {
            spots = self.sharing_the_path(provider, method, path);
        }
        self.doubt_of_calls(provider, spots)
    }

    /// Where a consumer spells the whole path, or calls it by another method, if some of its calls were not followed.
    fn sharing_the_path(&self, provider: usize, method: &str, path: &str) -> Vec<Trace> {
        let route = segments(path);
        let is_whole = |piece: &str| {
            let url = Url::parse_loosely(piece).segments;
            let given = url.iter().skip_while(|it| it.is_none()).collect::<Vec<_>>();
            given.len() > 1
                && given.len() + 1 >= route.len()
                && given.len() <= route.len()
                && given
                    .iter()
                    .rev()
                    .zip(route.iter().rev())
                    .all(|(a, b)| a.map(as_landmark) == b.map(as_landmark))
        };
        let mut spots = Vec::new();
        for consumer in self.possible_callers(provider) {
            let (links, analysis) = (&self.links.consumers[consumer], &self.world.analyses[consumer]);
            let Usage { calls, mentions, limits } = &analysis.usage;
            let may_be_it = |linked: &LinkedCall| {
                let methods = &calls[linked.call].methods;
                matches!(linked.targets, Err(Miss::UnknownUrl)) && methods.iter().any(|it| *it == method)
            };
            if limits.is_empty() && !links.calls.iter().any(may_be_it) {
                continue;
            }

            let siblings = links
                .calls
                .iter()
                .filter(|linked| linked.targets().iter().any(|it| has_path(it, provider, path)));
            let is_own = |file: u32| {
                consumer == provider
                    && analysis.outline.languages.contains(&mentions.files[file as usize].language)
            };
            let pieces = mentions.pieces.iter().filter(|(piece, file, _)| !is_own(*file) && is_whole(piece));
            let places =
                siblings.map(|linked| calls[linked.call].place).chain(pieces.map(|&(.., place)| place));
            spots.extend(places.map(|place| (consumer, place, How::Calls, Confidence::Possible)));
        }
        spots
    }

    pub(super) fn doubt_of_calls(&self, provider: usize, spots: Vec<Trace>) -> Option<Doubt> {
        self.doubt_from(provider, &[], spots, |at| format!("the path at {at} may lead there"))
    }

    /// The calls that lead nowhere that is known and could lead to a route. A route that `is_partial` lacks its prefix.
    pub(super) fn fitting(
        &self,
        provider: usize,
        route: &[Segment],
        method: Option<&str>,
        is_partial: bool,
    ) -> Vec<Trace> {
        let mut spots = Vec::new();
        for consumer in self.possible_callers(provider) {
            let (usage, outline) =
                (&self.world.analyses[consumer].usage, &self.world.analyses[consumer].outline);
            let is_own = |language: Name| consumer == provider && outline.languages.contains(&language);
            for linked in self.links.consumers[consumer].calls.iter().filter(|linked| linked.is_lost()) {
                let call = &usage.calls[linked.call];
                let takes_method = method.is_none_or(|method| {
                    call.methods.is_empty() || call.methods.iter().any(|it| *it == method)
                });
                let shared = call
                    .urls
                    .iter()
                    .map(|url| shared_literals(&Url::parse(url).segments, route))
                    .max()
                    .unwrap_or(0);
                if takes_method && shared > usize::from(call.is_guess) && !is_own(call.language) {
                    let is_whole = is_partial
                        && shared == route.iter().flatten().count()
                        && route.last().is_some_and(Option::is_some);
                    spots.push((
                        consumer,
                        call.place,
                        How::Calls,
                        if is_whole { Confidence::Inferred } else { Confidence::Possible },
                    ));
                }
            }
            let paths =
                usage.mentions.paths.iter().filter(|&&(_, file, _)| {
                    is_partial && !is_own(usage.mentions.files[file as usize].language)
                });
            let fitting =
                paths.filter(|(path, ..)| shared_literals(&Url::parse_loosely(path).segments, route) > 0);
            spots.extend(fitting.map(|&(.., place)| (consumer, place, How::Calls, Confidence::Possible)));
        }
        spots
    }

    /// The paths that end as a route does and fit nothing better, in an application whose calls have unknown paths.
    /// That may be the provider itself, since one build can hold a client of its own API.
    fn ending_alike(&self, provider: usize, route: &[Segment]) -> Vec<Trace> {
        let served =
            FxHashSet::from_iter(self.versions[provider][0].endpoints.iter().map(|it| segments(&it.path)));
        let is_alike = |path: Name| {
            let url = Url::parse_loosely(&path).segments;
            let shared = shared_literals(&url, route);
            let rivals = served.iter().map(|other| shared_literals(&url, other)).filter(|&own| own >= shared);
            shared > 0
                && url.iter().flatten().last() == route.iter().flatten().last()
                && rivals.enumerate().all(|(count, own)| own == shared && count < MAX_RIVALS)
        };
        let mut spots = Vec::new();
        for (consumer, (links, analysis)) in self.links.consumers.iter().zip(&self.world.analyses).enumerate()
        {
            let Usage { mentions, calls, .. } = &analysis.usage;
            let linked = FxHashSet::from_iter(links.paths.iter().map(|&(index, _)| index));
            let loose = mentions.paths.iter().enumerate().filter(|(index, _)| !linked.contains(index));
            let loose =
                loose.map(|(_, &(path, file, place))| (path, mentions.files[file as usize].language, place));
            let lost = links.calls.iter().filter(|it| it.is_lost()).map(|it| &calls[it.call]);
            let lost = lost.flat_map(|call| {
                call.urls.iter().map(|url| (Name::from(url.as_str()), call.language, call.place))
            });
            let alike = loose
                .chain(lost)
                .filter(|&(path, language, _)| links.adrift.contains(&language) && is_alike(path));
            spots.extend(alike.map(|(.., place)| (consumer, place, How::Calls, Confidence::Possible)));
        }
        spots
    }

    /// The strings that are a route's last word, in a consumer that builds some URLs out of sight and has it in no other.
    fn naming(&self, provider: usize, route: &[Segment]) -> Vec<Trace> {
        let Some(&word) = route.iter().flatten().last() else { return Vec::new() };
        let mut spots = Vec::new();
        for consumer in self.possible_callers(provider) {
            let (links, usage) = (&self.links.consumers[consumer], &self.world.analyses[consumer].usage);
            let is_computed = |linked: &LinkedCall| {
                linked.is_lost()
                    && usage.calls[linked.call]
                        .urls
                        .iter()
                        .any(|url| Url::parse(url).segments.last().is_none_or(Option::is_none))
            };
            if links.segments.contains(&as_landmark(word))
                || !(links.calls.iter().any(is_computed) || links.providers.is_empty())
            {
                continue;
            }
            let is_own = |file: u32| {
                consumer == provider
                    && self.world.analyses[consumer]
                        .outline
                        .languages
                        .contains(&usage.mentions.files[file as usize].language)
            };
            let strings = usage
                .mentions
                .receivers
                .iter()
                .filter(|receiver| receiver.is_quoted && !is_own(receiver.file))
                .flat_map(|receiver| &receiver.reads);
            spots.extend(
                strings
                    .filter(|(name, _)| *name == word)
                    .map(|&(_, place)| (consumer, place, How::Calls, Confidence::Possible)),
            );
        }
        spots
    }
}
