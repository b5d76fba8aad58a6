//! A task that is agreed in the discussion and listed again, in other words, is one promise.

use super::Claim;
use crate::{
    english::gist::{Fit, name_other_things},
    people::People,
};

/// The list's wording stands, since later lists repeat it. What is worded alike is left for the ledger to join.
pub(super) fn merge(claims: &mut Vec<Claim>, people: &People) {
    let items =
        Vec::from_iter((0..claims.len()).filter(|&at| claims[at].is_item && claims[at].event.is_statement()));
    let mut is_double = vec![false; claims.len()];
    for at in (0..claims.len()).filter(|_| !items.is_empty()) {
        let said = &claims[at];
        if said.is_item || !said.event.is_statement() {
            continue;
        }
        let shared = |item: usize| (said.gist.stems_shared_with(&claims[item].gist), item);
        let alike = items.iter().copied().filter(|&item| is_listed_as(said, &claims[item], people));
        let Some((_, item)) = alike.map(shared).max() else { continue };
        if said.gist.restates(&claims[item].gist) != Fit::None && said.terms.owner.is_some() {
            continue;
        }
        is_double[at] = true;
        if claims[item].event.due.is_none() && !claims[item].is_marker {
            claims[item].event.due = claims[at].event.due.clone();
        }
    }
    let mut is_double = is_double.into_iter();
    claims.retain(|_| is_double.next() != Some(true));
}

fn is_listed_as(said: &Claim, item: &Claim, people: &People) -> bool {
    let agree = |a: &Option<String>, b: &Option<String>| {
        a.as_ref().zip(b.as_ref()).is_none_or(|(a, b)| people.are_one(a, b))
    };
    said.event.on == item.event.on
        && (item.terms.owner.is_some() || said.terms.owner.is_none())
        && agree(&said.terms.owner, &item.terms.owner)
        && agree(&said.terms.recipient, &item.terms.recipient)
        && (said.gist.resembles(&item.gist) || said.gist.is_vague() && said.terms.recipient.is_none())
        && !name_other_things(&said.event.quote, &item.event.quote)
}
