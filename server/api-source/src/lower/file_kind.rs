//! Which files are read, and as what.

use api_documents::manifest::is_manifest;
use precedent_base::RelPath;
use precedent_syntax::Language;

use super::versions::{is_catalog, is_lock_file};

#[rustfmt::skip]
const BUILD_FILES: &[&str] = &[
    "pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts", "pyproject.toml",
    "setup.py", "requirements.txt", "Pipfile", "package.json", "go.mod", "Cargo.toml", "Gemfile", "composer.json",
    "build.sbt", "mix.exs", "pubspec.yaml", "Dockerfile", "Containerfile",
];
const MARKUP: &[&str] = &["html", "htm", "vue", "svelte", "jsp", "jspx", "jinja", "jinja2", "j2", "njk"];
const OTHER_LANGUAGES: &[(&str, &str)] = &[
    ("scala", "Scala"),
    ("rb", "Ruby"),
    ("php", "PHP"),
    ("rs", "Rust"),
    ("swift", "Swift"),
    ("dart", "Dart"),
    ("ex", "Elixir"),
    ("m", "Objective-C"),
    ("erb", "Ruby"),
    ("hbs", "Handlebars"),
    ("astro", "Astro"),
    ("elm", "Elm"),
    ("coffee", "CoffeeScript"),
    ("groovy", "Groovy"),
];
#[rustfmt::skip]
const TEST_FOLDERS: &[&str] = &[
    "test", "tests", "__tests__", "__mocks__", "e2e", "cypress", "it", "androidTest", "integrationTest",
    "testFixtures", "testdata", "tests_e2e", "e2e-tests", "__fixtures__", "mocks", "storybook",
];
const OUTPUT_FOLDERS: &[&str] = &["target", "dist", "build", "coverage", "htmlcov", "javadoc", "apidocs"];
const VENDOR_FOLDERS: &[&str] =
    &["vendor", "vendors", "third_party", "third-party", "webjars", "bower_components", "jspm_packages"];
