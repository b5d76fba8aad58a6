//! One request as a file shows it, and the names that can be read out of its query and body.

use base64::Engine;
use precedent_base::Date;
use precedent_formats::{Node, parse_json};

/// The keys from the top of a body to one of its fields. Lists are looked through.
pub type KeyPath = Vec<String>;

const MAX_PATHS: usize = 10_000;
/// Parameters whose value names the response fields that the client wants.
const SELECTORS: &[&str] = &["fields", "_fields", "$select", "select", "fieldmask", "readmask", "read_mask"];

#[derive(Clone, Debug, Default)]
pub struct Exchange {
    pub method: String,
    /// With its query, if the file shows that.
    pub url: String,
    pub shows_query: bool,
    /// `None` where the file does not show the body.
    pub sends: Option<Vec<KeyPath>>,
    pub headers: Vec<String>,
    pub reads: Vec<KeyPath>,
    /// The provider's name, if the file gives it.
    pub provider: Option<String>,
    /// The file also records calls to other services, so a likely path is not enough.
    pub may_be_elsewhere: bool,
}

/// A field that a request asks for, with the JSON:API type that holds it.
pub struct Selected {
    pub holder: Option<String>,
    pub path: KeyPath,
}

impl Exchange {
    pub fn new(method: &str, url: &str) -> Self {
        Self {
            method: method.to_ascii_uppercase(),
            url: url.trim().to_owned(),
            shows_query: true,
            ..Self::default()
        }
    }

    pub fn query(&self) -> Vec<(String, String)> {
        let address = self.url.split('#').next().unwrap_or_default();
        pairs(address.split_once('?').map_or("", |(_, query)| query))
    }
}

/// Of a query or a form. A part with no `=` may be a token, so it is no name.
pub(super) fn pairs(encoded: &str) -> Vec<(String, String)> {
    let decoded = |text: &str| {
        percent_encoding::percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned()
    };
    encoded
        .split('&')
        .filter_map(|pair| pair.split_once('='))
        .map(|(name, value)| (decoded(name), decoded(value)))
        .collect()
}

/// `fields=a,b.c,d(e,f)`, `fields[type]=a` and `$select=a/b`.
pub fn selected(query: &[(String, String)]) -> Vec<Selected> {
    let mut all = Vec::new();
    for (name, value) in query {
        let (name, holder) = name
            .split_once('[')
            .map_or((&**name, None), |(name, rest)| (name, Some(rest.trim_end_matches(']'))));
        if !SELECTORS.contains(&&*name.to_ascii_lowercase()) {
            continue;
        }
        let mut around: Vec<KeyPath> = Vec::new();
        for piece in value.split_inclusive([',', '(', ')', '{', '}']).take(MAX_PATHS) {
            let written = piece.trim_end_matches([',', '(', ')', '{', '}']).trim();
            let path = Vec::from_iter(
                around
                    .last()
                    .into_iter()
                    .flatten()
                    .cloned()
                    .chain(written.split(['.', '/']).map(str::to_owned)),
            );
            if !written.is_empty() && !written.starts_with('-') {
                all.push(Selected {
                    holder: holder.filter(|it| !it.is_empty()).map(str::to_owned),
                    path: path.clone(),
                });
            }
            match piece.chars().last() {
                Some('(' | '{') if around.len() < 16 => around.push(path),
                Some(')' | '}') => _ = around.pop(),
                _ => {}
            }
        }
    }
    all
}

/// The path of each field in a JSON value.
pub(super) fn paths_in(body: &Node) -> Vec<KeyPath> {
    let (mut paths, mut pending) = (indexmap::IndexSet::new(), vec![(KeyPath::new(), body)]);
    while let Some((path, node)) = pending.pop().filter(|_| paths.len() < MAX_PATHS) {
        pending.extend(node.items().iter().map(|item| (path.clone(), item)));
        for entry in node.entries() {
            let inner = [path.as_slice(), &[entry.key.to_string()]].concat();
            paths.insert(inner.clone());
            pending.push((inner, &entry.node));
        }
    }
    paths.into_iter().collect()
}

/// The fields of a body in JSON, a form or a multipart form. `None` for any other.
pub(super) fn paths_in_text(body: &str) -> Option<Vec<KeyPath>> {
    if body.trim_start().starts_with(['{', '[']) {
        return Some(paths_in(&parse_json(body).ok()??));
    }
    if body.starts_with("--") {
        let headers =
            body.lines().filter(|line| line.to_ascii_lowercase().starts_with("content-disposition:"));
        let names = headers.filter_map(|line| line.split(';').find_map(|it| it.trim().strip_prefix("name=")));
        let paths = Vec::from_iter(names.take(MAX_PATHS).map(|name| vec![name.trim_matches('"').to_owned()]));
        return Some(paths).filter(|paths| !paths.is_empty());
    }
    let is_form = body.contains('=') && !body.trim().contains(char::is_whitespace);
    is_form.then(|| pairs(body).into_iter().map(|(name, _)| vec![name]).collect())
}

pub(super) fn paths_in_base64(body: &str) -> Option<Vec<KeyPath>> {
    let bytes =
        base64::engine::general_purpose::STANDARD.decode(body.replace(char::is_whitespace, "")).ok()?;
    // The files in a multipart form are no text.
    match std::str::from_utf8(&bytes) {
        Ok(text) => paths_in_text(text),
        Err(_) => paths_in_text(&String::from_utf8_lossy(&bytes)).filter(|_| bytes.starts_with(b"--")),
    }
}

/// The day in UTC of a time since 1970, in seconds or in any smaller usual unit.
pub(super) fn day_at(mut time: i64) -> Option<Date> {
    while time > 100_000_000_000 {
        time /= 1000;
    }
    let offset = jiff::tz::Offset::UTC;
    Some(offset.to_datetime(jiff::Timestamp::from_second(time).ok().filter(|_| time > 0)?).date())
}

/// From ISO 8601, from Apache's `02/Mar/2026:09:00:00 +0000`, or from a number.
pub(super) fn day_of(time: &str) -> Option<Date> {
    let numeric = || day_at(time.split('.').next()?.parse().ok()?);
    let apache = || Date::strptime("%d/%b/%Y", time.get(..11)?).ok();
    numeric().or_else(|| time.get(..10)?.replace('/', "-").parse().ok()).or_else(apache)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selections_are_read_in_every_usual_spelling() {
        let found = selected(&pairs(
            "fields=id,teacher(name,room/floor),-secret&%24select=title&fields%5Bpeople%5D=age&q=x",
        ));
        let shown = Vec::from_iter(
            found.iter().map(|it| format!("{}:{}", it.holder.as_deref().unwrap_or(""), it.path.join("."))),
        );
        assert_eq!(
            shown,
            [":id", ":teacher", ":teacher.name", ":teacher.room.floor", ":title", "people:age"]
        );
    }

    #[test]
    fn times_give_their_day() {
        for time in
            ["2026-03-02T09:00:00Z", "02/Mar/2026:09:00:00 +0000", "1772442000.25", "1772442000000000000"]
        {
            assert_eq!(day_of(time), "2026-03-02".parse().ok(), "{time}");
        }
    }
}
