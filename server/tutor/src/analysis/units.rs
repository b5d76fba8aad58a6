//! Splitting a file into the parts that are queried, and cached, one by one.

use precedent_syntax::Language;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::node::Node;

/// The checks recurse, and several compare every use of a name with every other.
const MAX_DEPTH: usize = 150;
const MAX_NODES: usize = 30_000;

const JAVA_TYPES: &[&str] = &[
    "class_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
    "annotation_type_declaration",
];

/// A function, a method, a Java field, or all the code outside them.
pub(crate) struct Unit<'t> {
    pub language: Language,
    pub pieces: Vec<Node<'t>>,
    pub is_member: bool,
    /// It lies in a Java class with a supertype, which can supply names that the file does not declare.
    pub inherits: bool,
    /// Equal for units that must give equal results.
    pub key: u64,
}

impl<'t> Unit<'t> {
    fn new(language: Language, pieces: Vec<Node<'t>>, is_member: bool, inherits: bool) -> Self {
        let key = pieces.iter().fold(u64::from(is_member) * 2 + u64::from(inherits), |key, piece| {
            // The same text can parse in another way after an error before it.
            let form = (piece.raw.descendant_count() as u64) << 20
                ^ (piece.raw.start_position().column as u64) << 1
                ^ u64::from(piece.raw.has_error());
            xxh3_64_with_seed(piece.text().as_bytes(), key ^ form << 2)
        });
        Self { language, pieces, is_member, inherits, key }
    }

    pub(crate) fn is_checkable(&self) -> bool {
        self.pieces.iter().map(|piece| piece.raw.descendant_count()).sum::<usize>() <= MAX_NODES
            && self.pieces.iter().all(|&piece| is_shallow(piece))
    }

    pub(crate) fn has_error(&self) -> bool {
        self.pieces.iter().any(|piece| piece.raw.has_error())
    }
}

fn is_shallow(node: Node<'_>) -> bool {
    if node.raw.descendant_count() <= MAX_DEPTH {
        return true;
    }
    let (mut cursor, mut depth) = (node.raw.walk(), 0);
    while depth <= MAX_DEPTH {
        if cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return true;
            }
            depth -= 1;
        }
    }
    false
}

/// The last unit holds what lies outside every definition, with the names of the definitions in their places.
pub(crate) fn split(root: Node<'_>, language: Language) -> Vec<Unit<'_>> {
    let (mut units, mut loose) = (Vec::new(), Vec::new());
    let mut pending: Vec<_> = root.children().into_iter().rev().map(|node| (node, false, false)).collect();
    while let Some((node, is_member, inherits)) = pending.pop() {
        if !is_member && node.is("decorated_definition") {
            loose.extend(node.children().into_iter().filter(|part| part.is("decorator")));
        }
        let node =
            node.of_kind("decorated_definition").and_then(|node| node.field("definition")).unwrap_or(node);
        let is_class = node.is("class_definition") || node.is_any(JAVA_TYPES);
        if (is_class || node.is_function()) && (!is_member || (is_class && language == Language::Java)) {
            loose.extend(node.field("name"));
            loose.extend(node.of_kind("record_declaration").and_then(|record| record.field("parameters")));
        }
        if is_class || node.is("enum_body_declarations") {
            let inherits = inherits
                || node.is("enum_declaration")
                || node
                    .children()
                    .iter()
                    .any(|part| part.is_any(&["superclass", "super_interfaces", "extends_interfaces"]));
            let members = node.field("body").unwrap_or(node).children();
            pending.extend(members.into_iter().rev().map(|member| (member, true, inherits)));
        } else if node.is_function() || (is_member && language == Language::Java) {
            units.push(Unit::new(language, vec![node], is_member, inherits));
        } else if node.raw.is_error() && node.children().iter().any(|part| part.is_function()) {
            // One open bracket can swallow the rest of the file, whose functions are still as they were.
            loose.extend(node.walk(|_| false).skip(1).find(|part| !part.raw.is_named()));
            let whole = node.children().into_iter().rev().filter(|part| part.is_function());
            pending.extend(whole.map(|part| (part, true, true)));
        } else if !is_member {
            loose.push(node);
        }
    }
    loose.sort_by_key(|piece| piece.start());
    units.push(Unit::new(language, loose, false, false));
    units
}