/// A server hands out what is beneath these as it is, so a `lib` there was copied in.
const SERVED_FOLDERS: &[&str] = &["static", "public", "wwwroot", "www"];
#[rustfmt::skip]
const LIBRARY_SCRIPTS: &[&str] = &[
    "jquery", "bootstrap", "angular", "vue", "popper", "lodash", "underscore", "moment", "modernizr", "d3", "axios",
    "swagger-ui", "polyfills", "react", "echarts", "chart", "ace", "codemirror", "tinymce", "pdf",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Source(Language),
    Markup,
    /// A page whose code is C#.
    Razor,
    Build,
    Config,
    /// It has no grammar here, so only its words are read.
    OtherLanguage(&'static str),
}

impl FileKind {
    pub fn of(path: &RelPath) -> Option<Self> {
        let kind = Self::by_name(path)?;
        (is_manifest(path)
            || (!is_library_script(path) && !is_test_name(path) && !is_in_foreign_folder(path)))
        .then_some(kind)
    }

    fn by_name(path: &RelPath) -> Option<Self> {
        let (name, extension) = (path.name(), path.extension());
        if is_build_file(path) {
            return Some(Self::Build);
        }
        if name.ends_with(".min.js")
            || [".Designer.cs", ".g.cs", "ModelSnapshot.cs"].iter().any(|end| name.ends_with(end))
            || name.contains("-lock.")
        {
            return None;
        }
        let is_config = matches!(extension, "properties" | "yml" | "yaml" | "json" | "env" | "conf")
            || name.starts_with(".env")
            || is_catalog(path)
            || is_lock_file(path);
        let other = || OTHER_LANGUAGES.iter().find(|(known, _)| *known == extension);
        Language::of(path)
            .map(Self::Source)
            .or(MARKUP.contains(&extension).then_some(Self::Markup))
            .or(matches!(extension, "razor" | "cshtml").then_some(Self::Razor))
            .or(is_config.then_some(Self::Config))
            .or_else(|| other().map(|(_, language)| Self::OtherLanguage(language)))
    }

    pub fn is_code(self) -> bool {
        !matches!(self, Self::Build | Self::Config)
    }
}

pub fn is_build_file(path: &RelPath) -> bool {
    BUILD_FILES.contains(&path.name()) || path.as_str().ends_with(".csproj")
}

/// Any JSON file may be a document or a part of one, but a large one that is not named like it is data.
pub fn size_limit_of(path: &RelPath) -> usize {
    const MAX_UNNAMED_JSON: usize = 1 << 20;
    let is_named = || {
        ["api", "swagger", "spec", "schema", ".precedent."]
            .iter()
            .any(|word| path.as_str().to_ascii_lowercase().contains(word))
    };
    if path.extension() == "json" && !is_named() {
        MAX_UNNAMED_JSON
    } else {
        precedent_project::size_limit(path.extension())
    }
}

/// A well-known library with its version, or among files that are served as they are. Elsewhere `axios.js` is
/// the application's own set-up of it.
fn is_library_script(path: &RelPath) -> bool {
    if Language::of(path) != Some(Language::JavaScript) {
        return false;
    }
    let folders = Vec::from_iter(path.folders().next().unwrap_or_default().split('/'));
    let served = folders.iter().rposition(|folder| SERVED_FOLDERS.contains(folder)).map(|at| &folders[at..]);
    let served = served.filter(|inside| !inside.contains(&"src"));
    let is_named = LIBRARY_SCRIPTS.contains(&path.stem().split(['.', '-']).next().unwrap_or_default());
    let has_version = path.stem().contains(|c: char| c.is_ascii_digit()) && path.stem().contains('.');
    (is_named && (has_version || served.is_some()))
        || served
            .is_some_and(|inside| inside.iter().any(|folder| matches!(*folder, "lib" | "libs" | "plugins")))
}

/// A file that holds a component's markup and its script.
pub fn is_component(path: &RelPath) -> bool {
    matches!(path.extension(), "vue" | "svelte")
}

pub fn is_compiler_settings(path: &RelPath) -> bool {
    path.extension() == "json" && ["tsconfig", "jsconfig"].iter().any(|start| path.name().starts_with(start))
}

/// Whether a file is somebody else's code that was copied in.
pub fn is_third_party(path: &RelPath, text: &str) -> bool {
    let is_vendored = path.as_str().split('/').any(|folder| VENDOR_FOLDERS.contains(&folder));
    is_vendored || is_library_script(path) || Language::of(path).is_some_and(|it| is_bundled(it, text))
}

fn is_test_name(path: &RelPath) -> bool {
    let stem = path.stem();
    let is_python = path.extension() == "py";
    (path.extension() == "go" && stem.ends_with("_test"))
        || (is_python
            && (stem.starts_with("test_") || stem.ends_with("_test") || matches!(stem, "tests" | "conftest")))
        || [".test", ".spec", ".stories", ".cy"].iter().any(|suffix| stem.ends_with(suffix))
}

fn is_in_foreign_folder(path: &RelPath) -> bool {
    let mut parent = "";
    // Beneath `java`, folders are packages, and `it` or `build` may well be one.
    let mut folders =
        path.folders().next().unwrap_or_default().split('/').take_while(|f| !matches!(*f, "java" | "kotlin"));
    folders.any(|folder| {
        // A .NET project, or one of a multiplatform build's source sets.
        let is_named_test = (folder.contains('.')
            && (folder.ends_with("Tests") || folder.ends_with(".Test")))
            || (parent == "src" && folder.ends_with("Test"));
        let is_named_test = is_named_test || (folder == "fixtures" && path.extension() == "go");
        let is_test =
            is_named_test || (TEST_FOLDERS.contains(&folder) && (folder != "it" || parent == "src"));
        parent = folder;
        is_test || OUTPUT_FOLDERS.contains(&folder) || VENDOR_FOLDERS.contains(&folder)
    })
}

/// Minified or bundled scripts, and libraries with their banner or their wrapper for every kind of module.
pub fn is_bundled(language: Language, text: &str) -> bool {
    let head = &text[..text.floor_char_boundary(3000)];
    let is_wrapped = head.contains("define.amd") || head.contains("__webpack_require__");
    let has_banner =
        head.trim_start().starts_with("/*!") || (head.contains("@license") && !text.contains("import "));
    language == Language::JavaScript && (has_banner || is_wrapped || text.len() > 300_000 || is_dense(text))
}

/// Whether its lines are longer than people write them.
pub(super) fn is_dense(text: &str) -> bool {
    text.len() / (text.lines().count() + 1) > 300
}

pub(super) fn is_generated_page(text: &str) -> bool {
    let head = &text[..text.floor_char_boundary(1000)];
    text.len() > 500_000 || head.contains("Generated by javadoc") || head.contains("name=\"generator\"")
}

/// Whether a file's head says that a tool wrote it.
pub(super) fn says_generated(text: &str) -> bool {
    let head = text[..text.floor_char_boundary(1000)].to_lowercase();
    ["auto generated", "auto-generated", "autogenerated", "@generated", "generated by", "generated using"]
        .iter()
        .any(|words| head.contains(words))
}
