//! Python expressions that are valid, but do not say what they seem to.

use crate::{analysis::Site, checks::require, node::Node};

/// A tuple that is one value and a comma.
pub(super) fn has_one_item<'t>(site: &mut Site<'_, 't>, tuple: Node<'t>) -> Option<()> {
    require(matches!(tuple.children()[..], [item] if !item.is("list_splat")))?;
    if tuple.parent()?.is("return_statement") {
        site.say("subject", tuple.function()?.field_text("name"));
    }
    Some(())
}

/// Both sides of an `and` or `or` compare parts of the capture `table`, which the result then indexes.
pub(super) fn compares_columns<'t>(site: &mut Site<'_, 't>, condition: Node<'t>) -> Option<()> {
    let table = site.capture("table")?.text().trim_end_matches(".loc");
    let (left, _, right) = condition.binary()?;
    require([left, right].iter().all(|side| side.is("comparison_operator") && side.mentions(table)))
}

/// The divisor of a sum's last term is the number of its terms, as in a mean.
pub(super) fn counts_the_terms<'t>(site: &mut Site<'_, 't>, divisor: Node<'t>) -> Option<()> {
    let (mut rest, mut terms) = (site.mark.field("left")?, 2);
    while let Some((left, "+", right)) = rest.binary() {
        require(right.is("identifier"))?;
        (rest, terms) = (left, terms + 1);
    }
    require(rest.is("identifier") && divisor.text().parse() == Ok(f64::from(terms)))
}
