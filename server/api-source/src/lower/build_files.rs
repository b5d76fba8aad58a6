//! Reads a module's names and dependencies from its build file.

use std::sync::LazyLock;

use precedent_base::{LineIndex, Position, RelPath, Span};
use regex::Regex;

use super::{Fault, config_files::syntax_fault};
use crate::summary::Config;

pub(super) fn read(path: &RelPath, text: &str) -> Result<Config, Fault> {
    let (names, dependencies) = match path.name() {
        "pom.xml" => maven(text)?,
        "package.json" => npm(text)?,
        "pyproject.toml" => python_project(text)?,
        name if name.contains(".gradle") || name == "setup.py" => script(text),
        _ => Default::default(),
    };
    Ok(Config { names, dependencies, entries: Vec::new() })
}

type NamesAndDependencies = (Vec<String>, Vec<String>);

fn maven(text: &str) -> Result<NamesAndDependencies, Fault> {
    let document = roxmltree::Document::parse(text.trim_start()).map_err(|error| {
        let line = LineIndex::new(text).offset(text, Position { line: error.pos().row - 1, column: 0 });
        (Span { start: line, end: line }, format!("it is not valid XML: {error}"))
    })?;
    let child = |parent: roxmltree::Node<'_, '_>, tag: &str| {
        let found = parent.children().find(|node| node.has_tag_name(tag))?.text()?.trim();
        (!found.contains("${")).then(|| found.to_owned())
    };
    let project = document.root_element();
    let dependencies =
        project.children().filter(|node| node.has_tag_name("dependencies")).flat_map(|n| n.children());
    Ok((
        ["name", "artifactId"].into_iter().filter_map(|tag| child(project, tag)).collect(),
        dependencies.filter_map(|dependency| child(dependency, "artifactId")).collect(),
    ))
}

fn npm(text: &str) -> Result<NamesAndDependencies, Fault> {
    let Some(package) = precedent_formats::parse_json(text).map_err(syntax_fault)? else {
        return Ok(Default::default());
    };
    Ok((
        ["productName", "name"]
            .into_iter()
            .filter_map(|key| package.text_of(key))
            .map(str::to_owned)
            .collect(),
        ["dependencies", "devDependencies"]
            .iter()
            .flat_map(|key| package.entries_of(key))
            .map(|entry| entry.key.to_string())
            .collect(),
    ))
}

fn python_project(text: &str) -> Result<NamesAndDependencies, Fault> {
    let file: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        (error.span().unwrap_or_default().into(), format!("it is not valid TOML: {}", error.message()))
    })?;
    let Some(project) = file.get("project").or_else(|| file.get("tool")?.get("poetry")) else {
        return Ok(Default::default());
    };
    let distribution =
        |requirement: &str| requirement.split(|c| " <>=~![@;".contains(c)).next().map(str::to_owned);
    let dependencies = match project.get("dependencies") {
        Some(toml::Value::Array(list)) => {
            list.iter().filter_map(|item| distribution(item.as_str()?)).collect()
        }
        Some(toml::Value::Table(table)) => table.keys().cloned().collect(),
        _ => Vec::new(),
    };
    Ok((
        project.get("name").and_then(toml::Value::as_str).map(str::to_owned).into_iter().collect(),
        dependencies,
    ))
}

/// Gradle scripts and `setup.py` are programs, so only their usual spellings are read.
fn script(text: &str) -> NamesAndDependencies {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            r#"(?:rootProject\.name|setup\([ \r\n\t]*name) *= *["']([^"']+)"#,
            r#"project\([ a-z:=]*["'][^"']*:([^"':]+)["']|(?:mplementation|api|compile)[ (]+["'][^"':]+:([^"':]+)"#,
        ]
        .map(|pattern| Regex::new(pattern).expect("the patterns are valid"))
    });
    let found = |pattern: &Regex| {
        pattern
            .captures_iter(text)
            .filter_map(|c| Some(c.iter().flatten().nth(1)?.as_str().to_owned()))
            .collect()
    };
    (found(&PATTERNS[0]), found(&PATTERNS[1]))
}
