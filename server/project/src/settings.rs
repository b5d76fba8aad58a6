//! Reading a settings file into a type that its caller chooses.

use std::{fmt, path::Path};

use precedent_base::{LineIndex, Malformed, Position, Range};
use serde::de::DeserializeOwned;

use crate::read_text;

pub const PROJECT_FILE: &str = "precedent.toml";

/// A wrong setting, with its file, line and key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct SettingsError {
    pub file: String,
    pub range: Range,
    /// Names the key, where the file could be read that far.
    pub message: String,
}

impl fmt::Display for SettingsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.range.start.line + 1, self.message)
    }
}

/// `file` is how messages name it.
pub fn parse<T: DeserializeOwned>(file: &str, text: &str) -> Result<T, SettingsError> {
    // A character that is lost from a comment changes no setting.
    let uncommented: Vec<_> = text.lines().map(|line| line.split('#').next().unwrap_or(line)).collect();
    if let Some(malformed) = Malformed::first_in(&uncommented.join("\n")) {
        let start = Position { line: malformed.line - 1, ..Position::default() };
        let range = Range { start, end: start };
        return Err(SettingsError { file: file.to_owned(), range, message: malformed.to_string() });
    }
    let failure = |error: &toml::de::Error, key: Option<String>| SettingsError {
        file: file.to_owned(),
        range: LineIndex::new(text).range(error.span().unwrap_or_default().into()),
        message: match key {
            Some(key) => format!("wrong setting `{key}`: {}", error.message().trim()),
            None => format!("this is not valid TOML: {}", error.message().trim()),
        },
    };
    let document = toml::Deserializer::parse(text).map_err(|error| failure(&error, None))?;
    serde_path_to_error::deserialize(document)
        .map_err(|error| failure(error.inner(), Some(error.path().to_string())))
}

/// A missing file means the defaults.
pub fn load<T: DeserializeOwned + Default>(path: &Path) -> Result<T, SettingsError> {
    if !path.exists() {
        return Ok(T::default());
    }
    let file = path.display().to_string();
    match read_text(path) {
        Ok(decoded) => parse(&file, &decoded.text),
        Err(cause) => Err(SettingsError { file, range: Range::default(), message: cause.to_string() }),
    }
}

/// Tolerates mistakes elsewhere in the file, which must not move the root and with it the memory.
pub(crate) fn declares_root(folder: &Path) -> bool {
    let Ok(decoded) = read_text(&folder.join(PROJECT_FILE)) else { return false };
    let (table, _) = toml::de::DeTable::parse_recoverable(&decoded.text);
    table.get_ref().get("root").and_then(|value| value.get_ref().as_bool()) == Some(true)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    #[test]
    fn an_error_names_the_file_line_and_key() {
        let error =
            super::parse::<BTreeMap<String, BTreeMap<String, bool>>>("p.toml", "[api]\n\nquiet = 3\n");
        assert_eq!(
            error.unwrap_err().to_string(),
            "p.toml:3: wrong setting `api.quiet`: invalid type: integer `3`, expected a boolean"
        );
    }
}
