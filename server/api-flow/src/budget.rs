//! Bounds the work for each question. Whatever repeats or recurses in the solver asks here first.
//!
//! Work is counted and never timed, so a limit is met at the same place on every computer.

use api_source::program::FunctionRef;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::machine::Machine;

/// Keeping something to the end costs more than looking at it.
const COST_OF_A_RECORD: usize = 4;
/// Every call may go through one wrapper or interceptor, so that has this many shares.
const SHARES_OF_A_WRAPPER: u64 = 12;
/// A cheap function has cost this part of a share at most, and this much more for each of its contexts.
const CHEAP_PARTS_OF_A_SHARE: u64 = 16;
const CHEAP_RUN: u64 = 30;

#[derive(Clone, Copy)]
pub struct Limits {
    /// The most that one question may take from the pool.
    pub question: u64,
    /// What all questions share: this much, and more for each function of the program.
    pub pool: u64,
    pub pool_per_function: u64,
    /// What a function's first question may spend even when the pool is empty.
    pub credit: u64,
    /// Once all the runs of one function have cost this much, it is not run for anything new.
    pub share: u64,
    /// The most that one run of a function may cost by itself. A file's top level has no such limit.
    pub run: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            question: 1_000_000,
            pool: 3_000_000,
            pool_per_function: 250,
            credit: 1000,
            share: 40_000,
            run: 100_000,
        }
    }
}

pub(crate) struct Budget {
    limits: Limits,
    pool: u64,
    /// What the current question may spend, and has spent.
    allowance: u64,
    spent: std::cell::Cell<u64>,
    pub(crate) total: u64,
    /// What each function has cost, without those that it calls, and the sum of that.
    accounts: FxHashMap<FunctionRef, u64>,
    accounted: u64,
    /// Where [`Self::unaccounted`] ends the innermost run.
    end_of_run: u64,
    /// The functions that were seen to lead to a request, or to be given a response.
    pub(crate) wrappers: FxHashSet<FunctionRef>,
}

/// One run of a function.
pub(crate) struct Account {
    function: FunctionRef,
    opened: u64,
    outer_end: u64,
}

impl Budget {
    pub(crate) fn new(limits: Limits, functions: usize) -> Self {
        let pool = limits.pool + limits.pool_per_function * functions as u64;
        Self {
            limits,
            pool,
            allowance: 0,
            spent: 0.into(),
            total: 0,
            accounts: FxHashMap::default(),
            accounted: 0,
            end_of_run: u64::MAX,
            wrappers: FxHashSet::default(),
        }
    }

    /// Closes the last question's account. Says whether the next has anything to spend.
    pub(crate) fn begin(&mut self, has_credit: bool) -> bool {
        let spent = self.spent.take();
        self.total += spent;
        self.pool = self.pool.saturating_sub(spent);
        self.allowance =
            self.pool.min(self.limits.question) + if has_credit { self.limits.credit } else { 0 };
        self.allowance > 0
    }

    /// For work that is linear in the source, or else must be finished whatever came before.
    pub(crate) fn begin_afresh(&mut self) {
        self.begin(false);
        self.pool = self.pool.max(self.limits.pool);
        self.allowance = self.pool;
    }

    /// What the runs in progress have cost so far.
    fn unaccounted(&self) -> u64 {
        self.total + self.spent.get() - self.accounted
    }

    pub(crate) fn open_account(&mut self, function: FunctionRef) -> Account {
        let opened = self.unaccounted();
        let end = if function.index == 0 { u64::MAX } else { opened + self.limits.run };
        Account { function, opened, outer_end: std::mem::replace(&mut self.end_of_run, end) }
    }

    /// Gives what the run cost.
    pub(crate) fn close_account(&mut self, Account { function, opened, outer_end }: Account) -> u64 {
        let own = self.unaccounted() - opened;
        (self.accounted, self.end_of_run) = (self.accounted + own, outer_end);
        *self.accounts.entry(function).or_default() += own;
        own
    }

    pub(crate) fn has_share(&self, function: FunctionRef, is_in_exchange: bool) -> bool {
        let is_wrapper = is_in_exchange && self.wrappers.contains(&function);
        let share = self.limits.share * if is_wrapper { SHARES_OF_A_WRAPPER } else { 1 };
        self.accounts.get(&function).is_none_or(|&cost| cost < share)
    }

    /// Whether its runs have so far cost little enough that it is worth running for other arguments.
    pub(crate) fn is_cheap(&self, function: FunctionRef, contexts: u32) -> bool {
        let allowed = self.limits.share / CHEAP_PARTS_OF_A_SHARE + CHEAP_RUN * u64::from(contexts);
        self.accounts.get(&function).is_none_or(|&cost| cost < allowed)
    }

    pub(crate) fn costliest(&self, count: usize) -> Vec<(FunctionRef, u64)> {
        let mut all = Vec::from_iter(self.accounts.iter().map(|(&function, &cost)| (function, cost)));
        all.sort_by_key(|&(_, cost)| std::cmp::Reverse(cost));
        all.truncate(count);
        all
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.spent.get() > self.allowance || self.unaccounted() > self.end_of_run
    }

    pub(crate) fn charge(&self, work: usize) {
        self.spent.set(self.spent.get() + work as u64);
    }

    pub(crate) fn charge_records(&self, count: usize) {
        self.charge(COST_OF_A_RECORD * count);
    }
}

impl Machine<'_> {
    /// Whether the question has room to go through this many items. After one refusal, all are refused.
    pub fn affords(&mut self, items: usize) -> bool {
        self.budget.charge(items);
        !self.budget.is_spent()
    }

    /// For items that the caller keeps, such as a shape's fields.
    pub fn affords_copies(&mut self, count: usize) -> bool {
        self.affords(COST_OF_A_RECORD * count)
    }
}
