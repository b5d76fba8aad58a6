//! URLs as callers build them and paths as providers declare them, as segments that can be compared.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::Name;

/// A piece of a string that is not known.
pub const HOLE: char = '\u{1}';
/// These two enclose the name of the setting or variable that the next piece came from.
pub const HINT_START: char = '\u{2}';
pub const HINT_END: char = '\u{3}';

/// Starts the hint of a call that names an operation, and no URL.
pub const OPERATION: &str = "operation ";

pub const HTTP_METHODS: [&str; 5] = ["GET", "POST", "PUT", "PATCH", "DELETE"];

pub fn http_method(word: &str) -> Option<Name> {
    HTTP_METHODS.into_iter().find(|method| method.eq_ignore_ascii_case(word)).map(Name::from)
}

/// `None` is a variable.
pub type Segment = Option<Name>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Url {
    /// In lower case. `None` where the URL is relative or its start is not known.
    pub host: Option<String>,
    pub port: Option<u16>,
    pub hints: Vec<String>,
    pub segments: Vec<Segment>,
    /// The parameters in its query string, if all of them are known.
    pub query: Option<Vec<Name>>,
}

fn split_hints(text: &str) -> (String, Vec<String>) {
    let mut parts = text.split(HINT_START);
    let (mut plain, mut hints) = (parts.next().unwrap_or_default().to_owned(), Vec::new());
    for (hint, rest) in parts.map(|part| part.split_once(HINT_END).unwrap_or((part, ""))) {
        hints.push(hint.to_owned());
        plain.push_str(rest);
    }
    (plain, hints)
}

impl Url {
    pub fn parse(text: &str) -> Self {
        let (plain, hints) = split_hints(text.trim());
        let (address, query) = plain.split_once('?').unwrap_or((&plain, ""));
        let address = address.split('#').next().unwrap_or_default();
        let scheme_end = address
            .find("//")
            .filter(|&at| !address[..at].contains('/') && (at == 0 || address[..at].ends_with([':', HOLE])));
        let starts_with_host =
            |first: &str| first.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        let (authority, path) = match scheme_end {
            // An unknown base and a path that each bring their slash look like a scheme.
            Some(at) if address[..at].ends_with(HOLE) && !address[at + 2..].starts_with(HOLE) => {
                ("", address)
            }
            Some(at) => address[at + 2..].split_once('/').unwrap_or((&address[at + 2..], "")),
            None => {
                address.split_once('/').filter(|(first, _)| starts_with_host(first)).unwrap_or(("", address))
            }
        };
        let authority = authority.rsplit('@').next().unwrap_or_default();
        let (host, port) = authority.split_once(':').unwrap_or((authority, ""));
        let path = if authority.is_empty() { path.trim_start_matches([HOLE, '.']) } else { path };
        let mut parts: Vec<&str> = path.split('/').filter(|part| !matches!(*part, "" | "." | "..")).collect();
        // In `items${query}`, what is glued to the last segment is a query string.
        let is_glued =
            parts.last().is_some_and(|last| last.ends_with(HOLE) && last.starts_with(char::is_alphabetic));
        if let Some(last) = parts.last_mut().filter(|_| is_glued) {
            *last = last.trim_end_matches(HOLE);
        }
        let keys = query
            .split(['&', '?'])
            .filter(|pair| !pair.is_empty())
            .map(|pair| pair.split('=').next().unwrap_or_default());
        Self {
            host: Some(host.to_lowercase()).filter(|host| !host.is_empty() && !host.contains([HOLE, '{'])),
            port: port.parse().ok(),
            hints,
            segments: parts.into_iter().map(segment).collect(),
            query: keys
                .map(|key| (!key.contains([HOLE, '{'])).then(|| key.into()))
                .collect::<Option<_>>()
                .filter(|_| !is_glued),
        }
    }

    /// As [`Url::parse`], for a string that may have any language's placeholders.
    pub fn parse_loosely(text: &str) -> Self {
        let parts = text.split('/').map(|part| {
            if part.starts_with(['$', '%', '\\', '#', '<']) { HOLE.to_string() } else { part.to_owned() }
        });
        Self::parse(&Vec::from_iter(parts).join("/"))
    }

    pub fn path(&self) -> String {
        let parts = self.segments.iter().map(|segment| segment.map_or("{}", |literal| literal.as_str()));
        format!("/{}", parts.collect::<Vec<_>>().join("/"))
    }

    /// For people: `http://courses/courses/{}`, or `{COURSE_URL}/courses/{}`.
    pub fn shown(&self) -> String {
        let base = match (&self.host, self.hints.first().filter(|hint| !hint.is_empty())) {
            (Some(host), _) => self.port.map_or_else(|| host.clone(), |port| format!("{host}:{port}")),
            (None, Some(hint)) => format!("{{{hint}}}"),
            (None, None) => String::new(),
        };
        base + &self.path()
    }
}

fn segment(part: &str) -> Segment {
    (!part.contains([HOLE, '{', '*']) && !part.starts_with(':')).then(|| part.into())
}

