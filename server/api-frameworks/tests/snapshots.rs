//! What the evaluator finds in each small application under `snapshots/`. `UPDATE_SNAPSHOTS=1` writes it anew.

use std::{fmt::Write, fs, path::Path};

use api_flow::{Limits, Solution, solve};
use api_frameworks::REGISTRY;
use api_model::{
    Name,
    surface::{Level, Part, ShapeId, Surface},
    url::Url,
};
use api_source::{
    environment::Environment,
    lower::summarize,
    program::{File, Program},
    summary::Content,
};
use precedent_base::RelPath;
use precedent_syntax::{Document, Language};

const DIVIDER: &str = "\n=== found\n";

fn solved(application: &str) -> Solution {
    let files = application.split("\n--- ").skip(1).map(|part| {
        let (name, text) = part.split_once('\n').expect("a file has a name");
        let path = RelPath::new(name);
        let summary = summarize(&path, &Document::new(Language::of(&path), text));
        assert!(summary.damage.is_none(), "{name}");
        (path, summary.content)
    });
    let (summaries, mut files, mut environment) = (Vec::from_iter(files), Vec::new(), Environment::default());
    for (path, content) in &summaries {
        match content {
            Content::Code(code) => files.push(File { path, code, is_own: true }),
            Content::Config(config) => {
                config.entries.iter().for_each(|(key, value)| environment.own.add(key, value));
                config.versions.iter().for_each(|(name, version)| environment.versions.add(name, version));
            }
            _ => panic!("{path} has neither code nor settings"),
        }
    }
    solve(&Program::new(files, &environment), &REGISTRY, "", Limits::default())
}

fn dotted(path: &[Name]) -> String {
    if path.is_empty() {
        "the reply".to_owned()
    } else {
        Vec::from_iter(path.iter().map(Name::as_str)).join(".")
    }
}

/// Each field as `name|alias!: values [fields]`, where `!` is for a required one and `?` for a nullable one.
fn fields(surface: &Surface, shape: ShapeId, depth: u32) -> String {
    let (level, mut all) = (Level::new(surface, vec![shape]), Vec::new());
    for field in level.fields() {
        let inner = Level::new(surface, vec![field.shape]);
        let mut text =
            Vec::from_iter([&field.name].into_iter().chain(&field.aliases).map(Name::as_str)).join("|");
        text.extend(field.is_required.then_some('!').into_iter().chain(inner.is_nullable.then_some('?')));
        if let Some(values) = &surface.limits(field.shape).values {
            text += &format!(": {}", Vec::from_iter(values.iter().map(Name::as_str)).join("/"));
        }
        if depth > 0 && !inner.objects.is_empty() {
            text += &format!(" {}", fields(surface, field.shape, depth - 1));
        }
        all.push(text);
    }
    format!("[{}]", all.join(", "))
}

fn shown(Solution { surface, usage, .. }: &Solution) -> String {
    let mut text = String::new();
    for endpoint in &surface.endpoints {
        text += &format!("serves {} with {}\n", endpoint.label(), fields(surface, endpoint.response, 2));
        for part in [Part::Query, Part::Header, Part::Cookie, Part::Body] {
            text.extend(
                endpoint.root(part).map(|shape| format!("  {} {}\n", part.noun(), fields(surface, shape, 2))),
            );
        }
    }
    for call in &usage.calls {
        let urls = Vec::from_iter(call.urls.iter().map(|url| Url::parse(url).shown()));
        writeln!(text, "calls {} {}", call.methods.first().map_or("?", Name::as_str), urls.join(" or "))
            .expect("a string takes any text");
        for read in &call.reads {
            writeln!(text, "  {:?} {} ({:?})", read.how, dotted(&read.path), read.confidence)
                .expect("a string takes any text");
        }
        for escape in &call.escapes {
            writeln!(text, "  {} {}", dotted(&escape.path), escape.reason).expect("a string takes any text");
        }
    }
    text
}

#[test]
fn each_application_gives_its_snapshot() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/snapshots");
    let paths = Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    assert!(!paths.is_empty());
    for path in paths {
        let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let (application, expected) = text.split_once(DIVIDER).unwrap();
        let found = shown(&solved(application));
        if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
            fs::write(&path, [application, DIVIDER, &found].concat()).unwrap();
        } else {
            assert_eq!(found, expected, "{}", path.display());
        }
    }
}
