//! URIs, which each editor spells in its own way.

use std::path::PathBuf;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde_json::Value;
use tower_lsp_server::ls_types::Uri;

/// `None` unless the URI names a file.
pub(super) fn file_path(uri: &Uri) -> Option<PathBuf> {
    let path = uri.to_file_path().filter(|_| has_scheme(uri, "file"))?;
    Some(path.into_owned()).filter(|path| path.is_absolute())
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
