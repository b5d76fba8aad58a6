//! Bounds the analysis of one application. Whatever repeats or recurses in the solver asks here first.

use std::{cell::Cell, time::Duration};

use super::machine::Machine;

/// Reading the clock is a system call, so the limits are looked at only after this much work.
const WORK_BETWEEN_LOOKS: usize = 256;

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// Expressions evaluated. Real code meets this limit first, at the same point on every computer.
    pub(crate) steps: u64,
    /// Objects, cells, fields and the like, which are kept to the end.
    pub(crate) records: usize,
    /// One step can search a list as long as the file, so counting them does not bound the time.
    pub(crate) time: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        // A debug build shares its cache with a release, and must not give up where that would finish.
        let time = Duration::from_secs(if cfg!(debug_assertions) { 300 } else { 30 });
        Self { steps: 10_000_000, records: 3_000_000, time }
    }
}

pub(crate) struct Budget {
    limits: Limits,
    steps: u64,
    /// The records that are kept outside the machine's tables.
    copies: Cell<usize>,
    work_since_look: usize,
    started: Duration,
    is_spent: bool,
}

impl Budget {
    pub(crate) fn new(limits: Limits) -> Self {
        Self { limits, steps: 0, copies: Cell::new(0), work_since_look: 0, started: clock(), is_spent: false }
    }

    pub(crate) fn steps(&self) -> u64 {
        self.steps
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.is_spent
    }

    pub(super) fn count_copies(&self, count: usize) {
        self.copies.set(self.copies.get() + count);
    }
}

impl Machine<'_> {
    /// Whether there is room to go through this many items. After one refusal, all are refused.
    pub(crate) fn affords(&mut self, items: usize) -> bool {
        self.budget.work_since_look += items;
        if self.budget.work_since_look >= WORK_BETWEEN_LOOKS && !self.budget.is_spent {
            let Budget { limits, steps, started, .. } = self.budget;
            self.budget.work_since_look = 0;
            self.budget.is_spent = steps > limits.steps
                || self.records() + self.budget.copies.get() > limits.records
                || clock().saturating_sub(started) > limits.time;
        }
        !self.budget.is_spent
    }

    pub(super) fn affords_step(&mut self) -> bool {
        self.budget.steps += 1;
        self.affords(1)
    }

    /// For items that the caller keeps, such as a shape's fields.
    pub(crate) fn affords_copies(&mut self, count: usize) -> bool {
        self.budget.count_copies(count);
        self.affords(count)
    }
}

/// This thread's CPU time, so that a busy or sleeping computer costs no results.
#[cfg(unix)]
fn clock() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

#[cfg(not(unix))]
fn clock() -> Duration {
    use std::{sync::LazyLock, time::Instant};
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}
