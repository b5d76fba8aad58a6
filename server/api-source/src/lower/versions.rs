//! Reads the versions of dependencies from build files, version catalogs and lock files.
//!
//! Each reader gives names with their versions as written. A name may be a property's, and a version may be
//! `${property}`, which another file may define.

use std::sync::LazyLock;

use precedent_base::RelPath;
use regex::Regex;

pub(super) type Versions = Vec<(String, String)>;

pub(super) fn is_catalog(path: &RelPath) -> bool {
    path.name().ends_with(".versions.toml")
}

pub fn is_lock_file(path: &RelPath) -> bool {
    matches!(path.name(), "poetry.lock" | "uv.lock" | "pdm.lock")
}

/// The parent, the properties, and every dependency, bill of materials and plugin.
pub(super) fn maven(project: roxmltree::Node<'_, '_>) -> Versions {
    let pair = |node: roxmltree::Node<'_, '_>| {
        let child = |tag: &str| node.children().find(|child| child.has_tag_name(tag))?.text();
        let (name, version) = match node.tag_name().name() {
            "parent" | "dependency" | "plugin" => (child("artifactId")?, child("version")?),
            name if node.parent()?.has_tag_name("properties") => (name, node.text()?),
            _ => return None,
        };
        // Other properties may be secrets.
        let version = version.trim();
        let is_version = version.starts_with("${") || (version.contains('.') && starts_with_digit(version));
        is_version.then(|| (name.trim().to_owned(), version.to_owned()))
    };
    project.descendants().filter_map(pair).collect()
}

/// Plugins, coordinates in either spelling, and variables.
pub(super) fn gradle(text: &str) -> Versions {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r#"(?-u)\bid[ (]+["']([\w.-]+)["'][ )]*\.?version[ (]+(["']?[\w.${}-]+)"#,
            r#"(?-u)["'][\w.-]+:([\w.-]+):([\d$][\w.${}+-]*)"#,
            r#"(?-u)\bname *[:=] *["']([\w.-]+)["'], *version *[:=] *(["']?[\w.${}+-]+)"#,
            r#"(?-u)(\w+)(?:["']\] *=|["'],| *=) *["'](\d+\.[\w.+-]+)["']"#,
        ]
        .map(|pattern| Regex::new(pattern).expect("the patterns are valid"))
    });
    let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let found = lines.flat_map(|line| PATTERNS.iter().flat_map(move |pattern| pattern.captures_iter(line)));
    let written = |version: &str| match version.trim_matches(['"', '\'', '$', '{', '}']) {
        number if starts_with_digit(number) => number.to_owned(),
        variable => format!("${{{}}}", variable.rsplit('.').next().unwrap_or(variable)),
    };
    found.map(|found| (found[1].to_owned(), written(&found[2]))).collect()
}

/// Gradle's `libs.versions.toml`.
pub(super) fn catalog(text: &str) -> Versions {
    let file: toml::Table = text.parse().unwrap_or_default();
    let pair = |entry: &toml::Value| {
        let (module, version) = match entry.as_str() {
            Some(coordinates) => coordinates.rsplit_once(':')?,
            None => {
                let module = ["module", "name", "id"].iter().find_map(|key| entry.get(key)?.as_str())?;
                let version = entry.get("version")?;
                let named = || file.get("versions")?.get(version.get("ref")?.as_str()?)?.as_str();
                (module, version.as_str().or_else(named)?)
            }
        };
        Some((module.rsplit(':').next()?.to_owned(), version.to_owned()))
    };
    let sections = ["plugins", "libraries"].into_iter().filter_map(|key| file.get(key)?.as_table());
    sections.flat_map(toml::Table::values).filter_map(pair).collect()
}

pub(super) fn lock_file(text: &str) -> Versions {
    let value = |line: &str, key: &str| Some(line.strip_prefix(key)?.trim().trim_matches('"').to_owned());
    let pairs = text.lines().zip(text.lines().skip(1));
    pairs.filter_map(|(line, next)| value(line, "name = ").zip(value(next, "version = "))).collect()
}

/// A list of requirements, or the table that Poetry and Pipenv have instead.
pub(super) fn python(dependencies: &toml::Value) -> Versions {
    let entry = |(name, value): (&String, &toml::Value)| {
        Some((name.clone(), value.get("version").unwrap_or(value).as_str()?.to_owned()))
    };
    match dependencies {
        toml::Value::Array(list) => list.iter().filter_map(|item| requirement(item.as_str()?)).collect(),
        toml::Value::Table(table) => table.iter().filter_map(entry).collect(),
        _ => Vec::new(),
    }
}

/// Such as `fastapi[all] >= 0.100, < 1 ; python_version > "3.8"`.
pub(super) fn requirement(text: &str) -> Option<(String, String)> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)^ *(\w[\w.-]*) *(?:\[[\w, -]*\])?[ (]*([<>=~!][<>=~!\w.*, ]*)")
            .expect("the pattern is valid")
    });
    PATTERN.captures(text).map(|found| (found[1].to_owned(), found[2].trim().to_owned()))
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}
