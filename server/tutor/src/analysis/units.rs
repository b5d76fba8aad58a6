//! Splitting a file into the parts that are queried, and cached, one by one.

use precedent_syntax::{Document, FlatTree, Language, tree_sitter};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{node::Node, syntax::Syntax};

/// The checks recurse.
const MAX_DEPTH: usize = 150;
const MAX_NODES: usize = 100_000;

const CLASSES: &[&str] = &[
    "class_definition",
    "class_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
    "annotation_type_declaration",
];

/// What a unit's surroundings say about it.
#[derive(Clone, Copy, Default)]
struct Setting {
    is_member: bool,
    inherits: bool,
    is_decorated: bool,
}

/// Where a [`Unit`] is in the file's tree.
pub(super) struct Part<'d> {
    document: &'d Document,
    language: Language,
    setting: Setting,
    pub pieces: Vec<tree_sitter::Node<'d>>,
    /// Equal for parts that must give equal results.
    pub key: u64,
}

/// A function, a method, a Java field, or all the code outside them.
pub(crate) struct Unit<'t> {
    pub language: Language,
    pub syntax: &'t Syntax,
    pub pieces: Vec<Node<'t>>,
    pub is_member: bool,
    /// Its class can supply names that the file does not declare, through a Java supertype or a type parameter.
    pub inherits: bool,
    pub is_decorated: bool,
}

impl<'d> Part<'d> {
    fn new(
        document: &'d Document,
        language: Language,
        setting: Setting,
        pieces: Vec<tree_sitter::Node<'d>>,
    ) -> Self {
        let flags = [setting.is_member, setting.inherits, setting.is_decorated];
        let key = pieces.iter().fold(
            flags.into_iter().fold(0, |key, flag| key * 2 + u64::from(flag)),
            |key, piece| {
                // The same text can parse in another way after an error before it.
                let form = (piece.descendant_count() as u64) << 20
                    ^ (piece.start_position().column as u64) << 1
                    ^ u64::from(piece.has_error());
                xxh3_64_with_seed(document.node_text(*piece).as_bytes(), key ^ form << 3)
            },
        );
        Self { document, language, setting, pieces, key }
    }

    /// `None` if it is too large or too deep to check.
    pub(super) fn with_unit<T>(&self, work: impl for<'t> FnOnce(&'t Unit<'t>) -> T) -> Option<T> {
        if self.pieces.iter().map(tree_sitter::Node::descendant_count).sum::<usize>() > MAX_NODES {
            return None;
        }
        let syntax = Syntax::new(FlatTree::of_pieces(self.document, self.language, &self.pieces));
        let Setting { is_member, inherits, is_decorated } = self.setting;
        let pieces = syntax.root().parts().collect();
        let unit =
            Unit { language: self.language, syntax: &syntax, pieces, is_member, inherits, is_decorated };
        (syntax.tree.depth() <= MAX_DEPTH).then(|| work(&unit))
    }
}

impl Unit<'_> {
    pub(crate) fn has_error(&self) -> bool {
        self.syntax.root().has_error()
    }
}

fn children(node: tree_sitter::Node<'_>) -> Vec<tree_sitter::Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra() || child.is_error()).collect()
}

/// The last part holds what lies outside every definition, with the names of the definitions in their places.
pub(super) fn split(document: &Document) -> Vec<Part<'_>> {
    let (Some(language), Some(tree)) = (document.language(), document.tree()) else { return Vec::new() };
    let is_java = language == Language::Java;
    let (mut parts, mut loose) = (Vec::new(), Vec::new());
    let top = if tree.root_node().is_error() { vec![tree.root_node()] } else { children(tree.root_node()) };
    let mut pending: Vec<_> = top.into_iter().rev().map(|node| (node, Setting::default())).collect();
    while let Some((node, setting)) = pending.pop() {
        let (kind, field) = (node.kind(), |name| node.child_by_field_name(name));
        let (is_class, is_function) = (CLASSES.contains(&kind), crate::node::FUNCTIONS.contains(&kind));
        if (is_class || is_function) && (!setting.is_member || (is_class && is_java)) {
            loose.extend(field("name"));
            loose.extend(field("parameters").filter(|_| is_class));
        }
        if kind == "decorated_definition" {
            loose.extend(
                children(node).into_iter().filter(|part| !setting.is_member && part.kind() == "decorator"),
            );
            pending
                .extend(field("definition").map(|inner| (inner, Setting { is_decorated: true, ..setting })));
        } else if is_class || kind == "enum_body_declarations" {
            let supplies = |part: &tree_sitter::Node<'_>| {
                matches!(
                    part.kind(),
                    "superclass" | "super_interfaces" | "extends_interfaces" | "type_parameter"
                )
            };
            let inherits =
                setting.inherits || kind == "enum_declaration" || children(node).iter().any(supplies);
            let inner = Setting { is_member: true, inherits, is_decorated: false };
            pending.extend(
                children(field("body").unwrap_or(node)).into_iter().rev().map(|member| (member, inner)),
            );
        } else if node.is_error() {
            // One open bracket can swallow the rest of the file, whose definitions are still as they were.
            // Of the rest, one token is kept, to show that names may be missing.
            loose.extend(node.children(&mut node.walk()).find(|part| !part.is_named()));
            for part in children(node).into_iter().rev() {
                if part.kind().ends_with("_definition")
                    || (part.kind().ends_with("_declaration") && !part.kind().starts_with("local"))
                {
                    let is_member = if is_java {
                        !CLASSES.contains(&part.kind())
                    } else {
                        part.start_position().column > 0
                    };
                    pending.push((part, Setting { is_member, ..setting }));
                }
            }
        } else if is_function || (setting.is_member && is_java) {
            parts.push(Part::new(document, language, setting, vec![node]));
        } else if !setting.is_member {
            loose.push(node);
        }
    }
    loose.sort_by_key(tree_sitter::Node::start_byte);
    parts.push(Part::new(document, language, Setting::default(), loose));
    parts
}
