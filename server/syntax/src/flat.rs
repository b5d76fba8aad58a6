//! A flat copy of a syntax tree.
//!
//! Tree-sitter finds a parent by descending from the root, and a child by walking through hidden nodes.
//! Here each is an index, so code that searches a tree constantly pays for one walk.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use precedent_base::Span;
use tree_sitter::Node;

use crate::{Document, Language};

#[derive(Debug)]
pub struct FlatTree {
    text: Arc<str>,
    /// Each node before its descendants.
    entries: Vec<Entry>,
    depth: usize,
    names: &'static Names,
}

#[derive(Debug)]
struct Entry {
    span: Span,
    parent: u32,
    /// The index after its last descendant.
    after: u32,
    kind: u16,
    /// 0 if it is no field of its parent.
    field: u16,
    is_named: bool,
    is_comment: bool,
    is_missing: bool,
    has_error: bool,
}

/// A grammar's kinds and fields, by their ids.
#[derive(Debug)]
struct Names {
    kinds: Vec<String>,
    fields: Vec<String>,
}

pub(crate) const ERROR_KIND: u16 = u16::MAX;

impl Names {
    fn of(language: Language) -> &'static Self {
        static ALL: [OnceLock<Names>; Language::ALL.len()] = [const { OnceLock::new() }; _];
        ALL[language as usize].get_or_init(|| {
            let grammar = language.grammar();
            let kinds = (0..grammar.node_kind_count() as u16).map(|id| grammar.node_kind_for_id(id));
            let fields = (0..=grammar.field_count() as u16).map(|id| grammar.field_name_for_id(id));
            let owned = |name: Option<&str>| name.unwrap_or_default().to_owned();
            Self { kinds: kinds.map(owned).collect(), fields: fields.map(owned).collect() }
        })
    }
}

impl FlatTree {
    /// `None` if the document has no tree.
    pub fn of(document: &Document) -> Option<Self> {
        let root = document.tree()?.root_node();
        let mut flat = Self::with_room(document, document.language()?, root.descendant_count());
        flat.copy(root);
        Some(flat)
    }

    /// A Python or Java file that holds only these nodes.
    pub fn of_pieces(document: &Document, language: Language, pieces: &[Node<'_>]) -> Self {
        let count = 1 + pieces.iter().map(Node::descendant_count).sum::<usize>();
        let mut flat = Self::with_room(document, language, count);
        let kind = if language == Language::Java { "program" } else { "module" };
        flat.entries.push(Entry {
            span: (0..document.text().len()).into(),
            parent: 0,
            after: 0,
            kind: language.grammar().id_for_node_kind(kind, true),
            field: 0,
            is_named: true,
            is_comment: false,
            is_missing: false,
            has_error: pieces.iter().any(Node::has_error),
        });
        pieces.iter().for_each(|&piece| flat.copy(piece));
        flat.entries[0].after = flat.entries.len() as u32;
        flat
    }

    fn with_room(document: &Document, language: Language, nodes: usize) -> Self {
        let (text, entries) = (document.text().clone(), Vec::with_capacity(nodes));
        Self { text, entries, depth: 0, names: Names::of(language) }
    }

    /// Adds a node beneath the root, or as the root.
    fn copy(&mut self, top: Node<'_>) {
        let (mut cursor, mut parent, mut depth) = (top.walk(), 0, 1);
        let may_have_errors = top.has_error();
        loop {
            let (node, index) = (cursor.node(), self.entries.len() as u32);
            let kind = node.kind_id();
            self.entries.push(Entry {
                span: node.byte_range().into(),
                parent,
                after: index + 1,
                kind,
                field: cursor.field_id().map_or(0, u16::from),
                is_named: node.is_named(),
                is_comment: kind != ERROR_KIND && node.is_extra(),
                is_missing: may_have_errors && node.is_missing(),
                has_error: may_have_errors && node.has_error(),
            });
            if cursor.goto_first_child() {
                (parent, depth) = (index, depth + 1);
                self.depth = self.depth.max(depth);
                continue;
            }
            while depth > 1 && !cursor.goto_next_sibling() && cursor.goto_parent() {
                let after = self.entries.len() as u32;
                let closed = &mut self.entries[parent as usize];
                (closed.after, parent, depth) = (after, closed.parent, depth - 1);
            }
            if depth == 1 {
                return;
            }
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The most nodes that lie one inside the other.
    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn root(&self) -> FlatNode<'_> {
        self.node(0)
    }

    /// The node with this [`FlatNode::index`].
    #[inline]
    pub fn node(&self, index: u32) -> FlatNode<'_> {
        FlatNode { tree: self, index }
    }
}

#[derive(Clone, Copy)]
pub struct FlatNode<'t> {
    tree: &'t FlatTree,
    index: u32,
}

impl PartialEq for FlatNode<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl fmt::Debug for FlatNode<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {:?}", self.kind(), self.span().bytes())
    }
}

impl<'t> FlatNode<'t> {
    #[inline]
    fn entry(self) -> &'t Entry {
        &self.tree.entries[self.index as usize]
    }

    /// Its place in the tree's order, where the root is 0 and its descendants follow each node.
    #[inline]
    pub fn index(self) -> u32 {
        self.index
    }

    /// The number of nodes in it, counting itself.
    #[inline]
    pub fn size(self) -> u32 {
        self.entry().after - self.index
    }

    #[inline]
    pub fn kind(self) -> &'t str {
        self.tree.names.kinds.get(usize::from(self.kind_id())).map_or("ERROR", String::as_str)
    }

    #[inline]
    pub(crate) fn kind_id(self) -> u16 {
        self.entry().kind
    }

    /// Which field of its parent it is. Empty if none.
    #[inline]
    pub fn field(self) -> &'t str {
        &self.tree.names.fields[usize::from(self.field_id())]
    }

    #[inline]
    pub(crate) fn field_id(self) -> u16 {
        self.entry().field
    }

    #[inline]
    pub fn span(self) -> Span {
        self.entry().span
    }

    #[inline]
    pub fn text(self) -> &'t str {
        self.tree.text.get(self.span().bytes()).unwrap_or_default()
    }

    #[inline]
    pub fn is_named(self) -> bool {
        self.entry().is_named
    }

    #[inline]
    pub fn is_comment(self) -> bool {
        self.entry().is_comment
    }

    /// The parser skipped it, or made it up.
    #[inline]
    pub fn is_broken(self) -> bool {
        self.kind_id() == ERROR_KIND || self.entry().is_missing
    }

    #[inline]
    pub fn has_error(self) -> bool {
        self.entry().has_error
    }

    #[inline]
    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.tree.node(self.entry().parent))
    }

    /// The children, tokens and comments too.
    #[inline]
    pub fn parts(self) -> Siblings<'t> {
        Siblings { tree: self.tree, next: self.index + 1, end: self.entry().after }
    }

    /// The named children, without comments.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.parts().filter(|part| part.is_named() && !part.is_comment())
    }

    /// This node and all beneath it, in order.
    #[inline]
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.entry().after).map(|index| self.tree.node(index))
    }
}

#[derive(Clone)]
pub struct Siblings<'t> {
    tree: &'t FlatTree,
    next: u32,
    end: u32,
}

impl<'t> Iterator for Siblings<'t> {
    type Item = FlatNode<'t>;

    #[inline]
    fn next(&mut self) -> Option<FlatNode<'t>> {
        let node = (self.next < self.end).then(|| self.tree.node(self.next))?;
        self.next = node.entry().after;
        Some(node)
    }
}
