//! The rules of a review file and an inventory, each with its page. The first step is also a finding's help.

use precedent_base::RulePage;

pub const GAP: RulePage = RulePage {
    name: "answer/gap",
    title: "Nothing proves an answer",
    why: "The memory holds nothing on this question, or the document that it asks for is missing or has expired. \
          A gap is left blank in the client's file.",
    steps: &["Type the answer and save, or learn the missing document and fill the form again."],
};
pub const REVIEW: RulePage = RulePage {
    name: "answer/needs-review",
    title: "An answer needs review",
    why: "There is evidence, but it does not settle the question: it is old, partial, in conflict or only similar. \
          The answer stays out of the client's file until it is approved.",
    steps: &["Hover to see the evidence, then approve or edit the answer."],
};
pub const UNAPPROVED: RulePage = RulePage {
    name: "answer/unapproved",
    title: "A filled answer is not yet approved",
    why: "An approved answer is reused for the same question in other words. \
          A model's draft is written into the client's file only once it is approved.",
    steps: &["Approve it, or all that is filled."],
};
pub const UNRECORDED: RulePage = RulePage {
    name: "answer/unrecorded",
    title: "An edit or a note is not yet remembered",
    why: "A recorded edit outranks every later draft, and a standing note enters each. Until then they are only in this file.",
    steps: &["Record it."],
};
pub const OUTDATED: RulePage = RulePage {
    name: "answer/outdated",
    title: "The facts behind an answer have changed",
    why: "Since the form was filled, a source has changed, a fact was forgotten or a document has expired.",
    steps: &["Fill the form again. Your edits are kept."],
};
pub const EXPIRING: RulePage = RulePage {
    name: "answer/expiring",
    title: "A document is about to expire",
    why: "It expires within 30 days, or has expired. An expired document is not held, so questions about it become gaps.",
    steps: &["Renew it, then run `precedent answers learn` on the inventory or the new file."],
};

pub const ALL: &[RulePage] = &[GAP, REVIEW, UNAPPROVED, UNRECORDED, OUTDATED, EXPIRING];
