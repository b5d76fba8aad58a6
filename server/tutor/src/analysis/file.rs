//! Mistakes that lie between a file's name and its outermost declarations, which no unit sees.

use precedent_base::{RelPath, Span};
use precedent_syntax::{Document, Language, tree_sitter::Node};

use super::Hit;
use crate::rules::Rule;

/// The modules that a student's file is likely to be named like.
const MODULES: &str = "abc array bisect calendar cmath code collections copy csv datetime decimal email enum flask
    fractions functools heapq html http inspect itertools json keyword logging math matplotlib numbers numpy operator
    pandas pathlib pickle platform pygame pytest queue random re requests secrets select signal socket sqlite3
    statistics string threading time tkinter token tokenize turtle types typing unittest";

const INTERFACES: [(&str, &str); 5] = [
    ("ActionListener", "actionPerformed"),
    ("Comparable", "compareTo"),
    ("Comparator", "compare"),
    ("Iterable", "iterator"),
    ("Runnable", "run"),
];

pub(crate) fn is_library_module(name: &str) -> bool {
    MODULES.split_ascii_whitespace().any(|module| module == name)
}

pub(crate) fn file_hits(path: &RelPath, document: &Document) -> Vec<Hit> {
    let Some(language) = document.language().filter(|&own| Language::of(path) == Some(own)) else {
        return Vec::new();
    };
    let is_worth_a_look = language == Language::Java || is_library_module(path.stem());
    let Some(tree) = document.tree().filter(|_| is_worth_a_look) else { return Vec::new() };
    let mut file = File { document, language, hits: Vec::new() };
    let top = children(tree.root_node());
    for &node in top.iter().filter(|node| !node.has_error()) {
        match node.kind() {
            "import_statement" | "import_from_statement" => file.check_import(node, path),
            "class_declaration" => {
                file.check_name(node, path);
                file.check_interfaces(node, &top);
            }
            _ => {}
        }
    }
    file.hits
}

struct File<'d> {
    document: &'d Document,
    language: Language,
    hits: Vec<Hit>,
}

impl<'d> File<'d> {
    fn check_import(&mut self, import: Node<'d>, path: &RelPath) {
        let modules =
            import.child_by_field_name("module_name").map_or_else(|| children(import), |it| vec![it]);
        let is_own = |module: &Node<'d>| {
            self.document.node_text(*module).split(['.', ' ']).next() == Some(path.stem())
        };
        // Inside a package, the file's name hides nothing. A script is what runs statements of its own.
        let is_script = import.parent().is_some_and(|file| {
            let runs = |it: &Node<'d>| {
                it.kind() == "expression_statement" && it.named_child(0).is_some_and(|it| it.kind() == "call")
            };
            path.parent().as_str().is_empty() || children(file).iter().any(runs)
        });
        if is_script && modules.iter().any(is_own) {
            self.add("shadowed-module", import, &[("file", path.name()), ("module", path.stem())]);
        }
    }

    fn check_name(&mut self, class: Node<'d>, path: &RelPath) {
        let Some(name) = class.child_by_field_name("name") else { return };
        let text = self.document.node_text(name);
        if self.has_modifier(class, "public") && text != path.stem() {
            self.add("file-name", name, &[("file", &format!("{text}.java"))]);
        }
    }

    fn check_interfaces(&mut self, class: Node<'d>, top: &[Node<'d>]) {
        let field = |name| class.child_by_field_name(name);
        let (Some(name), Some(list), None) = (field("name"), field("interfaces"), field("superclass")) else {
            return;
        };
        let mut supplied: Vec<_> = methods(class).into_iter().map(|method| self.name_of(method)).collect();
        let mut missing = Vec::new();
        for written in children(list).into_iter().flat_map(children) {
            let interface = self.document.node_text(written).split('<').next().unwrap_or_default();
            let declared = top.iter().find(|node| self.name_of(**node) == interface);
            match (declared, INTERFACES.iter().find(|(known, _)| *known == interface)) {
                (Some(&declared), _) => {
                    for method in methods(declared) {
                        match method.child_by_field_name("body") {
                            Some(_) => supplied.push(self.name_of(method)),
                            None => missing.push((interface, self.name_of(method))),
                        }
                    }
                }
                (None, Some(&known)) => missing.push(known),
                // An interface that is not seen may supply any method.
                (None, None) => return,
            }
        }
        supplied.extend(["equals", "hashCode", "toString"]);
        let missing = missing.into_iter().find(|(_, method)| !supplied.contains(method));
        if let Some((interface, method)) = missing.filter(|_| !self.has_modifier(class, "abstract")) {
            let words =
                [("class", self.document.node_text(name)), ("interface", interface), ("method", method)];
            self.add("unimplemented-method", name, &words);
        }
    }

    fn name_of(&self, node: Node<'d>) -> &'d str {
        node.child_by_field_name("name").map_or("", |name| self.document.node_text(name))
    }

    fn has_modifier(&self, node: Node<'d>, modifier: &str) -> bool {
        let modifiers = node.named_child(0).filter(|first| first.kind() == "modifiers");
        modifiers.is_some_and(|all| all.children(&mut all.walk()).any(|word| word.kind() == modifier))
    }

    fn add(&mut self, kind: &str, node: Node<'d>, words: &[(&str, &str)]) {
        let Some(rule) = Rule::find(self.language, kind) else { return };
        let line = self.document.lines().line_span(self.document.text(), node.start_position().row as u32);
        self.hits.push(Hit {
            rule,
            variant: "",
            span: Span::from(node.byte_range()),
            statement: line,
            hold: Some(line),
            function: String::new(),
            words: words.iter().map(|&(name, word)| (name.to_owned(), word.to_owned())).collect(),
        });
    }
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

fn methods(class: Node<'_>) -> Vec<Node<'_>> {
    let mut members = class.child_by_field_name("body").map(children).unwrap_or_default();
    members.retain(|member| member.kind() == "method_declaration");
    members
}
