//! How well one route fits one call.

use api_model::{Name, surface::ANY_METHOD, url::Url};

use super::{
    Directory,
    names::{Words, is_outside, telling_words},
    routes::Route,
};

const MAX_EXTRA_SEGMENTS: usize = 3;

/// Earlier fields count for more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fit {
    pub(super) is_named_host: bool,
    pub(super) literals: usize,
    /// Some servers ignore case, and a call to any other is meant for the route that it would fit so.
    in_same_case: usize,
    pub(super) affinity: usize,
    /// A page is no answer for a script.
    sends_data: bool,
    /// A router that is left out has lost its prefix, which may make it fit better than it did.
    may_be_mounted: bool,
    /// 2 if the paths are equal, 1 if the call has more segments in front, 0 if it has fewer.
    pub(super) alignment: u8,
    variables: usize,
    is_current: bool,
    is_exact_method: bool,
    is_expected_app: bool,
    /// An application calls those of its own checkout before a namesake in another.
    pub(super) is_near: bool,
    is_from_code: bool,
    pub(super) is_sure: bool,
}

impl Directory {
    /// `words` are the URL's own, which are the same for every route.
    pub(super) fn fit(
        &self,
        caller: usize,
        (url, words): (&Url, &Words),
        named: Option<usize>,
        methods: &[Name],
        route: &Route,
    ) -> Option<Fit> {
        if !route.takes_rest {
            return self.fit_whole(caller, (url, words), named, methods, route);
        }
        let cut = |length: usize| Url { segments: url.segments[..length].to_vec(), ..url.clone() };
        (1..=url.segments.len())
            .filter_map(|length| self.fit_whole(caller, (&cut(length), words), named, methods, route))
            .max()
    }

    /// With one segment for each variable.
    fn fit_whole(
        &self,
        caller: usize,
        (url, words): (&Url, &Words),
        named: Option<usize>,
        methods: &[Name],
        route: &Route,
    ) -> Option<Fit> {
        let is_exact_method =
            methods.contains(&route.method) || (methods.is_empty() && route.method == "GET");
        if !is_exact_method && route.method != ANY_METHOD && !methods.is_empty() {
            return None;
        }
        let mut fit = Fit {
            is_exact_method,
            may_be_mounted: route.may_be_mounted,
            is_current: route.is_current,
            sends_data: !route.is_page,
            is_near: self.apps[route.app].checkout.as_ref()
                == self.apps.get(caller).and_then(|app| app.checkout.as_ref()),
            is_from_code: route.is_from_code,
            // A relative URL goes to the page's own server first.
            is_expected_app: (route.app == caller) == (url.host.is_none() && url.hints.is_empty()),
            ..Fit::default()
        };
        let mut shared = 0;
        for (given, declared) in url.segments.iter().rev().zip(route.segments.iter().rev()) {
            match (given, declared) {
                (Some(given), Some(declared)) if given.eq_ignore_ascii_case(declared) => {
                    fit.literals += 1;
                    fit.in_same_case += usize::from(given == declared);
                }
                (None, None) => fit.variables += 1,
                (Some(_), None) => {}
                _ => break,
            }
            shared += 1;
        }
        let (extra, lacking) = (&url.segments[..url.segments.len() - shared], route.segments.len() - shared);
        fit.is_named_host = named == Some(route.app);
        // A base that is not known may hold the route's first segments. A gateway may swap the context path.
        let may_lack = lacking <= route.context
            || (extra.is_empty()
                && url.host.is_none()
                && fit.literals > 0
                && (fit.literals > 1 || route.segments[..lacking].iter().all(Option::is_some)));
        if !may_lack
            || extra.len() > MAX_EXTRA_SEGMENTS
            || extra.iter().skip(1).any(Option::is_none)
            || (fit.is_named_host && extra.contains(&None))
        {
            return None;
        }
        fit.alignment = if extra.is_empty() && lacking == 0 { 2 } else { u8::from(lacking == 0) };
        let prefix = Words::from_iter(extra.iter().flatten().flat_map(|segment| telling_words(segment)));
        let by_prefix = self.names.affinity(route.app, &prefix);
        let points_elsewhere = |app: usize| {
            app != caller
                && !self.names.is_gateway(app)
                && self.names.affinity(app, &prefix) > by_prefix.max(2)
        };
        if self.names.bearing(&prefix).any(points_elsewhere) {
            return None;
        }
        fit.affinity = by_prefix + self.names.affinity(route.app, words);
        let is_pointed_at = fit.is_named_host || fit.affinity > 1;
        let is_explained = prefix.is_empty() || by_prefix > 0 || fit.literals > 1;
        let is_plausible = match () {
            () if fit.literals == 0 => {
                is_pointed_at
                    && prefix.len() <= usize::from(by_prefix > 0)
                    && (fit.is_named_host || !url.segments.is_empty())
            }
            () if is_outside(url) && !is_pointed_at => fit.alignment == 2 && fit.literals > 1,
            () => is_explained || (extra.len() == 1 && !fit.is_named_host),
        };
        fit.is_sure = is_explained && (is_pointed_at || !is_outside(url));
        is_plausible.then_some(fit)
    }
}
