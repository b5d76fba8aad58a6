//! Reads a module's names, dependencies and their versions from its build file.

use std::sync::LazyLock;

use precedent_base::{LineIndex, Position, RelPath, Span};
use regex::Regex;

use super::{Fault, config_files::syntax_fault, versions};
use crate::{languages::go::package_name, summary::Config};

pub(super) fn read(path: &RelPath, text: &str) -> Result<Config, Fault> {
    let requirements = || text.lines().filter_map(versions::requirement).collect();
    let packages = || Some(versions::python(text.parse::<toml::Table>().ok()?.get("packages")?));
    Ok(match path.name() {
        "pom.xml" => maven(text)?,
        "package.json" => npm(text)?,
        "pyproject.toml" => python_project(text)?,
        "requirements.txt" => Config { versions: requirements(), ..Config::default() },
        "Pipfile" => Config { versions: packages().unwrap_or_default(), ..Config::default() },
        "setup.py" => {
            let strings = text.split(['"', '\'']).skip(1).step_by(2);
            Config { versions: strings.filter_map(versions::requirement).collect(), ..script(text) }
        }
        "go.mod" => go_module(text),
        name if name.ends_with(".csproj") => dotnet_project(path.stem(), text)?,
        name if name.contains(".gradle") => Config { versions: versions::gradle(text), ..script(text) },
        _ => Config::default(),
    })
}

/// `github.com/gotify/server/v2` is "server", or else its owner's, and imports start with the whole.
fn go_names(path: &str) -> impl Iterator<Item = &str> {
    [
        Some(package_name(path)),
        path.split('/').nth(1).filter(|_| matches!(package_name(path), "server" | "api" | "backend" | "app")),
        Some(path),
    ]
    .into_iter()
    .flatten()
}

fn go_module(text: &str) -> Config {
    let first_words =
        text.lines().filter_map(|line| line.trim_start_matches("require").split_whitespace().next());
    let module = text.lines().find_map(|line| line.strip_prefix("module ")).map(str::trim);
    Config {
        names: module.into_iter().flat_map(go_names).map(str::to_owned).collect(),
        dependencies: first_words
            .filter(|word| word.contains('/') && *word != "//")
            .map(str::to_owned)
            .collect(),
        ..Config::default()
    }
}

fn dotnet_project(name: &str, text: &str) -> Result<Config, Fault> {
    let document = xml(text)?;
    let named = |tag| document.descendants().filter(move |node| node.has_tag_name(tag));
    let project = |path: &str| Some(path.rsplit(['/', '\\']).next()?.strip_suffix(".csproj")?.to_owned());
    let package = |node: roxmltree::Node<'_, '_>| {
        Some((node.attribute("Include")?.to_owned(), node.attribute("Version")?.to_owned()))
    };
    Ok(Config {
        names: vec![name.to_owned()],
        dependencies: named("ProjectReference")
            .filter_map(|node| project(node.attribute("Include")?))
            .collect(),
        versions: named("PackageReference").filter_map(package).collect(),
        ..Config::default()
    })
}

fn xml(text: &str) -> Result<roxmltree::Document<'_>, Fault> {
    roxmltree::Document::parse(text.trim_start()).map_err(|error| {
        let line = LineIndex::new(text).offset(text, Position { line: error.pos().row - 1, column: 0 });
        (Span { start: line, end: line }, format!("it is not valid XML: {error}"))
    })
}

fn maven(text: &str) -> Result<Config, Fault> {
    let document = xml(text)?;
    let child = |parent: roxmltree::Node<'_, '_>, tag: &str| {
        let found = parent.children().find(|node| node.has_tag_name(tag))?.text()?.trim();
        (!found.contains("${")).then(|| found.to_owned())
    };
    let project = document.root_element();
    let dependencies =
        project.children().filter(|node| node.has_tag_name("dependencies")).flat_map(|n| n.children());
    let parents = project
        .descendants()
        .filter(|&node| node.has_tag_name("parent") || child(node, "scope").as_deref() == Some("import"));
    Ok(Config {
        names: ["name", "artifactId"].into_iter().filter_map(|tag| child(project, tag)).collect(),
        dependencies: dependencies.filter_map(|dependency| child(dependency, "artifactId")).collect(),
        parents: parents.filter_map(|parent| child(parent, "artifactId")).collect(),
        versions: versions::maven(project),
        ..Config::default()
    })
}

fn npm(text: &str) -> Result<Config, Fault> {
    let Some(package) = precedent_formats::parse_json(text).map_err(syntax_fault)? else {
        return Ok(Default::default());
    };
    Ok(Config {
        names: ["productName", "name"]
            .into_iter()
            .filter_map(|key| package.text_of(key))
            .map(str::to_owned)
            .collect(),
        dependencies: ["dependencies", "devDependencies"]
            .iter()
            .flat_map(|key| package.entries_of(key))
            .map(|entry| entry.key.to_string())
            .collect(),
        ..Config::default()
    })
}

