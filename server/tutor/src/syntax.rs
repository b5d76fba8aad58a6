//! A flat copy of part of a syntax tree.
//!
//! The checks climb and search the tree constantly. Tree-sitter finds a parent by descending from the root, and a
//! kind or field by comparing C strings; here each is an index.

use std::{
    cell::Cell,
    sync::{Arc, LazyLock},
};

use precedent_base::Span;
use precedent_syntax::{Document, Language, tree_sitter};
use rustc_hash::FxHashMap;

use crate::node::Node;

pub(crate) struct Entry {
    pub kind: &'static str,
    /// Empty if it is no field of its parent.
    pub field: &'static str,
    pub span: Span,
    pub parent: Option<u32>,
    /// The index after its last descendant.
    pub after: u32,
    pub is_named: bool,
    pub is_comment: bool,
    /// The parser skipped it, or made it up.
    pub is_broken: bool,
    pub has_error: bool,
}

pub(crate) struct Syntax {
    pub text: Arc<str>,
    /// Each node before its descendants. The first stands for the whole file.
    pub entries: Vec<Entry>,
    pub depth: usize,
    /// How many nodes have been visited, so that checks that grow too costly can be given up.
    pub steps: Cell<u64>,
    indexes: FxHashMap<usize, u32>,
}

/// A grammar's kinds and fields, by their ids.
struct Names([Vec<String>; 2]);

impl Names {
    fn of(language: Language) -> &'static Self {
        static PYTHON: LazyLock<Names> = LazyLock::new(|| Names::new(Language::Python));
        static JAVA: LazyLock<Names> = LazyLock::new(|| Names::new(Language::Java));
        if language == Language::Java { &JAVA } else { &PYTHON }
    }

    fn new(language: Language) -> Self {
        let grammar = language.grammar();
        let kinds = (0..grammar.node_kind_count() as u16).map(|id| grammar.node_kind_for_id(id));
        let fields = (0..=grammar.field_count() as u16).map(|id| grammar.field_name_for_id(id));
        let owned = |name: Option<&str>| name.unwrap_or_default().to_owned();
        Self([kinds.map(owned).collect(), fields.map(owned).collect()])
    }
}

impl Syntax {
    pub(crate) fn of(document: &Document) -> Option<Self> {
        let root = document.tree()?.root_node();
        let pieces: Vec<_> = root.children(&mut root.walk()).collect();
        let mut whole = Self::of_pieces(document, document.language()?, &pieces);
        whole.entries[0].has_error = root.has_error();
        Some(whole)
    }

    /// A file that holds only these nodes.
    pub(crate) fn of_pieces(
        document: &Document,
        language: Language,
        pieces: &[tree_sitter::Node<'_>],
    ) -> Self {
        let Names([kinds, fields]) = Names::of(language);
        let count = 1 + pieces.iter().map(tree_sitter::Node::descendant_count).sum::<usize>();
        let mut entries = Vec::with_capacity(count);
        entries.push(Entry {
            kind: if language == Language::Java { "program" } else { "module" },
            field: "",
            span: (0..document.text().len()).into(),
            parent: None,
            after: 0,
            is_named: true,
            is_comment: false,
            is_broken: false,
            has_error: pieces.iter().any(tree_sitter::Node::has_error),
        });
        let (mut indexes, mut depth) = (FxHashMap::with_capacity_and_hasher(count, Default::default()), 0);
        for piece in pieces {
            let (mut cursor, mut open) = (piece.walk(), vec![0]);
            loop {
                let (node, index) = (cursor.node(), entries.len() as u32);
                indexes.insert(node.id(), index);
                entries.push(Entry {
                    kind: kinds.get(usize::from(node.kind_id())).map_or("ERROR", String::as_str),
                    field: cursor
                        .field_id()
                        .and_then(|id| fields.get(usize::from(id.get())))
                        .map_or("", String::as_str),
                    span: node.byte_range().into(),
                    parent: open.last().copied(),
                    after: index + 1,
                    is_named: node.is_named(),
                    is_comment: node.is_extra() && !node.is_error(),
                    is_broken: node.is_error() || node.is_missing(),
                    has_error: node.has_error(),
                });
                if cursor.goto_first_child() {
                    open.push(index);
                    depth = depth.max(open.len());
                    continue;
                }
                while open.len() > 1 && !cursor.goto_next_sibling() && cursor.goto_parent() {
                    let closed = open.pop().unwrap_or_default();
                    entries[closed as usize].after = entries.len() as u32;
                }
                if open.len() == 1 {
                    break;
                }
            }
        }
        entries[0].after = entries.len() as u32;
        Self { text: document.text().clone(), entries, depth, steps: Cell::new(0), indexes }
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node::new(self, 0)
    }

    /// The copy of one of tree-sitter's nodes.
    pub(crate) fn find(&self, original: tree_sitter::Node<'_>) -> Option<Node<'_>> {
        Some(Node::new(self, *self.indexes.get(&original.id())?))
    }
}
