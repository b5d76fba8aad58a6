//! Finding every way in which one pattern fits one node, by backtracking.

use super::{NodeShape, Shape, Term};
use crate::{
    FlatNode,
    flat::{ERROR_KIND, Siblings},
};

#[derive(Default)]
pub(super) struct Search<'t> {
    captures: Vec<(usize, FlatNode<'t>)>,
    /// How often a whole pattern has fitted.
    fits: usize,
}

/// The rest of the pattern, which is tried for each way in which a part of it fits.
type Rest<'r, 't> = &'r mut dyn FnMut(&mut Search<'t>);

impl<'t> Search<'t> {
    pub(super) fn run(
        &mut self,
        root: &Term,
        node: FlatNode<'t>,
        found: &mut impl FnMut(&[(usize, FlatNode<'t>)]),
    ) {
        self.term(root, node, &mut |search| {
            search.fits += 1;
            found(&search.captures);
        });
    }

    fn term(&mut self, term: &Term, node: FlatNode<'t>, rest: Rest<'_, 't>) {
        let is_unfit = matches!(&term.shape, Shape::Node(shape) if !shape.admits(node));
        if is_unfit || (term.field != 0 && term.field != node.field_id()) {
            return;
        }
        let earlier = self.captures.len();
        self.captures.extend(term.captures.iter().map(|&name| (name, node)));
        match &term.shape {
            Shape::Node(shape) => self.children(&shape.children, shape.is_closed, node.parts(), rest),
            Shape::OneOf(terms) => terms.iter().for_each(|term| self.term(term, node, rest)),
        }
        self.captures.truncate(earlier);
    }

    fn children(&mut self, terms: &[Term], is_closed: bool, nodes: Siblings<'t>, rest: Rest<'_, 't>) {
        let Some((term, later_terms)) = terms.split_first() else {
            if !is_closed || !nodes.into_iter().any(FlatNode::is_named) {
                rest(self);
            }
            return;
        };
        // A later node could then only give the same captures again.
        let first_is_enough =
            !term.has_captures && !later_terms.first().map_or(is_closed, |next| next.is_anchored);
        let (fits, mut later, mut has_fitted) = (self.fits, nodes.clone(), false);
        while let Some(node) = later.next().filter(|_| !(has_fitted && first_is_enough)) {
            self.term(term, node, &mut |search| {
                if !(std::mem::replace(&mut has_fitted, true) && first_is_enough) {
                    search.children(later_terms, is_closed, later.clone(), rest);
                }
            });
            if term.is_anchored && node.is_named() {
                break;
            }
        }
        if term.is_optional && self.fits == fits {
            self.children(later_terms, is_closed, nodes, rest);
        }
    }
}

impl NodeShape {
    fn admits(&self, node: FlatNode<'_>) -> bool {
        self.kind.map_or(node.is_named() && node.kind_id() != ERROR_KIND, |kind| kind == node.kind_id())
            && self.absent_fields.iter().all(|&field| node.parts().all(|part| part.field_id() != field))
    }
}