fn python_project(text: &str) -> Result<Config, Fault> {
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
    let of_poetry = || file.get("tool")?.get("poetry")?.get("dependencies");
    Ok(Config {
        names: project.get("name").and_then(toml::Value::as_str).map(str::to_owned).into_iter().collect(),
        dependencies,
        versions: project.get("dependencies").or_else(of_poetry).map(versions::python).unwrap_or_default(),
        ..Config::default()
    })
}

/// Gradle scripts and `setup.py` are programs, so only their usual spellings are read.
fn script(text: &str) -> Config {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            r#"(?:rootProject\.name|setup\([ \r\n\t]*name) *= *["']([^"']+)"#,
            r#"[\w(] *project\([ a-z:=]*["'][^"']*:([^"':]+)["'][^)]*\)(?:[^.]|$)|(?:mplementation|api|compile)[ (]+(?:["'][^"':]+:([^"':]+)|projects(?:\.[A-Za-z0-9]+)*\.([A-Za-z0-9]+))"#,
            r#"project\(["'][^"']*:([^"':]+)["']\)\.projectDir *= *(?:new )?[Ff]ile\((?:\w+, *)?["'](?:\$\{?\w+\}?/)?([^"']+)"#,
        ]
        .map(|pattern| Regex::new(pattern).expect("the patterns are valid"))
    });
    let found = |pattern: &Regex| {
        pattern
            .captures_iter(text)
            .filter_map(|c| Some(c.iter().flatten().nth(1)?.as_str().to_owned()))
            .collect()
    };
    let mut dependencies: Vec<String> = found(&PATTERNS[1]);
    // `projects.uiKit` is the folder `ui-kit`.
    let accessors = dependencies.iter().filter(|name| name.contains(char::is_uppercase));
    dependencies.extend(Vec::from_iter(accessors.map(|name| heck::AsKebabCase(name).to_string())));
    let folders =
        PATTERNS[2].captures_iter(text).map(|found| (found[1].to_owned(), found[2].to_owned())).collect();
    Config { names: found(&PATTERNS[0]), dependencies, folders, ..Config::default() }
}

#[cfg(test)]
mod tests {
    use crate::{environment::Environment, lower::versions, version::Version};

    fn version(versions: &[(String, String)], name: &str) -> Option<Version> {
        let mut environment = Environment::default();
        versions.iter().for_each(|(name, version)| environment.versions.add(name, version));
        environment.version(&[name])
    }

    #[test]
    fn versions_are_read_in_each_spelling() {
        let pom = |inner: &str| format!("<project><properties><v>3.2.1</v></properties>{inner}</project>");
        for (file, text) in [
            ("pom.xml", &*pom("<parent><artifactId>a.b</artifactId><version>3.2.0</version></parent>")),
            ("pom.xml", &pom("<dependency><artifactId>a.b</artifactId><version>${v}</version></dependency>")),
            ("build.gradle", "// id 'a.b' version '1.0'\nplugins { id 'a.b' version '3.2.0' }"),
            ("build.gradle", "ext { v = '3.2.0' }\nclasspath \"org:a.b:${v}\""),
            ("build.gradle", "set('v', '3.2.0')\napi group: 'org', name: 'a.b', version: v"),
            ("build.gradle.kts", "plugins { id(\"a.b\") version \"3.2.0\" }"),
            ("pyproject.toml", "[project]\ndependencies = ['A_B[all] (>=3,<3.3) ; os_name == \"nt\"']"),
            ("pyproject.toml", "[project]\n[tool.poetry.dependencies]\na-b = { version = '~3.2' }"),
            ("requirements.txt", "# a-b==1.0\r\na-b==3.2.4 \\\r\n  --hash=sha256:00"),
            ("Pipfile", "[packages]\na-b = '==3.2.0'"),
            ("setup.py", "setup(install_requires=['c', 'a-b~=3.2.0'])"),
        ] {
            let config = super::read(&file.into(), text).unwrap();
            assert_eq!(version(&config.versions, "a.b"), Some(Version(3, 2)), "{text}");
        }
        let catalog = "[versions]\nv = '3.2.0'\n[plugins]\nc = { id = 'a.b', version.ref = 'v' }";
        let lock = "[[package]]\nname = \"a-b\"\nversion = \"3.2.0\"";
        for versions in [versions::catalog(catalog), versions::lock_file(lock)] {
            assert_eq!(version(&versions, "a.b"), Some(Version(3, 2)));
        }
    }
}
