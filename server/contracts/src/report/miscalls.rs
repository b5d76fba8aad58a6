//! The consumer's side: calls of a path that is a near miss of one which is served.

use api_model::{
    surface::{ANY_METHOD, Endpoint},
    url::{Url, segments},
    usage::HttpCall,
};
use precedent_base::{Finding, Related, Severity};
use serde_json::json;

use crate::{links::ConsumerLinks, matching::Miss, world::World};

pub(crate) fn miscalls(world: &World, links: &ConsumerLinks) -> Vec<Finding> {
    let mut findings = Vec::<Finding>::new();
    for linked in links.calls.iter().filter(|linked| world.apps[linked.consumer].is_own()) {
        let call = &world.analyses[linked.consumer].usage.calls[linked.call];
        let providers = match linked.targets {
            Err(Miss::NotServedBy(app)) if !call.is_guess => vec![app],
            Err(Miss::NotServed) if !call.is_guess => Vec::from_iter(links.providers.iter().copied()),
            _ => continue,
        };
        let is_fully_known =
            |app: &usize| world.analyses[*app].gaps.is_empty() && !world.analyses[*app].has_failed;
        // A server's call that fits none of its own routes goes to somebody else.
        let is_other = |app: &usize| {
            *app != linked.consumer || !world.analyses[*app].outline.languages.contains(&call.language)
        };
        let endpoints = providers
            .into_iter()
            .filter(is_other)
            .filter(is_fully_known)
            .flat_map(|app| world.analyses[app].surface.endpoints.iter().map(move |it| (app, it)));
        let url = call.urls.first().map(|url| Url::parse(url)).unwrap_or_default();
        let near =
            endpoints.filter_map(|(app, endpoint)| Some((slips(call, &url, endpoint)?, app, endpoint)));
        let Some((_, app, meant)) = near.min_by_key(|&(slips, ..)| slips) else { continue };
        let (api, location, path) =
            (&world.apps[app].name, world.used_at(linked.consumer, call.place), url.path());
        let message = format!("{api} does not serve {path}. Did you mean {}?", meant.label());
        let subject = format!(
            "{} {path} {}",
            location.path,
            findings.iter().filter(|it| it.message == message).count()
        );
        let mut finding =
            Finding::new("api/unknown-endpoint", &subject, Severity::Information, location, message);
        finding.related.push(Related {
            location: world.declared_at(app, meant.place),
            message: format!("{} is served here", meant.label()),
        });
        finding.set_details(json!({ "api": api, "endpoints": [meant.label()] }));
        findings.push(finding);
    }
    findings
}

/// How many letters are wrong, if only one word of the path has any. Short words differ by a letter all the time.
fn slips(call: &HttpCall, url: &Url, endpoint: &Endpoint) -> Option<usize> {
    let route = segments(&endpoint.path);
    let is_aligned = route.len() == url.segments.len()
        || (url.host.is_none() && !url.hints.is_empty() && route.len() > url.segments.len());
    // A base holds no variable of the route.
    let is_aligned = is_aligned && route[..route.len() - url.segments.len()].iter().all(Option::is_some);
    if !is_aligned || !(endpoint.method == ANY_METHOD || call.methods.contains(&endpoint.method)) {
        return None;
    }
    let mut wrong = url
        .segments
        .iter()
        .rev()
        .zip(route.iter().rev())
        .filter(|(given, own)| own.is_some() && given != own);
    let ((given, own), None) = (wrong.next()?, wrong.next()) else { return None };
    let (given, own) = ((*given)?, (*own)?);
    Some(strsim::damerau_levenshtein(&given, &own))
        .filter(|&slips| own.len() > 3 && slips <= 1 + usize::from(own.len() > 8))
}
