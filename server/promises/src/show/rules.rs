//! What each finding means, for `explain`.

use precedent_base::RulePage;

pub(super) const OVERDUE: RulePage = RulePage {
    name: "promise/overdue",
    title: "A promise is overdue",
    why: "Its date has passed, and no later notes, ticked box or change in the code says that it was kept. \
          It fails `check` only if `promises.fail_overdue` is set.",
    steps: &[
        "If it is done, say so in your next notes, or run `precedent promises done ID`.",
        "If it has a new date, run `precedent promises edit ID --due DATE`, or change the date in its comment.",
        "If it is no longer wanted, run `precedent promises cancel ID`.",
    ],
};

pub(super) const DUE_SOON: RulePage = RulePage {
    name: "promise/due-soon",
    title: "A promise is due soon",
    why: "It is due within three days, or as many as `promises.due_soon_days` says. It never fails `check`.",
    steps: &["Do it, or agree on a new date.", "`precedent promises done ID` closes it."],
};

pub(super) const POSSIBLY_DONE: RulePage = RulePage {
    name: "promise/possibly-done",
    title: "A promise may have been kept",
    why: "Something hints that it is done, but does not plainly say so. A false \"done\" would lose the promise, \
          so Precedent asks.",
    steps: &[
        "If it is done, run `precedent promises done ID`.",
        "If not, run `precedent promises confirm ID`.",
    ],
};

pub(super) const UNCONFIRMED: RulePage = RulePage {
    name: "promise/unconfirmed",
    title: "A line may be a promise",
    why: "It has a condition, has no clear owner, or may be about the meeting itself. \
          Until it is confirmed it is never late, and the brief leaves it out.",
    steps: &[
        "If it is a promise, run `precedent promises confirm ID`.",
        "If not, run `precedent promises cancel ID`.",
    ],
};

pub(super) const DISPUTED: RulePage = RulePage {
    name: "promise/disputed",
    title: "Later words disagree with your correction",
    why: "You closed or reopened this promise, and nothing that is read can undo that. \
          Since then, notes or the code have said otherwise.",
    steps: &["Run `precedent promises done ID` or `precedent promises reopen ID`, whichever is true."],
};

pub const RULES: &[RulePage] = &[OVERDUE, DUE_SOON, POSSIBLY_DONE, UNCONFIRMED, DISPUTED];
