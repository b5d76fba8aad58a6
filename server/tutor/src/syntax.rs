//! The part of a file's tree that the checks search, with a count of their work.

use std::cell::Cell;

use precedent_syntax::{Document, FlatTree};

use crate::node::Node;

pub(crate) struct Syntax {
    pub tree: FlatTree,
    /// How many nodes have been visited, so that checks that grow too costly can be given up.
    pub steps: Cell<u64>,
}

impl Syntax {
    pub(crate) fn new(tree: FlatTree) -> Self {
        Self { tree, steps: Cell::new(0) }
    }

    pub(crate) fn of(document: &Document) -> Option<Self> {
        FlatTree::of(document).map(Self::new)
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node::new(self, 0)
    }
}
