//! The routing rules of Spring Cloud Gateway, Zuul and nginx.

use api_model::url::{Segment, Url, segments};
use api_source::{environment::Environment, summary::Config};
use regex::Regex;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct GatewayRule {
    prefix: Vec<Segment>,
    target: Url,
    stripped: usize,
    rewrite: Option<Rewrite>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Rewrite(#[serde(with = "serde_regex")] Regex, String);

impl GatewayRule {
    fn new(pattern: &str, target: &str, environment: &Environment) -> Self {
        let target = Url::parse(&environment.expand(target).swap_remove(0));
        Self { prefix: segments(pattern.trim().trim_end_matches('*')), target, stripped: 0, rewrite: None }
    }

    pub(super) fn of_proxy(
        (prefix, target, strips): &(String, String, bool),
        environment: &Environment,
    ) -> Self {
        let rule = Self::new(prefix, target, environment);
        Self { stripped: if *strips { rule.prefix.len() } else { 0 }, ..rule }
    }

    /// Whether a path can come out with this segment that went in without it.
    pub(crate) fn may_add(&self, segment: &str) -> bool {
        self.target.segments.iter().flatten().any(|own| own.eq_ignore_ascii_case(segment))
            || self.rewrite.as_ref().is_some_and(|it| it.1.to_lowercase().contains(segment))
    }

    /// Where the gateway sends a request, if this rule takes it.
    pub(crate) fn apply(&self, url: &Url) -> Option<Url> {
        let fits = |(rule, given): (&Segment, &Segment)| rule.is_none() || rule == given;
        if url.segments.len() < self.prefix.len() || !self.prefix.iter().zip(&url.segments).all(fits) {
            return None;
        }
        let mut rest = match &self.rewrite {
            Some(Rewrite(pattern, replacement)) => segments(&pattern.replace(&url.path(), replacement)),
            None => url.segments.clone(),
        };
        rest.drain(..self.stripped.min(rest.len()));
        let hints = [self.target.hints.as_slice(), &url.hints].concat();
        Some(Url {
            segments: [self.target.segments.clone(), rest].concat(),
            query: url.query.clone(),
            hints,
            ..self.target.clone()
        })
    }
}

pub(super) fn rules(config: &Config, environment: &Environment) -> Vec<GatewayRule> {
    let mut rules = Vec::new();
    for (key, value) in &config.entries {
        if let Some(location) = key.strip_prefix("nginx.location.") {
            let rule = GatewayRule::new(location, value, environment);
            // With a path of its own, `proxy_pass` replaces the location.
            let has_path = value.split("//").nth(1).is_some_and(|address| address.contains('/'));
            rules.push(GatewayRule { stripped: if has_path { rule.prefix.len() } else { 0 }, ..rule });
        } else if let Some(route) =
            key.strip_suffix(".path").filter(|route| route.starts_with("zuul.routes."))
        {
            let setting =
                |names: [&str; 2]| names.iter().find_map(|name| config.get(&format!("{route}.{name}")));
            let service = setting(["serviceId", "service-id"]).unwrap_or(&route["zuul.routes.".len()..]);
            let rule = GatewayRule::new(
                value,
                setting(["url", "url"]).unwrap_or(&format!("http://{service}")),
                environment,
            );
            let strips = setting(["stripPrefix", "strip-prefix"]) != Some("false");
            rules.push(GatewayRule { stripped: if strips { rule.prefix.len() } else { 0 }, ..rule });
        } else if let Some(route) =
            key.strip_suffix(".uri").filter(|route| route.contains("gateway") && route.ends_with(']'))
        {
            rules.extend(spring_rules(config, route, value, environment));
        }
    }
    rules
}

fn spring_rules(config: &Config, route: &str, target: &str, environment: &Environment) -> Vec<GatewayRule> {
    let shortcut = |name: &str| {
        config
            .entries
            .iter()
            .filter(|(key, _)| key.starts_with(route))
            .find_map(|(_, value)| value.strip_prefix(name))
    };
    let rewrite = shortcut("RewritePath=").and_then(|arguments| {
        let (pattern, replacement) = arguments.rsplit_once(',')?;
        Some(Rewrite(Regex::new(pattern.trim()).ok()?, replacement.trim().replace("$\\{", "${")))
    });
    let rule = |pattern: &str| {
        let mut rule = GatewayRule::new(pattern, target, environment);
        rule.target.segments = shortcut("PrefixPath=").map(segments).unwrap_or_default();
        let stripped = shortcut("StripPrefix=").and_then(|count| count.trim().parse().ok()).unwrap_or(0);
        GatewayRule { stripped, rewrite: rewrite.clone(), ..rule }
    };
    shortcut("Path=").into_iter().flat_map(|patterns| patterns.split(',')).map(rule).collect()
}
