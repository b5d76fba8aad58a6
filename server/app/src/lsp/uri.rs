//! URIs, which each editor spells in its own way.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde_json::Value;
use tower_lsp_server::ls_types::Uri;

/// `None` unless the URI names a file.
pub(super) fn file_path(uri: &Uri) -> Option<PathBuf> {
    if cfg!(windows)
        && let Some(path) = share_path(uri)
    {
        return Some(path.into());
    }
    let path = uri.to_file_path().filter(|_| has_scheme(uri, "file"))?;
    Some(path.into_owned()).filter(|path| path.is_absolute())
}

pub(super) fn of_file(path: impl AsRef<Path>) -> Option<Uri> {
    let shared = path.as_ref().to_str().filter(|_| cfg!(windows)).and_then(share_uri);
    shared.or_else(|| Uri::from_file_path(path))
}

/// `\\server\share\a` for `file://server/share/a`. The protocol's library takes the server for a drive.
fn share_path(uri: &Uri) -> Option<String> {
    let host = uri.authority().filter(|_| has_scheme(uri, "file"))?.host();
    let path = format!("//{host}{}", uri.path().as_str());
    let is_remote = !host.is_empty() && !host.eq_ignore_ascii_case("localhost");
    is_remote.then(|| percent_decode_str(&path).decode_utf8_lossy().replace('/', "\\"))
}

fn share_uri(path: &str) -> Option<Uri> {
    const RESERVED: &AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    let shared = path
        .strip_prefix(r"\\?\UNC\")
        .or(path.strip_prefix(r"\\").filter(|rest| !rest.starts_with(['?', '.'])))?;
    format!("file://{}", utf8_percent_encode(&shared.replace('\\', "/"), RESERVED)).parse().ok()
}

pub(super) fn has_scheme(uri: &Uri, scheme: &str) -> bool {
    uri.scheme().as_str().eq_ignore_ascii_case(scheme)
}

/// The same for every way of encoding one URI.
pub(super) fn key(uri: &Uri) -> String {
    let decoded = percent_decode_str(uri.as_str()).decode_utf8_lossy();
    if cfg!(windows) { decoded.to_lowercase() } else { decoded.into_owned() }
}

/// Encodes the spaces, brackets and accents that some clients leave raw in a message's URIs.
pub(super) fn repair_all(message: &mut Value) {
    match message {
        Value::Array(items) => items.iter_mut().for_each(repair_all),
        Value::Object(keys) => {
            for (key, value) in keys {
                match value {
                    Value::String(uri) if key == "uri" || key == "rootUri" => repair(uri),
                    _ => repair_all(value),
                }
            }
        }
        _ => {}
    }
}

fn repair(uri: &mut String) {
    const RAW: &AsciiSet =
        &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'[').add(b'\\').add(b']').add(b'^').add(b'`');
    const ALL_RAW: &AsciiSet = &RAW.add(b'{').add(b'|').add(b'}').add(b'#').add(b'?');
    // A percent sign is itself raw only if leaving it alone does not help.
    const WITH_PERCENT: &AsciiSet = &ALL_RAW.add(b'%');
    if uri.parse::<Uri>().is_err() {
        let attempts = [ALL_RAW, WITH_PERCENT].map(|set| utf8_percent_encode(uri, set).to_string());
        if let Some(valid) = attempts.into_iter().find(|attempt| attempt.parse::<Uri>().is_ok()) {
            *uri = valid;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_share_has_its_server_as_the_host() {
        let uri: Uri = "file://wsl%24/Ubuntu/my%20app".parse().unwrap();
        assert_eq!(share_path(&uri).as_deref(), Some(r"\\wsl$\Ubuntu\my app"));
        for path in [r"\\wsl$\Ubuntu\my app", r"\\?\UNC\wsl$\Ubuntu\my app"] {
            assert_eq!(share_uri(path).as_ref(), Some(&uri));
        }
        assert_eq!(
            (share_path(&"file:///c%3A/app".parse().unwrap()), share_uri(r"\\?\C:\app")),
            (None, None)
        );
    }
}
