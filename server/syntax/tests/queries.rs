//! Every query that ships gives the matches that tree-sitter's own engine does, on all the code in the project's tests and pages.

#![expect(clippy::unwrap_used, reason = "this is a test")]

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use precedent_base::RelPath;
use precedent_syntax::{
    Document, FlatTree, Language, Query,
    tree_sitter::{self, QueryCursor, StreamingIterator},
};

/// A pattern, and the name and bytes of each capture.
type Found = BTreeSet<(usize, BTreeSet<(String, usize, usize)>)>;

fn texts_beneath(folder: &str) -> Vec<(PathBuf, String)> {
    let (mut pending, mut all) =
        (vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder)], vec![]);
    while let Some(path) = pending.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => all.extend(fs::read_to_string(&path).ok().map(|text| (path, text))),
        }
    }
    all.sort();
    all
}

/// The files inside scenarios, the tutor's cases, and the examples on its pages.
fn samples(language: Language, folder: &str) -> Vec<String> {
    let mut all = Vec::new();
    for (_, scenario) in texts_beneath("tests/scenarios") {
        let files = scenario.split("\n--- ").filter_map(|part| part.split_once('\n'));
        let is_own = |name: &str| match Language::of(&RelPath::new(name.trim())) {
            Some(Language::JavaScript) => {
                matches!(language, Language::JavaScript | Language::TypeScript | Language::Tsx)
            }
            other => other == Some(language),
        };
        all.extend(files.filter(|(name, _)| is_own(name)).map(|(_, text)| text.to_owned()));
    }
    for (_, cases) in texts_beneath(&format!("server/tutor/tests/cases/{folder}.txt")) {
        all.extend(cases.split("\n--- ").filter_map(|part| Some(part.split_once('\n')?.1.to_owned())));
    }
    for (_, page) in texts_beneath(&format!("queries/{folder}/tutor")) {
        let blocks = page.split("```").skip(1).step_by(2);
        all.extend(blocks.filter_map(|block| Some(block.split_once('\n')?.1.to_owned())));
    }
    all
}

/// The query files, and the query in the header of each of the tutor's pages.
fn source(folder: &str, files: impl Fn(&str) -> bool) -> String {
    let part = |(path, text): (PathBuf, String)| match path.extension()?.to_str()? {
        "scm" => files(path.file_name()?.to_str()?).then_some(text),
        _ => {
            let quoted = text.lines().find_map(|line| line.strip_prefix("construct = "))?;
            Some(format!("{} @construct\n", &quoted[1..quoted.len() - 1]))
        }
    };
    texts_beneath(&format!("queries/{folder}")).into_iter().filter_map(part).collect()
}

fn ours(query: &Query, document: &Document) -> Found {
    let mut all = Found::new();
    query.each_match(FlatTree::of(document).unwrap().root(), |found| {
        let captures = found.captures.iter().map(|(name, node)| {
            (query.capture_names()[*name].clone(), node.span().start as usize, node.span().end as usize)
        });
        all.insert((found.pattern, captures.collect()));
    });
    all
}

fn theirs(query: &tree_sitter::Query, document: &Document) -> Found {
    let (mut cursor, mut all) = (QueryCursor::new(), Found::new());
    let mut matches = cursor.matches(query, document.tree().unwrap().root_node(), document.text().as_bytes());
    while let Some(found) = matches.next() {
        let captures = found.captures().iter().map(|it| {
            (query.capture_names()[it.index as usize].to_owned(), it.node.start_byte(), it.node.end_byte())
        });
        all.insert((found.pattern_index, captures.collect()));
    }
    all
}

fn compare(language: Language, folder: &str, source: &str) {
    let (query, reference) =
        (Query::new(language, source), tree_sitter::Query::new(&language.grammar(), source).unwrap());
    assert_eq!(query.patterns().len(), reference.pattern_count());
    let mut matched = BTreeSet::new();
    for sample in samples(language, folder) {
        let document = Document::new(Some(language), &sample);
        let found = ours(&query, &document);
        assert_eq!(found, theirs(&reference, &document), "in\n{sample}");
        matched.extend(found.into_iter().map(|(pattern, _)| pattern));
    }
    assert!(matched.len() * 3 > query.patterns().len(), "only {} patterns had a sample", matched.len());
}

#[test]
fn java() {
    compare(Language::Java, "java", &source("java", |_| true));
}

#[test]
fn python() {
    compare(Language::Python, "python", &source("python", |_| true));
}

#[test]
fn javascript() {
    compare(Language::JavaScript, "javascript", &source("javascript", |_| true));
}

#[test]
fn typescript() {
    let types = source("typescript", |_| true);
    compare(Language::TypeScript, "typescript", &(source("javascript", |name| name == "flow.scm") + &types));
    compare(Language::Tsx, "typescript", &(source("javascript", |name| name != "flow-plain.scm") + &types));
}

#[test]
fn kotlin_go_and_csharp() {
    for (language, folder) in
        [(Language::Kotlin, "kotlin"), (Language::Go, "go"), (Language::CSharp, "csharp")]
    {
        compare(language, folder, &source(folder, |_| true));
    }
}
