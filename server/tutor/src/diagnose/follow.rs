//! Following a test or an assertion to the functions that it tries.

use std::rc::Rc;

use precedent_base::RelPath;
use precedent_syntax::Language;

use super::{Place, Source, Sources, place::find_file};
use crate::{TestName, node::Node};

const MOST_FUNCTIONS: usize = 12;
const MOST_FILES: usize = 30;

/// For a report that names a test but has no frames.
pub(super) fn test_function(test: &TestName, language: Language, sources: &dyn Sources) -> Option<Place> {
    let extension = if language == Language::Java { "java" } else { "py" };
    let parts: Vec<_> = test.owner.split(['.', '$']).collect();
    (1..=parts.len()).rev().find_map(|length| {
        let source = Source::read(
            &find_file(&format!("{}.{extension}", parts[..length].join("/")), sources)?,
            sources,
        )?;
        let function = source.functions().find(|function| function.field_text("name") == test.name)?;
        Some(source.place_at(function.head()))
    })
}

/// The student's other files that this one imports or names.
pub(crate) fn linked_files(source: &Source, sources: &dyn Sources) -> Vec<RelPath> {
    let nodes = source.root().descendants();
    let mut wanted: Vec<String> = Vec::new();
    for node in nodes {
        if node.is("dotted_name") {
            wanted.push(format!("{}.py", node.text().replace('.', "/")));
        } else if source.document.language() == Some(Language::Java)
            && node.kind().ends_with("identifier")
            && (node.is("type_identifier") || node.text().starts_with(char::is_uppercase))
        {
            wanted.push(format!("{}.java", node.text()));
        }
    }
    wanted.sort();
    wanted.dedup();
    let beside =
        |name: &String| Some(source.path.parent().join(name)).filter(|path| sources.read(path).is_some());
    let found = wanted.iter().filter_map(|name| beside(name).or_else(|| find_file(name, sources)));
    found.filter(|path| *path != source.path).take(MOST_FILES).collect()
}

/// The student's functions whose results reach this statement, nearest first.
pub(super) fn callees(place: &Place, sources: &dyn Sources) -> Vec<Place> {
    let mut files = vec![place.source.clone()];
    let mut is_linked = false;
    let mut link = |files: &mut Vec<Rc<Source>>| {
        if !std::mem::replace(&mut is_linked, true) {
            files.extend(
                linked_files(&place.source, sources).iter().filter_map(|path| Source::read(path, sources)),
            );
        }
    };
    if place.is_whole_file {
        link(&mut files);
        let whole = |source: &Rc<Source>| Place { source: source.clone(), ..place.clone() };
        return files.iter().map(whole).collect();
    }
    let mut names = place.node().map(called_for).unwrap_or_default();
    let mut found: Vec<Place> = Vec::new();
    let mut next = 0;
    while let Some(name) = names.get(next).cloned().filter(|_| found.len() < MOST_FUNCTIONS) {
        next += 1;
        let defined = |source: &Rc<Source>| {
            let is_callee = |function: &Node<'_>| {
                function.field_text("name") == name
                    && !(source.path == place.source.path && function.span().contains(place.statement))
            };
            source.functions().find(is_callee).map(|function| source.place_at(function.head()))
        };
        if !files.iter().any(|source| defined(source).is_some()) {
            link(&mut files);
        }
        let Some(callee) = files.iter().find_map(defined) else { continue };
        for inner in callee.function().map(called_in).unwrap_or_default() {
            if !names.contains(&inner) {
                names.push(inner);
            }
        }
        found.push(callee);
    }
    found
}

fn called_in(node: Node<'_>) -> Vec<String> {
    node.descendants().filter_map(Node::call).map(|call| call.name.to_owned()).collect()
}

/// The calls in a statement, then those in the earlier statements that gave its variables their values.
fn called_for(statement: Node<'_>) -> Vec<String> {
    if statement.is_function() {
        return called_in(statement);
    }
    let head: Vec<_> = statement.descendants().filter(|node| node.start() < statement.head().end).collect();
    let mut names: Vec<_> =
        head.iter().filter_map(|node| node.call()).map(|call| call.name.to_owned()).collect();
    let earlier: Vec<_> = statement.owner().own().filter(|node| node.is_before(statement)).collect();
    for variable in head.iter().filter(|node| node.is("identifier")) {
        let feeds = |node: &&Node<'_>| match node.call() {
            Some(call) => {
                call.is_on(variable.text())
                    || call.arguments.iter().any(|given| given.is_name(variable.text()))
            }
            None => node.field("left").or(node.field("name")).is_some_and(|target| {
                !node.is_scope() && node.binary().is_none() && target.mentions(variable.text())
            }),
        };
        let sets = |node: &&Node<'_>| node.call().is_none() && feeds(node);
        let start = earlier.iter().rfind(sets).map_or(0, |node| node.start());
        names.extend(
            earlier
                .iter()
                .filter(|node| node.start() >= start)
                .filter(feeds)
                .flat_map(|node| called_in(*node)),
        );
    }
    names.dedup();
    names
}