pub fn segments(path: &str) -> Vec<Segment> {
    path.split('/').filter(|part| !part.is_empty()).map(segment).collect()
}

/// Writes any framework's route as `/a/{name}`.
pub fn route_path(written: &str) -> String {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
        let spellings = r"\(\?P<([A-Za-z0-9_]+)>[^)]*\)|<(?:[a-z_]+(?:\([^)]*\))?:)?([A-Za-z0-9_]+)>|\{ *\*?([A-Za-z0-9_-]+)(?:[^{}]|\{[^{}]*\})*\}|(\([^)]*\))";
        Regex::new(spellings).expect("the pattern is valid")
    });
    let plain = split_hints(written).0.replace("/?", "/");
    let named = VARIABLE.replace_all(&plain, "{$1$2$3}").replace(['^', '$', '\\'], "");
    // A prefix that is not known is left out, as a caller's unknown base is.
    let parts = named.split('/').filter(|part| !part.is_empty()).skip_while(|part| part.starts_with(HOLE));
    format!("/{}", parts.collect::<Vec<_>>().join("/").replace(HOLE, "{}"))
}

/// Whether a URL or a route's pattern ends in a slash. `None` if its end is not known, or may be either.
pub fn ends_in_slash(written: &str) -> Option<bool> {
    let plain = split_hints(written.trim()).0;
    let is_pattern = plain.contains('^') || plain.ends_with('$');
    let path = if is_pattern { plain.strip_suffix('$')? } else { plain.split(['?', '#']).next()? };
    let (_, last) = path.rsplit_once('/').unwrap_or(("", path));
    // A hole that is a whole segment is an id. One that follows other text may hold anything.
    let is_open =
        last.ends_with('?') || (last.ends_with(HOLE) && last.len() > 1) || path == last && last.len() < 2;
    (!is_open).then_some(last.is_empty())
}

/// The parameters in a URL's query string, each with its value, which may have holes.
pub fn query_values(url: &str) -> Vec<(Name, String)> {
    let plain = split_hints(url).0;
    let pairs = plain.split(['?', '&']).skip(1).map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    pairs.map(|(name, value)| (name.into(), value.to_owned())).collect()
}

/// What stands before a variable that takes the rest of a path, and whether the route ends with that variable.
pub fn before_rest(written: &str) -> Option<(&str, bool)> {
    static REST: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\*\*|\{\w+:path\}|<path:\w+>|\{\*\w+\}").expect("the pattern is valid")
    });
    let found = REST.find(written)?;
    Some((&written[..found.start()], written[found.end()..].trim_matches('/').is_empty()))
}

pub fn mounted(base: &str, path: &str) -> String {
    let parts = [base, path].into_iter().flat_map(|path| path.split('/')).filter(|part| !part.is_empty());
    format!("/{}", Vec::from_iter(parts).join("/"))
}

pub fn endpoint_key(method: &str, path: &str) -> Name {
    // Text beside a variable tells endpoints apart: `{id}.json`, or `{name}:cancel`.
    let erased = |part: &str| match part.split_once('{').zip(part.rsplit_once('}')) {
        Some(((before, _), (_, after))) => format!("{before}{{}}{after}"),
        None => segment(part).map_or("{}", |literal| literal.as_str()).to_owned(),
    };
    let parts = Vec::from_iter(path.split('/').filter(|part| !part.is_empty()).map(erased));
    format!("{method} /{}", parts.join("/")).into()
}

#[cfg(test)]
mod tests {
    use super::{Url, ends_in_slash, route_path};

    #[test]
    fn partly_known_urls_keep_what_is_known() {
        for (text, expected) in [
            ("lb://COURSES:80/a/\u{1}?b=\u{1}", "courses:80/a/{}"),
            ("\u{2}API_URL\u{3}\u{1}//items\u{1}", "{API_URL}/items"),
            ("\u{1}//\u{1}/api/x", "/api/x"),
            ("../api/{id}/", "/api/{}"),
            ("users:5001/api", "users:5001/api"),
        ] {
            assert_eq!(Url::parse(text).shown(), expected);
        }
    }

    #[test]
    fn a_last_slash_is_known_only_where_the_end_is() {
        for (written, expected) in [
            ("http://shed/tools/?page=\u{1}", Some(true)),
            ("/tools/\u{1}", Some(false)),
            ("/tools\u{1}", None),
            ("\u{1}", None),
            (r"^tools/(?P<id>[^/.]+)/$", Some(true)),
            (r"^tools/(?P<id>[^/.]+)$", Some(false)),
            ("^tools/?$", None),
            ("^tools", None),
        ] {
            assert_eq!(ends_in_slash(written), expected, "{written}");
        }
    }

    #[test]
    fn every_framework_writes_variables_alike() {
        for written in ["/a/<int:id>/", "a/{id:[0-9]{2}}", r"^a/(?P<id>[^/.]+)/$", "\u{1}/a/{id}"] {
            assert_eq!(route_path(written), "/a/{id}");
        }
    }
}
